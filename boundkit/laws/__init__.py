"""Probability laws, and what derives from them: trimming, distances and smoothing."""

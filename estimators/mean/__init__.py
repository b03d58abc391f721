"""Estimators of a mean, for samples from an unknown law."""

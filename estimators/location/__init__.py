"""Estimators of a location, for samples whose noise has a known law."""

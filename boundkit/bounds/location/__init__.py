"""Radii for estimates of a location, from the law of the noise."""

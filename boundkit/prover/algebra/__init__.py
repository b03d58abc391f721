"""Exact algebra on terms. No sign is decided here, other than that of a rational."""

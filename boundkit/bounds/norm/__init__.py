"""Bounds on the norm of a mean of vectors."""

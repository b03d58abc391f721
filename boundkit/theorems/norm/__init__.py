"""Concentration of the norm of a random vector."""

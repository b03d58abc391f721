"""Number systems (floats, mpmath, balls) and the certified routines built on them."""

"""Laws in d dimensions."""

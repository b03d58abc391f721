"""Location in d dimensions: Algorithms 3 and 4 of GLP23, and their tuning."""

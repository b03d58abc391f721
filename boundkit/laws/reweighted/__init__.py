"""Laws of the form q = f p, where the ratio f is made of a few simple pieces."""

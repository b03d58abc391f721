"""The generalised chi-square law: the squared norm of a Gaussian vector."""

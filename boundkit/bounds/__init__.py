"""Solvers: they tune the statements of `boundkit.theorems`, evaluate them, and pick the best."""

"""The displayed relations of a paper in LaTeX, as claims. TeX is never run."""

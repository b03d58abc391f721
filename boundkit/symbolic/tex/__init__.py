"""Formulas in LaTeX, written and read. The checker neither loads nor trusts any of it."""

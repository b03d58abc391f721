"""`Theorem`: a bound with its hypotheses, from which numbers, text and LaTeX derive."""

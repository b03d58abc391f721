"""The claims of GLP23: Gupta, Lee and Price, High-dimensional Location Estimation."""

# The order of the rows.
ITEMS = (
    "Section 1",
    "Theorem 1.1",
    "Equation 1",
    "Theorem 1.2",
    "Theorem 1.3",
    "Algorithm 1",
    "Algorithm 2",
    "Theorem 4.1",
    "Corollary 4.2",
    "Algorithm 3",
    "Algorithm 4",
    "Theorem 5.1",
    "Section 6",
    "Lemma A.1",
    *(f"Fact A.{number}" for number in range(2, 6)),
    *(f"{'Corollary' if k in (8, 12) else 'Lemma'} B.{k}" for k in range(1, 15)),
    *(f"Theorem B.{number}" for number in range(15, 18)),
    *(f"Lemma C.{number}" for number in range(1, 4)),
    "Appendix D",
)

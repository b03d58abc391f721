"""The symbols of the norm bounds. Σ and C describe one sample; n = 1 gives the papers' forms."""

from sympy import Symbol

from ...symbolic.symbols import Quantity


def _size(name: str, tex: str, meaning: str) -> Symbol:
    return Quantity(name, tex, meaning, nonnegative=True)


norm = _size("norm", r"\lVert\bar x - \mu\rVert", "the norm of the sample mean's error")
trace = _size("trace", r"\operatorname{Tr}\Sigma", "the trace of Σ")
trace_square = _size("trace_square", r"\operatorname{Tr}(\Sigma^2)", "the trace of Σ²")
op_norm = _size("op_norm", r"\lVert\Sigma\rVert", "the largest eigenvalue of Σ")
c_norm = _size("c_norm", r"\lVert C\rVert", "the largest singular value of C")
c_frobenius = _size("c_frobenius", r"\lVert C\rVert_F", "the Frobenius norm of C")
c_gram = _size("c_gram", r"\lVert C^\top C\rVert_F", "the Frobenius norm of CᵀC")
b = _size("b", "B", "a bound on each sample's distance from the mean")

L = Quantity("L")
ell = Quantity("l", r"\ell")

SUBGAMMA = (
    "The n vectors are independent, with mean μ, and each is (Σ, C)-subgamma: "
    "E exp⟨x - μ, v⟩ ≤ exp(vᵀΣv/2) whenever ‖Cv‖ ≤ 1."
)

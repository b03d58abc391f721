"""The symbols of the norm bounds. Σ and C describe one sample; n = 1 gives the papers' forms."""

from sympy import Symbol

from ...symbolic.symbols import Quantity


def size(name: str, tex: str, meaning: str) -> Symbol:
    """A quantity that is at least 0."""
    return Quantity(name, tex, meaning, nonnegative=True)


norm = size("norm", r"\lVert\bar x - \mu\rVert", "the norm of the sample mean's error")
trace = size("trace", r"\mathrm{Tr}(\Sigma)", "the trace of Σ")
trace_square = size("trace_square", r"\mathrm{Tr}(\Sigma^2)", "the trace of Σ²")
op_norm = size("op_norm", r"\lVert\Sigma\rVert", "the largest eigenvalue of Σ")
c_norm = size("c_norm", r"\lVert C\rVert", "the largest singular value of C")
c_frobenius = size("c_frobenius", r"\lVert C\rVert_F", "the Frobenius norm of C")
c_gram = size("c_gram", r"\lVert C^\top C\rVert_F", "the Frobenius norm of CᵀC")
b = size("b", "B", "a bound on each sample's distance from the mean")
u = Quantity("u", "u", "any positive number", positive=True)
phi = Quantity("phi", r"\varphi", "at least 2(exp(u) - 1 - u)/u²", positive=True)

SYMBOLS = [trace, trace_square, op_norm, c_norm, c_frobenius, c_gram, b]

SUBGAMMA = (
    "The n vectors are independent, with mean μ, and each is (Σ, C)-subgamma: "
    "E exp⟨x - μ, v⟩ ≤ exp(vᵀΣv/2) whenever ‖Cv‖ ≤ 1."
)
BOUNDED = (
    "The n vectors are independent, with mean μ and covariance at most Σ, and each lies within b "
    "of μ."
)
BOUNDED_STEPS = (
    "Given those before it, each of the n vectors has mean μ and covariance at most Σ, and lies "
    "within b of μ."
)

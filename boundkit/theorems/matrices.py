"""Tropp's bounds on the spectral norm of a mean of n independent random matrices."""

from sympy import exp

from ..sources import TROPP15
from ..statements.theorem import Theorem
from ..symbolic.symbols import Quantity, hold, n, radius, root

deviation = Quantity(
    "deviation", r"\lVert\bar X - M\rVert", "the spectral norm of the error", nonnegative=True
)
rows = Quantity("rows", "d_1", "the number of rows", positive=True, integer=True)
columns = Quantity("columns", "d_2", "the number of columns", positive=True, integer=True)
b = Quantity("b", "L", "a bound on each ‖X - M‖", nonnegative=True)
variance = Quantity("variance", "v", "the larger of ‖V₁‖ and ‖V₂‖", positive=True)
traces = Quantity("traces", r"\operatorname{Tr}(V_1 \oplus V_2)", "Tr V₁ + Tr V₂", positive=True)
_d = Quantity("d")

_decay = exp(-n * radius**2 / hold(2 * hold(variance + b * radius / 3)))
_SETTING = (
    "The n matrices X are independent, with mean M, and each has ‖X - M‖ ≤ b. In the semidefinite "
    "order, V₁ is at least E (X - M)(X - M)* and V₂ at least E (X - M)*(X - M), on average over "
    "the n."
)
_FOR_A_MEAN = "Departure: the source states it for the sum, whose t and v are n times ours."

MATRIX_BERNSTEIN = Theorem(
    "matrix-bernstein",
    source=TROPP15.at("Theorem 6.1.1"),
    form="tail",
    subject=deviation,
    bound=hold(rows + columns) * _decay,
    setting=_SETTING,
    note=_FOR_A_MEAN,
)

INTRINSIC_MATRIX_BERNSTEIN = Theorem(
    "intrinsic-matrix-bernstein",
    source=TROPP15.at("Theorem 7.3.1"),
    form="tail",
    subject=deviation,
    bound=4 * _d * _decay,
    where={_d: traces / variance},
    assumes=[traces >= variance, radius >= root(variance / n) + b / (3 * n)],
    setting=_SETTING,
    note=f"{_FOR_A_MEAN} The intrinsic dimension d must come from the same V₁ and V₂ as v.",
)

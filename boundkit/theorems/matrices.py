"""Tropp's bounds on the spectral norm of a mean of n independent random matrices."""

from functools import partial

from ..sources import TROPP15
from ..statements.theorem import Theorem
from ..symbolic.symbols import Quantity

deviation = Quantity(
    "deviation", r"\lVert\bar X - M\rVert", "the spectral norm of the error", nonnegative=True
)
_SYMBOLS = [
    Quantity("rows", "d_1", "the number of rows", positive=True, integer=True),
    Quantity("columns", "d_2", "the number of columns", positive=True, integer=True),
    Quantity("b", "L", "a bound on each ‖X - M‖", nonnegative=True),
    Quantity("variance", "v", "the larger of ‖V₁‖ and ‖V₂‖", positive=True),
    Quantity("traces", r"\mathrm{Tr}(V_1 \oplus V_2)", "Tr V₁ + Tr V₂", positive=True),
]

_DECAY = "exp(-n*radius^2/(2*(variance + b*radius/3)))"
_SETTING = (
    "The n matrices X are independent, with mean M, and each has ‖X - M‖ ≤ b. In the semidefinite "
    "order, V₁ is at least E (X - M)(X - M)* and V₂ at least E (X - M)*(X - M), on average over "
    "the n."
)
_FOR_A_MEAN = "Departure: the source states it for the sum, whose t and v are n times ours."
state = partial(
    Theorem, topic="matrices", symbols=_SYMBOLS, subject=deviation, setting=_SETTING, form="tail"
)

MATRIX_BERNSTEIN = state(
    "matrix-bernstein",
    about="tail of the spectral norm",
    source=TROPP15.at("Theorem 6.1.1"),
    bound=f"(rows + columns)*{_DECAY}",
    note=_FOR_A_MEAN,
)

INTRINSIC_MATRIX_BERNSTEIN = state(
    "intrinsic-matrix-bernstein",
    about="tail by the intrinsic dimension",
    source=TROPP15.at("Theorem 7.3.1"),
    bound=f"4*d*{_DECAY}",
    where=["d == traces/variance"],
    assumes=["traces >= variance", "radius >= sqrt(variance/n) + b/(3*n)"],
    note=f"{_FOR_A_MEAN} The intrinsic dimension d must come from the same V₁ and V₂ as v.",
)

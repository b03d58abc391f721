"""Bounds for bounded vectors, in which the dimension does not appear.

Each holds for every value of its free parameters. The proofs are in docs/proofs/bounded.md.
"""

from functools import partial

from ...sources import BOUNDED_VECTORS
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .mixing import log_det, t
from .quantities import BOUNDED, BOUNDED_STEPS, SYMBOLS, norm, phi, u

_SYMBOLS = [
    *SYMBOLS,
    *(t, log_det, u, phi),
    Quantity("s", "s", "any positive number", positive=True),
    Quantity("order", "k", "any positive whole number", positive=True, integer=True),
    Quantity("moment", "m_k", "at least E (n‖x̄ - μ‖/B)^(2k)", nonnegative=True),
]
state = partial(Theorem, topic="bounded", symbols=_SYMBOLS, subject=norm)

MOMENTS = state(
    "moment-recursion",
    about="radius from even moments",
    source=BOUNDED_VECTORS.at("moment recursion"),
    bound="b/n*(moment/delta)^(1/(2*order))",
    setting=BOUNDED_STEPS,
    note="The recursion of docs/proofs/bounded.md gives the moment from n, B, Tr Σ and ‖Σ‖. For "
    "k = 1 this is Chebyshev's inequality.",
)

DIMENSION_FREE = state(
    "dimension-free-bennett",
    about="radius with no dimension",
    source=BOUNDED_VECTORS.at(),
    bound="(n*log1p(y) + (1 - min(t, c))*tau^2/(2*s) + (log_det - t*trace/op_norm)/2"
    " + log(1/delta))/(n*tau)",
    where=[
        "tau == u/b",
        "m == min(trace, b^2/2)",
        "k == expm1(s*b^2/2)/b^2",
        "W == k*tau*sqrt(op_norm*m*(b^2 - m))",
        "V == exp(s*b^2/2)*phi*tau^2*op_norm/2",
        "y == k*trace + W + V",
        "c == s*n*(W + 2*V)/(tau^2*(1 + y))",
    ],
    assumes=["t < 1", "op_norm > 0", "b > 0"],
    setting=BOUNDED_STEPS,
    note="As B/√n tends to 0, this tends to Chernoff's bound for a Gaussian quadratic form.",
)

CANTELLI = state(
    "cantelli-norm",
    about="radius from the square's variance",
    source=BOUNDED_VECTORS.at(),
    bound="sqrt(n*trace + sqrt(V*(1 - delta)/delta))/n",
    where=["m == min(trace, b^2/2)", "V == 2*n*(n - 1)*trace_square + n*m*(b^2 - m)"],
    setting=BOUNDED,
)

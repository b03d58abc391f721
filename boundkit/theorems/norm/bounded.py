"""Bounds for bounded vectors, in which the dimension does not appear.

Each holds for every value of its free parameters. The proofs are in docs/proofs/bounded.md.
"""

from sympy import Min, exp, log
from sympy.codegen.cfunctions import expm1, log1p

from ...sources import BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, hold, n, root
from .mixing import log_det, t
from .quantities import BOUNDED, BOUNDED_STEPS, b, norm, op_norm, phi, trace, trace_square, u

s = Quantity("s", "s", "any positive number", positive=True)
order = Quantity("order", "k", "any positive whole number", positive=True, integer=True)
moment = Quantity("moment", "m_k", "at least E (n‖x̄ - μ‖/B)^(2k)", nonnegative=True)
_tau, _m, _k, _W, _V, _c, _y = map(Quantity, ("tau", "m", "k", "W", "V", "c", "y"))

MOMENTS = Theorem(
    "moment-recursion",
    source=BOUNDKIT.at("moment recursion"),
    subject=norm,
    bound=b / n * hold(moment / delta) ** (1 / (2 * order)),
    setting=BOUNDED_STEPS,
    note="The recursion of docs/proofs/bounded.md gives the moment from n, B, Tr Σ and ‖Σ‖. For "
    "k = 1 this is Chebyshev's inequality.",
)

DIMENSION_FREE = Theorem(
    "dimension-free-bennett",
    source=BOUNDKIT.at("dimension-free Bennett bound"),
    subject=norm,
    bound=hold(
        n * log1p(_y)
        + (1 - Min(t, _c, evaluate=False)) * _tau**2 / (2 * s)
        + hold(log_det - t * trace / op_norm) / 2
        + log(1 / delta)
    )
    / (n * _tau),
    where={
        _tau: u / b,
        _m: Min(trace, b**2 / 2, evaluate=False),
        _k: expm1(s * b**2 / 2) / b**2,
        _W: _k * _tau * root(op_norm * _m * (b**2 - _m)),
        _V: exp(s * b**2 / 2) * phi * _tau**2 * op_norm / 2,
        _y: _k * trace + _W + _V,
        _c: s * n * (_W + 2 * _V) / (_tau**2 * (1 + _y)),
    },
    assumes=[t < 1, hold(op_norm) > 0, hold(b) > 0],
    setting=BOUNDED_STEPS,
    note="As B/√n tends to 0, this tends to Chernoff's bound for a Gaussian quadratic form.",
)

CANTELLI = Theorem(
    "cantelli-norm",
    source=BOUNDKIT.at("Cantelli's inequality for the squared norm"),
    subject=norm,
    bound=root(n * trace + root(_V * (1 - delta) / delta)) / n,
    where={
        _m: Min(trace, b**2 / 2, evaluate=False),
        _V: 2 * n * (n - 1) * trace_square + n * _m * (b**2 - _m),
    },
    setting=BOUNDED,
)

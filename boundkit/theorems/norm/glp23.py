"""The norm bounds of GLP23, applied to a mean of n vectors, which is (Σ/n, C/n)-subgamma."""

from sympy import Max, Min, exp, log

from ...sources import BOUNDKIT, GLP23
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, hold, n, radius, root
from .quantities import SUBGAMMA, L, c_frobenius, c_norm, ell, norm, op_norm, trace

_t, _m = Quantity("t"), Quantity("m")

_typical = root(trace / n)
_leading = _typical + 4 * root(op_norm * L / n) + 16 * c_norm * L / n
_frobenius = root(trace / n + 16 * c_frobenius**2 * L / n**2)

EQUATION_1 = Theorem(
    "gaussian-norm",
    source=GLP23.at("Eq. (1)"),
    subject=norm,
    bound=_typical + root(2 * op_norm * ell / n),
    where={ell: log(1 / delta)},
    setting="The n vectors are independent and Gaussian, with mean μ and covariance Σ.",
)

THEOREM_5_1_TAIL = Theorem(
    "subgamma-norm-tail",
    source=GLP23.at("Theorem 5.1 (tail)"),
    form="tail",
    subject=norm,
    bound=2 * exp(-1 / (16 * _m)),
    where={
        _t: radius - _typical,
        _m: Max(
            op_norm / (n * _t**2),
            c_norm / (n * _t),
            c_frobenius**2 / (n**2 * (2 * _t * _typical + _t**2)),
            evaluate=False,
        ),
    },
    assumes=[_t > 0, hold(op_norm) > 0],
    setting=SUBGAMMA,
    note="Departure: the paper's minimum is written as one over a maximum, so that C may be 0.",
)

THEOREM_5_1_TAIL_RADIUS = Theorem(
    "subgamma-norm-tail-solved",
    source=GLP23.at("Theorem 5.1 (tail, solved for the radius)"),
    subject=norm,
    bound=Max(
        _typical + 4 * root(op_norm * L / n),
        _typical + 16 * c_norm * L / n,
        _frobenius,
        evaluate=False,
    ),
    where={L: log(2 / delta)},
    setting=SUBGAMMA,
    note="At this radius the tail bound equals δ. The paper's own radius adds the terms up.",
)

THEOREM_5_1 = Theorem(
    "subgamma-norm",
    source=GLP23.at("Theorem 5.1"),
    subject=norm,
    bound=_leading
    + Min(
        4 * c_frobenius * root(L) / n, 8 * c_frobenius**2 * L / (n**2 * _typical), evaluate=False
    ),
    where={L: log(2 / delta)},
    assumes=[hold(trace) > 0],
    setting=SUBGAMMA,
)

THEOREM_1_3 = Theorem(
    "subgamma-norm-introduction",
    source=GLP23.at("Theorem 1.3"),
    subject=norm,
    bound=_leading
    + Min(
        4 * c_frobenius * root(L) / n, 8 * c_frobenius**2 * ell / (n**2 * _typical), evaluate=False
    ),
    where={L: log(2 / delta), ell: log(1 / delta)},
    assumes=[hold(trace) > 0],
    setting=SUBGAMMA,
    note="The last entry has log(1/δ) where Theorem 5.1 has log(2/δ). The tail bound of Theorem "
    "5.1 does not imply this, but the Gaussian mixing bound does: see docs/proofs/mixing.md.",
)

MAX_FORM = Theorem(
    "subgamma-norm-max",
    source=BOUNDKIT.at("max form"),
    subject=norm,
    bound=Max(
        _typical + root(8 * op_norm * L / n),
        _typical + 16 * c_norm * L / n,
        _frobenius,
        evaluate=False,
    ),
    where={L: log(2 / delta)},
    setting=SUBGAMMA,
    note="The tail of GLP23's Theorem 5.1 solved for the radius, with 8 in place of its first "
    "16. It follows from the Gaussian mixing bound.",
)

"""The norm bounds of GLP23, applied to a mean of n vectors, which is (Σ/n, C/n)-subgamma."""

from functools import partial

from ...sources import GLP23, MIXING
from ...statements.theorem import Theorem
from .quantities import SUBGAMMA, SYMBOLS, norm

_LEADING = "sqrt(trace/n) + 4*sqrt(op_norm*L/n) + 16*c_norm*L/n"
_FROBENIUS = "sqrt(trace/n + 16*c_frobenius^2*L/n^2)"
state = partial(Theorem, topic="vectors", symbols=SYMBOLS, subject=norm, setting=SUBGAMMA)

EQUATION_1 = state(
    "gaussian-norm",
    about="radius for Gaussian vectors",
    source=GLP23.at("Eq. (1)"),
    bound="sqrt(trace/n) + sqrt(2*op_norm*ell/n)",
    where=["ell == log(1/delta)"],
    setting="The n vectors are independent and Gaussian, with mean μ and covariance Σ.",
)

THEOREM_5_1_TAIL = state(
    "subgamma-norm-tail",
    about="subgamma tail",
    source=GLP23.at("Theorem 5.1 (tail)"),
    form="tail",
    bound="2*exp(-1/(16*m))",
    where=[
        "t == radius - sqrt(trace/n)",
        "m == max(op_norm/(n*t^2), c_norm/(n*t), c_frobenius^2/(n^2*(2*t*sqrt(trace/n) + t^2)))",
    ],
    assumes=["t > 0", "op_norm > 0"],
    note="Departure: the paper's minimum is written as one over a maximum, so that C may be 0.",
)

THEOREM_5_1_TAIL_RADIUS = state(
    "subgamma-norm-tail-solved",
    about="that tail, solved for the radius",
    source=GLP23.at("Theorem 5.1 (tail, solved for the radius)"),
    bound=f"max(sqrt(trace/n) + 4*sqrt(op_norm*L/n), sqrt(trace/n) + 16*c_norm*L/n, {_FROBENIUS})",
    where=["L == log(2/delta)"],
    note="At this radius the tail bound equals δ. The paper's own radius adds the terms up.",
)

THEOREM_5_1 = state(
    "subgamma-norm",
    about="subgamma radius",
    source=GLP23.at("Theorem 5.1"),
    bound=f"{_LEADING} + min(4*c_frobenius*sqrt(L)/n, 8*c_frobenius^2*L/(n^2*sqrt(trace/n)))",
    where=["L == log(2/delta)"],
    assumes=["trace > 0"],
)

THEOREM_1_3 = state(
    "subgamma-norm-introduction",
    about="subgamma radius, as first stated",
    source=GLP23.at("Theorem 1.3"),
    bound=f"{_LEADING} + min(4*c_frobenius*sqrt(L)/n, 8*c_frobenius^2*ell/(n^2*sqrt(trace/n)))",
    where=["L == log(2/delta)", "ell == log(1/delta)"],
    assumes=["trace > 0"],
    note="The last entry has log(1/δ) where Theorem 5.1 has log(2/δ). The tail bound of Theorem "
    "5.1 does not imply this, but the Gaussian mixing bound does: see docs/proofs/mixing.md.",
)

MAX_FORM = state(
    "subgamma-norm-max",
    about="subgamma radius as a maximum",
    source=MIXING.at("max form"),
    bound=f"max(sqrt(trace/n) + sqrt(8*op_norm*L/n), sqrt(trace/n) + 16*c_norm*L/n, {_FROBENIUS})",
    where=["L == log(2/delta)"],
    note="The tail of GLP23's Theorem 5.1 solved for the radius, with 8 in place of its first "
    "16. It follows from the Gaussian mixing bound.",
)

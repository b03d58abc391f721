"""Earlier bounds on the norm of a mean of vectors."""

from functools import partial

from ...sources import BENTKUS04, BLM13, BOUNDKIT, BOUSQUET02, HKZ12, PINELIS94
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import BOUNDED, BOUNDED_STEPS, SYMBOLS, norm, phi, u

_SYMBOLS = [
    *SYMBOLS,
    u,
    phi,
    Quantity("a", "a", "any number"),
    Quantity(
        "excess",
        "M",
        "at least E(K - np - a)₊², for K binomial with n trials and p = ‖Σ‖/(‖Σ‖ + B²)",
        nonnegative=True,
    ),
]
state = partial(Theorem, topic="bounded", symbols=_SYMBOLS, subject=norm)

_H = "((1 + y)*log1p(y) - y)"
_IDENTICAL = (
    "The n vectors are independent and identically distributed, with mean μ and covariance at "
    "most Σ, and each lies within b of μ."
)
_SOLVED = "At the best u, this is the radius at which the tail bound equals δ."

CHEBYSHEV_NORM = state(
    "chebyshev-norm",
    topic="vectors",
    about="radius from a trace",
    source=BLM13.at("Section 2.1 (for vectors)"),
    bound="sqrt(trace/(n*delta))",
    setting="The n vectors are independent, with mean μ and covariance at most Σ.",
)

HSU_KAKADE_ZHANG = state(
    "hsu-kakade-zhang",
    topic="vectors",
    about="subgaussian radius",
    source=HKZ12.at("Theorem 2.1"),
    bound="sqrt((trace + 2*sqrt(trace_square*ell) + 2*op_norm*ell)/n)",
    where=["ell == log(1/delta)"],
    setting="The n vectors are independent, with mean μ, and each is subgaussian: "
    "E exp⟨x - μ, v⟩ ≤ exp(vᵀΣv/2) for every v.",
)

BOUSQUET = state(
    "bousquet",
    about="radius from a supremum",
    source=BOUSQUET02.at("Theorem 2.3"),
    bound="sqrt(trace/n) + sqrt(2*ell*(op_norm + 2*b*sqrt(trace/n))/n) + b*ell/(3*n)",
    where=["ell == log(1/delta)"],
    setting=_IDENTICAL,
    note="The supremum is over unit directions, and its expectation is at most sqrt(trace/n).",
)

BOUSQUET_TAIL = state(
    "bousquet-bennett",
    about="tail of that supremum",
    source=BOUSQUET02.at("Theorem 2.3 (tail)"),
    form="tail",
    bound=f"exp(-n*v/b^2*{_H})",
    where=["v == op_norm + 2*b*sqrt(trace/n)", "y == b*(radius - sqrt(trace/n))/v"],
    assumes=["y > 0"],
    setting=_IDENTICAL,
)

BOUSQUET_TAIL_RADIUS = state(
    "bousquet-bennett-solved",
    about="that tail, solved for the radius",
    source=BOUSQUET02.at("Theorem 2.3 (tail, solved for the radius)"),
    bound="sqrt(trace/n) + b*log(1/delta)/(n*u) + v*u*phi/(2*b)",
    where=["v == op_norm + 2*b*sqrt(trace/n)"],
    assumes=["b > 0"],
    setting=_IDENTICAL,
    note=_SOLVED,
)

PINELIS_TAIL = state(
    "pinelis-bennett",
    about="tail from a trace",
    source=PINELIS94.at("Theorem 3.4"),
    form="tail",
    bound=f"2*exp(-n*trace/b^2*{_H})",
    where=["y == b*radius/trace"],
    assumes=["trace > 0", "b > 0"],
    setting=BOUNDED_STEPS,
)

PINELIS_TAIL_RADIUS = state(
    "pinelis-bennett-solved",
    about="that tail, solved for the radius",
    source=PINELIS94.at("Theorem 3.4 (solved for the radius)"),
    bound="b*log(2/delta)/(n*u) + trace*u*phi/(2*b)",
    assumes=["b > 0"],
    setting=BOUNDED_STEPS,
    note=_SOLVED,
)

PINELIS_HOEFFDING = state(
    "pinelis-hoeffding",
    about="radius from the bound alone",
    source=PINELIS94.at("Theorem 3.5"),
    bound="b*sqrt(2*log(2/delta)/n)",
    setting="Given those before it, each of the n vectors has mean μ and lies within b of it.",
)

MCDIARMID = state(
    "mcdiarmid-norm",
    about="radius by bounded differences",
    source=BLM13.at("Theorem 6.2"),
    bound="sqrt(trace/n) + b*sqrt(2*log(1/delta)/n)",
    setting=BOUNDED,
    note="One vector moves the norm by at most 2b/n, and its expectation is at most sqrt(trace/n).",
)

BENTKUS = state(
    "bentkus",
    about="radius on the line",
    source=BENTKUS04.at("comparison with two-point variables"),
    bound="(b + op_norm/b)*(a + sqrt(2*excess/delta))/n",
    assumes=["b > 0"],
    setting=f"Σ has rank 1. {BOUNDED_STEPS}",
    note="Each tail gets δ/2. Among such sums S, E(S - x)₊² is greatest for steps that take the "
    "two values b and -‖Σ‖/b.",
)

SUPPORT = state(
    "bounded-norm",
    about="the bound itself, which is sure",
    source=BOUNDKIT.at("the triangle inequality"),
    form="upper",
    bound="b",
    setting="Each of the n vectors lies within b of μ.",
)

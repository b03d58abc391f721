"""Earlier bounds on the norm of a mean of vectors."""

from sympy import exp, log

from ...sources import BENTKUS04, BLM13, BOUNDKIT, BOUSQUET02, HKZ12, PINELIS94
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, hold, n, radius, root
from .quantities import (
    BOUNDED,
    BOUNDED_STEPS,
    b,
    ell,
    norm,
    op_norm,
    phi,
    trace,
    trace_square,
    u,
)

a = Quantity("a", "a", "any number")
excess = Quantity(
    "excess",
    "M",
    "at least E(K - np - a)₊², for K binomial with n trials and p = ‖Σ‖/(‖Σ‖ + B²)",
    nonnegative=True,
)
_v, _y = Quantity("v"), Quantity("y")

_h = hold((1 + _y) * log(1 + _y) - _y)
_IDENTICAL = (
    "The n vectors are independent and identically distributed, with mean μ and covariance at "
    "most Σ, and each lies within b of μ."
)
_SOLVED = "At the best u, this is the radius at which the tail bound equals δ."

CHEBYSHEV_NORM = Theorem(
    "chebyshev-norm",
    source=BLM13.at("Section 2.1 (for vectors)"),
    subject=norm,
    bound=root(trace / (n * delta)),
    setting="The n vectors are independent, with mean μ and covariance at most Σ.",
)

HSU_KAKADE_ZHANG = Theorem(
    "hsu-kakade-zhang",
    source=HKZ12.at("Theorem 2.1"),
    subject=norm,
    bound=root((trace + 2 * root(trace_square * ell) + 2 * op_norm * ell) / n),
    where={ell: log(1 / delta)},
    setting="The n vectors are independent, with mean μ, and each is subgaussian: "
    "E exp⟨x - μ, v⟩ ≤ exp(vᵀΣv/2) for every v.",
)

BOUSQUET = Theorem(
    "bousquet",
    source=BOUSQUET02.at("Theorem 2.3"),
    subject=norm,
    bound=root(trace / n)
    + root(2 * ell * (op_norm + 2 * b * root(trace / n)) / n)
    + b * ell / (3 * n),
    where={ell: log(1 / delta)},
    setting=_IDENTICAL,
    note="The supremum is over unit directions, and its expectation is at most sqrt(trace/n).",
)

BOUSQUET_TAIL = Theorem(
    "bousquet-bennett",
    source=BOUSQUET02.at("Theorem 2.3 (tail)"),
    form="tail",
    subject=norm,
    bound=exp(-n * _v / b**2 * _h),
    where={_v: op_norm + 2 * b * root(trace / n), _y: b * (radius - root(trace / n)) / _v},
    assumes=[_y > 0],
    setting=_IDENTICAL,
)

BOUSQUET_TAIL_RADIUS = Theorem(
    "bousquet-bennett-solved",
    source=BOUSQUET02.at("Theorem 2.3 (tail, solved for the radius)"),
    subject=norm,
    bound=root(trace / n) + b * log(1 / delta) / (n * u) + _v * u * phi / (2 * b),
    where={_v: op_norm + 2 * b * root(trace / n)},
    assumes=[hold(b) > 0],
    setting=_IDENTICAL,
    note=_SOLVED,
)

PINELIS_TAIL = Theorem(
    "pinelis-bennett",
    source=PINELIS94.at("Theorem 3.4"),
    form="tail",
    subject=norm,
    bound=2 * exp(-n * trace / b**2 * _h),
    where={_y: b * radius / trace},
    assumes=[hold(trace) > 0, hold(b) > 0],
    setting=BOUNDED_STEPS,
)

PINELIS_TAIL_RADIUS = Theorem(
    "pinelis-bennett-solved",
    source=PINELIS94.at("Theorem 3.4 (solved for the radius)"),
    subject=norm,
    bound=b * log(2 / delta) / (n * u) + trace * u * phi / (2 * b),
    assumes=[hold(b) > 0],
    setting=BOUNDED_STEPS,
    note=_SOLVED,
)

PINELIS_HOEFFDING = Theorem(
    "pinelis-hoeffding",
    source=PINELIS94.at("Theorem 3.5"),
    subject=norm,
    bound=b * root(2 * log(2 / delta) / n),
    setting="Given those before it, each of the n vectors has mean μ and lies within b of it.",
)

MCDIARMID = Theorem(
    "mcdiarmid-norm",
    source=BLM13.at("Theorem 6.2"),
    subject=norm,
    bound=root(trace / n) + b * root(2 * log(1 / delta) / n),
    setting=BOUNDED,
    note="One vector moves the norm by at most 2b/n, and its expectation is at most sqrt(trace/n).",
)

BENTKUS = Theorem(
    "bentkus",
    source=BENTKUS04.at("comparison with two-point variables"),
    subject=norm,
    bound=hold(b + op_norm / b) * hold(a + root(2 * excess / delta)) / n,
    assumes=[hold(b) > 0],
    setting=f"Σ has rank 1. {BOUNDED_STEPS}",
    note="Each tail gets δ/2. Among such sums S, E(S - x)₊² is greatest for steps that take the "
    "two values b and -‖Σ‖/b.",
)

SUPPORT = Theorem(
    "bounded-norm",
    source=BOUNDKIT.at("the triangle inequality"),
    form="upper",
    subject=norm,
    bound=b,
    setting="Each of the n vectors lies within b of μ.",
)

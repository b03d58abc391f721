"""Earlier bounds on the norm of a mean of vectors."""

from sympy import log

from ...sources import BLM13, BOUNDKIT, BOUSQUET02, HKZ12
from ...symbolic.symbols import delta, n, root
from ...symbolic.theorem import Theorem
from .quantities import b, ell, norm, op_norm, trace, trace_square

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
    setting="The n vectors are independent and identically distributed, with mean μ and "
    "covariance at most Σ, and each lies within b of μ.",
    note="The supremum is over unit directions, and its expectation is at most sqrt(trace/n).",
)

SUPPORT = Theorem(
    "bounded-norm",
    source=BOUNDKIT.at("the triangle inequality"),
    form="upper",
    subject=norm,
    bound=b,
    setting="Each of the n vectors lies within b of μ.",
)

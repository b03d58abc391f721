"""The textbook bounds on the mean of n independent real variables. All are two-sided."""

from sympy import exp, log

from ..sources import BLM13
from ..statements.theorem import Theorem
from ..symbolic.symbols import Quantity, delta, hold, n, radius, root, sigma

deviation = Quantity(
    "deviation", r"\lvert\bar x - \mu\rvert", "the error of the sample mean", nonnegative=True
)
width = Quantity("width", "w", "the length of an interval that holds each sample", nonnegative=True)
b = Quantity("b", "b", "a bound on each sample's distance from the mean", positive=True)
_L, _u = Quantity("L"), Quantity("u")

_SAMPLES = "The n samples are independent and have the same mean."

CHEBYSHEV = Theorem(
    "chebyshev",
    source=BLM13.at("Section 2.1"),
    subject=deviation,
    bound=sigma / root(n * delta),
    setting=_SAMPLES,
)

HOEFFDING = Theorem(
    "hoeffding",
    source=BLM13.at("Theorem 2.8"),
    subject=deviation,
    bound=width * root(_L / (2 * n)),
    where={_L: log(2 / delta)},
    setting=_SAMPLES,
)

BENNETT = Theorem(
    "bennett",
    source=BLM13.at("Theorem 2.9"),
    form="tail",
    subject=deviation,
    bound=2 * exp(-n * sigma**2 / b**2 * hold((1 + _u) * log(1 + _u) - _u)),
    where={_u: b * radius / sigma**2},
    assumes=[hold(sigma) > 0],
    setting=_SAMPLES,
)

BERNSTEIN = Theorem(
    "bernstein",
    source=BLM13.at("Theorem 2.10"),
    subject=deviation,
    bound=sigma * root(2 * _L / n) + b * _L / (3 * n),
    where={_L: log(2 / delta)},
    setting=_SAMPLES,
)

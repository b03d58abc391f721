"""The textbook bounds on the mean of n independent real variables. All are two-sided."""

from functools import partial

from ..sources import BLM13
from ..statements.theorem import Theorem
from ..symbolic.symbols import Quantity, sigma

deviation = Quantity(
    "deviation", r"\lvert\bar x - \mu\rvert", "the error of the sample mean", nonnegative=True
)
width = Quantity("width", "w", "the length of an interval that holds each sample", nonnegative=True)
_SYMBOLS = [
    sigma,
    width,
    Quantity("b", "b", "a bound on each sample's distance from the mean", positive=True),
]

_SAMPLES = "The n samples are independent and have the same mean."
state = partial(Theorem, topic="numbers", symbols=_SYMBOLS, subject=deviation, setting=_SAMPLES)

CHEBYSHEV = state(
    "chebyshev",
    about="radius from a variance",
    source=BLM13.at("Section 2.1"),
    bound="sigma/sqrt(n*delta)",
)

HOEFFDING = state(
    "hoeffding",
    about="radius from a range",
    source=BLM13.at("Theorem 2.8"),
    bound="width*sqrt(L/(2*n))",
    where=["L == log(2/delta)"],
)

BENNETT = state(
    "bennett",
    about="tail from variance and range",
    source=BLM13.at("Theorem 2.9"),
    form="tail",
    bound="2*exp(-n*sigma^2/b^2*((1 + u)*log1p(u) - u))",
    where=["u == b*radius/sigma^2"],
    assumes=["sigma > 0"],
)

BERNSTEIN = state(
    "bernstein",
    about="radius from variance and range",
    source=BLM13.at("Theorem 2.10"),
    bound="sigma*sqrt(2*L/n) + b*L/(3*n)",
    where=["L == log(2/delta)"],
)

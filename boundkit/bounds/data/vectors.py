"""Radii for the mean of vectors in a ball or a box, from the data alone.

The estimate is always the sample mean, and no radius depends on the order of the rows. Each is cut
at the distance to the far side of the region, which costs no share of δ.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import arb

from ...numerics.floats import Array, log_of
from ...precision import in_turn
from ...theorems.data.vectors import EMPIRICAL_BERNSTEIN, MCDIARMID, SPECTRAL
from ...value import Value
from .moments import RunningMoments, RunningSums
from .spectral import grown, spectral_radius, worst_radius
from .terms import INDEPENDENT, MARTINGALE, Ball, Confidence, DataBound, Terms

MAX_MATRIX = 8192  # rows of a matrix whose eigenvalues are certified

# A radius in the unit ball, from the terms, n and the trace of the sample covariance.
Formula = Callable[[Terms[Ball], int, float], float]


def _rounded_up(x: arb) -> float:
    return float(Value.from_ball(x, side="upper"))


@in_turn
def _mcdiarmid(terms: Terms[Ball], n: int, trace: float) -> float:
    return _rounded_up(MCDIARMID.ball(reach=1, n=n, delta=terms.delta))


@in_turn
def _empirical_bernstein(terms: Terms[Ball], n: int, trace: float) -> float:
    """δ is split among stakes that halve, down to the best one for the largest variance.

    The paper tunes each stake to the rows before it, which biases the estimate of a sorted file.
    """
    least = 4 * math.sqrt(-2 * log_of(terms.delta / 2) / n)
    count = 1 + max(0, round(math.log2(0.8 / least)))
    radii = []
    for k in range(count):
        share = Fraction(2, (k + 2) * (k + 3)) if terms.n is None else Fraction(1, count)
        known = {"n": n, "trace": arb(trace), "delta": share * terms.delta}
        radii.append(EMPIRICAL_BERNSTEIN.ball(reach=1, a=Fraction(4, 5 << k), **known))
    return min(map(_rounded_up, radii))


def _worst_spectral(terms: Terms[Ball], n: int, trace: float) -> float:
    return worst_radius(len(terms.region.centre), n, terms.delta, anytime=terms.n is None)


@in_turn
def _worst(formula: Formula, terms: Terms[Ball], n: int) -> float:
    radius = arb(min(2.0, formula(terms, n, 1.0))) * terms.region.reach
    return _rounded_up(radius + RunningSums(terms.region).most_rounding())


class VectorTally:
    """The spectral bound keeps the rows' moments, and a `formula` only their total variance."""

    def __init__(self, terms: Terms[Ball], formula: Formula | None = None) -> None:
        self._terms, self._formula, region = terms, formula, terms.region
        self._sums = RunningSums(region) if formula else RunningMoments(region, copy=not terms.n)

    def add(self, rows: Array) -> None:
        self._sums.add(rows)

    def _radius(self, n: int) -> float:
        """In the unit ball. It is certified if n is the number of rows so far."""
        sums, terms = self._sums, self._terms
        if isinstance(sums, RunningMoments):
            shape = grown(sums.shape(), sums.count, n)
            return spectral_radius(shape, n, terms.delta, anytime=terms.n is None)
        assert self._formula
        unbias = (1 - 1 / n) / (1 - 1 / sums.count) if 1 < sums.count < n else 1
        return min(self._formula(terms, n, min(1, unbias * sums.trace())), sums.far())

    def confidence(self) -> Confidence:
        return self._sums.confidence(self._radius(self._sums.count), self._terms.digits)

    def forecast(self, n: int) -> float:
        return self._terms.region.reach * self._radius(n)


def _matrix_fits(terms: Terms[Ball]) -> str:
    if min(len(terms.region.centre), terms.n or math.inf) <= MAX_MATRIX:
        return ""
    return f"at most {MAX_MATRIX} columns, or else a fixed number of rows that is at most that"


def _enough_rows(terms: Terms[Ball]) -> bool:
    """Below about this n, McDiarmid's radius is the smaller on typical data."""
    return terms.n is None or terms.n >= 55 - 1.5 * log_of(terms.delta)


METHODS: tuple[DataBound[Ball], ...] = (
    DataBound(
        name="spectral",
        description="a radius that adapts to the sample's whole spectrum",
        source=SPECTRAL.source,
        assumes=f"{INDEPENDENT} and one covariance",
        needs=_matrix_fits,
        competes=_enough_rows,
        tally=VectorTally,
        worst=partial(_worst, _worst_spectral),
    ),
    DataBound(
        name="mcdiarmid",
        description="McDiarmid's radius, which ignores the spread of the data",
        source=MCDIARMID.source,
        assumes=INDEPENDENT,
        needs=lambda terms: "a number of samples that is fixed in advance" * (terms.n is None),
        tally=partial(VectorTally, formula=_mcdiarmid),
        worst=partial(_worst, _mcdiarmid),
    ),
    DataBound(
        name="empirical_bernstein",
        description="the empirical Bernstein radius, which adapts to the total variance",
        source=EMPIRICAL_BERNSTEIN.source,
        assumes=MARTINGALE,
        tally=partial(VectorTally, formula=_empirical_bernstein),
        worst=partial(_worst, _empirical_bernstein),
    ),
)

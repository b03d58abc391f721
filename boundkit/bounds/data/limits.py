"""An interval for a mean, from a test that rules out low means. The upper limit is its mirror."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

import numpy as np
import scipy
from flint import arb

from ...errors import InputError
from ...numerics.balls import ball
from ...numerics.floats import Array, log_of
from ...numerics.rounded import UNIT
from ...numerics.search import crossing, logistic
from ...precision import workprec
from ...value import Side, Value
from .histogram import Cells, Histogram
from .terms import Confidence, Range, Terms

FARTHEST = 280.0  # of p: a limit within 1e-121 of the lower end, in the data's span, is that end
_LARGEST = 1e250
_MEAN_ERROR = 2.0**-39  # of a sum over 4096 cells, as a share of the range


class Flank:
    """The data as seen from the lower end of their range, in a unit near their span.

    A candidate mean m is named by the log-odds p of its place between that end and the largest
    sample. It is measured from the nearer of the two, so that it keeps its digits next to either.
    """

    def __init__(self, cells: Cells, low: float, high: float, *, mirrored: bool) -> None:
        ends, counts = np.array([cells.least, cells.most]), cells.counts
        widths = ends[1] - ends[0]
        raised = cells.excess / np.where(widths > 0, widths, 1)
        slack = (3 * counts + 8) * UNIT * raised + 2 * UNIT * counts
        if mirrored:
            ends, raised, low, high = -ends[::-1], counts - raised, -high, -low
        self.low, self.top, self.counts = low, float(ends.max()), counts
        self.unit = math.ldexp(1, math.frexp(self.top - low)[1])
        self.span, self.room = (self.top - low) / self.unit, (high - self.top) / self.unit
        self.widths = widths / self.unit
        # A cell's sum is at least that of `raised` samples at its top and the rest at its bottom.
        self.raised = np.where(widths > 0, np.maximum(raised - slack, 0), 0)
        self.above, self.below = (ends - low) / self.unit, (self.top - ends) / self.unit
        self.n, self.lifts = float(counts.sum()), self.raised / counts * self.widths

    def gaps(self, p: float) -> tuple[float, float]:
        """From the lower end up to m, and from m up to the largest sample."""
        near = self.span * logistic(-abs(p))[0]
        return (near, self.span - near) if p < 0 else (self.span - near, near)

    def offsets(self, p: float) -> Array:
        """Lower bounds on x - m, in one row for the cells' bottoms and one for their tops."""
        under, over = self.gaps(p)
        base, found = (self.above, self.above - under) if p < 0 else (self.below, over - self.below)
        return found - (3 * UNIT * (base + np.abs(found)) + 1e-300)

    def distance(self, p: float) -> float:
        """About the sample mean minus m."""
        return float(self.counts @ (self.offsets(p)[0] + self.lifts)) / self.n

    def point(self, p: float) -> Fraction:
        """m, exactly, in the user's units."""
        under, over = self.gaps(p)
        start, step = (self.low, under) if p < 0 else (self.top, -over)
        return Fraction(start) + Fraction(step) * Fraction(self.unit)


@dataclass(frozen=True)
class LowMeanTest:
    """A test that rules out every mean up to m if its p-value at m is at most δ."""

    cells: int  # how many it needs
    guess: Callable[[Flank, Terms[Range], float], float]  # about the limit's p, for n such samples
    p_value: Callable[[Flank, Terms[Range]], Callable[[float], arb]]  # its upper end is proven
    # Bounds the distance from any sample's mean to its exact limit, as a share of the range.
    worst_distance: Callable[[Terms[Range], int], float]


def one_sided(terms: Terms[Range]) -> Terms[Range]:
    """The terms of each limit: two limits share δ."""
    both = math.isfinite(terms.region.low) and math.isfinite(terms.region.high)
    return replace(terms, delta=terms.delta / 2) if both else terms


def worst_half_width(test: LowMeanTest, terms: Terms[Range], n: int) -> float:
    """A proven bound on (upper - lower)/2 for any n samples. It is infinite if the range is."""
    if math.isinf(terms.region.high - terms.region.low):
        return math.inf
    share = test.worst_distance(one_sided(replace(terms, n=terms.n and n)), n) + 2 * _MEAN_ERROR
    width = Fraction(terms.region.high) - Fraction(terms.region.low)
    return float(Value.from_fraction(width * Fraction(min(share, 0.5)), side="upper"))


class Limits:
    """The tally of an interval."""

    def __init__(self, test: LowMeanTest, terms: Terms[Range]) -> None:
        self.test, self.terms, self.histogram = test, one_sided(terms), Histogram()
        self._seen: tuple[float, dict[int, Flank]] | None = None

    def add(self, rows: Array) -> None:
        """Take more samples."""
        ends = [
            end for end in (self.terms.region.low, self.terms.region.high) if math.isfinite(end)
        ]
        if len(ends) == 1:
            ends += [rows.min(initial=0), rows.max(initial=0)]
        if max(map(abs, ends)) > _LARGEST:
            raise InputError(f"the data or their range pass ±{_LARGEST:.0e}; change the units")
        self.histogram.add(rows)
        self._seen = None

    def _flanks(self) -> tuple[float, dict[int, Flank]]:
        """The sample mean, and the data from each finite end, by the sign that restores them."""
        if self._seen is None:
            cells = self.histogram.cells().coarse(self.test.cells)
            low, high = self.terms.region.low, self.terms.region.high
            signs = [sign for sign, end in ((1, low), (-1, high)) if math.isfinite(end)]
            self._seen = cells.mean(), {s: Flank(cells, low, high, mirrored=s < 0) for s in signs}
        return self._seen

    def confidence(self) -> Confidence:
        """The certified limits."""
        estimate, flanks = self._flanks()
        with workprec(128):
            limits = {sign: sign * self._limit(flank) for sign, flank in flanks.items()}
        distances = [abs(limit - Fraction(estimate)) for limit in limits.values()]
        radius = self._value(max(distances) if len(limits) == 2 else None, "upper")
        lower, upper = self._value(limits.get(1), "lower"), self._value(limits.get(-1), "upper")
        return Confidence(estimate, radius, lower, upper)

    def _value(self, x: Fraction | None, side: Side) -> Value:
        """A dyadic number exactly, so that it stays in the range. None is infinite."""
        infinite = math.inf if side == "upper" else -math.inf
        point = arb(infinite if x is None else (x.numerator, 1 - x.denominator.bit_length()))
        return Value.from_ball(point, side=side, digits=self.terms.digits)

    def _limit(self, flank: Flank) -> Fraction:
        """The highest mean that was ruled out, in a search for the highest that can be."""
        if not flank.span:
            return Fraction(flank.low)
        p_value, level = self.test.p_value(flank, self.terms), ball(self.terms.delta)
        start = self.test.guess(flank, self.terms, flank.n)
        under, over = flank.gaps(start)
        # As for a normal law, the log p-value changes by about `nats` per distance to the mean.
        nats = 1 - 2 * log_of(self.terms.delta)
        slope = nats / min(max(flank.distance(start) * flank.span / (under * over), 1e-9), 1)
        tolerance = 1.5e-3 * nats if flank.widths.any() else 1e-10 + 1e-11 * slope
        ruled_out = []

        @cache
        def miss(p: float) -> float:
            found = p_value(p).upper()
            excess = float((found / level).log())
            if found <= level:
                ruled_out.append(p)
            return 0 if found <= level and excess > -tolerance else excess + tolerance / 2

        crossing(miss, start, -FARTHEST, FARTHEST, stride=abs(miss(start)) / slope + 1e-15)
        return self._no_worse(
            flank, flank.point(max(ruled_out)) if ruled_out else Fraction(flank.low)
        )

    def _no_worse(self, flank: Flank, limit: Fraction) -> Fraction:
        """Cells blur a limit, but the exact one is within the worst distance, as a plan says."""
        if not flank.widths.any() or math.isinf(flank.room):
            return limit
        width = Fraction(self.terms.region.high) - Fraction(self.terms.region.low)
        mean = Fraction(flank.low) + Fraction(flank.distance(-FARTHEST) * flank.unit)
        z = -float(scipy.special.ndtri_exp(log_of(self.terms.delta)))
        if (mean - limit) / width < 0.99 * z / (2 * math.sqrt(flank.n)):  # below any worst distance
            return limit
        worst = self.test.worst_distance(self.terms, int(flank.n))
        return max(limit, mean - width * Fraction(worst + _MEAN_ERROR))

    def forecast(self, n: int) -> float:
        """Half the width, or the distance to the one limit, for n samples like these."""
        terms = replace(self.terms, n=self.terms.n and n)
        flanks = self._flanks()[1].values()
        distances = (f.distance(self.test.guess(f, terms, n)) * f.unit for f in flanks if f.span)
        return max(sum(distances) / len(flanks), 0)

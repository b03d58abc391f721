"""A density known only through its values, integrated once and then looked up."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import arb

from ...numerics.balls import ball
from ...numerics.caching import cached_property
from ...numerics.floats import Array, least_double, outwards
from ...numerics.panels import GAUSS_NODES, GAUSS_WEIGHTS, Indices, Mask, Panels, spread
from ..points import Point, added, exact_ends, recentred
from .power_end import PowerEnd

Pdf = Callable[[Array], Array]

_PROBES_PER_OCTAVE = 8
_OCTAVES = 300
_CLOSEST = 2.0**-30  # to an end other than 0, as a share of its size
_LEAST_DENSITY = 1e-270
_NEGLIGIBLE = 1e-12
_OVERFLOWS = 1e-60
_GRID = 65  # points of each panel, from which Newton's method starts


class DensityTable:
    """Polynomial panels in the body of a density, and power laws at its ends."""

    def __init__(
        self, density: Pdf, stops: Sequence[float], marks: Array, kinks: Array, *, positive: bool
    ) -> None:
        """Tabulate between the `stops`: the ends of the support, and the poles inside it.

        `marks` are rising points spread over the bulk, and `kinks` are other points to start
        panels at. `positive` says that the tails have no gaps, so that a faint one which drops to 0
        or turns to noise shows its formula failing.
        """
        centre = float(marks[len(marks) // 2])
        width = float(marks[3 * len(marks) // 4] - marks[len(marks) // 4]) / 2
        width = max(width, 1e-13 * abs(centre), 1e-250)
        self.centre, self.width = centre, width
        self.ends: list[PowerEnd] = []
        lefts, rights, reached = [], [], []
        for a, b in pairwise(stops):
            inner = marks[(marks > a) & (marks < b)]
            if math.isfinite(b - a):
                middle = a + (b - a) / 2
            elif len(inner):
                middle = float(inner[len(inner) // 2])
            else:
                middle = a + width if math.isfinite(a) else b - width
            # A tail starts past the outermost peak, however little mass that peak has.
            live = kinks[(kinks > a) & (kinks < b)]
            live = np.append(live[density(live) > _LEAST_DENSITY] if len(live) else [], middle)
            sides = []
            for stop, other, start in ((a, b, live.min()), (b, a, live.max())):
                for anchor in dict.fromkeys([middle, float(start)]):
                    edges, end = _walk(
                        density, *_probes(stop, anchor, width, other), positive=positive
                    )
                    sides.append(edges)
                self.ends += [end] if end else []
                reached.append(edges[-1])
            low, high = min(reached[-2], middle), max(reached[-1], middle)
            edges = np.unique(np.concatenate([*sides, inner, kinks, [middle]]).clip(low, high))
            lefts.append(edges[:-1])
            rights.append(edges[1:])
        self.panels = Panels.fit(density, np.concatenate(lefts), np.concatenate(rights))

    # Balls.

    def _sums(self, i: Indices, a: float, b: float) -> Array:
        """The integrals of ((x - centre) / width)^k f for k <= 2, over [a, b] within each panel i.

        Rows 0 to 2 hold them, and rows 3 to 5 their errors.
        """
        panels, low = self.panels, self.panels.low[i]
        lower, upper = (np.clip(x, low, panels.high[i]) for x in (a, b))
        within = spread(lower - low, upper - low, GAUSS_NODES).T
        y = (low - self.centre + within) / self.width
        weights = np.outer(GAUSS_WEIGHTS, upper - lower) / 2
        mass, blur = weights * panels.on(i, within / panels.half[i] - 1), weights * panels.error[i]
        terms = [mass, mass * y, mass * y * y, blur, blur * np.abs(y), blur * y * y]
        return np.asarray(np.sum(terms, axis=1))

    @cached_property
    def _whole(self) -> Array:
        return self._sums(np.arange(len(self.panels.low)), -math.inf, math.inf)

    def _body(self, a: float, b: float) -> Array:
        """`_sums`, added up from a to b."""
        first, last = self.panels.find(np.array([a, b]))
        partial = self._sums(np.unique([first, last]), a, max(a, b))
        return np.asarray(partial.sum(axis=1) + self._whole[:, first + 1 : last].sum(axis=1))

    def moments(self, lower: Point, upper: Point, centre: Point, order: int) -> list[arb]:
        """As `Law.continuous_moments`. The radii are estimates of the error."""
        if any(isinstance(x, arb) and not x.is_finite() for x in (lower, upper)):
            return [arb.nan()] * (order + 1)
        (a, inner_a), (inner_b, b) = _between_doubles(lower), _between_doubles(upper)
        with np.errstate(all="ignore"):
            most = self._body(a, b)
            least = most if (a, b) == (inner_a, inner_b) else self._body(inner_a, inner_b)
            slivers = np.abs(most[:3] - least[:3])
            slivers[1] = np.sqrt(slivers[0]) * np.sqrt(slivers[2])  # the two sides could cancel
            errors = most[3:] + slivers
        sums = [arb(float(most[k])) + arb(0, float(errors[k])) for k in range(order + 1)]
        parts = [end.moments(lower, upper, centre, order) for end in self.ends]
        parts.append(recentred(sums, self.centre - ball(centre), arb(self.width)))
        return added(parts)

    # Doubles.

    @cached_property
    def _sides(self) -> tuple[Array, Array]:
        """The mass of the panels before each panel, and after it."""
        areas = self.panels.areas
        return np.append(0, np.cumsum(areas[:-1])), np.append(np.cumsum(areas[:0:-1])[::-1], 0)

    def mass(self, x: Array, *, below: bool, panel: Indices | None = None) -> Array:
        """The mass below or above each x."""
        i = self.panels.find(x) if panel is None else panel
        t = self.panels.nearest(i, x)
        part = np.where(t <= -1, 0.0, self.panels.antiderivative.on(i, t))
        if below:
            body = self._sides[0][i] + part
        else:
            rest = np.where(x >= self.panels.high[i], 0, self.panels.areas[i] - part)
            body = self._sides[1][i] + rest
        return np.asarray(np.maximum(body, 0) + sum(end.mass(x, below=below) for end in self.ends))

    @cached_property
    def _grid(self) -> tuple[Array, dict[bool, Array]]:
        """Points, and at each the mass below it and minus the mass above it."""
        x = spread(self.panels.low, self.panels.high, np.linspace(-1, 1, _GRID)).ravel()
        rising = {True: self.mass(x, below=True), False: -self.mass(x, below=False)}
        return x, {below: np.maximum.accumulate(y) for below, y in rising.items()}

    def invert(self, level: Array, *, below: bool) -> Array:
        """The point that has the given mass below or above it."""
        sign, grid, known = 1 if below else -1, self._grid[0], self._grid[1][below]
        j = np.searchsorted(known, sign * level).clip(1, len(grid) - 1)
        low, high, panel = grid[j - 1], grid[j], j // _GRID
        x = low + (high - low) * ((sign * level - known[j - 1]) / (known[j] - known[j - 1]))
        for _ in range(3):
            miss = sign * (self.mass(x, below=below, panel=panel) - level)
            step = miss / self.panels.on(panel, self.panels.nearest(panel, x))
            x = np.clip(x - step, low, high)
        # Newton's method squares the last miss. Where that is not enough, as at an end, bisect.
        close = (np.abs(miss) <= 1e-8 * level) | (np.abs(step) <= np.spacing(np.abs(x)))
        if (lost := ~(close & np.isfinite(x))).any():
            goal = sign * level[lost]
            x[lost] = least_double(lambda y: sign * self.mass(y, below=below) >= goal, goal.shape)
        return np.asarray(x)


def _between_doubles(x: Point) -> tuple[float, float]:
    """The doubles on either side of a number or a ball."""
    if isinstance(x, float):
        return x, x
    low, high = exact_ends(x)
    return outwards(Fraction(low), Fraction(high))


def _probes(stop: float, middle: float, width: float, other: float) -> tuple[float, Array]:
    """An origin, and points from `middle` towards `stop` that are geometric about it."""
    factors = 2 ** (np.arange(_OCTAVES * _PROBES_PER_OCTAVE) / _PROBES_PER_OCTAVE)
    if math.isinf(stop):
        sign = math.copysign(1, stop)
        x = middle + sign * min(width, abs(other - middle)) * factors
        return middle, x[(np.abs(x) < 1e300) & (np.abs(x - middle) > _CLOSEST**1.5 * abs(middle))]
    distance = (middle - stop) / factors
    closest = max(min(_CLOSEST * abs(stop), abs(distance[0]) / 1024), 16 * math.ulp(stop), 1e-300)
    return stop, stop + distance[np.abs(distance) >= closest]


def _walk(
    density: Pdf, origin: float, x: Array, *, positive: bool
) -> tuple[Array, PowerEnd | None]:
    """Edges of panels for as far as the density can be computed, and the power law beyond."""
    y = density(x)
    good = np.isfinite(y) & (y > _LEAST_DENSITY)
    if not good.any():
        return x[::_PROBES_PER_OCTAVE], None
    mass = y * np.abs(x - origin)
    count = len(x) - int(good[::-1].argmax())
    if positive:
        first = int(good.argmax())
        sound = good & ~(_is_noise(np.log(y)) & (mass < _NEGLIGIBLE))
        count = first + int(np.append(sound[first + 1 :], False).argmin()) + 1
    # A formula that overflows gives 0 only where little mass is left. Any other 0 is real.
    vanishes = count < len(x) and mass[count - 1] > (100 * _NEGLIGIBLE if positive else _OVERFLOWS)
    run = count - int(np.append(good[:count][::-1], False).argmin())
    if vanishes or count - run < 3:
        return np.append(x[:count:_PROBES_PER_OCTAVE], x[min(count, len(x) - 1)]), None
    end = PowerEnd.fit(origin, x[run:count], y[run:count], _PROBES_PER_OCTAVE)
    return np.append(x[:count:_PROBES_PER_OCTAVE], x[count - 1]), end


def _is_noise(y: Array) -> Mask:
    """Where the fourth differences are large and keep changing sign, as those of noise do."""
    rough = np.diff(y, 4)
    flips = rough[1:] * rough[:-1] < -1e-9
    return np.concatenate([np.zeros(6, bool), flips[1:] & flips[:-1]])[: len(y)]

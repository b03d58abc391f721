"""SciPy's laws on the integers, tabulated from their masses. They are not certified."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Self

import numpy as np
from flint import arb

from ...errors import AccuracyError, InputError, quoted
from ...numerics.balls import ball
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...numerics.panels import Indices
from ...precision import in_turn, workprec
from ..base import Continuous
from ..families.power_end import PowerEnd
from ..points import ONE, ZERO, Ends, Point, placed, standardised, surely_ordered
from ..writing import call_text, number_text
from .atoms import Atoms
from .finite import Finite

MAX_ATOMS = 1 << 20
_HEAVY_ATOMS = 1 << 17
_LEAST_MASS = 1e-150
_MIDPOINT_ERROR = 1e-9  # of the integral that stands for the sum over a power tail


@dataclass(frozen=True, repr=False)
class Lattice(Finite):
    """The atoms that matter. If the tail is a power law, `tail` stands for those past the table."""

    name: str
    shapes: tuple[tuple[str, Fraction], ...]
    ends: Ends
    known_mean: Fraction | None
    tail: PowerEnd | None = None
    loc: Fraction = ZERO
    scale: Fraction = ONE

    def __post_init__(self) -> None:
        """The tail holds the rest of the mass."""

    @cached_property
    def tail_index(self) -> Fraction | float:
        return self.tail.tail_index if self.tail else math.inf

    @cached_property
    def support(self) -> Ends:
        return placed(self.ends, self.loc, self.scale)

    @cached_property
    def components(self) -> tuple[tuple[Fraction, Continuous], ...]:
        if self.tail:
            raise InputError(f"{self.label} has too many atoms to be taken apart or mixed")
        return ()

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return None if self.known_mean is None else self.loc + self.scale * self.known_mean

    def __str__(self) -> str:
        text = call_text(self.name, dict(self.shapes), self.loc / self.scale)
        return text if self.scale == 1 else f"{number_text(self.scale)} times {text}"

    @property
    def label(self) -> str:
        return super(Finite, self).label

    def _affine(self, factor: Fraction, shift: Fraction) -> Self:
        table, loc = self.atoms.affine(factor, shift), factor * self.loc + shift
        return replace(self, atoms=table, loc=loc, scale=factor * self.scale)

    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        if self.tail is None:
            return [arb(0)] * (order + 1)
        a, b, c = (standardised(x, self.loc, self.scale) for x in (lower, upper, centre))
        moments = self.tail.moments(a, b, c, order)
        # An integral stands for a sum. One that ends among the atoms may miss one of them.
        edge = Fraction(self.tail.origin + self.tail.reach)
        cuts = sum(not (isinstance(x, float) or surely_ordered(x, edge)) for x in (a, b))
        blur = arb(1, self.atoms.error + cuts * abs(self.tail.power / self.tail.reach))
        return [x * blur * ball(self.scale**k) for k, x in enumerate(moments)]

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        x = super().draw(size, rng)
        if self.tail:  # `choose` leaves the mass that is missing to the last atom
            last, rest = self.atoms.points[-1], float(1 - self.atoms.total)
            far = np.flatnonzero(x == last)
            share = rng.random(len(far)) * (1 + self.atoms.masses[-1] / rest)
            x.flat[far] = np.where(share < 1, self._beyond(share * rest), last)
        return x

    def _beyond(self, level: Array) -> Array:
        """The upper quantile, for a level within the mass of the tail."""
        share = level / float(1 - self.atoms.total)
        whole = np.ceil(_HEAVY_ATOMS * share ** float(-1 / self.tail_index)) - _HEAVY_ATOMS
        return np.asarray(self.atoms.points[-1] + float(self.scale) * whole)

    def float_sf(self, x: Array) -> Array:
        if self.tail is None:
            return super().float_sf(x)
        past = np.floor(np.maximum(x - self.atoms.points[-1], 0) / float(self.scale))
        share = (1 + past / _HEAVY_ATOMS) ** -float(self.tail_index)
        return np.asarray(super().float_sf(x) + float(1 - self.atoms.total) * share)

    def float_cdf(self, x: Array) -> Array:
        return np.where(x > self.atoms.points[-1], 1 - self.float_sf(x), super().float_cdf(x))

    def float_upper_quantile(self, level: Array) -> Array:
        rest = float(1 - self.atoms.total)
        inside = super().float_upper_quantile(np.maximum(level - rest, 0))
        return np.where(level < rest, self._beyond(level), inside) if self.tail else inside


def quietly(name: str, method: Callable[..., Any], *arguments: Any) -> Any:
    """Call SciPy. Its results are checked afterwards, so overflows and the like are no news."""
    try:
        with np.errstate(all="ignore"):
            return method(*arguments)
    except (ArithmeticError, ValueError, RuntimeError, TypeError, MemoryError) as error:
        raise AccuracyError(f"SciPy cannot evaluate {name}: {quoted(error)}") from None


@in_turn
def lattice(frozen: Any, name: str, shapes: Mapping[str, Fraction] | None = None) -> Lattice:
    """Tabulate a frozen law of SciPy.

    `shapes` is None unless it is one of SciPy's named laws, whose tails hide no second peak.
    """
    low, high = map(float, quietly(name, frozen.support))
    hint = float(quietly(name, frozen.mean))
    start = (
        round(hint) if low <= hint <= high and abs(hint) < 2**52 else int(max(low, min(high, 0)))
    )
    pmf = partial(quietly, name, frozen.pmf)
    first, last = (_reach(pmf, start, limit, every=shapes is None) for limit in (low, high))
    heavy = last - first >= MAX_ATOMS and math.isfinite(low) and math.isinf(high)
    if heavy:
        first, last = int(low), int(low) + _HEAVY_ATOMS - 1
    too_wide = InputError(f"{name} spreads over more than the limit of {MAX_ATOMS} points")
    if last - first >= MAX_ATOMS or 2**52 <= abs(hint) < math.inf:
        raise too_wide
    points = np.arange(first, last + 1)
    masses = np.asarray(pmf(points), float)
    tail, rest, doubt = _tail(points, masses) if heavy and masses[-1] > 0 else None, 0.0, 0.0
    if heavy:
        if tail is None:
            raise too_wide
        with workprec(64):
            beyond = tail.moments(-math.inf, math.inf, 0, 0)[0]
        rest, doubt = float(beyond), float(beyond.rad()) + _MIDPOINT_ERROR * float(beyond)
    # SciPy's masses are differences of log-factorials, which round like k log k.
    miss = abs(masses.sum() + rest - 1)
    size = abs(start) + np.sum(masses * np.abs(points - start))
    rounding = 1e-13 + 2e-15 * size * math.log(size + 2)
    error = float(rounding + 4 * miss)
    if not error < 1e-5 or (shapes is None and miss > rounding + doubt):
        raise AccuracyError(
            f"the masses of {name} from {first} to {'infinity' if heavy else last} add up to "
            f"{masses.sum() + rest:.15g}, not to 1; if it has parts far apart, state them with "
            "mix(...) or rv_discrete(values=...)"
        )
    table = _exactly(points[masses > 0], masses[masses > 0], 1 - Fraction(rest), error)
    left, right = (x if math.isinf(x) else Fraction(x) for x in (low, high))
    found = Lattice(table, name, tuple((shapes or {}).items()), (left, right), None, tail)
    # Atoms tie in distance if twice the mean is whole, which only SciPy's formula can tell.
    if math.isfinite(hint) and abs(2 * hint - round(2 * hint)) <= 8 * math.ulp(hint):
        mean = Fraction(round(2 * hint), 2)
        if found.tail_index > 1 and found.mean().ball().overlaps(ball(mean)):
            return replace(found, known_mean=mean)
    return found


def _reach(pmf: Callable[[Indices], Array], start: int, limit: float, *, every: bool) -> int:
    """A point towards the limit of the support, past which the masses no longer matter.

    It is judged from a hundred points, or from `every` one within reach of a table.
    """
    if abs(limit - start) <= 4096:
        return int(limit)
    most = min(MAX_ATOMS, abs(limit - start))
    steps = np.arange(16, most + 1) if every else np.geomspace(16, MAX_ATOMS, 100).clip(0, most)
    points = start + steps.astype(int) * (1 if limit > start else -1)
    matters = np.flatnonzero(~(pmf(points) < _LEAST_MASS))
    return int(points[min(matters[-1] + 1, len(points) - 1) if len(matters) else 0])


def _tail(points: Indices, masses: Array) -> PowerEnd | None:
    chosen = np.geomspace(len(points) // 8, len(points) - 1, 4).astype(int)
    if not (masses[chosen] > 0).all():
        return None
    end = PowerEnd.fit(0.0, points[chosen].astype(float), masses[chosen], 1)
    if not (abs(end.limit - end.power) < 0.05 and end.power < -1.01):
        return None
    # By the midpoint rule, the atoms past the last are the density from half a step beyond it.
    growth = 1 + 0.5 / end.reach
    return replace(end, reach=end.reach + 0.5, height=end.height * growth**end.power)


def _exactly(points: Indices, masses: Array, total: Fraction, error: float) -> Atoms:
    significands, exponents = np.frexp(masses)
    counts = (significands * 2.0**53).astype(np.int64).astype(object)
    counts <<= (exponents - exponents.min()).astype(object)
    zeros = np.zeros(len(points), int)
    return Atoms(points.astype(np.int64), zeros, counts, total / counts.sum(), ONE, error=error)

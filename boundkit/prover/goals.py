"""What there is to prove: the sign of a term on an open box, perhaps under conditions."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from flint import arb, fmpq

from ..numerics.intervals import INF, Interval, ends
from .algebra.functions import substitute
from .algebra.terms import ONE, Term, UndefinedError
from .analysis.enclosures import enclose, value
from .analysis.rationals import beside

POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
NONZERO, VANISHING = frozenset({-1, 1}), frozenset({0})
_RELATIONS = {POSITIVE: ">", NONNEGATIVE: ">=", NONZERO: "!=", VANISHING: "=="}
# Places in (0, 1) at which a goal is tried before any work is spent on it.
_PLACES = (0.47, 0.13, 0.88, 0.003, 0.996, 0.29, 0.71, 0.58, 0.04, 0.95, 0.501, 1e-6, 1 - 1e-6)
_SAMPLES = 70


@dataclass(frozen=True)
class Condition:
    """`term` is defined, and has one of these signs."""

    term: Term
    signs: frozenset[int]

    def __str__(self) -> str:
        return f"{self.term} {_RELATIONS[self.signs]} 0"


@dataclass(frozen=True)
class Range:
    """An open interval that is not empty. An end is a constant term, or None if it is infinite."""

    name: str
    low: Term | None
    high: Term | None

    def end(self, inward: int) -> Term | None:
        """The lower end for 1, and the upper for -1."""
        return self.low if inward > 0 else self.high

    def gaps(self, r: Term) -> list[Term]:
        """Terms that are all positive exactly if r lies inside."""
        return [(r - end) * inward for inward in (1, -1) if (end := self.end(inward)) is not None]

    def rational_ends(self, inward: int) -> tuple[fmpq | None, fmpq | None]:
        """The ends, where irrational ones are rounded inwards (1) or outwards (-1)."""
        low = None if self.low is None else beside(self.low, inward)
        return low, None if self.high is None else beside(self.high, -inward)

    def with_end(self, inward: int, end: Term) -> Self:
        """The range with its lower (1) or upper (-1) end moved."""
        return replace(self, low=end) if inward > 0 else replace(self, high=end)

    def interval(self) -> Interval:
        """An enclosure of the range."""
        low = -INF if self.low is None else ends(value(self.low, {}))[0]
        return low, INF if self.high is None else ends(value(self.high, {}))[1]

    def points(self, places: Iterable[float]) -> list[arb]:
        """The images of numbers under an increasing map of (0, 1) onto the range."""
        low, high = (None if end is None else value(end, {}) for end in (self.low, self.high))
        if low is not None and high is not None:
            return [low + (high - low) * t for t in places]
        if low is not None:
            return [low + t / (1 - t) for t in places]
        if high is not None:
            return [high - (1 - t) / t for t in places]
        return [arb((t - 0.5) / (t * (1 - t))) for t in places]

    def __str__(self) -> str:
        return f"{self.name} in ({self.low or '-inf'}, {self.high or 'inf'})"


@dataclass(frozen=True)
class Box:
    """A product of open ranges."""

    ranges: tuple[Range, ...] = ()

    def __getitem__(self, name: str) -> Range:
        return next(each for each in self.ranges if each.name == name)

    @property
    def names(self) -> list[str]:
        """The variables."""
        return [each.name for each in self.ranges]

    def fresh(self, stem: str) -> str:
        """A name that is not in use. No user's name has a prime."""
        name = stem + "'"
        return self.fresh(name) if name in self.names else name

    def only(self, names: Iterable[str]) -> Box:
        """The ranges of some of the variables."""
        return Box(tuple(each for each in self.ranges if each.name in names))

    def changed(self, name: str, *new: Range) -> Box:
        """The box with one range removed, and any others put in its place."""
        return Box(tuple(r for old in self.ranges for r in (new if old.name == name else [old])))

    def intervals(self) -> dict[str, Interval]:
        """An enclosure of the box."""
        return {each.name: each.interval() for each in self.ranges}

    def enclose(self, f: Term) -> Interval:
        """The range of a term."""
        return enclose(f, self.intervals())

    def samples(self) -> list[dict[str, arb]]:
        """Some points inside, always the same ones."""
        # A slight shear keeps the points off the diagonals, where claims tend to touch.
        columns = [
            each.points(t - 0.07 * t * (1 - t) * i / (i + 2) for t in _PLACES)
            for i, each in enumerate(self.ranges)
        ]
        if len(columns) < 2:
            rows = list(product(*columns))
        else:
            rng = random.Random(0)
            rows = list(product(*(c[:3] for c in columns))) if len(columns) <= 3 else []
            rows += zip(*columns, strict=True)
            rows += [tuple(map(rng.choice, columns)) for _ in range(_SAMPLES - len(rows))]
        return [dict(zip(self.names, row, strict=True)) for row in rows]

    def __str__(self) -> str:
        return ", ".join(map(str, self.ranges))


@dataclass(frozen=True)
class Goal:
    """f >= 0 (or f > 0) at each point of the box where f is defined and `given` holds."""

    f: Term
    box: Box
    strict: bool = False
    given: tuple[Condition, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """The variables that matter."""
        return self.f.names.union(*(condition.term.names for condition in self.given))

    def about(self, f: Term, strict: bool | None = None) -> Goal:
        """The same region, and another term."""
        return replace(self, f=f, strict=self.strict if strict is None else strict)

    def at(self, values: Mapping[str, Term], box: Box) -> Goal:
        """The goal after a change of variables."""
        given = tuple(Condition(_moved(c.term, values, c), c.signs) for c in self.given)
        return Goal(_moved(self.f, values, None), box, self.strict, given)

    def __str__(self) -> str:
        region = ", ".join(filter(None, [str(self.box), *map(str, self.given)]))
        return f"{self.f} {'>' if self.strict else '>='} 0" + (f" for {region}" if region else "")


def _moved(term: Term, values: Mapping[str, Term], condition: Condition | None) -> Term:
    """Substitute. What becomes undefined is replaced by a constant that fails the test."""
    try:
        return substitute(term, values)
    except UndefinedError:
        return ONE * 0 if condition and condition.signs == NONZERO else -ONE

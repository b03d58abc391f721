"""A weight w on the line, in pieces. The reweighted law is q = w p / E w.

Partners differ from p by very little, so everything here is written in w - 1 and in
s = sqrt(w) - 1, which leaves nothing to cancel.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

from flint import arb

from ...errors import AccuracyError
from ...numerics.balls import real_sqrt
from ..base import Law
from ..points import Point
from .integrand import Function, Line, Rational

# Over one piece: E[function(line(x))], for a function of size at most 1.
Expect = Callable[[Function], arb]
Span = tuple[Point, Point]


@dataclass(frozen=True)
class WeightShape(ABC):
    """The formula for w on one piece, as a function of y = line(x)."""

    line: Line

    @staticmethod
    @abstractmethod
    def ratio(y: Any, sqrt: Any = None) -> Any:
        """w."""

    @abstractmethod
    def excess(self, x: Point) -> arb:
        """w - 1 at a point."""

    @abstractmethod
    def totals(self, moments: Sequence[arb], mean: Point, expect: Expect) -> tuple[arb, arb, arb]:
        """E[w - 1], E[(x - mean)(w - 1)] and E[s^2], given the piece's moments about the mean."""

    @property
    def is_flat(self) -> bool:
        return bool(self.line.slope.is_zero())

    @property
    def vanishes(self) -> bool:
        return self.is_flat and bool(self.line.level <= -1)


class Linear(WeightShape):
    """w = 1 + y. Unless the line is flat, |y| <= 1."""

    @staticmethod
    def ratio(y: Any, sqrt: Any = None) -> Any:
        return 1 + y

    def excess(self, x: Point) -> arb:
        return self.line.level if self.is_flat else self.line(x)

    def totals(self, moments: Sequence[arb], mean: Point, expect: Expect) -> tuple[arb, arb, arb]:
        level, slope = self.excess(mean), self.line.slope
        if self.is_flat:
            return level * moments[0], level * moments[1], _root_gap(level, real_sqrt) * moments[0]
        excess, first = (level * moments[k] + slope * moments[k + 1] for k in (0, 1))
        return excess, first, expect(_root_gap)


@dataclass(frozen=True)
class Hyperbolic(WeightShape):
    """w = 1/(1 - y)^2, so that s = y/(1 - y): for -1 <= y <= 1 - 1/sqrt(2), or for y <= -1."""

    is_tail: bool = False  # y <= -1, where s is bounded and s - y is not

    @staticmethod
    def ratio(y: Any, sqrt: Any = None) -> Any:
        root = 1 / (1 - y)
        return root * root

    def excess(self, x: Point) -> arb:
        s: arb = Rational("s")(self.line(x))
        return s * (2 + s)

    def totals(self, moments: Sequence[arb], mean: Point, expect: Expect) -> tuple[arb, arb, arb]:
        level, squared = self.line(mean), expect(Rational("s^2"))
        linear = level * moments[0] + self.line.slope * moments[1]
        if self.is_tail:
            s = expect(Rational("s"))
            s_less_y = s - linear
        else:
            s_less_y = expect(Rational("y s"))
            s = linear + s_less_y
        excess = 2 * s + squared
        # y (w - 1) = s - y + s^2, and y - level is slope * (x - mean).
        return excess, (s_less_y + squared - level * excess) / self.line.slope, squared


def _root_gap(y: Any, sqrt: Any) -> Any:
    """(sqrt(1 + y) - 1)^2."""
    s = y / (1 + sqrt(1 + y))
    return s * s


def flat(excess: arb | int) -> Linear:
    """The constant weight 1 + excess."""
    return Linear(Line(arb(excess), arb(0), 0))


@dataclass(frozen=True)
class Piece:
    """Where one shape applies: to a run of atoms, and to the density over `span`, if any."""

    shape: WeightShape
    run: range
    span: Span | None = None


@dataclass(frozen=True)
class Weight:
    """A weight at the working precision. Its pieces are in order, and `largest` is its supremum.

    `excess` is E[w - 1] and `first` is E[(x - mean)(w - 1)]. A rule gives them only if it knows
    them better than the sum over the pieces does.
    """

    pieces: tuple[Piece, ...]
    largest: arb
    excess: arb | None = None
    first: arb | None = None
    capped: bool = False  # w <= 2 by construction

    @property
    def cuts(self) -> list[Point]:
        """Where the weight on the density changes its formula."""
        return [piece.span[1] for piece in self.pieces if piece.span][:-1]


def monotone_pieces(
    p: Law, cuts: Sequence[Point], shapes: Sequence[WeightShape]
) -> tuple[Piece, ...]:
    """The pieces of a continuous, monotone weight that changes shape at each of the rising cuts."""
    ranks = [p.atoms.rank(cut, inclusive=i == 0) for i, cut in enumerate(cuts)]
    ranks, ends = [(0, 0), *ranks, (len(p.atoms),) * 2], [-math.inf, *cuts, math.inf]
    pieces = []
    for i, (shape, (before, after)) in enumerate(zip(shapes, pairwise(ranks), strict=True)):
        if before[1] > after[0]:
            raise AccuracyError(f"the partner of {p.label} could not be enclosed")
        if unsure := range(*before):
            # These atoms may lie on either side of the cut, where the two shapes nearly agree.
            points = [p.atoms.point(j) for j in (unsure[0], unsure[-1])]
            values = (each.excess(x) for each in shapes[i - 1 : i + 1] for x in points)
            pieces.append(Piece(flat(reduce(arb.union, values)), unsure))
        pieces.append(Piece(shape, range(before[1], after[0]), (ends[i], ends[i + 1])))
    return tuple(pieces)


def capped_largest(p: Law, shape: WeightShape, cap: arb | int) -> arb:
    """The supremum of a weight that follows `shape` up to y = cap, and is 2 from there on."""
    end = p.support[1 if shape.line.slope > 0 else 0]
    if isinstance(end, float) or shape.line(end) >= cap:
        return arb(2)
    return (1 + shape.excess(end)).min(2)

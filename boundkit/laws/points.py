"""Points of the line that may be exact, balls or infinite, and moments about them."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb

from ..errors import AccuracyError
from ..numerics.balls import ball, fraction
from ..numerics.integrals import Edge

# An exact number or a ball. The only floats are -math.inf and math.inf.
Point: TypeAlias = Fraction | int | arb | float
Ends: TypeAlias = tuple[Edge, Edge]

ZERO, ONE = Fraction(0), Fraction(1)
LINE: Ends = -math.inf, math.inf


def difference(x: Point, y: Point) -> Point:
    """x - y, exactly if both are exact."""
    return ball(x) - ball(y) if isinstance(x, arb) or isinstance(y, arb) else x - y


def surely_ordered(x: Point, y: Point) -> bool:
    """Whether x <= y for certain."""
    if type(x) is float and type(y) is Fraction:  # infinite; Fraction's own comparison is slow
        return x < 0
    if type(y) is float and type(x) is Fraction:
        return y > 0
    if isinstance(x, arb) or isinstance(y, arb):
        return bool(ball(x) <= ball(y))
    return x <= y


def clamped(x: Point, low: Fraction, high: Fraction) -> Fraction | arb:
    """The nearest point of [low, high]: exact if it can be, and otherwise a ball."""
    if surely_ordered(x, low):
        return low
    if surely_ordered(high, x):
        return high
    return x.max(ball(low)).min(ball(high)) if isinstance(x, arb) else Fraction(x)


def exact_ends(x: Point) -> Ends:
    """The exact ends of a point that may be a ball."""
    if not isinstance(x, arb):
        return (x, x) if isinstance(x, float) else (Fraction(x), Fraction(x))
    if not x.is_finite():
        raise AccuracyError("an end of an integral could not be enclosed")
    middle, radius = fraction(x), fraction(x.rad())
    return middle - radius, middle + radius


def placed(ends: Ends, loc: Fraction, scale: Fraction) -> Ends:
    """loc + scale * x at each end, for a positive scale."""
    low, high = (x if isinstance(x, float) else loc + scale * x for x in ends)
    return low, high


def standardised(x: Point, loc: Fraction, scale: Fraction) -> Point:
    """(x - loc) / scale, exactly unless x is a ball."""
    if isinstance(x, float):
        return x if math.isinf(x) else standardised(Fraction(x), loc, scale)
    if not loc and scale == 1:
        return x
    return (x - ball(loc)) / ball(scale) if isinstance(x, arb) else (x - loc) / scale


def recentred(sums: Sequence[Any], shift: Any, factor: Any = 1) -> list[Any]:
    """Turn the moments of z, of order up to 2, into those of shift + factor * z."""
    moments = [sums[0]]
    if len(sums) > 1:
        moments.append(shift * sums[0] + factor * sums[1])
    if len(sums) > 2:
        moments.append(shift * (moments[1] + factor * sums[1]) + factor * factor * sums[2])
    return moments


def added(moments: Iterable[Sequence[arb]]) -> list[arb]:
    """Add up the moments of at least one part, order by order."""
    return [sum(rest, first) for first, *rest in zip(*moments, strict=True)]

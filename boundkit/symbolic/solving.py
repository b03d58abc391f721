"""The least radius, delta or n at which a guarantee can be verified in balls."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb

from ..arithmetic.balls import is_accurate
from ..arithmetic.inputs import MAX_COUNT, Number, nonnegative, probability
from ..arithmetic.roots import least_passing
from ..errors import AccuracyError, UnmetHypothesisError
from ..precision import workprec
from ..value import Value

Test = Callable[[Any], bool]
Ends = tuple[Any, Any]  # a point that fails, and the next one that passes

UNKNOWNS = ("radius", "delta", "n")
_MOST_MOVES = 200

# Rising base-2 exponents: every quarter near 0, then ever wider apart, out to 2**±(2**100).
_OUTWARDS = [k / 4 for k in range(1, 64)] + [2 ** (k / 4) for k in range(16, 401)]
_EXPONENTS = {
    "delta": [-e for e in reversed(_OUTWARDS)] + [-(2.0**-k) for k in range(3, 40)],
    "radius": [-e for e in reversed(_OUTWARDS[:128])] + [0.0] + _OUTWARDS[:128],
}


def read_goal(target: str, x: Number) -> Fraction:
    """Read the radius or the delta that the guarantee must reach."""
    return probability(x) if target == "delta" else nonnegative(x, target)


def least(unknown: str, tests: Sequence[Test], digits: int, name: str) -> Value | int:
    """The least point that passes every test."""
    with workprec(4 * digits + 2 * MAX_COUNT.bit_length()):
        if unknown == "n":
            sizes = [*(1 << k for k in range(MAX_COUNT.bit_length())), MAX_COUNT]
            if found := _search(tests, iter(sizes), _narrow_count):
                return int(found[1])
        else:
            points = ((arb(2) ** e).mid() for e in _EXPONENTS[unknown])
            if found := _search(tests, points, partial(_narrow_real, digits=digits)):
                failing, passing = (Value.from_ball(arb(x), digits=digits) for x in found)
                return Value(failing.lower, passing.upper, True, "upper", digits)
    span = {"n": f"n up to {MAX_COUNT:.0e}", "delta": "delta below 1"}.get(unknown, unknown)
    raise UnmetHypothesisError(f"{name} gives that guarantee for no {span}")


def _search(tests: Sequence[Test], grid: Iterator[Any], narrow: Callable[..., Ends]) -> Ends | None:
    """Move up to where one failing test first passes, until none fails.

    Taking the tests singly finds a window between two of them that the grid would step over.
    """
    failing, point = 0, next(grid)
    ahead = point
    for _ in range(_MOST_MOVES):
        if (test := next((test for test in tests if not test(point)), None)) is None:
            return failing, point
        while not test(ahead):
            if (following := next(grid, None)) is None:
                return None
            point, ahead = ahead, following
        failing, point = narrow(test, point, ahead)
    raise AccuracyError("the hypotheses change too often with the unknown to solve for it")


def _narrow_count(test: Test, failing: int, passing: int) -> Ends:
    least = least_passing(test, failing, passing)
    return least - 1, least


def _narrow_real(test: Test, failing: arb, passing: arb, digits: int) -> Ends:
    while not is_accurate(failing.union(passing), digits):
        middle = (failing * passing).sqrt().mid()
        failing, passing = (failing, middle) if test(middle) else (middle, passing)
    return failing, passing

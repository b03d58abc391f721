"""The least radius, delta or n at which a guarantee can be verified in balls."""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb, ctx

from ..arithmetic.balls import is_accurate
from ..arithmetic.bisection import least_passing
from ..arithmetic.inputs import MAX_COUNT, Number, nonnegative, probability
from ..errors import UnmetHypothesisError
from ..value import Value

UNKNOWNS = ("radius", "delta", "n")

# Rising base-2 exponents: every quarter near 0, then ever wider apart, out to 2**±(2**100).
_OUTWARDS = [k / 4 for k in range(1, 64)] + [2 ** (k / 4) for k in range(16, 401)]
_EXPONENTS = {
    "delta": [-e for e in reversed(_OUTWARDS)] + [-(2.0**-k) for k in range(3, 40)],
    "radius": [-e for e in reversed(_OUTWARDS[:128])] + [0.0] + _OUTWARDS[:128],
}


def read_goal(target: str, x: Number) -> Fraction:
    """Read the radius or the delta that the guarantee must reach."""
    return probability(x) if target == "delta" else nonnegative(x, target)


def least(unknown: str, guaranteed: Callable[[Any], bool], digits: int, name: str) -> Value | int:
    """Scan for the first point that is guaranteed, then bisect down to the one before it."""
    with ctx.workprec(4 * digits + 2 * MAX_COUNT.bit_length()):
        answer = (
            _least_n(guaranteed) if unknown == "n" else _least_real(unknown, guaranteed, digits)
        )
    if answer is None:
        span = {"n": f"n up to {MAX_COUNT:.0e}", "delta": "delta below 1"}.get(unknown, unknown)
        raise UnmetHypothesisError(f"{name} gives that guarantee for no {span}")
    return answer


def _least_n(guaranteed: Callable[[Any], bool]) -> int | None:
    for passing in (1 << k for k in range(MAX_COUNT.bit_length())):
        if guaranteed(Fraction(passing)):
            return least_passing(lambda n: guaranteed(Fraction(n)), passing // 2, passing)
    return None


def _least_real(unknown: str, guaranteed: Callable[[Any], bool], digits: int) -> Value | None:
    points = ((arb(2) ** e).mid() for e in _EXPONENTS[unknown])
    for failing, passing in pairwise([arb(0), *points]):
        if guaranteed(passing):
            while failing > 0 and not is_accurate(failing.union(passing), digits):
                middle = (failing * passing).sqrt().mid()
                failing, passing = (failing, middle) if guaranteed(middle) else (middle, passing)
            return Value(
                Value.from_ball(failing).lower,
                Value.from_ball(passing).upper,
                True,
                "upper",
                digits,
            )
    return None

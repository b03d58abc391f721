"""The least radius, delta or n at which a guarantee can be verified in balls."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from flint import arb

from ..errors import AccuracyError, UnmetHypothesisError
from ..numerics.inputs import MAX_COUNT
from ..numerics.roots import least_passing
from ..precision import workprec
from ..value import Value

Test = Callable[[int | arb], bool]

UNKNOWNS = ("radius", "delta", "n")
_MOST_MOVES = 200
_DOUBTS = (42, 32, 22, 12)  # the numbers of bits of an answer in doubles that may be right
_NEAREST_TO_ONE = 40  # a delta may be as near to 1 as 2 to minus this

# Rising base-2 exponents: every quarter near 0, then ever wider apart, out to 2**±(2**100).
_OUTWARDS = [k / 4 for k in range(1, 64)] + [2 ** (k / 4) for k in range(16, 401)]
_EXPONENTS = {
    "delta": [-e for e in reversed(_OUTWARDS)] + [-(2.0**-k) for k in range(3, _NEAREST_TO_ONE)],
    "radius": [-e for e in reversed(_OUTWARDS[:128])] + [0.0] + _OUTWARDS[:128],
}


def least(
    unknown: str, tests: Sequence[Test], digits: int, name: str, costly: bool, rough: Test | None
) -> Value | int:
    """The least point that passes every test.

    If the last test is `costly`, the scan starts at the first point below 1 to fail it alone.
    If it has a `rough` form, the search runs on that, and the tests confirm a bracket.
    """
    # A radius or a delta is sought among the floats of this many bits, by its rank among them.
    bits = max(int(3.33 * digits) + 6, _NEAREST_TO_ONE)

    def real(rank: int) -> arb:
        exponent, mantissa = divmod(rank, 1 << bits)
        return arb(((1 << bits) + mantissa, exponent - bits))

    def grid(last: Test) -> list[int]:
        if unknown == "n":
            return [*(1 << k for k in range(MAX_COUNT.bit_length())), MAX_COUNT]
        ranks = [int(Fraction(e) * (1 << bits)) for e in _EXPONENTS[unknown]]
        ranks = ranks[::-4][::-1] if costly else ranks
        below = (k for k in reversed(ranks) if k < -1 << bits and costly)
        allowed = (k for k in below if all(test(real(k)) for test in tests[:-1]))
        start = next((k for k in allowed if not last(real(k))), ranks[0])
        return [k for k in ranks if k >= start]

    def passes(rank: int) -> bool:
        return all(test(point(rank)) for test in tests)

    def answer(low: int | None, high: int) -> Value | int:
        if unknown == "n":
            return least_passing(passes, low or 0, high)
        ends = (arb(0) if low is None else real(low), real(high))
        failing, passing = (Value.from_ball(x, digits=digits) for x in ends)
        return Value(failing.lower, passing.upper, True, "upper", digits)

    point = int if unknown == "n" else real
    with workprec(4 * digits + 2 * MAX_COUNT.bit_length()):
        if rough and (guess := _search([*tests[:-1], rough], point, iter(grid(rough)))) is not None:
            size = guess if unknown == "n" else 1 << bits
            for step in sorted({size >> right for right in _DOUBTS}):
                if passes(guess + step) and not passes(guess - step - 1):
                    return answer(guess - step - 1, guess + step)
        if (found := _search(tests, point, iter(ranks := grid(tests[-1])))) is not None:
            return answer(None if found == ranks[0] else found - 1, found)
    span = {"n": f"n up to {MAX_COUNT:.0e}", "delta": "delta below 1"}.get(unknown, unknown)
    raise UnmetHypothesisError(f"{name} gives that guarantee for no {span}")


def _search(
    tests: Sequence[Test], point: Callable[[int], int | arb], grid: Iterator[int]
) -> int | None:
    """Move up the ranks to where one failing test first passes, until none fails.

    Taking the tests singly finds a window between two of them that the grid would step over.
    """
    rank = ahead = next(grid)
    for _ in range(_MOST_MOVES):
        if (test := next((test for test in tests if not test(point(rank))), None)) is None:
            return rank
        while not test(point(ahead)):
            if (following := next(grid, None)) is None:
                return None
            rank, ahead = ahead, following
        rank = least_passing(lambda k: test(point(k)), rank, ahead)  # noqa: B023
    raise AccuracyError("the hypotheses change too often with the unknown to solve for it")

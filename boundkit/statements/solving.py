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
_NEAREST_TO_ONE = 40  # a delta may be as near to 1 as 2 to minus this

# Rising base-2 exponents: every quarter near 0, then ever wider apart, out to 2**±(2**100).
_OUTWARDS = [k / 4 for k in range(1, 64)] + [2 ** (k / 4) for k in range(16, 401)]
_EXPONENTS = {
    "delta": [-e for e in reversed(_OUTWARDS)] + [-(2.0**-k) for k in range(3, _NEAREST_TO_ONE)],
    "radius": [-e for e in reversed(_OUTWARDS[:128])] + [0.0] + _OUTWARDS[:128],
}


def least(unknown: str, tests: Sequence[Test], digits: int, name: str, costly: bool) -> Value | int:
    """The least point that passes every test.

    If the last test is `costly`, the scan starts at the first point below 1 to fail it alone.
    """
    # A radius or a delta is sought among the floats of this many bits, by its rank among them.
    bits = max(int(3.33 * digits) + 6, _NEAREST_TO_ONE)

    def real(rank: int) -> arb:
        exponent, mantissa = divmod(rank, 1 << bits)
        return arb(((1 << bits) + mantissa, exponent - bits))

    def fails_last_alone(x: arb) -> bool:
        return all(test(x) for test in tests[:-1]) and not tests[-1](x)

    with workprec(4 * digits + 2 * MAX_COUNT.bit_length()):
        if unknown == "n":
            sizes = [*(1 << k for k in range(MAX_COUNT.bit_length())), MAX_COUNT]
            if (found := _search(tests, int, iter(sizes))) is not None:
                return found
        else:
            ranks = [int(Fraction(e) * (1 << bits)) for e in _EXPONENTS[unknown]]
            ranks = ranks[::-4][::-1] if costly else ranks
            below = [rank for rank in reversed(ranks) if rank < -1 << bits and costly]
            start = next((k for k in below if fails_last_alone(real(k))), ranks[0])
            if (found := _search(tests, real, (k for k in ranks if k >= start))) is not None:
                ends = (arb(0) if found == ranks[0] else real(found - 1), real(found))
                failing, passing = (Value.from_ball(x, digits=digits) for x in ends)
                return Value(failing.lower, passing.upper, True, "upper", digits)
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

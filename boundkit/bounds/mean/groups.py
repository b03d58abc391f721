"""How many groups median-of-means forms, and how often each of them may fail.

The estimator asks here too, so nothing here imports SymPy.
"""

from fractions import Fraction
from functools import lru_cache

from flint import arb

from ...errors import AccuracyError, InputError
from ...numerics.balls import ball, fraction, precisions
from ...numerics.binomial import binomial_tail
from ...numerics.inputs import MAX_DIGITS, Number, count, probability
from ...numerics.roots import monotone_root
from ...precision import workprec

GROUPS_PER_LOG = Fraction("4.5")
MAX_GROUPS = 10**7


def group_count(n: Number, delta: Number | None, groups: Number | None = None) -> int:
    """`groups` if it is given; else the least odd count from 4.5 log(1/delta) up, or at most n.

    >>> group_count(1000, 0.01), group_count(10, 0.01)
    (21, 9)
    """
    n = count(n)
    delta = None if delta is None else probability(delta)
    if groups is not None:
        if (groups := count(groups, "groups")) > n:
            raise InputError(f"{groups} groups need at least as many samples, but n is {n}")
        return int(groups)
    if delta is None:
        raise InputError("give delta, or the number of groups")
    return min(_least_groups(delta) | 1, (n - 1) | 1)


@lru_cache(maxsize=256)
def _least_groups(delta: Fraction) -> int:
    for bits in (64, *precisions(MAX_DIGITS)):
        with workprec(bits):
            least = (-ball(GROUPS_PER_LOG) * ball(delta).log()).ceil().unique_fmpz()
        if least is not None:
            return int(least)
    raise AccuracyError("4.5 log(1/delta) is too close to a whole number to round")


@lru_cache(maxsize=256)
def group_failure(groups: int, delta: Fraction, digits: int) -> Fraction:
    """A rational just below the s at which P(Binomial(groups, s) >= groups/2) is delta/2."""
    if groups > MAX_GROUPS:
        raise InputError(f"a radius is computed for at most {MAX_GROUPS} groups, not {groups}")
    bits, half = next(precisions(digits)), (groups + 1) // 2
    with workprec(bits + 64):
        goal = ball(delta / 2).log()
        # The tail is at most (4 s)^half, which gives the lower end.
        least = (goal / half).exp() / 4
        s = monotone_root(
            lambda s: binomial_tail(half, groups, s).log() - goal, least, arb(0.5), bits=bits
        )
        return fraction(s.lower())

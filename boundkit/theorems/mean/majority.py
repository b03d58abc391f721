"""How often one group may fail, if half of the groups are to fail only rarely."""

from fractions import Fraction
from functools import lru_cache

from flint import arb

from ...arithmetic.balls import ball, fraction, precisions
from ...arithmetic.binomial import binomial_tail
from ...arithmetic.roots import monotone_root
from ...errors import InputError
from ...precision import workprec

MAX_GROUPS = 10**7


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

"""How often one group may fail, if half of the groups are to fail only rarely."""

from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx

from ...arithmetic.balls import ball, fraction, precisions
from ...arithmetic.roots import monotone_root
from ...errors import InputError
from ...precision import workprec

MAX_GROUPS = 10**7


def majority_tail(groups: int, s: arb) -> arb:
    """P(Binomial(groups, s) >= groups/2), for 0 < s <= 1/2.

    Summed term by term, because Arb's incomplete beta function loses its digits for many groups.
    """
    half, odds = (groups + 1) // 2, s / (1 - s)
    log_ways = arb(groups + 1).lgamma() - arb(half + 1).lgamma() - arb(groups - half + 1).lgamma()
    total = term = (log_ways + half * s.log() + (groups - half) * (-s).log1p()).exp()
    negligible = term * arb((1, -ctx.prec))
    for j in range(half, groups):
        ratio = odds * (groups - j) / (j + 1)
        term *= ratio
        if term < negligible:  # the ratios only fall, so a geometric series bounds the rest
            return total + (term / (1 - ratio)).union(0)
        total += term
    return total


@lru_cache(maxsize=256)
def group_failure(groups: int, delta: Fraction, digits: int) -> Fraction:
    """A rational just below the s at which `majority_tail` reaches delta/2."""
    if groups > MAX_GROUPS:
        raise InputError(f"a radius is computed for at most {MAX_GROUPS} groups, not {groups}")
    bits = next(precisions(digits))
    with workprec(bits + 64):
        goal = ball(delta / 2).log()
        # The tail is at most (4 s)^half, which gives the lower end.
        least = (goal / ((groups + 1) // 2)).exp() / 4
        s = monotone_root(
            lambda s: majority_tail(groups, s).log() - goal, least, arb(0.5), bits=bits
        )
        return fraction(s.lower())

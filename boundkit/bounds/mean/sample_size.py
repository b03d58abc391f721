"""How many samples bring eps, or the radius of median-of-means, down to a target.

eps is not monotone in n, so a root is no answer. The search bounds eps over whole ranges of n, as
in docs/proofs/partner.md, section 6.
"""

import math
from functools import cache
from typing import Any

from flint import arb

from ...errors import AccuracyError, InputError, UnmetHypothesisError
from ...laws.base import Law
from ...laws.convert import law
from ...laws.trimming import Trimming, settle
from ...numerics.balls import ball, fraction, real_sqrt
from ...numerics.floats import log_of
from ...numerics.inputs import MAX_COUNT, Number, positive, probability
from ...numerics.roots import least_passing
from ...precision import workprec
from .error_function import error_balls, trim_mass
from .median_of_means import median_of_means_radius
from .partner.constructions import overshoot

_RESOLUTION = 10**12
_UNCERTIFIED_RESOLUTION = 10**6
_RUNGS_PER_LOG = 2000  # rounded up, neighbouring rungs still differ by at most 1 or 0.1%
_MOST_RANGES = 4000
_DIGITS = 16


def error_sample_size(p: Any, *, error: Number, delta: Number) -> int:
    """The least n such that eps is at most `error` at n and at every larger sample size.

    Past 1e12 it is the least to within one part in 1e12 (1e6, for a law that is not certified).

    >>> error_sample_size("bernoulli(p=0.002)", error=0.003, delta=0.01)  # eps = 0.002 at n = 1000
    4913
    """
    p, target, level = law(p), positive(error, "error"), probability(delta)

    @cache
    def at(n: int) -> tuple[Trimming, arb]:
        return settle(p, lambda: error_balls(p, n, level), lambda found: found[1:], _DIGITS)

    with workprec(128 + p.far_bits):
        limit, least = ball(target), math.floor(fraction(trim_mass(1, level).upper())) + 1
        top = least
        while not _bound_from(p, at(top)[0]) <= limit:
            top = _larger(top, 16, "eps")
        resolution = _RESOLUTION if p.certified else _UNCERTIFIED_RESOLUTION
        # Clear ranges from the top down. Every n above the last range on the stack has passed.
        ranges = [(least, top)]
        for _ in range(_MOST_RANGES):
            if not ranges:
                return least
            low, high = ranges.pop()
            if _bound_between(p, at(low)[0], at(high)[0]) <= limit:
                continue
            if high - low > max(1, high // resolution):
                middle = max(math.isqrt(low * high), low + 1)
                ranges += [(low, middle), (middle, high)]
            elif high - low > 1 or not at(low)[1] <= limit:
                return high
    raise AccuracyError("eps stays too close to the target, over too many n, to tell where it ends")


def _bound_between(p: Law, few: Trimming, many: Trimming) -> arb:
    """A bound on eps for all n between two sample sizes."""
    rest = 1 - few.mass
    spread = many.sigma_star * (10 * few.mass * (1 - many.mass) / rest).sqrt()
    # The trimmed first moment moves no faster than the radius.
    drift = many.radius * (few.mass - many.mass)
    moment = (rest * few.bias + (1 - many.mass) * many.bias + drift) / 2
    return spread if p.symmetry is not None else spread + moment / rest


def _bound_from(p: Law, cut: Trimming) -> arb:
    """A bound on eps for this sample size and every larger one."""
    t, rest = cut.mass, 1 - cut.mass
    removed = t * cut.radius + overshoot(p, cut.mean, cut.radius)
    kept = rest * (cut.sigma_star * cut.sigma_star + cut.bias * cut.bias)
    return removed / rest + real_sqrt(10 * (t * kept + removed * removed) / rest)


def radius_sample_size(p: Any, *, radius: Number, delta: Number) -> int:
    """An n at which the proven radius of median-of-means is at most `radius`.

    It is found by bisection, to within 0.1% of a size that misses the target.
    """
    p, target, level = law(p), positive(radius, "radius"), probability(delta)

    @cache
    def passes(n: int) -> bool:
        try:
            return median_of_means_radius(p, n=n, delta=level, digits=8) <= target
        except UnmetHypothesisError:
            return False

    p.require_mean()
    failing, passing = 0, math.ceil(-20 * log_of(level))
    while not passes(passing):
        failing, passing = passing, _larger(passing, max(16, math.isqrt(passing)), "the radius")

    def rung(i: int) -> int:
        return min(math.ceil(max(failing, 1) * math.exp(i / _RUNGS_PER_LOG)), passing)

    top = math.ceil(_RUNGS_PER_LOG * math.log(passing / max(failing, 1))) + 1
    return rung(least_passing(lambda i: passes(rung(i)), -1, top))


def _larger(n: int, factor: int, what: str) -> int:
    if n >= MAX_COUNT:
        raise InputError(f"{what} does not fall to the target by n = {MAX_COUNT:.0e}, the limit")
    return min(n * factor, MAX_COUNT)

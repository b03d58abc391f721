"""Radii of median-of-means: Proposition 14 for whole groups, and a sharper one.

The proofs are in docs/proofs/median-of-means.md.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any

from flint import arb, ctx

from ...errors import UnmetHypothesisError
from ...laws.base import Law
from ...laws.convert import law
from ...laws.points import Point
from ...laws.trimming import trim_balls, trim_floats
from ...numerics.balls import ball, enclose, fraction
from ...numerics.inputs import Number, count, digit_count, nonnegative, probability
from ...numerics.search import logistic, minimum
from ...precision import in_turn, workprec
from ...theorems.mean.dlsv23 import PROPOSITION_14
from ...theorems.mean.median_of_means import EQUAL_GROUPS, SHARPER
from ...value import DEFAULT_DIGITS, Value
from .error_function import trim_mass
from .groups import group_count, group_failure

# Logits of tau's share of its range. Atoms give the radius several dips, so the search starts
# from the best of these.
_LOGITS = (-24, -16, -11, -8, -6, -5, -4, -3, -2.25, -1.5, -0.75, 0, 0.75, 1.5, 2.5, 4, 7)
_LOGIT_RANGE = (-32, 10)
_LOGIT_TOLERANCE = 5e-5
_SEARCH_BITS = 64


@in_turn
def prop14_radius(
    p: Any, *, n: Number, delta: Number, equal_groups: bool = False, digits: int = DEFAULT_DIGITS
) -> Value:
    """Proposition 14's radius for `median_of_means(x, delta=delta)`.

    With `equal_groups`, it is for ceil(4.5 log(1/delta)) groups and `discard_surplus=True`, which
    needs neither a small delta nor four samples to a group.

    >>> prop14_radius("norm()", n=1000, delta=0.01, digits=6)
    0.427206
    """
    p, n, delta = law(p), count(n), probability(delta)
    theorem = EQUAL_GROUPS if equal_groups else PROPOSITION_14
    theorem.ball(trim_bias=0, trim_sigma=0, n=n, delta=delta)  # refuses before any trimming

    def radius() -> arb:
        cut = trim_balls(p, trim_mass(Fraction(n), delta))
        return theorem.ball(trim_bias=cut.bias, trim_sigma=cut.sigma_star, n=n, delta=delta)

    return _enclosed(radius, p, digits)


def median_of_means_radius(
    p: Any,
    *,
    n: Number,
    delta: Number,
    groups: Number | None = None,
    discard_surplus: bool = False,
    trimmed_mass: Number | None = None,
    digits: int = DEFAULT_DIGITS,
) -> Value:
    """The sharpest proven radius for `median_of_means` with these same arguments.

    The trimmed mass appears only in the proof, so by default the best one is searched for. The
    number of groups is part of the estimator, and must not be chosen by looking at the data.

    >>> median_of_means_radius("norm()", n=1000, delta=0.01, digits=3)
    0.258
    """
    p, digits = law(p), digit_count(digits)
    p.require_mean()
    sizes, failure = _design(n, delta, groups, discard_surplus, digits)
    if trimmed_mass is None:
        mass = _best_mass(p, sizes, failure)
    else:
        mass = nonnegative(trimmed_mass, "trimmed_mass")
        _sharper(sizes, failure, mass, 0, 0)
    if mass == 0 and p.tail_index <= 2:
        raise UnmetHypothesisError(f"{p.label} has infinite variance, so some mass must be trimmed")

    def radius() -> arb:
        if mass == 0:
            return _sharper(sizes, failure, mass, 0, p.ball_variance().nonnegative_part().sqrt())
        cut = trim_balls(p, mass)
        return _sharper(sizes, failure, mass, cut.bias, cut.sigma_star)

    return _enclosed(radius, p, digits)


def variance_radius(
    *,
    sd: Number,
    n: Number,
    delta: Number,
    groups: Number | None = None,
    digits: int = DEFAULT_DIGITS,
) -> Value:
    """A radius for `median_of_means` on every law whose standard deviation is at most `sd`.

    >>> variance_radius(sd=1, n=1000, delta=0.01, digits=3)
    0.258
    """
    sd, digits = nonnegative(sd, "sd"), digit_count(digits)
    sizes, failure = _design(n, delta, groups, False, digits)
    return enclose(
        lambda: _sharper(sizes, failure, Fraction(0), 0, sd), digits=digits, side="upper"
    )


def _design(
    n: Number, delta: Number, groups: Number | None, discard_surplus: bool, digits: int
) -> tuple[list[int], Fraction]:
    """The sizes that the groups have, and the chance with which each may fail on one side."""
    groups = group_count(n, delta, groups)
    size, surplus = divmod(count(n), groups)
    sizes = [size, size + 1] if surplus and not discard_surplus else [size]
    return sizes, group_failure(groups, probability(delta), digits)


def _sharper(sizes: list[int], failure: Fraction, mass: Fraction, bias: Point, sigma: Point) -> arb:
    radius = partial(SHARPER.ball, trim_bias=bias, trim_sigma=sigma, s=failure, tau=mass)
    # (1 - tau)^m - (1 - s) cancels about log2(m/s) bits.
    with workprec(ctx.prec + int(sizes[-1] / failure).bit_length()):
        return reduce(arb.max, (radius(m=size) for size in sizes))


def _best_mass(p: Law, sizes: list[int], failure: Fraction) -> Fraction:
    """Search in doubles: every admissible mass gives a valid radius."""
    with workprec(_SEARCH_BITS):
        most = fraction(-((-ball(failure)).log1p() / sizes[-1]).expm1().lower())
        if float(most) < 1e-280:
            return Fraction(0) if p.tail_index > 2 else most / 2

        def mass(logit: float) -> Fraction:
            return Fraction(float(most) * logistic(logit)[0])

        @cache
        def radius(logit: float) -> float:
            bias, sigma = trim_floats(p, float(mass(logit)))
            if not math.isfinite(bias + sigma):
                return math.inf
            return float(_sharper(sizes, failure, mass(logit), arb(bias), arb(sigma)))

        best, least = minimum(
            radius, min(_LOGITS, key=radius), *_LOGIT_RANGE, within=_LOGIT_TOLERANCE
        )
        if p.tail_index > 2 and _sharper(sizes, failure, Fraction(0), 0, p.std().upper) <= least:
            return Fraction(0)
        return mass(best)


def _enclosed(radius: Callable[[], arb], p: Law, digits: int) -> Value:
    value = enclose(radius, digits=digit_count(digits), side="upper", what="the radius")
    return replace(value, certified=p.certified)

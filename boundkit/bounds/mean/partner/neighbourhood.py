"""DLSV23, Definition 15 and Theorem 16: the neighbourhood of p, and the error it forces."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from ....errors import UnmetHypothesisError
from ....laws.base import Law
from ....laws.convert import law
from ....laws.distances.density_ratio import ratio_bounds
from ....laws.distances.hellinger import distance
from ....laws.points import difference
from ....laws.reweighted.law import Reweighted
from ....laws.reweighted.sums import affordable_digits
from ....laws.trimming import settle
from ....numerics.balls import ball, precisions
from ....numerics.inputs import Number, count, digit_count, probability
from ....precision import in_turn, workprec
from ....theorems.mean.dlsv23 import PARETO_BOUND
from ....value import DEFAULT_DIGITS, Value
from ....verdicts import Status, Verdict
from ..error_function import error_balls, error_function, trim_mass
from .pair import MAX_PARTNER_DIGITS
from .properties import RATIO, Checklist, Judge, Property


@in_turn
def pareto_bound(p: Any, *, n: Number, delta: Number, digits: int = DEFAULT_DIGITS) -> Value:
    """Theorem 16's bound, min(eps_{n/3}, eps_n)/320.

    >>> pareto_bound("norm()", n=1000, delta=0.01, digits=4)
    0.000445
    """
    p, n, level, digits = law(p), count(n), probability(delta), digit_count(digits)
    PARETO_BOUND.ball(eps=0, eps_third=0, n=n, delta=level)  # refuses before any trimming
    whole, third = (error_function(p, n=m, delta=level, digits=digits) for m in (n, Fraction(n, 3)))
    with workprec(next(precisions(digits))):
        bound = PARETO_BOUND.ball(eps=whole.ball(), eps_third=third.ball(), n=n, delta=level)
    return Value.from_ball(bound, side="lower", digits=digits, certified=p.certified)


@dataclass(frozen=True, repr=False)
class Membership(Checklist, Verdict):
    """Whether q is in p's neighbourhood, by the properties error, hellinger, mean and ratio."""

    properties: Mapping[str, Property]

    def _title(self) -> str:
        return f"q is in the neighbourhood of p: {self.status}"


@in_turn
def neighbourhood(
    p: Any, q: Any, *, n: Number, delta: Number, digits: int = DEFAULT_DIGITS
) -> Membership:
    """Test the four properties of Definition 15, one by one.

    >>> found = neighbourhood("norm()", "norm(0.05, 1)", n=1000, delta=0.01)
    >>> [name for name, each in found.properties.items() if not each.holds]
    ['ratio']
    """
    p, q, n, level = law(p), law(q), count(n), probability(delta)
    digits = affordable_digits(p, count(digits, "digits", most=MAX_PARTNER_DIGITS))
    if trim_mass(Fraction(n, 3), level) >= 1:
        raise UnmetHypothesisError(
            "Definition 15 uses eps at n/3, so it needs n > 1.35 log(1/delta)"
        )
    judged = Judge(digits, p.certified and q.certified)
    own, other = _eps(p, Fraction(n), level, digits), _eps(q, Fraction(n, 3), level, digits)
    apart = distance(p, q, digits)
    with workprec(apart.bits + p.far_bits):
        properties = {
            "error": judged("eps_{n/3}(q) <= 100 eps", other, 100 * own),
            "hellinger": judged.hellinger(apart.hellinger_squared, n, level),
            "mean": judged("|mean shift| <= eps", abs(_mean_shift(p, q)), own),
            "ratio": _ratio(p, q, judged),
        }
    outcomes = {each.holds for each in properties.values()}
    holds = False if False in outcomes else None if None in outcomes else True
    return Membership(judged.status(holds), properties)


def _eps(p: Law, n: Fraction, level: Fraction, digits: int) -> arb:
    def compute() -> arb:
        trimming, found = error_balls(p, n, level)
        return arb(0) if trimming.radius.is_zero() else found

    return settle(p, compute, lambda x: [x], digits)


def _mean_shift(p: Law, q: Law) -> arb:
    if isinstance(q, Reweighted) and q.base == p:
        return q.summary().mean_shift
    return arb(0) if p == q else ball(difference(q.mean_point(), p.mean_point()))


def _ratio(p: Law, q: Law, judged: Judge) -> Property:
    if isinstance(q, Reweighted) and q.base == p:
        return judged.ratio(q)
    with workprec(ctx.prec + 150):  # a light tail needs them, 2^60 widths out
        reached, ceiling = ratio_bounds(p, q)
    found = judged(RATIO, ceiling if ceiling <= 2 else reached, arb(2))
    if not (ceiling <= 2 or reached > 2):
        return replace(found, status=Status.UNDECIDED, value=found.value.as_bound("lower"))
    if reached.overlaps(ceiling):
        return found
    return replace(found, value=found.value.as_bound("upper" if found.holds else "lower"))

"""The radius, the failure probability or the sample size, each from the other two.

Every bound is a radius, and the other two answers invert it. A search finds the place, and one
evaluation in balls, with the free parameters held fixed, proves the answer.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from flint import arb, fmpq

from ...numerics.balls import as_fmpq, ball
from ...numerics.inputs import MAX_COUNT, exact
from ...numerics.roots import least_near, positive_root
from ...numerics.search import crossing
from ...precision import workprec
from ...value import Value
from ..method import Choice, Method, best
from .bound import NormBound
from .known import Known
from .methods import CHEBYSHEV
from .spectra import SEARCH_BITS, Question

_CLOSE = 1e-6  # a method whose search ends this near the best one's may still win
_LOG_ELL_RANGE = (-35.0, 230.0)  # a tail is reported between exp(-1e100) and 1 - 1e-15


class Proven(NamedTuple):
    """A certified radius, and where it came from."""

    radius: Value
    offer: Offer


@dataclass(frozen=True)
class Size:
    """The n and δ of a radius. `floors` has radii that were found at no less n and δ."""

    n: int
    delta: Fraction
    floors: dict[Offer, arb | float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Offer(Method[Size, Proven]):
    """A bound under one of a vector's hypotheses. Its `question` lacks only n and δ."""

    bound: NormBound
    known: Known
    question: Question

    @property
    def sure_square(self) -> fmpq | None:
        """As for the bound."""
        return self.bound.sure_square(self.question.spectra)

    def at(self, **given: Any) -> Offer:
        """With these entries of the question changed."""
        return replace(self, question=replace(self.question, **given))

    def search(self, **given: Any) -> Choice:
        """The bound's best parameters for such a question."""
        return self.bound.tune(replace(self.question, **given))

    def tune(self, size: Size) -> Choice:
        if self in size.floors:  # the search can wait, as the bound may be out of the race
            return Choice(size.floors[self])
        choice = self.search(n=size.n, delta=size.delta)
        if choice.radius < math.inf:
            size.floors[self] = choice.radius
        return choice

    def certify(self, size: Size, choice: Choice) -> Proven:
        question = replace(self.question, n=size.n, delta=size.delta)
        if not choice.free:
            choice = self.bound.tune(question)
            size.floors[self] = choice.radius
        return Proven(self.bound.certify(question, choice), self)


def least(offers: Sequence[Offer], size: Size) -> Proven:
    """The smallest radius on offer."""
    return best(offers, size, margin=1 + _CLOSE)


def radii(offers: Sequence[Offer]) -> Callable[[int, Fraction], Value]:
    """The `least` at many n and δ. While both fall, a bound that is far behind is not tuned."""
    last = Size(0, Fraction(0))

    def one(n: int, delta: Fraction) -> Value:
        nonlocal last
        last = Size(n, delta, last.floors if n <= last.n and delta <= last.delta else {})
        return least(offers, last).radius

    return one


def _is_sure(offers: Sequence[Offer], rho: Fraction) -> bool:
    return any((x := offer.sure_square) is not None and x <= as_fmpq(rho) ** 2 for offer in offers)


def _leaders(
    offers: Sequence[Offer],
    ask: Callable[[float], dict[str, Any]],
    rho: Fraction,
    low: float,
    high: float,
) -> dict[Offer, float]:
    """The offers that stay within rho up to about the greatest p, as `ask(p)` gets harder."""
    reached: dict[Offer, float] = {}

    def excess(offer: Offer, p: float) -> float:
        with workprec(SEARCH_BITS):
            return float((offer.search(**ask(p)).radius / ball(rho)).log())

    for offer in (each for each in offers if each.sure_square is None):
        # Only a bound that is ahead at the best place so far needs a search of its own.
        there = excess(offer, lead := max(reached.values(), default=min(2.0, high - 7)))
        if there < 1e-12 or not reached:
            start = lead - 2 * there  # a radius grows about as exp(p/2)
            p = crossing(partial(excess, offer), start, low, high, stride=0.5, within=1e-13)
            if p > low or excess(offer, p) <= 0:
                reached[offer] = p
    lead = max(reached.values(), default=low)
    return {offer: p for offer, p in reached.items() if p >= lead - _CLOSE}


def tail(offers: Sequence[Offer], n: int, radius: Fraction) -> Value:
    """The least δ at which one of these bounds, in its form for tails, gives that radius."""
    sure, digits = _is_sure(offers, radius), offers[0].question.digits
    tails = [Value.from_fraction(Fraction(not sure), side="upper", digits=digits)]
    if radius and not sure:
        offers = [replace(x.at(n=n), bound=x.bound.for_tail or x.bound) for x in offers]
        found = _leaders(offers, lambda p: {"level": math.exp(p)}, radius, *_LOG_ELL_RANGE)
        tails += [_tail(x.bound, x.question, radius, p) for x, p in found.items()]
    return min(tails)


def _tail(method: NormBound, question: Question, rho: Fraction, p: float) -> Value:
    question = replace(question, level=math.exp(p))
    spectra, digits, choice = question.spectra, question.digits, method.tune(question)
    with workprec(4 * digits + 64 + 2 * question.extra_bits + spectra.sigma.size.bit_length()):
        arguments = method.arguments(question, choice)

        def excess(ell: arb) -> arb:
            return method.radius(spectra, arguments, (-ell).exp()) - ball(rho)

        if p == _LOG_ELL_RANGE[1] and excess(question.ell) <= 0:
            return Value.from_ball((-question.ell).exp().union(0), side="upper", digits=digits)
        bits = 4 * digits + 8 + question.extra_bits
        ell = positive_root(excess, question.ell, bits=bits, within=1e-9)
        low, high = (Value.from_ball((-x).exp(), digits=digits) for x in (ell.upper(), ell.lower()))
        return Value(low.lower, high.upper, True, "upper", digits)


def sample_size(offers: Sequence[Offer], radius: Fraction, delta: Fraction) -> int | None:
    """The least n at which the proven radius is at most that; None past the limit on n."""
    if _is_sure(offers, radius):
        return 1
    offers, far = [offer.at(delta=delta) for offer in offers], math.log(MAX_COUNT)
    found = _leaders(offers, lambda p: {"n": arb(math.exp(-p))}, radius, -far, 0.0)

    def works(n: int) -> bool:
        proven = least([x.at(digits=len(str(n)) + 20) for x in found], Size(n, delta)).radius
        if exact(proven, "radius") <= radius:
            return True
        # Balls cannot confirm an equality, and round numbers make Chebyshev's bound one.
        spectra = (x.question.spectra for x in found if x.bound is CHEBYSHEV)
        traces = (each.sigma.exact_trace() for each in spectra if not each.slack)
        close = exact(proven.lower, "radius") <= radius
        return close and any(trace <= as_fmpq(n * delta * radius**2) for trace in traces)

    return least_near(works, math.ceil(math.exp(-max(found.values())))) if found else None

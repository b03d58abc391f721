"""The exact answers for Gaussian vectors, below which no bound for all subgamma vectors can go."""

import math
from fractions import Fraction

import numpy as np
from flint import arb

from ...errors import AccuracyError
from ...laws.chi_square import tails
from ...numerics.balls import ball, fraction
from ...numerics.floats import Array
from ...numerics.matrices.spectra import Spectrum
from ...precision import workprec
from ...value import Value
from .spectra import Question

_BITS = 512


def _law(sigma: Spectrum) -> tuple[Array, Array]:
    return sigma.shape, np.full(len(sigma.entries), float(sigma.repeats))


def _value(x: arb, digits: int) -> Value:
    return Value.from_ball(x, side="lower", digits=digits, certified=False)


def _square(question: Question) -> arb:
    """The squared radius for one vector."""
    sigma, delta = question.spectra.given, question.delta
    square = tails.quantile(*_law(sigma), delta) * sigma.top
    return square.union(square * (1 - arb(sigma.slack))).nonnegative_part()


def radius(question: Question) -> Value | None:
    """The 1 - δ quantile of the norm; None if it is outside the range that can be computed."""
    with workprec(_BITS):
        try:
            return _value((_square(question) / question.n).sqrt(), question.digits)
        except AccuracyError:
            return None


def tail(question: Question, rho: Fraction) -> Value | None:
    """The probability that the norm exceeds rho; None as for `radius`."""
    sigma, n, digits = question.spectra.given, question.n, question.digits
    with workprec(_BITS):
        if not sigma.top:
            return _value(arb(0), digits)
        x = n * ball(rho * rho) / sigma.top
        ends = [x, x / (1 - arb(min(sigma.slack, 0.5)))] if sigma.slack else [x]
        try:
            found = [tails.tail(*_law(sigma), fraction(end)) for end in ends]
        except AccuracyError:
            return None
        lowest, highest = _value(found[-1], digits), _value(found[0], digits)
        return Value(max(lowest.lower, 0 * lowest.lower), highest.upper, False, "lower", digits)


def sample_size(question: Question, rho: Fraction) -> int | None:
    """The least n at which the quantile is at most rho; None as for `radius`."""
    with workprec(_BITS):
        try:
            n = (_square(question) / ball(rho * rho)).lower()
        except AccuracyError:
            return None
        return max(math.ceil(fraction(n)), 1) if n < 1e100 else None

"""The exact answers for Gaussian vectors, below which no bound for all subgamma vectors can go."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import arb

from ...errors import AccuracyError
from ...laws.chi_square import tails
from ...numerics.balls import ball, fraction, real_sqrt
from ...numerics.floats import Array
from ...numerics.matrices.spectra import Spectrum
from ...precision import workprec
from ...value import Value
from .spectra import Question

_BITS = 512
_ROUNDING = 2.0**-50  # of an eigenvalue over the largest
_TINY = 1e-290  # below it, that quotient may have lost more to underflow


def weights_below(spectrum: Spectrum) -> Array:
    """Lower bounds on the true eigenvalues over `top`, without their repeats.

    `dense.spectrum` overstates each by at most `slack` times the larger of it and their mean.
    """
    shape = spectrum.shape
    excess = 1.001 * spectrum.slack * np.maximum(shape, shape.mean())
    below = shape * (1 - _ROUNDING) - excess
    return np.where(below > _TINY, below, 0)


def _laws(sigma: Spectrum) -> list[tuple[Array, Array]]:
    """Weights below the true ones and, for a dense Σ, above them; with degrees of freedom."""
    df = np.full(len(sigma.entries), float(sigma.repeats))
    return [(weights_below(sigma), df), *([(sigma.shape, df)] if sigma.slack else [])]


def _value(x: arb, question: Question) -> Value:
    # A trace cuts a dense spectrum at a place that is not known exactly.
    sigma = question.spectra.given
    certified = not (sigma.slack and sigma.majorant)
    return Value.from_ball(x, side="lower", digits=question.digits, certified=certified)


def _square(question: Question) -> arb:
    """The squared radius for one vector."""
    sigma = question.spectra.given
    found = [tails.quantile(*law, question.delta) for law in _laws(sigma)]
    return (found[0].union(found[-1] * (1 + 3 * _ROUNDING)) * sigma.top).nonnegative_part()


def _tail(question: Question, rho: Fraction) -> Value:
    sigma = question.spectra.given
    if not sigma.top:
        return _value(arb(0), question)
    x, laws = question.n * ball(rho * rho) / sigma.top, _laws(sigma)
    lowest = _value(tails.tail(*laws[0], fraction(x.upper())), question)
    highest = _value(tails.tail(*laws[-1], fraction(x * (1 - 3 * _ROUNDING))), question)
    return replace(lowest, lower=max(lowest.lower, 0 * lowest.lower), upper=highest.upper)


def answer(question: Question, unknown: str, rho: Fraction = Fraction(0)) -> Value | int | None:
    """The "radius", or the "delta" or least "n" for the radius rho; None if it is out of range."""
    with workprec(_BITS), suppress(AccuracyError):
        if unknown == "radius":
            return _value(real_sqrt(_square(question) / question.n), question)
        if unknown == "delta":
            return _tail(question, rho)
        if (n := (_square(question) / ball(rho * rho)).lower()) < 1e100:
            return max(math.ceil(fraction(n)), 1)
    return None

"""DLSV23, Definition 1: the error eps_{n,delta}(p) that n samples from p leave in its mean."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from ...errors import AccuracyError, InputError, UnmetHypothesisError
from ...laws.base import Law
from ...laws.convert import law
from ...laws.trimming import Trimmed, Trimming, settle, trim_balls
from ...numerics.balls import ball, enclose
from ...numerics.inputs import Number, digit_count, positive, probability
from ...precision import in_turn
from ...symbolic.evaluate import evaluate
from ...symbolic.systems import BALLS
from ...theorems.mean.dlsv23 import ERROR_FUNCTION, TRIM_MASS
from ...value import DEFAULT_DIGITS, Value

MAX_N = 10**100
MIN_UNCERTIFIED_DIGITS = 3


@dataclass(frozen=True)
class ErrorTerms:
    """eps = bias + spread. `case` is that of Definition 4: 1 if bias > spread, and else 2."""

    eps: Value
    bias: Value
    spread: Value
    case: int
    trimmed: Trimmed[Value]


def trim_mass(n: Fraction | int, delta: Fraction) -> arb:
    """The mass t that Definition 1 trims, at the working precision."""
    return evaluate(TRIM_MASS, {"n": n, "delta": delta}, BALLS)


def _eps(bias: arb, sigma: arb, n: Fraction | int, delta: Fraction) -> arb:
    values = {"trim_bias": bias, "trim_sigma": sigma, "n": n, "delta": delta}
    return evaluate(ERROR_FUNCTION.bound, values, BALLS)


def error_balls(p: Law, n: Fraction | int, delta: Fraction) -> tuple[Trimming, arb]:
    """The trimming and eps, at the working precision."""
    t = trim_mass(n, delta)
    if t >= 1:
        least = enclose(lambda: t * ball(Fraction(n)), digits=6, side="upper")
        raise UnmetHypothesisError(
            f"{ERROR_FUNCTION.source} trims the mass 0.45 log(1/delta)/n, which must be below 1: "
            f"at this delta, n must exceed {least}"
        )
    if not 0 < t < 1:
        raise AccuracyError("the trimmed mass 0.45 log(1/delta)/n is too close to 0 or 1")
    trimming = trim_balls(p, t)
    return trimming, _eps(trimming.bias, trimming.sigma_star, n, delta)


def error_function(p: Any, *, n: Number, delta: Number, digits: int = DEFAULT_DIGITS) -> Value:
    """The error eps_{n,delta}(p) of DLSV23, Definition 1. `n` may be any positive number.

    >>> error_function("pareto(b=1.5)", n=10**6, delta=1e-6, digits=6)
    0.152189
    """
    p, n, delta, digits = _read(p, n, delta, digits)
    _, eps = settle(p, lambda: error_balls(p, n, delta), lambda found: found[1:], digits)
    return _trusted(p, eps, digits)


@in_turn
def error_terms(p: Any, *, n: Number, delta: Number, digits: int = DEFAULT_DIGITS) -> ErrorTerms:
    """Like `error_function`, with the two terms and the trimmed law behind them."""
    p, n, delta, digits = _read(p, n, delta, digits)

    def compute() -> tuple[Trimming, arb, arb]:
        trimming, eps = error_balls(p, n, delta)
        spread = _eps(arb(0), trimming.sigma_star, n, delta)
        if p.certified and not (trimming.bias > spread or trimming.bias <= spread):
            raise AccuracyError("the two terms of eps are too close to tell which is larger")
        return trimming, eps, spread

    trimming, eps, spread = settle(p, compute, lambda x: [*x[0].balls, *x[1:]], digits)
    trimmed = trimming.values(digits, certified=p.certified)
    case = 1 if trimming.bias.mid() > spread.mid() else 2
    shown = Value.from_ball(spread, digits=digits, certified=p.certified)
    return ErrorTerms(_trusted(p, eps, digits), trimmed.bias, shown, case, trimmed)


def _read(p: Any, n: Number, delta: Number, digits: int) -> tuple[Law, Fraction, Fraction, int]:
    if (size := positive(n, "n")) > MAX_N:
        raise InputError(f"n is past the limit of {MAX_N:.0e}")
    return law(p), size, probability(delta), digit_count(digits)


def _trusted(p: Law, eps: arb, digits: int) -> Value:
    value = Value.from_ball(eps, digits=digits, certified=p.certified)
    if not p.certified and value.correct_digits < MIN_UNCERTIFIED_DIGITS:
        raise AccuracyError(
            f"the density of {p.label} is not accurate enough in doubles to give eps at this n "
            "and delta"
        )
    return value

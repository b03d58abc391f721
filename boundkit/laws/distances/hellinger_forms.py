"""Closed forms for log BC, where BC is the integral of sqrt(dp dq), within some families."""

from fractions import Fraction

from flint import arb

from ...numerics.balls import ball
from ..base import Continuous


def log_affinity(p: Continuous, q: Continuous) -> arb | None:
    """log BC, or None if this pair has no closed form here."""
    gap, s, t = p.loc - q.loc, p.scale, q.scale
    if (a := _gamma_shape(p)) and (b := _gamma_shape(q)):
        if a == b == 1:
            first = p if p.loc <= q.loc else q
            return _means(s, t) - ball(abs(gap) / (2 * first.scale))
        return None if gap else _gammas(a, s, b, t)
    if not (p.certified and q.certified and p.family.name == q.family.name):
        return None
    match p.family.name:
        case "norm":
            return _gaussians(ball(gap), s, t)
        case "lognorm" if not gap:
            return _gaussians(_log_ratio(s, t), p.family.shapes["s"], q.family.shapes["s"])
        case "weibull_min" if not gap and p.family == q.family:
            half = (ball(p.family.shapes["c"]) * _log_ratio(s, t) / 2).sinh()
            return -(half * half).log1p() / 2
        case "pareto" if not gap:
            first, second = sorted((p, q), key=lambda law: law.scale)
            a, b = first.family.shapes["b"], second.family.shapes["b"]
            return _means(a, b) - ball(a / 2) * _log_ratio(second.scale, first.scale)
        case "uniform":
            common = min(p.loc + s, q.loc + t) - max(p.loc, q.loc)
            return _log_ratio(common**2, s * t) / 2 if common > 0 else arb.neg_inf()
        case "laplace" if not gap:
            return _means(s, t)
        case "laplace" if s == t:
            half = ball(abs(gap) / (2 * s))
            return half.log1p() - half
        case "cauchy":
            return -ball(1 + (gap**2 + (s - t) ** 2) / (4 * s * t)).sqrt().agm(1).log()
    return None


def _gamma_shape(p: Continuous) -> Fraction | None:
    name, shapes = p.family.name, p.family.shapes
    if name == "expon" or (name == "weibull_min" and shapes["c"] == 1):
        return Fraction(1)
    return shapes["a"] if name == "gamma" else None


def _means(x: Fraction, y: Fraction) -> arb:
    """The logarithm of the geometric mean over the arithmetic mean."""
    return -ball((x - y) ** 2 / (4 * x * y)).log1p() / 2


def _log_ratio(x: Fraction, y: Fraction) -> arb:
    return ball(x / y - 1).log1p() if x >= y else -_log_ratio(y, x)


def _gaussians(gap: arb, s: Fraction, t: Fraction) -> arb:
    return _means(s * s, t * t) / 2 - gap * gap / ball(4 * (s * s + t * t))


def _gammas(a: Fraction, s: Fraction, b: Fraction, t: Fraction) -> arb:
    if a == b:
        return ball(a) * _means(s, t)
    shapes = ball((a + b) / 2).lgamma() - (ball(a).lgamma() + ball(b).lgamma()) / 2
    return shapes + (ball(a) * _log_ratio(2 * t, s + t) + ball(b) * _log_ratio(2 * s, s + t)) / 2

"""Closed forms for log BC, where BC is the integral of sqrt(dp dq), within some families."""

from fractions import Fraction

from flint import arb

from ...numerics.balls import ball
from ..base import Continuous


def log_affinity(p: Continuous, q: Continuous) -> arb | None:
    """log BC, or None if this pair has no closed form here."""
    if p == q:
        return arb(0)
    if (a := _gamma_shape(p)) and (b := _gamma_shape(q)):
        if a == b == 1:
            return _exponentials(p, q)
        return _gammas(a, p.scale, b, q.scale) if p.loc == q.loc else None
    form = _FORMS.get(p.family.name) if p.certified and q.certified else None
    return form(p, q) if form and p.family.name == q.family.name else None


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


def _normals(p: Continuous, q: Continuous) -> arb:
    return _gaussians(ball(p.loc - q.loc), p.scale, q.scale)


def _lognormals(p: Continuous, q: Continuous) -> arb | None:
    s, t = p.family.shapes["s"], q.family.shapes["s"]
    return _gaussians(_log_ratio(p.scale, q.scale), s, t) if p.loc == q.loc else None


def _exponentials(p: Continuous, q: Continuous) -> arb:
    first = p if p.loc <= q.loc else q
    return _means(p.scale, q.scale) - ball(abs(p.loc - q.loc) / (2 * first.scale))


def _gammas(a: Fraction, s: Fraction, b: Fraction, t: Fraction) -> arb:
    if a == b:
        return ball(a) * _means(s, t)
    shapes = ball((a + b) / 2).lgamma() - (ball(a).lgamma() + ball(b).lgamma()) / 2
    return shapes + (ball(a) * _log_ratio(2 * t, s + t) + ball(b) * _log_ratio(2 * s, s + t)) / 2


def _weibulls(p: Continuous, q: Continuous) -> arb | None:
    if p.loc != q.loc or p.family != q.family:
        return None
    half = (ball(p.family.shapes["c"]) * _log_ratio(p.scale, q.scale) / 2).sinh()
    return -(half * half).log1p() / 2


def _paretos(p: Continuous, q: Continuous) -> arb | None:
    if p.loc != q.loc:
        return None
    first, second = sorted((p, q), key=lambda law: law.scale)
    a, b = first.family.shapes["b"], second.family.shapes["b"]
    return _means(a, b) - ball(a / 2) * _log_ratio(second.scale, first.scale)


def _uniforms(p: Continuous, q: Continuous) -> arb:
    common = min(p.loc + p.scale, q.loc + q.scale) - max(p.loc, q.loc)
    return _log_ratio(common**2, p.scale * q.scale) / 2 if common > 0 else arb.neg_inf()


def _laplaces(p: Continuous, q: Continuous) -> arb | None:
    if p.loc == q.loc:
        return _means(p.scale, q.scale)
    half = ball(abs(p.loc - q.loc) / (2 * p.scale))
    return half.log1p() - half if p.scale == q.scale else None


def _cauchys(p: Continuous, q: Continuous) -> arb:
    apart = ((p.loc - q.loc) ** 2 + (p.scale - q.scale) ** 2) / (4 * p.scale * q.scale)
    return -ball(1 + apart).sqrt().agm(1).log()


_FORMS = {
    "norm": _normals,
    "lognorm": _lognormals,
    "weibull_min": _weibulls,
    "pareto": _paretos,
    "uniform": _uniforms,
    "laplace": _laplaces,
    "cauchy": _cauchys,
}

"""The best free parameters of each bound. Nothing here is trusted: any choice is valid.

The searches run on the midpoints of short balls, which are nearly as fast as doubles and cannot
overflow. They work in units where ‖Σ‖/n = 1, so that only γ² = ‖C‖²/(n‖Σ‖) is left of the scales.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from flint import arb, ctx

from ...arithmetic.balls import BALLS
from ...precision import workprec
from ...symbolic.evaluate import evaluate, walk
from ...symbolic.theorem import Theorem
from .bessel import rough_inverse
from .forms import BOUNDED_FORM, GLP23_FORM
from .search import crossing, logistic, minimum
from .vector import Vector

# Each parameter is searched by its logarithm, and t by log(t/(1 - t)).
_FAR = 1e7
_NEAREST_ONE = 300.0
_NEGLIGIBLE = -40.0


@dataclass(frozen=True)
class Choice:
    """About the radius that a bound gives, with its conversion parameter and its own ones."""

    radius: arb
    w: arb | None = None
    free: dict[str, arb] = field(default_factory=dict)


def _log(x: arb) -> float:
    return float(x.log()) if x > 0 else math.inf


def _exp(x: float) -> arb:
    return arb(x).exp().mid()


def _exact_t(p: float) -> arb:
    with workprec(ctx.prec + int(1.5 * max(p, 0))):
        return (1 / (1 + arb(-p).exp())).mid()


def _rough_value(theorem: Theorem, vector: Vector, n: arb, delta: arb, w: arb | None) -> arb:
    scope = {**vector.quantities(theorem.parameters, w, rough=True), "n": n, "delta": delta}
    for short, meaning in theorem.where.items():
        scope[short.name] = walk(meaning, scope, BALLS)
    return evaluate(theorem.bound, scope, BALLS)


def direct(theorem: Theorem, vector: Vector, n: arb, ell: arb) -> Choice:
    """A bound that takes the user's Σ as it is."""
    return Choice(_rough_value(theorem, vector, n, (-ell).exp(), None))


def converted(theorem: Theorem, vector: Vector, n: arb, ell: arb) -> Choice:
    """A bound for GLP23's condition that has no parameter of its own."""
    if vector.conversion is GLP23_FORM:
        return direct(theorem, vector, n, ell)
    units, delta = _Units(vector, n, ell), (-ell).exp()
    start = _log(vector.conversion.balance(100 * units.gamma2 * (1 + ell)))
    unit = _rough_value(theorem, vector, n, delta, _exp(start))
    p, least = minimum(
        lambda p: _log(_rough_value(theorem, vector, n, delta, _exp(p)) / unit),
        start,
        -_FAR,
        math.log(_FAR) if vector.conversion is BOUNDED_FORM else _FAR,
    )
    return Choice(unit * _exp(least), _exp(p))


class _Units:
    """One question in the units of the search."""

    def __init__(self, vector: Vector, n: arb, ell: arb) -> None:
        self.sigma, self.form, self.ell = vector.sigma, vector.conversion, ell
        self.unit = (self.sigma.top / n).sqrt()
        self.gamma2 = (vector.gram.top / self.sigma.top / n).mid()
        self.f2, self.f4 = (arb(vector.gram.rough_moment(k)) for k in (1, 2))
        # Near the best t for a Gaussian, unless C asks for less.
        self.start = _log(ell.max(1) / self.sigma.rough_moment(2)) / 2 + 0.7
        if self.gamma2 > 0:
            limit = -_log(self.gamma2 * (self.f2 + 2 * ell + 8))
            self.start = min(self.start, limit) if limit < 0 else self.start

    def log_det(self, p: float) -> float:
        return self.sigma.rough_log_det(*logistic(p))


# From Λ and a parameter: the factor N in radius² = N·max(1/t, γ²D), then D, then the parameter
# as the theorem has it. N rises with the parameter, and D at first falls.
Terms = Callable[[_Units, arb, float], tuple[arb, arb, arb]]


def _gaussian_terms(units: _Units, base: arb, s: float) -> tuple[arb, arb, arb]:
    e = base + 2 * math.log1p((q := math.exp(s)) * q)
    return e, units.f2 + e + (2 * units.f4 + 4 * e).sqrt() / q, arb(q)


def _shifted_terms(units: _Units, base: arb, s: float) -> tuple[arb, arb, arb]:
    e = base + 2 * math.log(3)
    k = e / (1 + math.exp(s))
    return (e + k) * (e + k) / (4 * k), units.f2 + k + 2 * (units.f4 + 2 * k).sqrt(), k


def _mixing(terms: Terms, name: str, vector: Vector, n: arb, ell: arb) -> Choice:
    units = _Units(vector, n, ell)
    form, gamma2 = units.form, units.gamma2
    found: dict[float, tuple[arb, arb, arb]] = {}
    start, reference = 0.0, None

    def at(p: float) -> float:
        nonlocal start, reference
        t, base = _exact_t(p), 2 * ell + units.log_det(p)
        pressure = t * gamma2

        def squared(s: float) -> tuple[arb, arb, arb]:
            size, load, parameter = terms(units, base, s)
            y = pressure * load
            if form is GLP23_FORM:
                return size * y.max(1) / t, arb(1), parameter
            w = form.balance(y)
            return size * y / (t * form.reach(w) ** 2), w, parameter

        if form is GLP23_FORM:
            s = _on_ridge(lambda s: terms(units, base, s), pressure, start)
        else:
            first = squared(start)[0]
            s, _ = minimum(
                lambda s: 1 + _log(squared(s)[0] / first), start, _NEGLIGIBLE, _NEAREST_ONE
            )
        start, found[p] = max(s, _NEGLIGIBLE / 2), squared(s)
        reference = found[p][0] if reference is None else reference
        return 1 + _log(found[p][0] / reference)

    p, _ = minimum(at, units.start, -_FAR, _NEAREST_ONE)
    radius2, w, parameter = found[p]
    return Choice(units.unit * radius2.sqrt(), w.mid(), {"t": _exact_t(p), name: parameter.mid()})


def _on_ridge(terms: Callable[[float], tuple[arb, ...]], pressure: arb, start: float) -> float:
    """Minimise N·max(1, pressure·D). The least is at the kink, unless N·D is least before it."""
    if pressure.is_zero():
        return _NEGLIGIBLE

    def room(s: float) -> float:
        return -_log(pressure * terms(s)[1])

    def product(s: float) -> arb:
        size, load, _ = terms(s)
        return size * load

    s, first = 0.0, product(0.0)
    if not (room(s) > 0 and product(1e-6) < first):
        s, _ = minimum(lambda s: 1 + _log(product(s) / first), s, _NEGLIGIBLE, _NEAREST_ONE)
    return s if room(s) <= 0 else crossing(room, start, _NEGLIGIBLE, s)


def gaussian_mixing(_: Theorem, vector: Vector, n: arb, ell: arb) -> Choice:
    """The best t and q."""
    return _mixing(_gaussian_terms, "q", vector, n, ell)


def shifted_mixing(_: Theorem, vector: Vector, n: arb, ell: arb) -> Choice:
    """The best t and k."""
    return _mixing(_shifted_terms, "k", vector, n, ell)


def sphere_mixing(_: Theorem, vector: Vector, n: arb, ell: arb) -> Choice:
    """The best t. Each t is the best one for a sphere with φR² = t·Σ 1/(1 - tλ)."""
    units = _Units(vector, n, ell)
    sigma, form, gamma2, d = units.sigma, units.form, units.gamma2, units.sigma.size

    def strength(p: float) -> arb:
        inverses = float((1 / sigma.rough_factors(*logistic(p))).sum())
        return _exact_t(p) * (sigma.repeats * inverses + sigma.zeros)

    def choice(p: float) -> Choice:
        t, wanted = _exact_t(p), strength(p)
        if form is GLP23_FORM:
            w, wanted = arb(1), wanted / (wanted * gamma2).max(1)
            sphere = wanted.sqrt()
        else:
            w = form.balance(wanted * gamma2).mid()
            sphere = form.reach(w) / gamma2.sqrt()
        y = wanted / (d * t)
        level = ell + (units.log_det(p) + d * (y - 1 - y.log())) / 2
        sphere /= units.unit
        return Choice(rough_inverse(d, level.mid()) / sphere, w, {"t": t, "sphere": sphere.mid()})

    start = units.start
    if gamma2 > 0:
        widest = crossing(lambda p: _log(strength(p) * gamma2), start, -_FAR, _NEAREST_ONE)
        if form is GLP23_FORM and widest < start + 5:
            capped = choice(widest)
            if capped.radius.mid() < choice(widest - 1e-6).radius.mid():
                return capped
        start = min(start, widest - 0.5)
    first = choice(start).radius
    p, _least = minimum(lambda p: 1 + _log(choice(p).radius / first), start, -_FAR, _NEAREST_ONE)
    return choice(p)

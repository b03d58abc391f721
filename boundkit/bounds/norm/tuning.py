"""The best free parameters of each bound. Nothing here is trusted: any choice is valid.

The searches evaluate the theorems' own formulas on short balls, which are nearly as fast as doubles
and cannot overflow. `w` is the parameter of the conversion to GLP23's form.
"""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import sympy
from flint import arb, ctx

from ...numerics.search import crossing, logistic, minimum
from ...precision import workprec
from ...statements.theorem import Theorem
from ...symbolic.tape import Tape
from ..method import Choice
from .bessel import rough_inverse
from .forms import BOUNDED_FORM, GLP23_FORM
from .spectra import Question

# Each parameter is searched by its logarithm, and t by log(t/(1 - t)).
_FAR = 1e7
_LOG_FAR = math.log(_FAR)
_NEAREST_ONE = 300.0
_NEGLIGIBLE = -40.0
_AT_A_KINK = 5e-8  # where the error in a parameter is not squared in the radius
_FLAT = 14.0  # this far below its usual place, a mixing bound is nearly Chebyshev's
_NOISE = 1e-24  # in each dimension's part of the sphere's exponent, as doubles place t


def _log(x: arb) -> float:
    return float(x.log()) if x > 0 else math.inf


def _exp(x: float) -> arb:
    return arb(x).exp().mid()


def _exact_t(p: float) -> arb:
    if abs(p) < 10:
        return arb(logistic(p)[0])
    with workprec(ctx.prec + int(1.5 * max(p, 0))):
        return (1 / (1 + arb(-p).exp())).mid()


@cache
def bound_tape(theorem: Theorem) -> Tape:
    """The bound as a function of all its parameters."""
    return Tape.record([theorem.bound], list(theorem.parameters), theorem.where)


def _quantities(theorem: Theorem, question: Question, w: arb | None = None) -> dict[str, arb]:
    return question.spectra.quantities(theorem.parameters, w, rough=True)


def _asked(question: Question) -> dict[str, arb]:
    return {"n": arb(question.n), "delta": (-question.ell).exp()}


def _given(theorem: Theorem, question: Question) -> Tape:
    """The bound as a function of its free parameters."""
    return bound_tape(theorem).given(**_asked(question), **_quantities(theorem, question))


def direct(theorem: Theorem, question: Question) -> Choice:
    """A bound that takes the user's Σ as it is, and has no free parameter."""
    return Choice(_given(theorem, question)()[0])


def _least_along(radius: Callable[[arb], arb], name: str, start: float, high: float) -> Choice:
    """The best value of one positive parameter, whose logarithm starts at `start`."""
    first = radius(_exp(start))
    p, least = minimum(
        lambda p: _log(radius(_exp(p)) / first), start, -_FAR, high, within=_AT_A_KINK
    )
    return Choice(first * _exp(least), {name: _exp(p)})


def converted(theorem: Theorem, question: Question) -> Choice:
    """A bound for GLP23's condition that has no parameter of its own."""
    if (form := question.spectra.conversion) is GLP23_FORM:
        return direct(theorem, question)
    tape = bound_tape(theorem).given(**_asked(question))
    start = _log(form.balance(100 * _gamma2(question) * (1 + question.ell)))
    high = _LOG_FAR if form is BOUNDED_FORM else _FAR
    return _least_along(lambda w: tape(**_quantities(theorem, question, w))[0], "w", start, high)


def _first_u(question: Question) -> float:
    """Near the best u of Bennett's inequality for one direction."""
    return _log(BOUNDED_FORM.balance(2 * _gamma2(question) * (1 + question.ell)))


def bennett(theorem: Theorem, question: Question) -> Choice:
    """A bound for bounded vectors whose one parameter is u."""
    tape, start = _given(theorem, question), _first_u(question)
    return _least_along(lambda u: tape(u=u, phi=BOUNDED_FORM.stretch(u))[0], "u", start, _LOG_FAR)


def dimension_free(theorem: Theorem, question: Question) -> Choice:
    """The best s and τ²/s. The best t is then the lesser of two.

    One is the theorem's c. The other has τ²/s = t·Σ λ²/(1 - tλ), over the eigenvalues λ of Σ/‖Σ‖,
    and its logit p stands for τ²/s.
    """
    sigma, b2 = question.spectra.sigma, arb(question.spectra.gram.top)
    tape = _given(theorem, question)
    usual = _log((sigma.rough_moment(1) + 2 * question.ell) / sigma.rough_moment(2))

    @cache
    def ratio(p: float) -> arb:
        """u²/s."""
        slope = float(sigma.shape**2 @ (1 / sigma.rough_factors(*logistic(p))))
        return b2 * _exact_t(p) * sigma.repeats * slope

    # The valley in s narrows as δ falls.
    origin = _exp(2 * _first_u(question)) / ratio(usual)
    width = 1 / math.sqrt(1 + float(question.ell))

    def choice(x: float, y: float) -> Choice:
        s, p = (origin * _exp(width * x)).mid(), usual + y
        u = (s * ratio(p)).sqrt().mid()
        rest = tape.given(u=u, s=s, phi=BOUNDED_FORM.stretch(u))
        p = min(p, -_log(1 / rest["c"] - 1)) if rest["c"] < 1 else p
        t = _exact_t(p)
        return Choice(rest(t=t, log_det=_log_det(question, p))[0], {"u": u, "s": s, "t": t})

    first = arb(choice(0, 0).radius)
    return choice(*_newton(lambda x, y: _log(choice(x, y).radius / first)))


def _newton(f: Callable[[float, float], float]) -> tuple[float, float]:
    """The least point of a smooth function, from the origin. SciPy's take twice as long here."""
    x, y, h, here = 0.0, 0.0, 1e-5, f(0, 0)
    for _ in range(30):
        east, west, north, south = f(x + h, y), f(x - h, y), f(x, y + h), f(x, y - h)
        cross = f(x + h, y + h) - east - north + here
        bend = [[east + west - 2 * here, cross], [cross, north + south - 2 * here]]
        if not np.isfinite(bend).all():
            break
        curvatures, axes = np.linalg.eigh(bend)
        along = np.array([east - west, north - south]) @ axes * h / 2
        # Each step goes downhill, and at most 2 along an axis.
        moves = along / (np.maximum(abs(curvatures), abs(along) / 2) + 1e-300)
        (dx, dy), gain = (axes @ moves).tolist(), along @ moves / h**2
        while gain > 1e-13 and not (there := f(x - dx, y - dy)) < here:
            dx, dy, gain = dx / 3, dy / 3, gain / 3
        if not gain > 1e-13:
            break
        x, y, here = x - dx, y - dy, there
    return x, y


def _gamma2(question: Question) -> arb:
    """γ² = ‖C‖²/(n‖Σ‖), which is all that is left of the scales in units where ‖Σ‖/n = 1."""
    return (question.spectra.gram.top / question.spectra.sigma.top / arb(question.n)).mid()


def _gaussian_t(question: Question) -> float:
    """Near the best t for a Gaussian."""
    share = question.ell.max(1) / question.spectra.sigma.rough_moment(2)
    return _log(2 * (share.sqrt() + share)) - 0.1


def _first_t(question: Question) -> float:
    """That t, unless C asks for less."""
    spectra, ell, start = question.spectra, question.ell, _gaussian_t(question)
    if not spectra.gram.top:
        return start
    limit = -_log(_gamma2(question) * (spectra.gram_on_range.rough_moment(1) + 2 * ell + 8))
    return min(start, limit) if limit < 0 else start


def _log_det(question: Question, p: float) -> arb:
    if p < _NEGLIGIBLE:  # t may be below every double
        return _exact_t(p) * question.spectra.sigma.rough_moment(1)
    return arb(question.spectra.sigma.rough_log_det(*logistic(p)))


@cache
def _mixing_tape(theorem: Theorem) -> Tape:
    """For a bound N·sqrt(max(a, b)), where a grows with Σ and b with C: N²·a, and then b/a."""
    a, b = (short for short in theorem.where if short.name in ("v_1", "v_2"))
    formulas = [theorem.bound.xreplace({a: sympy.S.One, b: sympy.S.One}) ** 2 * a, b / a]
    return Tape.record(formulas, list(theorem.parameters), theorem.where)


def _mixing(
    name: str, parameter: Callable[[Tape, float], arb], theorem: Theorem, question: Question
) -> Choice:
    """The best t, and for each t the best other parameter. The best w makes a and b equal.

    Along the argument of `parameter`, N must rise, and b at first fall.
    """
    form = question.spectra.conversion
    tape = _mixing_tape(theorem).given(**_asked(question), **_quantities(theorem, question))
    found: dict[float, tuple[arb, arb, arb]] = {}
    start = valley = 0.0

    def at(p: float) -> float:
        nonlocal start, valley
        with_t = tape.given(t=_exact_t(p), log_det=_log_det(question, p))

        terms = cache(lambda s: with_t(**{name: parameter(with_t, s)}))

        def squared(s: float) -> tuple[arb, arb]:
            size, y = terms(s)
            if form is GLP23_FORM:
                return size * y.max(1), arb(1)
            w = form.balance(y)
            return size * y / form.reach(w) ** 2, w

        if not question.spectra.gram.top:
            s = _NEGLIGIBLE
        elif form is GLP23_FORM:
            s, valley = _on_ridge(terms, start, valley)
        else:
            first = squared(start)[0]
            s, _ = minimum(lambda s: _log(squared(s)[0] / first), start, _NEGLIGIBLE, _NEAREST_ONE)
        start, found[p] = max(s, _NEGLIGIBLE / 2), (*squared(s), parameter(with_t, s))
        return _log(found[p][0] / next(iter(found.values()))[0])

    first_t = _first_t(question)
    p, _ = minimum(at, first_t, first_t - _FLAT, _NEAREST_ONE, within=1e-4)
    square, w, x = found[p]
    return Choice(square.sqrt(), {"w": w.mid(), "t": _exact_t(p), name: x.mid()})


def _on_ridge(
    terms: Callable[[float], list[arb]], start: float, valley: float
) -> tuple[float, float]:
    """Minimise N²·max(a, b). The least is where a = b, unless N²·b is least before that.

    `valley` is where N²·b was least for the last t, or 0 if that was not sought. It is passed on.
    """

    def room(s: float) -> float:
        return -_log(terms(s)[1])

    def product(s: float) -> arb:
        size, y = terms(s)
        return size * y

    first = product(valley)
    if not (room(valley) > 0 and (valley or product(1e-6) < first)):
        valley, _ = minimum(lambda s: _log(product(s) / first), valley, _NEGLIGIBLE, _NEAREST_ONE)
        if room(valley) <= 0:
            return valley, valley
    return crossing(room, start, _NEGLIGIBLE, valley, within=1e-9), valley


gaussian_mixing = partial(_mixing, "q", lambda _, s: arb(math.exp(s)))
shifted_mixing = partial(_mixing, "k", lambda tape, s: tape["E"] / (1 + math.exp(s)))


@cache
def _exponent_tape(theorem: Theorem) -> Tape:
    """For a bound with one exponential, whose exponent may be too large to take it and back."""
    exponent = [short for short in theorem.where if short.name == "x"]
    return Tape.record(exponent, list(theorem.parameters), theorem.where)


def sphere_mixing(theorem: Theorem, question: Question) -> Choice:
    """The best t. Each t is the best one for a sphere with φR²‖Σ‖/n = t·Σ 1/(1 - tλ/‖Σ‖)."""
    sigma, form, gamma2 = question.spectra.sigma, question.spectra.conversion, _gamma2(question)
    unit = (sigma.top / arb(question.n)).sqrt()
    tape = _exponent_tape(theorem).given(n=arb(question.n), d=arb(sigma.size))

    def strength(p: float) -> arb:
        inverses = float((1 / sigma.rough_factors(*logistic(p))).sum())
        return _exact_t(p) * (sigma.repeats * inverses + sigma.zeros)

    @cache
    def choice(p: float) -> Choice:
        t, wanted = _exact_t(p), strength(p)
        if form is GLP23_FORM:
            w, sphere = arb(1), (wanted / (wanted * gamma2).max(1)).sqrt() / unit
        else:
            w = form.balance(wanted * gamma2).mid()
            sphere = form.reach(w) / gamma2.sqrt() / unit
        op_norm = form.stretch(w) * sigma.top
        [exponent] = tape(t=t, sphere=sphere, op_norm=op_norm, log_det=_log_det(question, p))
        exponent += _NOISE * sigma.size
        level = exponent + (-(-exponent).expm1() * question.ell.expm1()).log1p()
        radius = rough_inverse(sigma.size, level.mid()) / sphere
        return Choice(radius, {"w": w, "t": t, "sphere": sphere.mid()})

    start = _first_t(question)
    if gamma2 > 0:
        widest = crossing(lambda p: _log(strength(p) * gamma2), start, -_FAR, _NEAREST_ONE)
        if form is GLP23_FORM and widest < start + 5:
            capped = choice(widest)
            if capped.radius < choice(widest - 1e-6).radius:
                return capped
        start = min(start, widest - 0.5)
    # The radius may have a second valley towards t = 0. Bennett's stretch lets t stay large.
    low, start = start - _FLAT, _gaussian_t(question) - 1 if form is BOUNDED_FORM else start
    first = arb(choice(start).radius)
    p, _ = minimum(lambda p: _log(choice(p).radius / first), start, low, _NEAREST_ONE)
    return choice(low if choice(low).radius < choice(p).radius else p)

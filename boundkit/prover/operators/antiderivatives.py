"""Guesses at the antiderivative of a smooth term. Nothing relies on their being right."""

from collections.abc import Iterator
from contextlib import suppress

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import HALF, apply, cos, erfc, exp, log, rebuild, sin, substitute
from ...checker.algebra.polynomials import cancel, collect, expand, factor, factored
from ...checker.algebra.terms import ONE, ZERO, Term, product, total, variable
from ...checker.budget import StuckError
from ...checker.rules.integrals import tidy
from ..shapes import is_log_like, roots

_DEPTH = 14


def monomials(f: Term, x: str) -> dict[Term, Term]:
    """f multiplied out, as Σ key·value, where only the keys have x."""
    return collect(expand(f), lambda base, q: x in base.names)


def exponent(m: Term, x: str) -> Term:
    """The summands that have x in the exponent of a monomial, but for those that are powers."""
    inner = total((base.args[0], 1) for base, _ in m.factors() if base.op == "exp")
    parts = monomials(inner, x).items()
    return total((key * c, 1) for key, c in parts if key.op != "log" and key is not ONE)


def _moving(m: Term, x: str) -> list[Term]:
    return [node for node in m.nodes if x in node.names]


def _guesses(m: Term, x: str) -> Iterator[Term]:
    """Terms whose derivative may be a constant multiple of a monomial."""
    power = exponent(m, x)
    yield from (m / derivative(u, x) for u in (power, *monomials(power, x)) if u is not ZERO)
    for u in _moving(m, x):
        if u.op in ("var", "add", "log", "sin", "cos", "erfc"):
            yield from (m * u / derivative(u, x), log(u))
        if u.op in ("sin", "cos"):
            yield m / u * (cos if u.op == "sin" else sin)(u.args[0]) / derivative(u.args[0], x)
        yield from (erfc(base**HALF) for base, q in u.factors() if q.q == 2)
    yield from map(erfc, _root(-power, x))
    for u in _moving(m, x):
        if u.op == "add" and (c := monomials(u, x).get(ONE)):
            yield from (apply("atan", [root]) for root in _root((u - c) / c, x))


def _root(f: Term, x: str) -> Iterator[Term]:
    """A square root of a term that is one monomial, with no absolute value."""
    if len(parts := monomials(f, x)) == 1:
        for key, c in parts.items():
            yield cancel(c) ** HALF * product((base, q / 2) for base, q in key.factors())


def _direct(m: Term, x: str) -> Term | None:
    with suppress(StuckError):
        for guess in _guesses(m, x):
            with suppress(StuckError):
                if x not in (c := cancel(tidy(m / _powers(derivative(guess, x))))).names:
                    return guess * factored(*factor(c))
    return None


def _powers(f: Term) -> Term:
    """exp(-(-log x)) is x."""
    return f.fold(lambda node, us: exp(expand(us[0])) if node.op == "exp" else rebuild(node, us))


def _changes(m: Term, x: str) -> Iterator[tuple[Term, Term]]:
    """(x as a term in a new x, and the new in the old), which may make a monomial simpler."""
    t, power = variable(x), monomials(exponent(m, x), x)
    if t**HALF in power:
        yield t**2, t**HALF
    elif set(power) == {t, t**2}:
        vertex = cancel(-power[t] / (2 * power[t**2]))
        yield t + vertex, t - vertex
    elif any(key.op == "mul" and key.args[0] is log(t) for key in power):
        yield exp(t), log(t)
    elif dict(m.factors()).get(t, HALF).q == 1 and dict(m.factors())[t] > 0:
        lines = [u for u in _moving(m, x) if set(monomials(u, x)) == {ONE, t}]
        for u in lines[:1] if not power else []:
            yield roots(u - variable("#u"), x)[0].fold(rebuild, {variable("#u"): t}), u


def _positive_roots(node: Term, args: list[Term]) -> Term:
    pairs = zip(args, node.weights, strict=False)
    spread = ((inner, q * w) for base, q in pairs for inner, w in base.factors())
    return product(spread) if node.op == "mul" else rebuild(node, args)


def _of_monomial(m: Term, x: str, depth: int) -> Term:
    t = variable(x)
    if found := t if m is ONE else _direct(m, x):
        return found
    for image, inverse in _changes(m, x):
        moved = m.fold(_positive_roots, {t: image}) * derivative(image, x)
        return substitute(antiderivative(tidy(moved), x, depth - 1), {x: inverse})
    poles = [u for u, q in m.factors() if q < 0 and x not in derivative(u, x).names]
    if len(poles) > 1:  # partial fractions
        a, b = (u / derivative(u, x) for u in poles[:2])
        return antiderivative(m * a / cancel(a - b) - m * b / cancel(a - b), x, depth - 1)
    for u, q in m.factors():  # by parts, to be rid of a logarithm or of a power of x
        if q > 0 and (is_log_like(u) or u.op == "erfc" or any(v.op == "log" for v in u.args[:2])):
            return _by_parts(u**q, antiderivative(m / u**q, x, depth - 1), x, depth)
    k = dict(m.factors()).get(t, ZERO.value)
    for j in (1, 0, -HALF, 2):
        if k > j and (k - j).q == 1 and (rest := _direct(m * t ** (j - k), x)):
            return _by_parts(t ** (k - j), rest, x, depth)
    raise StuckError


def _by_parts(u: Term, v: Term, x: str, depth: int) -> Term:
    return u * v - antiderivative(v * derivative(u, x), x, depth - 1)


def antiderivative(f: Term, x: str, depth: int = _DEPTH) -> Term:
    """By a table that derivatives confirm, changes of variable, partial fractions and parts."""
    if depth < 0:
        raise StuckError
    return total((c * _of_monomial(m, x, depth), 1) for m, c in monomials(f, x).items())

"""Guesses for terms whose ratio is rational in k: an indefinite sum, or a known series."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product as choices
from math import factorial
from typing import Any

from flint import fmpq

from ...checker.algebra.functions import exp, formula, psi, replace, substitute
from ...checker.algebra.operators import operators
from ...checker.algebra.polynomials import Ring, cancel, collect, expand, factor, is_zero
from ...checker.algebra.recurrences import reduced
from ...checker.algebra.terms import ONE, ZERO, Term, product, total, variable
from ...checker.budget import StuckError
from ...checker.goals import Box, Span
from ...checker.rules.series import SERIES, known_series


def simplified(f: Term, box: Box, k: Term) -> Term:
    """One fraction, after the recurrences. k is one more integer."""
    return cancel(reduced(f, (k.label, *(span.name for span in box.ranges if span.integer))))


def moved(f: Term, k: Term, by: Term | int = 1) -> Term:
    """f at k + by."""
    return substitute(f, {k.label: k + by})


def _polynomial(f: Term, k: Term) -> dict[int, Term]:
    """The coefficient of each power of k. It is stuck if f is no polynomial in k."""
    ring = Ring(f)
    top, bottom = map(ring.term, ring.quotient(f))
    groups = collect(top, lambda base, q: base is k and q.q == 1) if top is not ZERO else {}
    if any(k.label in part.names for part in (bottom, *groups.values())):
        raise StuckError
    return {int(dict(key.factors()).get(k, 0)): cancel(c / bottom) for key, c in groups.items()}


def _is_algebraic(part: Term, k: Term) -> bool:
    moving = [node for node in part.nodes if k.label in node.names]
    return all(
        x.op in ("var", "add") or (x.op == "mul" and all(q.q == 1 for q in x.weights))
        for x in moving
    )


def _gosper(t: Term, k: Term, box: Box) -> Term:
    """Write t = p·h, where h(k + 1)/h(k) = a/b, and solve a·x(k + 1) - b(k - 1)·x(k) = p."""
    p = product((part, n) for part, n in factor(t)[1] if n > 0 and _is_algebraic(part, k))
    h = cancel(t / p)
    ring = Ring(ratio := simplified(moved(h, k) / h, box, k))
    a, b = map(ring.term, ring.quotient(ratio))
    _polynomial(a * b, k)
    x = ZERO
    for degree in range(max(_polynomial(p, k), default=0) + 1, -1, -1):
        image = a * (k + 1) ** degree - moved(b, k, -1) * k**degree
        if leads := _polynomial(image, k):
            c = cancel(_polynomial(p, k).get(max(leads), ZERO) / leads[max(leads)])
            x, p = x + c * (k + 1) ** degree, p - c * image
    if not is_zero(p):
        raise StuckError
    return cancel(a * x) * h


def _rational(t: Term, k: Term, box: Box, first: Term) -> Term:
    """Each partial fraction has a polygamma function for its sum."""
    for part, n in factor(t)[1]:
        if n < 0 and k.label in part.names:
            line = _polynomial(part, k)
            if max(line) > 1:
                raise StuckError
            u = k + line.get(0, ZERO) / line[1]
            c = substitute(cancel(t * u**-n), {k.label: k - u})
            is_below = box.sign(substitute(u, {k.label: first})) == -1
            pole = psi(-u, -n - 1) if is_below else psi(u + 1, -n - 1) * (-1) ** (-n - 1)
            return c * pole / factorial(-n - 1) + _rational(cancel(t - c * u**n), k, box, first)
    return t if t is ZERO else _gosper(t, k, box)


def kinds(t: Term, k: Term, box: Box) -> dict[Term, Term]:
    """t as Σ key·c, where each c is rational in k."""
    t = reduced(t, (k.label, *(span.name for span in box.ranges if span.integer)))
    return collect(expand(t), lambda base, q: not _is_algebraic(base**q, k))


def _indefinite(t: Term, k: Term, box: Box, first: Term) -> Term:
    """A G with G(k) - G(k - 1) = t(k) from the `first` index on. It is stuck if it finds none."""
    found, pairs = [], expand(t).summands()
    for g in (total(pair for pair in pairs if pair[1] * side > 0) for side in (1, -1)):
        if is_zero(g - moved(g, k, -1) - t):  # it telescopes as it stands
            return g
    for key, c in kinds(t, k, box).items():
        if key.op == "log" and k.label not in c.names:
            scale, parts = factor(key.args[0])
            parts = [(ONE * scale, 1), *parts]
            for part, n in parts:
                line = _polynomial(part * (box.sign(substitute(part, {k.label: first})) or 1), k)
                if max(line) > 1 or not (side := box.sign(line[max(line)])):
                    raise StuckError
                u = (k + line.get(0, ZERO) / line[1]) * side if 1 in line else None
                rising = ZERO if u is None else psi(u + (side > 0), -1) * side
                found.append(c * n * (rising + k * formula("log(x)", line[max(line)] * side)))
        else:
            found.append(_rational(c, k, box, first) if key is ONE else _gosper(key * c, k, box))
    return total((each, 1) for each in found)


def flattened(t: Term, k: Term, box: Box) -> Term:
    """t, with a closed form for each finite sum in it that has one."""
    wider = Box((*box.ranges, Span(k.label, None, None, integer=True)))
    j = variable(wider.fresh("k"))
    for inner in (each for each in operators(t) if each.op == "sum"):
        with suppress(StuckError):
            if isinstance(low := inner.ends[0], Term) and isinstance(high := inner.ends[1], Term):
                g = partial_sum(flattened(inner.at(j), j, wider), j, wider, low)
                t = replace(t, {inner: substitute(g, {j.label: high})})
    return t


def partial_sum(t: Term, k: Term, box: Box, low: Term) -> Term:
    """The sum of t from `low` to k. It is stuck if it finds no closed form."""
    g = _indefinite(t, k, box, low)
    return g + simplified(substitute(t - g, {k.label: low}), box, k)


def _bases(q: Term, k: Term, e: Term, n: Term) -> tuple[Term, Term]:
    """x and y such that q is x^e·y^(n - k), times other factors."""
    x, y, pace = ONE, ONE, moved(e, k) - e
    for part, m in factor(q)[1] if pace is not ZERO else []:
        if part.op in ("pow", "exp") and k.label in part.names:
            slope = cancel((moved(part.args[-1], k) - part.args[-1]) * m / pace)
            if part.op == "exp":
                x *= exp(slope)
            elif slope.op != "num":
                x *= formula("x^y", part.args[0], slope)
            elif slope.value < 0 and (part.args[1] * m / slope + n - k).op == "num":
                y *= part.args[0] ** -slope.value
            else:
                x *= part.args[0] ** slope.value
    return x, y


def _paces(t: Term, k: Term) -> set[fmpq]:
    """How fast the operands of its factorials move with k."""
    operands = (expand(x.args[0]) for x in t.nodes if x.op in ("gamma", "rgamma"))
    return {abs(q) for u in operands for term, q in u.summands() if term is k}


def series_like(t: Term, k: Term, box: Box, first: Term) -> Iterator[dict[str, Any]]:
    """The witness of each known series whose term is t."""
    for name, shift in choices(SERIES, dict.fromkeys([first, ZERO, ONE, -ONE])):
        c, e = (substitute(formula(text), {"k": k, "y": ONE}) for text in SERIES[name][:2])
        if name != "geometric" and not _paces(c, k) <= _paces(t, k):
            continue
        u = moved(t, k, shift)
        operands = [x.args[0] for x in u.nodes if x.op in ("gamma", "rgamma") and k in x.parts]
        sizes = [v + k - 1 if name == "binomial" else v - k for v in operands if "n" in c.names]
        for n in dict.fromkeys(n for n in [ONE, *sizes] if k.label not in n.names):
            with suppress(StuckError):
                x, y = _bases(simplified(u / substitute(c, {"n": n}), box, k), k, e, n)
                own = {"name": name, "xyn": (x, y, n) if name == "binomial" else (x / y, ONE, n)}
                plain, _ = known_series(k, **own, weights=(ONE,), shift=ZERO)
                weight = simplified(u / plain.at(k), box, k)
                if e is not ZERO:  # write the weight in powers of the exponent
                    weight = moved(weight, k, (k - moved(e, k, -k)) / (moved(e, k) - e) - k)
                powers = _polynomial(weight, k)
                if powers and k.label not in x.names and (e is not ZERO or not max(powers)):
                    weights = tuple(powers.get(m, ZERO) for m in range(max(powers) + 1))
                    yield own | {"weights": weights, "shift": shift}

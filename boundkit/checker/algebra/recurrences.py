"""One form for powers and factorials whose operands differ by whole steps.

Each identity holds wherever the term is defined, for any sign of a base, and at 0.
"""

from collections.abc import Callable

from flint import fmpq

from .calculus import recurrence
from .functions import exp, power, rebuild, replace
from .polynomials import expand
from .terms import ONE, Term, is_whole, number, product, total

_MAX_STEPS = 40


def _power(base: Term, e: Term, integers: tuple[str, ...]) -> Term:
    """base^e for an integer e, as a power of the square if e is plainly even or odd."""
    for odd in (0, 1):
        if is_whole((e - odd) / 2, integers):
            return base**odd * power(base**2, (e - odd) / 2)
    return power(base, e)


def _distributed(node: Term, args: list[Term], integers: tuple[str, ...]) -> Term:
    """An integer power of a product is the product of the powers."""
    if node.op != "pow" or len(args[0].summands()) != 1 or not is_whole(args[1], integers):
        return rebuild(node, args)
    [(term, scale)], e = args[0].summands(), args[1]
    parts = [(number(abs(scale)), fmpq(1)), (-ONE, fmpq(int(scale < 0))), *term.factors()]
    return product((_power(base, e * abs(q), integers), -1 if q < 0 else 1) for base, q in parts)


def _rising(u: Term, m: int) -> Term:
    """gamma(u + m)/gamma(u)."""
    return product((u + i, 1 if m > 0 else -1) for i in range(min(m, 0), max(m, 0)))


def _families(f: Term, kind: Callable[[Term], object]) -> list[list[tuple[int, Term]]]:
    """The nodes of one kind whose last operands differ by whole steps, each with its place.

    A node that lies too far out is left as it is. That may lose a proof, but changes no value.
    """
    found: dict[object, list[tuple[int, Term]]] = {}
    for node in filter(kind, f.nodes):
        place = int(dict(node.args[-1].summands()).get(ONE, fmpq(0)).floor())
        if abs(place) <= _MAX_STEPS:
            found.setdefault((kind(node), node.args[-1] - place), []).append((place, node))
    return [sorted(family, key=lambda pair: pair[0]) for family in found.values()]


def reduced(f: Term, integers: tuple[str, ...]) -> Term:
    """f, with each family written through one of its own members, which is therefore defined."""
    changes: dict[Term, Term] = {}
    f = f.fold(lambda node, args: _distributed(node, args, integers))
    f = f.fold(lambda node, args: exp(expand(args[0])) if node.op == "exp" else rebuild(node, args))
    for (least, first), *others in _families(f, lambda x: x.op == "pow" and x.args[0]):
        changes |= {node: first * first.args[0] ** (m - least) for m, node in others}
    for (least, first), *others in _families(f, lambda x: x.op == "psi" and (x.value,)):
        for m, node in others:
            steps = (recurrence(first.args[0] + i, first.value) for i in range(m - least))
            changes[node] = first + total((step, 1) for step in steps)
    for family in _families(f, lambda x: x.op in ("gamma", "rgamma")):
        place, chosen = next((pair for pair in family if pair[1].op == "gamma"), family[-1])
        for m, node in family:
            step = _rising(chosen.args[0], m - place) ** (1 if node.op == "gamma" else -1)
            changes[node] = step * chosen ** (1 if node.op == chosen.op else -1)
    return replace(f, changes)

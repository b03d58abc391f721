"""Algebra: factors, sums of parts that each have a sign, squares and logarithms."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import TYPE_CHECKING

from flint import arb, fmpq, fmpq_mpoly

from ..algebra.functions import log
from ..algebra.polynomials import Ring, factor, factored
from ..algebra.shapes import collect, exponential_split, kernels, root_split
from ..algebra.terms import ZERO, Term, is_even, total
from ..analysis.rationals import beside, rational
from ..goals import Goal
from ..steps import Step, notable

if TYPE_CHECKING:
    from ..search import Search

_MAX_COEFFICIENTS = 4000
_MAX_SHIFT_BITS = 20_000


def by_factors(search: Search, goal: Goal, depth: int) -> Step | None:
    """Each factor has a sign. An even power needs none, unless the goal is strict."""
    scale, parts = factor(goal.f)
    if not scale:
        return None if goal.strict else Step("{}: it is identically 0.", goal)
    if len(parts) == 1 and parts[0][1] == 1 and parts[0][0] * scale is goal.f:
        return None
    sign, needed = (1 if scale > 0 else -1), []
    for part, n in parts:
        if n % 2 or (goal.strict and n > 0):
            if not (trend := search.trend(part, goal.box)):
                return None
            sign *= trend ** abs(n)
            # A denominator is not 0, because f is smooth.
            needed.append(goal.about(part * trend, goal.strict and n > 0))
    if sign < 0 or (steps := search.prove_all(needed, depth)) is None:
        return None
    return Step("{}: it equals {}.", goal, factored(scale, parts), after=notable(steps))


def _is_open_map(term: Term) -> bool:
    """Whether a smooth term certainly has no local extremum, so stays inside its enclosure."""
    if term.op in ("exp", "log", "atan", "erfc"):
        return _is_open_map(term.args[0])
    moving = [(arg, q) for arg, q in zip(term.args, term.weights, strict=False) if arg.names]
    if term.op == "add":
        apart = sum(len(arg.names) for arg, _ in moving) == len(term.names)
        return apart and any(_is_open_map(arg) for arg, _ in moving)
    if term.op == "mul" and len(term.args) == len(moving) == 1:
        return not is_even(moving[0][1]) and _is_open_map(moving[0][0])
    return term.op == "var"


def _bounds(search: Search, goal: Goal, kernel: Term) -> tuple[fmpq | None, fmpq | None]:
    if kernel.op == "var":
        span = goal.box[kernel.label]
        return span.low and beside(span.low, -1), span.high and beside(span.high, 1)
    low, high = (
        rational(x) if arb.is_finite(x) else None for x in search.enclose(kernel, goal.box)
    )
    return low, high


def _onto_orthant(p: fmpq_mpoly, i: int, low: fmpq | None, high: fmpq | None) -> fmpq_mpoly:
    """A polynomial that has on t > 0 the signs that p has between the bounds of generator i."""
    context = p.context()
    generators = list(context.gens())
    t = generators[i]

    def put(q: fmpq_mpoly, image: fmpq_mpoly) -> fmpq_mpoly:
        return q.compose(*generators[:i], image, *generators[i + 1 :])

    if low is None or high is None:
        return put(p, high - t if low is None else low + t)
    p, degree = put(p, low + (high - low) * t), p.degrees()[i]
    mirrored = {(*m[:i], degree - m[i], *m[i + 1 :]): c for m, c in p.terms()}
    return put(context.from_dict(mirrored), 1 + t)


def by_coefficients(search: Search, goal: Goal, depth: int) -> Step | None:
    """A polynomial whose Bernstein coefficients, over the ranges of its kernels, are all >= 0."""
    ring = Ring(goal.f)
    p, bottom = ring.quotient(goal.f)
    degrees = p.degrees()
    if not bottom.is_constant() or p.is_zero() or prod(d + 1 for d in degrees) > _MAX_COEFFICIENTS:
        return None
    p /= bottom
    for i, kernel in enumerate(ring.kernels):
        if degrees[i]:
            bounds = _bounds(search, goal, kernel)
            bits = [end.height_bits() for end in bounds if end is not None]
            if not bits or max(bits) * degrees[i] > _MAX_SHIFT_BITS:
                return None
            if goal.strict and not _is_open_map(kernel):
                return None
            p = _onto_orthant(p, i, *bounds)
    if any(c < 0 for c in p.coeffs()):
        return None
    sentence = (
        "{}: in the distances of {} from the ends of their ranges, no coefficient is negative."
    )
    used = [kernel for kernel, d in zip(ring.kernels, degrees, strict=False) if d]
    return Step(sentence, goal, ", ".join(map(str, used)), routine=max(degrees) <= 1)


def _groupings(f: Term) -> Iterator[list[Term]]:
    yield [term * q for term, q in f.summands()]
    choices = [lambda base, q: bool(base.names) and (q.q != 1 or base.op not in ("var", "add"))]
    choices.append(lambda base, q: bool(base.names) and base.op == "exp")
    for name in sorted(f.names):
        choices.append(lambda base, q, name=name: name in base.names)  # type: ignore[misc]
    for chosen in choices:
        yield [key * part for key, part in collect(f, chosen).items()]


def by_parts(search: Search, goal: Goal, depth: int) -> Step | None:
    """A sum of parts that are each at least 0. For a strict goal, one of them is positive."""
    for parts in _groupings(goal.f):
        if len(parts) < 2:
            continue
        steps = search.prove_all((goal.about(part, False) for part in parts), depth - 1)
        if steps is not None and goal.strict:
            positive = next(
                filter(None, (search.prove(goal.about(p), depth - 1) for p in parts)), None
            )
            steps = positive and [*steps, positive]
        if steps:
            return Step("{}: it is a sum of {} such parts.", goal, len(parts), after=notable(steps))
    return None


def _opposed(search: Search, goal: Goal, a: Term, b: Term) -> tuple[Term, Term] | None:
    """(p, n) with a + b = p - n, where p looks positive."""
    if a is not ZERO and b is not ZERO:
        for p, n in ((a, -b), (b, -a)):
            if search.trend(p, goal.box) == 1:
                return p, n
    return None


def _splits(search: Search, goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The summands that look positive, and the rest."""
    summands = goal.f.summands()
    a = total((term, q) for term, q in summands if search.trend(term * q, goal.box) == 1)
    yield a, goal.f - a


def by_squaring(search: Search, goal: Goal, depth: int) -> Step | None:
    """p >= n follows from p >= 0 and p² >= n²."""
    roots = [(root, root_split(goal.f, root)) for root in kernels(goal.f)]
    pairs = [(pair[0], pair[1] * root) for root, pair in roots if pair]
    for pair in [*_splits(search, goal), *pairs[:2]] if pairs else []:
        if opposed := _opposed(search, goal, *pair):
            p, n = opposed
            if steps := search.prove_all(
                [goal.about(p, False), goal.about(p**2 - n**2)], depth - 1
            ):
                return Step("{}: compare the squares of {} and {}.", goal, p, n, after=steps)
    return None


def by_logarithms(search: Search, goal: Goal, depth: int) -> Step | None:
    """p >= n follows from log p >= log n, if both are positive."""
    if not any(k.op == "exp" or (k.op == "mul" and k.weights[0].q > 2) for k in kernels(goal.f)):
        return None
    for pair in filter(None, [exponential_split(goal.f), *_splits(search, goal)]):
        if opposed := _opposed(search, goal, *pair):
            p, n = opposed
            goals = [goal.about(p, True), goal.about(n, True)]
            if not all(map(search.is_plausible, goals)):
                continue
            if steps := search.prove_all([*goals, goal.about(log(p) - log(n))], depth - 1):
                sentence = "{}: compare the logarithms of {} and {}."
                return Step(sentence, goal, p, n, after=[*notable(steps[:2]), steps[2]])
    return None

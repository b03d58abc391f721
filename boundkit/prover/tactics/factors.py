"""Algebra: factors, sums of parts that each have a sign, squares and logarithms."""

from collections.abc import Iterator

from ...checker.algebra.functions import HALF
from ...checker.algebra.polynomials import collect, expand, expanded, factor, root_split
from ...checker.algebra.terms import ONE, ZERO, Term, total
from ...checker.goals import Goal, Step
from ...checker.rules.algebra import factors, logarithms, squares, summands
from ..search import Attempts, Search
from ..shapes import exponential_split, kernels

_POWERS = ("exp", "pow", "gamma")
_PLAIN = ("var", "add", "mul", "log", "abs")


def by_factors(search: Search, goal: Goal, depth: int) -> Step | None:
    """Each factor has a sign. An even power needs none, unless the goal is strict."""
    scale, parts = factor(goal.f)
    if len(parts) == 1 and parts[0][1] == 1 and parts[0][0].names == goal.f.names:
        return None
    for part, n in parts:
        if n % 2 or (goal.strict and n > 0):
            if not (trend := search.trend(part, goal.box)):
                return None
            scale *= trend ** abs(n)
    return None if scale < 0 else search.by(factors, goal, depth)


def by_plain_factors(search: Search, goal: Goal, depth: int) -> Step | None:
    """The same, as a first try: unless it separates variables, it can spoil a deeper search."""
    unsettled = [part for part, _ in factor(goal.f)[1] if not goal.box.sign(part)]
    is_split = all(part.names < goal.f.names for part in unsettled)
    return by_factors(search, goal, depth if is_split else 0)


def _groupings(f: Term) -> Iterator[list[Term]]:
    yield [term * q for term, q in f.summands()]
    tails = [term * q for term, q in f.summands() if q < 0 and term.op == "exp"]
    if len(tails) > 1:  # as in a union bound, each gets an equal share of the rest
        yield [tail + (f - sum(tails)) / len(tails) for tail in tails]
    f = expanded(f)
    choices = [lambda base, q: bool(base.names) and (q.q != 1 or base.op not in ("var", "add"))]
    choices.append(lambda base, q: bool(base.names) and base.op == "exp")
    for name in sorted(f.names):
        choices.append(lambda base, q, name=name: name in base.names)  # type: ignore[misc]
    for chosen in choices:
        yield [key * part for key, part in collect(f, chosen).items()]


def by_parts(search: Search, goal: Goal, depth: int) -> Step | None:
    """A sum of parts that are each at least 0. For a strict goal, one of them is positive."""
    for parts in _groupings(goal.f):
        weak = (goal.about(part, False) for part in parts)
        if len(parts) < 2 or search.prove_all(weak, depth - 1) is None:
            continue
        for i, first in enumerate(parts):
            if search.prove(goal.about(first), depth - 1):
                others = (*parts[:i], *parts[i + 1 :])
                return search.by(summands, goal, depth - 1, first=first, others=others)
    return None


def _opposed(search: Search, goal: Goal, a: Term, b: Term) -> tuple[Term, Term] | None:
    """(p, n) with a + b = p - n, where p looks positive."""
    if a is not ZERO and b is not ZERO:
        for p, n in ((a, -b), (b, -a)):
            if search.trend(p, goal.box) == 1:
                return p, n
    return None


def _split(search: Search, goal: Goal) -> tuple[Term, Term]:
    """The summands that look positive, and the rest."""
    a = total((term, q) for term, q in goal.f.summands() if search.trend(term * q, goal.box) == 1)
    return a, goal.f - a


def by_squaring(search: Search, goal: Goal, depth: int) -> Step | None:
    """p >= n follows from p >= 0 and p² >= n²."""
    f = expand(expanded(goal.f))
    roots = [(root, root_split(f, root)) for root in kernels(f)]
    pairs = [(pair[0], pair[1] * root) for root, pair in roots if pair]
    # In one variable there is no depth to stop at, so each squaring must remove a root.
    rational = collect(f, lambda base, q: q.q == 2 and bool(base.names)).get(ONE, ZERO)
    others = [(rational, f - rational), _split(search, goal)] if pairs and depth else []
    for pair in dict.fromkeys([*others, *pairs[: 1 + bool(depth)]]):
        if step := _compare_squares(search, goal, pair, depth - 1):
            return step
    return None


def by_outer_root(search: Search, goal: Goal, depth: int) -> Step | None:
    """Square away the root of a divergence. Its radicand touches 0, so f need not be smooth."""
    for root in kernels(goal.f):
        if len(root.names) > 1 and root.weights == (HALF,) and any(map(kernels, root.parts)):
            pair = None if goal.box.sign(root.args[0]) else root_split(goal.f, root)
            return pair and _compare_squares(search, goal, (pair[0], pair[1] * root), depth)
    return None


def _compare_squares(
    search: Search, goal: Goal, pair: tuple[Term, Term], depth: int
) -> Step | None:
    if opposed := _opposed(search, goal, *pair):
        p, n = opposed
        partly = search.trend(n, goal.box) is None
        partly = partly and not search.is_plausible(goal.about(p**2 - n**2))
        if search.is_plausible(goal.about(p**2 - n**2)) or partly:
            return search.by(squares, goal, depth, p=p, n=n, partly=partly)
    return None


def by_inverting(search: Search, goal: Goal, depth: int) -> Attempts:
    """Take logarithms of powers, or square a lone root. That simplifies, so it costs no depth."""
    f, parts = goal.f, goal.f.summands()
    bases = {t * q: {u: k for u, k in t.factors() if u.names} for t, q in parts}
    inner = (n for own in bases.values() for u in own if u.op not in _POWERS for n in u.nodes)
    if any(n.names and n.op not in _PLAIN for n in inner):
        return
    powers = [part for part, own in bases.items() if any(u.op in _POWERS for u in own)]
    roots = [part for part, own in bases.items() if any(k.q == 2 for k in own.values())]
    part = next(iter(powers + roots), ZERO)
    if opposed := _opposed(search, goal, part, f - part):
        p, n = opposed
        is_lone = len(powers) == 1 and any(node.op in ("log", "pow") for node in part.nodes)
        if powers and (is_lone or len(parts) == 2 <= len(goal.names)):
            yield from search.trying(logarithms, goal, depth, p=p, n=n)
        elif len(roots) == 1 and goal.given and not powers:
            partly = not search.is_plausible(goal.about(p**2 - n**2))
            yield from search.trying(squares, goal, depth, p=p, n=n, partly=partly)


def by_logarithms(search: Search, goal: Goal, depth: int) -> Step | None:
    """p >= n follows from log p >= log n, if both are positive."""
    f = expanded(goal.f)
    if not any(k.op == "exp" or (k.op == "mul" and k.weights[0].q > 2) for k in kernels(f)):
        return None
    for pair in filter(None, [exponential_split(f), _split(search, goal)]):
        if opposed := _opposed(search, goal, *pair):
            p, n = opposed
            goals = [goal.about(p, True), goal.about(n, True)]
            if not all(map(search.is_plausible, goals)):
                continue
            if step := search.by(logarithms, goal, depth - 1, p=p, n=n):
                return step
    return None

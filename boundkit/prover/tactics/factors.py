"""Algebra: factors, sums of parts that each have a sign, squares and logarithms."""

from collections.abc import Iterator
from dataclasses import replace

from ..algebra.functions import HALF, log
from ..algebra.polynomials import expanded, factor, factored
from ..algebra.shapes import collect, exponential_split, kernels, root_split
from ..algebra.terms import ONE, ZERO, Term, total
from ..goals import NONNEGATIVE, Condition, Goal
from ..search import Search
from ..steps import Step, notable


def by_factors(search: Search, goal: Goal, depth: int) -> Step | None:
    """Each factor has a sign. An even power needs none, unless the goal is strict."""
    scale, parts = factor(goal.f)
    if not scale:
        return None if goal.strict else Step("{}: it is identically 0.", goal)
    if len(parts) == 1 and parts[0][1] == 1 and parts[0][0].names == goal.f.names:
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


def by_plain_factors(search: Search, goal: Goal, depth: int) -> Step | None:
    """The same, as a first try: clearing a denominator can spoil a deeper search."""
    return by_factors(search, goal, 0)


def _groupings(f: Term) -> Iterator[list[Term]]:
    yield [term * q for term, q in f.summands()]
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
        if len(parts) < 2:
            continue
        steps = search.prove_all((goal.about(part, False) for part in parts), depth - 1)
        if steps is not None and goal.strict:
            proofs = (search.prove(goal.about(part), depth - 1) for part in parts)
            steps = [*steps, positive] if (positive := next(filter(None, proofs), None)) else None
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


def _split(search: Search, goal: Goal) -> tuple[Term, Term]:
    """The summands that look positive, and the rest."""
    a = total((term, q) for term, q in goal.f.summands() if search.trend(term * q, goal.box) == 1)
    return a, goal.f - a


def by_squaring(search: Search, goal: Goal, depth: int) -> Step | None:
    """p >= n follows from p >= 0 and p² >= n²."""
    f = expanded(goal.f)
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
            pair = root_split(goal.f, root)
            return pair and _compare_squares(search, goal, (pair[0], pair[1] * root), depth)
    return None


def _compare_squares(
    search: Search, goal: Goal, pair: tuple[Term, Term], depth: int
) -> Step | None:
    if opposed := _opposed(search, goal, *pair):
        p, n = opposed
        squares = goal.about(p**2 - n**2)
        if search.trend(n, goal.box) is None and not search.is_plausible(squares):
            squares = replace(squares, given=(Condition(n, NONNEGATIVE),))  # elsewhere p >= 0 > n
        if steps := search.prove_all([goal.about(p, False), squares], depth):
            return Step("{}: compare the squares of {} and {}.", goal, p, n, after=steps)
    return None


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
            if steps := search.prove_all([*goals, goal.about(log(p) - log(n))], depth - 1):
                sentence = "{}: compare the logarithms of {} and {}."
                return Step(sentence, goal, p, n, after=[*notable(steps[:2]), steps[2]])
    return None

"""Calculus in one variable at a time: the infimum is a limit at an end of that variable's range."""

from collections.abc import Iterator
from contextlib import suppress

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import substitute
from ...checker.algebra.polynomials import expanded, factor
from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.analysis.enclosures import ball_sign, value
from ...checker.budget import StuckError
from ...checker.goals import Goal, Span, Step
from ...checker.rules.calculus import concave, convex, divided, monotone
from ..search import Search
from ..shapes import divisors, roots


def _quotients(search: Search, goal: Goal) -> Iterator[tuple[str, Term, Term]]:
    """(name, d, f/d) for terms d that look positive, and may simplify the derivative in `name`."""
    for name in goal.box.names:
        yield name, ONE, goal.f
    for name in goal.box.names:
        x = variable(name)
        for divisor in [*divisors(expanded(goal.f), name)[:3], x, x**2]:
            if name in divisor.names and (trend := search.trend(divisor, goal.box)):
                divisor *= trend
                yield name, divisor, divided(goal.f, divisor)


def by_monotonicity(search: Search, goal: Goal, depth: int) -> Step | None:
    """A monotone function is at least its limit at the end from which it rises."""
    for name, divisor, g in _quotients(search, goal):
        try:
            if (trend := search.trend(derivative(g, name), goal.box)) is None:
                continue
        except StuckError:
            continue
        # A strict goal needs a positive limit, or else a derivative that is never 0.
        for strictly in dict.fromkeys([False, goal.strict]):
            witness = {"name": name, "divisor": divisor, "inward": trend or 1, "strictly": strictly}
            if step := search.by(monotone, goal, depth - 1, **witness):
                return step
    return None


def _turning_factors(search: Search, goal: Goal, slope: Term) -> Iterator[tuple[Term | None, Term]]:
    """(part, a term that looks to have the sign of `slope`), as in the rules' `slope_factor`."""
    yield None, slope
    scale, parts = factor(slope)
    trends = [search.trend(part, goal.box) for part, _ in parts]
    if len(parts) > 1 and trends.count(None) == 1 and 0 not in trends:
        turning, power = parts[trends.index(None)]
        for (_, n), trend in zip(parts, trends, strict=True):
            scale *= (trend or 1) ** abs(n)
        if power == 1:
            yield turning, turning * scale


def by_concavity(search: Search, goal: Goal, depth: int) -> Step | None:
    """A function whose slope can only turn from + to - is at least the lesser of its two limits."""
    for name in goal.box.names:
        with suppress(StuckError):
            for part, turning in _turning_factors(search, goal, derivative(goal.f, name)):
                if not search.is_plausible(goal.about(-derivative(turning, name))):
                    continue
                for strictly in dict.fromkeys([False, goal.strict]):
                    witness = {"name": name, "part": part, "strictly": strictly}
                    if step := search.by(concave, goal, depth - 1, **witness):
                        return step
    return None


def vanishes_on(search: Search, goal: Goal, f: Term, name: str, r: Term) -> bool:
    """Whether f looks to be 0 on a surface."""
    points = search.samples(goal.box)[:4]
    values = [value(f, {**point, name: value(r, point)}) for point in points]
    return all(x.is_finite() and not ball_sign(x) for x in values)


def plain_places(goal: Goal, name: str) -> list[Term]:
    """The values of a variable at which the two sides of a claim most often touch."""
    others = [variable(other) * s for other in goal.box.names if other != name for s in (1, -1)]
    return [ZERO, ONE, ONE / 2, -ONE, *others]


def _widenings(span: Span) -> list[Span]:
    """The range, and larger ones. A turning point may lie outside the range."""
    wider = [Span(span.name, span.low, None), Span(span.name, None, span.high)]
    wider += [Span(span.name, ZERO, None), Span(span.name, None, None)]
    return list(dict.fromkeys([span, *wider]))


def _least_at(search: Search, goal: Goal, name: str, r: Term, depth: int) -> Step | None:
    """Prove a goal whose slope in `name` should turn from - to + at r."""
    r = search.smooth(r, goal.box.changed(name), depth)
    inside = [goal.about(gap, True) for gap in goal.box[name].gaps(r)]
    least = goal.about(substitute(goal.f, {name: r}))
    if not all(map(search.is_plausible, [least, *inside])):
        return None
    if search.prove_all(inside, depth) is None:
        return None
    for part, turning in reversed(list(_turning_factors(search, goal, derivative(goal.f, name)))):
        is_convex = search.is_plausible(goal.about(derivative(turning, name)))
        if is_convex and (step := search.by(convex, goal, depth, name=name, r=r, part=part)):
            return step
    return None


def by_turning_point(search: Search, goal: Goal, depth: int) -> Step | None:
    """A function whose slope turns from - to + at an exact place is least there."""
    for name in goal.box.names:
        slope, span = derivative(goal.f, name), goal.box[name]
        if search.trend(slope, goal.box) is not None:
            continue
        guesses = [r for r in plain_places(goal, name) if vanishes_on(search, goal, slope, name, r)]
        for r in list(dict.fromkeys(guesses + roots(slope, name)))[:4]:
            for wide in _widenings(span):
                if wide.low is ZERO and search.prove(goal.about(variable(name), True), 0) is None:
                    continue
                larger = Goal(goal.f, goal.box.changed(name, wide), goal.strict)
                try:
                    step = _least_at(search, larger, name, r, depth - 1)
                except StuckError:
                    continue
                search.suspects.append((name, r))
                if step:
                    return step
    return None

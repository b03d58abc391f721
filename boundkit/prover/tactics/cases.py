"""Goals that are not smooth on their box: conditions, and the kinks of abs, min, max and roots."""

from dataclasses import replace
from itertools import islice

from ...checker.algebra import functions
from ...checker.algebra.functions import branches
from ...checker.algebra.polynomials import is_zero
from ...checker.algebra.terms import Term, variable
from ...checker.analysis.smoothing import ObstacleError
from ...checker.goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Goal, Step
from ...checker.rules.cases import either, greater, signs_of, vacuous
from ...checker.rules.ties import solved
from ..domains import Cover
from ..search import Attempts, Search
from . import ties
from .cuts import along, by_cut
from .factors import by_inverting
from .integers import by_rounding
from .line import along_line
from .renaming import by_period
from .subdivide import by_subdivision

_CUTS_TRIED = 2
_FIRST = (VANISHING, POSITIVE, NONNEGATIVE, NONZERO)


def _cut_along(search: Search, goal: Goal, depth: int, switches: list[Term]) -> Step | None:
    places = (place for g in switches for place in along(search, goal.box, g))
    for place in islice(places, 1 if len(goal.box.ranges) == 1 else _CUTS_TRIED + search.effort):
        if step := by_cut(search, goal, depth, *place):
            return step
    return None


def under_conditions(search: Search, goal: Goal, depth: int) -> Step | None:
    """Drop the conditions that say nothing. For the rest, a deeper search makes more attempts."""
    kept, switches, inner = [], [], depth - 1 if goal.box.is_open else 0
    for condition in sorted(dict.fromkeys(goal.given), key=lambda c: _FIRST.index(c.signs)):
        use = search.inquiry(inner)
        try:
            signs = signs_of(use, goal.box, condition)
            if not signs & condition.signs:
                return use.step(vacuous, goal, {"condition": condition}, ())
            if signs <= condition.signs:
                continue
            switches.append(search.smooth(condition.term, goal.box, inner))
        except ObstacleError as obstacle:
            switches.append(obstacle.switch)
        kept.append(condition)
    if len(kept) < len(goal.given):
        return search.prove(replace(goal, given=tuple(kept)), depth)
    if not goal.box.ranges:
        return None
    count = 1 + depth if len(goal.box.ranges) > 1 else None
    return next(filter(None, islice(_attempts(search, goal, depth, switches), count)), None)


def _attempts(search: Search, goal: Goal, depth: int, switches: list[Term]) -> Attempts:
    yield from ties.by_dropping(search, goal, depth)
    if witness := ties.definition(goal) or ties.order(goal):
        for step in search.trying(solved, goal, depth, **witness):
            yield step
            if depth < 2 or witness["condition"].signs == VANISHING:
                return
    for tactic in (ties.by_multiple, by_inverting, ties.by_slack, by_rounding):
        yield from tactic(search, goal, depth)
    if narrowed := list(ties.by_narrowing(search, goal, depth)):
        yield from narrowed
    elif not goal.box.is_open:
        yield Cover(search, goal, depth).by_ranges(goal)
    else:
        yield from ties.by_rising(search, goal, depth)
        if search.cuts < 2 + 2 * depth or len(goal.box.ranges) == 1:
            yield _cut_along(search, goal, depth, switches)
        yield search.prove(replace(goal, given=()), depth) or by_subdivision(search, goal, depth)


def _by_branches(search: Search, goal: Goal, depth: int, node: Term) -> Step | None:
    """abs or max equals one of two terms. If f is that node plus a rest, either one will do."""
    for branch in branches(node):
        if step := search.by(greater, goal, depth, kernel=node, branch=branch):
            return step
    return search.by(either, goal, depth, kernel=node)


def around_obstacle(search: Search, goal: Goal, depth: int, obstacle: ObstacleError) -> Step | None:
    """Cut along the place where a term stops being smooth, or cover all that it can equal."""
    node, is_line = obstacle.node, len(goal.box.ranges) == 1
    if node.op == "abs" and is_zero(goal.f - functions.replace(goal.f, {node: -node})):
        return search.by(either, goal, depth, kernel=node)  # only its square occurs
    if branches(node) and (step := _by_branches(search, goal, depth - 1, node)):
        return step
    is_negative_power = node.op == "pow" and search.trend(node.args[0], goal.box) == -1
    if is_negative_power and (step := _by_branches(search, goal, depth, node)):
        return step
    if step := by_period(search, goal, depth):
        return step
    if node.op == "floor" and (step := next(filter(None, by_rounding(search, goal, depth)), None)):
        return step
    if step := _cut_along(search, goal, depth, [obstacle.switch]):
        return step
    if is_line:
        return along_line(search, goal, depth)
    zeros = [variable(name) for name in sorted(obstacle.switch.names)]
    return _cut_along(search, goal, depth, zeros) or by_subdivision(search, goal, depth)

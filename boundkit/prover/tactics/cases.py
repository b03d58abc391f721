"""Goals that are not smooth on their box: conditions, and the kinks of abs, min, max and roots."""

from dataclasses import replace
from itertools import islice

from ..algebra import functions
from ..algebra.smoothing import ObstacleError
from ..algebra.terms import ONE, ZERO, Term, number, variable
from ..goals import Box, Condition, Goal, Range
from ..search import Search
from ..steps import Step, notable
from .cuts import along, cut
from .line import along_line
from .renaming import by_period
from .subdivide import by_subdivision, possible_signs

_CUTS_TRIED = 2


def _cut_along(search: Search, goal: Goal, depth: int, switches: list[Term]) -> Step | None:
    places = (place for g in switches for place in along(search, goal.box, g))
    for place in islice(places, 1 if len(goal.box.ranges) == 1 else _CUTS_TRIED + search.effort):
        if step := cut(search, goal, depth, *place):
            return step
    return None


def _signs(
    search: Search, box: Box, condition: Condition, depth: int, steps: list[Step]
) -> tuple[set[int], Term]:
    """The signs that a condition's term may have, and the term whose zeros would settle more."""
    signs = possible_signs(box.enclose(condition.term))
    if signs <= condition.signs or not signs & condition.signs:
        return signs, condition.term
    try:
        g = search.smooth(condition.term, box, depth, steps)
    except ObstacleError as obstacle:
        return signs, obstacle.switch
    if (sign := search.sign(g, box, True, depth, steps)) is not None:
        return {sign}, g
    if (sign := search.sign(g, box, False, depth, steps)) is not None:
        return {sign, 0}, g
    return signs, g


def under_conditions(search: Search, goal: Goal, depth: int) -> Step | None:
    """Cut the box until each condition is settled. To drop a condition is always safe."""
    kept, switches = [], []
    for condition in goal.given:
        steps: list[Step] = []
        signs, switch = _signs(search, goal.box, condition, depth - 1, steps)
        if not signs & condition.signs:
            sentence = "{}: no point here has {}."
            return Step(sentence, goal, condition, after=notable(steps))
        if not signs <= condition.signs:
            kept.append(condition)
            switches.append(switch)
    if len(kept) < len(goal.given):
        return search.prove(replace(goal, given=tuple(kept)), depth)
    if not goal.box.ranges:
        return None
    return (
        search.prove(replace(goal, given=()), depth - 1)
        or _cut_along(search, goal, depth, switches)
        or search.prove(replace(goal, given=()), depth)
        or by_subdivision(search, goal, depth)
    )


def _branches(node: Term) -> list[Term]:
    if node.op == "pow":  # a negative base has an integer exponent
        size = functions.power(functions.absolute(node.args[0]), node.args[1])
        return [size, -size]
    return functions.branches(node)


def _by_branches(search: Search, goal: Goal, depth: int, node: Term) -> Step | None:
    """abs or max equals one of two terms. If f is that node plus a rest, either one will do."""
    goals = [goal.about(functions.replace(goal.f, {node: b})) for b in _branches(node)]
    weight = dict(goal.f.summands()).get(node, 0)
    if node.op != "pow" and weight > 0 and node not in (goal.f - node * weight).nodes:
        for one in goals:
            if step := search.prove(one, depth):
                return Step("{}: {} is at least either branch.", goal, node, after=[step])
    steps = search.prove_all(goals, depth)
    sentence = "{}: it holds with either branch of {}."
    return Step(sentence, goal, node, after=steps) if steps else None


def _by_fraction(search: Search, goal: Goal, depth: int, node: Term) -> Step | None:
    """floor(u) is u, or u - t with t in (0, 1)."""
    t = variable(goal.box.fresh("t"))
    wider = Box((*goal.box.ranges, Range(t.label, ZERO, ONE)))
    goals = [
        Goal(functions.replace(goal.f, {node: node.args[0] - part}), wider, goal.strict)
        for part in (number(0), t)
    ]
    steps = search.prove_all(goals, depth + 2)
    sentence = "{}: {} falls short of its operand by 0, or by some {} in (0, 1)."
    return Step(sentence, goal, node, t, after=steps) if steps else None


def around_obstacle(search: Search, goal: Goal, depth: int, obstacle: ObstacleError) -> Step | None:
    """Cut along the place where a term stops being smooth, or cover all that it can equal."""
    node, is_line = obstacle.node, len(goal.box.ranges) == 1
    if functions.branches(node) and (step := _by_branches(search, goal, depth - 1, node)):
        return step
    is_negative_power = node.op == "pow" and search.trend(node.args[0], goal.box) == -1
    if is_negative_power and (step := _by_branches(search, goal, depth, node)):
        return step
    if step := by_period(search, goal, depth):
        return step
    if node.op == "floor" and (step := _by_fraction(search, goal, depth, node)):
        return step
    if step := _cut_along(search, goal, depth, [obstacle.switch]):
        return step
    if is_line:
        return along_line(search, goal, depth)
    if functions.branches(node) and (step := _by_branches(search, goal, depth, node)):
        return step
    zeros = [variable(name) for name in sorted(obstacle.switch.names)]
    return _cut_along(search, goal, depth, zeros) or by_subdivision(search, goal, depth)

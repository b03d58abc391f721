"""Branch and bound in several variables. What stays open goes back to the other tactics."""

from collections import deque
from contextlib import suppress
from dataclasses import replace

from flint import arb, fmpq

from ...numerics.intervals import INF, Interval, ends, multiply
from ..algebra.calculus import derivative
from ..algebra.terms import Term, number
from ..analysis.enclosures import ball_sign, enclose, value
from ..analysis.rationals import middle, simplest
from ..analysis.signs import constant_sign
from ..budget import StuckError
from ..goals import Box, Goal, Range
from ..search import Search
from ..steps import Step

Side = tuple[fmpq | None, fmpq | None]
Cell = dict[str, Side]
_CELLS = 60


def possible_signs(x: Interval) -> set[int]:
    """The signs of the numbers in a range."""
    tests = {-1: x[0] < 0, 0: x[0] <= 0 <= x[1], 1: x[1] > 0}
    return {sign for sign, occurs in tests.items() if occurs}


def _interval(side: Side) -> Interval:
    low, high = side
    return -INF if low is None else ends(arb(low))[0], INF if high is None else ends(arb(high))[1]


def _centre(side: Side) -> fmpq:
    low, high = side
    if low is None:
        return fmpq(0) if high is None else -_centre((-high, None))
    if high is None:
        return fmpq(0) if low < 0 else max(fmpq(1), 4 * low)
    return middle(low, high)


def _spread(side: Side, whole: Side) -> fmpq:
    """The share of its range that a side takes up."""

    def squashed(x: fmpq | None, infinite: int) -> fmpq:
        return fmpq(infinite) if x is None else x / (4 + abs(x))

    if None not in whole and side[0] is not None and side[1] is not None:
        return (side[1] - side[0]) / (whole[1] - whole[0])  # type: ignore[operator]
    return squashed(side[1], 1) - squashed(side[0], -1)


def _mean_value_bound(f: Term, slopes: dict[str, Term], cell: Cell) -> arb:
    """A lower bound from the gradient, taken about the low corner in each monotone direction.

    f is smooth on the open box only. Where it is defined on the boundary, it is continuous.
    """
    box = {name: _interval(side) for name, side in cell.items()}
    centre, change = {}, arb(0)
    for name, slope in slopes.items():
        gradient, (low, high) = enclose(slope, box), cell[name]
        at = low if gradient[0] >= 0 else high if gradient[1] <= 0 else _centre(cell[name])
        if at is None:
            return -INF
        centre[name] = arb(at)
        reach = (None if low is None else low - at, None if high is None else high - at)
        change += multiply(gradient, _interval(reach))[0]
    return ends(value(f, centre) + change)[0]


def _slopes(search: Search, goal: Goal) -> dict[str, Term]:
    """The gradient, if f is smooth as it stands, on a box whose ends are rational."""
    if any(n.op == "pow" or (n.function and not n.function.derivative) for n in goal.f.nodes):
        return {}
    all_ends = [end for span in goal.box.ranges for end in (span.low, span.high) if end]
    with suppress(StuckError):
        is_smooth = search.smooth(goal.f, goal.box, 0, []) is goal.f
        if is_smooth and all(end.op == "num" for end in all_ends):
            return {name: derivative(goal.f, name) for name in sorted(goal.f.names)}
    return {}


def _is_cleared(goal: Goal, slopes: dict[str, Term], cell: Cell) -> bool:
    box = {name: _interval(side) for name, side in cell.items()}
    if any(not possible_signs(enclose(c.term, box)) & c.signs for c in goal.given):
        return True
    least = enclose(goal.f, box)[0]
    if not least > 0 and slopes:
        least = max(least, _mean_value_bound(goal.f, slopes, cell))
    return bool(least > 0 or (least >= 0 and not goal.strict))


def _hull(span: Range, sides: list[Side]) -> Range:
    """An open range that holds the closed sides, as far as they lie in `span`."""
    margin = min((b - a for a, b in sides if a is not None and b is not None), default=fmpq(1)) / 2
    for inward in (1, -1):  # the upper end is the lower end of the mirror image
        lows = [end * inward for side in sides if (end := side[inward < 0]) is not None]
        if len(lows) == len(sides):
            new = number(simplest(min(lows) - margin, min(lows) - margin / 2) * inward)
            if (old := span.end(inward)) is None or constant_sign(new - old) == inward:
                span = span.with_end(inward, new)
    return span


def _subdivide(search: Search, goal: Goal) -> tuple[int, Box | None]:
    """The number of closed cells that were cleared, and the hull of the rest, if there are any."""
    whole: Cell = {span.name: span.rational_ends(-1) for span in goal.box.ranges}
    slopes, todo, cleared = _slopes(search, goal), deque([whole]), 0
    allowed = _CELLS << (3 * search.effort)
    for tried in range(16 * allowed):
        # Where the two sides touch along a line, the open cells multiply, and work is wasted.
        if not todo or (tried > allowed and len(todo) > min(allowed, tried / 6)):
            break
        cell = todo.popleft()
        if _is_cleared(goal, slopes, cell):
            cleared += 1
            continue
        centre = {name: _centre(side) for name, side in cell.items()}
        point = {name: arb(x) for name, x in centre.items()}
        holds = all(ball_sign(value(c.term, point)) in c.signs for c in goal.given)
        sign = ball_sign(height := value(goal.f, point))
        if holds and not sign and height.is_finite():
            allowed = min(allowed, 2 * _CELLS)  # the sides touch here, so bisection cannot finish
        if holds and sign == -1:
            search.suspects += [(name, number(x)) for name, x in centre.items()]
            return cleared, goal.box
        name = max(cell, key=lambda name: _spread(cell[name], whole[name]))
        low, high = cell[name]
        todo += [{**cell, name: (low, centre[name])}, {**cell, name: (centre[name], high)}]
        if _spread(cell[name], whole[name]) < fmpq(1, 1 << (12 << search.effort)):
            break
    if not todo:
        return cleared, None
    return cleared, Box(tuple(_hull(s, [cell[s.name] for cell in todo]) for s in goal.box.ranges))


def by_subdivision(search: Search, goal: Goal, depth: int) -> Step | None:
    """Clear closed cells that cover the box. The hull of those that remain is a smaller goal."""
    if (key := (goal, search.effort)) not in search.subdivisions:
        search.subdivisions[key] = _subdivide(search, goal)
    cleared, hull = search.subdivisions[key]
    sentence = "{}: branch and bound settles {} boxes"
    if hull is None:
        return Step(sentence + ".", goal, cleared)
    if hull == goal.box or search.cuts >= 4:
        return None
    search.cuts += 2
    try:
        step = search.prove(replace(goal, box=hull), depth - 1)
    finally:
        search.cuts -= 2
    return step and Step(sentence + ", and leaves {}.", goal, cleared, hull, after=[step])

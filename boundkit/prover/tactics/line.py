"""Goals in one variable: a germ at each end, Taylor forms between, and a cut at each exact zero."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, ctx, fmpq

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import substitute
from ...checker.algebra.terms import ONE, PI, ZERO, Term, number
from ...checker.analysis.enclosures import ball_sign, value
from ...checker.analysis.rationals import magnitude, middle, rational
from ...checker.analysis.signs import constant_sign
from ...checker.budget import StuckError
from ...checker.goals import Goal, Span, Step
from ...checker.rules.cells import holds_on_piece, pieces
from ..rounding import simplest
from ..search import Search
from ..shapes import roots
from .cuts import by_cut
from .germs import Germ

_PIECES = 600
_COARSE_BITS = 32
Piece = tuple[fmpq, fmpq]


def _inner_point(span: Span) -> fmpq:
    low, high = span.rational_ends(1)
    if low is None:
        return fmpq(0 if high is None else high.floor() - 1)
    if high is None:
        return fmpq(low.ceil() + 1)
    if not low < high:
        raise StuckError
    return simplest((2 * low + high) / 3, (low + 2 * high) / 3)


def _is_inner_zero(goal: Goal, span: Span, r: Term) -> bool:
    x = value(r, {})
    if not x.is_finite() or ball_sign(value(goal.f, {span.name: x})):
        return False
    try:
        inside = all(constant_sign(gap) == 1 for gap in span.gaps(r))
        return inside and constant_sign(substitute(goal.f, {span.name: r})) == 0
    except StuckError:
        return False


def _guesses(f: Term, name: str, piece: Piece) -> Iterator[Term]:
    """Exact numbers near a piece: a rational, a multiple of pi, and the roots of the slope."""
    reach = 256 * (piece[1] - piece[0])
    x = arb(piece[0] - reach).union(arb(piece[1] + reach))

    def near(y: arb) -> Term:
        return number(simplest(rational(y.lower()), rational(y.upper())))

    yield near(x)
    yield near(x / arb.pi()) * PI
    yield from roots(derivative(f, name), name)


def _sweep(search: Search, goal: Goal, todo: list[Piece], points: list[fmpq], bits: int) -> bool:
    """Bisect until `todo` is empty, or ends with a piece that stays open.

    The end of each settled piece joins `points`. A counterexample or too much work gives False.
    """
    [name] = goal.box.names
    for _ in range(_PIECES << (3 * search.effort)):
        if not todo:
            return True
        low, high = todo[-1]
        if holds_on_piece(goal, name, low, high):
            points.append(todo.pop()[1])
            continue
        centre = middle(low, high)
        if ball_sign(value(goal.f, {name: arb(centre)})) == -1:
            search.suspects.append((name, number(centre)))
            return False
        scale = max(abs(low), abs(high), fmpq(int(low <= 0 <= high)))
        if high - low < scale / 2**bits:
            return True
        todo[-1:] = [(centre, high), (low, centre)]
    return False


def along_line(search: Search, goal: Goal, depth: int) -> Step | None:
    """The goal need not be smooth: germs and Taylor forms check that for themselves."""
    [span] = goal.box.ranges
    name = span.name
    for r in (ZERO, ONE):
        if _is_inner_zero(goal, span, r):
            return by_cut(search, goal, depth, name, r)
    inner = _inner_point(span)
    germs = [Germ(name, span.end(inward), inward, inner, search.effort) for inward in (1, -1)]
    steps = []
    for germ in germs:
        found = germ.find(goal.f)
        if found and found[0] < goal.strict:
            search.suspects.append((name, number(germ.edge)))
            return None
        if found:
            steps.append(found[1][0])
        else:
            search.stalled = span.with_end(-germ.inward, number(germ.edge))
    low, high = germs[0].edge, germs[1].edge
    todo, points = [(low, high)], [low]
    for bits in (_COARSE_BITS, ctx.prec - _COARSE_BITS) if len(steps) == 2 else ():
        if not _sweep(search, goal, todo, points, bits) or not todo:
            break
        search.stalled = _around(name, todo[-1])
        with suppress(StuckError):
            for r in _guesses(goal.f, name, todo[-1]):
                if _is_inner_zero(goal, span, r):
                    return by_cut(search, goal, depth, name, r)
    if todo or len(steps) < 2:
        return None
    # The sweep has run the rule piece by piece.
    return search.inquiry(depth).step(pieces, goal, {"points": tuple(points)}, steps)


def _around(name: str, piece: Piece) -> Span:
    """A short decimal range round a piece, for a message."""
    step = fmpq(10) ** (int(0.3 * magnitude(piece[0] or piece[1])) - 6)
    low, high = (piece[0] / step).floor() - 1, (piece[1] / step).ceil() + 1
    return Span(name, number(low * step), number(high * step))

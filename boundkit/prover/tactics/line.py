"""Goals in one variable: a germ at each end, Taylor forms between, and a cut at each exact zero."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, ctx, fmpq

from ...numerics.intervals import ends
from ..algebra.calculus import derivative
from ..algebra.display import exact_text
from ..algebra.functions import HALF, exp, log, substitute
from ..algebra.shapes import roots
from ..algebra.terms import ONE, PI, ZERO, Term, number
from ..analysis.enclosures import ball_sign, enclose, taylor, value
from ..analysis.germs import Germ
from ..analysis.rationals import magnitude, middle, rational, simplest
from ..analysis.signs import constant_sign
from ..budget import StuckError
from ..goals import Goal, Range
from ..search import Search
from ..steps import Step
from .cuts import cut

_ORDER = 10
_PIECES = 600
_COARSE_BITS = 32
Piece = tuple[fmpq, fmpq]


def _inner_point(span: Range) -> fmpq:
    low, high = span.rational_ends(1)
    if low is None:
        return fmpq(0 if high is None else high.floor() - 1)
    if high is None:
        return fmpq(low.ceil() + 1)
    if not low < high:
        raise StuckError
    return simplest((2 * low + high) / 3, (low + 2 * high) / 3)


def _is_inner_zero(goal: Goal, span: Range, r: Term) -> bool:
    x = value(r, {})
    if not x.is_finite() or ball_sign(value(goal.f, {span.name: x})):
        return False
    try:
        inside = all(constant_sign(gap) == 1 for gap in span.gaps(r))
        return inside and constant_sign(substitute(goal.f, {span.name: r})) == 0
    except StuckError:
        return False


def _guesses(f: Term, name: str, piece: Piece) -> Iterator[Term]:
    """Exact numbers near a piece: rationals, multiples of pi, roots, logs and exponentials."""
    reach = 256 * (piece[1] - piece[0])
    x = arb(piece[0] - reach).union(arb(piece[1] + reach))

    def near(y: arb) -> Term:
        return number(simplest(rational(y.lower()), rational(y.upper())))

    yield near(x)
    yield near(x / arb.pi()) * PI
    side = 1 if x > 0 else -1
    if x > 0 or x < 0:
        yield near(x * x) ** HALF * side
        yield exp(near(abs(x).log())) * side
    if abs(x) < 30 and (power := near(x.exp())).value > 0:
        yield log(power)
    yield from roots(derivative(f, name), name)


def _is_cleared(goal: Goal, name: str, low: fmpq, high: fmpq) -> bool:
    """Whether the goal holds on a closed piece, by its range or by a Taylor form."""
    left, right = ends(arb(low))[0], ends(arb(high))[1]
    least = enclose(goal.f, {name: (left, right)})[0]
    if least > 0 or (least >= 0 and not goal.strict):
        return True
    at_centre = taylor(goal.f, name, arb((low + high) / 2), _ORDER)
    if at_centre is None:
        return False
    radius, bound = arb((high - low) / 2), at_centre[0]
    for k in range(1, _ORDER):
        if k % 2 or not at_centre[k] >= 0:
            bound -= at_centre[k].abs_upper() * radius**k
    if not bound > 0 or (over := taylor(goal.f, name, left.union(right), _ORDER + 1)) is None:
        return False
    return bool(bound > over[_ORDER].abs_upper() * radius**_ORDER)


def _sweep(search: Search, goal: Goal, name: str, todo: list[Piece], bits: int) -> int | None:
    """Bisect until `todo` is empty, or ends with a piece that stays open.

    The answer is the number of pieces cleared, or None after a counterexample or too much work.
    """
    cleared = 0
    for _ in range(_PIECES << (3 * search.effort)):
        if not todo:
            return cleared
        low, high = todo[-1]
        if _is_cleared(goal, name, low, high):
            cleared += 1
            todo.pop()
            continue
        centre = middle(low, high)
        if ball_sign(value(goal.f, {name: arb(centre)})) == -1:
            search.suspects.append((name, number(centre)))
            return None
        scale = max(abs(low), abs(high), fmpq(int(low <= 0 <= high)))
        if high - low < scale / 2**bits:
            return cleared
        todo[-1:] = [(centre, high), (low, centre)]
    return None


def along_line(search: Search, goal: Goal, depth: int) -> Step | None:
    """The goal need not be smooth: germs and Taylor forms check that for themselves."""
    [span] = goal.box.ranges
    name = span.name
    for r in (ZERO, ONE):
        if _is_inner_zero(goal, span, r):
            return cut(search, goal, depth, name, r)
    inner = _inner_point(span)
    germs = [Germ(name, span.end(inward), inward, inner, search.effort) for inward in (1, -1)]
    steps = []
    for germ in germs:
        found = germ.find(goal.f)
        if found and found[0] < goal.strict:
            search.suspects.append((name, number(germ.edge)))
            return None
        if found:
            steps.append(Step("For {}:", germ, after=[found[1]]))
        else:
            search.stalled = span.with_end(-germ.inward, number(germ.edge))
    low, high = germs[0].edge, germs[1].edge
    todo, pieces = [(low, high)] * (low < high), 0
    for bits in (_COARSE_BITS, ctx.prec - _COARSE_BITS) if len(steps) == 2 else ():
        if (cleared := _sweep(search, goal, name, todo, bits)) is None or not todo:
            pieces += cleared or 0
            break
        pieces += cleared
        search.stalled = Range(name, *map(number, _around(todo[-1])))
        with suppress(StuckError):
            for r in _guesses(goal.f, name, todo[-1]):
                if _is_inner_zero(goal, span, r):
                    return cut(search, goal, depth, name, r)
    if todo or len(steps) < 2:
        return None
    if low < high:
        sentence = "For {} in [{}, {}]: by ball arithmetic with Taylor forms, on {} piece{}."
        words = (name, exact_text(low), exact_text(high), pieces, "s" * (pieces != 1))
        steps.insert(1, Step(sentence, *words))
    return Step("{}: treat the ends apart.", goal, after=steps)


def _around(piece: Piece) -> Piece:
    """A short decimal range round a piece, for a message."""
    step = fmpq(10) ** (int(0.3 * magnitude(piece[0] or piece[1])) - 6)
    return ((piece[0] / step).floor() - 1) * step, ((piece[1] / step).ceil() + 1) * step

"""The value of a formula with operators at one point, in balls.

Any point of its range bounds an infimum from above. So where that is the safe side, the formula is
evaluated at the best point that a search finds, and only range arithmetic is trusted to say that
this lies on the safe side of the formula's own value.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np
from flint import arb

from ..checker.algebra.operators import Operator, operators
from ..checker.algebra.terms import Term, number
from ..checker.analysis.enclosures import ball_sign, enclose, value
from ..checker.budget import OutOfTimeError, StuckError, budget, patiently, share
from ..checker.facts import Fact
from ..checker.goals import Span
from ..checker.laws import MEANS
from ..checker.problem import Problem, pose
from ..errors import AccuracyError, InputError, UnmetHypothesisError, quoted
from ..numerics.balls import as_fmpq, as_fraction, ball, fraction, is_accurate, precisions
from ..numerics.intervals import WHOLE, Interval, ends, range_sign
from ..numerics.roots import least_passing
from ..precision import workprec
from ..symbolic.parser import parse_formula
from ..symbolic.parser_tree import Chain, Node, Statement
from ..symbolic.swapping import swapped
from ..value import DEFAULT_DIGITS, Side
from ..verdicts import Status
from .domains import prove_fact
from .operators.means import closed_mean
from .prove import prove
from .refuting.doubles import best_place, doubles
from .tactics.order import Prover

Balls = dict[str, arb]

_WORK = 12
_EXTREMA = {"inf": 1, "sup": -1}
_STEPS = 2**30  # in one unit of the scale on which a point is sought
_GRID = [0, *(sign * 2**k for k in range(10) for sign in (1, -1))]
_DOUBTS = (1e-13, 1e-8, 1e-4)
_TINY = arb((1, -(2**50)))  # ranges do not follow exp far below this
_MAX_BITS = 3000


def value_at(
    statement: Statement, numbers: Mapping[str, Fraction | int | arb], side: Side, digits: int
) -> Fraction | arb:
    """The value of the claim, which is one formula. The conditions are declarations.

    With a `side`, only that end of the ball is sure to bound an infimum or a supremum in it.
    """
    [node] = statement.claim.sides
    posed = replace(statement, claim=Chain((node, Node("number", label="0")), ("==",)))
    numbers = {k: _rational(numbers[k]) for k in statement.variables}
    exact = {k: x for k, x in numbers.items() if not isinstance(x, arb)}
    found = arb.nan()
    with suppress(OutOfTimeError, StuckError), budget(work=_WORK):
        try:
            problem = pose(posed, {k: number(as_fmpq(x)) for k, x in exact.items()})
        except InputError:  # an exact power is too long
            whole = tuple(k for k, x in exact.items() if x.denominator == 1)
            problem = pose(replace(posed, integers=whole))
        *guards, last = problem.facts
        f = last.sides[0]
        for bits in list(precisions(max(digits, DEFAULT_DIGITS)))[:3:2]:
            with workprec(bits):
                point = {name: ball(numbers[name]) for name in problem.names}
                for guard in guards:
                    _require(problem, f, guard, point)
                if f.op == "num":
                    return as_fraction(f.value)
                with patiently():
                    closer = _bounded(f, point, side)
            if is_accurate(found := closer if closer.is_finite() else found, digits):
                break
        if not found.is_finite() and all(map(_is_moderate, point.values())):
            found = _by_proof(statement, numbers, f, point)
    if not found.is_finite():
        raise AccuracyError(f"{quoted(node.text(), 80)} is undefined here, or cannot be enclosed")
    return found


def _in_doubles(point: Balls) -> dict[str, np.float64]:
    return {name: np.float64(float(x)) for name, x in point.items()}


def _by_proof(statement: Statement, numbers: Mapping[str, Any], f: Term, point: Balls) -> arb:
    """A series has no ball of its own, nor has an infimum. So guess two ends, and prove them."""
    with np.errstate(all="ignore"):
        guess = float(doubles(f, _in_doubles(point)))
    exact = {k: parse_formula(str(x)) for k, x in numbers.items() if not isinstance(x, arb)}
    formula, *where = (swapped(c, exact).text() for c in (statement.claim, *statement.conditions))
    for name in sorted(numbers.keys() - exact.keys()):
        where.append("{} <= {name} <= {}".format(*map(fraction, ends(numbers[name])), name=name))
    for doubt in _DOUBTS if 0 < abs(guess) < inf else ():
        low, high = (repr(guess + sign * doubt * abs(guess)) for sign in (-1, 1))
        claim = f"{low} <= {formula} <= {high}"
        if prove(claim, where, work=2).status == Status.PROVED:
            return arb(low).union(arb(high))
    return arb.nan()


def _require(problem: Problem, f: Term, guard: Fact, point: Balls) -> None:
    """Terms forget where x/x is undefined, and a search sees only some points of a range."""
    term = guard.condition.term
    box = {name: ends(x) for name, x in point.items()} | {x.name: WHOLE for x in guard.over}
    if (
        isinstance(term, Operator)
        and term.op == "converges"
        and (guard.over or term.body in f.nodes)
    ):
        return  # the ball of f is finite only where its operators converge
    found = _roughly(term, box) if guard.over else ends(_attained(term, point)[0])
    if range_sign(found) in guard.condition.signs:
        return
    used = term.names.union(*(condition.term.names for condition in guard.only_if))
    spans = tuple(_span(span, point[span.name]) for span in problem.spans if span.name in used)
    if not _is_proved(problem.statement, spans, guard):
        assert guard.node
        raise UnmetHypothesisError(
            f"{quoted(guard.node.text(), 80)} is not shown to be defined here"
        )


def _rational(x: Fraction | int | arb) -> Fraction | int | arb:
    return fraction(x) if isinstance(x, arb) and x.is_exact() and _is_moderate(x) else x


def _is_moderate(x: arb) -> bool:
    return bool(x.is_finite() and abs(x.mid().man_exp()[1]) < _MAX_BITS)


def _span(span: Span, x: arb) -> Span:
    if not _is_moderate(x):
        return span
    low, high = (number(as_fmpq(fraction(end))) for end in ends(x))
    return replace(span, low=low, high=high, closed=frozenset({1, -1}))


@lru_cache(maxsize=64)
def _is_proved(statement: Statement, spans: tuple[Span, ...], guard: Fact) -> bool:
    problem, search = Problem(statement, (guard,), (), spans, (), {}), Prover()
    with suppress(OutOfTimeError), share(0.25):
        return any(prove_fact(search, problem, guard, depth) for depth in range(3))
    return False


def _bounded(f: Term, point: Balls, side: Side) -> arb:
    attained, (low, high) = _attained(f, point)
    if not _has_extrema(f):
        return attained
    both = attained.union(high if side == "upper" else low if side else arb.nan())
    is_near = both.rad() <= 256 * attained.rad() + _TINY or is_accurate(both, 12)
    return both if is_near else arb.nan()


def _attained(f: Term, point: Balls) -> tuple[arb, Interval]:
    """f with each extremum taken at its best point, and a range that holds f itself."""
    box = {name: ends(x) for name, x in point.items()}
    balls: dict[Term, arb] = {}
    ranges: dict[Term, Interval] = {}
    for operator in operators(f):
        if sign := _EXTREMA.get(operator.op):
            a, b = (value(x, point) if isinstance(x, Term) else arb(x) for x in operator.ends)
            best = {operator.bound: _best_point(operator, point, a, b)}
            balls[operator], near = _attained(operator.body, point | best)
            far = _roughly(operator.body, box | {operator.bound: (ends(a)[0], ends(b)[1])})
            ranges[operator] = (far[0], near[1]) if sign > 0 else (near[0], far[1])
        else:
            ranges[operator] = ends(balls.setdefault(operator, _ball(operator, point)))
    found = value(f, point, balls)
    return found, enclose(f, box, ranges) if _has_extrema(f) else ends(found)


def _has_extrema(f: Term) -> bool:
    return any(operator.op in _EXTREMA for operator in operators(f))


def _ball(operator: Operator, point: Balls) -> arb:
    if not (known := closed_mean(operator)):
        return value(operator, point)
    formula, needs = known
    exists = all(ball_sign(value(each.term, point)) in each.signs for each in needs)
    return value(formula, point) if exists else arb.nan()


def _roughly(f: Term, box: dict[str, Interval]) -> Interval:
    """A range of f that costs little. A mean or an extremum lies in the range of its body."""
    inner: dict[Term, Interval] = {
        x: _roughly(x.body, box | {x.bound: WHOLE}) if x.op in (*MEANS, *_EXTREMA) else WHOLE
        for x in operators(f)
    }
    return enclose(f, box, inner)


def _best_point(operator: Operator, point: Balls, a: arb, b: arb) -> arb:
    """Scan the range on a logarithmic scale, and bisect on the slope around the best point."""
    low, high = operator.ends

    def place(step: int) -> arb:
        p = arb(step) / _STEPS
        if high == inf:
            t = p.sinh() if low == -inf else a + p.exp()
        else:
            t = b - p.exp() if low == -inf else a + (b - a) / (1 + p.exp())
        return t.mid() if a < t.mid() < b else arb.nan()

    def cost(step: int) -> arb:
        at = point | {operator.bound: place(step)}
        x = _attained(body, at)[0] * _EXTREMA[operator.op]
        return ends(x)[1] if place(step).is_finite() else WHOLE[1]

    body = operator.body
    if not all(x.op in _EXTREMA or closed_mean(x) for x in operators(body)):  # too slow in balls
        with np.errstate(all="ignore"):
            t = arb(float(best_place(operator, _in_doubles(point))[0]))
        if a < t < b:
            return t
    steps = sorted(p * _STEPS for p in _GRID)
    best = min((p * _STEPS for p in _GRID), key=cost)
    k = steps.index(best)

    def rises(step: int) -> bool:
        here, ahead = cost(step), cost(step + 1)
        return here < ahead if here.is_finite() and here != ahead else step >= best

    turn = least_passing(rises, steps[max(k - 1, 0)], steps[min(k + 1, len(steps) - 1)])
    if not (found := place(min(turn, best, key=cost))).is_finite():
        raise StuckError("the range is empty")
    return found

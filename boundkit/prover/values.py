"""The value of a formula with operators at one point, in balls.

Any point of its range bounds an infimum from above. So where that is the safe side, the formula is
evaluated at the best point that a search finds, and only range arithmetic is trusted to say that
this lies on the safe side of the formula's own value. The checker replays every proof.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import inf

from flint import arb

from ..checker.algebra.operators import Operator, converges, operators
from ..checker.algebra.terms import Term, number, variable
from ..checker.analysis.enclosures import ball_sign, enclose, value
from ..checker.budget import OutOfTimeError, StuckError, budget, patiently, share
from ..checker.facts import Fact
from ..checker.goals import NONNEGATIVE, POSITIVE, VANISHING, Condition, Span
from ..checker.laws import MEANS
from ..checker.problem import Problem, pose
from ..checker.ranges import may_diverge
from ..checker.rules.cases import possible_signs
from ..errors import AccuracyError, InputError, UnmetHypothesisError, quoted
from ..numerics.balls import as_fmpq, as_fraction, ball, fraction, is_accurate, precisions
from ..numerics.intervals import WHOLE, Interval, ends
from ..numerics.roots import least_passing
from ..precision import workprec
from ..symbolic.parser_tree import Chain, Node, Statement
from ..value import DEFAULT_DIGITS, Side
from .domains import is_shown
from .operators.means import closed_mean
from .refuting.doubles import best_place, doubles, in_doubles
from .tactics.order import Prover

Balls = dict[str, arb]

_WORK = 12
_EXTREMA = {"inf": 1, "sup": -1}
_STEPS = 2**30  # in one unit of the scale on which a point is sought
_GRID = [0, *(sign * 2**k for k in range(10) for sign in (1, -1))]
_DOUBTS = (1e-4, 1e-8, 1e-13)
_TINY = arb((1, -(2**50)))  # ranges do not follow exp far below this
_MAX_BITS = 3000


def value_at(
    statement: Statement, numbers: Mapping[str, Fraction | int | arb], side: Side, digits: int
) -> Fraction | arb:
    """The value of the claim, which is one formula. The conditions are declarations.

    With a `side`, only that end of the ball is sure to bound an infimum or a supremum in it.
    """
    numbers = {k: _rational(numbers[k]) for k in statement.variables}
    exact = {k: x for k, x in numbers.items() if not isinstance(x, arb)}
    found = arb.nan()
    with suppress(OutOfTimeError, StuckError), budget(work=_WORK):
        problem = _problem(statement, exact)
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
        if not found.is_finite():
            found = _by_proof(problem, point)
    if not found.is_finite():
        what = quoted(statement.claim.text(), 80)
        raise AccuracyError(f"{what} is undefined here, or cannot be enclosed")
    return found


def estimator(statement: Statement) -> Callable[[Balls], float] | None:
    """The formula in doubles, if its balls are slow."""
    with suppress(OutOfTimeError, StuckError), budget(work=_WORK):
        f = _problem(statement, {}).facts[-1].sides[0]
        if any(map(may_diverge, operators(f))) and not _is_quick(f):
            return lambda point: float(doubles(f, in_doubles(point)))
    return None


def _problem(statement: Statement, exact: Mapping[str, Fraction | int]) -> Problem:
    """The claim "formula == 0". Means keep their variables, so one proof serves every value."""
    [node], whole = statement.claim.sides, tuple(k for k, x in exact.items() if x.denominator == 1)
    posed = replace(statement, claim=Chain((node, Node("number", label="0")), ("==",)))
    general = replace(posed, integers=whole if exact else statement.integers)
    with suppress(InputError):  # an exact power may be too long
        if not (statement.laws and _is_quick(pose(general).facts[-1].sides[0])):
            return pose(posed, {k: number(as_fmpq(x)) for k, x in exact.items()})
    return pose(general)


def _by_proof(problem: Problem, point: Balls) -> arb:
    """A series has no ball of its own, nor has an infimum. So guess two ends, and prove them."""
    *guards, last = problem.facts
    guess, found = float(doubles(f := last.sides[0], in_doubles(point))), arb.nan()
    for doubt in _DOUBTS if 0 < abs(guess) < inf else ():
        low, high = (as_fmpq(Fraction(guess + sign * doubt * abs(guess))) for sign in (-1, 1))
        claims = [Fact(Condition(g, NONNEGATIVE)) for g in (f - low, -f + high)]
        with share(0.3 if found.is_finite() else 1):
            if not all(_holds(problem, fact, point) for fact in (*guards, *claims)):
                break
        found = arb(low).union(arb(high))
    return found


def _require(problem: Problem, f: Term, guard: Fact, point: Balls) -> None:
    """Terms forget where x/x is undefined, and a search sees only some points of a range."""
    term = guard.condition.term
    box = {name: ends(x) for name, x in point.items()} | {x.name: WHOLE for x in guard.over}
    if isinstance(term, Operator) and term.op == "converges" and _has(f, term.body, guard.over):
        return  # the ball of f is finite only where its operators converge
    if any(not possible_signs(_roughly(c.term, box)) & c.signs for c in guard.only_if):
        return
    found = _roughly(term, box) if guard.over else _attained(term, point)[1]
    # An extremum may be infinite, and so may its logarithm.
    is_log = guard.node and guard.node.op == "log" and _has_extrema(term) and found[1] > 0
    signs = NONNEGATIVE if is_log else guard.condition.signs
    if not (possible_signs(found) <= signs or _holds(problem, guard, point)):
        assert guard.node
        what = quoted(guard.node.text(), 80)
        raise UnmetHypothesisError(f"{what} is not shown to be defined here")


def _has(f: Term, operator: Term, over: tuple[Span, ...]) -> bool:
    """Whether an operator is still in f, inside those that bind some variables."""
    inner = (x.at(variable(span.name)) for span in over[:1] for x in operators(f))
    return any(_has(g, operator, over[1:]) for g in inner) if over else operator in f.nodes


def _rational(x: Fraction | int | arb) -> Fraction | int | arb:
    return fraction(x) if isinstance(x, arb) and x.is_exact() and _is_moderate(x) else x


def _is_moderate(x: arb) -> bool:
    return bool(x.is_finite() and abs(x.mid().man_exp()[1]) < _MAX_BITS)


def _span(span: Span, x: arb) -> Span:
    if not _is_moderate(x):
        return span
    low, high = (number(as_fmpq(fraction(end))) for end in ends(x))
    return replace(span, low=low, high=high, closed=frozenset({1, -1}))


def _holds(problem: Problem, fact: Fact, point: Balls) -> bool:
    used = fact.condition.term.names.union(*(c.term.names for c in fact.only_if))
    return _is_proved(tuple(_span(x, point[x.name]) for x in problem.spans if x.name in used), fact)


@lru_cache(maxsize=64)
def _is_proved(spans: tuple[Span, ...], fact: Fact) -> bool:
    problem, search = Problem(Statement(Chain((), ())), (fact,), (), spans, (), {}), Prover()
    with suppress(OutOfTimeError), share(0.25):
        return any(is_shown(search, problem, fact, depth) for depth in range(3))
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


def _is_quick(f: Term) -> bool:
    return all(_is_quick(x.body) if x.op in _EXTREMA else _closed(x) for x in operators(f))


@lru_cache(maxsize=64)
def _closed(operator: Operator) -> tuple[Term, tuple[Condition, ...]] | None:
    """A mean's formula in its variables v0, v1 and so on, and where it is proved to hold."""
    spans = tuple(Span(f"v{i}", None, None) for i in range(len(operator.args)))
    with suppress(StuckError):  # The new names keep an outer bound variable from being captured.
        mean = operator.moved([variable(x.name) for x in spans]) if operator.op in MEANS else None
        if isinstance(mean, Operator):
            formula, needs = closed_mean(mean)
            claims = Condition(converges(mean), POSITIVE), Condition(mean - formula, VANISHING)
            if all(_is_proved(spans, Fact(claim, needs)) for claim in claims):
                return formula, needs
    return None


def _ball(operator: Operator, point: Balls) -> arb:
    if not (known := _closed(operator)):
        return value(operator, point)
    (formula, needs), at = known, {f"v{i}": point[x.label] for i, x in enumerate(operator.args)}
    exists = all(ball_sign(value(each.term, at)) in each.signs for each in needs)
    return value(formula, at) if exists else arb.nan()


def _roughly(f: Term, box: dict[str, Interval]) -> Interval:
    """A range of f that costs little. A mean or an extremum lies in the range of its body."""
    inner: dict[Term, Interval] = {
        x: _roughly(x.body, box | {x.bound: WHOLE}) if x.op in (*MEANS, *_EXTREMA) else WHOLE
        for x in operators(f)
    }
    return enclose(f, box, inner)


def _best_point(operator: Operator, point: Balls, a: arb, b: arb) -> arb:
    """Scan the range on a logarithmic scale, and bisect on the slope around the best point."""
    (low, high), body = operator.ends, operator.body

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

    if not _is_quick(body):
        t = arb(float(best_place(operator, in_doubles(point))[0]))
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

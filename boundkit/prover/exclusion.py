"""Shows that a counterexample to one value of a constant disposes of all bolder values too."""

from collections.abc import Iterator
from contextlib import suppress

from .algebra.functions import substitute
from .algebra.terms import Term, variable
from .budget import StuckError
from .goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Box, Condition, Goal, Range
from .problem import Problem
from .refuting.points import Point
from .search import Search
from .translate import Fact

_DEPTH = 2
_OPPOSITE = {POSITIVE: NONNEGATIVE, NONNEGATIVE: POSITIVE, NONZERO: VANISHING, VANISHING: NONZERO}


def _negated(condition: Condition) -> Condition:
    return Condition(-condition.term, _OPPOSITE[condition.signs])


def _families(problem: Problem, witness: Point, distance: Term) -> Iterator[Point]:
    """The witness as it is, and then moving to 0 or to infinity as the constant moves away."""
    yield witness
    reals = [name for name in witness if name not in problem.statement.integers]
    for power in (-1, 1, -2):
        for moved in dict.fromkeys([tuple(reals), *((name,) for name in reals)]):
            yield {**witness, **{name: witness[name] * (1 + distance) ** power for name in moved}}


def rules_out(
    search: Search, problem: Problem, witness: Point, failing: Term, values: Range, safe: int
) -> bool:
    """Whether the claim is proved to fail for each value of the constant in an open range.

    `problem` has the constant as a variable, and `witness` refutes its value `failing`.
    """
    name = values.name
    given = tuple(tie for tie in problem.ties if tie.term.names == {name})

    def holds(condition: Condition, point: Point) -> bool:
        f = substitute(condition.term, point)
        if condition.signs in (NONZERO, VANISHING):
            f = f**2 if condition.signs == NONZERO else -(f**2)
        goal = Goal(f, Box((values,)), 0 not in condition.signs, given)
        return search.prove(goal, _DEPTH) is not None

    def is_met(fact: Fact, point: Point) -> bool:
        ways = [*map(_negated, fact.only_if), fact.condition]
        # Where a condition on the constant alone fails, the constant is outside its range.
        is_own = all(way.term.names <= {name} for way in ways)
        return is_own or any(holds(way, point) for way in ways)

    # Where a fact of the claim is undefined, the claim fails anyway.
    failures = [_negated(fact.condition) for fact in reversed(problem.facts) if not fact.only_if]
    for point in _families(problem, witness, (failing - variable(name)) * safe):
        with suppress(StuckError):
            is_inside = all(is_met(fact, point) for fact in problem.conditions)
            if is_inside and any(holds(c, point) for c in failures):
                return True
    return False

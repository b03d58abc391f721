"""Shows that a counterexample to one value of a constant disposes of all bolder values too."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..checker.algebra.functions import substitute
from ..checker.algebra.terms import Term, variable
from ..checker.budget import StuckError
from ..checker.goals import Goal, Span, Step
from ..checker.points import Point, examine, fails_throughout
from ..checker.problem import Problem
from ..errors import InputError
from ..verdicts import Status
from .certifying import certify
from .domains import Cover
from .search import Search

_DEPTH = 2


def _families(problem: Problem, witness: Point, distance: Term) -> Iterator[Point]:
    """The witness as it is, and then moving to 0 or to infinity as the constant moves away."""
    yield witness
    reals = [name for name in witness if name not in problem.statement.integers]
    for power in (-1, 1, -2):
        for moved in dict.fromkeys([tuple(reals), *((name,) for name in reals)]):
            yield {**witness, **{name: witness[name] * (1 + distance) ** power for name in moved}}


def rules_out(
    search: Search, problem: Problem, witness: Point, failing: Term, values: Span, safe: int
) -> dict[str, Any] | None:
    """A checked certificate that the claim fails for each value of the constant in an open range.

    `problem` has the constant as a variable, and `witness` refutes its value `failing`.
    """
    families = _families(problem, witness, (failing - variable(values.name)) * safe)
    found = (fails_for_each(search, problem, point, failing, values) for point in families)
    return next(filter(None, found), None)


def fails_for_each(
    search: Search, problem: Problem, point: Point, failing: Term, values: Span
) -> dict[str, Any] | None:
    """The same, by one point that moves with the constant."""
    steps: list[Step] = []

    def holds(goal: Goal) -> bool:
        step = Cover(search, goal, _DEPTH).of(goal)
        steps.extend([step] if step else [])
        return step is not None

    with suppress(StuckError, InputError):
        if fails_throughout(problem, point, values, holds):
            at = {name: substitute(x, {values.name: failing}) for name, x in point.items()}
            examine(problem, {**at, values.name: failing}, holds=holds)  # it may need premises
            premises, whole = tuple(dict.fromkeys(steps)), {**point, values.name: failing}
            return certify(
                problem, Status.REFUTED, throughout=values, point=whole, premises=premises
            )
    return None

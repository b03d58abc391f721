"""Hands what the search has found to the checker."""

from typing import Any

from ..checker.budget import tick
from ..checker.certificate import Certificate, TooLargeError, write
from ..checker.problem import Problem
from ..checker.replay import verify
from ..checker.rules.premises import RULES
from ..errors import InputError
from ..symbolic.parser import parse_statement
from ..verdicts import Status


class UncheckedError(InputError):
    """The checker cannot replay a proof, although it found no fault in it."""


def certify(problem: Problem, status: Status, **evidence: Any) -> dict[str, Any]:
    """A certificate that the checker has accepted. If it rejects it, this raises InputError."""
    statement = problem.statement
    where = [chain.text() for chain in statement.conditions]
    where += [f"{name} == {x}" for name, x in problem.values.items()]
    try:  # a SymPy relation may be too long as text, or have a variable called π
        is_same = parse_statement(statement.claim.text(), where).variables == statement.variables
    except InputError as error:
        raise UncheckedError(f"the statement cannot be written as text: {error}") from None
    if not is_same:
        raise UncheckedError("as text, the name of a variable means something else")
    head = (status.value, statement.claim.text(), tuple(where), statement.integers)
    evidence |= {"fixed": bool(problem.values), "by_limits": problem.by_limits}
    data = write(Certificate(*head, **evidence))  # type: ignore[arg-type]
    if unknown := sorted({step["rule"] for step in data["steps"]} - set(RULES)):
        raise UncheckedError(f"the checker has no rule {unknown[0]}")
    try:
        verify(data)
    except TooLargeError as error:
        tick()  # the caller's own budget may be what ran out
        raise UncheckedError(str(error)) from None
    return data

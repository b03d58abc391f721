"""Checks by the prover, which hold on a whole domain, and the claims that no check reaches."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from boundkit import best_constant, prove
from boundkit.errors import InputError, quoted
from boundkit.numerics import Number, positive
from boundkit.prover import Decision
from boundkit.symbolic import Node, Statement, parse_statement
from boundkit.verdicts import Status

from ..finding import Constant, Finding
from .formulas import Typed, with_value

WORK = 60

_DIGITS = 7


def budget(timeout: float | None, work: float = WORK, share: float = 1) -> dict[str, Any]:
    """The prover's keywords: a share of the timeout if there is one, and else of the work."""
    return (
        {"work": work * share}
        if timeout is None
        else {"timeout": positive(timeout, "timeout") * Fraction(share)}
    )


def inequality(
    formula: Any,
    where: Any = (),
    *,
    integer: Iterable[str] = (),
    eventually: str | None = None,
    timeout: float | None = None,
) -> Finding:
    """Prove or refute a formula wherever the conditions hold, as `boundkit.prove` does.

    >>> inequality("log(1 + x) <= x", ["x > -1"]).status
    'proved'
    """
    return from_decision(
        prove(formula, where, integer=integer, eventually=eventually, **budget(timeout))
    )


def decided(statement: Statement, **limits: Any) -> Decision:
    """The prover's verdict on a statement that has been read."""
    where = [chain.text() for chain in statement.conditions]
    integers = [name for name in statement.integers if name in statement.variables]
    return prove(statement.claim.text(), where, integer=integers, **limits)


def from_decision(decision: Decision) -> Finding:
    """What `boundkit.prove` returned, as a finding."""
    formula = Typed(decision.statement).formula({})
    certificates = (decision.certificate,) if decision.certificate else ()
    found = Finding(decision.status, formula, checked=decision.checked, certificates=certificates)
    if decision.status == Status.PROVED:
        return replace(found, evidence=decision.reason)
    witness = {name: str(x) for name, x in (decision.witness or {}).items()}
    reason = decision.reason[:1].upper() + decision.reason[1:].rstrip(".") + "."
    return replace(found, evidence=reason, witness=witness)


def constant(
    formula: Any,
    where: Any = (),
    *,
    printed: Number,
    supplied: bool = False,
    minimize: str | None = None,
    maximize: str | None = None,
    integer: Iterable[str] = (),
    timeout: float | None = None,
) -> Finding:
    """Decide a formula at the printed value of a constant, and find the best value it allows.

    `supplied` marks a value that the paper does not give.

    >>> found = constant("cosh(x) <= exp(c*x^2)", minimize="c", printed="0.6")
    >>> found.status, round(float(found.constant.allowed), 4)
    ('proved', 0.5)
    """
    statement = parse_statement(formula, where, integer)
    name, number = read_constant(statement, printed, minimize, maximize)
    found = from_decision(decided(with_value(statement, name, number), **budget(timeout)))
    evidence, best = found.evidence, None
    try:
        best = best_constant(
            formula,
            where,
            minimize=minimize,
            maximize=maximize,
            integer=integer,
            digits=_DIGITS,
            **budget(timeout),
        )
    except InputError as error:  # The verdict on the printed value stands without it.
        evidence = f"{evidence} No best value: {error}.".strip()
    if best is not None:
        found = replace(found, certificates=found.certificates + best.certificates)
    named = Constant(name, number.text(), supplied, best)
    return replace(found, formula=Typed(statement).formula({}), evidence=evidence, constant=named)


def read_constant(
    statement: Statement, printed: Number | None, minimize: str | None, maximize: str | None
) -> tuple[str, Node]:
    """The constant's name, and its printed value: a number, or a formula such as sqrt(2)."""
    if printed is None or (minimize is None) == (maximize is None):
        raise InputError("a constant needs its printed value, and one of minimize and maximize")
    name = str(minimize or maximize)
    if name not in statement.variables:
        raise InputError(f"the formula has no constant called {quoted(name)}")
    refusal = InputError(f"printed must be a number such as 1.6 or sqrt(2), not {quoted(printed)}")
    try:
        value = parse_statement(f"{printed} == 0")
    except InputError:
        raise refusal from None
    if value.variables or len(value.claim.sides) > 2:
        raise refusal
    number = value.claim.sides[0]
    if name in statement.integers and not re.fullmatch(r"-?\d+", number.text()):
        raise InputError(f"{name} is an integer, so write its printed value as one")
    return name, number


def argued(reason: str) -> Finding:
    """Record why no check applies: a definition, a cited result or pure logic."""
    if not reason.strip():
        raise InputError("an argued claim needs the reason that no check applies")
    return Finding(Status.ARGUED, evidence=reason)

"""Identities of SymPy expressions. The prover decides them, and SymPy can only test them."""

import math
import random
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy

from boundkit.checker import EmptyDomainError
from boundkit.errors import InputError, quoted
from boundkit.symbolic import Statement, latex, parse_statement, read_assumptions, symbols_of, text
from boundkit.verdicts import Status

from ..finding import Finding
from .formulas import Typed, with_value
from .instances import evaluation
from .proofs import budget, decided, from_decision

Point = dict[str, Fraction]

_TRIED = [Fraction(x) for x in ("0", "1", "2", "1/3", "-1/2", "3", "5/7", "-1", "-2", "4", "7")]
_WORK = 10
_MOST_POINTS = 24
_MOST_DRAWS = 2000
_LEAST_BITS = 40
_NEGLIGIBLE = 1e-50
_ALREADY_EQUAL = (
    "SymPy made the two sides the same as it built them, which is no proof. "
    "Give the formula as text to inequality."
)


def identity(left: Any, right: Any, where: Any = (), *, timeout: float | None = None) -> Finding:
    """Decide whether two SymPy expressions are defined and equal for all real values.

    The symbols' assumptions and the conditions in `where` narrow the domain. What the prover cannot
    settle, such as an integral, is tried at some points, and is at best tested.

    >>> x = sympy.Symbol("x", positive=True)
    >>> identity(sympy.Derivative(x * sympy.log(x), x), sympy.log(x) + 1).status
    'proved'
    """
    sides = [_expression(left), _expression(right)]
    symbols_of(x for side in sides for x in side.atoms(sympy.Symbol))  # also the indices of sums
    symbols = symbols_of(sides)
    domain = parse_statement("0 == 0", where)
    with suppress(InputError):  # Assumptions that the prover lacks still choose the points.
        assumed, whole = read_assumptions(sides)
        conditions = tuple(dict.fromkeys([*assumed, *domain.conditions]))
        domain = Statement(domain.claim, conditions, tuple(sorted({*whole, *domain.integers})))
    plain, tex = " == ".join(map(text, sides)), " = ".join(map(latex, sides))
    formula = replace(Typed(domain).formula({}), text=plain, latex=tex)
    if sides[0] == sides[1]:
        return Finding(Status.UNDECIDED, formula, _ALREADY_EQUAL)
    try:
        read_assumptions(sides)
        found = _by_prover(sides, domain, {}, budget(timeout, _WORK))
    except EmptyDomainError:
        raise
    except InputError as error:
        found = Finding(Status.UNDECIDED, evidence=f"No proof: {error}.")
    if found.status == Status.UNDECIDED:
        symbols = {name: sympy.Symbol(name) for name in domain.variables} | symbols
        found = _at_points(sides, domain, symbols, found.evidence, timeout)
    return replace(found, formula=formula)


def _expression(side: Any) -> Any:
    try:
        expr = sympy.sympify(side, strict=True)
    except sympy.SympifyError:
        raise InputError("identity takes SymPy expressions; give text to inequality") from None
    if not isinstance(expr, sympy.Expr) or expr.is_Matrix:
        raise InputError(f"each side of an identity must be one number, not {quoted(side)}")
    if expr.atoms(sympy.Float):
        raise InputError('write the constants of an identity exactly, as in Rational("0.45")')
    return expr


def _by_prover(
    sides: list[Any], domain: Statement, point: Point, limits: dict[str, Any]
) -> Finding:
    claim = parse_statement(sympy.Eq(*sides, evaluate=False)).claim
    statement = replace(domain, claim=claim)
    for name, x in point.items():
        statement = with_value(statement, name, parse_statement(f"{x} == 0").claim.sides[0])
    return from_decision(decided(statement, **limits))


def _at_points(
    sides: list[Any], domain: Statement, symbols: Mapping[str, Any], why: str, timeout: float | None
) -> Finding:
    findings, limits = [], budget(timeout, _WORK, 1 / _MOST_POINTS)
    for point in _points(domain, symbols):
        found = Finding(Status.UNDECIDED)
        with suppress(InputError):
            found = _by_prover(sides, Statement(domain.claim), point, limits)
        if found.status == Status.UNDECIDED:
            found = _in_floats(
                sides, {symbols[k]: x for k, x in point.items()}, (timeout or _WORK) / 2
            )
        if found.status in (Status.REFUTED, Status.REJECTED):
            witness = {name: str(x) for name, x in point.items()}
            return replace(found, witness=witness, instances=1)
        findings.append(found)
    if not findings or any(found.status == Status.UNDECIDED for found in findings):
        return Finding(Status.UNDECIDED, evidence=f"{why} Nor could it be tested throughout.")
    margin = min(found.margin or 0.0 for found in findings)
    return Finding(Status.TESTED, evidence=why, instances=len(findings), margin=margin)


def _points(domain: Statement, symbols: Mapping[str, Any]) -> list[Point]:
    """Simple points of the domain, the simplest first."""
    choices = [[x for x in _TRIED if _admits(symbol, x)] for symbol in symbols.values()]
    if not all(choices):
        return []
    rng = random.Random(0)
    rows = [*zip(*choices, strict=False)]
    rows += [tuple(map(rng.choice, choices)) for _ in range(_MOST_DRAWS)]
    points = (dict(zip(symbols, row, strict=True)) for row in dict.fromkeys(rows))
    inside = (point for point in points if Typed(domain).comparisons(point.__getitem__))
    return list(islice(inside, _MOST_POINTS))


def _admits(symbol: Any, x: Fraction) -> bool:
    number = sympy.Rational(x)
    return all(
        getattr(number, f"is_{fact}") == holds for fact, holds in symbol.assumptions0.items()
    )


def _in_floats(sides: list[Any], point: Mapping[Any, Fraction], seconds: float) -> Finding:
    """SymPy's numbers carry no certificate, so they go on as floats."""
    try:
        values = [side.subs(point).doit(integrals=False) for side in sides]
        left, right = (_accurate(value) for value in values)
        # Quadrature can miss a peak or a divergence, so a closed form must agree with it.
        for value, number in zip(values, (left, right), strict=True):
            if value.has(sympy.Integral) and not math.isclose(number, _closed(value, seconds)):
                return Finding(Status.UNDECIDED)
    except Exception:  # SymPy fails in many ways, and none says anything about the claim.
        return Finding(Status.UNDECIDED)
    found = evaluation("left == right", {"left": left, "right": right})
    return replace(
        found, evidence=f"In floating point, the sides are {left:.10g} and {right:.10g}."
    )


def _closed(constant: Any, seconds: float) -> float:
    """Its value once SymPy has done the integrals, or nan. SymPy has no time limit of its own."""
    deadline, profiler = time.monotonic() + seconds, sys.getprofile()

    def watch(*_: object) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    sys.setprofile(watch)
    try:
        done = constant.doit()
    finally:
        sys.setprofile(profiler)
    return math.nan if done.has(sympy.Integral) else _accurate(done)


def _accurate(constant: Any) -> float:
    """A float, or nan. SymPy records the bits it reached; with none, it only bounds the size."""
    value = sympy.nan if constant.has(sympy.Derivative) else constant.evalf()
    if value.is_Float and value._prec < _LEAST_BITS:
        return 0.0 if abs(value) < _NEGLIGIBLE else math.nan
    return float(value)

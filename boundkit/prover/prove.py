"""`prove`: decide an inequality as it was typed."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from typing import Any

from ..checker.budget import OutOfTimeError, StuckError, budget
from ..checker.problem import pose
from ..errors import InputError, quoted
from ..numerics.inputs import Number, positive
from ..symbolic.parser import listed, parse_statement
from ..symbolic.parser_tree import Statement
from ..verdicts import Status
from .decide import Attempt
from .decision import Decision
from .thresholds import find_threshold

DEFAULT_WORK = 12
MAX_BUDGET = 10**6
_KINDS = re.compile(
    r"all(?: real ([\w, ]+?))?(?:(?: and)? integer ([\w, ]+?))?(?: with |$)|all (?=\w+ ~ )"
)
_INTEGER = re.compile(r"(?:^|,) *integer (\w+) *(?=,|$)")


def read_statement(claim: Any, where: Any, integer: Any) -> Statement:
    """`parse_statement`, which also takes a claim and its domain as boundkit prints them."""
    where, integer, real = listed(where), listed(integer), ""
    if isinstance(claim, str) and not {"$", "\\"} & set(claim):
        claim, _, domain = re.sub(r"\s", " ", claim).partition(" for ")
        if kinds := _KINDS.match(domain := " ".join(domain.split())):
            domain, integer, real = domain[kinds.end() :], integer + listed(kinds[2]), kinds[1]
        where += [domain] if domain else []
    conditions = []
    for condition in where:
        if isinstance(condition, str) and (names := _INTEGER.findall(condition)):
            condition, integer = _INTEGER.sub("", condition).strip(", ") or None, integer + names
        conditions += [] if condition is None else [condition]
    statement = parse_statement(claim, conditions, integer)
    for name in filter(None, map(str.strip, (real or "").split(","))):
        if name not in statement.variables or name in statement.integers:
            raise InputError(
                f"{quoted(name)} is not a real variable of the statement; after 'for all real' "
                "list only names, and give conditions after 'with'"
            )
    return statement


@contextmanager
def working(timeout: Number | None, work: Number | None) -> Iterator[None]:
    """The budget of one call. A little of its time is kept back for writing the answer."""
    limits = {"timeout": inf, "work": DEFAULT_WORK if timeout is None else inf}
    for name, given in (("timeout", timeout), ("work", work)):
        if given is not None:
            if (size := positive(given, name)) > MAX_BUDGET:
                raise InputError(f"{name} is past the limit of {MAX_BUDGET}")
            limits[name] = float(size)
    try:
        with budget(limits["timeout"] - min(0.2, limits["timeout"] / 20), limits["work"]):
            yield
    except StuckError:
        raise InputError("an exact number has more than the limit of 80,000 digits") from None
    except RecursionError:
        raise InputError("with its functions written out, a formula is nested too deeply") from None


def prove(
    claim: Any,
    where: Any = (),
    *,
    integer: Any = (),
    eventually: Any = None,
    timeout: Number | None = None,
    work: Number | None = None,
) -> Decision:
    """Prove or refute a claim about all points that meet the conditions in `where`.

    The claim and each condition are text or SymPy relations. `integer` names the integer
    variables, and all others are real. The status is "undecided" once the budget is spent: so many
    units of `work`, which come out the same on any machine, or `timeout` seconds of wall time.
    With `eventually`, the claim is about large values of that variable: see `Decision.threshold`.

    >>> prove("log(1+x) <= x", where=["x > -1"])
    proved: log(1 + x) <= x for all real x with x > -1
    >>> prove("2^k >= k^2", where=["k >= 1"], integer=["k"]).witness
    {'k': Fraction(3, 1)}
    """
    started = time.monotonic()
    statement = read_statement(claim, where, integer)
    try:
        with working(timeout, work):
            if eventually is None:
                decision = Attempt(pose(statement)).decide()
            else:
                decision = find_threshold(statement, str(eventually))
    except OutOfTimeError:
        decision = Decision(Status.UNDECIDED, statement, "The budget ran out before work began.")
    return replace(decision, seconds=time.monotonic() - started)

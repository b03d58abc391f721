"""`prove`: decide an inequality as it was typed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..numerics.inputs import Number, positive
from ..symbolic.parser import parse_statement
from ..verdicts import Status
from .algebra.polynomials import factor
from .budget import OutOfTimeError, StuckError, budget
from .decide import Attempt
from .decision import Decision
from .problem import pose

DEFAULT_TIMEOUT = 10
MAX_TIMEOUT = 10**6


@contextmanager
def working(timeout: Number) -> Iterator[None]:
    """The budget of one call. A little of it is kept back for writing the answer."""
    if (seconds := positive(timeout, "timeout")) > MAX_TIMEOUT:
        raise InputError(f"timeout is past the limit of {MAX_TIMEOUT} seconds")
    try:
        with budget(float(seconds) - min(0.2, float(seconds) / 20)):
            yield
    except StuckError:
        raise InputError("an exact number has more than the limit of 80,000 digits") from None
    finally:
        factor.cache_clear()


def prove(
    claim: Any, where: Any = (), *, integer: Any = (), timeout: Number = DEFAULT_TIMEOUT
) -> Decision:
    """Prove or refute a claim about all points that meet the conditions in `where`.

    The claim and each condition are text or SymPy relations. `integer` names the integer
    variables, and all others are real. After `timeout` seconds the status is "undecided".

    >>> prove("log(1+x) <= x", where=["x > -1"])
    proved: log(1 + x) <= x for all real x with x > -1
    >>> prove("2^k >= k^2", where=["k >= 1"], integer=["k"]).witness
    {'k': Fraction(3, 1)}
    """
    started = time.monotonic()
    statement = parse_statement(claim, where, integer)
    try:
        with working(timeout):
            decision = Attempt(pose(statement)).decide()
    except OutOfTimeError:
        decision = Decision(Status.UNDECIDED, statement, "The time ran out before work began.")
    return replace(decision, seconds=time.monotonic() - started)

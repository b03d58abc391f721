"""The budget of work or time. Every loop calls `tick`, so it needs no signal, in any thread.

Work is counted in ticks, so it comes out the same on a slow or loaded machine.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

from flint import ctx

from ..precision import workprec

F = TypeVar("F", bound=Callable[..., Any])
SERIES_CAP = 40
BASE_BITS = 128
TICKS = 400_000  # in one unit of work, which takes about a second
# FLINT's own time is not counted exactly, so a unit may never take more processor time than this.
_SECONDS_A_UNIT = 10
_MAX_REMEMBERED = 50_000


class OutOfTimeError(Exception):
    """The budget is spent."""


class StuckError(Exception):
    """One line of attack cannot go on. It says nothing about the claim."""


class _Clock(threading.local):
    ticks = 0
    last_tick = deadline = backstop = math.inf
    running = patient = False

    def __init__(self) -> None:
        self.memo: dict[object, Any] = {}  # ends with the outermost budget, so work does not vary


clock = _Clock()


def tick(count: int = 1) -> None:
    """Count some work that is about to be done, and stop if the budget is spent."""
    clock.ticks = ticks = clock.ticks + count
    if ticks > clock.last_tick or time.monotonic() > clock.deadline:
        raise OutOfTimeError
    if ticks & 255 < count and time.thread_time() > clock.backstop:
        clock.last_tick = 0


@contextmanager
def budget(seconds: float = math.inf, work: float = math.inf) -> Iterator[None]:
    """Run a block within this wall time and this work. It cannot outlast an outer budget.

    The clock starts with this thread's turn at Arb, so waiting for it changes no verdict.
    """
    outer = clock.deadline, clock.last_tick, clock.backstop, clock.running
    with workprec(ctx.prec if clock.running else BASE_BITS):
        cap, ctx.cap, clock.running = ctx.cap, SERIES_CAP, True
        clock.deadline = min(clock.deadline, time.monotonic() + seconds)
        clock.last_tick = min(clock.last_tick, clock.ticks + work * TICKS)
        clock.backstop = min(clock.backstop, time.thread_time() + (1 + work) * _SECONDS_A_UNIT)
        try:
            yield
        finally:
            ctx.cap = cap
            clock.deadline, clock.last_tick, clock.backstop, clock.running = outer
            clock.memo = clock.memo if clock.running else {}


def share(part: float, least: float = 0) -> AbstractContextManager[None]:
    """A budget with this part of what is left, plus `least` seconds and units of work."""
    seconds, ticks = clock.deadline - time.monotonic(), clock.last_tick - clock.ticks
    return budget(part * seconds + least, part * ticks / TICKS + least)


@contextmanager
def patiently() -> Iterator[None]:
    """A block that wants one value, however long a sum is. The budget still holds."""
    before, clock.patient = clock.patient, True
    try:
        yield
    finally:
        clock.patient = before


def remembered(function: F) -> F:
    """Keep the results of a pure function for as long as the outermost budget lasts."""

    @wraps(function)
    def once(*args: Any) -> Any:
        if not clock.running:
            return function(*args)
        if (found := clock.memo.get(key := (function, *args))) is None:
            if len(clock.memo) > _MAX_REMEMBERED:
                clock.memo.clear()
            found = clock.memo[key] = function(*args)
        tick()
        return found

    return cast(F, once)

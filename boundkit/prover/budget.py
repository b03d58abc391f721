"""The time budget. Every loop calls `tick`, so it needs no signal and holds in any thread."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

SERIES_CAP = 40
_TURN = 0.02


class OutOfTimeError(Exception):
    """The deadline has passed."""


class StuckError(Exception):
    """One line of attack cannot go on. It says nothing about the claim."""


class _Clock(threading.local):
    deadline = alarm = float("inf")
    outer: tuple[int, int] | None = None  # Arb's settings from before this thread's turn


_clock = _Clock()
# Arb's precision is global to the process, so threads take short turns with it.
_arb = threading.Lock()


def _begin_turn(precision: int) -> None:
    if not _arb.acquire(timeout=min(max(remaining(), 0), threading.TIMEOUT_MAX)):
        raise OutOfTimeError
    _clock.outer = ctx.prec, ctx.cap
    ctx.prec, ctx.cap = precision, SERIES_CAP
    _clock.alarm = min(_clock.deadline, time.monotonic() + _TURN)


def _end_turn() -> None:
    if _clock.outer is not None:
        ctx.prec, ctx.cap = _clock.outer
        _clock.outer = None
        _arb.release()


def remaining() -> float:
    """The seconds that are left."""
    return _clock.deadline - time.monotonic()


def tick() -> None:
    """Stop if the time is up, and let other threads have their turn."""
    if time.monotonic() > _clock.alarm:
        if remaining() <= 0:
            raise OutOfTimeError
        if threading.active_count() > 1:
            precision = ctx.prec
            _end_turn()
            time.sleep(1e-4)
            _begin_turn(precision)
        _clock.alarm = min(_clock.deadline, time.monotonic() + _TURN)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Like `ctx.workprec`, but it leaves Arb alone if the turn was lost on the way."""
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        if _clock.outer is not None or _clock.deadline == float("inf"):
            ctx.prec = before


@contextmanager
def budget(seconds: float, bits: int = 128) -> Iterator[None]:
    """Run a block for at most `seconds`. An inner budget cannot outlast an outer one."""
    outer, outermost = _clock.deadline, _clock.deadline == float("inf")
    _clock.deadline = min(outer, time.monotonic() + seconds)
    try:
        if _clock.outer is None:
            _begin_turn(bits)
        _clock.alarm = min(_clock.alarm, _clock.deadline)
        yield
    finally:
        _clock.deadline = outer
        if outermost:
            _end_turn()
            _clock.alarm = outer

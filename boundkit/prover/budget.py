"""The time budget. Every loop calls `tick`, so it needs no signal and holds in any thread."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

from ..precision import workprec

SERIES_CAP = 40
_BITS = 128


class OutOfTimeError(Exception):
    """The deadline has passed."""


class StuckError(Exception):
    """One line of attack cannot go on. It says nothing about the claim."""


class _Clock(threading.local):
    deadline = math.inf


_clock = _Clock()


def remaining() -> float:
    """The seconds that are left."""
    return _clock.deadline - time.monotonic()


def tick() -> None:
    """Stop if the time is up."""
    if time.monotonic() > _clock.deadline:
        raise OutOfTimeError


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Run a block for at most `seconds`. An inner budget cannot outlast an outer one.

    The clock starts with this thread's turn at Arb, so waiting for it changes no verdict.
    """
    outer = _clock.deadline
    with workprec(_BITS if outer == math.inf else ctx.prec):
        cap, ctx.cap = ctx.cap, SERIES_CAP
        _clock.deadline = min(outer, time.monotonic() + seconds)
        try:
            yield
        finally:
            _clock.deadline, ctx.cap = outer, cap

"""Arb's working precision is global to the process, so threads take turns with it.

All arithmetic on balls belongs inside `workprec`: outside it, the precision may be another
thread's. Never wait for another thread inside it.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_turn = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child would otherwise wait for a thread that it lacks
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release
    )


@contextmanager
def workprec(bits: int) -> Iterator[None]:
    """Work with this many bits, in a block or as a decorator."""
    with _turn:
        outer, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = outer


# For a function that also touches balls between its own blocks.
in_turn = workprec(53)

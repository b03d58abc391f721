"""How a case is timed: the best of several runs, beside its peer in the same process."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp

_TIME_PER_CASE = 1.0
_MOST_RUNS = 15
_MOST_DIGITS = 30
_REPORT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Case:
    """One job. `run` must not profit from a cache that an earlier run filled.

    `seconds` is a target for our time, and `speedup` one for the peer's time over ours: 1/4 means
    "within 4 times". `megabytes` is a target for the peak memory. `truth` gives the answer by a
    third route, to count both sides' digits.
    """

    name: str
    run: Callable[[], Any]
    peer: str = ""
    run_peer: Callable[[], Any] | None = None
    truth: Callable[[], Any] | None = None
    seconds: float | None = None
    speedup: float | None = None
    megabytes: float | None = None


@dataclass(frozen=True)
class Finding:
    """A measured figure that is not a time."""

    name: str
    measured: str
    target: str = ""
    met: bool = True


class Command:
    """A `Case.run` that starts `boundkit` afresh, so that imports are timed too."""

    def __init__(self, *arguments: object, status: int = 0) -> None:
        self.arguments = [sys.executable, "-m", "boundkit", *map(str, arguments)]
        self.status = status

    def __call__(self) -> None:
        run = subprocess.run(self.arguments, stdout=subprocess.DEVNULL, check=False)
        if run.returncode != self.status:
            raise RuntimeError(f"unexpected exit status from {self.arguments[2:]}")

    def peak_bytes(self) -> int:
        # Through a small process, because a child inherits its parent's peak.
        peak = subprocess.check_output([sys.executable, "-c", _REPORT_PEAK, *self.arguments])
        return int(peak) * (1 if sys.platform == "darwin" else 1024)


def best_time(run: Callable[[], Any]) -> tuple[float, Any]:
    """The least wall time of up to 15 runs, and the last result."""
    times: list[float] = []
    while len(times) < _MOST_RUNS:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        if sum(times) > _TIME_PER_CASE * (5 if len(times) < 3 else 1):
            break
    return min(times), result


def peak_bytes(run: Callable[[], Any]) -> int:
    """A command's resident memory, or what a call allocates through Python and NumPy."""
    if isinstance(run, Command):
        return run.peak_bytes()
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def correct_digits(result: Any, truth: Any) -> int:
    """Significant digits of agreement, up to 30."""
    with mp.workdps(_MOST_DIGITS + 20):
        found, truth = (mp.mpf(getattr(x, "point", x)) for x in (result, truth))
        if found == truth:
            return _MOST_DIGITS
        miss = abs(found - truth) / abs(truth)
        return min(_MOST_DIGITS, int(-mp.log10(miss))) if miss < 1 else 0

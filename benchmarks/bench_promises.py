"""Promises of randomised programs, at delta = 1e-9. Times are CPU time, in one process."""

import time
from functools import partial

import numpy as np

import boundkit as bk
from boundkit.falsifier.programs.recorder import Recorder
from boundkit.falsifier.programs.tape import FRESH, DrawTape, Move

from . import programs
from .harness import Case, Finding

DELTA = 1e-9
CALIBRATION_LEVEL = 0.1

# A program as a function of its size, a size that is too small, and one that keeps the promise.
PLANTED = {
    "random projection": (partial(programs.projection, radius=0.5), 285, 380),
    "Hutchinson's estimator": (partial(programs.hutchinson, radius=0.5), 80, 110),
    "count-min sketch": (partial(programs.count_min, radius=16, items=300, heaviest=0), 4, 5),
    "reservoir median": (partial(programs.reservoir, radius=0.3, n=200), 45, 55),
}

CALLS = {
    "random()": lambda rng: rng.random(),
    "integers(10)": lambda rng: rng.integers(10),
    "normal(0, 2)": lambda rng: rng.normal(0, 2),
    "poisson(5)": lambda rng: rng.poisson(5),
    "permutation(100)": lambda rng: rng.permutation(100),
    "choice([-1, 1], 100)": lambda rng: rng.choice([-1, 1], 100),
    "random(10_000)": lambda rng: rng.random(10_000),
    "normal(0, 2, 10_000)": lambda rng: rng.normal(0, 2, 10_000),
    "integers(10, size=10_000)": lambda rng: rng.integers(10, size=10_000),
    "binomial(20, 0.3, 10_000)": lambda rng: rng.binomial(20, 0.3, 10_000),
    "gamma(3, 1, 10_000)": lambda rng: rng.gamma(3, 1, 10_000),
}


def check(promise, **options):
    return bk.check_promise(promise.run, radius=promise.radius, **{"delta": DELTA, **options})


def cases(scale):
    promise = programs.projection(50, 0.5, d=10 * scale)
    yield Case(
        f"check_promise, confirming 0.1 for a projection from {10 * scale} dimensions",
        partial(check, promise, delta=0.1),
    )


def planted():
    for name, (program, small, enough) in PLANTED.items():
        promise, start = program(small), time.process_time()
        verdict = check(promise)
        seconds = time.process_time() - start
        yield Finding(
            f"planted bug: {name}, true tail {promise.tail:.1e}",
            f"{verdict.status} in {seconds:.2g} s and {verdict.trials:,} runs",
            "rejected within 20 s",
            verdict.status == "rejected" and seconds <= 20 and promise.tail <= 1e-7,
        )
        promise = program(enough)
        verdict = check(promise)
        yield Finding(
            f"correct version: {name}, true tail {promise.tail:.1e}",
            f"{verdict.status}, estimated at {verdict.estimate}",
            "not rejected",
            verdict.status != "rejected" and promise.tail <= DELTA,
        )


def microseconds(draw, make):
    """For each call, in a run that makes one large call or many small ones."""
    calls, best = 1 if np.size(draw(make())) > 1000 else 500, np.inf
    for _ in range(9):
        rng, start = make(), time.process_time()
        for _ in range(calls):
            draw(rng)
        best = min(best, time.process_time() - start)
    return 1e6 * best / calls


def recording():
    for name, draw in CALLS.items():
        plain = microseconds(draw, np.random.default_rng)
        extra = microseconds(draw, lambda: Recorder(DrawTape(Move(0, FRESH, 0)))) - plain
        yield Finding(
            f"recording {name}",
            f"{extra:.1f} µs more than NumPy's {plain:.1f} µs",
            "at most 10 µs, plus twice the draws",
            extra <= 10 + 2 * plain,
        )


def calibration():
    """Each promise is exactly tight."""
    for name, promise, method, trials in (
        ("a waiting time", programs.waiting(0.7, 6), "splitting", 2000),
        ("a rejection loop", programs.rejection_loop(2, 14), "splitting", 2000),
        ("a reservoir", programs.reservoir(5, 0.35, n=30), "auto", 2000),
        ("a Poisson sum", programs.compound(1, 25), "importance", 1000),
        ("a rare branch", programs.rare_branch(1e-9), "importance", 1000),
    ):
        options = {"delta": promise.tail, "level": CALIBRATION_LEVEL, "trials": trials}
        statuses = [check(promise, method=method, rng=i, **options).status for i in range(100)]
        wrong = len(statuses) - statuses.count("undecided")
        yield Finding(
            f"false alarms on a tight promise: {name}, {method}",
            f"{wrong} of {len(statuses)}",
            f"at most {CALIBRATION_LEVEL:.0%}",
            wrong <= CALIBRATION_LEVEL * len(statuses),
        )


def findings():
    for study in (planted, recording, calibration):
        yield from study()

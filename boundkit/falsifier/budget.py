"""What a check may spend, and where its randomness comes from."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..numerics.floats import Seed, generator, nearest
from ..numerics.inputs import Number, count, positive

Progress = Callable[[float], None]

DEFAULT_SECONDS = 20
RUNS = 300_000  # of a plain function, where seconds must not count; they confirm a delta of 1e-4
_TESTS = 2  # a search's other streams have smaller keys


@dataclass
class Budget:
    """A number of trials and a span of time. A trial is one sample given to the error function."""

    trials: float = math.inf
    seconds: float = math.inf
    progress: Progress | None = None
    spent: int = 0
    # The wall clock, because workers on other machines compare theirs with the deadline.
    start: float = field(default_factory=lambda: time.time())

    @classmethod
    def read(
        cls, trials: Number | None, timeout: Number | None, progress: Progress | None = None
    ) -> Self:
        """Read the arguments `trials` and `timeout`. With neither, time is the limit."""
        if trials is None and timeout is None:
            timeout = DEFAULT_SECONDS
        return cls(
            read_trials(trials) or math.inf,
            math.inf if timeout is None else float(nearest(positive(timeout, "timeout"))),
            progress,
        )

    @property
    def deadline(self) -> float:
        return self.start + self.seconds

    @property
    def elapsed(self) -> float:
        return time.time() - self.start

    @property
    def left(self) -> float:
        """The trials that remain, which is none once the time is up."""
        return self.trials - self.spent if self.elapsed < self.seconds else 0

    def spend(self, trials: int) -> None:
        self.spent += trials
        if self.progress:
            self.progress(min(1.0, max(self.spent / self.trials, self.elapsed / self.seconds)))


def read_trials(trials: Number | None) -> int | None:
    """Read the argument `trials`."""
    return None if trials is None else count(trials, "trials", most=10**18)


def root_seed(rng: Seed) -> int:
    """Read the argument `rng` as one integer, which a verdict can report."""
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(generator(rng).integers(2**63))
    return count(rng, "rng", least=0)


def stream(seed: int, *key: int) -> np.random.Generator:
    """The generator of one piece of work, whichever worker does it and whenever."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def share_of(level: float, seed: int, j: int) -> tuple[float, int]:
    """The level and the seed of test j of a search. The shares 1/(j (j + 1)) add up to 1."""
    return level / j / (j + 1), int(stream(seed, _TESTS, j).integers(2**31))

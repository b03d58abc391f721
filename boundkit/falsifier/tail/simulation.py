"""Plain simulation, in chunks that are seeded by their index and in batches of bounded memory."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arithmetic.floats import Array
from ..budget import stream
from .experiment import Experiment, Weighted

_FIRST_CHUNK = 16
_BATCHES_PER_CHUNK = 64


def simulate(
    experiment: Experiment, trials: int, rng: np.random.Generator, deadline: float = math.inf
) -> Weighted:
    """The errors of some plain trials: fewer than asked for, if the time runs out."""
    sizes = experiment.batches(trials, deadline)
    errors = np.concatenate([experiment.errors(experiment.draw(size, rng), rng) for size in sizes])
    return Weighted(errors, np.full(len(errors), 1 / len(errors)), len(errors))


def chunks(experiment: Experiment, trials: float) -> Iterator[tuple[int, int]]:
    """Pairs (index, size) that add up to `trials`. Sizes double, so an easy check ends at once."""
    largest = _BATCHES_PER_CHUNK * experiment.batch
    index, size = 0, min(_FIRST_CHUNK, experiment.batch)
    while trials >= 1:
        yield index, int(min(size, trials))
        index, size, trials = index + 1, min(2 * size, largest), trials - size


@dataclass(frozen=True)
class Counter:
    """A task that adds up `tally(samples, rng)` over one chunk, and gives it with the trials made.

    At the deadline it stops short. The caller must then stop too, so that what it has seen is a
    prefix of one fixed sequence of trials.
    """

    experiment: Experiment
    tally: Callable[[Array, np.random.Generator], Any]
    key: tuple[int, ...]
    deadline: float

    def __call__(self, chunk: tuple[int, int]) -> tuple[Any, int, bool]:
        index, size = chunk
        rng, batch = stream(*self.key, index), self.experiment.batch
        total, done = 0, 0
        while done < size and time.time() < self.deadline:
            trials = min(batch, size - done)
            total = total + self.tally(self.experiment.draw(trials, rng), rng)
            done += trials
        return total, done, done == size

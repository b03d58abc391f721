"""Plain simulation, in chunks that are seeded by their index, and the test of its count."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from ...numerics import e_values
from ...numerics.floats import Array, log_of
from ...numerics.roots import least_passing
from ...verdicts import Status
from ..budget import stream
from .experiment import Counts, Experiment, WeightedErrors
from .verdict import TIED, Conclusion, estimated

Tally = Callable[[Array, np.random.Generator], Counts]

_FIRST_CHUNK = 16
_BATCHES_PER_CHUNK = 64


def simulate(
    experiment: Experiment, trials: int, rng: np.random.Generator, deadline: float = math.inf
) -> WeightedErrors:
    """The errors of some plain trials: fewer than asked for, if the time runs out."""
    sizes = experiment.batches(trials, deadline)
    errors = np.concatenate([experiment.errors(experiment.draw(size, rng), rng) for size in sizes])
    return WeightedErrors(errors, np.full(len(errors), 1 / len(errors)), len(errors))


def chunks(experiment: Experiment, trials: float) -> Iterator[tuple[int, int]]:
    """Pairs (index, size) that add up to `trials`. Sizes double, so an easy check ends at once."""
    largest = _BATCHES_PER_CHUNK * experiment.batch
    index, size = 0, min(_FIRST_CHUNK, experiment.batch)
    while trials >= 1:
        yield index, int(min(size, trials))
        index, size, trials = index + 1, min(2 * size, largest), trials - size


def tally_chunk(
    experiment: Experiment,
    tally: Tally,
    key: tuple[int, int],
    deadline: float,
    chunk: tuple[int, int],
) -> tuple[Counts, int, bool]:
    """The sum of `tally(samples, rng)` over one chunk, the trials made, and whether that is all.

    At the deadline it stops short. The caller must then stop too, so that what it has seen is a
    prefix of one fixed sequence of trials.
    """
    index, size = chunk
    rng, total, done = stream(*key, index), np.array(0), 0
    while done < size and time.time() < deadline:
        trials = min(experiment.batch, size - done)
        total = total + tally(experiment.draw(trials, rng), rng)
        done += trials
    return total, done, done == size


@dataclass
class MissCount:
    """The running count of plain simulation. `ties` pass the radius by no more than rounding."""

    delta: Fraction
    level: float
    misses: int = 0
    ties: int = 0
    trials: int = 0

    def add(self, tally: Counts, trials: int) -> None:
        surely, possibly = map(int, tally)
        self.misses, self.ties = self.misses + surely, self.ties + possibly - surely
        self.trials += trials

    def _shows(self, misses: int, *, above: bool) -> bool:
        if (misses > self.delta * self.trials) != above:
            return False
        log_odds = log_of(self.delta) - log_of(1 - self.delta)
        found = e_values.count_evidence(misses, self.trials, log_odds, above=above)
        return found >= -math.log(self.level)

    def status(self) -> Status:
        if self._shows(self.misses, above=True):
            return Status.REJECTED
        confirmed = self._shows(self.misses + self.ties, above=False)
        return Status.CONFIRMED if confirmed else Status.UNDECIDED

    def _tied(self) -> bool:
        """Whether the ties are shown to decide the claim, so that more trials cannot."""
        fails = self._shows(self.misses + self.ties, above=True)
        return fails and self._shows(self.misses, above=False)

    def settled(self) -> bool:
        return self.status() != Status.UNDECIDED or self._tied()

    def limits(self) -> tuple[float, float]:
        lower, upper = e_values.count_limits(self.misses, self.trials, self.level)
        if self.ties:
            _, upper = e_values.count_limits(self.misses + self.ties, self.trials, self.level)
        return lower, upper

    def detectable(self) -> float:
        """So many trials reject any tail above this, except with chance `level`."""
        most = least_passing(partial(self._shows, above=True), 0, self.trials + 1) - 1
        return e_values.count_limits(min(most + self.ties, self.trials), self.trials, self.level)[1]

    def conclusion(self) -> Conclusion:
        trials = max(self.trials, 1)
        p = self.misses / trials
        spread = math.sqrt(p * (1 - p) / trials)
        found = estimated(self.status(), p, spread, *self.limits(), "simulation")
        if self._tied():
            return replace(found, reason=TIED)
        needed, goal = self.to_settle(p)
        if abs(p - self.delta) < 3 * spread:
            goal += "; no number settles a tail that equals delta, and detect=2 asks for less"
        return found.needing(needed, goal)

    def to_settle(self, tail: float) -> tuple[float, str]:
        """The log10 of the plain trials that would settle a tail of this size, and to what end."""
        verb = "reject" if tail > self.delta else "confirm"
        needed = e_values.trials_to_settle(tail, log_of(self.delta), self.level)
        return needed, f"plain trials would {verb} a tail of this size"

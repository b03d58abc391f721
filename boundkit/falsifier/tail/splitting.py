"""Multilevel splitting: a rare event as a chain of likely ones, for any black-box error.

Particles are whole samples. At each level those whose error is too small are dropped, the rest
are copied, and all are moved by a Markov kernel that keeps the law, conditioned on passing the
level, invariant. With levels and kernels fixed beforehand, the product of the surviving fractions
is exactly unbiased, however badly the kernel mixes. So a pilot picks them and is thrown away.
"""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numerics.floats import Array
from .experiment import Experiment, WeightedErrors

MAX_VALUES = 2**16  # per particle, which bounds the memory
SURVIVORS = 0.4  # the share of the pilot's particles that pass each level

_BLOCK_MOVES = 8
MOVES = _BLOCK_MOVES + 1
_ACCEPTANCE = 0.4
_FIRST_STEP, _LEAST_STEP = 0.7, 1e-3  # of a nudge, in standard deviations
_PATIENCE = 4  # sweeps that a pilot spends on a plateau


@dataclass(frozen=True)
class Level:
    """A threshold on the error, and the kernel that is used above it.

    `block` is how many of the n draws one move replaces; below 1, it nudges a single draw by that
    step. `step` is the nudge of the move that changes all n draws at once.
    """

    threshold: float
    block: float
    step: float
    moves: int = MOVES  # of each particle


class Particles(ABC):
    """Weighted trials and their errors. A subclass holds the trials, and moves them."""

    def __init__(self, experiment: Any, count: int, rng: np.random.Generator) -> None:
        self.experiment, self.rng = experiment, rng
        self.errors = self.start(count)
        self.trials, self.weight = count, 1 / count
        self.dropped: list[tuple[Array, float]] = []

    @abstractmethod
    def start(self, count: int) -> Array:
        """Draw independent trials, and return their errors."""

    @abstractmethod
    def copy(self, parents: Any) -> None:
        """Replace the trials by those with these indices."""

    @abstractmethod
    def sweep(self, level: Any) -> object:
        """Apply a level's kernel."""

    def select(self, threshold: float, count: int) -> bool:
        """Make `count` particles from those above a threshold, if there are any."""
        above = self.errors > threshold
        alive = np.flatnonzero(above)
        if not len(alive):
            return False
        self.dropped.append((self.errors[~above], self.weight))
        self.weight *= len(alive) / count
        # Every survivor expects the same number of copies, which is what unbiasedness needs.
        parents = np.resize(self.rng.permutation(alive), count)
        self.copy(parents)
        self.errors = self.errors[parents]
        return True

    def weighted(self) -> WeightedErrors:
        errors, weights = zip(*self.dropped, (self.errors, self.weight), strict=True)
        sizes = [len(each) for each in errors]
        return WeightedErrors(np.concatenate(errors), np.repeat(weights, sizes), self.trials)


class _Samples(Particles):
    """Samples, and the standard normals behind them if the law has such a form."""

    def start(self, count: int) -> Array:
        experiment, rng = self.experiment, self.rng
        self.latent = experiment.sampler.latent
        if self.latent:
            self.z = rng.standard_normal((count, experiment.n, self.latent.width))
            self.x = self.latent.transform(self.z)
        else:
            self.z, self.x = np.empty((count, 0)), experiment.draw(count, rng)
        errors = np.array(experiment.errors(self.x.copy(), rng))
        self.cursor = int(rng.integers(experiment.n))
        return errors

    def copy(self, parents: Any) -> None:
        self.z, self.x = self.z[parents], self.x[parents]

    def move(self, rows: slice, step: float, threshold: float) -> float:
        """One Metropolis move of some draws of every particle. Returns the share accepted.

        The proposal is reversible for the law, so the rule is to accept if the level is passed.
        """
        count = len(self.x)
        if self.latent:
            z = self.rng.standard_normal(self.z[:, rows].shape)
            if step < 1:
                z *= step
                z += math.sqrt(1 - step * step) * self.z[:, rows]
            fresh = self.latent.transform(z)
        else:
            fresh = self.experiment.sampler.draw(self.x[:, rows].shape[:2], self.rng)
        proposal = self.x.copy()
        proposal[:, rows] = fresh
        errors = self.experiment.errors(proposal, self.rng)
        accepted = np.flatnonzero(errors > threshold)
        self.x[accepted, rows], self.errors[accepted] = fresh[accepted], errors[accepted]
        if self.latent:
            self.z[accepted, rows] = z[accepted]
        self.trials += count
        return len(accepted) / count

    def sweep(self, level: Level) -> tuple[float, float]:
        """Returns the acceptance of the two kinds of move."""
        n, accepted = self.experiment.n, 0.0
        for _ in range(_BLOCK_MOVES):
            end = min(n, self.cursor + max(1, round(level.block)))
            accepted += self.move(slice(self.cursor, end), min(1, level.block), level.threshold)
            self.cursor = end % n
        return accepted / _BLOCK_MOVES, self.move(slice(0, n), level.step, level.threshold)


@dataclass(frozen=True)
class Splitting:
    """Frozen levels and kernels. Each `run` is an unbiased estimate of the whole tail."""

    experiment: Experiment
    levels: tuple[Level, ...]
    particles: int
    kind: type[Particles] = _Samples

    name = "splitting"

    @property
    def trials(self) -> int:
        """The most trials that one run makes."""
        return self.particles * (1 + sum(level.moves for level in self.levels))

    def run(self, rng: np.random.Generator, deadline: float = math.inf) -> WeightedErrors | None:
        """One independent run, or None if the time ran out."""
        particles = self.kind(self.experiment, self.particles, rng)
        for level in self.levels:
            if time.time() > deadline:
                return None
            if not particles.select(level.threshold, self.particles):
                break
            particles.sweep(level)
        return particles.weighted()


@dataclass(frozen=True)
class Aim:
    """A pilot climbs to the radius, or to a chance of `floor`, within some trials and a time."""

    radius: float
    delta: float
    floor: float
    trials: float
    deadline: float


@dataclass(frozen=True)
class Pilot:
    """The levels that an adaptive run chose, and its own estimate, which is biased."""

    levels: tuple[Level, ...]
    weighted: WeightedErrors
    depth: float  # about the probability of its last level


def steady_count(experiment: Experiment, levels: float) -> float:
    """With fewer particles than this, a few lucky runs carry the mean and the rest read low."""
    return min(8 * levels, 64 * MAX_VALUES / experiment.values)


def particle_count(experiment: Experiment, levels: float, trials: float) -> int:
    """Enough particles to fill NumPy's calls, but few enough for a run to fit in `trials`."""
    ample = max(min(2**15 // experiment.cost, 1024), 64, steady_count(experiment, levels))
    return int(max(8, min(ample, trials / (1 + MOVES * levels))))


def levels_down_to(probability: float) -> float:
    """About how many levels reach an event this rare."""
    return math.log(probability) / math.log(SURVIVORS)


def pilot(experiment: Experiment, aim: Aim, count: int, rng: np.random.Generator) -> Pilot:
    """Climb until the radius is passed, the probability is below the floor, or nothing rises."""
    particles = _Samples(experiment, count, rng)
    levels: list[Level] = []
    block, step, stalled = max(1.0, experiment.n / 3), _FIRST_STEP, 0
    while (
        particles.weight * count > aim.floor
        and particles.trials + MOVES * count <= aim.trials
        and time.time() < aim.deadline
    ):
        threshold = next_threshold(particles.errors)
        reached = particles.errors.min() if threshold is None else threshold
        if reached >= aim.radius and particles.errors.max() > aim.radius:
            break
        if threshold is not None:
            particles.select(threshold, count)
            levels.append(Level(threshold, block, step))
            stalled = 0
        elif (stalled := stalled + 1) > _PATIENCE:
            break
        blocks, whole = particles.sweep(levels[-1] if levels else Level(-math.inf, block, step))
        block = min(max(block * math.exp(2 * (blocks - _ACCEPTANCE)), _LEAST_STEP), experiment.n)
        step = min(max(step * math.exp(2 * (whole - _ACCEPTANCE)), _LEAST_STEP), 1.0)
    return Pilot(tuple(levels), particles.weighted(), particles.weight * count)


def next_threshold(errors: Array, survivors: float = SURVIVORS) -> float | None:
    """An error that about this share exceeds, or None if all the errors are equal."""
    ordered = np.sort(errors)
    below_top = int(np.searchsorted(ordered, ordered[-1]))
    if below_top == 0:
        return None
    return float(ordered[min(below_top - 1, int((1 - survivors) * len(ordered)))])

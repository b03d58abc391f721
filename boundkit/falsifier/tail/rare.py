"""Which rare-event method to use. Pilot runs decide, and their samples are then discarded."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..budget import stream
from . import splitting
from .experiment import Experiment, Weighted
from .importance import Importance
from .splitting import Splitting

# The Gaussian form is cut off where its tail underflows, so it says nothing near that size.
MIN_DELTA = 1e-250

Method = Splitting | Importance

_RUNS = 60  # that a budget should allow: a tail of twice delta takes about 30 to reject
_FEW_RUNS = 20  # that it should allow even where runs must be large
_IMPORTANCE_VALUES = 2**19
_ENOUGH_HITS = 8


@dataclass(frozen=True)
class Choice:
    """A frozen method, if any applies, and whether its pilot saw a miss.

    `depth` is about the least probability that splitting reached.
    """

    method: Method | None
    saw_miss: bool
    depth: float
    trials: int


def importance(experiment: Experiment, delta: float, trials: float) -> Importance | None:
    """Importance sampling with runs of at most `trials`, if the law allows it."""
    if (latent := experiment.source.latent) is None:
        return None
    ample = min(max(_IMPORTANCE_VALUES // experiment.values, 256), 2**14)
    return Importance(experiment, latent, delta, int(max(1, min(ample, trials))))


def choose(
    experiment: Experiment,
    *,
    radius: float,
    delta: float,
    floor: float,
    only: str | None,
    trials: float,
    deadline: float,
    rng: np.random.Generator,
) -> Choice:
    """Spend up to a third of `trials` on pilots. `only` names a method to force it."""
    jumps = None if only == "splitting" else importance(experiment, delta, trials / _RUNS)
    if only == "importance":
        return Choice(jumps, True, 1.0, 0)
    tried = jumps.run(rng, deadline) if jumps else None
    by_jumps, spent = (tried.tail(radius), tried.trials) if tried else (0.0, 0)
    count = splitting.particle_count(experiment, splitting.levels_down_to(delta) + 8, trials / 8)
    if experiment.values > splitting.MAX_VALUES or count > trials / 4:
        return Choice(jumps, by_jumps > 0, 1.0, spent)
    pilot = splitting.pilot(
        experiment,
        radius=radius,
        floor=floor,
        count=count,
        trials=trials / 4,
        deadline=deadline,
        rng=rng,
    )
    spent += pilot.weighted.trials
    # Either method may overlook a way of missing, and then it reads low.
    trust = 0.3 if tried and _effective_hits(tried, radius) >= _ENOUGH_HITS else 30
    if by_jumps > trust * pilot.weighted.tail(radius):
        return Choice(jumps, True, pilot.depth, spent)
    levels = len(pilot.levels)
    steady = min(
        int(splitting.steady_count(experiment, levels)),
        splitting.particle_count(experiment, levels, trials / _FEW_RUNS),
    )
    count = max(splitting.particle_count(experiment, levels, trials / _RUNS), steady)
    return Choice(Splitting(experiment, pilot.levels, count), pilot.reached, pilot.depth, spent)


def _effective_hits(run: Weighted, radius: float) -> float:
    weights = run.weights[run.errors > radius]
    return 1 / float(np.sum((weights / weights.sum()) ** 2)) if weights.any() else 0.0


@dataclass(frozen=True)
class Runner:
    """A task: the run with a given index, as its estimate and its trials. None if out of time."""

    method: Method
    radius: float
    key: tuple[int, ...]
    deadline: float

    def __call__(self, index: int) -> tuple[float, int] | None:
        run = self.method.run(stream(*self.key, index), self.deadline)
        return (run.tail(self.radius), run.trials) if run else None

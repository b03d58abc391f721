"""Importance sampling for tails that a few extreme draws cause, such as a rare far atom.

Splitting cannot climb towards such an event, because nothing in a typical sample hints at it.
Here each of the M standard normals behind a sample is, with probability about 1/M, replaced by
a uniform draw from a wide interval. The likelihood ratio is known and is at most 4.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .experiment import Experiment, Weighted
from .source import MAX_NORMAL, Latent

_MARGIN = 1.5  # standard deviations past the draw whose chance is delta


@dataclass(frozen=True)
class Importance:
    """Each `run` is an unbiased estimate of the whole tail, and is best near `delta`."""

    experiment: Experiment
    latent: Latent
    delta: float
    trials: int

    name = "importance sampling"

    def run(self, rng: np.random.Generator, deadline: float = math.inf) -> Weighted | None:
        """One independent run, or None if the time ran out."""
        parts = [self._batch(size, rng) for size in self.experiment.batches(self.trials, deadline)]
        errors, ratios = np.concatenate(parts, axis=1)
        if len(errors) < self.trials:
            return None
        return Weighted(errors, ratios / self.trials, self.trials)

    def _batch(self, trials: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        normals = self.experiment.n * self.latent.width
        chance = min(0.5, 1 / normals)
        reach = min(math.sqrt(2 * math.log(normals / self.delta)) + _MARGIN, MAX_NORMAL)
        z = rng.standard_normal((trials, normals))
        replaced = rng.choice(z.size, rng.binomial(z.size, chance), replace=False, shuffle=False)
        z.flat[replaced] = rng.uniform(-reach, reach, len(replaced))
        # The density of each normal under the proposal, over its true density.
        odds = np.exp(z * z / 2)
        odds *= (np.abs(z) <= reach) * (chance * math.sqrt(2 * math.pi) / (2 * reach))
        odds += 1 - chance
        with np.errstate(over="ignore"):  # the ratio is then 0, to all that a double can say
            ratios = 1 / odds.prod(axis=1)
        samples = self.latent.transform(z.reshape(trials, self.experiment.n, -1))
        return self.experiment.errors(samples, rng), ratios

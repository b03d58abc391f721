"""Importance sampling for tails that a few extreme draws cause, such as a rare far atom.

Splitting cannot climb towards such an event, because nothing in a typical sample hints at it.
Here each of the n draws is wild with probability about 1/n, and each of the w standard normals
behind a wild draw is, with probability 1/w, replaced by a uniform draw from a wide interval. The
one that picks a mixture's part picks evenly instead, so that a rare part and an extreme value of
it come together. The likelihood ratio is known and is at most 4.
"""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from .experiment import Experiment, WeightedErrors
from .quantiles import MAX_NORMAL
from .sampler import Latent

_MARGIN = 1.5  # standard deviations past the draw whose chance is delta


@dataclass(frozen=True)
class Importance:
    """Each `run` is an unbiased estimate of the whole tail, and is best near `delta`."""

    experiment: Experiment
    latent: Latent
    delta: float
    trials: int

    name = "importance sampling"

    def run(self, rng: np.random.Generator, deadline: float = math.inf) -> WeightedErrors | None:
        """One independent run, or None if the time ran out."""
        parts = [self._batch(size, rng) for size in self.experiment.batches(self.trials, deadline)]
        errors, ratios = np.concatenate(parts, axis=1)
        if len(errors) < self.trials:
            return None
        return WeightedErrors(errors, ratios / self.trials, self.trials)

    def _batch(self, trials: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        n, width = self.experiment.n, self.latent.width
        chance = min(0.5, 1 / n)
        reach = min(math.sqrt(2 * math.log(n * width / self.delta)) + _MARGIN, MAX_NORMAL)
        z, draws = rng.standard_normal((trials, n, width)), trials * n
        wild = rng.choice(draws, rng.binomial(draws, chance), replace=False, shuffle=False)
        normals = (width * wild[:, None] + np.arange(width)).ravel()
        replaced = normals[width * rng.random(len(normals)) < 1]
        z.flat[replaced] = rng.uniform(-reach, reach, len(replaced))
        # The density of each normal of a wild draw, over its true density.
        odds = np.exp(z * z / 2)
        odds *= (np.abs(z) <= reach) * (math.sqrt(2 * math.pi) / (2 * reach * width))
        if cuts := self.latent.cuts:
            pickers, picks = replaced[replaced % width == 0], np.array([*cuts, cuts[-1] + 1])
            z.flat[pickers] = rng.choice(picks, len(pickers))
            evenly = 1 / (width * len(picks) * np.maximum(self.latent.weights, 1e-300))
            odds[..., 0] = evenly[np.searchsorted(cuts, z[..., 0])]
        odds += 1 - 1 / width
        with np.errstate(over="ignore"):  # the ratio is then 0, to all that a double can say
            of_draws = 1 - chance + chance * reduce(np.multiply, np.moveaxis(odds, 2, 0))
            ratios = 1 / of_draws.prod(axis=1)
        samples = self.latent.transform(z)
        return self.experiment.errors(samples, rng), ratios

"""The random experiment under test: n draws from a law, and a user's function of them."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...numerics.floats import Array
from ..calls import call, checked, keywords_of
from .sampler import Sampler

Counts = NDArray[np.int64]

MAX_VALUES = 10**8
_BATCH_VALUES = 2**17  # a batch of this many doubles stays in the cache
_FIRST_BATCH = 64


@dataclass(frozen=True)
class WeightedErrors:
    """Errors with weights. The weight above any radius estimates that tail without bias."""

    errors: Array
    weights: Array
    trials: int

    def tail(self, radius: float) -> float:
        return float(self.weights[self.errors > radius].sum())

    def tails(self, radii: Array) -> Array:
        """`tail` at each of some increasing radii."""
        passed = np.bincount(np.searchsorted(radii, self.errors), self.weights, len(radii) + 1)
        return np.cumsum(passed[::-1])[::-1][1:].astype(float)

    def quantile(self, delta: float, *, caution: float = 0) -> float:
        """The largest error with more than delta at or above it, less `caution` standard errors."""
        order = np.argsort(-self.errors)
        weights = self.weights[order]
        enough = np.cumsum(weights) - caution * np.sqrt(np.cumsum(weights**2)) > delta
        return float(self.errors[order[enough.argmax() if enough.any() else -1]])


class Described(ABC):
    """An error function that speaks for the estimator inside it, as that of `error_of` does."""

    @abstractmethod
    def describe(self, n: int, width: int) -> tuple[str, float, bool, bool]:
        """Its name, its work for a trial, whether it takes batches, and whether it is random."""


@dataclass(eq=False)
class Experiment:
    """`error` maps samples of shape (trials, n[, d]) to (trials,). It may take `rng` too.

    One sample holds `values` numbers. `cost` is the work of one trial, in numbers drawn; budgets
    use it, and never a measured time. One call of the function gets at most `batch` trials.
    """

    error: Callable[..., Any]
    sampler: Sampler
    n: int
    role: str = "the error function"

    def __post_init__(self) -> None:
        width = math.prod(self.sampler.shape)
        self.values = self.n * width
        if self.values > MAX_VALUES:
            raise InputError(
                f"one sample would hold {self.values:.3g} numbers; the limit is {MAX_VALUES:.0e}"
            )
        self.takes_rng = "rng" in keywords_of(self.error, self.role)
        self.name, work, self.batched, self.random = "error", 0.0, True, self.takes_rng
        if isinstance(self.error, Described):
            self.name, work, self.batched, self.random = self.error.describe(self.n, width)
        self.cost = self.values + int(work)
        self.batch = max(1, _BATCH_VALUES // (self.values if self.batched else self.cost))

    def batches(self, trials: int, deadline: float = math.inf) -> Iterator[int]:
        """Sizes that add up to `trials`, or to fewer if the time runs out after the first.

        They start small, so that a slow function cannot run far past the deadline.
        """
        size = min(_FIRST_BATCH, self.batch)
        while trials > 0:
            yield min(size, trials)
            if time.time() > deadline:
                return
            trials, size = trials - size, min(4 * size, self.batch)

    @property
    def doubt(self) -> float:
        """The chance of a sample that rare-event methods may get wrong."""
        return self.n * self.sampler.latent.doubt if self.sampler.latent else 0.0

    def rounding(self, radius: float) -> float:
        """How far an error may pass the radius by rounding alone, as 0.8 - 0.5 passes 0.3."""
        atoms = self.sampler.atoms
        cancelled = 1e-14 * float(np.abs(atoms[0]).max()) if atoms else 0
        # The cap is for an error in other units than the draws.
        return 1e-12 * abs(radius) + min(cancelled, 1e-6 * abs(radius))

    def draw(self, trials: int, rng: np.random.Generator) -> Array:
        return self.sampler.draw((trials, self.n), rng)

    def errors(self, samples: Array, rng: np.random.Generator) -> Array:
        """The error of each trial. The function is free to overwrite `samples`."""
        shape = samples.shape
        result = call(self.role, self.error, samples, **({"rng": rng} if self.takes_rng else {}))
        return checked(result, self.role, shape, shape[:1])

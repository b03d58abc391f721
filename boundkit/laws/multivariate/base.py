"""The contract of a law in d dimensions."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any

import numpy as np

from ...errors import UnmetHypothesisError, quoted
from ...numerics.floats import Array, Seed, generator
from ...numerics.matrices.doubles import smoothing_matrix
from ..base import Law
from ..derived import MAX_SAMPLE, sample_shape
from .smoothed import SmoothedLaw

MAX_DIM = 2000


class MultivariateLaw(ABC):
    """A law on R^d that can be sampled, and whose smoothed score can mostly be computed.

    Instances do not change. Points lie on the last axis of every array.
    """

    dim: int
    seed: int | None = None  # of the simulations, for a law that is known only through them
    certified: bool = False  # whether `marginals` are exact, and their balls are proven

    @abstractmethod
    def _draw(self, size: int, rng: np.random.Generator) -> Array:
        """A fresh array of shape (size, dim)."""

    def _smooth(self, R: Array) -> SmoothedLaw:
        """The law convolved with N(0, R)."""
        raise UnmetHypothesisError(f"{self.label} has no smoothed score")

    @abstractmethod
    def mean(self) -> Array:
        """The mean. An InputError says so if it is infinite or unknown."""

    @abstractmethod
    def covariance(self) -> Array:
        """The covariance matrix. An InputError says so if it is infinite or unknown."""

    def marginals(self) -> tuple[Law, ...] | None:
        """The law of each coordinate, if these are known."""
        return None

    @property
    def label(self) -> str:
        """A name short enough for a title or a message."""
        return quoted(self, 100)

    def sample(self, size: int | tuple[int, ...], *, rng: Seed = None) -> Array:
        """Independent samples, in an array of shape `(*size, dim)`."""
        shape = sample_shape(size, MAX_SAMPLE // self.dim)
        return self._draw(math.prod(shape), generator(rng)).reshape(*shape, self.dim)

    def smoothed(self, r: Any = None, *, R: Any = None) -> SmoothedLaw:
        """The law convolved with N(0, R). A radius r, or one for each coordinate, is R = r^2."""
        return _smoothed(self, smoothing_matrix(r, R, self.dim).tobytes())


@lru_cache(maxsize=8)
def _smoothed(law: MultivariateLaw, R: bytes) -> SmoothedLaw:
    """Kept, so that a run of estimates pays once for the Fisher matrix."""
    return law._smooth(np.frombuffer(R).reshape(law.dim, law.dim))

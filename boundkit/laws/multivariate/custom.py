"""A user's own law, given as a sampler and a smoothed score (GLP23, Appendix D)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ...numerics.floats import Array, Seed, finite_array, seeded
from ...numerics.inputs import count
from ...numerics.matrices.doubles import psd_matrix, read_only
from ..base import Law
from .base import MAX_DIM, MultivariateLaw
from .product import Product
from .smoothed import REPLICATES, FisherMatrix, SmoothedLaw, sampling_doubt

_BLOCK = 2**18
_ROUGH_SHARE = 32
_ALARM = 8  # standard errors


class CustomLaw(MultivariateLaw):
    """A law that two functions describe.

    `sampler(size, rng)` returns an array of shape (size, dim), using only the Generator `rng`.
    `score(x, R)` returns the gradient of log (f * N(0, R)) at each row of x. The Fisher matrix is
    the second moment of `simulations` scores, and comes with its sampling error. The simulations
    have the seed `.seed`, which is fresh unless `rng` is given.

    `mean`, `covariance` and `marginals` (one law for each coordinate) are optional. They give
    the estimators more ways to start.

    >>> f = CustomLaw(
    ...     lambda size, rng: rng.standard_normal((size, 2)),
    ...     lambda x, R: -x @ np.linalg.inv(np.eye(2) + R),
    ...     dim=2,
    ...     rng=0,
    ... )
    >>> fisher = f.smoothed(r=1).fisher
    >>> bool(abs(fisher.matrix[0, 0] / 0.5 - 1) < fisher.error < 0.02)
    True
    """

    def __init__(
        self,
        sampler: Callable[[int, np.random.Generator], Any],
        score: Callable[[Array, Array], Any],
        *,
        dim: int,
        mean: Any = None,
        covariance: Any = None,
        marginals: Sequence[Any] | None = None,
        simulations: int = 2**19,
        rng: Seed = None,
    ) -> None:
        if not (callable(sampler) and callable(score)):
            raise InputError("sampler and score must be functions: sampler(size, rng), score(x, R)")
        self.sampler, self.score = sampler, score
        random, seed = seeded(rng)
        self.seed = int(random.integers(2**48)) if seed is None else seed
        self.dim = count(dim, "dim", most=MAX_DIM)
        self.simulations = count(simulations, "simulations", least=100 * self.dim, most=10**9)
        self._mean = None if mean is None else read_only(_checked(mean, "mean", (self.dim,)))
        self._covariance = (
            None
            if covariance is None
            else read_only(psd_matrix(covariance, "covariance", self.dim))
        )
        self._marginals = None
        if marginals is not None:
            self._marginals = Product(marginals).laws
            if len(self._marginals) != self.dim:
                raise InputError(f"marginals must list {self.dim} laws, not {len(marginals)}")

    def __repr__(self) -> str:
        return f"CustomLaw(dim={self.dim})"

    def mean(self) -> Array:
        if self._mean is None:
            raise InputError("this needs the law's mean; pass mean= to CustomLaw")
        return self._mean

    def covariance(self) -> Array:
        if self._covariance is None:
            raise InputError("this needs the law's covariance; pass covariance= to CustomLaw")
        return self._covariance

    def marginals(self) -> tuple[Law, ...] | None:
        return self._marginals

    def _draw(self, size: int, rng: np.random.Generator) -> Array:
        return _checked(self.sampler(size, rng), "sampler(size, rng)", (size, self.dim)).copy()

    def _smooth(self, R: Array) -> SmoothedLaw:
        return SmoothedCustom(self, R)


def _checked(x: Any, name: str, shape: tuple[int, ...]) -> Array:
    array = finite_array(x, name)
    if array.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


class SmoothedCustom(SmoothedLaw):
    """Its simulations have the law's seed, so the same law and R always give the same matrix."""

    def __init__(self, law: CustomLaw, R: Array) -> None:
        super().__init__(R, centre=np.zeros(law.dim))
        self.law = law

    def _score(self, y: Array) -> Array:
        return _checked(self.law.score(y, self.R), "score(x, R)", y.shape)

    def estimate_fisher(self, *, rough: bool = False) -> FisherMatrix:
        total = self.law.simulations
        size = -(-(max(total // _ROUGH_SHARE, 100 * self.dim) if rough else total) // REPLICATES)
        rng, rows = np.random.default_rng(self.law.seed), _BLOCK // self.dim
        moments = np.zeros((REPLICATES, self.dim, self.dim))
        sums, squares = np.zeros((2, 2, self.dim))
        for moment in moments:
            for first in range(0, size, rows):
                y = self.law.sample(min(rows, size - first), rng=rng)
                noise = self.noise(rng, np.empty_like(y))
                s = self._score(y + noise)
                moment += s.T @ s / size
                # Lemma B.1: R s(X) = -E[noise | X]. So both of these have mean 0.
                zeros = np.array([s, s * (s @ self.R + noise)])
                sums += zeros.sum(axis=1)
                squares += (zeros**2).sum(axis=1)
        fisher = FisherMatrix.from_parts(
            moments.mean(axis=0), [sampling_doubt(moments)], "Monte Carlo"
        )
        # The second term allows for rounding where the identity holds at every point.
        if (np.abs(sums) > _ALARM * np.sqrt(squares) + [[0], [1e-6 * size]]).any():
            raise InputError(
                "score(x, R) is not the gradient of the log density of the sampler's law smoothed "
                "by N(0, R); check its sign, its centre, and that it uses R"
            )
        return fisher

"""Mixtures of Gaussians with any covariances."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError, quoted
from ...numerics.caching import cached_property
from ...numerics.floats import Array, finite_array
from ...numerics.matrices.doubles import factor, is_spherical, psd_matrix, read_only
from ..base import Law
from ..convert import law
from ..mixture import mixture
from .base import MAX_DIM, MultivariateLaw
from .mixture_score import SmoothedMixture

MAX_COMPONENTS = 1000
# The Fisher matrix costs about components^2 dim^3 operations before any integral is taken.
MAX_WORK = 2 * 10**11
_FARTHEST = 1e75
_BLOCK = 2**15


class GaussianMixture(MultivariateLaw):
    """The law that draws from N(means[j], covariances[j]) with probability in ratio to weights[j].

    Each covariance is a PSD matrix, its diagonal, or one variance for all coordinates. A variance
    of 0 gives an atom.

    >>> f = GaussianMixture([1, 3], [[0, 0], [4, 0]], [1, [[2, 1], [1, 2]]])
    >>> f.mean()
    array([3., 0.])
    >>> f.smoothed(r=0.5).fisher.matrix.round(3)
    array([[ 0.4  , -0.125],
           [-0.125,  0.588]])
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, covariances: object) -> None:
        weights, means = finite_array(weights, "weights"), finite_array(means, "means")
        if weights.ndim != 1 or not weights.size or weights.min() < 0 or weights.max() == 0:
            raise InputError("weights must be a list of numbers, none negative and not all 0")
        k = len(weights)
        if means.ndim != 2 or len(means) != k or not means.size:
            raise InputError(
                f"means must have one row for each of the {k} weights, "
                f"but has the shape {means.shape}"
            )
        self.dim = means.shape[1]
        if k > MAX_COMPONENTS or self.dim > MAX_DIM or k**2 * self.dim**3 > MAX_WORK:
            raise InputError(
                f"{k} components in {self.dim} dimensions are past the limits: {MAX_COMPONENTS} "
                f"components, {MAX_DIM} dimensions, and {MAX_WORK:.0e} for components^2 dim^3"
            )
        if np.abs(means).max() > _FARTHEST:
            raise InputError(f"means has entries past {_FARTHEST}; change the units")
        matrices, weights = _covariances(covariances, k, self.dim), weights / weights.max()
        kept = weights > 0
        self.weights = read_only(weights[kept] / weights.sum())
        self.means, self.covariances = read_only(means[kept]), read_only(matrices[kept])

    def __repr__(self) -> str:
        return f"GaussianMixture(components={len(self.weights)}, dim={self.dim})"

    def mean(self) -> Array:
        origin: Array = self.means[self.weights.argmax()]
        return origin + self.weights @ (self.means - origin)

    def covariance(self) -> Array:
        offsets = self.means - self.mean()
        within: Array = np.tensordot(self.weights, self.covariances, axes=1)
        return within + (self.weights * offsets.T) @ offsets

    def marginals(self) -> tuple[Law, ...]:
        return self._marginals

    @cached_property
    def _marginals(self) -> tuple[Law, ...]:
        weights = [Fraction(w) for w in self.weights]
        total, normal, atom = sum(weights), law("norm()"), law("atom(0)")
        deviations = np.sqrt(self.covariances.diagonal(axis1=1, axis2=2))

        @cache  # Equal marginals are then one object, which is quick to compare.
        def marginal(centres: tuple[float, ...], scales: tuple[float, ...]) -> Law:
            return mixture(
                (w / total, (normal.scaled(Fraction(s)) if s else atom).shifted(Fraction(m)))
                for w, m, s in zip(weights, centres, scales, strict=True)
            )

        return tuple(map(marginal, map(tuple, self.means.T), map(tuple, deviations.T)))

    @cached_property
    def _factors(self) -> Array:
        """One standard deviation for each component if all are spherical, and else one matrix."""
        if all(map(is_spherical, self.covariances)):
            return np.sqrt(self.covariances[:, 0, 0])
        return np.array([factor(covariance) for covariance in self.covariances])

    def _draw(self, size: int, rng: np.random.Generator) -> Array:
        labels = rng.choice(len(self.weights), size, p=self.weights)
        x, rows = np.empty((size, self.dim)), max(_BLOCK // self.dim, 256)
        for first in range(0, size, rows):
            block, chosen = x[first : first + rows], labels[first : first + rows]
            rng.standard_normal(out=block)
            if self._factors.ndim == 1:
                block *= self._factors[chosen, None]
            else:
                for j in np.unique(chosen):
                    block[chosen == j] @= self._factors[j].T
            block += self.means.take(chosen, axis=0)
        return x

    def _smooth(self, R: Array) -> SmoothedMixture:
        return SmoothedMixture(self.weights, self.means, self.covariances + R, R)


def _covariances(given: Any, k: int, dim: int) -> Array:
    listed = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim > 0)
    if not listed or len(given) != k:
        raise InputError(
            f"covariances must list one entry for each of the {k} weights, not {quoted(given)}"
        )
    matrices = [finite_array(x, f"covariance {j + 1}") for j, x in enumerate(given)]
    if k == dim and all(x.shape == (dim,) for x in matrices):
        square = np.array(matrices)
        if (square == square.T).all() and np.ptp(square) > 0:
            raise InputError(
                f"covariances could be one shared matrix or {k} diagonals; "
                "give a full matrix for each component"
            )
    return np.array([psd_matrix(x, f"covariance {j + 1}", dim) for j, x in enumerate(matrices)])

"""A law in d dimensions convolved with N(0, R): its score and its Fisher information."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...errors import InputError
from ...numerics.caching import cached_property
from ...numerics.floats import Array, finite_array
from ...numerics.matrices.doubles import (
    eigenvalues,
    factor,
    is_diagonal,
    is_spherical,
    read_only,
    whitening,
)

REPLICATES = 16
_STANDARD_ERRORS = 4
_ROUNDING = 1e-14
_SINGULAR = "the Fisher matrix is singular to working precision; use a larger smoothing radius"


@dataclass(frozen=True, eq=False, repr=False)
class FisherMatrix:
    """An estimate J of the Fisher matrix I_R, and how it was found.

    `error` is relative and holds in every direction: (1 - error) J <= I_R <= (1 + error) J in the
    PSD order. It is estimated, not proven. For a simulation it is four standard errors.
    """

    matrix: Array
    error: float
    method: str

    @classmethod
    def from_parts(cls, matrix: Array, doubts: Iterable[Array], method: str) -> Self:
        """Each doubt is a stack of matrices, whose typical size is the error of one part."""
        matrix = read_only((matrix + matrix.T) / 2)
        W = whitening(matrix, _SINGULAR)
        sizes = (np.abs(np.linalg.eigvalsh(W @ stack @ W.T)).max(axis=-1) for stack in doubts)
        # Rounding moves each entry by a few ulps, which a nearly singular matrix magnifies.
        rounding = _ROUNDING * np.max((W**2).sum(axis=0) * matrix.diagonal())
        return cls(matrix, float(rounding + sum(np.sqrt(np.mean(x**2)) for x in sizes)), method)

    def lifted(self, axes: Array) -> Self:
        """In more dimensions, given its `axes` as columns. The last stands for all other ones."""

        def lift(small: Array) -> Array:
            large = axes @ (small - small[-1, -1] * np.eye(len(small))) @ axes.T
            return read_only((large + large.T) / 2 + small[-1, -1] * np.eye(len(axes)))

        matrix, inverse = lift(self.matrix), lift(self.inverse)
        error = self.error + _ROUNDING * self.matrix.trace() * self.inverse.trace()
        found = replace(self, matrix=matrix, error=float(error))
        vars(found)["inverse"] = inverse
        return found

    @cached_property
    def inverse(self) -> Array:
        """The inverse of `matrix`."""
        W = whitening(self.matrix, _SINGULAR)
        return read_only(W * W if is_diagonal(W) else W.T @ W)

    @property
    def extremes(self) -> tuple[float, float]:
        """The least and greatest eigenvalue. Rounding could swamp the least of `matrix` itself."""
        return 1 / float(eigenvalues(self.inverse).max()), float(eigenvalues(self.matrix).max())

    @property
    def root_trace_inverse(self) -> float:
        """sqrt(Tr I_R^-1): sqrt(n) times the smoothed estimator's typical error, for large n."""
        return float(np.sqrt(self.inverse.trace()))

    def __repr__(self) -> str:
        return (
            f"Fisher matrix ({self.method}, relative error about {self.error:.1g})\n{self.matrix}"
        )


def sampling_doubt(replicates: Array) -> Array:
    """The doubt, for `FisherMatrix.from_parts`, in the mean of independent replicates."""
    spread: Array = (replicates - replicates.mean(axis=0)) / (len(replicates) - 1) ** 0.5
    return _STANDARD_ERRORS * spread


class SmoothedLaw(ABC):
    """f_R = f * N(0, R).

    For bulk work, points are measured from `centre`. `score_error` bounds how far a term of
    `total_score` can lie from the true score, in the norm of I_R^-1.
    """

    score_error: float = 0.0

    def __init__(self, R: Array, centre: Array) -> None:
        self.R, self.centre, self.dim = R, centre, len(R)
        root = factor(R)
        self._root = root[0, 0] if is_spherical(R) else root.diagonal() if is_diagonal(R) else root

    @abstractmethod
    def _score(self, y: Array) -> Array:
        """The score at centre + y, for y of shape (m, dim)."""

    @abstractmethod
    def estimate_fisher(self, *, rough: bool = False) -> FisherMatrix:
        """Compute I_R. A rough one serves a search over R, and its `error` leaves much out."""

    @cached_property
    def fisher(self) -> FisherMatrix:
        """I_R = E s(X) s(X)', for X drawn from this law."""
        return self.estimate_fisher()

    def score(self, x: Any) -> Array:
        """The gradient of log f_R, at points on the last axis."""
        points = finite_array(x, "x")
        if points.shape[-1:] != (self.dim,):
            raise InputError(f"x must have {self.dim} columns, but has the shape {points.shape}")
        return self._score((points - self.centre).reshape(-1, self.dim)).reshape(points.shape)

    def total_score(self, blocks: Iterable[Array]) -> Array:
        """Each trial's sum of the scores at centre + y, over blocks y of shape (trials, m, dim)."""
        return np.asarray(sum(map(self._block_score, blocks)))

    def _block_score(self, y: Array) -> Array:
        return np.ones(y.shape[1]) @ self._score(y.reshape(-1, self.dim)).reshape(y.shape)

    def noise(self, rng: np.random.Generator, out: Array) -> Array:
        """Fill `out`, whose last axis has length dim, with draws from N(0, R)."""
        rng.standard_normal(out=out)
        if self._root.ndim == 2:
            return np.matmul(out, self._root.T, out=out)
        return np.multiply(out, self._root, out=out)

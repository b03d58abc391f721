"""The score of a smoothed Gaussian mixture: the posterior mean of its components' scores."""

import numpy as np

from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...numerics.matrices.doubles import is_spherical, whitening
from .mixture_fisher import Components, mixture_fisher, posterior
from .smoothed import FisherMatrix, SmoothedLaw

# The most that rounding may change the logarithm of a posterior weight that is not 0 or 1.
_LOGIT_ERROR = 1e-7


class SmoothedMixture(SmoothedLaw):
    """A Gaussian mixture whose `covariances` include R."""

    def __init__(self, weights: Array, means: Array, covariances: Array, R: Array) -> None:
        super().__init__(R, centre=means[weights.argmax()])
        singular = "covariance {} plus R is singular, so there is no density; use a larger r"
        whiteners = [whitening(x, singular.format(j + 1)) for j, x in enumerate(covariances)]
        self.parts = Components(weights, means - self.centre, covariances, np.array(whiteners))

    def estimate_fisher(self, *, rough: bool = False) -> FisherMatrix:
        return mixture_fisher(self.parts, rough=rough)

    def _posterior(self, y: Array) -> Array:
        logits = np.empty((len(self.parts.means), len(y)))
        for logit, mean, W in zip(logits, self.parts.means, self.parts.whiteners, strict=True):
            z = (y - mean) @ W.T
            np.einsum("ij,ij->i", z, z, out=logit)
        return posterior(self.parts.log_peaks[:, None] - logits / 2)

    def _score(self, y: Array) -> Array:
        score, parts = np.zeros_like(y), self.parts
        for w, mean, P in zip(self._posterior(y), parts.means, parts.precisions, strict=True):
            score += w[:, None] * ((mean - y) @ P)
        return score

    @cached_property
    def _expansion(self) -> tuple[Array, Array, Array] | None:
        """For spherical components, logits as constant + slope'y - precision |y|^2 / 2.

        None if the components are not spherical, or if that form would cancel too many digits.
        """
        parts = self.parts
        if not all(map(is_spherical, parts.covariances)):
            return None
        precisions = 1 / parts.covariances[:, 0, 0]
        slopes = precisions[:, None] * parts.means
        squares = (slopes * parts.means).sum(axis=1)
        excess = np.finfo(float).eps * squares / _LOGIT_ERROR
        if excess.max() > 1 and (excess > parts.distances.min(axis=1).clip(1)).any():
            return None
        return (parts.log_peaks - squares / 2)[:, None], slopes, precisions

    def total_score(self, y: Array) -> Array:
        """Sums first and applies each component's precision once, so no score is ever formed."""
        trials, m, _ = y.shape
        flat, parts = y.reshape(-1, self.dim), self.parts
        if self._expansion is None:
            w = self._posterior(flat).reshape(-1, trials, m).transpose(1, 0, 2)
            pulls = w.sum(axis=2)[..., None] * parts.means - w @ y
            return np.tensordot(pulls, parts.precisions, axes=2)
        constants, slopes, precisions = self._expansion
        logits = slopes @ flat.T
        logits -= (precisions / 2)[:, None] * np.einsum("ij,ij->i", flat, flat)
        logits += constants
        w = posterior(logits)
        inward = (precisions @ w).reshape(trials, 1, m) @ y
        total: Array = w.reshape(-1, trials, m).sum(axis=2).T @ slopes - inward[:, 0]
        return total

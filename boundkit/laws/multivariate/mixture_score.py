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

    def _score(self, y: Array) -> Array:
        parts, score = self.parts, np.zeros_like(y)
        logits = np.empty((len(parts.means), len(y)))
        for logit, mean, W in zip(logits, parts.means, parts.whiteners, strict=True):
            z = (y - mean) @ W.T
            np.vecdot(z, z, out=logit)
        weights = posterior(parts.log_peaks[:, None] - logits / 2)
        for w, mean, P in zip(weights, parts.means, parts.precisions, strict=True):
            score += w[:, None] * ((mean - y) @ P)
        return score

    @cached_property
    def _expansion(self) -> tuple[Array, Array, Array] | None:
        """The logits as constant + slope'y + y'Qy, or None if that would cancel too many digits.

        Q is half of what the widest component's precision exceeds each one's by. If all are
        spherical, it is held as one number.
        """
        parts, P = self.parts, self.parts.precisions
        widest = P[parts.log_volumes.argmax()]
        reach = np.abs(parts.means) + np.sqrt(parts.covariances.diagonal(axis1=1, axis2=2))
        sizes = np.einsum("ki,kij,kj->k", reach, np.abs(P) + np.abs(widest), reach)
        excess = np.finfo(float).eps * sizes / _LOGIT_ERROR
        if excess.max() > 1 and (excess > parts.distances.min(axis=1).clip(1)).any():
            return None
        slopes, Q = np.vecdot(P, parts.means[:, None]), (widest - P) / 2
        constants = parts.log_peaks - np.vecdot(slopes, parts.means) / 2
        spherical = all(map(is_spherical, P))
        return constants[:, None], slopes, Q[:, :1, 0].copy() if spherical else Q

    def _block_score(self, y: Array) -> Array:
        """Sums first and applies each component's precision once, so no score is ever formed."""
        if self._expansion is None or not np.isfinite(np.vdot(y, y)):
            return super()._block_score(y)
        (constants, slopes, Q), P = self._expansion, self.parts.precisions
        flat, (trials, m, _) = y.reshape(-1, self.dim), y.shape
        logits = slopes @ flat.T + constants
        if Q.ndim == 2:
            logits += Q * np.vecdot(flat, flat)
        else:
            for j in np.delete(range(len(Q)), self.parts.log_volumes.argmax()):
                logits[j] += np.vecdot(flat @ Q[j], flat)
        w = posterior(logits).reshape(-1, trials, m).transpose(1, 0, 2)
        inward = ((P[:, 0, 0] @ w)[:, None] @ y)[:, 0] if Q.ndim == 2 else np.tensordot(w @ y, P)
        total: Array = w.sum(axis=2) @ slopes - inward
        return total

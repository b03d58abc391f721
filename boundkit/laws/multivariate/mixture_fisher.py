"""The Fisher matrix of a Gaussian mixture.

Write J(g) for the integral of grad g grad g' / g. For densities g and h, with scores s_g and s_h,

    J(g + h) = J(g) + J(h) - integral of  g h / (g + h) (s_g - s_h)(s_g - s_h)'.

Components are added from the widest to the narrowest, so each such overlap is an expectation
under the one Gaussian h, of a function that varies on scales no finer than h's own. A rare or
narrow component is therefore never missed.
"""

import math
from functools import lru_cache, reduce

import numpy as np
import scipy

from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...numerics.matrices.doubles import is_diagonal, is_spherical
from .smoothed import REPLICATES, FisherMatrix, sampling_doubt

# Components whose Bhattacharyya coefficient is below exp(-50) do not overlap in doubles.
_APART = 50
_REACH = 9
_MOST_GRID_AXES = 3
_UNSEEN = 10
_MANY = 50  # dimensions
# (tolerance, points of one grid, points of one replicate, operations in all)
_FINE = (1e-11, 2**19, 2**13, 4e9)
_ROUGH = (1e-3, 2**15, 2**8, 2e8)
_BLOCK = 2**18


class Components:
    """Gaussians with positive weights. Each whitener W is triangular, and W'W is a precision.

    If all are spherical, they may have `hidden` further coordinates, in which their means are 0.
    """

    def __init__(
        self, weights: Array, means: Array, covariances: Array, whiteners: Array, hidden: int = 0
    ) -> None:
        self.weights, self.means, self.covariances = weights, means, covariances
        self.whiteners, self.hidden = whiteners, hidden
        # Half the logarithm of each covariance's determinant.
        logs = np.log(whiteners.diagonal(axis1=1, axis2=2))
        self.log_volumes: Array = -logs.sum(axis=1) - hidden * logs[:, 0]
        # The logarithm of each weighted density at its mean, up to a shared constant.
        self.log_peaks = np.log(weights) - self.log_volumes

    @cached_property
    def precisions(self) -> Array:
        W = self.whiteners
        return W * W if all(map(is_diagonal, W)) else W.mT @ W

    @cached_property
    def distances(self) -> Array:
        """The Bhattacharyya distance of each pair, and infinity on the diagonal."""
        distances = np.full((len(self.weights),) * 2, np.inf)
        for m in range(1, len(distances)):
            middle = (self.covariances[:m] + self.covariances[m]) / 2
            gap = (self.means[:m] - self.means[m])[..., None]
            apart = (gap * np.linalg.solve(middle, gap)).sum(axis=(1, 2))
            volume = np.linalg.slogdet(middle)[1] + self.hidden * np.log(middle[:, 0, 0])
            unlike = volume - self.log_volumes[:m] - self.log_volumes[m]
            distances[m, :m] = distances[:m, m] = apart / 8 + unlike / 2
        return distances


def posterior(logits: Array) -> Array:
    """Turn each column of logits into probabilities, in place."""
    logits -= logits.max(axis=0)
    # exp is many times slower where it underflows. Below this, a weight changes no double.
    np.exp(np.maximum(logits, -600, out=logits), out=logits)
    logits *= 1 / logits.sum(axis=0)
    return logits


@np.errstate(under="ignore")
def mixture_fisher(parts: Components, *, rough: bool = False) -> FisherMatrix:
    """The sum of the components' own information, less what their overlaps take away."""
    (k, dim), full = parts.means.shape, parts.means.shape[1] + parts.hidden
    if dim > max(_MANY, 2 * k) and all(map(is_spherical, parts.covariances)):
        # All directions across the span of the means are alike, so one more axis stands for them.
        axes = np.linalg.qr(np.vstack([parts.means, np.zeros(dim)]).T)[0]
        covariances, whiteners = (
            x[:, : k + 1, : k + 1] for x in (parts.covariances, parts.whiteners)
        )
        few = Components(parts.weights, parts.means @ axes, covariances, whiteners, dim - k - 1)
        return mixture_fisher(few, rough=rough).lifted(axes)
    tolerance, grid_points, sample_points, work = _ROUGH if rough else _FINE
    order = np.argsort(-parts.log_volumes, kind="stable")
    log_weights = np.log(parts.weights)
    near = parts.distances - np.abs(log_weights - log_weights[:, None]) / 2 < _APART
    matrix = np.tensordot(parts.weights, parts.precisions, axes=1)
    pairs = max(near.sum() / 2, 1)
    doubts, method = [], "closed form"
    normals, sampled = None, np.zeros((1, dim, dim))
    for place, m in enumerate(order):
        wider = order[:place][near[m, order[:place]]]
        if not wider.size:
            continue
        overlap = _Overlap(parts, m, wider)
        affordable = work / (pairs * 20 * (overlap.axes + 4))
        if found := overlap.by_grid(tolerance, min(grid_points, affordable)):
            matrix -= found[0]
            doubts.append(found[1][None])
            method = "quadrature"
            continue
        if normals is None:
            size = np.clip(work / (REPLICATES * pairs * full * (dim + 20) / 8), 32, sample_points)
            normals = _sobol_normals(int(math.log2(min(size, _BLOCK / full))), full)
        sampled = sampled + overlap.by_sampling(normals)
    if normals is not None:
        matrix -= sampled.mean(axis=0)
        # Replicates agree on an overlap so rare that all of them miss it, so allow for one.
        doubts += [sampling_doubt(sampled), _UNSEEN / normals[..., 0].size * matrix[None]]
        method = "quasi-Monte Carlo"
    return FisherMatrix.from_parts(matrix, [] if rough else doubts, method)


class _Overlap:
    """The overlap of component m with the wider ones, in coordinates z that make m standard.

    There, a wider component's log density exceeds m's by z'Bz / 2 + b'z + c, and its score by
    Bz + b. If every B is a multiple of the identity, z matters only through its part u in the span
    of the b, and the length of the rest.
    """

    def __init__(self, parts: Components, m: int, wider: np.ndarray) -> None:
        W, dim = parts.whiteners[m], parts.means.shape[1]
        relative = parts.whiteners[wider] @ (parts.covariances[m] @ W.T)
        gaps = parts.whiteners[wider] @ (parts.means[wider] - parts.means[m])[..., None]
        B = np.eye(dim) - relative.transpose(0, 2, 1) @ relative
        b = (relative * gaps).sum(axis=1)
        self.c = parts.log_peaks[wider] - parts.log_peaks[m] - (gaps**2).sum(axis=(1, 2)) / 2
        self.beta = B[:, 0, 0]
        self.basis = np.eye(dim)
        if np.abs(B - self.beta[:, None, None] * np.eye(dim)).max() < 1e-13:
            _, sizes, directions = np.linalg.svd(b, full_matrices=False)
            self.basis = directions[sizes > 1e-13 * max(sizes[0], 1)].T
        self.B, self.b = self.basis.T @ B @ self.basis, b @ self.basis
        self.own = parts.weights[m] * parts.precisions[m]
        self.mapped = math.sqrt(parts.weights[m]) * W.T @ self.basis
        self.span = self.basis.shape[1]
        self.rest = dim + parts.hidden - self.span if np.abs(self.beta).max() > 1e-13 else 0
        self.axes = self.span + bool(self.rest)

    def by_grid(self, tolerance: float, most_points: float) -> tuple[Array, Array] | None:
        """The trapezoid rule, and its change on the last refinement. None if no grid will do."""
        if self.axes > _MOST_GRID_AXES:
            return None
        # A component that is wider by volume may still be thinner along some direction.
        sharpest = math.sqrt(1 - np.linalg.eigvalsh(self.B).min(initial=0))
        step, results = 0.9 / sharpest, []
        while (2 * _REACH / step) ** self.axes <= most_points:
            results.append(self._integrate(*self._grid(step)))
            if len(results) > 1 and np.abs(results[-1] - results[-2]).max() < tolerance:
                break
            step /= 2 if self.axes < 3 else 1.5
        if len(results) < 2:
            return None
        return self._restore(results[-1]), self._restore(results[-1] - results[-2])

    def by_sampling(self, normals: Array) -> Array:
        """One estimate from each set of standard normal points."""
        weights, results = np.full(normals.shape[1], 1 / normals.shape[1]), []
        for z in normals:
            squares = (z[:, self.span :] ** 2).sum(axis=1) * bool(self.rest)
            results.append(self._restore(self._integrate(z[:, : self.span], squares, weights)))
        return np.array(results)

    def _grid(self, step: float) -> tuple[Array, Array, Array]:
        """Points u, squared lengths of the rest, and weights."""
        line = np.arange(-(_REACH // step), _REACH // step + 1) * step
        nodes, log_weights = [line] * self.span, [-(line**2) / 2] * self.span
        if self.rest:
            # The length is log(1 + e^t) with t = s - e^-s: even in the bulk, and crowded towards
            # 0, where its density does not vanish smoothly.
            top = math.sqrt(self.rest)
            s = np.arange(max(top - _REACH, -4), top + _REACH, step / 1.5)
            t = s - np.exp(-s)
            length = np.logaddexp(0, t)
            nodes.append(length**2)
            log_slope = np.log1p(np.exp(-s)) - np.logaddexp(0, -t)
            log_weights.append((self.rest - 1) * np.log(length) - length**2 / 2 + log_slope)
        else:
            nodes.append(np.zeros(1))
            log_weights.append(np.zeros(1))
        log_weight = reduce(np.add.outer, log_weights).ravel()
        weights = np.exp(log_weight - log_weight.max())
        kept = weights > 1e-19
        points = np.stack([x.ravel()[kept] for x in np.meshgrid(*nodes, indexing="ij")], axis=1)
        return points[:, :-1], points[:, -1], weights[kept] / weights.sum()

    def _integrate(self, u: Array, squares: Array, weights: Array) -> Array:
        """The overlap on the span, and in the last diagonal entry that along each other axis."""
        total = np.zeros((self.span + 1,) * 2)
        rows = max(_BLOCK // (len(self.c) * (self.span + 1)), 16)
        for first in range(0, len(u), rows):
            z, square, weight = (x[first : first + rows] for x in (u, squares, weights))
            differences = self.B @ z.T + self.b[..., None]
            logits = (np.einsum("ldi,id->li", differences, z) + self.b @ z.T) / 2
            logits += self.beta[:, None] * square / 2 + self.c[:, None]
            top = logits.max(axis=0)
            shares = posterior(logits)
            # The wider components' density over m's is exp(top) / (the largest share).
            weight = weight / (1 + np.exp(np.clip(-top, -600, 600)) * shares.max(axis=0))
            difference = np.einsum("li,ldi->di", shares, differences)
            total[:-1, :-1] += (difference * weight) @ difference.T
            total[-1, -1] += weight @ ((self.beta @ shares) ** 2 * square) / max(self.rest, 1)
        return total

    def _restore(self, reduced: Array) -> Array:
        """Back to the mixture's coordinates, with m's weight."""
        across = reduced[-1, -1]
        along = reduced[:-1, :-1] - across * np.eye(self.span)
        restored: Array = across * self.own + self.mapped @ along @ self.mapped.T
        return restored


@lru_cache(maxsize=2)
def _sobol_normals(log_size: int, dim: int) -> Array:
    """Independent scramblings of a Sobol net, as normal points. The seeds are fixed."""
    nets = [scipy.stats.qmc.Sobol(dim, rng=i).random_base2(log_size) for i in range(REPLICATES)]
    normals: Array = scipy.special.ndtri(np.array(nets) + 2.0**-31)
    return normals

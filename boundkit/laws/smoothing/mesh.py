"""A smoothed law tabulated wherever it has mass, and integrals against it. Here r = 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...numerics.floats import Array
from ...numerics.panels import (
    GAUSS_NODES,
    GAUSS_WEIGHTS,
    NODES,
    Panels,
    Trial,
    interpolate,
    refine,
    residual,
    steepness,
)
from .convolution import Blur, Blurred

Score = Callable[[Array, Array], Array]  # at base + offset

FLOOR = -250.0  # the mesh leaves out stretches where the log density stays below this
MAX_PANELS = 200_000
_TOLERANCE = 2e-11
_NOISE = 1e-6
_BATCH = 1024  # panels

# The trapezoid rule for E g(Z). It converges geometrically, and resolves the switch of the score
# between two atoms as far apart as the Gaussian weight lets it matter.
_NORMAL_NODES = np.arange(-60, 61) / 8
_NORMAL_WEIGHTS = np.exp(-(_NORMAL_NODES**2) / 2) / np.exp(-(_NORMAL_NODES**2) / 2).sum()


@dataclass(frozen=True, eq=False)
class Mesh:
    """The log density and the score, on the same panels."""

    log_density: Panels
    score: Panels

    def rule(self, pieces: int) -> tuple[Array, Array, Array]:
        """Gauss rules on equal pieces of each panel: the nodes in t, their offsets, their weights.

        Offsets are from the panel's lower end. They and the weights have a row per panel.
        """
        t = ((2 * np.arange(pieces)[:, None] + 1 + GAUSS_NODES) / pieces - 1).ravel()
        half = self.score.half[:, None]
        return t, half * (1 + t), half * np.tile(GAUSS_WEIGHTS / pieces, pieces)

    def blur(self, base: Array, offset: Array) -> Blurred:
        """The log density and the score at base + offset. Off the mesh there is no mass."""
        log_density = self.log_density(base, offset)
        log_density[np.isnan(log_density)] = -np.inf
        return log_density, self.score(base, offset)

    def moments(self, order: int, pieces: int = 2) -> Array:
        """The integral of density * |score|^order over each panel."""
        t, _, weights = self.rule(pieces)
        terms = weights * np.exp(self.log_density.at(t)) * np.abs(self.score.at(t)) ** order
        return np.asarray(terms.sum(axis=1))


def _nodes(low: Array, high: Array) -> tuple[Array, Array]:
    """The interpolation nodes, each as a whole number plus an offset."""
    base = np.floor(low)
    offset = (low - base)[:, None] + (high - low)[:, None] / 2 * (1 + NODES)
    return np.repeat(base, len(NODES)), offset.ravel()


def tabulate(blur: Blur, edges: Array, failure: str, floor: float = FLOOR) -> Mesh:
    """Refine `edges` until both functions are interpolated and the density can be integrated."""
    typical = 0.0  # the root mean square of the score, from the first pass

    def examine(low: Array, high: Array) -> Trial:
        nonlocal typical
        half = (high - low) / 2
        runs = (slice(i, i + _BATCH) for i in range(0, len(low), _BATCH))
        found = np.hstack([blur(*_nodes(low[run], high[run])) for run in runs])
        logs, scores = found.reshape(2, -1, len(NODES))
        # Far below the floor, only the fact that a node lies there matters.
        logs, scores = np.nan_to_num(logs, nan=-1e300, neginf=-1e300), np.nan_to_num(scores)
        discard = logs.max(axis=1) < floor
        typical = typical or float(np.sqrt(half @ (np.exp(logs) * scores**2).mean(axis=1)))
        fits = np.array([interpolate(logs), interpolate(scores)])
        depth = np.maximum(-logs.max(axis=1) - np.log(half), 0)
        size = 1 + np.abs(logs).min(axis=1)
        scale = typical + np.abs(scores).min(axis=1)
        # A score that is a mean of offsets near 1 has an absolute rounding error.
        rounding = 2e-15 * size * np.minimum(1, 256 / half)
        error = np.maximum(residual(fits[0]) / size, (residual(fits[1]) - rounding) / scale)
        error[~(steepness(fits[0, 1], fits[0, 2]) <= 1 + depth / 100)] = np.inf
        return Trial(fits, error, error <= _TOLERANCE, _NOISE, discard)

    both = refine(edges[:-1], edges[1:], examine, most=MAX_PANELS, failure=failure)
    return Mesh(*(Panels(both.low, both.high, fit, residual(fit)) for fit in both.coefficients))


def average_over_noise(score: Score, base: Array, offset: Array) -> Array:
    """E score(x + Z) at x = base + offset, for Z ~ N(0, 1)."""
    averages = np.empty(len(base))
    for start in range(0, len(base), 128):
        run = slice(start, start + 128)
        shifted = (offset[run, None] + _NORMAL_NODES).ravel()
        values = score(np.repeat(base[run], len(_NORMAL_NODES)), shifted)
        averages[run] = values.reshape(-1, len(_NORMAL_NODES)) @ _NORMAL_WEIGHTS
    return averages


def tabulate_average(score: Score, mesh: Mesh, typical: float, failure: str) -> Panels:
    """Tabulate `average_over_noise` where a sample, less a start that is a few r off, can fall."""
    table = mesh.score
    # Before its noise is added, a sample stays far from where the smoothed density fades out.
    wanted = mesh.log_density.at(NODES).max(axis=1) > FLOOR / 2

    def examine(low: Array, high: Array) -> Trial:
        panel = table.find(low / 2 + high / 2)
        discard = ~wanted[panel] | (low >= table.high[panel])
        values = np.zeros((len(low), len(NODES)))
        found = average_over_noise(score, *_nodes(low[~discard], high[~discard]))
        values[~discard] = found.reshape(-1, len(NODES))
        fit = interpolate(values)
        error = residual(fit) / (typical + np.abs(values).min(axis=1))
        return Trial(fit, error, error <= 10 * _TOLERANCE, _NOISE, discard)

    edges = np.union1d(table.low, table.high)
    return refine(edges[:-1], edges[1:], examine, most=MAX_PANELS, failure=failure)

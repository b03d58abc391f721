"""A smoothed law tabulated wherever it has mass, and integrals against it. Here r = 1."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arithmetic.floats import Array
from .convolution import Blur, Blurred
from .panels import (
    GAUSS_NODES,
    GAUSS_WEIGHTS,
    NODES,
    Piecewise,
    Trial,
    interpolate,
    refine,
    residual,
    steepness,
)

FLOOR = -250.0  # the mesh leaves out stretches where the log density stays below this
MAX_PANELS = 200_000
_TOLERANCE = 2e-11
_BATCH = 1024  # panels

# The trapezoid rule for E g(Z). It converges geometrically, and resolves the switch of the score
# between two atoms as far apart as the Gaussian weight lets it matter.
_NOISE_POINTS = np.arange(-60, 61) / 8
_NOISE_WEIGHTS = np.exp(-(_NOISE_POINTS**2) / 2) / np.exp(-(_NOISE_POINTS**2) / 2).sum()


@dataclass(frozen=True, eq=False)
class Mesh:
    """The log density and the score, on the same panels."""

    log_density: Piecewise
    score: Piecewise
    error: Array  # of the score on each panel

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
        return Trial(fits, error, error <= _TOLERANCE, discard, 1e-6)

    low, high, fits, _ = refine(edges, examine, most=MAX_PANELS, failure=failure)
    return Mesh(Piecewise(low, high, fits[0]), Piecewise(low, high, fits[1]), residual(fits[1]))


def average_over_noise(score: Callable[[Array, Array], Array], base: Array, offset: Array) -> Array:
    """E score(x + Z) at x = base + offset, for Z ~ N(0, 1)."""
    averages = np.empty(len(base))
    for start in range(0, len(base), 128):
        run = slice(start, start + 128)
        shifted = (offset[run, None] + _NOISE_POINTS).ravel()
        values = score(np.repeat(base[run], len(_NOISE_POINTS)), shifted)
        averages[run] = values.reshape(-1, len(_NOISE_POINTS)) @ _NOISE_WEIGHTS
    return averages


def average_far_out(score: Callable[[Array, Array], Array], base: Array, offset: Array) -> Array:
    """`average_over_noise` away from all mass, where a parabola mostly fits the score."""
    span = _NOISE_POINTS[-1]
    left, middle, right = (score(base, offset + shift) for shift in (-span, 0, span))
    bend = left + right - 2 * middle
    averages: Array = middle + bend / (2 * span**2)
    bent = np.abs(bend) > 1e-4 * np.abs(middle)
    averages[bent] = average_over_noise(score, base[bent], offset[bent])
    return averages


def tabulate_average(
    score: Callable[[Array, Array], Array], mesh: Mesh, typical: float, failure: str
) -> Piecewise:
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
        return Trial(fit, error, error <= 10 * _TOLERANCE, discard, 1e-6)

    edges = np.union1d(table.low, table.high)
    return Piecewise(*refine(edges, examine, most=MAX_PANELS, failure=failure)[:3])

"""Convolution with N(0, 1), in logarithms, so that nothing underflows in a tail or a gap.

With Y drawn from the law and X = Y + Z, the score is s(x) = E[Y - x | X = x] (GLP23, Lemma B.1;
Departure: the printed sign is reversed). A point comes as a sum `base + offset` that is never
rounded, so that a narrow feature far from the origin keeps its shape.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev, hermite_e
from numpy.typing import NDArray

from ...numerics.floats import Array
from ...numerics.panels import GAUSS_NODES, GAUSS_WEIGHTS, NODES, Indices, Mask, Panels, steepness
from ..families.symmetric import LOG_ROOT_2PI

# The log density and the score, at each point.
Blurred: TypeAlias = tuple[Array, Array]
Blur: TypeAlias = Callable[[Array, Array], Blurred]

_NEGLIGIBLE = 38.0  # terms this far below the largest, in logarithm, do not show in a double
_WIDE = 64.0  # on a panel this wide, E[Y - x | x] would cancel to a few digits
_HERMITE_NODES, _HERMITE_WEIGHTS = hermite_e.hermegauss(10)
_TREND = np.linalg.inv(chebyshev.chebvander(GAUSS_NODES, len(GAUSS_NODES) - 1))[1:3]


def pairs(first: Indices, stop: Indices, size: int) -> Iterator[tuple[slice, Indices, Indices]]:
    """Each point i with each item in [first[i], stop[i]), in batches of about `size` pairs.

    Yields a run of points, the point of each pair counted from the start of the run, and its item.
    """
    counts = stop - first
    totals, start = np.cumsum(counts), 0
    while start < len(first):
        limit = totals[start] - counts[start] + size
        run = slice(start, max(start + 1, int(np.searchsorted(totals, limit))))
        owner, place = _expand(counts[run])
        yield run, owner, first[run][owner] + place
        start = run.stop


def _expand(counts: Indices) -> tuple[Indices, Indices]:
    """Each index i repeated counts[i] times, and the number of each repeat."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def pool(owner: Indices, log_weight: Array, value: Array, points: int) -> Blurred:
    """For each point, the log of its total weight and the weighted mean of its values."""
    top = np.full(points, -np.inf)
    np.maximum.at(top, owner, log_weight)
    weight = np.exp(log_weight - top[owner])
    total = np.bincount(owner, weight, points)
    return top + np.log(total), np.bincount(owner, weight * value, points) / total


def combine(parts: list[Blurred]) -> Blurred:
    """The sum of several densities: scores are weighted by each part's share at the point."""
    if len(parts) == 1:
        return parts[0]
    logs, scores = (np.array(x) for x in zip(*parts, strict=True))
    top = logs.max(axis=0)
    shares = np.exp(logs - top)
    total = shares.sum(axis=0)
    return top + np.log(total), np.where(shares > 0, shares * scores, 0).sum(axis=0) / total


def _window(log_lower_bound: Array) -> Array:
    """The distance beyond which even the whole mass is negligible beside a known contribution."""
    return np.asarray(np.sqrt(2 * np.maximum(_NEGLIGIBLE - log_lower_bound, 1)) * (1 + 1e-12))


def blur_atoms(points: Array, log_mass: Array, base: Array, offset: Array) -> Blurred:
    """Smooth masses at the sorted `points`."""
    x = base + offset
    after = np.searchsorted(points, x).clip(max=len(points) - 1)
    before = np.maximum(after - 1, 0)
    best = np.maximum(*(log_mass[i] - (points[i] - x) ** 2 / 2 for i in (before, after)))
    window = _window(best)
    first = np.minimum(np.searchsorted(points, x - window), before)
    stop = np.maximum(np.searchsorted(points, x + window), after + 1)
    log_density, score = np.empty((2, len(x)))
    for run, owner, atom in pairs(first, stop, 1 << 16):
        z = (points[atom] - base[run][owner]) - offset[run][owner]
        log_density[run], score[run] = pool(owner, log_mass[atom] - z * z / 2, z, len(x[run]))
    return log_density - LOG_ROOT_2PI, score


class Convolution:
    """A density to smooth. `table` holds the log of its mass per unit of each panel's own t."""

    def __init__(self, table: Panels, corners: Array) -> None:
        self.table, self.corners = table, corners
        self.at_nodes = np.ascontiguousarray(table.at(GAUSS_NODES).T)
        values = table.at(NODES)
        self.bottom = values.min(axis=1) - np.log(table.half)
        # About the log of the most mass that each panel has in a stretch of length 2.
        self.top = values.max(axis=1) + 2 - np.log(np.maximum(table.half, 1))
        # Where the log density changes by little over a unit, a short Hermite rule is exact.
        steepest = np.arange(len(table.coefficients)) ** 2 @ np.abs(table.coefficients) / table.half
        self.rough = (table.half < 8) | (steepest > 0.6)

    def blur(self, base: Array, offset: Array) -> Blurred:
        """Smooth the density."""
        x, found = base + offset, np.empty((2, len(base)))
        nearest = self.table.find(x)
        known = np.maximum(*(self._contribution(x, nearest + i) for i in (0, 1)))
        window = _window(known)
        first = np.minimum(np.searchsorted(self.table.high, x - window), nearest)
        stop = np.maximum(np.searchsorted(self.table.low, x + window, side="right"), nearest + 1)
        behind, ahead = (np.searchsorted(self.corners, x + side * window) for side in (-1, 1))

        def free_of(marked: Mask) -> Mask:
            counts = np.append(0, np.cumsum(marked))
            return np.asarray((behind == ahead) & (counts[first] == counts[stop]))

        # Where the density is smooth and wide, the score is the mean of its own slope instead.
        gentle = free_of(self.table.half < _WIDE)
        calm = (
            free_of(self.rough) & (x >= self.table.low[nearest]) & (x <= self.table.high[nearest])
        )
        found[:, calm] = self._by_hermite(base[calm], offset[calm], gentle[calm])
        if not calm.all():
            inputs: list[NDArray[Any]] = [base, offset, gentle, known, first, stop]
            found[:, ~calm] = self._by_panels(*(each[~calm] for each in inputs))
        return found[0] - LOG_ROOT_2PI, found[1]

    def _by_hermite(self, base: Array, offset: Array, gentle: Mask) -> Blurred:
        panel, t = self.table.place(base, offset + _HERMITE_NODES[:, None])
        exponent = self.table.on(panel, t) - np.log(self.table.half)[panel]
        top = exponent.max(axis=0)
        weight = np.exp(exponent - top)
        z = np.where(gentle, self.table.derivative.on(panel, t), _HERMITE_NODES[:, None])
        total = _HERMITE_WEIGHTS @ weight
        return top + np.log(total), _HERMITE_WEIGHTS @ (weight * z) / total

    def _by_panels(
        self, base: Array, offset: Array, gentle: Mask, known: Array, first: Indices, stop: Indices
    ) -> Blurred:
        """By Gauss rules that close in on each point's own peak."""
        table = self.table
        log_density, score = np.empty((2, len(base)))
        for run, owner, panel in pairs(first, stop, 1 << 10):
            low, high = (
                (edge[panel] - base[run][owner]) - offset[run][owner]
                for edge in (table.low, table.high)
            )
            half, reach = table.half[panel], _window(known[run][owner] - self.top[panel])
            start, end = np.maximum(low, -reach), np.minimum(high, reach)
            whole = (start == low) & (end == high)
            radius = np.where(whole, half, (end - start) / 2)
            t = np.where(whole, 0, (start + radius - low) / half - 1)
            spans, met = np.array([start + radius, t, radius]), radius > 0
            log_density[run], score[run] = self._integrate(
                owner[met], panel[met], spans[:, met], gentle[run]
            )
        return log_density, score

    def _contribution(self, x: Array, panel: Indices) -> Array:
        """A lower bound on what one panel adds at x, from a short stretch at its near end."""
        table = self.table
        panel = np.minimum(panel, len(table.low) - 1)
        gap = np.maximum(np.maximum(table.low[panel] - x, x - table.high[panel]), 0)
        stretch = np.minimum(table.half[panel], 1 / (1 + gap))
        return np.asarray(self.bottom[panel] + np.log(stretch) - (gap + stretch) ** 2 / 2)

    def _integrate(self, owner: Indices, panel: Indices, spans: Array, gentle: Mask) -> Blurred:
        """The rows of `spans` hold each interval's middle as y - x and as t, and its half width."""
        best, found = np.full(len(gentle), -np.inf), []
        pieces = np.ceil(np.minimum(spans[2] / 2.8, 8)).astype(np.intp)
        while len(owner):
            parent, place = _expand(pieces)
            owner, panel, count = owner[parent], panel[parent], pieces[parent]
            radius, half = spans[2, parent] / count, self.table.half[panel]
            step = (2 * place + 1 - count) * radius
            spans = np.array([spans[0, parent] + step, spans[1, parent] + step / half, radius])
            # A column per interval, as NumPy is slow along a short last axis.
            z = spans[0] + radius * GAUSS_NODES[:, None]
            t = spans[1] + radius / half * GAUSS_NODES[:, None]
            exponent = self.at_nodes.take(panel, axis=1)
            if len(cut := np.flatnonzero(radius < half)):
                exponent[:, cut] = self.table.on(panel[cut], t.take(cut, axis=1))
            exponent -= z * z / 2
            top = exponent.max(axis=0)
            exponent -= top
            # Differences below the rounding error of a huge exponent mean nothing.
            excess = steepness(*_TREND @ exponent) - 1e-14 * np.abs(top)
            top += np.log(radius / half)
            np.maximum.at(best, owner, top)
            excess /= 1 + (best[owner] - top) / 15
            done = ~(excess > 1)
            if (chosen := gentle[owner] & done).any():
                z[:, chosen] = self.table.derivative.on(panel[chosen], t.compress(chosen, axis=1))
            weight = np.exp(exponent, out=exponent)
            total = GAUSS_WEIGHTS @ weight
            mean = GAUSS_WEIGHTS @ (weight * z) / total
            found.append((owner[done], (top + np.log(total))[done], mean[done]))
            owner, panel, spans = owner[~done], panel[~done], spans[:, ~done]
            pieces = np.ceil(np.minimum(excess[~done], 8)).astype(np.intp)
        owner, log_weight, mean = (np.concatenate(x) for x in zip(*found, strict=True))
        return pool(owner, log_weight, mean, len(gentle))


class Crowd:
    """Very many masses, merged bin by bin into a few signed ones with the same first moments.

    The result is accurate wherever the log density exceeds `FLOOR`.
    """

    FLOOR = -32.0
    BIN = 0.5
    _NODES = chebyshev.chebpts1(16)
    _WINDOW = 12.0

    def __init__(self, points: Array, mass: Array) -> None:
        bins = np.floor(points / self.BIN)
        starts = np.flatnonzero(np.diff(bins, prepend=-np.inf))
        t = 2 * (points / self.BIN - bins) - 1
        moments, term, following = [], mass, mass * t
        for _ in self._NODES:
            moments.append(np.add.reduceat(term, starts))
            term, following = following, 2 * t * following - term
        basis = chebyshev.chebvander(self._NODES, len(self._NODES) - 1)
        self.mass = np.linalg.solve(basis.T, np.array(moments)).T
        self.middles = (bins[starts] + 0.5) * self.BIN

    def blur(self, base: Array, offset: Array) -> Blurred:
        x = base + offset
        first, stop = (np.searchsorted(self.middles, x + side * self._WINDOW) for side in (-1, 1))
        density, derivative = np.empty((2, len(x)))
        for run, owner, cell in pairs(first, stop, 1 << 12):
            gap = (self.middles[cell] - base[run][owner]) - offset[run][owner]
            z = gap[:, None] + self._NODES * (self.BIN / 2)
            weight = self.mass[cell] * np.exp(-z * z / 2)
            density[run] = np.bincount(owner, weight.sum(axis=1), len(x[run]))
            derivative[run] = np.bincount(owner, (weight * z).sum(axis=1), len(x[run]))
        return np.log(np.maximum(density, 0)) - LOG_ROOT_2PI, derivative / density

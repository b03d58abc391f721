"""The principal directions of Σ, with what the hypothesis surely allows along each."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ....errors import InputError
from ....numerics.balls import as_fraction
from ....numerics.floats import Array, nearest
from ....numerics.matrices import dense
from ....numerics.matrices.metric import in_metric, rows_in_use
from ....numerics.matrices.reading import Matrix, aligned
from ....numerics.matrices.spectra import Spectrum
from ..floor import weights_below
from ..known import TRACE_ROUNDING, Known
from ..spectra import Spectra

DOWN = 1 - 1e-10  # covers the rounding of a sum or product of up to 400,000 positive doubles
_RANGE = 10**100  # of a square, relative to the unit
_MOST_GROUPS = 2000
_FORGOTTEN_TRACE = 2 * TRACE_ROUNDING - 1  # twice the share by which Σ may pass a stated trace


@dataclass(frozen=True, eq=False)
class Frame:
    """Groups of `count` directions fⱼ, orthonormal in the metric, by falling variance.

    Σ ⪰ Σⱼ varianceⱼ·fⱼfⱼᵀ and CᵀC ⪰ Σⱼ scaleⱼ²·fⱼfⱼᵀ, with lengths in units of √`unit`. The first
    group is one direction. The last four fields serve only to place a sample.
    """

    form: str
    unit: Fraction
    variance: Array
    scale: Array
    count: NDArray[np.int64]
    dim: int
    order: NDArray[np.intp]  # the directions' places on a diagonal, or in a falling spectrum
    sigma: Array  # a matrix, a diagonal, or one number for a whole diagonal
    metric: Array

    @classmethod
    @lru_cache(maxsize=1)  # a figure asks at many points
    def of(cls, known: Known, spectra: Spectra) -> Frame:
        """For a Σ that is not 0 in the metric."""
        unit, paired = spectra.given.top, True
        matrices = [known.sigma, known.c, *([spectra.metric] if spectra.metric else [])]
        try:
            sigma, c, *metric = aligned(*matrices)
        except InputError:  # the labels of C do not tell its order, so only its spectrum counts
            (sigma, c, *metric), paired = matrices, False
        ours = in_metric(sigma, metric[0], root=False) if metric else sigma.spectrum
        gram = in_metric(c, metric[0], root=True) if metric else c.spectrum
        variance, square = _below(ours, unit), _below(gram, unit)
        if not (diagonal := all(m.array is None for m in (sigma, *metric))):
            variance = np.sort(variance)[::-1]
        if not (diagonal and paired and c.array is None):
            options = [np.full(len(variance), 0 if gram.nullity else square.min())]
            if paired and (not c.scalar or (metric and not metric[0].scalar)):
                options.append(np.minimum(_domination(c, sigma) * variance, float(_RANGE)))
            square = max(options, key=lambda option: variance @ np.sqrt(option))
        variance, square = np.broadcast_arrays(variance, square * (square > 1 / _RANGE))
        room = None
        if known.bound is not None:
            room = 1.0 if known.trace is None else float(known.trace / known.bound**2)
        repeats = ours.repeats if len(variance) == 1 else 1
        order, variance, square, count = _groups(variance, square, repeats, room)
        arrays = _doubles(sigma), _doubles(metric[0]) if metric else np.ones(1)
        groups = variance, np.sqrt(square) * DOWN, count
        return cls(known.form.name, as_fraction(unit), *groups, known.dim, order, *arrays)

    @property
    def load(self) -> Array:
        """For bounded vectors, the share of B² that each group's variance takes."""
        return self.count * self.variance / self.scale**2 / DOWN

    def root(self) -> Array:
        """An R with RRᵀ = Σ, in doubles."""
        if self.sigma.ndim == 1:
            return np.diag(np.broadcast_to(np.sqrt(self.sigma), self.dim))
        return dense.rough_root(self.sigma)

    def directions(self) -> Array:
        """The fⱼ as rows, in doubles, if Σ or the metric is dense."""
        root = self.root()
        weighed = self.metric @ root if self.metric.ndim == 2 else self.metric[:, None] * root
        values, vectors = np.linalg.eigh(root.T @ weighed)
        places = -1 - self.order
        return np.asarray(root @ vectors[:, places] / np.sqrt(values[places])).T


def _doubles(matrix: Matrix) -> Array:
    if matrix.array is None:
        return matrix.spectrum.shape * nearest(as_fraction(matrix.spectrum.top))
    return matrix.array * nearest(as_fraction(matrix.scale))


def _capped(ratio: fmpq) -> float:
    return float(ratio if ratio < _RANGE else _RANGE)


def _below(spectrum: Spectrum, unit: fmpq) -> Array:
    """Lower bounds on the eigenvalues over the unit."""
    return weights_below(spectrum) * (DOWN * _capped(spectrum.top / unit))


def _domination(c: Matrix, sigma: Matrix) -> float:
    """A g, nearly the largest, that surely has CᵀC ⪰ gΣ; or 0 if C is nearly singular."""
    (a, a_scale), (s, s_scale) = c.as_dense(root=True), sigma.as_dense(root=False)
    used = rows_in_use(c) | rows_in_use(sigma)
    gram, s = dense.congruence(a.T[used]), s[np.ix_(used, used)]
    values, vectors = np.linalg.eigh(gram.array)
    if not values[0] > 1e-14 * values[-1]:
        return 0.0
    whitened = vectors / np.sqrt(values)
    g = 0.99 / np.linalg.eigvalsh(whitened.T @ s @ whitened)[-1]
    values, vectors = np.linalg.eigh(gap := gram.array - g * s)
    spare = values[0] / 2
    error = gram.error + 1e-13 * float(np.linalg.norm(gram.array) + g * np.linalg.norm(s))
    shifted = dense.Symmetric(gap - spare * np.eye(len(s)), error)
    if not dense.factor(shifted, values - spare, vectors)[1] < spare:
        return 0.0
    ratio = _capped(a_scale / s_scale)
    return float(g * ratio * DOWN) if ratio > 1 / _RANGE else 0.0


def _groups(
    variance: Array, square: Array, repeats: int, room: float | None
) -> tuple[NDArray[np.intp], Array, Array, NDArray[np.int64]]:
    """Round like directions down to their least. Bounded ones may have a load of `room` in all."""
    kept = np.flatnonzero((variance > 1 / _RANGE) & ((square > 0) | (room is None)))
    if not len(kept):
        return kept, variance[kept], square[kept], kept
    # The classes are finest near the top, which matters most.
    classes = [
        np.floor(fineness * np.log1p(np.log(x[kept].max() + 1e-300) - np.log(x[kept] + 1e-300)))
        for x, fineness in ((square, 20), (variance, 200))
    ]
    order = kept[rank := np.lexsort([-variance[kept], *classes])]
    changes = np.asarray(np.diff([each[rank] for each in classes]).any(axis=0))
    changes[:1] = True
    starts = np.flatnonzero(np.r_[True, changes])
    variance, square = (np.minimum.reduceat(x[order], starts) for x in (variance, square))
    count = np.diff(starts, append=len(order))
    if repeats > 1:
        variance, square, count = variance.repeat(2), square.repeat(2), np.array([1, repeats - 1])
    variance, square, count = (x[:_MOST_GROUPS] for x in (variance, square, count))
    if room is not None:
        variance, room = variance / _FORGOTTEN_TRACE, room * (1 - 1e-6)
        variance[0] = min(variance[0], room * square[0] * DOWN)
        each = np.maximum(variance / square, 1e-250)
        left = room - np.r_[0, np.cumsum(count * each)[:-1]]
        count = np.clip(np.floor(left / each), 0, count).astype(np.int64)
    used = (count > 0) & (variance > 1 / _RANGE)
    used = np.logical_and.accumulate(used)
    return order[: count[used].sum()], variance[used], square[used], count[used].astype(np.int64)

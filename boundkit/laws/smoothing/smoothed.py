"""The r-smoothed law f_r = f * N(0, r²): its density, its score and its Fisher information."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import AccuracyError, InputError
from ...numerics.caching import cached_property
from ...numerics.floats import Array, finite_array, nearest
from ...numerics.inputs import Number, positive
from ...numerics.panels import Mask, Panels
from ...value import Value
from ..base import Law
from ..convert import law
from .convolution import Blur, Blurred, combine
from .lookup import Lookup, resampled
from .mesh import FLOOR, MAX_PANELS, Mesh, Score, average_over_noise, tabulate, tabulate_average
from .parts import FARTHEST, Part, split

SCORE_TOLERANCE = 1e-8  # of the tabulated scores, relative to the root of the Fisher information
BLOCK = 1 << 14  # points at a time, so that every intermediate array stays in the cache
_LEAST_R, _MOST_R = 1e-150, 1e150
_WORST_ERROR = 1e-5


def smooth(p: Any, r: Number) -> Smoothed:
    """The law of X + N(0, r²), for X drawn from p.

    >>> round(float(smooth("laplace()", r=0.1).score(1e6)), 9)
    -1.0
    """
    return _smooth(law(p), positive(r, "r"))


@lru_cache(maxsize=32)
def _smooth(p: Law, r: Fraction) -> Smoothed:
    if not _LEAST_R <= r <= _MOST_R:
        raise AccuracyError(f"r must lie between {_LEAST_R:g} and {_MOST_R:g}; change the units")
    return Smoothed(p, r)


@dataclass(frozen=True)
class Smoothed:
    """A smoothed law, from `smooth`. Its tables are built when they are first needed.

    Members named `unit_*`, and `mesh`, describe u = (x - centre)/r, whose added noise is N(0, 1).
    """

    law: Law
    r: Fraction

    @cached_property
    def centre(self) -> float:
        """A double in the bulk of the law."""
        if not math.isfinite(centre := float(nearest(self.law.frame[0]))):
            raise InputError(f"{self.law.label} lies outside the range of a double")
        return centre

    def log_density(self, x: ArrayLike) -> Any:
        """log f_r(x)."""
        return self._over(lambda u: self._exact(u, 0 * u)[0], x) - math.log(self.r)

    def density(self, x: ArrayLike) -> Any:
        """f_r(x)."""
        return np.exp(self.log_density(x))

    def score(self, x: ArrayLike) -> Any:
        """The derivative of log f_r, computed afresh at each x."""
        return self._over(lambda u: self._exact(u, 0 * u)[1], x) / float(self.r)

    def fast_score(self, x: ArrayLike) -> Any:
        """The score from a table, for bulk work: within `SCORE_TOLERANCE` * sqrt(I_r)."""
        return self._over(self.unit_score, x) / float(self.r)

    def averaged_score(self, x: ArrayLike) -> Any:
        """E score(x + Z) for Z ~ N(0, r²), from a table."""
        return self._over(self.unit_averaged_score, x) / float(self.r)

    @cached_property
    def fisher(self) -> Value:
        """I_r, with an estimate of its error."""
        information, error = self._information
        return Value.from_estimate(information / float(self.r**2), error / float(self.r**2))

    @property
    def unit_fisher(self) -> float:
        """r² I_r, which lies in (0, 1]."""
        return self._information[0]

    @property
    def step_error(self) -> float:
        """A generous estimate of the relative error that the tables put into a Newton step."""
        information, error = self._information
        return 2 * SCORE_TOLERANCE + 10 * error / information

    def unit_score(self, u: Array) -> Array:
        """The tabulated score of a flat array."""
        return _filled(self.unit_lookup(u), self._tabulated, u)

    def unit_averaged_score(self, u: Array) -> Array:
        """The tabulated averaged score of a flat array."""
        return _filled(self._average_lookup(u), self._tabulated_average, u)

    @cached_property
    def mesh(self) -> Mesh:
        """The log density and the score wherever there is mass."""
        low, high = self._heavy_ends
        with np.errstate(all="ignore"):
            edges = [np.unique(part.edges().clip(1.5 * low, 1.5 * high)) for part in self._parts]
            blurs: list[Blur] = [partial(part.blur, far=False) for part in self._parts]
            costly = [i for i, part in enumerate(self._parts) if part.costly]
            # A mixture has the nodes of all its parts, so a table of each part is soon cheaper.
            for i in costly if len(costly) > 2 else ():
                table = tabulate(blurs[i], edges[i], self._too_detailed, FLOOR - 50)
                blurs[i] = table.blur
            return tabulate(
                lambda *x: combine([blur(*x) for blur in blurs]),
                np.unique(np.concatenate(edges)),
                self._too_detailed,
            )

    @property
    def _too_detailed(self) -> str:
        return (
            f"at r = {float(self.r):g}, {self.law.label} has more detail than the limit of "
            f"{MAX_PANELS} panels can hold; use a larger r"
        )

    @cached_property
    def _parts(self) -> list[Part]:
        with np.errstate(all="ignore"):
            return split(self.law, self.r, Fraction(self.centre))

    def _over(self, function: Callable[[Array], Array], x: ArrayLike) -> Any:
        array = finite_array(x, "x")
        flat, values = array.ravel(), np.empty(array.size)
        with np.errstate(over="ignore"):
            for start in range(0, len(flat), BLOCK):
                run = slice(start, start + BLOCK)
                values[run] = function((flat[run] - self.centre) / float(self.r))
        return values.reshape(array.shape)[()]

    def _blur(self, base: Array, offset: Array, far: bool = False) -> Blurred:
        return combine([part.blur(base, offset, far) for part in self._parts])

    def _exact(self, base: Array, offset: Array) -> Blurred:
        if (np.abs(base) > FARTHEST).any():
            raise InputError(f"a point lies over {FARTHEST:g} r from {self.law.label}")
        with np.errstate(all="ignore"):
            log_density, score = self._blur(base, offset)
            far = ~(log_density > 2 * FLOOR) | self._is_remote(base)
            if far.any():
                log_density[far], score[far] = self._blur(base[far], offset[far], far=True)
        return log_density, score

    def _is_remote(self, u: Array) -> Mask:
        """Whether u is near the cut-off end of a heavy tail, or past it."""
        low, high = self._heavy_ends
        return (u < low) | (u > high)

    @cached_property
    def _heavy_ends(self) -> tuple[float, float]:
        ends = [part.ends() for part in self._parts]
        return max(low for low, _ in ends), min(high for _, high in ends)

    @cached_property
    @np.errstate(under="ignore")
    def _information(self) -> tuple[float, float]:
        mesh = self.mesh
        information = float(mesh.moments(2).sum())
        error = abs(information - mesh.moments(2, pieces=1).sum()) + 1e-14 * information
        error += 2 * mesh.score.error @ mesh.moments(1)
        for mass, place, slope in (part.flaws() for part in self._parts):
            size = np.abs(np.nan_to_num(mesh.score(place))) + math.sqrt(information)
            error += mass @ (size * (size + 2 * slope))
        if not error < _WORST_ERROR * information:
            raise AccuracyError(
                f"the density of {self.law.label} is too noisy, or r too small, to give I_r to "
                f"five digits at r = {float(self.r):g}"
            )
        return information, float(error)

    def _from_table(self, table: Panels, base: Array, offset: Array) -> Array:
        # So far out in a heavy tail, the score is below the tolerance.
        return np.where(self._is_remote(base), 0, table(base, offset))

    def _tabulated(self, base: Array, offset: Array) -> Array:
        values = self._from_table(self.mesh.score, base, offset)
        return _filled(values, lambda *x: self._exact(*x)[1], base, offset)

    def _tabulated_average(self, base: Array, offset: Array) -> Array:
        values = self._from_table(self._average, base, offset)
        return _filled(values, partial(average_over_noise, self._tabulated), base, offset)

    @cached_property
    def _average(self) -> Panels:
        typical = math.sqrt(self.unit_fisher)
        return tabulate_average(self._tabulated, self.mesh, typical, self._too_detailed)

    def _lookup(self, table: Panels) -> Lookup:
        panel = table.find(self.mesh.score.low + self.mesh.score.half)
        mass = np.bincount(panel, self.mesh.moments(0, pieces=1), len(table.low)).astype(float)
        return resampled(table, mass, SCORE_TOLERANCE * math.sqrt(self.unit_fisher))

    @cached_property
    def unit_lookup(self) -> Lookup:
        """The quick part of `unit_score`."""
        return self._lookup(self.mesh.score)

    @cached_property
    def _average_lookup(self) -> Lookup:
        return self._lookup(self._average)


def _filled(values: Array, fallback: Score, base: Array, offset: Array | None = None) -> Array:
    """Fill in the values that a table left as nan."""
    if len(i := np.flatnonzero(np.isnan(values))):
        values[i] = fallback(base[i], np.zeros(len(i)) if offset is None else offset[i])
    return values

"""A continuous law as a function of one standard normal, for as far out as that can be checked."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ...laws.base import Law
from ...numerics.caching import cached_property
from ...numerics.floats import Array

MAX_NORMAL = 37.0  # the normal tail underflows just past this

_CHECKED = np.arange(0.13, MAX_NORMAL, 0.25)
_BULK = 3  # within this z a density may have many kinks, and its total mass checks the table
_STEP = 1e-4  # of a finite difference
_TOLERANCE = 1e-4  # of a mass
_ROUNDING = 1e-14  # of a draw
_CELL = 1 / 64
_STARTS = np.arange(-7, 7, _CELL)
_MISFIT = 1e-9  # of a cubic, in z


@dataclass(frozen=True)
class QuantileMap:
    """The quantile at Phi(z), with z held between `low` and `high`."""

    law: Law
    low: float = -MAX_NORMAL
    high: float = MAX_NORMAL

    @classmethod
    def checked(cls, law: Law) -> Self:
        """The map for as far as it agrees with the law's tails and with its density."""
        return cls(law, cls(law)._reach(-1), cls(law)._reach(1))

    @property
    def doubt(self) -> float:
        """The chance of a z outside the range, where a draw may differ from the law's own."""
        return float(scipy.special.ndtr([self.low, -self.high]).sum())

    def __call__(self, normals: Array) -> Array:
        z = normals.ravel()
        t = (z - _STARTS[0]) / _CELL
        cell = t.astype(np.intp).clip(0, len(_STARTS) - 1)
        t -= cell
        x = self._cubics[0].take(cell)
        for coefficients in self._cubics[1:]:
            x *= t
            x += coefficients.take(cell)
        if len(rest := np.flatnonzero(np.isnan(x))):
            x[rest] = self.exact(z[rest])
        return np.reshape(x, normals.shape)

    def exact(self, z: Array) -> Array:
        z = z.clip(self.low, self.high)
        level, high, x = scipy.special.ndtr(-np.abs(z)), z > 0, np.empty(z.shape)
        x[high], x[~high] = self.law.upper_quantile(level[high]), self.law.quantile(level[~high])
        return x

    @cached_property
    @np.errstate(all="ignore")
    def _cubics(self) -> Array:
        """A cubic for each cell, as quantiles can be slow. It is NaN wherever it would not do."""
        nodes = np.linspace(0, 1, 4)
        x = self.exact(np.add.outer(_CELL * np.append(nodes, 0.5), _STARTS))
        cubics = np.linalg.inv(np.vander(nodes)) @ (x[:4] - x[0])
        fits = np.abs(np.polyval(cubics, 0.5) - (x[4] - x[0])) < _MISFIT / _CELL * (x[3] - x[0])
        breaks = np.array(self.law.breaks, float)
        fits &= np.searchsorted(breaks, x[0]) == np.searchsorted(breaks, x[3])
        fits[[0, -1]] = False  # these stand for all that lies beyond
        cubics[3] = x[0]
        return np.where(fits, cubics, math.nan)

    @np.errstate(all="ignore")
    def _reach(self, side: int) -> float:
        """The last z on one side up to which the checks pass."""
        inner, x, outer = self.exact(side * np.add.outer([-_STEP, 0, _STEP], _CHECKED))
        level, tail = scipy.special.ndtr(-_CHECKED), self.law.sf if side > 0 else self.law.cdf
        blur = side * (_ROUNDING * (np.abs(x) + abs(float(self.law.frame[0]))) + 1e-300)
        placed = tail(x + blur) <= level * (1 + _TOLERANCE)
        placed &= tail(x - blur) >= level * (1 - _TOLERANCE)
        # A table's tails come from the same numbers as its quantiles. The density does not.
        width = np.abs(outer - inner)
        log_mass = math.log(2 * _STEP / math.sqrt(2 * math.pi)) - _CHECKED**2 / 2
        spread = np.abs(self.law.log_pdf(x) + np.log(width) - log_mass) <= _TOLERANCE
        spread |= (width * _TOLERANCE <= np.abs(blur)) | (_CHECKED < _BULK)
        # A jump of the density can spoil one difference.
        sound = placed & np.isfinite(x) & (spread | np.append(spread[1:], True))
        return side * float(np.append(0, _CHECKED)[np.append(sound, False).argmin()])

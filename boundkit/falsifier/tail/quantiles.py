"""A continuous law as a function of one standard normal, for as far out as that can be checked."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ...laws.base import Law
from ...numerics.floats import Array

MAX_NORMAL = 37.0  # the normal tail underflows just past this

_CHECKED = np.arange(0.13, MAX_NORMAL, 0.25)
_BULK = 3  # within this z a density may have many kinks, and its total mass checks the table
_STEP = 1e-4  # of a finite difference
_TOLERANCE = 1e-4  # of a mass
_ROUNDING = 1e-14  # of a draw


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
        z = normals.ravel().clip(self.low, self.high)
        level = scipy.special.ndtr(-np.abs(z))
        high, low, x = np.flatnonzero(z > 0), np.flatnonzero(z <= 0), np.empty(z.size)
        x[high], x[low] = self.law.upper_quantile(level[high]), self.law.quantile(level[low])
        return x.reshape(normals.shape[:-1])

    @np.errstate(all="ignore")
    def _reach(self, side: int) -> float:
        """The last z on one side up to which the checks pass."""
        inner, x, outer = self(side * np.add.outer([-_STEP, 0, _STEP], _CHECKED)[..., None])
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

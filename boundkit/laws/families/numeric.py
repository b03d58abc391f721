"""A family whose every property is computed from its density, in doubles. It is not certified."""

from __future__ import annotations

import math
from abc import abstractmethod
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, arb

from ...arithmetic.caching import cached_property
from ...arithmetic.floats import Array
from ...errors import AccuracyError, InputError
from ...precision import workprec
from ..base import Point
from .family import Family
from .table import Table

_MOST_ERROR = 1e-6
_CHUNK = 1 << 14


class Numeric(Family):
    """A subclass supplies `support`, `density` and `_tabulate`."""

    certified = False
    least_doubt = 1e-9  # a total mass this near to 1 is put down to the rounding of the formula

    @abstractmethod
    def density(self, z: Array) -> Array:
        """The density as given, which may be nan where its formula fails."""

    @abstractmethod
    def _tabulate(self) -> Table: ...

    def _wrong_mass(self, mass: float) -> InputError:
        return AccuracyError(f"{self.name}: the density integrates to {mass:.12g}, not to 1")

    @cached_property
    def table(self) -> Table:
        with np.errstate(all="ignore"):
            return self._tabulate()

    @cached_property
    def _mass(self) -> tuple[float, float]:
        """The total mass, and a relative error that covers any miss."""
        table = self.table  # built first, so that no thread waits for a slow density
        with workprec(64):
            total = table.moments(-math.inf, math.inf, 0, 0)[0]
        mass, error = float(total.mid()), float(total.rad())
        if not error <= _MOST_ERROR * mass and mass != 0:
            raise AccuracyError(
                f"{self.name}: the density cannot be integrated accurately in doubles: it is "
                "noisy, or not a number in places, or has a pole that is too steep or not declared"
            )
        if self._normalises and mass > 0:
            return mass, error / mass
        if abs(mass - 1) > max(self.least_doubt, 2 * error):
            raise self._wrong_mass(mass)
        return 1.0, 2 * max(abs(mass - 1) - error, 0)

    @property
    def _normalises(self) -> bool:
        return False

    @cached_property
    def tail_index(self) -> Fraction | float:
        self.check()
        return min((end.tail_index for end in self.table.ends), default=math.inf)

    def check(self) -> None:
        """Refuse a density that cannot be integrated, or whose mass is not 1."""
        _ = self._mass

    @property
    def frame(self) -> tuple[Fraction, Fraction]:
        return Fraction(self.table.centre), Fraction(self.table.width)

    @property
    def singularities(self) -> tuple[Fraction, ...]:
        return self.breaks

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        return self.central_moments(lower, upper, 0, order)

    def central_moments(self, lower: Point, upper: Point, centre: Point, order: int) -> list[arb]:
        mass, error = self._mass
        return [x * arb(1, error) / mass for x in self.table.moments(lower, upper, centre, order)]

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        raise InputError(f"{self.name} is known only in doubles, so it has no certified integrals")

    def log_pdf(self, z: Array) -> Any:
        low, high = map(float, self.support)
        found, inside = np.where(np.isnan(z), z, -np.inf), (z >= low) & (z <= high) & np.isfinite(z)
        # A formula may give inf / inf where the true density has long since underflowed.
        found[inside] = np.fmax(self._log_density(z[inside]), -np.inf)
        return found - math.log(self._mass[0])

    def _log_density(self, z: Array) -> Array:
        return np.log(self.density(z))

    def cdf(self, z: Array) -> Any:
        return np.minimum(self.table.mass(z, below=True) / self._mass[0], 1)

    def sf(self, z: Array) -> Any:
        return np.minimum(self.table.mass(z, below=False) / self._mass[0], 1)

    def quantile(self, level: Array) -> Any:
        return self._invert(level, below=True)

    def upper_quantile(self, level: Array) -> Any:
        return self._invert(level, below=False)

    def _invert(self, level: Array, *, below: bool) -> Array:
        chunks = np.array_split(level * self._mass[0], len(level) // _CHUNK + 1)  # to stay in cache
        with np.errstate(all="ignore"):
            return np.concatenate([self.table.invert(chunk, below=below) for chunk in chunks])

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Any:
        x = rng.random(math.prod(size)) + 2.0**-54
        left = x < 0.5
        x[left], x[~left] = self.quantile(x[left]), self.upper_quantile(x[~left] - 0.5 + 2.0**-54)
        return x.reshape(size)

"""A family whose every property is computed from its density, in doubles. It is not certified."""

import math
from abc import abstractmethod
from fractions import Fraction

import numpy as np
from flint import acb, arb

from ...errors import AccuracyError, InputError
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...precision import workprec
from ..points import Point
from .standard import StandardLaw
from .table import DensityTable

_MOST_ERROR = 1e-6
_CHUNK = 1 << 14


class Numeric(StandardLaw):
    """A subclass supplies `support`, `kinks`, `density` and `_scan`."""

    kinks: tuple[Fraction, ...]  # the breaks inside the support
    certified = False
    normalize = False  # whether to divide the density by its mass
    positive = False  # whether the tails are known to have no gaps
    least_doubt = 1e-9  # a total mass this near to 1 is put down to the rounding of the formula

    @abstractmethod
    def density(self, z: Array) -> Array:
        """The density as given, which may be nan where its formula fails."""

    @abstractmethod
    def _scan(self) -> tuple[Array, Array]:
        """Rising points that are spread over the bulk, and the places of narrow peaks."""

    def _wrong_mass(self, mass: float) -> InputError:
        return AccuracyError(f"{self.name}: the density integrates to {mass:.12g}, not to 1")

    @cached_property
    @np.errstate(all="ignore")
    def table(self) -> DensityTable:
        low, high = map(float, self.support)
        kinks = np.unique(np.array([*self.kinks, *[0] * (low < 0 < high)], float))
        stops = [low, *(x for x in kinks if np.isinf(self.density(np.array([x]))[0])), high]
        marks, peaks = self._scan()
        kinks = np.append(kinks, peaks)
        return DensityTable(self.density, stops, marks, kinks, positive=self.positive)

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
        if self.normalize and mass > 0:
            return mass, error / mass
        if abs(mass - 1) > max(self.least_doubt, 2 * error):
            raise self._wrong_mass(mass)
        return 1.0, 2 * max(abs(mass - 1) - error, 0)

    @cached_property
    def tail_index(self) -> Fraction | float:
        self.check()
        return min((end.tail_index for end in self.table.ends), default=math.inf)

    def check(self) -> None:
        """Refuse a density that cannot be integrated, or whose mass is not 1."""
        _ = self._mass

    @cached_property
    def frame(self) -> tuple[Fraction, Fraction]:
        return Fraction(self.table.centre), Fraction(self.table.width)

    @cached_property
    def breaks(self) -> tuple[Fraction, ...]:
        return tuple(sorted({*self.kinks, *(x for x in self.support if isinstance(x, Fraction))}))

    @cached_property
    def singularities(self) -> tuple[Fraction, ...]:
        return self.breaks

    def moments(self, lower: Point, upper: Point, order: int) -> list[arb]:
        return self.continuous_moments(lower, upper, 0, order)

    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        mass, error = self._mass
        return [x * arb(1, error) / mass for x in self.table.moments(lower, upper, centre, order)]

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction) -> acb:
        raise InputError(f"{self.name} is known only in doubles, so it has no certified integrals")

    def float_log_pdf(self, z: Array) -> Array:
        low, high = map(float, self.support)
        found, inside = np.where(np.isnan(z), z, -np.inf), (z >= low) & (z <= high) & np.isfinite(z)
        # A formula may give inf / inf where the true density has long since underflowed.
        found[inside] = np.fmax(self._log_density(z[inside]), -np.inf)
        return found - math.log(self._mass[0])

    def _log_density(self, z: Array) -> Array:
        return np.log(self.density(z))

    def float_cdf(self, z: Array) -> Array:
        return np.minimum(self.table.mass(z, below=True) / self._mass[0], 1)

    def float_sf(self, z: Array) -> Array:
        return np.minimum(self.table.mass(z, below=False) / self._mass[0], 1)

    def float_quantile(self, level: Array) -> Array:
        return self._invert(level, below=True)

    def float_upper_quantile(self, level: Array) -> Array:
        return self._invert(level, below=False)

    def _invert(self, level: Array, *, below: bool) -> Array:
        chunks = np.array_split(level * self._mass[0], len(level) // _CHUNK + 1)  # to stay in cache
        with np.errstate(all="ignore"):
            return np.concatenate([self.table.invert(chunk, below=below) for chunk in chunks])

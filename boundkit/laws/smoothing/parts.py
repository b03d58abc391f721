"""The parts of a law, each smoothed by its own best route. Lengths are in units of r."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import partial

import numpy as np

from ...errors import AccuracyError
from ...numerics.caching import cached_property
from ...numerics.floats import Array, log_of, nearest
from ...numerics.panels import GAUSS_NODES, GAUSS_WEIGHTS, Panels
from ..base import Continuous, Law
from ..families.symmetric import LOG_ROOT_2PI
from .convolution import Blur, Blurred, Convolution, Crowd, blur_atoms, combine
from .profile import Profile, profile

MAX_SPREAD = 1e13  # the width of a law over r
MAX_RATIO = 1e100  # r over the width of a part
FARTHEST = 1e140  # its square is still a double
_REACH = 2.0**36  # past this many widths, a tail adds under 2^-72 of the Fisher information
_GRID = 4.0
_LADDER = _GRID * np.array([-7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7])
_CROWDED = 400

# Misplaced mass, where it lies, and the steepest slope that it can give the log density.
Flaws = tuple[Array, Array, Array]


class Part(ABC):
    """A share of a law's mass."""

    costly = False  # whether each point needs a quadrature

    @abstractmethod
    def edges(self) -> Array:
        """Panel ends between which no feature of the smoothed part can hide."""

    @abstractmethod
    def blur(self, base: Array, offset: Array, far: bool) -> Blurred:
        """The log density and score at base + offset. `far` follows a tail past its underflow."""

    def ends(self) -> tuple[float, float]:
        """Where each heavy tail is about to be cut off. The end of any other tail is infinite."""
        return -math.inf, math.inf

    def flaws(self) -> Flaws:
        """What is known to be wrong with the part as it is held."""
        return np.empty(0), np.empty(0), np.empty(0)


def split(law: Law, r: Fraction, centre: Fraction) -> list[Part]:
    """The parts of (X - centre)/r."""
    ends = [law.atoms.point(i) for i in (0, len(law.atoms) - 1)] if law.atoms else []
    spread = max(
        [abs(x - centre) for x in ends]
        + [abs(part.frame[0] - centre) + part.frame[1] for _, part in law.components]
    )
    if spread > MAX_SPREAD * r:
        raise AccuracyError(f"r must be at least {1 / MAX_SPREAD:g} times the width of {law.label}")
    if any(r > MAX_RATIO * part.scale for _, part in law.components):
        raise AccuracyError(f"r must be at most {MAX_RATIO:g} times the scale of {law.label}")
    parts: list[Part] = [
        _NormalPart(weight, (part.loc - centre) / r, part.scale / r)
        if part.family.name == "norm"
        else _DensityPart(weight, part, r, centre, _REACH * (1 + float(spread / r)))
        for weight, part in law.components
    ]
    if law.atoms:
        points = law.atoms.offsets(centre) / nearest(r)
        parts.append(_AtomsPart(points, np.maximum(law.atoms.masses, math.ulp(0))))
    return parts


def _around(points: Array) -> Array:
    """Edges that resolve a sharp feature at each point, until its Gaussian tail has died."""
    return np.unique(np.unique(np.round(points / _GRID))[:, None] * _GRID + _LADDER)


def _whole_and_rest(x: Fraction) -> tuple[float, float]:
    """Subtracting a whole number from a whole `base` is exact."""
    whole = float(round(x))
    return whole, float(x - Fraction(whole))


def _redo_faint(quick: Blurred, exact: Blur, base: Array, offset: Array) -> Blurred:
    log_density, score = quick
    faint = ~(log_density > Crowd.FLOOR)
    log_density[faint], score[faint] = exact(base[faint], offset[faint])
    return log_density, score


class _NormalPart(Part):
    def __init__(self, weight: Fraction, mean: Fraction, sd: Fraction) -> None:
        self.whole, self.rest = _whole_and_rest(mean)
        self.variance = float(1 + sd * sd)
        self.log_height = log_of(weight) - math.log(self.variance) / 2 - LOG_ROOT_2PI

    def edges(self) -> Array:
        return np.asarray(np.round(self.whole + math.sqrt(self.variance) * _LADDER))

    def blur(self, base: Array, offset: Array, far: bool) -> Blurred:
        x = (base - self.whole) + (offset - self.rest)
        score = -x / self.variance
        return self.log_height + x * score / 2, score


class _AtomsPart(Part):
    def __init__(self, points: Array, mass: Array) -> None:
        self.points, self.mass = points, mass
        self.direct = partial(blur_atoms, points, np.log(mass))
        crowded = len(points) > _CROWDED + 8 * len(np.unique(np.floor(points / Crowd.BIN)))
        self.crowd = Crowd(points, mass) if crowded else None

    def edges(self) -> Array:
        return _around(self.points)

    def blur(self, base: Array, offset: Array, far: bool) -> Blurred:
        if self.crowd:
            return _redo_faint(self.crowd.blur(base, offset), self.direct, base, offset)
        return self.direct(base, offset)

    def flaws(self) -> Flaws:
        # Rounding moves an atom, which matters only if it has a neighbour.
        close = np.flatnonzero(np.diff(self.points) < 16)
        moved = np.maximum(self.mass[close], self.mass[close + 1]) * np.spacing(self.points[close])
        cells, cell = np.unique(np.round(self.points[close]), return_inverse=True)
        mass = np.bincount(cell, np.abs(moved), len(cells)).astype(float)
        return mass, cells, np.ones(len(cells))


class _DensityPart(Part):
    costly = True

    def __init__(
        self, weight: Fraction, law: Continuous, r: Fraction, centre: Fraction, reach: float
    ) -> None:
        self.law, self.log_weight, self.unit = law.standard, log_of(weight), float(r / law.scale)
        self.whole, self.rest = _whole_and_rest((law.loc - centre) / r)
        self.reach = reach
        # Both lengths are rounded to powers of 2^8, so that radii of one size share a profile.
        width = float(self.law.frame[1])
        self.finest = 2.0 ** (8 * math.floor(math.log2(min(self.unit, width)) / 8) - 36)
        reach = 2.0 ** (8 * math.ceil(math.log2(reach * self.unit) / 8))
        self.profile = profile(self.law, self.finest, reach, True)
        self.near = self._convolution(self.profile)

    def _convolution(self, found: Profile) -> Convolution:
        table = found.log_density
        coefficients = table.coefficients.copy()
        coefficients[0] += np.log(table.half)
        scaled = Panels(table.low / self.unit, table.high / self.unit, coefficients, table.error)
        return Convolution(scaled, found.corners / self.unit)

    @cached_property
    def far(self) -> Convolution:
        return self._convolution(profile(self.law, self.finest, 4 * FARTHEST * self.unit, False))

    @cached_property
    def merged(self) -> tuple[Crowd, Convolution] | None:
        """The narrow panels as a crowd, beside the others, if there are very many."""
        table = self.near.table
        narrow = table.half < 0.25
        narrow[table.half.argmax()] = False
        if narrow.sum() < _CROWDED:
            return None
        points = table.low[narrow, None] + table.half[narrow, None] * (1 + GAUSS_NODES)
        mass = np.exp(table.at(GAUSS_NODES)[narrow]) * GAUSS_WEIGHTS
        crowd, wide = Crowd(points.ravel(), mass.ravel()), table.select(~narrow)
        return crowd, Convolution(wide, np.union1d(wide.low, wide.high))

    def edges(self) -> Array:
        table = self.near.table
        joints = np.round(np.append(table.low, table.high[-1]) / _GRID) * _GRID
        return np.union1d(joints, _around(self.near.corners)) + self.whole

    def blur(self, base: Array, offset: Array, far: bool) -> Blurred:
        own = base - self.whole, offset - self.rest
        if not far and self.merged:
            quick = combine([share.blur(*own) for share in self.merged])
            log_density, score = _redo_faint(quick, self.near.blur, *own)
        else:
            log_density, score = (self.far if far else self.near).blur(*own)
        return log_density + self.log_weight, score

    def ends(self) -> tuple[float, float]:
        table, end = self.near.table, self.reach / 4
        low, high = table.low[0] + self.whole, table.high[-1] + self.whole
        return -end if low < -2 * end else -math.inf, end if high > 2 * end else math.inf

    def flaws(self) -> Flaws:
        found, table = self.profile, self.near.table
        error = np.where(found.lumped, np.minimum(table.half, 1), table.error) + found.mass_error
        mass = math.exp(self.log_weight) * found.mass * error
        return mass, table.low + table.half + self.whole, np.minimum(1, 4 / table.half)

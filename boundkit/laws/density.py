"""A law from a user's own density."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError, quoted
from ..numerics.floats import Array, real_array
from ..numerics.inputs import Number, exact
from .base import Continuous
from .families.numeric import Numeric
from .points import LINE, Ends

MAX_BREAKS = 10_000
_MOST_PEAKS = 200
_MOST_ORIGINS = 20


@dataclass(frozen=True)
class Density(Numeric):
    function: Callable[[Any], Any]
    name: str
    kinks: tuple[Fraction, ...]
    support: Ends = LINE
    normalize: bool = False

    least_doubt = 1e-12  # here, mass that is missing may be a peak that the scan did not find

    def density(self, z: Array) -> Array:
        try:
            found = self.function(z.copy())
        except (TypeError, ValueError):  # written for one number at a time
            found = [self._at(x) for x in z.tolist()]
        y = real_array(found, "the value of the density")
        if y.shape not in (z.shape, ()):
            raise InputError(f"the density must give one number for each point, not {quoted(y)}")
        y = np.broadcast_to(y, z.shape)
        if (y < -1e-14 * np.max(y, where=np.isfinite(y), initial=0)).any():
            raise InputError(
                f"the density is negative at {z[np.nanargmin(y)]:.6g}; check it, or its support="
            )
        return np.maximum(y, 0)

    def _at(self, x: float) -> Any:
        try:
            return self.function(x)
        except ZeroDivisionError:
            return math.inf
        except (OverflowError, ValueError):
            return math.nan

    def _scan(self) -> tuple[Array, Array]:
        """Rough quantiles and the peaks, from a scan at every scale round 0 and the breaks."""
        low, high = map(float, self.support)
        breaks = np.array(self.breaks, float)
        origins = np.append(breaks[:: len(breaks) // _MOST_ORIGINS + 1], 0)
        wide, fine = np.geomspace(1e-100, 1e100, 4000), np.geomspace(1e-12, 1e12, 12_000)
        x = np.concatenate(
            [
                *(origins[:, None] + sign * wide for sign in (-1, 1)),
                *(fine, -fine, breaks),
                np.linspace(low, high, 4000) if math.isfinite(high - low) else [],
            ],
            axis=None,
        )
        for zoom in (True, True, False):
            x = np.unique(x[(x > low) & (x < high)])
            y = np.nan_to_num(self.density(x), posinf=0)
            if not y.any():
                raise self._wrong_mass(0)
            # Look more closely at each peak, in case the scan only grazed it.
            peaks = 1 + np.flatnonzero((y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:]))
            peaks = peaks[np.argsort(-y[peaks])[:_MOST_PEAKS]]
            if zoom:
                x = np.append(x, np.linspace(x[peaks - 1], x[peaks + 1], 100))
        running = np.cumsum(np.diff(x) * np.minimum(y[1:], y[:-1]))
        if not np.isfinite(running[-1]):
            raise self._wrong_mass(math.inf)
        marks = x[1:][np.searchsorted(running, np.arange(1, 64) / 64 * running[-1])]
        # What looks like a peak beside a pole or an end would leave no room for the walk to it.
        gaps = np.abs(x[peaks, None] - np.append(breaks, 0)).min(axis=1)
        return marks, x[peaks][gaps > 1e-6 * (np.abs(x[peaks]) + marks[47] - marks[15])]

    def _wrong_mass(self, mass: float) -> InputError:
        return InputError(
            f"{self.name} integrates to {mass:.15g}, not to 1. Check its support=; if it has a "
            "narrow peak, give a point of the peak in breaks=; if it lacks its constant, pass "
            "normalize=True"
        )


def from_density(
    pdf: Callable[[Any], Any],
    *,
    support: tuple[Number, Number] = (-math.inf, math.inf),
    breaks: Iterable[Number] = (),
    normalize: bool = False,
    name: str = "",
) -> Continuous:
    """The law that has this density. Its results carry error estimates, and are not certified.

    `breaks` may list poles, narrow peaks, jumps and kinks; only the first two need it. A density
    whose mass is not 1 is refused, unless `normalize` is set.

    >>> from_density(lambda x: 2 * x, support=(0, 1)).mean(digits=8)
    0.66666667
    """
    if not callable(pdf):
        raise InputError(f"a density must be a function, not {quoted(pdf)}")
    if np.array(support, object).shape != (2,):
        raise InputError(f"support must be a pair (lower, upper), not {quoted(support)}")
    low, high = (float(x) if x in (-math.inf, math.inf) else _double(x, "support") for x in support)
    if not float(low) < float(high):
        raise InputError(f"support must run from a lower to a higher end, not {quoted(support)}")
    points = {_double(x, "a break") for x in (breaks if isinstance(breaks, Iterable) else [breaks])}
    if len(points) > MAX_BREAKS:
        raise InputError(f"there are more breaks than the limit of {MAX_BREAKS}")
    kinks = tuple(sorted(x for x in points if low < x < high))
    # Closed forms are chosen by name, so this must differ from every family's.
    family = Density(pdf, f"density_{name}" if name else "density", kinks, (low, high), normalize)
    family.check()
    return Continuous(family)


def _double(x: Number, name: str) -> Fraction:
    if abs(value := exact(x, name)) > 1e300:
        raise InputError(f"{name} must be infinite or below 1e300 in size, not {quoted(x)}")
    return value

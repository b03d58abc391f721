"""Doubles, over NumPy arrays: for searches and bulk work. Nothing here is certified."""

import math
import secrets
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, quoted
from .inputs import count

Array: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

_SEED_BITS = 48  # so that a seed survives JSON and spreadsheets, which keep 15 digits


def nearest(x: Fraction | int) -> np.float64:
    """The nearest double, which is infinite past their range."""
    try:
        return np.float64(float(x))
    except OverflowError:
        return np.float64(math.inf if x > 0 else -math.inf)


def outwards(low: Fraction, high: Fraction) -> tuple[float, float]:
    """The nearest doubles that enclose a range."""
    a, b = float(nearest(low)), float(nearest(high))
    return (
        a if a <= low else math.nextafter(a, -math.inf),
        b if b >= high else math.nextafter(b, math.inf),
    )


def log_of(x: Fraction) -> float:
    """The logarithm of a positive rational, even of one outside the range of a double."""
    if Fraction(1, 2) < x < 2:
        return math.log1p(x - 1)
    return math.log(x.numerator) - math.log(x.denominator)


def least_double(passes: Callable[[Array], NDArray[Any]], shape: tuple[int, ...]) -> Array:
    """Entry by entry, the least double that passes a monotone test, or infinity if none does."""

    def double(place: NDArray[np.int64]) -> Array:
        return np.copysign(np.abs(place).view(np.float64), place)

    last = np.float64(np.inf).view(np.int64)
    failing, passing = np.full(shape, -last), np.full(shape, last)
    for _ in range(64):
        middle = (failing >> 1) + (passing >> 1) + ((failing | passing) & 1)
        passed = passes(double(middle))
        failing, passing = np.where(passed, failing, middle), np.where(passed, middle, passing)
    return double(passing)


def generator(rng: Seed) -> np.random.Generator:
    """Read the argument `rng`."""
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return np.random.default_rng(rng)
    return np.random.default_rng(count(rng, "rng", least=0))


def seeded(rng: Seed) -> tuple[np.random.Generator, int | None]:
    """A generator, and the integer that reproduces it if there is one. None draws a fresh seed."""
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return generator(rng), None
    seed = secrets.randbits(_SEED_BITS) if rng is None else count(rng, "rng", least=0)
    return generator(seed), seed


def real_array(x: Any, name: str) -> Array:
    """Read an array as doubles, without a copy if it holds them already. See `require_finite`."""
    rows = x if isinstance(x, list | tuple) and x and isinstance(x[0], np.ndarray) else [x]
    if masked := sum(np.count_nonzero(row.mask) for row in rows if np.ma.isMaskedArray(row)):
        raise InputError(f"{name} has {masked} masked entries; drop them with .compressed()")
    try:
        array = np.asarray(x)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a rectangular array of real numbers, not {quoted(x)}")


def require_finite(x: Array, name: str) -> None:
    """Refuse NaN and infinities, naming the first.

    It costs a pass over the data. A bulk routine may call it only when a sum is not finite.
    """
    finite = np.isfinite(x)
    if not finite.all():
        place = np.unravel_index(finite.argmin(), x.shape)
        index = f"[{', '.join(map(str, place))}]" if place else ""
        raise InputError(f"{name}{index} is {x[place]}; every entry must be a finite number")


def finite_array(x: Any, name: str) -> Array:
    """Read an array of finite doubles."""
    array = real_array(x, name)
    require_finite(array, name)
    return array

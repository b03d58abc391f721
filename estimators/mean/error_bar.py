"""A mean with an error bar: picks the estimator whose proven radius is smallest."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from mpmath import mp

from boundkit.arithmetic.floats import Array, Seed, finite_array, generator
from boundkit.arithmetic.inputs import Number, decimal_text, digit_count, positive, probability
from boundkit.display import table_html, table_text
from boundkit.errors import InputError, UnmetHypothesisError, quoted
from boundkit.theorems.classical import CHEBYSHEV
from boundkit.theorems.mean.catoni import CATONI
from boundkit.theorems.mean.median_of_means import variance_radius
from boundkit.value import DEFAULT_DIGITS, Value

from .catoni import catoni
from .groups import deviations, group_means
from .lee_valiant import lee_valiant
from .median_of_means import median_of_means
from .trimmed_mean import trimmed_mean

METHODS = ("catoni", "median_of_means", "sample_mean", "lee_valiant", "trimmed_mean")

# By Markov's inequality, a true sd gives so large a sample sd with probability at most 1e-6.
_ABSURD_RATIO = 1000
_NEGLIGIBLE = 1e-9  # of the radius


@dataclass(frozen=True)
class Candidate:
    """One estimator's answer. `radius` is None where none is proven."""

    estimate: float
    radius: Value | None


@dataclass(frozen=True, repr=False)
class ErrorBar:
    """The chosen estimate, and every estimator's in `candidates`.

    `radius` is None unless it is proven. `plug_in_radius` is what Catoni's radius would be if the
    sample's standard deviation were the true one: a guide, and no guarantee. `rounding` is the part
    of each radius that covers the coarseness of doubles far from 0.
    """

    estimate: float
    radius: Value | None
    method: str
    n: int
    sample_sd: float | None
    plug_in_radius: float | None
    candidates: dict[str, Candidate]
    rounding: float

    def _rows(self) -> list[tuple[str, object]]:
        radius = "none proven" if self.radius is None else self.radius
        return [("estimate", self.estimate), ("radius", radius), ("method", self.method)]

    def __repr__(self) -> str:
        return table_text(self._rows())

    def _repr_html_(self) -> str:
        return table_html(self._rows())


def estimate_mean(
    x: Any,
    *,
    delta: Number,
    sd: Number = None,
    method: str | None = None,
    rng: Seed = 0,
    digits: int = DEFAULT_DIGITS,
) -> ErrorBar:
    """Estimate the mean of one data set, whose order does not matter.

    A radius is proven only if `sd` bounds the true standard deviation. The method is then chosen
    from n and delta alone. Without `sd` it is Lee-Valiant.

    >>> bar = estimate_mean(range(101), delta=0.05, sd=30, digits=3)
    >>> bar.method, round(bar.estimate, 6), bar.radius
    ('catoni', 50.0, 8.43)
    """
    samples, delta = finite_array(x, "x"), probability(delta)
    if samples.ndim != 1 or not samples.size:
        raise InputError(f"x must be one non-empty data set, but has shape {samples.shape}")
    if method not in (None, *METHODS):
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {quoted(method)}")
    ordered, n = np.sort(samples), samples.size
    centre = ordered[n // 2]  # so that rounding inside an estimator is relative to the spread
    samples = generator(rng).permutation(deviations(ordered, centre))
    mean = group_means(samples, 1)[0]
    sample_sd = _sample_sd(deviations(samples, mean))
    radii: dict[str, Value] = {}
    rounding = 0.0
    if sd is not None:
        sd = positive(sd, "sd")
        if sample_sd is not None and sample_sd > _ABSURD_RATIO * sd:
            raise UnmetHypothesisError(
                f"the data contradict sd = {decimal_text(sd, 6)}: "
                f"their own standard deviation is {sample_sd:.6g}"
            )
        radii = _radii(sd, n, delta, digit_count(digits))
        # The data are rounded when they are read, and an estimate when it is shifted and printed.
        if (coarseness := 4 * math.ulp(centre)) > _NEGLIGIBLE * min(
            x.upper for x in radii.values()
        ):
            rounding = coarseness
            radii = {name: _widened(radius, rounding) for name, radius in radii.items()}
    if method == "catoni" and method not in radii:
        raise UnmetHypothesisError("Catoni's estimator needs sd, and n above 2 log(2/delta)")
    estimators: dict[str, Callable[[], float]] = {
        "catoni": lambda: catoni(samples, delta=delta, sd=sd),
        "median_of_means": lambda: median_of_means(samples, delta=delta),
        "sample_mean": lambda: float(mean),
        "lee_valiant": lambda: lee_valiant(samples, delta=delta),
        "trimmed_mean": lambda: trimmed_mean(samples, delta=delta),
    }
    candidates = {
        name: Candidate(float(centre + estimate()), radii.get(name))
        for name, estimate in estimators.items()
        if name != "catoni" or name in radii
    }
    method = method or min(radii, key=lambda name: radii[name].upper, default="lee_valiant")
    plug_in = None
    if sd is None and sample_sd and not CATONI.unmet(sigma=1, n=n, delta=delta):
        plug_in = sample_sd * float(CATONI.value(sigma=1, n=n, delta=delta))
    chosen = candidates[method]
    return ErrorBar(
        chosen.estimate, chosen.radius, method, n, sample_sd, plug_in, candidates, rounding
    )


def _widened(radius: Value, by: float) -> Value:
    lower, upper = (mp.fadd(end, by, exact=True) for end in (radius.lower, radius.upper))
    return replace(radius, lower=lower, upper=upper)


def _radii(sd: Fraction, n: int, delta: Fraction, digits: int) -> dict[str, Value]:
    radii = {
        "median_of_means": variance_radius(sd=sd, n=n, delta=delta, digits=digits),
        "sample_mean": CHEBYSHEV.value(sigma=sd, n=n, delta=delta, digits=digits),
    }
    if not CATONI.unmet(sigma=sd, n=n, delta=delta):
        radii["catoni"] = CATONI.value(sigma=sd, n=n, delta=delta, digits=digits)
    return radii


def _sample_sd(z: Array) -> float | None:
    if z.size < 2:
        return None
    reach = float(np.abs(z).max()) or 1.0  # scaled, so that squares stay within range
    return reach * float(np.linalg.norm(z / reach) / np.sqrt(z.size - 1))

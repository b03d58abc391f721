"""A mean with an error bar: picks the estimator whose proven radius is smallest."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from mpmath import mp

from boundkit.arithmetic.floats import Array, Seed, require_finite, seeded
from boundkit.arithmetic.inputs import Number, decimal_text, digit_count, positive, probability
from boundkit.display import table_html, table_text
from boundkit.errors import InputError, UnmetHypothesisError, quoted
from boundkit.theorems.classical import CHEBYSHEV
from boundkit.theorems.mean.catoni import CATONI
from boundkit.theorems.mean.median_of_means import variance_radius
from boundkit.value import DEFAULT_DIGITS, Value

from ..frames import is_frame
from ..seeds import seed_note, shuffled
from .catoni import catoni
from .groups import coarseness, deviations, group_means, read_samples
from .lee_valiant import lee_valiant
from .median_of_means import median_of_means
from .spread import require_sd
from .trimmed_mean import trimmed_mean

METHODS = ("catoni", "median_of_means", "sample_mean", "lee_valiant", "trimmed_mean")
_SPLITTING = ("median_of_means", "lee_valiant")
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
    of each radius that covers the coarseness of floats far from 0. Passing `seed` as `rng`
    repeats the run, and it is None if `rng` was a generator.
    """

    estimate: float
    radius: Value | None
    method: str
    n: int
    sample_sd: float | None
    plug_in_radius: float | None
    candidates: dict[str, Candidate]
    rounding: float
    seed: int | None
    notes: tuple[str, ...]

    def _rows(self) -> list[tuple[str, object]]:
        radius = "none proven" if self.radius is None else self.radius
        return [
            ("estimate", self.estimate),
            ("radius", radius),
            ("method", self.method),
            *(("note", note) for note in self.notes),
        ]

    def __repr__(self) -> str:
        return table_text(self._rows())

    def _repr_html_(self) -> str:
        return table_html(self._rows())


def estimate_mean(
    x: Any,
    *,
    delta: Number,
    sd: Number | None = None,
    method: str | None = None,
    rng: Seed = None,
    digits: int = DEFAULT_DIGITS,
) -> ErrorBar:
    """Estimate the mean of one data set, which may come in any order.

    A radius is proven only if `sd` bounds the true standard deviation. The method is then chosen
    from n and delta alone. Without `sd` it is Lee-Valiant. Data that contradict `sd` are refused.
    Estimators that form groups get the samples shuffled, so their probability includes the seed.

    >>> bar = estimate_mean(range(101), delta=0.05, sd=30, digits=3)
    >>> bar.method, round(bar.estimate, 6), bar.radius
    ('catoni', 50.0, 8.43)
    """
    samples, delta = read_samples(x), probability(delta)
    if samples.ndim != 1:
        found = f"{len(samples)} columns" if is_frame(x) else f"the shape {samples.shape}"
        raise InputError(f"x must be one data set, but has {found}; pass one column of it")
    require_finite(samples, "x")
    if method not in (None, *METHODS):
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {quoted(method)}")
    ordered, n = np.sort(samples), samples.size
    centre = ordered[n // 2]  # so that rounding inside an estimator is relative to the spread
    random, seed = seeded(rng)
    mixed, centred = shuffled(deviations(samples, centre), random), deviations(ordered, centre)
    mean = group_means(centred, 1)[0]
    sample_sd = _sample_sd(deviations(centred, mean))
    radii: dict[str, Value] = {}
    rounding = 0.0
    if sd is not None:
        sd = positive(sd, "sd")
        require_sd(ordered, sample_sd or 0, sd)
        radii = _radii(sd, n, delta, digit_count(digits))
        # The data are rounded when they are read, and an estimate when it is shifted and printed.
        spacing = (3 + coarseness(x)) * math.ulp(centre)
        if spacing > _NEGLIGIBLE * min(radius.upper for radius in radii.values()):
            rounding = spacing
            radii = {name: _widened(radius, rounding) for name, radius in radii.items()}
    if method == "catoni" and method not in radii:
        raise UnmetHypothesisError("Catoni's estimator needs sd, and n above 2 log(2/delta)")
    estimators: dict[str, Callable[[], float]] = {
        "catoni": lambda: catoni(centred, delta=delta, sd=sd),
        "median_of_means": lambda: median_of_means(mixed, delta=delta),
        "sample_mean": lambda: float(mean),
        "lee_valiant": lambda: lee_valiant(mixed, delta=delta),
        "trimmed_mean": lambda: trimmed_mean(centred, delta=delta),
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
    notes = [seed_note(seed)] if method in _SPLITTING and chosen.radius is not None else []
    if sd is not None and (sample_sd or 0) > sd:
        notes.append(
            f"The sample's standard deviation exceeds {decimal_text(sd, 6)}, though not by enough "
            "to rule that bound out. The radius holds only if the true one does not."
        )
    if rounding and chosen.radius is not None and chosen.radius < 1000 * rounding:
        notes.append(
            f"The radius includes {rounding:.4g} for the rounding of such large numbers. "
            "Subtract a constant from the data to avoid that."
        )
    return ErrorBar(
        estimate=chosen.estimate,
        radius=chosen.radius,
        method=method,
        n=n,
        sample_sd=sample_sd,
        plug_in_radius=plug_in,
        candidates=candidates,
        rounding=rounding,
        seed=seed,
        notes=tuple(notes),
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

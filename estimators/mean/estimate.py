"""A mean with an error bar: picks the estimator whose proven radius is smallest."""

import math
from typing import Any

import numpy as np

from boundkit.bounds import applicable, ranked
from boundkit.errors import InputError
from boundkit.numerics import (
    Array,
    Number,
    Seed,
    decimal_text,
    digit_count,
    positive,
    probability,
    require_finite,
    seeded,
)
from boundkit.theorems.mean.catoni import CATONI
from boundkit.value import DEFAULT_DIGITS

from ..frames import is_frame
from ..plan import Setting, read_method
from ..result import Candidate, Estimate
from ..samples import coarseness, read_samples
from ..seeds import seed_note, shuffled
from .groups import deviations, group_means
from .methods import METHODS, NO_RADIUS
from .spread import require_sd

_NEGLIGIBLE = 1e-9  # of the radius


def estimate_mean(
    x: Any,
    *,
    delta: Number,
    sd: Number | None = None,
    method: str | None = None,
    rng: Seed = None,
    digits: int = DEFAULT_DIGITS,
) -> Estimate:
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
    ordered, n, sd = np.sort(samples), samples.size, None if sd is None else positive(sd, "sd")
    setting = Setting(sd, n, delta, digit_count(digits))
    if method := read_method(method) or ("lee_valiant" if sd is None else None):
        applicable(METHODS, setting, method)  # refuses one that does not apply
    centre = ordered[n // 2]  # so that rounding inside an estimator is relative to the spread
    random, seed = seeded(rng)
    mixed, centred = shuffled(deviations(samples, centre), random), deviations(ordered, centre)
    sample_sd = _sample_sd(deviations(centred, group_means(centred, 1)[0]))
    if sd is not None:
        require_sd(ordered, sample_sd or 0, sd)
    plans = ranked(applicable(METHODS, setting), setting)
    least = next(iter(plans.values()))
    plan = plans[method] if method else least
    # The data are rounded when they are read, and an estimate when it is shifted and printed.
    spacing = (3 + coarseness(x)) * math.ulp(centre)
    rounding = spacing if spacing > _NEGLIGIBLE * least.radius.upper else 0.0
    candidates = {
        each.method: Candidate(
            float(centre + each.apply(mixed if each.splits else centred, random)),
            None if each.radius is NO_RADIUS else each.radius.widened(rounding),
        )
        for each in (plans[m.name] for m in METHODS if m.name in plans)
    }
    plug_in = None
    if sd is None and sample_sd and not CATONI.unmet(sigma=1, n=n, delta=delta):
        plug_in = sample_sd * float(CATONI.value(sigma=1, n=n, delta=delta))
    radius = candidates[plan.method].radius
    notes = [seed_note(seed)] if plan.splits and radius is not None else []
    if sd is not None and (sample_sd or 0) > sd:
        notes.append(
            f"The sample's standard deviation exceeds {decimal_text(sd, 6)}, though not by enough "
            "to rule that bound out. The radius holds only if the true one does not."
        )
    if rounding and radius is not None and radius < 1000 * rounding:
        notes.append(
            f"The radius includes {rounding:.4g} for the rounding of such large numbers. "
            "Subtract a constant from the data to avoid that."
        )
    return Estimate(
        estimate=candidates[plan.method].estimate,
        radius=radius,
        method=plan.method,
        description=plan.description,
        n=n,
        delta=delta,
        sample_sd=sample_sd,
        plug_in_radius=plug_in,
        candidates=candidates,
        rounding=rounding,
        seed=seed,
        notes=tuple(notes),
    )


def _sample_sd(z: Array) -> float | None:
    if z.size < 2:
        return None
    reach = float(np.abs(z).max()) or 1.0  # scaled, so that squares stay within range
    return reach * float(np.linalg.norm(z / reach) / np.sqrt(z.size - 1))

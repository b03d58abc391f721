"""A mean with an error bar: picks the estimator whose proven radius is smallest."""

import math
from fractions import Fraction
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

from ..bounded.intake import Intake, require_pairs
from ..bounded.running import Guarantee
from ..frames import is_frame
from ..plan import Setting, read_method
from ..result import Candidate, Estimate, material
from ..samples import coarseness, read_samples
from ..seeds import seed_note
from .groups import deviations
from .methods import METHODS, NO_RADIUS
from .spread import require_sd

_SPREAD = "independent samples with standard deviation"


def estimate_mean(
    x: Any,
    *,
    delta: Number,
    sd: Number | None = None,
    support: Any = None,
    max_norm: Number | None = None,
    centre: Any = None,
    minus: Any = None,
    anytime: bool = False,
    method: str | None = None,
    rng: Seed = None,
    digits: int = DEFAULT_DIGITS,
) -> Estimate:
    """Estimate the mean of one data set, which may come in any order. Rows are samples.

    A radius is proven under one of three hypotheses, which must be known without these data. Data
    that contradict it are refused. The method is chosen before the data are looked at.

    Parameters
    ----------
    sd
        Bounds the standard deviation of numbers. Estimators that form groups get the samples
        shuffled, so their probability includes the seed.
    support
        A range (low, high) for numbers, with one end that may be infinite, or for each coordinate.
    max_norm, centre
        Vectors lie within this distance of the centre, which is 0 by default.
    minus
        The second sample of each pair: estimate the mean of x - minus. A support or a norm is then
        that of each of the two, and `sd` that of their difference.
    anytime
        With a support or a norm: valid however the number of samples was chosen.

    >>> bar = estimate_mean(range(101), delta=0.05, sd=30, digits=3)
    >>> bar.method, round(bar.estimate, 6), bar.radius
    ('catoni', 50.0, 8.43)
    >>> bar = estimate_mean([1] * 966 + [0] * 34, delta=0.05, support=(0, 1), digits=4)
    >>> bar.lower, bar.upper
    (0.9528, 0.9764)
    """
    level, digits = probability(delta), digit_count(digits)
    if support is not None or max_norm is not None or centre is not None:
        if sd is not None:
            raise InputError("give only one of sd, support and max_norm")
        intake = Intake(x, minus, support, max_norm, centre)
        if not (n := len(rows := intake.take(x, minus))):
            raise InputError("x needs at least one sample")
        guarantee = Guarantee(intake, None if anytime else n, level, method, digits)
        guarantee.tally.add(rows)
        return guarantee.result(n)
    if anytime:
        raise InputError("anytime needs support (--support) or max_norm (--max-norm)")
    samples = _one_data_set(x, "x")
    if minus is not None:
        require_pairs(x, minus, samples, others := _one_data_set(minus, "minus"))
        with np.errstate(over="ignore"):
            require_finite(samples := samples - others, "(x - minus)")
    return _unbounded_mean(samples, coarseness(x), level, sd, method, rng, digits)


def _one_data_set(x: Any, name: str) -> Array:
    samples = read_samples(x)
    if samples.ndim != 1:
        found = f"{len(samples)} columns" if is_frame(x) else f"the shape {samples.shape}"
        raise InputError(
            f"{name} must be one data set, but has {found}; pass one column of it, or give the "
            "vectors' support or max_norm"
        )
    require_finite(samples, name)
    return samples


def _unbounded_mean(
    samples: Array,
    coarse: float,
    delta: Fraction,
    sd: Number | None,
    method: str | None,
    rng: Seed,
    digits: int,
) -> Estimate:
    """The estimator with the least proven radius, or Lee-Valiant if none is proven."""
    ordered, n, sd = np.sort(samples), samples.size, None if sd is None else positive(sd, "sd")
    setting = Setting(sd, n, delta, digits)
    if method := read_method(method) or ("lee_valiant" if sd is None else None):
        applicable(METHODS, setting, method)  # refuses one that does not apply
    centre = ordered[n // 2]  # so that rounding inside an estimator is relative to the spread
    sample_sd = _sample_sd(deviations(ordered, centre))
    if sd is not None:
        require_sd(ordered, sample_sd or 0, sd)
    plans = ranked(applicable(METHODS, setting), setting)
    least = next(iter(plans.values()))
    plan = plans[method] if method else least
    # One array serves in sorted order, and then shuffled for the estimators that form groups.
    random, seed = seeded(rng)
    z = np.subtract(ordered, centre, out=ordered)
    found = {name: each.apply(z, random) for name, each in plans.items() if not each.splits}
    random.shuffle(np.subtract(samples, centre, out=z))
    found |= {name: each.apply(z, random) for name, each in plans.items() if each.splits}
    # The data are rounded when they are read, and an estimate when it is shifted and printed.
    rounding = material((3 + coarse) * math.ulp(centre), least.radius.upper)
    candidates = {
        each.method: Candidate(
            float(centre + found[each.method]),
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
        assumed=None if sd is None else f"{_SPREAD} at most {decimal_text(sd)}",
        notes=tuple(notes),
    )


def _sample_sd(z: Array) -> float | None:
    """Of sorted numbers, which it overwrites."""
    reach = float(max(-z[0], z[-1])) or 1.0  # scaled, so that squares stay within range
    z /= reach
    z -= z.mean()
    return reach * float(np.linalg.norm(z) / math.sqrt(z.size - 1)) if z.size > 1 else None

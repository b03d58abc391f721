"""The estimators of a mean, each with the radius that a bound on the sd proves for it."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from boundkit import Value
from boundkit.bounds import variance_radius
from boundkit.theorems.classical import CHEBYSHEV
from boundkit.theorems.mean.catoni import CATONI

from ..plan import Estimator, Plan, Setting
from .catoni import catoni
from .groups import group_means
from .lee_valiant import lee_valiant
from .median_of_means import median_of_means
from .trimmed_mean import trimmed_mean

Spread = Setting[Fraction | None]
NO_RADIUS = Value.from_estimate(math.inf, 0, side="upper")


def _radius(proven: Callable[..., Value], setting: Spread) -> Value:
    if setting.known is None:
        return NO_RADIUS
    return proven(sigma=setting.known, n=setting.n, delta=setting.delta, digits=setting.digits)


def _catoni(setting: Spread) -> Plan:
    run = partial(catoni, delta=setting.delta, sd=setting.known or 0)
    return Plan(setting, "Catoni's estimator", _radius(CATONI.value, setting), lambda x, _: run(x))


def _median_of_means(setting: Spread) -> Plan:
    radius = _radius(lambda sigma, **size: variance_radius(sd=sigma, **size), setting)
    run = partial(median_of_means, delta=setting.delta)
    return Plan(setting, "the median of group means", radius, lambda x, _: run(x), splits=True)


def _sample_mean(setting: Spread) -> Plan:
    radius = _radius(CHEBYSHEV.value, setting)
    return Plan(setting, "the sample mean", radius, lambda x, _: group_means(x, 1)[..., 0])


def _lee_valiant(setting: Spread) -> Plan:
    run = partial(lee_valiant, delta=setting.delta)
    return Plan(setting, "Lee and Valiant's estimator", NO_RADIUS, lambda x, _: run(x), splits=True)


def _trimmed_mean(setting: Spread) -> Plan:
    run = partial(trimmed_mean, delta=setting.delta)
    return Plan(setting, "the trimmed mean", NO_RADIUS, lambda x, _: run(x))


def _catoni_needs(setting: Spread) -> str:
    unmet = setting.known is None or CATONI.unmet(sigma=1, n=setting.n, delta=setting.delta)
    return "sd, and n above 2 log(2/delta)" if unmet else ""


METHODS = (
    Estimator(name="catoni", plan=_catoni, needs=_catoni_needs),
    Estimator(name="median_of_means", plan=_median_of_means),
    Estimator(name="sample_mean", plan=_sample_mean),
    Estimator(name="lee_valiant", plan=_lee_valiant),
    Estimator(name="trimmed_mean", plan=_trimmed_mean),
)

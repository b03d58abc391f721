"""The mean of real numbers."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

import boundkit as bk
from boundkit import strategies
from boundkit.bounds import GROUPS_PER_LOG, group_count, variance_radius
from boundkit.numerics import Array
from boundkit.testing import Claim, sd_of
from boundkit.theorems import classical
from boundkit.theorems.mean.catoni import CATONI

from ..mean.catoni import catoni
from ..mean.median_of_means import median_of_means

DIGITS = 10  # enough to be as sharp as the falsifier's own comparison


def sample_mean(x: Array) -> Array:
    """The mean of each trial's draws, which are numbers or vectors."""
    return np.asarray(np.einsum("tn...->t...", x) / x.shape[1])


def equal_groups(x: Array, delta: float) -> object:
    """Median-of-means with the paper's number of groups, all of one size."""
    groups = math.ceil(GROUPS_PER_LOG * math.log(1 / delta))
    return median_of_means(x, groups=groups, discard_surplus=True)


def catoni_knowing_sd(x: Array, delta: float, model: bk.Law) -> object:
    """Catoni's estimator, given the true standard deviation."""
    return catoni(x, delta=delta, sd=sd_of(model))


def of_sample_mean(radius: Callable[..., object], laws: object, about: str) -> Claim:
    return Claim(sample_mean, radius, laws=laws, symmetric=True, about=about)


def _of_median(radius: Callable[..., object], laws: object, about: str) -> Claim:
    sizes = strategies.sizes(min_n=40, max_n=4000)
    radius = partial(radius, digits=DIGITS)
    return Claim(median_of_means, radius, laws=laws, sizes=sizes, groups=group_count, about=about)


_VARIANCE, _BOUNDED = strategies.finite_variance(), strategies.bounded()
_MEAN = strategies.either(_VARIANCE, strategies.finite_mean())

GUARANTEES: dict[str, Claim] = {
    "median-of-means": _of_median(bk.prop14_radius, _MEAN, "Proposition 14 of DLSV23."),
    "median-of-means-sharper": _of_median(
        bk.median_of_means_radius, _MEAN, "The sharpest proven radius of median-of-means."
    ),
    "median-of-means-variance": _of_median(
        lambda p, **size: variance_radius(sd=sd_of(p), **size),
        _VARIANCE,
        "The radius of median-of-means from a standard deviation alone.",
    ),
    "median-of-means-equal-groups": Claim(
        equal_groups,
        partial(bk.prop14_radius, equal_groups=True),
        laws=_MEAN,
        sizes=strategies.sizes(min_n=20, max_n=2000),
        about="Proposition 14 for groups of equal size.",
    ),
    "catoni": Claim(
        catoni_knowing_sd,
        CATONI,
        laws=_VARIANCE,
        sizes=strategies.sizes(min_n=10),
        symmetric=True,
        about="The radius of Catoni's estimator.",
    ),
    "chebyshev": of_sample_mean(classical.CHEBYSHEV, _VARIANCE, "Chebyshev's inequality."),
    "hoeffding": of_sample_mean(classical.HOEFFDING, _BOUNDED, "Hoeffding's inequality."),
    "bernstein": of_sample_mean(classical.BERNSTEIN, _BOUNDED, "Bernstein's inequality."),
    "bennett": of_sample_mean(classical.BENNETT, _BOUNDED, "Bennett's inequality."),
}

"""Seeded runs of the library's location estimators, and the errors that they make."""

import math
from dataclasses import dataclass

import numpy as np

import boundkit as bk
import estimators
from boundkit.numerics import cached_property
from boundkit.theorems.location import quantities as symbols

from .. import Family, quantity
from .models import Array, SmoothedModel, stated

_RUNS = 80
LOCATION, DELTA = 3.0, "0.1"
_SEEN = f"the 1 − δ quantile, over {_RUNS} runs, of the error of"


def shifted_samples(model: bk.Law | bk.MultivariateLaw, n: int) -> Array:
    """For each run, n samples of a model that is shifted to a known location."""
    return model.sample((_RUNS, n), rng=1) + LOCATION


@dataclass(eq=False)
class LocationRuns(SmoothedModel):
    """The local and the global estimator, with R = r² Id: Algorithms 1 and 2, or 3 and 4."""

    n: int
    split: float | None = None
    delta, gamma, theta, tau = DELTA, 2, "0.1", "0.01"

    def __str__(self) -> str:
        return f"f = {self.model.label}, n = {self.n}, δ = {self.delta}"

    @cached_property
    def samples(self) -> Array:
        return shifted_samples(self.model, self.n)

    @cached_property
    def steps(self) -> Array:
        start = LOCATION + self.eps_max * np.eye(self.d)[0].squeeze()
        found = estimators.local_mle(self.samples, model=self.model, r=self.r, start=start, rng=2)
        return np.asarray(found)

    @cached_property
    def estimates(self) -> Array:
        tuning = {"delta": self.delta, "r": self.r, "split": self.split}
        return np.asarray(estimators.global_mle(self.samples, model=self.model, rng=2, **tuning))

    def error(self, estimates: Array, metric: Array | int = 1) -> float:
        misses = np.reshape(estimates - LOCATION, (_RUNS, -1))
        sizes = np.sqrt((np.dot(misses, metric) * misses).sum(axis=1))
        return float(np.quantile(sizes, 1 - float(self.delta)))

    eps_max = stated(symbols.eps_max, lambda x: x.r / 10)
    step_error = quantity(
        r"\mathrm{err}_1",
        f"{_SEEN} Algorithm 1 or 3 in the norm of M, from a start that is r/10 off",
        lambda x: x.error(x.steps, x.root_M**2),
    )
    step_deviation = quantity(
        r"\mathrm{dev}_1",
        "as step_error, but about the mean of the runs",
        lambda x: x.error(x.steps - x.steps.mean(axis=0) + LOCATION, x.root_M**2),
    )
    global_error = quantity(
        r"\mathrm{err}_2", f"{_SEEN} Algorithm 2 or 4", lambda x: x.error(x.estimates)
    )
    metric_error = quantity(
        r"\mathrm{err}_M",
        f"{_SEEN} Algorithm 4 in the norm of M",
        lambda x: x.error(x.estimates, x.root_M**2),
    )
    fisher_error = quantity(
        r"\mathrm{err}_I",
        f"{_SEEN} Algorithm 4 in the norm of I_R",
        lambda x: x.error(x.estimates, x.information),
    )
    mean_error = quantity(
        r"\mathrm{err}_\mu",
        f"{_SEEN} the filtered mean",
        lambda x: x.error(estimators.filtered_mean(x.samples, delta=x.delta) - x.model.mean()),
    )


def line_trials(model: bk.Law, n: int) -> LocationRuns:
    """The smoothing is a quarter of the radius that Theorem 1.1 names."""
    u = n / math.log(2 / float(DELTA))
    r = float(f"{0.26 * u ** (-1 / 8) * np.ptp(model.quantile([0.25, 0.75])):.3g}")
    one = np.eye(1)
    return LocationRuns(model, r * one, one, float(bk.fisher_information(model, r=r)) * one, n)


def _mixture(dim: int, weight: float, gap: float, narrow: float) -> LocationRuns:
    """Two spherical Gaussians, whose mean is far from 0, and a diagonal metric."""
    means = 5 + gap * np.outer([0, 1], np.eye(dim)[0])
    model = bk.GaussianMixture([1 - weight, weight], means, [1, narrow])
    r = 0.7 * math.sqrt(np.linalg.norm(model.covariance(), 2))
    root_M, information = np.diag(np.arange(1.0, dim + 1) ** -0.5), model.smoothed(r).fisher.matrix
    return LocationRuns(
        model, r * np.eye(dim), root_M, information, n=3000, split=1 / LocationRuns.gamma
    )


LINE_RUNS = Family(line_trials, model=bk.strategies.location_models(), n=[1000, 3000], draws=12)
SPACE_RUNS = Family(
    _mixture, dim=(2, 4), weight=(0.01, 0.9), gap=(0.0, 6.0), narrow=(0.01, 1.0), draws=8, steps=0
)

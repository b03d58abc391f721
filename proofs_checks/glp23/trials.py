"""Seeded runs of the library's location estimators, and the errors that they make."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

import estimators
from boundkit import strategies
from boundkit.arithmetic.caching import cached_property
from boundkit.arithmetic.floats import Array
from boundkit.laws.base import Law
from boundkit.laws.convert import law
from boundkit.laws.multivariate.gaussian_mixture import GaussianMixture
from boundkit.laws.smoothing.smoothed import smooth

from ..checks.instances import quantity
from ..checks.searching import Family
from .scores import Shifted

_RUNS = 80
LOCATION = 3.0
_SEEN = f"the 1 − δ quantile, over {_RUNS} runs, of the error of"


class Runs:
    """Samples of a model, shifted to a known location."""

    model: Any
    n: int
    delta = "0.1"

    @cached_property
    def samples(self) -> Array:
        draws: Array = self.model.sample((_RUNS, self.n), rng=1)
        return draws + LOCATION

    def error(self, estimates: Array, metric: Any = 1) -> float:
        misses = np.reshape(estimates - LOCATION, (_RUNS, -1))
        sizes = np.sqrt((np.dot(misses, metric) * misses).sum(axis=1))
        return float(np.quantile(sizes, 1 - float(self.delta)))

    def global_estimates(self, **options: Any) -> Any:
        return estimators.global_mle(
            self.samples, model=self.model, delta=self.delta, rng=2, **options
        )

    def local_estimates(self, **options: Any) -> Any:
        return estimators.local_mle(self.samples, model=self.model, rng=2, **options)


@dataclass(frozen=True)
class LineRuns(Runs):
    """Algorithms 1 and 2, smoothed by a quarter of the radius that Theorem 1.1 names."""

    model: Law
    n: int

    def __str__(self) -> str:
        return f"f = {self.model.label}, n = {self.n}, δ = {self.delta}"

    def _radius(self) -> float:
        u = self.n / math.log(2 / float(self.delta))
        return float(f"{0.26 * u ** (-1 / 8) * self.iqr:.3g}")

    iqr = quantity(
        r"\mathrm{IQR}", "the interquartile range", lambda x: np.ptp(x.model.quantile([0.25, 0.75]))
    )
    r = quantity("r", "the smoothing radius", _radius)
    fisher = quantity(
        "I_r", "the smoothed Fisher information", lambda x: smooth(x.model, x.r).fisher
    )
    eps_max = quantity(r"\varepsilon", "the error of the start", lambda x: x.r / 10)
    local_error = quantity(
        r"\mathrm{err}_1",
        f"{_SEEN} Algorithm 1, from a start that is r/10 off",
        lambda x: x.error(x.local_estimates(r=x.r, start=LOCATION + x.eps_max)),
    )
    global_error = quantity(
        r"\mathrm{err}_2", f"{_SEEN} Algorithm 2", lambda x: x.error(x.global_estimates(r=x.r))
    )


@dataclass(frozen=True)
class SpaceRuns(Runs):
    """Algorithms 3 and 4 on a Gaussian mixture, with R = r² Id and a diagonal metric."""

    model: GaussianMixture
    n: int = 3000
    gamma, theta = 2, "0.1"

    @cached_property
    def metric(self) -> Array:
        return np.diag(1 / np.arange(1.0, self.d + 1))

    @cached_property
    def inverse(self) -> Array:
        return self.model.smoothed(self.r).fisher.inverse

    @cached_property
    def T(self) -> Array:
        return self.metric**0.5 @ self.inverse @ self.metric**0.5

    @cached_property
    def C(self) -> Array:
        scale: Array = self.inverse @ self.metric**0.5 / self.r
        return scale

    @cached_property
    def steps(self) -> Any:
        return self.local_estimates(r=self.r, start=LOCATION + self.r / 10 * np.eye(self.d)[0])

    @cached_property
    def estimates(self) -> Any:
        return self.global_estimates(r=self.r, split=1 / self.gamma)

    d = quantity("d", "the dimension", lambda x: x.model.dim)
    r = quantity("r", "the smoothing radius", lambda x: 0.7 * x.cov_norm**0.5)
    tau = quantity(Shifted.tau.tex, Shifted.tau.meaning, lambda x: "0.01")
    kappa = quantity(Shifted.kappa.tex, Shifted.kappa.meaning, lambda x: x.inverse_norm / x.r**2)
    cov_trace = quantity(
        r"\operatorname{Tr}\Sigma", "the trace of Σ", lambda x: x.model.covariance().trace()
    )
    cov_norm = quantity(
        r"\|\Sigma\|", "the operator norm of Σ", lambda x: np.linalg.norm(x.model.covariance(), 2)
    )
    inverse_trace = quantity(
        r"\operatorname{Tr} I_R^{-1}", "the trace of I_R⁻¹", lambda x: x.inverse.trace()
    )
    inverse_norm = quantity(
        r"\|I_R^{-1}\|", "the norm of I_R⁻¹", lambda x: np.linalg.norm(x.inverse, 2)
    )
    t_trace = quantity(r"\operatorname{Tr} T", "the trace of T", lambda x: x.T.trace())
    t_norm = quantity(Shifted.t_norm.tex, Shifted.t_norm.meaning, lambda x: np.linalg.norm(x.T, 2))
    c_norm = quantity(r"\|C\|", "the operator norm of C", lambda x: np.linalg.norm(x.C, 2))
    c_frobenius = quantity(r"\|C\|_F", "the Frobenius norm of C", lambda x: np.linalg.norm(x.C))
    step_error = quantity(
        r"\mathrm{err}_3",
        f"{_SEEN} Algorithm 3 in the norm of M, from a start that is r/10 off",
        lambda x: x.error(x.steps, x.metric),
    )
    step_deviation = quantity(
        r"\mathrm{dev}_3",
        "as step_error, but about the mean of the runs",
        lambda x: x.error(x.steps - x.steps.mean(axis=0) + LOCATION, x.metric),
    )
    metric_error = quantity(
        r"\mathrm{err}_M",
        f"{_SEEN} Algorithm 4 in the norm of M",
        lambda x: x.error(x.estimates, x.metric),
    )
    euclidean_error = quantity(
        r"\mathrm{err}_4", f"{_SEEN} Algorithm 4", lambda x: x.error(x.estimates)
    )
    fisher_error = quantity(
        r"\mathrm{err}_I",
        f"{_SEEN} Algorithm 4 in the norm of I_R",
        lambda x: x.error(x.estimates, np.linalg.inv(x.inverse)),
    )
    mean_error = quantity(
        r"\mathrm{err}_\mu",
        f"{_SEEN} the filtered mean",
        lambda x: x.error(estimators.filtered_mean(x.samples, delta=x.delta) - x.model.mean()),
    )


def _mixture(dim: int, weight: float, gap: float, narrow: float) -> SpaceRuns:
    """Two spherical Gaussians, whose mean is far from 0."""
    means = 5 + gap * np.outer([0, 1], np.eye(dim)[0])
    return SpaceRuns(GaussianMixture([1 - weight, weight], means, [1, narrow]))


LINE_RUNS = Family(LineRuns, model=strategies.location_models(), n=[1000, 3000], draws=12)
SPACE_RUNS = Family(
    _mixture, dim=(2, 4), weight=(0.01, 0.9), gap=(0.0, 6.0), narrow=(0.01, 1.0), draws=8, steps=0
)
OFF_CENTRE = law("laplace(loc=5)")

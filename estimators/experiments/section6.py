"""The experiment of GLP23, Section 6: a Gaussian mixture with a rare, far and narrow component.

As there, each estimator starts from the centred sample mean and then uses all samples again. So
the experiment is not an instance of Theorem B.16, whose start must be independent.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundkit import GaussianMixture
from boundkit.numerics import Array, Seed, generator

from ..location.local_mle import newton_step_in_space as newton_step
from ..location.vector_means import block_means
from .runs import ErrorTable, Repetitions

DIM = 20
SMOOTHING = 0.1
NEWTON_STEPS = 10
SIZES = (10, 100, 1000, 10**4, 10**5)
ESTIMATORS = ("smoothed", "sample mean", "Newton")
_SAMPLES_AT_ONCE = 10**4


def model() -> GaussianMixture:
    """N(-e1, Id), N(e1, 9 Id) and N(10^4 e2, 10^-6 Id) in the ratio 1 : 1 : 10^-4."""
    e1, e2 = np.eye(DIM)[:2]
    return GaussianMixture([1, 1, 1e-4], [-e1, e1, 1e4 * e2], [1, 9, 1e-6])


@dataclass(frozen=True, eq=False, repr=False)
class Section6(ErrorTable):
    """For each of `ESTIMATORS`, sqrt(n) times its `errors`, of shape (sizes, runs).

    `limits` holds what each tends to: the root of the trace of I_R^-1, of Sigma and of I^-1.
    """

    sizes: tuple[int, ...]
    errors: dict[str, Array]
    limits: dict[str, float]

    @property
    def medians(self) -> dict[str, Array]:
        return {name: np.median(errors, axis=1) for name, errors in self.errors.items()}


def run(
    *,
    runs: int = 100,
    sizes: Sequence[int] = SIZES,
    rng: Seed = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> Section6:
    """Run every estimator `runs` times at each sample size. The true location is 0."""
    asked, f, rng = Repetitions(runs, sizes, progress), model(), generator(rng)
    smoothed, plain = f.smoothed(SMOOTHING), f.smoothed(0)
    scaled = []
    for n in asked.sizes:
        for shape in asked.batches(n, _SAMPLES_AT_ONCE):
            x = f.sample(shape, rng=rng)
            mean = newton = block_means(x, 1)[:, 0] - f.mean()
            for _ in range(NEWTON_STEPS):
                newton = newton_step(x, plain, newton, rng)
            estimates = [newton_step(x, smoothed, mean, rng), mean, newton]
            scaled.append(n**0.5 * np.linalg.norm(estimates, axis=-1))
    errors = np.hstack(scaled).reshape(len(ESTIMATORS), len(asked.sizes), asked.count)
    limits = [
        smoothed.fisher.root_trace_inverse,
        float(np.sqrt(f.covariance().trace())),
        plain.fisher.root_trace_inverse,
    ]
    figures = [*zip(asked.sizes, *np.median(errors, axis=2), strict=True), ("limit", *limits)]
    note = (
        f"GLP23, Section 6: sqrt(n) times the median error of {asked.count} runs in {DIM} "
        f"dimensions. The smoothed estimator takes one step with r = {SMOOTHING}; Newton takes "
        f"{NEWTON_STEPS} without smoothing. The limits are the roots of the traces of I_R^-1, "
        "Sigma and I^-1. Few samples seldom hold the far component, which hides it from the "
        "sample mean but for a shift of 0.5."
    )
    runs_of, limit_of = (dict[str, Any](zip(ESTIMATORS, x, strict=True)) for x in (errors, limits))
    return Section6(("n", *ESTIMATORS), figures, note, asked.sizes, runs_of, limit_of)

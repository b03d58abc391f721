"""The experiment of GLP23, Section 6: a Gaussian mixture with a rare, far and narrow component.

As there, each estimator starts from the centred sample mean and then uses all samples again. So
the experiment is not an instance of Theorem B.16, whose start must be independent.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, generator
from boundkit.arithmetic.inputs import count
from boundkit.errors import InputError
from boundkit.laws.multivariate.gaussian_mixture import GaussianMixture

from ..location.multivariate.local import newton_step
from ..location.multivariate.points import block_means

DIM = 20
SMOOTHING = 0.1
NEWTON_STEPS = 10
SIZES = (10, 100, 1000, 10**4, 10**5)
ESTIMATORS = ("smoothed", "sample mean", "Newton")
MAX_SIZE = 10**7
MAX_SAMPLES = 10**9
_SAMPLES_AT_ONCE = 10**4


def model() -> GaussianMixture:
    """N(-e1, Id), N(e1, 9 Id) and N(10^4 e2, 10^-6 Id) in the ratio 1 : 1 : 10^-4."""
    e1, e2 = np.eye(DIM)[:2]
    return GaussianMixture([1, 1, 1e-4], [-e1, e1, 1e4 * e2], [1, 9, 1e-6])


@dataclass(frozen=True, eq=False, repr=False)
class Section6:
    """For each of `ESTIMATORS`, sqrt(n) times its `errors`, of shape (sizes, runs).

    `limits` holds what each tends to: the root of the trace of I_R^-1, of Sigma and of I^-1.
    """

    sizes: tuple[int, ...]
    errors: dict[str, Array]
    limits: dict[str, float]

    @property
    def medians(self) -> dict[str, Array]:
        return {name: np.median(errors, axis=1) for name, errors in self.errors.items()}

    @property
    def header(self) -> tuple[str, ...]:
        return ("n", *ESTIMATORS)

    @property
    def rows(self) -> list[tuple[object, ...]]:
        table = zip((*self.sizes, "limit"), *self._columns(), strict=True)
        return [(n, *(float(f"{x:.3g}") for x in row)) for n, *row in table]

    def _columns(self) -> list[list[float]]:
        return [[*self.medians[name], self.limits[name]] for name in ESTIMATORS]

    @property
    def note(self) -> str:
        runs = self.errors["smoothed"].shape[1]
        return (
            f"GLP23, Section 6: sqrt(n) times the median error of {runs} runs in {DIM} dimensions. "
            f"The smoothed estimator takes one step with r = {SMOOTHING}; Newton takes "
            f"{NEWTON_STEPS} without smoothing. The limits are the roots of the traces of I_R^-1, "
            "Sigma and I^-1. Few samples seldom hold the far component, which hides it from the "
            "sample mean but for a shift of 0.5."
        )

    def __repr__(self) -> str:
        return "\n".join("".join(f"{x!s:>13}" for x in row) for row in [self.header, *self.rows])


def run(
    *,
    runs: int = 100,
    sizes: Sequence[int] = SIZES,
    rng: Seed = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> Section6:
    """Run every estimator `runs` times at each sample size. The true location is 0."""
    runs, sizes = count(runs, "runs", most=10**6), [count(n, most=MAX_SIZE) for n in sizes]
    if not 0 < (total := runs * sum(sizes)) <= MAX_SAMPLES:
        raise InputError(f"the runs must draw from 1 to {MAX_SAMPLES:.0e} samples, not {total:.3g}")
    f, rng = model(), generator(rng)
    smoothed, plain = f.smoothed(SMOOTHING), f.smoothed(0)
    errors, done = np.empty((len(ESTIMATORS), len(sizes), runs)), 0
    for i, n in enumerate(sizes):
        batch = max(_SAMPLES_AT_ONCE // n, 1)
        for first in range(0, runs, batch):
            x = f.sample((min(batch, runs - first), n), rng=rng)
            mean = newton = block_means(x, 1)[:, 0] - f.mean()
            for _ in range(NEWTON_STEPS):
                newton = newton_step(x, plain, newton, rng)
            estimates = [newton_step(x, smoothed, mean, rng), mean, newton]
            errors[:, i, first : first + batch] = n**0.5 * np.linalg.norm(estimates, axis=-1)
            done += len(x) * n
            progress(done / total)
    limits = [
        smoothed.fisher.root_trace_inverse,
        float(np.sqrt(f.covariance().trace())),
        plain.fisher.root_trace_inverse,
    ]
    return Section6(
        tuple(sizes),
        dict(zip(ESTIMATORS, errors, strict=True)),
        dict(zip(ESTIMATORS, limits, strict=True)),
    )

"""GLP23's Gaussian with a sawtooth (Figures 1 and 2): fine teeth help only once n is large.

With few samples the start cannot tell one tooth from the next, so r must blur them, and the error
is that of a Gaussian. With many, r falls below their width and the error falls with I_r.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boundkit import fisher_information, law
from boundkit.numerics import Seed, generator

from ..location.global_mle import global_mle
from ..location.locate import location_plan
from .runs import ErrorTable, Repetitions

MODEL = "sawtooth(width=0.1, slope=4)"
DELTA = 0.05
SIZES = (100, 300, 1000, 3000, 10**4, 3 * 10**4, 10**5)
_SAMPLES_AT_ONCE = 10**6
_MEDIAN_OF_ABS_NORMAL = 0.6744897501960817


class Errors(NamedTuple):
    """One sample size. The last four entries are errors, times sqrt(n)."""

    n: int
    r: float
    fisher: float
    tuned: float
    schedule: float
    mean: float
    radius: float


@dataclass(frozen=True, eq=False, repr=False)
class SawtoothRuns(ErrorTable):
    """The `figures` are `Errors`. The limits are a Gaussian's median errors at I = 1 and at I_0."""

    gaussian_limit: float
    fisher_limit: float


def run(
    *,
    runs: int = 200,
    sizes: Sequence[int] = SIZES,
    rng: Seed = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> SawtoothRuns:
    """Run every estimator `runs` times at each sample size. The true location is 0."""
    asked, p, rng = Repetitions(runs, sizes, progress), law(MODEL), generator(rng)
    results, centre = [], float(p.mean())
    for n in asked.sizes:
        plan, errors = location_plan(p, n=n, delta=DELTA, method="smoothed"), []
        for shape in asked.batches(n, _SAMPLES_AT_ONCE):
            x = p.sample(shape, rng=rng)
            schedule = global_mle(x, model=p, delta=DELTA, rng=rng)
            # Fresh draws are in random order already.
            errors.append([plan.apply(x, rng), schedule, x.mean(axis=1) - centre])
        scaled = n**0.5 * np.append(
            np.median(np.abs(np.hstack(errors)), axis=1), float(plan.radius)
        )
        r = plan.tuning["r"]
        results.append(Errors(n, r, float(fisher_information(p, r=r)), *scaled.tolist()))
    limit = _MEDIAN_OF_ABS_NORMAL / float(fisher_information(p, r=1e-5)) ** 0.5
    header = ("n", "r", "I_r", "smoothed", "Algorithm 2", "sample mean", "proven radius")
    note = (
        f"{p}: sqrt(n) times the median error of {asked.count} runs. The smoothed estimator has "
        f"the r that minimises its proven radius at delta = {DELTA}; that radius is also scaled by "
        "sqrt(n). Algorithm 2 has the paper's schedule, whose r shrinks only as n^(-1/8). A "
        f"Gaussian would give {_MEDIAN_OF_ABS_NORMAL:.3g}, and the Cramér-Rao limit is {limit:.3g}."
    )
    return SawtoothRuns(header, results, note, _MEDIAN_OF_ABS_NORMAL, limit)

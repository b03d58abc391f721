"""`check_tail`: is P(error > radius) <= delta for one law?"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ...errors import InputError, one_of, quoted
from ...numerics.floats import Seed, nearest
from ...numerics.inputs import Number, count, exact, probability
from ..budget import Budget, Progress, root_seed
from ..calls import numpy_defaults
from ..workers import hire
from .experiment import Experiment
from .medians import MAX_GROUPS, Median, group_mean
from .sampler import Sampler
from .stages import METHODS, TailCheck, TailClaim
from .verdict import TailVerdict

DEFAULT_LEVEL = 1e-6
_MIN_LEVEL = 1e-100


@numpy_defaults
def check_tail(
    error: Callable[..., Any],
    p: object,
    *,
    n: Number,
    radius: Number,
    delta: Number,
    rng: Seed = 0,
    level: Number = DEFAULT_LEVEL,
    trials: Number | None = None,
    timeout: Number | None = None,
    symmetric: bool = False,
    groups: Number | None = None,
    centre: Number | None = None,
    statistic: Callable[..., Any] | None = None,
    method: str = "auto",
    stop_early: bool = True,
    detect: Number | None = None,
    workers: Number = 1,
    scheduler: object = None,
    progress: Progress | None = None,
) -> TailVerdict:
    """Test whether P(error > radius) <= delta, for samples of n independent draws from p.

    The status is "rejected", "confirmed" or "undecided", or "survived" under `detect`. The chance
    of a wrong "rejected" or "confirmed" is at most `level`, wherever the check stops.

    Parameters
    ----------
    error
        Maps samples of shape (trials, n) or (trials, n, d) to errors of shape (trials,), treating
        each trial by itself. If it has a parameter `rng`, it is given a generator.
    p
        A law, or any object whose `sample(size, rng=)` returns an array of shape `(*size, ...)`.
    trials, timeout
        The budget, in samples and in seconds. With neither it is 20 seconds. With `trials` alone,
        the verdict depends only on the arguments, whatever the machine's load or the workers.
    symmetric
        Declares that `error` ignores the order of the draws, which allows exact sums.
    groups, centre, statistic
        Declare that `error = |median of the groups' statistics - centre|`, with draw i in group
        i mod `groups` or with the groups of `numpy.array_split`. The defaults are the law's mean
        and the group's mean. With a `statistic`, `symmetric` is about that.
    method
        "auto", or one of "exact", "simulation", "splitting" and "importance".
    stop_early
        False spends the whole budget, for a better estimate.
    detect
        A claim that is not settled has "survived" if a tail of this many times delta could have
        been detected. That tail is at most a tenth of the way from delta to 1.
    workers, scheduler
        A number of processes, or a Dask scheduler's address or client.

    >>> def heads(x): return x.sum(axis=1)
    >>> verdict = check_tail(
    ...     heads, "bernoulli(p=0.5)", n=40, radius=38, delta=1e-11, symmetric=True, trials=1
    ... )
    >>> verdict.status, verdict.probability.text(4)
    ('rejected', '3.729e-11')
    """
    one_of(METHODS, method, "method")
    experiment = Experiment(error, Sampler.of(p), count(n))
    claim = TailClaim(
        experiment,
        double(radius, "radius"),
        probability(delta),
        bool(symmetric),
        declared_median(experiment, groups, centre, statistic, symmetric),
    )
    experiment.sampler.require_resolution()
    level, seed, detect = read_level(level), root_seed(rng), read_detect(detect)
    budget = Budget.read(trials, timeout, progress)
    with hire(workers, scheduler) as hired:
        return TailCheck(claim, level, seed, budget, hired, method, stop_early, detect).run()


def double(x: Number, name: str) -> float:
    """Read a number that is compared with errors, and so must be a double."""
    if getattr(x, "shape", None) == ():
        x = float(x)
    if math.isinf(found := float(nearest(exact(x, name)))):
        raise InputError(f"{name} is outside the range of a double: {quoted(x)}")
    return found


def read_level(level: Number) -> float:
    """Read the argument `level`."""
    if (value := probability(level, "level")) < _MIN_LEVEL:
        raise InputError(f"level is below the limit of {_MIN_LEVEL}: {quoted(level)}")
    return float(value)


def read_detect(detect: Number | None) -> float | None:
    """Read the argument `detect`."""
    if detect is None:
        return None
    if isinstance(detect, bool) or not (value := exact(detect, "detect")) > 1:
        raise InputError(f"detect is a multiple of delta above 1, such as 10, not {quoted(detect)}")
    return float(min(value, Fraction(10**300)))


def declared_median(
    experiment: Experiment,
    groups: Number | None,
    centre: Number | None,
    statistic: Callable[..., Any] | None = None,
    symmetric: bool = False,
) -> Median | None:
    """Read the arguments `groups`, `centre` and `statistic`."""
    if groups is None:
        if centre is not None or statistic is not None:
            raise InputError("centre and statistic describe a median of groups, so give groups too")
        return None
    if experiment.sampler.shape:
        raise InputError("a median of groups needs a one-dimensional law")
    if (groups := count(groups, "groups", most=MAX_GROUPS)) > experiment.n:
        raise InputError(f"{experiment.n} draws cannot fill {groups} groups")
    centre = double(experiment.sampler.mean() if centre is None else centre, "centre")
    return Median(experiment, groups, centre, statistic or group_mean, symmetric or not statistic)

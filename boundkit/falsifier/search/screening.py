"""A quick look at one case, to rank it. Nothing here is a test, so nothing here needs a level."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...errors import UnmetHypothesisError
from ..budget import stream
from ..calls import FunctionError
from ..tail import exact, rare, splitting
from ..tail.experiment import Experiment
from ..tail.probe import Habits, probe
from ..tail.simulation import simulate
from ..tail.stages import TailClaim
from .cases import Case
from .claim import Claim
from .errors import ErrorOf

EXACT, SIMULATED, RARE = "exact sums", "simulation", "rare-event runs"

_VALUES = 2 * 10**5  # drawn for one look
_CHEAP_VALUES = 3 * 10**6  # given to the estimator, where they need not be drawn
_MISSES = 40  # that plain simulation should expect, if it is to be enough
_IMPORTANCE_TRIALS = 256  # at least; 4 times that for several normals a draw
_SPLITTING_VALUES = 2 * 10**8  # the most that splitting may give to the estimator
_DEEPEST = 1e-100  # the tables of some laws end not far below this
_CAUTION = 2.0  # standard errors taken off an estimated tail


@dataclass(frozen=True)
class Screening:
    """`ratio` is about the error's 1 - delta quantile over the radius. Above 1, the claim fails."""

    method: str = ""
    ratio: float = 0.0
    suspect: bool = False  # whether it seems to fail by enough for a test to see
    skipped: str = ""  # why the claim says nothing about this case
    no_power: str = ""  # why the screening could not see as far as delta
    within_rounding: bool = False  # whether it fails, but by less than a search allows for rounding


def screen(claim: Claim, seed: int, deadline: float, case: Case) -> Screening:
    """Look at a case. The same seed for all cases keeps the ratio nearly smooth."""
    try:
        tail, rng = claim.at(case.law.make(), *case.pair()), stream(seed)
        habits = probe(tail.experiment, rng)
        quantile, method = _quantiles(tail, rng, deadline)
    except UnmetHypothesisError as error:
        return Screening(skipped=str(error))
    except FunctionError as error:
        raise FunctionError(f"{error} (at {case})") from error.__cause__
    delta, radius = float(tail.delta), tail.radius
    reached = quantile(delta)
    ratio = reached / radius if radius else math.inf if reached > 0 else 0.0
    excess = 1.001 if method == EXACT else 2  # the least tail, over delta, that a test would see
    suspect = quantile(min(excess * delta, (1 + delta) / 2)) > radius
    no_power = _no_power(tail.experiment, delta, habits) if method == RARE else ""
    # Where the draws are a few atoms, an error this small is taken to be rounding.
    excused = tail.slack / 10 if tail.experiment.sampler.atoms else 0
    claimed = max(radius - tail.slack, 0)
    hidden = tail.slack > radius / 10 and 1.1 * claimed + excused < reached <= radius
    hidden = hidden or (reached <= radius and _hides_in_allowance(tail, rng, deadline))
    return Screening(
        method, ratio, suspect, no_power=habits.flaw or no_power, within_rounding=hidden
    )


def _hides_in_allowance(tail: TailClaim, rng: np.random.Generator, deadline: float) -> bool:
    """Whether a claim whose radius varies would fail but for what is added to that for rounding."""
    experiment, error = tail.experiment, tail.experiment.error
    if not isinstance(error, ErrorOf) or not error.allowance:
        return False
    allowance = error.allowance / 10 if experiment.sampler.atoms else 0
    strict = replace(experiment, error=replace(error, allowance=allowance))
    loosely, strictly = (simulate(x, 4, stream(0)).errors for x in (experiment, strict))
    if (strictly <= 1.1 * loosely).all():
        return False
    quantile, _ = _quantiles(replace(tail, experiment=strict), rng, deadline)
    return quantile(float(tail.delta)) > 1.1 * tail.radius


def _no_power(experiment: Experiment, delta: float, habits: Habits) -> str:
    """Why rare-event runs cannot be trusted to find a failure, if they cannot."""
    if habits.draws:
        limit = "steer the estimator's own random draws"
    elif experiment.sampler.latent is None or experiment.doubt > delta:
        limit = "reach one extreme draw of this kind of law"
    elif delta < _DEEPEST or not _splitting_plan(experiment, delta):
        limit = "reach this delta with samples of this size"
    else:
        return ""
    return (
        f"Rare-event methods cannot {limit}. About {25 / delta:.0e} trials would settle that "
        "case; a larger delta needs fewer."
    )


def _splitting_plan(experiment: Experiment, delta: float) -> tuple[int, float] | None:
    """The particles and the trials with which splitting gets down to delta, if it can."""
    levels = splitting.levels_down_to(delta)
    count = min(splitting.particle_count(experiment, levels, _CHEAP_VALUES / experiment.cost), 64)
    trials = _SPLITTING_VALUES / experiment.cost
    fits = experiment.values <= splitting.MAX_VALUES and count * splitting.MOVES * levels < trials
    return (count, trials) if fits else None


def _quantiles(
    tail: TailClaim, rng: np.random.Generator, deadline: float
) -> tuple[Callable[[float], float], str]:
    """A rough map from a tail probability to the error that has it, and how it was found."""
    experiment, median, delta = tail.experiment, tail.median, float(tail.delta)
    if median:
        median.check(rng)
        if listed := median.outcomes(tail.delta, rng, deadline, _CHEAP_VALUES):
            return partial(median.quantile, [each.weighted() for each in listed]), EXACT
        trials = math.ceil(_MISSES / 4 / max(median.group_chance(delta), 1e-300))
        if trials <= _trials(median.parts[0][0], _CHEAP_VALUES):
            groups = [
                simulate(one, max(trials, _trials(one, _VALUES)), rng, deadline)
                for one, _ in median.parts
            ]
            return partial(median.quantile, groups, caution=_CAUTION), SIMULATED
    elif tail.symmetric and (
        found := exact.outcomes(experiment, tail.delta, rng, deadline, _CHEAP_VALUES)
    ):
        return found.weighted().quantile, EXACT
    if (trials := math.ceil(_MISSES / delta)) <= _trials(experiment, 4 * _VALUES):
        plain = simulate(experiment, max(trials, _trials(experiment, _VALUES)), rng, deadline)
        return partial(plain.quantile, caution=_CAUTION), SIMULATED
    trials, plan = _trials(experiment, _VALUES), _splitting_plan(experiment, delta)
    sampling = rare.importance(experiment, max(delta, rare.MIN_DELTA), trials)
    if sampling and plan:
        trials = max(trials, _IMPORTANCE_TRIALS * min(sampling.latent.width, 2) ** 2)
    sample = replace(sampling, trials=trials).run(rng, deadline) if sampling else None
    sample = sample or simulate(experiment, trials, rng, deadline)
    # The weights fall so steeply that a few trials carry any tail, and more caution would hide it.
    routes = [partial(sample.quantile, caution=1)]
    if plan:
        aim = splitting.Aim(math.inf, delta, max(delta, rare.MIN_DELTA), plan[1], deadline)
        pilot = splitting.pilot(experiment, aim, plan[0], rng)
        routes.append(partial(pilot.weighted.quantile, caution=_CAUTION))
    return lambda chance: max(route(chance) for route in routes), RARE


def _trials(experiment: Experiment, values: float) -> int:
    return int(min(max(values // experiment.cost, 16), 20_000))

"""A quick look at one case, to rank it. Nothing here is a test, so nothing here needs a level."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...errors import UnmetHypothesisError
from ..budget import stream
from ..calls import FunctionError
from ..tail import exact, rare, splitting
from ..tail.experiment import Experiment
from ..tail.inquiry import Question
from ..tail.probe import Habits, probe
from ..tail.simulation import simulate
from .cases import Case
from .claim import Claim

RARE = "rare-event runs"

_VALUES = 2 * 10**5  # drawn for one look
_CHEAP_VALUES = 3 * 10**6  # given to the estimator, where they need not be drawn
_MISSES = 40  # that plain simulation should expect, if it is to be enough
_JUMPS = 256  # the fewest trials of importance sampling; 4 times that for several normals a draw
_CLIMB_VALUES = 2 * 10**8  # the most that splitting may give to the estimator
_DEEPEST = 1e-100  # the tables of some laws end not far below this
_CAUTION = 2.0


@dataclass(frozen=True)
class Look:
    """`ratio` is about the error's 1 - delta quantile over the radius. Above 1, the claim fails."""

    case: Case
    kind: str = ""
    ratio: float = 0.0
    suspect: bool = False  # whether it seems to fail by enough for a test to see
    skipped: str = ""  # why the claim says nothing about this case
    blind: str = ""  # why the look could not see as far as delta
    blurred: bool = False  # whether it fails, but by less than what a search allows for rounding


@dataclass(frozen=True)
class Screen:
    """A task that looks at a case. The same randomness for all keeps the ratio nearly smooth."""

    claim: Claim
    seed: int
    deadline: float = math.inf

    def question(self, case: Case) -> Question:
        return self.claim.question(case.law.make(), *case.pair())

    def __call__(self, case: Case) -> Look:
        try:
            question = self.question(case)
            rng = stream(self.seed)
            habits = probe(question.experiment, rng)
            quantile, kind = _quantiles(question, rng, self.deadline)
        except UnmetHypothesisError as error:
            return Look(case, skipped=str(error))
        except FunctionError as error:
            raise FunctionError(f"{error} (at {case})") from error.__cause__
        delta, radius = float(question.delta), question.radius
        reached = quantile(delta)
        ratio = reached / radius if radius else math.inf if reached > 0 else 0.0
        margin = 1.001 if kind == "exact sums" else 2
        suspect = quantile(min(margin * delta, (1 + delta) / 2)) > radius
        blind = _blind(question.experiment, delta, habits) if kind == RARE else ""
        # Where the draws are a few atoms, an error this small is taken to be rounding.
        excused = question.slack / 10 if question.experiment.source.atoms else 0
        claimed = max(radius - question.slack, 0)
        blurred = question.slack > radius / 10 and 1.1 * claimed + excused < reached <= radius
        return Look(case, kind, ratio, suspect, blind=habits.flaw or blind, blurred=blurred)


def _blind(experiment: Experiment, delta: float, habits: Habits) -> str:
    """Why rare-event runs cannot be trusted to find a failure, if they cannot."""
    if habits.draws:
        limit = "steer the estimator's own random draws"
    elif experiment.source.latent is None:
        limit = "reach one extreme draw of this kind of law"
    elif delta < _DEEPEST or not _climb(experiment, delta):
        limit = "reach this delta with samples of this size"
    else:
        return ""
    return (
        f"Rare-event methods cannot {limit}. About {25 / delta:.0e} trials would settle that "
        "case; a larger delta needs fewer."
    )


def _climb(experiment: Experiment, delta: float) -> tuple[int, float] | None:
    """The particles and the trials with which splitting gets down to delta, if it can."""
    levels = splitting.levels_down_to(delta)
    count = min(splitting.particle_count(experiment, levels, _CHEAP_VALUES / experiment.values), 64)
    trials = _CLIMB_VALUES / experiment.values
    fits = experiment.values <= splitting.MAX_VALUES and count * splitting.MOVES * levels < trials
    return (count, trials) if fits else None


def _quantiles(
    question: Question, rng: np.random.Generator, deadline: float
) -> tuple[Callable[[float], float], str]:
    """A rough map from a tail probability to the error that has it, and how it was found."""
    experiment, median, delta = question.experiment, question.median, float(question.delta)
    cheaply: dict[str, Any] = {"rng": rng, "values": _CHEAP_VALUES, "deadline": deadline}
    if median:
        median.check(rng)
        if listed := median.outcomes(question.delta, **cheaply):
            return partial(median.quantile, [each.weighted() for each in listed]), "exact sums"
        trials = math.ceil(_MISSES / 4 / max(median.group_chance(delta), 1e-300))
        if trials <= _trials(median.parts[0][0], _CHEAP_VALUES):
            groups = [
                simulate(one, max(trials, _trials(one, _VALUES)), rng, deadline)
                for one, _ in median.parts
            ]
            return partial(median.quantile, groups, caution=_CAUTION), "simulation"
    elif question.symmetric and (
        found := exact.outcomes(experiment, delta=question.delta, **cheaply)
    ):
        return found.weighted().quantile, "exact sums"
    if (trials := math.ceil(_MISSES / delta)) <= _trials(experiment, 4 * _VALUES):
        plain = simulate(experiment, max(trials, _trials(experiment, _VALUES)), rng, deadline)
        return partial(plain.quantile, caution=_CAUTION), "simulation"
    trials, plan = _trials(experiment, _VALUES), _climb(experiment, delta)
    jumps = rare.importance(experiment, max(delta, rare.MIN_DELTA), trials)
    if jumps and plan:
        trials = max(trials, _JUMPS * min(jumps.latent.width, 2) ** 2)
    sample = replace(jumps, trials=trials).run(rng, deadline) if jumps else None
    sample = sample or simulate(experiment, trials, rng, deadline)
    # The weights fall so steeply that a few trials carry any tail, and more caution would hide it.
    routes = [partial(sample.quantile, caution=1)]
    if plan:
        climb = splitting.pilot(
            experiment,
            radius=math.inf,
            floor=max(delta, rare.MIN_DELTA),
            count=plan[0],
            trials=plan[1],
            deadline=deadline,
            rng=rng,
        )
        routes.append(partial(climb.weighted.quantile, caution=_CAUTION))
    return lambda chance: max(route(chance) for route in routes), RARE


def _trials(experiment: Experiment, values: float) -> int:
    return int(min(max(values // experiment.values, 16), 20_000))

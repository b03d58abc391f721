"""A quick look at one case, to rank it. Nothing here is a test, so nothing here needs a level."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..errors import UnmetHypothesisError
from . import exact, rare, splitting
from .budget import stream
from .calls import FunctionError
from .cases import Case
from .claim import Claim
from .experiment import Experiment, Weighted
from .inquiry import Question
from .source import Source

_VALUES = 2 * 10**5  # drawn for one look
_CHEAP_VALUES = 3 * 10**6  # given to the estimator, where they need not be drawn
_MISSES = 40  # that plain simulation should expect, if it is to be enough
_CAUTION = 2.0


@dataclass(frozen=True)
class Look:
    """`ratio` is about the error's 1 - delta quantile over the radius. Above 1, the claim fails."""

    case: Case
    kind: str = ""
    ratio: float = 0.0
    suspect: bool = False  # whether it seems to fail by enough for a test to see
    skipped: str = ""  # why the claim says nothing about this case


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
            quantile, kind = _quantiles(question, stream(self.seed), self.deadline)
        except UnmetHypothesisError as error:
            return Look(case, skipped=str(error))
        except FunctionError as error:
            (n, delta), law = case.pair(), Source.of(case.law.make()).label
            where = f"at {law}, n = {n}, delta = {delta}"
            raise FunctionError(f"{error} ({where})") from error.__cause__
        delta, radius = float(question.delta), question.radius
        reached = quantile(delta)
        ratio = reached / radius if radius else math.inf if reached > 0 else 0.0
        margin = 1.001 if kind == "exact sums" else 2
        return Look(case, kind, ratio, quantile(min(margin * delta, (1 + delta) / 2)) > radius)


def simulate(
    experiment: Experiment, trials: int, rng: np.random.Generator, deadline: float = math.inf
) -> Weighted:
    """The errors of some plain trials: fewer than asked for, if the time runs out."""
    sizes = experiment.batches(trials, deadline)
    errors = np.concatenate([experiment.errors(experiment.draw(size, rng), rng) for size in sizes])
    return Weighted(errors, np.full(len(errors), 1 / len(errors)), len(errors))


def _quantiles(
    question: Question, rng: np.random.Generator, deadline: float
) -> tuple[Callable[[float], float], str]:
    """A rough map from a tail probability to the error that has it, and how it was found."""
    experiment, median, delta = question.experiment, question.median, float(question.delta)
    cheaply: dict[str, Any] = {"rng": rng, "values": _CHEAP_VALUES, "deadline": deadline}
    experiment.probe(rng)
    if median:
        median.check(rng)
        if listed := median.outcomes(question.delta, **cheaply):
            return partial(median.quantile, [each.weighted() for each in listed]), "exact sums"
        groups = [simulate(one, _trials(one, _VALUES), rng, deadline) for one, _ in median.parts]
        return partial(median.quantile, groups, caution=_CAUTION), "simulation"
    if question.symmetric and (
        found := exact.outcomes(experiment, delta=question.delta, **cheaply)
    ):
        return found.weighted().quantile, "exact sums"
    if (trials := math.ceil(_MISSES / delta)) <= _trials(experiment, 4 * _VALUES):
        plain = simulate(experiment, max(trials, _trials(experiment, _VALUES)), rng, deadline)
        return partial(plain.quantile, caution=_CAUTION), "simulation"
    trials = _trials(experiment, _VALUES)
    jumps = rare.importance(experiment, max(delta, rare.MIN_DELTA), trials)
    sample = replace(jumps, trials=trials).run(rng, deadline) if jumps else None
    sample = sample or simulate(experiment, trials, rng, deadline)
    routes = [partial(sample.quantile, caution=_CAUTION)]
    if experiment.values <= splitting.MAX_VALUES:
        allowed = _CHEAP_VALUES / experiment.values
        count = splitting.particle_count(experiment, splitting.levels_down_to(delta), allowed)
        climb = splitting.pilot(
            experiment,
            radius=math.inf,
            floor=max(delta, rare.MIN_DELTA),
            count=min(count, 64),
            trials=allowed,
            deadline=deadline,
            rng=rng,
        )
        routes.append(partial(climb.weighted.quantile, caution=_CAUTION))
    return lambda chance: max(route(chance) for route in routes), "rare-event runs"


def _trials(experiment: Experiment, values: float) -> int:
    return int(min(max(values // experiment.values, 16), 20_000))

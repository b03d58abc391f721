"""One check of one tail: the methods in turn, from the surest to the most far-reaching."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ...arithmetic import e_values
from ...arithmetic.caching import cached_property
from ...arithmetic.floats import Array, log_of
from ...errors import InputError
from ...precision import workprec
from ...verdicts import Status
from ..budget import Budget, stream
from ..workers import Workers
from . import exact, findings, rare
from .experiment import Experiment
from .findings import Finding, GroupMisses, Misses, Runs
from .medians import Median
from .probe import probe
from .simulation import Counter, chunks
from .verdict import Interrupted, TailVerdict

METHODS = ("auto", "exact", "simulation", "splitting", "importance")

# Plans assume this speed and never a measured one, so that a seed fixes the plan.
_VALUES_PER_SECOND = 5e7
_GLANCE_VALUES = 2 * 10**6
_PLENTY_OF_MISSES = 10
_COMMON = 1e-4  # above this delta, plain simulation is as quick as any method
_DEPTH = 1e-12  # how far below delta a pilot looks for the radius

_CHECKS, _GROUPS, _GLANCE, _PILOT, _RUNS, _REST = range(6)  # independent random streams


@dataclass(frozen=True)
class Question:
    """Is P(error > radius) <= delta? `symmetric` and `median` are the user's declarations."""

    experiment: Experiment
    radius: float
    delta: Fraction
    symmetric: bool = False
    median: Median | None = None
    slack: float = 0  # the part of the radius that a search has added for rounding

    @cached_property
    def clear(self) -> float:
        """Only errors above this count towards a rejection. Those just below may be ties."""
        return self.radius + self.experiment.rounding(self.radius)

    def count_misses(self, samples: Array, rng: np.random.Generator) -> Any:
        """The errors that surely, and that possibly, exceed the radius."""
        errors = self.experiment.errors(samples, rng)
        missed = errors[errors > self.radius]
        return np.array([np.count_nonzero(missed > self.clear), len(missed)])


class Inquiry:
    """The state of a check. `run` gives the verdict."""

    def __init__(
        self,
        question: Question,
        *,
        level: float,
        seed: int,
        budget: Budget,
        workers: Workers,
        method: str = "auto",
        stop_early: bool = True,
    ) -> None:
        self.question, self.experiment, self.delta = question, question.experiment, question.delta
        self.level, self.seed, self.budget, self.workers = level, seed, budget, workers
        self.method, self.stop_early = method, stop_early
        # Each test that may run gets an equal share of the level.
        self.share = level / ((3 if question.median else 2) if method == "auto" else 1)
        self.plain = Misses(self.delta, self.share)
        self.groups: GroupMisses | None = None
        self.runs: Runs | None = None
        self.computed: Finding | None = None
        self.remark = ""

    def run(self) -> TailVerdict:
        try:
            self._investigate()
        except KeyboardInterrupt:
            raise Interrupted(self.verdict()) from None
        return self.verdict()

    def _investigate(self) -> None:
        rng, median = stream(self.seed, _CHECKS), self.question.median
        if flaw := probe(self.experiment, rng).flaw:
            self.computed = replace(self.plain.finding(), needed=None, reason=flaw)
            return
        if median:
            median.check(rng)
        if self.method in ("auto", "exact"):
            self.computed = self._compute(rng)
            if self.computed is None and self.method == "exact":
                raise InputError(
                    "an exact sum needs symmetric=True or groups=, a law with only a few atoms, "
                    "a function without a parameter rng, and the time to list the atoms' counts"
                )
            # Simulation can only add something where an even number of groups leaves a gap.
            if self.computed and (self.method == "exact" or not median or self._decided()):
                return
        if self.method == "simulation":
            self._simulate(_REST, self.budget.left, self.workers)
        elif self.method != "auto":
            self._estimate(self._capacity(), self.budget.deadline, only=self.method)
        else:
            if median and not self.computed:
                self._simulate_groups(median)
            if not self._decided():
                self._sample()

    def _sample(self) -> None:
        """Plain simulation where it can settle the question, and a rare-event method elsewhere."""
        self._simulate(_GLANCE, min(self._capacity() / 8, self._trials(_GLANCE_VALUES)), Workers())
        if self._done():
            return
        can_confirm = e_values.can_confirm(self._capacity(), log_of(self.delta), self.share)
        if self.plain.misses < _PLENTY_OF_MISSES and not (can_confirm and self.delta >= _COMMON):
            part = 0.5 if can_confirm else 1
            informed = self._estimate(
                part * self._capacity(), self._deadline(part), brief=can_confirm
            )
            if self._decided() or (informed and not can_confirm):
                return
        self._simulate(_REST, self.budget.left, self.workers)

    def _trials(self, values: float) -> float:
        # Below some size, a trial costs more than its few values do.
        return values / max(self.experiment.values, 2)

    def _capacity(self) -> float:
        """About how many more trials the budget allows."""
        by_time = self._trials(min(self.budget.seconds, 1e9) * _VALUES_PER_SECOND)
        return min(self.budget.left, by_time)

    def _deadline(self, part: float) -> float:
        return self.budget.deadline - (1 - part) * min(self.budget.seconds, 1e9)

    def _compute(self, rng: np.random.Generator) -> Finding | None:
        question, median = self.question, self.question.median
        options: dict[str, Any] = {"rng": rng, "deadline": self._deadline(0.5)}
        if median and median.symmetric and (listed := median.outcomes(self.delta, **options)):
            with exact.precision(listed, self.delta):
                limits = median.exact_limits(listed, question.radius)
                finding = findings.enclosed(
                    *limits, self.delta, "an exact sum and the binomial law"
                )
            if finding.status == Status.UNDECIDED:
                reason = "The groups' law does not fix which side of the radius the median falls."
                return replace(finding, reason=reason)
            return finding
        if median or not question.symmetric:
            return None
        found = exact.outcomes(self.experiment, delta=self.delta, **options)
        return findings.summed(found, question.radius, self.delta, rng) if found else None

    def _count(
        self, counts: Misses | GroupMisses, counter: Counter, trials: float, workers: Workers
    ) -> None:
        with workers.map(counter, chunks(self.experiment, trials)) as results:
            for tally, done, whole in results:
                counts.add(tally, done)
                self.budget.spend(done)
                if not whole or (self.stop_early and counts.settled()):
                    break

    def _simulate(self, key: int, trials: float, workers: Workers) -> None:
        tally, deadline = self.question.count_misses, self.budget.deadline
        counter = Counter(self.experiment, tally, (self.seed, key), deadline)
        self._count(self.plain, counter, trials, workers)

    def _simulate_groups(self, median: Median) -> None:
        tally = partial(median.tally, self.question.radius)
        counter = Counter(self.experiment, tally, (self.seed, _GROUPS), self._deadline(0.5))
        self.groups = GroupMisses(median, self.delta, self.share)
        self._count(self.groups, counter, self.budget.left / 2, self.workers)

    def _estimate(
        self, trials: float, deadline: float, *, only: str | None = None, brief: bool = False
    ) -> bool:
        """Use a rare-event method. Returns whether it shed any light."""
        radius, delta = self.question.clear, float(self.delta)
        if delta < rare.MIN_DELTA:
            if only:
                raise InputError(f"rare-event methods need delta >= {rare.MIN_DELTA}")
            delta = rare.MIN_DELTA
        choice = rare.choose(
            self.experiment,
            radius=radius,
            delta=delta,
            floor=max(delta * _DEPTH, rare.MIN_DELTA) if self.stop_early else rare.MIN_DELTA,
            only=only,
            trials=trials,
            deadline=deadline,
            rng=stream(self.seed, _PILOT),
        )
        self.budget.spend(choice.trials)
        if choice.method is None or not (only or choice.saw_miss):
            if only:
                raise InputError(f"method={only!r} cannot be used with this law, n and budget")
            if far := choice.depth < delta / 1000:
                self.remark = (
                    f"Splitting met no miss down to a chance of about {choice.depth:.0e}. "
                )
            return far
        # Below MIN_DELTA the runs are tested against it, which is the weaker claim.
        self.runs = runs = Runs(
            choice.method.name, max(self.delta, Fraction(rare.MIN_DELTA)), self.share
        )
        left = min(self.budget.left, self.budget.trials / 2 if brief else math.inf)
        indices = (
            itertools.count() if math.isinf(left) else range(int(left // choice.method.trials))
        )
        runner = rare.Runner(choice.method, radius, (self.seed, _RUNS), deadline)
        with self.workers.map(runner, indices) as results:
            for result in results:
                if result is None:
                    break
                runs.add(*result)
                self.budget.spend(result[1])
                if self.stop_early and (runs.status() == Status.REJECTED or _settled(runs, brief)):
                    break
        return bool(runs.estimates)

    def _findings(self) -> list[Finding]:
        """What each method that has run says, the most informative first."""
        found = [self.computed] if self.computed else []
        if self.groups and self.groups.trials:
            found.append(self.groups.finding())
        plain = self.plain.finding()
        if self.runs and self.runs.estimates:
            estimated = self.runs.finding(self.plain)
            mean, spread = self.runs.mean()
            counted = self.plain.misses > (mean / spread) ** 2 if mean and spread else not mean
            return found + ([plain, estimated] if counted else [estimated, plain])
        return [*found, replace(plain, reason=plain.reason and self.remark + plain.reason)]

    def _decided(self) -> bool:
        return bool(
            self.plain.settled()
            or (self.groups and self.groups.trials and self.groups.settled())
            or (self.runs and self.runs.status() == Status.REJECTED)
            or (self.computed and self.computed.status != Status.UNDECIDED)
        )

    def _done(self) -> bool:
        return self.budget.left < 1 or (self.stop_early and self._decided())

    def verdict(self) -> TailVerdict:
        """The verdict on the evidence so far."""
        with workprec(findings.BITS):
            found = self._findings()
        best = next((each for each in found if each.status != Status.UNDECIDED), found[0])
        return TailVerdict(
            **vars(best),
            law=self.experiment.source.label,
            n=self.experiment.n,
            radius=self.question.radius,
            delta=self.delta,
            level=self.level,
            seed=self.seed,
            trials=self.budget.spent,
            seconds=self.budget.elapsed,
        )


def _settled(runs: Runs, brief: bool) -> bool:
    """Whether the estimate is so clearly below delta that more runs would change nothing."""
    mean, spread = runs.mean()
    far = mean < runs.delta / 1000
    enough = len(runs.estimates) >= (4 if far else 16)
    return enough and mean + 5 * spread < runs.delta and (brief or far or spread < 0.05 * mean)

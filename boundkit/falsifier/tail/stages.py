"""One check of one tail: the methods in turn, from the surest to the most far-reaching."""

import itertools
import math
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from functools import partial

import numpy as np

from ...errors import InputError
from ...numerics import e_values
from ...numerics.caching import cached_property
from ...numerics.floats import Array, log_of
from ...precision import workprec
from ...verdicts import Status
from ..budget import Budget, stream
from ..workers import Workers
from . import exact, rare
from .experiment import Counts, Experiment
from .medians import GroupMissCount, Median
from .probe import Habits, probe
from .simulation import MissCount, chunks, simulate, tally_chunk
from .splitting import Aim
from .verdict import BITS, Conclusion, Interrupted, TailVerdict, estimated

METHODS = ("auto", "exact", "simulation", "splitting", "importance")

# Plans assume this speed and never a measured one, so that a seed fixes the plan.
_VALUES_PER_SECOND = 5e7
_FOR_EVER = 1e9  # seconds; it stands for no timeout, so that a part of it is a number
_FIRST_VALUES = 2 * 10**6  # drawn in a first, brief simulation
_PLENTY_OF_MISSES = 10
_REPEATS = 2  # trials that are looked at, where all repeat
_COMMON = 1e-4  # above this delta, plain simulation is as quick as any method
_DEPTH = 1e-12  # how far below delta a pilot looks for the radius
_DEPTH_FOR_POWER = 1e-4  # the same, where a power is asked for and not an estimate
_WIDEST_GAP = Fraction(1, 10)  # `detect` allows no tail past this share of the way from delta to 1

_SURVIVED = "That is the power asked for. The claim is not confirmed."

_CHECKS, _GROUPS, _FIRST, _PILOT, _RUNS, _REST = range(6)  # independent random streams


@dataclass(frozen=True)
class TailClaim:
    """P(error > radius) <= delta. `symmetric` and `median` are the user's declarations."""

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

    def count_misses(self, samples: Array, rng: np.random.Generator) -> Counts:
        """The errors that surely, and that possibly, exceed the radius."""
        errors = self.experiment.errors(samples, rng)
        missed = errors[errors > self.radius]
        return np.array([np.count_nonzero(missed > self.clear), len(missed)])


@dataclass
class TailCheck:
    """The evidence that each method has gathered on a claim. It gives a verdict at any time."""

    claim: TailClaim
    level: float
    seed: int
    budget: Budget
    workers: Workers
    method: str = "auto"
    stop_early: bool = True
    detect: float | None = None  # the multiple of delta that it should be able to detect
    habits: Habits = field(default_factory=Habits)
    computed: Conclusion | None = None
    groups: GroupMissCount | None = None
    runs: rare.RareEstimates | None = None
    remark: str = ""
    finished: bool = False

    def __post_init__(self) -> None:
        self.experiment, self.delta = self.claim.experiment, self.claim.delta
        # Each test that may run gets an equal share of the level.
        tests = 1 if self.method != "auto" else 3 if self.claim.median else 2
        self.share = self.level / tests
        self.plain = MissCount(self.delta, self.share)
        if self.detect:  # Any check can detect a tail near 1, so that would ask for nothing.
            self.detect = float(min(Fraction(self.detect), 1 + _WIDEST_GAP * (1 / self.delta - 1)))

    def run(self) -> TailVerdict:
        """The verdict. After Ctrl-C, `Interrupted` carries the one on the evidence so far."""
        try:
            self._gather()
        except KeyboardInterrupt:
            raise Interrupted(self._verdict()) from None
        self.finished = True
        return self._verdict()

    def _gather(self) -> None:
        """Try the methods in turn, until one decides or the budget ends."""
        rng, median = stream(self.seed, _CHECKS), self.claim.median
        if flaw := self._flaw(rng):
            # The trials repeat, so they test nothing. But a miss among them must not look like 0.
            missed = simulate(self.experiment, _REPEATS, rng).tail(self.claim.radius)
            found = estimated(Status.UNDECIDED, missed, 0, 0, 1, "simulation")
            self.computed = replace(found, reason=flaw)
            return
        if median:
            median.check(rng)
        if self.method in ("auto", "exact"):
            self.computed = self._sum_exactly(rng)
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
            self._run_rare(brief=False)
        else:
            if median and not self.computed:
                self.groups = GroupMissCount(median, self.delta, self.share)
                self._simulate(_GROUPS, self.budget.left / 2, self.workers)
            if not self._decided():
                self._sample()

    def _flaw(self, rng: np.random.Generator) -> str:
        self.habits = probe(self.experiment, rng)
        return self.habits.flaw

    @property
    def steers(self) -> bool:
        """Whether rare-event methods can move all the randomness of a trial."""
        return not self.habits.draws and self.experiment.sampler.latent is not None

    def _plan(self, aim: Aim, only: str | None, rng: np.random.Generator) -> rare.RarePlan:
        return rare.choose(self.experiment, aim, only, rng)

    def _sample(self) -> None:
        """Plain simulation where it can settle the claim, and a rare-event method elsewhere."""
        self._simulate(_FIRST, min(self._capacity() / 8, self._trials(_FIRST_VALUES)), Workers())
        if self.budget.left < 1 or (self.stop_early and self._decided()):
            return
        can_confirm, for_power = self._can_confirm(1), False
        if self.plain.misses < _PLENTY_OF_MISSES and not (can_confirm and self.delta >= _COMMON):
            for_power = self._run_rare(brief=can_confirm) and not can_confirm
            if self._decided():
                return
        # `detect` only adds work: plain trials make its power sure, where the budget allows that.
        if not for_power or (self.detect and (self._can_confirm(self.detect) or self._weak())):
            self._simulate(_REST, self.budget.left, self.workers, for_power=for_power)

    def _can_confirm(self, times: float) -> bool:
        """Whether the budget's plain trials can show that the tail is below `times` delta."""
        aim = log_of(self.delta) + math.log(times)
        return e_values.can_confirm(self._capacity(), aim, self.share)

    def _trials(self, values: float) -> float:
        # Below some size, a trial costs more than its few values do.
        return values / max(self.experiment.cost, 2)

    def _capacity(self) -> float:
        """About how many more trials the budget allows."""
        by_time = self._trials(min(self.budget.seconds, _FOR_EVER) * _VALUES_PER_SECOND)
        return min(self.budget.left, by_time)

    def _deadline(self, part: float) -> float:
        return self.budget.deadline - (1 - part) * min(self.budget.seconds, _FOR_EVER)

    def _sum_exactly(self, rng: np.random.Generator) -> Conclusion | None:
        median, radius, deadline = self.claim.median, self.claim.radius, self._deadline(0.5)
        if median:
            if median.symmetric and (listed := median.outcomes(self.delta, rng, deadline)):
                return median.summed(listed, radius, self.delta)
        elif self.claim.symmetric and (
            found := exact.outcomes(self.experiment, self.delta, rng, deadline)
        ):
            return exact.summed(found, radius, self.delta, rng)
        return None

    def _simulate(
        self, key: int, trials: float, workers: Workers, *, for_power: bool = False
    ) -> None:
        """Count the trials that miss, or else the groups that do, which may take half the time."""
        groups = self.groups if key == _GROUPS else None
        counts = groups or self.plain
        tally = (
            partial(groups.median.tally, self.claim.radius) if groups else self.claim.count_misses
        )
        deadline = self._deadline(0.5 if groups else 1)
        task = partial(tally_chunk, self.experiment, tally, (self.seed, key), deadline)
        with workers.map(task, chunks(self.experiment, trials)) as results:
            for total, done, whole in results:
                if done:
                    counts.add(total, done)
                self.budget.spend(done)
                enough = counts.settled() or (for_power and self._has_power())
                if not whole or (self.stop_early and enough):
                    break

    def _run_rare(self, *, brief: bool) -> bool:
        """Use a rare-event method, on half the budget if brief. Returns whether it shed light."""
        only, part = None if self.method == "auto" else self.method, 0.5 if brief else 1
        if only and float(self.delta) < rare.MIN_DELTA:
            raise InputError(f"rare-event methods need delta >= {rare.MIN_DELTA}")
        radius, deadline = self.claim.clear, self._deadline(part)
        delta = max(float(self.delta), rare.MIN_DELTA)
        depth = _DEPTH_FOR_POWER if self.detect else _DEPTH
        floor = max(delta * depth if self.stop_early else 0, rare.MIN_DELTA)
        aim = Aim(radius, delta, floor, part * self._capacity(), deadline)
        plan = self._plan(aim, only, stream(self.seed, _PILOT))
        self.budget.spend(plan.trials)
        if only and plan.method is None:
            raise InputError(f"method={only!r} cannot be used with this law, n and budget")
        if far := not plan.saw_miss and plan.depth < delta / rare.FAR_BELOW:
            self.remark = f"Splitting met no miss down to a chance of about {plan.depth:.0e}. "
        shows_power = self.steers and not brief and plan.depth < delta * rare.FAR_BELOW
        if plan.method is None or not (only or plan.saw_miss or shows_power):
            return far
        # Below MIN_DELTA the runs are tested against it, which is the weaker claim.
        tested = max(self.delta, Fraction(rare.MIN_DELTA))
        self.runs = runs = rare.RareEstimates(
            plan.method.name, radius, tested, self.share, self.experiment.doubt
        )
        left = min(self.budget.left, part * self.budget.trials)
        indices = itertools.count() if math.isinf(left) else range(int(left // plan.method.trials))
        streams = (stream(self.seed, _RUNS, index) for index in indices)
        with self.workers.map(partial(plan.method.run, deadline=deadline), streams) as results:
            for result in results:
                if result is None:
                    break
                runs.add(result)
                self.budget.spend(result.trials)
                if self.stop_early and self._runs_suffice(runs, brief=brief):
                    break
        return far or (plan.saw_miss and bool(runs.estimates))

    def _runs_suffice(self, runs: rare.RareEstimates, *, brief: bool) -> bool:
        if runs.status() == Status.REJECTED:
            return True
        below = runs.clearly_below(roughly=brief or bool(self.detect))
        if (
            below
            and self.detect
            and self.steers
            and (made := len(runs.estimates)) <= rare.KEPT_RUNS
        ):
            return made % (made // 8 + 1) == 0 and not self._weak()  # which is slow to tell
        return below

    def _weak(self) -> bool:
        """Whether the power that `detect` asks for is still lacking."""
        return not self.detect or self._detectable()[0] > self.detect

    def _has_power(self) -> bool:
        """Whether plain trials have the power asked for, and do not lean against the claim."""
        if not self.detect or self.plain.misses > self.delta * self.plain.trials:
            return False
        return self._multiple(self.plain.detectable()) <= self.detect

    def _detectable(self) -> tuple[float, float]:
        """The least multiple of delta that would have shown: at best, and surely."""
        limits = [self.plain.detectable()]
        if self.computed:
            refuted = self.computed.status == Status.REJECTED
            limits.append(0 if refuted else float(self.computed.upper))
        if self.groups and self.groups.trials:
            with workprec(BITS):
                limits.append(float(self.groups.limits()[1].upper()))
        best = sure = min(limits)
        if self.steers and self.runs and self.runs.estimates:
            # A plain miss that the runs do not account for shows a way that they overlook.
            seen = (self.plain.misses + self.plain.ties) / max(self.plain.trials, 1)
            overlooked = seen > self.runs.mean()[0] and self.runs.status() != Status.REJECTED
            best = sure if overlooked else min(sure, self.runs.detectable())
        return self._multiple(best), self._multiple(sure)

    def _multiple(self, tail: float) -> float:
        """A tail over delta, rounded up to two digits. It is infinite if no tail is that large."""
        if tail >= 1:
            return math.inf
        ratio = max(Fraction(tail) / self.delta, Fraction(1))
        return float(Context(2, ROUND_CEILING).divide(ratio.numerator, ratio.denominator))

    def _conclusions(self) -> list[Conclusion]:
        """What each method that has run says, the most informative first."""
        found = [self.computed] if self.computed else []
        if self.groups and self.groups.trials:
            found.append(self.groups.conclusion())
        plain = self.plain.conclusion()
        if self.runs and any(self.runs.estimates):
            estimated = self.runs.conclusion(self.plain)
            mean, spread = self.runs.mean()
            # The estimate is about as sharp as a plain count of (mean / spread)^2 misses.
            counted = spread > 0 and self.plain.misses > (mean / spread) ** 2
            return found + ([plain, estimated] if counted else [estimated, plain])
        return [*found, replace(plain, reason=plain.reason and self.remark + plain.reason)]

    def _decided(self) -> bool:
        return bool(
            self.plain.settled()
            or (self.groups and self.groups.settled())
            or (self.runs and self.runs.status() == Status.REJECTED)
            or (self.computed and self.computed.status != Status.UNDECIDED)
        )

    def _verdict(self) -> TailVerdict:
        """The verdict on the evidence so far."""
        with workprec(BITS):
            found = self._conclusions()
        best = next((each for each in found if each.status != Status.UNDECIDED), found[0])
        at_best, surely = (None, None) if best.status == Status.CONFIRMED else self._detectable()
        seems_false = float(best.probability) - 3 * best.standard_error > self.delta
        if self.finished and best.status == Status.UNDECIDED and not (seems_false or self._weak()):
            best = replace(best, status=Status.SURVIVED, reason=_SURVIVED)
        return TailVerdict(
            **vars(best),
            detectable=at_best,
            surely_detectable=surely,
            law=self.experiment.sampler.label,
            n=self.experiment.n,
            error=self.experiment.name,
            radius=self.claim.radius,
            delta=self.delta,
            level=self.level,
            seed=self.seed,
            trials=self.budget.spent,
            seconds=self.budget.elapsed,
        )

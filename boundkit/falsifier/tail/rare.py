"""The rare-event methods: pilot runs choose one and are discarded, and fresh runs are tested."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Protocol

import numpy as np

from ...numerics import e_values
from ...verdicts import Status
from . import splitting
from .experiment import Experiment, WeightedErrors
from .importance import Importance
from .simulation import MissCount
from .splitting import Aim, Splitting
from .verdict import Conclusion, estimated

# The Gaussian form is cut off where its tail underflows, so it says nothing near that size.
MIN_DELTA = 1e-250

_RUNS = 60  # that a budget should allow: a tail of twice delta takes about 30 to reject
_FEW_RUNS = 20  # that it should allow even where runs must be large
_IMPORTANCE_VALUES = 2**19
_TURNS = 128  # at being wild, for each normal, before "one draw is huge" is given up
_ENOUGH_HITS = 8  # effective ones, for importance sampling to be trusted
KEPT_RUNS = 64  # for an estimate of their power, which more would hardly change
_MARKS = (1, 4, 30, 1000)  # the tails, over delta, at which they are tried for it
FAR_BELOW = 1000  # a tail this many times below delta needs no closer look


class RareMethod(Protocol):
    """Each `run` is an unbiased estimate of the whole tail, from at most `trials` trials."""

    name: str

    @property
    def trials(self) -> int: ...

    def run(self, rng: np.random.Generator, deadline: float = ...) -> WeightedErrors | None: ...


@dataclass(frozen=True)
class RarePlan:
    """A frozen method, if any applies, and whether its pilot saw a miss.

    `depth` is about the least probability that splitting reached.
    """

    method: RareMethod | None
    saw_miss: bool
    depth: float
    trials: int


def importance(experiment: Experiment, delta: float, trials: float) -> Importance | None:
    """Importance sampling with runs of at most `trials`, if the law allows it."""
    if (latent := experiment.sampler.latent) is None:
        return None
    ample = min(max(_IMPORTANCE_VALUES // experiment.cost, 256), 2**14)
    return Importance(experiment, latent, delta, int(max(1, min(ample, trials))))


def choose(
    experiment: Experiment, aim: Aim, only: str | None, rng: np.random.Generator
) -> RarePlan:
    """Spend up to a third of the trials on pilots. `only` names a method to force it."""
    radius, delta, trials, deadline = aim.radius, aim.delta, aim.trials, aim.deadline
    sampling = None if only == "splitting" else importance(experiment, delta, trials / _RUNS)
    if only == "importance":
        return RarePlan(sampling, True, 1.0, 0)
    tried = sampling.run(rng, deadline) if sampling else None
    its_tail, spent = (tried.tail(radius), tried.trials) if tried else (0.0, 0)
    count = splitting.particle_count(experiment, splitting.levels_down_to(delta) + 8, trials / 8)
    if experiment.values > splitting.MAX_VALUES or count > trials / 4:
        return RarePlan(sampling, its_tail > 0, 1.0, spent)
    pilot = splitting.pilot(experiment, replace(aim, trials=trials / 4), count, rng)
    split_tail, spent = pilot.weighted.tail(radius), spent + pilot.weighted.trials
    if sampling and split_tail < delta and _effective_hits(tried, radius) < _ENOUGH_HITS:
        # Perhaps only one particular draw can cause a miss, so each must have its turns.
        turns = int(min(_TURNS * experiment.n * sampling.latent.width, trials / _FEW_RUNS))
        if turns > sampling.trials:
            sampling = replace(sampling, trials=turns)
            if tried := sampling.run(rng, deadline):
                its_tail, spent = max(its_tail, tried.tail(radius)), spent + tried.trials
    # Either method may overlook a way of missing, and then it reads low. So importance sampling
    # wins if it has many hits and reads nearly as high as splitting, or if it reads far higher.
    factor = 0.3 if _effective_hits(tried, radius) >= _ENOUGH_HITS else 30
    if its_tail > factor * (split_tail or (pilot.depth / FAR_BELOW if pilot.depth < delta else 0)):
        return RarePlan(sampling, True, pilot.depth, spent)
    # With no miss in sight, runs can only show their power, and for that delta is deep enough.
    kept = pilot.levels[: None if split_tail > 0 else math.ceil(splitting.levels_down_to(delta))]
    levels = len(kept)
    steady = min(
        int(splitting.steady_count(experiment, levels)),
        splitting.particle_count(experiment, levels, trials / _FEW_RUNS),
    )
    count = max(splitting.particle_count(experiment, levels, trials / _RUNS), steady)
    return RarePlan(Splitting(experiment, kept, count), split_tail > 0, pilot.depth, spent)


def _effective_hits(run: WeightedErrors | None, radius: float) -> float:
    weights = run.weights[run.errors > radius] if run else np.zeros(0)
    return 1 / float(np.sum((weights / weights.sum()) ** 2)) if weights.any() else 0.0


@dataclass
class RareEstimates:
    """Independent, unbiased estimates from a rare-event method. They can reject, never confirm.

    Their mean is within `doubt` of the tail at `radius`.
    """

    method: str
    radius: float
    delta: Fraction
    level: float
    doubt: float = 0.0
    estimates: list[float] = field(default_factory=list)
    kept: list[WeightedErrors] = field(default_factory=list)
    trials: int = 0

    def add(self, run: WeightedErrors) -> None:
        self.estimates.append(run.tail(self.radius))
        self.trials += run.trials
        if len(self.kept) < KEPT_RUNS:
            self.kept.append(run)

    @property
    def allowed(self) -> float:
        """The largest mean that a true claim can give."""
        return float(self.delta) + self.doubt

    def detectable(self) -> float:
        """About the least tail that they would have rejected, by trying them on smaller radii.

        Runs whose mean is m reject every delta below their lower limit, so they tell a tail from
        one that is m / limit times smaller. That counts only as far as they followed the error.
        """
        errors, weights = np.hstack([(run.errors, run.weights) for run in self.kept])
        pooled, least = WeightedErrors(errors, weights / len(self.kept), 0), math.inf
        marks = np.array([pooled.quantile(mark * self.allowed) for mark in _MARKS])
        radii = np.unique([marks, np.nextafter(marks, -math.inf)])
        for estimates in np.transpose([run.tails(radii) for run in self.kept]):
            if limit := e_values.estimate_limit(estimates, self.level):
                least = min(least, estimates.mean() * max(1, self.allowed / limit))
        if self.status() == Status.REJECTED or (mean := self.mean()[0]) <= self.allowed:
            return least
        # They see a violation and cannot reject it. It may be of a kind that few runs reach.
        limit = e_values.estimate_limit(self.estimates, self.level)
        return max(least, mean * self.allowed / limit) if limit else math.inf

    def status(self) -> Status:
        found = e_values.estimate_evidence(self.estimates, math.log(self.allowed))
        return Status.REJECTED if found >= -math.log(self.level) else Status.UNDECIDED

    def mean(self) -> tuple[float, float]:
        """The estimate and its standard error."""
        mean, runs = float(np.mean(self.estimates)), len(self.estimates)
        if runs == 1 or mean == 0:
            return mean, mean
        # Dividing first keeps the squares of tiny estimates from underflowing.
        return mean, mean * float(np.std(np.divide(self.estimates, mean), ddof=1)) / math.sqrt(runs)

    def clearly_below(self, *, roughly: bool) -> bool:
        """Whether more runs would change nothing. Unless `roughly`, the estimate must be sharp."""
        mean, spread = self.mean()
        far = mean < self.delta / FAR_BELOW
        enough = len(self.estimates) >= (4 if far else 16)
        sharp = spread < 0.05 * mean
        return enough and mean + 5 * spread < self.delta and (roughly or far or sharp)

    def conclusion(self, plain: MissCount) -> Conclusion:
        """The upper limit is that of plain simulation, as these estimates give none."""
        (mean, spread), (lower, upper) = self.mean(), plain.limits()
        lower = max(lower, e_values.estimate_limit(self.estimates, self.level) - self.doubt)
        found = estimated(self.status(), min(mean, 1), spread, lower, upper, self.method)
        if self.doubt > self.delta and found.status == Status.UNDECIDED:
            reason = f"The law's quantiles cannot be trusted in its last {self.doubt:.0e} of mass."
            return replace(found, reason=reason)
        if mean <= self.delta:
            needed, goal = MissCount(self.delta, self.level).to_settle(mean)
            return found.needing(needed, f"{goal}; an estimate alone never confirms")
        runs = e_values.runs_to_reject(self.estimates, math.log(self.allowed), self.level)
        needed = math.log10(runs * self.trials / len(self.estimates))
        return found.needing(needed, "trials would reject a tail of this size")

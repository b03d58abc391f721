"""What each method has found out so far about P(error > radius)."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from mpmath import mp

from ...arithmetic import e_values
from ...arithmetic.balls import ball
from ...arithmetic.floats import log_of
from ...precision import workprec
from ...value import Side, Value
from ...verdicts import Status
from . import exact
from .medians import Median

BITS = 96

_DIGITS = 3
_TIED = "Some errors equal the radius up to rounding; a slightly larger radius settles it."


@dataclass(frozen=True)
class Finding:
    """The fields of a `TailVerdict` that depend on the method."""

    status: Status
    probability: Value
    lower: Value
    upper: Value
    method: str
    needed: Value | None = None
    reason: str = ""


def _limit(x: Any, side: Side, *, certified: bool = False) -> Value:
    return Value.from_ball(arb(x), side=side, digits=_DIGITS, certified=certified)


def _status(lower: arb, upper: arb, delta: Fraction) -> Status:
    if lower > ball(delta):
        return Status.REJECTED
    return Status.CONFIRMED if upper <= ball(delta) else Status.UNDECIDED


def enclosed(lower: arb, upper: arb, delta: Fraction, method: str) -> Finding:
    """The finding of a computation that involves no chance."""
    low = _limit(lower.lower().max(0), "lower", certified=True)
    high = _limit(upper.upper().min(1), "upper", certified=True)
    probability = Value(max(low.lower, mp.zero), min(high.upper, mp.one), True, digits=12)
    return Finding(_status(lower, upper, delta), probability, low, high, method)


def summed(
    found: exact.Outcomes, radius: float, delta: Fraction, rng: np.random.Generator
) -> Finding:
    """The finding of an exact sum over the counts of each atom."""
    surely, possibly = found.misses(radius, rng)
    with exact.precision([found], delta):
        lower = found.mass(surely)
        upper = lower + found.mass(possibly & ~surely) + found.left_out()
        finding = enclosed(lower, upper, delta, "an exact sum")
    if finding.status != Status.UNDECIDED:
        return finding
    if (possibly & ~surely).any():
        return replace(finding, reason=_TIED)
    # Balls cannot show that a tail equals delta. The rows left out can only add to it.
    met = found.rational_mass(~surely)
    if met is not None and 1 - met <= delta:
        return replace(finding, status=Status.CONFIRMED)
    if met is not None and found.complete:
        return replace(finding, status=Status.REJECTED)
    return replace(finding, reason="The tail equals delta to more digits than can be told apart.")


def _estimated(
    status: Status,
    estimate: float,
    spread: float,
    limits: tuple[Any, Any],
    method: str,
    log10_needed: float,
    goal: str,
) -> Finding:
    probability = Value.from_estimate(estimate, spread, digits=_DIGITS)
    finding = Finding(
        status, probability, _limit(limits[0], "lower"), _limit(limits[1], "upper"), method
    )
    if status != Status.UNDECIDED:
        return finding
    if math.isinf(log10_needed):
        return replace(finding, reason="The tail is too close to delta for any budget to settle.")
    needed = Value.from_estimate(mp.power(10, log10_needed), 0, digits=2)
    return replace(finding, needed=needed, reason=f"About {needed} {goal}.")


def _goal(estimate: float, delta: Fraction) -> str:
    return f"plain trials would {'reject' if estimate > delta else 'confirm'} a tail of this size"


@dataclass
class Misses:
    """The running count of plain simulation. `ties` pass the radius by no more than rounding."""

    delta: Fraction
    level: float
    misses: int = 0
    ties: int = 0
    trials: int = 0

    def add(self, tally: Any, trials: int) -> None:
        if trials:
            surely, possibly = map(int, tally)
            self.misses, self.ties = self.misses + surely, self.ties + possibly - surely
            self.trials += trials

    def _shows(self, misses: int, *, above: bool) -> bool:
        if (misses > self.delta * self.trials) != above:
            return False
        log_odds = log_of(self.delta) - log_of(1 - self.delta)
        found = e_values.count_evidence(misses, self.trials, log_odds, above=above)
        return found >= -math.log(self.level)

    def status(self) -> Status:
        if self._shows(self.misses, above=True):
            return Status.REJECTED
        confirmed = self._shows(self.misses + self.ties, above=False)
        return Status.CONFIRMED if confirmed else Status.UNDECIDED

    def _tied(self) -> bool:
        """Whether the ties are shown to decide the claim, so that more trials cannot."""
        fails = self._shows(self.misses + self.ties, above=True)
        return fails and self._shows(self.misses, above=False)

    def settled(self) -> bool:
        return self.status() != Status.UNDECIDED or self._tied()

    def limits(self) -> tuple[float, float]:
        lower, upper = e_values.count_limits(self.misses, self.trials, self.level)
        if self.ties:
            _, upper = e_values.count_limits(self.misses + self.ties, self.trials, self.level)
        return lower, upper

    def finding(self) -> Finding:
        trials = max(self.trials, 1)
        p = self.misses / trials
        finding = _estimated(
            self.status(),
            p,
            math.sqrt(p * (1 - p) / trials),
            self.limits(),
            "simulation",
            e_values.trials_to_settle(p, log_of(self.delta), self.level),
            _goal(p, self.delta),
        )
        return replace(finding, needed=None, reason=_TIED) if self._tied() else finding


@dataclass
class GroupMisses:
    """The running counts of the groups of a declared median."""

    median: Median
    delta: Fraction
    level: float
    tallies: Any = 0
    trials: int = 0

    def add(self, tallies: Any, trials: int) -> None:
        self.tallies, self.trials = self.tallies + tallies, self.trials + trials

    def _limits(self, times: int = 1) -> tuple[arb, arb]:
        return self.median.limits(times * self.tallies, times * self.trials, self.level)

    def status(self, times: int = 1) -> Status:
        """The status now, or after `times` as many trials with the same rates."""
        with workprec(BITS):
            return _status(*self._limits(times), self.delta)

    def settled(self) -> bool:
        return self.status() != Status.UNDECIDED

    def finding(self) -> Finding:
        status, estimate = self.status(), self.median.estimate(self.tallies, self.trials)
        noise = np.sqrt(self.tallies * (1 - self.tallies / self.median.seen(self.trials)))
        spread = self.median.estimate(self.tallies + noise, self.trials) - estimate
        enough = (4**k for k in range(12) if self.status(4**k) != Status.UNDECIDED)
        return _estimated(
            status,
            estimate,
            abs(spread),
            self._limits(),
            "simulation of the groups and the binomial law",
            math.log10(self.trials * next(enough, math.inf)),
            "trials would settle it",
        )


@dataclass
class Runs:
    """Independent, unbiased estimates from a rare-event method. They can reject, never confirm."""

    method: str
    delta: Fraction
    level: float
    estimates: list[float] = field(default_factory=list)
    trials: int = 0

    def add(self, estimate: float, trials: int) -> None:
        self.estimates.append(estimate)
        self.trials += trials

    def status(self) -> Status:
        found = e_values.estimate_evidence(self.estimates, log_of(self.delta))
        return Status.REJECTED if found >= -math.log(self.level) else Status.UNDECIDED

    def mean(self) -> tuple[float, float]:
        """The estimate and its standard error."""
        mean, runs = float(np.mean(self.estimates)), len(self.estimates)
        if runs == 1 or mean == 0:
            return mean, mean
        # Dividing first keeps the squares of tiny estimates from underflowing.
        return mean, mean * float(np.std(np.divide(self.estimates, mean), ddof=1)) / math.sqrt(runs)

    def finding(self, plain: Misses) -> Finding:
        """The upper limit is that of plain simulation, as these estimates give none."""
        (mean, spread), log_delta = self.mean(), log_of(self.delta)
        lower, upper = plain.limits()
        lower = max(lower, e_values.estimate_limit(self.estimates, self.level))
        if mean > self.delta:
            runs = e_values.runs_to_reject(self.estimates, log_delta, self.level)
            needed = math.log10(runs * self.trials / len(self.estimates))
            goal = "trials would reject a tail of this size"
        else:
            needed = e_values.trials_to_settle(mean, log_delta, self.level)
            goal = f"{_goal(mean, self.delta)}; an estimate alone never confirms"
        limits = (lower, upper)
        return _estimated(self.status(), min(mean, 1), spread, limits, self.method, needed, goal)

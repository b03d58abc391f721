"""What a method concludes about one tail, and how the verdict reads."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Self

from flint import arb
from mpmath import mp

from ...io.documents.blocks import Block, Verbatim
from ...io.documents.results import Displayed
from ...numerics.balls import ball
from ...numerics.inputs import decimal_text
from ...value import Side, Value
from ...verdicts import Status, Verdict

BITS = 96
TIED = "Some errors equal the radius up to rounding; a slightly larger radius settles it."
_DIGITS = 3
_RELATIONS = {
    Status.REJECTED: "exceeds",
    Status.CONFIRMED: "is at most",
    Status.SURVIVED: "was not seen to exceed",
}


@dataclass(frozen=True)
class Conclusion:
    """What one method says about P(error > radius). `TailVerdict` describes the fields."""

    status: Status
    probability: Value
    lower: Value
    upper: Value
    method: str
    needed: Value | None = None
    reason: str = ""

    @property
    def standard_error(self) -> float:
        return float(self.probability.upper - self.probability.lower) / 2

    def needing(self, log10_trials: float, goal: str) -> Self:
        """If undecided, the same with about how many trials would reach a goal."""
        if self.status != Status.UNDECIDED:
            return self
        if math.isinf(log10_trials):
            return replace(self, reason="The tail is too close to delta for any budget to settle.")
        needed = Value.from_estimate(mp.power(10, log10_trials), 0, digits=2)
        return replace(self, needed=needed, reason=f"About {needed} {goal}.")


def _limit(x: arb | float, side: Side, *, certified: bool = False) -> Value:
    return Value.from_ball(arb(x), side=side, digits=_DIGITS, certified=certified)


def status_between(lower: arb, upper: arb, delta: Fraction) -> Status:
    """The status of a tail that lies between two limits."""
    if lower > ball(delta):
        return Status.REJECTED
    return Status.CONFIRMED if upper <= ball(delta) else Status.UNDECIDED


def enclosed(lower: arb, upper: arb, delta: Fraction, method: str) -> Conclusion:
    """The conclusion of a computation that involves no chance."""
    low = _limit(lower.lower().max(0), "lower", certified=True)
    high = _limit(upper.upper().min(1), "upper", certified=True)
    probability = Value(max(low.lower, mp.zero), min(high.upper, mp.one), True, digits=12)
    return Conclusion(status_between(lower, upper, delta), probability, low, high, method)


def estimated(
    status: Status, tail: float, spread: float, lower: arb | float, upper: arb | float, method: str
) -> Conclusion:
    """The conclusion of a test, with its estimate of the tail and that one's standard error."""
    probability = Value.from_estimate(tail, spread, digits=_DIGITS)
    return Conclusion(status, probability, _limit(lower, "lower"), _limit(upper, "upper"), method)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a check or a search. `verdict` holds what was known by then."""

    def __init__(self, verdict: Any) -> None:
        super().__init__(verdict)
        self.verdict = verdict


@dataclass(frozen=True, repr=False, kw_only=True)
class TailVerdict(Displayed, Verdict, Conclusion):
    """Whether P(error > radius) <= delta.

    `probability` is a certified enclosure after an exact sum. Otherwise it is an estimate, give
    or take one standard error. `lower` and `upper` are limits that are each wrong with chance at
    most `level`. If undecided, `needed` is about how many trials would settle the question.
    `error` names what was compared with the radius.

    Unless it is confirmed, `surely_detectable` is the multiple of delta above which a tail would
    have shown, except with chance `level`. `detectable` is that, or a smaller estimate from a
    rare-event method, which holds only for the ways of missing that the method reached.
    """

    law: str
    n: int
    error: str = "error"
    radius: float
    delta: Fraction
    level: float
    seed: int
    trials: int
    detectable: float | None = None
    surely_detectable: float | None = None
    seconds: float = field(default=0.0, compare=False)

    @property
    def estimate(self) -> str:
        """The probability as a short decimal."""
        if self.probability.certified:
            rough = self.probability.correct_digits == 0
            return (self.upper if rough else self.probability).text(6)
        return f"{float(self.probability):.3g}"

    def document(self) -> list[Block]:
        digits = 9 if self.error == "error" else 6  # which hides the allowance for rounding
        lines = [
            f"{self.status}: P({self.error} > {self.radius:.{digits}g}) "
            f"{_RELATIONS.get(self.status, 'may or may not exceed')} {decimal_text(self.delta, 9)}",
            *self._subject(),
        ]
        if not self.probability.certified:
            telling = 0 < self.standard_error < float(self.probability)
            spread = f" ± {self.standard_error:.2g}" if telling else ""
            lines += [
                f"  probability  about {self.estimate}{spread}, "
                f"within [{self.lower}, {self.upper}] at level {self.level:.3g}",
                f"  method       {self.method}, {self.trials:,} trials, seed {self.seed}",
            ]
        elif self.probability.correct_digits >= 3:
            lines.append(f"  probability  {self.estimate}, by {self.method}")
        else:
            lines.append(f"  probability  within [{self.lower}, {self.upper}], by {self.method}")
        return [Verbatim("\n".join(lines + self._remarks()))]

    def _subject(self) -> list[str]:
        return [f"  law          {self.law}, n = {self.n}"]

    def _remarks(self) -> list[str]:
        if self.status in (Status.REJECTED, Status.CONFIRMED):
            return []
        sure = f"any tail above {self.surely_detectable:g} delta"
        lines = [
            f"  detectable   {'no tail for sure' if self.surely_detectable == math.inf else sure}"
        ]
        if self.detectable != self.surely_detectable:
            lines.append(
                f"               an estimated {self.detectable:g} delta, for the ways of missing "
                "that rare-event runs reached"
            )
        return [*lines, f"  {self.reason}"] if self.reason else lines

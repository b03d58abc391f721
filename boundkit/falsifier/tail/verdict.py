"""The answer for one law, and how it reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ...arithmetic.inputs import decimal_text
from ...io.documents.blocks import Block, Verbatim
from ...io.documents.results import Displayed
from ...value import Value
from ...verdicts import Status, Verdict


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a check or a search. `verdict` holds what was known by then."""

    def __init__(self, verdict: Any) -> None:
        super().__init__(verdict)
        self.verdict = verdict


@dataclass(frozen=True, repr=False)
class Readable(Displayed, Verdict):
    """A verdict that shows as its `lines()`."""

    def lines(self) -> list[str]:
        raise NotImplementedError

    def document(self) -> list[Block]:
        return [Verbatim("\n".join(self.lines()))]


@dataclass(frozen=True, repr=False)
class TailVerdict(Readable):
    """Whether P(error > radius) <= delta.

    `probability` is a certified enclosure after an exact sum. Otherwise it is an estimate, give
    or take one standard error. `lower` and `upper` are limits that are each wrong with chance at
    most `level`. If undecided, `needed` is about how many trials would settle the question.
    """

    probability: Value
    lower: Value
    upper: Value
    method: str
    law: str
    n: int
    radius: float
    delta: Fraction
    level: float
    seed: int
    trials: int
    needed: Value | None = None
    reason: str = ""
    seconds: float = field(default=0.0, compare=False)

    @property
    def standard_error(self) -> float:
        return float(self.probability.upper - self.probability.lower) / 2

    @property
    def estimate(self) -> str:
        """The probability as a short decimal."""
        if self.probability.certified:
            rough = self.probability.correct_digits == 0
            return (self.upper if rough else self.probability).text(6)
        return f"{float(self.probability):.3g}"

    def lines(self) -> list[str]:
        relation = {Status.REJECTED: "exceeds", Status.CONFIRMED: "is at most"}
        lines = [
            f"{self.status}: P(error > {self.radius:.9g}) "
            f"{relation.get(self.status, 'may or may not exceed')} {decimal_text(self.delta, 9)}",
            f"  law          {self.law}, n = {self.n}",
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
        return [*lines, f"  {self.reason}"] if self.reason else lines

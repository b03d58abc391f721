"""What one check found. These are plain records, so that they can leave a worker process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from boundkit import Value
from boundkit.verdicts import Verdict


@dataclass(frozen=True)
class Formula:
    """A claim and its domain, in the notation of `boundkit prove` and in LaTeX."""

    text: str
    latex: str
    where: str = ""
    where_latex: str = ""

    def __str__(self) -> str:
        return f"{self.text}  for  {self.where}" if self.where else self.text


@dataclass(frozen=True)
class Notation:
    """A name that stands in formulas for a computed quantity."""

    name: str
    tex: str
    meaning: str


@dataclass(frozen=True)
class Constant:
    """A constant as printed, beside the best that its step allows or the worst that was met.

    It is `supplied` if the paper has no number there, and the audit chose this one.
    """

    name: str
    printed: str
    supplied: bool = False
    allowed: Value | None = None
    worst: float | None = None


@dataclass(frozen=True)
class Finding(Verdict):
    """The verdict on one formula, with its evidence.

    Where sampling or doubles were used, `margin` is the least relative gap between the two sides
    over the `instances`, and `witness` is the instance that gave it.
    """

    formula: Formula | None = None
    evidence: str = ""
    witness: Mapping[str, str] = field(default_factory=dict)
    instances: int = 0
    margin: float | None = None
    constant: Constant | None = None
    terms: tuple[Notation, ...] = ()
    unranged: tuple[str, ...] = ()  # the letters for want of whose range a step is skipped
    checked: bool = False  # whether the checker has replayed a proof or refutation
    certificates: tuple[dict[str, Any], ...] = field(default=(), compare=False, repr=False)

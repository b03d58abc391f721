"""What `estimate_mean` and `locate` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from boundkit import Value
from boundkit.io.documents import Block, Displayed, Tabular
from boundkit.numerics import decimal_text


@dataclass(frozen=True)
class Candidate:
    """One estimator's answer. `radius` is None where none is proven."""

    estimate: Any
    radius: Value | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimate(Displayed):
    """`estimate` is within `radius` of the truth with probability at least 1 - delta.

    `radius` is None unless it is proven, and `rounding` is the part of it that covers the rounding
    of the data. Passing `seed` as `rng` repeats the run; it is None if no randomness was used, or
    if `rng` was a generator. `candidates` has every estimator that was run. `plug_in_radius` is
    what Catoni's radius would be if `sample_sd` were the true one: a guide, and no guarantee.
    """

    estimate: Any  # a float; an array for d dimensions or a batch; a Series for a data frame
    radius: Value | None
    method: str
    description: str
    n: int
    delta: Fraction
    rounding: float
    seed: int | None
    notes: tuple[str, ...]
    tuning: Mapping[str, Any] = field(default_factory=dict)
    candidates: Mapping[str, Candidate] = field(default_factory=dict)
    sample_sd: float | None = None
    plug_in_radius: float | None = None

    def document(self) -> list[Block]:
        radius: list[tuple[str, object]] = [("radius", self.radius or "none proven")]
        if self.radius is not None:
            basis = "certified" if self.radius.certified else "not certified"
            radius.append(("for", f"n = {self.n}, delta = {decimal_text(self.delta)} ({basis})"))
        labelled = hasattr(self.estimate, "to_dict")
        rows = [
            ("estimate", str(self.estimate.to_dict() if labelled else self.estimate)),
            *radius,
            ("method", self.method if self.candidates else self.description),
            *(("note", note) for note in self.notes),
        ]
        return [Tabular(rows)]

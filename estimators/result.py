"""What `estimate_mean` and `locate` return."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from boundkit import Value
from boundkit.errors import InputError
from boundkit.io.documents import Block, Displayed, Tabular
from boundkit.numerics import decimal_text, digit_count
from boundkit.sources import Source
from boundkit.value import Side

_NEGLIGIBLE = 1e-9  # of the radius
_LISTED = 24  # coordinates of a mean vector


def material(rounding: float, radius: Any) -> float:
    """An allowance for the rounding of the data, or 0 if it is negligible beside the radius."""
    return rounding if rounding > _NEGLIGIBLE * radius else 0.0


@dataclass(frozen=True)
class Candidate:
    """One estimator's answer. `radius` is None where none is proven."""

    estimate: Any
    radius: Value | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimate(Displayed):
    """`estimate` is within `radius` of the truth with probability at least 1 - delta.

    `radius` is None unless it is proven, under the hypothesis `assumed`, and `rounding` is the part
    of it that covers the rounding of the data. A number lies from `lower` to `upper` with the same
    probability. They may be nearer than the radius, or one may be infinite with it.

    Passing `seed` as `rng` repeats the run; it is None if no randomness was used, or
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
    assumed: str | None = None
    anytime: bool = False  # whether the results at all n hold together
    source: Source | str | None = None
    limits: tuple[Value, Value] | None = None  # if they are not the estimate ± the radius

    @property
    def lower(self) -> Value | None:
        """The lower limit for a number, rounded down."""
        return self.limits[0] if self.limits else self._limit("lower")

    @property
    def upper(self) -> Value | None:
        """The upper limit for a number, rounded up."""
        return self.limits[1] if self.limits else self._limit("upper")

    def _limit(self, side: Side) -> Value | None:
        if self.radius is None or np.ndim(self.estimate):
            return None
        # As many digits as it takes to show those of the radius.
        digits = self.radius.digits + self._leading_digits(float(self.radius))
        centre = Value.from_fraction(Fraction(self.estimate), side=side, digits=digits)
        return replace(centre.widened(float(self.radius)), certified=self.radius.certified)

    def _leading_digits(self, width: float) -> int:
        """Those that both limits share, when the estimate is far from 0."""
        return int(min(math.log10(max(abs(self.estimate) / width, 1)), 17)) if width else 0

    def _level(self) -> str:
        """Delta exactly, or else rounded up, as for 0.05/15."""
        text = decimal_text(self.delta, 9)
        exact = Fraction(text) == self.delta
        return text if exact else Value.from_fraction(self.delta, side="upper").text(3)

    def interval_text(self, digits: int | None = None) -> tuple[str, str] | None:
        """The limits, rounded outwards. `digits` are counted from about the first that differs."""
        if self.lower is None or self.upper is None:
            return None
        ends = (self.lower, self.upper)
        shared = self._leading_digits(min(abs(float(end) - self.estimate) for end in ends))
        low, high = (end.text(digits and digits + shared) for end in ends)
        return low, high

    def latex(self, *, digits: int = 3) -> str:
        """The guarantee as a paragraph for a paper."""
        from boundkit.io.documents import escape_latex
        from boundkit.symbolic import latex_number

        if self.radius is None:
            raise InputError("no radius is proven, so there is nothing to state")
        digits, method = digit_count(digits), escape_latex(self.description)
        if interval := self.interval_text(digits):
            low, high = map(latex_number, interval)
            event = rf"{low} \le " * (low != "-inf") + r"\mu" + rf" \le {high}" * (high != "inf")
        else:
            event = rf"\lVert\hat\mu - \mu\rVert \le {latex_number(self.radius.text(digits))}"
        cited, reference = "", ""
        if isinstance(self.source, Source):
            cited = rf"~\cite{{{self.source.paper.key}}}"
            reference = f"% {self.source.paper.key}: {self.source.paper.reference}\n"
        target = "mean" if self.source or self.candidates else "location"
        estimate = "" if interval else r", and $\hat\mu$ its estimate"
        stopping = ", whatever rule decided when to stop" if self.anytime else ""
        return (
            f"{reference}Assume {escape_latex(self.assumed or 'independent samples')}.\n"
            f"Let $\\mu$ be their {target}{estimate}.\n"
            f"On $n = {self.n}$ of them, we use {method}{cited}.\n"
            f"With confidence $1 - {latex_number(self._level())}${stopping},\n"
            rf"\[ {event}. \]"
        )

    def to_dict(self, decimals: int | None = None) -> dict[str, Any]:
        """The result as a row for a data frame, with the keys of the command's JSON.

        With `decimals`, the limits and the radius are rounded outwards to so many places.
        """
        row = {name: x for name, x in vars(self).items() if name != "limits"}
        row["candidates"] = {name: vars(each) for name, each in self.candidates.items()}
        for name in ("radius", "lower", "upper"):
            x = getattr(self, name)
            row[name] = x if x is None or decimals is None else round(x, decimals)
        return row | {"certified": self.radius is not None and self.radius.certified}

    def document(self, columns: Sequence[str] = ()) -> list[Block]:
        """The report. `columns` names the data."""
        # An estimate is never rounded, because the radius is measured from that very number.
        x, size = self.estimate, np.size(self.estimate)
        rows: dict[str, object] = {"estimate": repr(getattr(x, "to_dict", np.asarray(x).tolist)())}
        if size > (_LISTED if self.source else 1000):
            rows["estimate"] = f"{size} numbers; .estimate, or --json, lists them"
            columns = columns and [*columns[:2], "...", columns[-1]]
        if self.radius is None:
            rows["radius"] = "none proven"
        else:
            basis = "certified" if self.radius.certified else "not certified"
            delta = self._level() + ", at every n at once" * self.anytime
            chance = f"  (fails with probability at most {delta}; {basis})"
            if self.limits:
                rows["interval"] = f"[{', '.join(self.interval_text() or ())}]{chance}"
            if self.radius < math.inf:
                rows["radius"] = f"{self.radius}{'' if self.limits else chance}"
        if (plug_in := self.plug_in_radius) is not None:
            rows["plug-in radius"] = f"{plug_in:.3g}  (no guarantee: it trusts the sample's sd)"
        rows["method"] = self.method if self.candidates else self.description
        if self.source:
            rows["method"] = f"{self.method}: {self.description} ({self.source})"
        rows |= {"n": self.n, "column": ", ".join(columns) or None, "sample's sd": self.sample_sd}
        rows |= {"assumed": self.assumed, "seed": self.seed}
        rows |= {key.replace("_", " "): x for key, x in self.tuning.items()}
        blocks: list[Block] = [Tabular([row for row in rows.items() if row[1] is not None])]
        if lines := [(k, repr(x.estimate), x.radius or "none") for k, x in self.candidates.items()]:
            blocks += ["", Tabular(lines, ("estimator", "estimate", "proven radius"))]
        return [*blocks, *(block for note in self.notes for block in ("", note))]

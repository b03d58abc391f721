"""An interval or a radius from the samples and the region that they lie in."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from boundkit.bounds import Terms, bounds_from_data
from boundkit.errors import InputError
from boundkit.numerics import Number, count, digit_count, probability
from boundkit.value import DEFAULT_DIGITS

from ..frames import as_result, is_frame
from ..plan import read_method
from ..result import Estimate, material
from .intake import Intake


class Guarantee:
    """A bound for n samples, or for every n at once, that is chosen without them; and its tally."""

    def __init__(
        self, intake: Intake, n: int | None, delta: Fraction, method: str | None, digits: int
    ) -> None:
        self.intake = intake
        self.terms: Terms[Any] = Terms(intake.region, n, delta, digits)
        self.bound = bounds_from_data(self.terms, read_method(method))[0]
        self.tally = self.bound.tally(self.terms)

    def result(self, n: int) -> Estimate:
        """The guarantee for the n samples in the tally."""
        found, intake = self.tally.confidence(), self.intake
        limits, rounding = None, intake.rounding()
        if found.lower is not None and found.upper is not None:
            limits = (intake.covering(found.lower), intake.covering(found.upper))
            rounding = max(intake.rounding(float(end)) for end in limits if math.isfinite(end))
        pairs = "the difference of two that are " * intake.paired
        return Estimate(
            estimate=as_result(found.estimate, intake.labelled),
            radius=found.radius.widened(rounding),
            limits=limits,
            method=self.bound.name,
            description=self.bound.description,
            source=self.bound.source,
            assumed=f"{self.bound.assumes}, each {pairs}{intake.words}",
            anytime=self.terms.n is None,
            n=n,
            delta=self.terms.delta,
            rounding=material(rounding, found.radius.upper),
            seed=None,
            notes=(),
        )


def _as_batch(x: Any) -> Any:
    """One vector as a row, with its labels."""
    if getattr(x, "ndim", 1) != 1 or not hasattr(x, "__len__") or not len(x):
        return x
    if np.ndim(next(iter(x))):
        return x
    return x.to_frame().T if hasattr(x, "iloc") else np.asanyarray(x)[None]


class RunningMean:
    """The mean of bounded samples that arrive in batches. Look and stop whenever you like.

    With probability 1 - delta, every `result` holds. The keywords are those of `estimate_mean`.
    With a support, a flat list is a batch of numbers, unless `dim` says that it is one vector.

    >>> accuracy = RunningMean(delta=0.05, support=(0, 1))
    >>> for batch in range(10):
    ...     accuracy.add([1] * 97 + [0] * 3)
    >>> found = accuracy.result()
    >>> found.n, 0.94 < found.lower < found.estimate < found.upper < 0.99
    (1000, True)
    """

    def __init__(
        self,
        *,
        delta: Number,
        support: Any = None,
        max_norm: Number | None = None,
        centre: Any = None,
        dim: Number | None = None,
        method: str | None = None,
        digits: int = DEFAULT_DIGITS,
    ) -> None:
        self._where = (support, max_norm, centre)
        self._asked = (probability(delta), method, digit_count(digits))
        self._dim = None if dim is None else count(dim, "dim")
        self._guarantee: Guarantee | None = None
        self._labels: Any = None
        self.n = 0

    def add(self, x: Any, *, minus: Any = None) -> None:
        """Take one sample, or a batch with one in each row. A refused batch changes nothing."""
        guarantee, max_norm = self._guarantee, self._where[1]
        dim = guarantee.intake.dim if guarantee else self._dim
        if max_norm is not None or (dim or 1) > 1:
            x, minus = _as_batch(x), _as_batch(minus)
        named = hasattr(x, "iloc") and x.ndim == 1 and len(x) > 1 and x.index.dtype.kind == "O"
        if named and not self._dim and x.index.equals(self._labels):
            raise InputError(
                "x has the labels of the last batch, as the rows of a table do; pass "
                f"dim={len(x)} if each is one vector, or dim=1 if they are batches of numbers"
            )
        if guarantee is None:
            intake = Intake(x, minus, *self._where)
            if dim not in (None, intake.dim or 1):
                raise InputError(f"dim is {dim}, but x has {intake.dim or 1} coordinates")
            guarantee = Guarantee(intake, None, *self._asked)
        if len(rows := guarantee.intake.take(x, minus)):
            guarantee.tally.add(rows)
            self._guarantee, self.n = guarantee, self.n + len(rows)
            self._labels = x.index if named else None
            if dim and is_frame(x) and guarantee.intake.labelled is None:
                guarantee.intake.labelled = x[:0]

    def result(self) -> Estimate:
        """The estimate and its guarantee, from all samples so far."""
        if self._guarantee is None:
            raise InputError("there are no samples yet; call add first")
        return self._guarantee.result(self.n)

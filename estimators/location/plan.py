"""An estimator that was tuned before any data was seen, and the result of running it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, generator, real_array, require_finite
from boundkit.arithmetic.inputs import decimal_text
from boundkit.display import table_html, table_text
from boundkit.errors import InputError
from boundkit.value import Value

from ..frames import as_result, is_frame
from ..mean.groups import read_samples
from ..seeds import shuffled


@dataclass(frozen=True, eq=False)
class Plan:
    """On n samples, `estimate` is within `radius` of the location with probability 1 - delta.

    A plan that `splits` its samples gets them shuffled in `apply`. No other plan is randomised.
    """

    n: int
    delta: Fraction
    method: str
    description: str
    radius: Value
    tuning: Mapping[str, Any]
    apply: Callable[[Array, np.random.Generator], Array] = field(repr=False)
    dim: int | None = None  # None on the line
    splits: bool = False

    def estimate(self, x: Any, *, rng: Seed = None) -> Any:
        """Run on a batch of trials, of shape (..., n) on the line and (..., n, d) otherwise."""
        samples = read_samples(x) if is_frame(x) and self.dim is None else real_array(x, "x")
        random = generator(rng)
        shape = (self.n,) if self.dim is None else (self.n, self.dim)
        if samples.shape[-len(shape) :] != shape:
            raise InputError(f"this plan is for samples of shape {shape}, not {samples.shape}")
        require_finite(samples, "x")
        if self.splits:
            samples = shuffled(samples, random, -len(shape))
        return as_result(self.apply(samples, random), x)


@dataclass(frozen=True, eq=False, repr=False)
class Location:
    """`estimate` is within `radius` of the location with probability at least 1 - delta."""

    estimate: Any  # a float; an array for d dimensions or a batch; a Series for a data frame
    radius: Value
    method: str
    description: str
    n: int
    delta: Fraction
    tuning: Mapping[str, Any]
    notes: tuple[str, ...] = ()
    seed: int | None = None  # repeats the run as `rng`; None if none was used, or for a generator

    def _rows(self) -> list[tuple[str, str]]:
        basis = "certified" if self.radius.certified else "not certified"
        labelled = hasattr(self.estimate, "to_dict")
        return [
            ("estimate", str(self.estimate.to_dict() if labelled else self.estimate)),
            (
                "radius",
                f"{self.radius} (n = {self.n}, delta = {decimal_text(self.delta)}; {basis})",
            ),
            ("method", self.description),
            *(("note", note) for note in self.notes),
        ]

    def __repr__(self) -> str:
        return table_text(self._rows())

    def _repr_html_(self) -> str:
        return table_html(self._rows())

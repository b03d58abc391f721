"""What a guarantee from bounded data is given before the data, and what it returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

import numpy as np

from ...numerics.floats import Array
from ...sources import Source
from ...value import DEFAULT_DIGITS, Value
from ..method import Method


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`, which is larger. One of the two may be infinite."""

    low: float
    high: float

    @property
    def box(self) -> tuple[Array, Array]:
        """The ends as arrays, with which a narrower float is compared as a double."""
        return np.array(self.low), np.array(self.high)


@dataclass(frozen=True, eq=False)
class Ball:
    """Vectors within `reach` of `centre`. If they lie in a box too, `box` has its two corners."""

    centre: Array
    reach: float
    box: tuple[Array, Array] | None = None


INDEPENDENT = "independent samples with one mean"
MARTINGALE = "samples with one mean given the past"

R = TypeVar("R", Range, Ball)


@dataclass(frozen=True)
class Terms(Generic[R]):
    """All that may decide which bound is used. `n` is None if it must hold at every n at once."""

    region: R
    n: int | None
    delta: Fraction
    digits: int = DEFAULT_DIGITS


@dataclass(frozen=True)
class Confidence:
    """The mean is within `radius` of `estimate`. That of numbers lies from `lower` to `upper`."""

    estimate: float | Array
    radius: Value
    lower: Value | None = None
    upper: Value | None = None


class Tally(Protocol):
    """What a bound keeps of the data."""

    def add(self, rows: Array) -> None:
        """Take more samples, which lie in the region. They are never written to."""

    def confidence(self) -> Confidence:
        """The certified result for the samples so far."""

    def forecast(self, n: int) -> float:
        """The half-width if n samples looked like those so far. It is not certified."""


@dataclass(frozen=True, kw_only=True, eq=False)
class DataBound(Method[Terms[R], Confidence], Generic[R]):
    """A bound whose width depends on the data.

    Of several, the first that applies is used: the least of two such widths would not be valid.
    """

    source: Source | str
    tally: Callable[[Terms[R]], Tally]
    # A proven bound on the half-width for any n samples. Of `Terms.n`, only None matters.
    worst: Callable[[Terms[R], int], float]
    assumes: str  # such as INDEPENDENT or MARTINGALE

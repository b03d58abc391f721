"""How many bounded samples a half-width takes: for any data, and for data like a guess."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

import boundkit as bk
from boundkit.bounds import DataBound, Limits, Tally, Terms, bounds_from_data
from boundkit.errors import InputError, OutsideError, UnmetHypothesisError
from boundkit.io.documents import Block, Displayed, Tabular
from boundkit.numerics import (
    Array,
    Number,
    count,
    decimal_text,
    least_passing,
    positive,
    probability,
)

from ..plan import read_method
from .intake import Intake

_MAX_N = 10**15
_MAX_DIM = 10**7
_QUANTILES = 2**14  # on each side, that stand for a law on the line
_DRAWN_VALUES = 2 * 10**7  # at most, for a law in d dimensions
_DRAWS = 20_000


@dataclass(frozen=True, repr=False)
class Planned(Displayed):
    """Sample sizes for a half-width of `radius`. Each is None if it is unknown, or past 1e15.

    `worst_case` is proven for any data, if `estimate_mean` is given `worst_case_method`. `forecast`
    is what `forecast_method` takes if the data look like the guess, and is no guarantee.
    """

    radius: Fraction
    delta: Fraction
    worst_case: int | None
    worst_case_method: str | None
    forecast: int | None
    forecast_method: str | None

    def document(self) -> list[Block]:
        worst = (
            f"{self.worst_case}  (proven for any data, with the method {self.worst_case_method})"
        )
        rows = [
            ("half-width", f"{decimal_text(self.radius)}, at delta = {decimal_text(self.delta)}"),
            ("worst case", f"n = {worst}" if self.worst_case else "no n up to 1e15 is proven"),
        ]
        if self.forecast_method:
            basis = f"no guarantee: {self.forecast_method}, if the data look like the guess"
            size = f"= {self.forecast}" if self.forecast else "> 1e15"
            rows.append(("forecast", f"n {size}  ({basis})"))
        return [Tabular(rows)]


def plan_mean(
    like: Any = None,
    *,
    radius: Number,
    delta: Number,
    support: Any = None,
    max_norm: Number | None = None,
    centre: Any = None,
    minus: Any = None,
    dim: Number | None = None,
    anytime: bool = False,
    method: str | None = None,
) -> Planned:
    """How many samples `estimate_mean` needs for a half-width of `radius`, with these keywords.

    `like` is a pilot sample or a guessed law, and gives a forecast beside the worst case. Without
    a pilot, `dim` makes the samples vectors, of independent copies of a law on the line. Do not
    reuse a pilot in the final sample, unless `anytime` is set: its n would depend on its data.

    >>> plan = plan_mean("bernoulli(p=0.97)", radius=0.01, delta=0.05, support=(0, 1))
    >>> 1000 < plan.forecast < 1400 < 9000 < plan.worst_case < 20000
    True
    """
    width, level = positive(radius, "radius"), probability(delta)
    dim = None if dim is None else count(dim, "dim", most=_MAX_DIM)
    is_pilot = np.iterable(like) and not isinstance(like, str)
    if minus is not None and not is_pilot:
        raise InputError("minus needs a pilot sample; without one, give the difference's support")
    x, counts = (like, None) if is_pilot else _typical(like, dim)
    # Without a pilot, the vectors may yet come in half precision.
    kind = x if is_pilot or max_norm is None else x[:0].astype(np.float16)
    intake = Intake(kind, minus, support, max_norm, centre)
    if dim not in (None, intake.dim or 1):
        raise InputError(f"dim is {dim}, but the guess has {intake.dim or 1} coordinates")

    def at(n: int) -> tuple[Terms[Any], list[DataBound[Any]]]:
        terms: Terms[Any] = Terms(intake.region, None if anytime else n, level)
        return terms, bounds_from_data(terms, read_method(method))

    def worst(n: int) -> tuple[float, str]:
        terms, bounds = at(n)
        widths = [(each.worst(terms, n) + intake.rounding(), each.name) for each in bounds]
        return min(widths, key=lambda pair: pair[0])

    @cache
    def tallied(bound: DataBound[Any]) -> Tally:
        tally = bound.tally(at(len(rows))[0])
        if counts is not None and isinstance(tally, Limits):
            tally.histogram.add_counted(rows, counts)
        else:
            tally.add(rows)
        return tally

    def expected(n: int) -> tuple[float, str]:
        bound = at(n)[1][0]
        return tallied(bound).forecast(n), bound.name

    sure, worst_method = _least(worst, width)
    size, expected_method = None, None
    if like is not None:
        try:
            rows = intake.take(x, minus)
        except OutsideError as error:
            if is_pilot:
                raise
            raise UnmetHypothesisError(f"a draw of the guessed law {error.complaint}") from None
        if not len(rows):
            raise InputError("the pilot needs at least one sample")
        size, expected_method = _least(expected, width)
    return Planned(width, level, sure, worst_method if sure else None, size, expected_method)


def _least(
    half_width: Callable[[int], tuple[float, str]], goal: Fraction
) -> tuple[int | None, str]:
    """An n that reaches the goal where n - 1 does not, and the method that is used there."""
    half_width, n = cache(half_width), 1
    while half_width(n)[0] > goal:
        if n == _MAX_N:
            return None, half_width(n)[1]
        n = min(16 * n, _MAX_N)
    n = least_passing(lambda k: half_width(k)[0] <= goal, n // 16, n)
    return n, half_width(n)[1]


def _typical(law: Any, dim: int | None) -> tuple[Array, Array | None]:
    """Rows that stand for a law, if there is one, and on the line how often each occurs."""
    if law is None:
        return np.empty((0, dim or 1)), None
    if not isinstance(law, bk.MultivariateLaw):
        law = bk.law(law) if dim is None else bk.Product([bk.law(law)] * dim)
    if isinstance(law, bk.MultivariateLaw):
        return law.sample(min(_DRAWS, _DRAWN_VALUES // law.dim), rng=0), None
    # Levels that are even in their logarithm, so that a rare atom keeps its mass.
    edges = np.geomspace(0.1 / _MAX_N, 0.5, _QUANTILES)
    levels, counts = np.sqrt(edges[1:] * edges[:-1]), np.diff(edges) * _MAX_N
    return np.append(law.quantile(levels), law.upper_quantile(levels)), np.tile(counts, 2)

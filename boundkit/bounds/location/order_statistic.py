"""The radius of one order statistic as an estimate of location. It needs no moments.

The j-th smallest of n samples is the location plus Q(U), where Q is the law's quantile function
and U ~ Beta(j, n + 1 - j). This is step 3 of GLP23's Algorithm 2 with an exact error bar; the
proof is in docs/proofs/location-radius.md.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
import scipy
from flint import arb

from ...errors import InputError, UnmetHypothesisError
from ...laws.base import Continuous, Law
from ...laws.points import LINE
from ...numerics.balls import ball
from ...numerics.binomial import rough_logit, safe_level
from ...numerics.floats import Array, log_of
from ...precision import workprec
from ...value import Value

MAX_N = 10**12
DIGITS = 6
_BITS = 128
# The shares of delta that the lower tail may take.
_FEW_SHARES = np.array([0.5, 0, 1])
_SHARES = np.array([50, 40, 60, 30, 70, 20, 80, 10, 90, 3, 97, 0, 100]) / 100
# Past this many laws, all choose from one grid of ranks, whose Beta laws are then bounded once.
_FEW_LAWS = 32
_FEW_PARTS = 16
_GRID = np.append(0.5, np.linspace(0, 1, 65))


@dataclass(frozen=True)
class OrderStatistic:
    """|x_(rank) - offset - location| <= radius, with the probability that was asked for."""

    n: int
    rank: int  # from 1
    offset: float
    radius: Value


class Quantiles:
    """A law's quantiles, less its middle, interpolated from a table. They only steer searches."""

    def __init__(self, p: Law) -> None:
        self.law = centred = p.shifted(-p.frame[0])
        # A narrow part of a mixture could lie between two levels of a fixed grid.
        marks = [
            float(part.frame[0]) + float(part.frame[1]) * np.linspace(-2, 2, 17)
            for _, part in sorted(centred.components, key=lambda pair: pair[1].frame[1])[:20]
        ]
        heaviest = np.argsort(-centred.atoms.masses)[:20]
        inside = centred.atoms.masses[heaviest, None] * np.array([0.001, 0.5, 0.999])
        features = np.append(
            centred.cdf(np.ravel(marks)),
            centred.cdf(centred.atoms.points[heaviest])[:, None] - inside,
        )
        grid = [
            np.linspace(0, 0.5, 257),
            10 ** -np.arange(2, 15, 1 / 8),
            10.0 ** -np.arange(15, 99, 6),
        ]
        self.levels = np.unique(np.concatenate([*grid, np.minimum(features, 1 - features).clip(0)]))
        names = [part.family.name for _, part in centred.components]
        if 1 < names.count("norm") == len(names) <= _FEW_PARTS and not centred.atoms:
            # Inverting a mixture is slow. Normal parts have no edge that interpolation would blur.
            x = np.unique([_both_sides(part, self.levels) for _, part in centred.components])
            self.lower = _inverse(centred.cdf(x), x, self.levels)
            self.upper = _inverse(centred.sf(x[::-1]), x[::-1], self.levels).clip(self.lower[-1])
        else:
            self.lower, self.upper = _both_sides(centred, self.levels)

    def __call__(self, logit: Array) -> Array:
        tail = scipy.special.expit(-np.abs(logit))
        lower, upper = (np.interp(tail, self.levels, side) for side in (self.lower, self.upper))
        # Between level 0 and the least positive one, an unbounded law is not known at all.
        found = np.where(logit < 0, lower, upper)
        return np.where(np.abs(found) < 1e200, found, np.copysign(np.inf, logit))

    def half_widths(self, low: Array, high: Array) -> Array:
        """Half the distance between the quantiles at the two ends of each `_window`."""
        with np.errstate(invalid="ignore"):
            return np.nan_to_num((self(high) - self(low)) / 2, nan=np.inf, posinf=np.inf).clip(0)

    def likely_ranks(self, n: Array, log_delta: Array) -> Array:
        """On a new last axis: the rank that a normal approximation favours, and a few others."""
        n, z = n[..., None], -scipy.special.ndtri_exp(log_delta[..., None] - math.log(2))
        logit = scipy.special.logit(self.levels[:0:-1])
        logit = np.column_stack([logit, -logit]).ravel()
        mean, rest = scipy.special.expit(logit), scipy.special.expit(-logit)
        reach = z / np.sqrt(n * mean * rest)
        with np.errstate(invalid="ignore"):
            widths = np.nan_to_num(self(logit + reach) - self(logit - reach), nan=np.inf)
        favoured = np.round((n + 1) * mean[widths.argmin(axis=-1)][..., None])
        others = np.ceil(n * np.array([0.5, 0, 1, 0.02, 0.1, 0.25, 0.75, 0.9, 0.98]))
        ranks: Array = np.concatenate([others, favoured], axis=-1).clip(1, n)
        return ranks


def _both_sides(p: Law, levels: Array) -> tuple[Array, Array]:
    lower = np.nan_to_num(p.quantile(levels), nan=-1e300, neginf=-1e300)
    return lower, np.nan_to_num(p.upper_quantile(levels), nan=1e300, posinf=1e300)


def _inverse(tails: Array, x: Array, levels: Array) -> Array:
    """About the first x at which the rising tails reach each level."""
    distinct, first = np.unique(tails, return_index=True)
    return np.interp(levels, distinct, x[first])


@lru_cache(maxsize=2048)
def quantiles(p: Law) -> Quantiles:
    """The table of a law, built once."""
    return Quantiles(p)


def _window(ranks: Array, n: Array, log_delta: Array, shares: Array) -> tuple[Array, Array]:
    """About the logits between which each rank lies, for each share of delta on a new last axis."""
    ranks, n, log_delta = (x[..., None] for x in (ranks, n, log_delta))
    with np.errstate(divide="ignore"):
        low = rough_logit(ranks, n, log_delta + np.log(shares))
        return low, -rough_logit(n + 1 - ranks, n, log_delta + np.log(1 - shares))


def _grid_ranks(n: Array) -> Array:
    return np.asarray(np.ceil(n[..., None] * _GRID).clip(1))


def rough_radii(laws: Collection[Law], *, n: Array, log_delta: Array) -> dict[Law, Array]:
    """About the radii of `order_statistics`, over arrays. They are infinite where there is none."""
    n, log_delta = np.broadcast_arrays(n, log_delta)

    def window(ranks: Array) -> tuple[Array, Array]:
        return _window(ranks, n[..., None], log_delta[..., None], _FEW_SHARES)

    shared = window(_grid_ranks(n)) if len(laws) > _FEW_LAWS else None
    radii = {}
    for p in laws:
        table = quantiles(p)
        low, high = shared or window(table.likely_ranks(n, log_delta))
        shares = slice(1 if p.support == LINE else None)  # one tail alone needs an end
        widths = table.half_widths(low[..., shares], high[..., shares])
        radii[p] = np.asarray(widths.min(axis=(-2, -1)))
    return radii


def order_statistics(
    laws: Collection[Law], *, n: int, delta: Fraction
) -> dict[Law, OrderStatistic]:
    """`order_statistic` for each law. If they are many, the ranks come from a grid."""
    if len(laws) <= _FEW_LAWS:
        return {p: order_statistic(p, n=n, delta=delta) for p in laws}
    ranks = _grid_ranks(size := np.array(float(n)))
    window = _window(ranks, size, np.array(log_of(delta)), _FEW_SHARES)
    best = {p: _first_best(quantiles(p).half_widths(*window)) for p in laws}
    return {p: _enclose(p, n, delta, ranks[i], _FEW_SHARES[j]) for p, (i, j) in best.items()}


@lru_cache(maxsize=4096)
def order_statistic(p: Law, *, n: int, delta: Fraction) -> OrderStatistic:
    """The order statistic of n samples with the least radius, which is enclosed in balls."""
    table, size, log_delta = quantiles(p), np.array(float(n)), np.array(log_of(delta))
    ranks = table.likely_ranks(size, log_delta)
    for stride in (1 / 16, 1 / 128, None):
        i, j = _first_best(table.half_widths(*_window(ranks, size, log_delta, _SHARES)))
        if stride:
            steps = np.append(0, np.arange(-8, 9)) * max(1, stride * min(ranks[i], n - ranks[i]))
            ranks = np.round(ranks[i] + steps).clip(1, n)
    return _enclose(p, n, delta, ranks[i], _SHARES[j])


def _first_best(widths: Array) -> tuple[int, int]:
    """The row and column of the least width. Ties go to the median and to equal tails."""
    row, column = np.argwhere(widths <= widths.min() * (1 + 1e-4))[0]
    return row, column


@lru_cache(maxsize=256)
def _ends(p: Law, n: int, delta: Fraction, rank: int, share: Fraction) -> tuple[arb, arb]:
    """Between these lies the order statistic, with `share` of delta in the lower tail."""
    low, high = map(ball, p.support)
    if share > 0:
        low = p.ball_quantile(safe_level(rank, n, share * delta))
    if share < 1:
        high = p.ball_upper_quantile(safe_level(n + 1 - rank, n, (1 - share) * delta))
    return low, high


def _enclose(p: Law, n: int, delta: Fraction, place: float, lower_share: float) -> OrderStatistic:
    if n > MAX_N:
        raise InputError(f"n is past the limit of {MAX_N:.0e} for a location's radius")
    rank, share = int(place), Fraction(round(100 * lower_share), 100)
    # Laws that differ only in place and scale share their quantiles.
    standard, loc, scale = quantiles(p).law, p.frame[0], Fraction(1)
    if isinstance(p, Continuous):
        standard, loc, scale = p.standard, p.loc, p.scale
    with workprec(_BITS):
        ends = [ball(loc) + ball(scale) * z for z in _ends(standard, n, delta, rank, share)]
        offset = float((ends[0] + ends[1]) / 2)
        radius = abs(ends[1] - arb(offset)).max(abs(arb(offset) - ends[0]))
        if not math.isfinite(float(radius.upper())):
            raise UnmetHypothesisError(
                f"at this delta and n = {n}, the radius for {p.label} exceeds every double"
            )
        found = Value.from_ball(radius.upper(), side="upper", digits=DIGITS, certified=p.certified)
    return OrderStatistic(n, rank, offset, found)

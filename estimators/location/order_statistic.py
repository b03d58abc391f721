"""Location from order statistics, less the law's quantiles. It needs no moments.

In d dimensions each coordinate has the level delta/d. If the marginals are unknown, their quantiles
come from a simulation, and half of delta pays for the chance that it misleads.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from boundkit import MultivariateLaw
from boundkit.bounds import order_statistics, rough_radii
from boundkit.errors import UnmetHypothesisError
from boundkit.numerics import Array, log_of

# No tuning gives the start a smaller share of delta.
LEAST_SHARE = Fraction(1, 100)
_SIMULATED_NUMBERS = 2**23
_MOST_SIMULATED = 2**20


def order_statistic_estimate(x: Array, rank: int, offset: float) -> Array:
    """The `rank`-th smallest sample of each trial, counted from 1, less `offset`."""
    if rank in (1, x.shape[-1]):
        return np.asarray((x.min(axis=-1) if rank == 1 else x.max(axis=-1)) - offset)
    return np.asarray(np.partition(x, rank - 1)[..., rank - 1] - offset)


@dataclass(frozen=True, eq=False)
class OrderStart:
    """With the stated probability, every |x_(rank) - offset - location| is at most its `reach`."""

    ranks: tuple[int, ...]
    offsets: Array
    reach: Array

    def estimate(self, x: Array, rng: object = None) -> Array:
        """For finite x of shape (..., n, d). It takes `rng` only to serve as a plan's `apply`."""
        columns = zip(np.moveaxis(x, -1, 0).copy(), self.ranks, self.offsets, strict=True)
        return np.stack([order_statistic_estimate(*column) for column in columns], axis=-1)


@lru_cache(maxsize=16)
def order_start(model: MultivariateLaw, n: int, delta: Fraction) -> OrderStart:
    """The start from n samples that fails with probability at most delta."""
    marginals = model.marginals()
    if marginals is None:
        low, high = _simulated_window(model, np.array(float(n)), np.array(log_of(delta)))
        if not np.isfinite(low).all():
            raise UnmetHypothesisError(
                f"{n} samples are too few to start from simulated quantiles at this delta; "
                "give the law's marginals, or use a larger n or delta"
            )
        offsets = low / 2 + high / 2
        reach = np.maximum(high - offsets, offsets - low)
        return OrderStart(((n + 1) // 2,) * model.dim, offsets, reach)
    found = order_statistics(set(marginals), n=n, delta=delta / model.dim)
    starts = [found[p] for p in marginals]
    return OrderStart(
        tuple(start.rank for start in starts),
        np.array([start.offset for start in starts]),
        np.array([float(start.radius) for start in starts]),
    )


def rough_reach(model: MultivariateLaw, n: Array, log_delta: Array) -> Array:
    """About `order_start(...).reach`, on a new last axis, for arrays of n and log delta."""
    marginals = model.marginals()
    if marginals is None:
        low, high = _simulated_window(model, n, log_delta)
        return (high - low) / 2
    found = rough_radii(set(marginals), n=n, log_delta=log_delta - math.log(model.dim))
    return np.stack([found[p] for p in marginals], axis=-1)


def _simulated_window(model: MultivariateLaw, n: Array, log_delta: Array) -> tuple[Array, Array]:
    """Two simulated order statistics of each coordinate, between which the sample's median lies.

    The tuning sees the simulation. So the simulation's band holds at all ranks at once, and at a
    level that every choice of the tuning can afford.
    """
    table = sorted_simulation(model)
    size, level = len(table) - 2, math.log(4 * model.dim) - log_delta
    width = np.sqrt(level / (2 * n)) + 1 / n + np.sqrt((level - log_of(LEAST_SHARE)) / (2 * size))
    rank = np.floor(size * (0.5 - width)).clip(0).astype(int)
    return table[rank], table[size + 1 - rank]


@lru_cache(maxsize=1)
def sorted_simulation(model: MultivariateLaw) -> Array:
    """Row i holds each coordinate's i-th smallest value. The first and last rows are infinite."""
    size = min(_SIMULATED_NUMBERS // model.dim, _MOST_SIMULATED)
    # A stream that no one would use for the data, of which the simulation must be independent.
    draws = model.sample(size, rng=np.random.SeedSequence(model.seed or 0, spawn_key=(2**31,)))
    edge = np.full((1, model.dim), np.inf)
    return np.concatenate([-edge, np.sort(draws, axis=0), edge])

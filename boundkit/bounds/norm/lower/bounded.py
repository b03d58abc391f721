"""Laws within B of their mean whose sums stray far."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import arb

from ....numerics.binomial import binomial_mass, masses_below
from .frame import DOWN, Frame
from .laws import OneHot, Spikes, TwoPoint
from .squares import MOST_EVENTS, ZERO, Minorant, SumGrid

Attained = tuple[arb, Spikes]  # ‖sum‖² reaches this, in the frame's unit, with probability above δ

_HEAD = 10  # the groups of a one-hot law that are convolved
_MOST_COPIES = 2000


def two_points(frame: Frame, n: int, grid: SumGrid) -> Iterator[Attained]:
    """A two-point law along the first direction, and signs along the others or nothing."""
    variance, powers = frame.variance, [grid.signs(n)]
    whole = grid.weighted(powers, variance, frame.count).quantile(grid.delta)
    yield arb(whole) * n, TwoPoint(frame.dim, frame, np.sqrt(variance), Fraction(1, 2))
    for rest in slice(1, None), slice(0):
        # The jump is √(λ(1 - p)/p), so the least p that B allows gives the longest.
        most = frame.scale[0] ** 2 * (1 - frame.load[rest].sum())
        p = min(variance[0] / (variance[0] + most * (1 - 1e-8)), 0.5)
        if n * p <= MOST_EVENTS:
            jump = math.sqrt(variance[0] * (1 - p) / p)
            first = grid.deviation(n, n * p, n * p) * (jump / (1 - p)) ** 2 * (1 / n)
            total = grid.add(first, grid.weighted(powers, variance[rest], frame.count[rest]))
            law = TwoPoint(frame.dim, frame, np.r_[jump, np.sqrt(variance[rest])], Fraction(p))
            yield arb(total.quantile(grid.delta)) * n * DOWN, law


def _poisson_cost(n: int, chance: float, grid: SumGrid) -> tuple[float, float]:
    """A θ and a tail: an event that is likelier than that under Poisson counts with θ times the
    means has probability above δ under the multinomial counts."""
    mean, level = n * chance, 3 - math.log(grid.delta)
    k = np.arange(math.ceil(mean + math.sqrt(2 * mean * level) + level) + 1)
    with np.errstate(all="ignore"):
        usual = k[(k == 0) & (mean < level) | (k * np.log(k / mean) - k + mean < level)]
    low, high = int(usual.min(initial=int(mean))), int(usual.max(initial=int(mean))) + 1
    if high > n:
        return 1, 1
    p = arb(chance, 1e-15 * chance)

    def ratio(k: int, rate: arb) -> arb:
        return binomial_mass(k, n, p) * (rate + arb(k + 1).lgamma() - k * rate.log()).exp()

    theta = float((ratio(high, n * p) / ratio(low, n * p)) ** (arb(1) / (high - low)))
    rate, outside = n * p * theta, arb(0)
    if not low - 1 < rate < high + 1:
        return 1, 1
    for j in [high + 1, low - 1] if low else [high + 1]:  # Chernoff's bound on either side
        outside += (j - rate).exp() * (rate / max(j, 1)) ** j
    needed = grid.delta / ratio(low, rate).min(ratio(high, rate)) + outside
    return theta, float(needed.upper()) / DOWN


def one_hots(frame: Frame, n: int, grid: SumGrid) -> Iterator[Attained]:
    """Rare jumps along the axes. Their counts are nearly independent Poisson variables."""
    count, chances = frame.count, frame.variance / frame.scale**2
    chance = math.fsum(count * chances)
    if len(count) < 2 or chance > 0.5 or n * chances.max() > 100 or n * chance > MOST_EVENTS:
        return
    theta, needed = _poisson_cost(n, chance, grid)
    if not needed < 1:
        return
    sizes = frame.scale * (DOWN / math.sqrt(1 + count @ chances**2))
    total, means, left = ZERO, float(n) * chances, count.copy()
    for j in np.flatnonzero(count[:_HEAD] <= _MOST_COPIES):
        square = grid.deviation(None, theta * means[j], means[j]) * sizes[j] ** 2
        total, left[j] = grid.add(total, grid.copies(square, int(count[j]))), 0
    # (K - m)² ≥ (1 - 2m)K for a whole K, so the rare directions count as one.
    if (rare := (left > 0) & (means < 0.25)).any():
        factor = (sizes**2 * (1 - 2 * means))[rare].min()
        mean = theta * math.fsum((left * means)[rare])
        total = grid.add(total, Minorant(*masses_below(None, mean, grid.level)) * factor)
    yield arb(total.quantile(needed)), OneHot(frame.dim, frame, sizes, Fraction(chance), chances)

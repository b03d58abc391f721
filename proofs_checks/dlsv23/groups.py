"""Median-of-means on a coin, whose chance of failing is a sum of binomial terms."""

import math
from collections.abc import Callable
from typing import SupportsFloat

import scipy

import boundkit as bk

from .. import Family, quantity

_FAILS = "at least the chance that median-of-means misses"


def odd_groups(n: int, delta: float) -> int:
    """The least odd count from 4.5 log(1/δ) up, but at most n."""
    return min(math.ceil(4.5 * math.log(1 / delta)) | 1, (n - 1) | 1)


class Groups:
    """About `size` draws in each group, of which about `heads` are 1 and the others 0."""

    def __init__(self, heads: float, size: float, delta: float) -> None:
        self.size, self.delta = size, delta
        self.n = math.ceil(size * odd_groups(10**9, delta))
        self.chance = float(f"{min(heads / size, 0.5):.4g}")
        self.p = bk.law(f"bernoulli(p={self.chance})")

    def misses(self, m: int, centre: SupportsFloat, radius: SupportsFloat) -> tuple[float, float]:
        """The chances that the mean of m draws is too low, and too high."""
        low, high = (m * (float(centre) + sign * float(radius)) for sign in (-1, 1))
        # The slack keeps an outcome that lies exactly at the radius from counting as a miss.
        below, above = math.ceil(low - 1e-9) - 1, math.floor(high + 1e-9)
        return (
            float(scipy.special.bdtr(below, m, self.chance)) if below >= 0 else 0.0,
            float(scipy.special.bdtrc(above, m, self.chance)) if above < m else 0.0,
        )

    def failure(self, radius: bk.Value, k: int, *, equal: bool = False) -> float:
        """Exact for an odd number of equal groups. Else each group counts as the worse size."""
        sizes = {self.n // k} if equal else {self.n // k, -(-self.n // k)}
        sides = zip(*(self.misses(m, self.chance, radius) for m in sizes), strict=True)
        return float(sum(scipy.special.bdtrc((k - 1) // 2, k, max(side)) for side in sides))

    def _one_group(self) -> float:
        m = round(self.size)
        cut = bk.trim(self.p, f"1/{10 * m}")
        return sum(self.misses(m, cut.mu_star, 3 * float(cut.sigma_star) / m**0.5))

    def _odd(self, bound: Callable[..., bk.Value]) -> float:
        radius = bound(self.p, n=self.n, delta=self.delta)
        return self.failure(radius, odd_groups(self.n, self.delta))

    def _equal(self) -> float:
        radius = bk.prop14_radius(self.p, n=self.n, delta=self.delta, equal_groups=True)
        return self.failure(radius, math.ceil(4.5 * math.log(1 / self.delta)), equal=True)

    group_fails = quantity(
        r"P_{\mathrm{group}}",
        "the chance that the mean of n′ draws misses μ* by over 3σ*/√n′",
        _one_group,
    )
    fails = quantity(
        "P_{14}", f"{_FAILS} Proposition 14's radius", lambda x: x._odd(bk.prop14_radius)
    )
    equal_fails = quantity(r"P_{\mathrm{equal}}", f"{_FAILS} the radius for equal groups", _equal)
    sharper_fails = quantity(
        r"P_{\mathrm{sharp}}",
        f"{_FAILS} the sharper radius",
        lambda x: x._odd(bk.median_of_means_radius),
    )


GROUPS = Family(Groups, heads=(0.02, 5.0), size=(4.0, 1e4), delta=(1e-9, 0.13), draws=30, steps=20)

"""Median-of-means on a coin, whose chance of failing is a sum of binomial terms."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import scipy

from boundkit.arithmetic.caching import cached_property
from boundkit.bounds.mean.groups import group_count
from boundkit.bounds.mean.median_of_means import median_of_means_radius, prop14_radius
from boundkit.laws.base import Law
from boundkit.laws.convert import law
from boundkit.laws.trimming import trim

from ..checks.instances import quantity
from ..checks.searching import Family

_FAILS = "at least the chance that median-of-means misses"


@dataclass(frozen=True)
class Groups:
    """About `size` draws in each group, of which about `heads` are 1 and the others 0."""

    heads: float
    size: float
    delta: float

    @cached_property
    def n(self) -> int:
        return math.ceil(self.size * group_count(10**9, self.delta))

    @cached_property
    def chance(self) -> float:
        return float(f"{min(self.heads / self.size, 0.5):.4g}")

    @cached_property
    def p(self) -> Law:
        return law(f"bernoulli(p={self.chance})")

    def misses(self, m: int, centre: Any, radius: Any) -> tuple[float, float]:
        """The chances that the mean of m draws is too low, and too high."""
        low, high = (m * (float(centre) + sign * float(radius)) for sign in (-1, 1))
        # The slack keeps an outcome that lies exactly at the radius from counting as a miss.
        below, above = math.ceil(low - 1e-9) - 1, math.floor(high + 1e-9)
        return (
            scipy.special.bdtr(below, m, self.chance) if below >= 0 else 0.0,
            scipy.special.bdtrc(above, m, self.chance) if above < m else 0.0,
        )

    def failure(self, radius: Any, k: int, *, equal: bool = False) -> float:
        """Exact for an odd number of equal groups. Else each group counts as the worse size."""
        sizes = {self.n // k} if equal else {self.n // k, -(-self.n // k)}
        sides = zip(*(self.misses(m, self.chance, radius) for m in sizes), strict=True)
        return float(sum(scipy.special.bdtrc((k - 1) // 2, k, max(side)) for side in sides))

    def _one_group(self) -> float:
        m = round(self.size)
        cut = trim(self.p, f"1/{10 * m}")
        return sum(self.misses(m, cut.mu_star, 3 * float(cut.sigma_star) / m**0.5))

    def _odd(self, radius: Any) -> float:
        return self.failure(
            radius(self.p, n=self.n, delta=self.delta), group_count(self.n, self.delta)
        )

    def _equal(self) -> float:
        radius = prop14_radius(self.p, n=self.n, delta=self.delta, equal_groups=True)
        return self.failure(radius, math.ceil(4.5 * math.log(1 / self.delta)), equal=True)

    group_fails = quantity(
        r"P_{\mathrm{group}}",
        "the chance that the mean of n′ draws misses μ* by over 3σ*/√n′",
        _one_group,
    )
    fails = quantity("P_{14}", f"{_FAILS} Proposition 14's radius", lambda x: x._odd(prop14_radius))
    equal_fails = quantity(r"P_{\mathrm{equal}}", f"{_FAILS} the radius for equal groups", _equal)
    sharper_fails = quantity(
        r"P_{\mathrm{sharp}}",
        f"{_FAILS} the sharper radius",
        lambda x: x._odd(median_of_means_radius),
    )


GROUPS = Family(Groups, heads=(0.02, 5.0), size=(4.0, 1e4), delta=(1e-9, 0.13), draws=30, steps=20)

"""What a law, or the standard law of a family, must supply. All else derives from it."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction

import numpy as np
from flint import arb

from ..numerics.caching import cached_property
from ..numerics.floats import Array, least_double
from .points import LINE, Ends, Point


class Primitives(ABC):
    """Some exact facts, one integral in balls, and three functions over flat arrays of doubles.

    A fact may be a constant, a field or a `cached_property`. The methods that are not abstract
    need an override only where a closed form is quicker.
    """

    certified: bool  # whether the balls are proven enclosures, and not estimates
    support: Ends = LINE  # holds all the mass
    tail_index: Fraction | float  # E|X|^k is finite exactly for k below this, which may be inf
    frame: tuple[Fraction, Fraction]  # a point in the bulk and about its width, to start searches
    breaks: tuple[Fraction, ...]  # where the density is not analytic, in order
    symmetry: Fraction | None = None  # the centre of symmetry, if one is known

    @cached_property
    def exact_mean(self) -> Fraction | None:
        """The mean, if it is known to be rational."""
        return self.symmetry if self.tail_index > 1 else None

    @abstractmethod
    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        """The integrals of (x - centre)^k times the density, for k = 0, ..., order <= 2.

        They run from `lower` to `upper`, and are 0 if upper <= lower. Far tails keep their
        relative accuracy. An integral that diverges is not finite.
        """

    @abstractmethod
    def float_log_pdf(self, x: Array) -> Array:
        """The logarithm of the density of the continuous part."""

    @abstractmethod
    def float_cdf(self, x: Array) -> Array:
        """P(X <= x), accurate in the left tail."""

    @abstractmethod
    def float_sf(self, x: Array) -> Array:
        """P(X > x), accurate in the right tail."""

    def float_quantile(self, level: Array) -> Array:
        """The least x with P(X <= x) >= level, for 0 < level <= 1/2."""
        return least_double(lambda x: self.float_cdf(x) >= level, level.shape)

    def float_upper_quantile(self, level: Array) -> Array:
        """The least x with P(X > x) <= level, for 0 < level <= 1/2."""
        return least_double(lambda x: self.float_sf(x) <= level, level.shape)

    @np.errstate(all="ignore")
    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        """A fresh array of independent samples."""
        x = rng.random(math.prod(size)) + 2.0**-54
        left = x < 0.5
        x[left] = self.float_quantile(x[left])
        x[~left] = self.float_upper_quantile(x[~left] - 0.5 + 2.0**-54)
        return x.reshape(size)

"""What follows from the primitives of a law: moments and quantiles in balls, values and doubles."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from ..errors import AccuracyError, InputError, quoted
from ..numerics.balls import ball, enclose, fraction
from ..numerics.caching import cached_property
from ..numerics.floats import Array, Seed, generator, real_array
from ..numerics.inputs import Number, count, digit_count, exact, probability
from ..numerics.roots import least_passing, positive_root
from ..precision import workprec
from ..value import DEFAULT_DIGITS, Value
from .discrete.atoms import NO_ATOMS, Atoms
from .discrete.cloud import Cloud
from .points import Point, added
from .primitives import Primitives

MAX_SAMPLE = 10**10
_LABEL_WIDTH = 100
_MOST_WIDTHS = 10**30


def _point(x: Number | arb, name: str) -> Point:
    """Read a user's number, ball or infinity."""
    if isinstance(x, Fraction | arb):
        return x
    infinite = isinstance(x, float | np.floating) and math.isinf(x)
    return float(x) if infinite else exact(x, name)


def _level(level: Number) -> Fraction | arb:
    """Read the level of a quantile, which may be a ball."""
    return level if isinstance(level, arb) else probability(level, "the level of a quantile")


class Derived(Primitives):
    """All of a `Law` that needs no more than its primitives and its atoms."""

    atoms: Atoms = NO_ATOMS  # the points that have positive mass, in order
    has_density = True  # whether the continuous part has any mass

    @cached_property
    def exact_masses(self) -> bool:
        """Whether the masses in `atoms` are this law's own."""
        return not self.atoms.error

    @cached_property
    def far_bits(self) -> int:
        """The bits of precision that a location far from 0 uses up."""
        middle, width = self.frame
        return math.floor(abs(middle) / width).bit_length()

    @cached_property
    def cloud(self) -> Cloud:
        """The atoms in doubles, measured from the middle of the law."""
        return Cloud(self.atoms, *self.frame)

    @abstractmethod
    def __str__(self) -> str:
        """The text that `boundkit.law` reads back as this law, where there is one."""

    @property
    def label(self) -> str:
        """A name short enough for a title or a message."""
        return quoted(self, _LABEL_WIDTH)

    def __repr__(self) -> str:
        return str(self)

    # Balls.

    def atom_moments(self, start: int, stop: int, centre: Point = 0, order: int = 2) -> list[arb]:
        """The sums of mass * (x - centre)^k over the atoms numbered start <= i < stop."""
        return self.atoms.moments(start, stop, centre, order)

    def ball_moments(
        self,
        lower: Point = -math.inf,
        upper: Point = math.inf,
        centre: Point = 0,
        order: int = 2,
        *,
        closed: tuple[bool, bool] = (False, True),
    ) -> list[arb]:
        """E[(X - centre)^k; lower < X <= upper], for k = 0, ..., order <= 2.

        `closed` says whether an atom at each end counts. One inside a ball may or may not.
        """
        lower, upper = _point(lower, "lower"), _point(upper, "upper")
        centre = centre if isinstance(centre, arb) else exact(centre, "centre")
        order = count(order, "the order of a moment", least=0, most=2)
        totals = self.continuous_moments(lower, upper, centre, order)
        if not self.atoms:
            return totals
        first, start = self.atoms.rank(lower, inclusive=not closed[0])
        stop, last = self.atoms.rank(upper, inclusive=closed[1])
        parts = [self.atom_moments(start, stop, centre, order)]
        for i in {*range(first, min(start, last)), *range(max(stop, first), last)}:
            parts.append([x.union(0) for x in self.atom_moments(i, i + 1, centre, order)])
        return added([totals, *parts])

    def ball_cdf(self, x: Point) -> arb:
        """P(X <= x)."""
        return self.ball_moments(-math.inf, x, order=0)[0]

    def ball_sf(self, x: Point) -> arb:
        """P(X > x)."""
        return self.ball_moments(x, math.inf, order=0)[0]

    def ball_quantile(self, level: Fraction | arb) -> arb:
        """The least x with P(X <= x) >= level, for 0 < level < 1."""
        return self._ball_quantile(_level(level), upper=False)

    def ball_upper_quantile(self, level: Fraction | arb) -> arb:
        """The least x with P(X > x) <= level, for 0 < level < 1."""
        return self._ball_quantile(_level(level), upper=True)

    def _ball_quantile(self, level: Fraction | arb, *, upper: bool) -> arb:
        if ball(level) > 0.5:
            level, upper = 1 - level, not upper

        def rising(x: Fraction, with_atom: bool = True) -> arb:
            """Crosses zero at the quantile. Without the atom, it is the limit from the left."""
            if upper:
                above = self.ball_moments(x, order=0, closed=(not with_atom, True))[0]
                return 1 - above / ball(level)
            below = self.ball_moments(upper=x, order=0, closed=(False, with_atom))[0]
            return below / ball(level) - 1

        atoms = self.atoms
        i = least_passing(lambda i: rising(atoms.point(i)) >= 0, -1, len(atoms))
        if i < len(atoms) and rising(atoms.point(i), False) < 0:
            return ball(atoms.point(i))
        # Measure from an end of the support if there is one, to keep relative accuracy there.
        (low, high), (middle, width) = self.support, self.frame
        if isinstance(low, Fraction) and not rising(middle) < 0:
            origin, sign = low, 1
        elif isinstance(high, Fraction) and not rising(middle) > 0:
            origin, sign = high, -1
        else:
            origin, sign = middle, 1 if rising(middle) < 0 else -1
        while not sign * rising(origin, sign > 0) < 0 and width < _MOST_WIDTHS * self.frame[1]:
            origin, width = origin - sign * width, 4 * width  # the root may be the origin itself
        distance = positive_root(lambda d: sign * rising(origin + sign * fraction(d)), ball(width))
        return ball(origin) + sign * distance

    def require_mean(self) -> None:
        """Refuse a law that has no finite mean."""
        if self.tail_index <= 1:
            raise InputError(
                f"{self.label} has no finite mean: its tail falls like "
                f"1/x^{float(self.tail_index):.3g}, and a mean needs a power above 1"
            )

    def ball_mean(self) -> arb:
        """The mean, which must be finite."""
        self.require_mean()
        if self.exact_mean is not None:
            return ball(self.exact_mean)
        middle = self.frame[0]
        return ball(middle) + self._whole_moments(middle, 1)[1]

    def mean_point(self) -> Fraction | arb:
        """The mean: exact if it is known to be rational, and otherwise a ball."""
        return self.ball_mean() if (mean := self.exact_mean) is None else mean

    def _whole_moments(self, centre: Fraction, order: int) -> list[arb]:
        moments = self.ball_moments(centre=centre, order=order)
        if not (self.certified or moments[order].is_finite()):
            raise AccuracyError(
                f"the tail of {self.label} is too near the borderline to tell from doubles whether "
                f"its {'mean' if order == 1 else 'variance'} is finite"
            )
        return moments

    def ball_variance(self) -> arb:
        """The variance, which may be infinite."""
        if self.tail_index <= 2:
            return arb.pos_inf()
        centre = self.frame[0] if self.exact_mean is None else self.exact_mean
        _, first, second = self._whole_moments(centre, 2)
        return (second - first * first).nonnegative_part()

    # Values.

    def mean(self, *, digits: int = DEFAULT_DIGITS) -> Value:
        """The mean. It is infinite if one tail has no mean, and refused if neither has."""
        low, high = self.support
        if self.tail_index <= 1 and (low > -math.inf or high < math.inf):
            return self._value(arb.pos_inf if low > -math.inf else arb.neg_inf, digits, "the mean")
        return self._value(self.ball_mean, digits, "the mean")

    def variance(self, *, digits: int = DEFAULT_DIGITS) -> Value:
        """The variance, which may be infinite."""
        return self._value(self.ball_variance, digits, "the variance")

    def std(self, *, digits: int = DEFAULT_DIGITS) -> Value:
        """The standard deviation, which may be infinite."""
        if self.tail_index <= 2:
            return self.variance(digits=digits)
        return self._value(lambda: self.ball_variance().sqrt(), digits, "the standard deviation")

    def _value(self, compute: Callable[[], arb], digits: int, what: str) -> Value:
        """Enclose a quantity that `compute` derives from this law's balls."""
        found = enclose(compute, digits=digit_count(digits), what=f"{what} of {self.label}")
        return replace(found, certified=self.certified)

    # Doubles.

    def float_cdf(self, x: Array) -> Array:
        return _pointwise(self.ball_cdf, x)

    def float_sf(self, x: Array) -> Array:
        return _pointwise(self.ball_sf, x)

    def sample(self, size: int | tuple[int, ...], *, rng: Seed = None) -> Array:
        """Independent samples, in an array of the given length or shape."""
        with np.errstate(over="ignore", under="ignore", divide="ignore"):
            return self.draw(sample_shape(size, MAX_SAMPLE), generator(rng))

    def log_pdf(self, x: ArrayLike) -> Any:
        """The logarithm of `pdf`, which does not underflow in the tails."""
        return _over(self.float_log_pdf, x)

    def pdf(self, x: ArrayLike) -> Any:
        """The density of the continuous part. Atoms add nothing to it."""
        return _over(lambda x: np.exp(self.float_log_pdf(x)), x)

    def cdf(self, x: ArrayLike) -> Any:
        """P(X <= x), accurate in the left tail."""
        return _over(self.float_cdf, x)

    def sf(self, x: ArrayLike) -> Any:
        """P(X > x), accurate in the right tail."""
        return _over(self.float_sf, x)

    def quantile(self, level: ArrayLike) -> Any:
        """The least x with P(X <= x) >= level. The levels 0 and 1 give the `support`."""
        return _over(lambda u: self._invert(u, upper=False), level)

    def upper_quantile(self, level: ArrayLike) -> Any:
        """The least x with P(X > x) <= level, accurate for tiny levels."""
        return _over(lambda u: self._invert(u, upper=True), level)

    def _invert(self, level: Array, *, upper: bool) -> Array:
        if not ((level >= 0) & (level <= 1)).all():
            raise InputError("the level of a quantile must lie between 0 and 1")
        routes = (self.float_quantile, self.float_upper_quantile)[:: -1 if upper else 1]
        near, far = self.support[:: -1 if upper else 1]
        x = np.where(level <= 0.5, float(near), float(far))
        sides = (level <= 0.5, level > 0.5)
        for route, u, side in zip(routes, (level, 1 - level), sides, strict=True):
            if (chosen := side & (u > 0)).any():
                x[chosen] = route(u[chosen])
        return x


def _over(function: Callable[[Array], Array], x: ArrayLike) -> Any:
    """Apply a function of flat arrays to a number or to an array of any shape."""
    array = real_array(x, "the argument")
    with np.errstate(all="ignore"):
        return function(array.ravel()).reshape(array.shape)[()]


def _pointwise(function: Callable[[float], arb], x: Array) -> Array:
    """A function in balls, at each of some doubles."""
    with workprec(96):
        return np.array([y if math.isnan(y) else float(function(y)) for y in x], float)


def sample_shape(size: int | tuple[int, ...], most: int) -> tuple[int, ...]:
    """Read the argument `size`, which may ask for `most` samples in all."""
    sides = size if isinstance(size, tuple | list) else (size,)
    shape = tuple(count(side, "size", least=0) for side in sides)
    count(math.prod(shape), "size", least=0, most=most)
    return shape

"""A law on the real line, with all that derives from its primitives; and its continuous parts."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, arb
from numpy.typing import ArrayLike

from ..arithmetic.balls import ball, enclose, fraction
from ..arithmetic.caching import cached_property
from ..arithmetic.floats import Array, Seed, generator, log_of, nearest, real_array
from ..arithmetic.inputs import Number, count, digit_count, exact, positive, probability
from ..arithmetic.roots import least_passing, positive_root
from ..errors import AccuracyError, InputError, quoted
from ..precision import workprec
from ..value import DEFAULT_DIGITS, Value
from .discrete.atoms import NO_ATOMS, Atoms
from .families.standard import StandardLaw
from .points import ONE, ZERO, Ends, Point, added, placed, standardised
from .primitives import Primitives
from .writing import call_text, number_text

MAX_SAMPLE = 10**10
_LABEL_WIDTH = 100
_MOST_WIDTHS = 10**30
_LEFT, _RIGHT, _LOC = range(3)


def _point(x: Number | arb, name: str) -> Point:
    """Read a user's number, ball or infinity."""
    if isinstance(x, Fraction | arb):
        return x
    infinite = isinstance(x, float | np.floating) and math.isinf(x)
    return float(x) if infinite else exact(x, name)


def _level(level: Number) -> Fraction | arb:
    """Read the level of a quantile, which may be a ball."""
    return level if isinstance(level, arb) else probability(level, "the level of a quantile")


class Law(Primitives):
    """A probability law on the real line: atoms, plus a continuous part that has a density.

    Laws are immutable, hashable and picklable. Build one with `boundkit.law`. Methods named
    `ball_*` and `*_moments` give balls at the working precision, whose radii are error estimates
    if the law is not `certified`. `pdf`, `cdf` and the like give doubles, over arrays.

    A subclass is a frozen dataclass with `repr=False` that supplies the `Primitives` and its text.
    If it has atoms it sets `atoms`, and if their masses are not those of `atoms` it overrides
    `atom_moments`. Moments, quantiles and trimming then derive from these.
    """

    atoms: Atoms = NO_ATOMS  # the points that have positive mass, in order
    exact_masses = False  # whether the masses in `atoms` are this law's own
    has_density = True  # whether the continuous part has any mass

    @cached_property
    def far_bits(self) -> int:
        """The bits of precision that a location far from 0 uses up."""
        middle, width = self.frame
        return math.floor(abs(middle) / width).bit_length()

    @cached_property
    def components(self) -> tuple[tuple[Fraction, Continuous], ...]:
        """The continuous part as (weight, law) pairs. With `atoms`, they make up the law."""
        raise InputError(f"{self.label} is not a mixture of atoms and named families")

    @cached_property
    def breaks(self) -> tuple[Fraction, ...]:
        return tuple(sorted({x for _, part in self.components for x in part.breaks}))

    @abstractmethod
    def __str__(self) -> str:
        """The text that `boundkit.law` reads back as this law, where there is one."""

    @property
    def label(self) -> str:
        """A name short enough for a title or a message."""
        return quoted(self, _LABEL_WIDTH)

    def __repr__(self) -> str:
        return str(self)

    def shifted(self, by: Number) -> Law:
        """The law of X + by."""
        return self._affine(Fraction(1), exact(by, "the shift"))

    def scaled(self, by: Number) -> Law:
        """The law of by * X, for a positive factor."""
        return self._affine(positive(by, "the factor"), Fraction(0))

    def _affine(self, factor: Fraction, shift: Fraction) -> Law:
        raise InputError(f"{self.label} cannot be shifted or scaled")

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

    def ball_pdf(self, z: acb, analytic: bool, near: Fraction | None = None) -> acb:
        """The density of the continuous part, as an integrand for `acb.integral`.

        `near` is a real point that is no break. It selects the formula that holds between the
        breaks on either side, so that an integral from break to break converges quickly.
        """
        terms = (ball(w) * part.ball_pdf(z, analytic, near) for w, part in self.components)
        return sum(terms, acb(0))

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


@dataclass(frozen=True, repr=False)
class Continuous(Law):
    """The law of loc + scale * Z, where Z follows `family`."""

    family: StandardLaw
    loc: Fraction = ZERO
    scale: Fraction = ONE

    def __post_init__(self) -> None:
        if self.scale <= 0:
            shown = number_text(self.scale)[:40]
            raise InputError(f"{self.family.name}: scale must be positive, not {shown}")

    @property
    def standard(self) -> Continuous:
        """The law of Z."""
        return Continuous(self.family)

    def _placed(self, z: Fraction) -> Fraction:
        return self.loc + self.scale * z

    @cached_property
    def certified(self) -> bool:
        return self.family.certified

    @cached_property
    def support(self) -> Ends:
        return placed(self.family.support, self.loc, self.scale)

    @cached_property
    def tail_index(self) -> Fraction | float:
        return self.family.tail_index

    @cached_property
    def frame(self) -> tuple[Fraction, Fraction]:
        middle, width = self.family.frame
        return self._placed(middle), self.scale * width

    @cached_property
    def components(self) -> tuple[tuple[Fraction, Continuous], ...]:
        return ((ONE, self),)

    @cached_property
    def breaks(self) -> tuple[Fraction, ...]:
        return tuple(map(self._placed, self.family.breaks))

    @property
    def singularities(self) -> tuple[Fraction, ...]:
        """The breaks up to which `ball_log_pdf` is not analytic, such as 0 for gamma(a=0.3)."""
        return tuple(map(self._placed, self.family.singularities))

    @cached_property
    def symmetry(self) -> Fraction | None:
        return None if (z := self.family.symmetry) is None else self._placed(z)

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return None if (z := self.family.exact_mean) is None else self._placed(z)

    def __str__(self) -> str:
        return call_text(self.family.name, self.family.shapes, self.loc, self.scale)

    def _affine(self, factor: Fraction, shift: Fraction) -> Continuous:
        return Continuous(self.family, factor * self.loc + shift, factor * self.scale)

    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        if any(
            isinstance(x, float) and x == end for x, end in ((lower, math.inf), (upper, -math.inf))
        ):
            return [arb(0)] * (order + 1)
        a, b, c = (standardised(x, self.loc, self.scale) for x in (lower, upper, centre))
        moments = self.family.continuous_moments(a, b, c, order)
        return [x * ball(self.scale**k) if k else x for k, x in enumerate(moments)]

    def ball_log_pdf(self, z: acb, analytic: bool, near: Fraction | None = None) -> acb:
        """The logarithm of `ball_pdf`. It is -inf outside the support, and nan across a break."""
        loc, scale = ball(self.loc), ball(self.scale)
        y = (z - loc) / scale
        piece = self.family.piece(y.real if near is None else (near - self.loc) / self.scale)
        if piece is None:
            return acb(arb.nan())
        low, high = self.family.support
        if not low <= piece <= high:
            return acb(arb.neg_inf())
        return self.family.ball_log_pdf(y, analytic, piece) - scale.log()

    def ball_pdf(self, z: acb, analytic: bool, near: Fraction | None = None) -> acb:
        logarithm = self.ball_log_pdf(z, analytic, near)
        if logarithm.is_finite():
            return logarithm.exp()
        if logarithm.real < 0:
            return acb(0)
        if analytic or not z.imag.is_zero() or self.family.peak is None:
            return acb(arb.nan())
        return acb(ball(self.family.peak / self.scale).union(0))

    @cached_property
    def _doubles(self) -> list[tuple[float, float, float]]:
        """For each anchor of the family and for 0: its place as a double, the rest, the scale."""
        loc, scale = float(nearest(self.loc)), float(nearest(self.scale))
        if not (abs(loc) < 1e300 and 1e-300 < scale < 1e300):
            raise InputError(f"{self.label} lies outside the range of doubles; change its units")
        places = map(self._placed, (*self.family.anchors, ZERO))
        return [(float(x), float(x - Fraction(float(x))), scale) for x in places]

    def _z(self, x: Array, anchor: int) -> Array:
        loc, rest, scale = self._doubles[anchor]
        z = x - loc if loc else x
        # At an end of the support, the double nearest to it must stand for it.
        if abs(rest) > 1e-14 * scale:
            z = z - rest
        return z if scale == 1 else z / scale

    def _x(self, z: Array, anchor: int = _LOC) -> Array:
        """The inverse of `_z`, in place."""
        loc, _, scale = self._doubles[anchor]
        if scale != 1:
            z *= scale
        if loc:
            z += loc
        return z

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return self._x(self.family.draw(size, rng))

    def float_log_pdf(self, x: Array) -> Array:
        found = self.family.float_log_pdf(self._z(x, _LEFT))
        return found if self.scale == 1 else found - log_of(self.scale)

    def float_cdf(self, x: Array) -> Array:
        return self.family.float_cdf(self._z(x, _LEFT))

    def float_sf(self, x: Array) -> Array:
        return self.family.float_sf(self._z(x, _RIGHT))

    def float_quantile(self, level: Array) -> Array:
        return self._x(np.array(self.family.float_quantile(level)), _LEFT)

    def float_upper_quantile(self, level: Array) -> Array:
        return self._x(np.array(self.family.float_upper_quantile(level)), _RIGHT)

"""The contract of a law on the real line: a few primitives, and what derives from them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from flint import acb, arb
from numpy.typing import ArrayLike

from ..arithmetic.balls import ball, enclose, fraction
from ..arithmetic.floats import Array, Seed, generator, real_array
from ..arithmetic.inputs import Number, count, digit_count, exact, positive, probability
from ..arithmetic.roots import least_double, least_passing, positive_root
from ..errors import AccuracyError, InputError, quoted
from ..precision import workprec
from ..value import DEFAULT_DIGITS, Value
from .discrete.atoms import NO_ATOMS, Atoms

if TYPE_CHECKING:
    from .continuous import Continuous

# An exact number or a ball. The only floats are -math.inf and math.inf.
Point: TypeAlias = Fraction | int | arb | float

MAX_SAMPLE = 10**10
_LABEL_WIDTH = 100
_MOST_WIDTHS = 10**30


def difference(x: Point, y: Point) -> Point:
    """x - y, exactly if both are exact."""
    return ball(x) - ball(y) if isinstance(x, arb) or isinstance(y, arb) else x - y


def _point(x: Any, name: str) -> Point:
    """Read a user's number, ball or infinity."""
    if isinstance(x, Fraction | arb):
        return x
    infinite = isinstance(x, float | np.floating) and math.isinf(x)
    return float(x) if infinite else exact(x, name)


def _level(level: Number) -> Fraction | arb:
    """Read the level of a quantile, which may be a ball."""
    return level if isinstance(level, arb) else probability(level, "the level of a quantile")


class Law(ABC):
    """A probability law on the real line: atoms, plus a continuous part that has a density.

    Laws are immutable, hashable and picklable. Build one with `boundkit.law`. Methods named
    `ball_*` and `*_moments` give balls at the working precision, whose radii are error estimates
    if the law is not `certified`. `pdf`, `cdf` and the like give doubles, over arrays.

    A subclass is a frozen dataclass with `repr=False` that supplies the abstract members. If it
    has atoms it sets `atoms`, and if their masses are not those of `atoms` it overrides
    `atom_moments`. Moments, quantiles and trimming then derive from these.
    """

    # What the law is made of.

    @property
    @abstractmethod
    def certified(self) -> bool:
        """Whether the balls of this law are proven enclosures."""

    @property
    @abstractmethod
    def support(self) -> tuple[Fraction | float, Fraction | float]:
        """The ends of an interval that holds all the mass: exact, or infinite."""

    @property
    @abstractmethod
    def tail_index(self) -> Fraction | float:
        """E|X|^k is finite exactly for k below this. It is infinite for light tails."""

    @property
    @abstractmethod
    def frame(self) -> tuple[Fraction, Fraction]:
        """A point in the bulk and a positive length of about its width, to start searches."""

    @property
    def far_bits(self) -> int:
        """The bits of precision that a location far from 0 uses up."""
        middle, width = self.frame
        return math.floor(abs(middle) / width).bit_length()

    @property
    def atoms(self) -> Atoms:
        """The points that have positive mass, in order."""
        return NO_ATOMS

    @property
    def exact_masses(self) -> bool:
        """Whether the masses in `atoms` are this law's own."""
        return False

    @property
    def components(self) -> tuple[tuple[Fraction, Continuous], ...]:
        """The continuous part as (weight, law) pairs. With `atoms`, they make up the law."""
        raise InputError(f"{self.label} is not a mixture of atoms and named families")

    @property
    def has_density(self) -> bool:
        """Whether the continuous part has any mass."""
        return True

    @property
    def breaks(self) -> tuple[Fraction, ...]:
        """The points at which the density is not analytic, in order."""
        return tuple(sorted({x for _, part in self.components for x in part.breaks}))

    @property
    def symmetry(self) -> Fraction | None:
        """The centre of symmetry, if the law is known to have one."""
        return None

    @property
    def exact_mean(self) -> Fraction | None:
        """The mean, if it is known to be rational."""
        return self.symmetry if self.tail_index > 1 else None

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

    @abstractmethod
    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        """The integrals of (x - centre)^k times the density, for k = 0, ..., order <= 2.

        They run from `lower` to `upper`, and are 0 if upper <= lower. Far tails keep their
        relative accuracy. An integral that diverges is not finite.
        """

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
        return [sum(terms) for terms in zip(totals, *parts, strict=True)]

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
        if ball(level := _level(level)) > 0.5:
            return self.ball_upper_quantile(1 - level)

        def rising(x: Fraction, with_atom: bool = True) -> arb:
            below = self.ball_moments(upper=x, order=0, closed=(False, with_atom))[0]
            return below / ball(level) - 1

        return self._crossing(rising)

    def ball_upper_quantile(self, level: Fraction | arb) -> arb:
        """The least x with P(X > x) <= level, for 0 < level < 1."""
        if ball(level := _level(level)) > 0.5:
            return self.ball_quantile(1 - level)

        def rising(x: Fraction, with_atom: bool = True) -> arb:
            above = self.ball_moments(x, order=0, closed=(not with_atom, True))[0]
            return 1 - above / ball(level)

        return self._crossing(rising)

    def _crossing(self, rising: Callable[..., arb]) -> arb:
        """Where a rising function crosses zero. `rising(x, False)` is its limit from the left."""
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
            return self.value(arb.pos_inf if low > -math.inf else arb.neg_inf, digits, "the mean")
        return self.value(self.ball_mean, digits, "the mean")

    def variance(self, *, digits: int = DEFAULT_DIGITS) -> Value:
        """The variance, which may be infinite."""
        return self.value(self.ball_variance, digits, "the variance")

    def std(self, *, digits: int = DEFAULT_DIGITS) -> Value:
        """The standard deviation, which may be infinite."""
        if self.tail_index <= 2:
            return self.variance(digits=digits)
        return self.value(lambda: self.ball_variance().sqrt(), digits, "the standard deviation")

    def value(self, compute: Callable[[], arb], digits: int, what: str) -> Value:
        """Enclose a quantity that `compute` derives from this law's balls."""
        found = enclose(compute, digits=digit_count(digits), what=f"{what} of {self.label}")
        return replace(found, certified=self.certified)

    # Doubles.

    @abstractmethod
    def _draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        """A fresh array of independent samples."""

    @abstractmethod
    def _log_pdf(self, x: Array) -> Array:
        """The logarithm of the density of the continuous part."""

    def _cdf(self, x: Array) -> Array:
        return pointwise(self.ball_cdf, x)

    def _sf(self, x: Array) -> Array:
        return pointwise(self.ball_sf, x)

    def _quantile(self, level: Array) -> Array:
        """Called for 0 < level <= 1/2 only."""
        return least_double(lambda x: self._cdf(x) >= level, level.shape)

    def _upper_quantile(self, level: Array) -> Array:
        """Called for 0 < level <= 1/2 only."""
        return least_double(lambda x: self._sf(x) <= level, level.shape)

    def sample(self, size: int | tuple[int, ...], *, rng: Seed = None) -> Array:
        """Independent samples, in an array of the given length or shape."""
        sides = size if isinstance(size, tuple | list) else (size,)
        shape = tuple(count(side, "size", least=0) for side in sides)
        count(math.prod(shape), "size", least=0, most=MAX_SAMPLE)
        with np.errstate(over="ignore", under="ignore", divide="ignore"):
            return self._draw(shape, generator(rng))

    def log_pdf(self, x: ArrayLike) -> Any:
        """The logarithm of `pdf`, which does not underflow in the tails."""
        return _over(self._log_pdf, x)

    def pdf(self, x: ArrayLike) -> Any:
        """The density of the continuous part. Atoms add nothing to it."""
        return _over(lambda x: np.exp(self._log_pdf(x)), x)

    def cdf(self, x: ArrayLike) -> Any:
        """P(X <= x), accurate in the left tail."""
        return _over(self._cdf, x)

    def sf(self, x: ArrayLike) -> Any:
        """P(X > x), accurate in the right tail."""
        return _over(self._sf, x)

    def quantile(self, level: ArrayLike) -> Any:
        """The least x with P(X <= x) >= level. The levels 0 and 1 give the `support`."""
        return _over(lambda u: self._invert(u, upper=False), level)

    def upper_quantile(self, level: ArrayLike) -> Any:
        """The least x with P(X > x) <= level, accurate for tiny levels."""
        return _over(lambda u: self._invert(u, upper=True), level)

    def _invert(self, level: Array, *, upper: bool) -> Array:
        if not ((level >= 0) & (level <= 1)).all():
            raise InputError("the level of a quantile must lie between 0 and 1")
        routes = (self._quantile, self._upper_quantile)[:: -1 if upper else 1]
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


def pointwise(function: Callable[[Any], arb], x: Array) -> Array:
    """A function in balls, at each of some doubles."""
    with workprec(96):
        return np.array([y if math.isnan(y) else float(function(y)) for y in x], float)

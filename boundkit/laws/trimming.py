"""Trimming (DLSV23, Definition 1): remove the mass t that lies farthest from the mean.

Departure: the paper does not treat atoms. Here the radius r is the least number with
P(|X - mu| > r) <= t, and every atom at distance exactly r keeps the same fraction of its mass,
so that exactly t is removed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import reduce
from typing import Any, Generic, TypeVar

from flint import arb, ctx

from ..errors import AccuracyError
from ..numerics.balls import ball, fraction, is_accurate, not_negative, power, precisions, real_sqrt
from ..numerics.inputs import Number, digit_count, probability
from ..numerics.roots import least_passing, positive_root
from ..precision import workprec
from ..value import DEFAULT_DIGITS, Value
from .base import Law
from .convert import law as as_law
from .points import Point, added, difference

Result = TypeVar("Result")
Quantity = TypeVar("Quantity", Value, arb)
Window = tuple[Point, Point]

_ZEROS = arb(0), arb(0)
_FAR = 1000
_GUARD_BITS = 10
_FLOAT_BITS = 24


@dataclass(frozen=True)
class Trimmed(Generic[Quantity]):
    """A trimmed law p*. `shift` is mu* - mu, and `bias` is its size.

    `keep` is the fraction that an atom at distance `radius` keeps, or 1 if there is none.
    """

    mass: Quantity
    mean: Quantity
    radius: Quantity
    keep: Quantity
    mu_star: Quantity
    sigma_star: Quantity
    shift: Quantity
    bias: Quantity


@dataclass(frozen=True)
class Trimming(Trimmed[arb]):
    """`Trimmed` in balls. It also numbers the atoms inside the radius, and those on it."""

    kept: range
    boundary: tuple[int, ...]

    @property
    def balls(self) -> list[arb]:
        return [getattr(self, field.name) for field in fields(Trimmed)]

    def values(self, digits: int, *, certified: bool) -> Trimmed[Value]:
        return Trimmed(
            *(Value.from_ball(x, digits=digits, certified=certified) for x in self.balls)
        )


def trim(law: Any, mass: Number, *, digits: int = DEFAULT_DIGITS) -> Trimmed[Value]:
    """Remove from a law the given mass, taking what lies farthest from its mean.

    >>> trimmed = trim("bernoulli(p=0.2)", 0.1)
    >>> trimmed.radius, trimmed.keep, trimmed.mu_star
    (0.8, 0.5, 0.111111111111111)
    """
    p, t, digits = as_law(law), probability(mass, "the trimmed mass"), digit_count(digits)
    found = settle(p, lambda: trim_balls(p, t), lambda trimming: trimming.balls, digits)
    return found.values(digits, certified=p.certified)


def trim_floats(law: Law, mass: float) -> tuple[float, float]:
    """The bias and sigma* to about six digits, cheaply enough to search over the mass."""
    t = Fraction(mass)

    def compute() -> Trimming:
        return trim_balls(law, t, bits=ctx.prec - _FLOAT_BITS // 2)

    found = settle(law, compute, lambda x: [x.bias + x.sigma_star * ball(t).sqrt()], 6)
    return float(found.bias), float(found.sigma_star)


def settle(
    law: Law, compute: Callable[[], Result], balls: Callable[[Result], Sequence[arb]], digits: int
) -> Result:
    """Call `compute` at rising precision, until the `balls` of its result have `digits` digits.

    As with `enclose`, the last result is returned if it is finite. It stops sooner if precision
    has ceased to help, as for an uncertified law.
    """
    found, failure = None, None
    before: list[arb] = []
    for bits in precisions(digits):
        with workprec(bits):
            try:
                result = compute()
            except AccuracyError as error:
                failure = error
                continue
            rough = [x for x in balls(result) if not is_accurate(x, digits)]
        if all(x.is_finite() for x in rough):
            found, radii = result, [x.rad() for x in rough]
            stuck = before and all(any(2 * r > s > r / 2 for s in before) for r in radii)
            if not rough or stuck or not law.certified:
                break
            before = radii
    if found is None:
        raise failure or AccuracyError(f"the moments of {law.label} cannot be enclosed")
    return found


def trim_balls(law: Law, mass: Fraction | arb, *, bits: int | None = None) -> Trimming:
    """Trim at the working precision. `bits` asks for a rougher radius, which is found sooner.

    Raises AccuracyError if this precision cannot tell which atoms go.
    """
    law.require_mean()
    bits = bits or ctx.prec
    with workprec(ctx.prec + _GUARD_BITS + law.far_bits):
        return _Trimmer(law, mass).run(bits)


@dataclass(frozen=True)
class _Rim:
    """The two slivers in which the window may end. Beside a pole they can hold much of the mass.

    Their share of the trimmed mass is known, since the total is t. `removed` and `kept` each give
    the mass in both slivers together, and then that in the right one.
    """

    outer: Window
    inner: Window
    ends: tuple[arb, arb] = _ZEROS
    removed: tuple[arb, arb] = _ZEROS
    kept: tuple[arb, arb] = _ZEROS

    def moment(self, k: int, centre: arb, masses: tuple[arb, arb]) -> arb:
        left, right = (power(end - centre, k) for end in self.ends)
        return masses[0] * left + masses[1] * (right - left)


class _Trimmer:
    """Numbers here stay Fractions for as long as they can, so that ties are seen exactly."""

    def __init__(self, law: Law, mass: Fraction | arb) -> None:
        self.law, self.t, self.count = law, mass, len(law.atoms)
        self.mean = law.mean_point()

    def run(self, bits: int) -> Trimming:
        law, mean, rest = self.law, ball(self.mean), ball(difference(1, self.t))
        kept, boundary = self._split_atoms()
        gone = [range(kept.start), range(kept.stop, self.count)]
        on_edge = [range(i, i + 1) for i in boundary]
        if boundary:
            radius, window = self._window(boundary[0])
            keep = (self._surplus(gone, window) / ball(self._atoms(on_edge, 0, 0)[0])).min(1)
            rim = _Rim(window, window)
        else:
            radius, keep = self._radius(gone, bits), arb(1)
            rim = self._rim(radius, gone)

        # The kept part balances the removed part, whose first moment does not cancel as t -> 0.
        shift = arb(0)
        if law.symmetry is None:
            removed = self._tails(rim.outer, self.mean, 1)[1] + rim.moment(1, mean, rim.removed)
            removed += ball(self._atoms(gone, self.mean, 1)[1])
            shift = (keep * ball(self._atoms(on_edge, self.mean, 1)[1]) - removed) / rest

        # About the only atom that is kept, a variance of zero comes out exactly.
        lone, mu_star = [*kept[:2], *boundary], mean + shift
        centre = law.atoms.point(lone[0]) if len(lone) == 1 else fraction(mu_star)
        inside = law.continuous_moments(*rim.inner, centre, 2)
        whole, partly = self._atoms([kept], centre, 2), self._atoms(on_edge, centre, 2)
        first, second = (
            inside[k]
            + rim.moment(k, ball(centre), rim.kept)
            + ball(whole[k])
            + keep * ball(partly[k])
            for k in (1, 2)
        )
        if (direct := ball(centre) + first / rest).rad() < mu_star.rad():
            mu_star = direct
        variance = (second - first * first / rest) / rest
        sigma = real_sqrt(variance)
        bias = not_negative(abs(shift))
        balls = ball(self.t), mean, radius, keep, mu_star, sigma, shift, bias
        return Trimming(*balls, kept, boundary)

    def _rim(self, radius: arb, gone: Sequence[range]) -> _Rim:
        left, right = ball(self.mean) - radius, ball(self.mean) + radius
        if not left < right:
            return _Rim((left, right), (left, right))
        outer = fraction(left.lower()), fraction(right.upper())
        inner = fraction(left.upper()), fraction(right.lower())
        on_left = self.law.continuous_moments(outer[0], inner[0], 0, 0)[0]
        on_right = self.law.continuous_moments(inner[1], outer[1], 0, 0)[0]
        owed = -self._surplus(gone, outer)
        from_right = (owed - on_left).max(0).union(owed.min(on_right))
        kept = on_left + on_right - owed, on_right - from_right
        return _Rim(outer, inner, (left, right), (owed, from_right), kept)

    def _atoms(self, runs: Sequence[range], centre: Point, order: int) -> list[Any]:
        """The moments of some runs of atoms."""
        runs = [run for run in runs if run]
        each: Sequence[Sequence[Fraction | arb]]
        if self.law.exact_masses and not isinstance(centre, arb):
            each = [
                self.law.atoms.sums(run.start, run.stop, order, Fraction(centre)) for run in runs
            ]
        else:
            each = [self.law.atom_moments(run.start, run.stop, centre, order) for run in runs]
        return [sum((sums[k] for sums in each), 0) for k in range(order + 1)]

    def _tails(self, window: Window, centre: Point, order: int) -> list[arb]:
        """The moments of the continuous part outside a window."""
        right = self.law.continuous_moments(window[1], math.inf, centre, order)
        left = self.law.continuous_moments(-math.inf, window[0], centre, order)
        return added([left, right])

    def _surplus(self, gone: Sequence[range], window: Window) -> arb:
        """By how much some atoms, and the density outside a window, outweigh t."""
        return ball(difference(self._atoms(gone, 0, 0)[0], self.t)) + self._tails(window, 0, 0)[0]

    def _window(self, i: int) -> tuple[arb, Window]:
        """The distance of an atom from the mean, and the window that reaches just that far."""
        x = self.law.atoms.point(i)
        offset, mirror = difference(x, self.mean), difference(2 * self.mean, x)
        if offset >= 0 or offset <= 0:
            return abs(ball(offset)), (mirror, x) if offset >= 0 else (x, mirror)
        return abs(ball(offset)), (ball(x).union(ball(mirror)),) * 2

    def _beyond(self, i: int) -> arb:
        """P(|X - mu| > the distance of atom i) - t."""
        _, window = self._window(i)
        below = self.law.atoms.rank(window[0], inclusive=False)
        above = self.law.atoms.rank(window[1], inclusive=True)[::-1]
        cases = {(min(j, i), max(k, i + 1)) for j, k in zip(below, above, strict=True)}
        found = [self._surplus([range(j), range(k, self.count)], window) for j, k in cases]
        return reduce(arb.union, found)

    def _split_atoms(self) -> tuple[range, tuple[int, ...]]:
        """The atoms strictly inside the radius, and those on it."""
        if not self.count:
            return range(0), ()
        middle = self.law.atoms.rank(self.mean, inclusive=False)[0]
        # On each side, the nearest atom that lies at or beyond the radius.
        right = least_passing(lambda i: self._beyond(i) <= 0, middle - 1, self.count)
        left = -least_passing(lambda i: self._beyond(-i) <= 0, -middle, 1)
        kept = range(left + 1, right)
        if not all(self._beyond(i) > 0 for i in {*kept[:1], *kept[-1:]}):
            raise self._tie()
        nearest = [i for i in (left, right) if 0 <= i < self.count]
        if len(nearest) == 2:
            lean = difference(
                self.law.atoms.point(left) + self.law.atoms.point(right), 2 * self.mean
            )
            nearest = [left] if lean > 0 else [right] if lean < 0 else nearest
        if not nearest:
            return kept, ()
        # Either those atoms are needed to make up t, or the density makes it up before them.
        gone = [range(kept.start), range(kept.stop, self.count)]
        surpluses = [self._surplus(gone, self._window(i)[1]) for i in nearest]
        if all(surplus <= 0 for surplus in surpluses):
            return kept, ()
        if surpluses[0] > 0 and (len(nearest) == 1 or lean == 0):
            return kept, tuple(nearest)
        raise self._tie()

    def _radius(self, gone: Sequence[range], bits: int) -> arb:
        """The radius, when no atom lies on it."""
        share = ball(difference(self.t, self._atoms(gone, 0, 0)[0]))

        low, high = self.law.support
        bounded, even = -math.inf < low and high < math.inf, self.law.symmetry is not None

        def spare(left: Point, right: Point) -> arb:
            """Rises with the window, and is 0 when the density outside it makes up the share."""
            if even:
                tails = 2 * self.law.continuous_moments(right, math.inf, 0, 0)[0]
            else:
                tails = self._tails((left, right), 0, 0)[0]
            if tails > 0 and share > 0:
                # Whichever is nearer to linear, so that secant steps converge.
                return share - tails if bounded else (share / tails).log()
            return arb.pos_inf() if tails <= share else -tails if share <= 0 else arb.nan()

        def rising(r: arb) -> arb:
            reach = r if isinstance(self.mean, arb) else fraction(r)
            return spare(difference(self.mean, reach), difference(self.mean, -reach))

        def from_left(gap: arb) -> arb:
            return -spare(left := origin + fraction(gap), difference(2 * self.mean, left))

        # From a mean far past it, the bulk looks like one step, which could only be bisected.
        middle, width = self.law.frame
        origin = Fraction(max(low, middle - _FAR * width))
        reach = ball(difference(self.mean, origin))
        if reach > _FAR**2 * ball(width) and from_left(arb(0)) < 0 < from_left(reach / _FAR):
            return reach - positive_root(from_left, ball(width), bits=bits)
        return positive_root(rising, ball(width), bits=bits)

    def _tie(self) -> AccuracyError:
        return AccuracyError(
            f"cannot tell which atoms of {self.law.label} are trimmed: two of them lie equally far "
            "from the mean, or the trimmed mass ends at one, to within the accuracy of the law"
        )

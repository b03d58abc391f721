"""The weights behind three partners: Definition 4 as printed and as repaired, and the sharp one.

Throughout z = x - mu, y = clip(a z), and `reach` is 1/a, the distance at which the clip sets in.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from flint import arb

from ....errors import AccuracyError, UnmetHypothesisError
from ....laws.base import Law
from ....laws.points import Point, difference
from ....laws.reweighted.integrand import Line
from ....laws.reweighted.weight import Linear, Piece, Weight, capped_largest, flat, monotone_pieces
from ....laws.trimming import Trimming
from ....numerics.balls import ball, fraction, not_negative, precisions, real_sqrt
from ....numerics.roots import positive_root
from ....precision import workprec
from ....value import DEFAULT_DIGITS
from ..error_function import error_balls
from ..testing import hellinger_budget

CONSTANTS = {"printed": Fraction(1, 8), "repaired": Fraction(1, 7)}
_LAMBDA = Fraction(3, 4)
_SHARP_RATE = Fraction(1, 10)


@dataclass(frozen=True)
class Blend:
    """Definition 4, Case 1: q = lambda p + (1 - lambda) p*, with lambda = 3/4.

    Departure: it also serves when eps = 0, where Case 2 is undefined.
    """

    n: int
    delta: Fraction

    def __str__(self) -> str:
        return "the blended partner"

    def weight(self, p: Law) -> Weight:
        cut, _ = error_balls(p, self.n, self.delta)
        t, share, kept = cut.mass, ball(1 - _LAMBDA), cut.kept
        outside, inside = flat(-share), flat(share * t / (1 - t))
        edge = flat(share * (cut.keep - 1 + t) / (1 - t))
        low, high = cut.mean - cut.radius, cut.mean + cut.radius
        start = kept.start - (kept.start - 1 in cut.boundary)
        stop = kept.stop + (kept.stop in cut.boundary)
        pieces = (
            Piece(outside, range(start), (-math.inf, low)),
            Piece(edge, range(start, kept.start)),
            Piece(inside, kept, (low, high)),
            Piece(edge, range(kept.stop, stop)),
            Piece(outside, range(stop, len(p.atoms)), (high, math.inf)),
        )
        filled = kept or p.continuous_moments(low, high, 0, 0)[0] > 0 or not cut.boundary
        largest = 1 + (inside if filled else edge).line.level
        first = arb(0) if cut.radius.is_zero() else share * cut.shift
        return Weight(pieces, largest, excess=arb(0), first=first)


@dataclass(frozen=True)
class ClippedTilt:
    """q proportional to (1 + sign * y) p: Definition 4's Case 2, and the sharp construction."""

    method: str
    n: int
    delta: Fraction
    sign: int = 1
    is_heavier: bool = False  # the mass is known to be at least 1

    def __str__(self) -> str:
        return f"the {self.method} partner"

    def weight(self, p: Law) -> Weight:
        mean, reach = p.mean_point(), self.reach(p)
        shape = Linear(Line(arb(0), self.sign / ball(reach), mean))
        cuts = difference(mean, reach), difference(mean, -reach)
        pieces = monotone_pieces(p, cuts, (flat(-self.sign), shape, flat(self.sign)))
        left, right = _overshoots(p, mean, reach)
        # E y, from the clipped tails alone: summed directly, it would cancel to nothing.
        excess = arb(0) if p.symmetry is not None else self.sign * (left - right) / ball(reach)
        excess = not_negative(excess) if self.is_heavier else excess
        return Weight(pieces, capped_largest(p, shape, 1), excess=excess, capped=True)

    def reach(self, p: Law) -> Point:
        """1/a."""
        cut, _ = error_balls(p, self.n, self.delta)
        u = -ball(self.delta).log() / self.n
        if self.method == "sharp":
            return _sharp_reach(p, cut, 2 * hellinger_budget(self.n, self.delta), u)
        mean, goal = p.mean_point(), ball(CONSTANTS[self.method]) * cut.sigma_star * u.sqrt()
        if goal >= overshoot(p, mean, 0):
            raise UnmetHypothesisError(
                "Definition 4's equation for a has no root here; it has one if "
                "log(1/delta)/n <= 2.19"
            )

        def rising(reach: arb) -> arb:
            at = p, mean, fraction(reach)
            return goal / (reach * _clipped_square(*at) + overshoot(*at)) - 1  # goal / g(a) - 1

        return positive_root(rising, cut.sigma_star * cut.sigma_star / goal)


def heavier_tilt(p: Law, method: str, n: int, delta: Fraction) -> ClippedTilt:
    """The tilt whose mass is at least 1. On a tie its sign is +."""
    rule = ClippedTilt(method, n, delta)
    for bits in precisions(DEFAULT_DIGITS) if p.symmetry is None else ():
        with workprec(bits + p.far_bits):
            try:
                left, right = _overshoots(p, p.mean_point(), rule.reach(p))
            except AccuracyError:
                continue
        if left >= right or right > left:
            return ClippedTilt(method, n, delta, 1 if left >= right else -1, is_heavier=True)
        # A tail may be too light to enclose away from zero, or for doubles to show.
        if right.is_zero() or (left.is_zero() and p.support[1] == math.inf) or not p.certified:
            return ClippedTilt(method, n, delta, -1 if left.is_zero() else 1, is_heavier=True)
        if bits > 4 * n.bit_length() + 300:
            break
    return rule


def _overshoots(p: Law, mean: Point, reach: Point) -> tuple[arb, arb]:
    """E(-z - reach)+ and E(z - reach)+."""
    low, high = difference(mean, reach), difference(mean, -reach)
    left = p.ball_moments(-math.inf, low, low, 1, closed=(False, False))[1]
    return -left, p.ball_moments(high, math.inf, high, 1)[1]


def overshoot(p: Law, mean: Point, reach: Point) -> arb:
    """E(|z| - reach)+."""
    return sum(_overshoots(p, mean, reach), arb(0))


def _clipped_square(p: Law, mean: Point, reach: Point) -> arb:
    """E y^2."""
    centre, distance = (fraction(x) if isinstance(x, arb) else Fraction(x) for x in (mean, reach))
    low, high = centre - distance, centre + distance
    inside = p.ball_moments(low, high, mean, 2)[2] / (ball(reach) * ball(reach))
    outside = p.ball_moments(-math.inf, low, 0, 0)[0] + p.ball_moments(high, math.inf, 0, 0)[0]
    # Exact cuts keep every atom on one side. Between them and the true cuts |y| is 1 +- slip.
    slip = sum((x.rad() for x in (mean, reach) if isinstance(x, arb)), arb(0)) / ball(distance)
    factor = arb(1, (4 * slip).abs_upper()) if slip < 0.1 else arb.nan()
    return (inside + outside) * factor


def _sharp_reach(p: Law, cut: Trimming, h: arb, u: arb) -> Point:
    """The least reach >= r with phi V + W <= h. See docs/proofs/partner.md, section 5."""
    mean, radius = p.mean_point(), cut.radius
    kept = (1 - cut.mass) * (cut.sigma_star * cut.sigma_star + cut.bias * cut.bias)
    if not (u <= ball(_SHARP_RATE) or u > ball(_SHARP_RATE)):
        raise AccuracyError("log(1/delta)/n is too close to 0.1")

    def load(reach: Point) -> arb:
        a = 1 / ball(reach)
        root = 1 + real_sqrt(1 - a * radius) if u <= ball(_SHARP_RATE) else arb(1)
        return _clipped_square(p, mean, reach) - (1 - 1 / (root * root)) * a * a * kept

    if cut.mass + kept / (radius * radius) <= h:  # at reach = r, phi = 1 and W = t
        edge = difference(p.atoms.point(cut.boundary[0]), mean) if cut.boundary else radius
        return cast(Point, abs(edge))  # the stub of `abs` loses a union
    found = positive_root(lambda reach: (h / load(fraction(reach))).sqrt() - 1, radius)
    return found.max(radius)

"""The optimal partner: of all q with Fact 1's condition and dq/dp <= 2, the one of farthest mean.

The proof is in docs/proofs/partner.md, section 4. The search only proposes exact parameters; what
is claimed about q, and the bound on every other q, is enclosed afterwards.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from operator import mul

import numpy as np
from flint import arb, ctx

from ....errors import AccuracyError
from ....laws.base import Law
from ....laws.points import Point, difference
from ....laws.reweighted.integrand import Line
from ....laws.reweighted.law import Reweighted
from ....laws.reweighted.sums import MANY_ATOMS
from ....laws.reweighted.weight import (
    Hyperbolic,
    Piece,
    Weight,
    capped_largest,
    flat,
    monotone_pieces,
)
from ....numerics.balls import ball, fraction, precisions
from ....numerics.roots import least_passing
from ....precision import workprec
from ..testing import hellinger_budget
from .constructions import overshoot
from .sketch import Sketch, sketch

_LEAST_DIGITS, _MOST_DIGITS = 6, 30
_MOST_STEPS = 40
_IDLE_STEPS = 8
_STEP_LOSS = Fraction(1, 10**4)
_UNCERTIFIED_SLACK = Fraction(1, 10**9)


@dataclass(frozen=True)
class OptimalCurve:
    """w = 1 / max(1 - y, 1/sqrt 2)^2, where y = level + slope * (x - centre)."""

    level: Fraction
    slope: Fraction
    centre: Fraction

    def __str__(self) -> str:
        return "the optimal partner"

    def weight(self, p: Law) -> Weight:
        line, cap = Line(ball(self.level), ball(self.slope), self.centre), 1 - arb(2).rsqrt()
        cuts: list[Point] = [self.centre - (1 + self.level) / self.slope, line.at(cap)]
        shapes = [Hyperbolic(line, is_tail=True), Hyperbolic(line), flat(1)]
        way = 1 if self.slope > 0 else -1
        pieces = monotone_pieces(p, cuts[::way], shapes[::way])
        return Weight(pieces, capped_largest(p, shapes[1], cap), capped=True)

    def ceiling(self, q: Reweighted, budget: arb) -> arb:
        """A bound on how far any partner moves the mean this way, by Lagrange duality."""
        found, slope = q.summary(), ball(self.slope)
        level = ball(self.level) + slope * _offset(q.base, self.centre)
        # The bound is (E[y (w - 1)] + 2 budget - E s^2) / |slope|, where s = sqrt(w) - 1.
        moved = slope * found.mean_shift / found.scale + level * found.excess
        return (moved + 2 * budget - found.root_gap) / abs(slope)


@dataclass(frozen=True)
class OptimalStep:
    """w = 2 on one side of `cut`, `floor` on the other, and `share` on it."""

    cut: Fraction
    floor: Fraction
    share: Fraction
    sign: int
    bits: int  # enough to see that the mass is at least 1

    def __str__(self) -> str:
        return "the optimal partner"

    def weight(self, p: Law) -> Weight:
        start, stop = (p.atoms.rank(self.cut, inclusive=x)[0] for x in (False, True))
        with workprec(max(ctx.prec, self.bits)):
            rises = [ball(x - 1) for x in (self.floor, self.share, 2)][:: self.sign]
            below, _, above = masses = _sides(p, self.cut)
            excess = sum(map(mul, rises, masses), arb(0))
        pieces = (
            Piece(flat(rises[0]), range(start), (-math.inf, self.cut)),
            Piece(flat(rises[1]), range(start, stop)),
            Piece(flat(rises[2]), range(stop, len(p.atoms)), (self.cut, math.inf)),
        )
        doubled = not (above if self.sign > 0 else below).is_zero()
        return Weight(pieces, arb(2) if doubled else ball(self.share), excess=excess, capped=True)


def optimal_partner(p: Law, n: int, delta: Fraction, digits: int) -> tuple[Reweighted, arb]:
    """The partner, and a bound on the shift of any other. The two agree to about `digits`."""
    digits = min(max(digits, _LEAST_DIGITS), _MOST_DIGITS)
    slack = Fraction(1, 10 ** (digits + 2)) if p.certified else _UNCERTIFIED_SLACK
    for bits in islice(precisions(digits), 2 if p.certified and len(p.atoms) <= MANY_ATOMS else 1):
        with workprec(bits):
            q, ceiling = _best(p, hellinger_budget(n, delta), slack)
            if ceiling <= abs(q.keep().mean_shift) * ball(1 + 100 * slack):
                break
    return q, ceiling


def _best(p: Law, budget: arb, slack: Fraction) -> tuple[Reweighted, arb]:
    """Stay a share `slack` inside each limit, so that balls can show that it is met."""
    signs = (1,) if p.symmetry is not None else (1, -1)
    spare = slack * fraction(budget) if p.certified else slack
    if _may_be_slack(p, budget) and (found := _stepped(p, budget, signs, spare, Fraction(1, 2))):
        return found
    try:
        return _curved(p, budget, signs, slack)
    except AccuracyError:
        # Beside a strong pole the curve is too steep to find, and a step is all but as good.
        affinity = 1 - budget
        most = budget * (1 + affinity) / (3 - arb(8).sqrt() * affinity)
        doubled = min(fraction(most) * (1 - _STEP_LOSS), Fraction(1, 2))
        if found := _stepped(p, budget, signs, spare, doubled):
            return found
        raise


def _stepped(
    p: Law, budget: arb, signs: tuple[int, ...], spare: Fraction, doubled: Fraction
) -> tuple[Reweighted, arb] | None:
    """A step that is a partner and nearly attains E|X - cut|, which bounds every shift."""
    for sign in signs:
        step = _step(p, sign, spare, doubled)
        q, ceiling = Reweighted(p, step), overshoot(p, step.cut, 0)
        found = q.summary()
        close = ceiling <= abs(found.mean_shift) * ball(1 + _STEP_LOSS)
        if close and found.hellinger_squared <= budget and found.excess >= 0:
            return q, ceiling
    return None


def _curved(p: Law, budget: arb, signs: tuple[int, ...], slack: Fraction) -> tuple[Reweighted, arb]:
    points = sketch(p, float(budget))
    guesses = [_CurveFit(p, points, budget, sign) for sign in signs]
    best, *others = sorted(guesses, key=lambda guess: -guess.ceiling().mid())
    best.polish(float(slack))
    for other in others:
        if not other.ceiling() <= best.ceiling():
            other.polish(float(slack))
            best = other if other.ceiling() > best.ceiling() else best
    return best.law, guesses[0].ceiling().max(guesses[-1].ceiling())


def _may_be_slack(p: Law, budget: arb) -> bool:
    """A step keeps at most half the mass and one atom, so BC^2 is at most their sum."""
    heaviest = p.atoms.masses.max(initial=0) if p.exact_masses or not p.atoms else 1
    return bool((1 - float(budget)) ** 2 <= 0.5 + heaviest + 1e-9)


def _step(p: Law, sign: int, spare: Fraction, doubled: Fraction) -> OptimalStep:
    """The step that doubles a given mass. Its total is just over 1, so dq/dp <= 2 is certain."""
    bits = ctx.prec + math.ceil(1 / spare).bit_length() + p.far_bits
    level, floor = doubled + spare, (1 - 2 * doubled) / (1 - doubled)
    with workprec(bits):
        cut = _quantile(p, 1 - level if sign > 0 else level)
        light, on, heavy = _sides(p, cut)[::sign]
        missing = ball(1 + 2 * spare) - 2 * heavy - ball(floor) * light
        share = fraction(missing / on) if on > 0 else Fraction(1)
    return OptimalStep(cut, floor, min(max(share, floor), Fraction(2)), sign, bits)


def _quantile(p: Law, level: Fraction) -> Fraction:
    """The atom that holds this level, or else a point very near the quantile."""
    atoms, goal = p.atoms, ball(level)
    i = least_passing(lambda i: p.ball_cdf(atoms.point(i)) >= goal, -1, len(atoms))
    if i < len(atoms) and not _sides(p, atoms.point(i))[0] > goal:
        return atoms.point(i)
    return fraction(p.ball_quantile(level))


def _sides(p: Law, cut: Fraction) -> tuple[arb, arb, arb]:
    """The mass below a point, on it and above it."""
    below = p.ball_moments(-math.inf, cut, order=0, closed=(False, False))[0]
    return below, p.ball_moments(cut, cut, order=0, closed=(True, True))[0], p.ball_sf(cut)


def _offset(p: Law, x: Fraction) -> arb:
    """The mean less x."""
    with workprec(ctx.prec + p.far_bits):
        return ball(difference(p.mean_point(), x))


class _CurveFit:
    """The best curve in one direction: guessed in doubles, then corrected against the balls."""

    def __init__(self, p: Law, points: Sketch, budget: arb, sign: int) -> None:
        level, slope = points.solve(float(budget), sign)
        self.budget, self.size = budget, math.sqrt(budget)
        # Both equations and both unknowns are scaled to be of size 1.
        scales = np.array([[1, 1 / self.size], [1 / self.size, 1 / self.size**2]])
        with np.errstate(all="ignore"):
            pivot, jacobian = points.jacobian(level, slope)
            self.jacobian = jacobian * scales
        height, centre = Fraction(level) + Fraction(slope) * pivot, p.frame[0] + points.unit * pivot
        self.curve = OptimalCurve(height, Fraction(slope) / points.unit, centre)
        self.law = Reweighted(p, self.curve)

    def ceiling(self) -> arb:
        return self.curve.ceiling(self.law, self.budget)

    def polish(self, slack: float) -> None:
        """Broyden steps, until the mass is just above 1 and H^2 is just within the budget."""
        before, step, sizes = None, np.zeros(2), []
        for _ in range(_MOST_STEPS):
            found = self.law.summary()
            misses = found.excess / self.size, found.hellinger_squared / self.budget - 1
            aim = np.array([1, -1]) * [max(slack, 3 * float(x.rad())) for x in misses]
            now = np.array([float(x) for x in misses])
            if not (np.isfinite(now).all() and np.abs(aim).max() < 1e-3):
                break
            if (np.abs(now - aim) <= np.abs(aim) / 2).all():
                return
            sizes.append(np.abs(now - aim).max())
            if len(sizes) >= _IDLE_STEPS and np.ptp(sizes[-_IDLE_STEPS:]) < sizes[-1] / 100:
                break
            if before is not None and np.abs(now - aim).max() > 100 * np.abs(aim).max():
                surprise = now - before - self.jacobian @ step
                self.jacobian += np.outer(surprise, step) / (step @ step)
            try:
                before, step = now, np.linalg.solve(self.jacobian, aim - now)
            except np.linalg.LinAlgError:
                break
            if not np.isfinite(step).all():
                break
            step /= max(1, 2 * abs(step[1]))
            level = self.curve.level + Fraction(self.size * step[0])
            slope = self.curve.slope * (1 + Fraction(step[1]))
            self.curve = replace(self.curve, level=level, slope=slope)
            self.law = Reweighted(self.law.base, self.curve)
        raise AccuracyError(
            f"the search for the optimal partner of {self.law.base.label} did not converge; "
            'method "sharp" needs no search'
        )

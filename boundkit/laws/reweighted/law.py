"""The law q = w p / E w, for a weight w that a rule builds from p at any precision."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

import numpy as np
from flint import arb, ctx
from numpy.typing import ArrayLike

from ...errors import AccuracyError
from ...numerics.balls import ball, real_sqrt
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...precision import workprec
from ..base import Law
from ..points import Point, added, difference, recentred, surely_ordered
from .integrals import density_integral
from .integrand import Function, Integrand, Line, Rational
from .sums import exact_sum, quick_sum
from .weight import Hyperbolic, Piece, Span, Weight, WeightShape

_BLOCK = 512
_DOUBLE_BITS = 64
_LEAST_BITS = 64
_MOST_BLUR = 1e-3  # the mass that may fall on the wrong side of a jump
_MOST_AT_ONCE = 2**16  # draws, so that they stay in cache


class Rule(Protocol):
    """A frozen record that defines a weight exactly. Its `str` names the law."""

    def weight(self, p: Law) -> Weight: ...


@dataclass(frozen=True)
class Summary:
    """How q differs from p, in balls. `excess` is E w - 1, and `scale` is 1 / E w."""

    weight: Weight
    excess: arb
    scale: arb
    root_gap: arb  # E (sqrt(w) - 1)^2
    mean_shift: arb
    hellinger_squared: arb
    bits: int
    blocks: dict[tuple[int, int, int], arb] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Reweighted(Law):
    """A partner of `base`. Set `same_mean` if the weight is even about the mean and keeps it."""

    base: Law
    rule: Rule
    same_mean: bool = False

    exact_masses = False

    def __post_init__(self) -> None:
        for fact in ("certified", "support", "frame", "atoms", "has_density"):
            object.__setattr__(self, fact, getattr(self.base, fact))

    def __reduce__(self) -> tuple[object, ...]:
        return Reweighted, (self.base, self.rule, self.same_mean)  # balls cannot be pickled

    def __str__(self) -> str:
        return f"{self.rule} of {self.base.label}"

    @cached_property
    def symmetry(self) -> Fraction | None:
        return self.base.symmetry if self.same_mean else None

    @cached_property
    def exact_mean(self) -> Fraction | None:
        return self.base.exact_mean if self.same_mean else None

    @cached_property
    def tail_index(self) -> Fraction | float:
        return min(_tail_index(self, side) for side in (0, 1))

    @cached_property
    def _known(self) -> dict[int | None, Summary]:
        """By precision, so that no result depends on what was asked before. See `keep`."""
        return {}

    def summary(self) -> Summary:
        """The weight and its totals, at the working precision or better."""
        if (kept := self._known.get(None)) and kept.bits >= ctx.prec:
            return kept
        if ctx.prec not in self._known:
            self._known[ctx.prec] = _summarise(self.base, self.rule)
        return self._known[ctx.prec]

    def keep(self) -> Summary:
        """`summary`, which then serves every lower precision too. Only the law's maker calls it."""
        self._known[None] = self.summary()
        return self.summary()

    def overlaps(self, run: range, span: Span | None) -> Iterator[Piece]:
        """The pieces that may have mass on some atoms or in an interval, cut down to those."""
        for piece in self.summary().weight.pieces:
            common = range(max(run.start, piece.run.start), min(run.stop, piece.run.stop))
            met = span and piece.span and _intersection(span, piece.span)
            if (common or met) and not piece.shape.vanishes:
                yield Piece(piece.shape, common, met)

    def weighted(self, piece: Piece, integrand: Integrand) -> Integrand:
        """The integrand times the weight on one piece."""
        factors = (*integrand.factors, (piece.shape.line, piece.shape.ratio))
        return Integrand(factors, integrand.bound * self.summary().weight.largest)

    def ball_mean(self) -> arb:
        return self.base.ball_mean() + self.summary().mean_shift

    def continuous_moments(
        self, lower: Point, upper: Point, centre: Point = 0, order: int = 2
    ) -> list[arb]:
        return self._moments(self.overlaps(range(0), (lower, upper)), centre, order)

    def atom_moments(self, start: int, stop: int, centre: Point = 0, order: int = 2) -> list[arb]:
        return self._moments(self.overlaps(range(start, stop), None), centre, order)

    def _moments(self, pieces: Iterator[Piece], centre: Point, order: int) -> list[arb]:
        totals = [arb(0)] * (order + 1)
        for piece in pieces:
            line = piece.shape.line
            if piece.shape.is_flat:
                found = [(1 + line.level) * x for x in _unweighted(self.base, piece, centre, order)]
            else:
                about = self._quick_moments(piece)[: order + 1]
                about = about or [self._moment(piece, k) for k in range(order + 1)]
                found = recentred(about, ball(difference(line.centre, centre)))
            totals = added([totals, found])
        return [self.summary().scale * x for x in totals]

    def _quick_moments(self, piece: Piece) -> list[arb]:
        """Each `_moment` over many atoms, if doubles will do: y w is s + s^2, and y^2 w is s^2."""
        p, shape, line = self.base, piece.shape, piece.shape.line
        if piece.span or not (p.exact_masses and isinstance(shape, Hyperbolic)) or shape.is_tail:
            return []
        s, square = (quick_sum(p, piece.run, line, Rational(form)) for form in ("s", "s^2"))
        if s is None or square is None:
            return []
        of_y = [_unweighted(p, piece, 0, 0)[0] + 2 * s + square, s + square, square]
        return recentred(of_y, -line.level / line.slope, 1 / line.slope)

    def _moment(self, piece: Piece, k: int) -> arb:
        """The integral of w (x - centre of the line)^k."""
        shape = piece.shape
        if piece.span is None:
            return sum(self._blocks(shape, piece.run, k), arb(0))
        if k < 2 and not isinstance(shape, Hyperbolic):
            moments = _unweighted(self.base, piece, shape.line.centre, k + 1)
            return (1 + shape.line.level) * moments[k] + shape.line.slope * moments[k + 1]
        return _integral(self.base, piece, _moment_integrand(shape, k), arb(0))

    def _blocks(self, shape: WeightShape, run: range, k: int) -> Iterator[arb]:
        """Sums over short runs. They are kept, as trimming asks for long runs many times."""
        found, integrand = self.summary(), _moment_integrand(shape, k)
        for edge in range(run.start - run.start % _BLOCK, run.stop, _BLOCK):
            key = max(edge, run.start), min(edge + _BLOCK, run.stop), k
            if key not in found.blocks:
                with workprec(found.bits):
                    block = Piece(shape, range(*key[:2]))
                    found.blocks[key] = _integral(self.base, block, integrand, arb(0))
            yield found.blocks[key]

    # Doubles.

    def ratio(self, x: ArrayLike) -> Any:
        """dq/dp at each point, in doubles. At an atom it is the ratio of the two masses."""
        points = np.asarray(x, float)
        ratios = self._density_ratio(points.ravel())
        if self.atoms:
            known, at_atoms = self.atoms.points, self._atom_ratios
            nearest = np.searchsorted(known, points.ravel()).clip(max=len(known) - 1)
            ratios = np.where(known[nearest] == points.ravel(), at_atoms[nearest], ratios)
        return ratios.reshape(points.shape)[()]

    @cached_property
    def _atom_ratios(self) -> Array:
        with workprec(_DOUBLE_BITS):
            found, z = self.summary(), self.atoms.offsets(self.frame[0])
            pieces = found.weight.pieces
            parts = [self._floats(x.shape, z[x.run.start : x.run.stop]) for x in pieces]
        return float(found.scale) * np.concatenate(parts)

    def _density_ratio(self, x: Array) -> Array:
        z, ratios = x - float(self.frame[0]), np.zeros(x.shape)
        with workprec(_DOUBLE_BITS):
            found = self.summary()
            for piece in found.weight.pieces:
                if piece.span is not None:
                    inside = (_past(x, piece.span[0]) >= 0) & (_past(x, piece.span[1]) <= 0)
                    ratios[inside] = self._floats(piece.shape, z[inside])
        return float(found.scale) * ratios

    def _floats(self, shape: WeightShape, z: Array) -> Array:
        """The weight at the given distances from the middle of the law."""
        if shape.is_flat:
            return np.full(z.shape, max(float(1 + shape.line.level), 0))
        level, slope = map(float, shape.line.in_units(self.frame[0], Fraction(1)))
        return np.asarray(np.maximum(shape.ratio(level + slope * z), 0))

    @cached_property
    def _envelope(self) -> float:
        """The largest ratio, for rejection sampling. That must see on which side of a jump x is."""
        with workprec(_DOUBLE_BITS):
            weight = self.summary().weight
            for cut in weight.cuts if all(x.shape.is_flat for x in weight.pieces) else ():
                blur = ball(cut) + arb(0, math.ulp(float(ball(cut))))
                if self.base.continuous_moments(blur.lower(), blur.upper(), 0, 0)[0] > _MOST_BLUR:
                    raise AccuracyError(
                        f"{self.label} cannot be sampled in doubles: its weight jumps where they "
                        "are too coarse for the density"
                    )
            return float(self.summary().scale * weight.largest)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        kept, missing, largest = [np.zeros(0)], math.prod(size), self._envelope
        while missing > 0:
            x = self.base.sample(min(int(1.05 * largest * missing) + 16, _MOST_AT_ONCE), rng=rng)
            kept.append(x[largest * rng.random(x.size) < self.ratio(x)][:missing])
            missing -= kept[-1].size
        return np.concatenate(kept).reshape(size)

    def float_log_pdf(self, x: Array) -> Array:
        return np.asarray(self.base.log_pdf(x) + np.log(self._density_ratio(x)))


def _past(x: Array, end: Point) -> Array:
    """x - end, with the right sign however near to the end x lies."""
    anchor = float(ball(end))
    if math.isinf(anchor):
        return np.full(x.shape, -anchor)
    return x - anchor - float(ball(difference(end, Fraction(anchor))))


def _summarise(p: Law, rule: Rule) -> Summary:
    bits = ctx.prec
    with workprec(bits + p.far_bits):
        weight, mean = rule.weight(p), p.mean_point()
        measured = []
        for piece in weight.pieces:
            order = 1 if piece.shape.is_flat or isinstance(piece.shape, Hyperbolic) else 2
            measured.append((piece, _unweighted(p, piece, mean, order)))
        totals = [arb(0)] * 3
        # The heaviest piece comes first, and sets the error that the others may make.
        for piece, moments in sorted(measured, key=lambda pair: -float(pair[1][0])):
            expect = partial(_expect, p, piece, totals[2].abs_lower() * arb((1, -bits)))
            found = piece.shape.totals(moments, mean, expect)
            totals = added([totals, found])
        excess = totals[0] if weight.excess is None else weight.excess
        first = totals[1] if weight.first is None else weight.first
        scale, s = 1 / (1 + excess), (excess - totals[2]) / 2
        gap = (totals[2] - s * s) * scale  # 1 - BC^2
        distance = gap / (1 + real_sqrt(1 - gap))
        return Summary(weight, excess, scale, totals[2], scale * first, distance, bits)


def _unweighted(p: Law, piece: Piece, centre: Point, order: int) -> list[arb]:
    """The moments of p itself over a piece."""
    found = p.atom_moments(piece.run.start, piece.run.stop, centre, order)
    return added([found, p.continuous_moments(*piece.span, centre, order)]) if piece.span else found


def _expect(p: Law, piece: Piece, negligible: arb, function: Function) -> arb:
    integrand = Integrand(((piece.shape.line, function),), arb(1.001))
    return _integral(p, piece, integrand, negligible, quick=True)


def _moment_integrand(shape: WeightShape, k: int) -> Integrand:
    """w (x - centre of the line)^k, for k <= 2. Even on an endless piece it is bounded."""
    line = shape.line
    reach = (3 + 2 * abs(line.level)) / abs(line.slope)
    distance = Line(arb(0), arb(1), line.centre), lambda y, sqrt: y
    return Integrand(((line, shape.ratio), *[distance] * k), 2.001 * reach**k)


def _tail_index(law: Law, side: int) -> Fraction | float:
    """The tail index of the left (0) or the right (1) tail alone."""
    if not isinstance(law, Reweighted):
        if not law.has_density:
            return law.tail_index if isinstance(law.support[side], float) else math.inf
        tails = (part for _, part in law.components if isinstance(part.support[side], float))
        return min((part.tail_index for part in tails), default=math.inf)
    with workprec(_DOUBLE_BITS):
        shape = [piece.shape for piece in law.summary().weight.pieces if piece.span][-side]
    if shape.vanishes:
        return math.inf
    return _tail_index(law.base, side) + (2 if isinstance(shape, Hyperbolic) else 0)


def _intersection(one: Span, other: Span) -> Span | None:
    low, high = _extreme(one[0], other[0], 1), _extreme(one[1], other[1], -1)
    return None if surely_ordered(high, low) else (low, high)


def _extreme(x: Point, y: Point, way: int) -> Point:
    """The larger of two points if `way` is 1, and the smaller if it is -1."""
    if surely_ordered(x, y):
        return y if way > 0 else x
    if surely_ordered(y, x):
        return x if way > 0 else y
    return ball(x).max(ball(y)) if way > 0 else ball(x).min(ball(y))


def _integral(
    p: Law, piece: Piece, integrand: Integrand, negligible: arb, *, quick: bool = False
) -> arb:
    """The integral against p over a piece. An error as small as `negligible` is not pursued.

    `quick` allows doubles over the atoms, for one factor fit for `quick_sum`.
    """
    if isinstance(p, Reweighted):
        inner = p.overlaps(piece.run, piece.span)
        parts = (_integral(p.base, x, p.weighted(x, integrand), negligible) for x in inner)
        return p.summary().scale * sum(parts, arb(0))
    found = quick_sum(p, piece.run, *integrand.factors[0]) if quick else None
    total = exact_sum(p.atoms, piece.run, integrand) if found is None else found
    total *= arb(1, p.atoms.error)
    if (span := piece.span) is None:
        return total
    if not p.has_density:  # all that is left is the far tail of a law on the integers
        return total + arb(0, (integrand.bound * p.continuous_moments(*span, 0, 0)[0]).abs_upper())
    # The bits that a far location uses up are not needed in the units of the law.
    aim = max(ctx.prec - p.far_bits, min(ctx.prec, _LEAST_BITS))
    for share, part in p.components:
        total += ball(share) * density_integral(part, *span, integrand, negligible, aim)
    return total

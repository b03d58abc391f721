"""The mean of an integrand under any law. For a reweighted one, the weight joins the integrand."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

from flint import arb, ctx

from ...arithmetic.balls import ball
from ..base import Law, Point
from ..families.family import surely_ordered
from .integrals import density_integral
from .integrand import Integrand
from .sums import exact_sum, quick_sum
from .weight import Piece, Weight

_LEAST_BITS = 64


class Reweighting(Law):
    """A law that is a weight times another law, its `base`."""

    base: Law

    @abstractmethod
    def normalised(self) -> tuple[arb, Weight]:
        """The factor that makes the total mass 1, and the weight, at the working precision."""

    def spans(self, lower: Point, upper: Point) -> Iterator[tuple[Piece, Point, Point]]:
        """The pieces of the density that may meet an interval, and the ends of each overlap."""
        for piece in self.normalised()[1].pieces:
            if piece.span is not None and not piece.shape.vanishes:
                low, high = _extreme(lower, piece.span[0], 1), _extreme(upper, piece.span[1], -1)
                if not surely_ordered(high, low):
                    yield piece, low, high

    def runs(self, run: range) -> Iterator[tuple[Piece, range]]:
        """The pieces that hold some of these atoms, and the atoms that each holds."""
        for piece in self.normalised()[1].pieces:
            if common := range(max(run.start, piece.run.start), min(run.stop, piece.run.stop)):
                yield piece, common

    def weighted(self, piece: Piece, integrand: Integrand) -> Integrand:
        """The integrand times the weight on one piece."""
        return integrand.times(piece.shape.line, piece.shape.ratio, self.normalised()[1].largest)


def _extreme(x: Point, y: Point, way: int) -> Point:
    """The larger of two points if `way` is 1, and the smaller if it is -1."""
    if surely_ordered(x, y):
        return y if way > 0 else x
    if surely_ordered(y, x):
        return x if way > 0 else y
    return ball(x).max(ball(y)) if way > 0 else ball(x).min(ball(y))


def continuous_integral(
    p: Law, lower: Point, upper: Point, integrand: Integrand, negligible: arb
) -> arb:
    """The integral against the density. An error as small as `negligible` is not pursued."""
    total = arb(0)
    if isinstance(p, Reweighting):
        for piece, low, high in p.spans(lower, upper):
            inner = p.weighted(piece, integrand)
            total += continuous_integral(p.base, low, high, inner, negligible)
        return p.normalised()[0] * total
    if not p.has_density:  # all that is left is the far tail of a law on the integers
        return arb(0, (integrand.bound * p.continuous_moments(lower, upper, 0, 0)[0]).abs_upper())
    # The bits that a far location uses up are not needed in the units of the law.
    aim = max(ctx.prec - p.far_bits, min(ctx.prec, _LEAST_BITS))
    for share, part in p.components:
        total += ball(share) * density_integral(part, lower, upper, integrand, negligible, aim)
    return total


def atom_sum(p: Law, run: range, integrand: Integrand, *, quick: bool = False) -> arb:
    """The sum over a run of atoms. `quick` allows doubles, for one factor fit for `quick_sum`."""
    if isinstance(p, Reweighting):
        sums = (atom_sum(p.base, part, p.weighted(piece, integrand)) for piece, part in p.runs(run))
        return p.normalised()[0] * sum(sums, arb(0))
    found = quick_sum(p, run, *integrand.factors[0]) if quick else None
    total = exact_sum(p.atoms, run, integrand) if found is None else found
    return total * arb(1, p.atoms.error)

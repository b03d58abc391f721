"""What is certainly true of a problem at an exact point."""

from collections.abc import Iterator

from flint import arb, ctx, fmpq

from ...numerics.roots import least_passing
from ...precision import workprec
from ..algebra.functions import substitute
from ..algebra.terms import Term, number
from ..analysis.enclosures import ball_sign, value
from ..analysis.rationals import decades, simplest
from ..analysis.signs import constant_sign
from ..budget import StuckError
from ..goals import NONNEGATIVE, Condition
from ..problem import Problem
from ..translate import Fact

Point = dict[str, Term]
_MAX_BITS = 2048


class Examiner:
    """Examines points, and remembers one that lies in the domain."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.inside: Point | None = None

    def violated(self, point: Point, *, exact: bool = True) -> Fact | None:
        """The first fact that certainly fails, at a point that is certainly in the domain.

        Unless `exact`, a comparison that allows equality is passed over when its ball contains 0.
        """
        integers = [point[span.name] for span in self.problem.spans if span.integer]
        if not all(x.op == "num" and x.value.q == 1 for x in integers):
            return None
        height = max((x.value.height_bits() for x in point.values()), default=0)
        with workprec(max(ctx.prec, min(ctx.prec + 6 * height, _MAX_BITS))):
            balls = {name: value(x, {}) for name, x in point.items()}
            if not all(map(arb.is_finite, balls.values())):  # a guessed root may not be real
                return None
            if not all(_truth(fact, point, balls, True) for fact in self.problem.conditions):
                return None
            self.inside = point if self.inside is None else self.inside
            for fact in self.problem.facts:
                truth = _truth(fact, point, balls, exact or fact.node is not None)
                if truth is False:
                    return fact
                if truth is None and fact.node is not None:
                    break
        return None

    def _less_extreme(self, point: Point, name: str, fact: Fact) -> Point:
        """Put a power of ten that is nearer to 1 in place of a vast or minute number."""
        x = point[name].value
        power = int(decades(x))
        if point[name].op != "num" or abs(power) < 20:
            return point

        def moved(k: int) -> Point:
            size = fmpq(10) ** (k if power > 0 else -k)
            return {**point, name: number(size if x > 0 else -size)}

        def fails(k: int) -> bool:
            return self.violated(moved(k), exact=False) is fact

        return moved(least_passing(fails, -1, abs(power))) if fails(abs(power)) else point

    def simplified(self, point: Point, fact: Fact) -> Point:
        """A counterexample to the same fact that is shorter to write."""
        for name in point:
            point = self._less_extreme(point, name, fact)
        for name in [*point, *point][: 2 * len(point) - 1]:
            for x in _roundings(point[name]):
                if self.violated({**point, name: x}, exact=False) is fact:
                    point = {**point, name: x}
                    break
        return point


def _truth(fact: Fact, point: Point, balls: dict[str, arb], exact: bool) -> bool | None:
    truth = _holds(fact.condition, point, balls, exact)
    if truth or not fact.only_if:
        return truth
    applies = [_holds(condition, point, balls, True) for condition in fact.only_if]
    return True if False in applies else truth if all(applies) else None


def _holds(condition: Condition, point: Point, balls: dict[str, arb], exact: bool) -> bool | None:
    sign = ball_sign(value(condition.term, balls))
    if sign is None and (exact or condition.signs != NONNEGATIVE):
        try:
            sign = constant_sign(substitute(condition.term, point))
        except StuckError:
            return None
    return None if sign is None else sign in condition.signs


def _roundings(x: Term) -> Iterator[Term]:
    """Numbers near x that are shorter than x, the shortest first."""
    if x.op != "num" or x.value.height_bits() < 4:
        return
    q = x.value
    lead = int(decades(q))
    seen = {x}
    for digits in (*range(-1, 18), 24, 32, 48):
        unit = fmpq(10) ** (lead - digits)
        fraction = simplest(q - unit / 2, q + unit / 2)
        options = [fraction] * (fraction.height_bits() < 8) + [round(q / unit) * unit]
        if options[-1] == q:
            return
        for option in map(number, options):
            if option not in seen:
                seen.add(option)
                yield option

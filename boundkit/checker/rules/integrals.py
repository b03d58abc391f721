"""Rules for integrals. An integral is defined only if it converges absolutely.

A witness is written in the integral's own bound variable.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

from ..algebra import functions
from ..algebra.calculus import derivative
from ..algebra.functions import Limit, absolute, exp, power, rebuild, sign, substitute
from ..algebra.operators import Operator, bind, converges, operators
from ..algebra.polynomials import cancel, is_zero
from ..algebra.terms import ONE, ZERO, Term, variable
from ..analysis.smoothing import smooth
from ..budget import StuckError
from ..goals import POSITIVE, VANISHING, Box, Goal, Span
from ..laws import MEANS, unfolded
from .calculus import divided
from .operators import assuming, concluding, convergent, defined, operator_of, rewritten, throughout
from .premises import Premises, Sign, require, rule_on_any_box
from .ties import is_integer

REPLACEABLE = ("sum", "integral", "limit", *MEANS)


class Stretch:
    """The open range of x between two ends, in either order, as the image of a new variable.

    `needs` collects the goals on which its answers rest.
    """

    def __init__(self, use: Premises, goal: Goal, x: str, ends: tuple[Limit, Limit]) -> None:
        self.use, self.goal, self.x = use.under(goal.given), goal, x
        (p, q), u = ends, variable(goal.box.fresh("x"))
        self.needs: list[Goal] = []
        way: int | None = 0 if p == q else 1 if p == -inf or q == inf else -1
        if isinstance(p, Term) and isinstance(q, Term):
            way = self.use.sign(q - p, goal.box)
        require(way is not None, "the order of two ends is not known")
        self.way, self.ends = way or 0, ends[:: way or 1]
        low, high = (end if isinstance(end, Term) else None for end in self.ends)
        if not any(end and (end.names or operators(end)) for end in (low, high)):
            self.image, self.span = u, Span(u.label, low, high)
        else:
            self.image = low + (high - low) * u if low and high else u + (low or high or ZERO)
            self.span = Span(u.label, low and ZERO, high and (ONE if low else ZERO))
        self.box = Box((*goal.box.ranges, self.span))

    def about(self, f: Term, strict: bool = False) -> Goal:
        """The goal f >= 0 on this range."""
        return Goal(substitute(f, {self.x: self.image}), self.box, strict, self.goal.given)

    def sign(self, f: Term, strict: bool = True) -> int | None:
        """The sign of a term on this range."""
        return self.use.sign(self.about(f).f, self.box, strict)

    def smooth(self, f: Term) -> Term:
        """A term that is analytic in x here, and equals f wherever that is defined."""
        require(f.names <= {self.x, *self.goal.box.names}, "a term has an unknown variable")
        f = f.fold(self._by_parity)
        fixed = {node: node for node in f.nodes if self.x not in node.names}
        for node in (node for node in f.nodes if node not in fixed):
            self.needs += [g for u in node.args if u in fixed for g in defined(u, self.goal)]
        centre = self.box.centre()
        return smooth(
            f, self.sign, lambda: centre | {self.x: substitute(self.image, centre)}, fixed
        )

    def _by_parity(self, node: Term, args: list[Term]) -> Term:
        """u^n is |u|^n for an even n, and that times the sign of u for an odd n."""
        for odd in (0, 1) if node.op == "pow" and self.x in node.args[0].names else ():
            if is_integer((args[1] - odd) / 2, self.goal.box):
                return power(absolute(args[0]), args[1]) * sign(args[0]) ** odd
        return rebuild(node, args)

    def limits(self, f: Term, inwards: tuple[int, ...] = (1, -1)) -> list[Limit]:
        """The limits of a smooth term at the lower (1) and the upper (-1) end."""
        return [self.use.limit(self.about(f).f, self.box, self.span.name, i) for i in inwards]

    def slope(self, f: Term) -> Term:
        """The derivative of a smooth term, which must not vanish."""
        require(self.sign(slope := derivative(f, self.x)), "a term may not be monotone")
        return slope

    def compared(self, f: Term, gauge: Term, inward: int) -> list[Limit]:
        """The limits at one end of a monotone gauge G, and of f/G'."""
        ratio = divided(self.smooth(f), self.slope(gauge := self.smooth(gauge)))
        return [self.limits(g, (inward,))[0] for g in (gauge, ratio)]


def stretches(use: Premises, goal: Goal, kernel: Operator, cuts: tuple[Term, ...]) -> list[Stretch]:
    """The range of an integral, in parts that do not overlap."""
    places = (kernel.ends[0], *cuts, kernel.ends[1])
    found = [Stretch(use, goal, kernel.bound, ends) for ends in pairwise(places)]
    require(len({each.way for each in found} - {0}) < 2, "the cuts are out of order")
    found[0].needs += [g for cut in cuts for g in defined(cut, goal)]
    return found


@dataclass(frozen=True)
class Primitive:
    """`f`, plus c·∫g for each of `parts` (c, u, ∫g), where u runs over the range of ∫g as x does.

    The mean of 1 under a law counts as the integral of its density, which is 1.
    """

    f: Term
    parts: tuple[tuple[Term, Term, Term], ...] = ()

    def on(self, at: Stretch) -> tuple[Term, Term]:
        """Its slope in x, and its gain from the lower end to the upper."""
        low, high = at.limits(f := at.smooth(self.f))
        if not (isinstance(low, Term) and isinstance(high, Term)):
            raise StuckError("a limit is infinite")
        slope, gain = derivative(f, at.x), high - low
        for c, image, other in self.parts:
            at.needs += [*defined(c, at.goal), *defined(other, at.goal)]
            whole = unfolded(other) if isinstance(other, Operator) and other.op in MEANS else other
            if not (isinstance(whole, Operator) and whole.op == "integral"):
                raise StuckError("a part is no integral")
            reached = at.limits(u := at.smooth(image))
            ways = [way for way in (1, -1) if all(map(_is_same, reached, whole.ends[::way]))]
            require(ways, "a new variable may not run over the range")
            slope += c * whole.at(u) * at.slope(u) * ways[0]
            is_one = other.op in MEANS and isinstance(other, Operator) and other.body is ONE
            gain += c * (ONE if is_one else other)
        return slope, gain


def _is_same(a: Limit, b: Limit) -> bool:
    return is_zero(a - b) if isinstance(a, Term) and isinstance(b, Term) else a == b


def tidy(f: Term) -> Term:
    """f, with each exponent in lowest terms."""
    return f.fold(lambda node, us: exp(cancel(us[0])) if node.op == "exp" else rebuild(node, us))


@rule_on_any_box
def primitive(
    use: Premises,
    goal: Goal,
    kernel: Term,
    side: Sign,
    cuts: tuple[Term, ...],
    pieces: tuple[Primitive, ...],
    gap: frozenset[int],
) -> Iterator[Goal]:
    """If the integrand is on one side of a slope between each two cuts, the integral is on that
    side of the sum of the gains. The `gap` between the two has these signs, towards that side.
    """
    operator, bound = operator_of(goal, kernel, "integral"), ZERO
    parts = stretches(use, goal, operator, cuts)
    require(len(parts) == len(pieces), "each part of the range needs one primitive")
    for at, piece in zip(parts, pieces, strict=True):
        if at.way:
            slope, gain = piece.on(at)
            bound, rest = bound + gain * at.way, (operator.body - slope) * side * at.way
            if gap == VANISHING:
                require(is_zero(tidy(at.smooth(rest))), "the slope may not be the integrand")
            else:
                yield at.about(rest, gap == POSITIVE)
        yield from at.needs
    is_strict = gap == POSITIVE and any(at.way for at in parts)
    if gap == VANISHING:
        yield from (*defined(bound, goal), rewritten(goal, kernel, bound))
    else:
        yield from concluding(replace(goal, strict=goal.strict > is_strict), kernel, side, bound)


@rule_on_any_box
def integrable(
    use: Premises, goal: Goal, cuts: tuple[Term, ...], gauges: tuple[Term, ...]
) -> Iterator[Goal]:
    """An integrand f that is smooth between the cuts converges if, at each end of each part, a
    monotone gauge G and f/G' have finite limits. It diverges if, at one, G has an infinite limit
    and f/G' a limit other than 0.
    """
    operator, ends = convergent(goal, "integral"), []
    parts = stretches(use, goal, operator, cuts)
    require(len(gauges) == 2 * len(parts), "each end needs one gauge")
    for k, (at, inward) in enumerate((at, inward) for at in parts for inward in (1, -1)):
        if at.way and (goal.f.op == "converges" or gauges[k] is not ZERO):
            ends.append(at.compared(operator.body, gauges[k], inward))
        yield from at.needs
    if goal.f.op == "converges":
        require(all(isinstance(x, Term) for end in ends for x in end), "a limit is infinite")
    else:
        require(len(ends) == 1 and isinstance(ends[0][0], float), "no one gauge is unbounded")
        yield from [goal.about(absolute(x), True) for x in ends[0] if isinstance(x, Term)]


@rule_on_any_box
def trichotomy(use: Premises, goal: Goal, term: Term, signs: frozenset[int]) -> Iterator[Goal]:
    """A term that is defined has one of these `signs`, and the goal holds with each."""
    yield from defined(term, goal)
    for side, others in ((1, -term), (-1, term), (0, absolute(term))):
        if side in signs:
            yield from assuming(goal, term * (side or 1), POSITIVE if side else VANISHING)
        else:
            yield goal.about(others, not side)


@rule_on_any_box
def replaced(use: Premises, goal: Goal, kernel: Term, part: Term, image: Term) -> Iterator[Goal]:
    """A part of the body of a sum, integral, mean or limit may give way to an equal term."""
    kinds, x = REPLACEABLE, variable(goal.box.fresh("x"))
    is_test = kernel.op == "converges"
    operator = convergent(goal, *kinds) if is_test else operator_of(goal, kernel, *kinds)
    require(part in operator.body.nodes, "the body has no such part")
    require(x.label not in image.names, "the new variable is in use")
    old, new = (substitute(u, {operator.bound: x}) for u in (part, image))
    for wider in throughout(goal, operator, x.label):
        yield from (wider.about((old - new) * side, False) for side in (1, -1))
        yield from defined(new, wider, old)
    body = functions.replace(operator.body, {part: image})
    other = bind(operator.op, operator.bound, body, *operator.ends)
    if is_test:
        yield rewritten(goal, converges(operator), converges(other))
    else:
        yield rewritten(goal, operator, ZERO if body is ZERO else other)

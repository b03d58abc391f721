"""Ways to be rid of a condition: drop it, subtract a multiple of it, or solve it for a variable."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import HALF
from ...checker.algebra.polynomials import cancel, collect, expand
from ...checker.algebra.terms import ONE, ZERO, Term, number, total
from ...checker.analysis.enclosures import value
from ...checker.analysis.rationals import rational
from ...checker.budget import StuckError
from ...checker.goals import NONZERO, VANISHING, Condition, Goal, Span
from ...checker.rules.calculus import rising
from ...checker.rules.domains import integers
from ...checker.rules.ties import is_integer, multiple, solved
from ..search import Attempts, Search
from ..shapes import linear_roots, roots
from .cuts import by_cut


class Root(NamedTuple):
    """The term of the condition is slope·(x - r), where x has the range `span`."""

    condition: Condition
    span: Span
    r: Term
    slope: Term

    def witness(self, unit: Term) -> dict[str, Any]:
        """That of the rule `solved`."""
        own = {"condition": self.condition, "r": self.r, "slope": self.slope}
        return {**own, "name": self.span.name, "unit": unit}


def _roots(goal: Goal) -> Iterator[Root]:
    for c in goal.given:
        for name, r, slope in linear_roots(c.term, goal.box) if c.signs != NONZERO else []:
            yield Root(c, goal.box[name], r, slope)


def _uses(goal: Goal, name: str) -> int:
    return sum(name in c.term.names for c in goal.given)


def definition(goal: Goal) -> dict[str, Any] | None:
    """How to solve an equation that is linear in a variable."""
    found = (root for root in _roots(goal) if root.condition.signs == VANISHING)
    return next((root.witness(root.slope) for root in found), None)


def order(goal: Goal) -> dict[str, Any] | None:
    """How to solve a condition such as k <= n, with no loss, for a variable that has no range."""
    for root in _roots(goal):
        c, span, r, slope = root
        is_linear = r.names and all(u.label or not u.names for u, _ in c.term.summands())
        is_free = not span.gaps(r) and _uses(goal, span.name) == 1
        if is_linear and is_free and is_integer(r, goal.box) >= span.integer:
            return root.witness(ONE if slope.value > 0 else -ONE)
    return None


def _looks_true(search: Search, goal: Goal) -> bool:
    """Whether f also looks to be defined. If it is not, a condition that was dropped is needed."""
    points = search.samples(goal.box.only(goal.names), goal.given)[:30]
    return search.is_plausible(goal) and all(value(goal.f, x).is_finite() for x in points)


def by_dropping(search: Search, goal: Goal, depth: int) -> Attempts:
    """A claim may hold on the whole box."""
    if _looks_true(search, free := replace(goal, given=())):
        yield search.prove(free, depth)


def _eliminations(f: Term, g: Term) -> Iterator[tuple[Term, Term]]:
    """(m, f - m·g), where that cancels the summands with some power or function of a variable."""
    for name in sorted(f.names & g.names):
        mine, its = (collect(h, lambda base, q: name in base.names) for h in (f, g))  # noqa: B023
        for m in (cancel(mine[key] / its[key]) for key in its if key in mine and key is not ONE):
            rests = {key: mine.get(key, ZERO) - m * its.get(key, ZERO) for key in mine | its}
            yield m, total((key * cancel(rest), 1) for key, rest in rests.items())


def by_multiple(search: Search, goal: Goal, depth: int) -> Attempts:
    """Subtract a multiple of a condition, if that leaves fewer variables or a shorter term."""
    for c in goal.given:
        with suppress(StuckError):
            f, g = goal.f, c.term
            if smooth := any(node.op == "log" for node in f.nodes + g.nodes):
                f, g = (search.smooth(h, goal.box, 0) for h in (f, g))
            found = dict(_eliminations(expand(f), expand(g)))
            for m, rest in sorted(found.items(), key=lambda pair: pair[1].size)[:3]:
                if rest.names < f.names | g.names or rest.size < f.size:
                    witness = {"condition": c, "m": m, "rest": rest, "smooth": smooth}
                    yield from search.trying(multiple, goal, depth, **witness)


def by_slack(search: Search, goal: Goal, depth: int) -> Attempts:
    """Write x >= r as x = r + s, for a variable whose own range is then not needed."""

    def cost(root: Root) -> tuple[bool, bool, int]:
        loses_integers = root.span.integer and not is_integer(root.r, goal.box)
        return loses_integers, bool(root.slope.names), _uses(goal, root.span.name)

    for root in sorted(_roots(goal), key=cost):
        with suppress(StuckError):
            if side := search.trend(root.slope, goal.box):
                witness = root.witness(number(side))
                *_, moved = solved(search.inquiry(0), goal, **witness)
                if _looks_true(search, moved):
                    yield search.by(solved, goal, depth, **witness)
                    return


def by_narrowing(search: Search, goal: Goal, depth: int) -> Attempts:
    """Cut off the part of a range that a condition rules out."""
    box = goal.box
    for c, span, r, slope in _roots(goal):
        side = box.sign(slope)
        if not side or (r.names and span.end(side)) or not (span.integer or box.is_open):
            continue
        with suppress(StuckError):
            end = number(rational(box.enclose(r)[side < 0]))
            if span.integer:  # cut halfway between two integers
                is_met = 0 in c.signs and not search.prove(Goal((r - end) * side, box, True), 0)
                least = end.value * side
                end = number((HALF + (least.ceil() - 1 if is_met else least.floor())) * side)
            elif not r.names:
                end = r
            elif r.label:  # its own end is exact, as pi is
                end = box[r.label].end(side) or end
            if all(box.sign(gap) == 1 for gap in span.gaps(end)):
                if span.integer:
                    yield search.by(integers, goal, depth, name=span.name, last=end.value - HALF)
                else:
                    yield by_cut(search, goal, depth, span.name, end)
                return


def by_rising(search: Search, goal: Goal, depth: int) -> Attempts:
    """Where f is monotone in a variable, move that variable to the bound that a condition sets."""
    for c in (c for c in goal.given if c.signs not in (NONZERO, VANISHING)):
        for name in sorted(c.term.names & goal.f.names):
            with suppress(StuckError):
                if inward := search.trend(derivative(c.term, name), goal.box):
                    for r in roots(c.term, name):
                        yield from search.trying(rising, goal, depth, name=name, r=r, inward=inward)

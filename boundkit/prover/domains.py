"""Reduces a fact on a domain with closed ends and integers to goals on open boxes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import fmpq

from ..checker.algebra.operators import operators
from ..checker.analysis.rationals import middle
from ..checker.budget import StuckError
from ..checker.certificate import Certificate, read, write
from ..checker.facts import Fact
from ..checker.goals import Box, Goal, Span, Step
from ..checker.problem import Problem
from ..checker.replay import Cited, check_steps, options
from ..checker.rules.algebra import smoothing
from ..checker.rules.domains import continuity, endpoints, integers, is_continuous
from ..checker.rules.premises import Rule
from ..errors import InputError
from .inquiry import Proving, at_a_glance
from .search import Search
from .tactics.integers import by_counting

_RELAXATIONS = 12
_SPLITS = 400


def prove_fact(search: Search, problem: Problem, fact: Fact, depth: int) -> list[Step] | None:
    """Prove a fact on the whole domain. The facts before it must have been proved."""
    ties = problem.ties_for(fact)
    for given in dict.fromkeys([ties, ties + fact.only_if]):
        for goals in options(problem, fact):
            with suppress(StuckError):
                steps = [Cover(search, g, depth).of(replace(g, given=given)) for g in goals]
                if all(steps):
                    return list(filter(None, steps))
    return None


def is_shown(search: Search, problem: Problem, fact: Fact, depth: int) -> bool:
    """Whether a fact holds on the whole domain, by a proof that the checker has replayed."""
    steps = prove_fact(search, problem, fact, depth) or []
    with suppress(InputError):
        certificate, table = read(write(Certificate("proved", "", premises=tuple(steps))))
        check_steps(table)
        return any(all(map(Cited(certificate.premises).holds, x)) for x in options(problem, fact))
    return False


def _is_special(goal: Goal) -> bool:
    """Whether a goal has an operator, a binomial coefficient, or two powers of one base."""
    bases = [node.args[0] for node in goal.f.nodes if node.op == "pow"]
    is_special = len(set(bases)) < len(bases) or any(node.op == "rgamma" for node in goal.f.nodes)
    return is_special or bool(operators(goal.f, *(c.term for c in goal.given)))


class Cover:
    """Takes the box of one goal apart, and counts how often it has split a range of integers."""

    def __init__(self, search: Search, goal: Goal, depth: int) -> None:
        self.search, self.depth = search, depth
        # In several variables, a failure more often calls for a deeper search than a finer range.
        self.relaxations = (_RELAXATIONS if len(goal.names) < 2 else depth > 1) << 2 * search.effort
        self.splits = _SPLITS << (2 * search.effort)

    def _by(
        self, lemma: Rule, goal: Goal, then: Proving, order: int = 1, **witness: Any
    ) -> Step | None:
        use = self.search.inquiry(self.depth)
        return use.step_by(lemma, goal, witness, list(lemma(use, goal, **witness))[::order], then)

    def of(self, goal: Goal) -> Step | None:
        """Prove a goal on any box, under any conditions."""
        goal = goal.on(goal.box.only(goal.names))
        if _is_special(goal):
            from .operators.eliminating import Elimination

            return Elimination(self.search, self.depth + 1, self._plain).of(goal)
        return self._by_conditions(goal)

    def _plain(self, goal: Goal) -> Step | None:
        return Cover(self.search, goal, self.depth + 1)._by_conditions(goal)

    def _by_conditions(self, goal: Goal) -> Step | None:
        is_fixed = any(span.low is not None and span.low is span.high for span in goal.box.ranges)
        if goal.given and not is_fixed:
            return self.search.prove(goal, self.depth)
        return self.by_ranges(goal)

    def by_ranges(self, goal: Goal) -> Step | None:
        """Treat integers as reals. Where that fails, halve a range, down to single values."""
        for span in goal.box.ranges:
            if span.low is not None and span.low is span.high:
                if (step := self._by(endpoints, goal, self.of, name=span.name)) is None:
                    self.search.suspects.append((span.name, span.low))
                return step
        whole = [span for span in goal.box.ranges if span.integer]
        if not whole:
            return self._faces(goal)
        if step := by_counting(self.search, goal, self.depth):
            return step
        reals = goal.on(Box(tuple(replace(span, integer=False) for span in goal.box.ranges)))
        if self.search.is_plausible(reals):
            if step := self._faces(reals):
                return step
            self.relaxations -= 1
        self.splits -= 1
        if min(self.relaxations, self.splits) < 0:
            return None
        span = min(whole, key=lambda span: abs(_split_point(span)))
        order = -1 if span.low is None else 1
        return self._by(
            integers, goal, self.by_ranges, order, name=span.name, last=_split_point(span)
        )

    def _faces(self, goal: Goal) -> Step | None:
        """Prove a goal on the open box, and on each face that belongs to the domain."""
        goal = goal.on(goal.box.only(goal.names))
        if step := at_a_glance(goal):
            return step
        closed = next((span for span in goal.box.ranges if span.closed), None)
        if closed is None:
            self.search.target = goal
            return self.search.prove(goal, self.depth)
        if not goal.given:
            with suppress(StuckError):
                if all(map(is_continuous, goal.f.nodes)):
                    return self._by(continuity, goal, self._faces)
                if self.search.smooth(goal.f, goal.box, 0) is not goal.f:
                    return self._by(smoothing, goal, self._faces)
        return self._by(endpoints, goal, self._faces, name=closed.name)


def _split_point(span: Span) -> fmpq:
    """The last integer of the lower half."""
    low, high = span.rational_ends(1)
    if low is None:
        return fmpq(-1) if high is None or high >= 0 else 2 * high
    if high is None:
        return fmpq(-1) if low < 0 else max(low, 2 * low - 2)
    return min(fmpq(middle(low, high).floor()), high - 1)

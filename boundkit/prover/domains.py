"""Reduces a fact on a domain with closed ends and integers to goals on open boxes."""

from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from .algebra.functions import absolute
from .algebra.terms import ONE, Term, number
from .analysis.rationals import middle
from .budget import StuckError
from .goals import NONZERO, POSITIVE, VANISHING, Box, Condition, Goal
from .problem import Problem, Span, is_continuous
from .search import Search
from .steps import Step
from .translate import Fact

_RELAXATIONS = 12
_SPLITS = 400
Spans = tuple[Span, ...]


def prove_fact(search: Search, problem: Problem, fact: Fact, depth: int) -> Step | None:
    """Prove a fact on the whole domain. The facts before it must have been proved."""
    f, signs = fact.condition.term, fact.condition.signs
    options = [[f]]
    if signs == VANISHING:
        options = [[f, -f]]
    elif signs == NONZERO:
        options = [[f], [-f], [absolute(f)]]
    for given in dict.fromkeys([problem.ties, problem.ties + fact.only_if]):
        for option in options:
            goals = [Goal(g, Box(), 0 not in signs, given) for g in option]
            with suppress(StuckError):
                steps = [_Cover(search, problem, depth).of(goal, problem.spans) for goal in goals]
                if all(steps):
                    both = Step("Both inequalities hold.", after=filter(None, steps))
                    return steps[0] if len(steps) == 1 else both
    return None


def prove_empty(search: Search, problem: Problem, depth: int) -> Step | None:
    """Prove that no point meets the conditions."""
    return prove_fact(search, problem, Fact(Condition(-ONE, POSITIVE)), depth)


class _Cover:
    def __init__(self, search: Search, problem: Problem, depth: int) -> None:
        self.search, self.depth = search, depth
        # The guards hold on the domain, which is a whole box only if it has no integers or ties.
        self.has_gaps = problem.statement.integers or any(c.only_if for c in problem.conditions)
        # In several variables, a failure more often calls for a deeper search than a finer range.
        self.relaxations = (_RELAXATIONS if len(problem.spans) < 2 else 1) << (2 * search.effort)
        self.splits = _SPLITS << (2 * search.effort)

    def _fixed(self, goal: Goal, spans: Spans, span: Span, at: Term) -> tuple[Goal, Spans]:
        return goal.at({span.name: at}, Box()), tuple(s for s in spans if s is not span)

    def of(self, goal: Goal, spans: Spans) -> Step | None:
        """Treat integers as reals. Where that fails, halve a range, down to single values."""
        spans = tuple(span for span in spans if span.name in goal.names)
        for span in spans:
            if span.low is not None and span.low is span.high:
                if (step := self.of(*self._fixed(goal, spans, span, span.low))) is None:
                    self.search.suspects.append((span.name, span.low))
                return step and Step("At {} = {}:", span.name, span.low, after=[step])
        whole = [span for span in spans if span.integer]
        if not whole:
            return self._faces(goal, spans)
        relaxed = replace(goal, box=Box(tuple(span.interior for span in spans)))
        if self.search.is_plausible(relaxed):
            if step := self._faces(goal, spans):
                return step
            self.relaxations -= 1
        self.splits -= 1
        if min(self.relaxations, self.splits) < 0:
            return None
        span = min(whole, key=lambda span: abs(_split_point(span)))
        last, steps = number(_split_point(span)), list[Step]()
        below = replace(span, high=last, closed=span.closed | {-1})
        above = replace(span, low=last + 1, closed=span.closed | {1})
        for half in (above, below) if span.low is None else (below, above):
            step = self.of(goal, tuple(half if s is span else s for s in spans))
            if step is None:
                return None
            steps += step.after if step.sentence == _BY_RANGES else [step]
        return Step(_BY_RANGES, after=steps)

    def _faces(self, goal: Goal, spans: Spans) -> Step | None:
        """Prove a goal on the open box, and on each face that belongs to the domain."""
        spans = tuple(span for span in spans if span.name in goal.names)
        goal = replace(goal, box=Box(tuple(span.interior for span in spans)))
        if step := self.search.at_a_glance(goal):
            has_ends = any(span.closed_ends for span in spans)
            return Step("{} and at the ends, by interval arithmetic.", goal) if has_ends else step
        closed = next((span for span in spans if span.closed_ends), None)
        if closed is None:
            self.search.target = goal
            return self.search.prove(goal, self.depth)
        if not (self.has_gaps or goal.strict or goal.given) and is_continuous(goal.f):
            step = self._faces(goal, tuple(_opened(span) for span in spans))
            return step and Step("By continuity, the ends can be left out.", after=[step])
        steps = []
        for end in closed.closed_ends:
            if (step := self._faces(*self._fixed(goal, spans, closed, end))) is None:
                return None
            steps.append(Step("At {} = {}:", closed.name, end, after=[step]))
        step = self._faces(goal, tuple(_opened(s) if s is closed else s for s in spans))
        sentence = "Take the ends of the range of {} apart."
        return step and Step(sentence, closed.name, after=[*steps, step])


_BY_RANGES = "Take the integers in ranges, and treat each range as real."


def _opened(span: Span) -> Span:
    return replace(span, closed=frozenset())


def _split_point(span: Span) -> fmpq:
    """The last integer of the lower half."""
    low, high = span.rational_ends(1)
    if low is None:
        return fmpq(-1) if high is None or high >= 0 else 2 * high
    if high is None:
        return fmpq(-1) if low < 0 else max(low, 2 * low - 2)
    return min(fmpq(middle(low, high).floor()), high - 1)

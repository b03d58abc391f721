"""What a tactic may ask of the search: samples, signs and proofs, all of which are remembered.

Sampling only steers it. A tactic that is misled by samples wastes time, and proves nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from flint import arb

from ..checker.algebra.polynomials import is_zero
from ..checker.algebra.terms import Term
from ..checker.analysis.enclosures import ball_sign, value
from ..checker.analysis.smoothing import smooth
from ..checker.budget import StuckError, tick
from ..checker.goals import Box, Condition, Goal, Span, Step
from ..checker.rules.premises import Rule
from .inquiry import Found, Inquiry, in_turn
from .samples import meeting, samples

_MAX_NESTING = 40
# The outcome of each attempt that looked right, made only when it is asked for.
Attempts = Iterator[Step | None]


class Search(ABC):
    """`effort` scales every limit on work. `suspects` are values at which a claim may fail."""

    def __init__(self) -> None:
        self.effort = 0
        self.suspects: list[tuple[str, Term]] = []
        self.target: Goal | None = None  # the part of the domain that is being worked on
        self.stalled: Span | None = None  # where a proof in one variable last came to a halt
        self.cuts = 0
        self.subdivisions: dict[tuple[Goal, int], dict[str, Any]] = {}  # their witnesses
        self.proofs: dict[Goal, Step] = {}
        self._failures: dict[Goal, tuple[int, int]] = {}
        self._open: set[Goal] = set()
        self._samples: dict[tuple[Box, tuple[Condition, ...]], list[dict[str, arb]]] = {}
        self._values: dict[Box, list[dict[Term, arb]]] = {}
        self._trends: dict[tuple[Term, Box], int | None] = {}
        self._smoothed: dict[Box, dict[Term, Term]] = {}

    def samples(self, box: Box, given: tuple[Condition, ...] = ()) -> list[dict[str, arb]]:
        """Points of a box that meet some conditions."""
        if (box, given) not in self._samples:
            found = meeting(self.samples(box), box, given) if given else samples(box)
            self._samples[box, given] = found
        return self._samples[box, given]

    def trend(self, f: Term, box: Box) -> int | None:
        """The sign that samples suggest: 0 if none shows one, and None if they disagree."""
        box = box.only(f.names)
        if (f, box) not in self._trends:
            seen: int | None = 0
            points = self.samples(box)
            if box not in self._values:
                self._values[box] = [{} for _ in points]
            for point, known in zip(points, self._values[box], strict=True):
                sign = ball_sign(value(f, point, known))
                if sign and seen == -sign:
                    seen = None
                    break
                seen = sign or seen
            self._trends[f, box] = seen
        return self._trends[f, box]

    def is_plausible(self, goal: Goal) -> bool:
        """Whether no sample contradicts a goal."""
        if not goal.given:
            return self.trend(goal.f, goal.box) in (0, 1)
        points = self.samples(goal.box.only(goal.names), goal.given)
        return not any(ball_sign(value(goal.f, point)) == -1 for point in points)

    def _find(
        self, depth: int, f: Term, box: Box, strict: bool, given: tuple[Condition, ...]
    ) -> Found | None:
        if given:
            if found := self._find(depth, f, box, strict, ()):
                return found
            steps = ((s, self.prove(Goal(f * s, box, strict, given), depth)) for s in (1, -1))
            return next(((sign, (step,)) for sign, step in steps if step), None)
        if not (trend := self.trend(f, box)):
            return (0, ()) if trend == 0 and is_zero(f) else None
        step = self.prove(Goal(f * trend, box, strict), depth)
        return None if step is None else (trend, (step,))

    def inquiry(self, depth: int) -> Inquiry:
        """Answers questions on signs and limits, by proofs of this depth."""
        return Inquiry(partial(self._find, depth))

    def smooth(self, f: Term, box: Box, depth: int) -> Term:
        """See `analysis.smoothing`."""
        done = self._smoothed.setdefault(box, {})
        return smooth(f, self.inquiry(depth).judge(box), box.centre, done)

    def by(self, lemma: Rule, goal: Goal, depth: int, /, **witness: Any) -> Step | None:
        """Apply a rule of the checker, and prove what it asks for at this depth."""
        return next(self.trying(lemma, goal, depth, **witness), None)

    def trying(self, lemma: Rule, goal: Goal, depth: int, /, **witness: Any) -> Attempts:
        """The outcome of `by`, unless the rule does not apply, or samples speak against it."""
        use = self.inquiry(depth)
        try:
            needed = list(lemma(use, goal, **witness))
        except StuckError:
            return
        if all(map(self.is_plausible, needed)):
            yield use.step_by(lemma, goal, witness, needed, partial(self.prove, depth=depth))

    def prove_all(self, goals: Iterable[Goal], depth: int) -> list[Step] | None:
        """Proofs of all the goals. No work is done unless all are plausible."""
        goals, prove = list(goals), partial(self.prove, depth=depth)
        return in_turn(prove, goals) if all(map(self.is_plausible, goals)) else None

    def prove(self, goal: Goal, depth: int) -> Step | None:
        """A proof of the goal or of a stronger one, by at most `depth` costly tactics in a row."""
        tick(10)
        goal = goal.on(goal.box.only(goal.names))
        level = (self.effort, max(depth, 0) if len(goal.box.ranges) > 1 else 0)
        if goal in self.proofs:
            return self.proofs[goal]
        tried = self._failures.get(goal, (-1, -1))
        if tried[0] >= level[0] and tried[1] >= level[1]:
            return None
        if goal in self._open or len(self._open) > _MAX_NESTING:
            return None
        self._open.add(goal)
        try:
            step = self._attempt(goal, level[1])
        except StuckError:
            step = None
        finally:
            self._open.remove(goal)
        if step is None:
            self._failures[goal] = level
        else:
            self.proofs[goal] = step
        return step

    @abstractmethod
    def _attempt(self, goal: Goal, depth: int) -> Step | None:
        """Apply the tactics, which come back here with their own goals."""

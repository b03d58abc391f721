"""What a tactic may ask of the search: samples, signs and proofs, all of which are remembered.

Sampling only steers it. A tactic that is misled by samples wastes time, and proves nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from flint import arb

from .algebra.polynomials import is_zero
from .algebra.smoothing import Judge, smooth
from .algebra.terms import Term, is_positive
from .analysis.enclosures import ball_sign, value
from .analysis.signs import constant_sign
from .budget import StuckError, tick
from .goals import Box, Goal, Range
from .steps import Step

_MAX_NESTING = 40


class Search(ABC):
    """`effort` scales every limit on work. `suspects` are values at which a claim may fail."""

    def __init__(self) -> None:
        self.effort = 0
        self.suspects: list[tuple[str, Term]] = []
        self.target: Goal | None = None  # the part of the domain that is being worked on
        self.stalled: Range | None = None  # where a proof in one variable last came to a halt
        self.cuts = 0
        self.subdivisions: dict[tuple[Goal, int], tuple[int, Box | None]] = {}
        self._proofs: dict[Goal, Step] = {}
        self._failures: dict[Goal, tuple[int, int]] = {}
        self._open: set[Goal] = set()
        self._samples: dict[Box, list[dict[str, arb]]] = {}
        self._values: dict[Box, list[dict[Term, arb]]] = {}
        self._trends: dict[tuple[Term, Box], int | None] = {}
        self._smoothed: dict[Box, dict[Term, Term]] = {}

    def samples(self, box: Box) -> list[dict[str, arb]]:
        """Points of a box."""
        if box not in self._samples:
            self._samples[box] = box.samples()
            self._values[box] = [{} for _ in self._samples[box]]
        return self._samples[box]

    def trend(self, f: Term, box: Box) -> int | None:
        """The sign that samples suggest: 0 if none shows one, and None if they disagree."""
        box = box.only(f.names)
        if (f, box) not in self._trends:
            seen: int | None = 0
            points = self.samples(box)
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
        return not any(
            all(ball_sign(value(c.term, point)) in c.signs for c in goal.given)
            and ball_sign(value(goal.f, point)) == -1
            for point in self.samples(goal.box.only(goal.names))
        )

    def sign(self, f: Term, box: Box, strict: bool, depth: int, steps: list[Step]) -> int | None:
        """The sign of a smooth term, as a `Judge` gives it. The proof is added to `steps`."""
        if not f.names:
            return constant_sign(f)
        low, high = box.enclose(f)
        if low > 0 or high < 0:
            return 1 if low > 0 else -1
        if not (trend := self.trend(f, box)):
            return 0 if trend == 0 and is_zero(f) else None
        if (step := self.prove(Goal(f * trend, box, strict), depth)) is None:
            return None
        steps.append(step)
        return trend

    def judge(self, box: Box, depth: int, steps: list[Step]) -> Judge:
        """`sign` on one box."""
        return lambda f, strict: self.sign(f, box, strict, depth, steps)

    def smooth(self, f: Term, box: Box, depth: int, steps: list[Step]) -> Term:
        """See `algebra.smoothing`."""
        return smooth(f, self.judge(box, depth, steps), self._smoothed.setdefault(box, {}))

    def prove_all(self, goals: Iterable[Goal], depth: int) -> list[Step] | None:
        """Proofs of all the goals. No work is done unless all are plausible."""
        goals = list(goals)
        if not all(map(self.is_plausible, goals)):
            return None
        steps = []
        for goal in goals:
            if (step := self.prove(goal, depth)) is None:
                return None
            steps.append(step)
        return steps

    def prove(self, goal: Goal, depth: int) -> Step | None:
        """A proof that uses at most `depth` of the costly tactics in a row."""
        tick()
        goal = replace(goal, box=goal.box.only(goal.names))
        level = (self.effort, max(depth, 0) if len(goal.box.ranges) > 1 else 0)
        if goal in self._proofs:
            return self._proofs[goal]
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
            self._proofs[goal] = step
        return step

    @abstractmethod
    def _attempt(self, goal: Goal, depth: int) -> Step | None:
        """Apply the tactics, which come back here with their own goals."""

    def at_a_glance(self, goal: Goal) -> Step | None:
        """A proof by one evaluation. It also covers the boundary of the box."""
        if not goal.f.names:
            sign = constant_sign(goal.f)
            if sign == 1 or (sign == 0 and not goal.strict):
                how = "exactly" if goal.f.op == "num" or sign == 0 else "by ball arithmetic"
                return Step("{}, {}.", goal, how, routine=True)
            return None
        low = goal.box.enclose(goal.f)[0]
        if low > 0 or (low >= 0 and (not goal.strict or is_positive(goal.f))):
            return Step("{}, by interval arithmetic.", goal, routine=True)
        return None

"""The search for a proof: tactics in turn, to a given depth, with a memory of what was tried.

Sampling only steers it. A tactic that is misled by samples wastes time, and proves nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from flint import arb

from ..arithmetic.intervals import Interval
from .algebra.polynomials import is_zero
from .algebra.smoothing import ObstacleError, smooth
from .algebra.terms import Term, is_positive
from .analysis.enclosures import ball_sign, enclose, value
from .analysis.signs import constant_sign
from .budget import StuckError, tick
from .goals import Box, Goal, Range
from .steps import Step, notable
from .tactics import (
    angles,
    cases,
    coefficients,
    cuts,
    factors,
    line,
    monotone,
    relax,
    renaming,
    subdivide,
)

Tactic = Callable[["Search", Goal, int], Step | None]

_MAX_NESTING = 40
_ONE_VARIABLE: tuple[Tactic, ...] = (
    coefficients.by_coefficients,
    factors.by_factors,
    renaming.by_period,
    relax.by_recurrence,
    line.along_line,
    angles.by_angles,
    factors.by_squaring,
    factors.by_parts,
)
_SHALLOW: tuple[Tactic, ...] = (
    coefficients.by_coefficients,
    coefficients.by_ordering,
    factors.by_factors,
    coefficients.by_discriminant,
    factors.by_parts,
)
_DEEP: tuple[Tactic, ...] = (
    coefficients.by_coefficients,
    factors.by_plain_factors,
    coefficients.by_ordering,
    coefficients.by_discriminant,
    factors.by_parts,
    relax.by_recurrence,
    monotone.by_monotonicity,
    monotone.by_turning_point,
    monotone.by_concavity,
    renaming.by_renaming,
    factors.by_logarithms,
    factors.by_factors,
    factors.by_squaring,
    relax.by_tangents,
    angles.by_angles,
    renaming.by_period,
    cuts.at_special_places,
    subdivide.by_subdivision,
)


class Search:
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
        self._intervals: dict[tuple[Box, int], dict[str, Interval]] = {}
        self._trends: dict[tuple[Term, Box], int | None] = {}
        self._smoothed: dict[Box, dict[Term, Term]] = {}

    def enclose(self, f: Term, box: Box) -> Interval:
        """The range of a term."""
        if (key := (box, self.effort)) not in self._intervals:
            self._intervals[key] = box.intervals()
        return enclose(f, self._intervals[key])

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
        """A `Judge` of smooth terms. The proof is added to `steps`."""
        if not f.names:
            return constant_sign(f)
        low, high = self.enclose(f, box)
        if low > 0 or high < 0:
            return 1 if low > 0 else -1
        if not (trend := self.trend(f, box)):
            return 0 if trend == 0 and is_zero(f) else None
        if (step := self.prove(Goal(f * trend, box, strict), depth)) is None:
            return None
        steps.append(step)
        return trend

    def smooth(self, f: Term, box: Box, depth: int, steps: list[Step]) -> Term:
        """See `algebra.smoothing`."""
        done = self._smoothed.setdefault(box, {})
        g = smooth(f, lambda h, strict: self.sign(h, box, strict, depth, steps), done)
        done.update({node: node for node in g.nodes})
        return g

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

    def _attempt(self, goal: Goal, depth: int) -> Step | None:
        if step := self.at_a_glance(goal):
            return step
        if not self.is_plausible(goal):
            return None
        if goal.given:
            return cases.under_conditions(self, goal, depth)
        if not goal.f.names:
            return None
        if step := factors.by_outer_root(self, goal, depth):
            return step
        steps: list[Step] = []
        try:
            g = self.smooth(goal.f, goal.box, depth - 1, steps)
        except ObstacleError as obstacle:
            return cases.around_obstacle(self, goal, depth, obstacle)
        if g is not goal.f:
            step = self.prove(goal.about(g), depth)
            return step and Step("{}: rewrite it.", goal, after=[*notable(steps), step])
        tactics = _ONE_VARIABLE if len(g.names) == 1 else _DEEP if depth else _SHALLOW
        for tactic in tactics:
            try:
                if step := tactic(self, goal, depth):
                    return step
            except StuckError:
                continue
        return None

    def at_a_glance(self, goal: Goal) -> Step | None:
        """A proof by one evaluation. It also covers the boundary of the box."""
        if not goal.f.names:
            sign = constant_sign(goal.f)
            if sign == 1 or (sign == 0 and not goal.strict):
                how = "exactly" if goal.f.op == "num" or sign == 0 else "by ball arithmetic"
                return Step("{}, {}.", goal, how, routine=True)
            return None
        low = self.enclose(goal.f, goal.box)[0]
        if low > 0 or (low >= 0 and (not goal.strict or is_positive(goal.f))):
            return Step("{}, by interval arithmetic.", goal, routine=True)
        return None

"""The order in which the tactics are tried."""

from collections.abc import Callable
from contextlib import suppress

from ...checker.analysis.smoothing import ObstacleError
from ...checker.budget import StuckError
from ...checker.goals import Goal, Step
from ...checker.rules.algebra import smoothing
from ..domains import Cover
from ..inquiry import at_a_glance
from ..search import Search
from . import angles, cases, coefficients, cuts, factors, line, monotone, relax, renaming, subdivide
from .integers import by_inverse

Tactic = Callable[[Search, Goal, int], Step | None]

_SECOND_THOUGHTS = 4  # the depth from which powers are also tried without their logarithms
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
_IDENTITY = (factors.by_factors, relax.by_recurrence, factors.by_squaring)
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


class Prover(Search):
    """The search with all its tactics."""

    def _attempt(self, goal: Goal, depth: int) -> Step | None:
        if step := at_a_glance(goal):
            return step
        if not self.is_plausible(goal):
            return None
        if step := next(by_inverse(self, goal, depth), None):
            return step
        if goal.given:
            return cases.under_conditions(self, goal, depth)
        if not goal.box.is_open:
            return Cover(self, goal, depth).by_ranges(goal)
        if not goal.f.names:
            return None
        if step := factors.by_outer_root(self, goal, depth):
            return step
        try:
            g = self.smooth(goal.f, goal.box, depth - 1)
        except ObstacleError as obstacle:
            return cases.around_obstacle(self, goal, depth, obstacle)
        if g is not goal.f:
            return self.by(smoothing, goal, depth)
        for step in factors.by_inverting(self, goal, depth):
            if step or (depth < _SECOND_THOUGHTS and len(g.names) > 1):
                return step
        tactics = _ONE_VARIABLE if len(g.names) == 1 else _DEEP if depth else _SHALLOW
        if depth and self.trend(g, goal.box) == 0:
            tactics = (*_IDENTITY, *tactics)
        for tactic in tactics:
            with suppress(StuckError):
                if step := tactic(self, goal, depth):
                    return step
        return None

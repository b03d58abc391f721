"""Calculus in one variable at a time: the infimum is a limit at an end of that variable's range."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..algebra.calculus import derivative
from ..algebra.polynomials import factor
from ..algebra.shapes import divisors
from ..algebra.terms import ONE, Term, total, variable
from ..analysis.limits import Limit, limit
from ..budget import StuckError
from ..goals import Goal
from ..steps import Step, notable

if TYPE_CHECKING:
    from ..search import Search


def quotients(search: Search, goal: Goal) -> Iterator[tuple[str, Term, Term]]:
    """(name, d, f/d) for terms d that look positive, and may simplify the derivative in `name`."""
    for name in goal.box.names:
        yield name, ONE, goal.f
    for name in goal.box.names:
        x = variable(name)
        for divisor in [*divisors(goal.f, name)[:3], x, x**2]:
            if name in divisor.names and (trend := search.trend(divisor, goal.box)):
                divisor *= trend
                yield name, divisor, total((term / divisor, q) for term, q in goal.f.summands())


def _limit(search: Search, goal: Goal, g: Term, name: str, inward: int, depth: int) -> Limit:
    rest = goal.box.changed(name)
    return limit(
        g,
        name,
        goal.box[name].end(inward),
        inward,
        lambda c, strict: search.sign(c, rest, strict, depth, []),
        rest.intervals(),
    )


def _divided(search: Search, goal: Goal, divisor: Term, depth: int) -> list[Step] | None:
    return [] if divisor is ONE else search.prove_all([goal.about(divisor, True)], depth)


def _subject(divisor: Term) -> object:
    return "it" if divisor is ONE else Step("its quotient by {}", divisor)


def _end_text(goal: Goal, name: str, inward: int) -> object:
    return goal.box[name].end(inward) or ("-inf" if inward > 0 else "inf")


def by_monotonicity(search: Search, goal: Goal, depth: int) -> Step | None:
    """A monotone function is at least its limit at the end from which it rises."""
    for name, divisor, g in quotients(search, goal):
        try:
            slope = derivative(g, name)
            if (trend := search.trend(slope, goal.box)) is None:
                continue
            inward = trend or 1
            if (side := _divided(search, goal, divisor, depth - 1)) is None:
                continue
            face = _limit(search, goal, g, name, inward, depth - 1)
        except StuckError:
            continue
        if isinstance(face, float):
            continue
        # A strict goal needs a positive limit, or else a derivative that is never 0.
        for on_face, on_slope in (
            [(True, False), (False, True)] if goal.strict else [(False, False)]
        ):
            goals = [goal.about(face, on_face), goal.about(slope * inward, on_slope)]
            if steps := search.prove_all(goals, depth - 1):
                sentence = "{}: {} {} in {}, so take the limit at {} = {}."
                course = "increases" if inward > 0 else "decreases"
                words = (_subject(divisor), course, name, name, _end_text(goal, name, inward))
                return Step(sentence, goal, *words, after=[*notable(side), *steps])
    return None


def _turning_factors(search: Search, goal: Goal, slope: Term) -> Iterator[tuple[Term, list[Goal]]]:
    """Terms with the sign of `slope`, each with the goals that show as much."""
    yield slope, []
    scale, parts = factor(slope)
    trends = [search.trend(part, goal.box) for part, _ in parts]
    if len(parts) > 1 and trends.count(None) == 1 and 0 not in trends:
        turning, power = parts[trends.index(None)]
        steady = [(part, n, t) for (part, n), t in zip(parts, trends, strict=True) if t]
        for _, n, trend in steady:
            scale *= trend ** abs(n)
        if power == 1:
            yield turning * scale, [goal.about(part * t, True) for part, _, t in steady]


def by_concavity(search: Search, goal: Goal, depth: int) -> Step | None:
    """A function whose slope can only turn from + to - is at least the lesser of its two limits."""
    for name in goal.box.names:
        try:
            for turning, side in _turning_factors(search, goal, derivative(goal.f, name)):
                bend = goal.about(-derivative(turning, name), False)
                if not search.is_plausible(bend):
                    continue
                limits = [_limit(search, goal, goal.f, name, s, depth - 1) for s in (1, -1)]
                if any(isinstance(face, float) and face < 0 for face in limits):
                    break
                faces = [face for face in limits if isinstance(face, Term)]
                for strictly_bent in (False, True) if goal.strict else (False,):
                    goals = [goal.about(face, goal.strict and not strictly_bent) for face in faces]
                    goals += [bend.about(bend.f, strictly_bent), *side]
                    if steps := search.prove_all(goals, depth - 1):
                        sentence = (
                            "{}: its slope in {} has the sign of {}, which decreases, "
                            "so take the limits at both ends."
                        )
                        shown = steps[: len(faces) + 1] + notable(steps[len(faces) + 1 :])
                        return Step(sentence, goal, name, turning, after=shown)
        except StuckError:
            continue
    return None

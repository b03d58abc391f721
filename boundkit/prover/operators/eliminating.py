"""Takes the operators out of a goal, one at a time, by putting proven bounds in their place."""

from contextlib import suppress
from dataclasses import replace

from ...checker.algebra.operators import Operator, operators
from ...checker.budget import StuckError
from ...checker.goals import Goal, Step
from ...checker.rules.operators import bracket
from ..inquiry import at_a_glance
from .estimates import Approach, Covering, Suggester, Suggestion

SUGGESTERS: dict[str, Suggester] = {}
APPROACHES: tuple[Approach, ...] = ()


def eliminate(cover: Covering, goal: Goal) -> Step | None:
    """A proof of a goal that has operators."""
    if step := at_a_glance(goal):
        return step
    plain = tuple(c for c in goal.given if not operators(c.term))
    if plain != goal.given and (step := cover.of(replace(goal, given=plain))):
        return step
    for approach in APPROACHES:
        with suppress(StuckError):
            if step := approach(cover, goal):
                return step
    for kernel in operators(goal.f, *(c.term for c in goal.given)):
        suggest = SUGGESTERS.get(kernel.op)
        for suggestion in suggest(cover, goal, kernel) if suggest else ():
            with suppress(StuckError):
                if step := _by_bound(cover, goal, kernel, suggestion):
                    return step
    return None


def _by_bound(cover: Covering, goal: Goal, kernel: Operator, found: Suggestion) -> Step | None:
    low, high = (found.bound if side in found.sides else None for side in (1, -1))
    witness = {"kernel": kernel, "low": low, "high": high, "strict": False}
    use = cover.search.inquiry(cover.depth)
    lemmas = {(kernel - found.bound) * side: side for side in found.sides}
    steps = []
    for part in reversed(list(bracket(use, goal, **witness))):
        if side := lemmas.pop(part.f, 0) if operators(part.f) and steps else 0:
            step = cover.by(found.lemma, part, kernel=kernel, side=side, **found.witness)
        else:
            step = cover.of(part)
        if step is None:
            return None
        steps.append(step)
    return use.step(bracket, goal, witness, steps)

"""Moving a case's parameters: towards a failure, and then towards round numbers."""

from __future__ import annotations

import math
from collections.abc import Callable

from .cases import Case
from .screening import Look

_FIRST_STEP = 0.25  # of a parameter's range
_HALVINGS = 8
_DIGITS = 4


def push(start: Look, look: Callable[[list[Case]], list[Look] | None], looks: int) -> list[Case]:
    """Raise the ratio by about `looks` steps of coordinate search, and return the cases tried.

    The worst case usually lies at a cliff, such as an atom just likely enough to count. Halving a
    step along one parameter finds that edge in far fewer looks than a population method does.
    `look` takes several cases, so that workers can share them, and returns None to stop.
    """
    best, tried = start, list[Case]()
    free = [i for i, knob in enumerate(start.case.knobs) if knob.low < knob.high]
    free = free[: max(looks // 2, 1)]  # the first poll takes two looks for each

    def poll(moves: list[tuple[int, float]]) -> list[Look] | None:
        nonlocal best
        cases = [_moved(best.case, i, sign * step) for i, step in moves for sign in (1, -1)]
        tried.extend(cases)
        seen = look(cases)
        best = max([best, *(seen or [])], key=lambda each: each.ratio)
        return seen

    while free and len(tried) < looks:
        origin = best
        if (seen := poll([(i, _FIRST_STEP / 4) for i in free])) is None:
            break
        sides = {i: (seen[2 * k].ratio, seen[2 * k + 1].ratio) for k, i in enumerate(free)}
        # Many claims do not depend on the location or the scale at all.
        free = [i for i in free if not all(_same(side, origin.ratio) for side in sides[i])]
        for i in sorted(free, key=lambda i: (-max(sides[i]), min(sides[i]))):
            for halvings in range(_HALVINGS):
                if len(tried) >= looks or poll([(i, _FIRST_STEP / 2**halvings)]) is None:
                    return tried
        if best is origin:
            break
    return tried


def _same(ratio: float, other: float) -> bool:
    return math.isclose(ratio, other, rel_tol=1e-4)


def _moved(case: Case, i: int, share: float) -> Case:
    knob, values = case.knobs[i], list(case.values)
    if knob.whole and knob.high - knob.low == 1:
        share = math.copysign(1, share)
    span = knob.position(knob.high) - knob.position(knob.low)
    values[i] = knob.value(knob.position(values[i]) + share * span, _DIGITS)
    return case.at(values)


def tidy(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Give each parameter its simplest value, or else its fewest digits, while the case fails."""
    for digits in (0, 1, 2):
        for i, knob in enumerate(case.knobs):
            values = list(case.values)
            values[i] = knob.rounded(values[i], digits) if digits else knob.toward(knob.simple, 0)
            if values[i] != case.values[i] and fails(case.at(values)):
                case = case.at(values)
    return case

"""Cuts a box along a surface x = r, where r may depend on the other variables.

Each side is mapped onto a box again. Only the cover must be right: a poorly chosen r is harmless.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.analysis.smoothing import ObstacleError
from ...checker.budget import StuckError
from ...checker.goals import Box, Goal, Step
from ...checker.rules.cases import cut
from ..search import Search
from ..shapes import roots
from .monotone import plain_places, vanishes_on

Cut = tuple[str, Term]
_MAX_CUTS = 8
_MAX_DETOURS = 2


def _inside(search: Search, box: Box, name: str, r: Term, detours: int) -> Iterator[Cut]:
    """The cut at r if it lies strictly inside the range; else cuts where r leaves the range."""
    rest = box.changed(name)
    try:
        r = search.smooth(r, rest, 1)
    except ObstacleError as obstacle:
        if detours:
            yield from along(search, rest, obstacle.switch, detours - 1)
        return
    except StuckError:
        return
    gaps = box[name].gaps(r)
    if any(gap.names and search.trend(gap, rest) in (0, -1) for gap in gaps):
        return
    unsettled = [gap for gap in gaps if search.inquiry(1).sign(gap, rest) != 1]
    if not unsettled:
        yield name, r
    elif detours and all(gap.names for gap in unsettled):
        yield from along(search, rest, unsettled[0], detours - 1)


def along(search: Search, box: Box, g: Term, detours: int = _MAX_DETOURS) -> Iterator[Cut]:
    """Cuts that follow the zeros of g. Those that need no detour come first."""
    names = [name for name in box.names if name in g.names]
    found = [(name, r) for name in names for r in roots(g, name)]
    found.sort(key=lambda cut: (len(cut[1].names), sum(n.op != "var" for n in cut[1].nodes) > 2))
    seen = set()
    for allowed in sorted({0, detours}):
        for name, r in found:
            for place in _inside(search, box, name, r, allowed):
                if place not in seen:
                    seen.add(place)
                    yield place


def by_cut(
    search: Search, goal: Goal, depth: int, name: str, r: Term, *, smooth: bool = False
) -> Step | None:
    """Prove a goal on both sides of a cut, and on the cut unless continuity gives that."""
    if search.cuts >= _MAX_CUTS + 4 * search.effort:
        return None
    if not r.names:
        search.suspects.append((name, r))
    search.cuts += 1
    try:
        return search.by(cut, goal, depth, name=name, r=r, smooth=smooth and not goal.strict)
    finally:
        search.cuts -= 1


def _special_places(search: Search, goal: Goal) -> Iterator[Cut]:
    box, f = goal.box, goal.f
    for name in box.names:  # where the two sides touch
        for r in plain_places(goal, name):
            if vanishes_on(search, goal, f, name, r):
                yield from _inside(search, box, name, r, _MAX_DETOURS)
    for name in box.names:
        yield from _inside(search, box, name, ZERO, 0)
    for name in box.names:
        for other in box.names:
            if other < name and replace(box[other], name=name) == box[name]:
                yield from _inside(search, box, name, variable(other), 0)
    for name in box.names:
        yield from _inside(search, box, name, ONE, 0)


def at_special_places(search: Search, goal: Goal, depth: int) -> Step | None:
    """Cut where the goal touches zero, at 0 and 1, or on a diagonal."""
    tried: set[Cut] = set()
    for place in _special_places(search, goal):
        if place not in tried:
            tried.add(place)
            if step := by_cut(search, goal, depth - 1, *place, smooth=True):
                return step
            if len(tried) >= 3 + depth:
                break
    return None

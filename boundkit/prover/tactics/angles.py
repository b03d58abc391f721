"""The addition formulas, which turn waves of related angles into polynomials in common ones."""

from functools import reduce

from flint import fmpq

from ..algebra.functions import cos, replace, sin
from ..algebra.terms import ONE, ZERO, Term
from ..goals import Goal
from ..search import Search
from ..steps import Step

_MAX_ADDITIONS = 6


def _added(wave: Term, units: dict[Term, fmpq]) -> Term:
    """A sine or cosine, through those of each summand's unit angle."""
    counts = [(m * units[m], q / units[m]) for m, q in wave.args[0].summands()]
    if sum(abs(count) for _, count in counts) > _MAX_ADDITIONS:
        return wave
    s, c = ZERO, ONE
    for angle, count in counts:
        step = angle if count > 0 else -angle
        for _ in range(abs(int(count))):
            s, c = s * cos(step) + c * sin(step), c * cos(step) - s * sin(step)
    return s if wave.op == "sin" else c


def by_angles(search: Search, goal: Goal, depth: int) -> Step | None:
    """Write sin(2x) or cos(x + y) through the sines and cosines of x and y, if those occur too."""
    waves = [node for node in goal.f.nodes if node.op in ("sin", "cos") and node.names]
    rates: dict[Term, list[fmpq]] = {}
    for angle in {wave.args[0] for wave in waves}:
        for m, q in angle.summands():
            rates.setdefault(m, []).append(q)
    if not any(m.names and len(qs) > 1 for m, qs in rates.items()):
        return None
    units = {m: reduce(fmpq.gcd, qs, fmpq(0)) for m, qs in rates.items()}
    g = replace(goal.f, {wave: _added(wave, units) for wave in waves})
    step = None if g is goal.f else search.prove(goal.about(g), depth)
    return step and Step("{}: use the addition formulas of sin and cos.", goal, after=[step])

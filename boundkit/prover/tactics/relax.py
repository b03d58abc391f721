"""Proves a stronger goal: with a subterm as a variable of its own, or a kernel bounded one way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..algebra.calculus import envelope
from ..algebra.functions import HALF, exp, log
from ..algebra.shapes import kernels, linear_in
from ..algebra.terms import ONE, ZERO, Term, variable
from ..budget import StuckError
from ..goals import Goal, Range
from ..steps import Step, notable

if TYPE_CHECKING:
    from ..search import Search


def _changes(search: Search, goal: Goal) -> Iterator[tuple[str, Term, Range, Goal | None]]:
    """(x, image, range of x', side goal): x' -> image maps the range onto at least that of x."""
    box = goal.box
    operands = [n.args[0] for n in goal.f.nodes if n.op not in ("add", "mul") and n.args]
    operands += [base for n in goal.f.nodes if n.op == "mul" for base, q in n.pairs() if q.q != 1]
    for name in box.names:
        span, x, new = box[name], variable(name), f"{name}'"
        t = variable(new)
        is_cone = span.low in (ZERO, None) and span.high in (ZERO, None)
        if log(x) in operands or any(n is log(x) for n in goal.f.nodes):
            ends = [None if end in (None, ZERO) else log(end) for end in (span.low, span.high)]  # type: ignore[arg-type]
            if search.prove(goal.about(x, True), 0):
                yield name, exp(t), Range(new, *ends), None
        monomials = [m for u in operands for m, _ in u.summands() if len(m.names) > 1]
        scales = [m / x for m in monomials if (x, 1) in m.factors()]
        scales += [x * m for m in monomials if (x, -1) in m.factors()]
        scales = [*(s**-1 for s in scales), *scales]
        scales += [variable(other) for other in box.names if other != name]
        for scale in dict.fromkeys(scales) if is_cone else []:
            if name not in scale.names and search.trend(scale, box) == 1:
                yield name, t * scale, Range(new, span.low, span.high), goal.about(scale, True)
        for other in box.names if span.low is None and span.high is None else []:
            if other != name:
                yield name, t + variable(other), Range(new, None, None), None


def _tangle(f: Term) -> int:
    """How many variables the kernels tie together."""
    return sum(len(kernel.names) ** 2 for kernel in kernels(f))


def by_renaming(search: Search, goal: Goal, depth: int) -> Step | None:
    """Change a variable, where that untangles the kernels: this finds homogeneity, for one."""
    for name, image, new, side in _changes(search, goal):
        try:
            box = goal.box.changed(name, new)
            needed = [] if side is None else search.prove_all([side], 0)
            if needed is None:
                continue
            moved = goal.at({name: image}, box)
            g = search.smooth(moved.f, box, 0, [])
            if len(g.names) == len(goal.names) and _tangle(g) >= _tangle(goal.f):
                continue
        except StuckError:
            continue
        if step := search.prove(moved.about(g), depth - 1):
            return Step("{}: put {} = {}.", goal, name, image, after=[*notable(needed), step])
    return None


def _bounds(kernel: Term, side: int) -> list[tuple[Term, Term]]:
    """(b, c): the kernel is at least b (for side 1) or at most b (for -1), wherever c >= 0."""
    u = kernel.args[0]
    match kernel.op, side:
        case "exp", 1:
            return [(1 + u, ONE), (1 + u + u**2 / 2, u), (1 + u + u**2 / 2 + u**3 / 6, ONE)]
        case "exp", -1:
            return [(1 + u + u**2 / 2, -u)]
        case "log", 1:
            return [(1 - u**-1, ONE), (2 * (u - 1) / (u + 1), u - 1)]
        case "log", -1:
            return [(u - 1, ONE), (2 * (u - 1) / (u + 1), 1 - u)]
        case "sin", _:
            return [(ONE * -side, ONE), (u, u * -side), (u - u**3 / 6, u * side)]
        case "cos", _:
            return [(ONE * -side, ONE), (1 - u**2 * HALF, ONE * side)]
        case (("psi" | "erfc"), _):
            first = 1 if kernel.op == "erfc" or (kernel.value != 0 and kernel.value.p % 2) else -1
            found = [envelope(kernel, terms) for terms in range(3)]
            # The terms of either series alternate, and the first has the sign `first`.
            return [
                (main + gap if first * (-1) ** k == -side else main, u)
                for k, (main, gap) in enumerate(found)
            ]
    return []


def by_tangents(search: Search, goal: Goal, depth: int) -> Step | None:
    """Replace a kernel by a one-sided Taylor or Stirling bound."""
    for kernel in kernels(goal.f)[:4]:
        pair = linear_in(goal.f, kernel)
        if not pair or not (side := search.trend(pair[1], goal.box)):
            continue
        for bound, proviso in _bounds(kernel, side):
            needs_positive = kernel.op in ("psi", "erfc")
            goals = [goal.about(proviso, needs_positive), goal.about(pair[1] * side, False)]
            if steps := search.prove_all(
                [*goals, goal.about(pair[0] + pair[1] * bound)], depth - 1
            ):
                words = (goal, kernel, ">=" if side > 0 else "<=", bound)
                return Step("{}: use {} {} {}.", *words, after=[*notable(steps[:2]), steps[2]])
    return None

"""Changes of variable: to use homogeneity, to untangle kernels, or to keep to one period."""

from collections.abc import Iterator

from ...checker.algebra.functions import exp, log
from ...checker.algebra.polynomials import factor
from ...checker.algebra.terms import PI, ZERO, Term, variable
from ...checker.analysis.signs import constant_sign
from ...checker.budget import StuckError
from ...checker.goals import Goal, Span, Step
from ...checker.rules.cases import change, periodic, repeats
from ..search import Search
from ..shapes import kernels


def _changes(search: Search, goal: Goal) -> Iterator[tuple[str, Term, Span, Goal | None]]:
    """(x, image, range of x', side goal): x' -> image maps the range onto at least that of x."""
    box = goal.box
    operands = [n.args[0] for n in goal.f.nodes if n.op not in ("add", "mul") and n.args]
    operands += [base for n in goal.f.nodes if n.op == "mul" for base, q in n.pairs() if q.q != 1]
    for name in box.names:
        span, x, new = box[name], variable(name), box.fresh(name)
        t = variable(new)
        is_cone = span.low in (ZERO, None) and span.high in (ZERO, None)
        if log(x) in goal.f.nodes:
            low, high = [
                None if end is None or end is ZERO else log(end) for end in (span.low, span.high)
            ]
            if search.prove(goal.about(x, True), 0):
                yield name, exp(t), Span(new, low, high), None
        monomials = [m for u in operands for m, _ in u.summands() if len(m.names) > 1]
        scales = [m / x for m in monomials if dict(m.factors()).get(x) == 1]
        scales += [x * m for m in monomials if dict(m.factors()).get(x) == -1]
        scales = [*(s**-1 for s in scales), *scales]
        scales += [variable(other) for other in box.names if other != name]
        for scale in dict.fromkeys(scales) if is_cone else []:
            if name not in scale.names and search.trend(scale, box) == 1:
                yield name, t * scale, Span(new, span.low, span.high), goal.about(scale, True)


def _tangle(f: Term) -> tuple[int, int]:
    """In the worst factor, the number of variables, and how far the kernels tie them together."""
    sums = [part for part, n in factor(f)[1] if n > 0 and part.op == "add"]
    scores = [(len(g.names), sum(len(k.names) ** 2 for k in kernels(g))) for g in sums]
    return max(scores, default=(0, 0))


def by_renaming(search: Search, goal: Goal, depth: int) -> Step | None:
    """Change a variable, where that untangles the kernels: this finds homogeneity, for one."""
    for name, image, new, side in _changes(search, goal):
        try:
            box = goal.box.changed(name, new)
            if side and not search.prove(side, 0):
                continue
            search.smooth(image, box, 0)  # the map must be defined everywhere
            moved = goal.at({name: image}, box)
            g = search.smooth(moved.f, box, 0)
            if len(g.names) == len(goal.names) and _tangle(g) >= _tangle(goal.f):
                continue
        except StuckError:
            continue
        is_free = _tangle(g)[0] < _tangle(goal.f)[0]  # a variable is gone, so this cannot loop
        if step := search.by(change, goal, depth - (not is_free), name=name, image=image, new=new):
            return step
    return None


def by_period(search: Search, goal: Goal, depth: int) -> Step | None:
    """On an unbounded range, a periodic term takes no value that it does not take in one period."""
    for span in goal.box.ranges:
        x = variable(span.name)
        waves = [node for node in goal.f.nodes if node.op in ("sin", "cos")]
        rates = [m * q / x for w in waves for m, q in w.args[0].summands() if span.name in m.names]
        if not rates or None not in (span.low, span.high) or any(rate.names for rate in rates):
            continue
        for multiple in (2, 4, 6, 12):
            period = PI * multiple / rates[0]
            period *= constant_sign(period) or 0
            if period is not ZERO and repeats(goal.f, span.name, period):
                if step := search.by(periodic, goal, depth, name=span.name, period=period):
                    return step
                break
    return None

"""Calculus in one variable at a time: the infimum is a limit at an end of that variable's range."""

from collections.abc import Iterator
from contextlib import suppress

from ..algebra.calculus import derivative
from ..algebra.functions import Limit, substitute
from ..algebra.polynomials import expanded, factor, is_zero
from ..algebra.shapes import divisors, roots
from ..algebra.terms import ONE, ZERO, Term, total, variable
from ..analysis.enclosures import ball_sign, value
from ..analysis.limits import limit
from ..budget import StuckError
from ..goals import Goal, Range
from ..search import Search
from ..steps import Step, notable


def quotients(search: Search, goal: Goal) -> Iterator[tuple[str, Term, Term]]:
    """(name, d, f/d) for terms d that look positive, and may simplify the derivative in `name`."""
    for name in goal.box.names:
        yield name, ONE, goal.f
    for name in goal.box.names:
        x = variable(name)
        for divisor in [*divisors(expanded(goal.f), name)[:3], x, x**2]:
            if name in divisor.names and (trend := search.trend(divisor, goal.box)):
                divisor *= trend
                yield name, divisor, total((term / divisor, q) for term, q in goal.f.summands())


def _limit(search: Search, goal: Goal, g: Term, name: str, inward: int, depth: int) -> Limit:
    rest, end = goal.box.changed(name), goal.box[name].end(inward)
    return limit(g, name, end, inward, search.judge(rest, depth, []), rest.intervals())


def by_monotonicity(search: Search, goal: Goal, depth: int) -> Step | None:
    """A monotone function is at least its limit at the end from which it rises."""
    for name, divisor, g in quotients(search, goal):
        try:
            slope = derivative(g, name)
            if (trend := search.trend(slope, goal.box)) is None:
                continue
            inward = trend or 1
            positive = [] if divisor is ONE else [goal.about(divisor, True)]
            if (side := search.prove_all(positive, depth - 1)) is None:
                continue
            face = _limit(search, goal, g, name, inward, depth - 1)
        except StuckError:
            continue
        if isinstance(face, float):
            continue
        # A strict goal needs a positive limit, or else a derivative that is never 0.
        for on_face, on_slope in dict.fromkeys([(goal.strict, False), (False, goal.strict)]):
            goals = [goal.about(face, on_face), goal.about(slope * inward, on_slope)]
            if steps := search.prove_all(goals, depth - 1):
                sentence = "{}: {} {} in {}, so take the limit at {} = {}."
                course = "increases" if inward > 0 else "decreases"
                subject = "it" if divisor is ONE else Step("its quotient by {}", divisor)
                end = goal.box[name].end(inward) or ("-inf" if inward > 0 else "inf")
                words = (subject, course, name, name, end)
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
        with suppress(StuckError):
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
    return None


def vanishes_on(search: Search, goal: Goal, f: Term, name: str, r: Term) -> bool:
    """Whether f looks to be 0 on a surface."""
    points = search.samples(goal.box)[:4]
    values = [value(f, {**point, name: value(r, point)}) for point in points]
    return all(x.is_finite() and not ball_sign(x) for x in values)


def plain_places(goal: Goal, name: str) -> list[Term]:
    """The values of a variable at which the two sides of a claim most often touch."""
    others = [variable(other) * s for other in goal.box.names if other != name for s in (1, -1)]
    return [ZERO, ONE, ONE / 2, -ONE, *others]


def _widenings(span: Range) -> list[Range]:
    """The range, and larger ones. A turning point may lie outside the range."""
    wider = [Range(span.name, span.low, None), Range(span.name, None, span.high)]
    wider += [Range(span.name, ZERO, None), Range(span.name, None, None)]
    return list(dict.fromkeys([span, *wider]))


def _least_at(search: Search, goal: Goal, name: str, r: Term, depth: int) -> list[Step] | None:
    """Prove a goal whose slope in `name` should turn from - to + at r."""
    box, span, x, steps = goal.box, goal.box[name], variable(name), list[Step]()
    r = search.smooth(r, box.changed(name), depth, steps)
    inside = [goal.about(gap, True) for gap in span.gaps(r)]
    least = goal.about(substitute(goal.f, {name: r}))
    if not all(map(search.is_plausible, [least, *inside])):
        return None
    slope = derivative(search.smooth(goal.f, box, depth, steps), name)
    options = [[goal.about(slope * (x - r), False)]]
    for turning, side in _turning_factors(search, goal, slope):
        at_turn = substitute(turning, {name: r})
        if search.prove_all(inside, depth) is None:
            return None
        if is_zero(search.smooth(at_turn, box.changed(name), depth, steps)):
            options.insert(0, [goal.about(derivative(turning, name), False), *side])
    for option, reach in zip(options, [depth] * (len(options) - 1) + [0], strict=True):
        if (shape := search.prove_all(option, reach)) is not None:
            found = search.prove_all([least, *inside], depth)
            return found and [found[0], shape[0], *notable([*steps, *shape[1:], *found[1:]])]
    return None


def by_turning_point(search: Search, goal: Goal, depth: int) -> Step | None:
    """A function whose slope turns from - to + at an exact place is least there."""
    for name in goal.box.names:
        slope, span = derivative(goal.f, name), goal.box[name]
        if search.trend(slope, goal.box) is not None:
            continue
        guesses = [r for r in plain_places(goal, name) if vanishes_on(search, goal, slope, name, r)]
        for r in list(dict.fromkeys(guesses + roots(slope, name)))[:4]:
            for wide in _widenings(span):
                if wide.low is ZERO and search.prove(goal.about(variable(name), True), 0) is None:
                    continue
                larger = Goal(goal.f, goal.box.changed(name, wide), goal.strict)
                try:
                    steps = _least_at(search, larger, name, r, depth - 1)
                except StuckError:
                    continue
                search.suspects.append((name, r))
                if steps:
                    sentence = (
                        "{}: for {}, its slope turns from - to + at {} = {}, where it is least."
                    )
                    return Step(sentence, goal, wide, name, r, after=steps)
    return None

"""Finds a mean under a law: by its moments, by Markov's bound, or as an integral or a sum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import HALF, log, rebuild, replace, substitute
from ...checker.algebra.operators import Operator, operators
from ...checker.algebra.polynomials import cancel, expand, factor
from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.analysis.quadrature import as_exponentials
from ...checker.averages import indicator
from ...checker.budget import StuckError
from ...checker.goals import POSITIVE, Condition, Goal, Step
from ...checker.laws import MEANS, conditions, entry, support, unfolded
from ...checker.rules.extrema import final_value
from ...checker.rules.integrals import REPLACEABLE, primitive, replaced, tidy
from ...checker.rules.means import Moments, combined, generating, unfolding
from ...checker.rules.operators import assuming, rewritten, throughout
from ..shapes import linear_in, roots
from .antiderivatives import exponent, monomials
from .estimates import Covering, Suggestion, facing, of_kinds
from .integrals import closed_form
from .kinks import Survey


def _moments(mean: Operator, f: Term) -> Moments:
    """f as a sum of moments. It is stuck if f is none."""
    x, found = mean.bound, []
    for m, c in monomials(as_exponentials(f, x), x).items():
        k, t = dict(m.factors()).get(variable(x), ZERO.value), derivative(exponent(m, x), x)
        if k.q != 1 or x in t.names:
            raise StuckError
        c *= cancel(tidy(m / combined(mean, ((ONE, int(k), t),))[0]))
        if x in c.names:
            raise StuckError
        found.append((c, int(k), t))
    return tuple(found)


def _mean_of(mean: Operator, f: Term) -> Term:
    return cancel(combined(mean, _moments(mean, f))[1])


def closed_mean(mean: Operator) -> tuple[Term, tuple[Condition, ...]]:
    """A guess at the formula for a mean, and at the conditions under which it holds."""
    moments = _moments(mean, mean.body)
    rooms = [Condition(entry(mean, MEANS[mean.op].room, t=t), POSITIVE) for _, _, t in moments]
    return combined(mean, moments)[1], (*conditions(mean), *rooms)


def by_moments(cover: Covering, goal: Goal) -> Step | None:
    """Put its value in the place of the mean of a polynomial times exponentials."""
    for kernel, mean in of_kinds(goal, *MEANS):
        with suppress(StuckError):
            moments = _moments(mean, mean.body)
            return cover.by(generating, goal, kernel=kernel, side=0, moments=moments)
    return None


def _tilts(goal: Goal, mean: Operator, r: Term) -> Iterator[Term]:
    """Tilts for Chernoff's bound at r: a variable of the claim's own, and then the usual ones."""
    x, t, law = variable(mean.bound), variable("#t"), MEANS[mean.op]
    centre = _mean_of(mean, x)
    gap = cancel(r - centre)
    loss = derivative(
        log(entry(mean, law.transform, t=t) / entry(mean, law.kernel, t=t, x=r)), "#t"
    )
    a, b = linear_in(expand(goal.f), mean) or (ONE, ONE)
    for name in sorted(a.names - mean.names):
        with suppress(StuckError):  # the multiple of it at which both bounds start with one slope
            slope = derivative(log(as_exponentials(-a / b, name)), name) / loss
            s = cancel(substitute(slope, {name: ZERO, "#t": ZERO})) * variable(name)
            yield cancel(s / (1 + s * r)) if mean.op == "E[beta]" else s
    if law.op == "sum":  # Hoeffding's, and Poisson's with its first term
        yield from (cancel(4 * gap / end) for end in support(mean)[1:] if isinstance(end, Term))
        yield from (log(cancel(r / centre)), cancel(gap / centre))
    yield from (x for part, n in factor(loss)[1] if n > 0 for x in roots(part, "#t"))  # the best


def _tail_bounds(survey: Survey, mean: Operator) -> Iterator[tuple[int, Moments]]:
    """Chernoff's and Markov's bounds on each side of an indicator."""
    x, kernel = variable(mean.bound), MEANS[mean.op].kernel

    def level(r: Term) -> Term:
        f = mean.at(r).fold(lambda node, args: cancel(rebuild(node, args)))
        return survey.use.smoothed(f, survey.goal.box)

    jumps = survey.kinks(mean.body, mean.bound)
    far = [(r, level(r + side)) for side in (-1, 1) for r in jumps[::-side][:1]]
    for side, base in ((-1, ZERO), (1, ONE)):
        tails = [(r, c - base) for r, c in far if c is not base]
        for tilts in zip(*(_tilts(survey.goal, mean, r) for r, _ in tails), strict=False):
            pairs = zip(tails, tilts, strict=True)
            found = [(c / entry(mean, kernel, t=t, x=r), 0, t) for (r, c), t in pairs]
            yield side, ((base, 0, ZERO), *found)
        for r, c in tails[-1:]:
            for origin, k in product((ZERO, _mean_of(mean, x)), (1, 2, 4)):
                with suppress(StuckError):
                    markov = c * (x - origin) ** k / cancel(r - origin) ** k
                    yield side, _moments(mean, base + markov)


def _tangents(mean: Operator) -> Iterator[tuple[int, Moments]]:
    """Jensen's bound, for a function of a term v whose mean is known. |u| is one of u²."""
    s = variable("#s")
    for node in (node for node in reversed(mean.body.nodes) if mean.bound in node.names):
        v, image = (node.args[0] ** 2, s**HALF) if node.op == "abs" else (node, s)
        with suppress(StuckError):
            f = as_exponentials(replace(mean.body, {node: image}), "#s")
            if mean.bound not in f.names:
                centre = _mean_of(mean, v)
                line = substitute(f + derivative(f, "#s") * (v - s), {"#s": centre})
                yield from ((side, _moments(mean, line)) for side in (1, -1))
                return


def suggestions(cover: Covering, goal: Goal, mean: Operator) -> Iterator[Suggestion]:
    """Bounds on a mean. Some tails are simple as they are, and two laws are best compared so."""
    is_event = any(u.op == "sign" for u in mean.body.nodes)
    is_simple = mean.op in ("E[laplace]", "E[logistic]") or set(mean.ends) == {ONE}
    if MEANS[mean.op].op == "integral" and (len(operators(goal.f)) > 1 or (is_event and is_simple)):
        return
    bounds = _tail_bounds(Survey(cover, goal), mean) if is_event else _tangents(mean)
    with suppress(StuckError):
        for side, found in bounds:
            if side * (facing(goal, mean)[0] or side) > 0:
                yield Suggestion(combined(mean, found)[1], (side,), generating, {"moments": found})


def by_unfolding(cover: Covering, goal: Goal, patient: bool = True) -> Step | None:
    """Write a mean as an integral or a sum, but first give a likely bound its turn.

    Sums are costly, so for them it has several.
    """
    for kernel, mean in of_kinds(goal, *MEANS):
        waits = mean is kernel and (patient or (MEANS[mean.op].op == "sum" and cover.depth < 2))
        bounds = (rewritten(goal, mean, found.bound) for found in suggestions(cover, goal, mean))
        if not (waits and goal.f.names and any(map(cover.search.is_plausible, bounds))):
            return cover.by(unfolding, goal, kernel=kernel)
    return None


def value_of(survey: Survey, kernel: Operator) -> Term:
    """A guess at the closed form of a mean, an integral or a limit."""
    if kernel.op == "limit" and isinstance(x := final_value(survey.use, survey.goal, kernel), Term):
        return x
    if kernel.op in MEANS:
        with suppress(StuckError):
            return _mean_of(kernel, kernel.body)
        kernel = unfolded(kernel)
    if kernel.op != "integral":
        raise StuckError
    *_, last = primitive(survey.use, survey.goal.about(kernel), **closed_form(survey, kernel))
    return last.f


def _piecewise(cover: Covering, goal: Goal, kernel: Operator, cases: int = 2) -> Term:
    """The value of an operator. If that depends on a sign, it is one of two by an indicator."""
    survey = Survey(cover, goal)
    try:
        return value_of(survey, kernel)
    except StuckError:
        if not (cases and survey.open):
            raise
    switch = Condition(survey.open[-1], POSITIVE)
    sides = (assuming(goal, switch.term * side, POSITIVE) or [goal] for side in (1, -1))
    above, below = (_piecewise(cover, part, kernel, cases - 1) for [part] in sides)
    return below + (above - below) * indicator(switch)


def by_inner_value(cover: Covering, goal: Goal) -> Step | None:
    """Put its value in the place of a mean or an integral inside another operator."""
    x = variable(goal.box.fresh("x"))
    for kernel, outer in of_kinds(goal, *REPLACEABLE):
        for part in operators(outer.body) if kernel in goal.f.nodes else ():
            [inner] = operators(substitute(part, {outer.bound: x})) or [part]
            for wider in throughout(goal, outer, x.label):
                with suppress(StuckError):
                    found = _piecewise(cover, wider.about(inner), inner)
                    image = substitute(found, {x.label: variable(outer.bound)})
                    return cover.by(replaced, goal, kernel=kernel, part=part, image=image)
    return None

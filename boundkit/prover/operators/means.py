"""Finds a mean under a law: by its moments, by Markov's bound, or as an integral or a sum."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import inf

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import floor, log, rebuild, substitute
from ...checker.algebra.operators import Operator, operators
from ...checker.algebra.polynomials import cancel, factor
from ...checker.algebra.terms import ONE, ZERO, Term, variable
from ...checker.budget import StuckError
from ...checker.goals import Goal, Step
from ...checker.laws import MEANS, entry, support
from ...checker.rules.integrals import Stretch, tidy
from ...checker.rules.means import Moments, absolutely, combined, dominated, generating, unfolding
from ...checker.rules.operators import convergent, rewritten
from ...checker.rules.ties import is_integer
from ..shapes import roots
from .antiderivatives import exponent, monomials
from .estimates import Covering, Suggestion
from .integrals import Survey, as_exponentials, surveying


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


def by_convergence(cover: Covering, goal: Goal) -> Step | None:
    """A mean converges if it is a sum of moments, or bounded, or if its integral or sum does."""
    mean = convergent(goal, *MEANS)
    with suppress(StuckError):
        moments = _moments(mean, mean.body)
        if step := cover.by(dominated, goal, below=moments, above=moments):
            return step
    return cover.by(absolutely, goal)


def _tilts(goal: Goal, mean: Operator, r: Term) -> list[Term]:
    """Tilts for Chernoff's bound at r: Gauss's, Poisson's, Hoeffding's, Bennett's, the best."""
    x, t, family = variable(mean.bound), variable("#t"), MEANS[mean.op]
    centre = _mean_of(mean, x)
    gap, spread = cancel(r - centre), _mean_of(mean, (x - centre) ** 2)
    loss = log(entry(mean, family.transform, t=t) / entry(mean, family.kernel, t=t, x=r))
    tops = [part for part, n in factor(derivative(loss, t.label))[1] if n > 0]
    best = [root for part in tops for root in roots(part, t.label)]
    if family.op == "integral":
        return [*best, cancel(gap / spread)]
    width = support(mean)[1]
    found = [log(cancel(r / centre)), cancel(gap / centre), log(cancel(1 + gap / spread)), *best]
    return [cancel(4 * gap / width), *found] if isinstance(width, Term) else found


def _tail_bounds(survey: Survey, mean: Operator) -> Iterator[Moments]:
    """Sums of moments beyond a body that is constant between its jumps, and 0 or 1 far out."""
    x, family = mean.bound, MEANS[mean.op]
    if not (any(u.op == "sign" for u in mean.body.nodes) and (jumps := survey.kinks(mean.body, x))):
        return
    far = [
        (r, _level(survey, mean.body, x, r + side)) for r, side in ((jumps[0], -1), (jumps[-1], 1))
    ]
    for base in (ZERO, ONE):
        tails = [(r, level - base) for r, level in far if level is not base]
        for tilts in zip(*(_tilts(survey.goal, mean, r) for r, _ in tails), strict=False):
            pairs = zip(tails, tilts, strict=True)
            found = [(c / entry(mean, family.kernel, t=t, x=r), 0, t) for (r, c), t in pairs]
            yield ((base, 0, ZERO), *found)
        for r, c in tails[-1:]:
            centre = _mean_of(mean, variable(x))
            for origin, k in ((ZERO, 1), (centre, 2), (ZERO, 2), (centre, 4)):
                yield _moments(
                    mean, base + c * (variable(x) - origin) ** k / cancel(r - origin) ** k
                )


def _level(survey: Survey, f: Term, x: str, r: Term) -> Term:
    f = substitute(f, {x: r}).fold(lambda node, args: cancel(rebuild(node, args)))
    return survey.use.smoothed(f, survey.goal.box) if any(u.op == "sign" for u in f.nodes) else f


def suggestions(cover: Covering, goal: Goal, mean: Operator) -> Iterator[Suggestion]:
    """The value of a mean, or bounds on it."""
    with suppress(StuckError):
        moments = _moments(mean, mean.body)
        yield Suggestion(combined(mean, moments)[1], (1, -1), generating, {"moments": moments})
        return
    with suppress(StuckError):
        for moments in _tail_bounds(Survey(cover, goal), mean):
            side = 1 if moments[0][0] is ONE else -1
            yield Suggestion(combined(mean, moments)[1], (side,), generating, {"moments": moments})


def _resolved(at: Stretch, node: Term, args: list[Term]) -> Term:
    node = rebuild(node, args)
    return at.smooth(node) if at.x in node.names and node.op in ("abs", "max", "sign") else node


@surveying
def by_unfolding(survey: Survey) -> Step | None:
    """Write a mean as an integral, or as sums between the kinks of its body."""
    goal = survey.goal
    found = (each for each in operators(goal.f, *(c.term for c in goal.given)) if each.op in MEANS)
    if (mean := next(found, None)) is None:
        return None
    cuts, bodies = list[Term](), []
    if MEANS[mean.op].op == "sum":
        bounds = (rewritten(goal, mean, x.bound) for x in suggestions(survey.cover, goal, mean))
        if survey.cover.depth < 2 and any(map(survey.cover.search.is_plausible, bounds)):
            return None  # a deeper search may well prove that, and sums are costly
        (low, high), x = support(mean), mean.bound
        kinks = survey.kinks(mean.body, x)
        parts = [Stretch(survey.use, goal, x, ends) for ends in pairwise((-inf, *kinks, inf))]
        bodies, *others = [[mean.body.fold(partial(_resolved, at))] for at in parts]
        for r, [body] in zip(kinks, others, strict=True):
            up, after = (r, r + 1) if is_integer(r, goal.box) else (-floor(-r), floor(r) + 1)
            left, here, right = (_level(survey, f, x, r) for f in (bodies[-1], mean.body, body))
            steps = (
                [(up, body)]
                if here is right
                else [(after, body)]
                if here is left
                else [(up, here), (after, body)]
            )
            for cut, f in steps:
                if survey.is_below(cut, low):
                    bodies = [f]
                elif survey.is_below(cut, high + 1):
                    cuts, bodies = [*cuts, cut], [*bodies, f]
    return survey.cover.by(unfolding, goal, kernel=mean, cuts=tuple(cuts), bodies=tuple(bodies))

"""Takes the operators out of a goal, one at a time, by putting proven bounds in their place."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from ...checker.algebra import functions
from ...checker.algebra.operators import Operator, operators
from ...checker.algebra.terms import Term, variable
from ...checker.analysis.enclosures import ball_sign, value
from ...checker.budget import OutOfTimeError, StuckError, budget, tick
from ...checker.goals import Goal, Step
from ...checker.laws import MEANS
from ...checker.rules.cases import possible_signs
from ...checker.rules.domains import endpoints
from ...checker.rules.operators import bracket, rewritten, transitive
from ...checker.rules.premises import Rule, require
from ...checker.rules.sums import cancelled, reciprocal, recurrences
from ...checker.rules.ties import solved
from ..inquiry import Proving, at_a_glance
from ..refuting.doubles import Doubles, margin
from ..search import Search
from ..shapes import linear_in, roots
from ..tactics.ties import definition
from . import extrema, integrals, kinks, means, ranges, sums
from .estimates import Approach, Covering, Suggester, Suggestion, facing, kernels_of

SUGGESTERS: dict[str, Suggester] = {"sum": sums.suggestions, "prod": sums.suggestions}
SUGGESTERS |= {"integral": integrals.suggestions, **dict.fromkeys(MEANS, means.suggestions)}
APPROACHES: tuple[Approach, ...] = (
    extrema.by_limits,
    extrema.by_extremum,
    means.by_inner_value,
    integrals.by_convergence,
    means.by_moments,
    means.by_unfolding,
    ranges.by_emptiness,
    sums.by_twins,
    ranges.by_sign,
    integrals.by_value,
    kinks.by_cutting,
    ranges.by_merging,
    sums.by_convergence,
    sums.by_logarithms,
)
_MAX_NESTING, _SAMPLES = 24, 20
_SMALL, _LARGE = 0.005, 10  # beyond these, doubles cancel or overflow


class Elimination:
    """The search on goals with operators or factorials. `plain` proves the others."""

    def __init__(self, search: Search, depth: int, plain: Proving) -> None:
        self.search, self.depth, self.plain = search, depth, plain
        self.known: dict[Goal, Step | None] = {}
        self.values: dict[object, dict[Term, Doubles]] = {}
        self.nesting = 0

    def of(self, goal: Goal) -> Step | None:
        """A proof of the goal."""
        tick(10)
        box = goal.box
        given = (c for c in goal.given if not possible_signs(box.enclose(c.term)) <= c.signs)
        goal = replace(goal, given=tuple(dict.fromkeys(given)))
        if (goal := goal.on(box.only(goal.names))) in self.search.proofs:
            return self.search.proofs[goal]
        if goal not in self.known:
            self.known[goal] = None  # so that no proof goes in a circle
            self.nesting += 1
            with suppress(StuckError):
                if self.nesting < _MAX_NESTING and self.is_plausible(goal):
                    self.known[goal] = next(filter(None, self._attempts(goal)), None)
            self.nesting -= 1
        if step := self.known[goal]:
            self.search.proofs[goal] = step  # for later rounds, if this one runs out
        return step

    def is_plausible(self, goal: Goal) -> bool:
        """Whether no sample contradicts a goal. Operators are estimated, at moderate points."""
        if not operators(goal.f):
            return self.search.is_plausible(goal)
        if any(u.op in ("limit", "near", "inf", "sup") for u in goal.f.nodes):
            return True  # their estimates are too rough to rule a goal out
        if any(u.op in (*MEANS, "integral") for k in operators(goal.f) for u in operators(k.body)):
            return True  # an estimate would cost more than a proof
        box = goal.box.only(goal.names)
        rows = [[float(p[x]) for x in box.names] for p in self.search.samples(box, goal.given)]
        rows = [row for row in rows if all(not x or _SMALL < abs(x) < _LARGE for x in row)]
        points = np.array(rows[:_SAMPLES])
        place = dict(zip(box.names, points.T, strict=False))
        known = self.values.setdefault((box, goal.given), {})
        slack = 1e-5 if all(each.op == "sum" for each in operators(goal.f)) else 1e-3
        found, size = margin(goal.f, place, known) if len(points) else (0, 0)
        return not np.any(found < -slack * size - 1e-9)

    def by(self, lemma: Rule, goal: Goal, /, **witness: Any) -> Step | None:
        """Apply a rule, and prove what it asks for."""
        return self._by(lemma, goal, self.of, witness)

    def _by(self, lemma: Rule, goal: Goal, then: Proving, witness: dict[str, Any]) -> Step | None:
        use = self.search.inquiry(self.depth)
        try:
            parts = list(lemma(use, goal, **witness))
        except StuckError:
            return None
        if not all(map(self.is_plausible, parts)):
            return None
        parts.sort(key=lambda part: bool(operators(part.f)))
        return use.step_by(lemma, goal, witness, parts, then)

    def _attempts(self, goal: Goal) -> Iterator[Step | None]:
        kernels = kernels_of(goal)
        # An equation would have its integrals evaluated at every precision.
        sign = ball_sign(value(goal.f, {})) if kernels and not goal.f.names else 1
        if sign == -1 and not goal.given:
            return
        is_close = sign is None
        yield None if is_close else at_a_glance(goal)
        names = goal.names if kernels else goal.f.names
        own = tuple(c for c in goal.given if c.term.names <= names and not operators(c.term))
        if own != goal.given:
            yield self.of(replace(goal, given=own))
        if kernels and (witness := definition(goal)):
            yield self.by(solved, goal, **witness)
            return
        for span in goal.box.ranges:
            if span.low is not None and span.low is span.high:
                yield self.by(endpoints, goal, name=span.name)
                return
        if not kernels:
            yield from self._rewritings(goal)
            return
        for approach in APPROACHES:
            with suppress(StuckError):
                yield approach(self, goal)
        tasks = [(SUGGESTERS[kernel.op], kernel) for kernel in kernels if kernel.op in SUGGESTERS]
        for suggest, kernel in tasks + [(_isolated, kernel) for kernel in kernels]:
            with suppress(StuckError):
                for found in suggest(self, goal, kernel):
                    with suppress(StuckError):
                        yield self._by_bound(goal, kernel, found)
        yield means.by_unfolding(self, goal, patient=False)
        yield at_a_glance(goal) if is_close else None

    def _rewritings(self, goal: Goal) -> Iterator[Step | None]:
        """Bring powers and factorials to one form, and be rid of rgamma."""
        special = [node for node in goal.f.nodes if node.op in ("pow", "gamma", "rgamma", "psi")]
        options: list[tuple[Rule, dict[str, Term]]] = [(recurrences, {}), (cancelled, {})]
        options += [(reciprocal, {"kernel": node}) for node in special if node.op == "rgamma"]
        is_tied = goal.given and sum(node.op == "exp" for node in goal.f.nodes) == 1
        for lemma, witness in options if special or is_tied else []:
            with suppress(StuckError):
                parts = list(lemma(self.search.inquiry(0), goal, **witness))
                if goal not in parts and all(map(self.is_plausible, parts)):
                    yield self.by(lemma, goal, **witness)
                    if self.nesting > 1:  # only the goal as it was typed gets a second try
                        return
                    break
        found = None
        # One hard premise must not use up the budget, since another bound may leave an easy one.
        with (
            suppress(OutOfTimeError),
            budget(work=inf if self.nesting == 1 else 3**self.depth / 12),
        ):
            found = self.plain(goal)
        tick()
        yield found

    def _by_bound(self, goal: Goal, kernel: Operator, found: Suggestion) -> Step | None:
        """Where f is a multiple of the kernel plus other terms, only one side matters."""
        require(found.bound.names <= goal.names, "the bound has the index in it")
        if not self.is_plausible(rewritten(goal, kernel, found.bound)):
            return None

        def by_lemma(part: Goal, side: int) -> Step | None:
            own = found.witness if found.lemma else {"bound": found.bound}
            return self.by(found.lemma or transitive, part, kernel=kernel, side=side, **own)

        side, scaled = facing(goal, kernel)
        if side:
            return by_lemma(scaled, side) if side in found.sides else None
        lemmas = {(kernel - found.bound) * side: side for side in found.sides if found.lemma}

        def then(part: Goal) -> Step | None:
            return by_lemma(part, lemmas[part.f]) if part.f in lemmas else self.of(part)

        low, high = (found.bound if side in found.sides else None for side in (1, -1))
        witness = {"kernel": kernel, "low": low, "high": high, "strict": False}
        return self._by(bracket, goal, then, witness)


def _isolated(cover: Covering, goal: Goal, kernel: Operator) -> Iterator[Suggestion]:
    """The value of an operator at which f would be 0, unless f is solved for it already."""
    if kernel in goal.f.nodes and not facing(goal, kernel)[0]:
        t = variable(goal.box.fresh("t"))
        f = functions.replace(goal.f, {kernel: t})
        pair = linear_in(f, t)
        for root in [-pair[0] / pair[1]] if pair else roots(f, t.label):
            yield from (Suggestion(root, (side,)) for side in (1, -1))

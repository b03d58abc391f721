"""Runs a rule of the checker during the search, and collects the premises that it asks for."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import Any

from flint import ctx

from ..checker.algebra.functions import log
from ..checker.algebra.polynomials import cancel
from ..checker.algebra.terms import Term, variable
from ..checker.analysis.limits import Asymptotics, Expansion, X, exponents
from ..checker.analysis.series import TooShortError
from ..checker.budget import StuckError
from ..checker.goals import Box, Condition, Goal, Step
from ..checker.rules.domains import enclosure, is_evident
from ..checker.rules.premises import Premises, Rule

# A sign, and the steps that show it: two if it is 0, unless algebra does.
Found = tuple[int, tuple[Step, ...]]
Finder = Callable[[Term, Box, bool, tuple[Condition, ...]], Found | None]
Proving = Callable[[Goal], Step | None]
_LENGTHS = (2, 4, 8)


class Gruntz(Asymptotics):
    """Finds the expansions that a limit needs, by Gruntz's algorithm, and writes its `plan`."""

    def planned(self, f: Term) -> tuple[Term, Term]:
        fastest, scale = log(variable(X)), None
        for u in exponents(f):
            if isinstance(ratio := self.limit(cancel(u / fastest)), float):
                fastest = scale = u * (1 if ratio > 0 else -1)
        for length in _LENGTHS:
            with suppress(TooShortError):
                found = self.expanded(how := Expansion(f, length, scale))
                self.plan[f] = how
                return found
        raise StuckError


class Inquiry(Premises):
    """`find` proves a sign."""

    def __init__(self, find: Finder) -> None:
        self.find = find
        self.steps: list[Step] = []
        self.planners: list[Gruntz] = []

    def proven_sign(self, f: Term, box: Box, strict: bool) -> int | None:
        if (found := self.find(f, box, strict, self.given)) is None:
            return None
        self.steps += found[1]
        return found[0]

    def asymptotics(self, box: Box) -> Gruntz:
        self.planners.append(Gruntz(self.judge(box), box.intervals(), ()))
        return self.planners[-1]

    def step(
        self, lemma: Rule, goal: Goal, witness: dict[str, Any], proofs: Iterable[Step]
    ) -> Step:
        """The step that the rule makes, given the proofs of the goals that it yielded."""
        premises = tuple(dict.fromkeys([*self.steps, *proofs]))
        planned = [how for planner in self.planners for how in planner.plan.values()]
        expansions = tuple(dict.fromkeys(planned))
        return Step(goal, lemma.__name__, witness, premises, expansions, ctx.prec)

    def step_by(
        self, lemma: Rule, goal: Goal, witness: dict[str, Any], parts: list[Goal], prove: Proving
    ) -> Step | None:
        """The same, if `prove` succeeds on each of those goals in turn."""
        proofs = in_turn(prove, parts)
        return None if proofs is None else self.step(lemma, goal, witness, proofs)


def in_turn(prove: Proving, goals: list[Goal]) -> list[Step] | None:
    """A proof of each goal. The first failure ends the work."""
    steps = list(filter(None, takewhile(bool, map(prove, goals))))
    return steps if len(steps) == len(goals) else None


def at_a_glance(goal: Goal) -> Step | None:
    """A proof by one evaluation. It also covers the boundary of the box."""
    return Step(goal, enclosure.__name__, bits=ctx.prec) if is_evident(goal) else None

"""Tries points against a problem with operators, whose facts at a point may need proofs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from flint import ctx

from ...checker.algebra.functions import substitute
from ...checker.algebra.operators import operators
from ...checker.algebra.terms import Term
from ...checker.analysis.enclosures import ball_sign, value
from ...checker.budget import OutOfTimeError, StuckError, share, tick
from ...checker.facts import Fact
from ...checker.goals import Condition, Goal, Step
from ...checker.points import Examination, Point, examine
from ...checker.problem import Problem
from ..domains import Cover
from ..search import Search
from ..shapes import roots
from .points import Examiner

_TOLERANCE, _MAX_VARIANTS = 1e-5, 30
_TRIES = {"inside": 6, "false": 4, "doubtful": 3}  # how often each kind may fail in a round
Steps = tuple[Step, ...]


def has_operators(*facts: Fact) -> bool:
    """Whether balls alone may not settle some facts."""
    terms = (c.term for fact in facts for c in (fact.condition, *fact.only_if))
    return any(fact.over for fact in facts) or bool(operators(*terms))


def _looks_true(c: Condition, point: Point) -> bool | None:
    """What doubles say of a condition if they are clear, or else balls if they are cheap."""
    from .doubles import doubles, margin

    at = {name: doubles(point[name], {}) for name in c.term.names}
    found, size = map(float, margin(c.term, at))
    noise = _TOLERANCE * (size + 0.1) if operators(c.term) else 1e-13 * size
    sign = 1 if found > noise else -1 if found < -noise else None
    if sign is None and all(u.op in ("sum", "prod") for u in operators(c.term)):
        sign = ball_sign(value(c.term, {name: value(point[name], {}) for name in at}))
    return None if sign is None else sign in c.signs


def _moved(points: list[Point], name: str, places: list[Term]) -> list[Point]:
    found = []
    for point, r in islice(product(points, places), _MAX_VARIANTS):
        with suppress(StuckError):
            found += [{**point, name: substitute(r, point)}] * (r.names <= point.keys())
    return found


class CitingExaminer(Examiner):
    """Proofs are costly, so doubles choose the few points that get them.

    `proofs` has the facts that hold on the whole domain.
    """

    scanned = 20

    def __init__(self, problem: Problem, search: Search, proofs: Mapping[Fact, object]) -> None:
        super().__init__(problem)
        self.search, self.proofs, self.tries = search, proofs, _TRIES | {"false": 0}
        self.found: dict[object, tuple[Examination, Steps]] = {}
        self.steps: Steps = ()  # for the point of the domain

    def renew(self) -> None:
        """Begin a round."""
        self.tries = dict(_TRIES)

    def variants(self, point: Point) -> Iterator[Point]:
        """Bound variables get the values at which a guard may fail."""
        yield point
        for fact in self.problem.facts:
            if fact.over and not fact.suffices and fact not in self.proofs:
                points, terms = [point], [c.term for c in (fact.condition, *fact.only_if)]
                for span in fact.over:
                    places = [r for g in terms for r in roots(g, span.name)] + [span.centre()]
                    points = _moved(points, span.name, [r + j for j in (0, 1, -1) for r in places])
                yield from points
                for g, name in product(terms[1:], point):  # the range may have to grow
                    yield from _moved(points, name, roots(g, name))

    def violated(self, point: Point, *, exact: bool = True) -> Fact | None:
        key = tuple(point.items())
        if self.inside is None and not self.problem.is_box and self._looks_inside(point):
            found, self.steps = self._examine(replace(self.problem, facts=()), point, "inside")
            self.inside, self.bits = point if found.inside else None, ctx.prec
        is_new = self.tries["false"] and (not point or key not in self.found)
        if is_new and (kind := self._suspicion(point)) and self.tries[kind]:
            self.found[key] = self._examine(self.problem, point, kind)
        return self.found[key][0].fact if key in self.found else None

    def evidence(self, point: Point | None) -> tuple[bool, Steps]:
        if point is None:
            return True, self.steps
        found, steps = self.found[tuple(point.items())]
        return found.is_defined, steps

    def _examine(self, problem: Problem, point: Point, kind: str) -> tuple[Examination, Steps]:
        found, steps = Examination(False), list[Step | None]()

        def holds(goal: Goal) -> bool:
            steps.append(Cover(self.search, goal, 2).of(goal) if self.tries[kind] else None)
            return steps[-1] is not None

        with suppress(OutOfTimeError, StuckError), share(0.1):
            found = examine(problem, point, holds=holds)
        tick()
        if self.tries[kind] and not found.fact and (steps or problem.facts):
            self.tries[kind] -= 1
        return found, tuple(dict.fromkeys(filter(None, steps)))

    def _looks_inside(self, point: Point) -> bool:
        plain = [fact for fact in self.problem.conditions if not (fact.over or fact.only_if)]
        is_cheap = not (self.tries["false"] or has_operators(*plain))  # so NumPy is not loaded
        return is_cheap or all(_looks_true(fact.condition, point) is not False for fact in plain)

    def _suspicion(self, point: Point) -> str | None:
        """Whether the claim looks false, or only doubtful at a point that is short to write."""
        found, first = None, next((f for f in self.problem.facts if f not in self.proofs), None)
        is_simple = all(x.value.height_bits() < 24 for x in point.values())
        for fact in self.problem.facts if self._looks_inside(point) else ():
            is_open = fact not in self.proofs and all(span.name in point for span in fact.over)
            if is_open and all(_looks_true(c, point) is not False for c in fact.only_if):
                if (truth := _looks_true(fact.condition, point)) is False:
                    return None if fact.suffices else "false"
                if truth is None and is_simple and (fact.sides or fact is first):
                    found = "doubtful"
        return found

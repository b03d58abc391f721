"""Alternates the search for a proof with the search for a counterexample, at rising effort."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from flint import ctx

from ..checker.algebra.display import exact_text
from ..checker.algebra.functions import substitute
from ..checker.algebra.terms import ONE, Term, number
from ..checker.analysis.enclosures import value
from ..checker.analysis.signs import affordable_bits, constant_sign
from ..checker.budget import BASE_BITS, OutOfTimeError, StuckError, share, tick
from ..checker.facts import Fact
from ..checker.goals import POSITIVE, Condition, Step
from ..checker.points import Point
from ..checker.problem import EmptyDomainError, Problem, pose
from ..errors import AccuracyError, InputError
from ..numerics.balls import as_fraction
from ..precision import workprec
from ..value import Value
from ..verdicts import Status
from .certifying import UncheckedError, certify
from .decision import Decision
from .domains import is_shown, prove_fact
from .explanation import explanation
from .refuting.citing import CitingExaminer, has_operators
from .refuting.landmarks import Landmarks
from .refuting.points import Examiner
from .tactics.order import Prover

# (depth of the search, effort), in turn. The shallow rounds of high effort are for bisection.
_ROUNDS = ((0, 0), (1, 0), (2, 0), (1, 1), (3, 0), (1, 2), (4, 0), (5, 0), (5, 1), (6, 2), (8, 3))
_EARLY = {0: 0.05, 1: 0.1, 2: 0.3, 3: 0.3, 4: 0.5}  # the share of a proof with operators, by round
_MAX_BITS = 2048
_SEARCH = 0.9  # the share of the budget that is not kept back for the checker
_NEVER = Fact(Condition(-ONE, POSITIVE))  # it holds only on an empty domain
REJECTED = "The checker rejected what the search found"


class Attempt:
    """One problem, and what is known of it so far. It must run inside a budget."""

    def __init__(self, problem: Problem) -> None:
        self.started, self.search = time.monotonic(), Prover()
        self._begin(problem)

    def _begin(self, problem: Problem) -> None:
        self.problem, self.landmarks = problem, Landmarks(problem)
        self.far = self.landmarks.scales()
        self.proofs: dict[Fact, list[Step]] = {}
        self.is_costly = has_operators(*problem.facts, *problem.conditions)
        self.citing = CitingExaminer(problem, self.search, self.proofs)
        self.examiner = self.citing if self.is_costly else Examiner(problem)
        self.counterexample: tuple[Point, Fact] | None = None
        self.found_at = BASE_BITS  # the precision of the counterexample
        numbers = [q for t in problem.terms for n in t.nodes for q in (n.value, *n.weights)]
        self.bits = min(BASE_BITS + 3 * max(int(q.height_bits()) for q in numbers), _MAX_BITS)
        self.most_bits = min(map(affordable_bits, problem.terms))

    def decide(self, hints: Iterable[Point] = (), rounds: int = len(_ROUNDS)) -> Decision:
        """A verdict. The points in `hints` are tried first."""
        ran_out, statement = False, self.problem.statement
        try:
            with share(_SEARCH):
                self._work(hints, rounds)
        except OutOfTimeError:
            ran_out = True
        if self.counterexample:
            is_defined, premises = self.examiner.evidence(point := self.counterexample[0])
            refuted = self._refuted(*self.counterexample, is_defined)
            decision = self._checked(refuted, premises=premises, point=point, bits=self.found_at)
        elif self._is_proved():
            proved = Decision(Status.PROVED, statement, "")
            _, cited = self.examiner.evidence(None)
            premises = tuple(dict.fromkeys(chain(*self.proofs.values(), cited)))
            inside = None if self.problem.is_box else self.examiner.inside
            bits = max(self.bits, self.examiner.bits)
            decision = self._checked(proved, premises=premises, point=inside, bits=bits)
        else:
            decision = Decision(Status.UNDECIDED, statement, self._what_is_open(ran_out))
        return replace(decision, seconds=time.monotonic() - self.started)

    def _checked(self, decision: Decision, **evidence: Any) -> Decision:
        """The decision with its certificate. What the checker rejects is undecided."""
        try:
            if decision.status == Status.PROVED:
                decision = replace(decision, steps=explanation(self.proofs))
            return replace(decision, certificate=certify(self.problem, decision.status, **evidence))
        except (UncheckedError, RecursionError) as error:
            return replace(decision, reason=f"{decision.reason} Not checked: {error}.".strip())
        except InputError as error:
            reason = f"{REJECTED}, which is a fault in boundkit: {error}."
        except OutOfTimeError:
            reason = "The budget ran out while the checker replayed what was found."
        self.counterexample = None
        return Decision(Status.UNDECIDED, decision.statement, reason)

    def _is_proved(self) -> bool:
        return len(self.proofs) == len(self.problem.facts) and self._has_point()

    def _has_point(self) -> bool:
        return self.problem.is_box or self.examiner.inside is not None

    def _work(self, hints: Iterable[Point], rounds: int) -> None:
        hints = [{name: hint[name] for name in self.problem.names} for hint in hints]
        with workprec(self.bits):
            if self._try(hints) or self._try(self.landmarks.grid(30)):
                return
        for turn, (depth, effort) in enumerate(_ROUNDS[:rounds]):
            self.search.effort, self.search.suspects = effort, []
            with workprec(min(self.bits << effort, self.most_bits)), suppress(RecursionError):
                part = 0.25 if effort and depth == 1 and len(self.problem.names) > 1 else 1
                part = _EARLY.get(turn, part) if self.is_costly else part
                with suppress(OutOfTimeError), share(part):
                    self._prove(depth)
                tick()
                points = self._later(turn, hints) if self.is_costly else self._candidates(turn)
                if self._is_proved() or self._try(points) or self._is_proved():
                    return
                if turn == 2 and self._is_at_kink():
                    self._begin(pose(self.problem.statement, self.problem.values, by_limits=True))
                    return self._work(hints, rounds)
                with suppress(OutOfTimeError), share(part if self.is_costly else 1):
                    if not self._has_point() and is_shown(self.search, self.problem, _NEVER, depth):
                        raise EmptyDomainError(self.problem.statement)
                tick()

    def _prove(self, depth: int) -> None:
        for fact in self.problem.facts:
            if fact not in self.proofs:
                self.search.target = None
                if (steps := prove_fact(self.search, self.problem, fact, depth)) is None:
                    return
                self.proofs[fact] = steps

    def _open_fact(self) -> Fact | None:
        return next((fact for fact in self.problem.facts if fact not in self.proofs), None)

    def _is_at_kink(self) -> bool:
        """Whether a derivative may not be the one that the rules of calculus give."""
        fact = self._open_fact()
        is_rough = fact and fact.suffices and fact.node and fact.node.op == "diff"
        return bool(is_rough) and not self.problem.by_limits

    def _later(self, turn: int, hints: list[Point]) -> Iterator[Point]:
        """With operators, points are costly. They come later, when most true claims are proved."""
        if turn or hints or not self.problem.names:
            self.citing.renew()
            for point in chain(hints, self.landmarks.grid(30)):
                yield from self.citing.variants(point)
        yield from self._candidates(turn - 1) if turn else ()

    def _candidates(self, turn: int) -> Iterator[Point]:
        from .refuting.descent import candidates

        yield from self.landmarks.grid(12, self._suspects())
        if turn == 0:
            yield from self.landmarks.grid(12, self.landmarks.zeros[:30])
        if turn % 2 == 0:
            yield from candidates(self.landmarks, turn)
        # These are costly. In several variables, the next rounds are more likely to end the search.
        yield from islice(self.far, (120 if len(self.problem.names) > 1 else 10**4) * turn**2)

    def _suspects(self) -> list[tuple[str, Term]]:
        """The last places at which proofs failed, in the problem's own variables."""
        found, names = [], set(self.problem.names)
        for name, x in self.search.suspects:
            if name in names and name in self.problem.statement.integers and x.op == "num":
                found += [(name, number(x.value.floor())), (name, number(x.value.ceil()))]
            elif names >= {name, *x.names}:
                found.append((name, x))
        return list(dict.fromkeys(reversed(found)))[:12][::-1]

    def _try(self, points: Iterable[Point]) -> bool:
        with suppress(StuckError):
            for point in points:
                if fact := self.examiner.violated(point, exact=not point):
                    self.counterexample, self.found_at = (point, fact), ctx.prec
                    shorter = self.examiner.simplified(point, fact, self.landmarks.completed)
                    self.counterexample = shorter, fact
                    break
                if self._is_proved():
                    break
        return self.counterexample is not None

    def _refuted(self, point: Point, fact: Fact, is_defined: bool) -> Decision:
        witness: dict[str, Fraction | str] = {
            name: as_fraction(x.value) if (x := point[name]).op == "num" else repr(x)
            for name in self.problem.names
        }
        names = [*witness, *(span.name for span in fact.over)]
        place = ", ".join(name.rstrip("'") + f" = {_value_text(point[name])}" for name in names)
        finding = f"{fact.node.text()} is undefined" if fact.node else _comparison(fact, point)
        finding = finding if fact.node or is_defined else "the claim is false or undefined"
        reason = f"At {place}, {finding}." if place else f"Here {finding}."
        undefined = fact.node is not None
        return Decision(Status.REFUTED, self.problem.statement, reason, (), witness, undefined)

    def _what_is_open(self, ran_out: bool) -> str:
        cause = "The budget ran out." if ran_out else "Every tactic was tried."
        if (fact := self._open_fact()) is None:
            return f"{cause} The claim holds on its domain, but no point of the domain was found."
        what = "The claim" if fact.node is None else f"Whether {fact.node.text()} is defined"
        return f"{cause} {what} is still open {self._open_region()}."

    def _open_region(self) -> str:
        """The first part of the domain that resisted, narrowed down by branch and bound."""
        search, target = self.search, self.search.target
        if target is None or set(target.box.names) != set(self.problem.names):
            return "on its domain"
        if self.problem.statement.integers:  # the target is one range of them, and others wait
            return f"on its domain; the proof stalls for {target.box}"
        hulls = [
            found["rest"] for (goal, _), found in search.subdivisions.items() if goal == target
        ]
        box = hulls[-1] if hulls and hulls[-1] else target.box
        region = f"for {box}" if target.box.ranges else "here"
        if len(target.box.ranges) == 1 and search.stalled and search.stalled.name in target.names:
            region += f"; the proof stalls for {search.stalled}"
        return region


def _value_text(x: Term) -> str:
    """A value of a witness. A formula that is hard to read gets its decimal too."""
    if x.op == "num":
        return exact_text(x.value)
    with suppress(OutOfTimeError, AccuracyError):
        if x.size > 4 and (ball := value(x, {})).rel_accuracy_bits() > 40:
            return f"{x} (about {Value.from_ball(ball, digits=4)})"
    return repr(x)


def _comparison(fact: Fact, point: Point) -> str:
    """The left side at a counterexample, and how it compares with the right."""
    left, right = fact.sides
    with suppress(OutOfTimeError, StuckError, AccuracyError):
        for bits in (ctx.prec + 64, 1024, 2048):
            with workprec(bits):
                balls = {name: value(x, {}) for name, x in point.items()}
                size, other, gap = (value(g, balls) for g in (left, right, left - right))
            if gap.rel_accuracy_bits() > 40:
                side, by = Value.from_ball(size, digits=10), Value.from_ball(abs(gap), digits=3)
                if gap.is_zero():
                    return f"both sides equal {side}"
                more = "more" if gap > 0 else "less"
                is_news = right.op != "num" and other.rel_accuracy_bits() > 40
                rest = f" ({Value.from_ball(other, digits=10)})" if is_news else ""
                return f"the left side is {side}, {by} {more} than the right{rest}"
        if constant_sign(substitute(left - right, point)) == 0:
            return f"both sides equal {Value.from_ball(size, digits=10)}"
    return "the comparison fails"

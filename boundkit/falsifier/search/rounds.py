"""The course of one search: draw, push the closest call, test a suspect, shrink it."""

from __future__ import annotations

import itertools
import math
import time
from collections import Counter
from dataclasses import dataclass, field, replace

from ...arithmetic.e_values import can_confirm
from ...arithmetic.floats import log_of
from ...errors import InputError
from ...strategies.recipes import Shape
from ...verdicts import Status
from ..budget import Budget, stream
from ..tail.inquiry import Inquiry, Question
from ..tail.verdict import Interrupted, TailVerdict
from ..workers import Workers
from .cases import Case, Space, simplest
from .claim import Claim
from .optimiser import push, tidy
from .screening import RARE, Look, Screen
from .verdict import Coverage, Example, SearchVerdict

_ROUND = 50  # examples between two uses of the optimiser
_SHRINK_LOOKS = 60
_LOOKING = 0.75  # the share of the time for looking; the rest is kept for tests
_TEST_VALUES = 4 * 10**8
_CLOSE = 0.85  # a call below this ratio gets a smaller test
_CLEAR = 1.05  # a suspect above this ratio ends a round at once
_GLARING = 1.25  # above this one, no estimate clears a case: its method may overlook the miss

_SCREEN, _DRAW, _TEST = range(3)  # independent random streams


@dataclass
class Hunt:
    """The state of a search. Its budget counts drawn examples, and it must draw `planned`."""

    claim: Claim
    space: Space
    level: float
    seed: int
    budget: Budget
    planned: int
    trials: int | None
    workers: Workers
    looks: dict[Case, Look] = field(default_factory=dict)
    pushed: set[Case] = field(default_factory=set)
    starts: Counter[Shape] = field(default_factory=Counter)
    tested: dict[Case, Example] = field(default_factory=dict)
    optimised: int = 0
    found: Example | None = None
    finished: bool = False

    def run(self) -> SearchVerdict:
        try:
            self._search()
            if not self.found:
                self._conclude()
        except KeyboardInterrupt:
            raise Interrupted(self._verdict("The search was interrupted.")) from None
        if self.finished and not self._ranked():
            reason = next(iter(self.looks.values())).skipped
            raise InputError(f"the claim applies to none of the {len(self.looks)} cases: {reason}")
        return self._verdict()

    def _seed(self, *key: int) -> int:
        return int(stream(self.seed, *key).integers(2**31))

    @property
    def _screen(self) -> Screen:
        return Screen(self.claim, self._seed(_SCREEN), self.budget.deadline)

    def _may_look(self) -> bool:
        return self.budget.elapsed < _LOOKING * self.budget.seconds

    def _search(self) -> None:
        for index in itertools.count():
            examples, seed = int(min(_ROUND, self.budget.left)), self._seed(_DRAW, index)
            if examples < 1 or not self._may_look():
                break
            known, spent, seen = len(self.looks), self.budget.spent, None
            drawn = self.space.draw(spent, examples, seed)
            while seen is None and self._may_look():  # an acquitted suspect does not end the round
                seen = self._look(drawn, counted=True)
                if self._convict(drawn, None if self.space.listed else (examples, seed)):
                    return
            self.budget.spent = spent + examples
            if start := self._start():
                before = len(self.looks)
                tried = push(start, self._look, examples)
                self.starts[start.case.law.shape] += 1
                self.pushed.update([start.case, *tried])
                self.optimised += len(self.looks) - before
                if self._convict(tried):
                    return
            ran_out = len(self.looks) == known
            if self._may_look() and (ran_out or self.budget.spent >= self.planned):
                self.finished = True
            if ran_out:
                break

    def _conclude(self) -> None:
        """Try what was listed and never drawn, then test the closest call and each open case."""
        for case in self._untried():
            if self.finished and self._in_time() and case not in self.looks:
                self.looks[case] = self._screen(case)
        self.finished &= self._in_time()
        ranked = self._ranked()
        blind = [look for look in ranked if look.blind]
        # One case that stays open decides the verdict, and the tests of the others are long.
        worthwhile = blind if all(map(self._can_confirm, blind)) else []
        # A rare-event look can read low by this much, which a listed case must not get away with.
        close = [x for x in ranked if self.space.listed and x.kind == RARE and x.ratio > _CLOSE]
        for look in [*ranked[:1], *(x for x in ranked if x.suspect), *close, *worthwhile]:
            if look.case not in self.tested and self._accuse(look):
                return
            if not self._in_time() or (look is not ranked[0] and self._is_open(look)):
                break
        # With a timeout alone, the clock is what ends the last test.
        self.finished &= self._in_time() or math.isinf(self.budget.trials)

    def _in_time(self) -> bool:
        return self.budget.elapsed < self.budget.seconds

    def _untried(self) -> list[Case]:
        return self.space.untried([look.case for look in self._ranked()])

    def _is_open(self, look: Look) -> bool:
        """Whether a case may well break the claim, for all that its look and its test showed."""
        if look.blurred:
            return True
        if (example := self.tested.get(look.case)) is None:
            return look.suspect or bool(look.blind)
        verdict, delta = example.verdict, example.delta
        if verdict.status != Status.UNDECIDED:
            return False
        estimate, noise = float(verdict.probability), verdict.standard_error
        if estimate - 4 * noise > delta:
            return True
        if verdict.upper <= 2 * delta:
            return False
        if look.blind or look.ratio > _GLARING:
            return True
        # A test that saw no miss, or only a few, may just have been too short.
        too_short = estimate == 0 or estimate + 2 * noise > 2 * delta
        return too_short and (look.ratio > 1 or estimate > delta)

    def _look(self, cases: list[Case], *, counted: bool = False) -> list[Look] | None:
        """Look at cases in order. None means stop: one is a clear suspect, or the time is up."""
        new = [case for case in dict.fromkeys(cases) if case not in self.looks]
        with self.workers.map(self._screen, new) as results:
            # A case that returns from a worker is a copy, which may not equal the original.
            for case, look in zip(new, results, strict=True):
                self.looks[case] = replace(look, case=case)
                self.budget.spend(int(counted))
                if (look.suspect and look.ratio > _CLEAR) or not self._may_look():
                    return None
        return [self.looks[case] for case in cases]

    def _ranked(self) -> list[Look]:
        applicable = (look for look in self.looks.values() if not look.skipped)
        return sorted(applicable, key=lambda look: -look.ratio)

    def _start(self) -> Look | None:
        """The closest call not yet pushed. A shape that has had its turn may hold a local peak."""
        waiting = (look for look in self._ranked() if look.case not in self.pushed)
        return max(
            waiting, key=lambda x: x.ratio * 0.5 ** self.starts[x.case.law.shape], default=None
        )

    def _convict(self, cases: list[Case], origin: tuple[int, int] | None = None) -> bool:
        """Test the strongest new suspect among some cases."""
        fresh = set(cases) - self.tested.keys()
        suspect = next((x for x in self._ranked() if x.suspect and x.case in fresh), None)
        return suspect is not None and self._accuse(suspect, origin)

    def _accuse(self, look: Look, origin: tuple[int, int] | None = None) -> bool:
        """Test a case. If it fails, shrink it: `origin` lets Hypothesis draw it again."""
        if not self._test(look):
            return False
        allowed = len(self.looks) + _SHRINK_LOOKS

        def fails(case: Case) -> bool:
            spare = len(self.looks) < allowed and self.budget.elapsed < 0.9 * self.budget.seconds
            if case not in self.looks and spare:
                self.looks[case] = self._screen(case)
            seen = self.looks.get(case)
            return bool(seen and seen.suspect and seen.ratio >= min(_CLEAR, look.ratio))

        shrunk = (origin and simplest(self.space.strategy, fails, *origin)) or look.case
        allowed = len(self.looks) + _SHRINK_LOOKS
        for case in dict.fromkeys([tidy(shrunk, fails), shrunk]):
            if case == look.case or (case not in self.tested and self._test(self.looks[case])):
                break
        return True

    def _terms(self, look: Look) -> tuple[Question, int, float]:
        """The next test's question, trials and level. The shares 1/(j (j + 1)) add up to 1."""
        question, number = self._screen.question(look.case), len(self.tested) + 1
        values = _TEST_VALUES / (1 if look.ratio > _CLOSE or look.blind else 20)
        trials = self.trials or max(int(values / max(question.experiment.values, 10)), 100)
        return question, trials, self.level / number / (number + 1)

    def _can_confirm(self, look: Look) -> bool:
        question, trials, level = self._terms(look)
        return bool(question.median) or can_confirm(trials, log_of(question.delta), level)

    def _test(self, look: Look) -> bool:
        """Check a case on fresh randomness."""
        question, trials, level = self._terms(look)
        seconds = max(self.budget.deadline - time.time(), 1e-3)
        inquiry = Inquiry(
            question,
            level=level,
            seed=self._seed(_TEST, len(self.tested) + 1),
            budget=Budget(trials, seconds, lambda _: self.budget.spend(0)),
            workers=self.workers,
        )

        def record(verdict: TailVerdict) -> bool:
            self.tested[look.case] = Example.of(question, look.ratio, verdict, trials)
            if verdict.status == Status.REJECTED:
                self.found = self.tested[look.case]
            return verdict.status == Status.REJECTED

        try:
            return record(inquiry.run())
        except Interrupted as stop:
            record(stop.verdict)
            raise

    def _verdict(self, cut_short: str = "") -> SearchVerdict:
        ranked = self._ranked()
        ns, deltas = (
            zip(*(look.case.pair() for look in ranked), strict=True) if ranked else ((), ())
        )
        coverage = Coverage(
            len(ranked),
            self.optimised,
            len(self.looks) - len(ranked),
            dict(sorted(Counter(look.kind for look in ranked).items())),
            (min(ns), max(ns)) if ranked else None,
            (min(deltas), max(deltas)) if ranked else None,
        )
        left_open = [look for look in ranked if self._is_open(look)]
        tested = [look for look in left_open + ranked if look.case in self.tested]
        closest = self.tested[tested[0].case] if tested else None
        status, reason = Status.REJECTED, ""
        if not self.found:
            reason = cut_short or self._doubt(left_open)
            status = Status.UNDECIDED if reason else Status.SURVIVED
        if reason and ranked and not closest:
            reason += (
                f" The highest ratio of quantile to radius was about {ranked[0].ratio:.3g}, "
                f"at {ranked[0].case}."
            )
        return SearchVerdict(
            status,
            self.found,
            closest,
            coverage,
            self.level,
            self.seed,
            reason,
            self.budget.elapsed,
        )

    def _doubt(self, left_open: list[Look]) -> str:
        """Why a search that found nothing has not survived, and what would settle it."""
        if not self.finished:
            return (
                f"The time ran out before the {self.planned} planned cases were drawn, pushed and "
                "tested. Give a longer timeout, or examples and no timeout."
            )
        if untried := self._untried():
            why = self.looks[untried[0]].skipped
            return (
                f"A listed law or size had no case that the claim applies to: at {untried[0]}, "
                f"{why}. Take it off the list, or list a case that it fits."
            )
        if blurred := [look for look in left_open if look.blurred]:
            return (
                f"The claim seems to fail at {blurred[0].case}, but so far from 0 that rounding "
                "could be the cause. Shift the law towards 0."
            )
        if blind := [look for look in left_open if look.blind]:
            look = min(blind, key=lambda x: x.case.pair()[1])
            return (
                f"The search had no power in {len(blind)} of its cases, such as {look.case}. "
                f"{look.blind}"
            )
        if left_open:
            return f"The claim seems to fail at {left_open[0].case}; more trials would settle it."
        return ""

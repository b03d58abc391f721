"""The rounds of one search: draw and screen, optimise the closest call, test a suspect, shrink."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from ...errors import InputError
from ...numerics.e_values import can_confirm
from ...numerics.floats import log_of
from ...strategies.drawing import simplest
from ...verdicts import Status
from ..budget import Budget, share_of, stream
from ..tail.stages import TailCheck, TailClaim
from ..tail.verdict import Interrupted, TailVerdict
from ..workers import Workers
from .cases import Case, SearchSpace
from .claim import Claim
from .optimiser import maximise, tidy
from .screening import RARE, Screening, screen
from .verdict import CheckedCase, Coverage, SearchVerdict, checked_case

_ROUND = 50  # examples between two uses of the optimiser
_OPTIMISED = 0.8  # the cases that it may try, for each one drawn
_SHRINK_STEPS = 60
_TEST_VALUES, _SMALL_TEST_VALUES = 4 * 10**8, 2 * 10**7  # the numbers that one test may draw

# The shares of the time after which screening and shrinking stop. The rest is kept for tests.
_SCREENING_TIME, _SHRINKING_TIME = 0.75, 0.9

_CLOSE_RATIO = 0.85  # a call below this gets a smaller test
_CLEAR_RATIO = 1.05  # a suspect above this is tested at once
_GROSS_RATIO = 1.25  # above this, no estimate clears a case: its method may overlook the miss

_SCREEN, _DRAW = range(2)  # independent random streams


@dataclass
class FamilySearch:
    """The state of a search. Its budget counts drawn examples, and it must draw `planned`."""

    claim: Claim
    space: SearchSpace
    level: float
    seed: int
    budget: Budget
    planned: int
    trials: int | None
    workers: Workers
    detect: float | None = None
    screened: dict[Case, Screening] = field(default_factory=dict)
    visited: set[Case] = field(default_factory=set)  # by the optimiser
    tested: dict[Case, CheckedCase] = field(default_factory=dict)
    optimised: int = 0
    found: CheckedCase | None = None
    finished: bool = False

    def run(self) -> SearchVerdict:
        try:
            self._rounds()
            if not self.found:
                self._last_tests()
        except KeyboardInterrupt:
            raise Interrupted(self._verdict("The search was interrupted.")) from None
        if self.finished and not self._ranked():
            why = next(iter(self.screened.values())).skipped
            raise InputError(f"the claim applies to none of the {len(self.screened)} cases: {why}")
        return self._verdict()

    def _seed(self, *key: int) -> int:
        return int(stream(self.seed, *key).integers(2**31))

    def _in_time(self, share: float = 1) -> bool:
        return self.budget.elapsed < share * self.budget.seconds

    def _rounds(self) -> None:
        for index in itertools.count():
            examples, seed = int(min(_ROUND, self.budget.left)), self._seed(_DRAW, index)
            if examples < 1 or not self._in_time(_SCREENING_TIME):
                break
            known, spent, whole = len(self.screened), self.budget.spent, False
            drawn = self.space.draw(spent, examples, seed)
            while not whole and self._in_time(_SCREENING_TIME):  # a false alarm ends no round
                whole = self._screen_all(drawn)
                if self._test_suspect(set(drawn), None if self.space.listed else (examples, seed)):
                    return
            self.budget.spent = spent + examples
            if self._test_suspect(self._optimise(math.ceil(_OPTIMISED * examples))):
                return
            ran_out = len(self.screened) == known
            if self._in_time(_SCREENING_TIME) and (ran_out or self.budget.spent >= self.planned):
                self.finished = True
            if ran_out:
                break

    def _last_tests(self) -> None:
        """Try what was listed and never drawn, then test the closest call and each open case."""
        for case in self.space.untried(list(self._ranked())):
            if self.finished and self._in_time():
                self._screen(case)
        self.finished &= self._in_time()
        ranked = self._ranked()
        closest = list(ranked)[:1]
        suspects = [case for case, seen in ranked.items() if seen.suspect]
        # Rare-event runs can read low by this much, which a listed case must not get away with.
        close = [case for case, x in ranked.items() if x.method == RARE and x.ratio > _CLOSE_RATIO]
        unseen = [case for case, seen in ranked.items() if seen.no_power]
        # One case that stays open decides the verdict, and the tests of the others are long.
        worthwhile = unseen if all(map(self._can_confirm, unseen)) else []
        for case in closest + suspects + (close if self.space.listed else []) + worthwhile:
            if case not in self.tested and self._test_and_shrink(case):
                return
            if not self._in_time() or (case not in closest and self._is_open(case)):
                break
        # With a timeout alone, the clock is what ends the last test.
        self.finished &= self._in_time() or math.isinf(self.budget.trials)

    def _is_open(self, case: Case) -> bool:
        """Whether a case may well break the claim, for all that its screening and test showed."""
        seen = self.screened[case]
        if seen.within_rounding:
            return True
        if case not in self.tested:
            return seen.suspect or bool(seen.no_power)
        verdict, delta = self.tested[case].verdict, self.tested[case].delta
        if verdict.status in (Status.CONFIRMED, Status.REJECTED):
            return False
        estimate, noise = float(verdict.probability), verdict.standard_error
        if estimate - 4 * noise > delta or (self.detect and verdict.status != Status.SURVIVED):
            return True
        if verdict.upper <= 2 * delta:
            return False
        if seen.ratio > _GROSS_RATIO or (seen.no_power and not self.detect):
            return True
        # A test that saw no miss, or only a few, may just have been too short.
        too_short = estimate == 0 or estimate + 2 * noise > 2 * delta
        return too_short and (seen.ratio > 1 or estimate > delta)

    @property
    def _screener(self) -> partial[Screening]:
        return partial(screen, self.claim, self._seed(_SCREEN), self.budget.deadline)

    def _screen(self, case: Case) -> Screening:
        if case not in self.screened:
            self.screened[case] = self._screener(case)
        return self.screened[case]

    def _stops_screening(self, seen: Screening) -> bool:
        return (seen.suspect and seen.ratio > _CLEAR_RATIO) or not self._in_time(_SCREENING_TIME)

    def _screen_all(self, cases: list[Case]) -> bool:
        """Screen drawn cases in order, on the workers. Returns whether nothing stopped it."""
        new = [case for case in cases if case not in self.screened]
        with self.workers.map(self._screener, new) as results:
            for case, seen in zip(new, results, strict=True):
                self.screened[case] = seen
                self.budget.spend(1)
                if self._stops_screening(seen):
                    return False
        return True

    def _ranked(self) -> dict[Case, Screening]:
        """The cases that the claim applies to, the closest call first."""
        applicable = (item for item in self.screened.items() if not item[1].skipped)
        return dict(sorted(applicable, key=lambda item: -item[1].ratio))

    def _optimise(self, evaluations: int) -> set[Case]:
        """Raise the ratio from the closest call not yet visited, and return the cases tried."""
        start = next((case for case in self._ranked() if case not in self.visited), None)
        if start is None:
            return set()
        tried, stopped, before = {start}, False, len(self.screened)

        def ratio(case: Case) -> float:
            nonlocal stopped
            if case not in self.screened:
                if stopped or len(tried) > evaluations:
                    return 0.0  # the optimiser then runs out without another screening
                stopped = self._stops_screening(self._screen(case))
                self.budget.spend(0)  # shows the progress of the clock
            tried.add(case)
            return self.screened[case].ratio

        maximise(start, ratio)
        self.visited |= tried
        self.optimised += len(self.screened) - before
        return tried

    def _test_suspect(self, cases: set[Case], origin: tuple[int, int] | None = None) -> bool:
        """Test the strongest untested suspect among some cases. Returns whether it is rejected."""
        for case, seen in self._ranked().items():
            if seen.suspect and case in cases and case not in self.tested:
                return self._test_and_shrink(case, origin)
        return False

    def _test_and_shrink(self, case: Case, origin: tuple[int, int] | None = None) -> bool:
        """Test a case. If it fails, shrink it: `origin` lets Hypothesis draw it again."""
        if not self._test(case):
            return False
        least_ratio = min(_CLEAR_RATIO, self.screened[case].ratio)

        def fails(other: Case) -> bool:
            spare = len(self.screened) < allowed and self._in_time(_SHRINKING_TIME)
            seen = self._screen(other) if spare else self.screened.get(other)
            return bool(seen and seen.suspect and seen.ratio >= least_ratio)

        allowed = len(self.screened) + _SHRINK_STEPS
        shrunk = (origin and simplest(self.space.strategy, fails, *origin)) or case
        allowed = len(self.screened) + _SHRINK_STEPS
        for simpler in dict.fromkeys([tidy(shrunk, fails), shrunk]):
            if simpler == case or (simpler not in self.tested and self._test(simpler)):
                break
        return True

    def _next_test(self, case: Case) -> tuple[TailClaim, int, float, int]:
        """The next test's claim, trials, level and seed."""
        tail, seen = self.claim.at(case.law.make(), *case.pair()), self.screened[case]
        thorough = seen.ratio > _CLOSE_RATIO or seen.no_power or self.detect
        values = _TEST_VALUES if thorough else _SMALL_TEST_VALUES
        trials = self.trials or max(int(values / max(tail.experiment.cost, 10)), 100)
        return tail, trials, *share_of(self.level, self.seed, len(self.tested) + 1)

    def _can_confirm(self, case: Case) -> bool:
        tail, trials, level, _ = self._next_test(case)
        aim = log_of(tail.delta) + math.log(self.detect or 1)
        return bool(tail.median) or can_confirm(trials, aim, level)

    def _test(self, case: Case) -> bool:
        """Check a case on fresh randomness. Returns whether it is rejected."""
        tail, trials, level, seed = self._next_test(case)
        seconds = max(self.budget.seconds - self.budget.elapsed, 1e-3)
        budget = Budget(trials, seconds, lambda _: self.budget.spend(0))
        try:
            verdict = TailCheck(tail, level, seed, budget, self.workers, detect=self.detect).run()
        except Interrupted as stop:  # the evidence so far is kept
            self._keep(case, tail, stop.verdict, trials)
            raise
        self._keep(case, tail, verdict, trials)
        return verdict.status == Status.REJECTED

    def _keep(self, case: Case, tail: TailClaim, verdict: TailVerdict, trials: int) -> None:
        self.tested[case] = checked_case(tail, self.screened[case].ratio, verdict, trials)
        if verdict.status == Status.REJECTED:
            self.found = self.tested[case]

    def _verdict(self, cut_short: str = "") -> SearchVerdict:
        ranked = self._ranked()
        ns, deltas = zip(*map(Case.pair, ranked), strict=True) if ranked else ((), ())
        coverage = Coverage(
            len(ranked),
            self.optimised,
            len(self.screened) - len(ranked),
            dict(sorted(Counter(seen.method for seen in ranked.values()).items())),
            (min(ns), max(ns)) if ranked else None,
            (min(deltas), max(deltas)) if ranked else None,
        )
        left_open = list(filter(self._is_open, ranked))
        closest = next((self.tested[x] for x in [*left_open, *ranked] if x in self.tested), None)
        status, reason = Status.REJECTED, ""
        if not self.found:
            reason = cut_short or self._why_undecided(left_open)
            status = Status.UNDECIDED if reason else Status.SURVIVED
        if reason and ranked and not closest:
            case, seen = next(iter(ranked.items()))
            reason += (
                f" The highest ratio of quantile to radius was about {seen.ratio:.3g}, at {case}."
            )
        seconds = self.budget.elapsed
        return SearchVerdict(
            status, self.found, closest, coverage, self.level, self.seed, reason, seconds
        )

    def _why_undecided(self, left_open: list[Case]) -> str:
        """Why a search that found nothing has not survived, and what would settle it."""
        if not self.finished:
            return (
                f"The time ran out before the {self.planned} planned cases were drawn, pushed and "
                "tested. Give a longer timeout, or examples and no timeout."
            )
        if untried := self.space.untried(list(self._ranked())):
            why = self.screened[untried[0]].skipped
            return (
                f"A listed law or size had no case that the claim applies to: at {untried[0]}, "
                f"{why}. Take it off the list, or list a case that it fits."
            )
        if hidden := [case for case in left_open if self.screened[case].within_rounding]:
            return (
                f"The claim seems to fail at {hidden[0]}, but so far from 0 that rounding "
                "could be the cause. Shift the law towards 0."
            )
        if unseen := [case for case in left_open if self.screened[case].no_power]:
            case = min(unseen, key=lambda x: x.pair()[1])
            return (
                f"The search had no power in {len(unseen)} of its cases, such as {case}. "
                f"{self.screened[case].no_power}"
            )
        if left_open and self.detect and not self.screened[left_open[0]].suspect:
            return f"The power asked for was not reached at {left_open[0]}."
        if left_open:
            return f"The claim seems to fail at {left_open[0]}; more trials would settle it."
        return ""

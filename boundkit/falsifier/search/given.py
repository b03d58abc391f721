"""Assertions inside a user's `@given`, where each is one more test of a single search."""

import traceback
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import hypothesis
from hypothesis.control import current_build_context
from hypothesis.core import StateForActualGivenExecution

from ...strategies.drawing import choices_so_far

_PATIENCE = 10  # examples that may be set aside before any has passed

_SEARCHES: WeakKeyDictionary[Any, "GivenSearch"] = WeakKeyDictionary()


@dataclass
class GivenSearch:
    """One run of one test. An example that Hypothesis replays is treated as it was before."""

    numbers: dict[tuple[str, int], int] = field(default_factory=dict)
    seeds: dict[int, int] = field(default_factory=dict)  # a generator would give a replay another
    set_aside: dict[int, bool] = field(default_factory=dict)
    made: int = 0
    passed: bool = False
    rejected: bool = False
    shrunk: float = 0  # the budgets of one check that were spent after the first rejection
    example: Any = None
    calls: int = 0  # in that example

    @classmethod
    def current(cls) -> "GivenSearch | None":
        """That of the running test, if it is one of Hypothesis'."""
        if not hypothesis.currently_in_test_context():
            return None
        # Hypothesis has no public name for a run of a test, and no way to excuse a slow step.
        owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
        run = next((x for x in owners if isinstance(x, StateForActualGivenExecution)), None)
        if run and run not in _SEARCHES:
            # The phase "explain" traces every line, which makes a check many times slower.
            phases = set(run.settings.phases) - {hypothesis.Phase.explain}
            run.settings = hypothesis.settings(run.settings, deadline=None, phases=phases)
        search = _SEARCHES.setdefault(run or current_build_context().wrapped_test, cls())
        if run and not run.failed_normally:  # the test caught any rejection, so none is shrunk
            search.rejected, search.shrunk = False, 0
        # Hypothesis would shrink for minutes. Known examples must still get their old answers.
        if search.shrunk > 1 and choices_so_far() not in {choices for choices, _ in search.numbers}:
            hypothesis.reject()
        return search

    def number(self) -> int:
        """The place of this assertion among the distinct ones so far, from 1."""
        context = current_build_context()
        self.calls = self.calls + 1 if context is self.example else 1
        self.example, key = context, (choices_so_far(), self.calls)
        # Explicit examples all have no choices, and yet they differ. Only a failure is replayed.
        if key not in self.numbers or not (context.data.choices or self.set_aside):
            self.made += 1
            self.numbers[key] = self.made
        return self.numbers[key]

    def accept(self, score: float | None) -> None:
        self.passed = True
        if score is not None:
            hypothesis.target(score, label=f"closeness to a broken promise, {self.calls}")

    def fail(self, number: int, *, rejected: bool, blind: bool) -> None:
        """Set an undecided example aside if it is `blind`, or if a rejection is being shrunk."""
        self.rejected |= rejected
        patient = self.passed or len(self.set_aside) < _PATIENCE
        wanted = not rejected and (self.rejected or (blind and patient))
        if self.set_aside.setdefault(number, wanted and bool(self.example.data.choices)):
            hypothesis.reject()

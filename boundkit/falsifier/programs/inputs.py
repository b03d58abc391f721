"""A search over a program's inputs: steer towards the worst, test it, and shrink it."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, NamedTuple

import hypothesis
import numpy as np

from ...errors import InputError, quoted
from ...io.documents.blocks import Block, Verbatim
from ...io.documents.results import Displayed
from ...strategies.drawing import choices_so_far, simplest
from ...verdicts import Status, Verdict
from ..budget import Budget, share_of, stream
from ..calls import FunctionError, call
from ..tail.check import double
from ..tail.rare import MIN_DELTA
from ..tail.simulation import simulate
from ..tail.splitting import Aim
from ..tail.verdict import Interrupted
from . import rare
from .program import AtInput, Program

EXAMPLES = 50
CONSTANT = -1  # the score of an error that never changed

_PLAIN_RUNS, _LOOK_RUNS = 100, 20_000  # for one input, at least and at most
_COMMON, _MISSES = 0.01, 20  # from this delta up, plain runs that expect so many misses are quicker
_SHRINK_LOOKS = 100
_CLEAR_SCORE = 1 + math.log(30)  # a tail of 30 delta is quick to reject


class Look(NamedTuple):
    """Up to 1, `score` is about the error's 1 - delta quantile over the radius.

    A higher score is 1 + log(tail / delta).
    """

    deep: bool  # whether the error missed, or kept rising down to a chance near delta
    score: float


def look(
    run: Callable[..., Any], radius: float, delta: float, seed: int, deadline: float = math.inf
) -> Look:
    """A quick look at one promise, to rank it. It is no test, and so it may be biased."""
    rng, delta = stream(seed, 0, 0), max(delta, MIN_DELTA)
    program = Program(run, rng)
    if program.flaw:  # its one error is all there is to see
        return (
            Look(True, 1 - math.log(delta)) if program.first[1] > radius else Look(False, CONSTANT)
        )
    common = delta >= _COMMON
    runs = math.ceil(_MISSES / delta) if common else _PLAIN_RUNS
    routes, depth = [simulate(program, runs, rng, deadline)], delta if common else 1.0
    if program.n and not common:  # some draws are recorded
        pilot = rare.pilot(program, Aim(radius, delta, delta, _LOOK_RUNS, deadline), rng)
        turns = min(4 * (program.n + 64), _LOOK_RUNS // 20)
        wild = rare.WildDraws(program, turns).run(rng, deadline)
        routes, depth = [*routes, pilot.weighted, *([wild] if wild else [])], pilot.depth
    if (tail := max(route.tail(radius) for route in routes)) > delta:
        return Look(True, 1 + math.log(tail / delta))
    if all((route.errors == routes[0].errors[0]).all() for route in routes):
        return Look(False, CONSTANT)
    gap = min(max(route.quantile(delta) for route in routes) - radius, 0) / (abs(radius) or 1)
    return Look(tail > 0 or depth < 30 * delta, 1 + gap if gap > -1 else -1 - 1 / gap)


@dataclass(frozen=True, repr=False)
class InputVerdict(Displayed, Verdict):
    """The end of a search. `verdict` is the check of `input`: a failing one, or the closest call.

    "survived" says that the closest call was confirmed, or checked with the power asked for.
    """

    input: Any
    verdict: Any
    examples: int
    shallow: int  # the inputs whose error stopped rising well above a chance of delta
    level: float
    seed: int
    reason: str = ""

    @property
    def code(self) -> str | None:
        """If rejected, Python for a run that misses, in which x is `input`."""
        return None if self.verdict is None else self.verdict.code

    @property
    def detectable(self) -> float | None:
        return math.inf if self.verdict is None else self.verdict.detectable

    def document(self) -> list[Block]:
        found = "a counterexample" if self.status == Status.REJECTED else "no counterexample"
        lines = [f"{self.status}: {found} among {self.examples} inputs, at level {self.level:.3g}"]
        if self.shallow and self.status != Status.REJECTED:
            lines.append(f"  For {self.shallow} of them, the error stopped rising short of delta.")
        if self.verdict is not None:
            role = "It is" if self.status == Status.REJECTED else "The closest call is"
            with np.printoptions(floatmode="unique"):
                lines += [f"{role} x = {self.input!r}", indent(repr(self.verdict), "  ")]
        return [Verbatim("\n".join([*lines, self.reason] if self.reason else lines))]


@dataclass
class InputSearch:
    """`check` is `check_promise` with all its options but the radius, level, seed and timeout."""

    run: Callable[..., Any]
    radius: Any
    delta: float
    level: float
    seed: int
    budget: Budget  # it counts examples
    check: Callable[..., Any]
    # By the choices that made an input, so that Hypothesis always gets the same answer for it.
    cases: dict[str, tuple[Any, float, Look]] = field(default_factory=dict)
    tested: dict[str, Any] = field(default_factory=dict)
    found: str | None = None
    bar: float = 1 + math.log(2)  # the score from which an input is tested
    failure: InputError | None = None

    def search(self, inputs: Any) -> InputVerdict:
        if not isinstance(inputs, hypothesis.strategies.SearchStrategy):
            raise InputError(f"inputs must be a strategy, as st.sampled_from is: {quoted(inputs)}")
        try:
            simplest(inputs, self._fails, int(self.budget.trials), self.seed)
            if self.failure:
                raise self.failure
            closest = max(self.cases, key=lambda key: self.cases[key][2], default=None)
            if closest and not self.found and self._rejected(closest):
                self.found = closest
        except KeyboardInterrupt:
            raise Interrupted(self._verdict("The search was interrupted.")) from None
        return self._verdict("" if self._time_left() > 0 else "The time ran out.")

    def _time_left(self) -> float:
        return self.budget.seconds - self.budget.elapsed

    def _fails(self, x: Any) -> bool:
        spare = len(self.cases) < self.budget.trials + _SHRINK_LOOKS and self._time_left() > 0
        if (key := choices_so_far()) not in self.cases and spare and not self.failure:
            before = _in_full(x)
            try:
                self._try(key, x)
            except InputError as error:  # which Hypothesis would take for a failure to shrink
                self.failure = FunctionError(f"{error} (with x = {quoted(x, 200)})")
                self.failure.__cause__ = error.__cause__
            if _in_full(x) != before:  # so later runs had another input
                self.failure = FunctionError("run changed x in place; let it work on a copy")
        if key in self.cases:
            hypothesis.target(self.cases[key][2].score)
        if failed := key in self.tested and self._rejected(key):
            self.found = key  # the simplest is replayed last
        return failed

    def _try(self, key: str, x: Any) -> None:
        """Look at an input, and test it if it seems to fail."""
        radius = call("the radius", self.radius, x) if callable(self.radius) else self.radius
        radius = double(radius, "radius")
        seen = look(AtInput(self.run, x), radius, self.delta, self.seed, self.budget.deadline)
        self.cases[key] = x, radius, seen
        self.budget.spend(1)
        if seen.score >= self.bar:
            rejected = self._rejected(key)
            # Tests near the edge are long. So a false alarm raises the bar, as shrinking does.
            if not self.found:
                halfway = min((self.bar + seen.score) / 2, _CLEAR_SCORE)
                self.bar = halfway if rejected else self.bar + 0.5

    def _rejected(self, key: str) -> bool:
        """Test an input, once, on fresh randomness."""
        if key not in self.tested:
            (x, radius, _), left = self.cases[key], max(self._time_left(), 1e-3)
            level, seed = share_of(self.level, self.seed, len(self.tested) + 1)
            options = {"level": level, "rng": seed, "timeout": left if left < math.inf else None}
            self.tested[key] = self.check(AtInput(self.run, x), radius=radius, **options)
        return bool(self.tested[key].status == Status.REJECTED)

    def _verdict(self, reason: str) -> InputVerdict:
        weak = [key for key, x in self.tested.items() if x.status == Status.UNDECIDED]
        key = self.found or max(weak or self.tested, key=lambda k: self.cases[k][2], default="")
        passed = Status.UNDECIDED if reason or weak else Status.SURVIVED
        status = Status.REJECTED if self.found else passed
        x, verdict = self.cases[key][0] if key else None, self.tested.get(key)
        seen = len(self.cases), sum(not each.deep for *_, each in self.cases.values())
        return InputVerdict(status, x, verdict, *seen, self.level, self.seed, reason)


def _in_full(x: Any) -> str:
    with np.printoptions(floatmode="unique", threshold=sys.maxsize):
        return repr(x)

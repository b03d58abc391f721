"""`check_promise`: is P(run(rng) > radius) <= delta?"""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...errors import InputError, one_of
from ...numerics.floats import Seed
from ...numerics.inputs import Number, count, probability
from ...verdicts import Status
from ..budget import RUNS, Budget, Progress, read_trials, root_seed, stream
from ..calls import numpy_defaults
from ..tail.check import DEFAULT_LEVEL, double, read_detect, read_level
from ..tail.rare import RarePlan
from ..tail.splitting import Aim
from ..tail.stages import TailCheck, TailClaim
from ..tail.verdict import TailVerdict
from ..workers import Workers, hire
from . import rare
from .program import Program
from .recorder import Recorder
from .tape import DrawTape

_METHODS = ("auto", "simulation", "splitting", "importance")
_SHOWN = 84  # characters of a run's code that a verdict prints


@numpy_defaults
def check_promise(
    run: Callable[..., Any],
    *,
    radius: Number | Callable[[Any], Number],
    delta: Number,
    inputs: object = None,
    examples: Number | None = None,
    rng: Seed = 0,
    level: Number = DEFAULT_LEVEL,
    trials: Number | None = None,
    timeout: Number | None = None,
    method: str = "auto",
    stop_early: bool = True,
    detect: Number | None = None,
    workers: Number = 1,
    scheduler: object = None,
    progress: Progress | None = None,
) -> Any:
    """Test whether P(run(rng) > radius) <= delta, where `run` returns the error of one run.

    `run` must take all its randomness from the NumPy generator that it is given. The other
    arguments and the verdict are those of `check_tail`, and a trial is one call of `run`.

    With a Hypothesis strategy as `inputs`, it is called as `run(rng, x)`, and `radius` may be a
    function of x. The search looks at `examples` inputs, 50 by default, tests the worst with
    `trials` runs, and shrinks one that fails. `level` covers all of it.

    >>> def run(rng): return abs(rng.normal(size=25).mean())
    >>> check_promise(run, radius=1, delta=1e-9).status
    'rejected'
    """
    one_of(_METHODS, method, "method")
    delta, level, seed = probability(delta), read_level(level), root_seed(rng)
    detect = read_detect(detect)
    if inputs is not None:
        from .inputs import EXAMPLES, InputSearch  # it loads Hypothesis

        drawn = EXAMPLES if examples is None else count(examples, "examples", most=10**6)
        trials = read_trials(trials) or RUNS
        check_one = partial(check_promise, delta=delta, trials=trials, detect=detect, method=method)
        check_one = partial(check_one, stop_early=stop_early, workers=workers, scheduler=scheduler)
        budget = Budget.read(drawn, timeout, progress)
        search = InputSearch(run, radius, float(delta), level, seed, budget, check_one)
        return search.search(inputs)
    if examples is not None or callable(radius):
        raise InputError("examples, and a radius that is a function, need a strategy as inputs")
    radius, budget = double(radius, "radius"), Budget.read(trials, timeout, progress)
    with hire(workers, scheduler) as hired:
        claim = TailClaim(Program(run, stream(seed)), radius, delta)
        return PromiseCheck(claim, level, seed, budget, hired, method, stop_early, detect).run()


def replay(code: str) -> np.random.Generator:
    """The generator of the run that a verdict of `check_promise` has named by this code."""
    return Recorder(DrawTape.decode(code))


@dataclass(frozen=True, repr=False, kw_only=True)
class PromiseVerdict(TailVerdict):
    """If rejected, `code` is Python for a run that misses. `lost` names what was not recorded."""

    code: str | None
    lost: tuple[str, ...]

    def _subject(self) -> list[str]:
        return []

    def _remarks(self) -> list[str]:
        lines = super()._remarks()
        if self.lost:
            lines.append(
                f"  Power was lost: the program uses {', '.join(self.lost)}, which cannot be "
                "recorded. The level still holds."
            )
        if self.code and len(self.code) > _SHOWN:
            return [*lines, f"  a miss       {self.code[: _SHOWN // 2]}... (in full: .code)"]
        return [*lines, f"  a miss       {self.code}"] if self.code else lines


def code_in_full(verdict: object) -> str:
    """The lines that follow a printed verdict which has cut the code of its miss short."""
    code = getattr(verdict, "code", None) or ""
    return f"\nThat call in full:\n{code}" if len(code) > _SHOWN else ""


def _watched(task: Callable[[Any], Any], program: Program, argument: Any) -> tuple[Any, ...]:
    result = task(argument)
    program.replay(*program.first)  # state may show only after many calls, or in another process
    return result, program.miss, program.lost


@dataclass(frozen=True)
class _Reporting(Workers):
    """Workers that send back what their copies of a program noticed, in the order of the tasks."""

    program: Any = None

    def map(self, task: Callable[[Any], Any], arguments: Iterable[Any]) -> closing[Generator[Any]]:
        return closing(self._gather(partial(_watched, task, self.program), arguments))

    def _gather(self, task: Callable[[Any], Any], arguments: Iterable[Any]) -> Generator[Any]:
        with super().map(task, arguments) as results:
            for result, miss, lost in results:
                self.program.miss = self.program.miss or miss
                self.program.lost |= lost
                yield result


class PromiseCheck(TailCheck):
    """The check of a claim whose experiment is a `Program`."""

    experiment: Program

    def _gather(self) -> None:
        self.experiment.radius = self.claim.clear
        self.workers = _Reporting(self.workers.jobs, self.workers.client, self.experiment)
        super()._gather()
        self.experiment.replay(*self.experiment.first)

    def _flaw(self, rng: np.random.Generator) -> str:
        # A run that draws nothing and misses is a sure miss.
        return "" if self.experiment.first[1] > self.claim.clear else self.experiment.flaw

    @property
    def steers(self) -> bool:
        return not self.experiment.lost

    def _plan(self, aim: Aim, only: str | None, rng: np.random.Generator) -> RarePlan:
        return rare.choose(self.experiment, aim, only, rng)

    def _verdict(self) -> PromiseVerdict:
        verdict = super()._verdict()
        code = self.experiment.miss if verdict.status == Status.REJECTED else None
        return PromiseVerdict(**vars(verdict), code=code, lost=tuple(sorted(self.experiment.lost)))

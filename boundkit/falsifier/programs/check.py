"""`check_promise`: is P(run(rng) > radius) <= delta?"""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...errors import InputError, quoted
from ...io.documents.blocks import Block, Verbatim
from ...numerics.floats import Seed
from ...numerics.inputs import Number, count, probability
from ...verdicts import Status
from ..budget import RUNS, Budget, Progress, root_seed, stream
from ..calls import numpy_defaults
from ..tail.check import DEFAULT_LEVEL, double, read_level
from ..tail.power import read_detect
from ..tail.rare import RarePlan
from ..tail.stages import TailCheck, TailClaim
from ..tail.verdict import Interrupted, TailVerdict
from ..workers import Workers, hire
from . import rare
from .program import Findings, Program
from .recorder import Recorder
from .tape import DrawTape

_METHODS = ("auto", "simulation", "splitting", "importance")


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
    if method not in _METHODS:
        raise InputError(f"method must be one of {', '.join(_METHODS)}, not {quoted(method)}")
    delta, level, seed = probability(delta), read_level(level), root_seed(rng)
    detect = read_detect(detect)
    if inputs is not None:
        from .inputs import EXAMPLES, InputSearch  # it loads Hypothesis

        drawn = EXAMPLES if examples is None else count(examples, "examples", most=10**6)
        trials = RUNS if trials is None else count(trials, "trials", most=10**18)
        check_one = partial(check_promise, delta=delta, trials=trials, detect=detect, method=method)
        check_one = partial(check_one, stop_early=stop_early, workers=workers, scheduler=scheduler)
        budget = Budget.read(drawn, timeout, progress)
        search = InputSearch(run, radius, float(delta), level, seed, detect, budget, check_one)
        return search.search(inputs)
    if examples is not None or callable(radius):
        raise InputError("examples, and a radius that is a function, need a strategy as inputs")
    radius, budget = double(radius, "radius"), Budget.read(trials, timeout, progress)
    with hire(workers, scheduler) as hired:
        claim = TailClaim(Program.of(run, stream(seed)), radius, delta)
        check = PromiseCheck(claim, level, seed, budget, hired, method, stop_early, detect)
        try:
            check.gather()
        except KeyboardInterrupt:
            raise Interrupted(check.verdict()) from None
    return check.verdict()


def replay(code: str) -> np.random.Generator:
    """The generator of the run that a verdict of `check_promise` has named by this code."""
    return Recorder(DrawTape.decode(code))


@dataclass(frozen=True, repr=False, kw_only=True)
class PromiseVerdict(TailVerdict):
    """If rejected, `code` is Python for a run that misses. `lost` names what was not recorded."""

    code: str | None
    lost: tuple[str, ...]

    def document(self) -> list[Block]:
        [block] = super().document()
        assert isinstance(block, Verbatim)
        heading, _law, *lines = block.text.splitlines()
        if self.lost:
            lines.append(
                f"  Power was lost: the program uses {', '.join(self.lost)}, which cannot be "
                "recorded. The level still holds."
            )
        if self.code:
            lines.append(f"  a miss       {self.code}")
        return [Verbatim("\n".join([heading, *lines]))]


def _watched(task: Callable[[Any], Any], claim: TailClaim, argument: Any) -> tuple[Any, Findings]:
    program: Any = claim.experiment
    with Findings(claim.clear).collecting() as found:
        result = task(argument)
    program.replay(*program.first)  # state may show only after many calls, or in another process
    return result, found


@dataclass(frozen=True)
class _Reporting(Workers):
    """Workers that send back their findings, so that the first miss is the same for any number."""

    claim: Any = None
    found: Any = None

    def map(self, task: Callable[[Any], Any], arguments: Iterable[Any]) -> closing[Generator[Any]]:
        return closing(self._gather(partial(_watched, task, self.claim), arguments))

    def _gather(self, task: Callable[[Any], Any], arguments: Iterable[Any]) -> Generator[Any]:
        with super().map(task, arguments) as results:
            for result, found in results:
                self.found.code = self.found.code or found.code
                self.found.lost |= found.lost
                yield result


class PromiseCheck(TailCheck):
    """The check of a claim whose experiment is a `Program`."""

    experiment: Program

    def __post_init__(self) -> None:
        super().__post_init__()
        self.found = Findings(self.claim.clear, lost=set(self.experiment.lost))
        self.workers = _Reporting(self.workers.jobs, self.workers.client, self.claim, self.found)

    def gather(self) -> None:
        with self.found.collecting():
            super().gather()
        self.experiment.replay(*self.experiment.first)

    def _flaw(self, rng: np.random.Generator) -> str:
        # A run that draws nothing and misses is a sure miss.
        return "" if self.experiment.first[1] > self.claim.clear else self.experiment.flaw

    @property
    def steers(self) -> bool:
        return not self.found.lost

    def _plan(self, **options: Any) -> RarePlan:
        return rare.choose(self.experiment, **options)

    def verdict(self) -> PromiseVerdict:
        verdict = super().verdict()
        code = self.found.code if verdict.status == Status.REJECTED else None
        return PromiseVerdict(**vars(verdict), code=code, lost=tuple(sorted(self.found.lost)))

"""A function `run(rng)` as an experiment, and what is noticed while it runs."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from ...errors import InputError, quoted
from ...numerics.floats import Array, real_array
from ..calls import FunctionError, call
from ..tail.experiment import MAX_VALUES, Experiment
from ..tail.sampler import Sampler
from .recorder import Recorder
from .tape import FRESH, MAX_CALLS, PLAIN, DrawTape, Endless, Move

MAX_RECORDED = 2**20  # entries that one run reads, which bounds the memory

_PROBES = 4
_ROUNDING = 1e-6  # between a run and its replay, which allows for threads in single precision
_RUN_COST, _CALL_COST = 4000, 50  # in numbers drawn


@dataclass
class Findings:
    """The code of the first run with an error above `radius`, and what was not recorded."""

    radius: float = math.inf
    code: str | None = None
    lost: set[str] = field(default_factory=set)

    @contextmanager
    def collecting(self) -> Iterator[Self]:
        token = _FINDINGS.set(self)
        try:
            yield self
        finally:
            _FINDINGS.reset(token)


_FINDINGS: ContextVar[Findings | None] = ContextVar("findings", default=None)


@dataclass(frozen=True)
class AtInput:
    """A function `run(rng, x)` with x fixed."""

    run: Callable[..., Any]
    x: Any

    def __call__(self, generator: np.random.Generator) -> Any:
        return self.run(generator, self.x)


@dataclass(frozen=True)
class Program(Experiment):
    """`error` is the function `run`, a sample is a tape, and a run reads about n of its entries.

    Use `Program.of`. `flaw` says why its runs show nothing, and `lost` names what it uses that is
    not recorded.
    """

    role: str = "run"
    work: int = _RUN_COST
    flaw: str = ""
    lost: frozenset[str] = frozenset()
    first: Any = None  # a tape and its error

    @classmethod
    def of(cls, run: Callable[..., Any], rng: np.random.Generator) -> Self:
        """Try a function, and refuse it if a run cannot be replayed."""
        program = cls(run, Sampler("a program"), 0)
        first = DrawTape(Move.draw(rng, PLAIN))
        error = program.run(first)
        work = _RUN_COST + _CALL_COST * first.calls + first.values
        program = replace(program, work=work, first=(first, error))
        program.replay(first, error)
        if not first.calls and not first.lost:
            return replace(
                program,
                flaw="The function draws nothing from rng, so all runs repeat one. If it seeds "
                "itself, draw from rng instead.",
            )
        if first.values > MAX_RECORDED:
            return replace(program, lost=frozenset({f"more than {MAX_RECORDED:,} draws"}))
        tapes = [DrawTape(Move.draw(rng, FRESH)) for _ in range(_PROBES)]
        for tape, error in zip(tapes, [program.run(tape) for tape in tapes], strict=True):
            program.replay(tape, error)
        n = max(sum(tape.used.values()) for tape in tapes)
        return replace(program, n=n, lost=frozenset().union(*(tape.lost for tape in tapes)))

    @property
    def values(self) -> int:
        return self.n

    @property
    def cost(self) -> int:
        return self.work

    @property
    def batch(self) -> int:
        return 1  # so that the clock is read after each run

    def draw(self, trials: int, rng: np.random.Generator) -> Any:
        """Plain trials use NumPy's own samplers."""
        return [DrawTape(Move.draw(rng, PLAIN)) for _ in range(trials)]

    def errors(self, samples: Any, rng: np.random.Generator) -> Array:
        return np.array([self.run(tape) for tape in samples])

    def run(self, tape: DrawTape) -> float:
        """The error of one run."""
        error = self._error(tape)
        if found := _FINDINGS.get():
            found.lost |= tape.lost
            if error > found.radius and not found.code:
                self.replay(tape, error)
                found.code = self.code(tape)
        return error

    def replay(self, tape: DrawTape, error: float) -> None:
        """Refuse a function that gives another error, or draws otherwise, from the same tape."""
        again = DrawTape(*tape.moves)
        second = self._error(again)
        alike = (again.used, again.values) == (tape.used, tape.values)
        if not alike or not math.isclose(error, second, rel_tol=_ROUNDING):
            how = f"gave {error:.9g} and then {second:.9g}" if alike else "drew another amount"
            raise FunctionError(
                f"run did not repeat itself on the same draws (it {how}), so its runs may not be "
                "independent; take all randomness from rng, never from np.random, random or the "
                "clock, and keep no state between calls"
            )

    def code(self, tape: DrawTape) -> str:
        """Python that repeats a run."""
        run, x = (self.error.run, ", x") if isinstance(self.error, AtInput) else (self.error, "")
        plain, name = tape.moves[0].kind == PLAIN, getattr(run, "__name__", "")
        rng = f"np.random.default_rng({tape.seed})" if plain else f'bk.replay("{tape.encode()}")'
        return f"{name if name.isidentifier() else 'run'}({'rng=' * self.takes_rng}{rng}{x})"

    def _error(self, tape: DrawTape) -> float:
        rng = Recorder(tape)
        try:
            run = partial(call, self.role, self.error)
            found = _number(run(rng=rng) if self.takes_rng else run(rng))
        except Endless:
            raise FunctionError(
                f"run does not stop drawing: the limits for one run are {MAX_CALLS:.0e} calls of "
                f"rng and {MAX_VALUES:.0e} numbers; to see it, call {self.code(tape)}"
            ) from None
        except FunctionError as error:
            raise FunctionError(f"{error}; to see it, call {self.code(tape)}") from error.__cause__
        # With NumPy's bits a program can go back to earlier draws, but not to recorded ones.
        return -math.inf if tape.used and "bit_generator" in tape.lost else found


def _number(result: Any) -> float:
    with suppress(InputError):  # None is read as NaN
        if not (error := real_array(result, "the error")).ndim and not math.isnan(error):
            return float(error)
    raise FunctionError(f"run must return its error as one real number, not {quoted(result)}")

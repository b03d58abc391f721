"""A function `run(rng)` as an experiment, and what is noticed while it runs."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ...errors import InputError, quoted
from ...numerics.floats import Array, real_array
from ..calls import FunctionError, call, keywords_of
from ..tail.experiment import MAX_VALUES, Experiment
from ..tail.sampler import Sampler
from .recorder import Recorder
from .tape import FRESH, MAX_CALLS, PLAIN, DrawTape, Endless, Move

MAX_RECORDED = 2**20  # entries that one run reads, which bounds the memory

_PROBES = 4
_ROUNDING = 1e-6  # between a run and its replay, which allows for threads in single precision
_RUN_COST, _CALL_COST = 4000, 50  # in numbers drawn
_CURE = "Draw from rng; inside bk.testing.redirected(rng), np.random and random do so."


class AtInput:
    """A function `run(rng, x)`, or `run(x, rng)`, with x fixed."""

    def __init__(self, run: Callable[..., Any], x: Any) -> None:
        self.run, self.x, self.rng_last = run, x, "rng" in keywords_of(run, "run")[1:]

    def __call__(self, rng: np.random.Generator) -> Any:
        return self.run(self.x, rng=rng) if self.rng_last else self.run(rng, self.x)


class Program(Experiment):
    """`error` is the function `run`, a sample is a tape, and a run reads about n of its entries.

    It is tried at once, and refused if a run cannot be replayed. `flaw` says why its runs show
    nothing. As it runs, `lost` gathers what it uses that is not recorded, and `miss` becomes the
    code of the first run with an error above `radius`.
    """

    def __init__(self, run: Callable[..., Any], rng: np.random.Generator) -> None:
        self.error, self.sampler, self.role, self.name = run, Sampler("a program"), "run", "error"
        self.takes_rng, self.n, self.flaw = "rng" in keywords_of(run, "run"), 0, ""
        self.radius, self.miss, self.lost = math.inf, "", frozenset[str]()
        first = DrawTape(Move.draw(rng, PLAIN))
        self.first = first, self.run(first)
        self.replay(*self.first)
        self.cost = _RUN_COST + _CALL_COST * first.calls + first.values
        self.batch = 1  # so that the clock is read after each run
        if not first.calls and not first.lost:
            self.flaw = f"The function draws nothing from rng, so all runs repeat one. {_CURE}"
        elif first.values > MAX_RECORDED:
            self.lost |= {f"more than {MAX_RECORDED:,} draws"}
        else:
            tapes = [DrawTape(Move.draw(rng, FRESH)) for _ in range(_PROBES)]
            for tape, error in [(tape, self.run(tape)) for tape in tapes]:
                self.replay(tape, error)
            self.n = max(sum(tape.used.values()) for tape in tapes)

    def draw(self, trials: int, rng: np.random.Generator) -> Any:
        """Plain trials use NumPy's own samplers."""
        return [DrawTape(Move.draw(rng, PLAIN)) for _ in range(trials)]

    def errors(self, samples: Any, rng: np.random.Generator) -> Array:
        return np.array([self.run(tape) for tape in samples])

    def run(self, tape: DrawTape) -> float:
        """The error of one run."""
        error = self._error(tape)
        self.lost |= tape.lost
        if error > self.radius and not self.miss:
            self.replay(tape, error)
            self.miss = self.code(tape)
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
                f"independent. {_CURE} Read no clock, and keep no state between calls."
            )

    def code(self, tape: DrawTape) -> str:
        """Python that repeats a run."""
        run, arguments = self.error, "rng={}" if self.takes_rng else "{}"
        if isinstance(run, AtInput):
            arguments = "x, rng={}" if run.rng_last else "{}, x"
            run = run.run
        plain, name = tape.moves[0].kind == PLAIN, getattr(run, "__name__", "")
        rng = f"np.random.default_rng({tape.seed})" if plain else f'bk.replay("{tape.encode()}")'
        return f"{name if name.isidentifier() else 'run'}({arguments.format(rng)})"

    def _error(self, tape: DrawTape) -> float:
        rng = Recorder(tape)
        try:
            run = self.error
            found = _number(call("run", run, rng=rng) if self.takes_rng else call("run", run, rng))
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
    if isinstance(result, float) and not math.isnan(result):  # the usual case, at once
        return float(result)
    with suppress(InputError):  # None is read as NaN
        if not (error := real_array(result, "the error")).ndim and not math.isnan(error):
            return float(error)
    raise FunctionError(f"run must return its error as one real number, not {quoted(result)}")

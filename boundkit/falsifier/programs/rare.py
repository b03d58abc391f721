"""The rare-event methods for programs. A run is costly, so these are frugal."""

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...numerics.floats import Array
from ..tail import splitting
from ..tail.experiment import WeightedErrors
from ..tail.rare import RarePlan
from ..tail.splitting import Level, Particles, Splitting
from .program import Program
from .tape import FRESH, NUDGE, REDRAW, WILD, DrawTape, Move

CHAIN = 4
PILOT = 160
COUNT = 160


class Tapes(Particles):
    """Each particle of a sweep is one step of a short chain, so that no run is wasted."""

    runs = 1

    def start(self, count: int) -> Array:
        self.tapes = [DrawTape(Move.draw(self.rng, FRESH)) for _ in range(count)]
        return np.array([self.experiment.run(tape) for tape in self.tapes])

    def copy(self, parents: Any) -> None:
        self.tapes = [self.tapes[i] for i in parents]

    def sweep(self, level: Level) -> tuple[float, float]:
        count = len(self.tapes)
        chains, accepted = count // CHAIN, np.zeros(2)
        kinds = (REDRAW, level.block / self.experiment.n), (NUDGE, level.step)
        for i in range(count):
            before, turn = i if i < chains else i - chains, i // chains % 2
            proposal = self.tapes[before].moved(Move.draw(self.rng, *kinds[turn]))
            if (error := self.experiment.run(proposal)) > level.threshold:
                self.tapes[i], self.errors[i] = proposal, error
                accepted[turn] += 2 / count
            else:
                self.tapes[i], self.errors[i] = self.tapes[before], self.errors[before]
        self.trials += count
        return accepted[0], accepted[1]


@dataclass(frozen=True)
class WildDraws:
    """Importance sampling in which about one draw of a run is far out."""

    program: Program
    trials: int

    name = "importance sampling"

    def run(self, rng: np.random.Generator, deadline: float = math.inf) -> WeightedErrors | None:
        errors, weights = np.empty((2, self.trials))
        for i in range(self.trials):
            if time.time() > deadline:
                return None
            tape = DrawTape(Move.draw(rng, FRESH), Move.draw(rng, WILD, 1 / (self.program.n + 3)))
            errors[i], weights[i] = self.program.run(tape), tape.weight() / self.trials
        return WeightedErrors(errors, weights, self.trials)


pilot = partial(splitting.pilot, kind=Tapes)


def choose(
    program: Program,
    *,
    radius: float,
    delta: float,
    floor: float,
    only: str | None,
    trials: float,
    deadline: float,
    rng: np.random.Generator,
) -> RarePlan:
    """As `rare.choose` does for samples."""
    wild: Any = WildDraws(program, int(max(1, min(200, trials / 20))))
    if only == "importance":
        return RarePlan(wild, True, 1.0, 0)
    tried = None if only else wild.run(rng, deadline)
    its_tail, spent = (tried.tail(radius), tried.trials) if tried else (0.0, 0)
    if (program.n == 1 and program.lost) or trials / 4 < PILOT:
        return RarePlan(None, False, 1.0, spent)
    found = pilot(
        program,
        radius=radius,
        floor=floor,
        count=PILOT,
        trials=trials / 4,
        deadline=deadline,
        rng=rng,
    )
    split_tail, spent = found.weighted.tail(radius), spent + found.weighted.trials
    if its_tail > split_tail:
        return RarePlan(wild, True, found.depth, spent)
    return RarePlan(
        Splitting(program, found.levels, COUNT, Tapes), split_tail > 0, found.depth, spent
    )

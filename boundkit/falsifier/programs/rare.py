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
from ..tail.splitting import Level, Particles, Pilot, Splitting, next_threshold
from .program import Program
from .tape import FRESH, NUDGE, REDRAW, WILD, DrawTape, Move

CHAINS = 16
CROSSINGS = 16
SURV = 0.25
ACC = 0.35
_LONGEST = 512


@dataclass(frozen=True)
class Stage(Level):
    """`block` is the chance that a REDRAW takes an entry, and `nudges` the share of NUDGE moves."""

    nudges: float = 0.5


class Tapes(Particles):
    """Chains of tapes. Every state that a chain visits is a particle, so no run is wasted."""

    def start(self, count: int) -> Array:
        self.tapes = [DrawTape(Move.draw(self.rng, FRESH)) for _ in range(count)]
        return np.array([self.experiment.run(tape) for tape in self.tapes])

    def copy(self, parents: Any) -> None:
        self.tapes = [self.tapes[i] for i in parents]
        self.chains = len(parents)

    def sweep(self, level: Stage) -> None:
        for _ in range(level.moves):
            self.extend(level)

    def extend(self, level: Stage) -> tuple[Any, Any]:
        """One Metropolis step of each chain. Returns which were nudged, and which accepted."""
        tapes, errors = self.tapes[-self.chains :], self.errors[-self.chains :].copy()
        nudged, accepted = self.rng.random(self.chains) < level.nudges, np.zeros(self.chains, bool)
        for i, nudge in enumerate(nudged):
            kind = (NUDGE, level.step) if nudge else (REDRAW, level.block)
            proposal = tapes[i].moved(Move.draw(self.rng, *kind))
            if (error := self.experiment.run(proposal)) > level.threshold:
                tapes[i], errors[i], accepted[i] = proposal, error, True
        self.weight *= len(self.errors) / (len(self.errors) + self.chains)
        self.tapes, self.errors = self.tapes + tapes, np.append(self.errors, errors)
        self.trials += self.chains
        return nudged, accepted


def pilot(
    program: Program,
    *,
    radius: float,
    floor: float,
    count: int,
    trials: float,
    deadline: float,
    rng: np.random.Generator,
) -> Pilot:
    """Climb, and stay at each level until the chains have crossed the next one often enough."""
    tapes, levels = Tapes(program, count, rng), []
    threshold, sizes, gains = -math.inf, np.ones(2), np.ones((2, 2))
    while tapes.select(threshold, count) and (depth := tapes.weight * count) > floor:
        crossings, following, gains = 0, None, gains / 2
        for moves in range(1, _LONGEST + 1):
            rates = (gains[0] / gains[1]) ** 2
            level = Stage(threshold, *sizes, moves, 0.0)
            nudged, accepted = tapes.extend(level)
            kinds = np.array([~nudged, nudged])
            sizes = np.clip(sizes * np.exp(kinds @ (accepted - ACC) / (count * moves**0.5) * 3), 1e-7, 1)
            paths = tapes.errors.reshape(-1, count)
            ranks = np.sort(tapes.errors).searchsorted(paths[-2:]) / paths.size
            gains += kinds @ abs(ranks[1] - ranks[0]), kinds.sum(axis=1)
            if (following := next_threshold(tapes.errors, SURV)) is not None:
                above = paths > min(following, radius)
                crossings = np.count_nonzero(above[1:] & ~above[:-1])
            if over := tapes.trials + count > trials or time.time() > deadline:
                break
            if crossings >= CROSSINGS:
                break
        levels.append(level)
        if over or following is None or following >= radius:
            break
        threshold = following
    return Pilot(tuple(levels), tapes.weighted(), depth)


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
    if (program.n == 1 and program.lost) or trials / 4 < CHAINS:
        return RarePlan(None, False, 1.0, spent)
    found = pilot(
        program,
        radius=radius,
        floor=floor,
        count=CHAINS,
        trials=trials / 4,
        deadline=deadline,
        rng=rng,
    )
    split_tail, spent = found.weighted.tail(radius), spent + found.weighted.trials
    if its_tail > split_tail:
        return RarePlan(wild, True, found.depth, spent)
    return RarePlan(
        Splitting(program, found.levels, CHAINS, Tapes), split_tail > 0, found.depth, spent
    )

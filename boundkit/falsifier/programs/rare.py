"""The rare-event methods for programs. A run is costly, so they spend as few as they can."""

import math
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...numerics.floats import Array
from ..tail.experiment import WeightedErrors
from ..tail.rare import FAR_BELOW, RarePlan
from ..tail.splitting import Aim, Level, Particles, Pilot, Splitting, next_threshold
from .program import Program
from .tape import FRESH, NUDGE, REDRAW, WILD, DrawTape, Move

CHAINS = 8

_SURVIVORS = 0.25
_ACCEPTANCE = 0.3
_NUDGES = 0.4  # their share of the moves
_LONGEST = 512  # moves of a chain at one level
_MEMORY = 2**27  # entries in all the tapes of one level
_RUNS = 10  # that a budget should allow
_WILD_TRIALS, _TURNS = 256, 64  # in all, and for each entry


@dataclass(frozen=True)
class ChainLevel(Level):
    """`block` is the size of a REDRAW and `step` that of a NUDGE."""

    depth: float = 1  # about the chance of passing the threshold


class Chains(Particles):
    """Every tape that a chain visits is a particle, so that no run is wasted."""

    def start(self, count: int) -> Array:
        self.count, self.tapes = count, [DrawTape(Move.draw(self.rng, FRESH)) for _ in range(count)]
        return np.array([self.experiment.run(tape) for tape in self.tapes])

    def copy(self, parents: Any) -> None:
        self.tapes = [self.tapes[i] for i in parents]

    def sweep(self, level: ChainLevel) -> None:
        for _ in range(level.moves):
            self.extend(level)

    def extend(self, level: ChainLevel) -> tuple[Any, Any]:
        """One Metropolis move of each chain. Returns which were nudged, and which accepted."""
        tapes, errors = self.tapes[-self.count :], self.errors[-self.count :].copy()
        nudged, accepted = self.rng.random(self.count) < _NUDGES, np.zeros(self.count, bool)
        for i, nudge in enumerate(nudged):
            kind, size = (NUDGE, level.step) if nudge else (REDRAW, level.block)
            proposal = tapes[i].moved(Move.draw(self.rng, kind, size))
            if (error := self.experiment.run(proposal)) > level.threshold:
                tapes[i], errors[i], accepted[i] = proposal, error, True
        self.weight *= len(self.errors) / (len(self.errors) + self.count)
        self.tapes, self.errors = self.tapes + tapes, np.append(self.errors, errors)
        self.trials += self.count
        return nudged, accepted


def pilot(program: Program, aim: Aim, rng: np.random.Generator) -> Pilot:
    """Climb, and stay at each level until the chains have often crossed the next one.

    That takes long on a plateau and where the chains mix slowly, and only there.
    """
    radius, count = aim.radius, CHAINS
    chains, levels, going = Chains(program, count, rng), [], True
    sizes, threshold, depth = np.ones(2), -math.inf, 1.0  # a size for each kind of move
    while going and threshold < radius and depth > aim.floor and chains.select(threshold, count):
        depth = chains.weight * count
        for moves in range(1, 2 + min(_LONGEST, _MEMORY // (count * program.n + 1))):
            level = ChainLevel(threshold, sizes[0], sizes[1], moves, depth)
            nudged, accepted = chains.extend(level)
            kinds, paths = np.array([~nudged, nudged]), chains.errors.reshape(-1, count)
            change = 3 * kinds @ (accepted - _ACCEPTANCE) / (count * math.sqrt(moves))
            sizes = np.clip(sizes * np.exp(change), 1e-9, 1)
            following = next_threshold(chains.errors, _SURVIVORS)
            above = paths > (math.inf if following is None else min(following, radius))
            going = chains.trials + count <= aim.trials and time.time() < aim.deadline
            if not going or np.sum(above[1:] > above[:-1]) >= 8 + 1.5 * math.sqrt(moves):
                break
        levels.append(level)
        threshold = math.inf if following is None else following
    return Pilot(tuple(levels), chains.weighted(), depth)


@dataclass(frozen=True)
class WildDraws:
    """Importance sampling in which about one entry that a run reads is far out."""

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


def choose(program: Program, aim: Aim, only: str | None, rng: np.random.Generator) -> RarePlan:
    """Spend up to a third of the trials on pilots. `only` names a method to force it."""
    radius, delta, trials = aim.radius, aim.delta, aim.trials
    if not program.n or trials < 4 * _RUNS * CHAINS:
        return RarePlan(None, False, 1.0, 0)
    turns = int(min(max(_TURNS * program.n, _WILD_TRIALS), trials / (3 * _RUNS)))
    if only == "importance":
        return RarePlan(WildDraws(program, turns), True, 1.0, 0)
    found = pilot(program, replace(aim, trials=0.3 * trials), rng)
    tail, spent = found.weighted.tail(radius), found.weighted.trials
    wild = WildDraws(program, min(turns, _WILD_TRIALS) if tail > delta else turns)
    if not only and (tried := wild.run(rng, aim.deadline)):
        spent += tried.trials
        unseen = found.depth / FAR_BELOW if found.depth < delta else 0
        if tried.tail(radius) > (0.3 * tail or unseen):
            return RarePlan(wild, True, found.depth, spent)
    # With no miss in sight, runs can only show their power, and for that delta is deep enough.
    levels: Any = found.levels
    levels = [level for level in levels if tail or level.depth > delta]
    share = min(1, trials / _RUNS / (CHAINS * (1 + sum(level.moves for level in levels))))
    levels = tuple(replace(level, moves=math.ceil(share * level.moves)) for level in levels)
    return RarePlan(Splitting(program, levels, CHAINS, Chains), tail > 0, found.depth, spent)

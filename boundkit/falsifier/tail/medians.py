"""The tail of a median of independent groups, from the tail of one group.

The median misses on one side when more than half of the groups do, which is a binomial event. A
group misses often, so a few thousand groups can confirm a tail of 1e-9, for any law.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import scipy
from flint import arb
from numpy.typing import NDArray

from ...arithmetic.balls import power
from ...arithmetic.caching import cached_property
from ...arithmetic.e_values import count_limits
from ...arithmetic.floats import Array
from ...errors import InputError
from . import exact
from .experiment import Experiment, Weighted

MAX_GROUPS = 10**5

# For each size of group, the chances of falling above and below the interval.
Chances = Sequence[Sequence[Any]]


def group_mean(samples: Array) -> Array:
    means: Array = samples.mean(axis=1)
    return means


@dataclass(frozen=True)
class Median:
    """The declaration that error = |median of the groups' statistics - centre|.

    Draw i belongs to group i mod `groups`, or the groups are consecutive with the longer ones
    first; the tail is the same. With an even number of groups the median may be anything between
    the middle two, so the tail is only enclosed.
    """

    experiment: Experiment
    groups: int
    centre: float
    statistic: Any = group_mean
    symmetric: bool = True  # whether the statistic ignores the order of a group's draws

    @cached_property
    def parts(self) -> list[tuple[Experiment, int]]:
        """The experiment of one group, and the number of such groups, for each size."""
        size, longer = divmod(self.experiment.n, self.groups)
        one = replace(self.experiment, error=self.statistic, role="the statistic")
        sizes = [(size + 1, longer), (size, self.groups - longer)]
        return [(replace(one, n=n), number) for n, number in sizes if number]

    def deviations(
        self, samples: Array, rng: np.random.Generator, *, blocks: bool = False
    ) -> list[Array]:
        """The statistics less the centre, of shape (trials, groups of that size), for each size."""
        found, first, start = [], 0, 0
        for group, number in self.parts:
            if blocks:
                draws = start + np.arange(number * group.n)
            else:
                draws = first + np.arange(number)[:, None] + self.groups * np.arange(group.n)
            statistics = group.errors(samples[:, draws].reshape(-1, group.n), rng)
            found.append(statistics.reshape(-1, number) - self.centre)
            first, start = first + number, start + number * group.n
        return found

    def check(self, rng: np.random.Generator) -> None:
        """Spot-check the declaration against the error function."""
        if self.experiment.random or self.parts[0][0].random:
            raise InputError("a declared median must take its randomness from the draws, not rng")
        samples = self.experiment.draw(min(32, 2 * self.experiment.batch), rng)
        if atoms := self.experiment.source.atoms:
            # Typical samples lack the rare atoms, and on a constant sample any estimator fits.
            samples[::2] = rng.choice(atoms[0], samples[::2].shape)
        errors = self.experiment.errors(samples.copy(), rng)
        for blocks in (False, True):
            ordered = np.sort(np.hstack(self.deviations(samples, rng, blocks=blocks)), axis=1)
            low, high = ordered[:, (self.groups - 1) // 2], ordered[:, self.groups // 2]
            most, least = np.maximum(-low, high), np.maximum(np.maximum(low, -high), 0)
            rounding = 1e-9 * most + 1e-10 * (abs(self.centre) + np.abs(samples).mean(axis=1))
            if not ((errors > most + rounding) | (errors < least - rounding)).any():
                return
        raise InputError(
            f"the error is not the distance from {self.centre:.6g} to the median of "
            f"{self.groups} groups, interleaved or consecutive, as was declared"
        )

    def _radii(self, radius: float) -> tuple[float, float]:
        """Radii for the lower and upper limit: the error function may round a tie differently."""
        rounding = self.experiment.rounding(radius) + 1e-14 * abs(self.centre)
        return radius + rounding, radius - rounding

    def tally(self, radius: float, samples: Array, rng: np.random.Generator) -> NDArray[np.int64]:
        """The groups that miss, indexed by limit, size and side."""
        deviations = self.deviations(samples, rng)
        return np.array(
            [
                [[np.count_nonzero(each > r), np.count_nonzero(each < -r)] for each in deviations]
                for r in self._radii(radius)
            ]
        )

    def seen(self, trials: int) -> Array:
        """The number of groups of each size in some trials, shaped to divide a tally."""
        return np.array([[float(trials * number)] for _, number in self.parts])

    def estimate(self, tallies: Any, trials: int) -> float:
        """The tail if the groups missed at exactly the observed rates."""
        rates = np.minimum(tallies / self.seen(trials), 1)
        return sum(map(float, self.tail(*rates.tolist()))) / 2

    def limits(self, tallies: Any, trials: int, level: float) -> tuple[arb, arb]:
        """Limits on the tail after simulation. Each is ever wrong with chance at most `level`."""
        share = level / (2 * len(self.parts))
        lower, upper = (
            [
                [count_limits(int(misses), trials * number, share)[end] for misses in sides]
                for sides, (_, number) in zip(tallies[end], self.parts, strict=True)
            ]
            for end in (0, 1)
        )
        return self.tail(lower, upper)

    def outcomes(self, delta: Fraction, **options: Any) -> list[exact.Outcomes] | None:
        """The exact law of a group's statistic, for each size, if they can be listed."""
        found = [exact.outcomes(one, delta=delta / self.groups, **options) for one, _ in self.parts]
        return None if None in found else [each for each in found if each]

    def exact_limits(self, found: list[exact.Outcomes], radius: float) -> tuple[arb, arb]:
        """An enclosure of the tail, at the working precision."""
        wide, narrow = self._radii(radius)
        lower, upper = [], []
        for each in found:
            sides, rest = (each.errors - self.centre, self.centre - each.errors), each.left_out()
            lower.append([each.mass(side > wide).lower().max(0) for side in sides])
            upper.append([(each.mass(side > narrow) + rest).upper().min(1) for side in sides])
        return self.tail(lower, upper)

    def group_chance(self, delta: float) -> float:
        """How often a group must miss on one side for the median to do so with chance delta."""
        needed = self.groups // 2 + 1
        return float(scipy.special.betaincinv(needed, self.groups - needed + 1, delta))

    def quantile(self, groups: Sequence[Weighted], delta: float, *, caution: float = 0) -> float:
        """Roughly the error that the median reaches with chance delta, from a group's law."""
        chance = self.group_chance(delta)
        return min(
            max(
                replace(one, errors=side).quantile(chance, caution=caution)
                for side in (one.errors - self.centre, self.centre - one.errors)
            )
            for one in groups
        )

    def tail(self, lower: Chances, upper: Chances) -> tuple[arb, arb]:
        """Limits on the median's tail, from limits on each group's chances."""
        numbers = [number for _, number in self.parts]

        def either_side(chances: Chances, needed: int) -> arb:
            return sum(_at_least(needed, numbers, side) for side in zip(*chances, strict=True))

        surely, possibly = self.groups // 2 + 1, (self.groups + 1) // 2
        low, high = either_side(lower, surely).lower(), either_side(upper, possibly).upper()
        return low.max(0).min(1), high.min(1)  # below a radius of 0, the two sides overlap


def _binomial(n: int, p: arb) -> list[arb]:
    choose, terms = arb(1), []
    for k in range(n + 1):
        terms.append(choose * power(p, k) * power(1 - p, n - k))
        choose = choose * (n - k) / (k + 1)
    return terms


def _at_least(needed: int, numbers: Sequence[int], chances: Sequence[Any]) -> arb:
    """The chance that one binomial count, or the sum of two, reaches `needed`."""
    first, *others = (_binomial(n, arb(p)) for n, p in zip(numbers, chances, strict=True))
    second = others[0] if others else [arb(1)]
    tails = [arb(0)]  # tails[j] is the chance of the j highest values of the second count
    for term in reversed(second):
        tails.append(tails[-1] + term)
    reaching = (min(max(len(second) - (needed - k), 0), len(second)) for k in range(len(first)))
    return sum((term * tails[j] for term, j in zip(first, reaching, strict=True)), arb(0))

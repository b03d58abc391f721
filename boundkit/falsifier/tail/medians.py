"""The tail of a median of independent groups, from the tail of one group.

The median misses on one side when more than half of the groups do, which is a binomial event. A
group misses often, so a few thousand groups can confirm a tail of 1e-9, for any law.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from ...errors import InputError
from ...numerics.binomial import binomial_sum_tail, float_level
from ...numerics.caching import cached_property
from ...numerics.e_values import count_limits
from ...numerics.floats import Array
from ...precision import workprec
from ...verdicts import Status
from . import exact
from .experiment import Counts, Experiment, WeightedErrors
from .verdict import BITS, Conclusion, enclosed, estimated, status_between

MAX_GROUPS = 10**5
_LONGER = [4**k for k in range(12)]  # the multiples of a budget that an undecided test may suggest

# For each size of group, the chances of falling above and below the interval.
Chances = Sequence[Sequence[arb | float]]


def group_mean(samples: Array) -> Array:
    return np.asarray(samples.mean(axis=1))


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
    statistic: Callable[..., Any]
    symmetric: bool  # whether the statistic ignores the order of a group's draws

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
        if atoms := self.experiment.sampler.atoms:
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

    def tally(self, radius: float, samples: Array, rng: np.random.Generator) -> Counts:
        """The groups that miss, indexed by limit, size and side."""
        deviations = self.deviations(samples, rng)
        return np.array(
            [
                [[np.count_nonzero(each > r), np.count_nonzero(each < -r)] for each in deviations]
                for r in self._radii(radius)
            ]
        )

    def outcomes(
        self,
        delta: Fraction,
        rng: np.random.Generator,
        deadline: float,
        values: float = exact.MAX_VALUES,
    ) -> list[exact.Outcomes] | None:
        """The exact law of a group's statistic, for each size, if they can be listed."""
        found = [
            exact.outcomes(one, delta / self.groups, rng, deadline, values) for one, _ in self.parts
        ]
        return None if None in found else [each for each in found if each]

    def summed(self, found: list[exact.Outcomes], radius: float, delta: Fraction) -> Conclusion:
        """The conclusion from the exact law of each size of group."""
        wide, narrow = self._radii(radius)
        lower, upper = [], []
        with exact.precision(found, delta):
            for each in found:
                sides = each.errors - self.centre, self.centre - each.errors
                rest = each.left_out()
                lower.append([each.mass(side > wide).lower().max(0) for side in sides])
                upper.append([(each.mass(side > narrow) + rest).upper().min(1) for side in sides])
            result = enclosed(*self.tail(lower, upper), delta, "an exact sum and the binomial law")
        if result.status != Status.UNDECIDED:
            return result
        reason = "The groups' law does not fix which side of the radius the median falls."
        return replace(result, reason=reason)

    def group_chance(self, delta: float) -> float:
        """How often a group must miss on one side for the median to do so with chance delta."""
        return float(float_level(self.groups // 2 + 1, self.groups, delta))

    def quantile(
        self, groups: Sequence[WeightedErrors], delta: float, *, caution: float = 0
    ) -> float:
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

        def reaching(needed: int, side: Sequence[arb | float]) -> arb:
            # With a single size of group, the other count is empty.
            counts = [(m, arb(p)) for (_, m), p in zip(self.parts, side, strict=True)]
            other = counts[0] if len(counts) > 1 else (0, arb(0))
            return binomial_sum_tail(needed, *counts[-1], *other)

        def either_side(chances: Chances, needed: int) -> arb:
            above, below = zip(*chances, strict=True)
            return reaching(needed, above) + reaching(needed, below)

        surely, possibly = self.groups // 2 + 1, (self.groups + 1) // 2
        low, high = either_side(lower, surely).lower(), either_side(upper, possibly).upper()
        return low.max(0).min(1), high.min(1)  # below a radius of 0, the two sides overlap


@dataclass
class GroupMissCount:
    """The running sum of `Median.tally`, and the test that it gives."""

    median: Median
    delta: Fraction
    level: float
    tallies: Counts = field(default_factory=lambda: np.array(0))
    trials: int = 0

    def add(self, tallies: Counts, trials: int) -> None:
        self.tallies, self.trials = self.tallies + tallies, self.trials + trials

    def limits(self, times: int = 1) -> tuple[arb, arb]:
        """Limits on the tail now, or after `times` as many trials with the same rates."""
        share, trials = self.level / (2 * len(self.median.parts)), times * self.trials
        lower, upper = (
            [
                [count_limits(times * int(misses), trials * number, share)[end] for misses in sides]
                for sides, (_, number) in zip(self.tallies[end], self.median.parts, strict=True)
            ]
            for end in (0, 1)
        )
        return self.median.tail(lower, upper)

    def status(self, times: int = 1) -> Status:
        with workprec(BITS):
            return status_between(*self.limits(times), self.delta)

    def settled(self) -> bool:
        return self.trials > 0 and self.status() != Status.UNDECIDED

    def _tail_at(self, rates: Array) -> float:
        return sum(map(float, self.median.tail(*np.minimum(rates, 1).tolist()))) / 2

    def conclusion(self) -> Conclusion:
        seen = np.array([[float(self.trials * number)] for _, number in self.median.parts])
        rates = self.tallies / seen
        tail = self._tail_at(rates)
        spread = abs(self._tail_at(rates + np.sqrt(rates * (1 - rates) / seen)) - tail)
        method = "simulation of the groups and the binomial law"
        found = estimated(self.status(), tail, spread, *self.limits(), method)
        times = next((k for k in _LONGER if self.status(k) != Status.UNDECIDED), math.inf)
        return found.needing(math.log10(self.trials * times), "trials would settle it")

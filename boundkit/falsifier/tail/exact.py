"""Exact tails for a law with few atoms and a statistic that ignores the order of its draws.

Such a statistic depends only on how often each atom occurs, so its tail is a multinomial sum.
Counts too unlikely to matter are left out, and their mass, 1 less the rest, is accounted for.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from ...numerics.balls import as_fmpq, as_fraction, ball
from ...numerics.binomial import log_masses
from ...numerics.floats import Array, log_of
from ...precision import workprec
from ...verdicts import Status
from ..calls import asymmetric
from .experiment import Counts, Experiment, WeightedErrors
from .verdict import BITS, TIED, Conclusion, enclosed

MAX_VALUES = 3 * 10**8  # passed to the statistic, in all
_MAX_COUNTS = 10**6  # rows times atoms
_MAX_RATIONAL_SIZE = 10**6  # rows times n, for settling a tie in fractions
_FEW_ROWS = 2000  # so many are listed in full, however unlikely
_NEGLIGIBLE = 40  # nats below delta
_NEGLIGIBLE_IF_SLOW = 12  # where each row takes a call of its own
_SLOW_ROWS = 10  # for each trial that the same budget would allow, as no method needs fewer calls
_SHUFFLES = 3

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Outcomes:
    """The statistic and the log-probability for each row of `counts`, one column per atom."""

    experiment: Experiment
    atoms: Array
    masses: tuple[Fraction, ...]
    counts: Counts
    log_probabilities: Array
    errors: Array

    @property
    def complete(self) -> bool:
        atoms = len(self.masses)
        return len(self.counts) == math.comb(self.experiment.n + atoms - 1, atoms - 1)

    def weighted(self) -> WeightedErrors:
        return WeightedErrors(self.errors, np.exp(self.log_probabilities), len(self.errors))

    def mass(self, chosen: Mask) -> arb:
        """The probability of some rows, at the working precision."""
        return arb(self._sum(chosen, ball, arb.fac_ui))

    def left_out(self) -> arb:
        """The probability of the counts that are not listed."""
        return arb(0) if self.complete else 1 - self.mass(np.ones(len(self.counts), dtype=bool))

    def rational_mass(self, chosen: Mask) -> Fraction | None:
        """`mass` as a fraction, if that is cheap."""
        if chosen.sum() * self.experiment.n > _MAX_RATIONAL_SIZE:
            return None
        return as_fraction(self._sum(chosen, as_fmpq, math.factorial))

    def _sum(
        self, chosen: Mask, number: Callable[[Fraction], Any], factorial: Callable[[int], Any]
    ) -> Any:
        rows = self.counts[chosen]
        terms = [
            {k: number(mass) ** k / factorial(k) for k in np.unique(column).tolist()}
            for mass, column in zip(self.masses, rows.T, strict=True)
        ]
        products = (math.prod(map(dict.__getitem__, terms, row)) for row in rows.tolist())
        return sum(products, number(Fraction(0))) * factorial(self.experiment.n)

    def misses(self, radius: float, rng: np.random.Generator) -> tuple[Mask, Mask]:
        """The rows that surely, and that possibly, exceed the radius.

        They differ where rounding, which also depends on the order, decides a tie.
        """
        clear = radius + self.experiment.rounding(radius)
        surely, possibly = self.errors > clear, self.errors > radius
        tied = np.flatnonzero(np.abs(self.errors - radius) <= self._rounding(radius))
        for _ in range(4 * _SHUFFLES if len(tied) else 0):
            again = _evaluate(self.experiment, self.atoms, self.counts[tied], rng, shuffle=True)
            surely[tied] &= again > clear
            possibly[tied] |= again > radius
        return surely, possibly

    def _rounding(self, size: float) -> float:
        """A generous guess at how far the order of the draws can move an error of this size."""
        return 1e-9 * abs(size) + 1e-12 * float(np.abs(self.atoms).max())

    def check_symmetry(self, rng: np.random.Generator) -> None:
        """Spot-check the declaration on the likeliest rows and on some others."""
        each = min(16, 2 * self.experiment.batch)
        likeliest = np.argsort(-self.log_probabilities)[:each]
        rows = np.union1d(likeliest, rng.integers(len(self.counts), size=each))
        listed = self.errors[rows]
        rounding = self._rounding(np.abs(listed[np.isfinite(listed)]).max(initial=0))
        for _ in range(_SHUFFLES):
            again = _evaluate(self.experiment, self.atoms, self.counts[rows], rng, shuffle=True)
            if not np.allclose(again, listed, rtol=1e-6, atol=rounding):
                raise asymmetric(self.experiment.role)


def outcomes(
    experiment: Experiment,
    delta: Fraction,
    rng: np.random.Generator,
    deadline: float,
    values: float = MAX_VALUES,
) -> Outcomes | None:
    """Evaluate the statistic on every count that matters, or return None if there are too many."""
    if experiment.sampler.atoms is None or experiment.random:
        return None
    atoms, masses = experiment.sampler.atoms
    most = min(values / experiment.values, _MAX_COUNTS / len(masses))
    # The number of all counts, or else a large number below it.
    rows = math.comb(experiment.n + len(masses) - 1, min(experiment.n, len(masses) - 1, 20))
    cutoff = log_of(delta) - _NEGLIGIBLE
    if not experiment.batched:
        most = min(most, _SLOW_ROWS * values / experiment.cost)
        cutoff = log_of(delta) - _NEGLIGIBLE_IF_SLOW
    if rows <= min(most, _FEW_ROWS if experiment.batched else _FEW_ROWS / 100):
        cutoff = -math.inf
    listed = _likely_counts(masses, experiment.n, cutoff, most)
    if listed is None:
        return None
    counts, log_probabilities = listed
    errors = _evaluate(experiment, atoms, counts, rng, deadline=deadline)
    if len(errors) < len(counts):
        return None
    found = Outcomes(experiment, atoms, masses, counts, log_probabilities, errors)
    found.check_symmetry(rng)
    return found


def summed(found: Outcomes, radius: float, delta: Fraction, rng: np.random.Generator) -> Conclusion:
    """The conclusion of an exact sum over the counts of each atom."""
    surely, possibly = found.misses(radius, rng)
    with precision([found], delta):
        lower = found.mass(surely)
        upper = lower + found.mass(possibly & ~surely) + found.left_out()
        conclusion = enclosed(lower, upper, delta, "an exact sum")
    if conclusion.status != Status.UNDECIDED:
        return conclusion
    if (possibly & ~surely).any():
        return replace(conclusion, reason=TIED)
    # Balls cannot show that a tail equals delta. The rows left out can only add to it.
    met = found.rational_mass(~surely)
    if met is not None and 1 - met <= delta:
        return replace(conclusion, status=Status.CONFIRMED)
    if met is not None and found.complete:
        return replace(conclusion, status=Status.REJECTED)
    return replace(
        conclusion, reason="The tail equals delta to more digits than can be told apart."
    )


def precision(found: Sequence[Outcomes], delta: Fraction) -> AbstractContextManager[object]:
    """A context with enough bits to resolve what was left out, which is 1 less a sum."""
    cancelled = 0 if all(each.complete for each in found) else int(-log_of(delta) / math.log(2))
    return workprec(cancelled + 2 * BITS)


def _likely_counts(
    masses: tuple[Fraction, ...], n: int, cutoff: float, most: float
) -> tuple[Counts, Array] | None:
    """Grow the counts one atom at a time: given those before it, each is binomial."""
    counts, logs, rest = np.zeros((1, 0), dtype=np.int64), np.zeros(1), Fraction(1)
    for mass in masses[:-1]:
        # By Hoeffding's inequality, counts farther than this from their mean are negligible.
        reach, mean = min(math.sqrt(-cutoff * n / 2), n), n * float(mass)
        window = np.arange(max(0, int(mean - reach)), min(n, int(mean + reach) + 1) + 1)
        window = window[log_masses(window, n, mass) >= cutoff]
        if len(window) * len(counts) > 8 * most:
            return None
        left = n - counts.sum(axis=1)
        row, column = np.nonzero(window <= left[:, None])
        logs = logs[row] + log_masses(window[column], left[row], mass / rest)
        kept = logs >= cutoff
        counts, logs = np.column_stack([counts[row[kept]], window[column[kept]]]), logs[kept]
        rest -= mass
        if len(counts) > most:
            return None
    return (np.column_stack([counts, n - counts.sum(axis=1)]), logs) if most >= 1 else None


def _evaluate(
    experiment: Experiment,
    atoms: Array,
    counts: Counts,
    rng: np.random.Generator,
    *,
    shuffle: bool = False,
    deadline: float = math.inf,
) -> Array:
    """The statistic on one sample per row of counts, for as many rows as the time allows."""
    errors, start = [np.empty(0)], 0
    for size in experiment.batches(len(counts), deadline):
        rows = counts[start : start + size]
        flat = np.repeat(np.tile(np.arange(len(atoms)), len(rows)), rows.ravel())
        which = flat.reshape(len(rows), experiment.n)
        samples = atoms[rng.permuted(which, axis=1) if shuffle else which]
        errors.append(experiment.errors(samples, rng))
        start += size
    return np.concatenate(errors)

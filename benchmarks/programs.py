"""Randomised programs as an engineer would write them, each with its exact tail.

A bug is planted by making a program smaller than its promise needs. `tail` never runs the program.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Promise:
    """`tail` is P(run(rng) > radius)."""

    run: Callable
    radius: float
    tail: float


def projection(rows, radius, d=50):
    """The distortion of a squared length under a Gaussian projection is a chi-square variable."""
    x = np.linspace(1, 2, d)

    def run(rng):
        y = rng.normal(size=(rows, d)) @ x / math.sqrt(rows)
        return abs(y @ y / (x @ x) - 1)

    law = stats.chi2(rows, scale=1 / rows)
    return Promise(run, radius, law.sf(1 + radius) + law.cdf(1 - radius))


def hutchinson(probes, radius, d=20):
    """The trace of I + 11', from random signs. A probe gives d + (the sum of its signs)^2."""
    matrix = np.eye(d) + 1

    def run(rng):
        z = rng.choice([-1, 1], size=(probes, d))
        estimate = np.mean(np.sum(z @ matrix * z, axis=1))
        return abs(estimate / np.trace(matrix) - 1)

    heads = np.arange(d + 1)
    squares = _power(np.bincount((2 * heads - d) ** 2, stats.binom.pmf(heads, d, 0.5)), probes)
    errors = abs((d + np.arange(len(squares)) / probes) / (2 * d) - 1)
    return Promise(run, radius, squares[errors > radius].sum())


def count_min(depth, radius, width=32, items=200, heaviest=100):
    """The overcount of one item. In each row it is the weight of those that share its bucket."""
    counts = 1 + heaviest // np.arange(1, items + 1)

    def run(rng):
        buckets = rng.integers(width, size=(depth, items))
        table = [np.bincount(row, counts, width) for row in buckets]
        estimate = min(table[i][buckets[i, -1]] for i in range(depth))
        return estimate - counts[-1]

    row = np.ones(1)
    for count in counts[:-1]:
        row = np.convolve(row, np.bincount([0, count], [1 - 1 / width, 1 / width]))
    return Promise(run, radius, row[np.arange(len(row)) > radius].sum() ** depth)


def reservoir(size, radius, n=500):
    """The error in rank of the median of a reservoir, whose size is odd, by Algorithm R."""
    stream = np.random.default_rng(1).permutation(n).tolist()

    def run(rng):
        kept = stream[:size]
        for i in range(size, n):
            j = rng.integers(i + 1)
            if j < size:
                kept[j] = stream[i]
        return abs(sorted(kept)[size // 2] / n - 0.5)

    half, ranks = size // 2, range(n)
    ways = (
        math.comb(r, half) * math.comb(n - 1 - r, half) for r in ranks if abs(r / n - 0.5) > radius
    )
    return Promise(run, radius, sum(ways) / math.comb(n, size))


def rejection_loop(terms, radius):
    """A sum of squares of half-normal draws, made by rejection. It is a chi-square variable."""

    def run(rng):
        total = 0
        for _ in range(terms):
            while (x := rng.normal()) < 0:
                pass
            total += x * x
        return total

    return Promise(run, radius, stats.chi2.sf(radius, terms))


def compound(rate, radius):
    """A Poisson number of exponential claims."""

    def run(rng):
        return rng.exponential(size=rng.poisson(rate)).sum()

    counts = np.arange(1, 20 * rate + 100)
    return Promise(run, radius, stats.poisson.pmf(counts, rate) @ stats.gamma.sf(radius, counts))


def waiting(chance, radius):
    """The error is the number of draws, so a move that favours some lengths shows at once."""

    def run(rng):
        tries = 1
        while rng.uniform() >= chance:
            tries += 1
        return tries

    return Promise(run, radius, (1 - chance) ** math.floor(radius))


def rare_branch(chance):
    """Nothing in an ordinary run hints at the miss."""

    def run(rng):
        return rng.random(20).mean() + (rng.random() < chance)

    return Promise(run, 1, chance)


def _power(pmf, times):
    """The law of a sum, by direct convolution, which keeps the far tail's digits."""
    total = np.ones(1)
    for _ in range(times):
        total = np.convolve(total, pmf)
    return total

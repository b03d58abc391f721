"""The random walks of the theorem `law-mixing`: a search in doubles, and their sums in balls.

For a height H and a rim R, each coordinate takes the walk whose E exp(nK(V)) is least.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq_poly

from ...laws.cumulants.cumulant import Coordinate
from ...numerics.balls import as_fmpq, ball
from ...numerics.floats import Array, log_of
from ...numerics.search import crossing, minimum

# The cumulant functions of the coordinates that vary, by falling size, and how many have each.
Groups = Sequence[tuple[Coordinate, int]]

# Each length is tried with p = 1, and with the p at which the two limits on the height agree.
_LENGTHS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64] * 2)
_SIGNS = np.arange(len(_LENGTHS)) >= len(_LENGTHS) // 2
_STAND_INS = 24  # so many groups choose the height for all


class RandomWalk(NamedTuple):
    """m steps, each of which is ±x/R with probability p."""

    m: int
    p: float
    x: float


@cache
def _layout() -> tuple[Any, ...]:
    """A node is a walk with a distance j from 0. A path is a node with a number k of moves."""
    paths = [
        (i, j, k, math.comb(m, k) * math.comb(k, (k - j) // 2) * (2 if j else 1) / 2**k)
        for i, m in enumerate(_LENGTHS.tolist())
        for j in range(m + 1)
        for k in range(j, m + 1, 2)
        if k == m or not _SIGNS[i]
    ]
    walk, distance, moves, ways = map(np.array, zip(*paths, strict=True))
    nodes = np.flatnonzero(np.diff(walk, prepend=-1) | np.diff(distance, prepend=-1))
    starts = np.flatnonzero(np.diff(walk[nodes], prepend=-1))
    return walk, moves, np.log(ways), nodes, distance[nodes], starts


def _log_sinhc(y: Array) -> Array:
    return np.where(y < 1e-3, y * y / 6, y + np.log(-np.expm1(-2 * y) / (2 * y)))


def _shapes(height: float) -> tuple[Array, Array]:
    """The p and the x of each walk."""
    h = height / _LENGTHS
    # The limits agree where (sinh y / y)² = (exp h - 1)/h, for y = x/2.
    goal = (h / 2 + _log_sinhc(h / 2)) / 2
    y = np.sqrt(6 * goal) + goal
    for _ in range(5):
        y -= (_log_sinhc(y) - goal) / (1 / np.tanh(y) - 1 / y)
    arccosh = h + np.log1p(np.sqrt(-np.expm1(-2 * h)))
    return np.where(_SIGNS, 1.0, h / (2 * y * y)), np.where(_SIGNS, arccosh, 2 * y)


def best(groups: Groups, n: float, ell: float) -> dict[str, Any]:
    """The rim, and a walk for each group, that make the radius about least at δ = exp(-ell)."""
    walk, moves, log_ways, nodes, distance, starts = _layout()
    unit = max(abs(factor) * k.unit for each, _ in groups for k, factor, _ in each.terms)
    trace = sum(each.variance * number for each, number in groups) / unit**2
    log_n = math.log(n)
    place = np.logaddexp((log_n + log_of(trace) + math.log1p(ell)) / 2, math.log1p(ell))

    def solve(chosen: Groups, s: float) -> tuple[float, list[RandomWalk]]:
        """The logarithm of the rim at which log N is (1 + ell)·exp(s), and the walks there."""
        nonlocal place
        allowed = (1 + ell) * math.exp(s)
        p, x = _shapes(ell + allowed)
        rests = (_LENGTHS[walk] - moves) * np.log1p(-p * ~_SIGNS)[walk]
        weights = np.logaddexp.reduceat(log_ways + moves * np.log(p)[walk] + rests, nodes)
        tilts, numbers = x[walk[nodes]] * distance, [number for _, number in chosen]

        @cache
        def costs(log_rim: float) -> Array:
            at = tilts * math.exp(-log_rim)
            up, down = np.stack([each.rough(at, unit, log_n) for each, _ in chosen], axis=1)
            terms = weights + np.logaddexp(up, down) - math.log(2)
            # Of two walks that cost alike, the shorter is quicker to certify.
            return np.asarray(np.logaddexp.reduceat(terms, starts, axis=1) * (1 + 1e-6 * _LENGTHS))

        def room(log_rim: float) -> float:
            return -math.log(min(max(costs(log_rim).min(axis=1) @ numbers / allowed, 1e-9), 1e9))

        # Stay on the far side of the crossing, which may be a pole.
        stride, within = (0.1, 1e-10) if len(chosen) <= _STAND_INS else (0.02, 1e-4)
        place = crossing(room, place, -600, 600, stride=stride, within=within)
        place += 2 * within * (room(place) < -10 * within)
        picks = costs(place).argmin(axis=1)
        return place, [RandomWalk(int(_LENGTHS[i]), float(p[i]), float(x[i])) for i in picks]

    few = groups
    if len(groups) > _STAND_INS:  # they are sorted by size
        cuts = np.unique(np.geomspace(1, len(groups) + 1, _STAND_INS).round().astype(int) - 1)
        few = [(groups[(a + b) // 2][0], sum(k for _, k in groups[a:b])) for a, b in pairwise(cuts)]
    found = cache(lambda s: solve(few, s))
    start = (log_of(trace * unit**2 / groups[0][0].variance) - math.log1p(ell)) / 2
    s, _ = minimum(lambda s: found(s)[0], min(round(start), 8), -12, 20, within=3e-3)
    log_rim, walks = found(s) if few is groups else solve(groups, s)
    return {"rim": (arb(log_rim).exp() * ball(unit)).mid(), "walks": walks}


def arguments(groups: Groups, n: int | arb, rim: arb, walks: list[RandomWalk]) -> dict[str, Any]:
    """The theorem's arguments for these walks, each rounded to its safe side."""
    laws, height, log_mean = {}, arb.pos_inf(), arb(0)
    for m, p, x in set(walks):
        step, chance = (x / rim).mid(), as_fmpq(p)
        masses = (fmpq_poly([chance / 2, 1 - chance, chance / 2]) ** m).coeffs()
        spots = ((j - m, mass) for j, mass in enumerate(masses) if mass and j != m)
        laws[m, p, x] = [(step * j, arb(mass)) for j, mass in spots]
        half = step * rim / 2
        each = (2 * p * half * half).min((2 * p * half.sinh() ** 2).log1p())
        height = min(height, (m * each).lower())
    for (law, number), walk in zip(groups, walks, strict=True):
        excess = sum((mass * (n * law.at(v)).expm1() for v, mass in laws[walk]), arb(0))
        log_mean += number * excess.log1p()
    return {"rim": rim, "height": height, "log_mean": log_mean.upper(), "n": n}

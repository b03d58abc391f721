"""Roots and minima in doubles, by SciPy. They steer a computation, and certify nothing."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import scipy  # its subpackages load on first use
from numpy.typing import NDArray

Function = Callable[[float], float]


def logistic(p: float) -> tuple[float, float]:
    """The t in (0, 1) with log(t/(1 - t)) = p, and 1 - t, each to full precision."""
    small = math.exp(-abs(p))
    larger, smaller = 1 / (1 + small), small / (1 + small)
    return (larger, smaller) if p > 0 else (smaller, larger)


def crossing(
    rising: Function,
    start: float,
    low: float,
    high: float,
    *,
    stride: float = 1.0,
    within: float = 1e-15,
) -> float:
    """Where a rising function crosses 0 in [low, high], or else the nearer of those ends.

    The first step from `start` has the length `stride`.

    >>> round(crossing(lambda x: x**3 - 2, 0, -math.inf, math.inf), 9)
    1.25992105
    """
    f, near = cache(rising), min(max(start, low), high)
    far, step = near, -stride if f(near) > 0 else stride
    while f(far) * step < 0:
        if far == (low if step < 0 else high):
            return far
        near, far, step = far, min(max(far + step, low), high), 3 * step
    if near == far or not f(far) * step > 0:
        return far
    return scipy.optimize.brentq(f, near, far, xtol=within, disp=False)


def minimum(
    function: Function, start: float, low: float, high: float, *, within: float = 2e-5
) -> tuple[float, float]:
    """The point in [low, high] where a unimodal function is least, and its value there.

    >>> [round(x, 3) for x in minimum(lambda x: math.exp(x) - 2 * x, 9, -20, 20)]
    [0.693, 0.614]
    """
    f, start = cache(function), min(max(start, low), high - 0.5)
    behind, here = sorted((start, start + 0.5), key=f, reverse=True)
    while f(ahead := min(max(3 * here - 2 * behind, low), high)) < f(here):
        behind, here = here, ahead
    if f(here) < f(behind) and f(here) < f(ahead):
        # Brent's tolerance is relative, so measure from an origin that lies well outside.
        origin = math.floor(here - 4 * abs(ahead - behind)) - 1
        found = scipy.optimize.brent(
            lambda x: f(float(x) + origin),
            brack=(behind - origin, here - origin, ahead - origin),
            tol=within / (here - origin),
        )
        here = float(found) + origin
    return here, f(here)


def minimum_in_cube(
    function: Callable[[list[float]], float],
    start: Sequence[float],
    evaluations: int,
    *,
    stride: float = 0.2,
) -> tuple[list[float], float]:
    """The lowest point found in the unit cube, and its value, in at most `evaluations` calls.

    Nelder and Mead's method only compares values, so the function may be noisy, jump, or be
    infinite. The first steps from `start` have the length `stride`, at most 1/2, along each axis.

    >>> point, _ = minimum_in_cube(lambda x: abs(x[0] - 0.3) + x[1], [0.9, 0.5], 200)
    >>> [round(x, 2) for x in point]
    [0.3, 0.0]
    """
    best = list(start), math.inf

    def tracked(x: NDArray[np.float64], /) -> float:
        # SciPy forgets the last point if the budget ends in the middle of a step.
        nonlocal best
        value = function(point := x.tolist())
        if value < best[1]:
            best = point, value
        return value

    x = np.array(start, dtype=float)
    simplex = np.vstack([x, x + np.diag(np.where(x < 0.5, stride, -stride))])
    with np.errstate(invalid="ignore"):  # SciPy subtracts values, which may both be infinite
        scipy.optimize.minimize(
            tracked,
            x,
            method="Nelder-Mead",
            bounds=[(0, 1)] * len(x),
            options={"maxfev": evaluations, "initial_simplex": simplex},
        )
    return best

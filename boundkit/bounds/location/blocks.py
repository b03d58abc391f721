"""How many blocks the vector means use, and the radius of the geometric median of means."""

import math
from fractions import Fraction

import numpy as np

from ...errors import InputError
from ...numerics.binomial import rough_logit, safe_level
from ...numerics.floats import log_of
from ...numerics.inputs import Number, count, probability
from ...value import DEFAULT_DIGITS, Value

GEOMETRIC_RATE = Fraction(7, 2)
# The solver's answer has a subgradient of at most this norm.
SOLVER_GAP = 0.001
MAX_BLOCKS = 30_000


def block_count(n: int, delta: Number | None, groups: Number | None, *, rate: Fraction) -> int:
    """`groups` if it is given, and otherwise rate * log(1/delta), rounded up and at most n."""
    if groups is not None:
        k = count(groups, "groups")
        if k > n:
            raise InputError(f"{k} groups need at least {k} samples, but there are {n}")
    elif delta is None:
        raise InputError("give delta, or the number of groups")
    else:
        k = min(max(math.ceil(-rate * log_of(probability(delta))), 1), n)
    if k > MAX_BLOCKS:
        raise InputError(f"{k} groups are past the limit of {MAX_BLOCKS}; use a larger delta")
    return k


def geometric_median_radius(
    cov_trace: Number,
    *,
    n: Number,
    delta: Number,
    groups: Number | None = None,
    digits: int = DEFAULT_DIGITS,
) -> Value:
    """The Euclidean radius of `geometric_median_of_means`, for any law with Tr Sigma <= cov_trace.

    >>> geometric_median_radius(20, n=10**6, delta=1e-6, digits=4)
    0.1128
    """
    # SymPy is slow to import, and estimating needs none.
    from ...theorems.location.radii import GEOMETRIC_MEDIAN

    n, delta = count(n), probability(delta)
    k = block_count(n, delta, groups, rate=GEOMETRIC_RATE)
    # Any number of stray blocks below k/2 is valid, so a coarse choice loses nothing but width.
    choices = np.unique(np.linspace(0, (k - 1) // 2, 33).round())
    logits = rough_logit(choices + 1, np.array(float(k)), np.array(log_of(delta)))
    log_squares = np.log((k - choices) ** 2 / (k - 2 * choices)) + np.logaddexp(0, -logits)
    bad = int(choices[log_squares.argmin()])
    stray = safe_level(bad + 1, k, delta)
    return GEOMETRIC_MEDIAN.value(
        cov_trace=cov_trace, blocks=k, bad=bad, stray=stray, size=n // k, gap=SOLVER_GAP,
        digits=digits,
    )  # fmt: skip

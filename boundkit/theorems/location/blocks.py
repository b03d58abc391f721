"""How many blocks the vector means use, and the radius of the geometric median of means."""

import math
from fractions import Fraction

import numpy as np
import scipy
from flint import arb, ctx

from ...arithmetic.balls import ball, fraction
from ...arithmetic.floats import log_of
from ...arithmetic.inputs import Number, count, probability
from ...errors import AccuracyError, InputError
from ...value import DEFAULT_DIGITS, Value

GEOMETRIC_RATE = Fraction(7, 2)
# The solver's answer has a subgradient of at most this norm.
SOLVER_GAP = 0.001
MAX_BLOCKS = 30_000


def block_count(n: int, delta: Number, groups: Number, *, rate: Fraction) -> int:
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
    groups: Number = None,
    digits: int = DEFAULT_DIGITS,
) -> Value:
    """The Euclidean radius of `geometric_median_of_means`, for any law with Tr Sigma <= cov_trace.

    >>> geometric_median_radius(20, n=10**6, delta=1e-6, digits=4)
    0.1128
    """
    from .radii import GEOMETRIC_MEDIAN  # SymPy is slow to import, and estimating needs none

    n, delta = count(n), probability(delta)
    k = block_count(n, delta, groups, rate=GEOMETRIC_RATE)
    # Any number of stray blocks below k/2 is valid, so a coarse choice loses nothing but width.
    choices = np.unique(np.linspace(0, (k - 1) // 2, 33).astype(int)).tolist()
    log_strays = {j: _log_stray(k, j, log_of(delta)) for j in choices}
    bad = min(choices, key=lambda j: math.log((k - j) ** 2 / (k - 2 * j)) - log_strays[j])
    with ctx.workprec(128):
        stray = fraction(arb(log_strays[bad] - 1e-9 * (1 - log_strays[bad])).exp())
        if not _binomial_tail(k, bad, ball(stray)) <= ball(delta):
            raise AccuracyError("the binomial tail of the blocks could not be verified")
    return GEOMETRIC_MEDIAN.value(
        cov_trace=cov_trace, blocks=k, bad=bad, stray=stray, size=n // k, gap=SOLVER_GAP,
        digits=digits,
    )  # fmt: skip


def _log_stray(k: int, bad: int, log_delta: float) -> float:
    """log p, where P(Binomial(k, p) > bad) = delta."""
    j = np.arange(bad + 1, k + 1)
    log_choose = -scipy.special.betaln(j + 1, k - j + 1) - math.log(k + 1)

    def excess(log_p: float) -> float:
        terms = log_choose + j * log_p + (k - j) * math.log(-math.expm1(log_p))
        return float(np.logaddexp.reduce(terms)) - log_delta

    if excess(-1e-12) <= 0:
        return -1e-12
    return float(scipy.optimize.brentq(excess, log_delta - math.log(k) - 1, -1e-12))


def _binomial_tail(k: int, bad: int, p: arb) -> arb:
    return sum(arb.bin_uiui(k, j) * p**j * (1 - p) ** (k - j) for j in range(bad + 1, k + 1))

"""Whether data could have come from a law that is shifted by about a given amount."""

import math

import numpy as np

from boundkit.arithmetic.floats import Array
from boundkit.laws.base import Law

_RANKS = 21


def fits(x: Array, p: Law, shift: float, radius: float, *, false_alarm: float) -> bool:
    """False if p's support, or the Dvoretzky-Kiefer-Wolfowitz band, rules out each nearby shift.

    If x does follow p at a shift within `radius`, that has probability at most `false_alarm`.
    """
    n = len(x)
    band = math.sqrt(math.log(2 / false_alarm) / (2 * n))
    ranks = np.unique(np.linspace(1, n, _RANKS).round().astype(int))
    chosen = np.sort(x)[ranks - 1]
    slack = radius + 4 * (np.spacing(np.abs(chosen)) + math.ulp(shift))
    with np.errstate(over="ignore"):
        least, most = chosen - shift - slack, chosen - shift + slack
    return not (
        (p.cdf(most) < ranks / n - band).any()
        or (p.sf(least) < (n + 1 - ranks) / n - band).any()
        or float(most[0]) < p.support[0]
        or float(least[-1]) > p.support[1]
    )

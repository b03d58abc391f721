"""Where order statistics lie, whatever the law. See docs/proofs/contradiction.md."""

from functools import lru_cache
from typing import Any

import numpy as np

from boundkit.numerics import Array, float_level

FALSE_ALARM = 1e-6  # the most that a true hypothesis is refused
_MARGIN = 0.99  # of the level; the rest covers the rounding of quantiles
_STEPS = 32


@lru_cache(maxsize=16)
def band(n: int, false_alarm: float) -> tuple[Any, Array]:
    """Rising ranks r, counted from 1, and a level a for each. The ranks are symmetric about n/2.

    Except with probability `false_alarm`, the r-th smallest of n uniform draws exceeds a and the
    r-th largest is below 1 - a, for all these r at once.
    """
    half = (n + 1) // 2
    lower = np.append(np.geomspace(1, half, _STEPS), np.linspace(1, half, _STEPS)).round()
    ranks = np.unique(np.append(lower, n + 1 - lower)).astype(int)
    each = _MARGIN * false_alarm / (2 * len(ranks))
    return ranks, float_level(ranks, n, each)

"""Whether samples repeat in step with the groups i mod k. See docs/proofs/contradiction.md."""

import math

import numpy as np

from boundkit.errors import UnmetHypothesisError
from boundkit.numerics import Array

FALSE_ALARM = 1e-9  # small, since a simulation may call an estimator millions of times
_GLANCE = 2**12  # numbers


def require_no_pattern(points: Array, means: Array) -> None:
    """Refuse (n, d) samples whose k groups, with these (k, d) means, differ by more than chance."""
    (n, d), k = points.shape, len(means)
    m, log_level = n // k - 1, math.log(d / FALSE_ALARM)
    limit = k - 1 + 2 * math.sqrt((k - 1) * log_level) + 2 * log_level
    if k < 2 or m * k <= limit:
        return
    # Skipping the test cannot raise its level, and spares most data a second pass.
    with np.errstate(all="ignore"):
        calm = m * means.var(axis=0) < 2 * points[: max(_GLANCE // d, 256)].var(axis=0)
    for j in np.flatnonzero(~calm):
        first, rest = np.sort(points[:k, j]), points[k : k + m * k, j].reshape(m, k)
        cut = first[(k - 1) // 2]
        counts = np.count_nonzero(rest > cut if cut < first[-1] else rest >= cut, axis=0)
        if 4 * k * counts.var() / m > limit:
            raise UnmetHypothesisError(
                f"the order of x has a pattern that makes its {k} groups (sample i in group i mod "
                f"{k}) differ by more than chance; shuffle the samples first, as estimate_mean does"
            )

"""Telling two laws apart from n samples: when no test can, and when one does."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from ...errors import InputError
from ...laws.convert import law
from ...laws.distances.hellinger import distance, distance_value
from ...numerics.balls import ball, fraction
from ...numerics.floats import Array
from ...numerics.inputs import Number, digit_count, probability
from ...precision import in_turn, workprec
from ...symbolic.evaluate import evaluate
from ...symbolic.systems import FLOATS
from ...theorems.mean.two_points import LE_CAM
from ...value import DEFAULT_DIGITS, Value

_MOST_EXACT_DIGITS = 60
_LONGEST_SIZE = 4000


def hellinger_budget(n: int, delta: Fraction) -> arb:
    """The largest squared distance at which Fact 1 applies: 1 - (4 delta)^(1/(2n))."""
    return -(_log(4 * delta) / (2 * n)).expm1()


def are_indistinguishable(hellinger_squared: arb, n: int, delta: Fraction) -> bool:
    """Whether Le Cam's bound shows that no test has both errors at most delta."""
    if delta >= Fraction(1, 2):
        return False
    return bool(2 * n * (-hellinger_squared).log1p() > _log(4 * delta * (1 - delta)))


def _log(x: Fraction) -> arb:
    return ball(x - 1).log1p() if x > Fraction(1, 2) else ball(x).log()


@dataclass(frozen=True)
class SampleSizes:
    """How many samples it takes to tell two laws apart, with both errors at most delta.

    No test can up to `indistinguishable_up_to` (Le Cam), nor so up to `fact1_up_to` (Fact 1). The
    likelihood-ratio test can from `distinguishable_from`. All three are None for equal laws, and
    the last also if the distance cannot be told from zero.
    """

    hellinger_squared: Value
    indistinguishable_up_to: int | None
    fact1_up_to: int | None
    distinguishable_from: int | None


@in_turn
def sample_sizes(p: Any, q: Any, *, delta: Number, digits: int = DEFAULT_DIGITS) -> SampleSizes:
    """The sample sizes between which p and q become distinguishable. Each is on its safe side.

    >>> sizes = sample_sizes("norm()", "norm(0.1, 1)", delta=0.05)
    >>> sizes.indistinguishable_up_to, sizes.distinguishable_from
    (664, 2397)
    """
    p, q, level, digits = law(p), law(q), probability(delta), digit_count(digits)
    if level >= Fraction(1, 2):
        raise InputError("delta must be below 1/2, which a coin toss achieves with no samples")

    found = distance(p, q, digits)
    if found.hellinger_squared > 0:
        # A large size takes as many digits of the distance as it has itself.
        size = (_log(level) / found.hellinger_squared).abs_upper().log_base(10)
        if (length := min(float(size), _MOST_EXACT_DIGITS) + 4) > digits:
            found = distance(p, q, int(length))
    value = distance_value(p, q, found, digits)
    if found.hellinger_squared.is_zero():
        return SampleSizes(value, None, None, None)
    with workprec(found.bits):
        low, high = found.log_affinity_ends()
        # Le Cam's condition is strict, and Fact 1's is not.
        le_cam = _ceiling((_log(4 * level * (1 - level)) / 2 / low).lower()) - 1
        fact1 = -_ceiling(-(_log(4 * level) / 2 / low).lower())
        enough = max(_ceiling((_log(level) / high).upper()), 1) if high < 0 else None
    return SampleSizes(value, max(le_cam, 0), max(fact1, 0), enough)


def error_curves(found: SampleSizes) -> Array:
    """Rows of (n, Le Cam's floor, the likelihood-ratio test's ceiling) in doubles, to draw."""
    last = float(min(2 * (found.distinguishable_from or 50), 10**300))
    sizes = np.unique(np.ceil(np.linspace(0, max(last, 5), 200)))
    with np.errstate(divide="ignore"):
        rate = max(np.log1p(-float(found.hellinger_squared)), -1000)
    # Through the logarithm, because 1 - H^2 would round a small distance away.
    affinity = np.exp(sizes * rate)
    floor = evaluate(LE_CAM.bound, {"overlap": affinity * affinity}, FLOATS)
    return np.column_stack([sizes, floor, affinity])


def _ceiling(x: arb) -> int:
    """Round an exact ball up."""
    if abs(x) < 1:
        return int(x > 0)
    if not abs(x) < arb(10) ** _LONGEST_SIZE:
        raise InputError(f"these laws are so close that a size has over {_LONGEST_SIZE} digits")
    return math.ceil(fraction(x))

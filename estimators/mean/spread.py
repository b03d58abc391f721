"""Whether data contradict a bound on the standard deviation. See docs/proofs/contradiction.md."""

import math
from fractions import Fraction

import numpy as np

from boundkit.errors import UnmetHypothesisError
from boundkit.numerics import Array, decimal_text

from ..band import FALSE_ALARM, band


def least_sd(ordered: Array, sample_sd: float, false_alarm: float) -> float:
    """A lower confidence limit for the standard deviation of any law, from its sorted samples."""
    ranks, levels = band(len(ordered), false_alarm / 2)
    # Reading a sample into a double moves it by less than its spacing.
    values, blur = ordered[ranks - 1] / 2, np.spacing(np.abs(ordered[ranks - 1]) / 2)
    half_widths = ((values - blur)[::-1] - (values + blur)).clip(0)
    by_quantiles = math.hypot(*half_widths * np.sqrt(2 * np.diff(levels, prepend=0)))
    by_markov = (sample_sd - 4 * float(blur.max())) * math.sqrt(false_alarm / 2)
    return max(by_quantiles, by_markov)


def require_sd(ordered: Array, sample_sd: float, sd: Fraction) -> None:
    """Refuse sorted samples that no law with this standard deviation, or less, would give."""
    if (least := least_sd(ordered, sample_sd, FALSE_ALARM)) > sd:
        raise UnmetHypothesisError(
            f"the data contradict sd = {decimal_text(sd, 6)}: a test at level {FALSE_ALARM:g} puts "
            f"it above {least:.3g}, and the sample's own is {sample_sd:.3g}; check the units and "
            "give a true bound, or leave sd out for an estimate with no radius"
        )

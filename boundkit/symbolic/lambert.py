"""Lambert's W at x/e, in doubles and in mpmath. At the branch point, rounding would leave it."""

from typing import Any

import numpy as np
from mpmath import mp
from scipy.special import lambertw


def double(x: Any) -> Any:
    """It is nan below -1."""
    return np.where(x > -1, lambertw(x / np.e).real, np.where(x == -1, -1.0, np.nan))[()]


def precise(x: Any) -> Any:
    """It is complex below -1."""
    return x if x == -1 else mp.lambertw(x / mp.e)

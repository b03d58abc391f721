"""Tell a matrix that is symmetric and positive semidefinite up to rounding from one that is not."""

from collections.abc import Callable

import numpy as np

from ...errors import InputError
from ..floats import Array

_SIX_DIGITS = 5e-6  # the relative error of a number printed to six significant digits
_SIX_PLACES = 5e-7  # the absolute error of one printed to six decimal places
_SINGLE = 2e-7  # what arithmetic in single precision leaves in a correlation
_NOISE = 1e-15  # and in double precision, relative to the largest entry

# Names the entry in row i and column j, counted from 0, for a message.
Place = Callable[[int, int], str]


def _absolute(a: Array, unit: float) -> float:
    """The error that any entry may have, whatever its size. `unit` is the user's 1."""
    largest = float(np.abs(a).max())
    printed = 1e-9 < unit < 1e6 and np.allclose(np.round(a / unit, 6), a / unit, 1e-14, 0)
    return min(_SIX_PLACES * unit, 1e-3 * largest) if printed else _NOISE * largest


def require_symmetric(a: Array, unit: float, name: str, place: Place) -> float:
    """Refuse an asymmetry that rounding cannot explain, and return the largest difference."""
    difference = np.abs(a - a.T)
    if difference.any():
        roots = np.sqrt(np.abs(np.diag(a)))
        excess = difference - 2 * (_SIX_DIGITS * np.outer(roots, roots) + _absolute(a, unit))
        if excess.max() > 0:
            i, j = map(int, np.unravel_index(excess.argmax(), a.shape))
            raise InputError(
                f"{name} is not symmetric: it has {a[i, j] / unit:.8g} at {place(i, j)} "
                f"but {a[j, i] / unit:.8g} at {place(j, i)}"
            )
    return float(difference.max())


def require_semidefinite(a: Array, least: float, unit: float, name: str, place: Place) -> None:
    """Refuse a symmetric matrix, with a negative eigenvalue, that rounding cannot explain.

    The allowance follows each row's own scale, so a fault in a small block is not hidden by a
    large variance elsewhere.
    """
    absolute, d, diagonal = _absolute(a, unit), len(a), np.diag(a)
    roots = np.sqrt(np.maximum(diagonal, 0) + absolute)
    allowance = _SIX_DIGITS * roots * (np.abs(a) @ (1 / roots))
    allowance += _SINGLE * np.sqrt(d) * roots**2 + d * absolute
    try:
        np.linalg.cholesky(a + np.diag(allowance))
    except np.linalg.LinAlgError:
        raise InputError(
            f"{name} is not positive semidefinite, even up to rounding: "
            f"{_culprit(a, allowance, unit, place)}, and its least eigenvalue is {least / unit:.3g}"
        ) from None


def _culprit(a: Array, allowance: Array, unit: float, place: Place) -> str:
    diagonal = np.diag(a) + allowance
    if diagonal.min() <= 0:
        i = int(diagonal.argmin())
        return f"its diagonal has {a[i, i] / unit:.8g} at {place(i, i)}"
    scales = np.sqrt(diagonal)
    correlation = (a - np.diag(np.diag(a))) / np.outer(scales, scales)
    i, j = map(int, np.unravel_index(np.abs(correlation).argmax(), a.shape))
    if abs(correlation[i, j]) > 1:
        return f"{a[i, j] / unit:.8g} at {place(i, j)} means a correlation beyond ±1"
    i = int(np.abs(np.linalg.eigh(correlation)[1][:, 0]).argmax())
    return f"its correlations contradict each other, most of all in the row of {place(i, i)}"

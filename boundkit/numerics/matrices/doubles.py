"""Positive semidefinite matrices in doubles: covariances, smoothing matrices and metrics.

Each step works on the matrix scaled to a unit diagonal, so that units do not matter.
"""

from typing import Any

import numpy as np

from ...errors import AccuracyError, InputError
from ..floats import Array, finite_array, nearest
from ..inputs import exact
from .labels import Names, reordering
from .reading import read_matrix

_LARGEST = 1e150
_SMALLEST = 1e-150


def psd_matrix(x: Any, name: str, dim: int, columns: Names = None) -> Array:
    """Read a PSD matrix in `dim` dimensions, in any of the ways that `read_matrix` takes.

    If it has labels, it is put in the order of the data's `columns`.
    """
    if isinstance(x, np.ndarray) and x.shape == (dim, dim) and is_diagonal(x):
        x = x.diagonal()  # which needs no eigensolver
    read = read_matrix(x, name, semidefinite=True).sized(dim)
    if read.spectrum.size != dim:
        raise InputError(
            f"{name} must be a number, {dim} numbers or a {dim} by {dim} matrix, "
            f"but has dimension {read.spectrum.size}"
        )
    if order := reordering(read.names, columns, name, "the columns of x"):
        read = read.reordered(order)
    matrix = read.doubles()
    diagonal = matrix.diagonal()
    if np.abs(matrix).max() > _LARGEST or ((diagonal > 0) & (diagonal < _SMALLEST)).any():
        raise InputError(f"{name} has entries outside {_SMALLEST} to {_LARGEST}; change the units")
    np.fill_diagonal(matrix, diagonal.clip(0))
    return matrix


def smoothing_matrix(r: Any, R: Any, dim: int) -> Array:
    """Read the smoothing: radii `r`, for R = diag(r^2), or else the matrix `R` itself."""
    if (r is None) == (R is None):
        raise InputError("give the smoothing either as a radius r or as a matrix R")
    if r is None:
        return psd_matrix(R, "R", dim)
    radii = finite_array(nearest(exact(r, "r")) if isinstance(r, str) else r, "r")
    if radii.shape not in ((), (dim,)):
        raise InputError(f"r must be a number or {dim} numbers; pass a matrix as R=")
    if radii.min() < 0:
        raise InputError(f"r must be at least 0, not {radii.min():.6g}")
    if ((radii > _LARGEST**0.5) | ((radii > 0) & (radii < _SMALLEST**0.5))).any():
        raise AccuracyError("r must be 0 or lie between 1e-75 and 1e75; change the units")
    return psd_matrix(radii**2, "R", dim)


def is_diagonal(matrix: Array) -> bool:
    """Whether every entry off the diagonal is 0."""
    return bool(np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()))


def is_spherical(matrix: Array) -> bool:
    """Whether the matrix is a multiple of the identity."""
    return is_diagonal(matrix) and bool(np.ptp(matrix.diagonal()) == 0)


def eigenvalues(matrix: Array) -> Array:
    """Those of a PSD matrix. A diagonal matrix keeps its order."""
    values = matrix.diagonal() if is_diagonal(matrix) else np.linalg.eigvalsh(matrix)
    return values.astype(float).clip(0)


def factor(matrix: Array) -> Array:
    """A square F with F F' equal to a PSD matrix, which may be singular."""
    if is_diagonal(matrix):
        return np.sqrt(matrix)
    scaled, scales = _unit_diagonal(matrix)
    values, vectors = np.linalg.eigh(scaled)
    values[values < len(values) * np.finfo(float).eps * values[-1]] = 0
    root: Array = scales[:, None] * vectors * np.sqrt(values)
    return root


def whitening(matrix: Array, singular: str) -> Array:
    """A lower triangular W with W'W the inverse. A singular matrix gets the message `singular`."""
    if is_diagonal(matrix) and matrix.diagonal().min() > 0:
        return np.diag(matrix.diagonal() ** -0.5)
    scaled, scales = _unit_diagonal(matrix)
    try:
        lower = np.linalg.cholesky(scaled).astype(float)
    except np.linalg.LinAlgError:
        raise AccuracyError(singular) from None
    if lower.diagonal().min() ** 2 < 1e-13:
        raise AccuracyError(singular)
    return np.tril(np.linalg.inv(lower)) / scales


def _unit_diagonal(matrix: Array) -> tuple[Array, Array]:
    scales = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    return matrix / scales / scales[:, None], scales


def read_only(x: Array) -> Array:
    """A copy that cannot be changed, for an object whose results are cached."""
    x = np.array(x)
    x.flags.writeable = False
    return x

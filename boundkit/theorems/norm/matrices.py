"""Σ, C and M as users give them: a scalar, the diagonal of a matrix, or a dense array."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from mpmath import mp

from ...arithmetic import spectra_dense as dense
from ...arithmetic.floats import Array, finite_array
from ...arithmetic.inputs import Number, count, exact, nonnegative
from ...arithmetic.spectra import Spectrum, rational
from ...errors import InputError
from ...value import Value
from .labels import Names, require_agreement, row_order
from .rounding import Place, require_semidefinite, require_symmetric

MAX_DIMENSION = 10**15
MAX_SPECTRUM = 2_000_000
MAX_DENSE = 4096
_ROUNDED_ZERO = 1e-14  # how far below 0 an eigensolver leaves a zero, relative to the largest


@dataclass(frozen=True)
class Located:
    """A matrix argument whose entries have names for messages, such as lines of a file."""

    values: Any
    name: str
    place: Place = "[{}, {}]".format
    header: Names = None
    labels: Names = None


@dataclass(frozen=True, eq=False)
class Matrix:
    """A matrix with the spectrum that the bounds need: its own, or for C that of CᵀC.

    A dense matrix is scale * array. Without an array it is diagonal, in the spectrum's order.
    """

    name: str
    spectrum: Spectrum
    scalar: bool = False
    array: Array | None = None
    scale: fmpq | None = None
    notes: tuple[str, ...] = ()
    header: Names = None

    def sized(self, d: int) -> Matrix:
        """A scalar as that multiple of the identity in d dimensions."""
        return replace(self, spectrum=replace(self.spectrum, repeats=d)) if self.scalar else self

    def as_dense(self, *, root: bool) -> tuple[Array, fmpq]:
        """The array, and its scale. With `root`, those of C, and the scale is squared."""
        if self.array is not None:
            return self.array, self.scale
        entries = Spectrum(self.spectrum.entries) if root else self.spectrum
        return np.diag(np.repeat(entries.shape, self.spectrum.repeats)), self.spectrum.top


def to_fmpq(x: Fraction) -> fmpq:
    """The same rational, in the type that balls accept."""
    return fmpq(x.numerator, x.denominator)


def read_matrix(given: Any, name: str, *, semidefinite: bool) -> Matrix:
    """Read Σ or M if `semidefinite`, and otherwise C, which may be any square matrix."""
    if not isinstance(given, Located):
        frame = hasattr(given, "columns") and hasattr(given, "index")
        names = (list(given.columns), list(given.index)) if frame else (None, None)
        given = Located(given, name, header=names[0], labels=names[1])
    notes: tuple[str, ...] = ()
    # The rows of C need not be the variables, and their order does not matter.
    if semidefinite and (order := row_order(given.header, given.labels)):
        place, rows = given.place, finite_array(given.values, given.name)[order]
        given = replace(given, values=rows, place=lambda i, j: place(order[i], j))
        notes = (f"the rows of {given.name} were put in the order of its header, by their labels.",)
    elif semidefinite:
        require_agreement(given.header, given.labels, f"the header of {given.name}", "its rows")
    matrix = _read(given, semidefinite)
    return replace(matrix, header=given.header, notes=notes + matrix.notes)


def _read(given: Located, semidefinite: bool) -> Matrix:
    x, name, power = _plain(given.values, given.name), given.name, 1 if semidefinite else 2
    if _is_scalar(x):
        entries = [to_fmpq(nonnegative(x, name))]
        return Matrix(name, Spectrum(entries, power=power), scalar=True)
    if len(x) > MAX_SPECTRUM:
        raise InputError(f"{name} has {len(x)} rows, past the limit of {MAX_SPECTRUM}")
    # Doubles are read in bulk. Any other kind of number might be rounded on the way.
    if (
        isinstance(x, list | tuple)
        and not all(isinstance(e, float) for e in x)
        and all(map(_is_scalar, x))
    ):
        numbers = [to_fmpq(exact(e, f"entry {i + 1} of {name}")) for i, e in enumerate(x)]
        return _diagonal(numbers, name, power)
    array = finite_array(x, name)
    if array.size == 0 or array.ndim > 2 or array.shape[0] != array.shape[-1]:
        raise InputError(
            f"{name} must be a number, a list of eigenvalues or a square matrix, but its shape is "
            f"{' x '.join(map(str, array.shape))}"
        )
    tiny = np.abs(array) < np.finfo(float).tiny
    if tiny.any() and (np.asarray(x)[tiny] != array[tiny]).any():
        raise InputError(f"{name} has entries too small for a double; use other units")
    if array.ndim == 1 or not array.any():
        return _diagonal((array if array.ndim == 1 else array[0]).tolist(), name, power)
    _require_dense_size(len(array), name)
    array, scale = dense.normalised(array)
    if semidefinite:
        return _semidefinite(array, scale, name, given.place)
    return Matrix(name, dense.spectrum(dense.congruence(array), scale**2), False, array, scale**2)


def _plain(x: Any, name: str) -> Any:
    """Unpack the containers that NumPy would flatten, round or fail on."""
    if hasattr(x, "toarray"):  # SciPy's sparse matrices
        _require_dense_size(max(x.shape), name)
        return x.toarray()
    if isinstance(x, mp.matrix):
        return x.tolist()
    if isinstance(x, np.ndarray):
        wide = x.dtype.kind in "iu" and x.max(initial=0) > 2**53
        if x.ndim == 0 or wide or not np.can_cast(x.dtype, float):
            return x.tolist()
    return x


def _require_dense_size(rows: int, name: str) -> None:
    if rows > MAX_DENSE:
        raise InputError(
            f"{name} has {rows} rows, past the limit of {MAX_DENSE} for a dense matrix; "
            "give its spectrum instead"
        )


def _is_scalar(x: Any) -> bool:
    return isinstance(x, str) or not hasattr(x, "__len__")


def _diagonal(entries: list[Any], name: str, power: int) -> Matrix:
    least, notes = min(entries), []
    if least < 0:
        shown = Value.from_fraction(Fraction(str(rational(least))), digits=3)
        if power == 2 or -least * round(1 / _ROUNDED_ZERO) > max(entries):
            raise InputError(
                f"{name} must have no negative {'eigenvalue' if power == 1 else 'singular value'}, "
                f"but entry {entries.index(least) + 1} is {shown}"
            )
        entries = [max(entry, 0 * abs(least)) for entry in entries]
        notes.append(f"{name} has an eigenvalue of {shown}, which is 0 up to rounding: {_ZEROED}")
    return Matrix(name, Spectrum(entries, power=power), notes=tuple(notes))


_SAFE = "which can only enlarge the bounds."
_ZEROED = f"negative eigenvalues were raised to 0, {_SAFE}"


def _semidefinite(array: Array, scale: fmpq, name: str, place: Place) -> Matrix:
    unit = float(min(1 / scale, fmpq(2) ** 1000))
    notes = []
    if difference := require_symmetric(array, unit, name, place):
        notes.append(
            f"{name} is symmetric only up to rounding (entries differ by {difference / unit:.2g}): "
            "its symmetric part, which has the same quadratic form, was used."
        )
    matrix = dense.symmetric_part(array)
    values, vectors = np.linalg.eigh(matrix.array)
    least = float(values[0])
    if least < 0:
        require_semidefinite(matrix.array, least, unit, name, place)
        remedy = _ZEROED
        if least < -_ROUNDED_ZERO * values[-1]:
            # Rounding moved one eigenvalue this far, so it may have lowered any other as much.
            values = values - least
            raised = matrix.array - least * np.eye(len(values))
            matrix = dense.Rounded(raised, matrix.error + dense.symmetric_part(raised).error)
            remedy = f"every eigenvalue was raised by as much, {_SAFE}"
        notes.append(
            f"{name} is positive semidefinite up to rounding (its least eigenvalue computes as "
            f"{least / unit:.2g}): {remedy}"
        )
    spectrum = dense.spectrum(matrix, scale, (values, vectors))
    return Matrix(name, spectrum, False, matrix.array, scale, tuple(notes))


def common_dimension(matrices: list[Matrix], dim: Number | None) -> int:
    """The dimension on which the matrices and `dim` agree."""
    sizes = [(m.name, m.spectrum.size) for m in matrices if not m.scalar]
    if dim is not None:
        sizes.append(("dim", count(dim, "dim", most=MAX_DIMENSION)))
    if not sizes:
        raise InputError("scalars do not tell the dimension: give dim (--dim), which may be 1")
    (first, d), *others = sizes
    for other, size in others:
        if size != d:
            raise InputError(f"sizes disagree: {first} has dimension {d}, but {other} has {size}")
    return d

"""Where the user says that the samples lie, and the check that they do. Nothing is clipped."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit import Value
from boundkit.bounds import Ball, Range
from boundkit.errors import InputError, UnmetHypothesisError, quoted
from boundkit.numerics import Array, Number, decimal_text, exact, finite_array, positive

from ..frames import aligned, is_frame

Rows = NDArray[Any]

_SIZES = (1e-100, 1e100)  # of a region, so that fourth powers in its units cannot overflow
_UNIT_VECTOR = 1e-5  # how far single precision, or six decimal places, can lengthen one
_SUM_OF_SQUARES = 1 + 1e-8  # covers the rounding of a norm of up to 1e7 doubles
_BLOCK = 2**16  # values that are checked at once, and stay in the cache


def read_region(
    rows: Rows, x: Any, support: Any, max_norm: Number | None, centre: Any
) -> tuple[Range | Ball, str]:
    """The region, and its words, for samples of the shape and type of `rows`, as read from x.

    It is a little larger than what was stated, as the samples have been rounded.
    """
    if (support is None) == (max_norm is None):
        raise InputError("give either support (--support) or max_norm (--max-norm)")
    if centre is not None and max_norm is None:
        raise InputError("centre (--centre) goes with max_norm (--max-norm)")
    kind: np.dtype[Any] = rows.dtype if rows.dtype.kind == "f" else np.dtype(float)
    if max_norm is None:
        return _box(support, x, kind, rows.shape[1] if rows.ndim == 2 else None)
    _require_size(reach := positive(max_norm, "max_norm"), "max_norm")
    middle = finite_array(aligned(0 if centre is None else centre, x, "centre"), "centre")
    allowance = 1 + max(_UNIT_VECTOR, 2 * float(np.finfo(kind).eps))
    words = f"within {decimal_text(reach)} of {'the given centre' if middle.any() else 0}"
    return Ball(_for_each(middle, "centre", rows.shape[1]), float(reach) * allowance), words


def of_differences(region: Range | Ball) -> Range | Ball:
    """Where the difference of two samples from this region lies."""
    if region.box is None:
        return Ball(np.zeros_like(region.centre), 2 * region.reach * _SUM_OF_SQUARES)
    low, high = region.box
    if np.isinf(width := high - low).any():  # Rounding is monotone, so this holds them all.
        raise UnmetHypothesisError("a difference is bounded only if both ends are finite")
    return _between(-width, width)


@np.errstate(all="ignore")
def first_outside(region: Range | Ball, rows: Rows) -> tuple[int, ...] | None:
    """The index of the first sample or entry that lies outside, or is not finite."""
    step = max(_BLOCK // math.prod(rows.shape[1:]), 1)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        if region.box is None:
            z = block - region.centre
            inside = np.einsum("ij,ij->i", z, z) * _SUM_OF_SQUARES <= region.reach**2
        else:
            inside = (region.box[0] <= block) & (block <= region.box[1]) & np.isfinite(block)
        if not inside.all():
            row, *column = map(int, np.unravel_index(inside.argmin(), inside.shape))
            return start + row, *column
    return None


def _require_size(size: Fraction | float, name: str) -> None:
    if not _SIZES[0] <= size <= _SIZES[1]:
        raise InputError(f"{name} must be between {_SIZES[0]} and {_SIZES[1]}; change the units")


def _for_each(values: Array, name: str, dim: int) -> Array:
    if values.shape not in ((), (dim,)):
        raise InputError(f"{name} must be one number, or one for each of the {dim} coordinates")
    return np.broadcast_to(values, dim).copy()


def _box(support: Any, x: Any, kind: np.dtype[Any], dim: int | None) -> tuple[Range | Ball, str]:
    ends = list(support) if np.iterable(support) else []
    if isinstance(support, str) or is_frame(support) or len(ends) != 2:
        raise InputError(f"support must be a pair such as (0, 1), not {quoted(support)}")
    given = [np.asarray(aligned(end, x, "support"), dtype=object) for end in ends]
    low, high = (
        np.reshape([_end(y, sign, kind) for y in end.flat], end.shape)
        for end, sign in zip(given, (-1, 1), strict=True)
    )
    if dim is not None:
        low, high = _for_each(low, "each end", dim), _for_each(high, "each end", dim)
    elif low.ndim or high.ndim:
        raise InputError("the samples are numbers, so each end of the support must be one number")
    as_pairs = dim == 2 and (low[0] < low[1] and high[0] < high[1])
    if as_pairs and (isinstance(support, np.ndarray) or not all(hasattr(y, "ndim") for y in ends)):
        raise InputError(
            f"{quoted(support)} may be two corners, or a range for each coordinate; give the lower "
            "ends and then the upper ends, as a pair of NumPy arrays"
        )
    if (low > high).any() or not (low < high).any():
        raise InputError(f"the support must go from a lower to a higher end, not {quoted(support)}")
    infinite = np.isinf([low, high])
    if infinite.all() or (dim and infinite.any()):
        needed = "both ends" if dim else "at least one end"
        raise UnmetHypothesisError(f"{needed} of the support must be finite")
    if not infinite.any():
        _require_size(float((high - low).max()), "the width of the support")
    words = f"in [{given[0]}, {given[1]}]" + " in every coordinate" * bool(dim)
    if any(end.ndim for end in given):
        words = "in the given box"
    elif infinite.any():
        words = f"at most {given[1]}" if infinite[0] else f"at least {given[0]}"
    return _between(low, high), words


def _end(y: Any, sign: int, kind: np.dtype[Any]) -> float:
    """A double beyond this end, and beyond what it becomes in the type of the samples."""
    if y is None or str(y).strip().lower().lstrip("+-") in ("inf", "infinity"):
        return sign * math.inf if y is None else float(y)
    end = exact(y, "each end of the support")
    _require_size(max(abs(end), Fraction(1)), "each end of the support")
    outer = float(Value.from_fraction(end, side="upper" if sign > 0 else "lower"))
    stored = float(kind.type(outer)) if abs(outer) <= float(np.finfo(kind).max) else outer
    return max(outer, stored) if sign > 0 else min(outer, stored)


def _between(low: Array, high: Array) -> Range | Ball:
    if not low.ndim:
        return Range(float(low), float(high))
    centre = (low + high) / 2
    reach = math.hypot(*np.maximum(high - centre, centre - low)) * _SUM_OF_SQUARES
    return Ball(centre, reach, (low, high))

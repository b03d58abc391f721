"""From what a user passes to checked samples, and what reading them may have rounded."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from mpmath import mpf

from boundkit.bounds import Ball, Range
from boundkit.errors import InputError, OutsideError, quoted
from boundkit.numerics import Number, real_array
from boundkit.value import Value

from ..frames import is_frame, plain
from .region import Rows, first_outside, of_differences, read_region


class Intake:
    """Turns what a user passes into checked samples, or into the differences of pairs.

    Of the first samples, only the shape, the type and the labels count. `dim` is None for numbers.
    The samples lie in `stated`, which `words` describe, and the rows of `take` in `region`.
    """

    def __init__(
        self, x: Any, minus: Any, support: Any, max_norm: Number | None, centre: Any
    ) -> None:
        rows = _read_rows(x, "x", vectors=max_norm is not None)
        self.dim, self.paired = rows.shape[1] if rows.ndim == 2 else None, minus is not None
        self.stated, self.words = read_region(rows, x, support, max_norm, centre)
        self.region = of_differences(self.stated) if self.paired else self.stated
        self.labelled = x[:0] if is_frame(x) and self.dim else None

    def take(self, x: Any, minus: Any) -> Rows:
        """Doubles if they are numbers, or else vectors in their own type."""
        if self.paired != (minus is not None):
            raise InputError("give minus with every batch, or with none")
        rows = self._admitted(x, "x")
        if not self.paired:
            return rows
        require_pairs(x, minus, rows, others := self._admitted(minus, "minus"))
        return np.asarray(np.subtract(rows, others, dtype=float))

    def rounding(self, mean: float = math.inf) -> float:
        """How far reading decimals as doubles, and subtracting them, can move a mean.

        It is a share of E|x|, which is smaller if the `mean` is next to an end near 0.
        """
        if isinstance(self.stated, Ball):
            sizes = [math.hypot(*self.stated.centre) + self.stated.reach]
        else:
            ends = (self.stated.low, self.stated.high)
            sizes = [max(map(abs, ends))]
            if math.isfinite(mean) and not self.paired:
                sizes += [abs(mean - end) + abs(end) for end in ends]
        return math.ulp(1) * min(sizes) * (3 if self.paired else 1)

    def covering(self, limit: Value) -> Value:
        """A limit that allows for that rounding, but stays in the range."""
        assert isinstance(self.region, Range)
        if math.isinf(float(limit)):
            return limit
        inner, end = (max, self.region.low) if limit.side == "lower" else (min, self.region.high)
        moved = limit.widened(self.rounding(float(limit)))
        return inner(moved, replace(limit, lower=mpf(end), upper=mpf(end)))

    def _admitted(self, x: Any, name: str) -> Rows:
        if self.labelled is not None and is_frame(x):
            ours, theirs = list(self.labelled.columns), list(x.columns)
            if theirs != ours:
                if len(set(ours)) < len(theirs) or set(theirs) != set(ours):
                    raise InputError(f"{name} has the columns {quoted(theirs)}, not {quoted(ours)}")
                x = x[ours]
        rows = _read_rows(x, name, vectors=self.dim is not None)
        if (found := rows.shape[1:]) != (wanted := (self.dim,) if self.dim else ()):
            raise InputError(f"each sample of {name} must have the shape {wanted}, not {found}")
        if index := first_outside(self.stated, rows):
            raise self._refusal(rows, index, x, name)
        return rows if self.dim else rows.astype(float, copy=False)

    def _refusal(self, rows: Rows, index: tuple[int, ...], x: Any, name: str) -> OutsideError:
        stated = f"but the samples were stated to be {self.words}"
        if not (finite := np.isfinite(sample := rows[index])).all():
            index += (int(finite.argmin()),) * sample.ndim
            complaint = f"is {rows[index]}; every entry must be a finite number"
        elif isinstance(self.stated, Ball) and sample.ndim:
            distance = math.hypot(*(sample - self.stated.centre))
            complaint = f"is at a distance of {distance:.9g}, {stated}"
            if distance < 1.01 * self.stated.reach:
                complaint += "; if they were rounded, state a norm that is 1% larger"
        else:
            complaint = f"is {sample}, {stated}"
        place = f"{name}[{', '.join(map(str, index))}]"
        if hasattr(x, "iloc"):
            labels = zip(("row", "column"), x.axes, index, strict=False)
            place += f" ({', '.join(f'{k} {quoted(axis[i])}' for k, axis, i in labels)})"
        return OutsideError(place, complaint, name, index)


def _read_rows(x: Any, name: str, *, vectors: bool) -> Rows:
    """The shape (n,) or (n, d), in the type that they came in, so that nothing large is copied.

    One column holds numbers, unless `vectors` are expected.
    """
    x = plain(x, name)
    rows = np.asarray(x) if hasattr(x, "shape") and not np.ma.isMaskedArray(x) else None
    if rows is None or rows.dtype.kind not in "iuf" or rows.itemsize > 8:
        rows = real_array(x, name)
    if rows.ndim == 2 and rows.shape[1] == 1 and not vectors:
        rows = rows[:, 0]
    if rows.ndim > 2 or 0 in rows.shape[1:] or (vectors and rows.ndim < 2):
        wanted = "(n, d); for numbers, give a support" if vectors else "(n,) or (n, d)"
        raise InputError(f"{name} has the shape {rows.shape}, and needs a sample a row: {wanted}")
    return np.atleast_1d(rows)


def require_pairs(x: Any, minus: Any, rows: Rows, others: Rows) -> None:
    """Refuse two data sets whose rows do not belong together."""
    if rows.shape != others.shape:
        raise InputError(f"x has the shape {rows.shape} and minus {others.shape}; they must agree")
    if hasattr(x, "iloc") and hasattr(minus, "iloc") and not x.index.equals(minus.index):
        raise InputError(
            "x and minus label their rows differently; give both one index, in one order"
        )

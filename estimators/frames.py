"""Data frames: each row is a sample, and a result keeps the labels of the columns."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from boundkit.errors import InputError, quoted
from boundkit.numerics import Located, psd_matrix, real_array


def is_frame(x: Any) -> bool:
    """Whether x is a table with named columns, from any library."""
    return hasattr(x, "columns") and len(getattr(x, "shape", ())) == 2


def plain(x: Any, name: str) -> Any:
    """A pandas object as an array, with NaN where a value is missing. Anything else as it is."""
    if not hasattr(x, "iloc"):
        return x
    if (array := x.to_numpy()).dtype != object:
        return array
    array = np.where(x.isna(), np.nan, array)
    if is_frame(x):
        names = (f"the column {quoted(label)} of {name}" for label in x.columns)
        return np.column_stack(list(map(real_array, array.T, names)))
    with suppress(ValueError):  # Each entry may be a vector, as embeddings are stored.
        return np.array(array.tolist())
    return array


def as_result(estimates: Any, x: Any) -> Any:
    """A float for one data set, a Series for the columns of a pandas frame, or else an array."""
    if np.ndim(estimates) == 0:
        return float(estimates)
    if is_frame(x) and hasattr(x, "iloc"):
        return type(x.iloc[:, 0])(estimates, index=x.columns)
    return estimates


def aligned(operand: Any, x: Any, name: str) -> Any:
    """A labelled vector or matrix, in the order of the columns of x if that has labels too."""
    if is_frame(x) and isinstance(operand, Mapping | Located):
        # A dictionary, or a matrix from `boundkit.io`.
        return psd_matrix(operand, name, len(x.columns), list(x.columns))
    if not (is_frame(x) and hasattr(x, "iloc") and hasattr(operand, "iloc")):
        return operand
    for labels in operand.axes:
        if not labels.equals(x.columns) and (
            not (labels.is_unique and x.columns.is_unique) or set(labels) != set(x.columns)
        ):
            raise InputError(
                f"{name} has the labels {quoted(list(labels))}, but x has the columns "
                f"{quoted(list(x.columns))}; give both the same distinct labels"
            )
    ordered = operand.reindex(x.columns)
    return (ordered.reindex(columns=x.columns) if is_frame(operand) else ordered).to_numpy()

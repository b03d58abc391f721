"""What `boundkit estimate` reads: its samples, and the region that they lie in."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import boundkit as bk

from ..errors import InputError, quoted

if TYPE_CHECKING:
    from ..io.tables import Table


def read_data(
    file: str, columns: list[str], minus: str | None, dim: int | None, bounded: bool, **reading: Any
) -> Table:
    """A pair of columns, samples in a region, a column for each dimension of a model, or one."""
    if minus is not None:
        table = bk.io.read_samples(file, columns=[*columns, minus], **reading)
        if table.values.shape[1] != 2:
            raise InputError("--minus subtracts one column from one --column")
        return replace(table, header=(" - ".join(table.header or (*columns, minus)),))
    if bounded:
        return bk.io.read_samples(file, columns=columns, **reading)
    if dim is None:
        if len(columns) > 1:
            raise InputError("give one --column; vectors need --support, --max-norm or --model")
        table = bk.io.read_column(file, column=next(iter(columns), None), **reading)
        return replace(table, header=(table.name,))
    table = bk.io.read_table(file, columns=columns, **reading)
    if table.values.shape[1] != dim:
        raise InputError(
            f"the model has {dim} dimensions, but {table.values.shape[1]} columns of {file} were "
            "read; pick them with --column, once for each"
        )
    return table


def read_region(support: str | None, centre: str | None) -> dict[str, Any]:
    """The keywords for the two ends of --support, and for the coordinates of --centre."""
    from ..numerics.inputs import exact

    ends, point = (
        None if text is None else [entry.strip() for entry in text.strip("[]() ").split(",")]
        for text in (support, centre)
    )
    if ends and len(ends) != 2:
        raise InputError(
            f"--support takes two numbers, as in 0,1 or 0.5,inf, not {quoted(support)}"
        )
    middle = [exact(entry, "each entry of --centre") for entry in point or ()]
    return {"support": ends, "centre": middle[0] if len(middle) == 1 else middle or None}

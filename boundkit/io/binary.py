"""Files that are not text: NumPy's arrays, Excel's workbooks and Parquet tables."""

import io
import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile, islice, pairwise
from typing import Any

import numpy as np

from ..errors import InputError, quoted
from ..numerics.floats import Array, real_array
from .cells import Record
from .grids import SAMPLE_ROWS, Grid, laid_out
from .layout import is_among
from .numerals import is_number, is_quantity
from .opening import MAX_MB, Request, read_bytes
from .parts import Batch, Portion


@contextmanager
def _refusing_damage(asked: Request) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged file makes these libraries raise almost anything.
        problem = f"{asked.name} is not a {asked.suffix} file of numbers: {quoted(error)}"
        raise InputError(problem) from None


def _pick(names: Sequence[str], asked: Request) -> str:
    file, sheet = asked.name, asked.sheet
    found = [name for name in names if sheet is None or name.casefold() == sheet.casefold()]
    if sheet not in names and len(found) != 1:
        raise InputError(f"{file} holds {quoted(', '.join(names), 120)}; pick one with --sheet")
    return found[0] if len(found) == 1 else str(sheet)


def _cell(value: object) -> str:
    """A number that is stored as text keeps Excel's apostrophe, if its mark is open to doubt."""
    text = "" if value is None else str(value).strip()
    return f"'{text}" if "," in text and is_number(text) else text


def _has_numbers(page: Any) -> bool:
    cells = (cell for row in page.rows for cell in row)
    return any(cell.data_type == "f" or is_quantity(_cell(cell.value)) for cell in cells)


def read_array(asked: Request) -> Array:
    """The vector, as one column, or the matrix in a .npy or .npz file, in its own type of number.

    A plain .npy file is mapped, and not copied. Pickles are refused.
    """
    mapped = asked.name.lower().endswith(".npy") and os.path.isfile(asked.source)
    with _refusing_damage(asked):
        file = asked.source if mapped else io.BytesIO(read_bytes(asked.source))
        stored = np.load(file, allow_pickle=False, mmap_mode="r" if mapped else None)
        if not isinstance(stored, np.ndarray):
            if sum(part.file_size for part in stored.zip.infolist()) > MAX_MB * 2**20:
                raise InputError(f"{asked.name} unpacks past the limit of {MAX_MB} MB")
            stored = stored[_pick(stored.files, asked)]
    if stored.ndim > 2 or stored.size == 0:
        raise InputError(f"{asked.name} has shape {stored.shape}; a vector or a matrix is needed")
    values = np.asarray(stored) if stored.dtype.kind in "iuf" else real_array(stored, asked.name)
    values = values.reshape(math.prod(stored.shape[:1]), -1)
    if not len(values := values[asked.rows]):
        raise InputError(f"{asked.name} has no rows within --rows")
    return values


def sheet_grid(asked: Request) -> Grid:
    """The data in a worksheet. A formula gives the value that was saved."""
    try:
        import openpyxl
    except ImportError:
        raise InputError(
            f"{asked.name} needs the extra `excel`: run `pip install openpyxl`"
        ) from None
    file = io.BytesIO(read_bytes(asked.source))
    with _refusing_damage(asked), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file)
        filled = [page.title for page in book.worksheets if _has_numbers(page)]
        title = _pick(filled if asked.sheet is None and filled else book.sheetnames, asked)
        page = book[title]
        if formulas := [cell for row in page.rows for cell in row if cell.data_type == "f"]:
            saved = openpyxl.load_workbook(file, data_only=True)[title]
            for cell in formulas:  # One without a value stays, so that it is refused.
                if (value := saved[cell.coordinate].value) is not None:
                    cell.value = value
        columns = [list(map(_cell, column)) for column in page.iter_cols(values_only=True)]
    rows = enumerate(zip(*dropwhile(lambda cells: not any(cells), columns), strict=True), 1)
    kept = [Record(k, list(cells)) for k, cells in rows if any(cells) and k < asked.span.stop]
    grid = laid_out(lambda: iter(kept), asked)[0]
    for above, below in pairwise(grid.rows() if grid.width == 1 else ()):
        if below.line > above.line + 1:  # In a single column, a missing value leaves nothing else.
            raise InputError(
                f"{asked.name}, line {above.line + 1}: an empty cell among the data; fix or drop "
                "such rows, or give the data's lines with --rows FIRST:LAST"
            )
    return grid


def parquet_file(asked: Request) -> Any:
    """A Parquet file that has rows within --rows. They are unpacked on demand."""
    import pyarrow.parquet

    with _refusing_damage(asked):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(read_bytes(asked.source)))
    if not range(file.metadata.num_rows)[asked.rows]:
        raise InputError(f"{asked.name} has no rows, or none within --rows")
    return file


def listed_vectors(file: Any, asked: Request) -> Array | None:
    """The column whose cells are lists, as embeddings are stored; None if none was meant."""
    import pyarrow.compute

    names = [each.name for each in file.schema_arrow if "list<" in str(each.type)]
    if not (names := [x for x in names if not asked.columns or is_among(x, asked.columns)]):
        return None
    if len(names) > 1 or len(asked.columns) > 1:
        raise InputError(
            f"{asked.name}: pick one column of lists with --column: {', '.join(names)}"
        )
    with _refusing_damage(asked):
        lists = file.read(names)[0][asked.rows]
    lengths = pyarrow.compute.list_value_length(lists).fill_null(0).to_numpy()
    if (odd := (lengths != lengths[0]) | (lengths == 0)).any():
        row = asked.rows.start + 1 + odd.argmax()
        raise InputError(
            f"{asked.name}, row {row}: its list is empty, or unlike the first in length"
        )
    return np.asarray(pyarrow.compute.list_flatten(lists)).reshape(len(lists), -1)


def parquet_grid(asked: Request, file: Any) -> Grid:
    """A Parquet table, whose rows count as lines from 1. pandas' index gives their labels."""
    with _refusing_damage(asked):
        schema = file.schema_arrow
        stored = (schema.pandas_metadata or {}).get("index_columns", [])
    index = [name for name in stored if name in schema.names]
    names = [name for name in schema.names if name not in index]

    def rows(batch: Any, start: int) -> Iterator[Record]:
        for top in range(0, len(batch), SAMPLE_ROWS):
            columns = (column.to_pylist() for column in batch[top : top + SAMPLE_ROWS].columns)
            for line, row in enumerate(zip(*columns, strict=True), start + top + 1):
                yield Record(line, list(map(_cell, row)))

    def parts() -> Iterator[Portion]:
        start = 0
        with _refusing_damage(asked):
            for whole in file.iter_batches():
                skipped = max(asked.rows.start - start, 0)
                batch = whole.select(index + names)[skipped : max(asked.rows.stop - start, 0)]
                if len(batch):
                    yield Batch(rows(batch, start + skipped), batch)
                start += len(whole)

    header = ["", *index[1:], *names] if index else names
    sample = islice((row for part in parts() for row in part.rows), SAMPLE_ROWS)
    return Grid(asked.name, [header], len(header), list(sample), parts)

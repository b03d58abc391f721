"""Users' files: matrices and columns of data, as text tables or as `.npy`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arithmetic.floats import Array, finite_array
from ..errors import InputError, quoted
from . import numerals
from .cells import DECIMAL_HINT
from .layout import SAMPLE_ROWS, Grid, counts_rows, find_grid

MAX_TEXT_MB = 256
MAX_ARRAY_MB = 2048

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".npy", ".json", ".toml", ".xlsx", ".xls", ".py")


@dataclass(frozen=True)
class Table:
    """The numbers of a file. `place(i, j)` names a cell, and `notes` say what was left out."""

    values: Array
    place: Callable[[int, int], str]
    header: tuple[str, ...] | None = None
    labels: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    cells: Sequence[str] | None = field(default=None, repr=False)

    def texts(self) -> list[list[str]] | None:
        """The rows as plain decimal strings, or None for a binary file."""
        if self.cells is None:
            return None
        flat, width = list(map(str.strip, self.cells)), self.values.shape[1]
        return [flat[start : start + width] for start in range(0, len(flat), width)]


@dataclass(frozen=True)
class Column:
    """One column of a file."""

    values: Array
    name: str
    notes: tuple[str, ...]
    cells: Sequence[str] | None = field(repr=False)

    def texts(self) -> list[str] | None:
        """The values as plain decimal strings, or None for a binary file."""
        return None if self.cells is None else list(map(str.strip, self.cells))


def names_a_file(text: str) -> bool:
    """Whether an argument is meant as a file name, even of a file that is missing."""
    try:
        return text.lower().endswith(_SUFFIXES) or (text != "" and Path(text).exists())
    except OSError:  # too long to be a name
        return False


def read_text(path: str | Path) -> str:
    """The contents of a UTF-8 file."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_MB * 2**20 + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text; save it as such (in Excel, CSV UTF-8)"
        ) from None
    if len(text) > MAX_TEXT_MB * 2**20:
        raise InputError(f"{path} is past the limit of {MAX_TEXT_MB} MB for text; use .npy")
    return text


def read_table(path: str | Path, decimal: str | None = None) -> Table:
    """Every column of numbers in a file."""
    return read_columns(path, None, decimal)


def read_columns(
    path: str | Path, columns: Sequence[str] | None = None, decimal: str | None = None
) -> Table:
    """The chosen columns, each by name or by number from 1; by default all that hold numbers."""
    if _is_binary(path):
        return _binary_table(path, columns)
    grid = _grid(path, decimal)
    return _table(grid, [_find(grid, name) for name in columns] if columns else None, decimal)


def read_column(path: str | Path, column: str | None = None, decimal: str | None = None) -> Column:
    """One column, which need not be named if it is the only one with numbers."""
    if _is_binary(path):
        table = _binary_table(path, None if column is None else [column])
        if min(table.values.shape) > 1:
            raise _several(path, [str(j + 1) for j in range(table.values.shape[1])])
        return Column(table.values.ravel(), column or "1", (), None)
    grid = _grid(path, decimal)
    chosen = _only_column(grid) if column is None else [_find(grid, column)]
    table = _table(grid, chosen, decimal)
    name = grid.title(chosen[0]) if len(chosen) == 1 else ""
    return Column(table.values.ravel(), name, table.notes, table.cells)


def _only_column(grid: Grid) -> list[int]:
    """The one column with numbers, or all of them if the file is a list on one line."""
    chosen = _numeric(grid, empty=False)
    if len(grid.lines) == 1 and len(chosen) == grid.width > 2 and not grid.headers:
        return chosen
    if len(chosen) > 1:
        split = grid.width == 2 and grid.separator == "," and not grid.headers
        raise _several(grid.name, list(map(grid.title, chosen)), f" ({DECIMAL_HINT})" * split)
    if chosen[0] < grid.width - 1 and len(grid.lines) > 2 and counts_rows(grid.column(chosen[0])):
        raise InputError(
            f"{grid.name}: only column {grid.title(chosen[0])} has plain numbers, and they count "
            "the rows; pick a column with --column"
        )
    return chosen


def _several(path: str | Path, titles: list[str], hint: str = "") -> InputError:
    listed = ", ".join(title[:40] for title in titles[:8]) + ", ..." * (len(titles) > 8) + hint
    return InputError(f"{path} has several columns of numbers; pick one with --column: {listed}")


def _grid(path: str | Path, decimal: str | None) -> Grid:
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be '.' or ',', not {quoted(decimal)}")
    return find_grid(read_text(path), str(path), decimal)


def _find(grid: Grid, name: str) -> int:
    for fold in (str.strip, lambda text: " ".join(text.casefold().split())):
        for header in grid.headers:
            matches = [j for j in range(grid.width) if fold(header[j]) == fold(name)]
            if len(matches) > 1:
                raise InputError(f"{grid.name} has several columns {quoted(name)}; give a number")
            if matches:
                return matches[0]
    return _numbered(name, [grid.title(j) for j in range(grid.width)], grid.name)


def _numbered(name: str, titles: Sequence[str], file: str) -> int:
    if name in (numbers := [str(j + 1) for j in range(len(titles))]):
        return numbers.index(name)
    raise InputError(
        f"{file} has no column {quoted(name)}; it has {quoted(', '.join(titles), 120)}"
    )


def _numeric(grid: Grid, *, empty: bool) -> list[int]:
    """The columns meant as numbers. One that has only missing values counts if `empty` is set."""

    def counts(j: int) -> bool:
        rows = range(j, len(grid.cells), grid.width)
        if any(numerals.is_number(grid.cells[k]) for k in rows):
            return True
        cells = grid.column(j)
        damaged = all(map(numerals.is_decorated, cells)) or (
            empty and all(map(numerals.is_missing, cells))
        )
        return damaged and (j > 0 or not empty)

    if found := [j for j in range(grid.has_labels, grid.width) if counts(j)]:
        return found
    raise InputError(f"{grid.name} has no column of numbers besides its row labels")


def _table(grid: Grid, chosen: list[int] | None, decimal: str | None) -> Table:
    notes, labels = list(grid.notes), None
    if chosen is None:
        chosen = _numeric(grid, empty=True)
        if chosen[0] > 0:
            labels = tuple(map(str.strip, grid.column(0)))
        if others := [grid.title(j) for j in range(1, grid.width) if j not in chosen]:
            notes.append(f"{grid.name}: left out the text in column {', '.join(others)}.")
    width = len(chosen)
    cells = [""] * (len(grid.lines) * width)
    for position, j in enumerate(chosen):
        cells[position::width] = grid.column(j)

    def place(i: int, j: int) -> str:
        return grid.place(i, chosen[j])

    def kth(k: int) -> str:
        return place(*divmod(k, width))

    nearby = grid.cells[: SAMPLE_ROWS * grid.width]
    mark = decimal or numerals.decimal_mark(cells, kth, grid.separator, nearby)
    values, plain = numerals.parse(cells, kth, mark)
    headers = [tuple(header[j] for j in chosen) for header in grid.headers]
    header = labels if labels in headers else next(iter(headers), None)
    return Table(values.reshape(-1, width), place, header, labels, tuple(notes), plain)


def _is_binary(path: str | Path) -> bool:
    return str(path).lower().endswith(".npy")


def _binary_table(path: str | Path, columns: Sequence[str] | None) -> Table:
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, EOFError):
        raise InputError(f"{path} is not a .npy file of numbers") from None
    if stored.size * 8 > MAX_ARRAY_MB * 2**20:
        raise InputError(f"{path} is past the limit of {MAX_ARRAY_MB} MB")
    if stored.ndim > 2 or stored.size == 0:
        raise InputError(f"{path} has shape {stored.shape}; a vector or a matrix is needed")
    values = finite_array(np.array(stored), str(path)).reshape(len(np.atleast_1d(stored)), -1)
    if columns:
        titles = [str(j + 1) for j in range(values.shape[1])]
        values = values[:, [_numbered(name, titles, str(path)) for name in columns]]
    return Table(values, lambda i, j: f"{path}, row {i + 1}, column {j + 1}")

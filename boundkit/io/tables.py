"""The columns of numbers in a file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..errors import InputError, quoted
from ..numerics.floats import Array
from . import binary, numerals, summaries
from .columns import ChosenColumns
from .grids import Grid, text_grid
from .layout import is_among
from .opening import COLUMN_NUMBERS, File, Request

Names = tuple[str, ...] | None

_IDENTIFIER = re.compile(r"(?:^|[_ ])(?:id|index)$", re.IGNORECASE)
_IF_ONE_NUMBER = {
    ",": " (for decimal commas, pass --decimal ,)",
    " ": " (if the spaces mark thousands, remove them instead)",
}


@dataclass(frozen=True)
class Table:
    """Numbers from a file, with the names of their columns and rows where it has them.

    `texts()` lists them row after row as exact decimal strings, or is None for binary numbers.
    `place(i, j)` names a cell for a message, or its row if j is None. `name` is that of a
    single column, or else its number.
    """

    values: Array
    header: Names = None
    name: str = ""
    texts: Callable[[], list[str] | None] = field(default=lambda: None, repr=False)
    labels: Callable[[], Names] = field(default=lambda: None, repr=False)
    place: Callable[[int, int | None], str] = field(default="[{}, {}]".format, repr=False)


def read_table(
    source: File,
    *,
    columns: Sequence[str | int] = (),
    rows: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    matrix: bool = False,
) -> Table:
    """The chosen columns, each by name or by number from 1; by default all that hold numbers.

    `matrix` says that a square matrix or a spectrum is expected, which settles some layouts.
    """
    return _finite(_read(Request(source, columns, rows, sheet, decimal, matrix), _all_columns))


def read_column(
    source: File,
    *,
    column: str | int | None = None,
    rows: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Table:
    """One column, which need not be named if it is the only one with numbers. `values` is flat."""
    asked = Request(source, [] if column is None else [column], rows, sheet, decimal)
    table = _finite(_read(asked, _only_column))
    if min(table.values.shape) > 1 or (asked.columns and table.values.shape[1] > 1):
        raise _several(asked.name, table.header or _numbers(table.values.shape[1]))
    return replace(table, values=table.values.ravel())


def read_samples(
    source: File,
    *,
    columns: Sequence[str | int] = (),
    rows: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Table:
    """A sample in each row: numbers as `read_column` finds them, or else vectors.

    A NumPy file keeps its type of number, and its entries are not checked to be finite.
    """
    asked = Request(source, columns, rows, sheet, decimal)
    table = _read(asked, partial(_only_column, vectors=True), lists=True)
    on_one_line = len(table.values) == 1 and not (asked.columns or table.header)
    if on_one_line and asked.suffix not in (".npy", ".npz", ".parquet"):
        return Table(table.values.T, place=lambda i, j: table.place(0, i))
    return table


def _read(
    asked: Request, unnamed: Callable[[Grid, Request], list[int]], *, lists: bool = False
) -> Table:
    """The columns that were asked for, or else a column of `lists`, or those `unnamed` picks."""
    if asked.suffix in (".npy", ".npz"):
        return _array_table(binary.read_array(asked), asked.columns, asked)
    if asked.suffix == ".parquet":
        stored = binary.parquet_file(asked)
        if lists and (vectors := binary.listed_vectors(stored, asked)) is not None:
            return _array_table(vectors, [], asked)
        grid = binary.parquet_grid(asked, stored)
    else:
        grid = binary.sheet_grid(asked) if asked.suffix == ".xlsx" else text_grid(asked)
    chosen = [j for name in asked.columns for j in _find(grid, name)] or unnamed(grid, asked)
    numbers = ChosenColumns(grid, chosen, asked.decimal)
    if not (asked.has_end or (asked.matrix and len(chosen) > 1)):
        summaries.refuse(numbers)
    header = tuple(map(grid.title, chosen)) if grid.headers else None
    name = grid.title(chosen[0]) * (len(chosen) == 1)
    return Table(numbers.values, header, name, numbers.texts, numbers.labels, numbers.place)


def _array_table(values: Array, columns: list[str], asked: Request) -> Table:
    titles = _numbers(values.shape[1])
    chosen = [j for name in columns for j in _numbered(name, titles, asked.name)]

    def place(i: int, j: int | None) -> str:
        column = "" if j is None else f", column {(chosen[j] if chosen else j) + 1}"
        return f"{asked.name}, row {asked.rows.start + 1 + i}{column}"

    name = titles[chosen[0]] if chosen else "1"
    return Table(values[:, chosen] if chosen else values, name=name, place=place)


def _finite(table: Table) -> Table:
    # A mapped file is read-only, and its copy outlives it.
    values = np.require(table.values, float, "W")
    if not (finite := np.isfinite(values)).all():
        i, j = divmod(int(finite.argmin()), values.shape[1])
        raise InputError(
            f"{table.place(i, j)} is {values[i, j]}; every entry must be a finite number"
        )
    return replace(table, values=values)


def _numbers(count: int) -> list[str]:
    return [str(j + 1) for j in range(count)]


def _find(grid: Grid, name: str) -> list[int]:
    for header in grid.headers:
        matches = [j for j, title in enumerate(header) if title == name] or [
            j for j, title in enumerate(header) if is_among(name, [title])
        ]
        if len(matches) > 1:
            raise InputError(f"{grid.name} has several columns {quoted(name)}; give a number")
        if matches:
            return matches
    return _numbered(name, [grid.title(j) for j in range(grid.width)], grid.name)


def _numbered(name: str, titles: Sequence[str], file: str) -> list[int]:
    """The column of this number, or those from FIRST:LAST."""
    if (match := COLUMN_NUMBERS.fullmatch(name)) is not None:
        first, last = int(match[1]), int(match[2] or len(titles)) if ":" in name else int(match[1])
        if first <= last <= len(titles):
            return list(range(first - 1, last))
    raise InputError(
        f"{file} has no column {quoted(name)}; it has {quoted(', '.join(titles), 120)}"
    )


def _numeric(grid: Grid, *, missing: bool) -> list[int]:
    """The columns meant as numbers. One that has only missing values counts if `missing` is set."""

    def counts(j: int) -> bool:
        cells = grid.head(j)
        if all(map(numerals.is_missing, cells)):
            named = bool(grid.headers and grid.headers[0][j])
            later = (numerals.is_number(row.cells[j]) for row in grid.rows())
            return (named or any(cells)) and ((missing and j > 0) or any(later))
        return any(map(numerals.is_number, cells)) or (
            (j > 0 or not missing) and all(map(numerals.is_quantity, cells))
        )

    # The first column names the rows if it has no name, or if it repeats the header.
    corner, *names = grid.headers[0] if grid.headers else [""]
    labelled = names and (corner in ("", "Unnamed: 0") or (names[1:] and names == grid.head(0)))
    if found := [j for j in range(bool(labelled), grid.width) if counts(j)]:
        return found
    raise InputError(f"{grid.name} has no column of numbers besides its row labels")


def _all_columns(grid: Grid, asked: Request) -> list[int]:
    chosen = _numeric(grid, missing=True)
    if asked.matrix and len(chosen) == 1 and sum(any(grid.head(j)) for j in range(grid.width)) > 2:
        raise InputError(
            f"{grid.name} has one column of numbers and several of text, like a matrix in long "
            "form; save it as a square table (pandas: pivot), or a spectrum as one column"
        )
    return chosen


def _only_column(grid: Grid, asked: Request, *, vectors: bool = False) -> list[int]:
    """The one column with numbers, or all if they are `vectors` or a list on one line."""
    chosen = _numeric(grid, missing=False)
    if len(grid.sample) == 1 and len(chosen) == grid.width > 2 and not grid.headers:
        return chosen
    if len(chosen) > 1:
        # 28,38 and 82 829 may each be one number.
        split = grid.width == 2 and all(map(str.isdecimal, grid.head(1)))
        hint = _IF_ONE_NUMBER.get(grid.separator, "") * split
        if not vectors or (hint and not grid.headers):
            raise _several(grid.name, list(map(grid.title, chosen)), hint)
        chosen = _numeric(grid, missing=True)
        for j in chosen:
            first, named = j == chosen[0], _IDENTIFIER.search(grid.title(j))
            if named or (
                len(grid.sample) > (3 if first else 9) and _identify(grid.head(j), first=j == 0)
            ):
                run = f"{chosen[1] + 1}:" if first else f"{chosen[0] + 1}:{j}"
                raise InputError(
                    f"{grid.name}: column {grid.title(j)} may just identify the rows; pick the "
                    f"data with --column NAME, or a run such as --column {run}"
                )
        return chosen
    [j] = chosen
    after = {cell for k in range(j + 1, grid.width) for cell in grid.head(k) if cell}
    units = len(after) > 1 and grid.separator == " " and not grid.headers
    if units or (after and _identify(grid.head(j), first=j == 0)):
        doubt = "the words after them may be units" if units else "they may just identify the rows"
        raise InputError(
            f"{grid.name}: only column {grid.title(j)} has plain numbers, and {doubt}; pick a "
            "column with --column"
        )
    return chosen


def _identify(cells: list[str], *, first: bool) -> bool:
    """Whether these are whole numbers that rise or, in a first column, differ but are as long."""
    rising = all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
    codes = first and len(set(cells)) == len(cells) and len(set(map(len, cells))) == 1
    return all(map(str.isdecimal, cells)) and (rising or codes)


def _several(name: str, titles: Sequence[str], hint: str = "") -> InputError:
    listed = ", ".join(title[:40] for title in titles[:8]) + ", ..." * (len(titles) > 8) + hint
    return InputError(f"{name} has several columns of numbers; pick one with --column: {listed}")

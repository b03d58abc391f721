"""Where the data lie among rows of cells, and what their columns are called.

The data start at the first row with numbers, unless those numbers name the columns. Rows above are
headers if they fit the columns, and titles if not. A row that may be either is refused.
"""

import re
from collections import Counter
from collections.abc import Sequence

from ..errors import InputError, quoted
from .cells import Record
from .numerals import is_missing, is_number, is_quantity
from .opening import COLUMN_NUMBERS, Request

_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"[(\[]\D.*[)\]]|-?")


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(k) for k, cell in enumerate(cells, first)) for first in (0, 1))


def is_among(name: str, names: Sequence[str]) -> bool:
    """Whether a name is one of these, whatever its letter case and spacing."""
    return name.casefold().split() in [other.casefold().split() for other in names]


def find_width(rows: list[Record], name: str) -> int:
    """The commonest length of the rows with numbers. A later row wins a tie."""
    if lengths := [len(cells) for _, cells in reversed(rows) if any(map(is_number, cells))]:
        return Counter(lengths).most_common(1)[0][0]
    seen = f"; line {rows[-1].line} reads {quoted(' '.join(rows[-1].cells))}" if rows else ""
    raise InputError(f"{name} has no rows of plain numbers, without units or currency signs{seen}")


def find_start(rows: list[Record], width: int, asked: Request) -> int:
    """The position of the first row of data."""
    numbered = [COLUMN_NUMBERS.fullmatch(x) for x in asked.columns]
    wanted = [x for x, k in zip(asked.columns, numbered, strict=True) if not k or int(k[1]) > width]

    def is_data(cells: list[str]) -> bool:
        numbers = map(is_number, cells)
        return any(numbers) if len(cells) == width else 2 * sum(numbers) > len(cells)

    def names_columns(row: Record) -> bool:
        names = [" ".join(row.cells)] if width == 1 else row.cells
        return any(is_among(x, names) for x in wanted)

    data = [i for i, (_, cells) in enumerate(rows) if is_data(cells)]
    # Numbers above a header that the user named are details of the export.
    header = next((i for i, row in enumerate(rows[: data[-1]]) if names_columns(row)), 0)
    start = next(i for i in data if i >= header or header in data)
    above, first, below = rows[:start], rows[start], [cells for _, cells in rows[start + 1 :]]
    if above and names_columns(above[-1]):
        return start
    headed = above and above[-1].line == first.line - 1 and _fills(above[-1].cells, first.cells)
    if below and not headed:
        verdict = names_columns(first) or _are_names(first.cells, below, asked.matrix)
        if verdict is None:
            raise _either(asked.name, first, rows[start + 1].line)
        if verdict:
            return start + 1
    if above and _may_be_data(above, first):
        raise _either(asked.name, above[-1], first.line)
    return start


def _either(name: str, row: Record, after: int) -> InputError:
    if "".join(row.cells).endswith("*"):  # Starting below it would drop the factor.
        return InputError(
            f"{name}, line {row.line}: this is a factor for the numbers below, as MATLAB prints "
            "them; save them in full, with writematrix"
        )
    return InputError(
        f"{name}, line {row.line}: {quoted(' '.join(row.cells).strip())} may be a heading or data; "
        f"pass --rows {after}: to start below it, or --rows {row.line}: to read it as data"
    )


def _are_names(first: list[str], below: list[list[str]], matrix: bool) -> bool | None:
    """Whether the first row with numbers is a header all the same. None if it may be."""
    corner, *names = first
    labels, height, width = [cells[0] for cells in below], len(below), len(below[0])
    if len(first) == width - 1:  # as pandas prints a table
        return counts_rows(first) and _are_labels(labels)
    if names and not corner and all(labels) and (counts_rows(names) or _are_labels(labels)):
        return True
    if height > 1 and not is_number(corner) and names[:height] == labels:  # a labelled matrix
        return True
    columns = [[cells[j] for cells in below if j < len(cells)] for j in range(len(first))]
    numbers = [(x, column) for x, column in zip(first, columns, strict=True) if is_number(x)]
    under = [cell for _, column in numbers for cell in column]
    four_digits = sum(len(cell) == 4 and cell.isdigit() for cell in under)
    if all(_YEAR.fullmatch(x) for x, _ in numbers) and 2 * four_digits < len(under):
        return len(numbers) > 1 or None
    # pandas' default names are 0, 1, 2, and it writes every float with a point or an exponent.
    floats = all("." in cell or "e" in cell for cell in under)
    if floats and corner[:1].isalpha() and names[:3] == ["0", "1", "2"] and counts_rows(names):
        return True
    if any(
        x[:1].isalpha() and not (is_number(x) or is_missing(x)) and all(map(is_number, column))
        for x, column in zip(first, columns, strict=True)
    ):
        return None
    # Whole numbers after a label, above nothing but decimals, may be doses or sizes.
    after_label = not is_number(corner) and len(numbers) > 1 and height > 2
    if after_label and any(x.isdecimal() and all("." in y for y in ys) for x, ys in numbers):
        return None
    if not counts_rows(first) or (matrix and 1 < width == height + 1):
        return False
    if (matrix and 1 < width == height) or (floats and corner == "0" and width > 2):
        return True
    return None if corner == "0" and (width > 2 or "0" not in labels) else False


def _are_labels(cells: list[str]) -> bool:
    return counts_rows(cells) or not any(is_number(cell) or is_missing(cell) for cell in cells)


def _fills(names: list[str], data: list[str]) -> bool:
    """Whether a row has a name for each column, or for all but the first."""
    if len(data) == 1:
        return any(names)
    needed = [name for name, cell in zip(names[1:], data[1:], strict=False) if cell]
    return len(names) == len(data) and all(needed or names[:1])


def _may_be_data(above: list[Record], first: Record) -> bool:
    """Whether the row just above the first numbers may be data with bad cells, or their scale."""
    (line, row), data = above[-1], first.cells
    adjacent = first.line == line + 1
    headed = any(
        line - other.line <= first.line - line and _fills(other.cells, data)
        for other in above[-2:-1]
    )
    if len(data) == 1:
        row = [" ".join(row)]
    elif len(row) != len(data):
        return headed or is_number(row[0])
    cells = [cell for cell, value in zip(row, data, strict=True) if is_number(value)]
    labelled = not is_number(data[0]) and data[0] != ""
    if not any(cells):  # a title padded with separators, or a label without its values
        return len(data) == 1 or (row[0] != "" and (headed or (labelled and adjacent)))
    if headed:  # only units may stand between the names and the data
        units = all(map(_UNIT.fullmatch, cells)) and set(cells) != {"-"}
        return not units and (row[0] != "" or data[0] == "")
    return all(is_missing(x) or is_quantity(x) or is_number(x.split()[0]) for x in cells)


def are_units(row: list[str], above: list[str]) -> bool:
    """Whether a row under another holds units: they have brackets, or leave out the labels."""
    return all(map(_UNIT.fullmatch, row)) or (not row[0] and len(set(above)) >= len(set(row)))


def as_header(row: list[str], data: list[Record], width: int) -> list[str] | None:
    """A row as the names of the columns, if it fits them."""
    if width == 1 and row:
        return [" ".join(row).strip()]
    if len(row) == width - 1 > 0:
        if not any(cells[-1] for _, cells in data):
            return [*row, ""]  # only the rows of data end in a separator
        # R leaves the label column without a name. But a square of numbers has no labels.
        labels = [cells[0] for _, cells in data]
        if _are_labels(labels) and not (len(data) == width and is_number(labels[0])):
            return ["", *row]
    if len(row) != width:
        return None
    names = [name for name, cell in zip(row, data[0].cells, strict=False) if cell]
    return row if 2 * sum(name not in ("", "-") for name in names) >= len(names) else None

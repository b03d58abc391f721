"""Where the data lie in a text table, and what its columns are called.

The data start at the first row with numbers, unless those numbers name the columns. Rows just above
it that look like damaged data count as data too, so that they are refused and not skipped. Any
other row above is a header, if it fits the columns, or else a title.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import InputError, quoted
from .cells import Row, collect, find_separator, rows_of, split_plain
from .numerals import is_decorated, is_missing, is_number

SAMPLE_ROWS = 200

_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|mean|average)(?: \(.*\))?:? *", re.IGNORECASE)
_LOOSE_NUMBER = re.compile(r"(?<![\w.])\d")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Grid:
    """The data cells of a file, row after row, and what stood round them."""

    name: str
    cells: list[str]
    width: int
    lines: Sequence[int]
    headers: list[list[str]]  # nearest to the data first
    separator: str
    notes: list[str]

    def column(self, j: int) -> list[str]:
        return self.cells[j :: self.width]

    def title(self, j: int) -> str:
        """A column's name, or else its number."""
        return (self.headers and self.headers[0][j]) or str(j + 1)

    def place(self, i: int, j: int) -> str:
        return f"{self.name}, line {self.lines[i]}, column {self.title(j)}"

    @property
    def has_labels(self) -> bool:
        """Whether the first column names the rows: it has no name, or it repeats the header."""
        if self.width == 1 or not self.headers:
            return False
        corner, *names = self.headers[0]
        return corner in ("", "Unnamed: 0") or (len(names) > 1 and names == self.column(0))


def find_grid(text: str, name: str, decimal: str | None) -> Grid:
    """Split a file into cells. Whatever is left out, or is open to doubt, is named in the notes."""
    separator = find_separator(text, decimal)
    rows = rows_of(text, separator, name)
    sample = list(islice(rows, SAMPLE_ROWS))
    width = _width(sample, name)
    start = _first_data_row(sample, width, name)
    above, data = sample[:start], sample[start:]
    cells, lines = split_plain(text, data[0].line, width, separator) or collect(
        chain(data, rows), width, separator, name
    )
    headings = above or _commented_header(text, data[0].line, width, separator)
    fitted = (_as_header(row, data, width) for row in reversed(headings))
    headers = [header for header in fitted if header]
    if separator == "," and above and headers and len(above[-1].cells) < width:
        _refuse_surplus_commas(text, above[-1], headers[0], name)
    while width > 1 and not any(header[-1] for header in headers):  # separators that end each line
        if any(map(str.strip, islice(cells, width - 1, None, width))):
            break
        del cells[width - 1 :: width]
        width, headers = width - 1, [header[:-1] for header in headers]

    notes = [f"{name}: {note}." for note in _doubts(above, data[0], bool(headers))]
    if width == 1 and separator == " " and decimal is None and "," in "".join(cells[:SAMPLE_ROWS]):
        notes.append(f"{name}: read as one column, so its commas are parts of numbers.")
    gaps = lines[-1] - lines[0] + 1 - len(lines)
    if gaps and (skipped := gaps - "".join(cells[width:]).count("\n")):
        notes.append(f"{name}: lines among the data that are empty or comments: {skipped}.")
    grid = Grid(name, cells, width, lines, headers, separator, notes)
    _refuse_totals(grid)
    return grid


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(
        all(cell.strip() == str(k) for k, cell in enumerate(cells, first)) for first in (0, 1)
    )


def _width(sample: list[Row], name: str) -> int:
    """The commonest length of the rows with numbers. A later row wins a tie."""
    if lengths := [len(cells) for _, cells in reversed(sample) if any(map(is_number, cells))]:
        return Counter(lengths).most_common(1)[0][0]
    if len(sample) > 1:
        line, cells = sample[-1]
        raise InputError(
            f"{name} has no plain numbers; line {line} reads {quoted(' '.join(cells))}"
        )
    raise InputError(f"{name} has no rows of numbers")


def _first_data_row(sample: list[Row], width: int, name: str) -> int:
    def is_data(cells: list[str]) -> bool:
        numbers = sum(map(is_number, cells))
        return numbers > 0 if len(cells) == width else numbers * 2 > len(cells)

    start = next(i for i, (_, cells) in enumerate(sample) if is_data(cells))
    first, rest = sample[start], [cells for _, cells in sample[start + 1 :]]
    names = [cell.strip() for cell in first.cells]
    previous = sample[start - 1] if start else None
    has_header = previous and previous.line == first.line - 1 and _fills(previous.cells, width)
    if rest and not has_header:
        if _are_names(names, rest):
            return start + 1
        if _may_be_a_name(names, rest):
            raise InputError(
                f"{name}, line {first.line}: {names[-1]} may be a value, or a column's name such "
                f"as a year or pandas' 0; write it as {names[-1]}.0, or put a letter in the name"
            )
    columns = [j for j, cell in enumerate(names) if is_number(cell)]
    while start > 0 and _is_damaged(sample[:start], columns, width):
        start -= 1
    return start


def _are_names(first: list[str], rest: list[list[str]]) -> bool:
    """Whether the first row with numbers is a header all the same."""
    corner, *names = first
    labels, height, width = [cells[0].strip() for cells in rest], len(rest), len(rest[0])
    if len(first) == width - 1:  # as pandas prints a table
        return counts_rows(first) and _are_labels(labels)
    if not names:
        return False
    if not corner and (counts_rows(names) or _are_labels(labels)):
        return True
    if names[:height] == labels and (not corner or _is_word(corner)):  # a labelled matrix
        return True
    for j, cell in enumerate(first):  # a word that heads a column of numbers
        if _is_word(cell) and all(is_number(cells[j]) for cells in rest if j < len(cells)):
            return True
    if _years(first, rest) > 1:
        return True
    if not counts_rows(first) or height == width - 1:
        return False
    # pandas' default names, or else the row that makes a matrix one too tall
    return height == width or (corner == "0" and (width > 3 or _are_fractions(rest)))


def _may_be_a_name(first: list[str], rest: list[list[str]]) -> bool:
    if first == ["0"]:
        return _are_fractions(rest)
    return is_number(first[-1]) and _years(first, rest) == 1


def _years(first: list[str], rest: list[list[str]]) -> int:
    """How many numbers a row has, if they are all years and most of those below are unlike them."""
    columns = [j for j, cell in enumerate(first) if is_number(cell)]
    if not all(_YEAR.fullmatch(first[j]) for j in columns):
        return 0
    below = [cells[j].strip() for cells in rest for j in columns if j < len(cells)]
    alike = sum(len(cell) == 4 and cell.isdigit() for cell in below)
    return len(columns) if 2 * alike < len(below) else 0


def _are_fractions(rows: list[list[str]]) -> bool:
    return all("." in cell or "e" in cell for cells in rows for cell in cells)


def _is_word(cell: str) -> bool:
    return cell[:1].isalpha() and not is_missing(cell) and not _LOOSE_NUMBER.search(cell)


def _are_labels(cells: list[str]) -> bool:
    return counts_rows(cells) or not any(is_number(cell) or is_missing(cell) for cell in cells)


def _fills(cells: list[str], width: int) -> bool:
    """Whether a row has a name for each column, or for all but the first."""
    return width == 1 or (len(cells) == width and all(map(str.strip, cells[1:])))


def _is_damaged(above: list[Row], columns: list[int], width: int) -> bool:
    """Whether the last of these rows is data with bad cells, which must not pass as a heading."""
    line, row = above[-1]
    follows = len(above) > 1 and above[-2].line == line - 1
    if width == 1:
        if follows and row == above[-2].cells:
            return True
        cells = [" ".join(row)]
    elif len(row) != width:
        return follows and len(row) < width - (width > 2) and _fills(above[-2].cells, width)
    else:
        cells = [row[j] for j in columns if j < width]
        units = not row[0].strip() and all(cell.strip() in ("", "-") for cell in cells)
        padded_title = len(above) == 1 and not "".join(row[1:]).strip()
        if units or padded_title:
            return False
    return all(
        is_missing(cell) or is_decorated(cell) or (follows and _LOOSE_NUMBER.search(cell))
        for cell in cells
    )


def _commented_header(text: str, first: int, width: int, separator: str) -> list[Row]:
    """NumPy writes its header as a comment just above the data."""
    line = text.split("\n", first)[first - 2] if first > 1 else ""
    names = line.removeprefix("#").strip()
    cells = names.split(separator.strip() or None)
    return [Row(first - 1, cells)] if line[:1] == "#" and len(cells) == width else []


def _as_header(row: Row, data: list[Row], width: int) -> list[str] | None:
    names = [cell.strip() for cell in row.cells]
    if width == 1:
        return [" ".join(names).strip()]
    if len(names) == width - 1:
        if not any(cells[-1].strip() for _, cells in data):
            return [*names, ""]  # only the rows of data end in a separator
        # R leaves the label column without a name. But a square of numbers has no labels.
        labels = [cells[0] for _, cells in data]
        if _are_labels(labels) and not (len(data) == width and is_number(labels[0])):
            return ["", *names]
    named = sum(cell not in ("", "-") for cell in names)
    return names if len(names) == width and 2 * named >= width else None


def _refuse_surplus_commas(text: str, row: Row, header: list[str], name: str) -> None:
    """R quotes the names of its short header. Without quotes, a comma has split the numbers."""
    shifted = len(row.cells) > 1 and header[1:] == [cell.strip() for cell in row.cells]
    if shifted and not text.split("\n", row.line)[row.line - 1].startswith('"'):
        raise InputError(
            f"{name}, line {row.line}: {len(row.cells)} names for {len(header)} columns; name each "
            "column, or put numbers that contain a comma in quotes"
        )


def _doubts(above: list[Row], first: Row, has_header: bool) -> list[str]:
    """What the reader should check: all but a lone header of words, or bare rows of numbers."""
    if not above:
        unsure = first.cells == ["0"] or any(map(_is_word, first.cells))
        return [f"line {first.line} was read as data, not as names"] * (unsure and not has_header)
    numbered = above[0].cells[0].strip() and any(map(is_number, above[0].cells))
    if len(above) == 1 and has_header and not numbered:
        return []
    shown = ", ".join(quoted(" ".join(cells).strip(), 30) for _, cells in above[-4:])
    more = "..., " * (len(above) > 4)
    return [f"the data start on line {first.line}; read as headings: {more}{shown}"]


def _refuse_totals(grid: Grid) -> None:
    """Refuse a row that sums up the others. A variable or a category may have such a name, too."""
    for j in range(grid.width):
        if is_number(grid.cells[j]) and is_number(grid.cells[j - grid.width]):
            continue
        column = grid.column(j)
        for label, times in Counter(filter(_TOTAL.fullmatch, column)).items():
            variable = any(label in header and len(column) < grid.width for header in grid.headers)
            if not variable and (times == 1 or "total" in label.lower()):
                raise InputError(
                    f"{grid.name}, line {grid.lines[column.index(label)]}: the row {quoted(label)} "
                    "looks like a summary of the others; remove it, or rename it if it is data"
                )

"""Where the data lie in a text table: its separator, title, header and label column."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import InputError, quoted
from .numerals import is_decorated, is_missing, is_number

_SAMPLE_ROWS = 200
_COMMA_NUMBER = r"[+\-−]?\d[\d.\u00a0\u202f]*(?:,\d+)?(?:[eE][+-]?\d+)?"
_COMMA_NUMBERS = re.compile(rf"{_COMMA_NUMBER}(?: +{_COMMA_NUMBER})*")
_NOT_A_ROW = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|```|sep=.$")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|\[\d*,\d*\]')  # also R's [1,] and [,1]
_LOOSE_NUMBER = re.compile(r"(?<![\w.])\d")

Row = tuple[int, list[str]]  # the line's number, and its cells


@dataclass(frozen=True)
class Grid:
    """The data cells of a file, row after row, and what stood round them."""

    name: str
    cells: list[str]
    width: int
    lines: Sequence[int]
    headers: list[list[str]]  # nearest to the data first
    has_labels: bool
    separator: str
    notes: list[str]

    def column(self, j: int) -> list[str]:
        return self.cells[j :: self.width]

    def title(self, j: int) -> str:
        """A column's name, or else its number."""
        return (self.headers and self.headers[0][j]) or str(j + 1)

    def place(self, i: int, j: int) -> str:
        return f"{self.name}, line {self.lines[i]}, column {self.title(j)}"


def find_grid(text: str, name: str, decimal: str | None) -> Grid:
    """Split a file into cells. Whatever is left out is named in the notes."""
    separator = _separator(text, decimal)
    rows = _rows(text, separator, name)
    sample = list(islice(rows, _SAMPLE_ROWS))
    numeric = [cells for _, cells in sample if any(map(is_number, cells))]
    if not numeric:
        _refuse_numberless(sample, name)
    width = Counter(map(len, reversed(numeric))).most_common(1)[0][0]
    start = _first_data_row(sample, width, name)
    cells, lines = _split_plain(text, sample[start][0], width, separator) or _collect(
        chain(sample[start:], rows), width, name, separator
    )
    row_names = _are_row_names(cells[: width * _SAMPLE_ROWS : width])
    above = [row for _, row in reversed(sample[:start])]
    if not above:  # NumPy writes its header as a comment
        comment = "".join(text.split("\n", lines[0])[: lines[0] - 1][-1:]).lstrip("# ")
        above = [comment.split(separator.strip() or None)] if width > 1 else []
    headers = [header for row in above if (header := _as_header(row, width, row_names))]
    headers = [[cell.strip() for cell in header] for header in headers]
    while width > 1 and not any(h[width - 1] for h in headers) and not _filled(cells, width):
        del cells[width - 1 :: width]
        width -= 1
    if total := next((c for c in cells[-width:] if _TOTAL.fullmatch(c.strip())), None):
        raise InputError(
            f"{name}, line {lines[-1]}: the row {quoted(total)} is not data; remove it"
        )
    has_labels = width > 1 and bool(headers) and headers[0][0] in ("", "Unnamed: 0")
    notes = []
    if start > 1 or (start == 1 and not headers):
        notes.append(f"{name}: the data start on line {lines[0]}; the lines above are headings.")
    return Grid(name, cells, width, lines, headers, has_labels, separator, notes)


def _filled(cells: list[str], width: int) -> bool:
    return any(map(str.strip, islice(cells, width - 1, None, width)))


def _separator(text: str, decimal: str | None) -> str:
    """The separator of the data rows. A space stands for any run of white space."""
    lines = (line.strip(" \n") for line in _lines(text))
    wanted = (line for line in lines if line.strip() and not _NOT_A_ROW.match(line))
    sample = [_QUOTED.sub(_placeholder, line) for line in islice(wanted, 50)]
    data = [line for line in sample if any(map(is_number, re.split(r"[\s;,|]", line)))] or sample
    for separator in "\t;|,":
        if sum(separator in line for line in data) * 2 > len(data) or (
            data and separator in data[-1] and separator != ","
        ):
            break
    else:
        named = "".join(sample[:1])
        return "," if "," in named and named not in data and "," in "".join(data) else " "
    if separator == ",":
        numbers = [line for line in data if _COMMA_NUMBERS.fullmatch(line)]
        above = sample[: sample.index(numbers[0])] if numbers else []
        one_name = bool(above) and "," not in above[-1] and len(numbers) > 2
        spaced = any(" " in line for line in numbers)
        if len(numbers) * 2 > len(data) and (decimal == "," or one_name or spaced):
            return " "
    return separator


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _placeholder(match: re.Match[str]) -> str:
    return "0" if is_number(match[0].strip('"')) else "x"


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    """Every row that is neither empty nor a comment."""
    source = _lines(text.replace("\t", " ") if separator == " " else text)
    # A comment is blanked before parsing, since a stray quote in it would swallow the data.
    lines = (
        ""
        if line[0] in "#`s" and _NOT_A_ROW.match(line)
        else line.strip()
        if separator == " "
        else line
        for line in source
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            # pandas writes a missing value in a single column as "", which must not be dropped.
            if any(cells) or (separator == " " and cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: not a valid table ({error})") from None


def _refuse_numberless(sample: list[Row], name: str) -> None:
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
    if _has_numeric_header(sample[start:], name, named=start > 0):
        return start + 1
    columns = [j for j, cell in enumerate(sample[start][1]) if is_number(cell)]
    while start > 0 and _is_damaged(sample[:start], columns, width):
        start -= 1
    return start


def _has_numeric_header(rows: list[Row], name: str, *, named: bool) -> bool:
    """Whether the first row with numbers holds column names, as pandas' default 0, 1, 2 do."""
    (line, first), rest = rows[0], [cells for _, cells in rows[1:]]
    first = [cell.strip() for cell in first]
    if not rest:
        return False
    labels = [cells[0].strip() for cells in rest]
    if len(first) == len(rest[0]) - 1:
        return _counts(first) and _are_row_names(labels)
    corner, names = first[0], first[1:]
    if names[: len(labels)] == labels and (not corner or _is_word(corner)):
        return True
    if names and not corner and not named and (_counts(names) or _are_row_names(labels)):
        return True
    words = [j for j, cell in enumerate(first) if _is_word(cell)]
    if any(all(is_number(cells[j]) for cells in rest if j < len(cells)) for j in words):
        return not named  # some columns have names, and some have numbers for names
    if not _counts(first) or (named and len(first) == 1):
        return False
    fractional = all("." in cell or "e" in cell for cells in rest for cell in cells)
    if first == ["0"] and fractional:
        raise InputError(
            f"{name}, line {line}: this 0 may be a value or the name that pandas gives a column; "
            "write it as 0.0, or replace it by a name"
        )
    height, width = len(rest), len(first)
    if width == 1 or height == width - 1:
        return False
    return height == width or (first[0] == "0" and not named and (fractional or width > 3))


def _is_word(cell: str) -> bool:
    return cell[:1].isalpha() and not is_missing(cell) and not _LOOSE_NUMBER.search(cell)


def _are_row_names(cells: list[str]) -> bool:
    return _counts(cells) or not any(is_number(cell) or is_missing(cell) for cell in cells)


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(j + first) for j in range(len(cells))] for first in (0, 1))


def _is_damaged(above: list[Row], columns: list[int], width: int) -> bool:
    """Whether the last of these rows is data with bad cells, which must not pass as a heading."""
    line, row = above[-1]
    if len(row) != width and width > 1:
        return False
    cells = [row[j] for j in columns if j < len(row)] if width > 1 else [" ".join(row)]
    if width > 1 and all(cell.strip() in ("", "-") for cell in cells) and not row[0].strip():
        return False  # a row of units
    if width > 1 and not any(cell.strip() for cell in row[1:]) and len(above) == 1:
        return False  # a title, padded by a spreadsheet
    follows_text = len(above) > 1 and above[-2][0] == line - 1
    return all(
        is_missing(cell) or is_decorated(cell) or (follows_text and _LOOSE_NUMBER.search(cell))
        for cell in cells
    )


def _as_header(row: list[str], width: int, row_names: bool) -> list[str] | None:
    if width == 1:
        return [" ".join(row).strip()]
    named = [cell for cell in row if cell.strip() not in ("", "-")]
    if len(row) == width - 1 and row_names:
        return ["", *row]  # R leaves the label column without a name
    return row if len(row) == width and 2 * len(named) >= width else None


def _split_plain(
    text: str, first: int, width: int, separator: str
) -> tuple[list[str], Sequence[int]] | None:
    """What `_collect` gives, several times faster, if every line from `first` on is a plain row."""
    body = text.split("\n", first - 1)[-1].rstrip("\n")
    if any(mark in body for mark in ('"', "#", "`", "\n\n", "sep=")):
        return None
    lines = body.split("\n")
    if separator == " ":
        cells, plain = lines, width == 1 and " " not in body and "\t" not in body
    else:
        cells = body.replace("\n", separator).split(separator)
        plain = {line.count(separator) for line in lines} == {width - 1} and "" not in cells
    return (cells, range(first, first + len(lines))) if plain else None


def _collect(
    rows: Iterator[Row], width: int, name: str, separator: str
) -> tuple[list[str], Sequence[int]]:
    cells: list[str] = []
    lines = []
    for line, row in rows:
        if len(row) != width:
            if width == 1:
                row = [separator.join(row)]
            elif len(row) > width and not any(row[width:]):
                row = row[:width]
            else:
                hint = (
                    "; for decimal commas, pass --decimal ,"
                    if separator == "," and width == 2
                    else ""
                )
                raise InputError(
                    f"{name}, line {line}: {len(row)} cells where most rows have {width}{hint}"
                )
        cells += row
        lines.append(line)
    return cells, lines

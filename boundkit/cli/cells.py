"""A text table cut into cells. A space as the separator stands for any run of white space."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..errors import InputError
from .numerals import is_number

DECIMAL_HINT = "for decimal commas, pass --decimal ,"

_SAMPLE_LINES = 50
_COMMA_NUMBER = r"[+\-−]?\d[\d.\u00a0\u202f]*(?:,\d+)?(?:[eE][+-]?\d+)?"
_COMMA_NUMBERS = re.compile(rf"{_COMMA_NUMBER}(?: +{_COMMA_NUMBER})*")
_QUOTED = re.compile(r'"[^"]*"|\[\d*,\d*\]')  # also R's [1,] and [,1]
# A comment (but not Excel's #N/A), Excel's sep=, and Markdown's fence and rule.
_NOT_A_ROW = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|sep=.$|```|\|(?: ?:?-{3,}:? ?\|)+$")


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_separator(text: str, decimal: str | None) -> str:
    """The first of tab, semicolon, bar and comma that sets off a number in most rows of data."""
    lines = (line.strip(" \n") for line in _lines(text))
    wanted = (line for line in lines if line.strip() and not _NOT_A_ROW.match(line))
    sample = [_QUOTED.sub(_placeholder, line) for line in islice(wanted, _SAMPLE_LINES)]
    votes = {
        mark: [line for line in sample if mark in line and any(map(is_number, line.split(mark)))]
        for mark in "\t;|,"
    }
    spaced = [line for line in sample if any(map(is_number, line.split()))]
    rows = max(map(len, [*votes.values(), spaced]))
    for mark in "\t;|":
        if 2 * len(votes[mark]) > rows:
            return mark
    if 2 * len(votes[","]) > rows:
        return " " if _commas_are_decimal(sample, rows, decimal) else ","
    # Under names with commas between them, a row without one is too short.
    return "," if votes[","] and "," in sample[0] and sample[0] not in spaced else " "


def _commas_are_decimal(sample: list[str], rows: int, decimal: str | None) -> bool:
    """Whether a line such as 1,5 is one number: by the option, by spaces, or under one name."""
    numbers = [line for line in sample if _COMMA_NUMBERS.fullmatch(line)]
    if 2 * len(numbers) <= rows:
        return False
    above = sample[: sample.index(numbers[0])]
    one_name = bool(above) and "," not in above[-1] and len(numbers) > 2
    return decimal == "," or one_name or any(" " in line for line in numbers)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _placeholder(match: re.Match[str]) -> str:
    return "0" if is_number(match[0].strip('"')) else "x"


def rows_of(text: str, separator: str, name: str) -> Iterator[Row]:
    """Every row that is neither empty nor a comment."""
    lines = _uncommented(text, separator, name)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            # pandas writes a missing value in a single column as "", which must not be dropped.
            if any(cells) or (separator == " " and cells):
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: not a valid table ({error})") from None


def _uncommented(text: str, separator: str, name: str) -> Iterator[str]:
    """Comments are blanked before parsing, since a stray quote in one would swallow the data."""
    begun = False
    for number, line in enumerate(_lines(text), start=1):
        if not _NOT_A_ROW.match(line):
            begun = begun or line != "\n"
            yield line
            continue
        label, *rest = line.split(separator)
        if (
            begun
            and separator != " "
            and re.fullmatch(r"#\w+", label)
            and any(map(is_number, rest))
        ):
            raise InputError(
                f"{name}, line {number}: this may be a comment or a row whose label starts with #; "
                "put a space after the #, or the label in quotes"
            )
        yield ""


def split_plain(
    text: str, first: int, width: int, separator: str
) -> tuple[list[str], Sequence[int]] | None:
    """What `collect` gives, several times faster, if every line from `first` on is a plain row."""
    body = text.split("\n", first - 1)[-1].rstrip("\n")
    if any(mark in body for mark in ('"', "#", "`", "\n\n", "sep=")):
        return None
    lines = body.split("\n")
    if separator == " " and width == 1:
        cells, plain = lines, " " not in body and "\t" not in body
    elif separator == " ":  # `split` would also cut at the special spaces within a number
        cells = body.split()
        plain = body.isascii() and set(map(len, map(str.split, lines))) == {width}
    else:
        cells = body.replace("\n", separator).split(separator)
        plain = {line.count(separator) for line in lines} == {width - 1} and "" not in cells
    return (cells, range(first, first + len(lines))) if plain else None


def collect(
    rows: Iterator[Row], width: int, separator: str, name: str
) -> tuple[list[str], Sequence[int]]:
    """The cells of these rows in one list, and the line of each row."""
    cells: list[str] = []
    lines = []
    for line, row in rows:
        if len(row) == width:
            cells += row
        elif width == 1:
            cells.append(separator.join(row))
        elif len(row) > width and not any(row[width:]):
            cells += row[:width]
        else:
            hint = f"; {DECIMAL_HINT}" if separator == "," and width == 2 else ""
            raise InputError(
                f"{name}, line {line}: {len(row)} cells where most rows have {width}{hint}"
            )
        lines.append(line)
    return cells, lines

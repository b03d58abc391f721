"""Text cut into cells. A space as the separator stands for any run of white space."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ..errors import InputError, quoted
from .numerals import is_number
from .opening import Request

_SAMPLE_LINES = 50
_COMMA_NUMBER = r"[+\-−]?\d[\d.\u00a0\u202f]*(?:,\d+)?(?:[eE][+-]?\d+)?"
_COMMA_NUMBERS = re.compile(rf"{_COMMA_NUMBER}(?: +{_COMMA_NUMBER})*")
_QUOTED = re.compile(r'"[^"]*"|\[\d*,\d*\]')  # also R's [1,] and [,1]
# A comment (but not Excel's #N/A), Excel's sep=, and Markdown's fence and rule.
_NOT_A_ROW = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|sep=.$|```|\|(?: ?:?-{3,}:? ?\|)+$")


class Record(NamedTuple):
    line: int
    cells: list[str]


def lines_of(text: str) -> Iterator[str]:
    """The lines one by one, so that the first few cost nothing in a large file."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def find_separator(text: str, asked: Request) -> str:
    """The first of tab, semicolon, bar and comma that sets off a number in most rows of data."""
    first, decimal = asked.span.start, asked.decimal
    lines = (line.strip(" \n") for line in islice(lines_of(text), max(first - 2, 0), None))
    wanted = (line for line in lines if line.strip() and not _NOT_A_ROW.match(line))
    sample = [_QUOTED.sub(_placeholder, line) for line in islice(wanted, _SAMPLE_LINES)]
    votes = {
        mark: [
            line
            for line in sample
            if (mark in line or mark == " ") and any(map(is_number, _split(line, mark)))
        ]
        for mark in "\t;|, "
    }
    rows = max(map(len, votes.values()))
    mark = next((mark for mark in "\t;|," if 2 * len(votes[mark]) > rows), None)
    numbers = [line for line in sample if _COMMA_NUMBERS.fullmatch(line)]
    triangle = len(numbers) == len(sample) == 2 and len(votes[","]) == 1
    if mark is None and not triangle:
        # Under names with commas between them, a row without one is too short.
        return "," if votes[","] and "," in sample[0] and sample[0] not in votes[" "] else " "
    if mark and (mark != "," or 2 * len(numbers) <= rows):
        return mark
    # A line such as 1,5 is one number or two.
    if (triangle and decimal) or decimal == "," or any(" " in line for line in numbers):
        return " "
    if not triangle:
        above = sample[: sample.index(numbers[0])]
        if not above or "," in above[-1] or len(numbers) < 3:
            return ","
        uneven = any("," not in line or "." in line for line in numbers)
        if uneven or above[-1].casefold() in map(str.casefold, asked.columns):
            return " "
    if decimal is None:
        raise InputError(
            f"{asked.name}: {quoted(votes[','][0])} may be one number or two; name the decimal "
            "mark with --decimal , or --decimal ."
        )
    return ","


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in line.split(separator.strip(" ") or None)]


def _placeholder(match: re.Match[str]) -> str:
    inside = match[0].strip('"')
    return "0" if is_number(inside.strip()) else re.sub(r"[,;|\t]|^(?=\W|\d)", "x", inside)


def rows_of(text: str, separator: str, name: str, span: range) -> Iterator[Record]:
    """Every row up to the end of `span` that is neither empty nor a comment."""
    lines: Iterator[str] = islice(_uncommented(text, separator, name, span.start), span.stop - 1)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    last = 0
    try:
        for row in reader:
            if reader.line_num > last + 1 and any(cell.startswith(separator) for cell in row):
                raise csv.Error("a lone quote, such as a ditto mark, joins it to an earlier row")
            cells, last = list(map(str.strip, row)), reader.line_num
            # pandas writes a missing value in a single column as "", which must not be dropped.
            if any(cells) or (separator == " " and cells):
                yield Record(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: not a valid table ({error})") from None


def _uncommented(text: str, separator: str, name: str, first: int) -> Iterator[str]:
    """Comments are blanked before parsing, since a stray quote in one would swallow the data."""
    above = ""  # the last row
    for number, line in enumerate(lines_of(text), start=1):
        if not _NOT_A_ROW.match(line):
            above = line if line.strip() else above
            yield line
            continue
        if above and number >= first and _may_be_a_row(line, above, separator):
            raise InputError(
                f"{name}, line {number}: {quoted(line.strip())} may be a comment, or a row that "
                "starts with #; remove it, or put its first cell in quotes"
            )
        yield ""


def _may_be_a_row(comment: str, above: str, separator: str) -> bool:
    """As with a label such as "# of visits", or a spreadsheet's #NV in any language."""
    if not comment.startswith("#") or comment.strip() in ("#", "##"):
        return False
    label, *rest = _split(comment, separator)
    if not comment[1].isspace():
        return len(comment.split()) == 1 or any(map(is_number, rest))
    fits = separator != " " and len(rest) == above.count(separator)
    return fits and any(map(is_number, rest)) and not is_number(label[1:].strip())


def commented_header(text: str, first: int, separator: str) -> list[str]:
    """NumPy writes its header as a comment just above the data."""
    line = next(islice(lines_of(text), max(first - 2, 0), None))
    return _split(line[1:], separator) if line[:1] == "#" else []


def in_bulk(
    text: str, first: int, separator: str, width: int, chosen: list[int], mark: str | None
) -> Any:
    """Columns as an Arrow table of doubles with this decimal mark, or of strings if it is None.

    None means that the text has something that only `rows_of` can read, or name the line of.
    """
    import pyarrow
    import pyarrow.csv

    start = sum(map(len, islice(lines_of(text), first - 1)))
    if any(text.find(sign, start) >= 0 for sign in "#`"):
        return None
    names = [str(j) for j in range(width)]
    kind = pyarrow.float64() if mark else pyarrow.string()
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.py_buffer(text.encode())[len(text[:start].encode()) :],
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                include_columns=[names[j] for j in chosen],
                column_types=dict.fromkeys(names, kind),
                null_values=[],
                decimal_point=mark or ".",
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    # Arrow lets a quote that is never closed swallow the rows after it.
    if '"' in text and len(table) != text.count("\n", start, len(text) - 1) + 1:
        return None
    return table

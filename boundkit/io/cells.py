"""Text cut into cells. A space as the separator stands for any run of white space."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from ..errors import InputError, quoted
from .numerals import is_number
from .opening import Request

_SAMPLE_LINES = 50
_COMMA_NUMBER = r"[+\-−]?\d[\d.\u00a0\u202f]*(?:,\d+)?(?:[eE][+-]?\d+)?"
_COMMA_NUMBERS = re.compile(rf"{_COMMA_NUMBER}(?: +{_COMMA_NUMBER})*")
_QUOTED = re.compile(r'"[^"]*"|\[\d*,\d*\]')  # also R's [1,] and [,1]
_IN_A_NAME = re.compile(r" |[(\[].*[)\]]$|[^(\[]*[)\]]$")  # after a comma: a space, or a unit
_WHOLE = re.compile(r"(?:^|\s)[+\-−]?(?:\d{1,3}(?:\.\d{3})*|\d+)$")
# A comment (but not Excel's #N/A), Excel's sep=, and Markdown's fence and rule.
_NOT_A_ROW = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|sep=.$|```|\|(?: ?:?-{3,}:? ?\|)+$")


class Record(NamedTuple):
    line: int
    cells: list[str]


def _sample(text: Iterable[str], skipped: int) -> list[str]:
    lines = (line.strip(" \n") for line in islice(text, max(skipped, 0), None))
    wanted = (line for line in lines if line.strip() and not _NOT_A_ROW.match(line))
    return [_QUOTED.sub(_placeholder, line) for line in islice(wanted, _SAMPLE_LINES)]


def find_separator(text: Iterable[str], asked: Request) -> str:
    """The first of tab, semicolon, bar and comma that sets off a number in most rows of data."""
    sample, decimal = _sample(text, asked.span.start - 2), asked.decimal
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
    heading, split = "", False
    if mark == ",":
        top = sample if sample[0] not in votes[","] else _sample(text, 0)  # if --rows skips it
        *_, heading = "", *takewhile(lambda line: not any(map(is_number, _split(line, ","))), top)
        split = not asked.matrix and _splits_numbers(heading, votes[","])
    if mark and not split and (mark != "," or 2 * len(numbers) <= rows):
        return mark
    # A line such as 1,5 is one number or two.
    if (triangle and decimal) or decimal == "," or any(" " in line for line in numbers):
        return " "
    if not triangle:
        if not split and (not heading or "," in heading or len(numbers) < 3):
            return ","
        uneven = not split and any("," not in line or "." in line for line in numbers)
        if uneven or heading.casefold() in map(str.casefold, asked.columns):
            return " "
    if decimal is None:
        raise InputError(
            f"{asked.name}: {quoted(votes[','][0])} may be one number or two; name the decimal "
            "mark with --decimal , or --decimal ."
        )
    return ","


def _splits_numbers(heading: str, lines: list[str]) -> bool:
    """Whether a comma between digits may be a decimal mark, as in 28,38 under "Weight, kg".

    The signs are a comma in the heading that is written as in prose, or a zero as in 28,05.
    """
    names, rows = heading.split(","), [line.split(",") for line in lines]
    prose = [j for j in range(1, len(names)) if _IN_A_NAME.match(names[j])]
    if len(prose) == len(names) - 1 > 1:
        return False
    if len(names) < 3 and any(re.fullmatch(r"[^,]*,0\d+", line) for line in lines):
        prose = [1]
    return any(
        all(len(x) > j and _WHOLE.search(x[j - 1]) and x[j].isdecimal() for x in rows)
        for j in prose
    )


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in line.split(separator.strip(" ") or None)]


def _placeholder(match: re.Match[str]) -> str:
    inside = match[0].strip('"')
    return "0" if is_number(inside.strip()) else re.sub(r"[,;|\t]|^(?=\W|\d)", "x", inside)


def rows_of(
    lines: Iterable[str], separator: str, asked: Request, skipped: int = 0, width: int = 0
) -> Iterator[Record]:
    """Every row up to the end of --rows that is neither empty nor a comment.

    Above these lines are `skipped` others, which end in a row of this `width`.
    """
    name, last = asked.name, skipped  # the line on which the last row ended

    def uncommented() -> Iterator[str]:
        """Comments are blanked before parsing, or a stray quote in one would swallow the data."""
        for number, line in enumerate(islice(lines, asked.span.stop - 1 - skipped), skipped + 1):
            if number > last + 1 or not _NOT_A_ROW.match(line):  # within quotes, or a row
                yield line.replace("\t", " ").strip() if separator == " " else line
            elif width and number >= asked.span.start and _may_be_a_row(line, width, separator):
                raise InputError(
                    f"{name}, line {number}: {quoted(line.strip())} may be a comment, or a row "
                    "that starts with #; remove it, or put its first cell in quotes"
                )
            else:
                yield ""

    reader = csv.reader(uncommented(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            end = skipped + reader.line_num
            if end > last + 1 and any(cell.startswith(separator) for cell in row):
                raise csv.Error("a lone quote, such as a ditto mark, joins it to an earlier row")
            cells, last, width = list(map(str.strip, row)), end, len(row) or width
            # pandas writes a missing value in a single column as "", which must not be dropped.
            if any(cells) or (separator == " " and cells):
                yield Record(end, cells)
    except csv.Error as error:
        line = skipped + reader.line_num
        raise InputError(f"{name}, line {line}: not a valid table ({error})") from None


def _may_be_a_row(comment: str, width: int, separator: str) -> bool:
    """As with a label such as "# of visits", or a spreadsheet's #NV in any language."""
    if not comment.startswith("#") or comment.strip() in ("#", "##"):
        return False
    label, *rest = _split(comment, separator)
    if not comment[1].isspace():
        return len(comment.split()) == 1 or any(map(is_number, rest))
    fits = separator != " " and len(rest) == width - 1
    return fits and any(map(is_number, rest)) and not is_number(label[1:].strip())


def commented_header(text: Iterable[str], first: int, separator: str) -> list[str]:
    """NumPy writes its header as a comment just above the data."""
    line = next(islice(text, max(first - 2, 0), None))
    return _split(line[1:], separator) if line[:1] == "#" else []

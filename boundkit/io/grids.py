"""Every format as one thing: rows of cells under their headers."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, dropwhile, islice
from typing import Any

from ..arithmetic.caching import cached_property
from ..errors import InputError, quoted
from . import cells, layout
from .cells import Row
from .numerals import is_number

SAMPLE_ROWS = 200
_BULK_CHARACTERS = 2**18  # below this, importing Arrow takes longer than it saves
_OPEN_END = sys.maxsize


@dataclass(frozen=True)
class Grid:
    """The data of a file. Its layout comes from `sample`, and the rest is read on demand.

    `bulk(chosen, mark)` is a short cut to whole columns, as `cells.in_bulk` describes.
    """

    name: str
    headers: list[list[str]]
    width: int
    sample: list[Row]
    source: Callable[[], Iterator[Row]]
    separator: str = ","
    bulk: Callable[[list[int], str | None], Any] = lambda chosen, mark: None
    text: str | None = None

    @cached_property
    def rows(self) -> list[Row]:
        """All the rows, each with one cell for each column."""
        rows = self.source()
        return [row if len(row.cells) == self.width else self.fitted(row) for row in rows]

    def fitted(self, row: Row) -> Row:
        if self.width == 1:
            return Row(row.line, [self.separator.join(row.cells)])
        if len(row.cells) < self.width or any(row.cells[self.width :]):
            hint = " (for decimal commas, pass --decimal ,)"
            raise InputError(
                f"{self.name}, line {row.line}: {len(row.cells)} cells where most rows have "
                f"{self.width}{hint * (self.separator == ',' and self.width == 2)}; fix it, or "
                "give the lines of the data with --rows FIRST:LAST"
            )
        return Row(row.line, row.cells[: self.width])

    def head(self, j: int) -> list[str]:
        """The first cells of a column."""
        return [row.cells[j] for row in self.sample if j < len(row.cells)]

    def title(self, j: int) -> str:
        """A column's name, or else its number."""
        return next((header[j] for header in self.headers if header[j]), str(j + 1))


def read_span(rows: str | None) -> range:
    """The lines that --rows allows. It starts at 0, or has an open end, where none is given."""
    if not (match := re.fullmatch(r"(\d{,15})[:-](\d{,15})", str(rows or ":").strip())):
        raise InputError(
            f"--rows takes lines as FIRST:LAST, such as 2:40 or 3:, not {quoted(rows)}"
        )
    return range(int(match[1] or 0), int(match[2]) + 1 if match[2] else _OPEN_END)


def has_end(span: range) -> bool:
    """Whether the user said where the data end."""
    return span.stop != _OPEN_END


def laid_out(
    name: str, source: Callable[[], Iterator[Row]], span: range, asked: Sequence[str], matrix: bool
) -> tuple[Grid, list[Row]]:
    """The data among these rows, and the rows above them."""
    above, rows = [], source()
    for row in rows:
        if row.line >= span.start:
            rows = chain([row], rows)
            break
        above.append(row)
    sample = list(islice(rows, SAMPLE_ROWS + 20))
    width = layout.find_width(sample, name)
    start = 0 if span.start else layout.find_start(sample, width, name, asked, matrix)
    above, sample = above[:SAMPLE_ROWS] + sample[:start], sample[start:]
    # Rows of data that --rows passes over are no headers.
    named = [row for row in above if row is above[0] or not any(map(is_number, row.cells))]
    fitted = (
        layout.as_header(row.cells, sample, width) for row in (named if span.start else above)
    )

    # The nearest header names the columns, unless it holds units or --rows passes over it.
    headers = [header for header in fitted if header][:: 1 if span.start and not matrix else -1]
    if len(headers) > 1 and layout.are_units(*headers[:2]):
        headers.append(headers.pop(0))

    def data() -> Iterator[Row]:
        return dropwhile(lambda row: row.line < sample[0].line, source())

    return Grid(name, headers, width, sample, data), above


def text_grid(
    text: str, name: str, span: range, decimal: str | None, asked: Sequence[str], matrix: bool
) -> Grid:
    """The data in a text."""
    if re.match(r"\s*(?:\[\[|array\()", text):  # Brackets would pass for labels.
        raise InputError(f"{name} is a printed array; save it with numpy.savetxt or numpy.save")
    separator = cells.find_separator(text, name, span.start, decimal, asked)
    source = partial(cells.rows_of, text, separator, name, span)
    grid, above = laid_out(name, source, span, asked, matrix)
    first, width = grid.sample[0].line, grid.width
    if not above and len(names := cells.commented_header(text, first, separator)) == width:
        grid = replace(grid, headers=[names])
    if above and separator == "," and not span.start and above[-1].line == first - 1:
        line, names = above[-1]
        # R quotes the names of its short header. Otherwise a comma may have split the numbers.
        fits = grid.headers and ('"' in text or not grid.headers[0][-1])
        if 1 < len(names) < width and not fits:
            raise InputError(
                f"{name}, line {line}: {len(names)} names for {width} columns; put numbers that "
                f"contain a comma in quotes, or pass --rows {first}: if they do not"
            )
    if len(text) > _BULK_CHARACTERS and not has_end(span):
        grid = replace(grid, bulk=partial(cells.in_bulk, text, first, separator, width))
    return replace(grid, separator=separator, text=text)

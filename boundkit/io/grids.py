"""Every format as one thing: rows of cells under their headers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, islice, takewhile

from ..errors import InputError
from . import cells, layout
from .cells import Record
from .numerals import is_number
from .opening import Request, TextFile
from .parts import Portion, lines_after

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """The data of a file. Its layout comes from `sample`, and its `parts` are read on demand."""

    name: str
    headers: list[list[str]]
    width: int
    sample: list[Record]
    parts: Callable[[], Iterator[Portion]]
    separator: str = ""  # of a text

    def rows(self, part: Portion | None = None) -> Iterator[Record]:
        """The rows of a part, or else all of them, each with one cell for each column."""
        rows = (row for each in ([part] if part else self.parts()) for row in each.rows)
        return (row if len(row.cells) == self.width else self._fitted(row) for row in rows)

    def _fitted(self, row: Record) -> Record:
        if self.width == 1:
            return Record(row.line, [(self.separator or ",").join(row.cells)])
        if len(row.cells) < self.width or any(row.cells[self.width :]):
            hint = " (for decimal commas, pass --decimal ,)"
            raise InputError(
                f"{self.name}, line {row.line}: {len(row.cells)} cells where most rows have "
                f"{self.width}{hint * (self.separator == ',' and self.width == 2)}; fix it, or "
                "give the lines of the data with --rows FIRST:LAST"
            )
        return Record(row.line, row.cells[: self.width])

    def head(self, j: int) -> list[str]:
        """The first cells of a column."""
        return [row.cells[j] for row in self.sample if j < len(row.cells)]

    def title(self, j: int) -> str:
        """A column's name, or else its number."""
        return next((header[j] for header in self.headers if header[j]), str(j + 1))


def laid_out(source: Callable[[], Iterator[Record]], asked: Request) -> tuple[Grid, list[Record]]:
    """The data among these rows, and the rows above them."""
    name, span = asked.name, asked.span
    above = list(islice(takewhile(lambda row: row.line < span.start, source()), SAMPLE_ROWS))
    sample = list(islice(dropwhile(lambda row: row.line < span.start, source()), SAMPLE_ROWS + 20))
    width = layout.find_width(sample, name)
    start = 0 if span.start else layout.find_start(sample, width, asked)
    above, sample = above + sample[:start], sample[start:]
    # Rows of data that --rows passes over are no headers.
    named = [row for row in above if row is above[0] or not any(map(is_number, row.cells))]
    rows = named if span.start else above
    headers = [header for row in rows if (header := layout.as_header(row.cells, sample, width))]
    # The nearest header names the columns, unless it holds units or --rows passes over it.
    if asked.matrix or not span.start:
        headers.reverse()
    if len(headers) > 1 and layout.are_units(*headers[:2]):
        headers.append(headers.pop(0))
    headers.sort(key=lambda names: not any(layout.is_among(x, names) for x in asked.columns))

    def parts() -> Iterator[Portion]:
        yield Portion(dropwhile(lambda row: row.line < sample[0].line, source()))

    return Grid(name, headers, width, sample, parts), above


def text_grid(asked: Request) -> Grid:
    """The data in a text file."""
    text, name, span = TextFile(asked.source), asked.name, asked.span
    opening = next(filter(str.strip, text), "")
    if re.match(r"\s*(?:\[\[|array\()", opening):  # Brackets would pass for labels.
        raise InputError(f"{name} is a printed array; save it with numpy.savetxt or numpy.save")
    if re.match(r'\s*\[?\s*\{\s*"', opening):
        raise InputError(f"{name} is JSON; save it as CSV or Parquet (pandas: read_json, to_csv)")
    separator = cells.find_separator(text, asked)
    grid, above = laid_out(lambda: cells.rows_of(text, separator, asked), asked)
    first, width = grid.sample[0].line, grid.width
    if not above and len(names := cells.commented_header(text, first, separator)) == width:
        grid = replace(grid, headers=[names])
    if above and separator == "," and not span.start and above[-1].line == first - 1:
        line, names = above[-1]
        # R quotes the names of its short header. Otherwise a comma may have split the numbers.
        fits = grid.headers and ('"' in "".join(islice(text, first)) or not grid.headers[0][-1])
        if 1 < len(names) < width and not fits:
            raise InputError(
                f"{name}, line {line}: {len(names)} names for {width} columns; put numbers that "
                f"contain a comma in quotes, or pass --rows {first}: if they do not"
            )

    def parts() -> Iterator[Portion]:
        yield Portion(grid.sample)
        like = next((row.cells for row in grid.sample if len(row.cells) == width), [""] * width)
        yield from lines_after(text, grid.sample[-1].line, separator, like, asked)

    return replace(grid, parts=parts, separator=separator)

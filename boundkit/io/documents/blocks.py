"""What a document says, apart from its format. A `str` in it is always plain text."""

from collections.abc import Sequence
from typing import NamedTuple

from ...verdicts import Status


class Math(NamedTuple):
    """A formula, in the notation of `boundkit prove` and in LaTeX."""

    text: str
    latex: str


class Aside(NamedTuple):
    """Text of less weight."""

    text: str


class Code(NamedTuple):
    """Source text, set as it was typed."""

    text: str


class Link(NamedTuple):
    """Text that leads to the `Anchor` with its number."""

    text: str
    number: int


class Anchor(NamedTuple):
    text: str
    number: int


Span = str | Status | Math | Aside | Code | Link | Anchor
Line = Sequence[Span]


class Lines(NamedTuple):
    """Lines that belong together: a cell, or the details under a title."""

    lines: Sequence[Line]


class Title(NamedTuple):
    text: str


class Tabular(NamedTuple):
    """A table. A cell is `Lines`, a span or a value; `widths` are the columns' shares."""

    rows: Sequence[Sequence[object]]
    header: Sequence[str] = ()
    widths: Sequence[float] = ()

    @property
    def columns(self) -> int:
        return max(map(len, (self.header, *self.rows)))


class Verbatim(NamedTuple):
    """Text whose lines and spaces are kept. HTML folds it away under its `summary`, if any."""

    text: str
    summary: str = ""


# A `str` is a paragraph. An empty one is a blank line in plain text, and nothing elsewhere.
Block = Title | Tabular | Lines | Verbatim | str


def plain(line: Line) -> str:
    """A line without any formatting."""
    return "".join(map(cell_text, line))


def cell_text(cell: object) -> str:
    """A cell without any formatting."""
    if isinstance(cell, Lines):
        return "; ".join(map(plain, cell.lines))
    if isinstance(cell, Math | Aside | Code | Link | Anchor):
        return cell.text
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float) and not hasattr(cell, "side"):  # A `Value` knows its own digits.
        return f"{cell:.6g}"
    return "" if cell is None else str(cell)

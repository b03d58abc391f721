"""A document as plain text, for a terminal or a prompt."""

import textwrap
from collections.abc import Iterable

from .blocks import Block, Lines, Tabular, Title, Verbatim, cell_text, plain

_LEAST_ROOM = 30  # for the last column of a table


def render(blocks: Iterable[Block], width: int | None = None) -> str:
    """With a terminal's `width`, prose is wrapped, and tables are indented and ruled."""
    lines = (line for block in blocks for line in _lines(block, width))
    return "\n".join(map(_printable, lines))


def _printable(line: str) -> str:
    """Keep a file's control characters from reaching the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _lines(block: Block, width: int | None) -> list[str]:
    if isinstance(block, Tabular):
        return _table(block, width)
    if isinstance(block, Lines):
        return [part for line in block.lines for part in _wrap(plain(line), width, "  ", "    ")]
    if isinstance(block, Title):
        return [block.text]
    return block.text.split("\n") if isinstance(block, Verbatim) else _wrap(block, width)


def _wrap(prose: str, width: int | None, start: str = "", indent: str = "") -> list[str]:
    if width is None:
        return (start + prose).replace("\n", f"\n{indent}").split("\n")
    wrapper = textwrap.TextWrapper(
        width, start, indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(prose) or [start]


def _table(table: Tabular, width: int | None) -> list[str]:
    """Aligned columns. Only the last one wraps, so that no number is ever cut."""
    rows = [list(map(cell_text, row)) for row in (table.header, *table.rows) if row]
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    margin = "  " if width else ""
    indent = len(margin) + sum(size + 2 for size in sizes[:-1])
    room = width and max(width - indent, _LEAST_ROOM)
    if room and table.header:
        rows.insert(1, ["-" * size for size in (*sizes[:-1], min(sizes[-1], room))])
    lines = []
    for *cells, last in rows:
        start = margin + "".join(f"{x:{size}}  " for x, size in zip(cells, sizes, strict=False))
        lines += _wrap(last, room and indent + room, start, " " * indent)
    return [line.rstrip() for line in lines]

"""A document as Markdown. Formulas are code spans in the notation that `boundkit prove` reads."""

import re
from collections.abc import Iterable, Sequence

from ...verdicts import Status
from .blocks import Anchor, Block, Code, Lines, Link, Math, Tabular, Title, Verbatim, cell_text

# Inline markup, the starts of links that need no brackets, and the starts of blocks.
_ACTIVE = re.compile(r"[\\`*_\[\]<>|&$~#@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]")
# Markdown has no anchor in a table, and a site's builder would look for a heading of that name.
_SPANS: dict[type, str] = {
    Status: "**{text}**",
    Link: '<a href="#row{number}">{text}</a>',
    Anchor: '<a id="row{number}"></a>{text}',
}


def render(blocks: Sequence[Block], title: str = "") -> str:
    """The whole file."""
    parts = [title and f"# {_escape(title)}", *map(_block, blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def _block(block: Block) -> str:
    if isinstance(block, Title):
        return f"## {_escape(block.text)}"
    if isinstance(block, Tabular):
        head = _row(block.header or [""] * block.columns)
        return "\n".join([head, "|" + "---|" * block.columns, *map(_row, block.rows)])
    if isinstance(block, Verbatim):  # No text can close a fence that is longer than all its own.
        fence = "```" + max(re.findall("`*", block.text))
        return f"{fence}\n{block.text}\n{fence}"
    return _cell(block)


def _row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(cell: object) -> str:
    if isinstance(cell, Lines):
        return "<br>".join("".join(map(_cell, line)) for line in cell.lines)
    if isinstance(cell, Math | Code):
        return "`" + " ".join(cell.text.replace("`", "'").split()).replace("|", r"\|") + "`"
    form = _SPANS.get(type(cell), "{text}")
    return form.format(text=_escape(cell_text(cell)), number=getattr(cell, "number", 0))

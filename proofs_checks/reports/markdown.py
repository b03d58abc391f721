"""A report as Markdown. Formulas are code spans in the notation that `boundkit prove` reads."""

import re
from collections.abc import Iterable, Sequence

from boundkit.verdicts import Status

from .document import TITLE, Aside, Block, Cell, Math, Span, Table, Title

# Inline markup, the starts of links that need no brackets, and the starts of blocks.
_ACTIVE = re.compile(r"[\\`*_\[\]<>|&$~#@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]")


def render(blocks: Sequence[Block]) -> str:
    """The whole file."""
    return "\n\n".join([f"# {TITLE}", *map(_block, blocks)]) + "\n"


def _escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def _block(block: Block) -> str:
    if isinstance(block, Title):
        return f"{'#' * block.level} {_escape(block.text)}"
    if isinstance(block, Table):
        head = [_row(block.columns), "|" + "---|" * len(block.columns)]
        return "\n".join(head + [_row(map(_cell, row)) for row in block.rows])
    return _escape(block)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    return "<br>".join("".join(map(_span, line)) for line in cell)


def _span(span: Span) -> str:
    if isinstance(span, Status):
        return f"**{span}**"
    if isinstance(span, Math):
        return "`" + " ".join(span.text.replace("`", "'").split()).replace("|", r"\|") + "`"
    return _escape(span.text if isinstance(span, Aside) else span)

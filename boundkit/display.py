"""Results as small tables, at a prompt and in a notebook."""

from collections.abc import Sequence
from html import escape

Rows = Sequence[Sequence[object]]


def table_text(rows: Rows, notes: Sequence[str] = ()) -> str:
    """Aligned columns, and then a line for each note."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join([*("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells), *notes])


def table_html(
    rows: Rows, notes: Sequence[str] = (), *, header: Sequence[str] = (), title: str = ""
) -> str:
    """The same in HTML, in which every cell stays text."""

    def tagged(tag: str, cells: Sequence[object]) -> str:
        return "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)

    head = (tagged("caption", [title]) if title else "") + f"<tr>{tagged('th', header)}</tr>"
    body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
    return f"<table>{head}{body}</table>{tagged('p', notes)}"

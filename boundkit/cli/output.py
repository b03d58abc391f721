"""Tables, JSON, progress and exit statuses. Text is printed as it is, never as markup."""

import json
import numbers
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from ..arithmetic.inputs import decimal_text
from ..value import Value
from ..verdicts import Status

_FAILURES = {Status.REFUTED: 1, Status.REJECTED: 1, Status.ERROR: 1, Status.UNDECIDED: 3}


def exit_status(status: Status) -> int:
    """The exit status that reports a verdict."""
    return _FAILURES.get(status, 0)


def _plain(x: Any) -> Any:
    """Counts stay integers. Quantities become decimal strings, so that their digits survive."""
    if x is None or isinstance(x, bool | str):
        return x
    if isinstance(x, Value):
        return x.text()
    if isinstance(x, Fraction):
        return decimal_text(x)
    if hasattr(x, "tolist"):
        return _plain(x.tolist())
    if isinstance(x, numbers.Integral):
        return int(x)
    if isinstance(x, Mapping):
        return {str(key): _plain(item) for key, item in x.items()}
    return [_plain(item) for item in x] if isinstance(x, list | tuple) else str(x)


def print_json(answer: Mapping[str, Any]) -> None:
    """Print a command's whole answer as one object."""
    print(json.dumps(_plain(answer), indent=2))


def _cell(x: Any) -> str:
    if isinstance(x, bool):
        return "yes" if x else "no"
    if isinstance(x, float):
        return f"{x:.6g}"
    return "" if x is None else decimal_text(x, 12) if isinstance(x, Fraction) else str(x)


def print_table(rows: Iterable[Sequence[Any]], header: Sequence[str] = ()) -> None:
    """Print aligned columns. Only the last one wraps, so that no number is ever cut."""
    lines = [[_cell(x) for x in row] for row in ([header, *rows] if header else rows)]
    if not lines:
        return
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    indent = sum(widths[:-1]) + 2 * len(widths)
    room = max(_width() - indent, 30)
    if header:
        lines.insert(1, ["-" * width for width in (*widths[:-1], min(widths[-1], room))])
    for *first, last in lines:
        start = "  " + "".join(f"{x:{width}}  " for x, width in zip(first, widths, strict=False))
        print((start + ("\n" + " " * indent).join(_wrap(last, room))).rstrip())


def print_note(prose: str) -> None:
    """Print a paragraph, wrapped to the terminal."""
    print("\n".join(_wrap(prose, _width())))


def _width() -> int:
    return min(shutil.get_terminal_size((100, 24)).columns, 120)


def _wrap(prose: str, width: int) -> list[str]:
    return textwrap.wrap(prose, width, break_long_words=False, break_on_hyphens=False)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, if that is a terminal. Call the result with the fraction done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=1)
        yield lambda done: bar.update(task, completed=done)

"""Documents, JSON, progress and exit statuses. Text is printed as it is, never as markup."""

import json
import numbers
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction

from ..io.documents import text
from ..io.documents.blocks import Block
from ..verdicts import Status

_FAILURES = {Status.REFUTED: 1, Status.REJECTED: 1, Status.ERROR: 1, Status.UNDECIDED: 3}


def exit_status(status: Status) -> int:
    """The exit status that reports a verdict."""
    return _FAILURES.get(status, 0)


def _plain(x: object) -> object:
    """Counts stay integers. Quantities become decimal strings, so that their digits survive."""
    from ..numerics.inputs import decimal_text
    from ..value import Value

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


def pick(result: object, *names: str) -> dict[str, object]:
    """Those attributes of a result that go into JSON under their own names."""
    return {name: getattr(result, name) for name in names}


def print_json(answer: Mapping[str, object]) -> None:
    """Print a command's whole answer as one object."""
    print(json.dumps(_plain(answer), indent=2))


def show(*blocks: Block) -> None:
    """Print a document, fitted to the terminal."""
    print(text.render(blocks, min(shutil.get_terminal_size((100, 24)).columns, 120)))


def paragraphs(notes: Iterable[str]) -> list[Block]:
    """Each note after a blank line."""
    return [block for note in notes for block in ("", note)]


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

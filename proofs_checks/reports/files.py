"""Write a report in the format that its file name gives."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

from boundkit.errors import InputError, quoted
from boundkit.io.writing import MARK, check_writable, write_bytes

from . import document

if TYPE_CHECKING:
    from ..ledger import Ledger

_FORMATS = {".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html"}


def check_target(path: Path, *, force: bool = False) -> None:
    """Refuse a file that `write` should not write, before the work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"a report must end in .md, .tex or .html, not {quoted(path.name)}")
    # `audit draft.toml --report draft.tex` must not replace the draft itself.
    check_writable(path, force=force)


def write(ledger: Ledger, path: Path, *, stable: bool = False, force: bool = False) -> None:
    """Write the report. Without `force`, it replaces an earlier report and no other file."""
    check_target(path, force=force)
    kind = _FORMATS[path.suffix.lower()]
    module = importlib.import_module(f"{__package__}.{kind}")
    mark = f"% {MARK}" if kind == "latex" else f"<!-- {MARK} -->"
    text = module.render(document.of(ledger, stable=stable))
    write_bytes(path, f"{mark}\n{text}".encode(errors="replace"))

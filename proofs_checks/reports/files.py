"""Write a report in the format that its file name gives."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from boundkit.errors import InputError, quoted

from . import document

if TYPE_CHECKING:
    from ..ledger import Ledger

_FORMATS = {".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html"}


def check_target(path: Path) -> None:
    """Refuse a file that `write` should not write, before the work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"a report must end in .md, .tex or .html, not {quoted(path.name)}")
    if not os.path.isdir(path.parent):
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        start = path.read_bytes()[:1000] if path.exists() else b""
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    # `audit draft.toml --report draft.tex` must not replace the draft itself.
    if start.strip() and document.TITLE.encode() not in start:
        raise InputError(f"{path} exists and is not an audit report; remove it or name another")


def write(ledger: Ledger, path: Path, *, stable: bool = False) -> None:
    """Write the report. It replaces an earlier report, and no other file."""
    check_target(path)
    module = importlib.import_module(f"{__package__}.{_FORMATS[path.suffix.lower()]}")
    text = module.render(document.of(ledger, stable=stable))
    try:
        path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None

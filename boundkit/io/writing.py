"""The files that commands write carry a mark, and only a marked file is replaced unasked."""

import importlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, quoted
from .documents.blocks import Block
from .opening import File

MARK = "Written by boundkit, which may replace this file."

# The mark counts only where boundkit puts it: a paper that includes our figure contains it too.
_OURS = re.compile(
    rb"(?:<!-- MARK -->|% MARK)\r?\n"
    rb"|\x89PNG.{,100}tEXtSoftware\0MARK"
    rb"|<\?xml[^>]*>\s*<!DOCTYPE svg[^>]*>\s*<svg[^>]*>\s*<metadata>.{,800}<dc:title>MARK"
    rb"|%PDF-1.4\n%\xac\xdc \xab\xba\n.*/Creator \(MARK\)".replace(
        b"MARK", re.escape(MARK.encode())
    ),
    re.DOTALL,
)
_MOST_BYTES = 2**26
_FORMATS = {".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html"}


def check_writable(path: Path, *, force: bool = False) -> None:
    """Refuse a file that cannot be written, or that is someone else's, before the work is done."""
    if not os.path.isdir(path.parent):
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: permission denied")
        if force or not path.is_file():
            return
        with path.open("rb") as file:
            contents = file.read(_MOST_BYTES)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if contents and not _OURS.match(contents):
        raise InputError(
            f"{path} exists and does not carry boundkit's mark; name another file, or pass --force "
            "to replace it"
        )


def write_bytes(path: Path, contents: bytes) -> None:
    """Write a finished file, which `check_writable` has allowed."""
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def check_report(path: Path, *, force: bool = False) -> None:
    """Refuse a file that `write_report` should not write, before the work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"a report must end in .md, .tex or .html, not {quoted(path.name)}")
    # `audit draft.toml --report draft.tex` must not replace the draft itself.
    check_writable(path, force=force)


def write_report(
    blocks: Sequence[Block], file: File, *, title: str = "", force: bool = False
) -> None:
    """Write .md, .tex or .html. Without `force`, it replaces an earlier report and nothing else."""
    check_report(path := Path(file), force=force)
    kind = _FORMATS[path.suffix.lower()]
    text = importlib.import_module(f"{__package__}.documents.{kind}").render(blocks, title)
    mark = f"% {MARK}" if kind == "latex" else f"<!-- {MARK} -->"
    write_bytes(path, f"{mark}\n{text}".encode(errors="replace"))

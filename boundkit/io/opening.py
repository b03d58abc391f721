"""A file, a pipe or standard input as bytes or text. A pipe is opened once."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import IO, Any

from ..errors import InputError, quoted

File = str | os.PathLike[str]

MAX_MB = 2048
BLOCK = 2**19  # bytes of a text that are read at once
COLUMN_NUMBERS = re.compile(r"([1-9][0-9]{,8})(?::([0-9]{,9}))?")  # 3, or 2:40, or 3:

_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".gz", ".json", ".toml", ".py"),
    *(".npy", ".npz", ".parquet", ".xlsx", ".xls"),
)


class Request:
    """A file, and what the user said of it: the keywords of `read_table`, checked.

    `span` has the lines that --rows allows, and starts at 0 if no first line is given. `rows` is
    the same as a slice of an array.
    """

    def __init__(
        self,
        source: File,
        columns: Sequence[str | int],
        rows: str | None,
        sheet: str | None,
        decimal: str | None,
        matrix: bool = False,
    ) -> None:
        self.source, self.name, self.suffix = source, name_of(source), suffix_of(source)
        self.columns = list(map(str, columns))
        self.sheet, self.decimal, self.matrix = sheet, decimal, matrix
        if not (match := re.fullmatch(r"(\d{,15})[:-](\d{,15})", str(rows or ":").strip())):
            raise InputError(
                f"--rows takes lines as FIRST:LAST, such as 2:40 or 3:, not {quoted(rows)}"
            )
        self.has_end = bool(match[2])
        self.span = range(int(match[1] or 0), int(match[2]) + 1 if match[2] else sys.maxsize)
        self.rows = slice(max(self.span.start - 1, 0), self.span.stop - 1)
        if decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {quoted(decimal)}")
        if sheet is not None and self.suffix not in (".xlsx", ".npz"):
            raise InputError(f"--sheet applies to .xlsx and .npz files, not to {self.name}")


def names_a_file(source: File) -> bool:
    """Whether an argument is meant as a file's name, even of a file that is missing."""
    if not isinstance(source, str) or source == "-" or source.lower().endswith(_SUFFIXES):
        return True
    # A stray file called 1 must not change what `--c 1` means.
    return os.path.exists(source) and not source.replace(".", "", 1).isdigit()


def name_of(source: File) -> str:
    """What messages call a file."""
    return "standard input" if source == "-" else os.fspath(source)


def suffix_of(source: File) -> str:
    """The ending that gives a file's format."""
    return Path(os.fspath(source).lower().removesuffix(".gz")).suffix


@contextmanager
def _opened(source: File) -> Iterator[Any]:
    opener = gzip.open if name_of(source).lower().endswith(".gz") else open
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else opener(source, "rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", 0) or error
        raise InputError(f"cannot read {name_of(source)}: {cause}") from None


def read_bytes(source: File, megabytes: int | None = None) -> bytes:
    """The contents of a file, unpacked if its name ends in .gz."""
    data, most = BytesIO(), megabytes or MAX_MB
    with _opened(source) as file:
        # In pieces, because one read up to the limit would reserve that much memory.
        while data.tell() <= most * 2**20 and (piece := file.read(2**20)):
            data.write(piece)
    if data.tell() > most * 2**20:
        raise InputError(f"{name_of(source)} is past the limit of {most} MB")
    return data.getvalue()


class TextFile:
    """A text that can be read again and again. A large file is not kept in memory, but reopened."""

    def __init__(self, source: File) -> None:
        from bs4 import UnicodeDammit

        self._path, plain = os.path.abspath(source), not name_of(source).lower().endswith(".gz")
        self._stamp = _stamp(self._path) if plain and source != "-" else None
        self._kept = None if self._stamp else read_bytes(source)
        with self._bytes() as file:
            head = file.read(BLOCK) + file.readline(BLOCK) or b"\n"
        self.is_large = 2 * len(head) > BLOCK  # or importing Arrow takes longer than it saves
        # Statistical detectors garble short files. This obeys a byte-order mark, or else takes
        # the first encoding in which the head is valid.
        found = UnicodeDammit(head, user_encodings=["utf-8", "cp1252", "latin-1"])
        self._encoding = found.detector.sniffed_encoding or found.original_encoding
        self._start = len(head) - len(found.detector.markup)
        if "\0" in head[:32].decode(self._encoding or "", "replace")[:16]:
            raise InputError(
                f"{name_of(source)} is not text; other formats are known by a name that ends in "
                ".xlsx, .parquet, .npy, .npz or .gz"
            )

    def _bytes(self) -> Any:
        if self._kept is not None:
            return BytesIO(self._kept)
        if _stamp(self._path) != self._stamp:
            raise InputError(f"{self._path} has changed since it was first read")
        return _opened(self._path)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """The text from its start, with every line ending in \\n."""
        with self._bytes() as file:
            file.seek(self._start)
            with TextIOWrapper(file, self._encoding, errors="replace") as text:
                yield text

    def __iter__(self) -> Iterator[str]:
        with self.open() as lines:
            yield from lines


def _stamp(path: str) -> tuple[int, int] | None:
    """The size and time of a file on disk that is large, but within the limit."""
    facts = os.stat(path) if os.path.isfile(path) else None
    large = facts and BLOCK < facts.st_size <= MAX_MB * 2**20
    return (facts.st_size, facts.st_mtime_ns) if facts and large else None


def read_text(source: File) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ending in \\n."""
    return "".join(TextFile(source))

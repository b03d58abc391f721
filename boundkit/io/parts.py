"""Runs of rows. Arrow reads a plain run at once, and any other is read cell by cell."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from typing import Any

import numpy as np

from ..numerics.floats import Array
from .cells import Record, rows_of
from .opening import BLOCK, Request, TextFile


@dataclass(frozen=True)
class Portion:
    """Some rows of data, which can be gone through once."""

    rows: Iterable[Record]

    def doubles(self, chosen: list[int], mark: str | None) -> Array | None:
        """The short cut to these columns, or None if a cell needs a closer look."""
        return None

    def texts(self, chosen: list[int]) -> list[str] | None:
        """The cells that `doubles` read, row after row; None if they are binary fractions."""
        return None


@dataclass(frozen=True)
class Batch(Portion):
    """Rows of a Parquet file."""

    stored: Any

    def doubles(self, chosen: list[int], mark: str | None) -> Array | None:
        columns = self.stored.select(chosen).columns
        kinds = ("double", "float", "halffloat", "int", "uint", "bool")
        if any(x.null_count or not str(x.type).startswith(kinds) for x in columns):
            return None
        return _finite(columns)

    def texts(self, chosen: list[int]) -> list[str] | None:
        columns = self.stored.select(chosen).columns
        if any(isinstance(x[0].as_py(), float) for x in columns):
            return None
        return _listed([x.cast("string") for x in columns])


@dataclass(frozen=True)
class TextBlock(Portion):
    """Whole lines of a text file. `like` is a row of data above them."""

    data: bytes
    count: int
    separator: str
    like: list[str]

    def doubles(self, chosen: list[int], mark: str | None) -> Array | None:
        data = self.data
        if mark is None and self.separator != "," and b"." in data:
            return None
        if any(sign in data and b"\n" + sign in b"\n" + data for sign in (b"#", b"`")):
            return None  # a comment, or a fence
        kinds = {j: "bool" if self.like[j].isalpha() else "double" for j in chosen}
        if (columns := self._columns(chosen, kinds, mark or ".")) is None:
            return None
        values = _finite(columns)
        if values is None or values.all() or not _may_underflow(data):
            return values
        return None if _may_underflow(" ".join(self.texts(chosen)).encode()) else values

    def texts(self, chosen: list[int]) -> list[str]:
        return _listed(self._columns(chosen, dict.fromkeys(chosen, "string"), "."))

    def _columns(self, chosen: list[int], kinds: dict[int, str], mark: str) -> Any:
        import pyarrow.csv

        try:
            table = pyarrow.csv.read_csv(
                pyarrow.py_buffer(self.data),
                pyarrow.csv.ReadOptions(
                    column_names=[str(j) for j in range(len(self.like))],
                    block_size=len(self.data) + 1,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator),
                pyarrow.csv.ConvertOptions(
                    include_columns=[str(j) for j in chosen],
                    column_types={str(j): kind for j, kind in kinds.items()},
                    null_values=[],
                    decimal_point=mark,
                ),
            )
        except pyarrow.ArrowInvalid:
            return None
        # Arrow lets a quote that is never closed swallow the rows after it.
        if not len(table) or (b'"' in self.data and len(table) != self.count):
            return None
        return [column.chunk(0) for column in table.combine_chunks().columns]


def lines_after(
    text: TextFile, last: int, separator: str, like: list[str], asked: Request
) -> Iterator[Portion]:
    """The lines below line `last` that --rows allows, in blocks that end outside quotes."""
    size = BLOCK * min(1 + len(like) // 64, 64)  # Arrow has a cost for each column of each block.
    with text.open() as file:
        for _ in islice(file, last):
            pass
        while last < asked.span.stop - 1 and (block := file.read(size) + file.readline()):
            pieces, quotes = [block], '"' in block and block.count('"')
            while quotes % 2 and (line := file.readline()):
                pieces.append(line)
                quotes += line.count('"')
            data = "".join(pieces).encode()
            count = int(np.count_nonzero(np.frombuffer(data[:-1], np.uint8) == ord("\n"))) + 1
            rows = rows_of(_lines(data), separator, asked, last, len(like))
            plain = text.is_large and last + count < asked.span.stop
            yield TextBlock(rows, data, count, separator, like) if plain else Portion(rows)
            last += count


def _lines(data: bytes) -> Iterator[str]:
    yield from StringIO(data.decode())


def _finite(columns: list[Any]) -> Array | None:
    # `to_numpy` would import pandas, and DLPack has no bits.
    numbers = [np.from_dlpack(x.cast("uint8") if x.type == "bool" else x) for x in columns]
    values = np.stack(numbers, axis=1, dtype=float)
    return values if np.isfinite(values).all() else None


def _may_underflow(data: bytes) -> bool:
    tiny = b"-" in data and re.search(rb"-(?<=[eE]-)\d{3}", data)
    return bool(tiny) or ((b"." in data or b"," in data) and b"0" * 200 in data)


def _listed(columns: list[Any]) -> list[str]:
    return [x.strip() for row in zip(*(x.to_pylist() for x in columns), strict=True) for x in row]

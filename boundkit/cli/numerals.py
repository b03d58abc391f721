"""Numbers as tables spell them: decimal commas, thousands marks, and signs of a missing value."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from ..arithmetic.floats import Array
from ..errors import InputError, quoted

_NUMBER = re.compile(r"[+\-−]?[.,]?\d[\d.,'’ \u00a0\u202f]*(?:[eE][+\-−]?\d+)?")
_MISSING = re.compile(
    r"[+\-−]?(?:nan|inf|infinity|∞)|n/?a|n\.a\.|<na>|#[A-Z/0]+[!?]?|[-–—?.]*"
    r"|null|none|missing|unknown|pending|tbd",
    re.IGNORECASE,
)
_DECORATED = re.compile(
    r"[^\w\s]{0,2}\s?\d[\d.,]*\s?(?:[^\w\s]{1,2}|\s\D{1,4})?|[+-]?\d+\.\d+\S{1,4}"
)
_NONZERO = re.compile(r"[^eE]*[1-9]")


def _spelling(mark: str) -> re.Pattern[str]:
    groups = rf"[1-9]\d{{0,2}}(?:[{'.' if mark == ',' else ','} '’]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{groups}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")


_SPELLINGS = {mark: _spelling(mark) for mark in ".,"}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def is_number(cell: str) -> bool:
    """Whether a cell is a number under some convention."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or says that it has no finite value."""
    return _MISSING.fullmatch(cell.strip()) is not None


def is_decorated(cell: str) -> bool:
    """Whether a cell is a number with a sign or unit attached, such as $5, (3) or 7 kg."""
    return _DECORATED.fullmatch(cell.strip()) is not None


def parse(
    cells: Sequence[str], place: Callable[[int], str], mark: str
) -> tuple[Array, Sequence[str]]:
    """The cells as doubles and as plain decimal strings. `mark` is the decimal mark."""
    joined = "".join(cells)
    if not joined.isascii():
        cells = [_ascii(cell) for cell in cells]
    values = _doubles(cells) if mark == "." and "_" not in joined else None
    if values is None:
        cells = [_plain(cell.strip(), mark, place, k) for k, cell in enumerate(cells)]
        values = np.array(cells, dtype=np.float64)
    zeros = {cells[k] for k in np.flatnonzero(values == 0).tolist()}
    lost = [cells.index(cell) for cell in zeros if _NONZERO.match(cell)]
    for k in [*lost, *np.flatnonzero(np.isinf(values))[:1]]:
        raise InputError(f"{place(k)}: {quoted(cells[k])} is outside the range of a double")
    return values, cells


def _ascii(cell: str) -> str:
    # Only the widths of digits and spaces: full NFKC would turn 10² into 102.
    return "".join(
        unicodedata.normalize("NFKC", c) if c.isspace() or "！" <= c <= "～" else c for c in cell
    ).replace("−", "-")


def _doubles(cells: Sequence[str]) -> Array | None:
    try:
        values = np.array(cells, dtype=np.float64)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def _plain(cell: str, mark: str, place: Callable[[int], str], k: int) -> str:
    if _SPELLINGS[mark].fullmatch(cell):
        return cell.translate(_TO_PLAIN[mark])
    if is_missing(cell):
        found = quoted(cell) if cell else "an empty cell"
        raise InputError(f"{place(k)}: {found} where a finite number is needed; fix or remove it")
    hint = f" with the decimal mark {mark!r} that the file uses" if is_number(cell) else ""
    raise InputError(f"{place(k)}: {quoted(cell)} is not a number{hint}")


def decimal_mark(
    cells: Sequence[str], place: Callable[[int], str], separator: str, nearby: Sequence[str]
) -> str:
    """The first cell that has only one reading decides, or else the first such cell `nearby`.

    1,234 and 1.234 have two readings. If no cell decides, the mark is the usual one for the
    separator, as long as the numbers fit a format with three decimals or with none to spare.
    """
    usual, joined = "," if separator == ";" else ".", "".join(cells)
    if "," not in joined and (separator == "," or "." not in joined):
        return "."
    for cell in chain(cells, nearby):
        if len(marks := _readings(cell)) == 1:
            return marks[0]
    twofold = [k for k, cell in enumerate(cells) if _readings(cell)]
    if not twofold:
        return "."
    marked = [cells[k].strip() for k in twofold]
    trimmed = usual == "." and not any(cell.endswith("0") for cell in marked)
    if all(usual in cell for cell in marked) and (len(marked) == len(cells) or trimmed):
        return usual
    raise InputError(
        f"{place(twofold[0])}: {quoted(marked[0])} may have a decimal mark or a thousands "
        "mark; name the decimal mark with --decimal . or --decimal ,"
    )


def _readings(cell: str) -> list[str]:
    """The decimal marks under which a cell that has a comma or a point is a number."""
    if "," not in cell and "." not in cell:
        return []
    plain = (cell if cell.isascii() else _ascii(cell)).strip()
    return [mark for mark in ".," if _SPELLINGS[mark].fullmatch(plain)]

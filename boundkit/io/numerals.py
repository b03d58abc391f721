"""Numbers as tables spell them: decimal commas, thousands marks, and signs of a missing value."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..errors import InputError, quoted
from ..numerics.floats import Array

_TRUTHS = {"true": "1", "false": "0"}
_NUMBER = re.compile(
    r"[+\-−]?[.,]?\d[\d.,．，'’ \u00a0\u202f]*(?:e[+\-−]?\d+)?|true|false", re.IGNORECASE
)
_MISSING = re.compile(
    r"[+\-−]?(?:nan|inf|infinity|∞)|n/?a|n\.a\.|<na>|#[A-Z/0]+[!?]?|[-–—?.]*|null|none|missing",
    re.IGNORECASE,
)
_DECORATED = re.compile(
    r"[^\w\s]{0,2}\s?\d[\d.,]*\s?(?:[^\w\s]{1,2}|\s\D{1,4})?|[+-]?\d+\.\d+\S{1,4}"
)
_NONZERO = re.compile(r"[^eE]*[1-9]")
_SHAPE = str.maketrans("23456789", "1" * 8)  # so that a long column has few distinct cells
_ASCII = str.maketrans("−\u00a0\u2009\u202f０１２３４５６７８９．，－", "-   0123456789.,-")


def _spelling(mark: str) -> re.Pattern[str]:
    groups = rf"[1-9]\d{{0,2}}(?:[{'.' if mark == ',' else ','} '’]\d{{3}})+"
    return re.compile(
        rf"[+-]?(?:(?:{groups}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII
    )


_SPELLINGS = {mark: _spelling(mark) for mark in ".,"}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def is_number(cell: str) -> bool:
    """Whether a cell is a number under some convention. True and false are 1 and 0."""
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or says that it has no finite value."""
    return _MISSING.fullmatch(cell) is not None


def is_quantity(cell: str) -> bool:
    """Whether a cell is a number, or one with a sign or unit attached: $5, (3) or 7 kg."""
    return is_number(cell) or _DECORATED.fullmatch(cell) is not None


def plain(cells: list[str], place: Callable[[int], str], mark: str | None) -> list[str]:
    """The cells as Python spells numbers. `mark` is the decimal mark, if any cell has one."""
    if mark != "," and not "".join(cells).encode().translate(None, b"0123456789.eE+-"):
        return cells  # `parse` finds those that are no numbers all the same
    return _respelled(cells, place, mark)


def parse(cells: list[str], place: Callable[[int], str], mark: str | None) -> Array:
    """The cells as doubles."""
    cells = plain(cells, place, mark)
    try:
        values = np.array(cells, dtype=np.float64)
    except ValueError:
        values = np.array(cells := _respelled(cells, place, mark), dtype=np.float64)
    zeros = {cells[k] for k in np.flatnonzero(values == 0).tolist()}
    lost = [cells.index(cell) for cell in zeros if _NONZERO.match(cell)]
    for k in [*lost, *np.flatnonzero(np.isinf(values))[:1]]:
        raise InputError(f"{place(k)}: {quoted(cells[k])} is outside the range of a double")
    return values


def _respelled(cells: list[str], place: Callable[[int], str], mark: str | None) -> list[str]:
    found, mark = [], mark or "."
    for k, cell in enumerate(each.translate(_ASCII) for each in cells):
        if _SPELLINGS[mark].fullmatch(cell):
            found.append(cell.translate(_TO_PLAIN[mark]))
        elif cell.lower() in _TRUTHS:
            found.append(_TRUTHS[cell.lower()])
        else:
            hint = f" with the decimal mark {mark!r} (--decimal)" if is_number(cell) else ""
            raise InputError(
                f"{place(k)}: {quoted(cell) if cell else 'an empty cell'} is not a finite number"
                f"{hint}; fix or drop such rows, or give the data's lines with --rows FIRST:LAST"
            )
    return found


def need_a_mark(cells: list[str], separator: str) -> bool:
    """Whether the reading of these cells may depend on the decimal mark; see `find_mark`."""
    return bool(re.search(r",|\.\d+\." if separator == "," else "[.,]", "\n".join(cells)))


def certain_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that is a number under only one of the two."""
    return next((marks[0] for marks in map(_readings, cells) if len(marks) == 1), None)


def find_mark(cells: Sequence[str], place: Callable[[int], str], separator: str) -> str:
    """The mark that some cell settles, or else that of cells such as 1.234, with two readings.

    It is the separator's usual one if all have it, as under a format with three decimals, or if
    commas separate the cells, which rules out the convention in which a point groups thousands.
    """
    shapes = dict.fromkeys(cell.translate(_SHAPE) for cell in cells)
    twofold, usual = list(filter(_readings, shapes)), usual_mark(separator)
    if (certain := certain_mark(twofold)) or not twofold:
        return certain or "."
    if all(usual in x for x in twofold) and (len(twofold) == len(shapes) or separator == ","):
        return usual
    k = next(k for k, cell in enumerate(cells) if _readings(cell))
    raise unclear_mark(place(k), cells[k])


def usual_mark(separator: str) -> str:
    """The decimal mark that usually goes with a separator."""
    return "," if separator == ";" else "."


def unclear_mark(place: str, cell: str) -> InputError:
    """The refusal of a cell that has two readings."""
    return InputError(
        f"{place}: {quoted(cell)} may have a decimal mark or a thousands mark; name the decimal "
        "mark with --decimal . or --decimal ,"
    )


def _readings(cell: str) -> list[str]:
    """The decimal marks under which a cell that has a comma or a point is a number."""
    if "," not in cell and "." not in cell:
        return []
    return [mark for mark in ".," if _SPELLINGS[mark].fullmatch(cell.translate(_ASCII))]

"""A matrix option: a number, a comma-separated spectrum, or a file."""

from typing import Any

import numpy as np

from ..errors import InputError, quoted
from ..theorems.norm.matrices import Located
from .reading import Table, names_a_file, read_table, read_text

_LEAST_SCALE = 1e-290  # below this, doubles no longer hold decimals to full precision


def read_option(text: str, option: str, decimal: str | None) -> tuple[Located, tuple[str, ...]]:
    """The matrix, and notes on what was left out of its file."""
    if not names_a_file(text) or _is_number(text):
        if any(letter.isalpha() and letter not in "eE" for letter in text):
            raise InputError(
                f"{option} takes a number, numbers separated by commas, or a file, and there is "
                f"no file {quoted(text)}"
            )
        entries = text.strip().removeprefix("[").removesuffix("]").split(",")
        return Located(entries if len(entries) > 1 else entries[0], option), ()
    table = read_table(text, decimal)
    # Brackets would pass for labels or text, and their rows and columns would be lost.
    if table.cells is not None and read_text(text).lstrip().startswith(("[[", "array(")):
        raise InputError(f"{text} is a printed array; save it with numpy.savetxt or numpy.save")
    if min(table.values.shape) > 1:
        return _matrix(table, option), table.notes
    rows = table.texts()
    spectrum: Any = table.values.ravel() if rows is None else [x for row in rows for x in row]
    read_as = f"{text} has a single row or column, which was read as a spectrum."
    return Located(spectrum, option), (*table.notes, *[read_as] * (len(spectrum) > 1))


def _matrix(table: Table, option: str) -> Located:
    values = table.values
    if table.cells is not None and 0 < np.abs(values).max() < _LEAST_SCALE:
        raise InputError(f"{option} is too small to be read accurately; use other units")
    counted = np.arange(len(values)) + (values[0, 0] == 1)
    if values.shape[1] == len(values) + 1 and np.array_equal(values[:, 0], counted):
        # The first column numbers the rows.
        return Located(values[:, 1:], option, lambda i, j: table.place(i, j + 1))
    return Located(values, option, table.place, table.header, table.labels)


def _is_number(text: str) -> bool:
    """A stray file called 1 must not change what `--c 1` means."""
    return text.replace(".", "", 1).isdigit()

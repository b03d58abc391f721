"""A matrix option: a number, a comma-separated spectrum, or a file."""

from typing import Any

from ..errors import InputError, quoted
from ..theorems.norm.matrices import Located
from .reading import names_a_file, read_table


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
    table, name = read_table(text, decimal), f"{option} {text}"
    if min(table.values.shape) > 1:
        return Located(table.values, name, table.place, table.header, table.labels), table.notes
    rows = table.texts()
    spectrum: Any = table.values.ravel() if rows is None else [x for row in rows for x in row]
    read_as = f"{text} has a single row or column, which was read as a spectrum."
    return Located(spectrum, name), (*table.notes, *[read_as] * (len(spectrum) > 1))


def _is_number(text: str) -> bool:
    """A stray file called 1 must not change what `--c 1` means."""
    return text.replace(".", "", 1).isdigit()

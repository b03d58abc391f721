"""The names of a matrix's rows and columns must not contradict their positions."""

from collections.abc import Sequence
from typing import Any

from ...errors import InputError, quoted

Names = Sequence[Any] | None


def _plain(name: Any) -> str:
    """R turns "a b" into a.b and "1st" into X1st, in a header only."""
    letters = "".join(letter for letter in str(name).casefold() if letter.isalnum())
    return letters[1:] if letters[:1] == "x" and letters[1:2].isdigit() else letters


def row_order(header: Names, labels: Names) -> list[int] | None:
    """The order that puts the rows in that of the columns, if the two are shuffled."""
    if header is None or labels is None:
        return None
    columns, rows = list(map(str, header)), {str(name): i for i, name in enumerate(labels)}
    if len(rows) != len(labels) or sorted(rows) != sorted(columns) or list(rows) == columns:
        return None
    return [rows[name] for name in columns]


def require_agreement(first: Names, second: Names, first_role: str, second_role: str) -> None:
    """Refuse two lists that share a name and yet differ. Unrelated lists say nothing."""
    if first is None or second is None or len(first) != len(second):
        return
    ours, theirs = list(map(_plain, first)), list(map(_plain, second))
    countings = [list(map(str, range(start, start + len(ours)))) for start in (0, 1)]
    if set(ours).isdisjoint(theirs) or (ours in countings and theirs in countings):
        return
    for i, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        if a != b:
            raise InputError(
                f"labels disagree at position {i + 1}: {quoted(first[i])} in {first_role}, but "
                f"{quoted(second[i])} in {second_role}; put the variables in one order"
            )

"""The names of variables decide which entries belong together, whatever their positions."""

from collections.abc import Sequence
from typing import Any

from ...errors import InputError, quoted

Names = Sequence[Any] | None


def _plain(name: Any) -> str:
    """R turns "a b" into a.b and "1st" into X1st, in a header only."""
    letters = "".join(letter for letter in str(name).casefold() if letter.isalnum())
    return letters[1:] if letters[:1] == "x" and letters[1:2].isdigit() else letters


def is_counting(names: Sequence[Any]) -> bool:
    """Whether these are the names that pandas, R or MATLAB give to unnamed variables."""
    numbers = [_plain(name).lstrip("var") for name in names]
    return any(numbers == [str(start + i) for i in range(len(names))] for start in (0, 1))


def matching_order(names: Sequence[Any], wanted: Sequence[Any]) -> list[int] | None:
    """The positions in `names` of each of `wanted`, if the two name the same variables."""
    for key in (str, _plain):
        given, asked = list(map(key, names)), list(map(key, wanted))
        positions = {name: i for i, name in enumerate(given)}
        if given == asked:
            return list(range(len(given)))
        if len(positions) == len(given) and sorted(given) == sorted(asked):
            return [positions[name] for name in asked]
    return None


def reordering(
    names: Names, wanted: Names, role: str, wanted_role: str, *, unrelated: bool = False
) -> list[int] | None:
    """The order that turns `names` into `wanted`; None if the positions already correspond.

    The two must name the same variables, unless one only counts, or `unrelated` names will do.
    """
    if names is None or wanted is None or len(names) != len(wanted):
        return None
    if (order := matching_order(names, wanted)) is not None:
        return None if order == sorted(order) else order
    ours, theirs = list(map(_plain, names)), list(map(_plain, wanted))
    counting = is_counting(names), is_counting(wanted)
    if all(counting) or ((unrelated or any(counting)) and set(ours).isdisjoint(theirs)):
        return None
    i = next((i for i, name in enumerate(ours) if name != theirs[i]), 0)
    raise InputError(
        f"labels disagree at position {i + 1}: {quoted(wanted[i])} in {wanted_role}, but "
        f"{quoted(names[i])} in {role}; give the variables the same names, each once"
    )

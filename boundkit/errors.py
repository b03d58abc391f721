"""The ways in which boundkit refuses. Each message is one line that names the cause."""

from collections.abc import Iterable


class InputError(ValueError):
    """The input is malformed, out of range, or past a stated limit."""


class UnmetHypothesisError(InputError):
    """A theorem was asked about values for which it says nothing."""


class OutsideError(UnmetHypothesisError):
    """A sample is not where it was stated to lie. A command can name its place in a file."""

    def __init__(self, place: str, complaint: str, name: str, index: tuple[int, ...]) -> None:
        super().__init__(place, complaint, name, index)
        self.place, self.complaint, self.name, self.index = place, complaint, name, index

    def __str__(self) -> str:
        return f"{self.place} {self.complaint}"


class AccuracyError(InputError):
    """The answer could not be computed to the accuracy that would make it trustworthy."""


def quoted(thing: object, width: int = 60) -> str:
    """Show a user's input inside a message: on one line, and cut short if it is long."""
    try:
        text = repr(thing) if isinstance(thing, str) else " ".join(str(thing).split())
    except ValueError:  # Python refuses to print integers of many thousand digits.
        return "a number of several thousand digits"
    return text if len(text) <= width else text[: width - 3] + "..."


def one_of(known: Iterable[str], given: object, name: str) -> None:
    """Refuse an argument that is none of the known words."""
    if given not in (words := list(known)):
        raise InputError(f"{name} must be one of {', '.join(words)}, not {quoted(given)}")

"""The text of a law. It is parsed, never executed.

law    = "mix" "(" number "*" law {"," number "*" law} ")"  |  name ["(" [arguments] ")"]
number = a decimal, or a ratio of two
"""

import re
from collections.abc import Callable
from fractions import Fraction

from ..errors import InputError, quoted
from ..numerics.inputs import exact
from .base import Law
from .mixture import mixture
from .names import named

MAX_LENGTH = 1_000_000
MAX_DEPTH = 20
MAX_MAGNITUDE = 1000

_DECIMAL = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+−]?\d+)?"
_NUMBER = re.compile(rf"(?:[-+−]\s*)?{_DECIMAL}(?:\s*/\s*{_DECIMAL})?", re.ASCII)
_NAME = re.compile(r"(?:(?:scipy\.)?stats\.)?([A-Za-z]\w*)", re.ASCII)
_KEYWORD = re.compile(r"([A-Za-z]\w*)\s*=", re.ASCII)
_SPACE = re.compile(r"\s*")
_LARGEST = 10**MAX_MAGNITUDE


def parse(text: str) -> Law:
    """Read a law.

    >>> parse("mix(0.9*norm(0, 1), 0.1*t(2.5, scale=1/3))")
    mix(0.9*norm(), 0.1*t(df=2.5, scale=1/3))
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"the text of a law is longer than the limit of {MAX_LENGTH} characters")
    reader = _LawReader(text)
    law = reader.law(depth=0)
    if reader.rest:
        raise reader.expected("the end")
    return law


class _LawReader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self._advance(0)

    def _advance(self, to: int) -> None:
        space = _SPACE.match(self.text, to)
        self.at = space.end() if space else to

    @property
    def rest(self) -> str:
        return self.text[self.at : self.at + 20]

    def expected(self, what: str) -> InputError:
        found = f"at {quoted(self.rest)}" if self.rest else "but the text ends"
        return InputError(f"cannot read the law {quoted(self.text)}: expected {what} {found}")

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self._advance(match.end())
        return match

    def skip(self, mark: str) -> bool:
        if found := self.text.startswith(mark, self.at):
            self._advance(self.at + 1)
        return found

    def number(self, what: str) -> Fraction:
        if (match := self.take(_NUMBER)) is None:
            raise self.expected(what)
        x = exact("".join(match[0].split()), "a number in a law")
        if x and not Fraction(1, _LARGEST) <= abs(x) <= _LARGEST:
            raise InputError(f"{quoted(match[0])} is past a law's limit of 1e±{MAX_MAGNITUDE}")
        return x

    def listed(self, read_item: Callable[[], None]) -> None:
        """Read items up to a closing bracket."""
        while not self.skip(")"):
            read_item()
            if not self.skip(",") and not self.rest.startswith(")"):
                raise self.expected("',' or ')'")

    def law(self, depth: int) -> Law:
        if depth > MAX_DEPTH:
            raise InputError(f"mixtures are nested deeper than the limit of {MAX_DEPTH}")
        if (name := self.take(_NAME)) is None:
            raise self.expected("a name, as in norm(0, 1) or mix(0.9*norm(), 0.1*atom(5)),")
        terms: list[tuple[Fraction, Law]] = []
        positional: list[Fraction] = []
        keywords: dict[str, Fraction] = {}

        def term() -> None:
            weight = self.number("a weight, as in 0.9*norm(),")
            if not self.skip("*"):
                raise self.expected("'*' after the weight")
            terms.append((weight, self.law(depth + 1)))

        def argument() -> None:
            if keyword := self.take(_KEYWORD):
                if keyword[1] in keywords:
                    raise InputError(f"{name[1][:40]} was given {keyword[1][:40]} twice")
                keywords[keyword[1]] = self.number("a number")
            elif keywords:
                raise self.expected("name=value, since the argument before has a name,")
            else:
                positional.append(self.number("a number"))

        if self.skip("("):
            self.listed(term if name[1] == "mix" else argument)
        elif self.rest and self.rest[0] not in ",)":
            raise self.expected("'('")
        return mixture(terms) if name[1] == "mix" else named(name[1], positional, keywords)

"""LaTeX as tokens, and the groups and brackets among them."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from ...errors import InputError, quoted

_TOKEN = re.compile(r"(\s*)(\\[^\W\d_]+|\\.|%[^\n]*|\$\$|\S)", re.S)
CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
CLOSERS |= {rf"\l{name}": rf"\r{name}" for name in ("vert", "floor", "ceil")}
_STEPS = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)
_STEPS |= {r"\langle": 1, r"\rangle": -1}


class Token(str):
    """A character, a command with its backslash, or a comment with its % sign."""

    file = ""
    line = 0
    place = 0  # among all the tokens of a paper
    blank = False  # whether white space stands before it
    spaced = False  # whether a command such as \, does
    braced = False  # whether it stood alone in braces
    variant = False  # whether it is an epsilon that was typed as \varepsilon
    body: Sequence["Token"] = ()  # the formulas of a comment
    within: frozenset[str] = frozenset()  # the macros that it came out of

    def but(self, text: str | None = None, **changes: Any) -> "Token":
        """A token at the same place."""
        token = Token(self if text is None else text)
        vars(token).update(vars(self), **changes)
        return token


def tokenize(text: str, file: str = "") -> Iterator[Token]:
    """The tokens of a text."""
    line = 1
    for found in _TOKEN.finditer(text.rstrip("\n")):
        token = Token(found[2])
        token.file, token.line, token.blank = file, line + found[1].count("\n"), bool(found[1])
        line += found[0].count("\n")
        yield token


def spelled(tokens: Iterable[Token]) -> str:
    """Tokens as text, in which no command or name runs into the next letter."""
    text = ""
    for before, token in pairwise([Token(), *tokens]):
        is_glued = before[-1:].isalpha() and token[:1].isalpha() and len(before + token) > 2
        text += " " * (token.blank or is_glued) + token
    return text.strip()


def refusal(problem: str, tokens: Sequence[Token], place: int = 0) -> InputError:
    """An error that points at a token."""
    before, after = spelled(tokens[max(0, place - 12) : place]), spelled(tokens[place : place + 10])
    shown = quoted(f"{before[-40:]}▸{after}".replace("==", "="), 80).replace("\\\\", "\\")
    return InputError(f"{problem}, at {shown}")


def argument(stream: deque[Token], opener: str = "{") -> list[Token]:
    """Take a command's argument: a group or one token, or with "[" an optional one."""
    if not stream or stream[0] != opener:
        return [stream.popleft()] if stream and opener == "{" else []
    first, found, depth = stream.popleft(), list[Token](), 0
    while stream:
        token = stream.popleft()
        if not depth and token == CLOSERS[opener]:
            return found
        depth += (token == "{") - (token == "}")
        found.append(token)
    raise refusal(f"a {opener} is never closed", [first, *found])


def outermost(tokens: Sequence[Token]) -> Iterator[int]:
    """The places that are inside no bracket or group, with those of the outermost brackets."""
    depth = 0
    for place, token in enumerate(tokens):
        step = _STEPS.get(token, 0)
        if min(depth, depth + step) <= 0:
            yield place
        depth += step


def is_open(tokens: Iterable[Token]) -> bool:
    """Whether a bracket still waits for its end."""
    return sum(_STEPS.get(token, 0) for token in tokens) > 0


def split(tokens: Sequence[Token], at: Collection[str]) -> tuple[list[list[Token]], list[Token]]:
    """The parts between the outermost tokens that are in `at`, and those tokens."""
    cuts = [place for place in outermost(tokens) if tokens[place] in at]
    ends = zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
    return [list(tokens[a + 1 : b]) for a, b in ends], [tokens[place] for place in cuts]

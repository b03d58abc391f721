"""LaTeX as tokens, and the groups and brackets among them."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from ...errors import InputError, quoted

CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
CLOSERS |= {rf"\l{name}": rf"\r{name}" for name in ("vert", "floor", "ceil")}
_STEPS = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)
_STEPS |= {r"\langle": 1, r"\rangle": -1}


class Token(str):
    """A character, a command with its backslash, or a comment with its % sign."""

    file = ""
    line = 0
    blank = False  # whether white space stands before it
    spaced = False  # whether a command such as \, does
    braced = False  # whether it stood alone in braces
    within: frozenset[str] = frozenset()  # the macros that it came out of

    def but(self, text: str | None = None, **changes: Any) -> "Token":
        """A token at the same place."""
        token = Token(self if text is None else text)
        vars(token).update(vars(self), **changes)
        return token


def tokenize(text: str, file: str = "") -> Iterator[Token]:
    """The tokens of a text."""
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state, end, blank, line, start = walker.make_parsing_state(), 0, False, 1, 0
    while True:
        try:
            found = walker.get_token(end, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        line += text.count("\n", start, found.pos)
        start, end = found.pos, found.pos + found.len
        token = Token({"macro": "\\", "comment": "%"}.get(found.tok, "") + found.arg)
        token.file, token.line, token.blank = file, line, blank or bool(found.pre_space)
        blank = token.isspace() or bool(getattr(found, "post_space", ""))
        if not token.isspace():
            yield token


def spelled(tokens: Iterable[Token]) -> str:
    """Tokens as text."""
    return "".join(" " * token.blank + token for token in tokens).strip()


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

"""Finds a paper's displays and the assumptions in force at each, and makes a claim of each step."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from boundkit.errors import InputError, quoted
from boundkit.symbolic import tex
from boundkit.symbolic.tex import Clause, Token
from boundkit.verdicts import Status

from ..claims import Check, Heading
from ..finding import Finding
from .macros import DIRECTIVE, UNREAD, Expander
from .verdicts import Posed, pose

_DISPLAY = re.compile(
    r"\\begin\{(equation|displaymath|(fl|x+)?align(at)?|gather|multline|(IEEE)?eqnarray|dmath"
    r"|empheq|(sub)?numcases)\*?\}"
)
_ROWS = re.compile(r"\\(begin|end)\{(split|aligned(at)?|gathered|multlined|subequations)\}")
_WITH_COLUMNS = re.compile(r"\\begin\{(x*align(ed)?at|IEEEeqnarray|array|empheq)\*?\}")
_ENDS = {r"\[": r"\]", "$$": "$$"}


@dataclass
class Display:
    """`verdict` is set if it is not to be read."""

    start: Token
    assumed: list[Clause]
    tokens: list[Token] = field(default_factory=list)
    verdict: Finding | None = None


def read_paper(file: Path) -> list[Check]:
    """A claim for each displayed relation."""
    expander = Expander(file)
    tokens = expander.tokens(file, file.name)
    try:
        with tex.shallow():
            displays = _displays(expander, tokens, file.name)
    except InputError as error:
        raise InputError(f"{expander.at.file}, line {expander.at.line}: {error}") from None
    found = list[tuple[Token, Finding | Posed]]()
    for _, passage in groupby(displays, lambda display: display.assumed):
        shown = set[str]()
        found += [each for display in passage for each in _steps(display, shown)]
    questions = [what for _, what in found if isinstance(what, Posed)]
    checks = []
    for at, what in found:
        item = f"{at.file}, " * (at.file != file.name) + f"line {at.line}"
        says = " ".join(re.sub(r"(?<!\\)%.*", "", expander.lines[at.file][at.line - 1]).split())
        heading = Heading("", item, "step", says[:200], file=at.file, line=at.line)
        checks.append(Check(heading, partial(_verdict, what, questions)))
    return checks


def _verdict(what: Finding | Posed, paper: list[Posed]) -> Finding:
    return what.decide(paper) if isinstance(what, Posed) else what


def _displays(expander: Expander, tokens: list[Token], main: str) -> list[Display]:
    found, scopes = list[Display](), [("", list[Clause]())]
    end, skip, is_inline, in_preamble, closed_at = "", False, False, False, ("", 0)
    marked = Finding(Status.SKIPPED, evidence="It is marked as no claim.")
    for token in expander.expand(tokens):
        if DIRECTIVE.match(token):
            assumed = found[-1].assumed if end else scopes[-1][1]
            if _obey(token, assumed, expander):
                if end or closed_at == (token.file, token.line):
                    found[-1].verdict = marked
                else:
                    skip = True
        elif end:
            if token == end:
                end, closed_at = "", (token.file, token.line)
            else:
                found[-1].tokens.append(token)
        elif token.startswith(UNREAD):  # TeX's own files are read in the preamble.
            status = Status.SKIPPED if in_preamble else Status.ERROR
            verdict = Finding(status, evidence=token.removeprefix(UNREAD))
            found.append(Display(token, [], verdict=verdict))
        elif token == "$" or (token == "$$" and is_inline):
            is_inline ^= token == "$"
        elif token in _ENDS or _DISPLAY.fullmatch(token):
            end = _ENDS.get(token) or token.replace("begin", "end", 1)
            found.append(Display(token, [*scopes[-1][1]], verdict=marked if skip else None))
            skip = False
        elif token.startswith(r"\begin{"):
            scopes.append((token.replace("begin", "end", 1), [*scopes[-1][1]]))
            is_inline &= token != r"\begin{document}"
            in_preamble &= token != r"\begin{document}"
        elif token == r"\end{document}" and token.file == main:
            break
        elif token.startswith(r"\end{") and token in dict(scopes):
            while scopes.pop()[0] != token:
                pass
        in_preamble |= token == r"\documentclass" and token.file == main
    if end:
        expander.at = found[-1].start
        raise InputError(f"this display has no {end}")
    return found


def _obey(comment: Token, assumed: list[Clause], expander: Expander) -> bool:
    """Add what a comment assumes, or say that it skips."""
    found = re.fullmatch(r"%+\s*boundkit\s*:\s*(skip\b[^$]*|assume\b:?(.*\$.*))", comment, re.I)
    if not found:
        raise InputError(
            f"expected '% boundkit: assume $...$' or '% boundkit: skip', not {quoted(comment)}"
        )
    if found[2]:
        tokens = expander.expand(x for x in tex.tokenize(found[2]) if x[0] != "%")
        assumed += tex.conditions(list(tex.prose(tokens)))
        tex.read_step([], [], assumed)
    return not found[2]


def _flattened(display: Display) -> Iterator[Token]:
    """A display's rows. Any other environment becomes a bracket that the reader refuses."""
    stream, is_table = deque(display.tokens), display.tokens[:1] == [r"\begin{array}"]
    if _WITH_COLUMNS.fullmatch(display.start):
        tex.argument(stream, "[")
        tex.argument(stream)
    while stream:
        token = stream.popleft()
        if _ROWS.fullmatch(token) or (is_table and token.endswith("{array}")):
            if stream and stream[0] == "[" and "".join(list(stream)[1:3]) in ("t]", "b]", "c]"):
                tex.argument(stream, "[")
            if _WITH_COLUMNS.fullmatch(token):
                tex.argument(stream)
        elif token.startswith((r"\begin{", r"\end{")):
            yield from (token, token.but(r"\langle" if "begin" in token else r"\rangle"))
        elif token in (r"\intertext", r"\shortintertext"):
            tex.argument(stream)
            yield token.but("\\\\")
        else:
            yield token
            while token == "\\\\" and stream and stream[0] in "*[" and not stream[0].blank:
                _ = stream.popleft() if stream[0] == "*" else tex.argument(stream, "[")


def _steps(display: Display, shown: set[str]) -> Iterator[tuple[Token, Finding | Posed]]:
    first = display.tokens[0] if display.tokens else display.start
    if display.verdict is not None:
        yield first, display.verdict
        return
    try:
        with tex.shallow():
            is_one = "multline" in display.start or r"\begin{multlined}" in display.tokens
            steps = list(tex.relations(list(_flattened(display)), is_one=is_one))
    except InputError as error:
        steps = [tex.Relation(first, [], error=error)]

    def remarks(step: tex.Relation) -> list[Clause]:
        # A condition at the end of a display may be meant for all its rows.
        return [*tex.remarks(display.tokens), *(step.beside or steps[-1].beside)]

    for step in steps:
        try:
            yield step.sign, pose(step, display.assumed, shown, partial(remarks, step))
        except InputError as error:
            yield step.sign, Finding(Status.SKIPPED, evidence=f"It is not read: {error}.")

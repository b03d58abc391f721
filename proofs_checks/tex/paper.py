"""Finds a paper's displays and what is in force at each, and makes a claim of each step."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from string import ascii_lowercase

from boundkit.errors import InputError
from boundkit.io import read_text
from boundkit.symbolic import tex
from boundkit.symbolic.tex import Token
from boundkit.verdicts import Status

from ..claims import Check, Heading
from ..finding import Finding
from .macros import Expander
from .prose import BINARY
from .scopes import Display, Walk
from .steps import PaperStep
from .verdicts import decide

_ROWS = re.compile(r"\\(begin|end)\{(split|aligned(at)?|gathered|multlined|subequations)\}")
_WITH_COLUMNS = re.compile(r"\\begin\{(x*align(ed)?at|IEEEeqnarray|array|empheq)\*?\}")
_NUMBERED_ROWS = re.compile("align|gather|eqnarray")
_MOST_SOURCE = 400


def read_paper(file: Path) -> list[Check]:
    """A claim for each displayed relation."""
    expander = Expander(file)
    tokens = expander.tokens(file, file.name)
    try:
        with tex.shallow():
            walk = Walk(expander, tokens, file.name)
    except InputError as error:
        raise InputError(f"{expander.at.file}, line {expander.at.line}: {error}") from None
    is_binary = r"\log" not in expander.macros and BINARY.search(walk.prose.lower())
    shown = dict[object, set[str]]()
    found = [
        (display, *each)
        for display in walk.displays
        for each in _steps(display, shown.setdefault(display.scope.assumed, set()), bool(is_binary))
    ]
    steps = [what for *_, what in found if isinstance(what, PaperStep)]
    # TeX has left the number of each label here, if the paper was compiled.
    aux = read_text(path) if (path := file.with_suffix(".aux")).is_file() else ""
    numbers = dict(re.findall(r"\\newlabel\{([^{}]+)\}\{\{+([\w.]+)\}", aux))
    places = Counter((step.sign.file, step.sign.line) for _, step, _ in found)
    checks, seen = [], Counter[tuple[str, int]]()
    for display, relation, what in found:
        name, line = place = relation.sign.file, relation.sign.line
        item = f"line {line}" + ascii_lowercase[seen[place] % 26] * (places[place] > 1)
        seen[place] += 1
        lines = [line, *(x.line for x in relation.claim if x.file == name and x.line > line)]
        source = "\n".join(expander.lines[name][line - 1 : max(lines)])
        says = " ".join(re.sub(r"(?<!\\)%.*", "", source).split() or source.split())[:_MOST_SOURCE]
        labels = tuple(_labels(display, relation.sign, numbers))
        heading = Heading(name, item, "step", says, file=name, line=line, labels=labels)
        checks.append(Check(heading, partial(decide, what, steps)))
    return checks


def _labels(display: Display, sign: Token, numbers: dict[str, str]) -> Iterator[str]:
    """What a referee calls a step: its equation and its theorem, by number and by label."""
    row = display.tokens
    if _NUMBERED_ROWS.search(display.start):
        ends = [0, *(at for at, x in enumerate(row) if x == "\\\\"), len(row)]
        at = next((at for at, x in enumerate(row) if x.place == sign.place), 0)
        row = row[max(x for x in ends if x <= at) : min(x for x in ends if x > at or x == len(row))]
    own = re.findall(r"\\label\{([^{}]+)\}", "".join(row))[:1]
    for form, label in [*(("({})", x) for x in own), *display.scope.labels[-1:]]:
        yield from [form.replace("{}", numbers[label])] if label in numbers else []
        yield label


def _flattened(display: Display) -> Iterator[Token]:
    """A display's rows. Any other environment becomes one token, which the reader refuses."""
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
        elif token.startswith(r"\begin{"):
            while stream and stream.popleft() != token.replace("begin", "end", 1):
                pass
            yield token
        elif token in (r"\intertext", r"\shortintertext"):
            tex.argument(stream)
            yield token.but("\\\\")
        else:
            yield token
            while token == "\\\\" and stream and stream[0] in "*[" and not stream[0].blank:
                _ = stream.popleft() if stream[0] == "*" else tex.argument(stream, "[")


def _steps(
    display: Display, shown: set[str], is_binary: bool
) -> Iterator[tuple[tex.Relation, Finding | PaperStep]]:
    first = display.tokens[0] if display.tokens else display.start
    if display.verdict is not None:
        yield tex.Relation(first, []), display.verdict
        return
    relations: Sequence[tex.Relation]
    try:
        with tex.shallow():
            is_one = "multline" in display.start or r"\begin{multlined}" in display.tokens
            relations = list(tex.relations(list(_flattened(display)), is_one=is_one))
    except InputError as error:
        relations = [tex.Relation(first, [], error=error)]
    for relation in relations:
        try:
            last = relation.beside or relations[-1].beside
            yield relation, PaperStep(relation, display, last, is_binary, shown)
        except InputError as error:
            yield relation, Finding(Status.SKIPPED, evidence=f"It is not read: {error}.")

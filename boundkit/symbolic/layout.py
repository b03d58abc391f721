"""LaTeX in lines that fit an article. TeX is never run, so widths are estimates, in ems."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

LINE = 31.0  # The class `article` has lines of 33 to 34.5 ems, whatever its size of type.
_BEGUN = 5.0

_TOKEN = re.compile(r"\\text\{(?:\\.|\{\}|[^{}])*\}|\\[a-zA-Z]+|\\.|\S")
_WIDTHS = {
    token: size
    for size, tokens in {
        0.0: r"\operatorname \mathbb \mathbf \mathcal \mathit \mathrm \mathtt \hat \bar \tilde",
        0.3: r"\left \right \bigl \bigr \biggl \biggr \lvert \rvert \, \; | ' ! . [ ]",
        0.45: r"( ) ,",
        1.0: r"\quad \cdot \infty",
        1.3: r"+ - = < > \le \ge \ne \in \sim \to \log \inf \lim \Pr \dots \oplus \int",
        1.8: r"\exp \min \max \sup \sum \prod \sin \cos \tan",
        2.0: r"\qquad",
    }.items()
    for token in tokens.split()
}
# Where a line may end, from the best place to the worst.
_RELATION = r" (?=[=<>] |\\(?:le|ge|ne|sim) )"
_BREAKS = (_RELATION, r"(?<=[^\\],) ", r" (?=[-+] )")
_FACTORS = r" (?=\\cdot )"
# A bracket of a fixed size, such as \bigl(, is open already: a line may end inside it.
_BRACKET = re.compile(
    r"(?P<open>\\left(?:\\[a-zA-Z]+|\\?[^a-z])|\\l[vV]ert|[{(\[])"
    r"|(?P<close>\\right(?:\\[a-zA-Z]+|\\?[^a-z])|\\r[vV]ert|[})\]])"
    r"|\\bigg?[lr]\\?.|\\."
)


def width(tex: str) -> float:
    """About how wide a formula is in a display."""
    tokens = iter(_TOKEN.findall(tex))

    def following() -> str:
        return next(tokens, "}")

    def size(token: str) -> float:
        if token == "{":
            return sum(map(size, iter(following, "}")))
        if token in (r"\frac", r"\binom"):
            return max(size(following()), size(following())) + 0.3
        if token in ("^", "_"):
            return 0.7 * size(following())
        if token == r"\sqrt":
            return 1 + size(following())
        if token.startswith(r"\text{"):
            return 0.47 * len(token.removeprefix(r"\text{"))
        return _WIDTHS.get(token, 0.78 if token.lstrip("\\")[:1].isupper() else 0.55)

    return sum(map(size, tokens))


def display(claim: str, *groups: Sequence[str]) -> str:
    """A claim, and then groups of clauses, of which as many share a line as fit."""
    lines = [claim]
    for group in groups:
        whole = r" \quad ".join(group)
        for clause in [whole] if width(whole) <= LINE else group:
            # A group that needs several lines starts its own.
            may_join = clause is whole or clause is not group[0]
            if may_join and width(joined := rf"{lines[-1]} \quad {clause}") <= LINE:
                lines[-1] = joined
            else:
                lines.append(clause)
    body = " \\\\\n".join(map(_aligned, lines))
    return f"\\begin{{gathered}}\n{body}\n\\end{{gathered}}"


def _aligned(line: str) -> str:
    """A line that is too long as several, which align at its relation if there is room."""
    if width(line) <= LINE:
        return line
    head, *rest = _split(line, _RELATION)
    room = LINE - width(head) - 1
    rows = _broken(" ".join(rest), room)
    if not rest or max(map(width, rows)) > room:
        head, rows = "", _broken(line, LINE - 1)
    body = " \\\\\n&\\quad ".join(rows)
    return f"\\begin{{aligned}}\n{head} &{body}\n\\end{{aligned}}"


def _broken(tex: str, room: float, breaks: Sequence[str] = _BREAKS) -> list[str]:
    """Rows that fit the room if they can. A bracket is opened only if nothing else will do."""
    if width(tex) <= room:
        return [tex]
    parts = next((found for mark in breaks if len(found := _split(tex, mark)) > 1), [])
    if not parts and (opened := _opened(tex)):
        first, *rest = _broken(opened, room - 2)
        return [first, *(rf"\qquad {row}" for row in rest)]
    if not parts:
        return [tex] if _FACTORS in breaks else _broken(tex, room, [_FACTORS])
    rows: list[str] = []
    is_full = True
    for part in parts:
        # A part that needs several rows starts its own, unless this one has hardly begun.
        left = 0 if is_full else room - width(rows[-1])
        is_full = width(part) > room
        if left > 0 and (width(part) <= left or (is_full and left > room - _BEGUN)):
            first, *rest = _broken(part, left)
            rows[-1:] = [f"{rows[-1]} {first}", *rest]
        else:
            rows += _broken(part, room)
    return rows


def _pairs(tex: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """The outermost brackets and braces."""
    pending = []
    for match in _BRACKET.finditer(tex):
        if match["open"]:
            pending.append(match)
        elif match["close"] and pending:
            start = pending.pop()
            if not pending:
                yield start, match


def _split(tex: str, mark: str) -> list[str]:
    """The parts between those spaces that match the mark, outside all brackets."""
    closed = [range(start.start(), end.end()) for start, end in _pairs(tex)]
    cuts = [m.start() for m in re.finditer(mark, tex) if not any(m.start() in x for x in closed)]
    return [tex[i + 1 : j] for i, j in pairwise([-1, *cuts, len(tex)])]


def _opened(tex: str) -> str:
    r"""The same with its widest brackets at a fixed size, since \left cannot span two rows."""
    pairs = [pair for pair in _pairs(tex) if pair[0][0].endswith(("(", "[", "|"))]
    if not pairs:
        return ""
    start, end = max(pairs, key=lambda pair: width(tex[pair[0].end() : pair[1].start()]))
    size = r"\bigg" if start[0].startswith(r"\left") else r"\big"
    left, right = start[0].removeprefix(r"\left"), end[0].removeprefix(r"\right")
    inside = tex[start.end() : end.start()]
    return f"{tex[: start.start()]}{size}l{left}{inside}{size}r{right}{tex[end.end() :]}"

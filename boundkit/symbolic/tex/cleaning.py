r"""Leaves out what only changes how a formula looks, and gives each sign one spelling.

A variable becomes its name, such as `mu_hat`, and a relation that of the plain notation. Words
become `\for`, `\and` or one token `\text{words}`.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from ..functions import FUNCTIONS
from .tokens import Token, argument, refusal, spelled, split, tokenize
from .writing import ACCENTS, GREEK

NAMED = {f"\\{word}": name for name, f in FUNCTIONS.items() for word in (name, *f.spellings)}
NAMED = {word: name for word, name in NAMED.items() if FUNCTIONS[name].tex.count("%s") == 0}
RELATIONS = ("<", "<=", ">", ">=", "==", "!=", ":=", r"\in", r"\sim")
VAGUE = (r"\lesssim", r"\gtrsim", r"\approx", r"\simeq", r"\asymp", r"\ll", r"\gg", r"\propto")

_SAME = {
    "<=": r"\le \leq \leqslant \leqq",
    ">=": r"\ge \geq \geqslant \geqq",
    "<": r"\lt",
    ">": r"\gt",
    "==": "=",
    "!=": r"\ne \neq",
    ":=": r"\coloneqq \coloneq \triangleq \eqqcolon",
    "*": r"\cdot \times \ast \star \texttimes \textperiodcentered",
    "|": r"\vert",
    "(": r"\lparen",
    ")": r"\rparen",
    "[": r"\lbrack",
    "]": r"\rbrack",
    ",": r"; \colon",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac \over",
    r"\binom": r"\tbinom \dbinom \choose",
    r"\dots": r"\ldots \cdots \dotsc \dotsb",
    r"\quad": r"\qquad \hfill \eqno \leqno",
    r"\for": r"\forall",
    r"\and": r"\land",
    r"\implies": r"\Rightarrow \Longrightarrow",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow",
    r"\to": r"\rightarrow \longrightarrow",
    r"\mathbb{P}": r"\Pr",
}
_SPELLINGS = {word: same for same, words in _SAME.items() for word in words.split()}
_PAIRS = {(":", "=="): ":=", ("==", ":"): ":=", (r"\not", "=="): "!="}
_PAIRS |= {("<", "=="): "<=", (">", "=="): ">="}
_ACCENTS = {rf"\{wide}{name}": name for name in ACCENTS for wide in ("", "wide")}
_ACCENTS[r"\overline"] = "bar"
_SIZE = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
_SPACE = re.compile(r"~|\\([,;:>\s]|thinspace|medspace|thickspace|enspace)")
_UNSEEN = re.compile(
    r"\\(!|(display|text|script)style|(no)?limits|nonumber|notag|allowbreak|qedhere|mathstrut"
    r"|displaybreak|xspace|relax|protect|small|footnotesize|/|mleft|mright)|%.*"
)
_UNSEEN_ARGUMENT = re.compile(r"\\(label|tag|[hv]?phantom|(text)?color|footnote|vspace)")
_WRAPPER = re.compile(r"\\(math(op|rel|bin|ord|open|close)|ensuremath|lefteqn|shove(left|right))")
_FONT = re.compile(r"\\(math(rm|it|sf|tt|bb|bf|cal|scr|ds)|operatorname)")
_TEXT = re.compile(r"\\(text(rm|it|normal|up|sf|bf|sc)?|[mh]box)")
_FOR = re.compile(r"for( all| any| every| each)?|if|when(ever)?|where|with|at|provided( that)?")


def cleaned(tokens: Iterable[Token]) -> list[Token]:
    """The tokens of a formula, as the reader takes them."""
    stream, found, spaces = deque(tokens), list[Token](), 0
    while stream:
        token = stream.popleft()
        if _SPACE.fullmatch(token):
            spaces += 1
            continue
        beside = {*found[-1:], *islice(stream, 1, 2)}
        if token == "{" and stream and stream[0] == "}" and not beside & {"^", "_"}:
            stream.popleft()  # An empty group only sets a space.
            continue
        for new in _meaning(token, stream):
            if found and (pair := _PAIRS.get((found[-1], new))):
                found[-1] = found[-1].but(pair)
                continue
            found += [new.but(r"\quad")] * (spaces > 1)
            found.append(new.but(spaced=True) if spaces else new)
            spaces = 0
    return found


def _meaning(token: Token, stream: deque[Token]) -> list[Token]:
    """What a token stands for, with the arguments that it takes from the stream."""
    if token in (r"\tag", r"\operatorname", r"\hspace") and stream and stream[0] == "*":
        stream.popleft()
    if token == "{":
        stream.appendleft(token)
        return _group(token, argument(stream))
    if _SIZE.fullmatch(token) and stream and stream[0] in (".", "|", r"\vert"):
        side = {"left": r"\lvert", "right": r"\rvert", "l": r"\lvert", "r": r"\rvert"}
        bar = side.get(token[1:]) or side.get(token[-1], "|")
        return [token.but(bar)] * (stream.popleft() != ".")
    if _SIZE.fullmatch(token) or _UNSEEN.fullmatch(token):
        return []
    if _UNSEEN_ARGUMENT.fullmatch(token) or token == r"\hspace":
        argument(stream)
        return [token.but(r"\quad")] * (token == r"\hspace")
    if _WRAPPER.fullmatch(token) or token == r"\boxed":
        return cleaned(argument(stream))
    if token in (r"\stackrel", r"\overset", r"\underset"):
        return _stacked(token, argument(stream), cleaned(argument(stream)))
    if token in (r"\underbrace", r"\overbrace"):
        body = argument(stream)
        if stream and stream[0] == ("_" if token == r"\underbrace" else "^"):
            stream.popleft()
            argument(stream)
        return _group(token, body)
    if _TEXT.fullmatch(token):
        return list(prose(argument(stream)))
    if _FONT.fullmatch(token):
        return _in_font(token, argument(stream))
    if token in _ACCENTS:
        base, *rest = cleaned(argument(stream)) or [token]
        if not base.isidentifier() or rest[:1] not in ([], ["_"]):
            raise refusal("an accent must stand over one letter", [token, base, *rest])
        return [base.but(f"{base}_{_ACCENTS[token]}"), *rest]
    if not token.isascii() and (command := get_builtin_uni2latex_dict().get(ord(token[-1]))):
        return [token.but(x, variant=x.variant) for x in cleaned(tokenize(command))]
    if token == r"\varepsilon":
        return [token.but("epsilon", variant=True)]
    is_greek = token[0] == "\\" and GREEK.fullmatch(token[1:])
    return [token.but(_SPELLINGS.get(token) or (token[1:] if is_greek else token))]


def _group(token: Token, inside: list[Token]) -> list[Token]:
    if inside[:1] in ([r"\rm"], [r"\cal"], [r"\bf"]):
        return _in_font(token.but(rf"\math{inside[0][1:]}"), inside[1:])
    parts, signs = split(inside, (r"\over", r"\choose"))
    if len(signs) == 1:
        return [*cleaned(signs), *_group(token, parts[0]), *_group(token, parts[1])]
    found = cleaned(inside)
    if len(found) == 1:
        return [found[0].but(braced=True, blank=token.blank)]
    return [token.but("{"), *found, token.but("}", blank=False)]


def _stacked(token: Token, note: list[Token], base: list[Token]) -> list[Token]:
    """A note over a relation is a reason, unless it makes a definition. One below is a range."""
    if base == ["=="] and re.search(r"def|\\Delta|\\triangle|^[!.]$", spelled(note)):
        return [base[0].but(":=")]
    if len(base) == 1 and base[0] in (*RELATIONS, *VAGUE, r"\implies", r"\iff"):
        return base
    return [*base, token.but("_"), *_group(token, note)] if token == r"\underset" else [token]


def _in_font(font: Token, letters: list[Token]) -> list[Token]:
    word = "".join(x for x in letters if not _SPACE.fullmatch(x)).replace(r"\_", "_")
    word = word.replace("{", "").replace("}", "")
    if font == r"\operatorname" and letters and _FONT.fullmatch(letters[0]):
        return cleaned(letters)
    if font == r"\mathit" and word.isidentifier():
        return [font.but(word)]
    if word in ("E", "P", "Pr") and font not in (r"\mathcal", r"\mathscr"):
        return [font.but(rf"\mathbb{{{word[0]}}}")]
    if word in ("R", "Z", "N") and font in (r"\mathbf", r"\mathds"):
        return [font.but(rf"\mathbb{{{word}}}")]
    if font not in (r"\mathrm", r"\mathsf", r"\operatorname") or word == "d":
        return [font.but(f"{font}{{{word}}}")]
    if f"\\{word}" in NAMED or word in ("inf", "sup", "lim"):
        return [font.but(f"\\{word}")]
    return [font.but(word)] if word.isidentifier() else list(prose(letters))


def runs(tokens: Iterable[Token]) -> Iterator[tuple[bool, list[Token]]]:
    """The stretches of a text, each after whether it stands between $ signs."""
    run, is_math, depth = list[Token](), False, 0
    for token in tokens:
        depth += is_math * ((token == "{") - (token == "}"))
        if token in ("$", "$$", r"\(", r"\)", r"\[", r"\]") and not depth:
            yield from [(is_math, run)] * bool(run)
            run, is_math = [], not is_math
        else:
            run.append(token)
    if is_math:
        raise refusal(f"a {'{' if depth else '$'} is never closed", run)
    yield from [(False, run)] * bool(run)


def prose(tokens: Iterable[Token]) -> Iterator[Token]:
    """Words, and the formulas between $ signs among them."""
    for is_math, run in runs(tokens):
        text = spelled(x.but(" ") if _SPACE.fullmatch(x) else x for x in run)
        words = " ".join(text.strip(" (),.;:").lower().split())
        if is_math:
            yield from cleaned(run)
        elif words == "and" or _FOR.fullmatch(words.removeprefix("and ")):
            yield run[0].but(r"\and" if words == "and" else r"\for")
        elif words:
            yield run[0].but(rf"\text{{{' ' * run[0].blank}{text}}}")
        else:
            yield run[0].but("," if text else r"\quad")

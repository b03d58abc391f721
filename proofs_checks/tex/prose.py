"""What the sentences of a paper may put on a step. It never proves a step, and only casts doubt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.numerics import cached_property
from boundkit.symbolic import tex
from boundkit.symbolic.tex import Clause, Token

# In a sentence's words, each formula is a $.
STANDING = re.compile(r"throughout|this (paper|note|work)|always|we assume|from now|henceforth")
BINARY = re.compile(
    r"(\\log|logarithm|\blogs)[^.]{0,60}(base\W*(is\W*)?(2|two|10|ten)|binary|=\s*\\log\s*_)"
    r"|(base\W*(2|two|10|ten)|binary)\W*log"
)
_UNIVERSAL = re.compile(r"\b(for (all|any|every|each)|whenever)( \w+){0,2} *$")
_FRESH = re.compile(r"\b(let|fix|for|whenever|case)( \w+){0,3}[ :]*$")
_CHANCE = re.compile(r"probability|w\.\s*(h\.\s*)?p\b|whp|almost sure|a\.s\.|\bevent\b|contradict")
_UNSURE = re.compile(
    r"\b(would|were|impossible|false|fails?|not|cannot|either|or|unless|only (if|for|when|on)|iff"
    r"|equivalent\w*|exists?|some|large|small|enough|sufficiently|eventually|asymptotically"
    r"|otherwise|else|regime|as in)\b|[<>=]"
)
_HYPOTHESIS = re.compile(
    r"\b(suppos|assum|if\b|when|provid|such that|so that|condition|requir|need|suffic|want|let\b"
    r"|satisfy|(that|which) satisf|choos|pick|defin|case|consider|solv|ensur|as long|subject to"
    r"|goal|aim|under\b|(where|with|for( \w+)?|set|put|fix)(?=[ :]*$))\w*"
)
_CONCLUSION = re.compile(
    r".*\b(then|we (have|get|obtain)|to get|holds|follows|gives|yields|implies)"
)
_TAIL = re.compile(r"\W*((holds|is true|is valid)\W*)?(then\b|(on|for|in|if|when\w*|as) [^$]*$)")
BORROWING = re.compile(
    r"\b(under|setting of|as in|(assumption|condition|hypothes[ie])s? of).{,30}ref"
)
_NARROWING = re.compile(
    r"\b(large|small|enough|even|odd|prime|multiple|power|divi\w+|some|exists?|close|suitabl\w+)\b"
)
# A list of the words that restrict a claim is never complete, so these are the ones that do not.
_PLAIN = re.compile(
    r"the|an?|and|also|then|thus|hence|therefore|so|now|next|first|second|third|finally|moreover"
    r"|furthermore|consequently|indeed|clearly|note|observe|recall|that|this|which|it|we|one|ha(ve|s)"
    r"|(get|obtain|give|yield|hold|follow|show)s?|impl(y|ies)|is|are|be|following|inequality|bound"
    r"|for|all|any|every|each|if|when(ever)?|where|with|since|because|let|fix|set|put|by|as"
    r"|monotonicity|convexity|concavity|\d+|\\(noindent|qed)"
)
SUPPOSING = re.compile(r"\b(?:suppos|assum|case|otherwise|contra[rdp]|if not)\w*")
_NOTE = re.compile(r"\\(?:\w*text\w*|mbox|tag\*?|footnote)\{([^{}]*)|(\\\w*ref\b)")
_KINDS = {"integer": r" \in \mathbb{Z}", r"\breal": r" \in \mathbb{R}"}
_KINDS |= {r"(?<!non-)\bpositive": " > 0", "non-?negative": r" \ge 0"}
_BOUND = re.compile(r"[^\W\d]\w*( _ (\w+|\{ [^}]* \}))?( \^ \S)? (<|>|[=:]=)")
_TIES = {r"\to", r"\uparrow", r"\downarrow", r"\mid", r"\notin", r"\equiv"}


class Remark(NamedTuple):
    """A formula of the text that may be a condition. It has no clauses if it is none as typed."""

    text: str
    line: int
    letters: Sequence[str]
    clauses: Sequence[Clause] = ()
    is_bare: bool = False  # It only names its letters, and the words around it may say more.
    is_universal: bool = False  # It follows "for all".
    is_fresh: bool = False  # It follows "let" or the like.

    @property
    def subjects(self) -> set[str]:
        """The letters that it speaks of."""
        parts = [letters_of(part) for clause in self.clauses for part in clause]
        return {x for letters in parts or [[*self.letters]] for x in letters[:1]}


@dataclass(eq=False)
class Sentence:
    r"""Its tokens hold each of its displays between \[ and \]."""

    tokens: list[Token] = field(default_factory=list)
    is_standing: bool = False  # It is in an environment that states an assumption.
    following: "Sentence | None" = None
    marked: list[int] = field(default_factory=list)  # the displays that are said to be no claims

    @cached_property
    def _parts(self) -> tuple[list[str], list[list[Token]]]:
        """Its formulas, and the words before, between and after them."""
        words, formulas = [""], []
        with suppress(InputError):  # A picture's code may leave a $ open.
            for is_math, run in tex.runs(self.tokens):
                if is_math:
                    formulas.append(run)
                    words.append("")
                else:
                    words[-1] = tex.spelled(run).lower().replace("~", " ")
        return words, formulas

    @cached_property
    def words(self) -> str:
        return " $ ".join(self._parts[0])

    def doubt(self, display: Sequence[Token], previous: "Sentence | None" = None) -> str:
        """The words, if any, by which one of its displays may be a hypothesis or hold at times."""
        words, formulas = self._parts
        at = next((at for at, each in enumerate(formulas) if each[0] is display[0]), len(formulas))
        lead, tail = " $ ".join(words[: at + 1]), " $ ".join(words[at + 1 :])
        found = (
            _CHANCE.search(f"{self.words} {previous.words if previous else ''}")
            or _UNSURE.search(self.words)
            or _HYPOTHESIS.search(_CONCLUSION.sub("", lead))
            or _TAIL.match(tail)
        )
        return found[0].strip(" ,") if found else ""

    def unknown(self) -> str:
        """Its first word, in a display or outside, that may do more than link formulas."""
        notes = map("".join, _NOTE.findall(re.sub(r"\$.*?\$", "", tex.spelled(self.tokens))))
        text = re.sub(r"\w+'s inequality", "", " ".join([self.words, *notes]).lower())
        return next((x for x in re.findall(r"\\?\w+", text) if not _PLAIN.fullmatch(x)), "")

    def remarks(self, *, but: Sequence[Token] = ()) -> Iterator[Remark]:
        """Its inline formulas, and its displays that may be hypotheses."""
        return (remark for first, remark in self._remarks if not but or first is not but[0])

    @cached_property
    def _remarks(self) -> list[tuple[Token, Remark]]:
        found, (words, formulas) = [], self._parts
        shown = {x.place for before, x in pairwise(self.tokens) if before == r"\["}
        for formula, (lead, tail) in zip(formulas, pairwise(words), strict=True):
            if (first := formula[0]).place not in shown:
                found += [(first, each) for each in self._read(formula, lead, tail)]
                continue
            whole = remark([x for x in formula if x not in ("&", "\\\\")])
            if first.place in self.marked or self.doubt(formula) or _bounds_a_letter(formula):
                found.append((first, whole._replace(text="the display", is_bare=False)))
        return found

    def _read(self, formula: list[Token], lead: str, tail: str) -> Iterator[Remark]:
        found = remark(formula)._replace(is_universal=bool(_UNIVERSAL.search(lead)))
        found = found._replace(is_fresh=bool(_FRESH.search(lead)))
        yield found._replace(is_bare=found.is_bare and not _NARROWING.search(self.words))
        # "A positive integer n" says as much as a formula.
        near = re.split(r"[,;]| and ", lead)[-1] + " " + re.split("[,;]", tail)[0]
        is_list = found.is_bare and len(found.letters) == formula.count(Token(",")) + 1
        for word, relation in _KINDS.items():
            if found.letters and re.search(word, self.words if is_list else near):
                letters = (
                    formula
                    if is_list
                    else [x for x in formula if x.strip("\\") in found.subjects][:1]
                )
                said = remark([*letters, *tex.tokenize(relation)])
                yield said._replace(is_universal=found.is_universal)


def remark(formula: Sequence[Token]) -> Remark:
    """One formula, as a condition if it can be one."""
    text, line = f"${tex.spelled(formula)}$", formula[0].line if formula else 0
    try:
        with tex.shallow():
            tokens = tex.cleaned(formula)
            clauses = tex.conditions(tokens)
    except InputError:
        return Remark(text, line, letters_of([x.removeprefix("\\") for x in formula]))
    if clauses and all(tex.has_relation(clause[-1]) for clause in clauses):
        return Remark(text, line, letters_of(tokens), clauses)
    is_bare = not (tex.has_relation(tokens) or _TIES.intersection(tokens))
    return Remark(text, line, letters_of(tokens), is_bare=is_bare)


def _bounds_a_letter(display: Sequence[Token]) -> bool:
    """Whether it starts like r <= ..., which may be a fact about r that later steps use."""
    with suppress(InputError), tex.shallow():
        return bool(_BOUND.match(" ".join(x for x in tex.cleaned(display) if x != "&")))
    return False


def letters_of(names: Sequence[str]) -> list[str]:
    """The letters among tokens or variables, without their subscripts and accents."""
    pairs = pairwise(["", *names])
    return [x.partition("_")[0] for before, x in pairs if x[:1].isalpha() and before != "_"]

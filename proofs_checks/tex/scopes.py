"""One walk through a paper, which notes what is assumed and what has been said at each display."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from boundkit.errors import InputError, quoted
from boundkit.symbolic import Chain, tex
from boundkit.symbolic.tex import Clause, Token
from boundkit.verdicts import Status

from ..finding import Finding
from .macros import DIRECTIVE, UNREAD, Expander
from .prose import STANDING, Sentence, letters_of

_DISPLAY = re.compile(
    r"\\begin\{(equation|displaymath|(fl|x+)?align(at)?|gather|multline|(IEEE)?eqnarray|dmath"
    r"|empheq|(sub)?numcases)\*?\}"
)
_ENDS = {r"\[": r"\]", "$$": "$$"}
_HEADING = re.compile(r"\\(chapter|(sub)*section)")
_THEOREM = re.compile("theo|thm|lem|prop|cor|claim|fact", re.I)
_ASSUMPTION = re.compile("ass|hyp|cond", re.I)
_PROOF = re.compile("proof|^pf$", re.I)
_FONT = re.compile(r"\\(emph|text(bf|it|sc)|underline|paragraph)")
_NEUTRAL = re.compile("subequations|append|remark")
_COMMENT = re.compile(
    r"%+\s*boundkit\s*:\s*(?:(assume|forget)\b:?(.*\$.*)|(skip\b[^$]*|(?:assume|claim)\s*))", re.I
)


@dataclass(frozen=True, eq=False)
class Assumption:
    """What one directive says, as typed and as read."""

    at: Token
    age: int  # how many headings and displays come before it
    clauses: Sequence[Clause]
    chains: Sequence[Chain]


class Scope(NamedTuple):
    """What is in force inside an environment."""

    end: str = ""
    assumed: tuple[Assumption, ...] = ()
    said: tuple[Sentence, ...] = ()
    earlier: tuple[Sentence, ...] = ()  # those of earlier sections
    labels: tuple[tuple[str, str], ...] = ()  # each after the form of its name, as "Lemma {}"
    doubt: str = ""  # why nothing here can be refuted, unless it is marked as a claim
    unread: int = 0  # the line of an assumption that is in force but cannot be read
    title: str = ""

    @property
    def clauses(self) -> list[Clause]:
        return [clause for each in self.assumed for clause in each.clauses]


class Display(NamedTuple):
    """`verdict` is set if it is not to be read, and `is_claim` if the prose is not to count."""

    start: Token
    scope: Scope
    sentence: Sentence
    tokens: Sequence[Token] = ()
    verdict: Finding | None = None
    is_claim: bool = False


class Walk:
    """The `displays` of a paper, and all its `prose`."""

    def __init__(self, expander: Expander, tokens: list[Token], main: str) -> None:
        self.expander, self.main, self.scopes = expander, main, [Scope()]
        self.displays, self.sentences = list[Display](), [Sentence()]
        self.titles, self.theorems = dict[str, str](), dict[str, Scope]()
        self.age, self.mark, self.in_preamble, self.is_inline = 0, "", False, False
        self.stream = deque[Token]()
        for token in expander.expand(tokens):
            if token == r"\end{document}" and token.file == main:
                break
            self.stream.append(token.but(place=len(self.stream)))
            if DIRECTIVE.match(token):  # Its macros are those of this place.
                typed = (x for x in tex.tokenize(self._command(token)[1]) if x[0] != "%")
                self.stream[-1].body = [x.but(line=token.line) for x in expander.expand(typed)]
        while self.stream:
            expander.at = self.stream.popleft()
            self._take(expander.at)
        self.prose = " ".join(tex.spelled(each.tokens) for each in self.sentences)

    def _take(self, token: Token) -> None:
        scope = self.scopes[-1]
        if DIRECTIVE.match(token):
            self._obey(token)
        elif token.startswith(UNREAD):  # TeX's own files are read in the preamble.
            status = Status.SKIPPED if self.in_preamble else Status.ERROR
            self._report(token, status, token.removeprefix(UNREAD))
        elif token == "$$" and self.is_inline:  # as in $x$$y$
            self._say([token.but("$")] * 2)
        elif token in _ENDS or _DISPLAY.fullmatch(token):
            self._display(token)
        elif token == r"\documentclass":
            self.in_preamble |= token.file == self.main
        elif token == r"\newtheorem":
            name, _, title = (self._text(opener) for opener in "{[{")
            self.titles[name] = title
        elif token == r"\label":
            label = (f"{scope.title} {{}}", self._text())
            self._change(labels=(*scope.labels, *[label] * bool(_THEOREM.search(scope.title))))
        elif _HEADING.fullmatch(token):
            self._heading(token)
        elif token.startswith(r"\begin{") and not re.search("matrix|cases|array|aligned", token):
            self._begin(token[7:-1])
        elif any(token == each.end for each in self.scopes):
            while (scope := self.scopes.pop()).end != token:
                pass
            self._break()
            if _THEOREM.search(scope.title) and not _ASSUMPTION.match(scope.title):
                self.theorems |= dict.fromkeys(["", *(x for _, x in scope.labels[-1:])], scope)
            elif not _PROOF.search(token[5:-1]):
                self._change(said=scope.said)
        else:
            self._say([token])
            self.is_inline ^= token in ("$", r"\(", r"\)")

    def _change(self, **changes: object) -> None:
        self.scopes[-1] = self.scopes[-1]._replace(**changes)  # type: ignore[arg-type]

    def _text(self, opener: str = "{") -> str:
        """The next argument of a command."""
        if self.stream and self.stream[0] == "*":
            self.stream.popleft()
        return tex.spelled(tex.argument(self.stream, opener))

    def _report(self, at: Token, status: Status, reason: str) -> None:
        verdict = Finding(status, evidence=reason)
        self.displays.append(Display(at, self.scopes[-1], Sentence(), verdict=verdict))

    def _break(self) -> None:
        self.sentences.append(Sentence())
        self.is_inline = False

    def _say(self, tokens: list[Token]) -> None:
        """Add to the sentence, or begin the next."""
        first, last = tokens[0], self.sentences[-1]
        end = [x for x in last.tokens[-2:] if x != "}"][-1:]  # as in \emph{Case 1.}
        letter = self.stream[1] if _FONT.fullmatch(first) and len(self.stream) > 1 else first
        has_ended = end in (["."], [r"\]"]) and letter.isupper() and first.blank
        if not self.is_inline and (has_ended or (end == ["."] and first == r"\[")):
            last.following = last = Sentence()
            self.sentences.append(last)
        if not last.tokens:
            last.is_standing = bool(_ASSUMPTION.match(self.scopes[-1].title))
            self._change(said=(*self.scopes[-1].said, last))
        last.tokens += tokens

    def _begin(self, name: str) -> None:
        title = self.titles.get(name, name.title())
        self.scopes.append(self.scopes[-1]._replace(end=rf"\end{{{name}}}", title=title))
        self._break()
        if name == "document":
            self.in_preamble = False
            self._change(said=())
        elif _PROOF.search(name):
            self._inherit(self._text("["))
        elif _ASSUMPTION.match(title) or not (_THEOREM.search(title) or _NEUTRAL.match(name)):
            self._change(doubt=f"it stands in the environment {name}")

    def _heading(self, command: Token) -> None:
        self.age += 1
        self.theorems.pop("", None)
        self._break()
        if self.scopes[-1].end == r"\section":
            self.scopes.pop()
        if "sub" not in command:
            said, earlier = self.scopes[-1].said, self.scopes[-1].earlier
            standing = tuple(x for x in said if x.is_standing or STANDING.search(x.words))
            self._change(said=standing, earlier=(*earlier, *said))
        self._text("[")
        if re.match("proofs? of", title := tex.spelled(words := tex.argument(self.stream)), re.I):
            self.scopes.append(self.scopes[-1]._replace(end=r"\section"))
            self._inherit(title)
        elif "$" in words:
            self._say(words)
            self._break()

    def _inherit(self, title: str) -> None:
        """A proof is under the hypotheses of the theorem that it names, or else of the last."""
        named = re.findall(r"ref\{([^{}]+)\}", title)[:1] or [title] * bool(
            re.search(r"\d|\bof ", title)
        )
        theorem, scope = self.theorems.get("".join(named)), self.scopes[-1]
        self.theorems.pop("", None)
        if theorem is None:
            self._change(
                doubt=f"the hypotheses of {named[0]} are not known" if named else scope.doubt
            )
            return
        own = (each for each in theorem.assumed if each not in scope.assumed)
        assumed = (Assumption(x.at, self.age, x.clauses, x.chains) for x in own)
        said = tuple(dict.fromkeys((*scope.said, *theorem.said)))
        self._change(assumed=(*scope.assumed, *assumed), said=said, labels=theorem.labels)
        self._change(unread=theorem.unread or scope.unread)

    def _display(self, start: Token) -> None:
        end, tokens = _ENDS.get(start) or start.replace("begin", "end", 1), list[Token]()
        self.scopes.append(self.scopes[-1])
        token, self.is_inline = start, False
        while self.stream and (token := self.stream.popleft()) != end:
            self._obey(token) if DIRECTIVE.match(token) else tokens.append(token)
        if token != end or token is start:
            raise InputError(f"this display has no {end}")
        inside = self.scopes.pop()
        while self.stream and self.stream[0].line == token.line and self._is_mark(self.stream[0]):
            self._obey(self.stream.popleft())
        mark, self.mark, verdict = self.mark, "", None
        self._say([start.but(r"\["), *tokens, start.but(r"\]")])
        if mark in ("skip", "assume"):
            self.sentences[-1].marked += [x.place for x in tokens[:1]]
            what = "no claim" if mark == "skip" else "an assumption"
            verdict = Finding(Status.SKIPPED, evidence=f"It is marked as {what}.")
        scope, self.age = inside._replace(said=self.scopes[-1].said), self.age + 1
        self.displays.append(
            Display(start, scope, self.sentences[-1], tokens, verdict, mark == "claim")
        )
        if mark == "assume":
            formula = [x.but(",") if x == "\\\\" else x for x in tokens if x != "&"]
            self._assume(start, [start.but("$"), *formula, start.but("$")])

    def _is_mark(self, token: Token) -> bool:
        return bool(DIRECTIVE.match(token)) and not token.body

    def _command(self, comment: Token) -> tuple[str, str]:
        """A directive's verb, and its formulas."""
        if not (found := _COMMENT.fullmatch(comment)):
            raise InputError(
                "expected '% boundkit:' and then 'assume $...$', 'forget $...$', 'assume', 'claim' "
                f"or 'skip', not {quoted(comment)}"
            )
        return re.split(r"\W", found[1] or found[3])[0].lower(), found[2] or ""

    def _obey(self, comment: Token) -> None:
        verb = self._command(comment)[0]
        if not comment.body:
            self.mark = verb
        elif verb == "assume":
            self._assume(comment, comment.body)
        else:
            gone = set(letters_of(list(tex.prose(comment.body))))
            kept = (
                Assumption(
                    each.at,
                    each.age,
                    [x for x in each.clauses if gone.isdisjoint(letters_of([*chain(*x)]))],
                    [x for x in each.chains if gone.isdisjoint(letters_of(x.names()))],
                )
                for each in self.scopes[-1].assumed
            )
            self._change(assumed=tuple(kept))

    def _assume(self, at: Token, formulas: Sequence[Token]) -> None:
        scope = self.scopes[-1]
        try:
            clauses = tex.conditions(list(tex.prose(formulas)))
            chains = tex.added(scope.clauses, clauses)
        except InputError as error:
            self._report(at, Status.ERROR, f"This assumption is not read: {error}.")
            self._change(unread=at.line)
        else:
            self._change(assumed=(*scope.assumed, Assumption(at, self.age, clauses, chains)))

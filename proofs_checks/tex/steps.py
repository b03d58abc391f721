"""The readings of one step: under its assumptions, without the stale ones, and with the text's."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.symbolic import Chain, Statement, defined_name, parse_statement, tex
from boundkit.symbolic.tex import Clause

from .prose import BORROWING, SUPPOSING, Remark, Sentence, letters_of
from .scopes import Display

_CONSTANT = re.compile("base|euler|natural|constant")
_NO_NUMBER = re.compile(r"\b(matri[xc]|vector|operator|complex\b)")


class Posed(NamedTuple):
    """A step under the conditions that bear on it."""

    statement: Statement
    unranged: tuple[str, ...]
    fixed: set[str]  # the variables that are defined, or said to be integers or real


class PaperStep:
    r"""A relation of a display. The condition of its `last` row may be meant for all of them.

    `is_binary` says that the paper gives \log a base. `shown` collects what displays may define.
    """

    def __init__(
        self,
        relation: tex.Relation,
        display: Display,
        last: Sequence[Clause],
        is_binary: bool,
        shown: set[str],
    ) -> None:
        self.relation, self.display, self.last, self.is_binary = relation, display, last, is_binary
        self.posed = self.pose()
        statement = self.posed.statement
        shown.add(defined_name(statement.claim))
        if ":=" in relation.claim:
            raise InputError("it is a definition")
        self.letters = set(letters_of(statement.variables))
        self.defined = {*map(defined_name, statement.conditions)}
        self.shown = [x for x in statement.variables if x in shown - self.defined]

    def pose(self, more: Sequence[Clause] = (), stale: Mapping[Chain, list[Chain]] = {}) -> Posed:
        """What is said to imply the step counts as a condition, but not as a stated range."""
        _, claim, premises, beside, error = self.relation
        if error:
            raise error
        step, ranges = tex.read_step(claim, premises, [*beside, *self.display.scope.clauses, *more])
        first, *rest = step.chains
        where = [chain.text() for each in rest for chain in stale.get(each, [each])]
        statement = parse_statement(first.text(), where, step.integers, shared=bool(stale))
        ranged = _ranged(ranges.chains, {*ranges.integers, *ranges.reals})
        fixed = {*statement.integers, *ranges.reals, *map(defined_name, statement.conditions)}
        return Posed(statement, tuple(x for x in statement.variables if x not in ranged), fixed)

    def misreading(self) -> str:
        r"""Why e, \pi, \log or a letter without a range may not be what they are read as."""
        scope, claim = self.display.scope, self.relation.claim
        typed = {*claim, *(x for part in (*self.relation.beside, *scope.clauses) for x in part[-1])}
        text = self.posed.statement.text()
        if self.is_binary and r"\log" in typed and "log(" in text:
            return r"\log may have a base; set it by \renewcommand\log{\operatorname{log}_2}"
        sentences = (*scope.earlier, *scope.said, self.display.sentence.following or Sentence())
        for letter in {"e", "pi"}.intersection(claim):
            for sentence in (x for x in sentences if not _CONSTANT.search(x.words)):
                for text, line, *_ in sentence.remarks(but=self.display.tokens):
                    if re.match(rf"\$\\?{letter} ?([$,=<>:]|\\(in|[lg]eq?|sim)\b)", text):
                        return f"{text} at line {line} may make {letter} a variable"
        unranged = set(letters_of(self.posed.unranged))
        for sentence in (x for x in sentences if _NO_NUMBER.search(x.words)):
            for text, line, letters, *_ in sentence.remarks(but=self.display.tokens):
                if unranged.intersection(letters[:1]):
                    return f"{text} at line {line} may be no real number"
        return ""

    def renewed(self) -> tuple[Posed, str] | None:
        """The step without the ranges that a later range of the same letter may have replaced."""
        display, sentence, clauses = self.display, self.display.sentence, self.display.scope.clauses
        # No other formula of the sentence may enter a proof: "with equality if x = 1" is no range.
        own = [each for each in sentence.remarks(but=display.tokens) if each.is_universal]
        anew = {x for each in own if each.clauses for x in each.subjects}
        if re.search(r"\\forall|\b(all|any|every|each)\b", tex.spelled(display.tokens)):
            anew |= Remark("", 0, (), self.relation.beside).subjects
        said = [x for each in own if anew.intersection(each.letters) for x in self._read(each)]
        ages = [(math.inf, display.start, tex.added(clauses, [*self.relation.beside, *said]))]
        for each in display.scope.assumed:
            is_here = each.at.place > (sentence.tokens[0] if anew else display.start).place
            ages.append((math.inf if is_here else each.age, each.at, list(each.chains)))
        ranges = [(age, at, x, _subject(x)) for age, at, chains in ages for x in chains]
        fresh = [(s, x) for s in display.scope.said for x in s.remarks() if x.is_fresh]
        lets = {y: (s.tokens[0].place, x) for s, x in fresh if x.clauses for y in x.subjects}
        stale, names = dict[Chain, list[Chain]](), []
        for age, at, chain, x in ranges:
            later = [other for when, _, other, y in ranges if x and y == x and when > age]
            if (let := lets.get(x.partition("_")[0])) and let[0] > at.place:
                said += (new := self._read(let[1]))  # "Let x > 1" follows the comment on x.
                later += [other for other in tex.added(clauses, new) if _subject(other) == x]
            is_anew = age < math.inf and anew.intersection(letters_of([x]))
            if x in self.posed.statement.variables and (later or is_anew) and chain not in later:
                # "If ε ≤ 1" leaves an earlier ε > 0 standing, and "for all x ≤ 1" does not.
                is_narrowed = not (is_anew or any(_lows(other, x) for other in later))
                if (kept := _lows(chain, x) * is_narrowed) != [chain]:
                    stale[chain] = kept
                    names.append(f"{chain.text()} (line {at.line})")
        return (self.pose(said, stale), ", ".join(names)) if stale else None

    def _read(self, remark: Remark) -> Sequence[Clause]:
        """Its clauses, unless the step cannot be read under them."""
        with suppress(InputError):
            if remark.clauses and self.pose(remark.clauses):
                return remark.clauses
        return ()

    def _remarks(self) -> Iterator[Remark]:
        """All that may be a condition, the nearest first."""
        display, own = self.display, self.display.sentence
        line, letters = display.start.line, [*self.letters]
        try:
            inside = [*tex.remarks(display.tokens), *self.last]
        except InputError:
            yield Remark("a remark in its display", line, ["", *letters])
        else:
            yield from [Remark("a remark in its display", line, letters, inside)] * bool(inside)
        yield from (each._replace(is_bare=False) for each in own.remarks(but=display.tokens))
        for sentence in (own.following, *display.scope.said[-2::-1], *display.scope.earlier[::-1]):
            yield from sentence.remarks() if sentence else ()

    def heeded(self) -> tuple[list[Remark], list[Remark]]:
        """What the text says of its letters and no directive does: conditions, and all the rest."""
        remarks = [x for x in self._remarks() if not (x.is_bare or self.display.is_claim)]
        found, unread, reached = dict[str, Remark](), [], set(self.letters)
        while near := [x for x in remarks if reached.intersection(x.letters)]:
            remarks = [x for x in remarks if x not in near]
            for each in (x for x in near if not self._is_stated(x)):
                if self._read(each):
                    found.setdefault(str(each.clauses), each)
                    reached.update(each.letters)
                elif self.letters & {*each.letters}:
                    # A directive may have retyped a definition that cannot be read.
                    is_retyped = "=" in each.text and each.subjects & {*letters_of([*self.defined])}
                    unread += [each] * (not is_retyped)
        return [*found.values()], unread

    def proposed(self) -> list[Remark]:
        """The ranges that the text has given its letters, back to the last "for all" on each."""
        scope, remarks, closed = self.display.scope, list[Remark](), set[str]()
        cased = set[str]()
        for sentence in reversed((*scope.earlier, *scope.said)):
            said = [x for x in sentence.remarks() if x.clauses and x.text[0] == "$"]
            if re.search(r"\bcase\b", sentence.words):  # Only the last case is in force.
                said = [x for x in said if not x.subjects & cased]
                cased.update(*(x.subjects for x in said))
            remarks += [x for x in said if not x.subjects <= closed and not self._is_stated(x)]
            is_last = sentence in scope.earlier
            closed.update(*(x.subjects for x in said if x.is_universal or is_last))
        found, wanted = dict[str, Remark](), set(self.letters)
        while near := [x for x in remarks if x.subjects & wanted]:
            remarks = [x for x in remarks if x not in near]
            found |= {str(x.clauses): x for x in near if self._read(x)}
            wanted.update(*(x.letters for x in found.values()))
        return [*found.values()]

    def _is_stated(self, remark: Remark) -> bool:
        stated = [*self.display.scope.clauses, *self.relation.beside]
        return bool(remark.clauses) and all(clause in stated for clause in remark.clauses)

    def doubt(self) -> str:
        """Why the display may be no claim about all values."""
        _, scope, sentence, tokens, _, is_claim = self.display
        words = sentence.doubt(tokens, scope.said[-2] if scope.said[1:] else None)
        borrowed = filter(None, (BORROWING.search(each.words) for each in scope.said))
        words = words or next((found[1] for found in borrowed), "")
        return "" if is_claim else scope.doubt or (words and f'the text beside it says "{words}"')

    def unread_words(self) -> str:
        """Where words may put a condition on it that no formula states."""
        _, scope, own, tokens, *_ = self.display
        after = own.following or Sentence()
        words = [x.unknown() for x in (scope.said[-2:] if own.tokens[0] == r"\[" else [own])]
        for each in (after, *scope.said[::-1]):
            # "If x > 1, we are done" and "Suppose not" put on x what no formula says.
            formulas = [x for x in each.remarks() if not x.is_bare]
            inline = [x for x in formulas if x.text[0] == "$" and not self._is_stated(x)]
            if any(self.letters.intersection(x.letters) for x in inline):
                words.append(each.unknown())
            elif not formulas:
                words += [*SUPPOSING.findall(each.words), each.doubt(tokens) * (each is after)]
        if word := next(filter(None, words), ""):
            return f'the audit does not follow the text, which says "{word}"'
        said = [x for each in (*scope.earlier, *scope.said, after) for x in each.remarks()]
        ranges = [x for x in said if x.clauses and x.text[0] == "$"]
        ranged = {y for x in (*ranges, Remark("", 0, (), self.last)) for y in x.subjects}
        free = self.letters - ranged - {*letters_of([*self.defined])}
        named = (x for x in said if x.is_bare and free.intersection(x.letters))
        return next((f"the text describes {x.text} (line {x.line}) in words" for x in named), "")


def _subject(chain: Chain) -> str:
    """The variable to which a condition gives a range or a value."""
    sides = (x.args[0] if x.op == "abs" else x for x in chain.sides[1:-1] or chain.sides)
    names = [x.label for x in sides if x.op == "name" and x.label in chain.names()]
    return "" if chain.is_declaration or "!=" in chain.relations else "".join(names[:1])


def _lows(chain: Chain, x: str) -> list[Chain]:
    """The links of a condition that bound x from below."""
    links = ((a, sign, b, (a if sign[0] == ">" else b)) for a, sign, b in chain.links())
    return [Chain((a, b), (sign,)) for a, sign, b, high in links if high.text() == x]


def _ranged(conditions: Sequence[Chain], known: Collection[str]) -> set[str]:
    """A comparison gives a range to a variable on one side of it, if all the others have one."""
    found, count = set(known), -1
    while count < (count := len(found)):
        for chain in conditions:
            for left, sign, right in chain.links():
                sides = [set(Chain((side,), ()).names()) - found for side in (left, right)]
                is_range = sign != "==" or sides[0] == {defined_name(chain)}
                if is_range and len(sides[0]) + len(sides[1]) == 1:
                    found |= sides[0] | sides[1]
    return found

"""A display of several rows, as the single relations that it states."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, pairwise
from typing import NamedTuple

from ...errors import InputError
from .clauses import BREAKS, REASON, SIGNS, Clause, claims, conditions, has_relation, punctuated
from .cleaning import RELATIONS, VAGUE, cleaned, prose
from .tokens import Token, argument, is_open, outermost, refusal, split

_ARROWS = (r"\implies", r"\iff")
_LABEL = re.compile(
    r"\(?(\\(eqref|[cC]?ref|cite)\b.*|([\w*]{1,3}|[\d.]+)\)"
    r"|\\text\{[ (\[]*([A-Z\d\\]|\w{1,3}\)|.*(inequality|bound|ity\b|definition|assumption)).*)"
)
_QUALIFIER = re.compile(
    r"(?i)\b(for|if|when\w*|where|with|provided|unless|otherwise|as|on|at|some|large|small"
    r"|eventually|not|case)\b"
)


class Relation(NamedTuple):
    """One step, what is said to imply it, and the conditions beside it; or why there is none."""

    sign: Token
    claim: list[Token]
    premises: Sequence[Clause] = ()
    beside: Sequence[Clause] = ()
    error: InputError | None = None


def _rows(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], bool, bool]]:
    """Each row, whether something stands before its &, and whether it is indented after that."""
    for is_break, group in groupby(tokens, lambda token: token == "\\\\"):
        row, columns, cells = list(group), 0, list[Token]()
        for token in row:
            columns += token == "&"
            if token != "&" or columns % 2 == 0:  # Every second & starts a new column.
                cells.append(token.but(r"\quad") if token == "&" else token)
        is_indented = cells[:1] == [r"\quad"]
        while cells[:1] == [r"\quad"]:
            del cells[0]
        if cells and not is_break:
            yield cells, columns > 0 and row[0] not in ("&", r"\quad"), is_indented


def _cut(before: list[Token], row: list[Token]) -> tuple[list[Token], list[Token]]:
    """A row's part of a chain, and what stands beside it, unless that is a label or a reason."""
    tokens = punctuated([*before, *row]) if is_open(before) else [*before, *punctuated(row)]
    for place in outermost(tokens):
        token, has_begun = tokens[place], place > len(before) and has_relation(tokens[:place])
        is_remark = REASON.match(token) or token.startswith((r"\text{(", r"\text{ ("))
        is_break = token in BREAKS and (has_begun or (place == len(before) and token == r"\for"))
        if place >= len(before) and (is_remark or is_break):
            head, tail = tokens[len(before) : place], tokens[place:]
            words = [x for x in tail if x not in (",", r"\quad", "(", "[")] or [Token()]
            text = "".join(x for x in tail if x not in (",", r"\quad"))
            is_label = _LABEL.fullmatch(text) and not has_relation(tail)
            if (is_label or REASON.match(words[0])) and not _QUALIFIER.search(text):
                return head, [x for x in tail[:1] if x == ","]
            return head, tail
    return tokens[len(before) :], []


def _chains(tokens: Sequence[Token], *, is_one: bool) -> Iterator[list[Token]]:
    """Rows joined where one continues another, with the conditions of each at the end."""
    chain, beside, is_ended = list[Token](), list[Token](), False
    for row, has_left, is_indented in _rows(cleaned(tokens)):
        first = row[0]
        is_unfinished = bool(chain) and (is_open(chain) or chain[-1] in (*SIGNS, *_ARROWS))
        goes_on = is_unfinished or first in (*SIGNS, *_ARROWS, r"\for") or bool(REASON.match(first))
        is_whole = has_relation(row) and has_relation(chain) and not is_unfinished
        if first == "-" and is_whole:
            goes_on = not (has_left or is_ended) and (is_indented or is_one)
        is_new = is_whole and (has_left or is_ended or not (is_indented or is_one or first == "-"))
        if chain and not goes_on and (is_new or is_ended):
            yield chain + beside
            chain, beside = [], []
        elif chain and not goes_on:
            chain.append(first.but("\\\\"))  # The reader refuses both steps that touch it.
        is_repeated = chain[-1:] == [first] and first != "-"  # on both sides of a line break
        head, tail = _cut(chain, row[(is_repeated and first in SIGNS) or first == r"\and" :])
        chain, beside = chain + head, beside + [first.but(",")] * bool(tail) + tail
        is_ended = bool(tail)
    if chain or beside:
        yield chain + beside


def remarks(tokens: Sequence[Token]) -> Iterator[Clause]:
    """The relations that the steps leave out: those in reasons, in tags and over signs."""
    notes = [[*dropwhile(lambda x: not REASON.match(x), row)] for row, *_ in _rows(cleaned(tokens))]
    stream = deque(x for before, x in pairwise([Token(), *tokens]) if (before, x) != (r"\tag", "*"))
    while stream:
        if (token := stream.popleft()) in (r"\stackrel", r"\overset", r"\underset"):
            notes.append(cleaned(argument(stream)))
        elif token in (r"\tag", r"\footnote", r"\intertext", r"\shortintertext"):
            notes.append([*prose(argument(stream))])
    for note in notes:
        for _, part in groupby(note, lambda token: token.startswith(r"\text{")):
            yield from (clause for clause in conditions([*part]) if has_relation(clause[-1]))


def relations(tokens: Sequence[Token], *, is_one: bool) -> Iterator[Relation]:
    """The steps of a display. `is_one` says that its rows are one formula."""
    for chain in _chains(tokens, is_one=is_one):
        try:
            found = claims(chain)
            for later, (claim, _, _) in enumerate(found):
                start = 0 if later else len(split(claim, (*RELATIONS, *VAGUE))[0][0])
                for at in outermost(claim):
                    is_words = claim[at].startswith(r"\text{") and (" " in claim[at] or not at)
                    if is_words and at >= start:
                        raise refusal("these words may qualify the claim", claim, at)
        except InputError as error:
            yield Relation(chain[0], [], error=error)
            continue
        for claim, premises, beside in found:
            sides, signs = split(claim, (*RELATIONS, *VAGUE))
            for left, sign, right in zip(sides, signs, sides[1:], strict=False):
                yield Relation(sign, [*left, sign, *right], premises, beside)
            if not signs:
                yield Relation(claim[0], [], error=refusal("it compares no numbers", claim))
        # A relation on a letter that stands nowhere else may be a claim, so it gets a row.
        for *_, side in found[0][2] if r"\for" not in punctuated(chain) else ():
            if any(x.isidentifier() and chain.count(x) == side.count(x) for x in side):
                yield Relation(side[0], [], error=refusal("it is taken as a condition", side))

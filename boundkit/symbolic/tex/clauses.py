"""Which relations of a line are claims, and which are their conditions."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from .cleaning import RELATIONS, VAGUE
from .tokens import Token, outermost, refusal, split

Clause = list[list[Token]]  # the a and the b > 0 of a, b > 0

SIGNS = ("+", "-", "*", "/", *RELATIONS, *VAGUE)

BREAKS = (",", ":", r"\quad", r"\for", r"\and")
REASON = re.compile(r"\\text\{[ (\[]*(by|since|using|because|from|see)\b|\\because", re.I)
_VARIABLE = r"[^\W\d]\w*( _ (\w+|\{ [^}]* \}))?( '| \^ \*)?"
_SUBJECT = re.compile(rf"{_VARIABLE}( \( [\w ,]+ \))?|(\||\\lvert) {_VARIABLE} (\||\\rvert)")


def has_relation(tokens: Sequence[Token]) -> bool:
    """Whether a relation stands outside every bracket."""
    return bool(split(tokens, (*RELATIONS, *VAGUE))[1])


def punctuated(tokens: Sequence[Token]) -> list[Token]:
    r"""The tokens with \for before a condition in brackets, and no break that separates nothing."""
    found: list[Token] = []
    places = list(outermost(tokens))
    for place, end in zip(places, [*places[1:], len(tokens)], strict=False):
        token, inside = tokens[place], tokens[place + 1 : end]
        before, after = "".join(found[-1:]), "".join(tokens[place + 1 : place + 2])
        is_apart = token == "(" and (token.spaced or before in BREAKS)
        if is_apart and has_relation(inside) and not REASON.match(after):
            return [*found, token.but(r"\for"), *punctuated([*inside, *tokens[end + 1 :]])]
        if token == "." and not after.isdigit():
            found.append(token.but(","))
        elif token != r"\quad" or not (before in SIGNS or (after in SIGNS and after != "-")):
            found += tokens[place:end]
    return found


def _counted(tokens: Sequence[Token]) -> list[Token]:
    r"""The tokens with 1, 2, \dots, n as 1 \dots n."""
    found: list[Token] = []
    for token in tokens:
        if token == r"\dots" and found[-1:] == [","]:
            found.pop()
            while (last := re.search(r"(?<![\w.^])(\d),(\d)$", "".join(found[-4:]))) and (
                int(last[1]) + 1 == int(last[2])
            ):
                del found[-2:]
        if token != "," or found[-1:] != [r"\dots"]:
            found.append(token)
    return found


def _clauses(tokens: Sequence[Token]) -> Iterator[tuple[set[str], Clause]]:
    """Each relation with the variables that are listed before it, and the breaks before those."""
    tokens = [x.but("\0") if x == "," and x.braced else x for x in _counted(tokens)]
    parts, marks = split(punctuated(tokens), BREAKS)
    breaks, clause, last = set[str](), Clause(), Clause()
    for part, mark in zip(parts, [*marks, Token()], strict=False):
        if part:
            clause.append([x.but(",") if x == "\0" else x for x in part])
            if has_relation(part) or mark != ",":
                if last and breaks == {","} and _shares_bounds(last[-1], clause):
                    raise refusal("this comma is ambiguous: give each variable its bounds", part)
                yield breaks, clause
                breaks, clause, last = set(), [], clause
        if not clause:
            breaks.add(mark)
    if clause:
        yield breaks, clause


def _shares_bounds(before: list[Token], clause: Clause) -> bool:
    """Whether two clauses read like 0 < x, y < 1, which usually bounds both on both sides."""
    (left, signs), (right, others) = split(before, RELATIONS), split(clause[-1], RELATIONS)
    if len(signs) != 1 or not others or signs[0][0] != others[0][0] or signs[0][0] not in "<>":
        return False
    return _is_subject(left[1]) and _is_subject(right[0]) and not _is_subject(left[0])


def _is_subject(tokens: Sequence[Token]) -> bool:
    return bool(_SUBJECT.fullmatch(" ".join(tokens)))


def conditions(tokens: Sequence[Token]) -> list[Clause]:
    """The clauses of a line that states only conditions."""
    return [clause for _, clause in _clauses(tokens)]


def claims(tokens: Sequence[Token]) -> list[tuple[list[Token], list[Clause], list[Clause]]]:
    """Each claim, with what is said to imply it, and the conditions beside it."""
    segments, arrows = split(tokens, (r"\implies", r"\iff"))
    if not arrows:
        found, given = _sorted(tokens)
        return [(claim, [], given) for claim in found]
    *earlier, last = segments
    final, given = _sorted(last)
    steps = [conditions(segment) for segment in earlier] + [[[claim] for claim in final]]
    if any(len(step) > 1 for step in steps[1:-1]):
        raise refusal("this may be one chain of arrows or two", tokens)
    pairs = []
    for at, arrow in enumerate(arrows):
        pairs += [(clause, [*chain(*steps[: at + 1])]) for clause in steps[at + 1]]
        pairs += [(clause, steps[at + 1]) for clause in steps[at] if arrow == r"\iff"]
    if not all(steps) or any(len(clause) > 1 for clause, _ in pairs):
        raise refusal("each side of an arrow must be a relation", tokens)
    return [(clause[0], premises, given) for clause, premises in pairs]


def _sorted(tokens: Sequence[Token]) -> tuple[list[list[Token]], list[Clause]]:
    """The claims of a line without arrows, and their conditions."""
    clauses = list(_clauses(tokens))
    if len(clauses) > 1 and r"\for" in clauses[0][0] and r"\for" not in clauses[-1][0]:
        *subjects, claim = clauses.pop()[1]  # for all x > 0, claim
        return [claim], [clause for _, clause in clauses] + [[x] for x in subjects]
    found, given, is_said = list[list[Token]](), list[Clause](), False
    for breaks, clause in clauses:
        is_said |= r"\for" in breaks
        sides, signs = split(clause[-1], RELATIONS)
        is_range = bool(signs) and any(map(_is_subject, sides))
        goes_on = r"\for" in breaks or (is_said and r"\quad" not in breaks)
        if found and (goes_on or (is_range and (is_said or r"\and" not in breaks))):
            given.append(clause)
        elif given or len(clause) > 1 or (len(clauses) > 1 and not has_relation(clause[0])):
            raise refusal(
                "it is unclear which relation is a claim and which a condition", clause[0]
            )
        else:
            found.append(clause[0])
    if not found:
        raise refusal("a formula is missing", tokens)
    return found, given

"""A statement as facts to establish, on one range per variable and under further conditions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ..errors import InputError
from ..symbolic.parser_tree import Statement
from .algebra.calculus import derivative
from .algebra.functions import branches, substitute
from .algebra.operators import operators
from .algebra.terms import ONE, ZERO, Term, is_whole, number
from .analysis.enclosures import value
from .analysis.rationals import rational
from .analysis.signs import constant_sign
from .budget import StuckError
from .facts import Fact
from .goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Condition, Span
from .translate import Translator


class EmptyDomainError(InputError):
    """No point meets the conditions."""

    def __init__(self, statement: Statement) -> None:
        super().__init__(f"the domain is empty: there is no {statement.domain_text()[:200]}")


@dataclass(frozen=True)
class Problem:
    """`conditions` define the domain. `spans` and `ties` describe a set that contains it."""

    statement: Statement
    facts: tuple[Fact, ...]
    conditions: tuple[Fact, ...]
    spans: tuple[Span, ...]
    ties: tuple[Condition, ...]
    values: Mapping[str, Term]
    by_limits: bool = False  # see `Translator`; in a condition, it always holds

    @property
    def names(self) -> list[str]:
        """The variables."""
        return [span.name for span in self.spans]

    @property
    def is_box(self) -> bool:
        """Whether the spans, none of which is empty, are exactly the domain."""
        return not self.ties and not any(fact.only_if or fact.over for fact in self.conditions)

    @property
    def terms(self) -> list[Term]:
        """The term of each condition and fact."""
        return [fact.condition.term for fact in (*self.conditions, *self.facts)]

    def ties_for(self, fact: Fact) -> tuple[Condition, ...]:
        """What a proof of a fact may assume."""
        is_owed = _is_owed(fact) and fact in self.conditions
        return tuple(c for c in self.ties if not (is_owed and operators(c.term)))


def _is_owed(guard: Fact) -> bool:
    """E[a*X*Y] is read as a·E[X]·E[Y], which is defined less often. So as not to lose points of
    the domain, such a guard of a condition must be proved, and without the ties that rest on it.
    """
    return guard.suffices and guard.condition.term.op == "converges"


def pose(
    statement: Statement, values: Mapping[str, Term] | None = None, by_limits: bool = False
) -> Problem:
    """Translate a statement, with some variables fixed at `values`."""
    values = values or {}
    claim, domain = (Translator(statement.integers, values, statement) for _ in range(2))
    claim.by_limits = by_limits
    for link in statement.claim.links():
        claim.compare(*link)
    for chain in statement.conditions:
        for link in () if chain.is_declaration else chain.links():
            domain.compare(*link)
    names = [name for name in statement.variables if name not in values]
    spans = {name: Span(name, None, None, integer=name in statement.integers) for name in names}
    ties = []
    for fact in domain.facts:
        if fact.only_if or fact.over:
            continue
        for condition in _simplified(fact.condition, statement.integers):
            if operators(condition.term):
                ties.append(condition)
            elif not condition.term.names:
                sign = constant_sign(condition.term)
                if sign is None:
                    raise InputError(f"cannot tell whether the condition {condition} holds")
                if sign not in condition.signs:
                    raise EmptyDomainError(statement)
            elif narrowed := _narrowed(spans, condition, statement):
                spans[narrowed.name] = narrowed
            else:
                ties.append(condition)
    facts = tuple(dict.fromkeys([*filter(_is_owed, domain.facts), *claim.facts]))
    unique = tuple(dict.fromkeys(ties))
    box = tuple(spans.values())
    return Problem(statement, facts, tuple(domain.facts), box, unique, values, by_limits)


def _simplified(condition: Condition, integers: tuple[str, ...]) -> Iterator[Condition]:
    """Conditions that together say the same: |u| <= c is two, and k < n is k + 1 <= n."""
    g, signs = condition.term, condition.signs
    for term, weight in g.summands() if signs in (POSITIVE, NONNEGATIVE) else []:
        if weight < 0 and g.size < 30 and branches(term):
            for branch in branches(term):
                yield from _simplified(Condition(g + (branch - term) * weight, signs), integers)
            return
    whole = signs == POSITIVE and is_whole(g, integers)
    yield Condition(g - ONE, NONNEGATIVE) if whole else condition


def _narrowed(spans: dict[str, Span], condition: Condition, statement: Statement) -> Span | None:
    """The span of a variable after a condition that is linear in it, and has no other."""
    g = condition.term
    if len(g.names) > 1 or condition.signs == NONZERO:
        return None
    if any(node.names and node.op not in ("var", "add", "mul") for node in g.nodes):
        return None
    if any(n.op == "mul" and any(b.names and q != 1 for b, q in n.pairs()) for n in g.nodes):
        return None
    [name] = g.names
    try:
        slope = derivative(g, name)
        if slope.names or not (side := constant_sign(slope)):
            return None
        end, span = -substitute(g, {name: ZERO}) / slope, spans[name]
        for inward in (1, -1) if condition.signs == VANISHING else (side,):
            span = _with_end(span, end, inward, 0 in condition.signs)
        if span.low is not None and span.high is not None:
            width = _settled(span.high - span.low)
            if width < 0 or (width == 0 and len(span.closed) < 2):
                raise EmptyDomainError(statement)
            span = span if width else replace(span, high=span.low)
    except StuckError:
        return None
    return span


def _settled(constant: Term) -> int:
    if (sign := constant_sign(constant)) is None:
        raise StuckError
    return sign


def _with_end(span: Span, end: Term, inward: int, closed: bool) -> Span:
    if span.integer:
        guess = end.value if end.op == "num" else rational(value(end, {}))
        nearest = number(round(guess))
        if _settled((nearest - end) ** 2 - 1) >= 0:
            raise StuckError
        inside = _settled(nearest - end) * inward
        end, closed = nearest if inside > 0 or (inside == 0 and closed) else nearest + inward, True
    old = span.end(inward)
    gain = 1 if old is None else _settled(end - old) * inward
    if gain < 0:
        return span
    sides = span.closed | {inward} if gain else span.closed
    return replace(span.with_end(inward, end), closed=sides if closed else sides - {inward})

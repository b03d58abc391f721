"""What there is to prove, the sign of a term on a box, and a proof of it as a tree of rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from flint import arb, fmpq

from ..errors import quoted
from ..numerics.intervals import INF, Interval, down, up
from .algebra.functions import absolute, substitute
from .algebra.terms import ONE, ZERO, Term, UndefinedError, normalised
from .analysis.enclosures import enclose, value
from .analysis.limits import Expansion
from .analysis.rationals import beside
from .analysis.signs import constant_sign
from .budget import BASE_BITS, StuckError

POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
NONZERO, VANISHING = frozenset({-1, 1}), frozenset({0})
RELATIONS = {POSITIVE: ">", NONNEGATIVE: ">=", NONZERO: "!=", VANISHING: "=="}
_OPPOSITE = {POSITIVE: NONNEGATIVE, NONNEGATIVE: POSITIVE, NONZERO: VANISHING, VANISHING: NONZERO}


@dataclass(frozen=True)
class Condition:
    """`term` is defined, and has one of these signs."""

    term: Term
    signs: frozenset[int]

    def negated(self) -> Condition:
        """What holds wherever the term is defined and this does not."""
        return Condition(-self.term, _OPPOSITE[self.signs])

    def at(self, values: Mapping[str, Term]) -> Condition:
        """The condition after a change of variables."""
        return Condition(_moved(self.term, values, self), self.signs)

    def goals(self, box: Box, given: tuple[Condition, ...]) -> list[list[Goal]]:
        """Lists of goals, each of which shows the condition wherever its term is defined."""
        f = self.term
        ways = {VANISHING: [[f, -f]], NONZERO: [[f], [-f], [absolute(f)]]}.get(self.signs, [[f]])
        return [[Goal(g, box, 0 not in self.signs, given) for g in way] for way in ways]

    def __str__(self) -> str:
        return f"{self.term} {RELATIONS[self.signs]} 0"


@dataclass(frozen=True)
class Span:
    """The values of one variable. An end is a constant term, or None if it is infinite.

    An end is named by the direction in which the range lies from it: 1 is the lower, and -1 the
    upper. It belongs to the range if it is in `closed`.
    """

    name: str
    low: Term | None
    high: Term | None
    closed: frozenset[int] = frozenset()
    integer: bool = False

    def end(self, inward: int) -> Term | None:
        """The lower end for 1, and the upper for -1."""
        return self.low if inward > 0 else self.high

    @property
    def interior(self) -> Span:
        """The real numbers strictly between the ends."""
        return Span(self.name, self.low, self.high)

    @property
    def closed_ends(self) -> list[Term]:
        """The ends that belong to the range."""
        found = (self.end(side) for side in (1, -1) if side in self.closed)
        return list(dict.fromkeys(filter(None, found)))

    def gaps(self, r: Term) -> list[Term]:
        """Terms that are all positive exactly if r lies strictly between the ends."""
        return [(r - end) * inward for inward in (1, -1) if (end := self.end(inward)) is not None]

    def rational_ends(self, inward: int) -> tuple[fmpq | None, fmpq | None]:
        """The ends, where irrational ones are rounded inwards (1) or outwards (-1)."""
        low = None if self.low is None else beside(self.low, inward)
        return low, None if self.high is None else beside(self.high, -inward)

    def with_end(self, inward: int, end: Term) -> Self:
        """The range with its lower (1) or upper (-1) end moved."""
        return replace(self, low=end) if inward > 0 else replace(self, high=end)

    def interval(self) -> Interval:
        """An enclosure of the range."""
        low = -INF if self.low is None else down(_ball(self.low))
        return low, INF if self.high is None else up(_ball(self.high))

    def centre(self) -> Term:
        """A number between the ends."""
        if self.low is None:
            return ZERO if self.high is None else self.high - 1
        return self.low + 1 if self.high is None else (self.low + self.high) / 2

    def contains(self, other: Span) -> bool:
        """Whether every value of the other range is certainly one of this."""
        for inward in (1, -1):
            if (mine := self.end(inward)) is not None:
                theirs = other.end(inward)
                gap = theirs and (0 if theirs is mine else constant_sign((theirs - mine) * inward))
                if gap != 1 and (gap != 0 or inward in other.closed - self.closed):
                    return False
        return other.integer or not self.integer

    def __str__(self) -> str:
        left, right = "[" if 1 in self.closed else "(", "]" if -1 in self.closed else ")"
        span = f"{left}{self.low or '-inf'}, {self.high or 'inf'}{right}"
        return f"{'integer ' * self.integer}{self.name} in {span}"


@dataclass(frozen=True)
class Box:
    """A product of ranges."""

    ranges: tuple[Span, ...] = ()

    def __getitem__(self, name: str) -> Span:
        for each in self.ranges:
            if each.name == name:
                return each
        raise StuckError(f"{quoted(name)} is not a variable of the box")

    @property
    def names(self) -> list[str]:
        """The variables."""
        return [each.name for each in self.ranges]

    @property
    def is_open(self) -> bool:
        """Whether every range is an open interval of reals."""
        return not any(each.closed or each.integer for each in self.ranges)

    def fresh(self, stem: str) -> str:
        """A name that is not in use. No user's name has a prime."""
        name = stem + "'"
        return self.fresh(name) if name in self.names else name

    def only(self, names: Iterable[str]) -> Box:
        """The ranges of some of the variables."""
        return Box(tuple(each for each in self.ranges if each.name in names))

    def changed(self, name: str, *new: Span) -> Box:
        """The box with one range removed, and any others put in its place."""
        return Box(tuple(r for old in self.ranges for r in (new if old.name == name else [old])))

    def intervals(self) -> dict[str, Interval]:
        """An enclosure of the box."""
        return {each.name: each.interval() for each in self.ranges}

    def centre(self) -> dict[str, Term]:
        """A point of the box."""
        return {each.name: each.centre() for each in self.ranges}

    def enclose(self, f: Term) -> Interval:
        """The range of a term."""
        return enclose(f, {name: self[name].interval() for name in f.names})

    def sign(self, f: Term) -> int | None:
        """1 or -1, if the range of a term shows that sign. A linear term has no extremum."""
        low, high = self.enclose(f)
        if self.is_open and f.names and all(u.op == "var" or u is ONE for u, _ in f.summands()):
            return 1 if low >= 0 else -1 if high <= 0 else None
        return 1 if low > 0 else -1 if high < 0 else None

    def __str__(self) -> str:
        return ", ".join(map(str, self.ranges))


@dataclass(frozen=True)
class Goal:
    """f >= 0 (or f > 0) at each point of the box where f is defined and `given` holds."""

    f: Term
    box: Box = Box()
    strict: bool = False
    given: tuple[Condition, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """The variables that matter."""
        return self.f.names.union(*(condition.term.names for condition in self.given))

    def about(self, f: Term, strict: bool | None = None) -> Goal:
        """The same region, and another term."""
        return Goal(f, self.box, self.strict if strict is None else strict, self.given)

    def on(self, box: Box) -> Goal:
        """The same term and conditions, and another box."""
        return Goal(self.f, box, self.strict, self.given)

    def at(self, values: Mapping[str, Term], box: Box) -> Goal:
        """The goal after a change of variables."""
        given = tuple(c.at(values) for c in self.given)
        return Goal(_moved(self.f, values, None), box, self.strict, given)

    def implies(self, other: Goal) -> bool:
        """Whether this says as much as the other, of a positive multiple of the same term."""
        return (
            (self.f is other.f or normalised(self.f) is normalised(other.f))
            and self.strict >= other.strict
            and set(self.given) <= set(other.given)
            and set(self.box.names) <= set(other.box.names)
            and all(each.contains(other.box[each.name]) for each in self.box.ranges)
        )

    def __str__(self) -> str:
        region = ", ".join(filter(None, [str(self.box), *map(str, self.given)]))
        return f"{self.f} {'>' if self.strict else '>='} 0" + (f" for {region}" if region else "")


def _ball(constant: Term) -> arb:
    return arb(constant.value) if constant.op == "num" else value(constant, {})


def _moved(term: Term, values: Mapping[str, Term], condition: Condition | None) -> Term:
    """Substitute. What becomes undefined is replaced by a constant that fails the test."""
    try:
        return substitute(term, values)
    except UndefinedError:
        return ZERO if condition and condition.signs == NONZERO else -ONE


@dataclass(frozen=True, eq=False)
class Step:
    """A goal follows by a rule from its premises. Balls have `bits` bits in this step."""

    goal: Goal
    rule: str
    witness: Mapping[str, Any] = field(default_factory=dict)
    premises: tuple[Step, ...] = ()
    expansions: tuple[Expansion, ...] = ()
    bits: int = BASE_BITS

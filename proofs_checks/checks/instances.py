"""Checks at one instance: a mapping from names to numbers, or an object that has them."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from boundkit import Value, prove
from boundkit.errors import InputError
from boundkit.numerics import ball, exact
from boundkit.precision import in_turn, workprec
from boundkit.symbolic import Chain, Statement, bearing_on, parse_statement
from boundkit.verdicts import Status

from ..finding import Finding, Notation
from .formulas import (
    NEGATIONS,
    Checkable,
    Comparison,
    Number,
    Stated,
    Typed,
    margin,
    surely,
    surely_not,
)

BITS = 128
_DIGITS = 60
_WORK = 2
# Doubles that differ by less than this share of their size count as equal.
TOLERANCE = 1e-7


@dataclass
class quantity:
    """An attribute that is computed on first use, with its TeX and its meaning for reports."""

    tex: str
    meaning: str
    compute: Callable[[Any], Any]
    name: str = field(init=False, default="")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        return instance.__dict__.setdefault(self.name, self.compute(instance))


class Numbers:
    """The numbers of an instance, by name. It notes whether all that were read are certified."""

    def __init__(self, instance: Any) -> None:
        self.instance, self.certified = instance, True

    def __call__(self, name: str) -> Number:
        if not isinstance(self.instance, Mapping):
            x = getattr(self.instance, name)
        elif (x := self.instance.get(name)) is None:
            raise InputError(f"the formula needs {name}, which the instance does not give")
        if isinstance(x, Value):
            self.certified &= x.certified
            return ball(exact(x, name)) if x.side else x.ball()
        if hasattr(x, "_mpf_") and not isinstance(x, arb | numbers.Rational):
            x = float(x)
        if isinstance(x, numbers.Real) and not isinstance(x, numbers.Rational):
            self.certified = False
            return arb(float(x))
        return x if isinstance(x, arb) else exact(x, name)


@dataclass(frozen=True)
class Outcome:
    """The closest comparison at one instance. `status` is proved, refuted, rejected or tested.

    It is undecided if the balls are too wide to tell, or a side is undefined.
    """

    status: Status
    margin: float
    comparison: Comparison
    certified: bool

    @property
    def sides(self) -> str:
        left, _, right = self.comparison
        return f"The sides are {_shown(left)} and {_shown(right)}."


@in_turn
def _shown(x: Number) -> str:
    return Value.from_ball(ball(x), digits=5).text() if ball(x).is_finite() else "undefined"


def outcome(reading: Checkable, instance: Any, **fixed: Fraction | arb) -> Outcome | None:
    """Evaluate a claim at an instance, or None if the instance does not meet its conditions."""
    read = Numbers(instance)
    with workprec(BITS):
        comparisons = reading.comparisons(lambda name: fixed[name] if name in fixed else read(name))
        if comparisons is None:
            return None
        outcomes = [_judged(each, read.certified) for each in comparisons]
    order = (Status.REFUTED, Status.REJECTED, Status.UNDECIDED, Status.TESTED, Status.PROVED)
    return min(outcomes, key=lambda found: (order.index(found.status), found.margin))


def _judged(comparison: Comparison, certified: bool) -> Outcome:
    share, doubt = margin(*comparison)
    if certified and surely_not(*comparison):
        status = Status.REFUTED
    elif certified and surely(*comparison):
        status = Status.PROVED
    elif share + doubt < -TOLERANCE:
        status = Status.REJECTED
    else:
        status = Status.TESTED if share - doubt >= -TOLERANCE else Status.UNDECIDED
    return Outcome(status, share, comparison, certified)


def read_claim(formula: Any, where: Any, subject: str | None = None) -> Checkable:
    """Text, a SymPy relation, or a `Theorem` whose subject is the quantity called `subject`."""
    if not hasattr(formula, "hypotheses"):
        return Typed(parse_statement(formula, where))
    if where:
        raise InputError("a Theorem brings its own conditions, so it takes no `where`")
    return Stated(formula, subject or formula.subject.name)


def finding(status: Status, reading: Checkable, instance: Any, **evidence: Any) -> Finding:
    """A finding whose formula is written in the notation of the instance's quantities."""
    known = (getattr(type(instance), name, None) for name in reading.names)
    terms = tuple(Notation(x.name, x.tex, x.meaning) for x in known if isinstance(x, quantity))
    formula = reading.formula({term.name: term.tex for term in terms})
    return Finding(status, formula, terms=terms, **evidence)


def evaluation(formula: Any, at: Any, where: Any = ()) -> Finding:
    """Decide a claim that is about one instance only.

    Integers, fractions, decimal strings, balls and certified values can prove or refute it. A float
    may carry any error, so with one it is only tested or rejected.

    >>> evaluation("x^2 > 2", {"x": "1.5"}).status, evaluation("x^2 > 2", {"x": 1.5}).status
    ('proved', 'tested')
    """
    return _at_one(formula, at, where, Status.PROVED)


def counterexample(formula: Any, at: Any, where: Any = ()) -> Finding:
    """Refute a general claim at a witness. If it holds there, it was tested, on one instance."""
    return _at_one(formula, at, where, Status.TESTED)


def _at_one(formula: Any, at: Any, where: Any, if_true: Status) -> Finding:
    reading = read_claim(formula, where)
    if (found := outcome(reading, at)) is None:
        raise InputError("the instance does not surely meet the conditions")
    status = if_true if found.status == Status.PROVED else found.status
    if isinstance(at, Mapping):
        given = {k: x for k, x in at.items() if isinstance(x, str | int | Fraction)}
        place = ", ".join(f"{name} = {x}" for name, x in given.items())
    else:
        place = "" if str(at) == object.__repr__(at) else str(at)
    evidence = f"At {place}: {found.sides.lower()}" if place else found.sides
    rough = None if found.certified else found.margin
    made = finding(status, reading, at, evidence=evidence, instances=1, margin=rough)
    return replayed(made, reading, at)


def replayed(found: Finding, reading: Checkable, instance: Any, **fixed: Number) -> Finding:
    """A finding at one instance, with the checker's certificates if it is proved or refuted.

    They are about the formula, at the exact numbers and throughout the enclosures of the others.
    """
    if found.status not in (Status.PROVED, Status.REFUTED) or not isinstance(reading, Typed):
        return found
    statement, read = reading.statement, Numbers(instance)
    with workprec(BITS):
        values = {name: fixed[name] if name in fixed else read(name) for name in reading.names}
        places = {name: _place(name, x) for name, x in values.items()}
        compared = reading.comparisons(values.__getitem__) or []
        failing = [k for k, comparison in enumerate(compared) if surely_not(*comparison)]
    chains, status = [statement.claim, *statement.conditions], Status.PROVED
    if all(isinstance(x, Fraction) for x in values.values()):
        where = [*(chain.text() for chain in statement.conditions), *places.values()]
        claims, status = [(statement.claim.text(), where)], found.status
    else:
        for k in failing[:1]:
            opposite = NEGATIONS[statement.claim.relations[k]]
            chains[0] = Chain(statement.claim.sides[k : k + 2], (opposite,))
        declared = [chain for chain in chains if chain.is_declaration]
        parts = (Statement(c, bearing_on([c], declared)) for c in chains if c not in declared)
        claims = [
            (x.claim.text(), [*map(Chain.text, x.conditions), *(places[k] for k in x.variables)])
            for x in parts
        ]
    try:
        decisions = [prove(claim, where, work=_WORK) for claim, where in claims]
    except InputError:  # such as a number past the limits of the parser
        return found
    if any(each.status not in (status, Status.UNDECIDED) for each in decisions):
        return replace(found, status=Status.UNDECIDED, evidence="The checker finds the opposite.")
    certificates = tuple(each.certificate for each in decisions if each.certificate)
    return replace(found, checked=len(certificates) == len(claims), certificates=certificates)


def _place(name: str, x: Number) -> str:
    """The condition that puts a variable at a number, or in its ball."""
    if isinstance(x, Fraction):
        return f"{name} == {fmpq(x.numerator, x.denominator)}"
    low, high = (
        Value.from_ball(x.lower(), side="lower", digits=_DIGITS),
        Value.from_ball(x.upper(), side="upper", digits=_DIGITS),
    )
    return f"{low.text()} <= {name} <= {high.text()}"

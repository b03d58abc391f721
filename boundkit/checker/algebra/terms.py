"""Terms in a canonical form. Equal forms are one object, so `is` compares them.

A constructor may enlarge the set on which a term is defined, as when x/x becomes 1. It never
shrinks that set, and never changes a value on it.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TypeAlias, TypeVar
from weakref import WeakValueDictionary

from flint import fmpq, fmpz

from ...numerics.caching import cached_property
from ...symbolic.functions import FUNCTIONS, polygamma
from ..budget import StuckError, remembered, tick
from .display import exact_text

T = TypeVar("T")

MAX_BITS = 70_000
_NOUGHT, _UNIT = fmpq(0), fmpq(1)
MAX_SHOWN = 250
_PSI = {-1: "loggamma", 0: "digamma", 1: "trigamma"}
_RANK = attrgetter("rank")
Weighted = Iterable[tuple["Term", fmpq | int]]


class UndefinedError(StuckError):
    """A term has no value anywhere, like 1/0."""


class Term:
    """A node of a formula.

    "num" is `value`; "var" is `label`; "add" is value + Σ weight·arg; "mul" is Π arg^weight. "pow"
    is any other power, and "pi" is itself. Every other `op` is a `function` of `args`, by its name
    in the table. "psi" is the polygamma function of order `value`, where order -1 is loggamma.
    """

    is_operator = False  # see `operators.Operator`

    def __init__(
        self, op: str, args: tuple[Term, ...], weights: tuple[fmpq, ...], value: fmpq, label: str
    ) -> None:
        self.op, self.args, self.weights, self.value, self.label = op, args, weights, value, label
        self.function = polygamma(int(value)) if op == "psi" else FUNCTIONS.get(op)
        self.names: frozenset[str] = frozenset([label] if label else []).union(
            *[arg.names for arg in args]
        )
        self.size: int = 1 + sum([arg.size for arg in args])
        self.rank = (0, "", 0, 0)  # a total order that is the same in every run

    @cached_property
    def parts(self) -> tuple[Term, ...]:
        """The distinct proper subterms, operands first."""
        seen: dict[Term, None] = {}
        stack = [(arg, False) for arg in reversed(self.args)]
        while stack:
            term, finished = stack.pop()
            if finished:
                seen[term] = None
            elif term not in seen:
                stack.append((term, True))
                stack += [(arg, False) for arg in reversed(term.args)]
        return tuple(seen)

    @property
    def nodes(self) -> tuple[Term, ...]:
        """The parts, and then the term itself."""
        return (*self.parts, self)

    def fold(self, step: Callable[[Term, list[T]], T], done: dict[Term, T] | None = None) -> T:
        """A value for each node from those of its operands. `done` holds and keeps such values."""
        done = {} if done is None else done
        for node in self.nodes:
            if node not in done:
                done[node] = step(node, [done[arg] for arg in node.args])
        return done[self]

    def moved(self, args: Sequence[Term]) -> Term:
        """An operator, with these terms in the place of its free variables."""
        raise NotImplementedError

    def pairs(self) -> Iterable[tuple[Term, fmpq]]:
        """The operands of a sum or product, with their weights."""
        return zip(self.args, self.weights, strict=False)

    def summands(self) -> list[tuple[Term, fmpq]]:
        """The term as Σ weight·summand. The constant is the weight of ONE."""
        if self.op not in ("add", "num"):
            return [(self, _UNIT)]
        return [*self.pairs(), *([(ONE, self.value)] if self.value else [])]

    def factors(self) -> list[tuple[Term, fmpq]]:
        """The term as Π factor^weight."""
        return list(self.pairs()) if self.op == "mul" else [] if self is ONE else [(self, _UNIT)]

    def __add__(self, other: Operand) -> Term:
        return _plus(self, _term(other), 1)

    def __sub__(self, other: Operand) -> Term:
        return _plus(self, _term(other), -1)

    def __rsub__(self, other: Operand) -> Term:
        return _plus(_term(other), self, -1)

    @remembered
    def __neg__(self) -> Term:
        return self * -1

    def __mul__(self, other: Operand) -> Term:
        if isinstance(other, Term):
            return _times(self, other, 1)
        if other == 1:
            return self
        if other and len(self.args) > 1 and self.op == "add":  # the order stays as it is
            weights = tuple([q * other for q in self.weights])
            return make("add", self.args, weights, self.value * other)
        return total([(self, other)])

    def __truediv__(self, other: Operand) -> Term:
        return _times(self, _term(other), -1)

    def __pow__(self, exponent: fmpq | int) -> Term:
        return product([(self, exponent)])

    __radd__, __rmul__ = __add__, __mul__

    def __repr__(self) -> str:
        return _show(self)


Operand: TypeAlias = Term | fmpq | int
_interned: WeakValueDictionary[object, Term] = WeakValueDictionary()


def make(
    op: str,
    args: tuple[Term, ...] = (),
    weights: tuple[fmpq, ...] = (),
    value: fmpq = _NOUGHT,
    label: str = "",
) -> Term:
    """The one term with these fields, with no simplification."""
    numbers = tuple([int(n) for q in (value, *weights) for n in (q.p, q.q)])
    key = (op, label, args, numbers)
    tick(2 + len(args))  # also for a known term, so that work does not depend on what is in memory
    if (term := _interned.get(key)) is None:
        if max(map(int.bit_length, numbers)) > 4 * MAX_BITS:
            raise StuckError
        term = Term(op, args, weights, value, label)
        digest = hash((zlib.crc32(op.encode()), numbers, *[arg.rank[2] for arg in args]))
        # Python gives -1 and -2 one hash, so a second digest tells n - 1 from n - 2.
        second = hash((*[2 * n for n in numbers], *[arg.rank[3] for arg in args]))
        term.rank = (term.size, label, digest ^ zlib.crc32(label.encode()), second)
        _interned[key] = term
    return term


def number(value: fmpq | fmpz | int) -> Term:
    """A rational constant."""
    return make("num", value=fmpq(value))


def variable(name: str) -> Term:
    """A real variable."""
    return make("var", label=name)


def _term(x: Operand) -> Term:
    return x if isinstance(x, Term) else number(x)


ZERO, ONE, PI = number(0), number(1), make("pi")


def _sorted(op: str, weights: dict[Term, fmpq], value: fmpq = _NOUGHT) -> Term:
    args = tuple(sorted(weights, key=_RANK))
    if len(args) == 1 and not value and weights[args[0]] == 1:
        return args[0]
    return make(op, args, tuple([weights[arg] for arg in args]), value)


def total(summands: Weighted) -> Term:
    """Σ weight·term, with like terms collected."""
    constant = _NOUGHT
    weights: dict[Term, fmpq] = {}
    for term, weight in summands:
        if term.op in ("add", "num"):
            constant += term.value * weight
            tick(len(term.args) + constant.height_bits() // 200)
            for inner, factor in term.pairs():
                weights[inner] = q = weights.get(inner, _NOUGHT) + factor * weight
                if (bits := q.height_bits()) > 2000:
                    tick(bits // 20)
        else:
            weights[term] = weights.get(term, _NOUGHT) + weight
    weights = {term: weight for term, weight in weights.items() if weight}
    return _sorted("add", weights, constant) if weights else number(constant)


@remembered
def normalised(f: Term) -> Term:
    """The one term that stands for all the positive multiples of f."""
    return f if f is ZERO else f * (1 / abs(f.summands()[0][1]))


def is_even(q: fmpq) -> bool:
    """Whether a rational is an even integer."""
    return bool(q.q == 1 and q.p % 2 == 0)


def primes(q: fmpq) -> list[tuple[Term, int]]:
    """A positive rational as powers of integers, which are primes if they are small."""
    found = []
    for whole, side in ((q.p, 1), (q.q, -1)):
        powers = fmpz(whole).factor_smooth(12) if whole.bit_length() < 400 else [(whole, 1)]
        found += [(number(base), side * int(count)) for base, count in powers]
    return found


def _is_scaled(term: Term) -> bool:
    return term.op == "add" and len(term.args) == 1 and not term.value


def product(factors: Weighted) -> Term:
    """Π term^weight, with like factors collected. A fractional power needs a base of at least 0."""
    scale = _UNIT
    powers: dict[Term, fmpq] = {}
    exponents = []
    stack = [(base, fmpq(q)) for base, q in factors if q]
    if len(stack) == 1 and stack[0][1] == 1:
        return stack[0][0]
    while stack:
        base, q = stack.pop()
        if base.op == "num":
            if (base.value < 0 and q.q != 1) or (base is ZERO and q < 0):
                raise UndefinedError
            if base is ZERO:
                return ZERO
            if q.q == 1 and abs(q) * (base.value.height_bits() - 1) <= MAX_BITS:
                scale *= base.value ** (q.p if abs(base.value) != 1 else q.p % 2)
                tick(scale.height_bits() // 200)
                continue
            scale *= -1 if base.value < 0 and not is_even(q) else 1
            for prime, count in primes(abs(base.value)):
                powers[prime] = powers.get(prime, _NOUGHT) + count * q
        elif _is_scaled(base) and (q.q == 1 or base.weights[0] > 0):
            stack += [(number(base.weights[0]), q), (base.args[0], q)]
        elif base.op == "mul" and (q.q == 1 or roots_distribute(base)):
            stack += [(inner, weight * q) for inner, weight in base.pairs()]
        elif base.op == "exp":
            exponents.append((base.args[0], q))
        else:
            powers[base] = powers.get(base, _NOUGHT) + q
    for base, q in powers.items():
        if base.op == "num" and abs(q) * base.value.height_bits() <= MAX_BITS:
            scale *= base.value ** q.floor()
            powers[base] = q - q.floor()
    if exponents and (exponent := total(exponents)) is not ZERO:
        powers[make("exp", (exponent,))] = _UNIT
    powers = {base: q for base, q in powers.items() if q}
    if any(q.q == 1 and (base.op == "mul" or _is_scaled(base)) for base, q in powers.items()):
        return product([(number(scale), 1), *powers.items()])
    if not powers:
        return number(scale)
    return _sorted("mul", powers) if scale == 1 else total([(_sorted("mul", powers), scale)])


@remembered
def _plus(a: Term, b: Term, weight: int) -> Term:
    return total([(a, 1), (b, weight)])


@remembered
def _times(a: Term, b: Term, power: int) -> Term:
    return product([(a, 1), (b, power)])


def roots_distribute(term: Term) -> bool:
    """Whether a product is at least 0 only if the base of each factor is."""
    signed = [q for base, q in term.pairs() if base.op not in ("num", "pi", "exp")]
    return not signed or (len(signed) == 1 and not is_even(signed[0]))


def is_positive(term: Term) -> bool:
    """Whether its form alone makes a term positive. An enclosure of exp(x) would reach 0."""
    if term.op in ("add", "num"):
        parts = all(q > 0 and is_positive(arg) for arg, q in term.pairs())
        return parts and term is not ZERO and bool(term.value >= 0)
    if term.op == "mul":
        return all(map(is_positive, term.args))
    return term.function.is_positive if term.function else term is PI


def is_whole(u: Term, integers: tuple[str, ...]) -> bool:
    """Whether a term is plainly an integer."""
    if u.op in ("num", "add", "mul"):
        weights = all(q.q == 1 and (q > 0 or u.op == "add") for q in u.weights)
        return weights and u.value.q == 1 and all(is_whole(arg, integers) for arg in u.args)
    return u.op == "floor" or u.label in integers


def _number_text(q: fmpq) -> str:
    return exact_text(q) if q.height_bits() > 13 else str(q)


def _show(term: Term) -> str:
    """A term as text. One that nobody could read is only described."""
    if term.size > MAX_SHOWN:
        return f"[a formula of {len(term.nodes)} parts]"
    if term.is_operator:
        return repr(term)
    if term.op in ("add", "mul", "num"):
        summands = sorted(term.summands(), key=lambda pair: bool(pair[1] < 0))
        text = "".join(f" {'-' if q < 0 else '+'} {_monomial_text(t, abs(q))}" for t, q in summands)
        return "0" if not text else text[3:] if text[1] == "+" else "-" + text[3:]
    if term.op == "pow":
        return f"{_tight(term.args[0])}^{_tight(term.args[1])}"
    if not term.args:
        return term.label or term.op
    if term.op == "exp" and term.args[0] is ONE:
        return "e"
    inner = ", ".join(map(_show, term.args))
    if term.op == "psi":
        order = int(term.value)
        return f"{_PSI[order]}({inner})" if order in _PSI else f"polygamma({order}, {inner})"
    return f"{term.op}({inner})"


def _tight(term: Term) -> str:
    text = _show(term)
    is_loose = term.op in ("add", "mul", "pow") or (term.op == "num" and not text.isdigit())
    return f"({text})" if is_loose else text


def _power_text(base: Term, q: fmpq) -> str:
    if q == 1 and base.op == "pow":
        return _show(base)
    if q == fmpq(1, 2):
        return f"sqrt({_show(base)})"
    return _tight(base) + ("" if q == 1 else f"^{q}" if q.q == 1 else f"^({q})")


def _monomial_text(term: Term, scale: fmpq) -> str:
    top, _, bottom = _number_text(scale).partition("/")
    above = [top] * (top != "1") + [_power_text(base, q) for base, q in term.factors() if q > 0]
    below = [bottom] * bool(bottom) + [_power_text(base, -q) for base, q in term.factors() if q < 0]
    text = "*".join(above) or "1"
    if len(below) > 1:
        return f"{text}/({'*'.join(below)})"
    return f"{text}/{below[0]}" if below else text

"""Sums, integrals and the other operators that bind a variable.

To every other part of the checker, an operator is an unknown function of its free variables, which
are its `args`. It is defined where its ends are, its body is throughout its range, and it
converges. For an infimum or a supremum, that means a range that is not empty and a finite value.
A limit is always at infinity, and its body need only be defined from some point on.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from math import inf
from weakref import WeakValueDictionary

from flint import fmpq

from ..budget import StuckError, remembered, tick
from .functions import Limit, rebuild, substitute
from .terms import Term, UndefinedError, is_whole, product, total, variable

# How many ends each has.
OPERATORS = {"sum": 2, "prod": 2, "integral": 2, "inf": 2, "sup": 2, "limit": 1, "converges": 0}
OPERATORS["near"] = 1
_FEW = 12
_interned: WeakValueDictionary[object, Operator] = WeakValueDictionary()


class Operator(Term):
    """`body` has the variable `bound`, which runs between the `ends`. Make one with `bind`."""

    is_operator = True

    def __init__(self, op: str, bound: str, body: Term, ends: tuple[Limit, ...]) -> None:
        inner = [body, *(end for end in ends if isinstance(end, Term))]
        free = (body.names - {bound}).union(*(end.names for end in inner[1:]))
        super().__init__(op, tuple(map(variable, sorted(free))), (), fmpq(0), "")
        self.bound, self.body, self.ends = bound, body, ends
        self.size = 1 + len(free) + sum(term.size for term in inner)
        codes = [end.rank[2:] if isinstance(end, Term) else end for end in (body, *ends)]
        self.rank = (self.size, "", hash((zlib.crc32(op.encode()), *codes)), 0)

    @remembered
    def at(self, x: Term) -> Term:
        """The body, at one value of the bound variable."""
        return substitute(self.body, {self.bound: x})

    def moved(self, args: Sequence[Term]) -> Term:
        values = {old.label: new for old, new in zip(self.args, args, strict=True)}
        name = _unused(name for arg in args for name in arg.names)
        try:
            body = substitute(self.body, values | {self.bound: variable(name)})
            ends = [substitute(x, values) if isinstance(x, Term) else x for x in self.ends]
        except UndefinedError:  # over an empty range, the operator has a value all the same
            raise StuckError from None
        ends = [x.fold(_without_idle_floor) if isinstance(x, Term) else x for x in ends]
        return written_out(bind(self.op, name, body, *ends))

    def __repr__(self) -> str:
        if not self.ends and "[" not in self.op:
            return f"{self.op}({self.body})"
        taken = self.names | {f"{name}'" for name in self.names}
        letters = "kjl" if self.op in ("sum", "prod") else "xtu"
        name = next(x for i in count() for c in letters if (x := c + "'" * i) not in taken)
        body, ends = self.at(variable(name)), ", ".join(map(str, self.ends))
        if "[" in self.op:  # a mean under a law
            return f"E[{body}; {name} ~ {self.op[2:-1]}({ends})]"
        return f"{self.op}({body}, {name}, {ends})"


def _unused(names: Iterable[str]) -> str:
    taken = set(names)
    return next(name for i in count() if (name := f"@{i}") not in taken)


def bind(op: str, name: str, body: Term, *ends: Limit) -> Operator:
    """The operator over `name`. Two that differ only in that name are one object."""
    bound = _unused(body.names - {name})
    if bound != name:
        body = substitute(body, {name: variable(bound)})
    tick(5)
    if (found := _interned.get(key := (op, bound, body, ends))) is None:
        found = _interned[key] = Operator(op, bound, body, ends)
    return found


def _without_idle_floor(node: Term, args: list[Term]) -> Term:
    is_idle = node.op == "floor" and is_whole(args[0], ())
    return args[0] if is_idle else rebuild(node, args)


def written_out(operator: Operator, integers: tuple[str, ...] = ()) -> Term:
    """A sum or a product of a few terms as those terms. Any other operator stays."""
    low, high = operator.ends if operator.op in ("sum", "prod") else (inf, inf)
    if not (isinstance(low, Term) and isinstance(high, Term) and is_whole(low, integers)):
        return operator
    with suppress(StuckError):  # a term may be undefined
        if (gap := high - low).op == "num" and gap.value < _FEW:
            terms = [(operator.at(low + i), 1) for i in range(int(gap.value.floor()) + 1)]
            return total(terms) if operator.op == "sum" else product(terms)
    return operator


def converges(operator: Operator) -> Operator:
    """1 where an operator converges and -1 where it does not, if its ends and body are defined."""
    return bind("converges", "", operator)


def near(g: Term, name: str) -> Term:
    """The least sign that g keeps taking as a variable grows, if g is defined in the end."""
    return bind("near", name, g, inf) if name in g.names else g


def operators(*terms: Term) -> list[Operator]:
    """The operators of some terms, but for those inside another."""
    found = (node for term in terms for node in term.nodes if isinstance(node, Operator))
    return list(dict.fromkeys(found))

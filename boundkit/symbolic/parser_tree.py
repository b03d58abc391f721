"""A statement as it was typed. Nothing is simplified, so a fault such as x/x at 0 stays visible."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt, ne
from typing import TypeVar

T = TypeVar("T")

MAX_LENGTH = 10_000
MAX_DEPTH = 100

CONSTANTS = ("e", "pi")
COMPARISONS = {"<=": le, "<": lt, ">=": ge, ">": gt, "==": eq, "!=": ne}
# Operators whose label is a bound variable, and their number of ends. The body comes first.
BINDERS = {"sum": 2, "prod": 2, "integral": 2, "inf": 2, "sup": 2, "limit": 1}
AVERAGES = ("E", "P")

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LEVELS = {"+": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}


@dataclass(frozen=True)
class Node:
    """`op` is "number" or "name" (see `label`), one of + neg * / ^, or the name of a function.

    Or it is one of `BINDERS`, whose end may be "infinity"; "diff", by the variable `label`; "E";
    "P", of operands with the comparisons in `label` between them; "call", of the user's function
    `label`, with a prime for each derivative; or "law", whose operands may each be a "keyword".
    """

    op: str
    args: tuple[Node, ...] = ()
    label: str = ""

    def walk(self) -> Iterator[Node]:
        """Every node, operands first."""
        for arg in self.args:
            yield from arg.walk()
        yield self

    def names(self) -> list[str]:
        """The free names, in order of appearance."""
        inner = [arg.names() for arg in self.args]
        if self.op in BINDERS:
            inner[0] = [name for name in inner[0] if name != self.label]
        own = [self.label] * (self.op in ("name", "diff"))
        return list(dict.fromkeys(name for names in (*inner, own) for name in names))

    def _event(self) -> Chain:
        return Chain(self.args, tuple(self.label.split()))

    def fold(self, leaf: Callable[[Node], T], combine: Callable[[Node, list[T]], T]) -> T:
        """A value for each leaf, and then for each other node from those of its operands."""
        if not self.args:
            return leaf(self)
        return combine(self, [arg.fold(leaf, combine) for arg in self.args])

    def text(self, level: int = _SUM) -> str:
        """Text that parses back to the same formula."""
        op, args = self.op, self.args
        if not args and op != "law":
            return self.label
        if op == "+":
            body = _joined([arg.text(_SUM if arg.op == "neg" else _PRODUCT) for arg in args])
        elif op == "neg":
            body = "-" + args[0].text(_PRODUCT)
        elif op in ("*", "/"):
            body = args[0].text(_PRODUCT) + op + args[1].text(_POWER)
        elif op == "^":
            body = f"{args[0].text(_ATOM)}^{args[1].text(_ATOM)}"
        elif op in AVERAGES:
            body = f"{op}[{self._event().text()}]"
        elif op == "keyword":
            body = f"{self.label}={args[0].text()}"
        else:
            parts = [arg.text() for arg in args]
            parts[1:1] = [self.label] * (op in BINDERS or op == "diff")
            body = f"{self.label if op in ('call', 'law') else op}({', '.join(parts)})"
        return f"({body})" if _LEVELS.get(op, _ATOM) < level else body

    def latex(self) -> str:
        """LaTeX for math mode."""
        return Chain((self,), ()).latex()


def _joined(terms: list[str]) -> str:
    return terms[0] + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in terms[1:])


@dataclass(frozen=True)
class Chain:
    """Formulas joined by comparisons, such as 0 < x <= 1.

    A declaration is X ~ law, or f(x) == formula as the first condition of that form on f.
    """

    sides: tuple[Node, ...]
    relations: tuple[str, ...]
    is_declaration: bool = False

    def links(self) -> Iterator[tuple[Node, str, Node]]:
        """Each comparison, with its two sides."""
        return zip(self.sides, self.relations, self.sides[1:], strict=False)

    def names(self) -> list[str]:
        """The variables, in order of appearance."""
        found = (name for side in self.sides[self.is_declaration :] for name in side.names())
        own = [arg.label for arg in self.sides[0].args if self.is_declaration]
        return [name for name in dict.fromkeys(found) if name not in (*CONSTANTS, *own)]

    def text(self) -> str:
        """Text that parses back to the same chain."""
        return self.sides[0].text() + "".join(f" {op} {b.text()}" for _, op, b in self.links())

    def latex(self, names: Mapping[str, str] | None = None) -> str:
        """LaTeX for math mode. `names` has the TeX of some variables."""
        from .tex.writing import Typesetter

        return Typesetter(names or {}).chain(self.sides, self.relations)


def may_share_bounds(first: Chain, second: Chain) -> bool:
    """Whether two conditions read like 0 < x, y < 1, which usually bounds both on both sides."""
    meeting = (first.sides[-1], second.sides[0])
    if any(node.op != "name" or node.label in CONSTANTS for node in meeting):
        return False
    same_way = first.relations[-1][0] == second.relations[0][0]
    return same_way and len(first.sides) == 2 and len(first.names()) == 1


@dataclass(frozen=True, repr=False)
class Statement:
    """A claim about every point at which all the conditions are defined and true."""

    claim: Chain
    conditions: tuple[Chain, ...] = ()
    integers: tuple[str, ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables, in order of appearance."""
        chains = (self.claim, *self.conditions)
        found = dict.fromkeys(name for chain in chains for name in chain.names())
        return tuple(name for name in found if name not in self.laws)

    @property
    def functions(self) -> dict[str, Chain]:
        """The definition of each of the user's functions."""
        found = (chain for chain in self.conditions if chain.is_declaration)
        return {chain.sides[0].label: chain for chain in found if chain.relations == ("==",)}

    @property
    def laws(self) -> dict[str, Node]:
        """The law of each random variable. They are independent."""
        return {c.sides[0].label: c.sides[1] for c in self.conditions if c.relations == ("~",)}

    def _kinds(self) -> list[tuple[str, list[str]]]:
        reals = [name for name in self.variables if name not in self.integers]
        kinds = [("real", reals), ("integer", list(self.integers))]
        return [(kind, names) for kind, names in kinds if names]

    @property
    def _needs_and(self) -> bool:
        return any(map(may_share_bounds, self.conditions, self.conditions[1:]))

    def domain_text(self) -> str:
        """The variables and the conditions; empty if there are none."""
        kinds = " and ".join(f"{kind} {', '.join(names)}" for kind, names in self._kinds())
        conditions = (" and " if self._needs_and else ", ").join(map(Chain.text, self.conditions))
        return " with ".join(filter(None, [kinds, conditions]))

    def domain_latex(self) -> str:
        """The variables and the conditions, for math mode."""
        from .tex.writing import domain

        return domain(self._kinds(), [*map(Chain.latex, self.conditions)], spelled=self._needs_and)

    def text(self) -> str:
        """The claim and its domain."""
        return " for all ".join(filter(None, [self.claim.text(), self.domain_text()]))

    def latex(self) -> str:
        """The claim and its domain, for math mode. It needs amsmath."""
        parts = filter(None, [self.claim.latex(), self.domain_latex()])
        return r" \quad \text{for all } ".join(parts)

    def __repr__(self) -> str:
        return self.text()

"""The parts of a theorem that are given in the prover's notation, as SymPy expressions."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from ..errors import InputError, quoted
from ..symbolic import symbols
from ..symbolic.parser import listed, parse_statement
from ..symbolic.parser_tree import Node, Statement
from ..symbolic.sharing import defined_name
from ..symbolic.typed import typed


class Names(dict[str, sympy.Symbol]):
    """The symbol for each name: one that is in use, a shared one, or else a new one."""

    def __init__(
        self, parts: Sequence[Any], integers: Sequence[str] = (), given: Sequence[Any] = ()
    ) -> None:
        used = symbols.symbols_of(part for part in parts if isinstance(part, sympy.Basic))
        shared = (symbols.n, symbols.delta, symbols.radius, *given)
        super().__init__({x.name: x for x in shared} | used)
        self.integers = integers

    def __missing__(self, name: str) -> sympy.Symbol:
        whole = {"integer": True} if name in self.integers else {}
        return symbols.Quantity(name, Node("name", label=name).latex(), "", **whole)

    def formula(self, part: Any, texts: Sequence[str]) -> Any:
        """Text as an expression, under these conditions. Anything else is left as it is."""
        if not isinstance(part, str):
            return part
        found = _lone(part, texts)
        return typed.of(found.claim.sides[0], found.conditions, self)


def read(theorem: Any, integer: Sequence[str]) -> dict[str, Any]:
    """The fields of a theorem. A text `name == formula` among the conditions defines that name."""
    bound, subject, where = theorem.bound, theorem.subject, theorem.where
    shorts = dict(where) if isinstance(where, Mapping) else {}
    given = [*listed(theorem.assumes), *([] if isinstance(where, Mapping) else listed(where))]
    texts = [x for x in given if isinstance(x, str)]
    assumes = [x for x in given if not isinstance(x, str)]
    parts = [bound, subject, *texts, *shorts, *shorts.values()]
    if others := [x for x in parts if not isinstance(x, str | sympy.Basic)]:
        raise InputError(f"{theorem.name}: {others[0]!r} is not text or a SymPy expression")
    if not all(isinstance(x, sympy.Symbol) for x in theorem.symbols):
        raise InputError(f"{theorem.name}: symbols must be a list of SymPy symbols")
    if not any(isinstance(x, str) for x in parts):
        return {"assumes": assumes, "where": shorts}
    domain = parse_statement("0 == 0", texts)
    written = [bound, *assumes, *shorts, *shorts.values()]
    names = Names(written, [*integer, *domain.integers], theorem.symbols)
    if theorem.form == "tail" and "radius" not in str([bound, given, shorts]):
        names["rho"] = symbols.radius  # as LaTeX prints it
    where = {names.formula(k, ()): names.formula(x, texts) for k, x in shorts.items()}
    if not all(short.is_Symbol for short in where):
        raise InputError(f"{theorem.name}: each key of where must be a name")
    conditions = domain.conditions
    for chain in (each for each in conditions if not each.is_declaration):
        sides = [typed.of(side, conditions, names) for side in chain.sides]
        if defined_name(chain) and sides[0] not in where:
            where[sides[0]] = sides[1]
        else:
            links = zip(sides, sides[1:], chain.relations, strict=False)
            assumes += [sympy.Rel(*link, evaluate=False) for link in links]
    if isinstance(subject, str):
        try:
            subject = names.formula(subject, texts)
        except InputError:  # A random subject stands outside E and P, so read it without the laws.
            plain = [c.text() for c in conditions if c.is_declaration and "~" not in c.relations]
            subject = typed.of(_lone(subject, plain).claim.sides[0], conditions, names)
    bound = names.formula(bound, texts)
    return {"bound": bound, "subject": subject, "assumes": assumes, "where": _in_order(where)}


def _in_order(where: Mapping[Any, Any]) -> dict[Any, Any]:
    """The abbreviations as they were written, but each after those that it uses."""
    done, left = {}, dict(where)
    while left:
        short = next((k for k, x in left.items() if x.free_symbols.isdisjoint(left)), None)
        if short is None:
            raise InputError(f"one of {', '.join(map(str, left))} is defined by itself")
        done[short] = left.pop(short)
    return done


def _lone(text: str, where: Sequence[str]) -> Statement:
    found = parse_statement(re.sub(r"(\$*|\\[)\]])\s*$", r" = 0\1", text, count=1), where)
    if len(found.claim.sides) > 2:
        raise InputError(f"expected a formula with no comparison, not {quoted(text)}")
    return found

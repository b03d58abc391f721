"""Reads inequalities as people type them. Nothing is executed, and decimals stay exact."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NoReturn

from ..errors import InputError, quoted
from ..numerics.inputs import MAX_LENGTH as MAX_NUMBER_LENGTH
from .functions import FUNCTIONS
from .parser_tree import (
    AVERAGES,
    BINDERS,
    COMPARISONS,
    CONSTANTS,
    MAX_DEPTH,
    MAX_LENGTH,
    Chain,
    Node,
    Statement,
    may_share_bounds,
)
from .scopes import check_scopes
from .sharing import bearing_on

MAX_CONDITIONS = 100
MAX_EXPONENT = 10_000
MAX_VARIABLES = 20

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_INVISIBLE = set("\u115f\u1160\u3164\uffa0")  # letters that would make two names look alike
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE](?P<exponent>[+-]?[0-9]+))?)"
    rf"|(?P<name>(?![0-9])[^\W{_SUPERSCRIPTS}]+)|(?P<raised>[{_SUPERSCRIPTS}]+)"
    r"|(?P<sign>\*\*|[<>=!]=|\S)"
)
_SPELLINGS = {
    **{"**": "^", "−": "-", "×": "*", "·": "*", "⋅": "*", "π": "pi"},
    **{"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "=": "=="},
}
_ALIASES = {alias: name for name, f in FUNCTIONS.items() for alias in f.spellings}
_INFINITIES = ("inf", "oo", "infinity")
_CLOSERS = {"(": ")", "[": "]", "|": "|"}
_HEAD = re.compile(r"(?:^|,|\band\b)\s*(\w+)\s*\(\s*[^\W\d]\w*(?:\s*,\s*[^\W\d]\w*)*\s*\)\s*=")
_LATEX = re.compile(r"\$|\\[(\[]")
_COUNTS = {1: "one argument", 2: "two arguments"}
_RANGE = ", a variable and two ends"
_BUILT_IN = {*FUNCTIONS, *_ALIASES, *BINDERS, "diff", *CONSTANTS}


class _Parser:
    """Recursive descent, with one method for each level of precedence."""

    def __init__(self, text: str, defined: Collection[str] = ()) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"a formula is longer than the limit of {MAX_LENGTH} characters")
        self.text, self.tokens = text, list(_TOKEN.finditer(text))
        self.defined = defined  # the user's functions
        self.place = self.depth = 0

    @property
    def next(self) -> str:
        word = self.tokens[self.place][0] if self.place < len(self.tokens) else ""
        return _SPELLINGS.get(word, word)

    @property
    def kind(self) -> str | None:
        return self.tokens[self.place].lastgroup if self.next else None

    def take(self, *words: str) -> str:
        """Consume the next token if it is one of `words`."""
        word = self.next if self.next in words else ""
        self.place += bool(word)
        return word

    def fail(self, problem: str) -> NoReturn:
        at = self.tokens[self.place].start() if self.next else len(self.text)
        shown = f"{self.text[max(0, at - 30) : at]}▸{self.text[at : at + 20]}"
        problem += " (put LaTeX between $ signs)" * ("\\" in self.text)
        raise InputError(f"{problem} at character {at + 1}: {quoted(shown, 80)}")

    def expected(self, what: str) -> NoReturn:
        if self.kind in ("number", "name") or self.next == "(":
            self.fail("expected an operator (write a product with *)")
        self.fail(f"expected {what}")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"the formula is nested past the limit of {MAX_DEPTH} levels")

    def chains(self, several: bool) -> list[Chain]:
        found = [self.chain(several)]
        while several and (separator := self.take(",", "and")):
            start = self.place
            found.append(self.chain(several))
            if separator == "," and may_share_bounds(*found[-2:]):
                self.place = start - 1
                self.fail(
                    "this comma is ambiguous: give each variable its own bounds, or use 'and'"
                )
        if self.next:
            self.expected("an operator or the end")
        return found

    def chain(self, is_condition: bool = False) -> Chain:
        sides, relations = [self.sum()], []
        if is_condition and sides[0].op == "name" and self.take("~", "∼"):
            return Chain((sides[0], self.law()), ("~",), is_declaration=True)
        while relation := self.take(*COMPARISONS):
            relations.append(relation)
            sides.append(self.sum())
        if not relations:
            self.expected("a comparison such as <=")
        return Chain(tuple(sides), tuple(relations))

    def sum(self) -> Node:
        terms: list[Node] = []
        while (sign := self.take("+", "-")) or not terms:
            terms.append(Node("neg", (self.product(),)) if sign == "-" else self.product())
        return terms[0] if len(terms) == 1 else Node("+", tuple(terms))

    def product(self) -> Node:
        depth, left = self.depth, self.power()
        while op := self.take("*", "/"):
            self.descend()
            left = Node(op, (left, self.power()))
        self.depth = depth
        return left

    def power(self) -> Node:
        self.descend()
        if sign := self.take("+", "-"):
            node = Node("neg", (self.power(),)) if sign == "-" else self.power()
        else:
            node = self.atom()
            if self.take("!"):
                node = Node("factorial", (node,))
            if self.kind == "raised" and len(self.next) < 10:
                digits = "".join(str(_SUPERSCRIPTS.index(c)) for c in self.take(self.next))
                node = Node("^", (node, Node("number", label=digits)))
            elif self.take("^"):
                node = Node("^", (node, self.power()))
        self.depth -= 1
        return node

    def atom(self) -> Node:
        if self.kind == "number":
            if len(self.next) > MAX_NUMBER_LENGTH:
                self.fail(f"a number is longer than the limit of {MAX_NUMBER_LENGTH} characters")
            if abs(int(self.tokens[self.place]["exponent"] or 0)) > MAX_EXPONENT:
                self.fail(f"a number has an exponent past the limit of ±{MAX_EXPONENT}")
            return Node("number", label=self.take(self.next))
        if self.kind == "name" and self.next.isidentifier() and _INVISIBLE.isdisjoint(self.next):
            name = self.take(self.next)
            if name in self.defined and self.next in ("(", "'"):
                while self.take("'"):
                    name += "'"
                return Node("call", self.operands(self.sum), name)
            if name in AVERAGES and (opener := self.take("[", "(")):
                inner = self.chain() if name == "P" else Chain((self.sum(),), ())
                self.close(_CLOSERS[opener])
                return Node(name, inner.sides, " ".join(inner.relations))
            return self.call(name) if self.next == "(" else Node("name", label=name)
        if not (opener := self.take(*_CLOSERS)):
            self.fail("expected a number, a name or a bracket")
        node = self.sum()
        self.close(_CLOSERS[opener])
        return Node("abs", (node,)) if opener == "|" else node

    def call(self, name: str) -> Node:
        name, start = _ALIASES.get(name, name), self.place - 1
        if name not in (*FUNCTIONS, *BINDERS, "diff"):
            self.place = start
            self.fail(f"{quoted(name, 20)} is not a known function (write a product with *)")
        args = self.operands(self.sum)
        if function := FUNCTIONS.get(name):
            if len(args) > 1 if function.variadic else len(args) == function.arity:
                return Node(name, args)
            wanted = "several arguments" if function.variadic else _COUNTS[function.arity]
        else:
            count = BINDERS.get(name, 0)
            if len(args) == 2 + count and args[1].op == "name":
                return Node(name, (args[0], *map(_end, args[2:])), args[1].label)
            wanted = "a formula" + (" and a variable", ", a variable and a point", _RANGE)[count]
        self.place = start
        self.fail(f"{name} takes {wanted}")

    def operands(self, read: Callable[[], Node]) -> tuple[Node, ...]:
        self.close("(")
        args = [read()]
        while self.take(","):
            args.append(read())
        self.close(")")
        return tuple(args)

    def law(self) -> Node:
        def parameter() -> Node:
            node = self.sum()
            is_keyword = node.op == "name" and self.take("==")
            return Node("keyword", (self.sum(),), node.label) if is_keyword else node

        while self.take("scipy", "stats"):
            self.close(".")
        if self.next == "mix":
            self.fail("write a mean under a mixture as the weighted sum of its parts' means")
        if self.kind != "name":
            self.fail("expected a law, such as norm(0, 1)")
        name = self.take(self.next)
        if [token[0] for token in self.tokens[self.place : self.place + 2]] == ["(", ")"]:
            self.place += 2
        return Node("law", self.operands(parameter) if self.next == "(" else (), name)

    def close(self, closer: str) -> None:
        if not self.take(closer):
            self.expected(f"'{closer}'")


def _end(node: Node) -> Node:
    """An end of a range, which may be infinite."""
    if node.op == "neg":
        inner = _end(node.args[0])
        return inner.args[0] if inner.text() == "-inf" else Node("neg", (inner,))
    return Node("infinity", label="inf") if node.text() in _INFINITIES else node


def _declaring(chains: list[Chain]) -> list[Chain]:
    """Mark the first condition f(x, y) == formula on each function as its definition."""
    found, seen = [], set()
    for chain in chains:
        head, body = chain.sides[0], chain.sides[-1]
        own = {arg.label for arg in head.args if arg.op == "name"} - set(CONSTANTS)
        is_head = head.op == "call" and len(own) == len(head.args) and "'" not in head.label
        if is_head and chain.relations == ("==",) and head != body:
            calls = {node.label.rstrip("'") for node in body.walk() if node.op == "call"}
            if head.label not in seen:
                seen.add(head.label)
                chain = replace(chain, is_declaration=True)
            elif own & set(body.names()) and head.label not in calls:
                raise InputError(
                    f"{head.label} is defined twice. If one of the two is an equation, "
                    f"put {head.label}(...) on its right side"
                )
        found.append(chain)
    return found


def _finite(chain: Chain) -> list[Chain]:
    """A condition without its infinite ends, as in 0 < x < inf. Nothing of it may be left.

    A formula is finite only where it is defined, so log(x) < inf becomes log(x) == log(x).
    """
    if chain.is_declaration:
        return [chain]
    sides, relations = list(chain.sides), list(chain.relations)
    for end, above in ((0, ">"), (-1, "<")):
        if relations and relations[end][0] in "<>":
            sign = "" if relations[end][0] == above else "-"
            if sides[end].text() in [sign + word for word in _INFINITIES]:
                del sides[end], relations[end]
    if relations:
        return [Chain(tuple(sides), tuple(relations))]
    [side] = sides
    return [Chain((side, side), ("==",))] if side.args or side.label in _INFINITIES else []


@cache
def parse_formula(text: str) -> Node:
    """A formula of the table of functions."""
    return _Parser(f"{text} == 0").chains(several=False)[0].sides[0]


def split_lines(condition: Any) -> list[Any]:
    """One condition to a line, or `x > 0` above `-y < 0` would read as `x > 0 - y < 0`."""
    if not isinstance(condition, str) or "\n" not in condition:
        return [condition]
    if re.search(r"\$[^$]*\n", re.sub(r"\$[^$\n]+\$", "", condition)):  # within one formula
        return [condition]
    return [line.strip().removesuffix(",") for line in condition.splitlines() if line.strip()]


def listed(things: Any) -> list[Any]:
    if isinstance(things, Iterable) and not isinstance(things, str):
        return list(things)
    return [] if things is None else [things]


def _defined(sources: list[Any]) -> set[str]:
    texts = [source[:MAX_LENGTH] for source in sources[1:] if isinstance(source, str)]
    return {name for text in texts for name in _HEAD.findall(text)} - _BUILT_IN


def parse_statement(
    claim: Any, where: Any = (), integer: Any = (), *, shared: bool = False
) -> Statement:
    """Read a claim, its conditions and the names of its integer variables.

    Each of `claim` and `where` is text, LaTeX between $ signs, or a SymPy relation, whose symbols
    bring their assumptions. Of conditions and integers that are `shared` with other claims, only
    those that bear on this one are kept.

    >>> parse_statement("2**k ≥ k²", ["k >= 4"], ["k"])
    2^k >= k^2 for all integer k with k >= 4
    """
    if hasattr(claim, "as_text"):  # a Theorem, or a comparison with one
        claim, where, integer = claim.as_text(where, integer)
    sources = [claim, *(line for given in listed(where) for line in split_lines(given))]
    integers = [name.strip() for names in listed(integer) for name in str(names).split(",")]
    if any(isinstance(source, str) and _LATEX.search(source) for source in sources):
        from .tex.statements import as_text

        sources, whole = as_text(sources, _defined(sources), _LATEX)
        integers += whole
    defined = _defined(sources)
    chains: list[Chain] = []
    for source in sources:
        if isinstance(source, str):
            chains += _Parser(source, defined).chains(several=bool(chains))
        else:
            from .parser_sympy import read_relations

            chains += read_relations(source, several=bool(chains))
        if len(chains) > MAX_CONDITIONS + 1:
            raise InputError(f"there are more conditions than the limit of {MAX_CONDITIONS}")
    if symbolic := [source for source in sources if not isinstance(source, str | bool)]:
        from .parser_sympy import read_assumptions

        assumed, whole = read_assumptions(symbolic)
        chains += [chain for chain in assumed if chain not in chains[1:]]
        integers += whole
    conditions = tuple(finite for chain in _declaring(chains[1:]) for finite in _finite(chain))
    if shared:
        conditions = bearing_on(chains[:1], conditions, integers)
        integers = [x for x in integers if x in Statement(chains[0], conditions).variables]
    statement = Statement(chains[0], conditions)
    variables = statement.variables
    nodes = [
        node for chain in (chains[0], *conditions) for side in chain.sides for node in side.walk()
    ]
    if missing := {n.label.rstrip("'") for n in nodes if n.op == "call"} - set(statement.functions):
        raise InputError(f"{min(missing)} has no definition such as {min(missing)}(x) == x^2")
    check_scopes(statement)
    indices = {node.label for node in nodes if node.op in ("sum", "prod")} - set(variables)
    integers = [name for name in integers if name not in indices]
    if any(node.label in _INFINITIES and node.op != "infinity" for node in nodes):
        raise InputError("infinity may only end a range or a condition, as in 0 < x < inf")
    if len(variables) > MAX_VARIABLES:
        raise InputError(f"there are more variables than the limit of {MAX_VARIABLES}")
    for name in integers:
        if name not in variables:
            why = "is a constant" if name in CONSTANTS else "does not occur in the statement"
            raise InputError(f"the integer variable {quoted(name)} {why}")
    return replace(statement, integers=tuple(dict.fromkeys(integers)))

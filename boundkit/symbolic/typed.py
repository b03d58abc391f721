"""A formula in the prover's notation, as a SymPy expression that SymPy cannot look into."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy

from ..errors import InputError
from .functions import FUNCTIONS
from .parser import parse_formula
from .parser_sympy import SympyReader
from .parser_tree import Chain, Node, Statement
from .sharing import bearing_on
from .swapping import swapped
from .symbols import hold
from .systems import has_operators
from .tex.writing import Typesetter

OPERATORS = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Derivative, sympy.Limit)
_IN_SYMPY = {"+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow}
_IN_SYMPY |= {"neg": lambda x: -x, "/": lambda x, y: x / y}
_ONE = Node("number", label="1")


class _Tree(sympy.Atom):  # type: ignore[misc]
    """Holds a statement, whose claim is one formula and whose conditions are declarations."""

    statement: Statement
    text: str  # kept, because every look-up of a compiled formula compares it

    def __new__(cls, statement: Statement) -> Any:
        tree = super().__new__(cls)
        tree.statement, tree.text = statement, statement.text()
        return tree

    def __getnewargs__(self) -> tuple[Statement]:
        return (self.statement,)

    def _hashable_content(self) -> tuple[str]:
        return (self.text,)

    def _sympystr(self, printer: Any) -> str:
        return self.text


class typed(sympy.Expr):  # type: ignore[misc]
    """Its operands are the tree, and what stands for each of the tree's variables."""

    is_commutative = True

    @classmethod
    def of(cls, node: Node, conditions: Iterable[Chain], values: Mapping[str, Any]) -> sympy.Expr:
        """A formula, with the functions and laws that it needs among the conditions."""
        formula = Chain((node,), ())
        declared = [chain for chain in conditions if chain.is_declaration]
        found = Statement(formula, bearing_on([formula], declared))
        operands = [values[name] for name in found.variables]
        is_variable = node.op == "name" and node.label in found.variables
        return operands[0] if is_variable else cls(_Tree(found), *operands)

    @property
    def parts(self) -> tuple[Node, dict[str, sympy.Expr]]:
        """The formula, and what stands for each of its variables."""
        statement = self.args[0].statement
        return statement.claim.sides[0], dict(zip(statement.variables, self.args[1:], strict=True))

    def doit(self, **hints: Any) -> sympy.Expr:
        """The same in SymPy's own terms, unless it has an operator."""
        node, values = self.parts
        try:
            return _in_sympy(node, {name: x.doit(**hints) for name, x in values.items()})
        except KeyError:  # an operator, whose conventions SymPy does not share
            return self

    def _sympystr(self, printer: Any) -> str:
        text = statement_of(self).claim.text()
        return f"({text})" if printer._print_level > 1 else text

    def _latex(self, printer: Any) -> str:
        tex = latex_of(statement_of(self).claim, [self])
        return rf"\left({tex}\right)" if printer._print_level > 1 else tex


def _in_sympy(node: Node, values: Mapping[str, Any]) -> sympy.Expr:
    if not node.args:
        known = {"e": sympy.E, "pi": sympy.pi, **values}
        return sympy.Rational(node.label) if node.op == "number" else known[node.label]
    args = [_in_sympy(arg, values) for arg in node.args]
    if node.op in _IN_SYMPY:
        return _IN_SYMPY[node.op](*args)
    function = FUNCTIONS[node.op]
    if function.definition and not function.sympy:
        return _in_sympy(parse_formula(function.definition), dict(zip("xy", args, strict=False)))
    return vars(sympy)[function.sympy or node.op](*args)


class TypedReader(SympyReader):
    """Also collects the declarations that typed formulas bring."""

    def __init__(self) -> None:
        super().__init__()
        self.declarations: dict[str, Chain] = {}

    def read(self, expr: Any, depth: int = 0) -> Node:
        if isinstance(expr, hold) and expr.decimal:
            return parse_formula(expr.decimal)
        if not isinstance(expr, typed):
            return super().read(expr, depth)
        statement = expr.args[0].statement
        nodes = {name: self.read(x, depth + 1) for name, x in expr.parts[1].items()}
        for chain in (swapped(each, nodes) for each in statement.conditions):
            if self.declarations.setdefault(name := chain.sides[0].label, chain) != chain:
                raise InputError(f"{name} is defined in two ways; rename one of them")
        return swapped(statement.claim, nodes).sides[0]


def has_operators_in(expr: sympy.Basic) -> bool:
    """Whether it has a sum, an integral or the like, as text or as SymPy's."""
    return expr.has(*OPERATORS) or any(has_operators(x.parts[0]) for x in expr.atoms(typed))


def statement_of(first: Any, *others: Any) -> Statement:
    """An expression or a relation as a claim, under other relations and what they all declare."""
    reader, chains = TypedReader(), []
    for part in (first, *(x for other in others for x in sympy.And.make_args(other))):
        if isinstance(part, sympy.Or):
            raise InputError(f"the prover cannot state the hypothesis {part}")
        sides, relations = (part.args, [part.rel_op]) if part.is_Relational else ([part], [])
        chains.append(Chain(tuple(map(reader.read, sides)), tuple(relations)))
    return Statement(chains[0], (*reader.declarations.values(), *chains[1:]))


def latex_of(chain: Chain, parts: Iterable[sympy.Basic]) -> str:
    """LaTeX in which the symbols of these expressions look as they do elsewhere."""
    names = {x.name: sympy.latex(x) for part in parts for x in part.free_symbols}
    sides = (side.fold(lambda leaf: leaf, _rebuilt) for side in chain.sides)
    return Typesetter(names, for_paper=True).chain(sides, chain.relations)


def _rebuilt(node: Node, args: list[Node]) -> Node:
    """Without the names that only programs use, and the ones that a substitution leaves behind."""
    match node.op, args:
        case "expm1", _:
            return Node("+", (Node("exp", tuple(args)), Node("neg", (_ONE,))))
        case "log1p", _:
            return Node("log", (Node("+", (_ONE, *args)),))
        case "*" | "/" | "^", [x, y] if y == _ONE or (x == _ONE and node.op != "/"):
            return y if node.op == "*" and x == _ONE else x
    return replace(node, args=tuple(args))

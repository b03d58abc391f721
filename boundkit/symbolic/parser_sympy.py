"""SymPy relations, read into the same tree as text. SymPy itself decides nothing."""

from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from ..errors import InputError, quoted
from .functions import FUNCTIONS
from .parser_tree import CONSTANTS, MAX_DEPTH, MAX_LENGTH, Chain, Node
from .symbols import SIGNS, assumes_only, hold, signs_of, symbols_of

_NAMES = {f.sympy or name: name for name, f in FUNCTIONS.items()}
_RANGED = {sympy.Sum: "sum", sympy.Product: "prod", sympy.Integral: "integral"}
_MAX_BITS = 6000
_ZERO, _ONE = Node("number", label="0"), Node("number", label="1")


def read_relations(source: Any, *, several: bool) -> list[Chain]:
    """The comparisons in a relation, or in a conjunction of them."""
    if several and (source is True or source is sympy.true):
        return []  # x > 0 for a positive symbol, whose assumption is read anyway
    if source is True or source is False or isinstance(source, sympy.logic.boolalg.BooleanAtom):
        raise InputError(
            f"the relation was evaluated to {source} before it arrived, and that is no proof; "
            "pass it as text, or build it with evaluate=False"
        )
    parts = source.args if isinstance(source, sympy.And) and several else [source]
    if not all(isinstance(part, sympy.core.relational.Relational) for part in parts):
        raise InputError(f"expected text or a SymPy relation, not {quoted(source)}")
    reader = SympyReader()
    return [Chain((reader.read(p.lhs), reader.read(p.rhs)), (p.rel_op,)) for p in parts]


def read_assumptions(sources: list[Any]) -> tuple[list[Chain], list[str]]:
    """The conditions that the symbols carry, and the names of the integers among them."""
    symbols = symbols_of(sources).values()
    conditions = []
    for symbol in symbols:
        if not assumes_only(symbol, ("integer", *SIGNS)):
            raise InputError(f"{symbol.name} may be assumed real, integer or of one sign, no more")
        name = Node("name", label=symbol.name)
        conditions += [Chain((name, _ZERO), (op,)) for op in signs_of(symbol)]
    return conditions, [symbol.name for symbol in symbols if symbol.is_integer]


def operation(expr: sympy.Basic) -> str | None:
    """What the typed tree calls the top of an expression, if it knows it."""
    if expr.is_Add or expr.is_Mul or expr.is_Pow:
        return "+" if expr.is_Add else "*" if expr.is_Mul else "^"
    name = _NAMES.get(type(expr).__name__)
    if name is None or isinstance(expr, sympy.core.function.AppliedUndef):
        return None
    return name if FUNCTIONS[name].variadic or len(expr.args) == FUNCTIONS[name].arity else None


def times(factors: list[Node]) -> Node:
    return reduce(lambda a, b: Node("*", (a, b)), factors) if factors else _ONE


def rational(x: Fraction) -> Node:
    if max(x.numerator.bit_length(), x.denominator.bit_length()) > _MAX_BITS:
        raise InputError(f"a number has more than the limit of {_MAX_BITS} bits; use text: 1e-5000")
    node = Node("number", label=str(abs(x.numerator)))
    if x.denominator != 1:
        node = Node("/", (node, Node("number", label=str(x.denominator))))
    return Node("neg", (node,)) if x < 0 else node


class SympyReader:
    """Reads an expression as it stands, and refuses what the prover does not know."""

    def __init__(self) -> None:
        self.count = 0

    def read(self, expr: Any, depth: int = 0) -> Node:
        self.count += 1
        if depth > MAX_DEPTH or self.count > MAX_LENGTH:
            raise InputError(f"a formula has over {MAX_DEPTH} levels or {MAX_LENGTH} parts")
        if expr.is_Symbol:
            if expr.name in CONSTANTS or not expr.name.isidentifier():
                raise InputError(f"a variable cannot be called {quoted(expr.name)}")
            return Node("name", label=expr.name)
        if expr in (sympy.E, sympy.pi):
            return Node("name", label="e" if expr == sympy.E else "pi")
        if expr.is_Rational:
            return rational(Fraction(expr.p, expr.q))
        if expr.is_Float:
            return rational(_decimal(expr))
        if expr.is_Mul:
            return self.product(expr, depth + len(expr.args))
        if isinstance(expr, (*_RANGED, sympy.Derivative, sympy.Limit)):
            return self.operator(expr, depth + 1)
        args = tuple(self.read(arg, depth + 1) for arg in expr.args)
        if isinstance(expr, hold | sympy.UnevaluatedExpr):
            return args[0]
        if expr.is_Add:
            return Node("+", tuple(sorted(args, key=lambda node: node.op == "neg")))
        if expr.is_Pow and expr.exp == sympy.S.Half:
            return Node("sqrt", args[:1])
        if op := operation(expr):
            return Node(op, args)
        name = type(expr).__name__
        raise InputError(f"the prover does not know {quoted(name)}, in {quoted(expr)}")

    def operator(self, expr: Any, depth: int) -> Node:
        """Ranges and variables are listed from the inside out."""
        node = self.read(expr.args[0], depth := depth + len(expr.args))
        if isinstance(expr, sympy.Limit):
            _, x, a, direction = expr.args
            name, end = self._bound(expr, x), self._end(a, depth)
            if not a.is_infinite and str(direction) != "+-":  # SymPy's default is from the right
                raise InputError(f"{quoted(expr)} is one-sided: pass dir='+-', with Abs for a side")
            return Node("limit", (node, end), name)
        is_counted = not isinstance(expr, sympy.Integral)
        for x, *rest in expr.args[1:]:
            name = self._bound(expr, x)
            if isinstance(expr, sympy.Derivative):
                if not rest[0].is_Integer or (depth := depth + rest[0]) > MAX_DEPTH:
                    raise InputError(f"the order of a derivative is a number up to {MAX_DEPTH}")
                for _ in range(rest[0]):
                    node = Node("diff", (node,), name)
            elif len(rest) != 2:
                raise InputError(f"{quoted(expr)} needs both ends of its range")
            elif is_counted and (rest[1] - rest[0] + 1).is_negative:
                raise InputError(f"{quoted(expr)} runs backwards, which SymPy does not call empty")
            elif is_counted and any(u.is_finite and u.is_noninteger for u in rest):
                raise InputError(f"an end of {quoted(expr)} is no integer: use floor or ceiling")
            else:
                node = self._ranged(_RANGED[type(expr)], node, name, rest, depth)
        return node

    def _ranged(self, op: str, body: Node, name: str, ends: list[Any], depth: int) -> Node:
        """Where its ends are reversed, SymPy's sum is minus the sum between them."""
        low, high = ends
        node = Node(op, (body, self._end(low, depth), self._end(high, depth)), name)
        if op == "integral" or sympy.oo in (-low, high) or (high - low + 1).is_nonnegative:
            return node
        self.count += 2 * sum(1 for _ in body.walk())
        back = Node(op, (body, self._end(high + 1, depth), self._end(low - 1, depth)), name)
        return Node("+", (node, Node("neg", (back,)))) if op == "sum" else Node("/", (node, back))

    def _bound(self, expr: Any, x: Any) -> str:
        """The name of an operator's variable, which no other symbol inside it may have."""
        if not x.is_Symbol or (x.is_integer and isinstance(expr, sympy.Limit)):
            raise InputError(f"{quoted(x)} is not a real variable, in {quoted(expr)}")
        symbols_of(expr.args)
        return self.read(x).label

    def _end(self, expr: Any, depth: int) -> Node:
        if expr not in (sympy.oo, -sympy.oo):
            return self.read(expr, depth)
        return Node("infinity", label="inf") if expr > 0 else Node("neg", (self._end(-expr, 0),))

    def product(self, expr: Any, depth: int) -> Node:
        """Negative powers go below the line, as SymPy prints them."""
        above, below, negative = [], [], False
        for factor in expr.args:
            if factor.is_Rational:
                negative ^= factor.p < 0
                above += [rational(Fraction(abs(factor.p)))] * (abs(factor.p) != 1)
                below += [rational(Fraction(factor.q))] * (factor.q != 1)
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0:
                upright = sympy.Pow(factor.base, -factor.exp, evaluate=False)
                below.append(self.read(factor.base if factor.exp == -1 else upright, depth))
            else:
                above.append(self.read(factor, depth))
        node = Node("/", (times(above), times(below))) if below else times(above)
        return Node("neg", (node,)) if negative else node


def _decimal(x: Any) -> Fraction:
    """A float stands for the decimal that it prints as."""
    _, _, exponent, bits = x._mpf_
    if abs(exponent) + bits > _MAX_BITS:
        raise InputError(f"a number has more than the limit of {_MAX_BITS} bits; use text: 1e-5000")
    is_double = x._prec == 53 and abs(exponent + bits) < 1000
    return Fraction(repr(float(x)) if is_double else str(x))

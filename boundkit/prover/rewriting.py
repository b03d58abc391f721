"""SymPy's derivatives and finite sums, written out for the prover by boundkit's own algebra."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import sympy

from boundkit.errors import InputError, quoted
from boundkit.symbolic.evaluate import walk
from boundkit.symbolic.parser import parse_statement
from boundkit.symbolic.parser_sympy import SympyReader, rational, times
from boundkit.symbolic.parser_tree import Node
from boundkit.symbolic.systems import BALLS

from ..checker.algebra.calculus import derivative
from ..checker.algebra.functions import exp, log, rebuild
from ..checker.algebra.terms import Term
from ..checker.budget import OutOfTimeError, StuckError, budget
from ..checker.goals import NONNEGATIVE
from ..checker.translate import Translator

_MOST_TERMS = 60
_WORK = 10


class Rewriter(SympyReader):
    """Puts `values` in place of their symbols. `holds` proves a side condition, given as text.

    What it cannot write out raises InputError.
    """

    def __init__(self, values: Mapping[str, Fraction], holds: Callable[[str], bool]) -> None:
        super().__init__()
        self.values, self.holds = values, holds

    def read(self, expr: Any, depth: int = 0) -> Node:
        if expr.is_Symbol and expr.name in self.values:
            return rational(self.values[expr.name])
        if isinstance(expr, sympy.Sum):
            return self._sum(expr.function, expr.limits, depth + 1)
        if isinstance(expr, sympy.binomial):
            top, count = self.read(expr.args[0], depth + 1), self._whole(expr.args[1])
            above = [Node("+", (top, rational(Fraction(-j)))) for j in range(count)]
            below = [rational(Fraction(j + 1)) for j in range(count)]
            # The factor top^0 keeps the top's domain when nothing else of it is left.
            front = [Node("^", (top, rational(Fraction(0)))), rational(Fraction(count >= 0))]
            return Node("/", (times(front + above), times(below)))
        if isinstance(expr, sympy.Derivative):
            node = self.read(expr.expr, depth + 1)
            for x, order in expr.variable_count:
                if not x.is_Symbol or x.is_integer or x.name in self.values:
                    raise InputError(f"{quoted(x)} is not a real variable")
                for _ in range(self._whole(order)):
                    node = self._derivative(node, x.name)
            return node
        if isinstance(expr, sympy.Product | sympy.Integral | sympy.Limit):
            raise InputError(f"{quoted(expr)} cannot be written out")
        return super().read(expr, depth)

    def _whole(self, expr: Any) -> int:
        x = walk(expr, self.values, BALLS) if self.values.keys() >= _names(expr) else None
        if not isinstance(x, Fraction) or x.denominator != 1 or abs(x) > _MOST_TERMS:
            raise InputError(f"{quoted(expr)} is not a fixed integer of at most {_MOST_TERMS}")
        return int(x)

    def _sum(self, term: Any, limits: Any, depth: int) -> Node:
        if not limits:
            return self.read(term, depth)
        *inner, (index, low, high) = limits
        first, last = self._whole(low), self._whole(high)
        if last < first - 1:  # SymPy's convention and the usual one differ here
            raise InputError("a sum runs backwards")
        outer, terms = self.values, [self.read(sympy.S.Zero, depth)]
        for k in range(first, last + 1):
            self.values = {**outer, index.name: Fraction(k)}
            terms.append(self._sum(term, inner, depth))
        self.values = outer
        return Node("+", tuple(terms))

    def _derivative(self, node: Node, name: str) -> Node:
        """The rules apply where the formula is defined, and not on the edge of a domain."""
        rough = InputError(f"{quoted(node.text())} was not shown to be smooth in {name}")
        translator = Translator((), {})
        try:
            with budget(work=_WORK):
                slope = derivative(translator.term(node).fold(partial(_without_power, name)), name)
            result = parse_statement(f"{slope} == 0").claim.sides[0]
        except (InputError, OutOfTimeError, StuckError):
            raise rough from None
        needs = [f"{node.text()} == {node.text()}"]
        for guard in translator.facts:  # such as that of a root, which is not smooth at 0
            is_closed = guard.condition.signs == NONNEGATIVE
            if is_closed and guard.node and Node("name", label=name) in guard.node.walk():
                needs.append(f"{guard.condition.term} > 0")
        if not all(map(self.holds, dict.fromkeys(needs))):
            raise rough
        return result


def _without_power(name: str, node: Term, args: list[Term]) -> Term:
    if node.op == "pow" and name in node.names:
        return exp(args[1] * log(args[0]))
    return rebuild(node, args)


def _names(expr: Any) -> set[str]:
    return {symbol.name for symbol in expr.free_symbols}

"""From the typed tree to terms, with a guard for each place at which a formula can be undefined."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from ..errors import InputError, quoted
from ..symbolic.parser_tree import Node
from .algebra import functions as fn
from .algebra.terms import ONE, PI, ZERO, Term, UndefinedError, number, total, variable
from .budget import StuckError
from .goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Condition

_SIGNS = {"<": POSITIVE, "<=": NONNEGATIVE, ">": POSITIVE, ">=": NONNEGATIVE}
_SIGNS |= {"==": VANISHING, "!=": NONZERO}
_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "neg": lambda u: -u,
    "exp": fn.exp,
    "expm1": lambda u: fn.exp(u) - 1,
    "log": fn.log,
    "log1p": lambda u: fn.log(1 + u),
    "log2": lambda u: fn.log(u) / fn.log(number(2)),
    "log10": lambda u: fn.log(u) / fn.log(number(10)),
    "sqrt": lambda u: u**fn.HALF,
    "abs": fn.absolute,
    "floor": fn.floor,
    "ceil": lambda u: -fn.floor(-u),
    "sin": fn.sin,
    "cos": fn.cos,
    "tan": lambda u: fn.sin(u) / fn.cos(u),
    "atan": fn.atan,
    "sinh": lambda u: (fn.exp(u) - fn.exp(-u)) / 2,
    "cosh": lambda u: (fn.exp(u) + fn.exp(-u)) / 2,
    "tanh": lambda u: 1 - 2 * (fn.exp(2 * u) + 1) ** -1,
    "erf": lambda u: 1 - fn.erfc(u),
    "erfc": fn.erfc,
    "gamma": fn.gamma,
    "factorial": lambda u: fn.gamma(u + 1),
    "loggamma": lambda u: fn.psi(u, -1),
}


@dataclass(frozen=True)
class Fact:
    """A condition that must hold, except where one of `only_if` fails.

    A guard has the `node` that it keeps defined. A comparison has its two `sides`.
    """

    condition: Condition
    only_if: tuple[Condition, ...] = ()
    node: Node | None = None
    sides: tuple[Term, ...] = ()


class Translator:
    """Collects facts in an order in which each is meaningful wherever the earlier ones hold."""

    def __init__(self, integers: tuple[str, ...], values: Mapping[str, Term]) -> None:
        self.integers, self.values = integers, values
        self.facts: list[Fact] = []

    def compare(self, left: Node, relation: str, right: Node) -> None:
        """Add the guards of both sides, and then the comparison."""
        a, b = self.term(left), self.term(right)
        gap = b - a if "<" in relation else a - b
        self.facts.append(Fact(Condition(gap, _SIGNS[relation]), sides=(a, b)))

    def term(self, node: Node) -> Term:
        """The value of a node, wherever its guards hold."""
        if node.op == "number":
            return number(fmpq(*Fraction(node.label).as_integer_ratio()))
        if node.op == "name":
            known = {"e": fn.exp(ONE), "pi": PI, **self.values}
            return known.get(node.label) or variable(node.label)
        args = [self.term(arg) for arg in node.args]
        try:
            self._guard(node, args)
            return _combine(node.op, args)
        except UndefinedError:
            self.facts.append(Fact(Condition(-ONE, POSITIVE), node=node))
            return ONE
        except StuckError:
            raise InputError(
                f"{quoted(node.text())} is past the limits: an exponent has at most 120 digits, "
                "and an exact number at most 80,000"
            ) from None

    def _guard(self, node: Node, args: list[Term]) -> None:
        def need(term: Term, signs: frozenset[int], *only_if: Condition) -> None:
            if all(c.term.op != "num" or holds(c) for c in only_if):
                open_ones = tuple(c for c in only_if if c.term.op != "num")
                fact = Fact(Condition(term, signs), open_ones, node)
                if term.op != "num" or not holds(fact.condition):
                    self.facts.append(fact)

        u = args[0]
        match node.op:
            case "/":
                need(args[1], NONZERO)
            case "log" | "log2" | "log10" | "loggamma":
                need(u, POSITIVE)
            case "log1p":
                need(1 + u, POSITIVE)
            case "sqrt":
                need(u, NONNEGATIVE)
            case "tan":
                need(fn.cos(u), NONZERO)
            case "gamma" | "factorial":
                u += int(node.op == "factorial")
                need(u, POSITIVE, Condition(self._fraction(u), VANISHING))
            case "^":
                need(u, NONNEGATIVE, Condition(self._fraction(args[1]), NONZERO))
                need(u, NONZERO, Condition(-args[1], POSITIVE))

    def _fraction(self, u: Term) -> Term:
        return ZERO if is_whole(u, self.integers) else u - fn.floor(u)


def holds(condition: Condition) -> bool:
    """Whether a condition on a rational holds."""
    q = condition.term.value
    return (1 if q > 0 else -1 if q < 0 else 0) in condition.signs


def is_whole(u: Term, integers: tuple[str, ...]) -> bool:
    """Whether a term is plainly an integer."""
    if u.op in ("num", "add", "mul"):
        weights = all(q.q == 1 and (q > 0 or u.op == "add") for q in u.weights)
        return weights and u.value.q == 1 and all(is_whole(arg, integers) for arg in u.args)
    return u.op == "floor" or u.label in integers


def _combine(op: str, args: list[Term]) -> Term:
    match op:
        case "+":
            return total((arg, 1) for arg in args)
        case "*":
            return args[0] * args[1]
        case "/":
            return args[0] / args[1]
        case "^":
            return fn.power(*args)
        case "min" | "max":
            side = 1 if op == "max" else -1
            greatest = args[0] * side
            for arg in args[1:]:
                greatest = fn.maximum(greatest, arg * side)
            return greatest * side
    return _FUNCTIONS[op](args[0])

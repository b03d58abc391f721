"""From the typed tree to terms, with a guard for each place at which a formula can be undefined."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf, prod

from ..errors import InputError, quoted
from ..symbolic.functions import FUNCTIONS
from ..symbolic.parser_tree import BINDERS, Chain, Node, Statement
from ..symbolic.scopes import outside_averages
from .algebra.functions import Limit, apply, floor, gaps, leaf, substitute
from .algebra.operators import bind, converges, written_out
from .algebra.terms import (
    ONE,
    ZERO,
    Term,
    UndefinedError,
    is_positive,
    is_whole,
    product,
    total,
    variable,
)
from .analysis.enclosures import value
from .analysis.signs import constant_sign
from .averages import averaged, indicator, read_law, throughout
from .budget import StuckError, tick
from .facts import Fact, differentiated, in_the_end
from .goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Condition
from .ranges import may_diverge, ranges

_SIGNS = {"<": POSITIVE, "<=": NONNEGATIVE, ">": POSITIVE, ">=": NONNEGATIVE}
_SIGNS |= {"==": VANISHING, "!=": NONZERO}


class Translator:
    """Collects facts in an order in which each is meaningful wherever the earlier ones hold."""

    def __init__(
        self,
        integers: tuple[str, ...],
        values: Mapping[str, Term],
        statement: Statement | None = None,
    ) -> None:
        self.integers, self.values, self.statement = integers, values, statement
        self.outermost = values  # what the names in a definition stand for
        self.depth = 0  # the number of operators around what is being read
        self.facts: list[Fact] = []
        self.by_limits = True  # whether a derivative that may meet a kink is read as a limit

    def within(self, values: Mapping[str, Term], *integers: str) -> "Translator":
        """A translator for the inside of an operator or a definition, with facts of its own."""
        inner = Translator((*self.integers, *integers), values, self.statement)
        inner.outermost, inner.depth = self.outermost, self.depth + 1
        inner.by_limits = self.by_limits
        return inner

    def fresh(self, label: str) -> str:
        """The name of a variable that is bound here. No user's name has a prime."""
        return label + "'" * (self.depth + 1)

    def compare(self, left: Node, relation: str, right: Node) -> None:
        """Add the guards of both sides, and then the comparison."""
        a, b = self.term(left), self.term(right)
        gap = b - a if "<" in relation else a - b
        self.facts.append(Fact(Condition(gap, _SIGNS[relation]), sides=(a, b)))

    def term(self, node: Node) -> Term:
        """The value of a node, wherever its guards hold."""
        if node.op in _SPECIAL:
            return _SPECIAL[node.op](self, node)
        if not node.args:
            return leaf(self.values, node)
        return self._combine(node, [self.term(arg) for arg in node.args])

    def end(self, node: Node) -> Limit:
        """An end of a range."""
        if node.op == "neg" and any(part.op == "infinity" for part in node.args):
            return -inf
        return inf if node.op == "infinity" else self.term(node)

    def _combine(self, node: Node, args: list[Term]) -> Term:
        try:
            return apply(node.op, args, partial(self._guard, node, args))
        except UndefinedError:
            self.facts.append(Fact(Condition(-ONE, POSITIVE), node=node))
            return ONE
        except StuckError:
            raise InputError(
                f"{quoted(node.text())} is past the limits: an exponent has at most 120 digits, "
                "and an exact number at most 80,000"
            ) from None

    def _guard(self, node: Node, typed: list[Term], op: str, args: Sequence[Term]) -> None:
        """Keep `node` defined. `op` is its operation on `typed`, or a step of a definition."""

        def need(term: Term, signs: frozenset[int], *only_if: Condition) -> None:
            if term not in typed and (
                is_positive(term) or (not term.names and value(term, {}) > 0)
            ):
                return  # such as the log(2) in log2, which nobody typed
            if all(c.term.op != "num" or constant_sign(c.term) in c.signs for c in only_if):
                open_ones = tuple(c for c in only_if if c.term.op != "num")
                if term.op != "num" or constant_sign(term) not in signs:
                    self.facts.append(Fact(Condition(term, signs), open_ones, node))

        u = args[0]
        if op == "/":
            need(args[1], NONZERO)
        elif op == "^":
            need(u, NONNEGATIVE, Condition(self._fraction(args[1]), NONZERO))
            need(u, NONZERO, Condition(-args[1], POSITIVE))
        elif function := FUNCTIONS.get(op):
            whole = [Condition(self._fraction(u), VANISHING)] if function.between_poles else []
            for gap in gaps(function, u):
                need(gap, NONNEGATIVE if function.closed else POSITIVE, *whole)

    def _fraction(self, u: Term) -> Term:
        return ZERO if is_whole(u, self.integers) else u - floor(u)


def _over_range(outer: Translator, node: Node) -> Term:
    """A sum, product, integral, infimum or supremum."""
    name, whole = outer.fresh(node.label), node.op in ("sum", "prod")
    low, high = map(outer.end, node.args[1:])
    if whole and isinstance(low, Term) and not is_whole(low, outer.integers):
        low = -floor(-low)
    if whole and isinstance(high, Term) and not is_whole(high, outer.integers):
        high = floor(high)
    inner = outer.within({**outer.values, node.label: variable(name)}, *[name] * whole)
    operator = bind(node.op, name, inner.term(node.args[0]), low, high)
    for span, given in ranges(operator, name):
        for fact in inner.facts:
            fact = replace(fact, suffices=fact.suffices or node.op == "integral")
            outer.facts.append(fact.throughout(operator, span, given))
    parts = [operator]
    if whole and low == -inf and high != -inf:  # one part runs down from the end, or from 0
        top = high if isinstance(high, Term) else ZERO
        parts = [bind(node.op, name, operator.at(-variable(name)), -top, inf)]
        parts += [bind(node.op, name, operator.at(variable(name)), ONE, inf)] * (high == inf)
    for part in filter(may_diverge, parts):
        outer.facts.append(Fact(Condition(converges(part), POSITIVE), node=node))
    return (product if node.op == "prod" else total)((written_out(part), 1) for part in parts)


def _call(outer: Translator, node: Node) -> Term:
    """A function that the user has defined."""
    assert outer.statement
    tick(10 + len(outer.statement.conditions))  # calls can nest for ever and make no new term
    head, body = outer.statement.functions[node.label.rstrip("'")].sides
    for _ in range(node.label.count("'")):
        body = Node("diff", (body,), head.args[0].label)
    args = {x.label: outer.term(arg) for x, arg in zip(head.args, node.args, strict=True)}
    inner = outer.within({**outer.outermost, **args})
    found = inner.term(body)
    outer.facts += inner.facts
    return found


def _limit(outer: Translator, node: Node) -> Term:
    """A limit, or a derivative as the limit of its quotient. Each side is taken to infinity."""
    x, body, is_diff = variable(outer.fresh(node.label)), node.args[0], node.op == "diff"
    end = outer.end(Node("name", label=node.label) if is_diff else node.args[1])
    images = [end + x**-1, end - x**-1] if isinstance(end, Term) else [x if end > 0 else -x]
    start, sides = outer.term(body) if is_diff else ZERO, []
    for image, step in zip(images, (x, -x), strict=False):
        inner = outer.within({**outer.values, node.label: image})
        f = (inner.term(body) - start) * (step if is_diff else ONE)
        sides.append(side := bind("limit", x.label, f, inf))
        outer.facts += [in_the_end(fact, x.label) for fact in inner.facts]
        outer.facts.append(Fact(Condition(converges(side), POSITIVE), node=node))
    outer.facts += [Fact(Condition(x - sides[0], VANISHING), node=node) for x in sides[1:]]
    return sides[0]


def _diff(outer: Translator, node: Node) -> Term:
    """A derivative by the rules of calculus, with guards that keep it away from each kink."""
    name = outer.fresh(node.label)
    point = {name: leaf(outer.values, Node("name", label=node.label))}
    inner = outer.within({**outer.values, node.label: variable(name)})
    f = inner.term(node.args[0])
    with suppress(StuckError):
        slope, guards = differentiated(f, inner.facts, name, node)
        if not (guards and outer.by_limits):
            slope = substitute(slope, point)
            outer.facts += [fact.at(point) for fact in inner.facts + guards]
            return slope
    return _limit(outer, node)


def _average(outer: Translator, node: Node) -> Term:
    """E or P, over the random variables that are not inside another E or P."""
    declared = outer.statement.laws if outer.statement else {}
    parameters, laws, images = outer.within(outer.outermost), {}, {}
    for label in sorted({x for side in node.args for x in outside_averages(side) if x in declared}):
        name = outer.fresh(label)
        try:
            law = read_law(declared[label], parameters.term, name, outer.integers)
        except UndefinedError:
            outer.facts.append(Fact(Condition(-ONE, POSITIVE), node=declared[label]))
            return ONE
        laws[name], images[label], guards = law
        parameters.facts += guards
    inner = outer.within({**outer.values, **images})
    for link in Chain(node.args, tuple(node.label.split())).links():
        inner.compare(*link)
    events = (indicator(fact.condition) for fact in inner.facts if fact.sides)
    f = prod(events, start=ONE) if node.op == "P" else inner.term(node.args[0])
    found, converging = averaged(f, laws, node)
    outer.facts += parameters.facts + throughout((x for x in inner.facts if not x.sides), laws)
    outer.facts += converging if node.op == "E" else []
    return found


_SPECIAL = {
    **dict.fromkeys(BINDERS, _over_range),
    **dict.fromkeys(("E", "P"), _average),
    "call": _call,
    "limit": _limit,
    "diff": _diff,
}

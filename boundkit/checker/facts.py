"""What must hold for a formula to be defined: at a point, near a limit, and for a derivative."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

from ..symbolic.parser_tree import Node
from .algebra.calculus import derivative
from .algebra.functions import absolute, branches, floor, log, power, psi
from .algebra.operators import Operator, bind, near, operators
from .algebra.terms import ONE, ZERO, Term, total, variable
from .budget import StuckError
from .goals import NONNEGATIVE, NONZERO, POSITIVE, VANISHING, Box, Condition, Span
from .ranges import far, may_diverge, ranges
from .rules.premises import restrictions

_STEPS = ("floor", "sign")


@dataclass(frozen=True)
class Fact:
    """A condition that must hold, except where one of `only_if` fails.

    A guard has the `node` that it keeps defined. A comparison has its two `sides`. A guard
    inside an operator must hold for each value of the bound variables, which it is `over`,
    and these may be `endless` in number. A guard that only `suffices` shows nothing by failing.
    """

    condition: Condition
    only_if: tuple[Condition, ...] = ()
    node: Node | None = None
    sides: tuple[Term, ...] = ()
    over: tuple[Span, ...] = ()
    suffices: bool = False
    endless: bool = False

    def at(self, values: Mapping[str, Term]) -> Self:
        """The guard after a change of variables."""
        only_if = tuple(c.at(values) for c in self.only_if)
        return replace(self, condition=self.condition.at(values), only_if=only_if)

    def throughout(self, operator: Operator, span: Span, given: tuple[Condition, ...]) -> Self:
        """The guard on one of the `ranges` of an operator."""
        endless = self.endless or may_diverge(operator)
        return replace(self, only_if=given + self.only_if, over=(span, *self.over), endless=endless)

    def free_of(self, name: str) -> tuple[Condition, ...]:
        """Those of `only_if` that a variable has no part in."""
        return tuple(c for c in self.only_if if name not in c.term.names)


def in_the_end(fact: Fact, name: str) -> Fact:
    """A guard by which another holds for all large values of a variable."""

    def eventually(c: Condition) -> Condition:
        g = {NONZERO: absolute(c.term), VANISHING: -absolute(c.term)}.get(c.signs, c.term)
        return Condition(near(g, name), NONNEGATIVE if 0 in c.signs else POSITIVE)

    if fact.over or any(name in u.names for u in operators(fact.condition.term)):
        # That is more than needed.
        return replace(fact, over=(far(name), *fact.over), suffices=True, endless=True)
    fixed = fact.free_of(name)
    recurring = tuple(eventually(c.negated()).negated() for c in fact.only_if if c not in fixed)
    suffices = fact.suffices or bool(recurring)
    return Fact(eventually(fact.condition), fixed + recurring, fact.node, suffices=suffices)


def differentiated(f: Term, guards: list[Fact], name: str, node: Node) -> tuple[Term, list[Fact]]:
    """The derivative, and more guards. At a point that meets them and the old ones, the formula
    is defined and smooth all around. For that, each guard that moves must hold with room to spare.
    """
    found = list(_kinks(f, Fact(Condition(ONE, POSITIVE), (), node, suffices=True), name))
    for guard in guards:
        c, fixed = guard.condition, guard.free_of(name)
        if guard.endless and name in c.term.names:
            raise StuckError  # infinitely many guards may leave no room
        where = replace(guard, only_if=fixed, node=node, suffices=True)
        if fixed != guard.only_if or (name in c.term.names and 0 in c.signs):
            found.append(replace(where, condition=Condition(c.term, POSITIVE)))
        found += _kinks(c.term, where, name)
    return slope(f, name), found


def _kinks(f: Term, where: Fact, name: str, punctured: bool = False) -> Iterator[Fact]:
    """Guards under which each node is smooth, if it is defined all around.

    An integrand need not be defined at an end itself, so there that neighbourhood is `punctured`.
    """
    for node in (node for node in f.nodes if name in node.names and node.args):
        u, v = node.args[0], node.args[-1]
        edges = [c.term for c in restrictions(node) if punctured and name in c.term.names]
        yield from (replace(where, condition=Condition(g, NONZERO)) for g in edges)
        if isinstance(node, Operator):
            yield from _inner_kinks(node, where, name, punctured)
        elif sides := branches(node):
            yield replace(where, condition=Condition(sides[0] - sides[1], NONZERO))
        elif node.op in _STEPS:
            yield replace(where, condition=Condition(u - floor(u) * (node.op == "floor"), NONZERO))
        elif node.op in ("pow", "gamma") and name in v.names:
            yield replace(where, condition=Condition(u, POSITIVE))
        elif node.op == "pow":
            only_if = (*where.only_if, Condition(1 - v, POSITIVE))
            yield replace(where, condition=Condition(u, NONZERO), only_if=only_if)
        elif node.function and not node.function.derivative:
            raise StuckError


def _inner_kinks(node: Operator, where: Fact, name: str, punctured: bool) -> Iterator[Fact]:
    """Of a finite sum only the terms may move, and of an integral only the ends."""
    moving = [end for end in node.ends if isinstance(end, Term) and name in end.names]
    if node.op == "converges":
        yield from _kinks(node.body, where, name)
    elif node.op == "sum" and not (moving or may_diverge(node)):
        for span, given in ranges(node, k := Box(where.over).fresh(name)):
            wider = replace(where, only_if=where.only_if + given, over=(*where.over, span))
            yield from _kinks(node.at(variable(k)), wider, name, punctured)
    elif node.op == "integral" and name not in node.body.names:
        for end in moving:
            yield from _kinks(end, where, name, punctured)
            inner = _kinks(node.at(variable(name)), where, name, punctured=True)
            yield from (fact.at({name: end}) for fact in inner)
    else:
        raise StuckError


def slope(f: Term, name: str) -> Term:
    """The derivative, wherever there is no kink."""

    def rough(node: Term, rates: list[Term]) -> Term:
        u, v, du, dv = node.args[0], node.args[-1], rates[0], rates[-1]
        if isinstance(node, Operator) and name in node.body.names:
            return bind(node.op, node.bound, slope(node.body, name), *node.ends)
        if isinstance(node, Operator):
            ends = [(x, s) for x, s in zip(node.ends, (-1, 1), strict=False) if isinstance(x, Term)]
            return total((node.at(x) * slope(x, name), s) for x, s in ends if name in x.names)
        if node.op == "max":
            return (du + dv + (du - dv) * absolute(u - v) / (u - v)) / 2
        if node.op == "pow":
            return v * power(u, v - 1) * du + (node * log(u) * dv if name in v.names else ZERO)
        return ZERO if node.op in _STEPS else node * du * (u**-1 if node.op == "abs" else psi(u, 0))

    return derivative(f, name, rough)

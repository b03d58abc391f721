"""What a rule may ask about a box. Every answer rests on an enclosure or on a premise."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from copy import copy
from typing import Literal, Self, TypeVar

from ...precision import workprec
from ..algebra.functions import Limit, gaps
from ..algebra.operators import operators
from ..algebra.polynomials import expand, is_zero
from ..algebra.terms import ZERO, Term
from ..analysis.enclosures import value
from ..analysis.limits import Asymptotics
from ..analysis.signs import constant_sign
from ..analysis.smoothing import Judge, smooth
from ..budget import BASE_BITS, StuckError, tick
from ..goals import NONNEGATIVE, NONZERO, POSITIVE, Box, Condition, Goal

Rule = Callable[..., Iterable[Goal]]
R = TypeVar("R", bound=Rule)
_CONSTANT_BITS = 1024
_ARITHMETIC = ("num", "var", "pi", "add", "mul")
Sign = Literal[1, -1]
RULES: dict[str, Rule] = {}
ON_ANY_BOX: set[str] = set()


def rule(lemma: R) -> R:
    """Admit a rule for goals on open boxes."""
    RULES[lemma.__name__] = lemma
    return lemma


def rule_on_any_box(lemma: R) -> R:
    """Admit a rule that allows for closed ends and integers."""
    ON_ANY_BOX.add(lemma.__name__)
    return rule(lemma)


def require(holds: object, failure: str) -> None:
    """A side condition."""
    if not holds:
        raise StuckError(failure)


def require_constant(term: Term) -> None:
    """The term is a real number."""
    require(not operators(term), "an operator may be undefined, although it has a ball")
    with workprec(_CONSTANT_BITS if term.args else BASE_BITS):
        require(not term.names and value(term, {}).is_finite(), "a constant has no certain value")


def require_equal(f: Term, g: Term) -> None:
    """Two terms agree wherever both are defined."""
    require(f is g or expand(f - g) is ZERO or is_zero(f - g), "the parts do not make up the term")


def restrictions(node: Term) -> list[Condition]:
    """Conditions on its operands under which a function, or a node of arithmetic, is defined."""
    if node.op == "mul":
        roots = [(u, POSITIVE if q < 0 else NONNEGATIVE) for u, q in node.pairs() if q.q != 1]
        poles = [(u, NONZERO) for u, q in node.pairs() if q.q == 1 and q < 0]
        return [Condition(*pair) for pair in roots + poles]
    if (function := node.function) is None:
        return []
    signs = NONNEGATIVE if function.closed else POSITIVE
    return [Condition(gap, signs) for gap in gaps(function, node.args[0])]


class Premises(ABC):
    """The checker answers from the premises that a step cites, and the prover by finding them."""

    given: tuple[Condition, ...] = ()

    def under(self, given: tuple[Condition, ...]) -> Self:
        """Answers that hold only at those points of a box that meet some conditions.

        For a limit, the conditions must be free of the variable that moves.
        """
        other = copy(self)
        other.given = given
        return other

    @abstractmethod
    def proven_sign(self, f: Term, box: Box, strict: bool) -> int | None:
        """The sign that premises give to f, as in `sign`."""

    @abstractmethod
    def asymptotics(self, box: Box) -> Asymptotics:
        """Limits in one more variable than those of a box."""

    def limit(self, f: Term, box: Box, name: str, inward: int) -> Limit:
        """The limit of a smooth term at the lower (1) or upper (-1) end of one range of a box."""
        return self.asymptotics(box.changed(name)).at_end(f, name, box[name].end(inward), inward)

    def sign(self, f: Term, box: Box, strict: bool = True) -> int | None:
        """The sign of f wherever it is defined in a box, as a `Judge` gives it."""
        if not f.names:
            return constant_sign(f)
        return box.sign(f) or self.proven_sign(f, box, strict)

    def judge(self, box: Box) -> Judge:
        """`sign` on one box."""
        return lambda f, strict: self.sign(f, box, strict)

    def smoothed(self, f: Term, box: Box) -> Term:
        """See `analysis.smoothing`."""
        return smooth(f, self.judge(box), box.centre, {})

    def require_smooth(self, f: Term, box: Box) -> None:
        """f is defined and analytic on the whole of an open box."""
        require(f.names <= set(box.names), "a term has a variable that it may not have")
        for node in f.nodes:
            has_slope = node.function.derivative if node.function else node.op in _ARITHMETIC
            require(has_slope, "a function may not be smooth")
            for c in restrictions(node):
                require(self.sign(c.term, box) in c.signs - {0}, "a term may be singular")

    def require_defined(self, g: Term, box: Box, *defined: Term) -> None:
        """g is defined at each point of the box at which the other terms are."""
        require(g.names <= set(box.names), "a term has a variable that it may not have")
        known = {node: None for f in defined for node in f.nodes}
        met = [c for node in known if node.op == "mul" for c in restrictions(node)]
        tick((len(known) + len(met) + len(g.parts)) // 4)
        for node in (node for node in g.nodes if node not in known):
            require(node.function or node.op in _ARITHMETIC, "a power may be undefined")
            for c in restrictions(node):
                tick(len(met) // 50)
                if not any(m.term is c.term and m.signs <= c.signs for m in met):
                    sign = self.sign(c.term, box, 0 not in c.signs)
                    require(sign in c.signs, "a term may be undefined")

"""A formula or a theorem, read for display and for evaluation at an instance."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb

from boundkit.errors import AccuracyError, InputError, UnmetHypothesisError
from boundkit.numerics import ball
from boundkit.prover import value_at
from boundkit.symbolic import BALLS, COMPARISONS, Chain, Node, Statement, has_operators, swapped

from ..finding import Formula

Number: TypeAlias = Fraction | arb
Comparison = tuple[Number, str, Number]
Lookup = Callable[[str], Number]

_DIGITS = 20


@dataclass(frozen=True)
class Typed:
    """A formula in the notation of `boundkit prove`."""

    statement: Statement

    @property
    def names(self) -> tuple[str, ...]:
        return self.statement.variables

    def formula(self, tex: Mapping[str, str]) -> Formula:
        """For display, with the TeX of some names."""
        claim, conditions = self.statement.claim, self.statement.conditions
        whole = [Node("name", label=name) for name in self.statement.integers]
        where = [chain.text() for chain in conditions] + [f"integer {x.text()}" for x in whole]
        latex = [chain.latex(tex) for chain in conditions]
        latex += [rf"{x.latex()} \in \mathbf{{Z}}" for x in whole]
        return Formula(claim.text(), claim.latex(tex), ", ".join(where), r",\; ".join(latex))

    def comparisons(self, value: Lookup) -> list[Comparison] | None:
        """Both sides of each comparison, or None unless the conditions surely hold."""
        whole = (value(name) for name in self.statement.integers)
        if not all(x.is_integer() if isinstance(x, arb) else x.denominator == 1 for x in whole):
            return None
        for chain in self.statement.conditions:
            if not all(surely(*comparison) for comparison in self._compared(chain, value)):
                return None
        return self._compared(self.statement.claim, value)

    def _compared(self, chain: Chain, value: Lookup) -> list[Comparison]:
        if chain.is_declaration:
            return []
        sides = [self._value(side, value) for side in chain.sides]
        return list(zip(sides, chain.relations, sides[1:], strict=False))

    def _value(self, node: Node, value: Lookup) -> Number:
        if not has_operators(node):
            return BALLS.evaluate(node, value)
        declared = tuple(chain for chain in self.statement.conditions if chain.is_declaration)
        formula = Statement(Chain((node,), ()), declared)
        numbers = {name: value(name) for name in formula.variables}
        with suppress(AccuracyError, UnmetHypothesisError):
            return value_at(formula, numbers, None, _DIGITS)
        return arb.nan()


@dataclass(frozen=True)
class Stated:
    """A `Theorem`, whose own code gives the bound and checks the hypotheses."""

    theorem: Any
    subject: str

    def __post_init__(self) -> None:
        if self.theorem.form == "tail":
            raise InputError(f"{self.theorem.name} bounds a probability; use boundkit.check_tail")

    @property
    def _relation(self) -> str:
        return {"lower": ">=", "equal": "=="}.get(self.theorem.form, "<=")

    @property
    def names(self) -> tuple[str, ...]:
        return (self.subject, *self.theorem.parameters)

    def formula(self, tex: Mapping[str, str]) -> Formula:
        from boundkit.symbolic import latex, text

        theorem, relation = self.theorem, self._relation
        sign = {"<=": r"\le", ">=": r"\ge", "==": "="}[relation]
        where = [
            [declare(chain) for chain in theorem.declarations]
            + [f"{show(short)} = {show(meaning)}" for short, meaning in theorem.where.items()]
            + [show(condition) for condition in theorem.assumes]
            for show, declare in ((text, Chain.text), (latex, Chain.latex))
        ]
        return Formula(
            f"{self.subject} {relation} {text(theorem.bound)}",
            f"{tex.get(self.subject) or latex(theorem.subject)} {sign} {latex(theorem.bound)}",
            ", ".join(where[0]),
            r",\; ".join(where[1]),
        )

    def comparisons(self, value: Lookup) -> list[Comparison] | None:
        values = {name: value(name) for name in self.theorem.parameters}
        try:
            bound = self.theorem.ball(**values)
        except UnmetHypothesisError:
            return None
        return [(value(self.subject), self._relation, bound)]


Checkable = Typed | Stated


NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def _gap(left: Number, right: Number) -> Number:
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return right - left
    return ball(right) - ball(left)


def surely(left: Number, relation: str, right: Number) -> bool:
    """Whether the comparison certainly holds."""
    return bool(COMPARISONS[relation](0, _gap(left, right)))


def surely_not(left: Number, relation: str, right: Number) -> bool:
    """Whether the comparison certainly fails."""
    return surely(left, NEGATIONS[relation], right)


def margin(left: Number, relation: str, right: Number) -> tuple[float, float]:
    """How well a comparison holds, as a share of its larger side, and how unsure that is."""
    gap, size = ball(_gap(left, right)), ball(left).abs_upper().max(ball(right).abs_upper())
    if not gap.is_finite():
        return math.nan, math.inf
    share, doubt = (float(x / size) if size > 0 else 0.0 for x in (gap.mid(), gap.rad()))
    signed = {"==": -abs(share), "!=": abs(share), ">": -share, ">=": -share}.get(relation, share)
    return signed + 0.0, doubt


def with_value(statement: Statement, name: str, number: Node) -> Statement:
    """The statement with a formula in place of one variable."""
    chains = (statement.claim, *statement.conditions)
    claim, *conditions = (swapped(chain, {name: number}) for chain in chains)
    return Statement(claim, tuple(conditions), tuple(x for x in statement.integers if x != name))

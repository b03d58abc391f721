"""Formulas as a list of steps on balls, for a search that evaluates them hundreds of times.

The steps are recorded by the one walk of `evaluate`. No hypothesis is checked, and nothing that a
tape computes is certified.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy
from flint import arb

from ..numerics.balls import ball
from .evaluate import evaluate
from .systems import Arithmetic

# Where a result goes, its function, and where the one or two operands are.
Step = tuple[int, Callable[..., arb], int, int | None]


@dataclass(frozen=True)
class Tape:
    """`values` has a place for each input, constant and step. It is None until that is known.

    >>> x, y = sympy.symbols("x y")
    >>> tape = Tape.record([x * y + 1], ["x", "y"]).given(x=arb(2))
    >>> tape(y=arb(3))
    [7.00000000000000]
    """

    values: list[Any]
    steps: list[Step]
    names: Mapping[str, int]
    outputs: Sequence[int]

    @classmethod
    def record(
        cls,
        formulas: Sequence[sympy.Expr],
        inputs: Sequence[str],
        where: Mapping[sympy.Symbol, sympy.Expr] | None = None,
    ) -> Tape:
        """The tape of some formulas, and of the abbreviations in them."""
        tape = cls([], [], {}, ())
        arithmetic: Arithmetic[_Place] = Arithmetic(
            number=partial(_step, tape, ball),
            pi=lambda: _step(tape, arb.acos, arb(-1)),
            power=partial(_power, tape),
            divide=partial(_step, tape, operator.truediv),
            route=lambda routes: partial(_step, tape, routes.ball),
        )
        scope = {name: _place(tape, None) for name in inputs}
        for short, meaning in (where or {}).items():
            scope[short.name] = evaluate(meaning, scope, arithmetic)
        outputs = [evaluate(formula, scope, arithmetic).index for formula in formulas]
        return replace(tape, names={k: x.index for k, x in scope.items()}, outputs=outputs)

    def given(self, **known: arb) -> Tape:
        """The steps that remain once these inputs are known. Other names are ignored."""
        values, rest = self.values.copy(), []
        for name in known.keys() & self.names.keys():
            values[self.names[name]] = known[name]
        for step in self.steps:
            place, function, i, j = step
            if values[i] is None or (j is not None and values[j] is None):
                rest.append(step)
            else:
                values[place] = function(values[i]) if j is None else function(values[i], values[j])
        return Tape(values, rest, self.names, self.outputs)

    def __getitem__(self, name: str) -> arb:
        """An input or an abbreviation that is already known."""
        value: arb = self.values[self.names[name]]
        return value

    def __call__(self, **rest: arb) -> list[arb]:
        """The formulas' values, from the remaining inputs."""
        values = self.values.copy()
        for name, x in rest.items():
            values[self.names[name]] = x
        for place, function, i, j in self.steps:
            values[place] = function(values[i]) if j is None else function(values[i], values[j])
        return [values[place] for place in self.outputs]


@dataclass(frozen=True)
class _Place:
    """A number that is not known yet. Arithmetic on it adds steps to its tape."""

    tape: Tape
    index: int

    def __add__(self, other: _Place) -> _Place:
        return _step(self.tape, operator.add, self, other)

    def __mul__(self, other: _Place) -> _Place:
        return _step(self.tape, operator.mul, self, other)


def _place(tape: Tape, value: object) -> _Place:
    tape.values.append(value)
    return _Place(tape, len(tape.values) - 1)


def _power(tape: Tape, base: _Place, exponent: _Place) -> _Place:
    """Arb's general power costs five times a product."""
    constants = (tape.values[i] for place, _, i, _ in tape.steps if place == exponent.index)
    match next(constants, None):
        case 2:
            return base * base
        case -1:
            return _step(tape, operator.truediv, arb(1), base)
    return _step(tape, operator.pow, base, exponent)


def _step(tape: Tape, function: Callable[..., arb], *operands: object) -> _Place:
    i, *others = ((x if isinstance(x, _Place) else _place(tape, x)).index for x in operands)
    result = _place(tape, None)
    tape.steps.append((result.index, function, i, others[0] if others else None))
    return result

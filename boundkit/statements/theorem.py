"""A theorem: one SymPy statement from which its numbers, text and LaTeX all derive."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
import sympy
from flint import arb, ctx
from mpmath import mp, mpf

from ..errors import AccuracyError, InputError, UnmetHypothesisError
from ..numerics.balls import ball, enclose, precisions
from ..numerics.caching import cached_property
from ..numerics.floats import Array, finite_array, nearest, real_array
from ..numerics.inputs import decimal_text, digit_count, exact, nonnegative, probability
from ..precision import workprec
from ..symbolic import printing, symbols
from ..symbolic.bulk import BLOCK, in_blocks
from ..symbolic.evaluate import compared, evaluate, holds, with_abbreviations
from ..symbolic.parser_tree import Statement
from ..symbolic.systems import BALLS, FLOATS, MPMATH, Arithmetic
from ..symbolic.typed import has_operators_in, statement_of
from ..value import DEFAULT_DIGITS, Side, Value
from . import conditions, solving
from .claims import Ordering, own_claim
from .proposition import SIDES, Proposition

T = TypeVar("T")

_SAFE: dict[str, tuple[Side, Side]] = {"<": ("upper", "lower"), ">": ("lower", "upper")}


@dataclass(frozen=True, eq=False, repr=False)
class Theorem(Proposition):
    """A bound on `subject`, with its hypotheses and its citation.

    The `form` says what `bound` is:

    - "radius": subject <= bound with probability at least 1 - delta;
    - "tail": P(subject > radius) <= bound;
    - "upper", "lower", "equal": subject <= bound, subject >= bound, subject = bound.

    `assumes` holds the conditions on numbers, which every evaluation checks. `setting` says in
    words what numbers cannot check. `where` defines abbreviations, each from the ones before it.
    Each part is a SymPy expression, or text as `prove` reads it, whose `integer` names are listed.
    `symbols` may give the SymPy symbol, with its sign and its LaTeX, for a name in that text.

    >>> rule = Theorem("rule", source="Chebyshev", bound="sigma/sqrt(n*delta)")
    >>> rule(sigma=3, n=200, delta=0.01, digits=6)
    2.12133
    >>> rule.solve("n", sigma=3, delta=0.01, radius=0.7)
    1837
    """

    def __call__(self, *, digits: int = DEFAULT_DIGITS, **values: Any) -> Any:
        """A `Value` if every argument is a number, and otherwise a SymPy expression."""
        if any(_is_symbolic(value) for value in values.values()):
            points = {k: x.point if isinstance(x, Value) else x for k, x in values.items()}
            return self.substitute(**points).expression
        return self.value(digits=digits, **values)

    def value(self, *, digits: int = DEFAULT_DIGITS, **values: Any) -> Value:
        """The bound, enclosed in balls and rounded to its safe side."""
        digits, numbers = digit_count(digits), self._read(values)
        self._require(numbers)
        side = SIDES[self.form]
        if self._has_operators:
            with workprec(4 * digits + 64):
                found = ball(self._enclosed(self.bound, numbers, side, digits))
            result = Value.from_ball(found, side=side, digits=digits)
        else:
            compute = partial(self._bound, numbers, BALLS)
            result = enclose(compute, digits=digits, side=side, what=self.name)
        return replace(result, certified=_all_certified(values))

    def ball(self, **values: Any) -> arb:
        """The bound as a ball at the working precision. Arguments may be balls."""
        numbers = self._read(values)
        self._require(numbers)
        if self._has_operators:
            return ball(self._enclosed(self.bound, numbers, None, ctx.prec // 4))
        return self._bound(numbers, BALLS)

    def mpmath(self, *, digits: int = DEFAULT_DIGITS, **values: Any) -> mpf:
        """The bound in mpmath, working with ten digits more than `digits`. Not certified."""
        if self._has_operators:
            return self.value(digits=digits, **values).point
        self._check_names(values)
        numbers = {name: exact(x, name) for name, x in values.items()}
        self._require(numbers)
        # mpmath's precision is global too, so it takes the same turn.
        with workprec(53), mp.workdps(digit_count(digits) + 10):
            result = self._bound(numbers, MPMATH)
        if mp.isnan(result):
            raise AccuracyError(f"{self.name} is undefined at these values")
        return result

    def floats(self, **values: Any) -> Array:
        """The bound in doubles, broadcast over arrays. Not certified, and not rounded outwards."""
        self._check_names(values)
        arrays = {name: _doubles(x, name) for name, x in values.items()}
        try:
            shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            raise InputError(f"{self.name}: the arrays' shapes do not broadcast") from None
        with np.errstate(all="ignore"):
            if math.prod(shape) > BLOCK and not self._has_operators:
                found = in_blocks(self._bound_and_hypotheses, arrays, shape)
                if found is not None:
                    return found
            # This also finds and names the fault, if the blocks met one.
            return self._pointwise({k: finite_array(x, k) for k, x in arrays.items()}, shape)

    def solve(self, unknown: str, *, digits: int = DEFAULT_DIGITS, **values: Any) -> Any:
        """The least "radius", "delta" or "n" (an int) at which the guarantee holds.

        The answer is always verified in balls. It is the least if the bound and each hypothesis
        are monotone in the unknown.
        """
        target = {"radius": "radius", "tail": "delta"}.get(self.form)
        if target is None or target in [*self.parameters, *map(str, self.where)]:
            raise InputError(f"{self.name} does not tie a radius to a failure probability")
        if unknown in values:
            raise InputError(f"{unknown} is the unknown, so it cannot be given as well")
        if unknown == target:
            return self.value(digits=digits, **values)
        if unknown not in solving.UNKNOWNS or unknown not in self.parameters:
            raise InputError(f"{self.name} cannot be solved for {unknown!r}")
        if target not in values:
            raise InputError(f"solving {self.name} for {unknown} needs a value for {target}")
        certified = _all_certified(values)
        goal = (probability if target == "delta" else nonnegative)(values.pop(target), target)
        numbers = self._read({**values, unknown: 0})
        # A hypothesis that fails whatever the unknown is deserves its own message.
        self._require({name: x for name, x in numbers.items() if name != unknown})
        meets = symbols.hold(self.bound) <= sympy.Symbol(target, real=True)

        def met(condition: Any, x: int | arb) -> bool:
            return not self._doubtful([condition], {**numbers, unknown: x, target: goal}, digits)

        tests = [partial(met, condition) for condition in (*self.hypotheses, meets)]
        costly = self._has_operators
        rough = self._rough_test(numbers, unknown, goal) if costly else None
        answer = solving.least(unknown, tests, digit_count(digits), self.name, costly, rough)
        return replace(answer, certified=certified) if isinstance(answer, Value) else answer

    def substitute(self, **values: Any) -> Theorem:
        """The same theorem with some symbols replaced by numbers or SymPy expressions."""
        self._check_names(values, complete=False)
        for name, x in values.items():
            if isinstance(x, Value) and not (x.certified and (x.side or x.lower == x.upper)):
                raise InputError(f"{name} is not exact, so give it when you evaluate {self.name}")
        numbers = {name: exact(x, name) for name, x in values.items() if not _is_symbolic(x)}
        self._require(numbers)
        held = {name: symbols.hold(sympy.Rational(x)) for name, x in numbers.items()}
        swap = {self.parameters[name]: held.get(name, x) for name, x in values.items()}
        open_conditions = [c for c in self.assumes if not self._needs(c) <= set(numbers)]
        # An expression must stay within the range of the symbol that it replaces.
        symbolic = [(symbol, x) for symbol, x in swap.items() if symbol.name not in numbers]
        ranges = [c for symbol, x in symbolic for c in conditions.inherited(symbol, x)]
        result = replace(
            self,
            bound=self.bound.xreplace(swap),
            subject=self.subject if self.subject.is_Symbol else self.subject.xreplace(swap),
            assumes=[*ranges, *(conditions.swapped(c, swap) for c in open_conditions)],
            where={short: meaning.xreplace(swap) for short, meaning in self.where.items()},
            fixed={**self.fixed, **{symbol.name: x for symbol, x in swap.items()}},
        )
        if result._failing({}):
            at = ", ".join(f"{name} = {x}" for name, x in values.items())
            raise UnmetHypothesisError(f"{self.name} ({self.source}) does not apply at {at}")
        return result

    def unmet(self, **values: Any) -> list[str]:
        """The hypotheses that cannot be verified at these values, as text."""
        return [printing.text(condition) for condition in self._failing(self._read(values))]

    def __le__(self, other: Any) -> Ordering:
        return Ordering(self, "<=", other)

    def __lt__(self, other: Any) -> Ordering:
        return Ordering(self, "<", other)

    def __ge__(self, other: Any) -> Ordering:
        return Ordering(self, ">=", other)

    def __gt__(self, other: Any) -> Ordering:
        return Ordering(self, ">", other)

    def as_text(self, where: Any, integer: Any) -> tuple[str, list[Any], list[Any]]:
        """The arguments with which `prove` decides the theorem itself."""
        return own_claim(self).as_text(where, integer)

    def _bound_and_hypotheses(
        self, numbers: Mapping[str, Any], arithmetic: Arithmetic[Any]
    ) -> list[Any]:
        scope = self._scope(numbers, arithmetic)
        met = [holds(condition, scope, arithmetic) for condition in self.hypotheses]
        return [evaluate(self.bound, scope, arithmetic), *met]

    def _pointwise(self, arrays: Mapping[str, Array], shape: tuple[int, ...]) -> Array:
        if self._has_operators:
            return np.asarray(np.vectorize(self.value, otypes=[float])(**arrays))
        bound, *verdicts = self._bound_and_hypotheses(arrays, FLOATS)
        for condition, met in zip(self.hypotheses, verdicts, strict=True):
            if not np.all(met) and (everywhere := np.broadcast_to(met, shape)).size:
                i = everywhere.argmin()
                at = {k: np.broadcast_to(x, shape).flat[i] for k, x in arrays.items()}
                raise self._unmet(condition, at)
        result: Array = bound + np.zeros(shape)
        if np.isnan(result).any():
            raise AccuracyError(f"{self.name} is undefined in doubles at some of these values")
        return result

    @cached_property
    def _has_operators(self) -> bool:
        return any(map(has_operators_in, self._parts))

    def _enclosed(
        self, expr: sympy.Expr, numbers: Mapping[str, Any], side: Side, digits: int
    ) -> Fraction | arb:
        from ..prover.values import value_at

        return value_at(_written_out(self, expr), numbers, side, digits)

    def _rough_test(self, numbers: dict[str, Any], unknown: str, goal: Any) -> solving.Test | None:
        from ..prover.values import estimator

        estimate = estimator(_written_out(self, self.bound))
        at, most = {name: ball(x) for name, x in numbers.items()}, nearest(goal)
        return estimate and (lambda x: bool(estimate(at | {unknown: arb(x)}) <= most))

    def _doubtful(self, given: list[Any], numbers: Mapping[str, Any], digits: int) -> list[Any]:
        """The conditions that balls do not verify at the working precision."""
        if not self._has_operators:
            scope = self._scope(numbers, BALLS)
            return [each for each in given if not holds(each, scope, BALLS)]

        def is_met(condition: Any) -> bool:
            plain = conditions.swapped(condition, self.meanings)
            if not (plain.is_Relational and has_operators_in(plain)):
                return bool(holds(plain, numbers, BALLS))
            with suppress(UnmetHypothesisError):  # which says that a side is undefined
                parts = zip(
                    condition.args, _SAFE.get(condition.rel_op[0], (None, None)), strict=True
                )
                left, right = (self._enclosed(x, numbers, side, digits) for x, side in parts)
                return bool(compared(left, condition.rel_op, right, BALLS))
            return False

        return [each for each in given if not is_met(each)]

    def _check_names(self, values: Mapping[str, Any], *, complete: bool = True) -> None:
        takes = f"it takes {', '.join(self.parameters) or 'nothing'}"
        if unknown := sorted(values.keys() - self.parameters.keys()):
            raise InputError(f"{self.name} has no symbol {unknown[0]}; {takes}")
        if complete and (missing := sorted(self.parameters.keys() - values.keys())):
            raise InputError(f"{self.name} needs a value for {', '.join(missing)}; {takes}")

    def _read(self, values: Mapping[str, Any]) -> dict[str, Any]:
        self._check_names(values)
        return {name: _rational_or_ball(x, name) for name, x in values.items()}

    def _needs(self, expr: sympy.Basic) -> set[str]:
        """The parameters on which `expr` depends, also through abbreviations."""
        used = expr.free_symbols
        own = {s.name for s in used if s not in self.where}
        return own.union(*(self._needs(self.where[s]) for s in used if s in self.where))

    def _scope(self, numbers: Mapping[str, Any], arithmetic: Arithmetic[Any]) -> dict[str, Any]:
        where = self.where
        if not numbers.keys() >= self.parameters.keys():
            where = {short: x for short, x in where.items() if self._needs(x) <= numbers.keys()}
        return with_abbreviations(where, numbers, arithmetic)

    def _bound(self, numbers: Mapping[str, Any], arithmetic: Arithmetic[T]) -> T:
        return evaluate(self.bound, self._scope(numbers, arithmetic), arithmetic)

    def _failing(self, numbers: Mapping[str, Any]) -> list[Any]:
        """The hypotheses that `numbers` determine and that balls cannot verify."""
        doubtful = self.hypotheses
        if not numbers.keys() >= self.parameters.keys():
            doubtful = [c for c in doubtful if self._needs(c) <= numbers.keys()]
        for bits in precisions(DEFAULT_DIGITS):
            with workprec(bits):
                doubtful = self._doubtful(doubtful, numbers, DEFAULT_DIGITS)
            if not doubtful:
                break
        return doubtful

    def _require(self, numbers: Mapping[str, Any]) -> None:
        if failing := self._failing(numbers):
            raise self._unmet(failing[0], numbers)

    def _unmet(self, condition: Any, numbers: Mapping[str, Any]) -> UnmetHypothesisError:
        at = ", ".join(
            f"{name} = {_shown(numbers[name])}" for name in sorted(self._needs(condition))
        )
        return UnmetHypothesisError(
            f"{self.name} ({self.source}) needs {self._condition_text(condition)}, "
            f"which does not hold at {at}"
        )


@lru_cache(maxsize=64)
def _written_out(theorem: Theorem, expr: sympy.Expr) -> Statement:
    return statement_of(expr.xreplace(theorem.meanings))


def _all_certified(values: Mapping[str, Any]) -> bool:
    return all(x.certified for x in values.values() if isinstance(x, Value))


def _is_symbolic(x: Any) -> bool:
    return isinstance(x, sympy.Basic) and not x.is_Number


def _rational_or_ball(x: Any, name: str) -> Fraction | arb:
    if isinstance(x, Value) and x.side is None and x.lower != x.upper:
        with workprec(4 * x.digits + 64):
            return x.ball()
    return x if isinstance(x, arb) else exact(x, name)


def _doubles(x: Any, name: str) -> Any:
    """An array of integers stays one until a block needs it, and is then known to be whole."""
    if type(x) is np.ndarray and x.ndim and x.dtype.kind in "iu":
        return x
    if isinstance(x, str | Fraction | Value):
        number = exact(x, name)
        x = nearest(number)
        if number and not np.finfo(float).tiny <= abs(x) < np.inf:
            raise InputError(f"{name} is outside the range of a double; use .value() or .mpmath()")
    return real_array(x, name)


def _shown(x: Any) -> str:
    if isinstance(x, arb):
        return str(x.str(8))
    return decimal_text(x, 12) if isinstance(x, Fraction) else str(x)

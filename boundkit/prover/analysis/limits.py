"""Exact limits of smooth terms, by Gruntz's algorithm. Other variables are held fixed.

Every sign that a step depends on is proved, for all values of those other variables.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial, reduce
from math import factorial, inf

from flint import fmpq

from ...numerics.intervals import UNIT, Interval, range_sign
from ..algebra.calculus import derivative, envelope, recurrence
from ..algebra.functions import Limit, apply, end_limit, exp, gaps, log, psi, rebuild, substitute
from ..algebra.polynomials import cancel, expand
from ..algebra.smoothing import Judge
from ..algebra.terms import ONE, PI, ZERO, Term, number, variable
from ..budget import StuckError
from .enclosures import enclose
from .series import Series, TooShortError, Truncated, monomial

_X = "#x"
_LENGTHS = (2, 4, 8)
_MAX_NESTING = 12
_ASYMPTOTIC_TERMS = 3


def limit(
    f: Term, name: str, end: Term | None, inward: int, judge: Judge, box: Mapping[str, Interval]
) -> Limit:
    """The limit of f at an end of a variable's range, which lies in the direction `inward` of it.

    An end of None is infinite. `judge` and `box` describe the other variables.
    """
    x, limits = variable(_X), _Limits(judge, box)
    found = limits.by_continuity(f, name, -inward * inf if end is None else end)
    if found is None:
        moved = substitute(f, {name: -inward * x if end is None else end + inward * x**-1})
        found = limits.limit(moved.fold(limits.regular))
    if isinstance(found, Term) and found.names & limits.bounded:
        raise StuckError
    return found


class _Limits:
    """Limits as the variable _X rises to infinity."""

    def __init__(self, judge: Judge, box: Mapping[str, Interval]) -> None:
        self.judge, self.box = judge, box
        # Each stands for a function with values in [-1, 1]. Signs are proved on that whole compact
        # range, so the expansions are uniform in it.
        self.bounded: set[str] = set()
        self.leads: dict[Term, tuple[Term, Term]] = {}
        self.nesting = 0

    def fixed_sign(self, c: Term) -> int | None:
        if c.names & self.bounded:
            return range_sign(
                enclose(c, {**self.box, **dict.fromkeys(self.bounded, (-UNIT, UNIT))})
            )
        return self.judge(c, True)

    def sign(self, c: Term) -> int:
        """The sign that c has in the end."""
        if _X in c.names:
            return self.sign(self.leading(c)[1])
        if (found := self.fixed_sign(c)) is None:
            raise StuckError
        return found

    def limit(self, f: Term) -> Limit:
        if (found := self.by_continuity(f, _X, inf)) is not None:
            return found
        exponent, coefficient = self.leading(f)
        if (decay := self.sign(exponent)) >= 0:
            return ZERO if decay else self.limit(coefficient)
        if not (side := self.sign(coefficient)):
            raise StuckError
        return side * inf

    def by_continuity(self, f: Term, name: str, end: Limit) -> Limit | None:
        """The limit, if no indeterminate form is in the way."""
        limits: dict[Term, Limit] = {}
        for node in f.nodes:
            if name not in node.names or node.label:
                limits[node] = end if node.label == name else node
            elif (found := self._combine(node, [limits[arg] for arg in node.args])) is None:
                return None
            else:
                limits[node] = found
        return limits[f]

    def _combine(self, node: Term, args: list[Limit]) -> Limit | None:
        finite, function = [arg for arg in args if isinstance(arg, Term)], node.function
        if node.op == "mul":
            return self._combine_product(node, args)
        if function is None:
            if len(finite) == len(args):
                return rebuild(node, finite)
            pairs = zip(args, node.weights, strict=False)
            sides = {a if w > 0 else -a for a, w in pairs if isinstance(a, float)}
            return sides.pop() if len(sides) == 1 else None
        if len(finite) < len(args):
            is_end = function.trend and args[0] in function.domain
            return end_limit(function, 1 if args[0] == inf else -1) if is_end else None
        for end, inward in function.finite_ends:
            if (side := self.fixed_sign((finite[0] - end) * inward)) != 1:
                return end_limit(function, -inward) if side == 0 and function.trend else None
        return rebuild(node, finite)

    def _combine_product(self, node: Term, args: list[Limit]) -> Limit | None:
        finite, direction = ONE, 0
        for arg, q in zip(args, node.weights, strict=True):
            if isinstance(arg, Term):
                if q < 0 and not self.fixed_sign(arg):
                    return None
                finite *= ZERO if q.q != 1 and self.fixed_sign(arg) == 0 else arg**q
            elif q < 0:
                finite = ZERO
            else:
                direction = (direction or 1) * (-1 if arg < 0 and q.p % 2 else 1)
        if not direction:
            return finite
        side = self.fixed_sign(finite)
        return side * direction * inf if side else None

    def regular(self, node: Term, args: list[Term]) -> Term:
        """Rewrite a function whose operand tends to a singularity through exp and log.

        That needs an expansion at the singularity. A function that has none here is stuck.
        """
        if node.function is None or node.op in ("exp", "log") or _X not in node.names:
            return rebuild(node, args)
        u = args[0]
        if isinstance(target := self.limit(u), Term):
            if all(self.sign(gap) == 1 for gap in gaps(node.function, target)):
                return rebuild(node, args)
            if node.op != "psi":
                raise StuckError
            return psi(u + 1, node.value) - recurrence(u, node.value)
        side = 1 if target > 0 else -1
        if node.op == "atan":
            return side * PI / 2 - apply("atan", [u**-1])
        unknown = variable(f"#bounded{len(self.bounded)}")
        self.bounded.add(unknown.label)
        if node.op in ("sin", "cos"):
            return unknown
        kernel = rebuild(node, [side * u])
        if kernel.op != node.op or node.op not in ("erfc", "psi"):
            raise StuckError
        main, gap = envelope(kernel, _ASYMPTOTIC_TERMS)
        return main + unknown * gap if side > 0 else 2 - main - unknown * gap

    def leading(self, f: Term) -> tuple[Term, Term]:
        """(p, c) with f = c·w^p + o(w^p), where c varies more slowly than w."""
        if f not in self.leads:
            if self.nesting > _MAX_NESTING:
                raise StuckError
            self.nesting += 1  # a failure ends the whole limit, so nothing need undo this
            self.leads[f] = self._leading(f)
            self.nesting -= 1
        return self.leads[f]

    def _leading(self, f: Term) -> tuple[Term, Term]:
        x = variable(_X)
        # log w is the fastest exponent. If that is log x, then w = 1/x, and the coefficients are
        # functions of log x, which is renamed x.
        fastest, log_w, leaf = log(x), -x, monomial(ONE, -ONE)
        for node in f.nodes:
            if node.op == "exp" and _X in node.names:
                ratio = self.limit(cancel(node.args[0] / fastest))
                if isinstance(ratio, float):
                    fastest = node.args[0] * (1 if ratio > 0 else -1)
                    log_w, leaf = -fastest, monomial(x)
        for length in _LENGTHS:
            with suppress(TooShortError):
                series = f.fold(partial(self._expand, Truncated(length, self.sign), log_w, leaf))
                if series.terms or series.order is None:
                    return series.terms[0] if series.terms else (ZERO, ZERO)
        raise StuckError

    def _expand(
        self, do: Truncated, log_w: Term, leaf: Series, node: Term, args: list[Series]
    ) -> Series:
        """The series of a node in w. `leaf` is that of the variable."""
        if _X not in node.names or node.label:
            return leaf if node.label == _X else monomial(node)
        if node.op == "add":
            pairs = zip(args, node.weights, strict=True)
            scaled = [do.multiply(s, monomial(number(q))) for s, q in pairs]
            return do.add([monomial(number(node.value)), *scaled])
        if node.op == "mul":
            return reduce(do.multiply, map(do.power, args, node.weights), monomial(ONE))
        if node.op == "log":
            p, c, small = do.split_leading(args[0], allowed=(1,))
            constant = log(c) + p * log_w
            return do.compose(lambda k: number(fmpq(-((-1) ** k), k)) if k else constant, small)
        c, small = do.split_constant(args[0])
        if node.op == "exp":
            rate = self.limit(cancel(c / log_w)) if _X in c.names else ZERO
            if isinstance(rate, float):
                raise StuckError
            front = monomial(exp(expand(cancel(c - rate * log_w))), rate)
            return do.multiply(front, do.compose(lambda k: number(fmpq(1, factorial(k))), small))
        slopes = [rebuild(node, [variable(_X)])]
        for _ in range(do.length):
            slopes.append(derivative(slopes[-1], _X))
        return do.compose(lambda k: substitute(slopes[k], {_X: c}) / factorial(k), small)

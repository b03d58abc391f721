"""Exact limits of smooth terms, with the other variables held fixed.

A limit comes from continuity, or else from the leading term of an asymptotic series. The proof says
in which quantity to expand, and how far. Every sign that a step depends on is proved, for all
values of the other variables.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from math import factorial, inf

from flint import fmpq

from ...numerics.intervals import UNIT, Interval, range_sign
from ..algebra.calculus import derivative, envelope, recurrence
from ..algebra.functions import Limit, apply, end_limit, exp, gaps, log, psi, rebuild, substitute
from ..algebra.polynomials import cancel, expand, is_zero
from ..algebra.terms import ONE, PI, ZERO, Term, is_positive, number, variable
from ..budget import StuckError
from .enclosures import enclose
from .series import Series, TooShortError, Truncated, single
from .smoothing import Judge, smooth

X = "#x"
MAX_SERIES = 8
_MAX_NESTING = 12
_ASYMPTOTIC_TERMS = 3


@dataclass(frozen=True)
class Expansion:
    """Expand f to `length` terms in powers of exp(-scale), or of 1/X if there is no scale."""

    f: Term
    length: int
    scale: Term | None = None


class Asymptotics:
    """Limits as the variable X rises to infinity. `judge` and `box` describe the others."""

    def __init__(
        self, judge: Judge, box: Mapping[str, Interval], plan: Iterable[Expansion]
    ) -> None:
        self.judge, self.box = judge, box
        self.plan = {each.f: each for each in plan}
        # Each stands for a function with values in [-1, 1]. Signs are proved on that whole compact
        # range, so the expansions are uniform in it.
        self.bounded: set[str] = set()
        self.leads: dict[Term, tuple[Term, Term]] = {}
        self.nesting = 0

    def at_end(self, f: Term, name: str, end: Term | None, inward: int) -> Limit:
        """The limit at an end of a variable's range, which lies in the direction `inward` of it."""
        found = self.by_continuity(f, name, -inward * inf if end is None else end)
        if found is None:
            x = variable(X)
            moved = substitute(f, {name: -inward * x if end is None else end + inward * x**-1})
            found = self.limit(moved.fold(self.regular))
        if isinstance(found, Term) and found.names & self.bounded:
            raise StuckError("the term may oscillate")
        return found

    def smoothed(self, f: Term, centre: Mapping[str, Term]) -> Term:
        """A term that equals f for large X, and is smooth in X there. `centre` is any point."""
        done: dict[Term, Term] = {}
        for node in f.nodes:
            try:
                smooth(node, self.final_sign, lambda: {**centre, X: number(2**80)}, done)
            except StuckError:
                if X in node.names:
                    raise
                done[node] = node  # it is a constant, smooth or not
        return done[f]

    def final_sign(self, g: Term, strict: bool = True) -> int | None:
        """The sign that a smooth term has for all large X, as a `Judge` gives it."""
        if X not in g.names:
            return self.judge(g, strict)
        try:
            return 1 if is_positive(g) else 0 if is_zero(g) else self.sign(g.fold(self.regular))
        except StuckError:
            return None

    def fixed_sign(self, c: Term) -> int | None:
        if c.names & self.bounded:
            return range_sign(
                enclose(c, {**self.box, **dict.fromkeys(self.bounded, (-UNIT, UNIT))})
            )
        return self.judge(c, True)

    def sign(self, c: Term) -> int:
        """The sign that c has in the end."""
        if X in c.names:
            if not (side := self.sign(self.leading(c)[1])):  # a later term would decide
                raise StuckError("the leading coefficient is 0")
            return side
        if (found := self.fixed_sign(c)) is None:
            raise StuckError("a coefficient has no known sign")
        return found

    def limit(self, f: Term) -> Limit:
        if (found := self.by_continuity(f, X, inf)) is not None:
            return found
        exponent, coefficient = self.leading(f)
        if (decay := self.sign(exponent)) >= 0:
            return ZERO if decay else self.limit(coefficient)
        if not (side := self.sign(coefficient)):
            raise StuckError("the leading coefficient is 0")
        return side * inf

    def by_continuity(self, f: Term, name: str, end: Limit) -> Limit | None:
        """The limit, if no indeterminate form is in the way."""
        limits: dict[Term, Limit] = {}
        for node in f.nodes:
            if not self._moves(node, name) or node.label:
                limits[node] = end if node.label == name else node
            elif (found := self._combine(node, [limits[arg] for arg in node.args])) is None:
                return None
            else:
                limits[node] = found
        return limits[f]

    def _moves(self, node: Term, name: str) -> bool:
        """A term in a bounded function is no constant: it may come close to a pole."""
        return name in node.names or not self.bounded.isdisjoint(node.names)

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
        if node.function is None or node.op in ("exp", "log") or X not in node.names:
            return rebuild(node, args)
        u = args[0]
        if isinstance(target := self.limit(u), Term):
            if all(self.sign(gap) == 1 for gap in gaps(node.function, target)):
                return rebuild(node, args)
            if node.op != "psi":
                raise StuckError("a function has no expansion at the end of its domain")
            return psi(u + 1, node.value) - recurrence(u, node.value)
        side = 1 if target > 0 else -1
        if node.op == "atan":
            return side * PI / 2 - apply("atan", [u**-1])
        unknown = variable(f"#bounded{len(self.bounded)}")
        self.bounded.add(unknown.label)
        if node.op in ("sin", "cos"):
            return unknown
        if node.op not in ("erfc", "psi"):
            raise StuckError("a function has no expansion at infinity")
        main, gap = envelope(rebuild(node, [side * u]), _ASYMPTOTIC_TERMS)
        return main + unknown * gap if side > 0 else 2 - main - unknown * gap

    def leading(self, f: Term) -> tuple[Term, Term]:
        """(p, c) with f = c·w^p + o(w^p), where c varies more slowly than w."""
        if f not in self.leads:
            if self.nesting > _MAX_NESTING:
                raise StuckError("the expansions are nested too deeply")
            self.nesting += 1  # if a failure leaves it raised, later expansions only stop sooner
            self.leads[f] = self.planned(f)
            self.nesting -= 1
        return self.leads[f]

    def planned(self, f: Term) -> tuple[Term, Term]:
        """The leading term, by the expansion that the proof names."""
        if f not in self.plan:
            raise StuckError("a limit lacks its expansion")
        return self.expanded(self.plan[f])

    def expanded(self, how: Expansion) -> tuple[Term, Term]:
        """The leading term in w. Each coefficient varies more slowly than every power of w.

        That holds if the scale outgrows log X and every exponent inside itself (Gruntz).
        """
        x, scale = variable(X), how.scale
        if not 0 < how.length <= MAX_SERIES:
            raise StuckError("a series has no such length")
        if scale is None:  # the coefficients are functions of log X, which is renamed X
            log_w, leaf = -x, single(ONE, -ONE)
        else:
            log_w, leaf = -scale, single(x)
            if not {scale, log_w} & set(exponents(how.f)):
                raise StuckError("the scale is not an exponent of the term")
            if self.limit(cancel(scale / log(x))) != inf:
                raise StuckError("the scale grows too slowly")
            if any(self.limit(cancel(u / scale)) is not ZERO for u in exponents(scale)):
                raise StuckError("the scale holds an exponent that is as fast")
        series = how.f.fold(partial(self._expand, Truncated(how.length, self.sign), log_w, leaf))
        if not series.terms and series.order is not None:
            raise TooShortError
        return series.terms[0] if series.terms else (ZERO, ZERO)

    def _expand(
        self, do: Truncated, log_w: Term, leaf: Series, node: Term, args: list[Series]
    ) -> Series:
        """The series of a node in w. `leaf` is that of the variable."""
        if not self._moves(node, X) or node.label:
            return leaf if node.label == X else single(node)
        if node.op == "add":
            pairs = zip(args, node.weights, strict=True)
            scaled = [do.multiply(s, single(number(q))) for s, q in pairs]
            return do.add([single(number(node.value)), *scaled])
        if node.op == "mul":
            return reduce(do.multiply, map(do.power, args, node.weights), single(ONE))
        if node.op == "log":
            p, c, small = do.split_leading(args[0], allowed=(1,))
            constant = log(c) + p * log_w
            return do.compose(lambda k: number(fmpq(-((-1) ** k), k)) if k else constant, small)
        c, small = do.split_constant(args[0])
        if node.op == "exp":
            rate = self.limit(cancel(c / log_w)) if X in c.names else ZERO
            if isinstance(rate, float):
                raise StuckError("an exponent is faster than the scale")
            front = single(exp(expand(cancel(c - rate * log_w))), rate)
            return do.multiply(front, do.compose(lambda k: number(fmpq(1, factorial(k))), small))
        slopes = [rebuild(node, [variable(X)])]
        for _ in range(do.length):
            slopes.append(derivative(slopes[-1], X))
        return do.compose(lambda k: substitute(slopes[k], {X: c}) / factorial(k), small)


def exponents(f: Term) -> list[Term]:
    """The operands of the exponentials in a term that vary, inner ones first."""
    return [node.args[0] for node in f.nodes if node.op == "exp" and X in node.names]

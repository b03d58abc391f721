"""The sign of a function of one variable near an end of its range, where enclosures fail.

The method is Rolle's: divide so that differentiation removes a kernel, find the sign of the
derivative in the same way, and compare with the limit.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from flint import arb, ctx, fmpq

from ...checker.algebra.calculus import derivative
from ...checker.algebra.functions import Limit, log
from ...checker.algebra.polynomials import expand, factor, root_split
from ...checker.algebra.terms import ONE, ZERO, Term, is_positive, normalised, number
from ...checker.analysis.enclosures import ball_sign, taylor, value
from ...checker.analysis.rationals import beside, magnitude
from ...checker.analysis.signs import constant_sign
from ...checker.analysis.smoothing import smooth
from ...checker.budget import StuckError
from ...checker.goals import Box, Goal, Span, Step
from ...checker.rules.algebra import (
    factors,
    logarithms,
    monomial,
    shift,
    smoothing,
    squares,
    summands,
)
from ...checker.rules.bounds import between, two_bounds
from ...checker.rules.calculus import divided, monotone, vanishes_to, zero
from ...checker.rules.domains import enclosure
from ...checker.rules.premises import Rule
from ...numerics.intervals import INF
from ...precision import workprec
from ..inquiry import Found, Inquiry
from ..rounding import simplest
from ..shapes import divisors, exponential_split, is_log_like, kernels, linear_in

_HALVINGS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
_FAR_HALVINGS = (*_HALVINGS, *(64 << k for k in range(10)))
_TAYLOR_TERMS = (6, 26)
_MAX_NESTING = 24
# The rule, and its witness, that shows f > 0 (for 1) or -f > 0 (for -1).
Reason = Callable[[int], tuple[Rule, dict[str, Any]]]


class Germ:
    """Signs between an `end` and an `edge`.

    The edge only moves towards the end, so every sign that was found earlier stays true.
    """

    def __init__(self, name: str, end: Term | None, inward: int, edge: fmpq, effort: int) -> None:
        self.name, self.end, self.inward, self.edge = name, end, inward, edge
        self.effort, self.allowance = effort, 150 << effort
        self.known: dict[Term, Found | None] = {}
        self.smoothed: dict[Term, Term] = {}
        self.multiples: dict[Term, Found] = {}  # what is known, by `normalised` terms
        self.nesting = 0

    @property
    def box(self) -> Box:
        """The open range."""
        return self._up_to(self.edge)

    def _up_to(self, edge: fmpq) -> Box:
        return Box((Span(self.name, self.end, self.end).with_end(-self.inward, number(edge)),))

    def find(self, f: Term) -> Found | None:
        """The sign and its proof."""
        if found := self.known.get(f) or self.multiples.get(normalised(f)):
            return found
        if f not in self.known and self.nesting < _MAX_NESTING and self.allowance > 0:
            self.known[f] = None
            self.nesting += 1
            with suppress(StuckError):
                if found := self._find(f):
                    self.known[f] = self.multiples[normalised(f)] = found
                    self.multiples[normalised(-f)] = -found[0], found[1]
            self.nesting -= 1
        return found

    def _judge(self, f: Term, strict: bool) -> int | None:
        return found[0] if (found := self.find(f)) else None

    def _need(self, f: Term) -> int:
        if (found := self.find(f)) is None:
            raise StuckError
        return found[0]

    def _inquiry(self) -> Inquiry:
        return Inquiry(lambda f, *_: self.find(f))

    def _conclude(self, f: Term, sign: int, reason: Reason) -> Found:
        """The steps for a sign that was found. For 0 they show f >= 0 and -f >= 0."""
        sides = [sign] if sign else [1, -1]
        return sign, tuple(self._step(f * side, bool(sign), *reason(side)) for side in sides)

    def _step(self, f: Term, strict: bool, lemma: Rule, witness: dict[str, Any]) -> Step:
        edge, use, proofs = self.edge, self._inquiry(), list[Step]()
        goal = Goal(f, self.box.only(f.names), strict)
        for needed in lemma(use, goal, **witness):
            if (found := self.find(needed.f)) is None or found[0] < needed.strict:
                raise StuckError
            proofs += found[1]
        if edge != self.edge:  # a premise holds on a shorter range only
            return self._step(f, strict, lemma, witness)
        return use.step(lemma, goal, witness, proofs)

    def _plainly(self, f: Term, sign: int) -> Found:
        goals = [Goal(f * side, self.box.only(f.names), bool(sign)) for side in (1, -1)]
        chosen = [goals[sign < 0]] if sign else goals
        return sign, tuple(Step(goal, enclosure.__name__, bits=ctx.prec) for goal in chosen)

    def _near_end(self) -> dict[str, Term]:
        return {self.name: number(list(self._edges((0, _HALVINGS[-1])))[-1])}

    def _find(self, f: Term) -> Found | None:
        if not f.names:
            sign = constant_sign(f)
            return None if sign is None else self._plainly(f, sign)
        sign = 1 if is_positive(f) else self._shrink(lambda edge: self._up_to(edge).sign(f))
        if sign:
            return self._plainly(f, sign)
        self.allowance -= 1
        if (g := smooth(f, self._judge, self._near_end, self.smoothed)) is not f:
            return self._conclude(f, self._need(g), lambda side: (smoothing, {}))
        for method in (
            self._by_taylor,
            self._by_recurrence,
            self._by_dominance,
            self._by_factors,
            self._by_logarithms,
            self._by_envelope,
            self._by_squaring,
            self._by_derivative,
        ):
            with suppress(StuckError):
                if found := method(f):
                    return found
        return None

    def _edges(self, halvings: tuple[int, ...]) -> Iterator[fmpq]:
        """Edges ever nearer to the end."""
        for k in halvings:
            if k == 0:
                yield self.edge
            elif self.end is None:
                yield -self.inward * fmpq(2) ** (k + max(magnitude(self.edge), 0))
            else:
                start = beside(self.end, self.inward)
                gap = (self.edge - start) / 2**k
                if gap * self.inward > 0:
                    yield simplest(*sorted([start + gap / 2, start + gap])) if start else gap

    def _shrink(self, sign_up_to: Callable[[fmpq], int | None]) -> int | None:
        """Move to the first edge for which a sign is certain, if the last has one."""
        if sign := sign_up_to(self.edge):
            return sign
        if sign_up_to(list(self._edges((0, _HALVINGS[-1])))[-1]):
            for edge in self._edges(_HALVINGS[1:]):
                if sign := sign_up_to(edge):
                    self.edge = edge
                    return sign
        return None

    def _by_taylor(self, f: Term) -> Found | None:
        if self.end is None:
            return None
        for count in _TAYLOR_TERMS:
            if (series := taylor(f, self.name, value(self.end, {}), count)) is None:
                return None
            if order := next((k for k, c in enumerate(series) if ball_sign(c)), None):
                break
        else:
            return None
        if not vanishes_to(f, self.name, self.end, order):
            return None

        def top_sign(edge: fmpq) -> int | None:
            low, high = self._up_to(edge)[self.name].interval()
            over = taylor(f, self.name, low.union(high), order + 1)
            return None if over is None else ball_sign(over[order])

        if not (top := self._shrink(top_sign)):
            return None
        sign = top * self.inward**order
        witness = {"inward": self.inward, "order": order}
        return sign, (self._inquiry().step(zero, Goal(f * sign, self.box, True), witness, ()),)

    def _limit(self, f: Term) -> Limit:
        return self._inquiry().limit(f, self.box, self.name, self.inward)

    def _by_recurrence(self, f: Term) -> Found | None:
        """Move loggamma off its pole at 0."""
        nodes = (node for node in f.nodes if node.op == "psi" and node.names and self.end)
        if (
            pole := next((node for node in nodes if self._limit(node.args[0]) is ZERO), None)
        ) is None:
            return None
        [moved] = shift(self._inquiry(), Goal(f), pole, 1)
        return self._conclude(f, self._need(moved.f), lambda _: (shift, {"kernel": pole, "by": 1}))

    def _as_sum(self, f: Term, sign: int, parts: list[Term]) -> Found:
        """Each part has this sign, or is 0."""
        first, *others = sorted(parts, key=lambda part: not self._need(part))
        return self._conclude(
            f,
            sign,
            lambda s: (summands, {"first": first * s, "others": tuple(x * s for x in others)}),
        )

    def _by_dominance(self, f: Term) -> Found | None:
        """One summand outweighs each of the others many times over. Pairs are easier than sums."""
        parts = [term * q for term, q in expand(f).summands()]
        if len(parts) < 3 or len(kernels(expand(f), self.name)) < 2:
            return None
        probe = {self.name: arb(list(self._edges((0, 8 if self.end is None else 48)))[-1])}
        sizes = {part: abs(value(part, probe)) for part in parts}
        parts.sort(key=lambda part: sizes[part].upper() if sizes[part].is_finite() else INF)
        top = parts.pop()
        if not sizes[top] > 4 * len(parts) * sizes[parts[-1]]:
            return None
        sign, portion, pairs = self._need(top), top / len(parts), []
        for part in parts:
            if self._need(part) == sign:
                pairs += [part, portion]
            elif self._need(top + part * len(parts)) == sign:
                pairs.append(part + portion)
            else:
                return None
        return self._as_sum(f, sign, pairs)

    def _by_factors(self, f: Term) -> Found | None:
        [(term, scale), *others] = f.summands()
        if not others and term.op == "mul":  # f is smooth, so a root is positive
            lemma, parts = monomial, [(base, int(q)) for base, q in term.pairs() if q.q == 1]
        else:
            lemma, (scale, parts) = factors, factor(f)
        if len(parts) == 1 and parts[0][0] is f:
            return None
        if len(parts) == 1 and scale > 0 and f is parts[0][0] * scale:
            return self.find(parts[0][0])
        sign = constant_sign(number(scale)) or 0
        for part, n in parts:
            sign *= self._need(part) ** abs(n)
        return self._conclude(f, sign, lambda side: (lemma, {}))

    def _compare(self, f: Term, a: Term, b: Term, lemma: Rule, **own: Any) -> Found:
        """f is a + b. If those have opposite signs, compare their logarithms or their squares."""
        sign, other = self._need(a), self._need(b)
        if sign * other >= 0:
            return self._as_sum(f, sign or other, [a, b])
        p, n = (a, -b) if sign > 0 else (b, -a)
        sign = self._need(log(p) - log(n) if lemma is logarithms else p**2 - n**2)
        witnesses = {1: {"p": p, "n": n}, -1: {"p": n, "n": p}}
        return self._conclude(f, sign, lambda side: (lemma, witnesses[side] | own))

    def _by_logarithms(self, f: Term) -> Found | None:
        """Differentiation would never remove a log or loggamma that sits in an exponent."""
        exponentials = [k for k in kernels(f, self.name) if k.op == "exp"]
        inner = [part for k in exponentials for part in k.parts if part.names]
        nested = any(part.op == "exp" or is_log_like(part) for part in inner)
        if not nested or not (pair := exponential_split(f, self.name)):
            return None
        return self._compare(f, *pair, logarithms)

    def _by_envelope(self, f: Term) -> Found | None:
        """f is linear in a kernel, and has one sign at both of the kernel's bounds."""
        for kernel in kernels(f, self.name) if self.end is None else []:
            if kernel.op in ("psi", "sin", "cos") and (pair := linear_in(f, kernel)):
                return self._between(f, kernel, *pair)
        return None

    def _between(self, f: Term, kernel: Term, a: Term, b: Term) -> Found | None:
        for terms in range(3 + self.effort) if kernel.op == "psi" else [0]:
            signs = [self._judge(a + b * bound, True) for bound in two_bounds(kernel, terms)]
            if signs[0] is not None and signs[0] == signs[1]:
                break
        else:
            return None
        own = {"kernel": kernel, "terms": terms}
        return self._conclude(f, signs[0], lambda s: (between, {**own, "a": a * s, "b": b * s}))

    def _by_squaring(self, f: Term) -> Found | None:
        present = kernels(f, self.name)
        if any(map(is_log_like, present)):
            return None
        for root in present:
            if root.args[0].op != "var" and (pair := root_split(f, root)):
                return self._compare(f, pair[0], pair[1] * root, squares, partly=False)
        return None

    def _by_derivative(self, f: Term) -> Found | None:
        if any(kernel.op == "psi" for kernel in kernels(f, self.name)) and self.end is None:
            return None
        divisor = next(iter(divisors(f, self.name)), ONE)
        divisor = divisor * self._need(divisor) if divisor.names else ONE
        start = self._limit(g := divided(f, divisor))
        side = (1 if start > 0 else -1) if isinstance(start, float) else constant_sign(start)
        if side is None:
            return None
        drift = self._need(derivative(g, self.name)) * self.inward
        if is_spent := side * drift < 0:  # it heads for 0, so it is nearest to 0 at the edge
            self._move_to_sign(g, side)
        inward = -self.inward if is_spent else self.inward
        strictly = bool(drift and not side)
        witness = {"name": self.name, "divisor": divisor, "inward": inward, "strictly": strictly}
        return self._conclude(f, side or drift, lambda side: (monotone, witness))

    def _move_to_sign(self, g: Term, side: int) -> None:
        for edge in self._edges(_FAR_HALVINGS):
            with workprec(max(ctx.prec, min(256 + 4 * edge.height_bits(), 2048))):
                if ball_sign(value(g, {self.name: arb(edge)})) == side:
                    self.edge = edge
                    return
        raise StuckError

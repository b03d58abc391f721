"""The sign of a function of one variable near an end of its range, where enclosures fail.

The method is Rolle's: divide so that differentiation removes a kernel, find the sign of the
derivative in the same way, and compare with the limit.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import arb, ctx, fmpq

from ...numerics.intervals import INF, Interval, ends, range_sign
from ...precision import workprec
from ..algebra.calculus import derivative, envelope, recurrence
from ..algebra.display import exact_text
from ..algebra.functions import log, psi, replace, substitute
from ..algebra.polynomials import expand, factor, factored
from ..algebra.shapes import (
    divisors,
    exponential_split,
    is_log_like,
    kernels,
    linear_in,
    root_split,
)
from ..algebra.smoothing import smooth
from ..algebra.terms import ONE, ZERO, Term, is_positive, number, total
from ..budget import StuckError
from ..steps import SIGNS, Step, notable
from .enclosures import ball_sign, enclose, taylor, value
from .limits import limit
from .rationals import beside, magnitude, simplest
from .signs import constant_sign

_HALVINGS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
_FAR_HALVINGS = (*_HALVINGS, *(64 << k for k in range(10)))
_TAYLOR_TERMS = (6, 26)
_MAX_NESTING = 24
Found = tuple[int, Step]


class Germ:
    """Signs between `end` (excluded) and `edge` (included).

    The edge only moves towards the end, so every sign that was found earlier stays true.
    """

    def __init__(self, name: str, end: Term | None, inward: int, edge: fmpq, effort: int) -> None:
        self.name, self.end, self.inward, self.edge = name, end, inward, edge
        self.effort, self.allowance = effort, 150 << effort
        self.known: dict[Term, Found | None] = {}
        self.smoothed: dict[Term, Term] = {}
        self.nesting = 0

    def __str__(self) -> str:
        edge = exact_text(self.edge)
        if self.inward > 0:
            return f"{self.name} in ({self.end or '-inf'}, {edge}]"
        return f"{self.name} in [{edge}, {self.end or 'inf'})"

    def find(self, f: Term) -> Found | None:
        """The sign and its proof."""
        if f not in self.known and self.nesting < _MAX_NESTING and self.allowance > 0:
            self.known[f] = None
            self.nesting += 1
            with suppress(StuckError):
                self.known[f] = self._find(f)
            self.nesting -= 1
        return self.known.get(f)

    def _judge(self, f: Term, strict: bool) -> int | None:
        return found[0] if (found := self.find(f)) else None

    def _need(self, f: Term, steps: list[Step]) -> int:
        if (found := self.find(f)) is None:
            raise StuckError
        steps.append(found[1])
        return found[0]

    def _find(self, f: Term) -> Found | None:
        if not f.names:
            sign = constant_sign(f)
            return None if sign is None else (sign, Step("{} {}.", f, SIGNS[sign], routine=True))
        if is_positive(f):
            return 1, Step("{} > 0.", f, routine=True)
        if found := self._by_enclosure(f):
            return found
        self.allowance -= 1
        if (g := smooth(f, self._judge, self.smoothed)) is not f:
            sign = self._need(g, steps := list[Step]())
            sentence = "{} {}, as it equals {} here."
            return sign, Step(sentence, f, SIGNS[sign], g, after=steps, routine=steps[0].routine)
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

    def _hull(self, edge: fmpq) -> Interval:
        outer = (-INF, INF) if self.end is None else ends(value(self.end, {}))
        inner = ends(arb(edge))
        return (outer[0], inner[1]) if self.inward > 0 else (inner[0], outer[1])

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

    def _by_enclosure(self, f: Term) -> Found | None:
        if sign := self._shrink(lambda e: range_sign(enclose(f, {self.name: self._hull(e)}))):
            return sign, Step("{} {}, by interval arithmetic.", f, SIGNS[sign], routine=True)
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
        doubtful = [k for k in range(order) if not series[k].is_zero()]
        slope = f
        for k in range(max(doubtful, default=-1) + 1):
            slope = derivative(slope, self.name) if k else f
            if k in doubtful and constant_sign(substitute(slope, {self.name: self.end})) != 0:
                return None

        def top_sign(edge: fmpq) -> int | None:
            low, high = self._hull(edge)
            over = taylor(f, self.name, low.union(high), order + 1)
            return None if over is None else ball_sign(over[order])

        if not (top := self._shrink(top_sign)):
            return None
        sentence = "{} {}: it has a zero of order {} at {}, and its derivative of that order is {}."
        sign = top * self.inward**order
        return sign, Step(sentence, f, SIGNS[sign], order, self.end, SIGNS[top])

    def _by_recurrence(self, f: Term) -> Found | None:
        """Move loggamma off its pole at 0."""
        for node in f.nodes if self.end is not None else []:
            if node.op == "psi" and node.names:
                u = node.args[0]
                if limit(u, self.name, self.end, self.inward, constant_sign, {}) is ZERO:
                    equal = psi(u + 1, node.value) - recurrence(u, node.value)
                    return self.find(replace(f, {node: equal}))
        return None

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
        steps: list[Step] = []
        sign = self._need(top, steps)
        for part in parts:
            if all(self._need(g, steps) != sign for g in (part, top + part * len(parts))):
                return None
        sentence = "{} {}, because {} outweighs the other terms."
        return sign, Step(sentence, f, SIGNS[sign], top, after=notable(steps))

    def _by_factors(self, f: Term) -> Found | None:
        [(term, scale), *others] = f.summands()
        if not others and term.op == "mul":  # f is smooth, so a root is positive
            parts = [(base, int(q)) for base, q in term.pairs() if q.q == 1]
            product = f
        else:
            scale, parts = factor(f)
            product = factored(scale, parts)
        if len(parts) == 1 and parts[0][0] is f:
            return None
        steps: list[Step] = []
        sign = constant_sign(number(scale)) or 0
        for part, n in parts:
            sign *= self._need(part, steps) ** abs(n)
        if len(parts) == 1 and scale > 0 and product is parts[0][0] * scale:
            return sign, steps[0]
        shown = notable(steps)
        reason = "by the signs of its factors" if product is f else Step("as it equals {}", product)
        routine = not shown and product is f
        return sign, Step("{} {}, {}.", f, SIGNS[sign], reason, after=shown, routine=routine)

    def _by_logarithms(self, f: Term) -> Found | None:
        """Differentiation would never remove a log or loggamma that sits in an exponent."""
        exponentials = [k for k in kernels(f, self.name) if k.op == "exp"]
        inner = [part for k in exponentials for part in k.parts if part.names]
        nested = any(part.op == "exp" or is_log_like(part) for part in inner)
        if not nested or not (pair := exponential_split(f, self.name)):
            return None
        steps: list[Step] = []
        a, b = (self._need(part, steps) for part in pair)
        if a * b >= 0:
            sign = a or b
            return sign, Step("{} {}, as are its parts.", f, SIGNS[sign], after=notable(steps))
        gap = log(pair[0] * a) - log(pair[1] * b)
        sign = a * self._need(gap, steps)
        sentence = "{} {}, by comparing the logarithms of its two parts."
        return sign, Step(sentence, f, SIGNS[sign], after=notable(steps))

    def _by_envelope(self, f: Term) -> Found | None:
        """f is linear in a kernel, and has one sign at both of the kernel's bounds."""
        for kernel in kernels(f, self.name) if self.end is None else []:
            if kernel.op not in ("psi", "sin", "cos") or not (pair := linear_in(f, kernel)):
                continue
            for terms in range(3 + self.effort) if kernel.op == "psi" else [0]:
                main, gap = envelope(kernel, terms) if kernel.op == "psi" else (-ONE, ONE * 2)
                found = [self.find(pair[0] + pair[1] * bound) for bound in (main, main + gap)]
                if found[0] and found[1] and found[0][0] == found[1][0]:
                    sentence = "{} {}, because {} lies between {} and {}."
                    words = (f, SIGNS[found[0][0]], kernel, main, main + gap)
                    return found[0][0], Step(sentence, *words, after=[found[0][1], found[1][1]])
            return None
        return None

    def _by_squaring(self, f: Term) -> Found | None:
        present = kernels(f, self.name)
        if any(map(is_log_like, present)):
            return None
        for root in present:
            if root.args[0].op != "var" and (pair := root_split(f, root)):
                steps: list[Step] = []
                a, b = (self._need(part, steps) for part in pair)
                squares = total([(pair[0] ** 2, 1), (pair[1] ** 2 * root**2, -1)])
                sign = (a or b) if a * b >= 0 else a * self._need(squares, steps)
                sentence = "{} {}, by comparing the part that has {} with the rest, in squares."
                return sign, Step(sentence, f, SIGNS[sign], root, after=notable(steps))
        return None

    def _by_derivative(self, f: Term) -> Found | None:
        if any(kernel.op == "psi" for kernel in kernels(f, self.name)) and self.end is None:
            return None
        steps: list[Step] = []
        divisor = next(iter(divisors(f, self.name)), ONE)
        divisor = divisor if divisor.names else ONE
        if not (divisor_sign := self._need(divisor, steps)):
            return None
        g = total((term / divisor, q) for term, q in f.summands())
        start = limit(g, self.name, self.end, self.inward, constant_sign, {})
        side = (1 if start > 0 else -1) if isinstance(start, float) else constant_sign(start)
        if side is None:
            return None
        slope = self._need(derivative(g, self.name), steps)
        drift = slope * self.inward
        sign = (side or drift) * divisor_sign
        course = ("is constant", "increases", "decreases")[slope]
        if side * drift < 0:
            self._move_to_sign(g, side)
            course += f", is still {SIGNS[side]} at {exact_text(self.edge)},"
        sentence = "{} {}, because {} {} and tends to {} at the end."
        subject = "it" if divisor is ONE else Step("its quotient by {}", divisor)
        return sign, Step(sentence, f, SIGNS[sign], subject, course, start, after=notable(steps))

    def _move_to_sign(self, g: Term, side: int) -> None:
        for edge in self._edges(_FAR_HALVINGS):
            with workprec(max(ctx.prec, min(256 + 4 * edge.height_bits(), 2048))):
                if ball_sign(value(g, {self.name: arb(edge)})) == side:
                    self.edge = edge
                    return
        raise StuckError

"""The ball of an integral at a point: Taylor forms on pieces, and a power of y above each tail."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any, NamedTuple

from flint import arb, ctx

from ...numerics.intervals import INF, ends
from ...precision import workprec
from ..algebra.calculus import derivative
from ..algebra.functions import exp, log, rebuild, substitute
from ..algebra.operators import Operator
from ..algebra.polynomials import expand
from ..algebra.terms import Term, total, variable
from ..budget import StuckError, budget, clock
from .enclosures import ball_of, ball_sign, enclose, evaluate, taylor, value

_Y = "#y"
_MAX_BITS = 100
_BOUNDED = ("sin", "cos", "atan", "erfc")
_NAN, _NIL, _UNIT = arb.nan(), arb(0), arb(1)


class Order(NamedTuple):
    """For y >= Y > 1, a term is defined and lies in size·(y/Y)^p·(log y/log Y)^q."""

    size: arb
    p: arb = _NIL
    q: arb = _NIL

    def rate(self, log_y: arb) -> arb:
        """A power of y/Y that is at least as large."""
        return self.p + self.q.max(_NIL) / log_y

    def within(self, p: arb, q: arb, log_y: arb) -> arb:
        """Its size in another order."""
        if (self.p == p and self.q == q) or self.size.is_zero():
            return self.size
        is_less = Order(self.size, self.p - p, self.q - q).rate(log_y) <= 0
        return self.size.union(_NIL) if is_less else _NAN


def _order(log_y: arb, node: Term, args: list[Order]) -> Order:
    if not all(u.size.is_finite() for u in args):
        return Order(_NAN)
    if node.op in ("mul", "abs", "sign") or (node.op == "pow" and _Y not in node.args[1].names):
        by: Sequence[Any]
        by = [args[1].size, 0] if node.op == "pow" else node.weights or [int(node.op == "abs")]
        p, q = (sum((u[k] * w for u, w in zip(args, by, strict=True)), _NIL) for k in (1, 2))
        return Order(ball_of(node, [u.size for u in args]), p, q)
    if node.op in ("add", "max"):
        present = [u for u in args if not u.size.is_zero()] + [Order(_UNIT)] * bool(node.value)
        p, q = max(((u.p.upper(), u.q.upper()) for u in present), default=(_NIL, _NIL))
        sizes = [u.within(p, q, log_y) for u in args]
        if node.op == "max":
            a, b = sizes
            return args[0] if a > b else args[1] if b > a else Order(ball_of(node, sizes), p, q)
        constant = Order(arb(node.value)).within(p, q, log_y)
        return Order(sum((x * w for x, w in zip(sizes, node.weights, strict=True)), constant), p, q)
    size, p, q = args[0]
    if node.op == "log" and not (p.is_zero() and q.is_zero()):
        return Order(size.log().union(p * log_y) + q * _NIL.union(0.37), _NIL, _UNIT)
    if (node.op == "exp" and size < 0) or (node.op == "erfc" and size > 0):
        top = (size if node.op == "exp" else -size * size).upper()  # erfc(u) <= exp(-u²)
        if p >= 0 and q >= 0 and (rate := p + int(q >= 1) / log_y) > 0:
            return Order(top.exp().union(_NIL), (top * rate).upper())
    ball = ball_of(node, [u.within(_NIL, _NIL, log_y) for u in args])
    return Order(arb(0, 2) if node.op in _BOUNDED and not ball.is_finite() else ball)


def _refined(fixed: dict[Term, arb], log_y: arb, node: Term, args: list[Order]) -> Order:
    """Where a term vanishes at 1/y = 0, Taylor's theorem gives its order."""
    found = _order(log_y, node, args)
    if found.size.contains(0) and found.p.is_zero() and node.op != "mul":
        f, s = substitute(node, {_Y: variable(_Y) ** -1}), (-log_y).exp()
        first, around = (taylor(f, _Y, x, 4, fixed) for x in (_NIL, s.union(_NIL)))
        if first and around and (k := next((k for k in range(3) if not first[k].is_zero()), 3)):
            return Order(around[k] * s**k, arb(-k))
    return found


def _tail(g: Term, fixed: dict[Term, arb], log_y: arb) -> arb:
    """The integral of g from Y on."""
    known = {u: Order(ball) for u, ball in fixed.items()}
    point = {u.label: order for u, order in known.items()} | {_Y: Order(log_y.exp(), _UNIT)}
    order = evaluate(partial(_refined, fixed, log_y), g, point, known, weight=8)
    if order.size.is_zero():
        return _NIL
    p = order.rate(log_y).upper()
    return order.within(p, _NIL, log_y) * log_y.exp() / (-1 - p) if p < -1 else _NAN


def _part(g: Term, h: Term, fixed: dict[Term, arb], n: int, low: arb, high: arb) -> arb:
    """The integral of g(y)dy = h(u)du over a range of u = log y. Taylor forms have even order n."""
    if high == INF:
        return _tail(g, fixed, low)
    middle, r, whole = (low + high) / 2, (high - low) / 2, low.union(high)
    point = {u.label: ball for u, ball in fixed.items()} | {_Y: whole}
    around = taylor(h, _Y, whole, n + 1, fixed)
    if not (around or value(h, point, dict(fixed)).is_finite()):
        return _NAN
    known = {u: ends(ball) for u, ball in fixed.items()}
    found = arb.union(*enclose(h, {name: ends(x) for name, x in point.items()}, known)) * 2 * r
    if around and abs(around[n]).upper() * r ** (n + 1) < found.rad():
        terms = [*(taylor(h, _Y, middle, n, fixed) or [_NAN] * n), around[n]]
        return sum((2 * terms[k] * r ** (k + 1) / (k + 1) for k in range(0, n + 1, 2)), _NIL)
    return found


def as_exponentials(f: Term, name: str, places: tuple[int, ...] = (0, 1)) -> Term:
    """f with exp(v·log u) for each power u^v whose base (0) or exponent (1) has a variable."""

    def step(node: Term, args: list[Term]) -> Term:
        varies = node.op == "pow" and any(name in node.args[k].names for k in places)
        return exp(args[1] * log(args[0])) if varies else rebuild(node, args)

    return f.fold(step)


def _halves(operator: Operator) -> Iterator[Term]:
    """Terms whose integrals over y > 1 add up to the integral. Each runs out to one end."""
    y, finite = variable(_Y), [end for end in operator.ends if isinstance(end, Term)]
    start = total((end, 1) for end in finite) / max(len(finite), 1)
    start += sum((end == inf) - (end == -inf) for end in operator.ends) * len(finite)
    for end, side in zip(operator.ends, (-1, 1), strict=True):
        x = (
            end + (start - end) / y
            if isinstance(end, Term)
            else start + (y - 1) * int(end > 0 or -1)
        )
        yield as_exponentials(operator.at(x) * derivative(x, _Y) * side, _Y, (1,))


def integral_ball(operator: Operator, point: dict[str, arb]) -> arb:
    """A search tries many points, so it gets a ball only for an integral with no variables."""
    is_nested = any(u.is_operator and operator.bound in u.names for u in operator.body.nodes)
    is_search = clock.running and not clock.patient
    if not (is_nested or (is_search and (point or ctx.prec > 8 * _MAX_BITS))):
        bits = min(ctx.prec // 4, _MAX_BITS)
        with suppress(StuckError), budget(), workprec(bits + 64):
            if point or (operator, bits) not in clock.memo:
                clock.memo[operator, bits] = _adaptive(operator, point, bits)
            return arb(clock.memo[operator, bits])
    return _NAN


def _adaptive(operator: Operator, point: dict[str, arb], bits: int) -> arb:
    """Halve the range of log y that has the widest ball, until so many bits are right."""
    a, b = operator.ends
    if isinstance(a, Term) and isinstance(b, Term) and not ball_sign(width := value(b - a, point)):
        return width if width.is_zero() else _NAN  # the width may cancel against the integrand
    pieces: list[tuple[arb, Callable[[arb, arb], arb], arb, arb]] = []
    for g in _halves(operator):
        h = substitute(g * variable(_Y), {_Y: exp(variable(_Y))})
        h, spread = as_exponentials(h, _Y), expand(g)
        fixed = {u: value(u, point) for u in {*spread.nodes, *h.nodes} if _Y not in u.names}
        pieces.append((_NAN, partial(_part, spread, h, fixed, 6 + bits // 8 * 2), _NIL, INF))
    for _ in range(4 * bits):
        widths = [x.rad() if x.is_finite() else INF for x, *_ in pieces]
        if sum(widths) <= sum(abs(x).lower() for x, *_ in pieces) * 2.0**-bits:
            break
        _, part, low, high = pieces.pop(widths.index(max(widths)))
        cut = ((low + high) / 2 if high < INF else low * 3 / 2 + 1).mid()
        pieces += [(part(low, cut), part, low, cut), (part(cut, high), part, cut, high)]
    return sum((x for x, *_ in pieces), _NIL)

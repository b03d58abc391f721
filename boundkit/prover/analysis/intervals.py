"""Ranges of terms over boxes, as pairs of exact ends, which may be infinite.

A range encloses the values at those points of the closed box where the term is defined. Balls
would not do: they cannot reach 0 or infinity exactly, and they widen products of wide factors.
"""

from collections.abc import Callable, Mapping

from flint import arb, fmpq

from ..algebra.terms import Term, is_even
from ..budget import tick
from .balls import polygamma, rational_power

Interval = tuple[arb, arb]
INF, NIL, UNIT = arb.pos_inf(), arb(0), arb(1)
WHOLE: Interval = (-INF, INF)
_HUGE = arb(2) ** 60
_GAMMA_TURN = arb("1.46163214 +/- 1e-8")  # contains the minimum of gamma on the positive axis


def ends(x: arb) -> Interval:
    """The ends of a ball."""
    return (x.lower(), x.upper()) if x.is_finite() else WHOLE


def _down(x: arb) -> arb:
    return x.lower() if x.is_finite() else -INF


def _up(x: arb) -> arb:
    return x.upper() if x.is_finite() else INF


def _monotone(f: Callable[[arb], arb], least: arb, most: arb, bounds: Interval) -> Interval:
    """The range of f, which is smallest at `least`, largest at `most`, and within `bounds`."""
    low = _down(f(least)) if least.is_finite() else -INF
    high = _up(f(most)) if most.is_finite() else INF
    return max(low, bounds[0]), min(high, bounds[1])


def multiply(x: Interval, y: Interval) -> Interval:
    """The range of a product."""
    if x[0] >= 0 and y[0] >= 0 and x[1].is_finite() and y[1].is_finite():
        return _down(x[0] * y[0]), _up(x[1] * y[1])
    corners = [NIL if a.is_zero() or b.is_zero() else a * b for a in x for b in y]
    return (
        min([c.lower() if c.is_finite() else c for c in corners]),
        max([c.upper() if c.is_finite() else c for c in corners]),
    )


def _absolute(x: Interval) -> Interval:
    return max(x[0], -x[1], NIL), max(x[1], -x[0])


def _power(x: Interval, q: fmpq) -> Interval:
    low, high = _absolute(x) if is_even(q) else x
    if q.q == 1 and low < 0:
        if q < 0 and high > 0:
            return WHOLE
        mirror = _power((max(-high, NIL), -low), q)
        return -mirror[1], _power((NIL, high), q)[1] if high > 0 else -mirror[0]
    if high < 0:
        return WHOLE
    low = max(low, NIL)
    least, most = (low, high) if q > 0 else (high, low)
    return _monotone(lambda t: rational_power(t, q), least, most, (NIL, INF))


def _exp(x: Interval) -> Interval:
    return _monotone(arb.exp, min(x[0], _HUGE), max(x[1], -_HUGE), (NIL, INF))


def _log(x: Interval) -> Interval:
    return _monotone(arb.log, x[0], x[1], WHOLE)


def _wave(x: Interval, op: str) -> Interval:
    if not x[1] - x[0] < 7:
        return -UNIT, UNIT
    a, b = (ends(getattr(end, op)()) for end in x)
    low, high = min(a[0], b[0]), max(a[1], b[1])
    # The peaks lie where the phase is an integer, and the troughs halfway between.
    phase = x[0].union(x[1]) / (2 * arb.pi()) - (0.25 if op == "sin" else 0)
    low = -UNIT if (phase + 0.5).contains_integer() else max(low, -UNIT)
    return low, UNIT if phase.contains_integer() else min(high, UNIT)


def _psi(x: Interval, order: int) -> Interval:
    def f(t: arb) -> arb:
        return polygamma(t, order)

    if order >= 0:
        least, most = x[::-1] if order % 2 else x
        bounds = WHOLE if order == 0 else (NIL, INF) if order % 2 else (-INF, NIL)
        return _monotone(f, least, most, bounds)
    if x[0] > _GAMMA_TURN or x[1] < _GAMMA_TURN:
        least, most = x if x[0] > _GAMMA_TURN else x[::-1]
        return _monotone(f, least, most, WHOLE)
    return _down(f(_GAMMA_TURN)), max(_up(f(x[0])), _up(f(x[1])))


def _apply(node: Term, args: list[Interval]) -> Interval:
    if node.op == "add":
        low = high = arb(node.value)
        for (a, b), weight in zip(args, node.weights, strict=True):
            a, b = (a, b) if weight > 0 else (b, a)
            low, high = low + a * weight, high + b * weight
        return _down(low), _up(high)
    if node.op == "mul":
        powers = [x if q == 1 else _power(x, q) for x, q in zip(args, node.weights, strict=True)]
        result = powers[0]
        for x in powers[1:]:
            result = multiply(result, x)
        return result
    if not args:
        return ends(arb(node.value) if node.op == "num" else arb.pi())
    x = low, high = args[0]
    match node.op:
        case "exp":
            return _exp(x)
        case "log":
            return _log(x)
        case "sin" | "cos":
            return _wave(x, node.op)
        case "atan":
            reach = (arb.pi() / 2).upper()
            return _monotone(arb.atan, low, high, (-reach, reach))
        case "erfc":
            return _monotone(arb.erfc, high, low, (NIL, arb(2)))
        case "psi":
            return _psi(x, int(node.value))
        case "gamma":
            return _exp(_psi(x, -1)) if low > 0 else ends(low.union(high).gamma())
        case "abs":
            return _absolute(x)
        case "max":
            return max(low, args[1][0]), max(high, args[1][1])
        case "floor":
            return _monotone(arb.floor, low, high, WHOLE)
    size = _exp(multiply(args[1], _log(_absolute(x))))
    return size if low >= 0 else (-size[1], size[1])


def enclose(f: Term, box: Mapping[str, Interval]) -> Interval:
    """The range of f. The lower end is never +inf, and the upper never -inf."""
    tick()
    ranges: dict[Term, Interval] = {}
    for node in f.nodes:
        ranges[node] = (
            box[node.label] if node.label else _apply(node, [ranges[arg] for arg in node.args])
        )
    return ranges[f]


def range_sign(x: Interval) -> int | None:
    """The sign of every number in a range, if they agree."""
    return 1 if x[0] > 0 else -1 if x[1] < 0 else 0 if x[0].is_zero() and x[1].is_zero() else None

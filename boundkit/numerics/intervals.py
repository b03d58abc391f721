"""Ranges of functions, as pairs of exact ends, which may be infinite.

A range encloses the values at those points of the closed interval where a function is defined.
Balls would not do: they cannot reach 0 or infinity exactly, and they widen wide products.
"""

from collections.abc import Callable

from flint import arb, fmpq

from .balls import power as whole_power

Interval = tuple[arb, arb]
INF, NIL, UNIT = arb.pos_inf(), arb(0), arb(1)
WHOLE: Interval = (-INF, INF)
_HUGE = arb(2) ** 60
_GAMMA_TURN = arb("1.46163214 +/- 1e-8")  # contains the minimum of gamma on the positive axis


def ends(x: arb) -> Interval:
    """The ends of a ball."""
    return (x.lower(), x.upper()) if x.is_finite() else WHOLE


def down(x: arb) -> arb:
    return x.lower() if x.is_finite() else -INF


def up(x: arb) -> arb:
    return x.upper() if x.is_finite() else INF


def monotone(f: Callable[[arb], arb], least: arb, most: arb, bounds: Interval = WHOLE) -> Interval:
    """The range of f, which is smallest at `least`, largest at `most`, and within `bounds`."""
    low = down(f(least)) if least.is_finite() else -INF
    high = up(f(most)) if most.is_finite() else INF
    return max(low, bounds[0]), min(high, bounds[1])


def multiply(x: Interval, y: Interval) -> Interval:
    """The range of a product."""
    if x[0] >= 0 and y[0] >= 0 and x[1].is_finite() and y[1].is_finite():
        return down(x[0] * y[0]), up(x[1] * y[1])
    corners = [NIL if a.is_zero() or b.is_zero() else a * b for a in x for b in y]
    return (
        min([c.lower() if c.is_finite() else c for c in corners]),
        max([c.upper() if c.is_finite() else c for c in corners]),
    )


def absolute(x: Interval) -> Interval:
    return max(x[0], -x[1], NIL), max(x[1], -x[0])


def ball_power(x: arb, q: fmpq) -> arb:
    """x^q. A fractional power of a negative number is undefined."""
    if q.q == 1:
        return whole_power(x, int(q)) if x.is_finite() else arb.nan()
    if x > 0:
        return x.sqrt() ** q.p if q.q == 2 else x ** arb(q)
    return x if x.is_zero() and q > 0 else arb.nan()


def rational_power(x: Interval, q: fmpq) -> Interval:
    low, high = absolute(x) if q.q == 1 and q.p % 2 == 0 else x
    if q.q == 1 and low < 0:
        if q < 0 and high > 0:
            return WHOLE
        mirror = rational_power((max(-high, NIL), -low), q)
        return -mirror[1], rational_power((NIL, high), q)[1] if high > 0 else -mirror[0]
    if high < 0:
        return WHOLE
    low = max(low, NIL)
    least, most = (low, high) if q > 0 else (high, low)
    return monotone(lambda t: ball_power(t, q), least, most, (NIL, INF))


def exp(x: Interval) -> Interval:
    return monotone(arb.exp, min(x[0], _HUGE), max(x[1], -_HUGE), (NIL, INF))


def log(x: Interval) -> Interval:
    return monotone(arb.log, *x)


def wave(f: Callable[[arb], arb], peak: float, x: Interval) -> Interval:
    """The range of sin or cos, which has a peak after that share of a turn."""
    if not x[1] - x[0] < 7:
        return -UNIT, UNIT
    a, b = (ends(f(end)) for end in x)
    low, high = min(a[0], b[0]), max(a[1], b[1])
    # The peaks lie where the phase is an integer, and the troughs halfway between.
    phase = x[0].union(x[1]) / (2 * arb.pi()) - peak
    low = -UNIT if (phase + 0.5).contains_integer() else max(low, -UNIT)
    return low, UNIT if phase.contains_integer() else min(high, UNIT)


def loggamma(x: Interval) -> Interval:
    """It falls to one minimum, and then rises."""
    if x[0] > _GAMMA_TURN or x[1] < _GAMMA_TURN:
        return monotone(arb.lgamma, *(x if x[0] > _GAMMA_TURN else x[::-1]))
    return down(_GAMMA_TURN.lgamma()), max(up(x[0].lgamma()), up(x[1].lgamma()))


def gamma(x: Interval) -> Interval:
    return exp(loggamma(x)) if x[0] > 0 else ends(x[0].union(x[1]).gamma())


def power(x: Interval, y: Interval) -> Interval:
    """A negative base has a whole exponent, which may give either sign."""
    size = exp(multiply(y, log(absolute(x))))
    return size if x[0] >= 0 else (-size[1], size[1])


def range_sign(x: Interval) -> int | None:
    """The sign of every number in a range, if they agree."""
    return 1 if x[0] > 0 else -1 if x[1] < 0 else 0 if x[0].is_zero() and x[1].is_zero() else None

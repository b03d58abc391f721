"""One-dimensional searches over the whole real line, and the enclosure of a root in balls.

SciPy has the first two, but importing `scipy.optimize` would take a third of the command's time.
"""

import math
from collections.abc import Callable

from flint import arb, ctx

from ...errors import AccuracyError

_GOLDEN = (3 - math.sqrt(5)) / 2
_FLAT = 1e-7  # a smooth function moves by the square of this near its minimum
_MOST_STEPS = 200
_GUARD_BITS = 12

Function = Callable[[float], float]


def logistic(p: float) -> tuple[float, float]:
    """The t in (0, 1) with log(t/(1 - t)) = p, and 1 - t, each to full precision."""
    small = math.exp(-abs(p))
    larger, smaller = 1 / (1 + small), small / (1 + small)
    return (larger, smaller) if p > 0 else (smaller, larger)


def minimum(f: Function, start: float, low: float, high: float) -> tuple[float, float]:
    """The point in [low, high] where a unimodal f is least, and its value, by Brent's method."""
    (a, fa), (x, fx), (b, fb) = _valley(f, start, low, high)
    (w, fw), (v, fv) = ((a, fa), (b, fb)) if fa < fb else ((b, fb), (a, fa))
    step = earlier = b - a
    for _ in range(_MOST_STEPS):
        if max(x - a, b - x) <= 2.5 * _FLAT or max(fw, fv) - fx <= 4e-16 * abs(fx):
            break
        r, q = (x - w) * (fx - fv), (x - v) * (fx - fw)
        vertex = ((x - w) * r - (x - v) * q) / (2 * (q - r)) if q != r else math.inf
        room = a - x if x - a > b - x else b - x
        if abs(vertex) < abs(earlier) / 2 and a < x + vertex < b:
            earlier, step = step, vertex
        else:
            earlier, step = room, _GOLDEN * room
        if min(abs(step), x + step - a, b - x - step) < _FLAT:
            step = math.copysign(_FLAT, room)
        u = x + step
        if (fu := f(u)) < fx:
            a, b = (a, x) if u < x else (x, b)
            (v, fv), (w, fw), (x, fx) = (w, fw), (x, fx), (u, fu)
        else:
            a, b = (u, b) if u < x else (a, u)
            if fu <= fw or w == x:
                (v, fv), (w, fw) = (w, fw), (u, fu)
            elif fu <= fv or v == x:
                v, fv = u, fu
    return x, fx


def _valley(f: Function, start: float, low: float, high: float) -> list[tuple[float, float]]:
    """Three points in rising order, of which the middle one is the lowest."""
    start = min(max(start, low), high - 0.5)
    behind, here = sorted(((x, f(x)) for x in (start, start + 0.5)), key=lambda point: -point[1])
    while True:
        x = min(max(here[0] + 2 * (here[0] - behind[0]), low), high)
        ahead = (x, f(x))
        if not ahead[1] < here[1]:
            return [behind, here, ahead] if behind[0] < here[0] else [ahead, here, behind]
        behind, here = here, ahead


def crossing(f: Function, start: float, low: float, high: float) -> float:
    """Where a rising f crosses 0, or else the nearer of low and high. Chandrupatla's method."""
    a = min(max(start, low), high)
    fa = f(a)
    b, fb, step = a, fa, -1.0 if fa > 0 else 1.0
    while fa != 0 and (fa > 0) == (fb > 0):
        if a == (low if step < 0 else high):
            return a
        b, fb = a, fa
        a = min(max(a + step, low), high)
        fa, step = f(a), 3 * step
    share = min(max(fa / (fa - fb), 0.01), 0.99) if fa else 0.0
    for _ in range(_MOST_STEPS):
        least = 4e-16 * (1 + abs(a)) / abs(b - a) if a != b else 1.0
        if least > 0.5 or min(abs(fa), abs(fb)) < 1e-15:
            break
        x = a + min(max(share, least), 1 - least) * (b - a)
        fx = f(x)
        if (fx > 0) == (fa > 0):
            c, fc = a, fa
        else:
            (c, fc), (b, fb) = (b, fb), (a, fa)
        a, fa = x, fx
        along, up = (a - b) / (c - b), (fa - fb) / (fc - fb)
        share = 0.5
        if up * up < along and (1 - up) * (1 - up) < 1 - along:
            share = fa / (fb - fa) * fc / (fb - fc)
            share += (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
    return a if abs(fa) < abs(fb) else b


def secant(f: Callable[[arb], arb], guess: arb, bits: int) -> tuple[arb, arb]:
    """A positive root of a rising f to about `bits` bits, and the slope there. Not certified."""
    a, b = (guess * (1 + 2.0**-20)).mid(), guess.mid()
    fa, fb = f(a).upper(), f(b).upper()
    tolerance, slope = arb(2) ** -bits, arb(1)
    for _ in range(_MOST_STEPS):
        if not (rise := ((fb - fa) / (b - a)).mid()) > 0:
            break
        slope = rise
        a, fa, b = b, fb, (b - fb / slope).max(b / 16).mid()
        if abs(b - a) <= tolerance * b:
            break
        fb = (there := f(b)).upper()
        if abs(fb) < there.rad():
            break
    return b, slope


def enclose_root(f: Callable[[arb], arb], guess: arb) -> tuple[arb, arb]:
    """Exact points 0 <= low < high with f(low) <= 0 <= f(high), for a rising f.

    Where no such point is found, low is 0 or high is infinite.
    """
    bits = ctx.prec - _GUARD_BITS
    root, slope = secant(f, guess, bits)
    there, least = f(root), root * arb(2) ** -bits
    if not there.is_finite():
        raise AccuracyError("a bound could not be enclosed near its root")
    ends = []
    for sign, miss, default in ((-1, there.upper(), arb(0)), (1, there.lower(), arb.pos_inf())):
        step = least + (1.25 * abs(miss) + there.rad() / 64) / slope
        points = ((root + sign * step * 2**k).mid() for k in range(40))
        ends.append(next((x for x in points if x > 0 and sign * f(x) >= 0), default))
    return ends[0], ends[1]

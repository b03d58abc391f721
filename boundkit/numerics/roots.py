"""Roots of monotone functions: enclosed in balls, or found exactly among integers."""

from collections.abc import Callable

from flint import arb, ctx

from ..errors import AccuracyError

_MAX_LOG2 = 1 << 21
_SPARE_BITS = 8


def monotone_root(
    rising: Callable[[arb], arb], lower: arb, upper: arb, *, bits: int | None = None
) -> arb:
    """Enclose the point of [lower, upper] at which a non-decreasing function crosses zero.

    The caller vouches that the crossing lies in that interval. The function is called at exact
    points only, and may jump or be infinite. An end moves only to a point of certain sign, so the
    ball holds every root. It has about `bits` correct bits (by default the working precision), or
    as many as the function's own balls allow.

    >>> monotone_root(lambda x: x * x - 2, arb(0), arb(2)).overlaps(arb(2).sqrt())
    True
    """
    bits = min(bits or ctx.prec, ctx.prec - _SPARE_BITS)
    low, high = lower.lower(), upper.upper()
    return _narrow(rising, (low, rising(low)), (high, rising(high)), bits)


def positive_root(
    rising: Callable[[arb], arb], guess: arb, *, bits: int | None = None, within: float = 1
) -> arb:
    """Like `monotone_root`, for a crossing anywhere in (0, inf).

    The search starts at `guess`, and is quickest if that errs by a share of at most `within`.
    """
    bits = min(bits or ctx.prec, ctx.prec - _SPARE_BITS)
    start = guess.mid()
    seen = [(start, rising(start))]
    ends = []
    for sign in (-1, 1):
        step = within
        while not (found := [point for point in seen if sign * point[1] > 0]):
            if step > _MAX_LOG2:
                raise AccuracyError("a root lies too far away, or is too flat, to be enclosed")
            x = (start * arb(2) ** (sign * step)).mid()
            seen.append((x, rising(x)))
            step = 2 * step if step >= 1 else min(64 * step, 1)
        ends.append(found)
    low, high = max(ends[0], key=lambda p: p[0]), min(ends[1], key=lambda p: p[0])
    return _narrow(rising, low, high, bits)


def _narrow(
    rising: Callable[[arb], arb], low: tuple[arb, arb], high: tuple[arb, arb], bits: int
) -> arb:
    """Secant steps inside a bracket, with bisection whenever they stop shrinking (as Brent)."""
    a, b = low[0], high[0]
    other, best = _ranked(low, high)
    steps, floor = [2 * (b - a)] * 2, (b - a) * arb((1, -4 * bits))
    for _ in range(12 * bits + 100):
        tolerance = (a.abs_upper().max(b.abs_upper()) * arb((1, -bits))).mid()
        if b - a <= 2 * tolerance or (a <= 0 <= b and b - a < floor):
            break
        (x0, y0), (x1, y1) = other, best
        slope = ((y1.mid() - y0.mid()) / (x1 - x0)).mid()
        x = (x1 - y1.mid() / slope).mid()
        if abs(x - x1) < tolerance and slope.is_finite():
            x = (x1 + tolerance if x1 == a else x1 - tolerance).mid()
        if a > 0 and b > 4 * a:
            x = (a * b).sqrt().mid()
        elif not (a < x < b and 2 * abs(x - x1) < steps[0]):
            x = ((a + b) / 2).mid()
        steps = [steps[1], abs(x - x1)]
        y = rising(x)
        if y < 0:
            a = x
        elif y > 0:
            b = x
        else:
            blur = (2 * y.abs_upper() / slope).mid()
            step = blur if tolerance < blur < b - a else tolerance
            noise = y.abs_upper()
            a, b = _certain(rising, x, a, -step, noise), _certain(rising, x, b, step, noise)
            break
        if y.is_finite():
            other, best = _ranked(best, (x, y))
    return a.union(b)


def _ranked(old: tuple[arb, arb], new: tuple[arb, arb]) -> tuple[tuple[arb, arb], tuple[arb, arb]]:
    """Two points, of which the second has the smaller value."""
    return (new, old) if abs(old[1].mid()) < abs(new[1].mid()) else (old, new)


def _certain(rising: Callable[[arb], arb], x: arb, limit: arb, step: arb, noise: arb) -> arb:
    """The point nearest to x, on the side of `limit`, at which the sign rises out of the noise."""
    least, growth = abs(step), 2
    while abs(limit - x) > least:
        probe = (x + step if 2 * abs(step) < abs(limit - x) else (x + limit) / 2).mid()
        if probe in (x, limit):
            break
        if (y := rising(probe)) * step > 0:
            limit = probe
            if abs(y) < 16 * noise:
                break
        else:
            x, step, growth = probe, step * growth, 2 * growth
    return limit


def least_passing(passes: Callable[[int], bool], failing: int, passing: int) -> int:
    """Bisect to a k in (failing, passing] that passes while k - 1 fails.

    That k is the least if the test is monotone. `bisect` cannot do this past 2**63.
    """
    while passing - failing > 1:
        middle = (failing + passing) // 2
        if passes(middle):
            passing = middle
        else:
            failing = middle
    return passing


def least_near(passes: Callable[[int], bool], guess: int) -> int:
    """The least positive whole number that passes a monotone test, from a guess in doubles."""
    step = max(1, guess // 10**14)
    if passes(guess):
        while guess > step and passes(guess - step):
            guess, step = guess - step, 4 * step
        return least_passing(passes, max(guess - step, 0), guess)
    while not passes(guess + step):
        guess, step = guess + step, 4 * step
    return least_passing(passes, guess, guess + step)

"""The radius, the failure probability or the sample size, each from the other two.

Every bound is a radius, and the other two answers invert it. A search finds the place, and one
evaluation in balls, with the free parameters held fixed, proves the answer.
"""

import math
from collections.abc import Callable
from fractions import Fraction

from flint import arb, ctx

from ...arithmetic.balls import ball, enclose
from ...arithmetic.bisection import least_passing
from ...arithmetic.inputs import MAX_COUNT
from ...arithmetic.matrices.reading import to_fmpq
from ...precision import in_turn, workprec
from ...value import Value
from .methods import METHODS, for_tail, sure_square
from .search import crossing, enclose_root
from .tuning import Choice
from .vector import Vector

_SEARCH_BITS = 96
_CLOSE = 1 + 1e-6  # a method whose search ends this near the best one's may still win
_LOG_ELL_RANGE = (-35.0, 230.0)  # a tail is reported between exp(-1e100) and 1 - 1e-15


def _extra_bits(ell: arb) -> int:
    """What passing between ell and δ = exp(-ell) costs."""
    return int(1.5 * abs(float(ell.log())))


def _ell(delta: Fraction) -> arb:
    return -ball(delta - 1).log1p() if 2 * delta > 1 else -ball(delta).log()


def _choose(vector: Vector, name: str, n: int | arb, ell: arb) -> Choice:
    with workprec(_SEARCH_BITS + _extra_bits(ell)):
        if (square := sure_square(vector, name)) is not None:
            return Choice(arb(square).sqrt())
        method = METHODS[name]
        return method.tune(method.theorem, vector, arb(n), ell.mid())


@in_turn
def choices(vector: Vector, names: list[str], n: int | arb, delta: Fraction) -> dict[str, Choice]:
    """The tuning of each method. It depends on neither the precision nor earlier calls."""
    with workprec(_SEARCH_BITS):
        ell = _ell(delta)
    return {name: _choose(vector, name, n, ell) for name in names}


def certify(
    vector: Vector, name: str, choice: Choice, n: int, delta: Fraction, digits: int
) -> Value:
    """The radius of one tuned method."""
    square = sure_square(vector, name)

    def compute() -> arb:
        if square is not None:
            return arb(square).sqrt()
        with workprec(ctx.prec + _extra_bits(_ell(delta)) + vector.sigma.size.bit_length()):
            method = METHODS[name]
            return method.radius(vector, method.arguments(vector, n, choice), delta)

    # More precision cannot narrow the enclosure of a dense spectrum.
    reachable = int(-math.log10(vector.slack)) - 3 if vector.slack else digits
    if reachable >= digits:
        return enclose(compute, digits=digits, side="upper", what=name)
    with workprec(2 * _SEARCH_BITS):
        return Value.from_ball(compute(), side="upper", digits=digits)


@in_turn
def radius(vector: Vector, names: list[str], n: int, delta: Fraction, digits: int) -> Value:
    """The smallest radius among these methods."""
    tuned = choices(vector, names, n, delta)
    best = min(choice.radius.mid() for choice in tuned.values())
    close = (name for name in names if not tuned[name].radius > best * _CLOSE)
    return min(certify(vector, name, tuned[name], n, delta, digits) for name in close)


def _excess(found: arb, goal: Fraction) -> float:
    with workprec(_SEARCH_BITS):
        return float((found / ball(goal)).log())


@in_turn
def tail(vector: Vector, names: list[str], n: int, rho: Fraction, digits: int) -> Value:
    """The least δ at which one of these methods, in its form for tails, gives a radius of rho."""
    low, high = _LOG_ELL_RANGE
    reached: dict[str, float] = {}
    for name in map(for_tail, names):
        if (square := sure_square(vector, name)) is not None:
            if square <= to_fmpq(rho) ** 2:
                return Value.from_fraction(Fraction(0), side="upper", digits=digits)
        elif rho:

            def excess(p: float, name: str = name) -> float:
                return _excess(_choose(vector, name, n, arb(math.exp(p))).radius, rho)

            # Only a method that is ahead at the best level so far needs a search of its own.
            if excess(best := max(reached.values(), default=low)) < 1e-12:
                reached[name] = crossing(excess, best if reached else 2.0, low, high)
    best = max(reached.values(), default=low)
    close = [name for name, p in reached.items() if low < p >= best - 1e-9]
    tails = [_certify_tail(vector, name, n, rho, reached[name], digits) for name in close]
    return min([Value.from_fraction(Fraction(1), side="upper", digits=digits), *tails])


def _certify_tail(vector: Vector, name: str, n: int, rho: Fraction, p: float, digits: int) -> Value:
    method, ell = METHODS[name], arb(math.exp(p))
    choice = _choose(vector, name, n, ell)
    with workprec(4 * digits + 64 + 2 * _extra_bits(ell) + vector.sigma.size.bit_length()):
        arguments = method.arguments(vector, n, choice)

        def excess(ell: arb) -> arb:
            return method.radius(vector, arguments, (-ell).exp()) - ball(rho)

        if p == _LOG_ELL_RANGE[1] and excess(ell) <= 0:
            proven, unproven = ell, arb.pos_inf()
        else:
            proven, unproven = enclose_root(excess, ell)
        least = (-unproven).exp() if unproven.is_finite() else arb(0)
        lower, upper = (Value.from_ball(x, digits=digits) for x in (least, (-proven).exp()))
        return Value(lower.lower, upper.upper, True, "upper", digits)


@in_turn
def sample_size(vector: Vector, names: list[str], rho: Fraction, delta: Fraction) -> int | None:
    """The least n at which `radius` is at most rho; None if that is past the limit on n."""
    sure = {name: sure_square(vector, name) for name in names}
    if any(square is not None and square <= to_fmpq(rho) ** 2 for square in sure.values()):
        return 1
    names, far = [name for name in names if sure[name] is None], math.log(MAX_COUNT)
    reached: dict[str, float] = {}
    for name in names:

        def room(p: float, name: str = name) -> float:
            return -_excess(choices(vector, [name], arb(math.exp(p)), delta)[name].radius, rho)

        best = min(reached.values(), default=far)
        if (there := room(best)) > -1e-12:
            reached[name] = crossing(room, best - 2 * there, 0.0, far)
    if not reached:
        return None
    best = min(reached.values())
    close = [name for name, p in reached.items() if p <= best + 1e-6]

    def works(n: int) -> bool:
        found = radius(vector, close, n, delta, len(str(n)) + 20)
        if _upper_end(found) <= rho:
            return True
        # Balls cannot confirm an equality, and round numbers make Chebyshev's bound one.
        tie = "chebyshev" in close and not vector.slack and found.ball().contains(ball(rho))
        return tie and bool(vector.sigma.exact_trace() <= to_fmpq(n * delta * rho**2))

    return _least(works, math.ceil(math.exp(best)))


def _upper_end(x: Value) -> Fraction:
    mantissa, exponent = x.upper.man_exp
    return int(mantissa) * Fraction(2) ** int(exponent)


def _least(works: Callable[[int], bool], guess: int) -> int:
    """Gallop away from a guess to a bracket, and bisect it."""
    step = max(1, guess // 10**14)
    if works(guess):
        while guess > step and works(guess - step):
            guess, step = guess - step, 4 * step
        return least_passing(works, max(guess - step, 0), guess)
    while not works(guess + step):
        guess, step = guess + step, 4 * step
    return least_passing(works, guess, guess + step)

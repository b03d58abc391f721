"""Ball arithmetic (Arb): the only number system that certifies.

A comparison of balls means "certainly", so never negate one. Precision is global to the process:
set it with `workprec`, as `enclose` does.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import arb, fmpq

from ..errors import AccuracyError
from ..precision import workprec
from ..value import DEFAULT_DIGITS, Side, Value

_GUARD_BITS = 32
_DOUBLINGS = 6


def as_fmpq(x: Fraction | float | fmpq) -> fmpq:
    """A rational or a double as FLINT's rational, exactly."""
    return x if isinstance(x, fmpq) else fmpq(*x.as_integer_ratio())


def as_fraction(q: fmpq) -> Fraction:
    """FLINT's rational as Python's."""
    return Fraction(int(q.p), int(q.q))


def ball(x: Fraction | int | float | arb) -> arb:
    """Enclose a number at the working precision. A float is taken as its exact binary value."""
    return arb(fmpq(x.numerator, x.denominator)) if isinstance(x, Fraction) else arb(x)


def fraction(x: arb) -> Fraction:
    """The midpoint of a ball, exactly. Pass `x.lower()` or `x.upper()` for an end."""
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def power(x: arb, y: arb | int) -> arb:
    """x to the power y. Arb's own `**` is nan for a ball that is centred at zero."""
    whole = y if isinstance(y, int) else y.unique_fmpz() if y.is_exact() else None
    if whole is None or whole < 0 or not x.contains(0):
        return x**y
    if whole == 0:
        return arb(1)
    reach = x.abs_upper() ** whole
    return reach.union(-reach if whole % 2 else 0)


def not_negative(x: arb) -> arb:
    """Cut a ball at zero, when its true value is known not to be negative."""
    return x.nonnegative_part() if x.is_finite() else x


def real_sqrt(x: arb) -> arb:
    """The square root of such a ball."""
    return not_negative(x).sqrt() if x.is_finite() else x


def precisions(digits: int) -> Iterator[int]:
    """The working precisions to try in turn, in bits, for a result of `digits` digits."""
    first = int(3.33 * digits) + _GUARD_BITS
    return (first << step for step in range(_DOUBLINGS + 1))


def is_accurate(x: arb, digits: int) -> bool:
    """Whether a ball settles `digits` significant digits, with one to spare."""
    return bool(x.is_exact() and not x.is_nan()) or bool(
        x.is_finite() and x.rel_accuracy_bits() >= 3.33 * digits + 5
    )


def enclose(
    compute: Callable[[], arb],
    *,
    digits: int = DEFAULT_DIGITS,
    side: Side = None,
    what: str = "the result",
) -> Value:
    """Call `compute` at rising precision until its ball settles `digits` digits.

    If the inputs are themselves wide, or the true value is 0, the last ball is returned. It is
    still an enclosure, and prints only the digits that it has.

    >>> enclose(lambda: (1 + ball(Fraction(1, 10**40))).log(), digits=5)
    1e-40
    """
    for bits in precisions(digits):
        with workprec(bits):
            x = compute()
        if is_accurate(x, digits):
            break
    else:
        if not x.is_finite():
            raise AccuracyError(f"{what} is undefined here, or cannot be enclosed in {bits} bits")
    return Value.from_ball(x, side=side, digits=digits)

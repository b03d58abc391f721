"""Numbers as users give them, turned into exact rationals at the public boundary."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias, cast

from ..errors import InputError, quoted
from ..value import Value, is_numpy_float

# Text, a Python or NumPy number, a Decimal, an mpmath number, a SymPy rational or a Value.
Number: TypeAlias = str | SupportsFloat

MAX_LENGTH = 2000
MAX_EXPONENT = 100_000
MAX_DIGITS = 1000
MAX_COUNT = 10**100

_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?", re.ASCII)


def exact(x: Number, name: str) -> Fraction:
    """Read a finite number. A Python float is the decimal that it prints as.

    A NumPy float is the binary number that it holds, as it is inside its array.

    >>> exact(0.45, "x"), exact("1/3", "x"), exact("2e3", "x")
    (Fraction(9, 20), Fraction(1, 3), Fraction(2000, 1))
    """
    if isinstance(x, Value):
        x = x.point
    if isinstance(x, numbers.Rational) and not isinstance(x, bool):
        return Fraction(int(x.numerator), int(x.denominator))
    if hasattr(x, "_mpf_") and hasattr(x, "man_exp"):
        return _from_mpmath(x, name)
    if is_numpy_float(x) and math.isfinite(binary := cast(float, x)):
        return Fraction(*binary.as_integer_ratio())
    if isinstance(x, str | Decimal | numbers.Real):
        return _from_text(str(x), name)
    raise InputError(f"{name} must be a number, not {quoted(x)}")


def _from_text(text: str, name: str) -> Fraction:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{name} is longer than the limit of {MAX_LENGTH} characters")
    top, slash, bottom = text.replace("−", "-").replace("_", "").partition("/")
    parts = [_DECIMAL.fullmatch(part.strip()) for part in ([top, bottom] if slash else [top])]
    values = []
    for part in parts:
        if part is None:
            raise InputError(f"{name} must be a finite number like 0.05 or 1e6, not {quoted(text)}")
        if abs(int(part["exponent"] or 0)) > MAX_EXPONENT:
            raise InputError(f"{name} has an exponent past the limit of ±{MAX_EXPONENT}")
        values.append(Fraction(part[0]))
    if slash and values[1] == 0:
        raise InputError(f"{name} divides by zero: {quoted(text)}")
    return values[0] / values[1] if slash else values[0]


def _from_mpmath(x: Any, name: str) -> Fraction:
    negative, mantissa, exponent, bits = x._mpf_
    if bits < 0:
        raise InputError(f"{name} must be a finite number, not {x}")
    if abs(exponent + bits) > 3.33 * MAX_EXPONENT:
        raise InputError(f"{name} has an exponent past the limit of ±{MAX_EXPONENT}")
    return int(-mantissa if negative else mantissa) * Fraction(2) ** int(exponent)


def positive(x: Number, name: str) -> Fraction:
    """Read a number above 0."""
    if (value := exact(x, name)) <= 0:
        raise InputError(f"{name} must be positive, not {quoted(x)}")
    return value


def nonnegative(x: Number, name: str) -> Fraction:
    """Read a number that is at least 0."""
    if (value := exact(x, name)) < 0:
        raise InputError(f"{name} must be at least 0, not {quoted(x)}")
    return value


def probability(x: Number, name: str = "delta") -> Fraction:
    """Read a number strictly between 0 and 1."""
    if not 0 < (value := exact(x, name)) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, not {quoted(x)}")
    return value


def count(x: Number, name: str = "n", *, least: int = 1, most: int = MAX_COUNT) -> int:
    """Read a whole number, which may be typed as 1e6."""
    value = exact(x, name)
    if value.denominator != 1 or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {quoted(x)}")
    if value > most:
        raise InputError(f"{name} is past the limit of {most:.6g}: {quoted(x)}")
    return value.numerator


def digit_count(x: Number) -> int:
    """Read the argument `digits`."""
    return count(x, "digits", most=MAX_DIGITS)


def decimal_text(x: Fraction, digits: int = 30) -> str:
    """Write a rational as a decimal, which is exact if it ends within `digits` digits."""
    return Value.from_fraction(x, digits=digits).text()

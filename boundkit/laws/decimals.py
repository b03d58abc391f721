"""A column of decimal strings as exact whole multiples of one unit, in bulk."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arithmetic.floats import Array
from ..errors import InputError, quoted

MAX_PLACES = 1000
_DOUBLE_DIGITS = 15
_FOREIGN = re.compile(r"[^0-9.eE+-]")


def as_multiples(texts: Sequence[str]) -> tuple[NDArray[Any], Fraction]:
    """Integers, in no set order, and the power of ten that turns them into these numbers.

    >>> as_multiples(["0.25", "1e1"])
    (array([  25, 1000]), Fraction(1, 100))
    """
    longest = max(map(len, texts))
    try:
        if longest > MAX_PLACES or _FOREIGN.search("".join(texts)):
            raise ValueError
        x = np.array(texts, float)
    except ValueError:
        raise InputError(
            f"data given as text must be finite decimals of up to {MAX_PLACES} characters, such "
            f"as '-1.5e3', not {quoted(next(filter(_is_bad, texts)))}"
        ) from None
    return (longest <= _DOUBLE_DIGITS and _from_doubles(texts, x)) or _from_digits(texts, x)


def _is_bad(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return True
    return len(text) > MAX_PLACES or bool(_FOREIGN.search(text))


def _from_doubles(texts: Sequence[str], x: Array) -> tuple[NDArray[Any], Fraction] | None:
    """Decimals of up to 15 digits have distinct doubles, from which they can be recovered."""
    # An entry that underflowed is not the zero that it reads as.
    if any(_split(text)[0] for text in {texts[i] for i in np.flatnonzero(x == 0).tolist()}):
        return None
    largest = np.abs(x).max()
    for places in range(_DOUBLE_DIGITS + 1):
        if not largest < 10.0 ** (_DOUBLE_DIGITS - places):
            break
        wholes = np.rint(x * 10.0**places)
        if (wholes / 10.0**places == x).all():
            return wholes.astype(np.int64), Fraction(1, 10**places)
    return None


def _split(text: str) -> tuple[int, int]:
    """The digits as an integer, and the number of decimal places."""
    figures, _, exponent = text.lower().partition("e")
    whole, _, tail = figures.partition(".")
    places = len(tail) - int(exponent) if exponent else len(tail)
    if abs(places) > MAX_PLACES:
        raise InputError(f"data must have exponents within ±{MAX_PLACES}, unlike {quoted(text)}")
    return int(whole + tail), places


def _from_digits(texts: Sequence[str], x: Array) -> tuple[NDArray[Any], Fraction]:
    wholes, places = np.empty(len(texts), object), np.empty(len(texts), int)
    for i, text in enumerate(texts):
        wholes[i], places[i] = _split(text)
    most, order = int(places.max()), np.argsort(x)
    powers = np.array([10**k for k in range(most - int(places.min()) + 1)], object)
    return wholes[order] * powers[most - places[order]], Fraction(10) ** -most

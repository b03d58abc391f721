"""A column of decimal strings as exact whole multiples of one unit, in bulk."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, quoted
from ...numerics.floats import Array

MAX_PLACES = 1000
_DOUBLE_DIGITS = 15
_CHUNK = 2**13  # strings, so that they stay in cache


def as_multiples(texts: Sequence[str], x: Array | None = None) -> tuple[NDArray[Any], Fraction]:
    """Integers, in no set order, and the power of ten that turns them into these numbers.

    `x` holds their doubles, if the caller has already read them.

    >>> as_multiples(["0.25", "1e1"])
    (array([  25, 1000]), Fraction(1, 100))
    """
    longest = max(map(len, texts))
    try:
        if longest > MAX_PLACES or _is_foreign("".join(texts)):
            raise ValueError
        x = np.array(texts, float) if x is None else x
    except ValueError:
        raise InputError(
            f"data given as text must be finite decimals of up to {MAX_PLACES} characters, such "
            f"as '-1.5e3', not {quoted(next(filter(_is_bad, texts)))}"
        ) from None
    return (longest <= _DOUBLE_DIGITS and _from_doubles(texts, x)) or _from_digits(texts, x)


def _is_foreign(text: str) -> bool:
    return bool(text.encode(errors="replace").translate(None, b"0123456789.eE+-"))


def _is_bad(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return True
    return len(text) > MAX_PLACES or _is_foreign(text)


def _from_doubles(texts: Sequence[str], x: Array) -> tuple[NDArray[Any], Fraction] | None:
    """Decimals of up to 15 digits have distinct doubles, from which they can be recovered."""
    # An entry that underflowed is not the zero that it reads as.
    if _split(list({texts[i] for i in np.flatnonzero(x == 0).tolist()}))[0].any():
        return None
    largest = np.abs(x).max()
    for places in range(_DOUBLE_DIGITS + 1):
        if not largest < 10.0 ** (_DOUBLE_DIGITS - places):
            break
        wholes = np.rint(x * 10.0**places)
        if (wholes / 10.0**places == x).all():
            return wholes.astype(np.int64), Fraction(1, 10**places)
    return None


def _split(texts: Sequence[str]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The digits of each decimal as an integer, and its number of decimal places."""
    text = " ".join([*texts, ""]).lower().encode()
    codes = np.frombuffer(text, np.uint8)
    # A word ends at a space or at an e, and the word after an e is an exponent.
    ends = np.flatnonzero((codes == ord(" ")) | (codes == ord("e")))
    words = list(map(int, text.replace(b"e", b" ").replace(b".", b"").split()))
    try:
        numbers = np.array(words, np.int64)
    except OverflowError:
        numbers = np.array(words, object)
    places, points = np.zeros(len(ends), int), np.flatnonzero(codes == ord("."))
    pointed, scaled = np.searchsorted(ends, points), np.flatnonzero(codes[ends] == ord("e"))
    places[pointed] = ends[pointed] - points - 1
    places[scaled] -= numbers[scaled + 1].clip(-3 * MAX_PLACES, 3 * MAX_PLACES).astype(int)
    wholes, places = np.delete(numbers, scaled + 1), np.delete(places, scaled + 1)
    for i in np.flatnonzero(np.abs(places) > MAX_PLACES)[:1]:
        raise InputError(
            f"data must have exponents within ±{MAX_PLACES}, unlike {quoted(texts[i])}"
        )
    return wholes, places


def _from_digits(texts: Sequence[str], x: Array) -> tuple[NDArray[Any], Fraction]:
    chunks = (_split(texts[i : i + _CHUNK]) for i in range(0, len(texts), _CHUNK))
    wholes, places = map(np.concatenate, zip(*chunks, strict=True))
    most, order = int(places.max()), np.argsort(x)
    powers = np.array([10**k for k in range(most - int(places.min()) + 1)], object)
    return wholes[order] * powers[most - places[order]], Fraction(10) ** -most

"""Σ, C or a metric: a number, a comma-separated spectrum, or a file whose rounding is covered."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError, quoted
from ..numerics.floats import Array
from ..numerics.matrices.labels import matching_order
from ..numerics.matrices.reading import Located
from .opening import File, name_of, names_a_file, suffix_of
from .tables import Table, read_table

_LEAST_SCALE = 1e-290  # below this, doubles no longer hold decimals to full precision
_EPS = float(np.finfo(float).eps)
_ONE_NUMBER = re.compile(r"[1-9]\d{,2}(?:,\d{3})+(?:\.\d+)?|0,\d+|\d+,0\d+")
_PRINTED = re.compile(r"[+-]?(\d*)\.(\d+)(?:[eE]([+-]?\d{1,3}))?")


@dataclass(frozen=True)
class Enlarged(Located):
    """A matrix that was enlarged to cover the rounding of its file, and a sentence on that."""

    note: str = ""


def read_matrix(
    source: File,
    *,
    name: str = "the matrix",
    scale: bool = False,
    exact_decimals: bool = False,
    negligible: float = 0,
    rows: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Located:
    """A matrix to pass to `Subgamma`: Σ or a metric, or with `scale` the matrix C.

    If all cells have the same number of decimal places, the result is at least as large as any
    matrix that rounds to them, unless that enlarges it by less than the fraction `negligible`.
    """
    if not names_a_file(source):
        return _typed(str(source).strip(), name)
    table = read_table(source, rows=rows, sheet=sheet, decimal=decimal, matrix=True)
    texts = table.texts()
    given = _spectrum(table, texts, name) if min(table.values.shape) == 1 else _dense(table, name)
    values = np.array(given.values, float)
    if values.ndim == 2 and texts and 0 < np.abs(values).max() < _LEAST_SCALE:
        raise InputError(f"{name} is too small to be read accurately; use other units")
    if exact_decimals or texts is None or suffix_of(source) in (".xlsx", ".parquet"):
        return given
    if values.ndim == 2:  # without a column that numbers the rows
        texts = np.array(texts, object).reshape(len(values), -1)[:, -len(values) :].ravel().tolist()
    if values.shape[0] != values.shape[-1] or (halves := _half_units(texts)) is None:
        return given
    return _covered(given, values, halves, scale, negligible, name_of(source))


def _typed(text: str, name: str) -> Located:
    if any(letter.isalpha() and letter not in "eE" for letter in text):
        raise InputError(
            f"{name} takes a number, numbers separated by commas, or a file, and there is no file "
            f"{quoted(text)}"
        )
    if _ONE_NUMBER.fullmatch(text):
        raise InputError(
            f"{name} {text} may be one number or a list; write a number without a comma, or a list "
            f"as '[{text}]'"
        )
    entries = text.removeprefix("[").removesuffix("]").split(",")
    return Located(entries if len(entries) > 1 else entries[0], name)


def _spectrum(table: Table, texts: list[str] | None, name: str) -> Located:
    labels = table.labels() if table.values.shape[1] == 1 else table.header
    if labels and len(set(labels)) < len(labels):
        raise InputError(f"{name} repeats a label, so it is no diagonal; save it as a square table")
    return Located(texts or table.values.ravel(), name, header=labels, labels=labels)


def _dense(table: Table, name: str) -> Located:
    values = table.values
    counted = np.arange(len(values)) + (values[0, 0] == 1)
    if values.shape[1] == len(values) + 1 and np.array_equal(values[:, 0], counted):
        # The first column numbers the rows.
        header = table.header and table.header[1:]
        return Located(values[:, 1:], name, lambda i, j: table.place(i, j + 1), header)
    return Located(values, name, table.place, table.header, table.labels())


def _half_units(texts: list[str]) -> list[int] | None:
    """The k for which each cell is within 5·10^k of the truth, if one format printed them all."""
    formats, powers = set(), []
    for text in texts:
        if not (match := _PRINTED.fullmatch(text)):
            return None
        whole, places, exponent = match.groups()
        formats.add((len(places), exponent is None))
        if len(formats) > 1 or (exponent and len(places) > 15):  # all that a double holds
            return None
        # With an exponent, only zero itself is printed as zero.
        zero = exponent is not None and not (whole + places).strip("0")
        powers.append(-400 if zero else int(exponent or 0) - len(places) - 1)
    return powers


def _covered(
    given: Located, values: Array, powers: list[int], scale: bool, negligible: float, file: str
) -> Located:
    """A matrix that gives bounds at least as large as any that rounds to `values`."""
    d, h = len(values), np.reshape([5 * 10.0**k for k in powers], values.shape)
    larger: Any
    if values.ndim == 1:
        moved, size = h.sum(), values.sum()
        larger = [
            Fraction(x) + 5 * Fraction(10) ** k for x, k in zip(given.values, powers, strict=True)
        ]
    elif scale:
        # ‖(C + E)v‖² ≤ (1 + t)‖Cv‖² + (1 + 1/t)e²‖v‖² for any t > 0, if ‖E‖ ≤ ‖h‖_F = e.
        unit = max(np.abs(values).max(), h.max()) or 1.0
        c, e = values / unit, np.linalg.norm(h / unit) + _EPS
        moved, size = e, np.linalg.norm(c) / np.sqrt(d)
        t = e / max(size, e)
        gram = (1 + t) * (c.T @ c) + (1 + 1 / t) * e**2 * np.eye(d)
        gram += 8 * (d + 2) * _EPS * np.trace(gram) * np.eye(d)  # for this floating-point work
        larger = unit * np.linalg.cholesky(gram).T
    else:
        # |E_ij| ≤ h_ij gives vᵀEv ≤ Σ_ij h_ij (v_i² + v_j²)/2, which is d·h‖v‖² if all h are equal.
        order = matching_order(given.labels or (), given.header or ()) or list(range(d))
        larger = values.copy()
        h = (h + 2 * _EPS * np.abs(values))[order]
        pad = (h.sum(axis=0) + h.sum(axis=1)) / 2 * (1 + 4 * d * _EPS)
        moved, size = pad.sum(), values[order, range(d)].sum()
        larger[order, range(d)] += pad
    if moved <= negligible * size:
        return given
    note = (
        f"{given.name} was enlarged to cover any matrix that rounds to the decimals in {file}. "
        "If they are exact, pass --exact-decimals."
    )
    return Enlarged(larger, given.name, given.place, given.header, given.labels, note)

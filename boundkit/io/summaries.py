"""Rows that sum up the others, found by arithmetic and structure, in whatever language.

Small whole numbers add up by chance (1, 2, 3), so a match counts only where chance is unlikely.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..errors import InputError
from ..numerics.floats import Array
from .columns import ChosenColumns
from .numerals import parse

_FOOT = 4  # a total may be followed by a mean, a count and the like
_RARE = 100  # an exact match among this many possible values is not taken for chance
_SEARCHED = 10_000  # rows in which the first subtotal is looked for
_NOISE = 1e-12
_SUMMARY_WORDS = {"total", "grand total", "subtotal", "sum", "mean", "average", "median"}
_SUMMARY_WORDS |= {"std", "std dev", "stdev", "standard deviation"}


def refuse(numbers: ChosenColumns) -> None:
    """Refuse a table that has such a row."""
    grid, chosen, values, line = numbers.grid, numbers.chosen, numbers.values, numbers.line
    first = next(j for j in range(grid.width) if j in chosen or any(grid.head(j)))
    labelled, columns, odd = first not in chosen, list(values.T), None
    if labelled and len(values) <= _SEARCHED:
        rows = [row.cells for row in grid.rows()]
        odd = _odd_label([row[first] for row in rows], grid.headers)
        # Beside a total of counts may stand a rate, which is no sum.
        for j in sorted(set(range(first + 1, grid.width)) - set(chosen)):
            with suppress(InputError):
                columns.append(parse([row[j] for row in rows], str, numbers.mark))
    # Many columns give chance many tries, so those after the first must match more rarely.
    matches = (_summary_row(x, labelled, lenient=k == 0) for k, x in enumerate(columns))
    if found := next(filter(None, matches), None):
        i, why = found[0], f"holds the {found[1]} of other rows"
    elif odd is not None:
        i, why = odd, "is labelled as a total would be"
    else:
        return
    last, fix = len(values) - 1, "remove it"
    if last and i in (0, last):
        fix = f"pass --rows {line(int(i == 0))}:{line(last - (i == last))} to leave it out"
    raise InputError(
        f"{grid.name}, line {line(i)}: this row {why}; {fix}, or pass --rows "
        f"{line(0)}:{line(last)} if it is data"
    )


def _odd_label(labels: Sequence[str], headers: list[list[str]]) -> int | None:
    """A row that calls itself a summary, or the first of some last rows with odd labels."""
    for i, label in enumerate(labels):  # These need not add up, as after rows were filtered.
        if label.casefold().rstrip(":") in _SUMMARY_WORDS and not any(label in x for x in headers):
            return i
    kinds = ["empty" if not x else "word" if x[0].isalpha() else "number" for x in labels]
    odd = [i for i, kind in enumerate(kinds) if kind != kinds[0]]
    at_the_foot = odd and odd[0] == len(kinds) - len(odd) >= max(len(kinds) - _FOOT, 2 * len(odd))
    return odd[0] if at_the_foot and kinds[0] != "empty" and kinds[odd[0]] != "number" else None


def _summary_row(x: Array, labelled: bool, *, lenient: bool) -> tuple[int, str] | None:
    """A row that is the sum or the mean of others, and which of the two it is."""
    n = len(x)
    if n < 3 or max(x.max(), -x.min()) > 1e150:
        return None
    unit = _unit(np.concatenate([x[:200], x[-1:]]))
    if not lenient:
        return (n - 1, "sum") if _evidence(x[-1], x[:-1], unit) >= 2 else None
    head = x[:_SEARCHED]
    running = np.abs(np.cumsum(head)[1:-1] - head[2:]) <= _NOISE * np.abs(head[2:])
    subtotals = (np.flatnonzero(running & (head[2:] != 0))[:_FOOT] + 2).tolist()
    for i in sorted({*subtotals, *range(max(n - _FOOT, 2), n)}):
        # A second block that adds up in the same way confirms a subtotal.
        block = head[i + 1 : 4 * i]
        again = labelled and bool((np.cumsum(block)[1:-1] == block[2:]).any())
        # Sums of both signs wander past every value, so they count for less above the last row.
        place = 1 if i == n - 1 else -int(head[:i].min() < 0 < head[:i].max())
        if (evidence := _evidence(x[i], x[:i], unit)) and evidence + place + labelled + again >= 3:
            return i, "sum"
    if _evidence(x[0], x[1:], unit) + labelled >= 3:
        return 0, "sum"
    if n > 3 and _is_mean(x[-1], x[:-1], unit, labelled):
        return n - 1, "mean"
    for i in range(max(n - _FOOT, 3), n - 1):  # above a standard deviation and the like
        if _is_mean(x[i], x[:i], _unit(np.append(x[: min(i, 200)], x[i])), labelled=False):
            return i, "mean"
    return None


def _unit(x: Array) -> float:
    """The last decimal place that these numbers use, or 0 if they use all that a double has."""
    return next((10.0**-k for k in range(13) if (np.round(x, k) == x).all()), 0.0)


def _evidence(total: float, terms: Array, unit: float) -> int:
    """How unlikely it is that these terms add up to `total` by chance, from 0 to 3."""
    gap, size = abs(terms.sum() - total), abs(total)
    # The terms may have been rounded after they were added.
    slack = unit * math.sqrt(len(terms))
    if gap > max(slack, _NOISE * size) or total in terms or not size:
        return 0
    step = slack
    if gap <= _NOISE * size:  # 100, 200, 300 are as likely as 1, 2, 3: count in their common step.
        step = unit and unit * math.gcd(*(round(t / unit) for t in terms[:200].tolist()))
    if size > _RARE * step:
        return 3 if size > 10 * _RARE * step else 2
    if gap > _NOISE * size or size < np.abs(terms).max():
        return 0
    count = np.count_nonzero(terms)
    return 2 if count > 3 and size > 6 * step else int(count > 2 or size > 3.5 * step)


def _is_mean(mean: float, terms: Array, unit: float, labelled: bool) -> bool:
    gap = abs(terms.mean() - mean)
    if gap > max(unit / 2, _NOISE * abs(mean)) or mean in terms:
        return False
    spread = terms.std()
    rare = spread > _RARE * max(unit, _NOISE * abs(mean))
    # Under labels, an exact mean of numbers that are far apart is enough: 25 under 10, 20, 30, 40.
    return bool(rare or (labelled and gap <= _NOISE * abs(mean) and spread > 5 * unit))

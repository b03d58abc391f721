"""Points at which a goal is tried before any work is spent on it."""

import random
from collections.abc import Iterable
from itertools import product

from flint import arb

from ..checker.analysis.enclosures import ball_sign, value
from ..checker.goals import NONZERO, VANISHING, Box, Condition, Span
from .shapes import linear_roots

_PLACES = (0.47, 0.13, 0.88, 0.003, 0.996, 0.29, 0.71, 0.58, 0.04, 0.95, 0.501, 1e-6, 1 - 1e-6)
_SAMPLES = 70


def _points(span: Span, places: Iterable[float]) -> list[arb]:
    """The images of numbers under an increasing map of (0, 1) onto a range."""
    low, high = (None if end is None else value(end, {}) for end in (span.low, span.high))
    if low is not None and high is not None:
        return [low + (high - low) * t for t in places]
    if low is not None:
        return [low + t / (1 - t) for t in places]
    if high is not None:
        return [high - (1 - t) / t for t in places]
    return [arb((t - 0.5) / (t * (1 - t))) for t in places]


def samples(box: Box) -> list[dict[str, arb]]:
    """Some points inside a box, always the same ones."""
    # A slight shear keeps the points off the diagonals, where claims tend to touch.
    columns = [
        _points(each, (t - 0.07 * t * (1 - t) * i / (i + 2) for t in _PLACES))
        for i, each in enumerate(box.ranges)
    ]
    for each, column in zip(box.ranges, columns, strict=True):
        if each.integer:
            column[:] = [(x + 0.5).mid().floor() for x in column]
    if len(columns) < 2:
        rows = list(product(*columns))
    else:
        rng = random.Random(0)
        rows = list(product(*(c[:3] for c in columns))) if len(columns) <= 3 else []
        rows += zip(*columns, strict=True)
        rows += [tuple(map(rng.choice, columns)) for _ in range(_SAMPLES - len(rows))]
    return [dict(zip(box.names, row, strict=True)) for row in rows]


def meeting(
    points: list[dict[str, arb]], box: Box, given: tuple[Condition, ...]
) -> list[dict[str, arb]]:
    """The points that meet the conditions, if need be after a step across the border of each."""
    borders = [(c, linear_roots(c.term, box)[:1]) for c in given if c.signs != NONZERO]
    ranges, found = box.intervals(), []
    for point in points[::2] if any(roots for _, roots in borders) else points:
        for c, roots in borders:
            for name, r, _ in roots if ball_sign(value(c.term, point)) not in c.signs else []:
                x = value(r, point)
                if c.signs != VANISHING:
                    gap = x - point[name]
                    x = (x + gap / (1 + 9 * abs(gap))).mid()
                    x = x if not box[name].integer else x.ceil() if gap > 0 else x.floor()
                point = {**point, name: x}
        is_inside = all(low <= point[name] <= high for name, (low, high) in ranges.items())
        if is_inside and all(_meets(value(c.term, point), c.signs) for c in given):
            found.append(point)
    return found


def _meets(x: arb, signs: frozenset[int]) -> bool:
    return x.is_finite() and (ball_sign(x) or 0) in signs

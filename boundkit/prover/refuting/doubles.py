"""Terms in floating point, at many points at once. An estimate that looks unreliable is nan."""

import operator
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb, fmpq

from ...checker.algebra.operators import Operator, operators
from ...checker.algebra.terms import ZERO, Term
from ...checker.analysis.enclosures import evaluate, value
from ...checker.budget import tick
from ...checker.laws import MEANS, unfolded
from ...numerics.balls import as_fraction
from ...numerics.floats import Array, nearest
from ...symbolic.systems import FLOATS
from ..operators.kinks import kink_places

Doubles = Array | np.float64
Place = Mapping[str, Doubles]
_STEP, _HEAD, _ZOOMS, _MAX_CELLS = 0.05, 128, 5, 3_000_000
_NODES: Array = np.arange(-64.0, 65.0) * _STEP
_FAR = np.array([1e5, 1e7])


def as_double(q: fmpq) -> np.float64:
    """The double nearest to a rational."""
    return nearest(as_fraction(q))


def double(node: Term, args: Sequence[Doubles]) -> Doubles:
    """The value of a node, from those of its operands."""
    if isinstance(node, Operator):
        return _estimate(node, {u.label: x for u, x in zip(node.args, args, strict=True)})
    if not node.names and not operators(node):
        return np.float64(float(value(node, {})))
    if node.op == "psi" and node.value >= 0:  # it has no route in doubles
        return args[0] * np.nan
    pairs = zip(args, node.weights, strict=False)
    if node.op == "add":
        return sum((x * as_double(weight) for x, weight in pairs), as_double(node.value))
    if node.op == "mul":
        return reduce(operator.mul, [x if q == 1 else x ** as_double(q) for x, q in pairs])
    result: Doubles = FLOATS.call(node.function, *args) if node.function else FLOATS.power(*args)
    return result


doubles = np.errstate(all="ignore")(partial(evaluate, double))


@np.errstate(all="ignore")
def margin(f: Term, at: Place, known: dict[Term, Doubles] | None = None) -> tuple[Any, Any]:
    """The value of f, and the size of its summands, on which its error depends."""
    parts = [doubles(term * q, at, known) for term, q in f.summands()]
    return sum(parts), sum(map(np.abs, parts))


def in_doubles(point: Mapping[str, arb]) -> Place:
    """The middle of each ball."""
    return {name: np.float64(float(x)) for name, x in point.items()}


def _body(node: Operator, at: Place, x: Array) -> Array:
    """The last axis runs over values of the bound variable."""
    wider = {name: np.asarray(y)[..., None] for name, y in at.items()}
    blank = np.zeros(np.broadcast_shapes(x.shape, *(y.shape for y in wider.values())))
    tick(100 + blank.size * len(node.body.parts) // 300)
    if blank.size * _HEAD ** bool(operators(node.body)) > _MAX_CELLS:
        return blank + np.nan
    return blank + doubles(node.body, {**wider, node.bound: x})


def _mapped(low: Doubles, high: Doubles, t: Array) -> tuple[Array, Array]:
    """The double-exponential map of the line onto a range, and its slope."""
    a, b, e = np.asarray(low)[..., None], np.asarray(high)[..., None], np.exp(np.pi * np.sinh(t))
    kinds = [np.isfinite(b - a), np.isfinite(a), np.isfinite(b)]
    x = np.select(kinds, [a + (b - a) * e / (1 + e), a + e, b - e], e - 1 / e)
    slope = np.select(kinds, [(b - a) / (1 + e) ** 2, 1, 1], 1 + e**-2)
    return x, slope * e * np.pi * np.cosh(t)


def _agreed(rough: Array, fine: Array, size: Array) -> Array:
    return np.where(np.abs(rough - fine) <= 3e-3 * size, fine, np.nan)


def _area(values: Array, slope: Array) -> Array:
    """The trapezoid rule. Far out, a product such as inf·0 is taken for 0."""
    parts = np.where(np.isfinite(values) | (np.abs(_NODES) < 1), values, 0) * slope * _STEP
    is_lost = ~np.isfinite(values) | (np.abs(_NODES) == _NODES[-1])
    is_last = np.roll(is_lost, 1, -1) | np.roll(is_lost, -1, -1)
    beyond = 300 * np.abs(parts * is_last).sum(-1)  # a slow end is cut off
    return _agreed(2 * parts[..., ::2].sum(-1) + beyond, parts.sum(-1), np.abs(parts).sum(-1))


def _ends(node: Operator, at: Place) -> list[Doubles]:
    return [doubles(end, at) if isinstance(end, Term) else np.float64(end) for end in node.ends]


@np.errstate(all="ignore")
def best_place(node: Operator, at: Place) -> tuple[Array, Array]:
    """Where the body of an infimum or a supremum is best, and its value there."""
    (low, high), t, side = _ends(node, at), _NODES, 1 if node.op == "inf" else -1
    for zoom in range(_ZOOMS + 1):
        x, _ = _mapped(low, high, t)
        values = _body(node, at, x)
        best = np.where(np.isnan(values), np.inf, side * values).argmin(-1)[..., None]
        t, x, y = (np.take_along_axis(u, best, -1) for u in np.broadcast_arrays(t, x, values))
        t = t + np.linspace(-1, 1, 17) * _STEP / 8**zoom
    return x[..., 0], np.where(low < high, y[..., 0], np.nan)


def _estimate(node: Operator, at: Place) -> Doubles:
    node = unfolded(node) if node.op in MEANS else node
    if node.op in ("inf", "sup"):
        return best_place(node, at)[1]
    if node.op in ("limit", "near"):
        rough, fine = np.moveaxis(_body(node, at, _FAR), -1, 0)
        return np.sign(fine) if node.op == "near" else _agreed(rough, fine, 1 + np.abs(fine))
    if node.op not in ("sum", "prod", "integral"):
        return np.float64(np.nan)
    low, high = _ends(node, at)
    if node.op == "integral":
        kinks = [doubles(r, at) for r in (ZERO, *kink_places(node.body, node.bound))]
        a, b = np.minimum(low, high), np.maximum(low, high)
        cuts = np.sort(np.broadcast_arrays(a, b, *(np.fmin(np.fmax(r, a), b) for r in kinks)), 0)
        parts = ((u < v, *_mapped(u, v, _NODES)) for u, v in pairwise(cuts))
        areas = (np.where(has, _area(_body(node, at, x), slope), 0) for has, x, slope in parts)
        return sum(areas) * np.sign(high - low)
    # The first terms are added, and the others are taken for an integral.
    k = np.asarray(low)[..., None] + np.arange(_HEAD)
    x, slope = _mapped(low + _HEAD - 0.5, high + 0.5, _NODES)
    head, tail, is_sum = _body(node, at, k), _body(node, at, x), node.op == "sum"
    head = np.where(k <= np.asarray(high)[..., None], head, 1 - is_sum)
    rest = np.where(high < low + _HEAD, 0, _area(tail if is_sum else np.log(tail), slope))
    found: Array = head.sum(-1) + rest if is_sum else head.prod(-1) * np.exp(rest)
    return found

"""A formula over large arrays of doubles, in blocks that stay in the cache.

One walk of the formula records NumPy's steps, each with a range that holds all its values. A
condition that the ranges settle costs nothing more. Any other is checked at each point.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..numerics.floats import Array
from .systems import FLOATS, Arithmetic

BLOCK = 1 << 15
Range = tuple[Any, Any] | None

_ORDERS: set[Any] = {np.less, np.less_equal, np.greater, np.greater_equal}
_LOGICAL = _ORDERS | {np.equal, np.not_equal, np.bitwise_and, np.bitwise_or}
# Rounding keeps each of these monotone in each operand, so its extremes lie at corners.
_MONOTONE = _ORDERS | {np.add, np.multiply, np.divide, np.square, np.sqrt, np.abs}
_MONOTONE |= {np.maximum, np.minimum, np.floor, np.ceil}
_NEARLY_MONOTONE = {np.log, np.log1p, np.exp, np.expm1, np.power}  # up to a few last places
_SLACK, _TINY = 2.0**-40, 2.0**-1000
_TURNS_AT_ZERO = {np.divide: 1, np.square: 0, np.abs: 0, np.power: 0}  # in this operand


@dataclass(eq=False)
class _Pending(NDArrayOperatorsMixin):
    """An `array` that is known, or else a step that is still to be taken at every point."""

    schedule: _Schedule
    range: Range
    array: Any = None
    function: Any = None
    operands: Sequence[Any] = ()
    ndim = 1

    def __array_ufunc__(self, function: np.ufunc, method: str, *operands: Any, **_: Any) -> Any:
        return self.schedule.apply(function, *operands)


@dataclass
class _Schedule:
    shape: tuple[int, ...]
    steps: list[_Pending] = field(default_factory=list)

    def known(self, x: Any) -> Any:
        return _Pending(self, _finite([x.min(), x.max()]), x) if np.ndim(x) else x

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        """What involves fewer points than the result is computed at once."""
        first = operands[0]
        arrays = [x.array if isinstance(x, _Pending) else x for x in operands]
        if function is np.floor and np.asarray(arrays[0]).dtype.kind in "iu":
            return first
        if function is np.equal and first is operands[1] and _range(first):
            return np.True_
        if all(x is not None for x in arrays) and np.broadcast(*arrays).shape != self.shape:
            return self.known(function(*map(_as_operand, arrays)))
        return self.step(function, *operands)

    def step(self, function: Callable[..., Any], *operands: Any) -> _Pending:
        enclosure = _enclosed(function, list(map(_range, operands)))
        self.steps.append(_Pending(self, enclosure, None, function, operands))
        return self.steps[-1]

    def run(self, result: _Pending, conditions: Sequence[_Pending]) -> Array | None:
        """The result, unless a condition fails somewhere or a value is nan."""
        slots, calls, inputs = self._program(result, conditions)
        out = np.empty(self.shape)
        access: Any = [["writeonly"], *(["readonly"] for _ in inputs)]
        with np.nditer(
            [out, *inputs.values()],
            flags=["external_loop", "buffered"],
            op_flags=access,
            op_dtypes=[float, *(_as_operand(x.flat[0]).dtype for x in inputs.values())],
            buffersize=BLOCK,
        ) as blocks:
            size, views = BLOCK, slots.copy()
            for each in blocks:
                block: Any = each if inputs else [each]
                if len(block[0]) != size:
                    size = len(block[0])
                    views = {key: x[:size] if x.ndim else x for key, x in slots.items()}
                views.update(zip((id(result), *inputs), block, strict=True))
                for function, keys, target in calls:
                    function(*[views[key] for key in keys], out=views[target])
                if not all(views[id(x)].all() for x in conditions):
                    return None
                if result.range is None and np.isnan(block[0].min()):
                    return None
        return out

    def _program(self, result: _Pending, conditions: Sequence[_Pending]) -> tuple[Any, Any, Any]:
        """The buffers and constants, the calls that are needed, and the arrays that they read.

        It goes from the last step to the first, so a buffer is free before the step that fills it.
        """
        slots = {id(x): np.empty(BLOCK, bool) for x in conditions}
        keys = {key: key for key in (id(result), *slots)}
        calls, inputs, free = [], {}, []
        for step in reversed(self.steps):
            if id(step) not in keys:
                continue
            if step.function not in _LOGICAL:
                free.append(keys[id(step)])
            for x in (x for x in step.operands if id(x) not in keys):
                keys[id(x)] = id(x)
                if not isinstance(x, _Pending):
                    slots[id(x)] = _as_operand(x)
                elif x.array is not None:
                    inputs[id(x)] = x.array
                elif free and x.function not in _LOGICAL:
                    keys[id(x)] = free.pop()
                else:
                    slots[id(x)] = np.empty(BLOCK, bool if x.function in _LOGICAL else float)
            is_ufunc = isinstance(step.function, np.ufunc)
            call = step.function if is_ufunc else partial(_into, step.function)
            calls.append((call, [keys[id(x)] for x in step.operands], keys[id(step)]))
        return slots, calls[::-1], inputs


def in_blocks(
    formulas: Callable[[Mapping[str, Any], Arithmetic[Any]], Sequence[Any]],
    arrays: Mapping[str, Any],
    shape: tuple[int, ...],
) -> Array | None:
    """The first of some formulas, if all the others hold at every point.

    It is None also if an entry of the arrays is not finite, or a value is nan.
    """
    schedule = _Schedule(shape)
    values = {name: schedule.known(x) for name, x in arrays.items()}
    if not all(map(_range, values.values())):
        return None
    later = replace(FLOATS, route=lambda x: (f := FLOATS.route(x)) and partial(schedule.apply, f))
    result, *conditions = formulas(values, later)
    doubtful = [x for x in conditions if _range(x) != (True, True)]
    if any(not isinstance(x, _Pending) or x.array is not None for x in doubtful):
        return None
    if not isinstance(result, _Pending) or result.array is not None:
        result = schedule.step(np.add, result, 0.0)
    return schedule.run(result, doubtful)


def _as_operand(x: Any) -> Any:
    array = np.asarray(x)
    return array if array.dtype == bool else array.astype(float, copy=False)


def _into(function: Callable[..., Any], *operands: Array, out: Array) -> None:
    out[...] = function(*operands)


def _range(x: Any) -> Range:
    return x.range if isinstance(x, _Pending) else _finite([x])


def _finite(values: Sequence[Any]) -> Range:
    return (float(min(values)), float(max(values))) if all(map(math.isfinite, values)) else None


def _enclosed(function: Callable[..., Any], ranges: Sequence[Any]) -> Range:
    """A range for the doubles that a step gives, if they are surely finite."""
    if None in ranges or not (function in _MONOTONE or function in _NEARLY_MONOTONE):
        return None
    if function in _TURNS_AT_ZERO:
        low, high = ranges[_TURNS_AT_ZERO[function]]
        if low <= 0 and (high >= 0 or function is np.power):
            return None
    found = _finite([function(*corner) for corner in product(*map(set, ranges))])
    if found is None or function in _MONOTONE:
        return found
    low, high = found
    return _finite([low - abs(low) * _SLACK - _TINY, high + abs(high) * _SLACK + _TINY])

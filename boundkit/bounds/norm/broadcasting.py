"""One question asked at every entry of two arrays."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import InputError
from ...numerics.inputs import Number

Numbers: TypeAlias = Number | ArrayLike
Reader = Callable[[Number, str], Any]

MAX_QUESTIONS = 10**6


def broadcast(answer: Callable[..., Any], kind: type, **given: tuple[Numbers, Reader]) -> Any:
    """The answer for single numbers, or else an array of answers, each converted by `kind`.

    Every entry is read before the first answer is sought. Each pair is asked once, and in falling
    order, from which `solving.radii` gains.
    """
    arrays = {name: _entries(x, read, name) for name, (x, read) in given.items()}
    try:
        shape = np.broadcast_shapes(*(x.shape for x in arrays.values()))
    except ValueError:
        shapes = " and ".join(f"{name} of shape {x.shape}" for name, x in arrays.items())
        raise InputError(f"{shapes} do not broadcast") from None
    if math.prod(shape) > MAX_QUESTIONS:
        raise InputError(f"the arrays ask for more answers than the limit of {MAX_QUESTIONS}")
    points = list(np.broadcast(*arrays.values()))
    if not shape:
        return answer(*points[0])
    first, second = arrays.values()
    major = 1 if first.size < second.size else -1  # the longer array varies fastest
    falling = sorted(set(points), key=lambda point: point[::major], reverse=True)
    answers = {point: kind(answer(*point)) for point in falling}
    numbers = [answers[point] for point in points]
    wide = kind is int and max(numbers, default=0) >= 2**63
    return np.array(numbers, object if wide else kind).reshape(shape)


def _entries(x: Any, read: Reader, name: str) -> NDArray[Any]:
    """Each entry means what it would mean alone, so a list is not converted to doubles."""
    if isinstance(x, str) or not hasattr(x, "__len__"):
        return np.array(read(x, name), object)
    try:
        array = np.asanyarray(x) if hasattr(x, "__array__") else np.array(x, object)
    except ValueError:
        raise InputError(f"{name} must be a number or a rectangular array of numbers") from None
    if array.size > MAX_QUESTIONS:
        raise InputError(f"{name} has more entries than the limit of {MAX_QUESTIONS}")
    return np.array([read(entry, name) for entry in array.flat], object).reshape(array.shape)

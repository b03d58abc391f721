"""Calls of users' functions. One that misbehaves gives an error, and never a verdict."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError, UnmetHypothesisError, quoted
from ..numerics.floats import Array, real_array

# A decorator. Tails underflow by design, whatever the caller has told `numpy.seterr`.
numpy_defaults = np.errstate(all="warn", under="ignore")


class FunctionError(InputError):
    """A user's function raised, or returned something unusable. No verdict can follow."""


def asymmetric(role: str) -> FunctionError:
    return FunctionError(
        f"{role} was declared symmetric, but its value changes when the same draws are shuffled; "
        "it depends on their order, or is random"
    )


def call(role: str, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Call a user's function. If it fails, say which one did, and keep its traceback as cause."""
    try:
        return function(*arguments, **keywords)
    except (FunctionError, UnmetHypothesisError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise FunctionError(
            f"{role} raised {type(error).__name__}: {quoted(error, 200)}"
        ) from error


def keywords_of(function: Any, role: str) -> list[str]:
    """The names of a user's function's parameters. `**keywords` stands for "delta" alone."""
    if not callable(function):
        raise InputError(f"{role} must be a function, not {quoted(function)}")
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # some built-in functions have no signature
        return []
    return ["delta" if p.kind == p.VAR_KEYWORD else p.name for p in parameters.values()]


def checked(result: Any, role: str, given: tuple[int, ...], wanted: tuple[int, ...]) -> Array:
    """What a user's function returned for a batch, as doubles of the wanted shape without NaN."""
    if result is None:
        raise FunctionError(f"{role} returned None")
    try:
        array = real_array(result, f"the result of {role}")
    except InputError as error:
        raise FunctionError(str(error)) from None
    if array.shape != wanted:
        raise FunctionError(
            f"{role} must return shape {wanted}, one result per trial, for samples of shape "
            f"{given}, but returned shape {array.shape}; the n draws lie along axis 1 "
            "(an estimator of one sample needs batched=False)"
        )
    if math.isnan(array.min()):
        raise FunctionError(f"{role} returned NaN, so its error cannot be compared with a radius")
    return array

"""The operations that every number system provides, so that a formula is written once."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

Unary = Callable[[Any], Any]
Binary = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Arithmetic:
    """A table of functions. The operators + - * / are those of the numbers themselves.

    Use `power` and never `**`, which Arb gets wrong round zero. Outside its domain a function
    gives nan.
    """

    number: Callable[[Fraction | int], Any]
    pi: Callable[[], Any]
    power: Binary
    minimum: Binary
    maximum: Binary
    abs: Unary
    floor: Unary
    ceil: Unary
    sqrt: Unary
    exp: Unary
    expm1: Unary
    log: Unary
    log1p: Unary
    sin: Unary
    cos: Unary
    tan: Unary
    atan: Unary
    sinh: Unary
    cosh: Unary
    tanh: Unary
    erf: Unary
    erfc: Unary
    gamma: Unary
    loggamma: Unary

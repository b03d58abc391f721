"""mpmath at its working precision: a second opinion, never a certificate."""

from collections.abc import Callable
from typing import Any

from mpmath import mp

from .table import Arithmetic


def _real(function: Callable[..., Any]) -> Callable[..., Any]:
    """mpmath leaves the real line, or raises, where the other number systems give nan."""

    def real_valued(*arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except (ValueError, ZeroDivisionError):
            return mp.nan
        return mp.nan if isinstance(result, mp.mpc) else result

    return real_valued


MPMATH = Arithmetic(
    number=lambda x: mp.fdiv(x.numerator, x.denominator),
    pi=lambda: +mp.pi,
    power=_real(mp.power),
    minimum=lambda x, y: y if mp.isnan(y) else min(x, y),
    maximum=lambda x, y: y if mp.isnan(y) else max(x, y),
    abs=abs,
    floor=mp.floor,
    ceil=mp.ceil,
    sqrt=_real(mp.sqrt),
    exp=mp.exp,
    expm1=mp.expm1,
    log=_real(mp.log),
    log1p=_real(mp.log1p),
    sin=mp.sin,
    cos=mp.cos,
    tan=mp.tan,
    atan=mp.atan,
    sinh=mp.sinh,
    cosh=mp.cosh,
    tanh=mp.tanh,
    erf=mp.erf,
    erfc=mp.erfc,
    gamma=_real(mp.gamma),
    loggamma=_real(mp.loggamma),
)

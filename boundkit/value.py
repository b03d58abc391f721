"""A computed quantity: an enclosure that converts and prints on its safe side."""

from __future__ import annotations

import decimal
import math
import numbers
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, Self

from flint import arb, fmpq
from mpmath import libmp, mp, mpf

from .errors import AccuracyError
from .precision import workprec

Side = Literal["upper", "lower"] | None

DEFAULT_DIGITS = 15
_MIN_BOUND_DIGITS = 3
_FORMAT_DIGITS = 1100  # a format with its own precision may use every digit that is settled
_DECIMAL_RANGE = 10**6  # in bits; past it a format such as .2f is ignored
_OUTWARD = {"upper": math.ceil, "lower": math.floor}


@dataclass(frozen=True, repr=False, eq=False)
class Value(float):
    """A number known to lie in [lower, upper].

    `certified` is true only if exact arithmetic, balls or a proven bound on rounding error gave
    the ends; otherwise they are an error estimate. A bound has a safe `side`: it converts, prints
    and compares as that end. Any other value converts as its midpoint, and refuses a comparison
    that its enclosure cannot settle. At most `digits` significant digits are printed.

    It is also the float that it converts to, so NumPy, pandas and Matplotlib take it as that
    number. Arithmetic gives plain floats, which claim no certificate.

    >>> third = Value.from_fraction(Fraction(1, 3), digits=5)
    >>> third, third.as_bound("upper"), round(third.as_bound("upper"), 2)
    (0.33333, 0.33334, 0.34)
    """

    lower: mpf
    upper: mpf
    certified: bool
    side: Side = None
    digits: int = DEFAULT_DIGITS

    def __new__(
        cls, lower: mpf, upper: mpf, certified: bool, side: Side = None, *_: Any, **__: Any
    ) -> Self:
        if not lower <= upper:
            raise AccuracyError("the computation gave no usable enclosure of the result")
        point = _point(lower, upper, side)
        double = float(point)
        if (side == "upper" and double < point) or (side == "lower" and double > point):
            double = math.nextafter(double, math.inf if side == "upper" else -math.inf)
        return super().__new__(cls, double)

    def __getnewargs__(self) -> Any:
        return self.lower, self.upper, self.certified, self.side

    @classmethod
    def from_ball(
        cls, x: arb, *, side: Side = None, digits: int = DEFAULT_DIGITS, certified: bool = True
    ) -> Value:
        """Take the ends of a ball, rounded outwards. An exact infinity is allowed."""
        if x.is_finite():
            middle, spread = _raw(x.mid()), _raw(x.rad())
            # The precision only matters when the radius is far below the midpoint's last bit.
            bits = max(middle[3], 4 * digits) + 64
            lower = mp.make_mpf(libmp.mpf_sub(middle, spread, bits, "f"))
            upper = mp.make_mpf(libmp.mpf_add(middle, spread, bits, "c"))
        elif x > 0 or x < 0:
            lower = upper = mp.inf if x > 0 else mp.ninf
        else:
            lower = upper = mp.nan
        return cls(lower, upper, certified, side, digits)

    @classmethod
    def from_fraction(
        cls, x: Fraction, *, side: Side = None, digits: int = DEFAULT_DIGITS
    ) -> Value:
        """Enclose an exact rational."""
        with workprec(4 * digits + 64):
            return cls.from_ball(arb(fmpq(x.numerator, x.denominator)), side=side, digits=digits)

    @classmethod
    def from_estimate(
        cls, x: float | mpf, error: float | mpf, *, side: Side = None, digits: int = DEFAULT_DIGITS
    ) -> Value:
        """Wrap a number whose error is estimated and not proven."""
        lower, upper = mp.fsub(x, error, exact=True), mp.fadd(x, error, exact=True)
        return cls(lower, upper, False, side, digits)

    def as_bound(self, side: Side) -> Value:
        """The same enclosure, with `side` as its safe end."""
        return replace(self, side=side)

    def widened(self, extra: arb | float) -> Value:
        """This bound, moved to its safe side by an allowance, such as for rounding."""
        move, more = mp.fsub if self.side == "lower" else mp.fadd, Value.from_ball(arb(extra)).upper
        lower, upper = (move(end, more, exact=True) for end in (self.lower, self.upper))
        return replace(self, lower=lower, upper=upper, side=self.side or "upper")

    def ball(self) -> arb:
        """A ball that contains the enclosure, at the working precision."""
        lower, upper = _ball(self.lower), _ball(self.upper)
        return lower if self.lower == self.upper else lower.union(upper)

    @property
    def point(self) -> mpf:
        """The safe end of a bound, or else the midpoint."""
        return _point(self.lower, self.upper, self.side)

    @property
    def correct_digits(self) -> float:
        """How many significant digits the two ends settle; infinite if they coincide."""
        if self.lower == self.upper:
            return math.inf
        if self.lower <= 0 <= self.upper or mp.isinf(self.upper - self.lower):
            return 0
        with workprec(53):
            size = min(abs(self.lower), abs(self.upper))
            return max(0, int(mp.floor(mp.log10(size / (self.upper - self.lower)))))

    def text(self, digits: int | None = None) -> str:
        """A decimal string, rounded to the safe side for a bound.

        A value that cannot be told from zero reads like "0e-20", which means 0 ± 1e-20.
        """
        point, settled = self.point, self.correct_digits
        if mp.isinf(point):
            return "inf" if point > 0 else "-inf"
        if self.side is None and settled == 0:
            return self._rough_text()
        # An end rounded outwards is a true bound at any length, even if the enclosure is wide.
        shown = min(digits or self.digits, max(settled, _MIN_BOUND_DIGITS if self.side else 1))
        return _decimal(point, int(shown), self.side)

    def _rough_text(self) -> str:
        reach = max(abs(self.lower), abs(self.upper))
        if self.lower <= 0 <= self.upper:
            return "nan" if mp.isinf(reach) else f"0e{int(mp.ceil(mp.log10(reach)))}"
        return _decimal(self.point, 1, None)

    def __repr__(self) -> str:
        if self.side is None and self.correct_digits == 0:
            return f"[{self.as_bound('lower').text(3)}, {self.as_bound('upper').text(3)}]"
        return self.text()

    def __format__(self, spec: str) -> str:
        precise = re.search(r"\.\d+\D?$", spec)
        if not (precise or spec.endswith(tuple("eEfFgG%"))):
            return format(repr(self), spec)
        if self.point and mp.isfinite(self.point) and abs(mp.mag(self.point)) > _DECIMAL_RANGE:
            return self.text()
        rounding = {"upper": decimal.ROUND_CEILING, "lower": decimal.ROUND_FLOOR}
        with decimal.localcontext(rounding=rounding.get(self.side or "", decimal.ROUND_HALF_EVEN)):
            return format(decimal.Decimal(self.text(_FORMAT_DIGITS if precise else None)), spec)

    def __round__(self, places: Any = None) -> Any:
        """To the safe side, if there is one."""
        if self.side is None or not math.isfinite(self):
            return round(float(self), places)
        unit, outward = Fraction(10) ** -(places or 0), _OUTWARD[self.side]
        rounded = outward(Fraction(float(self)) / unit) * unit
        return int(rounded) if places is None else float(rounded)

    def __bool__(self) -> bool:
        """True even at zero, unlike a float: `if result.radius` asks whether one is proven."""
        return True

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Value):
            return vars(self) == vars(other)
        if not isinstance(other, numbers.Real):
            return NotImplemented
        if isinstance(other, numbers.Rational):  # mpmath would round it
            top, bottom = int(other.numerator), int(other.denominator)
            return all(mp.fmul(end, bottom, exact=True) == top for end in self._span())
        return all(end == other for end in self._span())

    __ne__, __hash__ = object.__ne__, float.__hash__

    def _span(self) -> tuple[mpf, mpf]:
        return (self.point, self.point) if self.side else (self.lower, self.upper)

    def _order(self, other: Any) -> int:
        """The sign of self - other."""
        if not isinstance(other, Value):
            exact = _rational(other)
            other = (
                Value.from_fraction(exact, digits=2 * self.digits + 100)
                if exact is not None
                else Value.from_estimate(mp.convert(other), 0)
            )
        (low, high), (other_low, other_high) = self._span(), other._span()
        if high < other_low or low > other_high:
            return -1 if high < other_low else 1
        if low == high == other_low == other_high:
            return 0
        raise AccuracyError(f"{self} and {other} overlap; ask for more digits to compare them")

    def __lt__(self, other: Any) -> bool:
        return self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._order(other) >= 0


def _point(lower: mpf, upper: mpf, side: Side) -> mpf:
    if side is not None:
        return upper if side == "upper" else lower
    bits = max(lower._mpf_[3], upper._mpf_[3]) + 64
    return mp.ldexp(mp.fadd(lower, upper, prec=bits), -1)


def is_numpy_float(x: object) -> bool:
    """Whether x is one of NumPy's floats, of any width. It is told without importing NumPy."""
    return isinstance(x, numbers.Real) and hasattr(x, "dtype") and x.dtype.kind == "f"


def _rational(x: Any) -> Fraction | None:
    """What `inputs.exact` makes of a finite Python or NumPy number."""
    if isinstance(x, numbers.Rational):
        return Fraction(int(x.numerator), int(x.denominator))
    if (is_numpy_float(x) or isinstance(x, float | decimal.Decimal)) and math.isfinite(x):
        return Fraction(*x.as_integer_ratio()) if is_numpy_float(x) else Fraction(str(x))
    return None


def _raw(exact: arb) -> Any:
    mantissa, exponent = exact.man_exp()
    return libmp.from_man_exp(int(mantissa), int(exponent))


def _whole(exact: arb) -> int:
    mantissa, exponent = exact.man_exp()
    return int(mantissa) << int(exponent)


def _ball(x: mpf) -> arb:
    if mp.isinf(x):
        return arb(float(x))
    negative, mantissa, exponent, _ = x._mpf_
    return arb((int(-mantissa if negative else mantissa), int(exponent)))


def _decimal(x: mpf, digits: int, side: Side) -> str:
    """Round in balls: `decimal` and `fractions` cannot hold a tail such as exp(-1e30)."""
    if x == 0:
        return "0"
    _, _, exponent, bits = x._mpf_
    with workprec(int(bits) + 4 * digits + 2 * int(exponent).bit_length() + 128):
        point = _ball(x)
        last = _whole(abs(point).log_base(10).upper().floor()) - digits + 1
        scaled = point / arb(10) ** last if last > 0 else point * arb(10) ** -last
        if side == "upper":
            whole = scaled.upper().ceil()
        else:
            whole = (scaled.lower() if side else (scaled + 0.5).mid()).floor()
        figures = str(abs(_whole(whole)))
    lead = last + len(figures) - 1
    figures, sign = figures.rstrip("0"), "-" if x < 0 else ""
    if not -5 < lead < min(digits, 21):
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{lead}"
    return f"{decimal.Decimal(f'{sign}{figures}e{lead - len(figures) + 1}'):f}"

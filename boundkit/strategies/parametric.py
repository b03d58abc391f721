"""Strategies whose values come from a few numbers, which an optimiser can then move."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from hypothesis.strategies import SearchStrategy, booleans, tuples

from ..errors import InputError, quoted
from ..numerics.inputs import exact

T = TypeVar("T")

_BITS = 7
_DRAWN_DIGITS = 2


@dataclass(frozen=True)
class Parameter:
    """A parameter in [low, high] that shrinks to `simple`. If positive, it moves in its log."""

    name: str
    low: float
    simple: float
    high: float
    whole: bool

    @classmethod
    def read(cls, name: str, span: object) -> Self:
        """From (simplest, hardest) or (low, simplest, high). Integers give an integer."""
        if not isinstance(span, tuple | list) or len(span) not in (2, 3):
            raise InputError(
                f"{name} must be (simplest, hardest) or (low, simplest, high), not {quoted(span)}"
            )
        ends, whole = [float(exact(x, name)) for x in span], all(isinstance(x, int) for x in span)
        return cls(name, min(ends), span[-2] if whole else ends[-2], max(ends), whole)

    def position(self, value: float) -> float:
        return math.log(value) if self.low > 0 else value

    def between(self, start: float, end: float, share: float, digits: int) -> float:
        """The value that lies some share of the way from `start` to `end`, as a short decimal."""
        position = self.position(start) + share * (self.position(end) - self.position(start))
        # A narrow range far from 0 needs more digits before its values differ.
        narrowness = max(abs(self.low), abs(self.high)) / ((self.high - self.low) or 1)
        digits += int(math.log10(max(narrowness, 1)))
        return self.rounded(math.exp(position) if self.low > 0 else position, digits)

    def share(self, value: float) -> float:
        """How far a value lies along the range, from 0 to 1."""
        low, high = self.position(self.low), self.position(self.high)
        return (self.position(value) - low) / (high - low)

    def at(self, share: float, digits: int) -> float:
        """The value that lies some share of the way from `low` to `high`."""
        return self.between(self.low, self.high, share, digits)

    def rounded(self, value: float, digits: int) -> float:
        """A short decimal in range, so that a counterexample is easy to read."""
        short = min(max(float(f"{value:.{digits}g}"), self.low), self.high)
        return round(short) if self.whole else short


@dataclass(frozen=True)
class Parametric:
    """A member of a parametric family: `build`, called with a value for each parameter."""

    build: Callable[..., object]
    parameters: tuple[Parameter, ...] = ()
    values: tuple[float, ...] = ()

    def at(self, values: Sequence[float]) -> Self:
        return replace(self, values=tuple(values))

    def make(self) -> object:
        return self.build(**{p.name: x for p, x in zip(self.parameters, self.values, strict=True)})


def parametric(build: Callable[..., object], /, **spans: object) -> Parametric:
    """A family, which is held as its simplest member."""
    parameters = tuple(Parameter.read(*item) for item in spans.items())
    return Parametric(build, parameters, tuple(p.simple for p in parameters))


def members(families: Sequence[Parametric]) -> SearchStrategy[Parametric]:
    """Members of some families. They shrink to the simplest member of the first."""

    # Only booleans are drawn. Hypothesis mixes constants from whatever modules are imported into
    # its integers and floats, so with those a seed would not fix the examples.
    def whole_numbers(bits: int) -> SearchStrategy[int]:
        return tuples(*[booleans()] * bits).map(_from_bits)

    # Two spare bits make the families about equally likely.
    choice = (len(families) - 1).bit_length() + (2 if len(families).bit_count() > 1 else 0)
    # All families draw equally many bits, or Hypothesis would take the shortest for the simplest.
    settings = [whole_numbers(_BITS + 1)] * max(len(each.parameters) for each in families)

    def member(drawn: tuple[int, ...]) -> Parametric:
        chosen = families[drawn[0] * len(families) >> choice]
        return chosen.at(list(map(_drawn_value, chosen.parameters, drawn[1:])))

    return tuples(whole_numbers(choice), *settings).map(member)


def _from_bits(bits: tuple[bool, ...]) -> int:
    return sum(bit << place for place, bit in enumerate(reversed(bits)))


def _drawn_value(p: Parameter, setting: int) -> float:
    """The last bit picks an end of the range, and the others how far to go towards it."""
    tick, downwards = divmod(setting, 2)
    end = p.low if p.simple == p.high or (downwards and p.simple != p.low) else p.high
    return p.between(p.simple, end, tick / (2**_BITS - 1), _DRAWN_DIGITS) if tick else p.simple


def strategy(*families: Parametric) -> SearchStrategy[Any]:
    """What the members of some families make. `families_of` gives the families back."""
    values = members(families).map(Parametric.make)
    values.boundkit_families = families  # type: ignore[attr-defined]
    return values


def families_of(values: object) -> tuple[Parametric, ...]:
    """The families behind a strategy of this package. One that was mapped or filtered has none."""
    return getattr(values, "boundkit_families", ())


def either(*families: SearchStrategy[Any]) -> SearchStrategy[Any]:
    """The union of strategies of this package. Unlike `|`, it keeps them open to the optimiser."""
    if not families or not all(map(families_of, families)):
        raise InputError("either() joins strategies of boundkit.strategies; join others with |")
    return strategy(*(one for each in families for one in families_of(each)))


def family(build: Callable[..., T], /, **spans: object) -> SearchStrategy[T]:
    """The values of `build(**parameters)`, in a form that `falsify` can optimise.

    Each parameter is given as (simplest, hardest) or as (low, simplest, high). Integers give an
    integer parameter, and a positive range is searched in its logarithm.

    >>> paretos = family(lambda b: f"pareto(b={b})", b=(10.0, 2.1))
    """
    if not callable(build):
        raise InputError(f"a family needs a function of its parameters, not {quoted(build)}")
    return strategy(parametric(build, **spans))

"""Strategies whose values come from a few numbers, which an optimiser can then move."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..arithmetic.inputs import exact
from ..errors import InputError, quoted

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_BITS = 7
_DRAWN_DIGITS = 2


@dataclass(frozen=True)
class Knob:
    """A parameter in [low, high] that shrinks to `simple`. If positive, it moves in its log."""

    low: float
    simple: float
    high: float
    whole: bool

    @classmethod
    def read(cls, name: str, span: Any) -> Knob:
        """From (simplest, hardest) or (low, simplest, high). Integers give an integer."""
        if not isinstance(span, tuple | list) or len(span) not in (2, 3):
            raise InputError(
                f"{name} must be (simplest, hardest) or (low, simplest, high), not {quoted(span)}"
            )
        ends = [float(exact(end, name)) for end in span]
        return cls(min(ends), ends[-2], max(ends), all(isinstance(end, int) for end in span))

    def position(self, value: float) -> float:
        return math.log(value) if self.low > 0 else value

    def value(self, position: float, digits: int) -> float:
        return self.rounded(math.exp(position) if self.low > 0 else position, digits)

    def rounded(self, value: float, digits: int) -> float:
        """A short decimal in range, so that a counterexample is easy to read."""
        short = min(max(float(f"{value:.{digits}g}"), self.low), self.high)
        return round(short) if self.whole else short

    def toward(self, end: float, share: float) -> float:
        """The value that lies some share of the way from `simple` to an end."""
        if share == 0:
            return round(self.simple) if self.whole else self.simple
        start, stop = self.position(self.simple), self.position(end)
        # A narrow range far from 0 needs more digits before its values differ.
        narrowness = max(abs(self.low), abs(self.high)) / ((self.high - self.low) or 1)
        extra = int(math.log10(max(narrowness, 1)))
        return self.value(start + share * (stop - start), _DRAWN_DIGITS + extra)


@dataclass(frozen=True)
class Shape:
    """A function of named parameters, with the range of each."""

    build: Callable[..., Any]
    names: tuple[str, ...]
    knobs: tuple[Knob, ...]


def shape(build: Callable[..., Any], /, **spans: Any) -> Shape:
    return Shape(build, tuple(spans), tuple(Knob.read(*item) for item in spans.items()))


@dataclass(frozen=True)
class Recipe:
    """A shape, and a value for each of its parameters."""

    shape: Shape
    values: tuple[float, ...]

    def make(self) -> Any:
        return self.shape.build(**dict(zip(self.shape.names, self.values, strict=True)))


def _recipes(shapes: Sequence[Shape]) -> SearchStrategy[Recipe]:
    from hypothesis import strategies as st

    # Only booleans are drawn. Hypothesis mixes constants from whatever modules are imported into
    # its integers and floats, so with those a seed would not fix the examples.
    def whole_numbers(bits: int) -> SearchStrategy[int]:
        return st.tuples(*[st.booleans()] * bits).map(_from_bits)

    # Two spare bits make the shapes about equally likely.
    choice = (len(shapes) - 1).bit_length() + 2 * (len(shapes).bit_count() > 1)
    # All shapes draw equally many bits, or Hypothesis would take the shortest for the simplest.
    settings = [whole_numbers(_BITS + 1)] * max(len(each.knobs) for each in shapes)

    def recipe(drawn: tuple[int, ...]) -> Recipe:
        chosen, values = shapes[drawn[0] * len(shapes) >> choice], []
        for knob, setting in zip(chosen.knobs, drawn[1:], strict=False):
            tick, downwards = divmod(setting, 2)
            ends = [end for end in (knob.high, knob.low) if end != knob.simple] or [knob.simple]
            values.append(knob.toward(ends[-downwards], tick / (2**_BITS - 1)))
        return Recipe(chosen, tuple(values))

    return st.tuples(whole_numbers(choice), *settings).map(recipe)


def _from_bits(bits: tuple[bool, ...]) -> int:
    return sum(bit << place for place, bit in enumerate(reversed(bits)))


def strategy(*shapes: Shape) -> SearchStrategy[Any]:
    """The values of some shapes, the simplest first. `recipes_of` gives back their recipes."""
    values = _recipes(shapes).map(Recipe.make)
    values.boundkit_shapes = shapes  # type: ignore[attr-defined]
    return values


def recipes_of(values: SearchStrategy[Any]) -> SearchStrategy[Recipe] | None:
    """The recipes behind a strategy of this package. One that was mapped or filtered has none."""
    shapes = getattr(values, "boundkit_shapes", None)
    return _recipes(shapes) if shapes else None


def either(*families: SearchStrategy[Any]) -> SearchStrategy[Any]:
    """The union of strategies of this package. Unlike `|`, it keeps them open to the optimiser."""
    if not families or not all(hasattr(each, "boundkit_shapes") for each in families):
        raise InputError("either() joins strategies of boundkit.strategies; join others with |")
    return strategy(*(shape for each in families for shape in each.boundkit_shapes))  # type: ignore[attr-defined]


def family(build: Callable[..., Any], /, **spans: Any) -> SearchStrategy[Any]:
    """The values of `build(**parameters)`, in a form that `falsify` can optimise.

    Each parameter is given as (simplest, hardest) or as (low, simplest, high). Integers give an
    integer parameter, and a positive range is searched in its logarithm.

    >>> paretos = family(lambda b: f"pareto(b={b})", b=(10.0, 2.1))
    """
    if not callable(build):
        raise InputError(f"a family needs a function of its parameters, not {quoted(build)}")
    return strategy(shape(build, **spans))

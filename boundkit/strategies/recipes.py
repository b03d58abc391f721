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
    bit = st.booleans()

    def ticks(draw: st.DrawFn, bits: int) -> int:
        return sum(draw(bit) << place for place in reversed(range(bits)))

    @st.composite
    def recipes(draw: st.DrawFn) -> Recipe:
        chosen = shapes[ticks(draw, 6) * len(shapes) >> 6] if len(shapes) > 1 else shapes[0]
        values = []
        for knob in chosen.knobs:
            share = ticks(draw, _BITS) / (2**_BITS - 1)
            ends = [end for end in (knob.high, knob.low) if end != knob.simple] or [knob.simple]
            values.append(knob.toward(ends[len(ends) > 1 and draw(bit)], share))
        return Recipe(chosen, tuple(values))

    return recipes()


def strategy(*shapes: Shape) -> SearchStrategy[Any]:
    """The values of some shapes, the simplest first. `recipes_of` gives back their recipes."""
    recipes = _recipes(shapes)
    values = recipes.map(Recipe.make)
    values.boundkit_recipes = recipes  # type: ignore[attr-defined]
    return values


def recipes_of(values: SearchStrategy[Any]) -> SearchStrategy[Recipe] | None:
    """The recipes behind a strategy of this package. One that was mapped or filtered has none."""
    return getattr(values, "boundkit_recipes", None)


def family(build: Callable[..., Any], /, **spans: Any) -> SearchStrategy[Any]:
    """The values of `build(**parameters)`, in a form that `falsify` can optimise.

    Each parameter is given as (simplest, hardest) or as (low, simplest, high). Integers give an
    integer parameter, and a positive range is searched in its logarithm.

    >>> paretos = family(lambda b: f"pareto(b={b})", b=(10.0, 2.1))
    """
    if not callable(build):
        raise InputError(f"a family needs a function of its parameters, not {quoted(build)}")
    return strategy(shape(build, **spans))

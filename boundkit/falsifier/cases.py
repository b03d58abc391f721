"""The cases of a search: a law and a pair (n, delta), with the numbers that they were made from."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import hypothesis
from hypothesis import configuration
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable

from .. import strategies
from ..arithmetic.inputs import Number, count, probability
from ..errors import InputError, quoted
from ..strategies.recipes import Knob, Recipe, recipes_of, shape, strategy

_SETTINGS: dict[str, Any] = {
    "database": None,
    "deadline": None,
    "derandomize": False,
    "phases": (hypothesis.Phase.generate, hypothesis.Phase.shrink),
    "verbosity": hypothesis.Verbosity.quiet,
}


@dataclass(frozen=True, eq=False)
class _Constant:
    """The builder of a value that has no parameters."""

    value: Any

    def __call__(self) -> Any:
        return self.value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Constant) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> Hashable:
        try:
            hash(self.value)
        except TypeError:
            return id(self.value)
        return (self.value,)


def _fixed(value: Any) -> Recipe:
    return Recipe(shape(_Constant(value)), ())


@dataclass(frozen=True)
class Case:
    """The recipes of a law and of a pair (n, delta)."""

    law: Recipe
    size: Recipe

    @property
    def knobs(self) -> tuple[Knob, ...]:
        return self.law.shape.knobs + self.size.shape.knobs

    @property
    def values(self) -> tuple[float, ...]:
        return self.law.values + self.size.values

    def at(self, values: Sequence[float]) -> Case:
        split = len(self.law.values)
        return Case(
            replace(self.law, values=tuple(values[:split])),
            replace(self.size, values=tuple(values[split:])),
        )

    def pair(self) -> tuple[int, float]:
        pair = self.size.make()
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"sizes must give pairs (n, delta), not {quoted(pair)}")
        if (delta := float(probability(pair[1]))) < 1e-300:
            raise InputError(f"a search needs delta >= 1e-300, not {quoted(pair[1])}")
        return count(pair[0]), delta


def _recipes(given: Any, name: str) -> st.SearchStrategy[Recipe]:
    if isinstance(given, st.SearchStrategy):
        known = recipes_of(given)
        return given.map(_fixed) if known is None else known
    if not isinstance(given, list | tuple):
        given = [given]
    if not given:
        raise InputError(f"{name} is empty")
    return _recipes(strategy(*(shape(_Constant(value)) for value in given)), name)


def cases(laws: Any, sizes: Any, n: Number, delta: Number) -> st.SearchStrategy[Case]:
    """Read the arguments `laws` and `sizes`. Giving `n` or `delta` fixes that one."""
    if callable(laws) and not hasattr(laws, "rvs"):
        raise InputError("laws must be a strategy, such as finite_variance() with its parentheses")
    if isinstance(sizes, tuple) and not any(isinstance(x, tuple | list) for x in sizes):
        sizes = [sizes]
    pairs = _recipes(strategies.sizes() if sizes is None else sizes, "sizes")
    if n is not None and delta is not None:
        pairs = st.just(_fixed((count(n), probability(delta))))
    elif n is not None or delta is not None:
        fixed = (None if n is None else count(n), None if delta is None else probability(delta))
        pairs = pairs.map(partial(_overridden, fixed))
    laws = _recipes(strategies.finite_variance() if laws is None else laws, "laws")
    return st.builds(Case, laws, pairs)


@dataclass(frozen=True)
class _Override:
    build: Callable[..., Any]
    fixed: tuple[Any, Any]

    def __call__(self, **parameters: Any) -> tuple[Any, ...]:
        pairs = zip(self.build(**parameters), self.fixed, strict=False)
        return tuple(drawn if given is None else given for drawn, given in pairs)


def _overridden(fixed: tuple[Any, Any], size: Recipe) -> Recipe:
    return replace(size, shape=replace(size.shape, build=_Override(size.shape.build, fixed)))


@contextmanager
def _scratch_storage() -> Iterator[None]:
    """Keep Hypothesis from leaving its caches in the working directory."""
    before = getattr(configuration, "__hypothesis_home_directory", None)
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(before)


def simplest(
    space: st.SearchStrategy[Case], condition: Callable[[Case], bool], examples: int, seed: int
) -> Case | None:
    """Let Hypothesis draw cases until one meets the condition, and shrink that one."""

    def find() -> Case | None:
        settings = hypothesis.settings(max_examples=examples, **_SETTINGS)
        try:
            with _scratch_storage():
                shuffler = random.Random(seed)
                return hypothesis.find(space, condition, settings=settings, random=shuffler)
        except (NoSuchExample, Flaky):
            return None
        except Unsatisfiable:
            raise InputError(
                "the strategies gave no example; their filters reject too much"
            ) from None

    if not hypothesis.currently_in_test_context():
        return find()
    # Hypothesis refuses to nest, but keeps its state per thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(find).result()


def draw(space: st.SearchStrategy[Case], examples: int, seed: int) -> list[Case]:
    """The distinct cases that `simplest` tries with this seed, in order."""
    drawn: list[Case] = []
    simplest(space, lambda case: bool(drawn.append(case)), examples, seed)  # type: ignore[func-returns-value]
    return list(dict.fromkeys(drawn))

"""The cases of a search: a law and a pair (n, delta), with the numbers that they were made from."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture.providers import HypothesisProvider

from ... import strategies
from ...arithmetic.caching import cached_property
from ...arithmetic.inputs import Number, count, probability
from ...errors import InputError, quoted
from ...strategies.recipes import Knob, Recipe, recipes_of, shape
from ..tail.sampler import Source

MAX_EXAMPLES = 10**6

Recipes = st.SearchStrategy[Recipe] | list[Recipe]

_SETTINGS: dict[str, Any] = {
    "backend": "hypothesis",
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
    """The recipes of a law and of a pair (n, delta). What is not None in `fixed` overrides it."""

    law: Recipe
    size: Recipe
    fixed: tuple[Any, Any]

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
            self.fixed,
        )

    def pair(self) -> tuple[int, float]:
        pair = self.size.make()
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"sizes must give pairs (n, delta), not {quoted(pair)}")
        n, delta = (self.fixed[i] or pair[i] for i in range(2))
        if (rounded := float(probability(delta))) < 1e-300:
            raise InputError(f"a search needs delta >= 1e-300, not {quoted(delta)}")
        return count(n), rounded

    def __str__(self) -> str:
        n, delta = self.pair()
        return f"{Source.of(self.law.make()).label}, n = {n}, delta = {delta}"


@dataclass(frozen=True)
class Space:
    """The cases of a search. If laws and sizes are both lists, it goes through all the pairs."""

    laws: Recipes
    sizes: Recipes
    fixed: tuple[Any, Any]

    @cached_property
    def strategy(self) -> st.SearchStrategy[Case]:
        both = (st.sampled_from(x) if isinstance(x, list) else x for x in (self.laws, self.sizes))
        return st.builds(Case, *both, st.just(self.fixed))

    @cached_property
    def listed(self) -> list[Case]:
        if not (isinstance(self.laws, list) and isinstance(self.sizes, list)):
            return []
        if len(self.laws) * len(self.sizes) > MAX_EXAMPLES:
            raise InputError(f"the lists of laws and sizes make more than {MAX_EXAMPLES:,} cases")
        return [Case(law, size, self.fixed) for law in self.laws for size in self.sizes]

    def draw(self, start: int, examples: int, seed: int) -> list[Case]:
        """The listed cases from `start`, or else those that `simplest` tries with this seed."""
        if self.listed:
            return self.listed[start : start + examples]
        drawn: list[Case] = []
        simplest(self.strategy, drawn.append, examples, seed)
        return list(dict.fromkeys(drawn))

    def untried(self, tried: Sequence[Case]) -> list[Case]:
        """The first case that was tried, with each listed law or size that none of them has."""
        missing: list[Case] = []
        laws, sizes = {case.law for case in tried}, {case.size for case in tried}
        if tried and isinstance(self.laws, list):
            missing += [replace(tried[0], law=law) for law in self.laws if law not in laws]
        if tried and isinstance(self.sizes, list):
            missing += [replace(tried[0], size=size) for size in self.sizes if size not in sizes]
        return missing


def _recipes(given: Any, name: str) -> Recipes:
    if isinstance(given, st.SearchStrategy):
        known = recipes_of(given)
        return given.map(_fixed) if known is None else known
    if not isinstance(given, list | tuple):
        given = [given]
    if not given:
        raise InputError(f"{name} is empty")
    return list(dict.fromkeys(map(_fixed, given)))


def cases(laws: Any, sizes: Any, n: Number, delta: Number) -> Space:
    """Read the arguments `laws` and `sizes`. Giving `n` or `delta` fixes that one."""
    if callable(laws) and not hasattr(laws, "rvs"):
        raise InputError("laws must be a strategy, such as finite_variance() with its parentheses")
    if isinstance(sizes, tuple) and not any(isinstance(x, tuple | list) for x in sizes):
        sizes = [sizes]
    fixed = (None if n is None else count(n), None if delta is None else probability(delta))
    if None not in fixed:
        sizes = [fixed]
    pairs = _recipes(strategies.sizes() if sizes is None else sizes, "sizes")
    laws = _recipes(strategies.finite_variance() if laws is None else laws, "laws")
    return Space(laws, pairs, fixed)


# Hypothesis mixes constants into what it draws. It takes them from whatever modules are loaded, so
# that a seed would not fix the examples, and it caches them in the working directory. No setting
# turns that off, so its method is wrapped once, and is unchanged for all but our own draws.
_drawing = ContextVar("drawing", default=False)
_draw_constant = HypothesisProvider._maybe_draw_constant


def _constant_unless_drawing(*arguments: Any, **keywords: Any) -> Any:
    return None if _drawing.get() else _draw_constant(*arguments, **keywords)


HypothesisProvider._maybe_draw_constant = _constant_unless_drawing  # type: ignore[method-assign]


def simplest(
    space: st.SearchStrategy[Case], condition: Callable[[Case], Any], examples: int, seed: int
) -> Case | None:
    """Let Hypothesis draw cases until one meets the condition, and shrink that one."""

    def find() -> Case | None:
        settings = hypothesis.settings(max_examples=examples, **_SETTINGS)
        token = _drawing.set(True)
        try:
            return hypothesis.find(space, condition, settings=settings, random=random.Random(seed))
        except (NoSuchExample, Flaky):
            return None
        except Unsatisfiable:
            raise InputError(
                "the strategies gave no example; their filters reject too much"
            ) from None
        finally:
            _drawing.reset(token)

    if not hypothesis.currently_in_test_context():
        return find()
    # Hypothesis refuses to nest, but keeps its state per thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(find).result()

"""The cases of a search: a law and a pair (n, delta), with the numbers that they were made from."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from hypothesis import strategies as st

from ... import strategies
from ...errors import InputError, quoted
from ...numerics.caching import cached_property
from ...numerics.inputs import Number, count, probability
from ...strategies.drawing import simplest
from ...strategies.parametric import Parameter, Parametric, families_of, members
from ...strategies.sizes import LEAST_DELTA
from ..tail.sampler import Sampler

MAX_EXAMPLES = 10**6

DrawnOrListed = st.SearchStrategy[Parametric] | list[Parametric]
Fixed = tuple[int | None, Fraction | None]  # n and delta, if the user gave them


@dataclass(frozen=True)
class Case:
    """A law and a pair (n, delta), each with its parameters. `fixed` overrides the pair."""

    law: Parametric
    size: Parametric
    fixed: Fixed

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.law.parameters + self.size.parameters

    @property
    def values(self) -> tuple[float, ...]:
        return self.law.values + self.size.values

    def moved(self, i: int, value: float) -> Self:
        """The case with a new value for parameter number i."""
        values, split = (*self.values[:i], value, *self.values[i + 1 :]), len(self.law.values)
        return replace(self, law=self.law.at(values[:split]), size=self.size.at(values[split:]))

    def pair(self) -> tuple[int, float]:
        pair = self.size.make()
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"sizes must give pairs (n, delta), not {quoted(pair)}")
        n, delta = (self.fixed[i] or pair[i] for i in range(2))
        if (rounded := float(probability(delta))) < LEAST_DELTA:
            raise InputError(f"a search needs delta >= {LEAST_DELTA}, not {quoted(delta)}")
        return count(n), rounded

    def __str__(self) -> str:
        n, delta = self.pair()
        return f"{Sampler.of(self.law.make()).label}, n = {n}, delta = {delta}"


@dataclass(frozen=True)
class SearchSpace:
    """The cases of a search. If laws and sizes are both lists, it goes through all the pairs."""

    laws: DrawnOrListed
    sizes: DrawnOrListed
    fixed: Fixed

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


@dataclass(frozen=True)
class _Given:
    """Builds a value that has no parameters. One that cannot be hashed equals only itself."""

    value: object = field(compare=False)
    key: Hashable

    def __call__(self) -> object:
        return self.value


def _given(value: object) -> Parametric:
    try:
        hash(value)
    except TypeError:
        return Parametric(_Given(value, id(value)))
    return Parametric(_Given(value, (value,)))


def _read(given: object, name: str) -> DrawnOrListed:
    if isinstance(given, st.SearchStrategy):
        return members(families) if (families := families_of(given)) else given.map(_given)
    listed = given if isinstance(given, list | tuple) else [given]
    if not listed:
        raise InputError(f"{name} is empty")
    return list(dict.fromkeys(map(_given, listed)))


def search_space(
    laws: object, sizes: object, n: Number | None, delta: Number | None
) -> SearchSpace:
    """Read the arguments `laws` and `sizes`. Giving `n` or `delta` fixes that one."""
    if callable(laws) and not hasattr(laws, "rvs"):
        raise InputError("laws must be a strategy, such as finite_variance() with its parentheses")
    if isinstance(sizes, tuple) and not any(isinstance(x, tuple | list) for x in sizes):
        sizes = [sizes]
    fixed = (None if n is None else count(n), None if delta is None else probability(delta))
    if None not in fixed:
        sizes = [fixed]
    pairs = _read(strategies.sizes() if sizes is None else sizes, "sizes")
    laws = strategies.finite_variance() if laws is None else laws
    return SearchSpace(_read(laws, "laws"), pairs, fixed)

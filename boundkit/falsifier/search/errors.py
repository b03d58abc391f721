"""An estimator as an error function: its distance from the truth, or that over its radius.

A radius that depends on the sample, or on the length of a prefix, thus becomes the radius 1 of
another error, and every method for a tail applies as it is.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from ...errors import AccuracyError, InputError, UnmetHypothesisError, quoted
from ...numerics.caching import cached_property
from ...numerics.floats import Array, finite_array, real_array
from ...numerics.inputs import Number, count, nonnegative
from ...value import Value
from ..calls import FunctionError, call, keywords_of
from ..tail.experiment import Described
from .answers import (
    LARGEST_RADIUS,
    ROLE,
    Answer,
    Remembered,
    answer_of,
    distance_and_reach,
    ratio,
    stacked,
)

Radius = Callable[..., Any] | Literal["own"] | None

# Budgets count drawn numbers. These are what a call on one sample, and reading a number again for
# another prefix, count as.
_CALL_COST, _REREAD_COST = 5000, 0.1


@dataclass(frozen=True, eq=False)
class ErrorOf(Described):
    """An error function made from an estimator. `error_of` describes the fields."""

    estimator: Callable[..., Any]
    truth: Array
    _: KW_ONLY
    delta: object = None
    model: object = None
    radius: Radius = None
    anytime: bool = False
    looks: int | None = None
    running: bool = False
    batched: bool = True
    symmetric: bool = False
    allowance: float = 0.0
    memory: Remembered = field(default_factory=Remembered)
    _radii: dict[int, dict[int, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.radius not in (None, "own"):
            keywords_of(self.radius, "the radius")
        if not self.anytime and (self.running or self.looks):
            raise InputError("running and looks describe a path, so give anytime=True too")

    @cached_property
    def takes(self) -> list[str]:
        return keywords_of(self.estimator, ROLE)

    def times(self, n: int) -> list[int]:
        """The lengths of the prefixes that count."""
        if not self.anytime or not self.looks or self.looks >= n:
            return list(range(1 if self.anytime else n, n + 1))
        # Evenly spaced in log k, but for the first few, which would coincide.
        spaced = np.geomspace(1, n, self.looks)
        return [max(round(k), least) for least, k in enumerate(spaced.tolist(), 1)]

    def radii(self, n: int) -> dict[int, float]:
        """The radius at each of those lengths where something is claimed, or 1 if none is given."""
        if n not in self._radii:
            found, refusals = dict.fromkeys(self.times(n), 1.0), []
            for k in self.times(n) if callable(self.radius) else ():
                try:
                    found[k] = radius_at(self.radius, self.model, k, self.delta)
                except UnmetHypothesisError as refusal:
                    del found[k]
                    refusals.append(refusal)
            if not found:
                raise refusals[-1]
            self._radii[n] = found
        return self._radii[n]

    def describe(self, n: int, width: int) -> tuple[str, float, bool, bool]:
        name, looked = "error" if self.radius is None else "error/radius", len(self.radii(n))
        if self.anytime:
            name = f"max of {name} over {'all' if looked == n else looked} prefixes"
        lengths = [n] if self.running else self.times(n)
        calls = 0 if self.batched else len(lengths)
        work = _CALL_COST * calls + _REREAD_COST * width * (sum(lengths) - n)
        return name, work, self.batched, "rng" in self.takes

    def __call__(self, samples: Array, rng: np.random.Generator | None = None) -> Array:
        radii = self.radii(samples.shape[1])
        if self.running:
            distance, reach = self._measure(samples, samples.shape[:2], rng)
            at = np.fromiter(radii, int) - 1
            fixed = np.fromiter(radii.values(), float)[:, None]
            return self._worst(distance[:, at], fixed if reach is None else reach[:, at])
        worst = np.zeros(len(samples))
        for k, radius in radii.items():
            # The estimator is free to overwrite what it is given.
            prefix = samples[:, :k].copy() if k < samples.shape[1] else samples
            try:
                distance, reach = self._measure(prefix, samples.shape[:1], rng)
            except FunctionError as error:
                if self.anytime:
                    error.args = (f"on a prefix of length {k}, {error}",)
                raise
            worst = np.maximum(worst, self._worst(distance, radius if reach is None else reach))
        return worst

    def _worst(self, distance: Array, reach: Any) -> Array:
        errors = distance if self.radius is None else ratio(distance, reach + self.allowance)
        return np.asarray(errors.reshape(len(errors), -1).max(axis=1))

    def _measure(
        self, samples: Array, lead: tuple[int, ...], rng: np.random.Generator | None
    ) -> tuple[Array, Array | None]:
        shape, ask = samples.shape, partial(self._ask, rng=rng)
        if self.batched:
            answer = ask(samples)
        elif self.symmetric and not ("rng" in self.takes or self.running):
            answer = stacked([self.memory.recall(ask, x, self.delta) for x in samples])
        else:
            answer = stacked([ask(x) for x in samples])
        return distance_and_reach(answer, self.truth, shape, lead, self.allowance)

    def _ask(self, samples: Array, rng: np.random.Generator | None) -> Answer:
        offered = {"delta": self.delta, "model": self.model, "rng": rng}
        given = {name: x for name, x in offered.items() if name in self.takes and x is not None}
        answer = answer_of(call(ROLE, self.estimator, samples, **given), own=self.radius == "own")
        if self.batched:
            return answer
        return {name: _kept(x, name) for name, x in answer.items()}


def _kept(x: object, name: str) -> Array:
    """A copy, as the next call may write to the same array."""
    if x is None:
        raise FunctionError(f"{ROLE} returned None")
    return real_array(x, f"the {name} that {ROLE} returned").copy()


def radius_at(radius: Any, law: object, n: int, delta: object) -> float:
    """A user's radius. Raises `UnmetHypothesisError` if it claims nothing."""
    try:
        found = call("the radius", radius, law, n=n, delta=delta)
    except FunctionError as error:
        if isinstance(error.__cause__, AccuracyError):
            raise UnmetHypothesisError(str(error.__cause__)) from None
        raise
    try:
        number = float(found)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not number >= 0:
        raise FunctionError(f"the radius must be a number of at least 0, not {quoted(found)}")
    if number > LARGEST_RADIUS:
        raise UnmetHypothesisError("the radius is infinite")
    return number


def read_truth(truth: object) -> Array:
    return finite_array(float(truth) if isinstance(truth, Value) else truth, "truth")


def error_of(
    estimator: Callable[..., Any],
    *,
    truth: object,
    delta: object = None,
    model: object = None,
    radius: Radius = None,
    anytime: bool = False,
    looks: Number | None = None,
    running: bool = False,
    batched: bool = True,
    symmetric: bool = False,
    allowance: Number = 0,
) -> ErrorOf:
    """The error function `|estimator(samples) - truth|`, for `check_tail`.

    The estimator is given `delta`, `model` and `rng` if it has parameters of those names.

    Parameters
    ----------
    radius
        Divide the error by this, so that a miss is an error above 1. It is "own" for the radius or
        the interval that the estimator returns, or is called as `radius(model, n=, delta=)`.
    anytime, looks, running, batched, symmetric
        As for `Claim`. With `anytime`, the result is the largest over the prefixes.
    allowance
        Added to each radius, for rounding.
    """
    keywords_of(estimator, ROLE)
    return ErrorOf(
        estimator,
        read_truth(truth),
        delta=delta,
        model=model,
        radius=radius,
        anytime=bool(anytime),
        looks=None if looks is None else count(looks, "looks", least=2),
        running=bool(running),
        batched=bool(batched),
        symmetric=bool(symmetric),
        allowance=float(nonnegative(allowance, "allowance")),
    )

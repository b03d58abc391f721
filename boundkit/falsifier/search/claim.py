"""A claim about an estimator over a family of laws, and what it claims for each one."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from ...errors import AccuracyError, UnmetHypothesisError, quoted
from ...numerics.caching import cached_property
from ...numerics.floats import Array, finite_array
from ...numerics.inputs import Number, exact
from ...value import Value
from ..calls import FunctionError, call, checked, keywords_of
from ..tail.check import declared_median
from ..tail.experiment import Experiment
from ..tail.sampler import Sampler
from ..tail.stages import TailClaim

# A search would otherwise "break" any bound that is attained, by finding a rounding error.
_RELATIVE_SLACK = 1e-9
_LOCATION_SLACK = 1e-12
_LARGEST_RADIUS = 1e300  # which leaves room to add the slack in doubles


@dataclass(frozen=True)
class Claim:
    """For each law and each (n, delta): P(|estimate - truth| > radius) <= delta.

    Parameters
    ----------
    estimator
        Maps samples of shape (trials, n[, d]) to estimates. It is given `delta`, `model` (the
        law) and `rng` if it has parameters of those names. A vector's error is its norm.
    radius
        Called as `radius(law, n=, delta=)`. To skip a case, it raises `UnmetHypothesisError` or
        returns infinity.
    laws, sizes
        Hypothesis strategies or lists, of laws and of pairs (n, delta). The defaults are
        `strategies.finite_variance()` and `strategies.sizes()`.
    truth
        What is estimated: a number, or a function of the law. The default is the mean.
    symmetric
        Declares that the estimator ignores the order of the draws.
    groups
        Declares a median of means: the number of groups, or a function of (n, delta).
    """

    estimator: Callable[..., Any]
    radius: Callable[..., Any]
    _: KW_ONLY
    laws: object = None
    sizes: object = None
    truth: object = None
    symmetric: bool = False
    groups: Number | Callable[[int, float], Number] | None = None
    about: str = ""

    def __post_init__(self) -> None:
        keywords_of(self.estimator, "the estimator")
        keywords_of(self.radius, "the radius")

    def scaled(self, factor: float) -> Self:
        """The same claim with its radius multiplied by `factor`: a control, or a test of slack."""
        return replace(self, radius=lambda law, n, delta: factor * self._radius(law, n, delta))

    def at(self, law: object, n: int, delta: float) -> TailClaim:
        """The claim for one case. Raises `UnmetHypothesisError` if it says nothing there."""
        sampler = Sampler.of(law)
        radius = self._radius(sampler.law, n, delta)
        given = call("truth", self.truth, sampler.law) if callable(self.truth) else self.truth
        truth = sampler.mean() if self.truth is None else _numbers(given)
        error = ErrorOf(self.estimator, delta, truth, sampler.law)
        experiment = Experiment(error, sampler, n, "the estimator")
        groups = call("groups", self.groups, n, delta) if callable(self.groups) else self.groups
        median = None if groups is None else declared_median(experiment, groups, truth)
        slack = _RELATIVE_SLACK * radius + _LOCATION_SLACK * float(np.abs(truth).max())
        padded = float(Value.from_fraction(Fraction(radius + slack), side="upper", digits=9).text())
        return TailClaim(experiment, padded, exact(delta, "delta"), self.symmetric, median, slack)

    def _radius(self, law: object, n: int, delta: float) -> float:
        try:
            found = call("the radius", self.radius, law, n=n, delta=delta)
        except FunctionError as error:
            if isinstance(error.__cause__, AccuracyError):
                raise UnmetHypothesisError(str(error.__cause__)) from None
            raise
        try:
            radius = float(found)
        except (TypeError, ValueError, OverflowError):
            radius = math.nan
        if not radius >= 0:
            raise FunctionError(f"the radius must be a number of at least 0, not {quoted(found)}")
        if radius > _LARGEST_RADIUS:
            raise UnmetHypothesisError("the radius is infinite")
        return radius


def _numbers(truth: object) -> Array:
    return finite_array(float(truth) if isinstance(truth, Value) else truth, "truth")


@dataclass(frozen=True, eq=False)
class ErrorOf:
    """An estimator's distance from the truth, as an error function."""

    estimator: Callable[..., Any]
    delta: object
    truth: Array
    model: object

    @cached_property
    def takes(self) -> frozenset[str]:
        return keywords_of(self.estimator, "the estimator")

    @property
    def random(self) -> bool:
        return "rng" in self.takes

    def __call__(self, samples: Array, rng: np.random.Generator | None = None) -> Array:
        offered = {"delta": self.delta, "model": self.model, "rng": rng}
        given = {name: x for name, x in offered.items() if name in self.takes and x is not None}
        shape = samples.shape
        result = call("the estimator", self.estimator, samples, **given)
        result = getattr(result, "estimate", result)  # as `locate` returns
        vectors = not self.truth.shape and np.shape(result) == (shape[0], *shape[2:])
        wanted = (shape[0], *(shape[2:] if vectors else self.truth.shape))
        distance = np.abs(checked(result, "the estimator", shape, wanted) - self.truth)
        # hypot cannot overflow, as a sum of squares can.
        return np.asarray(np.hypot.reduce(distance.reshape(shape[0], -1), axis=1))


def error_of(
    estimator: Callable[..., Any], *, truth: object, delta: object = None, model: object = None
) -> Callable[..., Array]:
    """The error function |estimator(samples) - truth|, for `check_tail`.

    The estimator is given `delta`, `model` and `rng` if it has parameters of those names.
    """
    keywords_of(estimator, "the estimator")
    return ErrorOf(estimator, delta, _numbers(truth), model)

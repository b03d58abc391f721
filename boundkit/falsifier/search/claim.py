"""A claim about an estimator over a family of laws, and what it claims for each one."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from ...errors import InputError
from ...numerics.caching import cached_property
from ...numerics.inputs import Number, exact
from ...value import Value
from ..calls import call, keywords_of
from ..tail.check import declared_median
from ..tail.experiment import Experiment
from ..tail.sampler import Sampler
from ..tail.stages import TailClaim
from .answers import ROLE, Remembered
from .errors import ErrorOf, error_of, radius_at, read_truth
from .theorems import TheoremRadius

# A search would otherwise "break" any bound that is attained, by finding a rounding error.
_RELATIVE_SLACK = 1e-9
_LOCATION_SLACK = 1e-12


@dataclass(frozen=True)
class Claim:
    """For each law and each (n, delta): `P(|estimate - truth| > radius) <= delta`.

    Parameters
    ----------
    estimator
        Maps samples of shape (trials, n[, d]) to estimates. It is given `delta`, `model` (the
        law) and `rng` if it has parameters of those names. A vector's error is its norm.
    radius
        Called as `radius(law, n=, delta=)`. To skip a case, it raises `UnmetHypothesisError` or
        returns infinity. Without it, the estimator returns an object with `.lower` and `.upper`,
        or with `.estimate` and `.radius`, and the claim is that this covers the truth.
    given
        If `radius` is a `Theorem`: a number or a function of the law for each other parameter.
    laws, sizes
        Hypothesis strategies or lists, of laws and of pairs (n, delta). The defaults are
        `strategies.finite_variance()` and `strategies.sizes()`.
    truth
        What is estimated: a number, or a function of the law. The default is the mean.
    symmetric
        Declares that the estimator ignores the order of the draws.
    groups
        Declares a median of means: the number of groups, or a function of (n, delta).
    batched
        False declares that the estimator takes one sample, of shape (n[, d]).
    anytime
        Claims that, but with chance delta, no prefix of the sample misses. The estimator and the
        radius are called for each prefix, or for `looks` of them, evenly spaced in log n.
    running
        Declares that the estimator answers for all prefixes at once, along the axis of the draws.
    """

    estimator: Callable[..., Any]
    radius: Callable[..., Any] | None = None
    _: KW_ONLY
    given: Mapping[str, Any] | None = None
    laws: object = None
    sizes: object = None
    truth: object = None
    symmetric: bool = False
    groups: Number | Callable[[int, float], Number] | None = None
    batched: bool = True
    anytime: bool = False
    looks: Number | None = None
    running: bool = False
    about: str = ""
    factor: float = 1.0  # see `scaled`

    def __post_init__(self) -> None:
        if self.given or hasattr(self.radius, "hypotheses"):
            vars(self).update(radius=TheoremRadius(self.radius, self.given or {}), given=None)
        if self.radius is not None:
            keywords_of(self.radius, "the radius")
        if self.groups is not None and self._relative:
            raise InputError("groups needs a radius that is fixed in advance, at one n")
        self._error(truth=0)  # which checks the other arguments

    @property
    def _relative(self) -> bool:
        """Whether the radius varies within a case, so that errors are measured in units of it."""
        return self.radius is None or self.anytime

    @cached_property
    def _memory(self) -> Remembered:
        """Cases share it, as laws on the same atoms give the same samples."""
        return Remembered()

    def scaled(self, factor: float) -> Self:
        """The same claim with its radius multiplied by `factor`: a control, or a test of slack.

        An interval shrinks or grows about its estimate.
        """
        if self._relative:
            return replace(self, factor=self.factor * factor)
        return replace(
            self, radius=lambda law, n, delta: factor * radius_at(self.radius, law, n, delta)
        )

    def at(self, law: object, n: int, delta: float) -> TailClaim:
        """The claim for one case. Raises `UnmetHypothesisError` if it says nothing there."""
        sampler, radius = Sampler.of(law), self.factor
        if not self._relative:
            radius *= radius_at(self.radius, sampler.law, n, delta)
        given = call("truth", self.truth, sampler.law) if callable(self.truth) else self.truth
        truth = sampler.mean() if self.truth is None else read_truth(given)
        slack, far = _RELATIVE_SLACK * radius, _LOCATION_SLACK * float(np.abs(truth).max())
        slack, allowance = (slack, far) if self._relative else (slack + far, 0)
        error = self._error(truth=truth, delta=delta, model=sampler.law, allowance=allowance)
        experiment = Experiment(error, sampler, n, ROLE)  # which fails if no prefix has a radius
        groups = call("groups", self.groups, n, delta) if callable(self.groups) else self.groups
        median = None if groups is None else declared_median(experiment, groups, truth)
        padded = float(Value.from_fraction(Fraction(radius + slack), side="upper", digits=9).text())
        symmetric = self.symmetric and not self.anytime  # a path depends on the order
        return TailClaim(experiment, padded, exact(delta, "delta"), symmetric, median, slack)

    def _error(self, **case: Any) -> ErrorOf:
        error = error_of(
            self.estimator,
            radius=(self.radius or "own") if self._relative else None,
            anytime=self.anytime,
            looks=self.looks,
            running=self.running,
            batched=self.batched,
            symmetric=self.symmetric,
            **case,
        )
        return error if "model" in error.takes else replace(error, memory=self._memory)

"""An estimator as a method: it is tuned to a setting before any data are seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Generic, TypeVar

import numpy as np

from boundkit import Value
from boundkit.bounds import Choice, Method
from boundkit.errors import InputError
from boundkit.numerics import Array, Seed, generator, real_array, require_finite

from .frames import as_result, is_frame
from .samples import read_samples
from .seeds import shuffled

K = TypeVar("K")


@dataclass(frozen=True)
class Setting(Generic[K]):
    """What is `known` of the samples, such as a bound on their sd or the law of their noise."""

    known: K
    n: int
    delta: Fraction
    digits: int
    dim: int | None = None  # None on the line
    metric_bytes: bytes = b""  # so that a setting can be hashed

    @property
    def metric(self) -> Array:
        """In d dimensions, the matrix M of the norm sqrt(x'Mx)."""
        return np.frombuffer(self.metric_bytes).reshape(self.dim or 0, self.dim or 0)


@dataclass(frozen=True, eq=False)
class Plan:
    """On n samples, `estimate` is within `radius` of its target with probability 1 - delta.

    A plan that `splits` its samples gets them shuffled in `apply`. No other plan is randomised.
    """

    setting: Setting[Any]
    description: str
    radius: Value
    apply: Callable[[Array, np.random.Generator], Any] = field(repr=False)
    tuning: Mapping[str, Any] = field(default_factory=dict)
    splits: bool = False
    method: str = ""

    def estimate(self, x: Any, *, rng: Seed = None) -> Any:
        """Run on a batch of trials, of shape (..., n) on the line and (..., n, d) otherwise."""
        n, dim, random = self.setting.n, self.setting.dim, generator(rng)
        samples = read_samples(x) if is_frame(x) and dim is None else real_array(x, "x")
        shape = (n,) if dim is None else (n, dim)
        if samples.shape[-len(shape) :] != shape:
            raise InputError(f"this plan is for samples of shape {shape}, not {samples.shape}")
        require_finite(samples, "x")
        if self.splits:
            samples = shuffled(samples, random, -len(shape))
        return as_result(self.apply(samples, random), x)


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimator(Method[Setting[K], Plan]):
    """`plan` builds the estimator with its radius. If that is costly, `guess` is a quick figure."""

    plan: Callable[[Setting[K]], Plan]
    guess: Callable[[Setting[K]], float] | None = None

    def tune(self, question: Setting[K]) -> Choice:
        return Choice(self.guess(question) if self.guess else 0.0)

    def certify(self, question: Setting[K], choice: Choice) -> Plan:
        return replace(self.plan(question), method=self.name)


def read_method(method: str | None) -> str | None:
    """The keyword `method`, in any letter case. "mean" is short for "sample_mean"."""
    name = "auto" if method is None else str(method).lower().replace("-", "_")
    return {"auto": None, "mean": "sample_mean"}.get(name, name)

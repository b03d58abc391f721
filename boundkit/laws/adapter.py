"""The rest of `scipy.stats`. Only a law's density is used: its moments and tails may be wrong."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import scipy  # its subpackages load on first use

from ..errors import AccuracyError, InputError
from ..numerics.caching import cached_property
from ..numerics.floats import Array, nearest
from ..numerics.inputs import exact
from .base import Continuous, Law
from .discrete.lattice import lattice, quietly
from .families.numeric import Numeric
from .points import ZERO, Ends
from .writing import PLACEMENT, bind, call_text

_BY_QUADRATURE = "SciPy computes its density by quadrature, too slowly and roughly in the tails"
REFUSED = {
    "vonmises": "it is a law on the circle; vonmises_line is its counterpart on the line",
    "levy_stable": _BY_QUADRATURE,
    "studentized_range": _BY_QUADRATURE,
    "kstwo": "SciPy computes its density by differencing an approximate distribution function",
}
# Past these shapes, SciPy takes minutes to evaluate the density.
_LARGEST_SHAPE = {
    "irwinhall": 200,
    "ksone": 1000,
    "nchypergeom_fisher": 10**4,
    "nchypergeom_wallenius": 10**3,
    "nhypergeom": 10**6,
    "zipfian": 10**6,
}
_EVEN = (
    *("anglit", "cosine", "dgamma", "dweibull", "gennorm", "hypsecant", "logistic", "rdist"),
    *("semicircular", "tukeylambda", "vonmises_line"),
)
_MARKS = np.arange(1, 16) / 16


@dataclass(frozen=True)
class Adapted(Numeric):
    name: str
    values: tuple[tuple[str, Fraction], ...]

    positive = True

    @property
    def shapes(self) -> dict[str, Fraction]:
        return dict(self.values)

    @property
    def _generator(self) -> Any:
        return getattr(scipy.stats, self.name)

    def _call(self, method: str, *arguments: Any) -> Any:
        shapes = (float(nearest(x)) for _, x in self.values)
        return quietly(self.name, getattr(self._generator, method), *arguments, *shapes)

    @cached_property
    def support(self) -> Ends:
        ends = [float(end) for end in self._call("support")]
        if not ends[0] < ends[1]:
            raise _out_of_range(self.name, self.shapes)
        low, high = (end if math.isinf(end) else exact(end, "the support") for end in ends)
        return low, high

    @cached_property
    def kinks(self) -> tuple[Fraction, ...]:
        """SciPy does not list them. Most are at 0."""
        return (ZERO,) if self.support[0] < 0 < self.support[1] else ()

    @cached_property
    def symmetry(self) -> Fraction | None:
        shapes = self.shapes
        if self.name == "arcsine" or (self.name == "beta" and shapes["a"] == shapes["b"]):
            return Fraction(1, 2)
        return ZERO if self.name in _EVEN else None

    def density(self, z: Array) -> Array:
        try:
            return np.asarray(self._call("pdf", z), float)
        except AccuracyError:  # one far point can make SciPy give up on the whole array
            if len(z) <= 1:
                return np.full(z.shape, np.nan)
            return np.concatenate([self.density(half) for half in np.array_split(z, 2)])

    def _log_density(self, z: Array) -> Array:
        return np.asarray(self._call("logpdf", z), float)

    def _scan(self) -> tuple[Array, Array]:
        marks = np.sort(self._call("ppf", _MARKS))
        if not np.isfinite(marks).all():
            raise AccuracyError(f"SciPy cannot find the quartiles of {self.name} at these shapes")
        return marks, np.zeros(0)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        kind, generic = type(self._generator), scipy.stats.rv_continuous
        # Without either hook, SciPy would solve an equation for each sample. So does ksone's.
        if kind._rvs is generic._rvs and (kind._ppf is generic._ppf or self.name == "ksone"):
            return super().draw(size, rng)
        frozen = self._generator(*(plain(x) for _, x in self.values))
        return np.array(quietly(self.name, frozen.rvs, size, rng), float)


def _out_of_range(name: str, shapes: Mapping[str, Fraction]) -> InputError:
    return InputError(f"{call_text(name, shapes)[:80]} has shapes outside SciPy's range for it")


@cache
def scipy_names() -> set[str]:
    """The names of SciPy's laws."""
    kinds = scipy.stats.rv_continuous, scipy.stats.rv_discrete
    return {name for name, x in vars(scipy.stats).items() if isinstance(x, kinds)}


def adapted(name: str, positional: Sequence[Fraction], keywords: Mapping[str, Fraction]) -> Law:
    """The SciPy law of this name."""
    generator = getattr(scipy.stats, name)
    if name in REFUSED:
        raise InputError(f"{name} is not supported: {REFUSED[name]}")
    discrete = isinstance(generator, scipy.stats.rv_discrete)
    optional = {"loc": ZERO} if discrete else PLACEMENT
    values = bind(name, shape_names(generator), optional, positional, keywords)
    loc, scale = values.pop("loc"), values.pop("scale", Fraction(1))
    if max(values.values(), default=0) > _LARGEST_SHAPE.get(name, math.inf):
        raise InputError(
            f"{name}: SciPy is too slow past the limit of {_LARGEST_SHAPE[name]} on shapes"
        )
    if discrete:
        frozen = quietly(name, generator, *(plain(x) for x in values.values()))
        if np.isnan(quietly(name, frozen.support)).any():
            raise _out_of_range(name, values)
        return lattice(frozen, name, values).shifted(loc)
    family = Adapted(name, tuple(values.items()))
    family.check()
    return Continuous(family, loc, scale)


def shape_names(generator: Any) -> list[str]:
    """The shapes that a law of SciPy takes, in order."""
    return str(generator.shapes or "").replace(",", " ").split()


def plain(x: Fraction) -> int | float:
    """A parameter as SciPy wants it."""
    return x.numerator if x.denominator == 1 and abs(x) < 2**53 else float(nearest(x))

"""The rest of `scipy.stats`. Only a law's density is used: its moments and tails may be wrong."""

from __future__ import annotations

import difflib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from scipy import stats

from ..arithmetic.caching import cached_property
from ..arithmetic.floats import Array, nearest
from ..arithmetic.inputs import exact
from ..errors import AccuracyError, InputError, quoted
from .base import Law
from .continuous import Continuous
from .density import from_density
from .discrete.finite import finite, shares
from .discrete.lattice import lattice
from .families.family import ZERO
from .families.numeric import Numeric
from .families.table import Table
from .mixture import mixture
from .names import CERTIFIED_NAMES, PLACEMENT, bind, named
from .writing import call_text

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


def _quietly(name: str, method: Callable[..., Any], *arguments: Any) -> Any:
    """Call SciPy. Its results are checked afterwards, so overflows and the like are no news."""
    try:
        with np.errstate(all="ignore"):
            return method(*arguments)
    except (ArithmeticError, ValueError, RuntimeError, TypeError, MemoryError) as error:
        raise AccuracyError(f"SciPy cannot evaluate {name}: {quoted(error)}") from None


@dataclass(frozen=True)
class Adapted(Numeric):
    scipy_name: str
    values: tuple[tuple[str, Fraction], ...]

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.scipy_name

    @property
    def shapes(self) -> dict[str, Any]:
        return dict(self.values)

    def _call(self, method: str, *arguments: Any) -> Any:
        shapes = (float(nearest(x)) for _, x in self.values)
        return _quietly(self.name, getattr(getattr(stats, self.name), method), *arguments, *shapes)

    @cached_property
    def support(self) -> tuple[Fraction | float, Fraction | float]:
        ends = [float(end) for end in self._call("support")]
        if not ends[0] < ends[1]:
            raise _out_of_range(self.name, self.shapes)
        low, high = (end if math.isinf(end) else exact(end, "the support") for end in ends)
        return low, high

    @property
    def breaks(self) -> tuple[Fraction, ...]:
        """SciPy does not list kinks. Most are at 0."""
        low, high = self.support
        return tuple(sorted({*super().breaks, *([ZERO] if low < 0 < high else [])}))

    @property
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

    def _tabulate(self) -> Table:
        low, high = map(float, self.support)
        marks = np.sort(self._call("ppf", _MARKS))
        if not np.isfinite(marks).all():
            raise AccuracyError(f"SciPy cannot find the quartiles of {self.name} at these shapes")
        pole = low < 0 < high and np.isinf(self.density(np.zeros(1))[0])
        stops, kinks = [low, *[0.0] * bool(pole), high], np.array(self.breaks, float)
        return Table.build(self.density, stops, marks, kinks, positive=True)

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Any:
        kind = type(getattr(stats, self.name))
        # Without either hook, SciPy would solve an equation for each sample.
        if kind._rvs is stats.rv_continuous._rvs and kind._ppf is stats.rv_continuous._ppf:
            return super().draw(size, rng)
        frozen = getattr(stats, self.name)(*(_plain(x) for _, x in self.values))
        return np.array(_quietly(self.name, frozen.rvs, size, rng), float)


def _out_of_range(name: str, shapes: Mapping[str, Fraction]) -> InputError:
    return InputError(f"{call_text(name, shapes)[:80]} has shapes outside SciPy's range for it")


def adapted(name: str, positional: Sequence[Fraction], keywords: Mapping[str, Fraction]) -> Law:
    """The SciPy law of this name."""
    generator, kinds = vars(stats).get(name), (stats.rv_continuous, stats.rv_discrete)
    if not isinstance(generator, kinds):
        known = {*CERTIFIED_NAMES, *(k for k, x in vars(stats).items() if isinstance(x, kinds))}
        close = difflib.get_close_matches(name[:40].lower(), sorted(known), n=2)
        hint = f"did you mean {' or '.join(close)}?" if close else "names are those of scipy.stats"
        raise InputError(f"there is no law called {quoted(name)}; {hint}")
    if name in REFUSED:
        raise InputError(f"{name} is not supported: {REFUSED[name]}")
    discrete = isinstance(generator, stats.rv_discrete)
    optional = {"loc": ZERO} if discrete else PLACEMENT
    values = bind(name, _shape_names(generator), optional, positional, keywords)
    loc, scale = values.pop("loc"), values.pop("scale", Fraction(1))
    if max(values.values(), default=0) > _LARGEST_SHAPE.get(name, math.inf):
        raise InputError(
            f"{name}: SciPy is too slow past the limit of {_LARGEST_SHAPE[name]} on shapes"
        )
    if discrete:
        frozen = _quietly(name, generator, *(_plain(x) for x in values.values()))
        if np.isnan(_quietly(name, frozen.support)).any():
            raise _out_of_range(name, values)
        return _quietly_lattice(frozen, name, values).shifted(loc)
    family = Adapted(name, tuple(values.items()))
    family.check()
    return Continuous(family, loc, scale)


def _shape_names(generator: Any) -> list[str]:
    return str(generator.shapes or "").replace(",", " ").split()


def _plain(x: Fraction) -> int | float:
    return x.numerator if x.denominator == 1 and abs(x) < 2**53 else float(nearest(x))


def _quietly_lattice(frozen: Any, name: str, shapes: Mapping[str, Fraction] | None = None) -> Law:
    def call(method: str, *arguments: Any) -> Any:
        return _quietly(name, getattr(frozen, method), *arguments)

    return lattice(call, name, shapes)


def from_scipy(frozen: Any) -> Law:
    """A frozen `scipy.stats` law, of the old or the new kind."""
    if isinstance(frozen, stats.rv_continuous | stats.rv_discrete):
        if frozen.numargs:
            raise InputError(
                f"{frozen.name} needs its shapes, as in {frozen.name}({frozen.shapes})"
            )
        frozen = frozen()
    generator = getattr(frozen, "dist", None)
    if generator is None:
        return _from_new_kind(frozen)
    name = str(generator.name)
    if any(np.ndim(x) for x in (*frozen.args, *frozen.kwds.values())):
        raise InputError(f"{name} has arrays as parameters, but a law needs single numbers")
    positional = [_parameter(x, name) for x in frozen.args]
    keywords = {key: _parameter(x, name) for key, x in frozen.kwds.items()}
    if type(generator) is type(vars(stats).get(name)):
        return named(name, positional, keywords)
    if hasattr(generator, "xk"):
        [loc] = bind(name, [], {"loc": ZERO}, positional, keywords).values()
        return finite(generator.xk, generator.pk).shifted(loc)
    if isinstance(generator, stats.rv_discrete):
        return _quietly_lattice(frozen, name)
    # Of a user's own subclass, only the density is sure to exist and to be quick.
    *values, loc, scale = bind(
        name, _shape_names(generator), PLACEMENT, positional, keywords
    ).values()
    standard = generator(*map(_plain, values))
    bins = generator._hbins if isinstance(generator, stats.rv_histogram) else ()
    title = type(generator).__name__
    law = from_density(standard.pdf, support=standard.support(), breaks=bins, name=title)
    return law.scaled(scale).shifted(loc)


def _parameter(x: Any, name: str) -> Fraction:
    # No rational is infinite, but SciPy gets this one back as an infinity.
    if name not in CERTIFIED_NAMES and x in (-math.inf, math.inf):
        return Fraction(10**400 if x > 0 else -(10**400))
    return exact(x, f"a parameter of {name}")


def _from_new_kind(variable: Any) -> Law:
    name = type(variable).__name__
    if not all(hasattr(variable, method) for method in ("pdf", "support", "icdf")):
        raise InputError(f"{name} is not a law on the line")
    if np.shape(support := variable.support()) != (2,):
        raise InputError(f"{name} has arrays as parameters, but a law needs single numbers")
    if isinstance(variable, stats.Normal):
        return named("norm", [_parameter(x, "norm") for x in (variable.mu, variable.sigma)], {})
    if isinstance(variable, stats.Uniform):
        a, b = (_parameter(x, "uniform") for x in support)
        return named("uniform", [a, b - a], {})
    if isinstance(variable, stats.Mixture):
        parts = map(_from_new_kind, variable.components)
        return mixture(zip(shares(variable.weights, "a weight"), parts, strict=True))
    if any(kind.__name__ == "DiscreteDistribution" for kind in type(variable).__mro__):
        return _quietly_lattice(variable, name)
    # Of a law that is truncated far out, SciPy finds the median only from the nearer tail.
    medians = (_quietly(name, inverse, 0.5) for inverse in (variable.icdf, variable.iccdf))
    breaks = islice((x for x in medians if support[0] < x < support[1]), 1)
    return from_density(variable.pdf, support=support, breaks=breaks, name=name)

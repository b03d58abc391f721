"""What the falsifier can learn about a law: how to sample it, its atoms, and a Gaussian form."""

import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Self

import numpy as np
import scipy

from ...errors import InputError, quoted
from ...laws.base import Continuous, Law
from ...laws.convert import is_scipy
from ...laws.convert import law as as_law
from ...laws.density import from_density
from ...laws.discrete.lattice import Lattice
from ...laws.multivariate.gaussian_mixture import GaussianMixture
from ...laws.multivariate.product import Product
from ...numerics.caching import cached_property
from ...numerics.floats import Array, finite_array
from ...numerics.matrices.dense import rough_root
from ..calls import FunctionError, call
from .quantiles import QuantileMap

_MAX_ATOMS = 1000
_LEAST_WIDTH = Fraction(1, 2**46)  # of the centre: about a hundred doubles
_RARE_ATOM = 1e-4  # of the heaviest atom on either side


@dataclass(frozen=True)
class Latent:
    """A draw as a function of `width` standard normals, which lie on the last axis.

    Rare-event methods work on the normals, where small steps and wide proposals are easy.
    """

    width: int
    transform: Callable[[Array], Array]
    # In a mixture, the first normal picks part i, of weights[i], if it lies just below cuts[i].
    weights: tuple[float, ...] = ()
    cuts: tuple[float, ...] = ()
    doubt: float = 0.0  # the chance of a draw so far out that `transform` may misplace it


@dataclass(frozen=True)
class Sampler:
    """A law of this library, or any object with `sample(size, rng=)`. Use `Sampler.of`."""

    law: Any

    @classmethod
    def of(cls, p: object) -> Self:
        """Read the argument `p`."""
        # A table or a column of data may have a `sample` method too, which means something else.
        samples = hasattr(p, "sample") and not hasattr(p, "__array__")
        return cls(p if samples else as_law(p))

    @cached_property
    def _inner(self) -> Any:
        if is_scipy(self.law):  # one of the new kind, which draws for itself
            with suppress(InputError):
                return as_law(self.law)
        return getattr(self.law, "boundkit_law", self.law)  # as in a `SubgammaVector`

    @property
    def label(self) -> str:
        return quoted(self.law, 200)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of one draw."""
        if isinstance(self.law, Law):
            return ()
        return self.draw((2, 3), np.random.default_rng(0)).shape[2:]

    def draw(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        if isinstance(self.law, Law):
            return self.law.sample(size, rng=rng)
        drawn = np.asarray(call("the law's sample method", self.law.sample, size, rng=rng))
        if drawn.shape[: len(size)] != size:
            raise FunctionError(f"the law gave shape {drawn.shape} for a sample of size {size}")
        return drawn

    def require_resolution(self) -> None:
        """Refuse a law whose draws are all rounded to the same few doubles."""
        inner = self._inner
        for p in inner.marginals() if isinstance(inner, Product) else [inner]:
            if isinstance(p, Law) and p.support[0] != p.support[1]:
                centre, width = p.frame
                if width < abs(centre) * _LEAST_WIDTH:
                    raise InputError(f"doubles cannot resolve {p.label}; shift it towards 0")

    def mean(self) -> Array:
        """The mean, which must be finite."""
        if isinstance(self.law, Law):
            self.law.require_mean()
            return np.asarray(float(self.law.mean()))
        if not hasattr(self.law, "mean"):
            raise InputError(f"{self.label} has no method mean(), so give the true value as truth=")
        return finite_array(call("the law's mean method", self.law.mean), "the law's mean")

    @cached_property
    def atoms(self) -> tuple[Array, tuple[Fraction, ...]] | None:
        """The points and their exact masses, if the law has a few atoms and nothing else."""
        factors = self._inner.marginals() if isinstance(self._inner, Product) else [self._inner]
        if not all(map(_is_exact_atoms, factors)):
            return None
        if math.prod(len(p.atoms) for p in factors) > _MAX_ATOMS:
            return None
        points = np.array(list(itertools.product(*(p.atoms.points for p in factors))))
        masses = itertools.product(*([mass for _, mass in p.atoms] for p in factors))
        return points.reshape(-1, *self.shape), tuple(Fraction(math.prod(m)) for m in masses)

    @cached_property
    def latent(self) -> Latent | None:
        """The Gaussian form, if the law's far tails can be computed reliably."""
        p = self._inner
        if isinstance(p, GaussianMixture):
            roots = [rough_root(covariance).T for covariance in p.covariances]
            parts = [partial(_gaussian, *pair) for pair in zip(p.means, roots, strict=True)]
            return _mixed(list(map(float, p.weights)), parts, p.dim)
        if not isinstance(p, Law | Product):
            return None
        try:
            if isinstance(p, Law):
                return _univariate(p)
            columns = [_univariate(marginal) for marginal in p.marginals()]
        except InputError:  # a reweighted law has no parts, and a table has its limits
            return None
        width, doubt = sum(x.width for x in columns), sum(x.doubt for x in columns)
        return Latent(width, partial(_stacked, columns), doubt=doubt)


def _is_exact_atoms(p: object) -> bool:
    """Whether `p.atoms` is the whole law, as it is not for a reweighted one."""
    try:
        return isinstance(p, Law) and not p.components and p.certified
    except InputError:
        return False


def _univariate(p: Law) -> Latent:
    if isinstance(p, Lattice) and p.tail:
        # Past the table the power is extrapolated. Its drift bounds the share that is misplaced.
        drift = abs(p.tail.limit - p.tail.power) / float(p.tail_index)
        return Latent(
            1, partial(_of_first, QuantileMap(p).exact), doubt=drift * float(1 - p.atoms.total)
        )
    weights = [float(weight) for weight, _ in p.components]
    maps = [_continuous(part) for _, part in p.components]
    parts = [each.transform for each in maps]
    doubt = sum(weight * each.doubt for weight, each in zip(weights, maps, strict=True))
    if p.atoms:
        weights.append(float(p.atoms.total))
        order = _atom_order(p.atoms.masses)
        parts.append(partial(_discrete, p.atoms.points[order], _cuts(p.atoms.masses[order])))
    return replace(_mixed(weights, parts, 1), doubt=doubt)


def _continuous(p: Continuous) -> Latent:
    if p.family.name == "norm":
        return Latent(1, partial(_normal, float(p.loc), float(p.scale)))
    if not p.family.has_quick_quantiles:
        p = from_density(p.pdf, support=p.support, breaks=p.breaks)
    quantiles = QuantileMap.checked(p)
    return Latent(1, partial(_of_first, quantiles), doubt=quantiles.doubt)


def _atom_order(masses: Array) -> Any:
    """Left to right, unless that hides a rare atom between common ones: then the rarest last."""
    flanks = np.minimum(np.maximum.accumulate(masses), np.maximum.accumulate(masses[::-1])[::-1])
    hidden = (masses < _RARE_ATOM * flanks).any()
    return np.argsort(-masses, kind="stable") if hidden else slice(None)


def _cuts(masses: Array) -> Array:
    """The points that split the standard normal law into pieces of these relative masses."""
    total = masses.sum()
    below, above = np.cumsum(masses)[:-1] / total, np.cumsum(masses[::-1])[::-1][1:] / total
    return np.asarray(
        np.where(below < above, 1, -1) * scipy.special.ndtri(np.minimum(below, above))
    )


def _discrete(points: Array, cuts: Array, z: Array) -> Array:
    return points[np.searchsorted(cuts, z[..., 0])]


def _of_first(function: Callable[[Array], Array], z: Array) -> Array:
    return function(z[..., 0])


def _normal(loc: float, scale: float, z: Array) -> Array:
    return loc + scale * z[..., 0]


def _gaussian(mean: Array, root: Array, z: Array) -> Array:
    return mean + (z.reshape(-1, len(mean)) @ root).reshape(z.shape)


def _stacked(columns: Sequence[Latent], z: Array) -> Array:
    ends = np.cumsum([column.width for column in columns])
    pieces = zip(columns, np.split(z, ends[:-1], axis=-1), strict=True)
    return np.stack([column.transform(piece) for column, piece in pieces], axis=-1)


def _mixed(
    weights: Sequence[float], parts: Sequence[Callable[[Array], Array]], width: int
) -> Latent:
    """One more normal picks the part. The rarest lies farthest out, where it can be found."""
    if len(parts) == 1:
        return Latent(width, parts[0])
    order = np.argsort(weights)[::-1]
    masses = np.array(weights)[order]
    cuts = _cuts(masses)
    pick = partial(_pick, [parts[i] for i in order], cuts)
    return Latent(width + 1, pick, tuple(masses), tuple(cuts))


def _pick(parts: Sequence[Callable[[Array], Array]], cuts: Array, z: Array) -> Array:
    x = parts[0](z[..., 1:])
    for part, cut, end in zip(parts[1:], cuts, [*cuts[1:], math.inf], strict=True):
        if (chosen := (z[..., 0] > cut) & (z[..., 0] <= end)).any():
            x[chosen] = part(z[chosen][:, 1:])
    return x

"""Laws with independent coordinates."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ...errors import InputError, quoted
from ...numerics.caching import cached_property
from ...numerics.floats import Array, nearest, require_finite
from ...numerics.inputs import Number, count
from ...numerics.matrices.doubles import is_diagonal, psd_matrix, read_only
from ...numerics.panels import Indices
from ...value import Value
from ..base import Continuous, Law
from ..convert import law
from ..smoothing.fisher import fisher_information
from ..smoothing.lookup import Lookup, side_by_side
from ..smoothing.smoothed import SCORE_TOLERANCE, Smoothed, smooth
from .base import MAX_DIM, MultivariateLaw
from .smoothed import FisherMatrix, SmoothedLaw

MAX_COPIES = 10**6
_SHARED = 4  # factors of each shape, from which a ladder of radii pays
_RUNG = 4.0
_MOST_WAITING = 64  # blocks


class Product(MultivariateLaw):
    """The law whose coordinates are independent and have the given laws.

    >>> f = Product(["laplace()", "norm(0, 2)"])
    >>> f.smoothed(r=1).fisher.matrix.diagonal().round(6)
    array([0.368474, 0.2     ])
    """

    def __init__(self, laws: Iterable[Any]) -> None:
        if not isinstance(laws, list | tuple) or not 1 <= len(laws) <= MAX_DIM:
            raise InputError(f"a product takes a list of 1 to {MAX_DIM} laws, not {quoted(laws)}")
        self.laws = tuple(law(each) for each in laws)
        self.dim, self.certified = len(self.laws), all(p.certified for p in self.laws)

    @classmethod
    def copies(cls, description: Any, dim: Number) -> Self:
        """Independent copies of one law. They may be too many for a method that gives a matrix."""
        product = cls([description])
        product.dim = count(dim, "dim", most=MAX_COPIES)
        product.laws *= product.dim
        return product

    @property
    def label(self) -> str:
        first = self.laws[0]
        if self.laws.count(first) < self.dim:
            return super().label
        return first.label + (f" in each of {self.dim} independent coordinates" * (self.dim > 1))

    def __repr__(self) -> str:
        return f"Product([{', '.join(p.label for p in self.laws)}])"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Product) and self.laws == other.laws

    def __hash__(self) -> int:
        return hash(self.laws)

    def marginals(self) -> tuple[Law, ...]:
        return self.laws

    def mean(self) -> Array:
        for p in self.laws:
            p.require_mean()
        means = {p: float(p.mean()) for p in set(self.laws)}
        return np.array([means[p] for p in self.laws])

    def covariance(self) -> Array:
        for p in self.laws:
            if p.tail_index <= 2:
                raise InputError(f"{p.label} has no finite variance")
        variances = {p: p.variance() for p in set(self.laws)}
        # A variance that underflowed to 0 would pass for that of an atom.
        doubles = {p: max(float(v), math.ulp(0)) if v.upper else 0 for p, v in variances.items()}
        diagonal = np.minimum([doubles[p] for p in self.laws], 1e300)
        return psd_matrix(diagonal, "the covariance", self.dim)

    def _draw(self, size: int, rng: np.random.Generator) -> Array:
        if len(set(self.laws)) == 1:
            return self.laws[0].sample((size, self.dim), rng=rng)
        return np.stack([p.sample(size, rng=rng) for p in self.laws], axis=1)

    def _smooth(self, R: Array) -> SmoothedLaw:
        if not is_diagonal(R):
            raise InputError(
                "a product needs a diagonal R, as any other makes the smoothed coordinates "
                "dependent; a CustomLaw takes any R"
            )
        return SmoothedProduct(self.laws, R)


class SmoothedProduct(SmoothedLaw):
    """Each coordinate is smoothed by itself, so the Fisher matrix is diagonal."""

    def __init__(self, laws: tuple[Law, ...], R: Array) -> None:
        super().__init__(R, centre=np.array([nearest(p.frame[0]) for p in laws]))
        require_finite(self.centre, "the middle of the product")
        self.score_error = SCORE_TOLERANCE * self.dim**0.5
        radii, numbers = np.sqrt(R.diagonal()).tolist(), dict[tuple[Law, float], int]()
        # The number, in `_factors`, of each coordinate's law and radius.
        self._owners = np.array(
            [numbers.setdefault(x, len(numbers)) for x in zip(laws, radii, strict=True)]
        )
        self._factors = list(numbers)

    @cached_property
    def _smoothed(self) -> list[Smoothed]:
        """Each factor, moved to 0 as the points are."""
        return [smooth(p.shifted(-Fraction(nearest(p.frame[0]))), r) for p, r in self._factors]

    def estimate_fisher(self, *, rough: bool = False) -> FisherMatrix:
        error = float(np.finfo(float).eps)
        shapes = {p.family if isinstance(p, Continuous) else p for p, _ in self._factors}
        if rough and len(self._factors) > _SHARED * len(shapes) and self.R.diagonal().all():
            values = np.array([_rough_information(p, r) for p, r in self._factors])
        else:
            found = [_information(p, r) for p, r in self._factors]
            error = max(error, *(float((x.upper - x.lower) / x.lower) for x in found))
            values = np.array(found, float)
        return FisherMatrix(read_only(np.diag(values[self._owners])), error, "quadrature")

    def _score(self, y: Array) -> Array:
        score = np.empty_like(y)
        for i, smoothed in enumerate(self._smoothed):
            score[:, self._owners == i] = smoothed.score(y[:, self._owners == i])
        return score

    @cached_property
    def _lookup(self) -> Lookup:
        radii = np.array([r for _, r in self._factors])
        return side_by_side([x.unit_lookup for x in self._smoothed], radii, self._owners)

    def total_score(self, blocks: Iterable[Array]) -> Array:
        """All coordinates share one table. The few points that miss it are done together."""
        total, ones, lookup, waiting = np.zeros(()), np.ones(0), self._lookup, []
        for y in blocks:
            if y.shape[1] != len(ones):  # tiled, as NumPy broadcasts slowly along a short axis
                ones = np.ones(y.shape[1])
                lookup = Lookup(lookup.powers, *(np.outer(ones, x) for x in self._lookup[1:]))
            scores = lookup(y)
            if (missed := np.isnan(scores).ravel().nonzero()[0]).size:
                scores.put(missed, 0)
                waiting.append((missed // y[0].size * self.dim + missed % self.dim, y.take(missed)))
            total = total + ones @ scores
            if len(waiting) == _MOST_WAITING:
                self._add_missed(total, waiting)
        self._add_missed(total, waiting)
        return total

    def _add_missed(self, total: Array, waiting: list[tuple[Indices, Array]]) -> None:
        """Each point that waits comes with its place in the flattened total."""
        if waiting:
            places, y = map(np.concatenate, zip(*waiting, strict=True))
            for i in np.unique(owners := self._owners[places % self.dim]):
                own = owners == i
                np.add.at(total.ravel(), places[own], self._smoothed[i].fast_score(y[own]))
            waiting.clear()


def _rough_information(p: Law, r: float) -> float:
    """Laws of one shape share a ladder of radii. For a Gaussian, 1/I_r is linear in r^2."""
    if not isinstance(p, Continuous):
        return float(_information(p, r))
    scale = nearest(p.scale)
    rung, rest = divmod(math.log(r / scale, _RUNG), 1)
    low, high = (1 / float(_information(p.standard, _RUNG**k)) for k in (rung, rung + 1))
    share = (_RUNG ** (2 * rest) - 1) / (_RUNG**2 - 1)
    return float(1 / (low + share * (high - low)) / scale / scale)


@lru_cache(maxsize=4096)
def _information(p: Law, r: float) -> Value:
    value: Value = fisher_information(p.shifted(-Fraction(nearest(p.frame[0]))), r=r)
    if not math.isfinite(value):
        raise InputError(f"{p.label} has infinite Fisher information; use r > 0")
    return value

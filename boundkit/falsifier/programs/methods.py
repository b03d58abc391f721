"""The laws of a Generator's methods, as functions of a tape's entries.

NumPy has checked the parameters by the time that one of these is called. Where it can be, a draw is
a monotone function of one entry, so that a small move of the tape is a small move of the draw.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from .tape import EXPONENTIAL, NORMAL, UNIFORM, DrawTape, Track

_LOW = 1e-3  # below this chance, the lower tail is computed directly and not from the upper one
_LARGEST_SHAPE = 2e5  # past this, SciPy's incomplete gamma function is wrong in its lower tail
_LARGEST_MEAN = 1e9  # past this, its incomplete beta function is slow


@dataclass(slots=True)
class Draws:
    """Unread entries of one method's tracks, in the shape of its result."""

    rng: np.random.Generator
    tape: DrawTape
    key: Track
    shape: tuple[int, ...] = ()

    def shaped(self, shape: tuple[int, ...]) -> "Draws":
        return Draws(self.rng, self.tape, self.key, shape)

    def unrecorded(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        """The result of NumPy's own method, which takes raw bits."""
        self.tape.lost.add(name)
        return getattr(np.random.Generator, name)(self.rng, *arguments, **keywords)

    def _take(self, law: int) -> Any:
        return self.tape.read((law, *self.key), math.prod(self.shape)).reshape(self.shape)[()]

    def normal(self) -> Any:
        return self._take(NORMAL)

    def uniform(self) -> Any:
        return self._take(UNIFORM)

    def exponential(self) -> Any:
        """Minus the logarithm of the chance of a larger draw. It resolves both far tails."""
        return self._take(EXPONENTIAL)

    def even(self, lower: Callable[..., Any]) -> Any:
        """Draws of a symmetric law, whose quantiles below the median are `lower`."""
        e = self.exponential()
        return np.copysign(lower(np.minimum(np.exp(-e), -np.expm1(-e))), e - math.log(2))

    def order(self, length: int) -> Any:
        return self.shaped((length,)).uniform().argsort()

    def bits(self, count: int) -> Any:
        return (self.uniform() * 2.0**count).astype(np.int64).view(np.uint64)

    def up_to(self, top: Any) -> Any:
        """Integers from 0 to `top`. Each has equally many words, and other words are redrawn."""
        if (top if type(top) is int else top.max(initial=0)) < 2**32:
            values = self.bits(53) // (2**53 // (top + 1))
        else:  # 2^64 // (top + 1), with no overflow at either end
            last, most = 2**64 - 1, top + (top == 0)
            each = (last - most) // (most + (most < last)) + 1
            values = (self.bits(32) << 32 | self.bits(32)) // each
        return _patched(values, values > top, self._again, top)

    def _again(self, top: Any) -> Any:
        """Redraws have a track of their own, so that one does not shift all later draws."""
        again = Draws(self.rng, self.tape, (self.key[0] | 1, *self.key[1:]), np.shape(top))
        return again.up_to(top if type(top) is int else top.astype(np.uint64))


def _patched(values: Any, where: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """The values, with those of a function of the arguments in some places."""
    if not where.ndim:
        return function(*arguments) if where else values
    if np.count_nonzero(where):
        values[where] = function(*(np.broadcast_to(a, where.shape)[where] for a in arguments))
    return values


def _hazard(cdf: Any, sf: Any, shapes: tuple[Any, ...], k: Any) -> Any:
    """-log P(X > k)."""
    found = -np.log(sf(k, *shapes))
    return _patched(found, found < _LOW, lambda *at: -np.log1p(-cdf(*at)), k, *shapes)


def _count(d: Draws, mean: Any, most: Any, cdf: Any, sf: Any, *shapes: Any) -> Any:
    """Draws of a Poisson or binomial law: the least k whose hazard exceeds an exponential."""
    e, hazard = d.exponential(), partial(_hazard, cdf, sf, shapes)
    # Chernoff's and Bernstein's inequalities enclose it.
    low = np.fmax(np.floor(mean - np.sqrt(-2 * mean * np.log(-np.expm1(-e)))), 0).astype(np.int64)
    high = np.minimum((mean + np.sqrt(2 * mean * e) + e + 1).astype(np.int64), most)
    if not d.shape:
        return bisect_right(range(high), e, low, key=hazard)
    if e.size and not any(map(np.ndim, shapes)) and high.max() - low.min() < e.size:
        return low.min() + hazard(np.arange(low.min(), high.max())).searchsorted(e, "right")
    while (apart := low < high).any():
        middle = low + (high - low) // 2
        above = ~apart | (hazard(middle) > e)
        low, high = np.where(above, low, middle + 1), np.where(above, middle, high)
    return low


def poisson(d: Draws, lam: Any = 1.0) -> Any:
    if np.count_nonzero(lam > _LARGEST_SHAPE):
        return d.unrecorded("poisson", lam, d.shape or None)
    return _count(d, lam, 2**63 - 1, special.pdtr, special.pdtrc, lam)


def binomial(d: Draws, n: Any, p: Any) -> Any:
    if np.count_nonzero((n := np.int64(n)) * p > _LARGEST_MEAN):
        return d.unrecorded("binomial", n, p, d.shape or None)
    cdf, sf = (partial(_incomplete_beta, f) for f in (special.betaincc, special.betainc))
    return _count(d, n * p, n, cdf, sf, n, p)


def _incomplete_beta(function: Any, k: Any, n: Any, p: Any) -> Any:
    return function(k + 1.0, 1.0 * (n - k), p)


def gamma(d: Draws, shape: Any, scale: Any = 1.0) -> Any:
    if np.count_nonzero(shape > _LARGEST_SHAPE):
        return d.unrecorded("gamma", shape, scale, d.shape or None)
    e = d.exponential()
    x = special.gammainccinv(shape, np.exp(-e))
    x = _patched(x, e < _LOW, special.gammaincinv, shape, -np.expm1(-e))
    return scale * np.fmax(x, 0)  # the inverses are NaN at a shape of 0


def _log_gamma(d: Draws, shape: Any) -> Any:
    """The logarithm of a gamma variable, which does not underflow at a small shape."""
    if not np.count_nonzero(shape < 1):
        return np.log(gamma(d, shape))
    return np.log(gamma(d, shape + 1)) - d.exponential() / shape


def dirichlet(d: Draws, alpha: Any) -> Any:
    return special.softmax(_log_gamma(d, alpha), axis=-1) if alpha.any() else 0


def multinomial(d: Draws, n: Any, pvals: Any) -> Any:
    """Each count is binomial, given those before it. The last takes what is left, as in NumPy."""
    counts, each = np.empty(d.shape, np.int64), d.shaped(d.shape[:-1])
    left, mass = np.asarray(n, np.int64), 1.0
    for i, p in enumerate(np.moveaxis(pvals, -1, 0)[:-1]):
        counts[..., i] = binomial(each, left, np.where(p < mass, p / mass, 1.0)[()])
        left, mass = left - counts[..., i], mass - p
    counts[..., -1] = left
    return counts


def integers(d: Draws, low: Any, high: Any, endpoint: bool) -> Any:
    """The arithmetic is modulo 2^64, which serves signed and unsigned types alike."""
    low, high = _word(low), _word(high)
    top = high - low - (not endpoint)
    return np.add(d.up_to(top % 2**64 if type(top) is int else top), low)


def _word(x: Any) -> Any:
    if not isinstance(x, int) and np.ndim(x):
        if not isinstance(x, np.ndarray) or x.dtype.kind not in "iub":
            x = np.frompyfunc(_word, 1, 1)(np.array(x, object))
        return x.astype(np.uint64)
    return int(x) % 2**64


def distinct(d: Draws, among: int) -> Any:
    """Indices without repeats. Repeats are redrawn, which treats all indices alike."""
    count = math.prod(d.shape)
    if 16 * count > among:
        return d.order(among)[:count].reshape(d.shape)
    chosen, repeats = np.empty(count, np.int64), np.arange(count)
    while len(repeats):
        chosen[repeats] = d.shaped(repeats.shape).up_to(among - 1)
        repeats = np.delete(np.arange(count), np.unique(chosen, return_index=True)[1])
    return chosen.reshape(d.shape)


# Each takes the parameters of NumPy's method that come before `size`.
LAWS: dict[str, Callable[..., Any]] = {
    "uniform": lambda d, low=0.0, high=1.0: low + (high - low) * d.uniform(),
    "standard_normal": lambda d: d.normal(),
    "normal": lambda d, loc=0.0, scale=1.0: loc + scale * d.normal(),
    "lognormal": lambda d, mean=0.0, sigma=1.0: np.exp(mean + sigma * d.normal()),
    "standard_exponential": lambda d: d.exponential(),
    "exponential": lambda d, scale=1.0: scale * d.exponential(),
    "pareto": lambda d, a: np.expm1(d.exponential() / a),
    "weibull": lambda d, a: (a > 0) * d.exponential() ** (1 / (a + (a == 0))),
    "power": lambda d, a: (-np.expm1(-d.exponential())) ** (1 / a),
    "rayleigh": lambda d, scale=1.0: scale * np.sqrt(2 * d.exponential()),
    "gumbel": lambda d, loc=0.0, scale=1.0: loc - scale * np.log(d.exponential()),
    "logistic": lambda d, loc=0.0, scale=1.0: loc + scale * np.log(np.expm1(d.exponential())),
    "laplace": lambda d, loc=0.0, scale=1.0: loc + scale * d.even(lambda p: np.log(2 * p)),
    "standard_cauchy": lambda d: d.even(lambda p: 1 / np.tan(np.pi * p)),
    "standard_t": lambda d, df: d.even(partial(special.stdtrit, df)),
    "standard_gamma": lambda d, shape: gamma(d, shape),
    "gamma": gamma,
    "chisquare": lambda d, df: gamma(d, df / 2, 2),
    "f": lambda d, dfnum, dfden: gamma(d, dfnum / 2, dfden) / gamma(d, dfden / 2, dfnum),
    # SciPy's betaincinv is wrong at some shapes, such as (1000, 1e9).
    "beta": lambda d, a, b: special.expit(_log_gamma(d, a) - _log_gamma(d, b)),
    "dirichlet": dirichlet,
    "geometric": lambda d, p: np.minimum(1 + d.exponential() // -np.log1p(-p), 2**63 - 1024),
    "poisson": poisson,
    "binomial": binomial,
    "negative_binomial": lambda d, n, p: poisson(d, gamma(d, n, (1 - p) / p)),
    "multinomial": multinomial,
}

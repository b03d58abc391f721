"""The laws of a Generator's methods, as functions of a tape's entries.

NumPy has checked the parameters by the time that one of these is called. Where it can be, a draw is
a monotone function of one entry, so that a small move of the tape is a small move of the draw.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from .tape import EXPONENTIAL, NORMAL, UNIFORM, DrawTape, Track

_LOW = 1e-3  # below this chance, the lower tail is computed directly and not from the upper one


class Draws:
    """Unread entries of one method's tracks, in the shape of its result."""

    def __init__(self, tape: DrawTape, key: Track, shape: tuple[int, ...]) -> None:
        self.tape, self.key, self.shape = tape, key, shape

    def shaped(self, *shape: int) -> "Draws":
        return Draws(self.tape, self.key, shape)

    def _take(self, law: int) -> Any:
        count = math.prod(self.shape)
        known, start = self.tape.read((law, *self.key), count)
        return known[start : start + count].reshape(self.shape) if self.shape else known[start]

    def normal(self) -> Any:
        return self._take(NORMAL)

    def uniform(self) -> Any:
        return self._take(UNIFORM)

    def exponential(self) -> Any:
        """Minus the logarithm of the chance of a larger draw. It resolves both far tails."""
        return self._take(EXPONENTIAL)

    def quantile(self, lower: Callable[..., Any], upper: Callable[..., Any], *shapes: Any) -> Any:
        """Draws of the law with these inverses of its distribution and survival functions."""
        e = self.exponential()
        return _patched(upper(*shapes, np.exp(-e)), e < _LOW, lower, *shapes, -np.expm1(-e))

    def even(self, lower: Callable[..., Any]) -> Any:
        """Draws of a symmetric law, whose quantiles below the median are `lower`."""
        e = self.exponential()
        return np.copysign(lower(np.minimum(np.exp(-e), -np.expm1(-e))), e - math.log(2))

    def order(self, axis: int = -1) -> Any:
        return self.uniform().argsort(axis)

    def up_to(self, top: Any) -> Any:
        """Integers from 0 to `top`, a uint64. Words past the last whole multiple are redrawn."""
        if np.max(top, initial=0) < 2**32:
            words, last = (self.uniform() * 2.0**53).astype(np.int64).view(np.uint64), 2**53 - 1
        else:
            high, low = ((self.uniform() * 2.0**32).astype(np.uint64) for _ in range(2))
            words, last = high << 32 | low, 2**64 - 1
        values = words // (last // (np.minimum(top, last - 1) + 1))
        # Redraws have a track of their own, so that one does not shift all later draws.
        again = lambda top: Draws(self.tape, (self.key[0] | 1, *self.key[1:]), top.shape).up_to(top)  # noqa: E731
        return _patched(values, values > top, again, top)


def _patched(values: Any, where: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """The values, with those of a function of the arguments in some places."""
    if not where.ndim:
        return function(*arguments) if where else values
    if where.any():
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
    return _count(d, lam, 2**63 - 1, special.pdtr, special.pdtrc, lam)


def binomial(d: Draws, n: Any, p: Any) -> Any:
    cdf, sf = (partial(_incomplete_beta, f) for f in (special.betaincc, special.betainc))
    n = np.int64(n)
    return _count(d, n * p, n, cdf, sf, n, p)


def _incomplete_beta(function: Any, k: Any, n: Any, p: Any) -> Any:
    return function(k + 1.0, 1.0 * (n - k), p)


def gamma(d: Draws, shape: Any, scale: Any = 1.0) -> Any:
    # The inverses are NaN at a shape of 0, where the draw is 0.
    return scale * np.fmax(d.quantile(special.gammaincinv, special.gammainccinv, shape), 0 * shape)


def _log_gamma(d: Draws, shape: Any) -> Any:
    """The logarithm of a gamma variable, which does not underflow at a small shape."""
    if np.all(shape >= 1):
        return np.log(gamma(d, shape))
    return np.log(gamma(d, shape + 1)) - d.exponential() / shape


def dirichlet(d: Draws, alpha: Any) -> Any:
    return special.softmax(_log_gamma(d, alpha), axis=-1) if alpha.any() else 0


def multinomial(d: Draws, n: Any, pvals: Any) -> Any:
    """Each count is binomial, given those before it. The last takes what is left, as in NumPy."""
    counts, each = np.empty(d.shape, np.int64), d.shaped(*d.shape[:-1])
    left, mass = np.int64(n), 1.0
    for i, p in enumerate(np.moveaxis(pvals, -1, 0)[:-1]):
        counts[..., i] = binomial(each, left, np.where(p < mass, p / mass, 1.0)[()])
        left, mass = left - counts[..., i], mass - p
    counts[..., -1] = left
    return counts


def integers(d: Draws, low: Any, high: Any, endpoint: bool) -> Any:
    """The arithmetic is modulo 2^64, which serves signed and unsigned types alike."""
    low, high = _word(low), _word(high)
    return np.add(low, d.up_to(np.subtract(high, np.add(low, not endpoint))))


def _word(x: Any) -> Any:
    if isinstance(x, np.ndarray) and x.dtype.kind in "iub":
        return x.astype(np.uint64)
    return np.asarray(np.frompyfunc(lambda k: int(k) % 2**64, 1, 1)(x), np.uint64)[()]


def distinct(d: Draws, among: int) -> Any:
    """Indices without repeats. Repeats are redrawn, which treats all indices alike."""
    count = math.prod(d.shape)
    if 16 * count > among:
        return d.shaped(among).order()[:count].reshape(d.shape)
    chosen, repeats = np.empty(count, np.int64), np.arange(count)
    while len(repeats):
        chosen[repeats] = d.shaped(len(repeats)).up_to(np.uint64(among - 1))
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
    "weibull": lambda d, a: (a > 0) * d.exponential() ** np.reciprocal(a + (a == 0) * 1.0),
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
    "beta": lambda d, a, b: special.expit(_log_gamma(d, a) - _log_gamma(d, b)),
    "dirichlet": dirichlet,
    "geometric": lambda d, p: np.minimum(1 + d.exponential() // -np.log1p(-p), 2**63 - 1024),
    "poisson": poisson,
    "binomial": binomial,
    "negative_binomial": lambda d, n, p: poisson(d, gamma(d, n, (1 - p) / p)),
    "multinomial": multinomial,
}

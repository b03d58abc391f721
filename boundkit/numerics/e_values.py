"""E-values: tests of a probability that stay valid however often they are looked at.

Each e-value here is a nonnegative supermartingale under its null, started at 1. By Ville's
inequality it ever reaches 1/level with probability at most level. See docs/proofs/e-values.md.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from .floats import Array
from .roots import least_passing
from .search import logistic

# Tilts of the log-odds. Small ones see a tail 0.1% from delta; large ones need a single miss.
_TILTS = 2.0 ** (np.arange(-20, 21) / 2)
_TILT_PRIOR = 1 / (4 + np.abs(np.log2(_TILTS))) ** 2
_TILT_LOG_PRIOR = np.log(_TILT_PRIOR / _TILT_PRIOR.sum())

# The shares of its capital that a bettor stakes on each run.
_STAKES = np.array([0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99])

_TICKS = 2**20  # per unit of log-odds, in the search for a confidence limit
_REACH = 700 * _TICKS


def count_evidence(misses: int, trials: int, log_odds: float, *, above: bool) -> float:
    """The log e-value that the chance of a miss is above (or below) the one with these log-odds.

    It is a mixture of likelihood ratios, each of which tilts the odds by a fixed factor.
    """
    tilts = _TILTS if above else -_TILTS
    log_p, log_q = -np.logaddexp(0, -log_odds), -np.logaddexp(0, log_odds)
    cumulant = np.logaddexp(log_q, log_p + tilts)
    return float(np.logaddexp.reduce(_TILT_LOG_PRIOR + tilts * misses - float(trials) * cumulant))


def _winnings(estimates: Sequence[float], log_delta: float) -> Array:
    """The logarithm of the product of 1 - stake + stake * estimate / delta, for each stake."""
    with np.errstate(divide="ignore"):
        log_ratios = np.log(np.asarray(estimates, dtype=float))[:, None] - log_delta
    gains: Array = np.logaddexp(np.log1p(-_STAKES), np.log(_STAKES) + log_ratios).sum(axis=0)
    return gains


def estimate_evidence(estimates: Sequence[float], log_delta: float) -> float:
    """The log e-value that independent, nonnegative estimates have a mean above delta."""
    return float(np.logaddexp.reduce(_winnings(estimates, log_delta))) - math.log(len(_STAKES))


def _last_excluded(evidence: Callable[[float], float], level: float) -> float:
    """The largest x that a falling log e-value rules out, or -inf."""
    needed = -math.log(level)
    tick = least_passing(lambda i: evidence(i / _TICKS) < needed, -_REACH, _REACH) - 1
    return -math.inf if tick == -_REACH else tick / _TICKS


def count_limits(misses: int, trials: int, level: float) -> tuple[float, float]:
    """Limits on the chance of a miss. Each is ever wrong with probability at most `level`.

    >>> [f"{limit:.2g}" for limit in count_limits(100, 10_000, 1e-6)]
    ['0.0053', '0.017']
    """
    lower = _last_excluded(lambda x: count_evidence(misses, trials, x, above=True), level)
    upper = -_last_excluded(lambda x: count_evidence(misses, trials, -x, above=False), level)
    return logistic(lower)[0], logistic(upper)[0]


def estimate_limit(estimates: Sequence[float], level: float) -> float:
    """A lower limit on the estimates' mean. No upper limit exists, as they are unbounded."""
    return min(1.0, math.exp(_last_excluded(lambda x: estimate_evidence(estimates, x), level)))


def trials_to_settle(p: float, log_delta: float, level: float) -> float:
    """The log10 of about how many plain trials tell a chance of p from delta."""
    delta = math.exp(log_delta)
    nats = 3 - math.log(level)  # the mixture over tilts costs about 3
    if p == 0:
        return math.log10(nats) - log_delta / math.log(10)
    divergence = p * (math.log(p) - log_delta)
    if p < 1 and delta < 1:
        divergence += (1 - p) * (math.log1p(-p) - math.log1p(-delta))
    return math.log10(nats / divergence) if divergence > 0 else math.inf


def can_confirm(trials: float, log_delta: float, level: float) -> bool:
    """Whether so many plain trials, with no miss among them, would show a chance below delta."""
    return trials_to_settle(0, log_delta, level) < math.log10(max(trials, 1))


def runs_to_reject(estimates: Sequence[float], log_delta: float, level: float) -> float:
    """About how many runs like these would reject."""
    growth = float(_winnings(estimates, log_delta).max()) / len(estimates)
    return math.log(len(_STAKES) / level) / growth if growth > 0 else math.inf

import math

import numpy as np
import pytest
from scipy import stats

from boundkit.numerics import e_values


def log_odds(p):
    return math.log(p / (1 - p))


def chance_of_ever_alarming(p, delta, level, trials, above):
    """By dynamic programming over all paths, with a look after every trial."""
    alive = np.array([1.0])
    for done in range(1, trials + 1):
        alive = np.convolve(alive, [1 - p, p])
        for misses in np.flatnonzero(alive > 1e-12):
            found = e_values.count_evidence(misses, done, log_odds(delta), above=above)
            alive[misses] *= found < -math.log(level)
    return 1 - alive.sum()


@pytest.mark.parametrize("above", [True, False])
def test_looking_after_every_trial_keeps_the_level(above):
    assert 0.01 < chance_of_ever_alarming(0.1, 0.1, 0.2, 150, above) <= 0.2


def test_the_same_test_alarms_on_a_false_claim():
    assert chance_of_ever_alarming(0.3, 0.1, 0.2, 100, above=True) > 0.99


@pytest.mark.parametrize(("above", "delta"), [(True, 0.3), (False, 0.3), (True, 0.01)])
def test_an_e_value_has_mean_one_when_the_claim_is_tight(above, delta):
    misses = np.arange(31)
    logs = [e_values.count_evidence(k, 30, log_odds(delta), above=above) for k in misses]
    assert np.exp(stats.binom.logpmf(misses, 30, delta) + logs).sum() == pytest.approx(1)


def test_a_bet_on_unbiased_estimates_has_mean_one():
    # Each estimate is 4 delta with chance 1/4, and else 0.
    hits = np.arange(13)
    logs = [e_values.estimate_evidence([4e-9] * k + [0] * (12 - k), math.log(1e-9)) for k in hits]
    assert (stats.binom.pmf(hits, 12, 0.25) * np.exp(logs)).sum() == pytest.approx(1)


@pytest.mark.parametrize(("misses", "trials"), [(0, 10**12), (1, 10**9), (50, 100), (7, 7)])
def test_limits_contain_those_of_clopper_and_pearson(misses, trials):
    lower, upper = e_values.count_limits(misses, trials, 1e-6)
    fixed_lower = stats.beta.ppf(1e-6, misses, trials - misses + 1) if misses else 0
    fixed_upper = stats.beta.isf(1e-6, misses + 1, trials - misses) if misses < trials else 1
    assert fixed_lower / 10**4 <= lower <= fixed_lower
    assert fixed_upper <= upper <= 1.5 * fixed_upper

"""A claim survives only a search that finished, and that could have seen it fail."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider
from scipy import stats

import boundkit as bk
from boundkit.strategies.drawing import simplest
from estimators.guarantees import GUARANTEES


def mean(x):
    return x.mean(axis=1)


def noisy_mean(x, rng):
    return mean(x) + rng.standard_t(3, len(x))


def chebyshev(law, n, delta):
    return float(law.std()) / math.sqrt(n * delta)


def search(p, n, radius, delta=1e-9, estimator=mean, **options):
    claim = {"laws": [p], "n": n, "delta": delta, "examples": 1, **options}
    return bk.falsify(estimator, lambda law, n, delta: radius, **claim)


class OnlySamples:
    def sample(self, size, rng):
        return rng.standard_t(3, size)

    def mean(self):
        return 0


@pytest.mark.parametrize(
    ("p", "n", "radius"),
    [
        ("fisk(c=4)", 100, 1.140),
        ("lomax(c=5)", 100, 0.634),
        ("poisson(3)", 1, 12.5),  # the tail is 1.2e-7
        ("mix(0.999*norm(), 0.001*pareto(b=3))", 100, 1),  # and here 1e-7
    ],
)
def test_a_claim_that_one_large_draw_breaks_is_rejected_and_a_true_one_survives(p, n, radius):
    assert search(p, n, radius).status == "rejected"
    assert search(p, n, chebyshev(bk.law(p), n, 1e-9), trials=1000).status == "survived"


def test_the_logistic_law_is_rejected_at_its_true_ratio():
    found = search("logistic()", 1, stats.logistic.isf(50e-9)).counterexample
    assert found.ratio == pytest.approx(1.27, abs=0.02)
    assert float(found.verdict.probability) == pytest.approx(1e-7, rel=0.2)


def test_a_median_of_a_few_groups_is_searched_down_to_delta():
    median = {"estimator": lambda x: np.median(x, axis=1), "groups": 3}
    assert search("pareto(b=3)", 3, 16, **median).status == "rejected"  # the tail is 1e-7
    assert search("pareto(b=3)", 3, 160, trials=1000, **median).status == "survived"


@pytest.mark.parametrize(
    ("p", "n", "radius", "estimator", "reason"),
    [
        (OnlySamples(), 1, 600, mean, "this kind of law"),  # the tail is 1e-8
        ("norm()", 1, 600, noisy_mean, "own random draws"),
        ("norm()", 10**5, 0.017, mean, "samples of this size"),  # 8e-8
    ],
)
def test_a_search_without_power_is_undecided(p, n, radius, estimator, reason):
    verdict = search(p, n, radius, estimator=estimator, trials=50)
    assert verdict.status == "undecided"
    assert reason in verdict.reason


@pytest.mark.parametrize(("p", "estimator"), [(OnlySamples(), mean), ("norm()", noisy_mean)])
def test_plain_trials_give_such_a_search_its_power(p, estimator):
    sizes = {"n": None, "delta": None, "sizes": [(1, 1e-4), (2, 1e-4)], "estimator": estimator}
    assert search(p, radius=600, **sizes).status == "survived"
    assert search(p, radius=600, trials=10**4, **sizes).status == "undecided"
    assert search(p, radius=15, **sizes).status == "rejected"


def test_a_test_that_leans_against_the_claim_does_not_let_it_survive():
    assert search("norm()", 10**4, stats.norm.isf(50e-9) / 100).status != "survived"


@pytest.mark.parametrize(
    "p", ["norm(1e12, 1)", "mix(0.5*atom(999999999999), 0.5*atom(1000000000001))"]
)
def test_a_failure_within_the_allowance_for_rounding_does_not_survive(p):
    verdict = search(p, 100, 0.01, delta=0.05)  # the quantile is 0.2
    assert verdict.status == "undecided"
    assert "rounding" in verdict.reason
    assert search(p, 100, 0.3, delta=0.05).status == "survived"


@pytest.fixture
def pause(monkeypatch):
    """A copy of a claim whose radius stops the process for ten minutes, at one of its calls."""
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def paused(claim, at):
        calls = iter(range(10**6))

        def radius(law, n, delta):
            clock[0] += 600 * (next(calls) == at)
            return claim.radius(law, n=n, delta=delta)

        return bk.testing.Claim(claim.estimator, radius, laws=claim.laws, sizes=claim.sizes)

    return paused


@pytest.mark.parametrize("limits", [{}, {"timeout": 2}, {"timeout": 700, "examples": 20}])
def test_a_search_that_the_clock_ends_early_is_undecided(pause, limits):
    verdict = bk.falsify(pause(GUARANTEES["catoni"].scaled(0.8), at=2), trials=100, **limits)
    assert (verdict.status, verdict.coverage.cases) == ("undecided", 4)
    assert f"before the {limits.get('examples', 200)} planned cases" in verdict.reason


def test_a_pause_at_any_step_is_noticed(pause):
    claim = bk.testing.Claim(mean, chebyshev, laws=["norm()", "expon()"], sizes=(1, 0.1))
    statuses = [bk.falsify(pause(claim, at)).status for at in (0, 1, 2, 100)]
    assert statuses == [*["undecided"] * 3, "survived"]


def test_a_timeout_alone_lets_a_claim_survive_once_the_planned_cases_are_seen(monkeypatch):
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def radius(law, n, delta):
        clock[0] += 1
        return 1

    laws = st.integers(0, 10**6).map(lambda k: f"atom({k})")
    claim = {"laws": laws, "n": 1, "delta": 0.1, "symmetric": True}
    assert bk.falsify(mean, radius, timeout=300, **claim).status == "survived"
    assert bk.falsify(mean, radius, timeout=200, **claim).status == "undecided"


COINS = [f"mix(0.5*atom({k - 1}), 0.5*atom({k + 1}))" for k in range(30)]


@pytest.mark.parametrize("wrong", [7, 19, 29])
def test_each_listed_law_is_tried_beside_drawn_sizes_and_the_other_way_round(wrong):
    options = {"symmetric": True, "examples": 2}
    by_law = lambda law, n, delta: float(float(law.mean()) != wrong)  # noqa: E731
    assert bk.falsify(mean, by_law, laws=COINS, **options).status == "rejected"
    by_size = lambda law, n, delta: float(n != wrong)  # noqa: E731
    listed = {"laws": st.sampled_from(COINS), "sizes": [(n, 0.1) for n in range(1, 30, 2)]}
    assert bk.falsify(mean, by_size, **listed, **options).status == "rejected"
    assert bk.falsify(mean, lambda law, n, delta: 1, **listed, **options).status == "survived"


def test_a_listed_law_that_is_always_skipped_is_named():
    verdict = bk.falsify(mean, chebyshev, laws=["norm()", "t(df=2)"], n=5, delta=0.1)
    assert verdict.status == "undecided"
    assert "t(df=2), n = 5, delta = 0.1, the radius is infinite" in verdict.reason


def test_numpy_may_be_set_to_raise():
    def verdicts():
        claim = {"n": 20, "radius": 2.77, "delta": 1e-9, "trials": 10**5}
        return bk.check_tail(mean, "expon()", **claim), search("pareto(b=3)", 10, 5)

    usual = verdicts()
    with np.errstate(all="raise"):
        assert verdicts() == usual
        assert np.geterr()["under"] == "raise"


def draws(seed=0):
    drawn = []
    simplest(st.integers(0, 10**6), drawn.append, 100, seed)
    return drawn


def test_the_backend_of_a_users_profile_changes_no_draw():
    usual, profile = draws(), settings.get_current_profile_name()
    settings.register_profile("other", backend="hypothesis-urandom")
    settings.load_profile("other")
    try:
        assert draws() == usual
    finally:
        settings.load_profile(profile)


def test_searches_in_threads_give_the_verdicts_of_one_thread():
    def verdict(seed):
        claim = {"laws": bk.strategies.discrete(), "symmetric": True, "examples": 6}
        found = bk.falsify(mean, chebyshev, rng=seed, trials=1000, **claim)
        return found.status, found.coverage, found.closest.code

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(verdict, range(4))) == list(map(verdict, range(4)))


def test_threads_draw_what_one_does_and_leave_hypothesis_as_it_was():
    method = HypothesisProvider._maybe_draw_constant
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(draws, range(4))) == list(map(draws, range(4)))
    assert HypothesisProvider._maybe_draw_constant is method

"""A verdict says what it could have detected, and an assertion can require that power."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.falsifier.tail.experiment import WeightedErrors
from boundkit.falsifier.tail.rare import RareEstimates
from boundkit.testing import assert_promise, assert_survives, assert_tail_bound


def mean(x):
    return x.mean(axis=1)


def normal_radius(tail, n):
    return stats.norm.isf(tail) / math.sqrt(n)


class OnlySamples:
    def sample(self, size, rng):
        return rng.standard_t(3, size)


@pytest.mark.parametrize(("delta", "trials"), [(1e-9, 5000), (1e-3, 3000), (0.05, 40)])
def test_plain_trials_reject_the_tail_that_they_call_detectable(delta, trials):
    claim = {"n": 1, "delta": delta, "trials": trials, "level": 0.01, "method": "simulation"}
    verdict = bk.check_tail(mean, "uniform()", radius=2, **claim)
    assert verdict.detectable == verdict.surely_detectable
    assert f"any tail above {verdict.detectable:g} delta" in repr(verdict)

    def rejections(tail):
        checks = (
            bk.check_tail(mean, "uniform()", radius=1 - tail, rng=k, **claim) for k in range(30)
        )
        return sum(check.status == "rejected" for check in checks)

    assert rejections(verdict.detectable * delta) == 30
    assert rejections(verdict.detectable * delta / 8) < 30


def test_only_a_confirmed_verdict_has_nothing_to_report():
    def check(radius, **options):
        return bk.check_tail(mean, "bernoulli(p=0.5)", n=3, radius=radius, delta=0.01, **options)

    assert check(1).detectable is None
    assert "detectable" not in repr(check(1))
    assert check(0.9).detectable > 1
    assert check(0.9, symmetric=True).detectable == 1
    assert check(1, trials=1).detectable == math.inf


@pytest.mark.parametrize("true_tail", [1e-10, 1e-200])
def test_a_rare_event_method_rejects_the_tail_that_it_estimates_as_detectable(true_tail):
    claim = {"n": 20, "delta": 1e-9, "trials": 2 * 10**6, "detect": 10}
    verdict = assert_tail_bound(mean, "norm()", radius=normal_radius(true_tail, 20), **claim)
    assert 1 < verdict.detectable <= 10 < 10**4 < verdict.surely_detectable
    assert "estimated" in repr(verdict)
    radius = normal_radius(verdict.detectable * 1e-9, 20)
    with pytest.raises(AssertionError, match=r"^rejected"):
        assert_tail_bound(mean, "norm()", radius=radius, **claim)


def hidden(x):
    """A tail of 1e-6, at which no smaller error hints."""
    return 1.0 * (np.abs(mean(x) - 0.1) < 2.8e-7 * math.exp(0.1))


@pytest.mark.parametrize(
    ("error", "p", "radius"),
    [
        (hidden, "norm()", 0.5),
        (mean, OnlySamples(), 14),  # the tail is 1e-6, by one draw
        (lambda x, rng: mean(x) + rng.standard_t(3, len(x)), "norm()", 100),  # the same
    ],
)
def test_no_power_is_claimed_where_no_method_can_follow_the_error(error, p, radius):
    for options in ({}, {"detect": 100}):
        with pytest.raises(AssertionError, match=r"^undecided") as failure:
            assert_tail_bound(error, p, n=20, radius=radius, delta=1e-9, trials=10**5, **options)
        assert "estimated" not in str(failure.value)


def test_a_violation_that_one_run_alone_has_seen_takes_the_estimate_away():
    runs = RareEstimates("splitting", 9, Fraction(1, 10**9), 1e-6)
    for _ in range(50):
        runs.add(WeightedErrors(np.array([0.0, 5]), np.array([1, 2e-9]), 2))
    assert runs.detectable() < 10e-9
    runs.add(WeightedErrors(np.array([0.0, 10]), np.array([1, 1e-7]), 2))
    assert runs.detectable() > 1e-3


def test_a_promise_broken_a_thousandfold_passes_neither_by_default_nor_with_detect():
    def run(rng):
        return abs(rng.normal(size=4).mean())

    claim = {"delta": 1e-9, "trials": 20_000}
    for options in ({}, {"detect": 100}):
        with pytest.raises(AssertionError):
            assert_promise(run, radius=normal_radius(0.5e-6, 4), **claim, **options)


def test_a_program_whose_draws_are_not_recorded_has_only_the_power_of_plain_runs():
    def run(rng):
        return rng.normal() + rng.bit_generator.random_raw() / 2**64

    verdict = bk.check_promise(run, radius=20, delta=1e-4, trials=10_000, detect=10)
    assert verdict.lost
    assert verdict.detectable == verdict.surely_detectable > 10


def test_plain_trials_give_the_power_where_they_can():
    verdict = assert_tail_bound(mean, OnlySamples(), n=1, radius=1e4, delta=1e-6, detect=50)
    assert verdict.surely_detectable <= 50
    assert verdict.trials < 2 * 10**6  # and confirming would take 2e7


def test_a_search_can_be_asked_for_a_power():
    claim = {"laws": [OnlySamples()], "truth": 0, "n": 1, "delta": 1e-6, "trials": 10**6}
    assert assert_survives(mean, lambda law, n, delta: 1e4, detect=100, **claim).detectable <= 100
    for options in ({}, {"detect": 2}):
        with pytest.raises(AssertionError, match=r"^undecided"):
            assert_survives(mean, lambda law, n, delta: 1e4, **claim, **options)


def test_a_function_that_loops_over_its_trials_gets_the_budget_of_a_plain_function():
    def run(rng):
        return rng.random()

    def looping(x, rng):
        return np.array([run(rng) for _ in x])

    def batched(x, rng):
        return rng.random(len(x))

    claim = {"n": 1, "radius": 2, "delta": 1e-5, "allow_undecided": True}
    assert assert_tail_bound(looping, "uniform()", **claim).trials <= 300_000
    assert assert_tail_bound(batched, "uniform()", **claim).status == "confirmed"


@pytest.mark.parametrize(
    "options", [{"detect": 1}, {"detect": True}, {"detect": 10, "allow_undecided": True}]
)
def test_a_power_that_makes_no_sense_is_refused(options):
    with pytest.raises(bk.InputError, match="detect"):
        assert_tail_bound(mean, "norm()", n=1, radius=1, delta=0.1, **options)

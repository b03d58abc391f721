"""A verdict says what it could have detected, and an assertion can require that power."""

import math
from fractions import Fraction
from functools import partial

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
    assert "detectable" not in repr(check(0.9))  # beside a rejection it reads as a contradiction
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
    claim = {"n": 1, "radius": 1e4, "delta": 1e-6, "trials": 10**7}  # confirming would take 2e7
    verdict = assert_tail_bound(mean, OnlySamples(), **claim, detect=50)
    assert (verdict.status, verdict.surely_detectable <= 50) == ("survived", True)
    assert verdict.trials < 2 * 10**6


@pytest.mark.parametrize("delta", [0.05, 5e-3])
@pytest.mark.parametrize(("excess", "status"), [(2, "rejected"), (0.1, "confirmed")])
def test_detect_does_not_cut_short_a_check_that_plain_trials_settle(delta, excess, status):
    claim = {"radius": 1 - excess * delta, "delta": delta}
    for seed in range(20):
        check = partial(bk.check_tail, mean, "uniform()", n=1, trials=10**5, rng=seed, **claim)
        assert check(detect=100).status == status
    assert check(detect=100) == check()
    assert bk.check_promise(lambda rng: rng.random(), detect=100, **claim).status == status


def test_detect_does_not_cut_short_rare_event_runs_nor_pass_what_they_see_failing():
    def statuses(delta, trials):
        claim = {"n": 2, "radius": normal_radius(3 * delta, 2), "delta": delta, "trials": trials}
        return {bk.check_tail(mean, "norm()", **claim, detect=k).status for k in (None, 1000)}

    assert statuses(1e-4, 10**5) == statuses(1e-9, 3 * 10**5) == {"rejected"}
    assert statuses(1e-4, 30_000) == {"undecided"}


def test_a_tail_near_one_is_no_power_whatever_detect_is():
    claim = {"n": 1, "radius": 0.95, "delta": 0.05, "detect": 100}  # the tail is delta
    short, longer = (bk.check_tail(mean, "uniform()", **claim, trials=k) for k in (100, 3000))
    assert (short.status, longer.status) == ("undecided", "survived")
    assert 0.05 * longer.detectable < 0.15 < 0.05 * short.detectable <= 1


def test_a_tail_that_may_equal_delta_is_told_what_ends_it():
    with pytest.raises(AssertionError, match="no number settles a tail that equals delta"):
        assert_tail_bound(mean, "uniform()", n=1, radius=0.95, delta=0.05, trials=3000)


def test_an_interrupted_check_has_not_survived():
    def interrupt(done):
        if done > 0.5:
            raise KeyboardInterrupt

    claim = {"n": 1, "radius": 0.95, "delta": 0.05, "detect": 2, "trials": 10**5}
    with pytest.raises(bk.testing.Interrupted) as caught:
        bk.check_tail(mean, "uniform()", **claim, progress=interrupt)
    assert (caught.value.verdict.status, caught.value.verdict.detectable < 2) == ("undecided", True)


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

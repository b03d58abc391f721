import math

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.falsifier.tail import rare
from boundkit.falsifier.tail.experiment import Experiment
from boundkit.falsifier.tail.sampler import Sampler
from boundkit.falsifier.tail.splitting import Level, Splitting


def total(x):
    return x.sum(axis=1)


def largest(x):
    return x.max(axis=1)


def square_norm(x):
    return (x.sum(axis=1) ** 2).sum(axis=1)


class OnlySamples:
    def sample(self, size, rng):
        return rng.exponential(size=size)


def test_twice_the_claimed_tail_is_rejected_at_1e_9():
    radius = stats.gamma.isf(2e-9, 100)
    verdict = bk.check_tail(total, "expon()", n=100, radius=radius, delta=1e-9, trials=10**7)
    assert (verdict.status, verdict.method) == ("rejected", "splitting")
    assert float(verdict.probability) == pytest.approx(2e-9, rel=0.3)


def test_an_estimate_never_confirms_and_says_what_would():
    radius = stats.gamma.isf(1e-13, 5)
    verdict = bk.check_tail(total, "expon()", n=5, radius=radius, delta=1e-9, trials=10**6)
    assert verdict.status == "undecided"
    assert float(verdict.probability) == pytest.approx(1e-13, rel=0.6)
    assert 1e10 < verdict.needed < 3e10


CASES = {
    "heavy tail": (largest, "pareto(b=2.5)", 20, 1e4, -math.expm1(20 * math.log1p(-1e-10))),
    "rare atom": (largest, "mix(0.999999999999*norm(), 1e-12*atom(1e6))", 30, 1e3, 3e-11),
    "rare atom between common ones": (
        lambda x: total(x == 0),
        "mix(0.5*atom(-1), 1e-12*atom(0), 0.499999999999*atom(1))",
        10,
        0.5,
        1e-11,
    ),
    "lattice": (total, "bernoulli(p=0.3)", 40, 31, stats.binom.sf(31, 40, 0.3)),
    "one draw": (total, "laplace()", 1, 40, math.exp(-40) / 2),
    "left tail": (lambda x: -total(x), "uniform()", 3, -1e-4, 1e-12 / 6),
    "no quantiles": (total, OnlySamples(), 30, 70, stats.gamma.sf(70, 30)),
    "product": (square_norm, bk.Product(["norm()"] * 6), 2, 120, stats.chi2.sf(60, 6)),
    "mixture": (
        square_norm,
        bk.GaussianMixture([1, 1], np.zeros((2, 4)), [1, 4]),
        1,
        200,
        stats.chi2.sf(50, 4) / 2,
    ),
    "own randomness": (
        lambda x, rng: total(x) + rng.standard_normal(len(x)),
        "norm()",
        8,
        18,
        stats.norm.sf(6),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_tenfold_excess_is_rejected_with_a_fair_estimate(name):
    error, p, n, radius, truth = CASES[name]
    verdict = bk.check_tail(error, p, n=n, radius=radius, delta=truth / 10, trials=3 * 10**6)
    assert verdict.status == "rejected"
    assert truth / 2 < float(verdict.probability) < 2 * truth


def within_noise(estimates, truth):
    """False about once in 15,000 times for unbiased estimates."""
    return abs(np.mean(estimates) - truth) < 4 * np.std(estimates) / math.sqrt(len(estimates))


@pytest.mark.parametrize(
    ("p", "thresholds", "truth"),
    [
        ("expon()", [3, 4.5, 6], stats.gamma.sf(7, 3)),
        ("bernoulli(p=0.3)", [0, 1], 0.027),
    ],
)
def test_splitting_is_unbiased_even_with_five_particles(p, thresholds, truth):
    levels = tuple(Level(threshold, 0.3, 0.2) for threshold in thresholds)
    method, rng = (
        Splitting(Experiment(total, Sampler.of(p), 3), levels, 5),
        np.random.default_rng(1),
    )
    runs = [method.run(rng) for _ in range(600)]
    estimates = [run.tail(thresholds[-1] + 1) for run in runs]
    assert within_noise(estimates, truth)
    assert not within_noise(estimates, 1.6 * truth)
    assert all(run.weights.sum() == pytest.approx(1) for run in runs)


@pytest.mark.parametrize(
    ("error", "p", "radius", "truth"),
    [
        (total, "expon()", 25, stats.gamma.sf(25, 3)),
        (largest, "mix(0.989*norm(), 0.01*atom(1), 0.001*pareto(b=3))", 100, 3e-9),
        (
            lambda x: largest(x[..., 1]),
            bk.Product(["norm()", "logistic()"]),
            20,
            3 * stats.logistic.sf(20),
        ),
    ],
)
def test_importance_sampling_is_unbiased(error, p, radius, truth):
    method = rare.importance(Experiment(error, Sampler.of(p), 3), 1e-8, 2000)
    rng = np.random.default_rng(1)
    estimates = [method.run(rng).tail(radius) for _ in range(100)]
    assert within_noise(estimates, truth)
    assert not within_noise(estimates, 2 * truth)


def test_a_function_may_overwrite_its_samples():
    def in_place(x):
        sums = x.sum(axis=1)
        x[:] = 0
        return sums

    claim = {"n": 5, "radius": 25, "delta": 1e-8, "trials": 10**5, "method": "splitting"}
    assert bk.check_tail(in_place, "expon()", **claim) == bk.check_tail(total, "expon()", **claim)

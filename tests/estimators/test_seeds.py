import numpy as np
import pytest
from scipy import stats

import boundkit as bk
import estimators
from estimators import estimate_mean, locate
from estimators.seeds import shuffled

SPIKED = "mix(0.9*norm(), 0.1*atom(0))"
PAIR = bk.Product(["laplace()", "cauchy()"])
LINE, ROWS = bk.law("laplace()").sample(500, rng=0), PAIR.sample(2000, rng=0)
RANDOMISED = {
    "mean": lambda **k: estimate_mean(LINE, delta=0.05, sd=2, method="median_of_means", **k),
    "line": lambda **k: locate(LINE, model="laplace()", delta=0.05, method="smoothed", **k),
    "vectors": lambda **k: locate(ROWS, model=PAIR, delta=0.05, method="smoothed", **k),
}


@pytest.mark.parametrize("run", RANDOMISED.values(), ids=RANDOMISED)
def test_the_seed_is_fresh_and_repeats_the_run(run):
    first, second = run(), run()
    assert first.seed != second.seed
    assert np.all(first.estimate != second.estimate)
    assert np.all(run(rng=first.seed).estimate == first.estimate)
    assert f"includes the draw of the seed ({first.seed})" in repr(first)
    assert run(rng=np.random.default_rng(0)).seed is None


def test_a_method_without_randomness_reports_no_seed():
    found = locate(LINE, model="laplace()", delta=0.05, method="order", rng=3)
    assert (found.seed, found.notes) == (None, ())


def test_coordinates_report_a_seed_if_one_of_them_splits():
    model = bk.Product([SPIKED.replace("atom(0)", "norm(3, 0.01)")] * 2)
    found = locate(model.sample(10**4, rng=0), model=model, delta=0.05, method="coordinates", rng=4)
    assert (found.tuning["methods"], found.seed) == (("smoothed",) * 2, 4)


@pytest.mark.parametrize(("shape", "axis"), [((3, 40), -1), ((3, 40, 2), -2)])
def test_a_shuffle_does_not_look_at_the_values(shape, axis):
    places = np.arange(float(np.prod(shape))).reshape(shape)
    x = np.random.default_rng(0).normal(size=shape)
    order, found = (shuffled(y, np.random.default_rng(1), axis) for y in (places, x))
    assert (found == x.ravel()[order.astype(int)]).all()
    assert (np.sort(order, axis=axis) == places).all()
    assert (order != places).any()


def test_median_of_means_keeps_its_level_on_31_coins_with_a_fixed_seed():
    """Of the 29 groups two are pairs, so the exact tail is a sum over three counts."""
    p, options = 0.237, {"delta": 0.002, "sd": 0.42525, "method": "median_of_means", "rng": 0}
    order = shuffled(np.arange(31.0), np.random.default_rng(0)).astype(int)
    tail = 0
    for one, other, singles in np.ndindex(3, 3, 28):
        x = np.empty(31)
        x[order] = [one > 0, other > 0, *(np.arange(27) < singles), one > 1, other > 1]
        bar = estimate_mean(x, **options)
        assert bar.estimate == np.median([one / 2, other / 2, *(np.arange(27) < singles)])
        if abs(bar.estimate - p) > bar.radius:
            tail += stats.binom.pmf([one, other, singles], [2, 2, 27], p).prod()
    assert 0 < tail <= 0.002


def test_a_fixed_seed_keeps_the_level_of_the_smoothed_estimator():
    runs = [
        locate(x, model=SPIKED, delta=0.05, method="smoothed", rng=0)
        for x in bk.law(SPIKED).sample((1000, 2050), rng=1)
    ]
    # A rate of 10.8%, which sorting before the shuffle gives, passes with probability below 1e-9.
    assert sum(abs(run.estimate) > run.radius for run in runs) <= 0.05 * len(runs)


WEEK = np.array([0, 0, 0, 0, 0, 7, 7])


@pytest.mark.parametrize(
    ("pattern", "weeks", "noise"),
    [(WEEK, 30, 0), (7 - WEEK, 30, 0), (WEEK, 60, 1), (WEEK, 10**5, 60)],
)
def test_a_period_in_step_with_the_groups_is_refused_or_shuffled_away(pattern, weeks, noise):
    x = np.tile(pattern, weeks) + np.random.default_rng(0).normal(0, noise, 7 * weeks)
    with pytest.raises(bk.UnmetHypothesisError, match="shuffle"):
        estimators.median_of_means(x, delta=0.01)
    for estimator in (estimators.geometric_median_of_means, estimators.filtered_mean):
        with pytest.raises(bk.UnmetHypothesisError, match="shuffle"):
            estimator(np.column_stack([np.ones(len(x)), x]), groups=21)
    bar = estimate_mean(x, delta=0.01, sd=noise + 4, method="median_of_means", rng=0)
    assert abs(bar.estimate - pattern.mean()) < bar.radius


@pytest.mark.parametrize("law", ["bernoulli(0.5)", "cauchy()", "poisson(0.1)"])
def test_the_test_for_a_period_keeps_its_level(monkeypatch, law):
    monkeypatch.setattr("estimators.mean.pattern.FALSE_ALARM", 0.05)
    refused = 0
    for x in bk.law(law).sample((1000, 200), rng=0):
        estimators.median_of_means(np.sort(x), groups=5)
        try:
            estimators.median_of_means(x, groups=5)
        except bk.UnmetHypothesisError:
            refused += 1
    assert refused <= 50


@pytest.mark.parametrize(("n", "delta"), [(9, 0.05), (31, 0.002), (64, 0.01), (200, 1e-6)])
def test_sorted_coins_keep_the_level_of_median_of_means(n, delta):
    p, heads = np.linspace(0.001, 0.999, 999)[:, None], np.arange(n + 1)
    radius = estimate_mean(np.zeros(n), delta=delta, sd=1, method="median_of_means").radius
    found = estimators.median_of_means(np.arange(n) >= n - heads[:, None], delta=delta)
    misses = np.abs(found - p) > float(radius) * np.sqrt(p * (1 - p))
    assert (stats.binom.pmf(heads, n, p) * misses).sum(axis=1).max() <= delta


def test_a_custom_laws_simulations_have_a_fresh_seed_that_is_reported():
    def located(rng=None):
        model = bk.CustomLaw(
            lambda size, rng: rng.normal(size=(size, 2)), lambda x, R: -x, dim=2, rng=rng
        )
        x = np.random.default_rng(0).normal(size=(500, 2))
        return model.seed, locate(x, model=model, delta=0.05, method="order")

    (seed, first), (_, second) = located(), located()
    assert first.radius != second.radius
    assert f"({seed})" in first.notes[0]
    assert located(seed)[1].radius == first.radius

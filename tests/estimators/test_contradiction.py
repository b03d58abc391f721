import math

import numpy as np
import pytest
from flint import arb
from scipy import stats

import boundkit as bk
from estimators import estimate_mean, locate, location_radius
from estimators.band import band
from estimators.mean.spread import least_sd

LAWS = [
    "norm()",
    "cauchy()",
    "expon(1000)",
    "pareto(0.5)",
    "gamma(0.05)",
    "poisson(3)",
    "mix(0.5*norm(), 0.5*atom(1))",
]
NORMAL = np.random.default_rng(0).normal(size=10**4)
CORRELATED = bk.GaussianMixture([1], [[0, 0]], [[[1, 0.95], [0.95, 1]]])
INDEPENDENT = bk.Product(["norm()"] * 2)
CUSTOM = bk.CustomLaw(lambda size, rng: rng.normal(size=(size, 2)), lambda x, R: -x, dim=2, rng=0)


def draw(law, size):
    return bk.law(law).sample(size, rng=1)


@pytest.mark.parametrize("n", [1, 2, 7, 200])
def test_the_band_spends_its_level_by_exact_binomial_sums(n):
    def tail(rank, a):
        return sum(math.comb(n, k) * a**k * (1 - a) ** (n - k) for k in range(rank, n + 1))

    ranks, levels = band(n, 1e-6)
    spent = 2 * sum(tail(int(r), arb(a)) for r, a in zip(ranks, levels, strict=True))
    assert 0.98e-6 < spent <= 1e-6
    assert (ranks + ranks[::-1] == n + 1).all()


@pytest.mark.parametrize(
    ("x", "model"),
    [
        (100 * NORMAL[:200], "norm()"),
        (100 * NORMAL[:3], "norm()"),
        ((100 * NORMAL[:200]).round(), "norm()"),
        (1.2 * NORMAL, "norm()"),
        (NORMAL[:200] / 100, "norm()"),
        (np.maximum(NORMAL, 0), "norm()"),
        (np.zeros(200), "norm()"),
        (draw("cauchy()", 200), "norm()"),
        (100 * draw("cauchy()", 200), "cauchy()"),
        (np.append(draw("expon()", 1000), -3), "expon()"),
        (draw("bernoulli(0.1)", 1000), "bernoulli(0.5)"),
        (NORMAL, "mix(0.9*norm(), 0.1*atom(0))"),
        (NORMAL.reshape(-1, 2) * [1, 3], INDEPENDENT),
        (NORMAL.reshape(-1, 2) * [1, 3], CUSTOM),
        (NORMAL.reshape(-1, 2), CORRELATED),
        (CORRELATED.sample(1000, rng=0), INDEPENDENT),
        (NORMAL.reshape(2, -1) * [[1], [3]], "norm()"),
    ],
)
def test_data_that_contradict_the_model_get_no_radius(x, model):
    with pytest.raises(bk.UnmetHypothesisError, match=r"contradict the model .*; check"):
        locate(x, model=model, delta=1e-6 if np.ndim(x) == 1 else 0.05, method="order")


def test_a_metric_does_not_skip_the_test_and_the_column_is_named():
    with pytest.raises(bk.UnmetHypothesisError, match="in column 2"):
        locate(NORMAL.reshape(-1, 2) * [1, 3], model=INDEPENDENT, delta=0.05, metric=[1, 2])


@pytest.mark.parametrize("model", [*map(bk.law, LAWS), CORRELATED, CUSTOM], ids=str)
def test_a_true_model_is_refused_no_more_often_than_the_level(monkeypatch, model):
    monkeypatch.setattr("estimators.location.fit.FALSE_ALARM", 0.1)
    refused = 0
    for x in model.sample((150, 100), rng=2) - 1000.1:
        try:
            locate(x, model=model, delta=0.1, method="order")
        except bk.UnmetHypothesisError:
            refused += 1
    assert refused <= 15


RECORDINGS = {
    "whole": np.round,
    "tenths": lambda x: x.round(1),
    "quarters": lambda x: (4 * x).round() / 4,
    "six places": lambda x: x.round(6),
    "three digits": lambda x: np.array([float(f"{y:.3g}") for y in x]),
    "float32": np.float32,
}


@pytest.mark.parametrize("record", RECORDINGS.values(), ids=RECORDINGS)
@pytest.mark.parametrize("law", ["norm()", "laplace()", "cauchy()", "expon()", "uniform(0, 3)"])
def test_rounded_data_are_accepted_and_the_radius_covers_the_rounding(law, record):
    found = locate(record(draw(law, 50_000) + 7.337), model=law, delta=1e-6, rng=0)
    assert abs(found.estimate - 7.337) < found.radius < 1.1


def test_only_ties_that_the_model_does_not_explain_widen_the_radius():
    for law in ("poisson(3)", "mix(0.5*norm(), 0.5*atom(1))"):
        found = locate(draw(law, 300), model=law, delta=0.05, method="mean")
        assert found.radius == location_radius(law, n=300, delta=0.05, method="mean")
    found = locate(NORMAL.round(1), model="norm()", delta=0.05)
    assert float(found.radius) == pytest.approx(stats.norm.isf(0.025) / 100 + 0.1, rel=1e-4)
    assert "steps of 0.1" in found.notes[0]


def test_data_too_coarse_for_smoothing_get_an_order_statistic():
    law = "mix(0.9*cauchy(), 0.1*norm(3, 0.01))"
    x = (draw(law, 10**4) + 0.337).round(1)
    found = locate(x, model=law, delta=0.05)
    assert found.method == "order"
    assert abs(found.estimate - 0.337) < found.radius
    with pytest.raises(bk.UnmetHypothesisError, match="too coarse"):
        locate(x, model=law, delta=0.05, method="smoothed")


def test_data_rounded_to_one_value_get_no_radius():
    with pytest.raises(bk.UnmetHypothesisError, match="more digits"):
        locate([5, 5, 5], model="norm(0, 0.01)", delta=0.05)


def test_rounded_vectors_fit_a_singular_model():
    model = bk.GaussianMixture([1], [[0, 0]], [[[1, 3], [3, 9]]])
    for places in (0, 3):
        found = locate(model.sample(50, rng=0).round(places), model=model, delta=0.01)
        assert np.linalg.norm(found.estimate) < found.radius


def test_the_radius_covers_the_spacing_of_float32():
    x = np.float32(draw("bernoulli(0.5)", 500) + 0.3)
    found = locate(x, model="bernoulli(0.5)", delta=0.05)
    assert abs(found.estimate - 0.3) < found.radius < 1e-5
    bar = estimate_mean(np.float32(NORMAL / 10 + 1e8 + 3), delta=0.05, sd=0.1)
    assert abs(bar.estimate - (1e8 + 3)) < bar.radius


@pytest.mark.parametrize(
    ("x", "sd"),
    [
        (draw("pareto(1.3)", 2167), 0.1),  # like fire losses: at least 1, with a mean near 3.4
        (100 * NORMAL[:200], 1),
        (NORMAL, 0.8),
        (draw("bernoulli(0.5)", 1000), 0.25),
        (np.append(NORMAL, 1e7), 1),
        ([0, 1e4], 1),
        (1e300 * NORMAL, 1e299),
    ],
)
def test_data_that_contradict_sd_get_no_radius(x, sd):
    with pytest.raises(bk.UnmetHypothesisError, match=r"contradict sd = .*leave sd out"):
        estimate_mean(x, delta=0.05, sd=sd)


@pytest.mark.parametrize("n", [2, 30, 3000])
@pytest.mark.parametrize("law", ["bernoulli(0.5)", "bernoulli(0.001)", "uniform()", "pareto(2.1)"])
def test_the_limit_for_sd_exceeds_the_truth_no_more_often_than_the_level(law, n):
    limits = [least_sd(x, x.std(ddof=1), 0.1) for x in np.sort(draw(law, (300, n)))]
    assert (np.array(limits) > float(bk.law(law).std())).sum() <= 30


def test_the_limit_for_sd_is_nearly_sharp_for_a_symmetric_law():
    x = np.sort(draw("uniform()", 10**6))
    assert 0.95 < least_sd(x, x.std(), 1e-6) * 12**0.5 < 1


def test_a_sample_sd_that_chance_explains_gets_a_radius_and_a_note():
    bar = estimate_mean(np.append(np.zeros(99), 100), delta=0.05, sd=1)
    assert bar.radius is not None
    assert "exceeds 1" in bar.notes[0]


@pytest.mark.parametrize(
    "recorded",
    [
        lambda x: np.floor(10 * x) / 10,
        lambda x: np.append(x[:500].round(1), x[500:].round(4)),
    ],
    ids=["cut off", "half rounded coarsely"],
)
@pytest.mark.parametrize("location", [9.23, 9.27, 9.299])
def test_the_radius_covers_other_ways_of_recording(recorded, location):
    x = recorded(bk.law("expon()").sample(1000, rng=1) + location)
    found = locate(x, model="expon()", delta=0.01)
    assert abs(found.estimate - location) <= found.radius < 0.11

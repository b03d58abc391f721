"""Rare-event methods reach any law with quantiles, and trust those only as far as they check."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import special, stats

import boundkit as bk
from benchmarks.bench_power import true_radius
from boundkit.falsifier.tail.quantiles import QuantileMap
from boundkit.laws.base import Continuous
from boundkit.laws.families.skewed import Exponential


def mean(x):
    return x.mean(axis=1)


def test_the_surveys_convolution_agrees_with_a_closed_form():
    centre, radius = true_radius(stats.expon(), 100, 1e-8)
    assert stats.gamma.sf(100 * (centre + radius), 100) == pytest.approx(1e-8, rel=1e-3)


@pytest.mark.parametrize("n", [1, 100])
@pytest.mark.parametrize("law", [stats.fisk(4), stats.gumbel_l(), stats.ksone(10)])
def test_a_tenfold_excess_of_the_mean_is_rejected(law, n):
    centre, radius = true_radius(law, n, 1e-8, cells=2**17)
    claim = {"n": n, "radius": radius, "delta": 1e-9, "trials": 3 * 10**6}
    verdict = bk.check_tail(lambda x: abs(mean(x) - centre), law, **claim)
    assert verdict.status == "rejected"
    assert 0.5e-8 < float(verdict.probability) < 2e-8


ONE_DRAW = {
    "a new-style law": (lambda: stats.Logistic(), 20, stats.logistic.sf(20)),
    "a transformed one": (lambda: stats.exp(stats.Normal()), 400, stats.norm.sf(math.log(400))),
    "a density": (lambda: bk.from_density(lambda x: 3 * x**-4.0, support=(1, math.inf)), 1e3, 1e-9),
    "a heavy tail on the integers": (lambda: "zipf(3)", 10**6, special.zeta(3, 10**6) / 1.2020569),
    "no formula for quantiles": (lambda: "sawtooth(0.1, 4)", 6, stats.norm.sf(6)),
}


@pytest.mark.parametrize("name", ONE_DRAW)
def test_one_huge_draw_is_found_and_a_tight_claim_is_kept(name):
    make, radius, truth = ONE_DRAW[name]
    claim = {"p": make(), "n": 1, "radius": radius, "trials": 10**5}
    assert bk.check_tail(mean, delta=truth / 3, **claim).status == "rejected"
    tight = bk.check_tail(mean, delta=truth, level=0.01, **claim)
    assert tight.status == "undecided"
    assert float(tight.probability) == pytest.approx(truth, rel=0.1)


def test_a_few_large_values_of_some_data_are_found():
    data = np.append(np.linspace(0, 1, 9999), 1000)
    truth = stats.binom.sf(2, 50, 1e-4)
    verdict = bk.check_tail(mean, data, n=50, radius=55, delta=truth / 10, trials=10**6)
    assert verdict.status == "rejected"


def test_each_draw_has_its_turn_at_being_huge():
    def masked(x):
        return np.maximum(mean(x), 100.0 * (x[:, 7] > stats.norm.isf(1e-6)))

    verdict = bk.check_tail(masked, "norm()", n=400, radius=10, delta=1e-9, trials=10**6)
    assert verdict.status == "rejected"


@dataclass(frozen=True)
class WrongQuantiles(Exponential):
    """Past a tail of 1e-12, they are twice too large."""

    def float_upper_quantile(self, level):
        return -np.log(level) * np.where(level < 1e-12, 2, 1)


def late_end():
    """A power tail that ends at 1e110, far past the table from which it is extrapolated."""
    return bk.from_density(lambda x: 0.2 * x**-1.2 * (x < 1e110), support=(1, math.inf))


@pytest.mark.parametrize(
    ("make", "radius", "truth"),
    [
        (lambda: Continuous(WrongQuantiles()), 50, math.exp(-50)),
        (late_end, 1e120, 1e-40),
    ],
)
def test_wrong_quantiles_cause_no_false_rejection(make, radius, truth, monkeypatch):
    claim = {"n": 1, "radius": radius, "delta": 2 * truth, "trials": 30_000}
    verdict = bk.check_tail(mean, p := make(), **claim)
    assert verdict.status == "undecided"
    assert verdict.detectable > 1000
    monkeypatch.setattr(QuantileMap, "_reach", lambda self, side: 37 * side)
    monkeypatch.setattr(QuantileMap, "doubt", 0)
    assert bk.check_tail(mean, p, **claim).status == "rejected"


@pytest.mark.parametrize("law", [stats.t(3), stats.triang(0.3), stats.beta(2, 0.6)])
def test_interpolated_quantiles_agree_with_scipys_distribution_function(law):
    z = np.linspace(-8, 4, 10_001)
    x = QuantileMap.checked(bk.law(law))(z)
    assert stats.norm.ppf(law.cdf(x)) == pytest.approx(z, abs=1e-8)

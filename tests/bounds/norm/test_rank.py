"""Directions in which nothing varies cost nothing, and those in which little does cost little."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import boundkit as bk

RNG = np.random.default_rng(3)
ROOT, SCALE, WEIGHTS = RNG.normal(size=(3, 3, 3))
USED = [1, 4, 5]


def vector(form, sigma, c):
    if form == "bounded":
        return bk.Subgamma.from_bounded(covariance=sigma, bound=12)
    return (bk.Subgamma.from_glp23 if form == "glp23" else bk.Subgamma)(sigma=sigma, c=c)


def padded(x, filler=0.0):
    if np.ndim(x) == 0:
        return x
    whole = np.full(40, filler) if x.ndim == 1 else filler * np.eye(40)
    whole[np.ix_(*[USED] * x.ndim)] = x
    return whole


@pytest.mark.parametrize(
    ("form", "c"),
    [*itertools.product(["glp23", "bernstein"], [3, np.array([1.0, 4, 2]), SCALE]), ("bounded", 0)],
)
@pytest.mark.parametrize("sigma", [np.array([2, 1, 0.3]), ROOT @ ROOT.T], ids=["list", "dense"])
@pytest.mark.parametrize("metric", [None, np.array([1, 2, 0.5]), WEIGHTS @ WEIGHTS.T])
def test_padding_with_zeros_changes_no_radius(form, sigma, c, metric):
    asked = {"n": 10, "delta": 1e-6}
    plain = vector(form, sigma, c).compare(**asked, metric=metric).bounds
    heavy = None if metric is None else padded(metric, 3.0)
    wide = vector(form, padded(sigma), padded(c)).compare(**asked, metric=heavy).bounds
    assert {k: x.upper for k, x in wide.items()} == {k: x.upper for k, x in plain.items()}


def test_a_spike_attains_the_radius_once_the_mass_is_subtracted():
    radius = float(bk.Subgamma.from_glp23(sigma=1, c=10, dim=1).radius(delta=1e-6))
    v = np.linspace(1e-3, 0.1, 200)

    def room(spike):  # mass δ/2 at each of ±spike, and the rest at 0
        return (v * v / 2 - np.log1p(1e-6 * (np.cosh(spike * v) - 1))).min()

    assert radius == pytest.approx(92.13, abs=0.01)
    assert room(radius * (1 + 1e-6)) < 0 < room(radius * (1 - 1e-6))


@pytest.mark.parametrize("build", [bk.Subgamma, bk.Subgamma.from_glp23])
def test_tiny_eigenvalues_cost_their_sum_over_delta(build):
    asked = {"n": 10, "delta": 1e-6}
    line = float(build(sigma=1, c=3, dim=1).radius(**asked))
    x = build(sigma=[1] + [1e-8] * 1000, c=3)
    radius = x.radius(**asked)
    assert float(radius) == pytest.approx(math.sqrt(line**2 + 1e-5 / 1e-5))
    assert float(x.tail(n=10, radius=radius)) == pytest.approx(1e-6)
    assert x.sample_size(radius=radius, delta=1e-6) == 10
    assert "split spectrum" in x.latex(**asked)
    # Rounding hides the rank of a dense matrix, but leaves the other eigenvalues tiny.
    assert build(sigma=np.full((50, 50), 0.02), c=3).radius(**asked) < 1.001 * line


@pytest.mark.parametrize("delta", [0.1, 1e-3, 1e-8])
def test_a_split_spectrum_covers_a_gaussian(delta):
    small = delta / 100
    x = bk.Subgamma(sigma=[1] + [small] * 30, c=0)
    radius = float(x.radius(delta=delta, method="sphere_mixing"))
    assert bk.chi_square_tail([1, small], df=[1, 30], x=radius**2) <= delta
    assert 2 * stats.norm.sf(0.65 * radius) > delta

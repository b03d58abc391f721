import math

import numpy as np
import pytest
import scipy.stats
from mpmath import mpf

import boundkit as bk
from benchmarks.bench_location import histogram_fisher
from boundkit.laws.smoothing import parts
from boundkit.laws.smoothing.fisher import fisher_curve
from boundkit.laws.smoothing.smoothed import Smoothed, smooth

SAWTOOTH = "sawtooth(width=0.1, slope=4)"
# From closed forms of f_r, integrated in 400-bit arithmetic.
REFERENCE = [
    ("norm()", "0.01", "0.9999000099990001"),
    ("norm()", "0.1", "0.9900990099009901"),
    ("norm()", "1", "0.5000000000000000"),
    ("laplace()", "0.01", "0.9887939880160231"),
    ("laplace()", "0.1", "0.8945783197408031"),
    ("laplace()", "1", "0.3684744227254250"),
    ("uniform()", "0.01", "180.6394571137251"),
    ("uniform()", "0.1", "18.06394571129415"),
    ("uniform()", "1", "0.9230848164571010"),
    ("cauchy()", "0.01", "0.4999125262389669"),
    ("cauchy()", "0.1", "0.4915020174073272"),
    ("cauchy()", "1", "0.2292720400845014"),
    ("expon()", "0.01", "89.91636455963369"),
    ("expon()", "0.1", "8.637525545427337"),
    ("expon()", "1", "0.5882157523403847"),
    ("mix(0.5*norm(-1, 1), 0.5*norm(1, 3))", "0.01", "0.3481091299960345"),
    ("mix(0.5*norm(-1, 1), 0.5*norm(1, 3))", "0.1", "0.3451973738528388"),
    ("mix(0.5*norm(-1, 1), 0.5*norm(1, 3))", "1", "0.2023719717826785"),
    ("sawtooth(width=0.1, slope=4)", "0.01", "53.59284989290967"),
    ("sawtooth(width=0.1, slope=4)", "0.1", "0.9920695123065976"),
    ("sawtooth(width=0.1, slope=4)", "1", "0.5000025069406295"),
]


@pytest.mark.parametrize(("law", "r", "expected"), REFERENCE)
def test_fisher_information_has_ten_digits_and_an_honest_error(law, r, expected):
    for found in (bk.fisher_information(law, r=r), smooth(law, r).fisher):
        assert found.correct_digits >= 10
        assert found.lower * (1 - 1e-15) <= mpf(expected) <= found.upper * (1 + 1e-15)


def test_only_closed_forms_are_certified():
    assert bk.fisher_information("norm(3, 2)", r=1, digits=40).certified
    assert bk.fisher_information("atom(3)", r="1e-200").text() == "1e400"
    assert not bk.fisher_information("laplace()", r=1).certified


@pytest.mark.parametrize(
    "frozen",
    [
        scipy.stats.gamma(0.3),
        scipy.stats.lognorm(1.5),
        scipy.stats.t(2.5),
        scipy.stats.pareto(1.5),
        scipy.stats.weibull_min(0.4),
        scipy.stats.arcsine(),
        scipy.stats.triang(0.3),
        scipy.stats.gumbel_r(),
        scipy.stats.levy(),
    ],
    ids=lambda frozen: frozen.dist.name,
)
def test_a_smoothed_histogram_agrees(frozen):
    r = round(float(frozen.ppf(0.75) - frozen.ppf(0.25)) / 2, 2)
    found = float(bk.fisher_information(frozen, r=r))
    assert found == pytest.approx(histogram_fisher(frozen, r), rel=5e-5)


@pytest.mark.parametrize(("loc", "scale"), [("1e15", 1.0), ("0", 1e-90), ("-3e120", 1e110)])
def test_place_and_units_cost_no_digits(loc, scale):
    found = bk.fisher_information(f"expon(loc={loc}, scale={scale})", r=scale / 10)
    assert float(found) * scale**2 == pytest.approx(8.637525545427337, rel=1e-11)


def test_separated_components_add_their_information():
    found = bk.fisher_information("mix(0.5*uniform(), 0.25*laplace(1e9), 0.25*atom(-1e7))", r=0.01)
    expected = 180.6394571137251 / 2 + 0.9887939880160231 / 4 + 1e4 / 4
    assert float(found) == pytest.approx(expected, rel=1e-11)


def test_many_overlapping_parts_can_make_up_one_law():
    thirds = "mix(0.2*uniform(0, 0.2), 0.3*uniform(0.2, 0.3), 0.5*uniform(0.5, 0.5))"
    assert float(bk.fisher_information(thirds, r=0.01)) == pytest.approx(180.6394571137251, 1e-11)


def test_each_edge_of_a_uniform_law_adds_the_same_at_any_small_r():
    found = bk.fisher_information("uniform()", r=1e-11)
    assert float(found) == pytest.approx(180.6394571137251e9, rel=1e-10)


@pytest.mark.parametrize(
    ("law", "r"),
    [(np.random.default_rng(0).standard_t(3, 5000), 0.5), ("sawtooth(1/150, 60)", 0.02)],
    ids=["atoms", "panels"],
)
def test_merging_crowded_masses_changes_nothing(law, r, monkeypatch):
    merged, x = smooth(law, r), np.linspace(-40, 40, 161)
    expected = float(merged.fisher), merged.score(x)
    monkeypatch.setattr(parts, "_CROWDED", math.inf)
    direct = Smoothed(merged.law, merged.r)
    assert float(direct.fisher) == pytest.approx(expected[0], rel=1e-11)
    assert direct.score(x) == pytest.approx(expected[1], rel=1e-9, abs=1e-10)


@pytest.mark.parametrize(
    ("law", "expected"),
    [("laplace()", 1), ("t(3)", 2 / 3), ("gamma(3)", 1), (SAWTOOTH, 100.1277490715302)],
)
def test_without_smoothing_it_is_the_classical_information(law, expected):
    found = bk.fisher_information(law, r=0)
    assert found.lower <= expected <= found.upper
    assert found.correct_digits >= 6


def test_infinite_information_is_never_given_as_a_number():
    for law in ("uniform()", "bernoulli(0.5)", "atom(1)"):
        assert float(bk.fisher_information(law, r=0)) == math.inf
    for law in ("gamma(2)", "gamma(0.5)"):
        with pytest.raises(bk.AccuracyError, match="may be infinite"):
            bk.fisher_information(law, r=0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs r"),
        ({"R": 1}, "needs r"),
        ({"r": -1}, "at least 0"),
        ({"r": 1e-20}, "at least 1e-13 times the width"),
        ({"r": 1e120}, "at most 1e\\+100"),
        ({"r": "1e-999"}, "change the units"),
    ],
)
def test_a_bad_radius_is_refused(options, cause):
    with pytest.raises(bk.InputError, match=cause):
        bk.fisher_information("laplace()", **options)


def test_the_curve_falls_and_stays_below_its_ceiling():
    r, least, _ = fisher_curve(bk.law("expon()"), r=0.1, progress=lambda _: None).T
    assert r[0] < 0.1 < r[-1]
    assert (np.diff(least) < 0).all()
    assert (least <= r**-2.0).all()


def test_a_jump_in_a_light_component_is_not_missed_at_r_0():
    with pytest.raises(bk.InputError, match="may be infinite"):
        bk.fisher_information("mix(0.999999999999*norm(), 1e-12*uniform())", r=0)

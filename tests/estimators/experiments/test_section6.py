import pytest

from estimators.experiments import section6


def test_smoothing_attains_its_limit_at_every_n_and_the_rivals_do_not():
    result = section6.run(runs=60, sizes=[10, 100, 2000])
    # A median of 60 runs has a standard error of 0.16, round 5.9 to 6.1.
    assert result.medians["smoothed"] == pytest.approx([6] * 3, abs=0.6)
    assert min(*result.medians["sample mean"], *result.medians["Newton"]) > 8
    assert list(result.limits.values()) == pytest.approx([6.003214956, 71.41774981, 0.628989971])


def test_newton_wins_once_the_narrow_component_is_sampled():
    medians = section6.run(runs=3, sizes=[200_000]).medians
    assert medians["Newton"] < 2 < medians["smoothed"]

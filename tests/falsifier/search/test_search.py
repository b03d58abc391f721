import math
import sys
import time
import types

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from scipy import special

import boundkit as bk
import estimators
from boundkit.bounds.mean.error_function import error_terms
from boundkit.strategies.drawing import simplest


def sample_mean(x, delta):
    return x.mean(axis=1)


def subgaussian(law, n, delta):
    return law.std() * math.sqrt(2 * math.log(2 / delta) / n)


def chebyshev(law, n, delta):
    return float(law.std()) / math.sqrt(n * delta)


def without_bias(law, n, delta):
    bk.prop14_radius(law, n=n, delta=delta)  # for its hypotheses
    return 3 * float(error_terms(law, n=n, delta=delta).spread)


def without_c(vector, n, delta):
    trace, norm = sum(vector.sigma) / n, max(vector.sigma) / n
    return math.sqrt(trace) + 4 * math.sqrt(norm * math.log(2 / delta))


def rerun(example, estimator):
    """The verdict that a counterexample's printed lines give."""
    *setup, first, second = (x for x in example.code.splitlines() if not x.startswith("from "))
    scope = {estimator.__name__: estimator}
    exec("\n".join(setup), scope)
    return eval(first + second, scope)


@pytest.mark.parametrize(
    ("estimator", "radius", "laws", "most_n"),
    [
        (sample_mean, subgaussian, bk.strategies.finite_variance(), 1),
        (estimators.median_of_means, without_bias, bk.strategies.finite_variance(), 400),
        (sample_mean, without_c, bk.strategies.subgamma_vectors(), 1),
    ],
)
def test_false_claims_are_found_shrunk_and_reproduced(estimator, radius, laws, most_n):
    verdict = bk.falsify(estimator, radius, laws=laws, examples=100)
    assert verdict.status == "rejected"
    found = verdict.counterexample
    assert found.n <= most_n
    assert found.verdict.level < verdict.level
    again = rerun(found, estimator)
    assert (again.status, again.probability) == ("rejected", found.verdict.probability)


def test_the_known_witness_breaks_theorem_5_1_without_c():
    p = "mix(0.001*atom(-13), 0.998*atom(0), 0.001*atom(13))"
    radius = 1 + 4 * math.sqrt(math.log(2e3))
    verdict = bk.check_tail(
        lambda x: abs(x[:, 0]), p, n=1, radius=radius, delta=1e-3, symmetric=True, trials=1
    )
    assert (verdict.status, verdict.estimate) == ("rejected", "0.002")


def test_a_search_has_power_at_a_fixed_tiny_delta():
    found = bk.falsify(sample_mean, subgaussian, n=50, delta=1e-9, examples=20).counterexample
    assert (found.n, found.delta) == (50, 1e-9)


def test_a_bound_that_is_attained_survives_with_a_close_call():
    verdict = bk.falsify(
        sample_mean, chebyshev, laws=bk.strategies.discrete(), symmetric=True, examples=50
    )
    assert (verdict.status, verdict.counterexample) == ("survived", None)
    assert 0.7 < verdict.closest.ratio <= 1
    assert verdict.closest.verdict.status == "confirmed"
    assert verdict.coverage.cases > verdict.coverage.optimised > 0


def test_three_percent_off_that_bound_is_found():
    claim = bk.testing.Claim(sample_mean, chebyshev, laws=bk.strategies.discrete(), symmetric=True)
    assert bk.falsify(claim.scaled(0.97), examples=300).status == "rejected"


def test_the_optimiser_finds_a_failure_that_drawing_misses():
    def radius(law, n, delta):  # too small only within 0.04 of one point of the unit square
        miss = math.hypot(float(law.mean()) - 0.613, float(law.std()) - 1.287)
        return float(law.std()) * (0.96 + miss)

    def two_atoms(at, wide):
        return f"mix(0.5*atom({at - wide}), 0.5*atom({at + wide}))"

    laws = bk.strategies.family(two_atoms, at=(0.0, 1.0), wide=(1.0, 2.0))
    options = {"n": 1, "delta": 0.5, "symmetric": True, "examples": 50}
    assert bk.falsify(sample_mean, radius, laws=laws, **options).status == "rejected"
    opaque = laws.map(str)  # which hides the parameters
    assert bk.falsify(sample_mean, radius, laws=opaque, **options).status == "survived"


def test_rounding_alone_is_no_counterexample():
    laws = ["atom(0.1)", "atom(1e9)", "atom(-1/3)"]
    options = {"laws": laws, "n": 999, "delta": 0.1, "examples": 3}
    verdict = bk.falsify(sample_mean, lambda law, n, delta: 0, **options)
    assert (verdict.status, verdict.coverage.cases) == ("survived", 3)


def test_every_listed_case_is_tried():
    laws = [f"mix(0.5*atom({k}), 0.5*atom({k + 2}))" for k in range(40)]
    options = {"laws": laws, "sizes": [(1, 0.1), (1, 0.2)], "symmetric": True, "examples": 5}
    assert bk.falsify(sample_mean, lambda law, n, delta: 1, **options).coverage.cases == 80

    def wrong_once(law, n, delta):
        return 0.5 if (float(law.mean()), delta) == (40, 0.2) else 1

    assert bk.falsify(sample_mean, wrong_once, **options).status == "rejected"


def test_a_list_that_the_clock_cuts_short_does_not_survive(monkeypatch):
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def slow(law, n, delta):
        clock[0] += 10
        return 1

    laws = [f"atom({k})" for k in range(20)]
    verdict = bk.falsify(sample_mean, slow, laws=laws, n=1, delta=0.1, timeout=100)
    assert (verdict.status, verdict.coverage.cases) == ("undecided", 8)


def test_the_level_covers_a_search_in_which_every_case_is_tight():
    def exact(law, n, delta):
        return -special.ndtri(delta / 2) / math.sqrt(n)

    sizes = bk.strategies.sizes(max_n=3, min_delta=0.02)
    options = {"laws": "norm()", "sizes": sizes, "level": 0.2, "examples": 4, "trials": 3000}
    statuses = [bk.falsify(sample_mean, exact, rng=seed, **options).status for seed in range(12)]
    assert statuses.count("rejected") <= 6


def test_a_search_is_fixed_by_its_seed():
    first, second = (
        bk.falsify(sample_mean, chebyshev, rng=5, examples=4, trials=1000) for _ in range(2)
    )
    assert first == second


def test_draws_ignore_the_loaded_modules_and_leave_no_files(tmp_path, monkeypatch, request):
    before, after = [], []
    simplest(st.integers(0, 10**6), before.append, 300, seed=0)
    # Left to itself, Hypothesis would draw a new module's constants, and cache them.
    source = tmp_path / "constants.py"
    source.write_text(f"NUMBERS = {list(range(500_000, 500_200))}")
    module = types.ModuleType("constants")
    module.__file__ = str(source)
    monkeypatch.setitem(sys.modules, "constants", module)
    request.addfinalizer(lambda: set_hypothesis_home_dir(None))
    set_hypothesis_home_dir(tmp_path / "home")
    simplest(st.integers(0, 10**6), after.append, 300, seed=0)
    assert after == before
    assert list(tmp_path.iterdir()) == [source]


def test_a_foreign_strategy_and_another_truth_work():
    laws = st.integers(1, 9).map(lambda k: f"expon(scale={k})")
    claim = {"laws": laws, "sizes": [(201, 0.01)], "examples": 9}

    def median(x):
        return np.median(x, axis=1)

    assert bk.falsify(median, subgaussian, **claim).status == "rejected"
    truth = lambda law: law.quantile(0.5)  # noqa: E731
    assert bk.falsify(median, subgaussian, truth=truth, **claim).status == "survived"


def test_a_search_that_saw_nothing_does_not_survive():
    assert bk.falsify(sample_mean, chebyshev, timeout=1e-300).status == "undecided"
    with pytest.raises(bk.InputError, match="applies to none"):
        bk.falsify(estimators.median_of_means, bk.prop14_radius, n=3, examples=5)


def test_sizes_must_be_pairs():
    with pytest.raises(bk.InputError, match="pairs"):
        bk.falsify(sample_mean, chebyshev, sizes=[10, 20], delta=0.1, examples=1)


def test_a_suspect_left_unconfirmed_does_not_survive():
    options = {"laws": "norm()", "n": 1, "delta": 0.05, "trials": 10, "examples": 1}
    assert bk.falsify(sample_mean, lambda law, n, delta: 1, **options).status == "undecided"


@pytest.mark.parametrize(
    ("estimator", "radius", "message"),
    [
        (lambda x: x.mean(), chebyshev, "must return shape"),
        (lambda x: x[:, 0] * np.nan, chebyshev, "estimator returned NaN.*at .*n = 1"),
        (lambda x: {}["key"], chebyshev, "estimator raised KeyError"),
        (sample_mean, lambda law, n, delta: math.nan, "radius must be a number"),
        (sample_mean, lambda law: 1, "radius raised TypeError"),
        (sample_mean, 0.5, "radius must be a function"),
    ],
)
def test_faulty_functions_give_errors(estimator, radius, message):
    with pytest.raises(bk.InputError, match=message):
        bk.falsify(estimator, radius, examples=5)


def error(x):
    return np.abs(x.mean(axis=1))


@given(bk.strategies.sizes(max_n=20, min_delta=0.01))
def test_assert_tail_bound_works_inside_given(size):
    n, delta = size
    radius = subgaussian(bk.law("norm()"), n, delta)
    bk.testing.assert_tail_bound(error, "norm()", n=n, radius=radius, delta=delta)
    with pytest.raises(AssertionError, match="rejected"):
        bk.testing.assert_tail_bound(error, "norm()", n=n, radius=radius / 2, delta=delta)


@settings(max_examples=1)
@given(bk.strategies.sizes(max_n=30))
def test_assert_survives_works_inside_given(size):
    n, _ = size
    options = {"laws": bk.strategies.discrete(), "n": n, "symmetric": True, "examples": 15}
    bk.testing.assert_survives(sample_mean, chebyshev, **options)
    with pytest.raises(AssertionError, match="To reproduce"):
        bk.testing.assert_survives(sample_mean, subgaussian, laws="expon()", n=n, delta=1e-5)


def test_undecided_passes_only_on_request_and_flaky_settings_are_refused():
    claim = {"n": 1, "radius": 9, "delta": 1e-9, "trials": 10**4}
    with pytest.raises(AssertionError, match="undecided"):
        bk.testing.assert_tail_bound(error, "norm()", **claim)
    bk.testing.assert_tail_bound(error, "norm()", allow_undecided=True, **claim)
    for flaky in ({"timeout": 1}, {"rng": None}):
        with pytest.raises(bk.InputError, match="flaky"):
            bk.testing.assert_tail_bound(error, "norm()", **claim, **flaky)

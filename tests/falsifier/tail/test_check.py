import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import boundkit as bk

CLAIM = {"n": 4, "radius": 0.98, "delta": 0.05, "trials": 10**6}  # the tail is 0.049996


def error(x):
    return np.abs(x.mean(axis=1))


def check(function=error, p="norm()", **changes):
    return bk.check_tail(function, p, **{**CLAIM, **changes})


@pytest.mark.parametrize(("delta", "status"), [(0.04, "rejected"), (0.06, "confirmed")])
def test_simulation_decides_and_its_limits_hold_the_truth(delta, status):
    verdict = check(delta=delta)
    assert (verdict.status, verdict.method) == (status, "simulation")
    assert verdict.lower < 2 * stats.norm.sf(1.96) < verdict.upper
    assert verdict.trials < 10**5


def test_the_budget_that_undecided_names_settles_the_question():
    first = check(delta=0.055, trials=20_000)
    assert (first.status, first.trials) == ("undecided", 20_000)
    assert check(delta=0.055, trials=int(4 * float(first.needed))).status == "confirmed"


@pytest.mark.parametrize("method", ["auto", "simulation", "splitting", "importance"])
@pytest.mark.parametrize("trials", [40, 3000])
def test_tight_claims_keep_a_level_that_can_be_measured(method, trials):
    radius = stats.norm.isf(0.025) / 2
    verdicts = [
        check(radius=radius, level=0.1, trials=trials, method=method, rng=seed)
        for seed in range(30)
    ]
    assert all(verdict.trials <= trials for verdict in verdicts)
    # More than 10 of 30 has chance 1e-4 at the full level.
    assert sum(verdict.status == "rejected" for verdict in verdicts) <= 10


def test_a_seed_fixes_the_verdict():
    assert check(trials=5000, rng=3) == check(trials=5000, rng=3) != check(trials=5000, rng=4)
    drawn = check(trials=5000, rng=np.random.default_rng(1))
    assert check(trials=5000, rng=drawn.seed) == drawn


def test_memory_does_not_grow_with_the_trials():
    tracemalloc.start()
    check(trials=2 * 10**6, stop_early=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


def test_a_slow_function_is_stopped_by_the_timeout(monkeypatch):
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def slow(x):
        clock[0] += len(x)
        return error(x)

    verdict = check(slow, timeout=2000, trials=None)
    assert verdict.status == "undecided"
    assert 1000 < verdict.trials < 5000


def test_ctrl_c_carries_what_is_known():
    def interrupt(done):
        if done > 0.01:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        check(trials=10**6, progress=interrupt)
    assert caught.value.verdict.status == "undecided"
    assert float(caught.value.verdict.probability) == pytest.approx(0.05, rel=0.2)


@pytest.mark.parametrize("p", [stats.norm(), stats.logistic(), np.linspace(-3, 3, 5000)])
def test_any_form_of_law_is_taken(p):
    assert check(p=p, radius=0.5).status == "rejected"


def rarely_nan(x):
    return np.where(x[:, 0] > 3, np.nan, error(x))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: 1 / 0, "raised ZeroDivisionError"),
        (lambda x: exit(0), "raised SystemExit"),
        (lambda x: None, "returned None"),
        (lambda x: x.mean(), r"returned shape \(\)"),
        (lambda x: x.mean(axis=0), r"returned shape \(4,\)"),
        (lambda x: error(x) + 0j, "real numbers"),
        (rarely_nan, "NaN"),
        ("mean", "must be a function"),
    ],
)
def test_a_faulty_function_gives_an_error_and_no_verdict(function, message):
    with pytest.raises(bk.InputError, match=message):
        check(function)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": "1e30"}, "the limit is"),
        ({"n": 0}, "n must be"),
        ({"delta": 1}, "delta must"),
        ({"radius": float("nan")}, "radius must"),
        ({"radius": "1e999"}, "range of a double"),
        ({"level": 0}, "level must"),
        ({"trials": 0}, "trials must"),
        ({"timeout": -1}, "timeout must"),
        ({"workers": 0}, "workers must"),
        ({"method": "magic"}, "method must"),
        ({"method": "exact"}, "needs symmetric"),
        ({"groups": 5}, "cannot fill"),
        ({"centre": 0}, "give groups"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises(bk.InputError, match=message):
        check(**change)


def test_a_delta_below_the_doubles_can_be_rejected_but_not_confirmed():
    assert check(radius=4, delta="1e-1000", trials=10**6).status == "rejected"
    assert check(radius=40, delta="1e-1000", trials=10**5).needed > 10**1000


def test_a_verdict_has_no_truth_value_and_escapes_its_html():
    class Marked:
        def sample(self, size, rng):
            return rng.random(size)

        def __str__(self):
            return "<b>"

    verdict = check(p=Marked())
    assert "<b>" not in verdict._repr_html_()
    with pytest.raises(TypeError):
        bool(verdict)


def test_the_check_of_one_law_does_not_load_hypothesis():
    script = "import sys, boundkit; boundkit.testing; assert 'hypothesis' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "law", ["norm(1.7e9, 1e-8)", "mix(0.5*atom(99999999999999999), 0.5*atom(100000000000000001))"]
)
def test_a_law_that_doubles_cannot_resolve_confirms_nothing(law):
    with pytest.raises(bk.InputError, match="cannot resolve"):
        bk.check_tail(lambda x: abs(x[:, 0] - 1.7e9), law, n=1, radius=1e-8, delta=0.01)

"""Hypothesis picks a program's input, steers to the worst and shrinks it, at one level in all."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, example, given, seed, settings
from hypothesis import strategies as st
from scipy import stats

import boundkit as bk
from boundkit.falsifier.programs.inputs import look
from boundkit.testing import assert_promise, assert_tail_bound


def noise(rng, scale):
    return abs(scale * rng.normal())


def signed_sum(rng, x):
    return abs(rng.normal(size=len(x)) @ x)


def step(rng, x):
    """From x = 700 on, the tail at 2.5 is 0.21. Below, it is 0.012."""
    return noise(rng, 2 if x >= 700 else 1)


def test_a_failing_input_is_shrunk_and_its_miss_replays():
    verdict = bk.check_promise(step, radius=2.5, delta=0.03, inputs=st.integers(690, 720))
    assert (verdict.status, verdict.input) == ("rejected", 700)
    names = {"step": step, "x": verdict.input, "bk": bk, "np": np}
    assert eval(verdict.verdict.code, names) > 2.5
    assert "x = 700" in repr(verdict)
    assert verdict.verdict.level <= verdict.level / 2


def test_the_search_steers_to_a_failure_that_chance_would_not_find():
    def bump(rng, x):
        gap = abs(x - 6180)
        return noise(rng, 10 if gap < 3 else 1 - gap / 10_000)

    verdict = bk.check_promise(
        bump, radius=4, delta=0.1, inputs=st.integers(0, 10**4), examples=100
    )
    assert (verdict.status, verdict.input) == ("rejected", 6178)


def test_the_radius_may_depend_on_the_input():
    vectors = st.lists(st.integers(0, 2), max_size=3)
    check = partial(bk.check_promise, signed_sum, delta=1e-2, inputs=vectors, examples=5)
    right = check(radius=lambda x: 4 * math.hypot(*x))
    assert (right.status, right.examples) == ("survived", 5)
    assert any(right.input)  # an input whose error is always 0 is no close call
    wrong = check(radius=lambda x: 3 * max(map(abs, x), default=0), examples=15, trials=5000)
    assert wrong.status == "rejected"
    assert 2 * stats.norm.sf(wrong.verdict.radius / math.hypot(*wrong.input)) > 1e-2


def test_a_search_that_cannot_confirm_its_closest_call_needs_a_stated_power():
    claim = {"radius": 8, "delta": 1e-4, "inputs": st.sampled_from([0.5, 1])}
    with pytest.raises(AssertionError, match=r"(?s)undecided.*x = 1"):
        assert_promise(noise, **claim, trials=2000)
    assert assert_promise(noise, **claim, detect=100, trials=8000).detectable <= 100


def test_tight_inputs_are_rejected_within_the_level():
    claim = {"radius": stats.norm.isf(0.1), "delta": 0.2, "level": 0.2, "trials": 200}
    inputs = {"inputs": st.integers(), "examples": 4}
    check = partial(bk.check_promise, lambda rng, x: noise(rng, 1), **claim, **inputs)
    assert sum(check(rng=k).status == "rejected" for k in range(10)) <= 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": [1, 2]}, "sampled_from"),
        ({"examples": 5}, "need a strategy"),
        ({"radius": abs}, "need a strategy"),
        ({"inputs": st.just("a")}, "with x = 'a'"),
        ({"inputs": st.just(1), "radius": lambda x: None}, "radius"),
        ({"inputs": st.nothing()}, "no example"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(bk.InputError, match=message):
        bk.check_promise(noise, **{"radius": 1, "delta": 0.1, **arguments})


def test_a_search_that_the_clock_ends_is_undecided():
    verdict = bk.check_promise(noise, radius=9, delta=0.1, inputs=st.just(1), timeout=1e-9)
    assert (verdict.status, verdict.detectable) == ("undecided", math.inf)


def test_a_run_that_changes_its_input_is_refused():
    def run(rng, x):
        unsorted = x[0] > x[-1]
        x.sort()
        return unsorted + 0 * rng.random()

    for x in ([2, 1], np.r_[0:1000, 5, 1000:2000]):
        with pytest.raises(bk.InputError, match="changed x in place"):
            bk.check_promise(run, radius=0.5, delta=0.1, inputs=st.just(x), timeout=1)


def test_an_input_that_misses_without_a_draw_is_a_counterexample():
    def run(rng, x):
        return noise(rng, 1) if x else 9

    verdict = bk.check_promise(run, radius=5, delta=0.1, inputs=st.integers(0, 2))
    assert (verdict.status, verdict.input) == ("rejected", 0)


def test_the_input_may_come_before_a_parameter_rng():
    def run(x, rng):
        return noise(rng, x)

    verdict = bk.check_promise(run, radius=1, delta=0.1, inputs=st.just(3))
    assert eval(verdict.code, {"run": run, "x": verdict.input, "np": np}) > 1


def test_a_quick_look_stops_at_the_deadline():
    calls = []
    look(lambda rng: calls.append(1) or rng.normal(), 9, 1e-9, 0, deadline=0)
    assert len(calls) < 50


def test_a_crash_comes_with_a_call_that_takes_the_input():
    with pytest.raises(bk.InputError, match=r"call noise\(np.*\), x\) \(with x = 'a'\)"):
        bk.check_promise(noise, radius=1, delta=0.1, inputs=st.just("a"))


# Inside `@given`.

QUIET = {"database": None, "phases": [Phase.explicit, Phase.generate, Phase.target, Phase.shrink]}


def test_the_levels_of_all_examples_add_up_to_one_level_and_each_run_starts_afresh():
    seen = []

    @settings(max_examples=8, deadline=0.001, **QUIET)
    @given(st.floats(0, 1))
    @example(0.25)
    @example(0.75)
    def test(scale):
        verdict = assert_promise(partial(noise, scale=scale), radius=9, delta=0.1, level=0.01)
        seen.append((verdict.level, verdict.seed))
        verdict = assert_tail_bound(
            lambda x: x[:, 0], "norm()", n=1, radius=9, delta=0.1, level=0.01
        )
        seen.append((verdict.level, verdict.seed))

    test()
    first = seen.copy()
    assert len(set(first)) >= 20
    assert sum(level for level, _ in set(first)) <= 0.01
    test()
    assert seen == 2 * first


def test_a_failure_is_shrunk_to_one_rejection_though_inputs_at_the_edge_are_undecided():
    tried = []

    @settings(**QUIET)
    @given(st.integers(100, 1000))
    def test(percent):
        tried.append(percent)
        assert_promise(partial(noise, scale=percent / 100), radius=3, delta=0.05, trials=1000)

    # The tail is 0.05 at 153, and 0.13 at 200.
    with pytest.raises(AssertionError, match=r"^rejected"):
        test()
    assert 153 < tried[-1] < 200


def test_shrinking_stops_after_the_budget_of_one_check():
    checked = []

    @settings(**QUIET)
    @given(st.lists(st.integers(), min_size=5).filter(any))
    def test(_):
        claim = {"n": 1, "radius": 0.5, "delta": 0.1, "trials": 10**5, "stop_early": False}
        try:
            assert_tail_bound(lambda x: x[:, 0], "uniform()", **claim, method="simulation")
        except AssertionError as error:
            checked.append(str(error))
            raise

    with pytest.raises(AssertionError, match=r"^rejected"):
        test()
    assert 2 < len(set(checked)) <= 5


@pytest.mark.parametrize(("broken", "trials"), [("rejected", 10**5), ("undecided", 1)])
def test_a_rejection_that_the_test_expects_hides_no_later_failure(broken, trials):
    claim = {"n": 1, "delta": 0.1, "stop_early": False, "method": "simulation"}
    examples = []

    @settings(max_examples=20, **QUIET)
    @given(st.integers())
    def test(x):
        examples.append(x)
        with pytest.raises(AssertionError, match=r"^rejected"):
            assert_tail_bound(lambda x: x[:, 0], "uniform()", **claim, radius=0.5, trials=10**5)
        late = x in examples[12:13]
        radius, budget = (0, trials) if late else (2, 1000)
        assert_tail_bound(lambda x: x[:, 0], "uniform()", **claim, radius=radius, trials=budget)

    with pytest.raises(AssertionError, match=f"^{broken}"):
        test()


def test_a_tight_promise_fails_a_whole_test_within_the_level():
    def fails(k):
        @seed(k)
        @settings(max_examples=30, **QUIET)
        @given(st.integers())
        def test(_):
            claim = {"n": 1, "radius": 0.5, "delta": 0.5, "trials": 500, "level": 0.3, "rng": k}
            assert_tail_bound(lambda x: x[:, 0], "uniform()", **claim, allow_undecided=True)

        try:
            test()
        except AssertionError:
            return True
        return False

    assert sum(map(fails, range(10))) <= 3


def test_given_is_steered_by_the_quantile_of_the_error(monkeypatch):
    scores = {}

    @settings(**QUIET)
    @given(st.sampled_from([1, 2, 3]))
    def test(scale):
        monkeypatch.setattr("hypothesis.target", lambda x, label: scores.update({scale: x}))
        assert_promise(partial(noise, scale=scale), radius=10, delta=0.05)

    test()
    assert scores == pytest.approx({k: k * 1.96 / 10 for k in (1, 2, 3)}, rel=0.2)


def test_an_input_that_shows_no_tail_is_set_aside_but_not_all_can_be():
    def guard(scales):
        @settings(max_examples=5, suppress_health_check=list(HealthCheck), **QUIET)
        @given(scales)
        def test(scale):
            claim = {"n": 1, "radius": 9, "delta": 1e-6, "detect": 100, "trials": 50_000}
            assert_tail_bound(lambda x: scale * x[:, 0], "norm()", **claim)

        test()

    guard(st.sampled_from([0, 1]))
    with pytest.raises(AssertionError, match="short of detect"):
        guard(st.integers().map(lambda _: 0))


def test_an_error_that_seems_constant_gets_all_its_runs_as_a_miss_may_be_rare(monkeypatch):
    monkeypatch.setattr("boundkit.testing.RUNS", 12_000)

    @settings(max_examples=1, **{**QUIET, "phases": [Phase.explicit]})
    @given(st.booleans())
    @example(True)
    def test(_):
        assert_promise(lambda rng: 0 * rng.random(), radius=1, delta=1e-9, detect=100)

    with pytest.raises(AssertionError, match=" 12,000 trials"):
        test()


def program_guard(scale, shift, **options):
    run = (lambda rng: shift + noise(rng, scale)) if scale else lambda rng: shift
    assert_promise(run, radius=5, delta=0.1, **options)


def tail_guard(scale, shift, **options):
    assert_tail_bound(
        lambda x: shift + scale * x[:, 0], "norm()", n=1, radius=5, delta=0.1, **options
    )


@pytest.mark.parametrize("guard", [program_guard, tail_guard])
@pytest.mark.parametrize("detect", [None, 5])
def test_an_input_with_a_constant_error_is_set_aside_unless_it_misses(guard, detect):
    def run_test(constant):
        @settings(**QUIET)
        @given(st.sampled_from([(0, constant), (1, 0)]))
        def test(case):
            guard(*case, detect=detect)

        test()

    run_test(0)
    with pytest.raises(AssertionError, match="about 1,"):
        run_test(9)


def test_a_replayed_example_is_no_new_test_though_its_seed_comes_from_a_generator():
    rng, messages = np.random.default_rng(0), []

    @settings(**QUIET)
    @given(st.booleans())
    def test(_):
        try:
            assert_promise(partial(noise, scale=1), radius=0, delta=0.1, rng=rng)
        except AssertionError as error:
            messages.append(str(error))
            raise

    with pytest.raises(AssertionError):
        test()
    assert len(set(messages)) <= 2 < len(messages)

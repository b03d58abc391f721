import functools
import itertools
import math
import random
import time
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from benchmarks import programs
from boundkit.falsifier.programs import rare, tape
from boundkit.falsifier.programs.program import Program
from boundkit.falsifier.programs.rare import ChainLevel, Chains, WildDraws
from boundkit.falsifier.tail.splitting import Splitting

STANDARD_ERRORS = 4.5  # so a comparison fails by chance about once in 1e5


def check(promise, **options):
    return bk.check_promise(promise.run, radius=promise.radius, **options)


def repeated(verdict, run):
    return eval(verdict.code, {"bk": bk, "np": np, run.__name__: run})


def partly_raw(rng):
    return rng.normal() + rng.wald(1, 1)


PARTLY_RAW = programs.Promise(
    partly_raw, 4, stats.invgauss(1).expect(lambda x: stats.norm.sf(4 - x))
)


@pytest.mark.parametrize(
    ("promise", "delta", "method"),
    [
        (programs.projection(20, 2.2, d=2), 1e-12, "splitting"),
        (programs.hutchinson(12, 1.2, d=6), 1e-11, "splitting"),
        (programs.count_min(2, 9, width=8, items=25, heaviest=0), 1e-10, "splitting"),
        (programs.reservoir(13, 0.35, n=45), 1e-9, "splitting"),
        (programs.rare_branch(1e-8), 1e-10, "importance sampling"),
    ],
)
def test_a_rare_miss_is_rejected_with_a_run_that_shows_it(promise, delta, method):
    assert delta < promise.tail < 1e-4
    verdict = check(promise, delta=delta, trials=40_000 if method == "splitting" else 20_000)
    assert (verdict.status, verdict.method, verdict.lost) == ("rejected", method, ())
    assert float(verdict.lower) < promise.tail < 30 * float(verdict.probability)
    assert repeated(verdict, promise.run) > promise.radius
    assert verdict.code[:40] in repr(verdict)
    assert max(map(len, repr(verdict).splitlines())) <= 100


def test_a_failed_assertion_ends_with_the_whole_call():
    def run(rng):
        return rng.normal(size=30).sum()

    with pytest.raises(AssertionError) as caught:
        bk.testing.assert_promise(run, radius=25, delta=1e-9, trials=10_000)
    assert eval(str(caught.value).splitlines()[-1], {"bk": bk, "run": run}) > 25


def test_a_true_promise_is_not_rejected():
    promise = programs.projection(100, 1.2, d=2)
    verdict = check(promise, delta=1e-9, trials=8000)
    assert (promise.tail < 1e-9, verdict.status, verdict.code) == (True, "undecided", None)


def test_plain_runs_confirm_and_reject_with_numpys_own_generator():
    promise = programs.reservoir(5, 0.3, n=12)
    assert check(promise, delta=2 * promise.tail).status == "confirmed"
    verdict = check(promise, delta=promise.tail / 2)
    assert verdict.code.startswith("run(rng=np.random.default_rng(")
    assert repeated(verdict, promise.run) > promise.radius


def test_the_exact_tails_agree_with_plain_runs():
    rng = np.random.default_rng(0)
    for promise in (
        programs.projection(5, 0.8, d=3),
        programs.hutchinson(4, 0.3, d=5),
        programs.count_min(2, 4, width=4, items=9, heaviest=6),
        programs.reservoir(5, 0.26, n=20),
        programs.rejection_loop(2, 3),
        programs.compound(2, 3),
        programs.waiting(0.5, 2),
        programs.rare_branch(0.2),
    ):
        misses = sum(int(promise.run(rng) > promise.radius) for _ in range(2000))
        assert stats.binomtest(misses, 2000, promise.tail).pvalue > 1e-5


def bias(method, promise, runs):
    """Of the mean estimate, in standard errors."""
    rng = np.random.default_rng(0)
    estimates = [method.run(rng).tail(promise.radius) for _ in range(runs)]
    return abs(np.mean(estimates) - promise.tail) / stats.sem(estimates)


def two_chains(promise, thresholds, kind=Chains):
    levels = tuple(ChainLevel(each, 0.4, 0.6, moves=2) for each in (-math.inf, *thresholds))
    return Splitting(Program(promise.run, np.random.default_rng(0)), levels, 2, kind)


@pytest.mark.parametrize(
    ("promise", "thresholds"),
    [
        (programs.waiting(0.5, 4), (1, 2, 3)),
        (programs.rejection_loop(2, 6), (2, 4)),
        (programs.compound(1, 4), (0, 2)),
        (programs.reservoir(3, 0.3, n=8), (0.1, 0.2)),
        (PARTLY_RAW, (1.5, 3)),
    ],
)
def test_splitting_is_unbiased_with_two_chains_whatever_a_run_draws(promise, thresholds):
    assert bias(two_chains(promise, thresholds), promise, 800) < STANDARD_ERRORS


def test_a_move_that_is_sized_by_the_length_of_its_run_is_seen_to_be_biased(monkeypatch):
    moved = tape.DrawTape.moved

    def by_length(self, move):
        return moved(self, move._replace(notch=8 * (sum(self.used.values()) - 1)))

    monkeypatch.setattr(tape.DrawTape, "moved", by_length)
    promise = programs.waiting(0.5, 4)
    assert bias(two_chains(promise, (1, 2, 3)), promise, 800) > STANDARD_ERRORS


@pytest.mark.parametrize(
    "promise", [programs.waiting(0.5, 4), programs.compound(1, 8), programs.rare_branch(1e-11)]
)
def test_wild_draws_are_unbiased(promise):
    program = Program(promise.run, np.random.default_rng(0))
    assert bias(WildDraws(program, 10), promise, 400) < STANDARD_ERRORS


def test_false_alarms_on_a_tight_promise_stay_within_the_level():
    promise = programs.waiting(0.7, 5)
    options = {"delta": promise.tail, "level": 0.2, "trials": 60 * rare.CHAINS}
    for method in ("splitting", "importance"):
        statuses = [check(promise, method=method, rng=i, **options).status for i in range(25)]
        assert statuses.count("rejected") <= 5


def test_what_cannot_be_recorded_costs_power_and_is_named():
    verdict = check(PARTLY_RAW, delta=PARTLY_RAW.tail / 10, trials=5000)
    assert (verdict.status, verdict.lost) == ("rejected", ("wald",))
    assert "Power was lost" in repr(verdict)

    def raw(rng):
        return np.random.Generator(rng.bit_generator).normal()

    verdict = bk.check_promise(raw, radius=5, delta=1e-9, trials=1000)
    assert (verdict.status, verdict.method, verdict.trials) == ("undecided", "simulation", 1000)
    assert verdict.lost == ("bit_generator",)


def test_a_program_that_seeds_itself_is_undecided():
    verdict = bk.check_promise(lambda _: np.random.default_rng(0).random(), radius=2, delta=0.5)
    assert verdict.status == "undecided"
    assert "draws nothing from rng" in verdict.reason


def test_a_program_that_rewinds_its_bits_is_not_rejected():
    def run(rng):
        return abs(rng.normal() - np.random.default_rng(rng.bit_generator.seed_seq).normal())

    verdict = bk.check_promise(run, radius=0, delta=1e-9, trials=3000)
    assert (verdict.status, verdict.lost) == ("undecided", ("bit_generator",))


def test_a_size_that_would_fill_the_memory_is_refused_before_it_is_drawn():
    def run(rng):
        return rng.normal(size=np.int64(10**14 if rng.normal() > 6 else 1))[0]

    with pytest.raises(bk.InputError, match=r"does not stop drawing.*bk\.replay"):
        bk.check_promise(run, radius=9, delta=1e-9, trials=3000, method="importance")


def drawn_once():
    kept = []

    def run(rng):
        kept[:] = kept or [rng.normal()]
        return kept[0] + 0 * rng.random()

    return run


def drifting(after):
    calls = itertools.count()
    return lambda rng: rng.random() + (next(calls) > after) / 2


@pytest.mark.parametrize(
    "make",
    [
        lambda: lambda rng: rng.random() + np.random.random(),  # noqa: NPY002
        lambda: lambda rng: random.random(),
        lambda: lambda rng: rng.random() * (time.perf_counter_ns() % 9973),
        lambda: lambda rng: np.random.default_rng().random(),
        lambda: drifting(0),
        lambda: drifting(40),
        drawn_once,
    ],
)
def test_randomness_from_elsewhere_and_kept_state_are_refused(make):
    with pytest.raises(bk.InputError, match="did not repeat itself"):
        bk.check_promise(make(), radius=1e9, delta=0.01)


def test_another_generator_may_be_seeded_from_rng():
    def run(rng):
        return random.Random(int(rng.integers(2**63))).random()

    assert bk.check_promise(run, radius=0.5, delta=0.1).status == "rejected"


def stubborn(rng):
    while True:
        try:
            rng.random()
        except Exception:
            continue


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda rng: math.nan, "one real number, not nan"),
        (lambda rng: None, "one real number, not None"),
        (lambda rng: "0.5", "one real number, not '0.5'"),
        (lambda rng: 1j, "one real number"),
        (lambda rng: rng.random(2), "one real number"),
        (lambda: 1, "run raised TypeError"),
        (lambda rng: rng.normal(0, -1), "run raised ValueError: scale < 0"),
        (lambda rng: rng.randn(), "numpy.random.Generator, which has no 'randn'.*redirected"),
        (stubborn, "does not stop drawing"),
        (3, "must be a function"),
    ],
)
def test_a_bad_function_gets_one_error(run, message, monkeypatch):
    monkeypatch.setattr(tape, "MAX_CALLS", 1000)
    with pytest.raises(bk.InputError, match=message):
        bk.check_promise(run, radius=1, delta=0.1)


def test_a_rare_crash_comes_with_its_run():
    def run(rng):
        return -math.sqrt(5 - rng.normal())

    with pytest.raises(bk.InputError, match="math domain error") as caught:
        bk.check_promise(run, radius=0, delta=1e-9, trials=20_000)
    with pytest.raises(ValueError, match="math domain error"):
        eval(str(caught.value).split("call ")[-1], {"bk": bk, "run": run})


@pytest.mark.parametrize(
    "run",
    [
        lambda rng: rng.random() < 0.9,
        lambda rng: Fraction(int(rng.integers(9))),
        lambda generator: np.float32(generator.random() + 1),
        lambda *, rng: math.inf * rng.random(),
        functools.partial(lambda scale, rng=None: np.array(scale + rng.random()), 2),
    ],
)
def test_any_real_result_and_usual_signature_is_taken(run):
    assert bk.check_promise(run, radius=0.5, delta=0.1).status == "rejected"


@pytest.mark.parametrize("code", ["", "not a code", "AAAA", 5, "AAAAAAAAAAAHAA=="])
def test_a_broken_code_is_refused(code):
    with pytest.raises(bk.InputError, match="not the code of a run"):
        bk.replay(code)

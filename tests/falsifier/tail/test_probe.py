"""Functions whose trials are not independent runs get no verdict, and their sound twins do."""

import numpy as np
import pytest

import boundkit as bk

CLAIM = {"n": 3, "radius": 3.05, "delta": 0.05, "trials": 10**5}


def check(error, p="norm()", **changes):
    return bk.check_tail(error, p, **{**CLAIM, **changes})


def run(seed):
    return abs(np.random.default_rng(seed).standard_normal())


SEEDED = [
    lambda x: np.full(len(x), run(0)),
    lambda x, rng: np.full(len(x), run(3)),
    lambda x: np.abs(np.random.default_rng(0).standard_normal(len(x))),
]


@pytest.mark.parametrize("p", ["norm()", "atom(0)", "bernoulli(p=0.5)"])
@pytest.mark.parametrize("error", SEEDED)
def test_a_function_that_seeds_itself_is_undecided(error, p):
    verdict = check(error, p, radius=0.61, delta=0.01, symmetric=True)
    assert verdict.status == "undecided"
    assert "ignores both its samples and rng" in verdict.reason


def test_with_the_generator_that_it_is_given_the_same_program_is_rejected():
    verdict = check(lambda x, rng: np.array([run(rng) for _ in x]), radius=0.61, delta=0.01)
    assert verdict.status == "rejected"
    assert verdict.lower < 0.54 < verdict.upper


def test_an_estimator_that_seeds_itself_does_not_survive():
    verdict = bk.falsify(SEEDED[0], lambda law, n, delta: 0.61, laws="norm()", n=3, delta=0.01)
    assert verdict.status == "undecided"
    assert "ignores both" in verdict.reason


@pytest.mark.parametrize(
    ("error", "p"),
    [
        (lambda x: x.max(axis=1) > 1e6, "norm()"),
        (lambda x: x.min(axis=1) < -50, "norm()"),
        (lambda x: np.abs(x).max(axis=1) < 1e-6, "norm()"),
        (lambda x: (x == 7).any(axis=1), "mix(0.999999999*atom(1), 1e-9*atom(7))"),
        (lambda x: np.abs(x.mean(axis=1) - 2), "atom(2)"),
    ],
)
def test_an_error_that_is_constant_on_ordinary_samples_is_confirmed(error, p):
    assert check(error, p, radius=0.5).status == "confirmed"


# Each takes the size of its noise: None is one draw for the batch.
NOISY = [
    lambda x, rng, size: np.abs(x[:, 0] + rng.standard_normal(size)),
    lambda x, rng, size: x[:, 0] + rng.normal(0, 0.8, size) + rng.normal(0, 0.5, len(x)),
    lambda x, rng, size: np.abs(x[:, 0] * rng.random(size)),
    lambda x, rng, size: 4.0 * (np.abs(x[:, 0] + rng.standard_normal(size)) > 3.05),
    lambda x, rng, size: np.abs(x[:, 0] + np.random.default_rng().standard_normal(size)),
]


@pytest.mark.parametrize("noisy", NOISY)
def test_one_draw_for_a_whole_batch_is_refused_and_one_for_each_trial_is_not(noisy):
    for seed in range(10):
        with pytest.raises(bk.InputError, match="one random draw for a whole batch"):
            check(lambda x, rng: noisy(x, rng, None), rng=seed)
        assert check(lambda x, rng: noisy(x, rng, len(x)), rng=seed).status == "confirmed"


@pytest.mark.parametrize(
    "error",
    [
        lambda x: np.abs(x[:, 0] + np.random.default_rng(0).standard_normal(len(x))),
        lambda x: np.abs(x.mean(axis=1) - x.mean()),
        lambda x: np.abs(x[:, 0]) / x.std(),
    ],
)
def test_a_trial_that_depends_on_its_batch_is_refused(error):
    with pytest.raises(bk.InputError, match="each trial by itself"):
        check(error)


@pytest.mark.parametrize("fixed", [True, False])
def test_a_law_that_seeds_itself_is_undecided(fixed):
    class Seeded:
        def sample(self, size, rng):
            return np.random.default_rng(0 if fixed else rng.integers(2**63)).standard_normal(size)

    assert check(lambda x: x[:, 0], Seeded()).status == ("undecided" if fixed else "confirmed")

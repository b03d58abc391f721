"""Code that draws from a RandomState, from np.random or from random, under `redirected`."""

# ruff: noqa: NPY002

import copy
import random

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.falsifier.programs.recorder import Recorder
from boundkit.falsifier.programs.tape import FRESH, DrawTape, Move
from boundkit.testing import redirected

DRAWS = [
    lambda state: state.uniform(2, 3),
    lambda state: state.randn(),
    lambda state: state.randint(3, 9, size=2).sum(),
    lambda state: stats.expon.rvs(random_state=state),
    lambda _: np.random.rand(2, 3)[1, 2],
    lambda _: np.random.random_sample(),
    lambda _: np.random.randint(5),
    lambda _: np.random.choice([1, 5], p=[0.3, 0.7]),
    lambda _: random.random(),
    lambda _: random.gauss(1, 2),
    lambda _: random.randint(1, 6),
    lambda _: random.sample(range(9), 2)[1],
]


@pytest.mark.parametrize("draw", DRAWS)
def test_a_draw_keeps_its_law_and_its_type_and_is_recorded(draw):
    np.random.seed(0), random.seed(0)
    state, tape = np.random.RandomState(0), DrawTape(Move(0, FRESH, 0))
    theirs = [draw(state) for _ in range(1000)]
    with redirected(Recorder(tape)) as state:
        ours = [draw(state) for _ in range(1000)]
    assert type(ours[0]) is type(theirs[0])
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-6
    assert (sum(tape.used.values()) >= 1000, tape.lost) == (True, set())


def test_raw_bits_are_named_as_lost():
    tape = DrawTape(Move(0, FRESH, 0))
    with redirected(Recorder(tape)) as state:
        assert max(random.getrandbits(70) for _ in range(50)).bit_length() == 70
        state._bit_generator.random_raw()
    assert tape.lost == {"bytes", "bit_generator"}


@pytest.mark.parametrize(
    "seed", [lambda: np.random.seed(0), lambda: random.seed(0), lambda: random.setstate(None)]
)
def test_code_that_seeds_itself_is_refused_and_the_modules_are_restored(seed):
    def run(rng):
        with redirected(rng):
            seed()

    before = vars(np.random).copy(), vars(random).copy()
    with pytest.raises(bk.InputError, match="drop the seed"):
        bk.check_promise(run, radius=1, delta=0.1)
    assert (vars(np.random), vars(random)) == before


@pytest.mark.parametrize("method", ["random_sample", "normal"])
def test_a_copy_of_the_state_repeats_its_draws_and_is_named_as_lost(method):
    def gap(state):
        twin = copy.deepcopy(state)  # as scikit-learn's clone does
        return abs(getattr(twin, method)() - getattr(state, method)())

    def run(rng):
        with redirected(rng) as state:
            return gap(state)

    assert gap(np.random.RandomState(0)) == 0
    verdict = bk.check_promise(run, radius=0.1, delta=1e-9, trials=1000)
    assert (verdict.status, verdict.lost) == ("undecided", ("bit_generator",))


def test_the_context_itself_draws_nothing():
    def run(rng):
        with redirected(rng):
            return np.random.default_rng(0).random()

    assert bk.check_promise(run, radius=2, delta=0.5).status == "undecided"

"""The recorded generator against NumPy's own, and its far tails against SciPy's laws."""

import copy
import itertools
import math
import pickle
from collections import Counter, deque

import numpy as np
import pytest
from scipy import special, stats

from boundkit.falsifier.programs import tape as tapes
from boundkit.falsifier.programs.methods import LAWS
from boundkit.falsifier.programs.recorder import Recorder
from boundkit.falsifier.programs.tape import FRESH, NUDGE, REDRAW, DrawTape, Move

FALSE_ALARM = 1e-6  # of each comparison
DRAWS = 20_000

# Method, parameters, and the law by SciPy. A draw is a monotone function of one entry.
MONOTONE = [
    ("random", (), stats.uniform()),
    ("uniform", (0, 3), stats.uniform(0, 3)),
    ("standard_normal", (), stats.norm()),
    ("normal", (1, 2), stats.norm(1, 2)),
    ("lognormal", (1, 2), stats.lognorm(2, scale=math.e)),
    ("standard_exponential", (), stats.expon()),
    ("exponential", (3,), stats.expon(scale=3)),
    ("pareto", (2.5,), stats.lomax(2.5)),
    ("weibull", (0.7,), stats.weibull_min(0.7)),
    ("power", (3,), stats.powerlaw(3)),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
    ("logistic", (1, 2), stats.logistic(1, 2)),
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("standard_cauchy", (), stats.cauchy()),
    ("standard_t", (2.5,), stats.t(2.5)),
    ("standard_gamma", (0.3,), stats.gamma(0.3)),
    ("gamma", (40, 2), stats.gamma(40, scale=2)),
    ("gamma", (2e5,), stats.gamma(2e5)),
    ("chisquare", (3,), stats.chi2(3)),
    ("geometric", (0.02,), stats.geom(0.02)),
    ("poisson", (0.3,), stats.poisson(0.3)),
    ("poisson", (2e5,), stats.poisson(2e5)),
    ("binomial", (12, 0.9), stats.binom(12, 0.9)),
    ("binomial", (10**6, 0.001), stats.binom(10**6, 0.001)),
]
OTHERS = [
    ("f", (3, 7)),
    ("beta", (0.02, 0.3)),
    ("negative_binomial", (2.5, 0.3)),
    ("beta", (1000, 30)),
    ("binomial", (10**15, 1e-14)),
    ("integers", (-3, 4)),
    ("integers", (3 * 2**61,)),
    ("choice", (5,)),
]
EDGES = [
    ("poisson", (0,)),
    ("binomial", (0, 0.5)),
    ("binomial", (7, 0)),
    ("binomial", (7, 1)),
    ("geometric", (1,)),
    ("geometric", (1e-300,)),
    ("gamma", (0,)),
    ("weibull", (0,)),
    ("normal", (2, 0)),
    ("negative_binomial", (3, 1)),
    ("integers", (5, 6)),
    ("dirichlet", ([0, 2],)),
    ("dirichlet", ([0, 0],)),
    ("multinomial", (9, [0, 1, 0, 0])),
]


def recorded(seed=0, *moves):
    return Recorder(DrawTape(Move(seed, FRESH, 0), *moves))


def same_law(ours, theirs):
    return stats.ks_2samp(ours, theirs, method="asymp").pvalue > FALSE_ALARM


def same_counts(ours, theirs):
    ours, theirs = Counter(ours), Counter(theirs)
    table = [(ours[key], theirs[key]) for key in ours | theirs]
    return stats.chi2_contingency(table).pvalue > FALSE_ALARM


def test_every_law_of_the_table_is_tested():
    assert LAWS.keys() <= {name for name, *_ in MONOTONE + OTHERS + EDGES}


def test_the_comparisons_can_fail():
    rng = np.random.default_rng(0)
    assert not same_law(recorded().standard_t(4, DRAWS), rng.normal(size=DRAWS))
    assert not same_counts(recorded().integers(9, size=DRAWS), rng.integers(10, size=DRAWS))


@pytest.mark.parametrize(("name", "parameters"), [case[:2] for case in MONOTONE + OTHERS])
def test_a_method_has_numpys_law_however_it_is_called_and_moved(name, parameters):
    theirs = getattr(np.random.default_rng(0), name)(*parameters, size=DRAWS)
    rng = recorded(1, Move(2, NUDGE, 6), Move(3, REDRAW, 8))
    method, bits = getattr(rng, name), rng._bits.state
    assert same_law(method(*parameters, size=DRAWS), theirs)
    assert same_law([method(*parameters) for _ in range(1000)], theirs)
    if parameters and name != "choice":
        assert same_law(method(np.full(2000, parameters[0]), *parameters[1:]), theirs)
    assert (rng._bits.state, rng._tape.lost) == (bits, set())


class Planted(DrawTape):
    """Every entry is at the same quantile."""

    def __init__(self, z):
        super().__init__(Move(0, FRESH, 0))
        self.z = z

    def read(self, track, count):
        return tapes._ENTRIES[track[0]].from_normal(np.full(count, self.z))


@pytest.mark.parametrize(("name", "parameters", "law"), MONOTONE)
@pytest.mark.parametrize("chance", [1e-12, 1e-6, 0.01])
def test_both_far_tails_are_exact(name, parameters, law, chance):
    z = special.ndtri(chance)
    for size, wrap in ((None, np.float64), (200, np.float64), (None, np.atleast_1d)):
        given = (*parameters[:-1], *map(wrap, parameters[-1:]))
        ends = [getattr(Recorder(Planted(side)), name)(*given, size=size) for side in (z, -z)]
        low, high = np.min(ends), np.max(ends)
        if hasattr(law, "pmf"):
            assert law.cdf(low - 1) < chance <= law.cdf(low)
            assert law.sf(high) <= chance < law.sf(high - 1)
        else:
            rounded = 1e-3 if law.support()[1] <= 3 else 1e-8  # doubles are coarse near such an end
            assert law.cdf(low) == pytest.approx(chance, rel=1e-8, abs=0)
            assert law.sf(high) == pytest.approx(chance, rel=rounded, abs=0)


@pytest.mark.parametrize(("name", "parameters"), EDGES)
@pytest.mark.parametrize("size", [None, 50, 0])
def test_a_constant_law_gives_numpys_constant(name, parameters, size):
    theirs = getattr(np.random.default_rng(0), name)(*parameters, size=size)
    np.testing.assert_allclose(getattr(recorded(), name)(*parameters, size=size), theirs, 1e-15)


@pytest.mark.parametrize(
    ("low", "high", "dtype", "endpoint"),
    [
        (0, 2**64, np.uint64, False),
        (0, 2**64 - 1, np.uint64, True),
        (1, 2**63 + 2**62, np.uint64, False),
        (-(2**63), 2**63, np.int64, False),
        (1, 2**61 - 1, np.int64, False),
        (0, 2**32, np.uint32, False),
        (0, 2**32, np.int64, True),
        (-128, 127, np.int8, True),
        ([0, 5], [2**64, 2**64 - 9], np.uint64, False),
    ],
)
def test_integers_are_uniform_in_their_high_and_their_low_bits(low, high, dtype, endpoint):
    ours, theirs = (
        rng.integers(low, high, (DRAWS // 2, 2), dtype, endpoint).ravel()
        for rng in (recorded(1, Move(2, NUDGE, 16)), np.random.default_rng(0))
    )
    assert ours.dtype == dtype
    assert same_law(ours.astype(float), theirs.astype(float))
    for shift in range(0, 8 * ours.itemsize, 4):
        assert same_counts((ours >> shift & 15).tolist(), (theirs >> shift & 15).tolist())


def test_a_word_past_the_last_whole_multiple_is_redrawn():
    for size in (None, 1):
        rng = recorded()
        rng.integers(3, size=size)
        [(track, known)] = rng._tape.known.items()
        again = recorded()
        again._tape.known[track] = np.concatenate([[1 - 2**-53], known[1:]])
        assert again.integers(3, size=size) in (0, 1, 2)


def in_place(rng, x, **options):
    rng.shuffle(x, **options)
    return x


GRID = np.arange(6).reshape(2, 3)
ARRANGEMENTS = [
    lambda rng: rng.permutation(4),
    lambda rng: rng.permutation(GRID, axis=1),
    lambda rng: in_place(rng, [1, 2, 3]),
    lambda rng: in_place(rng, GRID.copy()),
    lambda rng: in_place(rng, GRID.copy(), axis=-1),
    lambda rng: rng.permuted(GRID, axis=1),
    lambda rng: rng.permuted(GRID[:, :2]),
    lambda rng: rng.permuted(x := GRID.copy(), axis=0, out=x),
    lambda rng: rng.choice(4, 3, replace=False),
    lambda rng: rng.choice(40, 2, replace=False) // 10,
    lambda rng: np.diff(rng.choice(32, 2, replace=False)).clip(-2, 2),
    lambda rng: rng.choice(GRID, 2, replace=False, axis=1),
    lambda rng: rng.choice(3, 2, replace=False, p=[0.6, 0.3, 0.1]),
    lambda rng: rng.choice(["a", "b", "c"], 2, p=[0.6, 0.3, 0.1]),
    lambda rng: rng.multinomial(3, [0.5, 0.3, 0.1]),
    lambda rng: rng.multinomial([1, 2], [[0.5, 0.5], [0.2, 0.8]]),
    lambda rng: rng.dirichlet([0.1, 2, 3], 2)[1] > 0.3,
    lambda rng: rng.multivariate_normal([0, 1], [[1, 0.8], [0.8, 1]]) > 0.5,
    lambda rng: [child.integers(2) for child in (rng, *rng.spawn(2))],
]


@pytest.mark.parametrize("draw", ARRANGEMENTS)
def test_joint_laws_are_numpys(draw):
    ours, bits = (rng := recorded()), rng._bits.state
    assert same_counts(
        *(
            [tuple(np.ravel(draw(rng)).tolist()) for _ in range(1000)]
            for rng in (ours, np.random.default_rng(0))
        )
    )
    assert (rng._bits.state, rng._tape.lost) == (bits, set())


FORMS = [
    *ARRANGEMENTS,
    lambda rng: rng.random(),
    lambda rng: rng.random(()),
    lambda rng: rng.random(dtype="float32"),
    lambda rng: rng.random((2, 3), np.float32),
    lambda rng: rng.standard_normal(out=np.empty((2, 3), np.float32, "F"), dtype=np.float32),
    lambda rng: rng.standard_exponential(3, method="inv"),
    lambda rng: rng.standard_gamma([1, 2], (3, 2), np.float32),
    lambda rng: rng.normal(scale=[[1], [2]], loc=np.arange(3)),
    lambda rng: rng.normal(np.float32(1)),
    lambda rng: rng.uniform(high=True),
    lambda rng: rng.poisson(),
    lambda rng: rng.binomial(5, p=[0.1, 0.2], size=(3, 2)),
    lambda rng: rng.geometric(0.5),
    lambda rng: rng.integers(5),
    lambda rng: rng.integers(np.int64(5)),
    lambda rng: rng.integers(5.0),
    lambda rng: rng.integers(low=2, high=5, dtype=int),
    lambda rng: rng.integers(2, dtype=bool, size=3),
    lambda rng: rng.integers([1, 2], [[5], [9]], endpoint=True),
    lambda rng: rng.integers(0, size=0),
    lambda rng: rng.choice(5),
    lambda rng: rng.choice(500, replace=False),
    lambda rng: rng.choice(5, (), replace=False),
    lambda rng: rng.choice([1.5, 2.5], replace=False),
    lambda rng: rng.choice(GRID, replace=False),
    lambda rng: rng.choice(10**15, (2, 3), replace=False),
    lambda rng: rng.choice([], 0, replace=False),
    lambda rng: rng.permutation([]),
    lambda rng: rng.multinomial(5, [1.0], (2, 2)),
    lambda rng: rng.normal(0, -1),
    lambda rng: rng.normal(0, -1, 1000),
    lambda rng: rng.normal(0, 1, (-50, -50)),
    lambda rng: rng.normal(0, loc=1),
    lambda rng: rng.integers(-5, 5, 1000, np.int8),
    lambda rng: rng.integers(-5, 5, dtype=np.int8),
    lambda rng: rng.integers(-(2**63), 2**63),
    lambda rng: rng.integers(0, [2**64, 1], dtype=np.uint64),
    lambda rng: rng.standard_normal(1000, np.float32),
    lambda rng: rng.normal([0.0], 1),
    lambda rng: rng.normal([0, 1], size=3),
    lambda rng: rng.normal(sigma=1),
    lambda rng: rng.integers(5, 5),
    lambda rng: rng.integers(300, dtype=np.uint8),
    lambda rng: rng.choice(3, 4, replace=False),
    lambda rng: rng.choice(3, p=[1, 1, 1]),
    lambda rng: rng.shuffle((1, 2)),
    lambda rng: rng.permuted(GRID, axis=5),
    lambda rng: rng.poisson(math.nan),
]


@pytest.mark.parametrize("draw", FORMS)
def test_results_and_errors_have_numpys_form(draw):
    def form(rng):
        try:
            result = draw(rng)
        except (TypeError, ValueError) as error:
            return type(error)
        return type(result), np.shape(result), np.asarray(result).dtype

    assert form(recorded()) == form(np.random.default_rng(0))


def test_out_is_filled_and_a_result_is_not_the_tape():
    rng, out = recorded(), np.empty(5)
    assert rng.standard_normal(out=out) is out
    np.testing.assert_array_equal(out, recorded().standard_normal(5))
    assert not any(np.shares_memory(out, known) for known in rng._tape.known.values())


def test_single_precision_uniforms_stay_below_one():
    assert Recorder(Planted(9)).random(3, np.float32).max() == 1 - 2**-24


@pytest.mark.parametrize(
    ("draw", "name"),
    [
        (lambda rng: rng.zipf(2), "zipf"),
        (lambda rng: rng.poisson(1e9), "poisson"),
        (lambda rng: rng.binomial(10**12, 0.5, 3), "binomial"),
        (lambda rng: rng.beta(1000, 1e9), "gamma"),
        (lambda rng: rng.bytes(3), "bytes"),
        (lambda rng: rng.shuffle(deque([1, 2])), "shuffle"),
        (lambda rng: rng.choice(5, 2, replace=False, shuffle=False), "choice"),
        (lambda rng: rng.bit_generator.random_raw(), "bit_generator"),
        (lambda rng: stats.qmc.Sobol(2, rng=rng).random(), "bit_generator"),
    ],
)
def test_what_is_not_recorded_is_named(draw, name):
    draw(rng := recorded())
    assert rng._tape.lost == {name}


def test_scipys_laws_and_printing_keep_the_recording():
    rng = recorded()
    stats.t(3).rvs(5, random_state=rng), stats.fisk(3).rvs(random_state=rng), repr(rng)
    assert np.random.default_rng(rng) is rng
    assert (len(rng._tape.used), rng._tape.lost) == (2, set())


def test_a_saved_state_and_a_copy_repeat_the_draws_as_in_numpy():
    rng = recorded()
    draw, state = rng.random, rng.bit_generator.state
    first = draw()
    rng.bit_generator.state = state
    assert draw() == first
    for clone in (copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))):
        rng = recorded()
        assert clone(rng).normal() == rng.normal()


def test_no_entry_depends_on_how_far_a_tape_was_read():
    moves = [Move(seed, kind, 8) for seed, kind in enumerate((FRESH, REDRAW, NUDGE, tapes.WILD))]
    for law, lengths in itertools.product(range(3), ([1, 1, 1], [500, 3, 90])):
        tape = DrawTape(moves[0])
        for move, length in zip(moves[1:], lengths, strict=True):
            tape.read((law, 0), length)
            tape = tape.moved(move)
        grown, whole = tape.read((law, 0), 300), DrawTape(*moves).read((law, 0), 1000)
        np.testing.assert_array_equal(grown, whole[:300])


@pytest.mark.parametrize("notch", [0, 8, 40])
def test_the_last_bits_of_a_nudged_uniform_are_fair(notch):
    """A subclass of `random.Random` that has only `random` makes its choices from them."""
    words = (recorded(1, Move(2, NUDGE, notch)).random(10**5) * 2**53).astype(np.int64)
    assert stats.chisquare(np.bincount(words % 16)).pvalue > FALSE_ALARM

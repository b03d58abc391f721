import math
import random
from functools import partial

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from mpmath import mp

import boundkit as bk
from boundkit import strategies


def simplest(strategy, condition=lambda value: True, phases=(Phase.generate, Phase.shrink)):
    options = settings(max_examples=300, database=None, derandomize=False, phases=phases)
    return find(strategy, condition, settings=options, random=random.Random(0))


@given(strategies.either(strategies.finite_variance(), strategies.discrete()))
def test_the_variance_is_finite_and_the_text_reads_back(p):
    assert 0 < p.std() < math.inf
    assert bk.law(str(p)) == p


@given(strategies.finite_mean())
def test_only_the_mean_is_finite(p):
    assert math.isfinite(float(p.mean()))
    assert float(p.variance()) == math.inf


@given(strategies.bounded(-2, 5))
def test_bounded_laws_keep_to_their_interval(p):
    assert -2 <= p.support[0] < p.support[1] <= 5


@given(strategies.rare_atoms(n=1000, delta=1e-6))
def test_a_rare_atom_has_a_mass_between_1_over_n_and_delta_over_n(p):
    assert 1e-10 <= p.atoms.masses.min() <= 4e-3


@given(strategies.location_models())
def test_location_models_have_densities(p):
    assert p.has_density
    assert not p.atoms


@given(strategies.spectra(max_dim=9), strategies.psd_matrices(max_dim=9))
def test_spectra_fall_and_matrices_are_semidefinite(spectrum, matrix):
    assert spectrum[0] > 0 <= spectrum[-1]
    assert (np.diff(spectrum) <= 0).all()
    assert (matrix == matrix.T).all()
    values = np.linalg.eigvalsh(matrix)
    assert values[0] >= -1e-14 * values[-1]


@given(strategies.sizes(min_n=5, max_n=10**6, min_delta=1e-30))
def test_sizes_keep_to_their_ranges(size):
    n, delta = size
    assert isinstance(n, int)
    assert 5 <= n <= 10**6
    assert 1e-30 <= delta <= 0.1


def log_mgf(p, v):
    """From the atoms, or from the family's closed form."""
    if p.atoms:
        return mp.log(sum(mp.convert(w) * mp.exp(v * mp.convert(x)) for x, w in p.atoms))
    t = v * mp.convert(p.scale)
    return t * t / 2 if p.family.name == "norm" else -t - mp.log1p(-t)


@given(strategies.subgamma_vectors(max_dim=3))
def test_vectors_are_subgamma_and_their_sigma_is_nearly_the_least(vector):
    with mp.workdps(50):
        for p, sigma, c in zip(vector.law.marginals(), vector.sigma, vector.c, strict=True):
            sigma, edge = mp.mpf(str(sigma)), 1 / mp.mpf(str(c or 1))
            for v in (share * edge for share in (-1, -0.3, 0.01, 0.5, 1)):
                assert log_mgf(p, v) <= sigma * v * v / 2 * (1 + mp.mpf("1e-30"))
            if p.atoms and p.atoms.masses.min() < 1e-7:
                assert log_mgf(p, edge) > 0.97 * sigma * edge * edge / 2


def test_strategies_shrink_to_plain_cases():
    assert simplest(strategies.finite_variance()) == bk.law("bernoulli(p=0.5)")
    assert simplest(strategies.sizes()) == (1, 0.1)
    assert simplest(strategies.psd_matrices()).tolist() == [[1.0]]
    assert simplest(strategies.sizes(), lambda size: size[0] >= 10)[1] == 0.1


def test_hard_cases_are_within_easy_reach():
    first = partial(simplest, phases=[Phase.generate])
    assert first(strategies.finite_variance(), lambda p: p.tail_index < 2.2)
    assert first(strategies.subgamma_vectors(), lambda x: x.c[0] > 1000 * x.sigma[0] ** 0.5)


@pytest.mark.parametrize(
    "make",
    [
        lambda: strategies.bounded(1, 1),
        lambda: strategies.sizes(min_n=9, max_n=3),
        lambda: strategies.sizes(min_delta="1e-1000"),
        lambda: strategies.spectra(max_dim=0),
        lambda: strategies.family(abs, x=3),
    ],
)
def test_bad_ranges_are_refused(make):
    with pytest.raises(bk.InputError):
        make()

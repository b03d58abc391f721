"""The mixing bounds against routes that share none of their reasoning."""

import numpy as np
import pytest
from flint import arb, ctx
from mpmath import mp
from scipy import optimize, special, stats

import boundkit as bk
from boundkit.bounds.norm.bessel import log_sphere_mean
from boundkit.theorems.norm.mixing import GAUSSIAN_MIXING, SHIFTED_MIXING, SPHERE_MIXING


def worst_tail(sigma, c, radius):
    """By linear programming, the most mass beyond `radius` that a symmetric law on a grid has.

    The hypothesis is imposed on a grid of v only, and the law has no other constraint.
    """
    angles = np.linspace(0, np.pi, 24, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    lengths = np.repeat(radius * np.array([0, 0.15, 0.3, 0.5, 0.7, 0.85, 1]), len(angles))
    points = lengths[:, None] * np.tile(directions, (7, 1))
    edge = directions / np.linalg.norm(directions @ c.T, axis=1)[:, None]
    tilts = np.concatenate([share * edge for share in np.linspace(0.05, 1, 20)])
    limits = np.exp(np.einsum("ki,ij,kj->k", tilts, sigma, tilts) / 2)
    best = optimize.linprog(
        -1.0 * (lengths >= radius),
        A_ub=np.cosh(tilts @ points.T) / limits[:, None],
        b_ub=np.ones(len(tilts)),
        A_eq=np.ones((1, len(points))),
        b_eq=[1],
        options={"presolve": False},
    )
    return -best.fun


@pytest.mark.parametrize("scale", [0.3, 1, 3])
@pytest.mark.parametrize("shear", [0, 0.8])
def test_no_law_in_the_plane_breaks_a_bound(scale, shear):
    sigma, c = np.array([[1, 0.3], [0.3, 0.4]]), scale * np.array([[1, shear], [0, 1]])
    table = bk.Subgamma.from_glp23(sigma=sigma, c=c).compare(delta=0.01)
    assert worst_tail(sigma, c, float(table.answer)) <= 0.01
    assert worst_tail(sigma, c, 0.6 * float(table.answer)) > 0.01


@pytest.mark.parametrize(("small", "scale"), [(0.02, 1), (0.05, 3)])
def test_no_law_in_the_plane_breaks_a_split_spectrum(small, scale):
    x = bk.Subgamma.from_glp23(sigma=[1, small], c=scale)
    sigma, c, radius = np.diag([1, small]), scale * np.eye(2), float(x.radius(delta=0.01))
    assert "split spectrum" in x.latex(delta=0.01)
    assert worst_tail(sigma, c, radius) <= 0.01 < worst_tail(sigma, c, 0.85 * radius)


@pytest.mark.parametrize(("p", "n"), [(0.5, 30), (0.01, 2000), (0.001, 50)])
def test_a_bounded_mean_keeps_the_promise_exactly(p, n):
    x = bk.Subgamma.from_bounded(covariance=[p * (1 - p)], bound=1 - p)
    counts = np.arange(n + 1)
    mass, errors = stats.binom.pmf(counts, n, p), np.abs(counts / n - p)
    radius = float(x.radius(n=n, delta=1e-6))
    assert mass[errors > radius].sum() <= 1e-6 < mass[errors > 0.6 * radius].sum()


def test_a_gamma_mean_keeps_the_promise_and_breaks_the_other_meaning():
    def tail(radius):
        return stats.gamma.sf(20 * (1 + float(radius)), 20)

    asked = {"n": 20, "delta": 1e-6}
    assert tail(bk.Subgamma(sigma=1, c=1, dim=1).radius(**asked)) <= 1e-6
    assert tail(bk.Subgamma.from_glp23(sigma=1, c=1, dim=1).radius(**asked)) > 1e-6


@pytest.mark.parametrize(("d", "t", "sphere"), [(2, 0.5, 1.0), (3, 0.9, 3.0), (6, 0.9, 4.0)])
def test_the_sphere_numerator_bounds_its_average(d, t, sphere):
    spectrum = 1 / np.arange(1, d + 1) ** 2
    points = np.random.default_rng(0).normal(size=(200_000, d)) ** 2
    average = np.exp(sphere**2 * (points @ spectrum) / points.sum(axis=1) / 2).mean()
    given = {"op_norm": 1, "c_norm": 0, "n": 1, "d": d, "bessel": 2, "t": t, "sphere": sphere}
    bound = 1 + SPHERE_MIXING.floats(**given, log_det=-np.log1p(-t * spectrum).sum())
    assert 1.01 * average < bound < 3 * average  # the average is known to 0.5%


@pytest.mark.parametrize("d", [1, 2, 64, 65, 200, 2000])
def test_the_bessel_bound_is_below_the_function_and_close(d):
    for z in ("0.001", "1", "30", "100", "1000", "20000"):
        with mp.workdps(40), ctx.workprec(150):
            truth = mp.log(mp.hyp0f1(mp.mpf(d) / 2, mp.mpf(z) ** 2 / 4, maxterms=10**6))
            loss = truth - mp.mpf(log_sphere_mean(d, arb(z)).mid().str(40, radius=False))
        assert -1e-30 < loss < (3 / d**2 if d > 64 else 1e-30)


@pytest.mark.parametrize(("n", "delta"), [(1, 1e-12), (30, 1e-3), (10**4, 0.2)])
def test_the_search_finds_each_optimum(n, delta):
    spectrum = 1 / np.arange(1, 21)
    c = {"c_norm": 1, "c_frobenius": spectrum.sum() ** 0.5, "c_gram": np.linalg.norm(spectrum)}
    t = special.expit(np.linspace(-10, 6, 600))[:, None]
    shared = {
        "t": t,
        "log_det": -np.log1p(-t * spectrum).sum(axis=1)[:, None],
        "op_norm": 1,
        "n": n,
    }
    free = np.geomspace(1e-3, 300, 300)
    grids = {
        "gaussian_mixing": GAUSSIAN_MIXING.floats(**shared, **c, q=free, delta=delta),
        "shifted_mixing": SHIFTED_MIXING.floats(**shared, **c, k=free, delta=delta),
    }
    bounds = (
        bk.Subgamma.from_glp23(sigma=spectrum, c=spectrum**0.5).compare(n=n, delta=delta).bounds
    )
    for method, grid in grids.items():
        assert 0.995 * grid.min() < bounds[method] <= grid.min()
    sphere = np.geomspace(0.1, n, 300)
    bessel = special.hyp0f1(10, np.minimum(sphere * float(bounds["sphere_mixing"]), 500) ** 2 / 4)
    tails = SPHERE_MIXING.floats(**shared, c_norm=1, d=20, sphere=sphere, bessel=bessel)
    assert 0.999999 * delta < tails.min() < 1.05 * delta


def test_shifted_mixing_wins_where_one_direction_of_c_dominates():
    spectrum = 1 / np.arange(1, 201) ** 2
    table = bk.Subgamma.from_glp23(sigma=spectrum, c=spectrum**0.5).compare(delta=1e-30)
    assert table.method == "shifted_mixing"
    assert table.answer < 0.75 * float(table.bounds["gaussian_mixing"])

"""What the user states is read in the way that makes the radius true."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import boundkit as bk
import estimators

ASKED = {"n": 1000, "delta": 1e-6}


def gamma_tail(shape, n, radius):
    total = stats.gamma(n * shape)
    return total.sf(n * (shape + radius)) + total.cdf(n * (shape - radius))


@pytest.mark.parametrize(
    ("shape", "n", "delta"), [(1, 100, 1e-9), (1, 10, 1e-6), (0.1, 1000, 1e-12), (5, 1, 1e-3)]
)
def test_a_textbooks_constants_give_a_true_radius_by_default(shape, n, delta):
    default, paper = (
        float(build(sigma=shape, c=1, dim=1).radius(n=n, delta=delta))
        for build in (bk.Subgamma, bk.Subgamma.from_glp23)
    )
    assert gamma_tail(shape, n, default) <= delta
    assert paper < default
    assert n == 1 or gamma_tail(shape, n, paper) > delta


def test_a_full_matrix_is_not_its_diagonal():
    radius = float(bk.Subgamma(sigma=np.ones((10, 10)), c=0).radius(delta=1e-12))
    assert radius == pytest.approx(24.29, abs=0.01)
    assert 2 * stats.norm.sf(radius / math.sqrt(10)) <= 1e-12


def labelled(kind, matrix, order):
    names = ["abc"[i] for i in order]
    if kind == "frame":
        return pd.DataFrame(matrix[np.ix_(order, order)], index=names, columns=names)
    series = pd.Series(matrix.diagonal()[list(order)], index=names)
    return {"series": series, "column": series.to_frame(), "dict": dict(series)}[kind]


KINDS = st.sampled_from(["frame", "series", "column", "dict"])


@given(st.lists(st.tuples(KINDS, st.permutations(range(3))), min_size=3, max_size=3))
def test_labels_align_on_every_kind_of_operand(choices):
    roots = np.random.default_rng(0).normal(size=(3, 3, 3)) * [[10], [1], [0.1]]
    full = [roots[0] @ roots[0].T, np.abs(roots[1].T), (roots[2] @ roots[2].T)[::-1, ::-1]]
    plain = [
        x if kind == "frame" else x.diagonal() for x, (kind, _) in zip(full, choices, strict=True)
    ]
    named = [labelled(kind, x, order) for x, (kind, order) in zip(full, choices, strict=True)]
    found, truth = (
        float(bk.Subgamma(sigma=sigma, c=c).radius(**ASKED, metric=metric))
        for sigma, c, metric in (named, plain)
    )
    assert found == pytest.approx(truth, rel=1e-8)


SIGMA = pd.DataFrame([[100, 0], [0, 1]], index=["a", "b"], columns=["a", "b"])


@pytest.mark.parametrize(
    "metric", [pd.Series({"b": 0.01, "a": 1}), pd.Series({"B": 0.01, "A": 1}), pd.Series([1, 0.01])]
)
def test_a_labelled_metric_weighs_the_variable_that_it_names(metric):
    for sigma in (SIGMA, SIGMA.set_axis([0, 1], axis=1)):
        radius = bk.Subgamma(sigma=sigma, c=0).radius(**ASKED, metric=metric)
        assert float(radius) == pytest.approx(1.727, abs=1e-3)


@pytest.mark.parametrize(
    ("c", "metric", "cause"),
    [
        (0, {"b": 1, "c": 2}, "labels disagree"),
        (0, {"x": 1, "y": 2}, "labels disagree"),
        (0, pd.Series([1, 2], index=["b", "b"]), "each once"),
        ([1, 2], {"b": 1, "a": 2}, "that of c is unknown"),
    ],
)
def test_labels_that_leave_the_order_open_are_refused(c, metric, cause):
    with pytest.raises(bk.InputError, match=cause):
        bk.Subgamma(sigma=SIGMA, c=c).radius(**ASKED, metric=metric)


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        ([[2, 0.333333], [0.333334, 1]], None),
        ([[1, 0.666667], [0.666667, 0.444444]], None),
        (["1/3", "2"], None),
        ([[2, 0.3], [0.4, 1]], "not symmetric"),
        ([[1, 2], [2, 1]], "not positive semidefinite"),
    ],
)
def test_one_matrix_is_read_alike_everywhere(metric, cause):
    model = bk.GaussianMixture([1], [[0, 0]], [1])
    for ask in (
        lambda: bk.Subgamma(sigma=1, c=0, dim=2).radius(**ASKED, metric=metric),
        lambda: estimators.location_radius(model, **ASKED, metric=metric, method="mean"),
    ):
        if cause is None:
            assert 0.1 < ask() < 0.3
        else:
            with pytest.raises(bk.InputError, match=cause):
                ask()


def test_a_bound_on_the_covariance_may_exceed_what_the_norm_allows():
    x = bk.Subgamma.from_bounded(covariance=1, bound=2, dim=64)
    table = x.compare(**ASKED)
    assert table.trace.text() == "4"
    assert "not each coordinate" in x.notes[0]
    # Uniform on ±2 times the first four axes: the covariance is 1 there, and the norm is 2.
    same = bk.Subgamma.from_bounded(covariance=[1] * 4 + [0] * 60, bound=2).compare(**ASKED)
    for method in same.bounds.keys() - {"sphere_mixing", "glp23"}:
        assert float(table.bounds[method]) == pytest.approx(float(same.bounds[method]), rel=1e-9)
    # The cap proves nothing about the rank: the true covariance may be I/16.
    assert 1.05 * float(same.bounds["sphere_mixing"]) < table.bounds["sphere_mixing"]
    assert "trace at most $4$" in x.latex(**ASKED)


@pytest.mark.parametrize("metric", [None, [1, 3, 0.5, 2]])
def test_a_capped_trace_covers_every_covariance_that_it_allows(metric):
    upper, asked = np.array([3, 2, 1.5, 1]), {**ASKED, "metric": metric}
    capped = bk.Subgamma.from_bounded(covariance=upper, bound=2, trace=4).compare(**asked).bounds
    for shares in [*itertools.product([0.1, 1], repeat=4), *(1 - 0.4 * np.tri(4))]:
        true = upper * shares * min(1, 4 / (upper @ shares))
        x = bk.Subgamma.from_bounded(covariance=true, bound=2)
        for method in capped:
            assert x.rough_radius(**asked, method=method) <= 1.000001 * float(capped[method])


def test_a_capped_trace_needs_no_list_of_every_dimension():
    table = bk.Subgamma.from_bounded(covariance=1e-6, bound=1, dim=10**12).compare(**ASKED)
    assert (table.trace.text(), table.dimension) == ("1", 10**12)


@pytest.mark.parametrize(("covariance", "dim"), [(1, 64), ([0.25, 0.2, 0.1] * 3, None)])
def test_a_bound_that_may_be_for_one_coordinate_is_refused(covariance, dim):
    with pytest.raises(bk.UnmetHypothesisError, match=r"one coordinate.*--trace"):
        bk.Subgamma.from_bounded(covariance=covariance, bound=1, dim=dim)
    stated = bk.Subgamma.from_bounded(covariance=covariance, bound=1, trace=1, dim=dim)
    assert stated.radius(**ASKED) < 0.2


def test_a_matrix_in_long_form_is_no_spectrum():
    with pytest.raises(bk.InputError, match="long form"):
        bk.Subgamma(sigma=SIGMA.stack(), c=0)

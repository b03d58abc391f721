"""A matrix from a file covers its own rounding, and keeps its labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk

FILES = Path(__file__).with_name("files")
ASKED = ("--c", 0, "-n", 100, "--delta", 1e-6, "--json")


@pytest.mark.parametrize(
    ("name", "truth"),
    [("cov_6places.csv", [1.4e-6, 4e-7, 4e-7]), ("cov_all_zero.csv", [[4.9e-7] * 2] * 2)],
)
def test_the_radius_holds_for_the_matrix_that_was_rounded(cli, name, truth):
    needed = float(bk.Subgamma(sigma=truth, c=0).radius(n=100, delta=1e-6))
    answer = cli("norm", "--sigma", FILES / name, *ASKED).json
    assert needed <= float(answer["radius"]) < 2 * needed
    assert "--exact-decimals" in answer["notes"][0]
    exact = cli("norm", "--sigma", FILES / name, *ASKED, "--exact-decimals").json
    assert float(exact["radius"]) < needed


@pytest.mark.parametrize("text", ["4,1,1", "4.0,1.0,1.0"])
def test_a_typed_list_is_exact(cli, text):
    assert cli("norm", "--sigma", text, *ASKED).json["trace"] == "6"


def test_rounding_that_cannot_matter_is_left_alone(cli, tmp_path):
    np.savetxt(path := tmp_path / "s.csv", [[4, 1], [1, 2]], "%f")
    answer = cli("norm", "--sigma", path, *ASKED).json
    assert (answer["trace"], answer["notes"]) == ("6", [])


def test_a_metric_may_magnify_the_rounding(cli, tmp_path):
    np.savetxt(path := tmp_path / "s.csv", np.diag([1, 4e-7]), "%f")
    answer = cli("norm", "--sigma", path, "--metric", "1,1e9", *ASKED).json
    assert float(answer["trace"]) >= 401


@given(
    seed=st.integers(0, 10**6),
    d=st.integers(2, 6),
    form=st.sampled_from(["%.1f", "%.3f", "%f", "%.1e", "%.4e"]),
    size=st.sampled_from([1e-4, 0.1, 30]),
    kind=st.sampled_from(["sigma", "shuffled", "c", "spectrum"]),
)
@settings(max_examples=150)
def test_what_is_read_is_at_least_what_was_rounded(tmp_path_factory, seed, d, form, size, kind):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("matrix") / "m.csv"
    a = size * rng.normal(size=(d, d))
    truth, names = a.T @ a, list("abcdef")[:d]
    saved = pd.DataFrame(a if kind == "c" else truth, names, names)
    if kind == "spectrum":
        saved, truth = pd.Series(truth.diagonal(), names), np.diag(truth.diagonal())
    (saved.sample(frac=1, random_state=seed) if kind == "shuffled" else saved).to_csv(
        path, float_format=form
    )
    read = bk.io.read_matrix(path, scale=kind == "c", rows=f":{d + 1}")
    values = np.array(read.values, float)
    if kind == "c":
        values = values.T @ values
    else:
        values = np.diag(values) if kind == "spectrum" else values[np.argsort(read.labels)]
    assert np.linalg.eigvalsh(values - truth)[0] >= 0


@pytest.mark.parametrize("header", [True, False])
def test_a_series_keeps_its_labels(tmp_path, header):
    pd.Series({"b": 0.01, "a": 1}).to_csv(tmp_path / "m.csv", header=header)
    read = bk.io.read_matrix(tmp_path / "m.csv")
    assert (read.values, read.header, read.labels) == (["0.01", "1.0"], ("b", "a"), ("b", "a"))


def test_a_column_that_numbers_the_rows_leaves_the_names(tmp_path):
    (tmp_path / "m.csv").write_text("row,b,a\n1,4,1\n2,1,3\n")
    read = bk.io.read_matrix(tmp_path / "m.csv")
    assert (read.values.tolist(), read.header) == ([[4, 1], [1, 3]], ("b", "a"))


@pytest.mark.parametrize("text", ["k,cov\nu,4\nu,3\nv,3\nv,4\n", "u,u,4\nu,v,3\nv,v,4\n"])
def test_long_form_is_no_spectrum(tmp_path, text):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(bk.InputError, match="square table"):
        bk.io.read_matrix(tmp_path / "m.csv")

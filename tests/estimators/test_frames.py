from functools import partial

import numpy as np
import pandas as pd
import pytest

import boundkit as bk
import estimators

FRAME = pd.DataFrame(
    np.random.default_rng(0).normal(size=(442, 10)) + np.arange(10), columns=list("jihgfedcba")
)
MODEL = bk.Product(["norm()"] * 10)
BY_COLUMN = {
    "median_of_means": partial(estimators.median_of_means, delta=0.05),
    "catoni": partial(estimators.catoni, delta=0.05, sd=1),
    "lee_valiant": partial(estimators.lee_valiant, delta=0.05),
    "trimmed_mean": partial(estimators.trimmed_mean, delta=0.05),
    "local_mle": partial(estimators.local_mle, model="norm()", r=1, start=4, averaged=True),
    "locate": lambda x: estimators.locate(x, model="norm()", delta=0.05).estimate,
}
WHOLE = {
    "filtered_mean": partial(estimators.filtered_mean, delta=0.05),
    "geometric": partial(estimators.geometric_median_of_means, delta=0.05),
    "local_mle": partial(estimators.local_mle, model=MODEL, r=0.1, start=np.arange(10), rng=0),
    "global_mle": partial(estimators.global_mle, model=MODEL, delta=0.05, r=1, rng=0),
    "locate": lambda x: estimators.locate(x, model=MODEL, delta=0.05, method="mean").estimate,
}


@pytest.mark.parametrize("estimate", BY_COLUMN.values(), ids=BY_COLUMN)
def test_each_column_is_a_data_set(estimate):
    expected = {name: estimate(FRAME[name].to_numpy()) for name in FRAME}
    assert estimate(FRAME).to_dict() == pytest.approx(expected, rel=1e-9)
    for column in (FRAME["c"], FRAME[["c"]], FRAME[["c"]].convert_dtypes()):
        assert isinstance(estimate(column), float)
        assert estimate(column) == pytest.approx(expected["c"], rel=1e-9)


@pytest.mark.parametrize("estimate", BY_COLUMN.values(), ids=BY_COLUMN)
def test_the_vectors_in_a_series_are_not_taken_for_data_sets(estimate):
    with pytest.raises(bk.InputError, match="holds vectors"):
        estimate(pd.Series(list(np.random.default_rng(0).normal(size=(50, 100)))))


@pytest.mark.parametrize("estimate", WHOLE.values(), ids=WHOLE)
def test_a_vector_keeps_the_labels(estimate):
    expected = dict(zip(FRAME, estimate(FRAME.to_numpy()), strict=True))
    assert estimate(FRAME).to_dict() == pytest.approx(expected, rel=1e-9)


def test_two_stages_on_the_line_take_each_column():
    found = estimators.global_mle(FRAME, model="norm()", delta=0.05, rng=0)
    assert found.to_dict() == pytest.approx(dict(zip(FRAME, range(10), strict=True)), abs=0.3)


def test_a_frame_with_one_row_is_one_sample_of_each_column():
    assert BY_COLUMN["locate"](FRAME[:1]).to_dict() == FRAME.iloc[0].to_dict()


@pytest.mark.parametrize("x", [FRAME[:0], FRAME[[]]])
def test_an_empty_frame_is_refused(x):
    with pytest.raises(bk.InputError, match="a row and a column"):
        BY_COLUMN["median_of_means"](x)


def test_an_error_bar_takes_one_column():
    bar = partial(estimators.estimate_mean, delta=0.05, sd=1, rng=0)
    assert bar(FRAME[["c"]]) == bar(FRAME["c"]) == bar(FRAME["c"].to_numpy())
    with pytest.raises(bk.InputError, match="10 columns; pass one"):
        bar(FRAME)


def test_labelled_operands_follow_the_columns():
    start = FRAME.mean()
    step = partial(estimators.local_mle, FRAME, model="laplace()", r=0.5, averaged=True)
    assert step(start=start.sort_index()).equals(step(start=start.to_numpy()))
    with pytest.raises(bk.InputError, match="same distinct labels"):
        step(start=start.rename({"a": "z"}))
    x, model = FRAME[["j", "i"]] * [10, 1], bk.Product(["norm(0, 10)", "norm()"])
    run = partial(estimators.locate, x, model=model, delta=0.05, method="order")
    matrix = pd.DataFrame([[0.01, 0], [0, 1]], index=["i", "j"], columns=["i", "j"])
    for metric in (matrix, pd.Series({"i": 0.01, "j": 1})):
        assert run(metric=metric).radius == run(metric=[1, 0.01]).radius


def test_a_metric_from_a_dictionary_or_a_file_follows_the_columns(tmp_path):
    x, model = FRAME[["j", "i"]] * [10, 1], bk.Product(["norm(0, 10)", "norm()"])
    run = partial(estimators.locate, x, model=model, delta=0.05, method="order")
    (tmp_path / "m.csv").write_text(",i,j\ni,0.01,0\nj,0,1\n")
    for metric in ({"i": 0.01, "j": 1}, bk.io.read_matrix(tmp_path / "m.csv")):
        assert run(metric=metric).radius == run(metric=[1, 0.01]).radius
    with pytest.raises(bk.InputError, match="labels disagree"):
        run(metric={"i": 0.01, "z": 1})


def test_a_refusal_names_its_place_in_the_frame():
    with pytest.raises(bk.InputError, match="in column c"):
        BY_COLUMN["locate"](FRAME.assign(c=100 * FRAME["c"]))
    with pytest.raises(bk.InputError, match=r"x\[300, 7\] is nan"):
        BY_COLUMN["catoni"](FRAME.assign(c=FRAME["c"].drop(300)))


@pytest.mark.parametrize(
    "column", [["x"] * 442, pd.date_range("2020", periods=442), pd.array([1] * 441 + [None])]
)
def test_a_column_that_is_not_all_numbers_is_refused(column):
    for x in (FRAME.assign(c=column), pd.Series(column)):
        with pytest.raises(bk.InputError):
            BY_COLUMN["median_of_means"](x)

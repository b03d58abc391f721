"""A row that sums up the others is refused, and ordinary data seldom are."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundkit import InputError, io


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("summaries") / "t.csv"

    def from_rows(rows):
        path.write_text("\n".join(map(str, rows)), encoding="utf-8")
        return io.read_column(path, column="x").values

    return from_rows


@pytest.mark.parametrize("label", ["Overall", "avg", "Gesamt", "合計", ""])
@pytest.mark.parametrize("value", [100, 25])
def test_a_sum_or_mean_is_refused_under_any_label(read, label, value):
    with pytest.raises(InputError, match=r"line 6: .* --rows 2:5"):
        read(["k,x", "N,10", "S,20", "E,30", "W,40", f"{label},{value}"])


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("x 10 20 30 40 100", 6),
        ("x 12.5 30.25 7 16.58333333", 5),
        ("k,x World,817 a,500 b,17 c,300", 2),
        ("k,x a,10.01 b,20.02 c,30.03 all,60.07", 5),
        ("k,x a,12 b,31 ab,43 c,5 d,9 cd,14 e,1 f,1 g,1", 4),
        ("k,x a,120 b,31 c,7 sum,158 n,3 max,120", 5),
        ("k,x 1,5 2,9 3,4 median,5", 5),
        ("k,x 2024-01,5 2024-02,9 2024-03,4 max,9", 5),
        ("k,n,x a,120,0.5 b,31,0.25 c,7,0.1 all,158,0.43", 5),
        ("k,x a,1 b,0 c,1 d,1 e,0 all,3", 7),
        ("x 1 0 1 1 0 1 1 0 1 1 1 8", 13),
    ],
)
def test_other_summaries_are_refused(read, rows, line):
    with pytest.raises(InputError, match=f"line {line}: this row"):
        read(rows.split())


@given(seed=st.integers(0, 1000), n=st.integers(3, 400), labelled=st.booleans())
def test_the_total_of_rounded_amounts_is_refused(read, seed, n, labelled):
    x = np.random.default_rng(seed).lognormal(5, 1, n)
    rows = [f"{'a,' * labelled}{value:.2f}" for value in [*x, x.sum()]]
    with pytest.raises(InputError, match=f"line {n + 2}: this row holds the sum"):
        read(["k," * labelled + "x", *rows])


@pytest.mark.parametrize(
    "rows",
    ["1 2 3", "1 2 3 4 5 6", "100 200 300", "0 1 0 1", "0 0 0 0", "5 5 5 5", "1 3 2", "1 2 4 8"],
)
@pytest.mark.parametrize("label", ["", "a,"])
def test_small_whole_numbers_may_add_up(read, rows, label):
    found = read([f"{label}x", *(label + row for row in rows.split())])
    assert found.tolist() == list(map(float, rows.split()))


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.integers(0, 2, n),
        lambda rng, n: rng.integers(1, 7, n),
        lambda rng, n: rng.integers(-5, 6, n),
        lambda rng, n: rng.poisson(2, n),
        lambda rng, n: rng.normal(0, 1, n).round(2),
        lambda rng, n: rng.lognormal(3, 1.5, n).round(),
    ],
)
def test_ordinary_data_are_seldom_refused(read, draw):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(200):
        try:
            read(["k,x", *(f"a,{value}" for value in draw(rng, 20))])
        except InputError:
            refused += 1
    assert refused <= 4


@pytest.mark.parametrize("label", ["Total", "MEAN:", "median"])
def test_a_row_that_calls_itself_a_summary_need_not_add_up(read, label):
    with pytest.raises(InputError, match=r"line 5: .* --rows 2:4"):
        read(["k,x", "N,10", "S,20", "E,30", f"{label},77"])

"""One table gives the same numbers in every format, encoding and size."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import boundkit as bk
from boundkit import InputError, io
from boundkit.io import grids, opening, parts

FRAME = pd.DataFrame({"name": ["Zoë", "Bo", "Cy"], "Größe": [1.125, -30.0, 1e-7]})
WRITERS = {
    "t.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "t.parquet": FRAME.to_parquet,
    "index.parquet": FRAME.set_axis([7, 3, 9]).to_parquet,
    "t.CSV.gz": FRAME.to_csv,
    "t.npz": lambda path: np.savez(path, x=FRAME["Größe"]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_column(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert io.read_column(path).values.tolist() == FRAME["Größe"].tolist()
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=name):
        io.read_column(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["€", "t °C", "µm", "½", "Größe", "x"])
def test_short_files_are_decoded_letter_for_letter(tmp_path, encoding, name):
    (path := tmp_path / "t.csv").write_bytes(f"{name}\r\n1\u00a0234,5\r\n".encode(encoding))
    assert io.read_text(path) == f"{name}\n1\u00a0234,5\n"


def test_one_of_several_sheets_or_arrays_must_be_named(tmp_path):
    np.savez(tmp_path / "t.npz", a=[1, 5], b=[2, 7])
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"x": [1, 5]}).to_excel(book, sheet_name="a")
        pd.DataFrame({"x": [2, 7]}).to_excel(book, sheet_name="b")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="'a, b'; pick one with --sheet"):
            io.read_column(path)
        assert io.read_column(path, sheet="B").values.tolist() == [2, 7]


def test_a_sheet_without_numbers_is_no_candidate(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"about": ["our data"]}).to_excel(book, sheet_name="Read me", index=False)
        pd.DataFrame({"x": [2, 7]}).to_excel(book, sheet_name="b")
    assert io.read_column(tmp_path / "t.xlsx").values.tolist() == [2, 7]


@pytest.mark.parametrize("bad", ["#DIV/0!", "1,234", "=A2+A3", None])
def test_a_bad_cell_of_a_sheet_is_refused(tmp_path, bad):
    pd.DataFrame({"x": [1.5, 2, bad, 4]}).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(InputError, match="line 4"):
        io.read_column(tmp_path / "t.xlsx")


def test_a_missing_value_in_parquet_is_refused(tmp_path):
    pd.DataFrame({"x": [1.5, None, 4]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="line 2"):
        io.read_column(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="no rows"):
        io.read_column(tmp_path / "t.parquet", column="x", rows="9:")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="extra `excel`"):
        io.read_column(tmp_path / "t.xlsx")


@given(
    seed=st.integers(0, 1000),
    n=st.integers(4, 300),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", " ."]),
    title=st.sampled_from(["", "Results of 2024\n\n", "# saved today\n"]),
    index=st.booleans(),
    quoting=st.sampled_from([0, 1]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
@example(
    seed=0, n=4, marks=" .", title="Results of 2024\n\n", index=True, quoting=0, encoding="utf-8"
)
@example(
    seed=0, n=40, marks=" .", title="Results of 2024\n\n", index=True, quoting=1, encoding="utf-8"
)
def test_whatever_pandas_writes_is_read_back(
    tmp_path_factory, seed, n, marks, title, index, quoting, encoding
):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 2)), columns=["é", "y"])
    how = {"sep": marks[0], "decimal": marks[1], "index": index, "quoting": quoting}
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_bytes((title + frame.to_csv(lineterminator="\r\n", **how)).encode(encoding))
    rows = None
    if marks == " ." and index and title.startswith("Results"):  # three words over three columns
        with pytest.raises(InputError, match="'Results of 2024' may be a heading or data"):
            io.read_table(path)
        rows = "4:"
    table = io.read_table(path, rows=rows, columns=["é", "y"] if rows else [])
    assert (table.values.tolist(), table.header) == (frame.to_numpy().tolist(), ("é", "y"))


def outcome(path):
    try:
        column = io.read_column(path, column="x")
    except InputError as error:
        return str(error)
    return column.values.tolist(), column.texts()


@pytest.mark.parametrize(("separator", "usual"), [(",", "0.25"), (";", "0,25"), (";", "7")])
@pytest.mark.parametrize(
    "late",
    [
        *("a|3", "a|1.234", "a|1,234", "a| 4 ", "a|+5", "a|0x10", "a|1_0", "a|1d3", "a|TRUE"),
        *("a|", "a|nan", "a|1e400", "a|1e-400", "a|0", "a", "a|1|2", "", "|", "# a|5", "#a|5"),
        *('"a|5', '"a\nb"|5', 'a|"5"', '"a"b|5', "é|−5"),
    ],
)
def test_the_short_cut_for_large_files_changes_nothing(
    tmp_path, monkeypatch, separator, usual, late
):
    monkeypatch.setattr(grids, "SAMPLE_ROWS", 5)
    lines = ["é|x", *[f"a|{usual}"] * 28, late, f"b|{usual}"]
    (path := tmp_path / "t.csv").write_bytes("\n".join(lines).replace("|", separator).encode())
    slow = outcome(path)
    monkeypatch.setattr(opening, "BLOCK", 64)
    for size in (len(usual) + 2, 10**4):  # a block for each line, and one for all
        monkeypatch.setattr(parts, "BLOCK", size)
        assert outcome(path) == slow


def test_a_nan_in_an_array_is_named_by_its_place_in_the_file(tmp_path):
    values = np.ones((9, 3))
    values[7, 2] = np.nan
    np.save(file := tmp_path / "x.npy", values)
    with pytest.raises(bk.InputError, match="row 8, column 3 is nan"):
        bk.io.read_column(file, column=3, rows="5:")


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 64)
    monkeypatch.setattr(parts, "BLOCK", 256)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_large_file_of_outputs_is_read_in_blocks(tmp_path, small_blocks, encoding):
    answers = ["yes", 'é, "no"', "# Title\n#include\n```\nf(1,2)\n```", "4e-123"]
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"é": rng.choice(answers, 900, p=[0.9, 0.04, 0.02, 0.04])})
    frame = frame.assign(right=rng.random(900) < 0.5, score=rng.random(900).round(1))
    text = "\ufeff" * (encoding == "utf-16-be") + frame.to_csv(lineterminator="\r\n")
    (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    table = io.read_table(path, columns=["right", "score"])
    assert table.values.tolist() == frame[["right", "score"]].to_numpy(float).tolist()
    assert list(map(float, table.texts())) == table.values.ravel().tolist()
    line = 1 + 700 + frame["é"][:700].str.count("\n").sum()
    assert table.place(699, 1) == f"{path}, line {line}, column score"
    assert len(io.read_column(path, column="right", rows=f":{line}").values) == 700


def test_a_large_file_that_has_changed_is_not_read_again(tmp_path, small_blocks):
    (path := tmp_path / "t.csv").write_text("x\n" + "0.5\n" * 300)
    column = io.read_column(path)
    path.write_text("x\n" + "0.25\n" * 300)
    with pytest.raises(InputError, match="has changed"):
        column.texts()


def test_parquets_integers_stay_exact_and_its_floats_binary(tmp_path):
    frame = pd.DataFrame({"n": [2**60 + 1, 5], "ok": [True, False], "x": np.float32([0.1, 2])})
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert io.read_table(path).values.tolist() == frame.to_numpy(float).tolist()
    assert io.read_table(path, columns=["n", "ok"]).texts() == [str(2**60 + 1), "1", "5", "0"]
    assert io.read_column(path, column="x").texts() is None


def test_parquets_rows_are_counted_across_batches(tmp_path):
    x = np.random.default_rng(0).random(70_000)
    x[-5] = np.nan
    pd.DataFrame({"x": x}).to_parquet(path := tmp_path / "t.parquet")
    assert io.read_column(path, rows="65000:66000").values.tolist() == x[64_999:66_000].tolist()
    with pytest.raises(InputError, match="line 69996,"):
        io.read_column(path, rows="65000:")

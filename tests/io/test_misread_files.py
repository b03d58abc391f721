"""Files with a tempting wrong reading, through the command line."""

import io
import os
import threading
from pathlib import Path

import pytest

FILES = Path(__file__).with_name("files")
MEAN = ("--method", "sample_mean", "--delta", 0.05, "--json")
NORM = ("--c", 0, "-n", 100, "--delta", 0.01, "--json")


@pytest.mark.parametrize(
    ("name", "cause", "options", "mean"),
    [
        ("total_all.csv", "line 6", ("--rows", "2:5"), 25),
        ("total_unlabelled.csv", "line 6", ("--rows", "2:5"), 25),
        ("thousands_dots.csv", "line 2", ("--decimal", ","), 1566.8),
        ("id_and_bool.csv", "user, converted", ("--column", "converted"), 2 / 3),
        ("first_row_timeout.csv", "line 2", ("--rows", "3:"), 6.8 / 3),
        ("pandas_series_0.csv", "line 1", ("--rows", "2:"), 75.5 / 3),
    ],
)
def test_a_refusal_names_the_option_that_gives_the_right_mean(cli, name, cause, options, mean):
    refusal = cli("estimate", FILES / name, *MEAN).refusal
    assert cause in refusal
    assert (options[0] if options[0] == "--column" else " ".join(options)) in refusal
    answer = cli("estimate", FILES / name, *MEAN, *options).json
    assert float(answer["estimate"]) == pytest.approx(mean)
    assert answer["column"] != "timeout"


@pytest.mark.parametrize(("name", "mean"), [("cp1252.csv", 3), ("utf16.txt", 2.5)])
def test_windows_encodings_are_read(cli, name, mean):
    assert float(cli("estimate", FILES / name, *MEAN).json["estimate"]) == mean


@pytest.mark.parametrize(
    ("name", "cause"), [("cov_long_form.csv", "long form"), ("matlab_scaled.txt", "a factor")]
)
def test_what_is_no_plain_matrix_is_refused(cli, name, cause):
    assert cause in cli("norm", "--sigma", FILES / name, *NORM).refusal


@pytest.mark.parametrize("text", ["2,500", "1,000,000", "0,5", "1,05"])
def test_a_list_that_may_be_one_number_needs_brackets(cli, text):
    assert f"[{text}]" in cli("norm", "--sigma", text, *NORM).refusal
    assert cli("norm", "--sigma", f"[{text}]", *NORM).json["dimension"] == text.count(",") + 1


def test_a_dash_is_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("x\n1.5\n4.5\n".encode("utf-16"))))
    assert cli("estimate", "-", *MEAN).json["estimate"] == "3.0"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_opened_once(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["4,1\n1,3\n"], daemon=True).start()
    assert cli("norm", "--sigma", pipe, *NORM).json["trace"] == "7"


def test_rows_meant_for_one_file_do_not_cut_another(cli):
    both = ("hellinger", FILES / "total_all.csv", FILES / "cp1252.csv", "--rows", "2:5")
    assert "once for each file" in cli(*both).refusal
    assert cli(*both, "--rows", "").out.count("the 4 values") == 2
    assert "only once" in cli("hellinger", "-", "-").refusal


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        *((f"x\n1.5\n{cell}\n2.5\n", (), "line 3") for cell in ("#NV", "#####", "#¡DIV/0!")),
        ("k,x\na,1.5\n# of cups,3.1\nb,2.5\n", (), "line 3"),
        ("order,x\n#1000,1.5\n#1001,2.5\n", (), "in quotes"),
        ('item,x\npipe,1.5\n",2.5\n",7.25\nrod,3.1\n', ("--column", "x"), "ditto"),
        ("name,10,20\na,1.5,7\nb,2.5,9\nc,4.25,3\n", ("--column", 2), "--rows 2:"),
        ("Gewicht, kg\n28,38\n45,68\n27,95\n", (), "--decimal ,"),
        ("x\n82 829\n14 200\n9 050\n", (), "thousands"),
        ("x\n12.1\n15.7\n9.4\n22.8\n17.3\n11.6\n\n14.81667\n4.851976\n", (), "line 9"),
        ("k,x\na,12.1\nb,15.7\nc,9.4\nStd Dev,3.16\n", (), "line 5"),
        ('x\n"$1,733.22"\n$15.00\n', (), "currency"),
    ],
)
def test_no_row_is_lost_or_added_without_a_word(cli, tmp_path, text, options, cause):
    (tmp_path / "x.csv").write_text(text, encoding="utf-8")
    assert cause in cli("estimate", tmp_path / "x.csv", *MEAN, *options).refusal


def test_a_label_that_starts_like_a_comment_costs_no_dimension(cli, tmp_path):
    (tmp_path / "s.csv").write_text(",# visits,b\n# visits,900,1\nb,1,2\n")
    assert "line 2" in cli("norm", "--sigma", tmp_path / "s.csv", *NORM).refusal
    (tmp_path / "s.csv").write_text(',# visits,b\n"# visits",900,1\n# a remark\n# 5,5,5\nb,1,2\n')
    assert cli("norm", "--sigma", tmp_path / "s.csv", *NORM).json["dimension"] == 2

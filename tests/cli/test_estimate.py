import math
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats


@pytest.fixture
def data(tmp_path):
    def save(values, header="loss"):
        path = tmp_path / "data.csv"
        np.savetxt(path, values, header=header, comments="", delimiter=",")
        return path

    return save


LOSSES = np.random.default_rng(0).exponential(size=2000)


def test_a_bound_on_the_sd_gives_catonis_radius(cli, data):
    answer = cli("estimate", data(LOSSES), "--delta", "1e-6", "--sd", "1.5", "--json").json
    big_l = math.log(2e6)
    assert float(answer["radius"]) == pytest.approx(1.5 * math.sqrt(2 * big_l / (2000 - 2 * big_l)))
    assert abs(float(answer["estimate"]) - 1) < float(answer["radius"])
    assert (answer["method"], answer["n"]) == ("catoni", 2000)


def test_data_alone_give_no_radius(cli, data):
    assert cli("estimate", data(LOSSES), "--delta", "0.01", "--json").json["radius"] is None
    shown = cli("estimate", data(LOSSES), "--delta", "0.01").out
    assert "No radius can be proven" in shown
    assert "no guarantee" in shown


def test_a_periodic_file_does_not_bias_the_groups(cli, data):
    values = np.tile([21.0] + [0.0] * 20, 500)  # 21 groups, one of which would hold every 21
    run = cli(
        "estimate",
        data(values),
        "--delta",
        "0.01",
        "--method",
        "median-of-means",
        "--json",
        "--seed",
        0,
    )
    assert float(run.json["estimate"]) == pytest.approx(1, abs=0.2)


def test_a_fresh_seed_is_reported_and_repeats_the_run(cli, data):
    command = ("estimate", data(LOSSES), "--delta", "0.01", "--method", "median_of_means")
    first, second = (cli(*command, "--json").json for _ in range(2))
    assert first["seed"] != second["seed"]
    assert cli(*command, "--json", "--seed", first["seed"]).json == first
    assert ["seed", "7"] in map(str.split, cli(*command, "--seed", 7).out.splitlines())


def test_a_model_gives_a_location(cli, data):
    answer = cli(
        "estimate", data(LOSSES + 7), "--delta", "0.01", "--model", "expon()", "--json"
    ).json
    assert abs(float(answer["estimate"]) - 7) <= float(answer["radius"]) < 0.002


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--delta", "1"], "delta"),
        (["--delta", "0.1", "--sd", "0"], "sd must be positive"),
        (["--delta", "0.1", "--method", "mode"], "method must be"),
        (["--delta", "0.1", "--method", "catoni"], "needs sd"),
        (["--delta", "0.1", "--sd", "1", "--model", "norm()"], "not both"),
        (["--delta", "0.1", "--column", "gain"], "no column"),
    ],
)
def test_bad_arguments_are_refused(cli, data, arguments, cause):
    assert cause in cli("estimate", data(LOSSES), *arguments).refusal


def test_the_radius_covers_the_rounding_of_far_data(cli, tmp_path):
    path, mean = tmp_path / "clock.csv", 1_700_000_000_000_000_100
    path.write_text("time\n" + f"{mean - 10}\n{mean + 10}\n" * 500)
    answer = cli("estimate", path, "--delta", 0.01, "--sd", 10, "--json").json
    assert 1 < abs(int(float(answer["estimate"])) - mean) < float(answer["radius"]) < 1100


RESULTS = "item,a,b\n" + "".join(f"q{i},{int(i % 30 > 0)},{int(i % 9 > 0)}\n" for i in range(900))
UNIT = np.random.default_rng(1).normal(size=(500, 40)).astype("f4")
UNIT /= np.linalg.norm(UNIT, axis=1, keepdims=True)
IN_RANGE = ("--support", "0,1", "--delta", 0.05)


@pytest.fixture
def saved(tmp_path):
    def save(contents, name="results.csv"):
        path = tmp_path / name
        if isinstance(contents, str):
            path.write_text(contents)
        else:
            np.save(path := path.with_suffix(".npy"), contents)
        return path

    return save


def test_a_range_gives_clopper_and_pearsons_interval(cli, saved):
    answer = cli("estimate", saved(RESULTS), "--column", "A", *IN_RANGE, "--json").json
    exact = stats.binomtest(870, 900).proportion_ci()
    assert [float(answer["lower"]), float(answer["upper"])] == pytest.approx(exact, rel=1e-9)
    assert (answer["method"], answer["column"], answer["certified"]) == ("gaffke", "a", True)
    assert "[0, 1]" in answer["assumed"]
    assert "--support" in cli("estimate", saved(RESULTS), "--column", "a", "--delta", 0.05).out


def test_minus_estimates_the_paired_difference(cli, saved):
    pair = (saved(RESULTS), "--column", "a", "--minus", "b")
    answer = cli("estimate", *pair, *IN_RANGE, "--json").json
    assert float(answer["estimate"]) == pytest.approx(70 / 900)
    assert 0 < float(answer["lower"]) < 70 / 900 < float(answer["upper"]) < 0.11
    assert answer["column"] == "a - b"
    by_sd = cli("estimate", *pair, "--sd", 1, "--method", "mean", "--delta", 0.05, "--json").json
    assert float(by_sd["estimate"]) == pytest.approx(70 / 900)


def test_vectors_are_read_from_any_format(cli, saved):
    asked = ("--max-norm", 1, "--delta", 1e-6, "--json")
    answer = cli("estimate", saved(UNIT), *asked).json
    assert list(map(float, answer["estimate"])) == pytest.approx(UNIT.mean(axis=0, dtype=float))
    assert (answer["n"], answer["lower"]) == (500, None)
    rows = [f"{i},{','.join(f'{y:.6f}' for y in row)}" for i, row in enumerate(UNIT)]
    text = saved("\n".join(["id," + ",".join(f"e{j}" for j in range(40)), *rows]))
    assert "--column 2:" in cli("estimate", text, *asked).refusal
    again = cli("estimate", text, "--column", "2:", *asked).json
    assert float(again["radius"]) == pytest.approx(float(answer["radius"]), rel=1e-4)


def test_a_list_on_one_line_is_numbers(cli, saved):
    assert cli("estimate", saved("0,1,1,0.5\n"), *IN_RANGE, "--json").json["n"] == 4


@pytest.mark.parametrize(
    ("contents", "arguments", "message"),
    [
        ("Run 7\n\na,b\n0.5,1\n\n0.25,1.5\n", ["--column", "b"], "line 6, column b is 1.5, but"),
        ("a,b\n0.5,1\n0.25,1.5\n", ["--column", "a", "--minus", "b"], "line 3, column b is 1.5"),
        ("a,b\n0.5,1\n0.25,1.5\n", [], "line 3, column b is 1.5"),
        (np.array([0.5, np.nan]), [], "row 2, column 1 is nan"),
        ("0,5\n0,25\n0,75\n", [], "--decimal ,"),
        (RESULTS, ["--column", "a", "--column", "b", "--minus", "b"], "one column from one"),
        (RESULTS, ["--minus", "b"], "--minus needs --column"),
        (RESULTS, ["--sd", 1], "give --support or --sd, not both"),
        (RESULTS, ["--support", "0,5,1"], "two numbers"),
    ],
    ids=range(9),
)
def test_bad_data_are_refused_with_their_line(cli, saved, contents, arguments, message):
    assert message in cli("estimate", saved(contents), *IN_RANGE, *arguments).refusal


def test_a_long_vector_is_refused_with_its_row(cli, saved):
    file = saved(np.vstack([UNIT, 1.001 * UNIT[:1]]))
    refusal = cli("estimate", file, "--max-norm", 1, "--rows", "101:", "--delta", 0.05).refusal
    assert "row 501 is at a distance of 1.001" in refusal.replace("1.000999", "1.001")


def test_a_plan_needs_no_file_and_labels_its_forecast(cli, saved):
    plan = ("estimate", *IN_RANGE, "--radius", 0.01, "--json")
    alone, guessed = cli(*plan).json, cli(*plan, "--guess", "bernoulli(p=29/30)").json
    piloted = cli(*plan, saved(RESULTS), "--column", "a").json
    assert alone["forecast"] is None
    assert 9604 < alone["worst_case"] == piloted["worst_case"]
    assert piloted["forecast"] == pytest.approx(guessed["forecast"], rel=0.01)
    assert "no guarantee" in cli(*plan[:-1], "--guess", "uniform()").out


def test_latex_and_a_plot_state_the_result(cli, saved, tmp_path):
    plot = ("--latex", "--anytime", "--plot", tmp_path / "path.svg")
    numbers = cli("estimate", saved(RESULTS), "--column", "a", *IN_RANGE, *plot).out
    assert re.search(r"\\\[ 0\.9\d+ \\le \\mu \\le 0\.9\d+\. \\\]", numbers)
    assert "at every n at once" in (tmp_path / "path.svg").read_text()
    vectors = cli("estimate", saved(UNIT), "--max-norm", 1, "--delta", 1e-6, *plot).out
    assert r"\lVert\hat\mu - \mu\rVert \le 0." in vectors
    assert "$1 - 10^{-6}$, whatever rule" in vectors


@pytest.mark.parametrize("kind", ["f4", "f2"])
def test_a_parquet_column_of_lists_holds_vectors(cli, saved, tmp_path, kind):
    file, asked = tmp_path / "texts.parquet", ("--max-norm", 1, "--delta", 0.01, "--json")
    rows = list(UNIT.astype(kind))
    pd.DataFrame({"id": range(500), "text": "a", "embedding": rows}).to_parquet(file)
    expected = cli("estimate", saved(UNIT.astype(kind)), *asked).json
    assert cli("estimate", file, *asked).json == expected
    assert cli("estimate", file, "--column", "Embedding", *asked).json == expected
    pd.DataFrame({"embedding": [*rows[:7], rows[7][:-1], None]}).to_parquet(file)
    assert "row 8" in cli("estimate", file, *asked).refusal


@pytest.mark.parametrize("header", ["id,a,b", "a,b,step"])
def test_a_column_of_identifiers_is_no_coordinate(cli, saved, header):
    rows = [f"{7 * i % 13},0.5,0.25" if "id" in header else f"0.5,0.25,{i}" for i in range(13)]
    refusal = cli(
        "estimate", saved("\n".join([header, *rows])), "--support", "0,99", "--delta", 0.1
    ).refusal
    assert f"--column {'2:' if 'id' in header else '1:2'}" in refusal


@pytest.mark.parametrize("support", ["0,1", "0,inf"])
def test_a_plot_of_sorted_rows_says_so(cli, data, tmp_path, support):
    values, plot = np.random.default_rng(0).random(140), tmp_path / "path.svg"
    for rows, warned in ((values, False), (np.sort(values)[::-1], True)):
        cli("estimate", data(rows), "--support", support, "--delta", 0.01, "--plot", plot)
        assert ("may be sorted" in plot.read_text()) == warned

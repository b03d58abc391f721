import math

import numpy as np
import pytest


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

import pytest


@pytest.mark.parametrize("name", ["section6", "sawtooth"])
def test_an_experiment_prints_a_row_for_each_size_and_draws_its_figure(cli, tmp_path, name):
    figure = tmp_path / "figure.png"
    run = cli("reproduce", name, "--runs", 5, "-n", "1e3,100", "--plot", figure, "--json")
    assert [row["n"] for row in run.json["rows"]][:2] == [100, 1000]
    assert figure.read_bytes().startswith(b"\x89PNG")


def test_the_seed_fixes_the_table(cli):
    tables = [cli("reproduce", "section6", "-n", 10, "--seed", seed).out for seed in (1, 1, 2)]
    assert tables[0] == tables[1] != tables[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["figure9"], "section6 and sawtooth"),
        (["section6", "--runs", 0], "at least 1"),
        (["section6", "-n", "1e30"], "limit"),
        (["section6", "--runs", "1e6"], "samples"),
        (["section6", "--plot", "a.txt"], ".png"),
    ],
)
def test_bad_arguments_are_refused(cli, arguments, cause):
    assert cause in cli("reproduce", *arguments).refusal

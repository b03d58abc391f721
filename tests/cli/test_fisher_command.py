import pytest

MODEL = "weights = [1]\nmeans = [[0, 5]]\ncovariances = [[[3, 0], [0, 1]]]\n"


def test_json_has_the_information_as_a_decimal(cli):
    answer = cli("fisher", "laplace()", "-r", "0.1", "--digits", 10, "--json").json
    assert (answer["fisher_information"], answer["certified"]) == ("0.8945783197", False)


def test_a_file_gives_its_empirical_law(cli, tmp_path):
    (data := tmp_path / "x.csv").write_text("a,b\n0,7\n1,7\n1,7\n1,7\n")
    found = cli("fisher", data, "--column", "a", "-r", 0.3, "--json").json
    expected = cli("fisher", "bernoulli(0.75)", "-r", 0.3, "--json").json
    assert found["fisher_information"] == expected["fisher_information"]


def test_a_model_file_gives_a_matrix(cli, tmp_path):
    (model := tmp_path / "model.toml").write_text(MODEL)
    answer = cli("fisher", model, "-r", 1, "--json").json
    assert [[float(x) for x in row] for row in answer["fisher_information"]] == [
        [0.25, 0],
        [0, 0.5],
    ]
    assert float(answer["root_trace_inverse"]) == pytest.approx(6**0.5)


@pytest.mark.parametrize(("law", "r"), [("expon()", 0), ("model.toml", 0.5)])
def test_the_plot_is_written(cli, tmp_path, monkeypatch, law, r):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.toml").write_text(MODEL)
    assert cli("fisher", law, "-r", r, "--plot", "curve.svg").status == 0
    assert "<svg" in (tmp_path / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["laplace()", "-r", "-1"], "at least 0"),
        (["laplace()", "-r", "wide"], "finite number"),
        (["laplace()", "-r", "1e-30"], "times the width"),
        (["laplace()"], "-r"),
        (["laplace()", "-r", "1", "--plot", "curve.txt"], "must end in"),
    ],
)
def test_bad_arguments_are_refused(cli, arguments, cause):
    assert cause in cli("fisher", *arguments).refusal


@pytest.mark.parametrize(("law", "jumps"), [("uniform()", True), ("norm(0, 1e-200)", False)])
def test_only_an_infinite_information_is_blamed_on_a_jump(cli, law, jumps):
    assert ("density jumps" in cli("fisher", law, "-r", 0).out) == jumps

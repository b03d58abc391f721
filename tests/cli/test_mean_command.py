import numpy as np
import pytest

import boundkit as bk
from boundkit.plots.partner import mean_figure

SIZE = ("-n", "1000", "--delta", "0.01")
RARE = "mix(1e-5*atom(-1e6), 0.99998*norm(), 1e-5*atom(1e6))"


def test_json_has_every_figure_to_the_digits_asked(cli):
    found = cli("mean", "expon()", *SIZE, "--digits", 28, "--json").json
    assert found["eps"].startswith("0.15095027225543705117877935")
    assert found["prop14_radius"].startswith("0.42718747656857302253549307")
    assert found["partners"]["printed"]["mean_shift"].startswith("-0.0081387166827430108055574")
    assert (found["n"], found["case"], found["mean"], found["certified"]) == (1000, 2, "1", True)
    assert {"trim_radius", "mu_star", "sigma_star"} < found.keys()
    assert float(found["lower_bound"]) == pytest.approx(0.1201 / 2, rel=1e-3)
    assert float(found["lower_bound"]) < float(found["radius"]) < float(found["prop14_radius"])
    for pair in found["partners"].values():
        assert 0 < float(pair["hellinger_squared"]) <= float(pair["hellinger_budget"])
        assert float(pair["properties"]["separation"]["margin"]) > 0


def test_the_text_names_a_failed_property_and_the_scope_of_the_lower_bound(cli):
    run = cli("mean", "bernoulli(p=0.00228)", *SIZE, "--neighbourhood")
    assert run.status == 0
    assert run.out.count("fails |mean shift| >= eps/32") == 1
    assert "Definition 15" in run.out
    assert "not on p alone" in run.out
    assert "exceeds" not in run.out


def test_a_lower_bound_above_the_upper_bound_is_explained(cli):
    found = cli("mean", RARE, *SIZE, "--json").json
    assert float(found["lower_bound"]) > float(found["radius"])
    assert "exceeds the upper bound" in found["notes"][0]


def test_what_does_not_apply_is_null_with_a_reason(cli):
    few = cli("mean", "norm()", "-n", 10, "--delta", 0.3, "--json").json
    assert few["prop14_radius"] is few["partners"]["optimal"] is None
    assert "delta < 1/4" in few["refusals"]["optimal"]
    assert few["partners"]["repaired"]["unmet"] == ["delta <= 0.24"]
    point = cli("mean", "atom(3)", *SIZE)
    assert (point.status, point.out.count("point mass")) == (0, 1)


def test_a_file_gives_its_empirical_law_in_any_order(cli, tmp_path):
    answers = []
    for rows in (["0.1", "0.1", "0.1", "7"], ["7", "0.1", "0.10", "0.1"]):
        (tmp_path / "x.csv").write_text("id,x\n" + "".join(f"a,{x}\n" for x in rows))
        answers.append(cli("mean", tmp_path / "x.csv", "--column", "x", *SIZE, "--json").json)
    text = cli("mean", "mix(0.75*atom(0.1), 0.25*atom(7))", *SIZE, "--json").json
    assert answers[0] == answers[1]
    assert (answers[0]["eps"], answers[0]["partners"]) == (text["eps"], text["partners"])
    assert "file's own values" in answers[0]["notes"][0]


def test_a_target_gives_the_sample_size(cli):
    law = ("mean", "bernoulli(p=0.002)", "--delta", 0.01, "--json")
    assert cli(*law, "--error", 0.003).json["n"] == 4913
    assert float(cli(*law, "--radius", 0.001).json["radius"]) <= 0.001


def test_hellinger_gives_the_distance_and_both_sizes(cli):
    found = cli("hellinger", "norm()", "norm(0.1, 1)", "--delta", 0.05, "--json").json
    assert float(found["hellinger_squared"]) == pytest.approx(0.00124921907541913)
    assert (found["indistinguishable_up_to"], found["distinguishable_from"]) == (664, 2397)
    assert "at every n" in cli("hellinger", "norm()", "norm(0, 1)").out
    assert "share no mass" in cli("hellinger", "norm()", "atom(0)").out


@pytest.mark.parametrize(
    "arguments",
    [
        ("mean", "mix(0.9*expon(), 0.1*atom(3))", *SIZE),
        ("mean", "atom(3)", *SIZE),
        ("hellinger", "bernoulli(p=0.1)", "cauchy()"),
    ],
)
def test_plots_are_written(cli, tmp_path, arguments):
    assert cli(*arguments, "--plot", tmp_path / "figure.svg").status == 0
    assert "<svg" in (tmp_path / "figure.svg").read_text()


def test_the_plot_reaches_the_tail_in_which_p_and_q_differ():
    found = bk.overview("pareto(b=1.5)", n=10**6, delta=1e-6, digits=6)
    laws = mean_figure(found, np.ones((1, 4)), "p").axes[0]
    p, q = (line.get_ydata() for line in laws.lines)
    assert q[-1] / p[-1] == pytest.approx(2)
    assert laws.get_ylim()[0] < p[-1]
    assert laws.get_xlim()[1] > 10 * float(found.terms.trimmed.radius)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("mean", "norm()", "--delta", 0.01), "give one of"),
        (("mean", "norm()", *SIZE, "--error", 1), "give one of"),
        (("mean", "cauchy()", *SIZE), "no finite mean"),
        (("mean", "norm()", "-n", 1, "--delta", "1e-9"), "n must exceed"),
        (("mean", "norm()", "--error", -1, "--delta", 0.01), "positive"),
        (("mean", "norm()", *SIZE, "--plot", "figure.txt"), "must end in"),
        (("hellinger", "norm()", "norm(1, 1)", "--delta", 0.7), "below 1/2"),
        (("hellinger", "norm(0, 1e1000)", "norm(1e-1000, 1e1000)"), "digits"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    assert cause in cli(*arguments).refusal

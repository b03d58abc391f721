"""`boundkit prove`: exit statuses, JSON keys and refusals."""

from fractions import Fraction

import pytest


def test_a_proof_repeats_the_domain_and_explains_itself(cli):
    run = cli("prove", "-log(1-u) >= u", "--where", "u<1", "--explain")
    assert run.status == 0
    assert run.out.startswith("proved")
    assert "real u with u < 1" in run.out
    assert "log(1 - u) is defined" in run.out


def test_a_claim_may_begin_with_minus_h(cli):
    assert cli("prove", "-h^2 <= 0").status == 0


def test_a_witness_is_exact_however_large(cli):
    run = cli("prove", "x^(1/1000) <= log(x)", "--where", "x >= 3", "--json")
    assert (run.status, run.json["status"]) == (1, "refuted")
    assert Fraction(run.json["witness"]["x"]) > 10**3900


def test_an_undecided_claim_names_the_open_region(cli):
    run = cli("prove", "(1/(exp(x) + x))^2 >= 0", "--json", "--timeout", 60)
    assert (run.status, run.json["status"], run.json["witness"]) == (3, "undecided", None)
    assert "-0.567" in run.json["reason"]


def test_a_best_constant_is_rounded_outwards(cli):
    run = cli("prove", "log(1-z) >= -2*z", "--where", "0 <= z <= c", "--maximize", "c", "--json")
    lower, upper = Fraction(run.json["lower"]), Fraction(run.json["upper"])
    assert run.status == 0
    assert lower <= Fraction("0.79681213002002") <= upper < lower + Fraction("1e-8")
    assert "least c: 0.5" in cli("prove", "cosh(x) <= exp(c*x^2)", "--minimize", "c").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["2x > 1"], "character 2"),
        (["x > 1", "--where", "2 < x < 1"], "empty"),
        (["x > 1", "--timeout", "0"], "timeout"),
        (["x > 1", "--integer", "k"], "'k'"),
        (["x > c", "--minimize", "c", "--maximize", "c"], "one constant"),
        (["x > 1", "--wher", "x > 2"], "--wher"),
        (["x > y", "--where", "x > 2", "y < 1"], "its own --where"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    assert cause in cli("prove", *arguments).refusal


def test_a_constant_that_is_not_shown_to_be_the_best_is_undecided(cli):
    arguments = ("prove", "x >= x^2/c", "--where", "0 <= x <= 3", "--minimize", "c")
    run = cli(*arguments)
    assert (run.status, run.out.startswith("least positive c: 3")) == (3, True)
    assert cli(*arguments, "--where", "c > 0").status == 0


@pytest.mark.parametrize("arguments", [["-h"], ["x > 0", "-h"]])
def test_the_short_flag_shows_the_help(cli, arguments):
    run = cli("prove", *arguments)
    assert (run.status, run.out) == (0, cli("prove", "--help").out)

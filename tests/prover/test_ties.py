"""Definitions, and thresholds from which on a claim holds."""

import json
from fractions import Fraction

import pytest
from mpmath import mp

from boundkit import InputError, prove, verify
from boundkit.cli.app import main


def test_definitions_may_come_in_any_order():
    where = ["c == b + a", "b == a^2", "a > 0"]
    for order in (where, where[::-1]):
        assert prove("c > a", order).status == "proved"


def test_functions_that_nest_without_end_keep_to_the_budget():
    where = ["f0(x) == x", *(f"f{i + 1}(x) == f{i}(f{i}(x))" for i in range(40))]
    assert prove("f40(x) >= x", where, work=0.1).status == "undecided"


def test_functions_that_nest_too_deeply_are_refused():
    where = ["f0(x) == x", *(f"f{i + 1}(x) == {'abs(' * 40}f{i}(x){')' * 40}" for i in range(40))]
    with pytest.raises(InputError, match="nested too deeply"):
        prove("f40(x) >= x", where)


def test_a_witness_shows_the_defined_variables():
    witness = prove("u <= 2*x", ["x > 0", "u == ceil(y)", "y == x"], integer="u").witness
    assert witness["u"] == 1
    assert witness["y"] == witness["x"] < Fraction(1, 2)


def test_the_range_of_a_defined_variable_bears_on_the_others():
    assert prove("x > 1", ["y == x^3", "y > 1"]).status == "proved"
    assert prove("x > 1", ["y == x^3", "y >= 1"]).witness == {"x": 1, "y": 1}


@pytest.mark.parametrize("where", ["x == y + 1, y == x + 1", "x == exp(y), x < 0"])
def test_definitions_that_nothing_meets_leave_an_empty_domain(where):
    with pytest.raises(InputError, match="empty"):
        prove("x > y", where)


def test_each_root_of_an_equation_is_tried():
    assert prove("x >= 0", "x^2 == 2").witness == {"x": "-sqrt(2)"}
    assert prove("x <= 0", "x^2 == 2").witness == {"x": "sqrt(2)"}


@pytest.mark.parametrize(
    ("claim", "where", "holds"),
    [
        ("log(n)^3 <= n/10", (), lambda n: mp.log(n) ** 3 <= mp.mpf(n) / 10),
        ("2^n >= n^10", (), lambda n: 2**n >= n**10),
        ("(1 + 1/n)^n >= 2.718", (), lambda n: Fraction(n + 1, n) ** n >= Fraction("2.718")),
        ("t < 0.1", "t == sqrt(log(n)/n)", lambda n: 100 * mp.log(n) < n),
        ("n*d >= log(n)", "0.1 <= d < 1", lambda n: n >= 10 * mp.log(n)),
    ],
)
def test_the_threshold_of_an_integer_is_the_least(claim, where, holds):
    decision = prove(claim, where, integer="n", eventually="n")
    n = int(decision.threshold)
    assert holds(n)
    assert not holds(n - 1)
    assert verify(decision.certificate).statement.text() == decision.statement.text()
    assert decision.statement.conditions[-1].text() == f"n >= {n}"


def test_a_vast_threshold_is_near_the_least():
    decision = prove("log(1 + n*log(n)^2) <= 1.1*log(n)", eventually="n")
    least = mp.exp(mp.findroot(lambda t: 2 * mp.log(t) - t / 10, 90))
    assert decision.checked
    assert 1 < int(decision.threshold) / least < 1.001


@pytest.mark.parametrize("integer", [(), "n"])
def test_a_claim_that_fails_for_all_large_values_is_refuted(integer):
    decision = prove("log(n) >= n/10", integer=integer, eventually="n")
    assert (decision.status, decision.threshold) == ("refuted", None)
    assert "inf)" in verify(decision.certificate).reason


@pytest.mark.parametrize(
    ("claim", "where"), [("n*d >= 1", "0 < d < 1"), ("log(log(n)) >= 100", ())]
)
def test_a_claim_that_holds_past_every_threshold_in_reach_is_not_refuted(claim, where):
    decision = prove(claim, where, eventually="n", work=2)
    assert (decision.status, decision.threshold) == ("undecided", None)
    assert "No constant threshold" in decision.reason


@pytest.mark.parametrize(("claim", "where"), [("x > 0", ()), ("n > 0", "n < 3")])
def test_the_variable_must_be_able_to_grow(claim, where):
    with pytest.raises(InputError, match="no upper bound"):
        prove(claim, where, eventually="n")


def test_the_command_gives_the_threshold(capsys):
    assert main(["prove", "2^n >= n^10", "--integer", "n", "--eventually", "n", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["threshold"] == "59"
    assert main(["prove", "n >= c", "--eventually", "n", "--minimize", "c"]) == 2


def test_a_threshold_past_the_end_of_the_domain_is_not_an_empty_domain():
    assert prove("n >= 20", "n^2 <= 100", eventually="n").status == "undecided"

"""The rules for limits and extrema, the guards of derivatives, and facts at a point."""
# ruff: noqa: E501  (one case to a line)

from math import inf

import pytest

from boundkit.checker.algebra.functions import substitute
from boundkit.checker.algebra.operators import bind, converges, near
from boundkit.checker.algebra.terms import normalised
from boundkit.checker.analysis.limits import Expansion
from boundkit.checker.budget import StuckError
from boundkit.checker.facts import differentiated
from boundkit.checker.goals import Step
from boundkit.checker.points import examine, fails_throughout
from boundkit.checker.problem import pose
from boundkit.checker.replay import Cited
from boundkit.checker.rules.premises import RULES
from boundkit.symbolic.parser import parse_statement
from tests.checker.notation import B, C, G, T, assert_needs_each_premise, granted

pytestmark = pytest.mark.usefixtures("clock")
A = "a(-inf,inf)"
LEAST, MOST = T("inf(a*x, x, 0, a)"), T("sup(a*x, x, 0, inf)")
PLAN = (Expansion(T("X"), 2), Expansion(T("-X"), 2))
POWER = T("inf(x^x, x, a, inf)")


def limit(body, end=inf):
    return bind("limit", "x", T(body), end)


def goal(text, k=None):
    """A goal in which K stands for a kernel."""
    found = G(text if " | " in text else f"{text} | {A}")
    return found.about(substitute(found.f, {"K": k})) if k else found


def at(r, name="x"):
    return {"name": name, "r": T(r)}


# fmt: off
# The rule, the kernel, the goal, the rest of the witness, and each premise.
LEMMAS = [
    ("asymptotic", limit("sqrt(a) + 1/x"), "K - 1 > 0", {}, "a >= 0", "sqrt(a) - 1 > 0"),
    ("asymptotic", converges(limit("x")), "K - a > 0", {}, "-1 - a > 0"),
    ("asymptotic", converges(limit("1/x")), "K - a > 0", {}, "1 - a > 0"),
    ("asymptotic", limit("exp(-x)"), "K - a > 0", {}, "-a > 0"),
    ("asymptotic", limit("exp(1 + 1/x)"), "K - a > 0", {}, "e - a > 0"),
    ("asymptotic", converges(limit("exp(x)")), "K - a > 0", {}, "-1 - a > 0"),
    ("asymptotic", near(T("-x"), "x"), "K - a > 0", {}, "-1 - a > 0"),
    ("everywhere", LEAST, "K - 1 > 0", {"bound": T("log(a)")}, "a > 0", f"a*x_ - log(a) >= 0 | {A} x_(0,inf) | x_ > 0 | a - x_ > 0", "log(a) - 1 > 0"),
    ("everywhere", converges(LEAST), "K - a^2 > 0", {"bound": T("log(a - 1)")}, "a - 1 > 0", f"a*x_ - log(a - 1) >= 0 | {A} x_(0,inf) | x_ > 0 | a - x_ > 0", "a > 0", "1 - a^2 > 0"),
    ("attained", LEAST, "1 - K > 0", at("sqrt(a + 1)"), "a + 1 >= 0", "sqrt(a + 1) > 0", "a - sqrt(a + 1) > 0", "1 - a*sqrt(a + 1) > 0"),
    ("attained", MOST, "K - 1 > 0", at("x"), ("K > 0", near(T("x"), "x")), "1 > 0", ("K > 0", converges(limit("a*x"))), ("K - 1 > 0", limit("a*x"))),
    ("attained", converges(MOST), "a - K > 0", at("x"), ("K > 0", near(T("x"), "x")), "1 > 0", ("K > 0", converges(limit("exp(-a*x)"))), ("-K >= 0", limit("exp(-a*x)")), "a + 1 > 0"),
    ("bounded", converges(POWER), "K - a > 0", {}, f"x_ > 0 | {A} x_(-inf,inf) | x_ - a > 0", "1 > 0", ("K > 0", converges(limit("exp(-(a + 1/x)^(a + 1/x))"))), ("K > 0", converges(limit("exp(-x^x)"))), "1 - a > 0"),
]
FAILURES = [
    ("asymptotic", LEAST, "K > 0", {}, "another kind"),
    ("asymptotic", limit("x"), "K > 0", {}, "is infinite"),
    ("asymptotic", limit("1/x", -inf), "K > 0", {}, "not at infinity"),
    ("asymptotic", limit("sin(x)"), "K > 0", {}, "oscillate"),
    ("asymptotic", limit("floor(x)/x"), "K > 0", {}, "not be smooth"),
    ("asymptotic", limit("abs(a + 1/x)"), "K > 0", {}, "not be smooth"),
    ("asymptotic", near(T("sin(x)"), "x"), "K > 0", {}, "change sign"),
    ("everywhere", limit("1/x"), "K > 0", {"bound": T("0")}, "another kind"),
    ("everywhere", LEAST, "K > 0", {"bound": T("x_")}, "may not have"),
    ("attained", LEAST, "K > 0", at("a", "a"), "in use"),
    ("attained", LEAST, "K > 0", at("y"), "may not have"),
    ("bounded", LEAST, "K > 0", {}, "not about convergence"),
    ("bounded", converges(T("inf(1/(x - floor(x) - 1), x, 0, 2)")), "K > 0", {}, "may jump"),
    ("bounded", converges(T("inf(inf(x*y, y, 0, 1), x, 0, 2)")), "K > 0", {}, "may jump"),
]
# A formula, and the guards that only suffice, but for repetitions.
GUARDS = [
    ("log(x)/x", []),
    ("abs(x - 1)", ["x - 1 != 0"]),
    ("floor(x)", ["x - floor(x) != 0"]),
    ("0*sqrt(x)", ["x > 0"]),
    ("0*log(sign(x))", ["x != 0"]),
    ("x^n", ["x != 0"]),
    ("(x - 1)^floor(x)", ["x - 1 > 0", "x - floor(x) != 0"]),
    ("0*a^x", ["a > 0"]),
    ("sum(abs(x - k), k, 1, n)", ["x - x__ != 0"]),
    ("integral(sign(t), t, 0, floor(x))", ["x - floor(x) != 0", "floor(x) != 0"]),
    ("0*integral(1/sqrt(t), t, 0, x)", ["x != 0"]),
]
# fmt: on


def identify(row):
    return f"{row[0]}: {row[1]}"


@pytest.mark.parametrize("row", LEMMAS, ids=identify)
def test_a_rule_needs_each_of_its_premises_in_full(row):
    rule, kernel, text, witness, *needed = row
    found = [goal(each) if isinstance(each, str) else goal(*each) for each in needed]
    premises = granted(each.on(each.box.only(each.names)) for each in found)
    step = Step(goal(text, kernel), rule, {"kernel": kernel, **witness}, premises, PLAN)
    assert_needs_each_premise(step)


@pytest.mark.parametrize("row", FAILURES, ids=identify)
def test_a_rule_refuses_when_a_side_condition_fails(row):
    rule, kernel, text, witness, failure = row
    with pytest.raises(StuckError, match=failure):
        list(RULES[rule](Cited((), PLAN), goal(text, kernel), kernel=kernel, **witness))


def problem(claim, *where):
    return pose(parse_statement(claim, where, ["n"] * (", n)" in claim or "^n" in claim)))


@pytest.mark.parametrize(("formula", "expected"), GUARDS)
def test_a_derivative_is_guarded_at_each_kink(formula, expected):
    facts = problem(f"diff({formula}, x) > 0").facts
    guards = [f.condition for f in facts if f.suffices and f.node.op == "diff"]
    found = {(normalised(c.term * side), c.signs) for c in guards for side in c.signs}
    assert {(normalised(c.term), c.signs) for c in map(C, expected)} <= found
    assert bool(found) == bool(expected)


@pytest.mark.parametrize(
    "formula",
    ["rgamma(x)", "sum(x^k, k, 1, inf)", "sum(k, k, 1, x)", "integral(t^x, t, 0, 1)", "inf(t + 0*log(t - x), t, 0, 1)"],
)  # fmt: skip
def test_a_derivative_that_has_no_rule_is_a_limit(formula):
    assert T(f"diff({formula}, x)").op == "limit"


@pytest.mark.parametrize("formula", ["gamma(x)", "x^x"])
def test_a_term_is_guarded_even_if_nobody_typed_it(formula):
    _, [guard] = differentiated(T(formula), [], "x", None)
    assert guard.condition == C("x > 0")


def finding(claim, *where, **point):
    at = {name.replace("_", "'"): T(x) for name, x in point.items()}
    inside, fact, is_defined = examine(problem(claim, *where), at)
    return inside, fact and (fact.node.text() if fact.node else is_defined)


SUM = "sum(1/(k - 30), k, 1, n) < 9"
HALVES = "sum(1/(2*k - 1), k, 1, n) < 9"


def test_a_guard_over_a_range_fails_only_at_a_member_of_it():
    assert finding(SUM, n="30", k_="30") == (True, "1/(k - 30)")
    assert finding(SUM, n="29", k_="30") == (True, None)
    assert finding(HALVES, n="29", k_="1/2") == (True, None)
    assert finding("integral(1/x, x, -1, 1) < 0", x_="0") == (True, None)


def test_a_failure_after_a_guard_that_was_not_shown_is_not_called_false():
    assert finding("sum(1/k, k, 1, n) < 0", n="20") == (True, False)
    assert finding("1/n < 0", n="20") == (True, True)


def test_a_derivative_says_nothing_at_a_kink():
    assert finding("diff(floor(x), x) > 0", x="1") == (True, None)
    assert finding("diff(floor(x), x) > 0", x="1/2") == (True, True)
    values, kink = B("c(1,2)").ranges[0], problem("diff(floor(x), x) > c")
    holds = Cited(granted([G("c >= 0 | c(1,2)"), G("1 > 0")])).holds
    assert fails_throughout(kink, {"x": T("1/2")}, values, holds)
    assert not fails_throughout(kink, {"x": T("1")}, values, holds)


def test_a_point_with_an_operator_needs_premises():
    assert finding("x < 0", x="inf(1/t, t, -1, 0)") == (False, None)
    assert finding("x < 0", "x > limit(1/t, t, inf)", x="1") == (False, None)

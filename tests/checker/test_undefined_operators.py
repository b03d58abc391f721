"""An operator that is undefined, or has an empty range, lends nothing to a proof."""

import pytest

import boundkit as bk
from boundkit.checker.algebra.operators import bind
from boundkit.checker.algebra.terms import ONE, ZERO, variable
from boundkit.checker.analysis.enclosures import value
from boundkit.checker.analysis.smoothing import smooth
from boundkit.checker.budget import StuckError
from boundkit.checker.goals import Box, Goal, Span, Step
from boundkit.checker.points import examine
from boundkit.checker.problem import pose
from boundkit.checker.replay import check_step, options
from boundkit.checker.rules.premises import require_constant
from boundkit.symbolic.parser import parse_statement
from tests.checker.notation import T

pytestmark = pytest.mark.usefixtures("clock")


def posed(claim, *where, integer=()):
    return pose(parse_statement(claim, where, integer))


def test_an_empty_range_does_not_cancel_against_the_integrand():
    area = T("integral(1/floor(1/pi), x, 0, floor(1/pi))")
    assert value(area, {}).is_zero()
    with pytest.raises(StuckError):
        check_step(Step(Goal(2 * area - 1), "enclosure"))


@pytest.mark.parametrize(
    "text",
    [
        "integral((sqrt(1000 - x) + 1)*(sqrt(1000 - x) - 1)*exp(-x), x, 0, inf)",
        "integral(1, x, log(1 - pi), log(1 - pi))",
    ],
)
def test_an_undefined_integral_is_no_number_although_it_has_a_ball(text):
    with pytest.raises(StuckError):
        require_constant(T(text))
    assert not examine(posed("a^2 >= 0"), {"a": T(text)}).inside


def test_a_variable_cannot_have_the_name_of_a_bound_one():
    goal = Goal(variable("@0"), Box((Span("@0", ONE, None),)))
    with pytest.raises(StuckError, match="kept for"):
        check_step(Step(goal, "enclosure"))


@pytest.mark.parametrize(
    "body", ["1/(t^2)^(1/4)", "sum(k/(t^2)^(1/4), k, 1, n)", "integral(exp(-s), s, 0, 1/t^2)"]
)
def test_the_slope_of_an_integral_needs_its_integrand_at_the_end(body):
    problem = posed(f"diff(integral({body}, t, 0, x), x) >= 0")
    guards = [fact.at({"x": ZERO}).condition for fact in problem.facts if fact.suffices]
    assert any(c.term is ZERO and 0 not in c.signs for c in guards)


@pytest.mark.parametrize("mean", ["P[sqrt(X + s) > 1]", "E[0*sqrt(X + Y + s)]"])
def test_guards_for_all_values_of_a_law_leave_a_derivative_no_room(mean):
    where = ["X ~ expon()", "Y ~ expon()", "s >= 0"]
    assert bk.prove(f"diff(s + 0*{mean}, s) == 1", where, work=0.1).status != "proved"


def test_guards_for_a_few_values_of_a_law_leave_room():
    claim = "diff(E[log(1 + s*X)], s) == -s/(1 - s^2)"
    assert bk.prove(claim, ["X ~ rademacher()", "0 <= s < 1"]).status == "proved"


def test_a_condition_does_not_say_that_the_factors_of_its_mean_converge():
    where = ["X ~ pareto(d)", "Y ~ expon()", "d > 0", "E[a*X*Y] >= 0"]
    problem = posed("d > 1", *where)  # false at a = 0
    owed = [fact for fact in problem.facts if fact.condition.term.op == "converges"]
    assert [[goal.given for [goal] in options(problem, fact)] for fact in owed] == [[()], [()]]
    where = ["X ~ norm(m, 1)", "Y ~ expon()", "v == E[X*Y]"]
    assert bk.prove("v == m", where).status == "proved"


@pytest.mark.parametrize("where", [[], ["Y ~ norm()"]])
def test_a_mean_of_variables_without_a_law_is_refused(where):
    with pytest.raises(bk.InputError, match=r"nothing in 'E\[X\^2\]' is random"):
        bk.prove("E[X^2] == E[X]^2", where)


def test_an_end_may_be_an_operator_with_no_variables():
    area = "integral(exp(t^3), t, 0, 1)"
    decision = bk.prove(f"integral(2*x, x, 0, {area}) == {area}^2")
    assert (decision.status, decision.checked) == ("proved", True)


def test_an_operator_with_a_free_variable_is_not_taken_for_smooth(clock):
    steps = bind("sum", "k", ONE, ONE, variable("x"))  # it jumps at each integer
    with pytest.raises(StuckError, match="may not be smooth"):
        smooth(steps, lambda g, strict: 1, dict, {})

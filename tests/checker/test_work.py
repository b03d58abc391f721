"""Work that a small certificate can ask for is counted, or refused."""

import pytest

from boundkit import InputError, verify
from boundkit.checker.algebra.polynomials import cancel, factor
from boundkit.checker.algebra.terms import ONE, ZERO, total
from boundkit.checker.analysis.enclosures import value
from boundkit.checker.budget import TICKS, OutOfTimeError, budget, clock
from boundkit.checker.certificate import Certificate, write
from boundkit.checker.goals import POSITIVE, Condition, Goal, Step
from boundkit.checker.replay import Cited
from boundkit.checker.rules.operators import defined, operator_of
from tests.checker.notation import B, T


def test_the_conditions_of_a_premise_count_as_work():
    use = Cited([Step(Goal(ONE, given=(Condition(ONE, POSITIVE),) * 200), "enclosure")] * 200)
    with budget(work=0.01), pytest.raises(OutOfTimeError):
        use.holds(Goal(ONE))


def test_each_look_through_a_large_term_counts_as_work():
    f, box = total((T("x") ** k, 1) for k in range(500)), B("x(0,1)")
    with budget(work=0.01), pytest.raises(OutOfTimeError):
        [Cited(()).require_defined(ZERO, box, f) for _ in range(100)]


def test_each_look_through_a_goal_with_an_operator_counts_as_work():
    kernel = T("sum(1/k, k, 1, x)")
    goal = Goal(total((T("x") ** k, 1) for k in range(500)) + kernel, B("x(0,1)"))
    for look in (lambda: operator_of(goal, kernel), lambda: list(defined(ZERO, goal))):
        with budget(work=0.01), pytest.raises(OutOfTimeError):
            [look() for _ in range(1000)]


def test_a_sum_whose_end_is_too_large_to_write_out_has_no_ball():
    assert not value(T("sum(sin(k), k, 1, 2^(10^12))"), {}).is_finite()


def test_large_weights_count_as_work():
    f = T("x/1009^2000")
    with budget(work=0.01), pytest.raises(OutOfTimeError):
        total([(f, 1)] * 100)


def test_a_polynomial_is_not_divided_if_the_quotient_may_be_dense():
    top, bottom = (T("*".join(f"({x}^{n} - 1)" for x in "abcdfgh")) for n in (17, 1))
    assert cancel(top / bottom) is top / bottom
    assert len(factor(top + 7 * bottom)[1]) == 1


@pytest.mark.parametrize("name", ["\ud800", "x\nproved"], ids=["surrogate", "line"])
def test_an_odd_name_in_a_witness_gets_one_line(name):
    step = Step(Goal(ONE), "cut", {"name": name, "r": ONE, "smooth": True})
    with pytest.raises(InputError) as error:
        verify(write(Certificate("proved", "1 > 0", premises=(step,))))
    assert str(error.value).isprintable()


def costly(**changes):
    """Sound steps that would use up the whole budget, before one that gives the claim."""
    goal = Goal(T("log(x) + 9"), B("x(1/3,2)"))
    steps = (
        *(Step(goal, "enclosure", bits=16384) for _ in range(5000)),
        Step(Goal(ONE), "factors"),
    )
    data = write(Certificate("proved", "1 >= 0", premises=steps))
    data["steps"][-1] |= changes.pop("last", {})
    return data | changes


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"claim": "1 >="}, "cannot be read"),
        ({"claim": "0 >= 1"}, "no premise shows the claim"),
        ({"last": {"bits": 1}}, "bits must be"),
        ({"terms": [["num", "9" * 10_000]] * 400 + [None]}, "1 unit of work"),
    ],
)
def test_a_malformed_certificate_is_refused_before_its_steps_cost_anything(changes, cause):
    data, start = costly(**changes), clock.ticks
    with pytest.raises(InputError, match=cause):
        verify(data)
    assert clock.ticks - start < 1.3 * TICKS

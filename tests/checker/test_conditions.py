"""The conditions that are no part of one rule: on premises, limits and verdicts."""
# ruff: noqa: E501  (one case to a line)

import pytest

from boundkit import InputError, verify
from boundkit.checker.algebra.functions import apply
from boundkit.checker.analysis.limits import Expansion
from boundkit.checker.analysis.signs import constant_sign
from boundkit.checker.analysis.smoothing import ObstacleError
from boundkit.checker.budget import StuckError
from boundkit.checker.certificate import Certificate, write
from boundkit.checker.goals import Step
from boundkit.checker.replay import Cited, check_step
from boundkit.prover.inquiry import Gruntz
from boundkit.symbolic.functions import FUNCTIONS, Function, Routes
from tests.checker.notation import B, G, T

pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize(
    ("premise", "goal", "follows"),
    [
        ("2*x - 2 > 0 | x[0,inf)", "x - 1 >= 0 | x{0,5} y(0,1) | y > 0", True),
        ("x > 0 | x(0,pi)", "x > 0 | x[1,3]", True),
        ("x > 0 | x(0,1)", "-x > 0 | x(0,1)", False),
        ("x >= 0 | x(0,1)", "x > 0 | x(0,1)", False),
        ("x > 0 | x(-1,1) | x > 0", "x > 0 | x(-1,1)", False),
        ("-1 > 0 | x(1,0)", "-1 > 0", False),
        ("x > 0 | x(0,1)", "x > 0 | x[0,1)", False),
        ("x > 0 | x(0,1)", "x > 0 | x(0,2)", False),
        ("x > 0 | x(0,1)", "x > 0 | x(-inf,1)", False),
        ("x^2 - x >= 0 | x{0,1}", "x^2 - x >= 0 | x[0,1]", False),
    ],
)
def test_a_premise_may_say_more_than_is_needed_but_not_less(premise, goal, follows):
    assert G(premise).implies(G(goal)) == follows


@pytest.mark.parametrize(
    ("goal", "rule", "failure"),
    [
        (G("x > 0 | x(1,2) x(-2,-1)"), "enclosure", "two ranges"),
        (G("1 > 0 | x(1,2) | y > 0"), "enclosure", "no range"),
        (G("1 > 0 | #x(1,2)"), "enclosure", "kept for limits"),
        (G("x > 0 | x[0,1]"), "coefficients", "open box"),
        (G("x > 0 | x(0,1)"), "smoothing", "no premise"),
    ],
)
def test_a_step_needs_a_proper_goal(goal, rule, failure):
    with pytest.raises(StuckError, match=failure):
        check_step(Step(goal, rule))


@pytest.mark.parametrize("box", ["x(0,inf)", "x(-inf,0)"])
def test_an_unbounded_floor_is_not_taken_step_by_step(box):
    with pytest.raises(ObstacleError) as obstacle:
        Cited(()).smoothed(T("floor(x)"), B(box))
    assert obstacle.value.switch is T("x")


def test_a_function_of_the_table_is_smooth_only_if_it_has_a_derivative(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "kink", Function(Routes(abs), continuous=True))
    with pytest.raises(StuckError, match="no derivative"):
        Cited(()).smoothed(apply("kink", [T("x")]), B("x(-1,1)"))


@pytest.mark.parametrize("formula", ["1/x", "x^-1", "sqrt(x)", "x^y", "log(x)", "tan(x)", "x!"])
def test_a_formula_must_be_defined_even_if_it_cancels(formula):
    with pytest.raises(InputError, match="is defined"):
        verify(certificate("proved", f"0*{formula} + 1 > 0", shown=["1 > 0"]))


@pytest.mark.parametrize("exponent", ["k/2", "k + x", "k + 1/2"])
def test_a_negative_base_needs_an_exponent_that_is_an_integer(exponent):
    data = certificate("proved", f"0*(-1)^({exponent}) + 1 > 0", integer=("k",), shown=["1 > 0"])
    with pytest.raises(InputError, match="is defined"):
        verify(data)


def leading(f, length=4, scale=None):
    return Gruntz(constant_sign, {}, ()).expanded(Expansion(T(f), length, scale and T(scale)))


def test_an_expansion_gives_the_leading_term():
    assert leading("sqrt(X^2 + X) - X") == (T("0"), T("1/2"))
    assert leading("X*exp(-2*X) + exp(-3*X)", scale="2*X") == (T("1"), T("X"))


@pytest.mark.parametrize(
    ("f", "length", "scale", "failure"),
    [
        ("X", 9, None, "no such length"),
        ("X", 4, "X", "not an exponent"),
        ("X*exp(-X)", 4, "-X", "too slowly"),
        ("X*exp(-sqrt(log(X)))", 4, "sqrt(log(X))", "too slowly"),
        ("exp(X + exp(-X)) - exp(X)", 4, "X + exp(-X)", "as fast"),
        ("exp(X)", 4, None, "not bounded"),
        ("exp(X) + exp(-X^2)", 4, "X", "is faster"),
        ("log(-X)", 4, None, "wrong sign"),
        ("exp(1/X) - 1 - 1/X", 1, None, "cancelled"),
        ("log(exp(1/X) - 1 - 1/X)", 1, None, "cancelled"),
        ("exp(X^3*(exp(1/X) - 1 - 1/X))", 1, None, "cancelled"),
    ],
)
def test_an_expansion_in_the_wrong_scale_or_too_short_is_refused(f, length, scale, failure):
    with pytest.raises(StuckError, match=failure):
        leading(f, length, scale)


@pytest.mark.parametrize(
    ("f", "failure"),
    [
        ("sin(x)", "oscillate"),
        ("x*sin(x)", "no known sign"),
        (
            "(1 + 1/(1 + 1680*x^7*(loggamma(x) - (x - 1/2)*log(x) + x - log(2*pi)/2 - 1/(12*x) + 1/(360*x^3) - 1/(1260*x^5))))/x",
            "no known sign",
        ),
        ("x*log(x)*exp(-x) + floor(x)", "no expansion"),
        ("x*(gamma(1/x) - x)", "no expansion"),
    ],
)
def test_a_limit_that_may_not_exist_is_refused(f, failure):
    with pytest.raises(StuckError, match=failure):
        Gruntz(constant_sign, {}, ()).at_end(T(f), "x", None, -1)


def test_a_leading_coefficient_that_is_0_in_disguise_gives_no_sign():
    with pytest.raises(StuckError, match="coefficient is 0"):
        Gruntz(constant_sign, {}, ()).sign(T("(sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2))*X + 1"))


def test_expansions_cannot_rest_on_each_other_for_ever():
    limits = Gruntz(constant_sign, {}, ())
    limits.nesting = 13
    with pytest.raises(StuckError, match="nested"):
        limits.leading(T("X"))


def certificate(status, claim, *where, point=None, shown=(), **own):
    point = point and {name: T(x) for name, x in point.items()}
    steps = tuple(Step(G(goal), "enclosure") for goal in shown)
    return write(Certificate(status, claim, where, point=point, premises=steps, **own))


def beyond(claim, *where, values="c(1,2)", point=(), **own):
    own["point"] = {"c": "3/2", **dict(point)}
    return certificate("refuted", claim, *where, throughout=B(values).ranges[0], **own)


RAY = "x > 0 | x[1,inf)"
# fmt: off
SOUND = [
    (certificate("proved", "x > 0", "x >= 1", shown=[RAY]), "proved: x > 0 for all real x with x >= 1"),
    (certificate("proved", "k != 0", "k > 0", integer=("k",), shown=["k > 0 | k[1,inf)"]), "proved: k != 0 for all integer k with k > 0"),
    (certificate("proved", "c > 0", "c == 2", fixed=True, shown=["1 > 0"]), "proved: c > 0 for all real c with c == 2"),
    (certificate("refuted", "x/x > 0", point={"x": "0"}), "refuted: x/x > 0 for all real x\nAt x = 0, x/x is undefined."),
    (certificate("refuted", "x*y < 1", "0 < x", "y < 1", point={"x": "4", "y": "1/2"}), "refuted: x*y < 1 for all real x, y with 0 < x and y < 1\nAt x = 4, y = 1/2, the claim is false."),
    (beyond("x < 0", "x >= c", point={"x": "c"}, shown=["0 >= 0", "c >= 0 | c(1,2)"]), "refuted: x < 0 for all real x, c with x >= c\nIt fails for each value of c in (1, 2) at which the domain has a point."),
]
UNSOUND = [
    (certificate("proved", "x > 0", "x >= 0", shown=[RAY]), "no premise shows the claim"),
    (certificate("proved", "x == 0", "x >= 1", shown=[RAY]), "no premise shows the claim"),
    (certificate("proved", "x/x > 0", shown=["1 > 0"]), "'x/x' is defined"),
    (certificate("proved", "x > 0", "x >= 0", shown=["x > 0 | x[0,inf)"]), r"step 0 \(enclosure\)"),
    (certificate("proved", "1 > 0", "x^2 < 0", shown=["1 > 0"], point={"x": "0"}), "outside the domain"),
    (certificate("proved", "1 > 0", shown=["1 > 0"], bits=2), "bits must be"),
    (certificate("proved", "c > 0", fixed=True), "fixes no variable"),
    (certificate("proved", "c >= 1", "c <= 2", fixed=True, shown=["1 > 0"]), "fixes no variable"),
    (certificate("proved", "c >= 1", "c/4 == 2", fixed=True, shown=["1 > 0"]), "fixes no variable"),
    (certificate("proved", "c >= 1", "diff(c, c) == 1", fixed=True, shown=["0 >= 0"]), "fixes no variable"),
    (certificate("proved", "1 > 0", "c == log(3 - pi)", fixed=True, shown=["1 > 0"]), "no certain value"),
    (certificate("refuted", "c^2 >= c", "c == 1/2", fixed=True, integer=("c",)), "no integer"),
    (certificate("refuted", "x > 0", point={"x": "1"}), "may hold"),
    (certificate("refuted", "x > 0", "x > 0", point={"x": "0"}), "outside the domain"),
    (certificate("refuted", "x > 0", point={"y": "0"}), "each variable"),
    (certificate("refuted", "x > 0", point={"x": "-x^2"}), "not a constant"),
    (certificate("refuted", "x^2 > 0", point={"x": "sqrt(3 - pi)"}), "outside the domain"),
    (certificate("refuted", "k^2 >= k", integer=("k",), point={"k": "1/2"}), "outside the domain"),
    (certificate("refuted", "k < 0", integer=("k",), point={"k": "pi"}), "outside the domain"),
    (beyond("c < 0", values=f"c(0,{'+'.join(f'atan({k})' for k in range(200))})"), "too long to print"),
    (beyond("c >= 3", "c >= 3", shown=["3 - c > 0 | c(1,2)"]), "outside the domain"),
    (beyond("c > 0", values="c(-1,-1)", shown=["-c > 0 | c(-1,-1)"]), "may hold"),
    (beyond("c > 7/4"), "may hold"),  # it fails at 3/2, but not throughout
    (beyond("1 < 0", shown=["1 > 0"]), "no such variable"),
    (beyond("x^2 < 0*c", point={"x": "sqrt(-c)"}), "may be undefined"),
    (beyond("x > c", point={"x": "3"}), "may hold"),
    (beyond("x < c", "x < 0", point={"x": "3"}, shown=["3 - c > 0 | c(1,2)"]), "may hold"),
    (beyond("k < 0*c", integer=("k",), values="c(0,2)", point={"k": "c", "c": "1"}, shown=["c >= 0 | c(0,2)"]), "may hold"),
    (beyond("k^2 >= k + 0*c", integer=("k",), point={"k": "1/2"}, shown=["1 > 0"]), "may hold"),
]
# fmt: on


@pytest.mark.parametrize(("data", "statement"), SOUND)
def test_a_verdict_states_what_was_checked(data, statement):
    assert repr(verify(data)) == statement


@pytest.mark.parametrize(("data", "failure"), UNSOUND)
def test_a_verdict_that_does_not_follow_is_refused(data, failure):
    with pytest.raises(InputError, match=failure):
        verify(data)

"""The rules for sums, and those common to all operators, need every premise and side condition."""
# ruff: noqa: E501  (one case to a line)

import json

import pytest
from flint import arb
from mpmath import mp

import boundkit as bk
from boundkit.checker.algebra.functions import replace as put
from boundkit.checker.algebra.functions import substitute
from boundkit.checker.algebra.operators import bind, converges
from boundkit.checker.algebra.recurrences import reduced
from boundkit.checker.algebra.terms import ZERO, number, variable
from boundkit.checker.analysis.enclosures import value
from boundkit.checker.budget import StuckError
from boundkit.checker.goals import Condition, Goal, Step
from boundkit.checker.replay import Cited
from boundkit.checker.rules.operators import throughout
from boundkit.checker.rules.premises import RULES
from boundkit.checker.rules.series import SERIES, known_series
from boundkit.checker.translate import Translator
from boundkit.symbolic.parser import parse_formula
from tests.checker.notation import SIGNS, B, assert_needs_each_premise, granted

pytestmark = pytest.mark.usefixtures("clock")
N, X, Z = "n{1,inf}", "x(-inf,inf)", "n{-inf,inf}"


def T(text):
    """n, m and k_ are integers in the ends of a range. `C*operator` says that it converges."""
    f = Translator(("n", "m", "k_"), {}).term(parse_formula(text))
    if "C" in f.names:
        [operator] = [node for node in f.nodes if node.is_operator]
        f = put(f, {operator: converges(operator), variable("C"): number(1)})
    return substitute(f, {name: variable(name.replace("_", "'")) for name in f.names})


def G(text):
    claim, box, *given = f"{text} | ".split(" | ") if " | " not in text else text.split(" | ")
    parts = [each.rsplit(maxsplit=2) for each in (claim, *given)]
    main, *others = (Condition(T(term), SIGNS[relation]) for term, relation, _ in parts)
    return Goal(main.term, B(box), 0 not in main.signs, tuple(others))


def W(**given):
    def read(x):
        return T(x) if isinstance(x, str) else tuple(map(read, x)) if isinstance(x, tuple) else x

    return {key: x if key == "name" else read(x) for key, x in given.items()}


def steps(kernel, partial, bound, start="1", side=1):
    return W(kernel=kernel, side=side, partial=partial, start=start, bound=bound)


def table(name, x="x", y="1", n="1", weights=("1",), shift="0"):
    return W(kernel="0", side=1, name=name, xyn=(x, y, n), weights=weights, shift=shift)


def peak(kernel, r, before=0, side=-1):
    return W(kernel=kernel, side=side, peak=r, before=before)


def like(u, start="2", by_ratio=False):
    return W(like=u, start=start, by_ratio=by_ratio)


S, S0, SI = "sum(k^2, k, 1, n)", "sum(k, k, 1, n)", "sum(x^k, k, 1, inf)"
P, PI = "prod(k - x, k, 1, n)", "prod(1 + x/k, k, 1, inf)"
REAL = "sum(k, k, 1, n)"  # with n in a range of reals
K1, K2 = "k_{1,inf} | k_ - 1 >= 0 | n - k_ >= 0", "k_{2,inf} | k_ - 2 >= 0 | n - k_ >= 0"

# (rule, goal, witness, every premise that it needs). A premise with no box has that of the goal.
# fmt: off
LEMMAS = [
    ("bracket", f"x*{S} > 0 | {N} {X}", W(kernel=S, low="n", high="log(x)", strict=False), f"{S} - n >= 0", "x > 0", f"log(x) - {S} >= 0", f"x*(n + (log(x) - n)*t_) > 0 | {N} {X} t_[0,1]"),
    ("bracket", f"x*{S} > 0 | {N} {X}", W(kernel=S, low=None, high="n", strict=True), f"n - {S} > 0", f"x*(n - t_) > 0 | {N} {X} t_(0,inf)"),
    ("bracket", f"x > 0 | {N} {X} | x - {S} > 0", W(kernel=S, low="n", high=None, strict=False), f"{S} - n >= 0", f"x > 0 | {N} {X} t_[0,inf) | x - n - t_ > 0"),
    ("transitive", f"1 - {S} > 0 | {N} {X}", W(kernel=S, side=-1, bound="log(x)"), f"log(x) - {S} >= 0", "x > 0", "1 - log(x) > 0"),
    ("transitive", f"{S} > 0 | {N} {X}", W(kernel=S, side=1, bound="x^x"), f"{S} - x^x >= 0", "x >= 0", f"abs(x) > 0 | {X} | -x > 0", "x^x > 0"),
    ("transitive", f"{S} > 0 | {N} {X}", W(kernel=S, side=1, bound="sum(1/k, k, log(x), inf)"), f"{S} - sum(1/k, k, log(x), inf) >= 0", "x > 0", f"abs(k_) > 0 | {X} k_{{-inf,inf}} | k_ + floor(-log(x)) >= 0", "C*sum(1/k, k, log(x), inf) > 0", "sum(1/k, k, log(x), inf) > 0"),
    ("linearity", f"x*{S} - {S0} > 0 | {N} {X}", W(rest="0", parts=(("x", S), ("-1", S0))), "sum(x*k^2 - k, k, 1, n) > 0"),
    ("linearity", f"{S} > 0 | {N} {X}", W(rest=f"(1 - log(x))*{S}", parts=(("log(x)", S),)), "x > 0", f"(1 - log(x))*{S} + sum(log(x)*k^2, k, 1, n) > 0"),
    ("termwise", f"1 - {S} > 0 | {N}", W(kernel=S, side=-1), f"-k_^2 >= 0 | {N} {K1}", "1 > 0"),
    ("termwise", f"integral(t, t, 1, x) >= 0 | {X}", W(kernel="integral(t, t, 1, x)", side=1), "x - 1 >= 0", "k_ >= 0 | k_(1,inf)", "0 >= 0"),
    ("split", f"{S} > 0 | {N} m{{-inf,inf}}", W(kernel=S, at="m"), "m - 1 >= 0", "n - m + 1 >= 0", "sum(k^2, k, 1, m - 1) + sum(k^2, k, m, n) > 0"),
    ("split", f"integral(t, t, 0, 1) > 0 | {X}", W(kernel="integral(t, t, 0, 1)", at="log(x)"), "x > 0", "log(x) >= 0", "1 - log(x) >= 0", "integral(t, t, 0, log(x)) + integral(t, t, log(x), 1) > 0"),
    ("recurrences", f"x^(n + 1) + n!/(n - 1)! > 0 | {N} {X}", {}, "x^(n + 1) + n > 0"),
    ("reciprocal", f"rgamma(n) - 1 > 0 | {Z}", W(kernel="rgamma(n)"), f"1/gamma(n) - 1 > 0 | {Z} | n - 1 >= 0", f"-1 > 0 | {Z} | -n >= 0"),
    ("cancelled", f"(x - 3)*x^n*rgamma(n)*gamma(x + 1)*exp(x) >= 0 | {Z} {X}", {}, "x >= 0", "x + 1 > 0", "x - 3 >= 0"),
    ("cancelled", f"(x - 3)*x^n*rgamma(n) > 0 | {Z} {X}", {}, "x > 0", "n > 0", "x - 3 > 0"),
    ("cancelled", f"(x - 3)*rgamma(x) >= 0 | {X}", {}, "x > 0", "x - 3 >= 0"),
    ("reindexed", f"{S} > 0 | {N} {X}", W(kernel=S, side=-1, shift="floor(log(x))"), "x > 0", "sum((floor(log(x)) - k)^2, k, floor(log(x)) - n, floor(log(x)) - 1) > 0"),
    ("empty", f"{P} - 2 > 0 | {Z} {X}", W(kernel=P), f"-1 > 0 | {Z} | -n >= 0", f"{P} - 2 > 0 | {Z} {X} | n - 1 >= 0"),
    ("induction", f"{S} - x > 0 | {N} {X}", steps(S, "log(k_)", "n", "2"), "1 >= 0", "n - 2 >= 0", "5 - log(2) >= 0", f"k_ > 0 | {N} {K2}", f"log(k_ - 1) + k_^2 - log(k_) >= 0 | {N} k_{{3,inf}} | k_ - 3 >= 0 | n - k_ >= 0", "log(n) - n >= 0", "n - x > 0"),
    ("induction", f"{S} > 0 | {Z}", steps(S, "0", "-n"), f"n >= 0 | {Z} | -n >= 0", "0 >= 0", "1 >= 0", f"n - 1 >= 0 | {Z} | n - 1 >= 0", f"n >= 0 | {Z} | n - 1 >= 0", "k_^2 >= 0 | k_{2,inf}", "-n > 0"),
    ("induction", f"{P} - 3 > 0 | {N} {X}", steps(P, "x", "x"), "0 >= 0", "n - 1 >= 0", "1 - 2*x >= 0", f"x*(k_ - x) - x >= 0 | {N} {X} {K2}", f"k_ - x >= 0 | {N} {X} {K2}", "x - 3 > 0"),
    ("induction", f"9 - {SI} > 0 | {X}", steps(SI, "1/k_", "x", "floor(log(x))", -1), "x > 0", "floor(log(x)) - 1 >= 0", "1/floor(log(x)) - sum(x^k, k, 1, floor(log(x))) >= 0", f"abs(k_) > 0 | {X} k_{{-inf,inf}} | k_ - floor(log(x)) >= 0", f"x - 1/k_ >= 0 | {X} k_{{-inf,inf}}", f"1/k_ - 1/(k_ - 1) - x^k_ >= 0 | {X} k_{{-inf,inf}}", "9 - x > 0"),
    ("series", f"x > 0 | {X}", table("exp", "log(x)"), "x > 0", "2*x - sum(log(x)^k/k!, k, 0, inf) > 0"),
    ("series", f"x > 0 | {X}", table("log", n="x + 5", shift="1"), "1 - x > 0", "1 + x > 0", "x + 5 > 0", "x - log(1 - x) - sum(x^k/k, k, 1, inf) > 0"),
    ("series", f"x > 0 | {X} {Z}", table("binomial", n="n", weights=("0", "1")), "n >= 0", "x + 1 > 0", "x + n*x*exp(n*log(1 + x))/(1 + x) - sum(k*binomial(n, k)*x^k, k, 0, n) > 0"),
    ("unimodal", f"9 - {S} > 0 | {N} {X}", peak(S, "log(x)"), "x > 0", "n - 1 >= 0", f"x_ >= 0 | {X} x_(1,inf) | log(x) - x_ > 0", f"-x_ >= 0 | {N} {X} x_(-inf,inf) | x_ - log(x) > 0 | n - x_ > 0", "9 - log(x)^2 - integral(k^2, k, 1, n) > 0"),
    ("unimodal", f"sum(1/(k + 1), k, 1, n) > 0 | {N}", peak("sum(1/(k + 1), k, 1, n)", "0", 1, 1), "n >= 0", "abs(x_ + 1) > 0 | x_[0,inf)", "1/(x_ + 1)^2 >= 0 | x_(0,inf)", "integral(1/(k + 1), k, 0, n) + 1/(n + 1) - 1 > 0"),
    ("exponential", f"{P} - 1 > 0 | {N} {X}", W(kernel=P), f"k_ - x > 0 | {N} {X} {K1}", "exp(sum(log(k - x), k, 1, n)) - 1 > 0"),
    ("exponential", "C*prod(k^3, k, -3, inf) > 0", W(kernel="0"), "k_^3 > 0 | k_{-3,inf}", "k_ > 0 | k_{-3,inf}", "C*sum(log(k^3), k, -3, inf) > 0"),
    ("summable", f"C*{SI} > 0 | {X}", like("x", "log(x)", True), "x > 0", f"x^(k_ + 1) - x*x^k_ >= 0 | {X} k_{{-inf,inf}}", f"x*x^k_ - x^(k_ + 1) >= 0 | {X} k_{{-inf,inf}}", "1 - x > 0", "1 + x > 0"),
    ("summable", f"C*{SI} > 0 | {X}", like("1/k_/log(k_)^2"), "abs(k_) > 0 | k_{2,inf}", "k_ > 0 | k_{2,inf}", "abs(log(k_)) > 0 | k_{2,inf}", f"1/k_/log(k_)^2 - x^k_ >= 0 | {X} k_{{2,inf}}", f"1/k_/log(k_)^2 + x^k_ >= 0 | {X} k_{{2,inf}}"),
    ("summable", f"-C*{SI} > 0 | {X}", like("3"), f"3*x^k_*k_*log(k_) - 1 >= 0 | {X} k_{{2,inf}}"),
]

# (rule, goal, witness, the failure). Every goal that the rule yields is taken as proved.
FAILURES = [
    ("bracket", f"-1 > 0 | {N}", W(kernel=S, low="1", high="0", strict=False), "no such operator"),
    ("bracket", f"{S} > 0 | {N}", W(kernel=S, low="y", high=None, strict=False), "may not have"),
    ("transitive", f"-1 > 0 | {N}", W(kernel=S, side=1, bound="0"), "no such operator"),
    ("linearity", f"{S} - sum(k, k, 2, n) > 0 | {N}", W(rest="0", parts=(("1", S), ("-1", "sum(k, k, 2, n)"))), "ranges differ"),
    ("linearity", f"-{S} > 0 | {N}", W(rest="0", parts=(("1", S),)), "do not make up"),
    ("linearity", f"{P} > 0 | {N} {X}", W(rest="0", parts=(("1", P),)), "no such operator"),
    ("termwise", "integral(exp(-t), t, inf, 0) >= 0", W(kernel="integral(exp(-t), t, inf, 0)", side=1), "reversed"),
    ("termwise", "integral(exp(t), t, 0, -inf) >= 0", W(kernel="integral(exp(t), t, 0, -inf)", side=1), "reversed"),
    ("split", f"{P} > 0 | {N} {X}", W(kernel=P, at="2"), "no such operator"),
    ("split", f"{S} > 0 | {N}", W(kernel=S, at="3/2"), "place may not be an integer"),
    ("split", f"{REAL} > 0 | n(1,9)", W(kernel=REAL, at="2"), "end may not be an integer"),
    ("split", "integral(exp(-t), t, inf, 0) > 0", W(kernel="integral(exp(-t), t, inf, 0)", at="-1"), "reversed"),
    ("split", "integral(exp(t), t, 0, -inf) > 0", W(kernel="integral(exp(t), t, 0, -inf)", at="1"), "reversed"),
    ("recurrences", f"1/(x^(n + 1) - x*x^n) > 0 | {N} {X}", {}, ""),
    ("reciprocal", f"rgamma(x) >= 0 | {X}", W(kernel="rgamma(x)"), "may not be an integer"),
    ("reciprocal", f"exp(n) >= 0 | {Z}", W(kernel="exp(n)"), "no such rgamma"),
    ("reciprocal", f"-1 >= 0 | {Z}", W(kernel="rgamma(floor(log(-n^2)))"), "no such rgamma"),
    ("cancelled", f"x >= 0 | {X}", {}, "no such factor"),
    ("reindexed", f"{S} > 0 | {N}", W(kernel=S, side=1, shift="1/2"), "may not be an integer"),
    ("empty", f"{SI} > 0 | {X}", W(kernel=SI), "no last index"),
    ("empty", "sum(k, k, inf, 0) > 0", W(kernel="sum(k, k, inf, 0)"), "no first index"),
    ("empty", "sum(k, k, 0, -inf) > 0", W(kernel="sum(k, k, 0, -inf)"), "no first index"),
    ("induction", f"{S} > 0 | {N}", steps(S, "0", "0", "3/2"), "start may not be an integer"),
    ("induction", f"{REAL} > 0 | n(1,9)", steps(REAL, "0", "0"), "end may not be an integer"),
    ("induction", f"{S} > 0 | {N}", steps(S, "k_", "k_"), "may not have"),
    ("series", f"x > 0 | {X}", table("tan"), "no such series"),
    ("series", f"x > 0 | {X}", table("exp", shift="1/2"), "shift may not be an integer"),
    ("series", f"x > 0 | {X}", table("binomial", n="1/2"), "power may not be an integer"),
    ("unimodal", f"-sum(abs(k - 5), k, 1, n) > 0 | {N}", peak("sum(abs(k - 5), k, 1, n)", "1"), "not be smooth"),
    ("exponential", f"{S} > 0 | {N}", W(kernel=S), "no such operator"),
    ("exponential", f"C*{SI} > 0 | {X}", W(kernel=SI), "another kind"),
    ("exponential", f"-C*{PI} > 0 | {X}", W(kernel=PI), "no such operator"),
    ("summable", f"{SI} > 0 | {X}", like("0"), "not about convergence"),
    ("summable", f"-C*{S} > 0 | {N}", like("1"), "no series"),
    ("summable", "C*sum(k, k, inf, inf) > 0", like("1"), "no series"),
    ("summable", f"-C*{SI} > 0 | {X}", like("2^k_"), "not constant"),
    ("summable", f"C*{SI} > 0 | {X}", like("1"), "limit is infinite"),
]
# fmt: on


def identify(row):
    return f"{row[0]}: {row[1]}"


@pytest.mark.parametrize("row", LEMMAS, ids=identify)
def test_a_rule_needs_each_of_its_premises_in_full(row):
    rule, text, witness, *needed = row
    goal = G(text)
    premises = [G(each) if " | " in each else G(each).on(goal.box) for each in needed]
    step = Step(goal, rule, witness, granted(p.on(p.box.only(p.names)) for p in premises))
    assert_needs_each_premise(step)


@pytest.mark.parametrize("row", FAILURES, ids=identify)
def test_a_rule_refuses_when_a_side_condition_fails(row):
    rule, goal, witness, failure = row
    with pytest.raises(StuckError, match=failure or None):
        list(RULES[rule](Cited(()), G(goal), **witness))


def test_a_rule_gives_an_index_no_name_that_is_in_use():
    with pytest.raises(StuckError, match="in use"):
        list(throughout(G(f"{S} > 0 | {N}"), T(S), "n"))


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("weights", [(2,), (1, -3, 2)])
def test_a_known_series_has_the_value_that_its_terms_add_up_to(name, weights):
    xyn, k = tuple(map(T, ("-2/5", "3", "4"))), variable("k")
    whole, worth = known_series(k, name, xyn, tuple(map(number, weights)), number(3))
    terms = [value(whole.at(number(i)), {}) for i in range(3, 8 if name == "binomial" else 203)]
    assert float(sum(terms)) == pytest.approx(
        float(value(worth, {})), rel=4e-3 if "zeta" in name else 1e-12
    )


@pytest.mark.parametrize(
    "text",
    [
        "(-2*x*y^2)^n + x^(n + 2) + x^(2*n + 1)*y^(2*n) + (x/y)^(n - 1) + 3^(n - 1)",
        "binomial(n, m) + 2*binomial(n + 1, m - 1) + m!/(m + 2)! + rgamma(x - 2) + rgamma(x)",
        "loggamma(y^2 + 3) - 2*loggamma(y^2 + 1) + gamma(y + 1/2)*rgamma(y - 5/2)",
    ],
)
def test_the_recurrences_keep_every_value_also_at_zero_and_at_poles(text):
    f, compared = T(text), 0
    g = reduced(f, ("n", "m"))
    for x, y, n, m in ((x, y, n, m) for x in (-2, 0, 1) for y in (-3, 2) for n in (0, 1, 4) for m in (0, 2, 6)):  # fmt: skip
        point = dict(zip("xynm", map(arb, (x, y, n, m)), strict=True))
        if (expected := value(f, point)).is_finite():
            assert float(value(g, point)) == pytest.approx(float(expected))
            compared += 1
    assert g is not f
    assert compared > 40


@pytest.mark.parametrize(
    "text", ["x^(n + {})", "gamma(n + {})", "rgamma(n + {})", "loggamma(n + {})"]
)
@pytest.mark.parametrize("shifts", [(39, 40, 41, 42), (-42, -41, -40, -39), (-41, -40, 40, 41)])
def test_a_shift_past_the_reach_of_the_recurrences_keeps_its_value(text, shifts):
    f = T(" + ".join(text.format(shift) for shift in shifts))
    g = reduced(f, ("n",))
    assert g is not f
    for point in ({"x": arb(-2), "n": arb(n)} for n in (-41, -40, 0, 41, 43, 50)):
        assert not (expected := value(f, point)).is_finite() or value(g, point).overlaps(expected)
        assert value(g, point).is_finite() >= expected.is_finite()


@pytest.mark.parametrize(("m", "k"), [(5, 2), (5, 7), (5, -1), (0, 0), (0.5, 3), (-0.5, 2)])
def test_a_binomial_coefficient_is_that_of_mpmath(m, k):
    assert float(value(T(f"binomial({m}, {k})"), {})) == pytest.approx(float(mp.binomial(m, k)))


def test_a_binomial_coefficient_of_a_negative_integer_is_undefined():
    assert bk.prove("binomial(n, 2) >= 0", "n >= -1", integer=["n"]).undefined


def test_operators_that_differ_in_the_name_of_their_index_are_one_term():
    assert T("sum(j*x, j, 1, n)") is T("sum(k*x, k, 1, n)")
    assert T("sum(j*k, j, 1, n)") is not T("sum(j*k, k, 1, n)")


def test_a_substitution_is_never_captured_by_an_index():
    assert substitute(T("sum(k*x, k, 1, n)"), {"x": variable("k")}) is T("sum(j*k, j, 1, n)")
    nested = T("sum(sum(j*x + k, j, 1, k), k, 1, n)")
    assert substitute(nested, {"x": T("j"), "n": T("2")}) is T("4*j + 5")
    inner = bind("sum", "j", T("j*x"), ZERO, T("n"))
    assert bind("sum", "x", inner, ZERO, T("x")).names == {"x", "n"}


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("sum(k, k, 1, k) == k*(k + 1)/2", []),
        ("sum(f(j), j, 1, k) == j*k", ["f(x) == x - x + j0", "j0 == 1", "j == 1"]),
        ("g(k) == k^2", ["g(x) == sum(x, k, 1, x)"]),
        ("sum(k, k, 3, 2) + prod(k, k, 3, 2) + sum(1/0, j, 1, 0) == 1 + 0*k", []),
        ("sum(j, j, 1/2, k + 1/2) == sum(j, j, 1, k)", []),
        ("sum(sum(i*j, i, 1, j), j, 1, k) >= k", []),
    ],
)
def test_a_proof_about_sums_survives_json_and_fits_no_other_claim(claim, where):
    decision = bk.prove(claim, [*where, "k >= 1"], integer=["k"])
    certificate = json.loads(json.dumps(decision.certificate))
    assert bk.verify(certificate).status == decision.status == "proved"
    with pytest.raises(bk.InputError):
        bk.verify(certificate | {"claim": f"-1 + {certificate['claim']}"})


def test_factors_that_python_hashes_alike_have_one_order():
    assert T("(n - 1)*(n - 2)") is T("(n - 2)*(n - 1)")

"""The rules for integrals and means accept an instance, and refuse when any part of it fails."""
# ruff: noqa: E501  (one case to a line)

import pytest

from boundkit.checker.algebra.functions import substitute
from boundkit.checker.algebra.operators import bind, converges
from boundkit.checker.algebra.terms import variable
from boundkit.checker.budget import StuckError
from boundkit.checker.goals import NONNEGATIVE, POSITIVE, VANISHING, Step
from boundkit.checker.replay import Cited
from boundkit.checker.rules.integrals import Primitive
from boundkit.checker.rules.premises import RULES
from tests.checker.notation import G, T, assert_needs_each_premise, granted

pytestmark = pytest.mark.usefixtures("clock")
A, AB = "a(-inf,inf)", "a(-inf,inf) b(-inf,inf)"


def W(text):
    """A witness, in which x is the bound variable."""
    return substitute(T(text), {"x": variable("@0")})


def area(body, low="0", high="1"):
    return T(f"integral({body}, x, {low}, {high})")


def mean(law, body, *shapes):
    return bind(f"E[{law}]", "x", T(body), *map(T, shapes))


def goal(text, k=None):
    """A goal in which K stands for a kernel."""
    found = G(text)
    return found.about(substitute(found.f, {"K": k})) if k else found


def slopes(k, *pieces, cuts=(), gap=NONNEGATIVE, side=1):
    pieces = tuple(Primitive(W(x)) if isinstance(x, str) else x for x in pieces)
    return {"kernel": k, "side": side, "cuts": tuple(map(T, cuts)), "pieces": pieces, "gap": gap}


def part(c, u, other):
    return Primitive(T("0"), ((T(c), W(u), other),))


def gauges(*texts, cuts=()):
    return {"cuts": tuple(map(T, cuts)), "gauges": tuple(map(W, texts))}


def moments(k, side, *rows):
    return {"kernel": k, "side": side, "moments": tuple((T(c), n, T(t)) for c, n, t in rows)}


def swap(k, old, new):
    return {"kernel": k, "part": W(old), "image": W(new)}


CUBE, KINK, EULER = area("exp(x^3)"), area("abs(x - a)"), area("x^a*exp(-x)", high="inf")
STEEP, SLOW = area("a*x^(-1/2)"), area("a/x")
TILT, COUNT = mean("gamma", "exp(b*x)", "a"), mean("binom", "1/(x + 1)", "a", "b")
COSH, ROOT = mean("norm", "exp(x) + a*abs(x)"), mean("poisson", "log(x + a)", "1")
SIGNS = {"term": T("a"), "signs": frozenset({1})}

# (rule, kernel, goal, witness, every premise that it needs). A premise may be (text, kernel).
# fmt: off
LEMMAS = [
    ("primitive", CUBE, f"K - a > 0 | {A}", slopes(CUBE, "x"), "exp(x_^3) - 1 >= 0 | x_(0,1)", "1 - a > 0"),
    ("primitive", CUBE, f"K - a > 0 | {A}", slopes(CUBE, "x/a", gap=POSITIVE), "a > 0", f"exp(x_^3) - 1/a > 0 | {A} x_(0,1)", "abs(a) > 0", "1/a - a >= 0"),
    ("primitive", CUBE, f"K >= 0 | {A}", slopes(CUBE, "x + log(a)"), "exp(x_^3) - 1 >= 0 | x_(0,1)", "a > 0", "1 >= 0"),
    ("primitive", KINK, "K > 0 | a(0,1)", slopes(KINK, "a*x - x^2/2", "x^2/2 - a*x", cuts=["a"], gap=VANISHING), "a - a*x_ >= 0 | a(0,1) x_(0,1)", "x_*(1 - a) >= 0 | a(0,1) x_(0,1)", "1/2 - a + a^2 > 0"),
    ("primitive", CUBE, "K >= 0 | a(0,1)", slopes(CUBE, "0", "0", cuts=["sqrt(a)/4 + 1/2"]), "a >= 0", "exp(x_^3*(sqrt(a)/4 + 1/2)^3) >= 0 | a(0,1) x_(0,1)", "exp((sqrt(a)/4 + 1/2 + x_*(1/2 - sqrt(a)/4))^3) >= 0 | a(0,1) x_(0,1)", "0 >= 0"),
    ("primitive", EULER, f"K > 0 | {AB}", slopes(EULER, part("log(b)", "x", mean("gamma", "1", "1"))), "b > 0", ("K > 0", converges(mean("gamma", "1", "1"))), f"x_^a*exp(-x_) - log(b)*exp(-x_) >= 0 | {AB} x_(0,inf)", "log(b) > 0"),
    ("integrable", converges(STEEP), f"K > 0 | {A}", gauges("x^(1/4)", "x + log(a)"), "a > 0"),
    ("integrable", converges(SLOW), f"-K > 0 | {A}", gauges("log(x)", "0"), "abs(a) > 0"),
    ("trichotomy", None, f"b > 0 | {AB}", SIGNS, f"b > 0 | {AB} | a > 0", "a >= 0", "abs(a) > 0"),
    ("trichotomy", None, f"b > 0 | {AB}", {"term": T("log(a)"), "signs": frozenset({0, -1})}, "a > 0", "-log(a) >= 0", f"b > 0 | {AB} | -log(a) > 0", f"b > 0 | {AB} | log(a) == 0"),
    ("replaced", KINK, f"K > 0 | {A}", swap(KINK, "abs(x - a)", "log(a)"), f"abs(x_ - a) - log(a) >= 0 | {A} x_(0,1)", f"log(a) - abs(x_ - a) >= 0 | {A} x_(0,1)", "a > 0", ("K > 0", area("log(a)"))),
    ("replaced", converges(KINK), f"K > 0 | {A}", swap(converges(KINK), "abs(x - a)", "x"), f"abs(x_ - a) - x_ >= 0 | {A} x_(0,1)", f"x_ - abs(x_ - a) >= 0 | {A} x_(0,1)", ("K > 0", converges(area("x")))),
    ("generating", TILT, f"K > 0 | {AB}", moments(TILT, 0, ("1", 0, "b")), "1 - b > 0", "exp(-a*log(1 - b)) > 0"),
    ("generating", converges(TILT), f"K > 0 | {AB}", moments(converges(TILT), 0, ("1", 0, "b")), "1 - b > 0", "a > 0", "1 > 0"),
    ("generating", COSH, f"K > 0 | {A}", moments(COSH, 1, ("log(a)", 2, "0")), "a > 0", "1 > 0", f"exp(x_) + a*abs(x_) - log(a)*x_^2 >= 0 | {A} x_(-inf,inf)", "log(a) > 0"),
    ("generating", COSH, f"K > 0 | {A}", moments(COSH, 0, ("1", 0, "sqrt(a)")), "a >= 0", "1 > 0", f"exp(x_) + a*abs(x_) - exp(x_*sqrt(a)) >= 0 | {A} x_(-inf,inf)", f"exp(x_*sqrt(a)) - exp(x_) - a*abs(x_) >= 0 | {A} x_(-inf,inf)", "exp(a/2) > 0"),
    ("unfolding", COSH, f"K > 0 | {A}", {"kernel": COSH}, ("K > 0", area("(exp(x) + a*abs(x))*exp(-x^2/2)/sqrt(2*pi)", "-inf", "inf"))),
    ("unfolding", converges(COUNT), f"K > 0 | {AB}", {"kernel": converges(COUNT)}, "a >= 0", "floor(a) - a >= 0", "b >= 0", "1 - b >= 0", "1 > 0"),
    ("unfolding", converges(ROOT), f"K > 0 | {A}", {"kernel": converges(ROOT)}, "1 >= 0", ("K > 0", converges(T("sum(abs(log(x + a))/x!/e, x, 0, inf)")))),
]
# (rule, kernel, goal, witness, the failure)
FAILURES = [
    ("primitive", CUBE, "K >= 0", slopes(area("x"), "x"), "no such operator"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "x", "x"), "needs one primitive"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "x", gap=VANISHING), "may not be the integrand"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "log(x)"), "limit is infinite"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "1/(2*x - 1)"), "may not be smooth"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "sign(2*x - 1)"), "may not be smooth"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "x_"), "unknown variable"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, "x", "x", cuts=["2"]), "out of order"),
    ("primitive", CUBE, f"K >= 0 | {A}", slopes(CUBE, "x", "x", cuts=["a"]), "order of two ends"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, part("1", "x/2", area("x"))), "run over the range"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, part("1", "3*x^2 - 2*x", area("x"))), "not be monotone"),
    ("primitive", CUBE, "K >= 0", slopes(CUBE, part("1", "x", T("1"))), "no integral"),
    ("primitive", EULER, f"K >= 0 | {A}", slopes(EULER, part("1", "x", mean("poisson", "1", "1"))), "no integral"),
    ("integrable", converges(area("1/x")), "K > 0", gauges("x", "x"), "limit is infinite"),
    ("integrable", converges(area("1/x")), "K > 0", gauges("log(x)", "x"), "limit is infinite"),
    ("integrable", converges(area("1/x")), "K > 0", gauges("x"), "needs one gauge"),
    ("integrable", converges(area("1/(2*x - 1)")), "K > 0", gauges("x", "x"), "may not be smooth"),
    ("integrable", converges(CUBE), "-K > 0", gauges("x", "0"), "no one gauge"),
    ("integrable", converges(area("1/x")), "-K > 0", gauges("log(x)", "x"), "no one gauge"),
    ("integrable", CUBE, "K > 0", gauges("x", "x"), "not about convergence"),
    ("trichotomy", None, "b > 0 | b(0,1)", SIGNS, "may not have"),
    ("replaced", CUBE, "K > 0", swap(CUBE, "log(x)", "1"), "no such part"),
    ("replaced", CUBE, "K > 0", swap(CUBE, "x", "x_"), "in use"),
    ("generating", COSH, f"K > 0 | {A}", moments(COSH, 1, ("1", -1, "0")), "no such moment"),
    ("generating", COSH, f"K > 0 | {A}", moments(COSH, 1, ("1", 21, "0")), "no such moment"),
    ("generating", mean("t", "x", "3"), "K > 0", moments(mean("t", "x", "3"), 0, ("1", 1, "0")), "no such moment"),
    ("generating", converges(COSH), f"K > 0 | {A}", moments(converges(COSH), 1), "shows no convergence"),
    ("unfolding", converges(COSH), f"K > 0 | {AB}", {"kernel": converges(TILT)}, "no such test"),
    ("unfolding", COSH, f"K > 0 | {AB}", {"kernel": TILT}, "no such operator"),
]
# fmt: on


def identify(row):
    return f"{row[0]}: {row[2]}"


@pytest.mark.parametrize("row", LEMMAS, ids=identify)
def test_a_rule_needs_each_of_its_premises_in_full(row):
    rule, kernel, text, witness, *needed = row
    main, premises = goal(text, kernel), []
    for each in needed:
        found = goal(each) if isinstance(each, str) else goal(*each)
        found = found if found.box.ranges else found.on(main.box)
        premises.append(found.on(found.box.only(found.names)))
    step = Step(main, rule, witness, granted(premises))
    assert_needs_each_premise(step)


@pytest.mark.parametrize("row", FAILURES, ids=identify)
def test_a_rule_refuses_when_a_side_condition_fails(row):
    rule, kernel, text, witness, failure = row
    with pytest.raises(StuckError, match=failure):
        list(RULES[rule](Cited(()), goal(text, kernel), **witness))

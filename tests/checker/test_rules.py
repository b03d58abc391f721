"""Each rule accepts an instance of its lemma, and refuses when any premise or condition fails.

`mutate.py` shows that these tests and `test_conditions.py` miss no condition.
"""
# ruff: noqa: E501  (one case to a line)

import pytest
from flint import fmpq

from boundkit.checker.budget import StuckError
from boundkit.checker.goals import Step
from boundkit.checker.replay import Cited
from boundkit.checker.rules.premises import RULES
from tests.checker import test_extremum_rules as extrema
from tests.checker import test_integral_rules as integrals
from tests.checker import test_sum_rules as sums
from tests.checker.notation import B, C, G, T, assert_needs_each_premise, granted

pytestmark = pytest.mark.usefixtures("clock")
LINE, UNIT, RAY = "x(-inf,inf)", "x(0,1)", "x(0,inf)"
PLANE, SQUARE, CONE = f"{LINE} y(-inf,inf)", f"{UNIT} y(0,1)", f"{RAY} y(0,inf)"
HALF = fmpq(1, 2)


def witness(**given):
    """Each text is a term, but for the name of a variable."""
    return {key: T(x) if isinstance(x, str) and key != "name" else x for key, x in given.items()}


def terms(*texts):
    return tuple(map(T, texts))


def linear(kernel, a, b, **own):
    return witness(kernel=kernel, a=a, b=b, **own)


def rising(divisor="1", inward=1, strictly=False):
    return witness(name="x", divisor=divisor, inward=inward, strictly=strictly)


def cells(*splits, smooth=False, rest=None):
    return {"splits": splits, "smooth": smooth, "rest": rest and B(rest)}


def root(condition, r, slope="1", unit="1"):
    return witness(condition=C(condition), name="x", r=r, slope=slope, unit=unit)


def less(condition, m, rest, smooth=False):
    return witness(condition=C(condition), m=m, rest=rest, smooth=smooth)


def new(text):
    return B(text).ranges[0]


# (rule, goal, witness, every premise that it needs). A premise with no box has that of the goal.
# The premises need not be true: a step is about what follows from them.
# fmt: off
LEMMAS = [
    ("enclosure", "x + 1 > 0 | x[0,1]", {}),
    ("enclosure", f"x + y > 0 | {CONE}", {}),
    ("enclosure", "log(4) - 2*log(2) >= 0", {}),
    ("endpoints", "x - 1/2 > 0 | x[0,2]", witness(name="x"), "-1 > 0", "1 > 0", "x - 1/2 > 0 | x(0,2)"),
    ("endpoints", "x > 0 | x[1,1]", witness(name="x"), "1 > 0"),
    ("continuity", "sqrt(x - x^2) >= 0 | x[0,1]", {}, f"sqrt(x - x^2) >= 0 | {UNIT}", f"x - x^2 >= 0 | {UNIT}"),
    ("integers", "k - 3 > 0 | k{0,9}", witness(name="k", last=fmpq(4)), "k - 3 > 0 | k{0,4}", "k - 3 > 0 | k{5,9}"),
    ("smoothing", f"abs(x - x^2) + y > 0 | {SQUARE}", {}, "x - x^2 >= 0", "x - x^2 + y > 0"),
    ("factors", f"x^2 - y^2 > 0 | {PLANE}", {}, "x - y > 0", "x + y > 0"),
    ("factors", f"x^2 - 2*x*y + y^2 > 0 | {PLANE}", {}, "y - x > 0"),
    ("factors", f"(x + 1)/y >= 0 | {PLANE}", {}, "x + 1 >= 0", "y >= 0"),
    ("monomial", f"-x*sqrt(y) > 0 | {PLANE}", {}, "-x > 0", "y > 0"),
    ("summands", f"x + y > 0 | {PLANE}", witness(first="x", others=terms("y")), "x > 0", "y >= 0"),
    ("squares", f"x - sqrt(y) > 0 | {PLANE}", witness(p="x", n="sqrt(y)", partly=False), "x >= 0", "x^2 - y > 0"),
    ("squares", f"x - y >= 0 | {PLANE}", witness(p="x", n="y", partly=True), "x >= 0", f"x^2 - y^2 >= 0 | {PLANE} | y >= 0"),
    ("logarithms", f"x - y > 0 | {PLANE}", witness(p="x", n="y"), "x > 0", "y > 0", "log(x) - log(y) > 0"),
    ("coefficients", f"1 - x*y > 0 | {SQUARE}", {}),
    ("coefficients", "x^2 - x >= 0 | x(-inf,0)", {}),
    ("ordering", f"x^3 + y^3 - x^2*y - x*y^2 >= 0 | {CONE}", witness(least=fmpq(0))),
    ("discriminant", f"y*x^2 + x + 1 > 0 | {PLANE}", witness(kernel="x"), "y > 0", "4*y - 1 > 0"),
    ("addition", f"sin(2*x) > 0 | {LINE}", witness(waves=((T("sin(2*x)"), terms("x", "x")),)), "sin(x)*cos(x) > 0"),
    ("shift", f"loggamma(x) > 0 | {LINE}", witness(kernel="loggamma(x)", by=1), "loggamma(x + 1) - log(x) > 0"),
    ("shift", f"loggamma(x + 1) > 0 | {LINE}", witness(kernel="loggamma(x + 1)", by=-1), "x > 0", "loggamma(x) + log(x) > 0"),
    ("tangent", f"y*exp(x) - 1 > 0 | {PLANE}", linear("exp(x)", "-1", "y", side=1, bound="1 + x + x^2/2"), "x >= 0", "y >= 0", "y*(1 + x + x^2/2) - 1 > 0"),
    ("tangent", f"y - erfc(x) >= 0 | {PLANE}", linear("erfc(x)", "y", "-1", side=-1, bound="exp(-x^2)/x/sqrt(pi)"), "x > 0", "1 >= 0", "y - exp(-x^2)/x/sqrt(pi) >= 0"),
    ("neighbour", f"y*erfc(x) > 0 | {PLANE}", linear("erfc(x)", "0", "y", side=1, bound="erfc(y)"), "y - x >= 0", "y >= 0", "y*erfc(y) > 0"),
    ("parabola", f"2 - y*exp(x) > 0 | {PLANE}", linear("exp(x)", "2", "-y", top=fmpq(1), c=fmpq(1)), "1 - x >= 0", "y >= 0", "2 - y*(1 + x + x^2) > 0"),
    ("between", f"y + sin(x) > 0 | {PLANE}", linear("sin(x)", "y", "1", terms=0), "y - 1 > 0", "y + 1 > 0"),
    ("vacuous", f"-1 > 0 | {PLANE} | x - y >= 0", witness(condition=C("x - y >= 0")), "y - x > 0"),
    ("vacuous", f"-1 > 0 | {PLANE} | x - y > 0", witness(condition=C("x - y > 0")), "y - x >= 0"),
    ("solved", f"x > 0 | {CONE} | x - y^2 == 0", root("x - y^2 == 0", "y^2"), "y^2 > 0 | y(0,inf) | y^2 > 0"),
    ("solved", f"x > 0 | {PLANE} | x*y - y > 0", root("x*y - y > 0", "1", "y"), "y > 0", "1 + x_ > 0 | x_(0,inf)"),
    ("multiple", f"x > 0 | {PLANE} | x - y > 0", less("x - y > 0", "y", "x - x*y + y^2"), "y > 0", "x - x*y + y^2 >= 0"),
    ("multiple", f"x > 0 | {PLANE} | x - y >= 0", less("x - y >= 0", "1", "y"), "1 >= 0", "y > 0"),
    ("multiple", f"log(x*y) > 0 | {CONE} | log(x) == 0", less("log(x) == 0", "1", "log(y)", smooth=True), "log(y) > 0"),
    ("rising", f"x^2 - y > 0 | {SQUARE}", witness(name="x", r="y^2", inward=1), f"x >= 0 | {SQUARE} | x - y^2 >= 0", "y^4 - y > 0", "x - y^2 >= 0", "y^2 > 0", "1 - y^2 > 0"),
    ("whole", f"k - floor(x) >= 0 | k{{0,9}} {LINE}", {}, "k - floor(x) + 1 > 0"),
    ("named", f"floor(x) > 0 | {LINE} | floor(x) - 2 != 0", witness(kernel="floor(x)"), f"k_ > 0 | {LINE} k_{{-inf,inf}} | k_ - 2 != 0 | x - k_ >= 0 | k_ + 1 - x > 0"),
    ("named", f"asin(x) > 0 | {UNIT}", witness(kernel="asin(x)"), f"k_ > 0 | {UNIT} k_[-pi/2,pi/2] | sin(k_) - x == 0"),
    ("stepwise", "exp(k) - k > 0 | k{0,inf)", witness(name="k"), "1 > 0", "exp(k + 1) - exp(k) - 1 >= 0"),
    ("either", f"y - abs(x) > 0 | {PLANE}", witness(kernel="abs(x)"), "y - x > 0", "y + x > 0"),
    ("either", f"1 - x^y > 0 | {PLANE}", witness(kernel="x^y"), "1 - abs(x)^y > 0", "1 + abs(x)^y > 0"),
    ("greater", f"2*max(x, y) - 1 > 0 | {PLANE}", witness(kernel="max(x, y)", branch="y"), "2*y - 1 > 0"),
    ("fraction", f"floor(x) > 0 | {LINE}", witness(kernel="floor(x)"), "x > 0", f"x - t_ > 0 | {LINE} t_(0,1)"),
    ("cut", f"x + 1 > 0 | {LINE}", witness(name="x", r="2", smooth=False), "1 > 0", "x + 1 > 0 | x(-inf,2)", "x + 1 > 0 | x(2,inf)"),
    ("cut", f"x >= 0 | {CONE}", witness(name="x", r="y", smooth=True), "x_*y >= 0 | x_(0,1) y(0,inf)", "x_*y >= 0 | x_(1,inf) y(0,inf)"),
    ("cut", f"x >= 0 | {PLANE}", witness(name="x", r="y", smooth=True), "y - x_ >= 0 | x_(0,inf) y(-inf,inf)", "y + x_ >= 0 | x_(0,inf) y(-inf,inf)"),
    ("change", f"log(x) > 0 | {RAY}", witness(name="x", image="exp(t)", new=new("t(-inf,inf)")), "t > 0 | t(-inf,inf)"),
    ("periodic", f"cos(x + sin(x)) > 0 | {LINE}", witness(name="x", period="2*pi"), "1 > 0", "cos(x + sin(x)) > 0 | x(0,2*pi)"),
    ("monotone", f"x*y + y - 2 > 0 | {RAY} y(-inf,inf)", rising(), "y - 2 > 0", "y >= 0"),
    ("monotone", f"x*y > 0 | {RAY} y(-inf,inf)", rising("y", strictly=True), "y > 0", "0 >= 0", "1 > 0"),
    ("concave", f"x*y - x^3 + y > 0 | {SQUARE}", witness(name="x", part=None, strictly=False), "y > 0", "2*y - 1 > 0", "x >= 0"),
    ("concave", f"y*(x - x^2) > 0 | {UNIT} y(-inf,inf)", witness(name="x", part="2*x - 1", strictly=True), "y > 0", "0 >= 0", "1 > 0"),
    ("convex", f"x^2 - 2*x*y + 1 > 0 | {CONE}", witness(name="x", r="y", part=None), "1 >= 0", "1 - y^2 > 0", "y > 0"),
    ("zero", f"exp(x) - 1 - x > 0 | {UNIT}", witness(inward=1, order=2)),
    ("zero", "sin(x) > 0 | x(3,pi)", witness(inward=-1, order=1)),
    ("pieces", f"exp(x) - x > 0 | {LINE}", witness(points=(fmpq(0), HALF, fmpq(1))), "exp(x) - x > 0 | x(-inf,0)", "exp(x) - x > 0 | x(1,inf)"),
    ("subdivision", f"x^2 - x + 0.6 > 0 | {UNIT}", cells(("x", HALF), smooth=True)),
    ("subdivision", f"x - 0.7 > 0 | {UNIT} | x - 0.8 > 0", cells(("x", fmpq(3, 4)))),
    ("subdivision", f"x - 1/4 > 0 | {UNIT}", cells(("x", HALF), rest="x(0,0.6)"), "x - 1/4 > 0 | x(0,0.6)"),
]

# (rule, goal, witness, the failure). Every goal that the rule yields is taken as proved.
FAILURES = [
    ("enclosure", "x > 0 | x[0,1]", {}, "does not show"),
    ("enclosure", "x^2 > 0 | x(-1,1)", {}, "does not show"),
    ("enclosure", "log(4) - 2*log(2) > 0", {}, "does not show"),
    ("endpoints", "x > 0 | x[0,1]", witness(name="y"), "not a variable"),
    ("continuity", "x > 0 | x[0,1]", {}, "no strict"),
    ("continuity", "-floor(x) >= 0 | x[0,1]", {}, "may jump"),
    ("continuity", "-(x - x)^x >= 0 | x[0,1]", {}, "may jump"),
    ("continuity", "-x >= 0 | x[1,1]", {}, "no inside"),
    ("continuity", "sqrt(-x) - 1 >= 0 | x[0,1]", {}, "may be undefined"),
    ("integers", "x^2 - x >= 0 | x[0,1]", witness(name="x", last=fmpq(0)), "not an integer"),
    ("integers", "k^2 > 0 | k{-1,1}", witness(name="k", last=-HALF), "not split at an integer"),
    ("smoothing", f"abs(x) - x > 0 | {LINE}", {}, "not be smooth"),
    ("smoothing", f"log(-x) > 0 | {RAY}", {}, "not be smooth"),
    ("smoothing", f"loggamma(-x) > 0 | {RAY}", {}, "not be smooth"),
    ("smoothing", "floor(x^4) > 0 | x(0.1,1.1)", {}, "not be smooth"),
    ("smoothing", "floor(x) > 0 | x(0.9,2)", {}, "not be smooth"),
    ("smoothing", "floor(x) > 0 | x(1,2.1)", {}, "not be smooth"),
    ("factors", f"x^2 - y^2 >= 0 | {CONE}", {}, "no known sign"),
    ("factors", f"-x*y >= 0 | {CONE}", {}, "wrong sign"),
    ("factors", f"(x + 1)^2 - x^2 - 2*x - 1 > 0 | {LINE}", {}, "wrong sign"),
    ("monomial", f"x - 1 >= 0 | {RAY}", {}, "not a product"),
    ("monomial", f"-x >= 0 | {RAY}", {}, "wrong sign"),
    ("summands", f"-x >= 0 | {RAY}", witness(first="x", others=()), "do not make up"),
    ("summands", f"-1 >= 0 | {RAY}", witness(first="sqrt(-x)", others=terms("-1 - sqrt(-x)")), "may be undefined"),
    ("summands", f"-1 >= 0 | {LINE}", witness(first="x^x", others=terms("-1 - x^x")), "power may be undefined"),
    ("summands", f"sqrt(x) >= 0 | {LINE}", witness(first="1/x", others=terms("sqrt(x) - 1/x")), "may be undefined"),
    ("summands", f"-1 >= 0 | {RAY}", witness(first="y", others=terms("-1 - y")), "may not have"),
    ("squares", f"-x >= 0 | {RAY}", witness(p="x", n="0", partly=False), "do not make up"),
    ("squares", f"-1 >= 0 | {LINE}", witness(p="(x^2 + x)/x", n="x + 2", partly=False), "may be undefined"),
    ("squares", f"-1 >= 0 | {LINE}", witness(p="x", n="(x^2 + x)/x", partly=False), "may be undefined"),
    ("logarithms", f"-x >= 0 | {RAY}", witness(p="2", n="1"), "do not make up"),
    ("coefficients", f"x - 1/2 >= 0 | {UNIT}", {}, "is negative"),
    ("coefficients", f"(x + 1)/(x - 2) >= 0 | {UNIT}", {}, "denominator"),
    ("coefficients", f"(x + 1)^2 - x^2 - 2*x - 1 > 0 | {UNIT}", {}, "every coefficient"),
    ("coefficients", f"1 - sin(x) > 0 | {RAY}", {}, "may reach"),
    ("coefficients", f"exp(x^2) - 1 > 0 | {LINE}", {}, "may reach"),
    ("coefficients", f"atan(x + x^3) + 2 > 0 | {LINE}", {}, "may reach"),
    ("coefficients", f"atan(x^2 + y^2) > 0 | {PLANE}", {}, "may reach"),
    ("coefficients", f"atan(sin(x)^3) + 2 > 0 | {LINE}", {}, "may reach"),
    ("coefficients", f"sqrt(x) > 0 | {LINE}", {}, "singular"),
    ("coefficients", f"x >= 0 | {LINE}", {}, "no bound"),
    ("coefficients", "x^50 >= 0 | x(1e300,inf)", {}, "too large"),
    ("coefficients", f"x^70 + y^60 >= 0 | {CONE}", {}, "too large"),
    ("ordering", f"x^2 - 2*x*y + y^2 > 0 | {CONE}", witness(least=fmpq(0)), "gaps may be 0"),
    ("ordering", f"x*y >= 0 | {PLANE}", witness(least=fmpq(0)), "may be less"),
    ("ordering", f"log(x) >= 0 | {RAY}", witness(least=fmpq(0)), "not a variable"),
    ("ordering", f"x - y >= 0 | {CONE}", witness(least=fmpq(0)), "is negative"),
    ("ordering", f"x^100 + y >= 0 | {CONE}", witness(least=fmpq(0)), "too large"),
    ("ordering", "x >= 0 | x(2^100,inf)", witness(least=fmpq(2**100)), "too large"),
    ("ordering", f"a + b + c + x + y >= 0 | {CONE} a(0,1) b(0,1) c(0,1)", witness(least=fmpq(0)), "too large"),
    ("discriminant", f"x^3 + x^2 >= 0 | {LINE}", witness(kernel="x"), "not quadratic"),
    ("discriminant", f"x^2 >= 0 | {PLANE}", witness(kernel="y"), "no such kernel"),
    ("addition", f"log(x) > 0 | {RAY}", witness(waves=((T("log(x)"), terms("x")),)), "not a sine"),
    ("addition", f"sin(x) > 0 | {RAY}", witness(waves=((T("sin(x)"), terms("1")),)), "do not add up"),
    ("addition", f"sin(x) > 0 | {RAY}", witness(waves=((T("sin(x)"), terms("x - log(-x)", "log(-x)")),)), "undefined"),
    ("shift", f"log(x) > 0 | {RAY}", witness(kernel="log(x)", by=1), "not loggamma"),
    ("shift", f"loggamma(x) > 0 | {UNIT}", witness(kernel="loggamma(x)", by=-1), "leave the domain"),
    ("tangent", f"-exp(x) > 0 | {RAY}", linear("exp(x)", "0", "1", side=1, bound="1 + x"), "do not make up"),
    ("tangent", f"-1 > 0 | {RAY}", linear("log(-x)", "-1 - log(-x)", "1", side=1, bound="1 + 1/x"), "undefined"),
    ("tangent", f"exp(x) - 2 > 0 | {RAY}", linear("exp(x)", "-2", "1", side=1, bound="2 + x"), "not a known"),
    ("neighbour", f"-log(x) > 0 | {RAY}", linear("log(x)", "0", "1", side=1, bound="log(x + 1)"), "do not make up"),
    ("neighbour", f"sin(x) > 0 | {RAY}", linear("sin(x)", "0", "1", side=1, bound="sin(1)"), "not monotone"),
    ("neighbour", f"log(x) > 0 | {RAY}", linear("log(x)", "0", "1", side=1, bound="exp(x)"), "another function"),
    ("neighbour", f"log(x) > 0 | {RAY}", linear("log(x)", "0", "1", side=1, bound="log(-x)"), "undefined"),
    ("parabola", f"-exp(x) > 0 | {UNIT}", linear("exp(x)", "9", "-1", top=fmpq(1), c=fmpq(1)), "do not make up"),
    ("parabola", f"9 - gamma(x) > 0 | {UNIT}", linear("gamma(x)", "9", "-1", top=fmpq(1), c=fmpq(1)), "not an exp"),
    ("parabola", f"2.7 - exp(x) > 0 | {UNIT}", linear("exp(x)", "2.7", "-1", top=fmpq(1), c=fmpq(7, 10)), "too low"),
    ("parabola", "-exp(x) > 0 | x(-1,0)", linear("exp(x)", "0", "-1", top=fmpq(0), c=fmpq(-9)), "too low"),
    ("between", f"sin(x) > 0 | {RAY}", linear("sin(x)", "2", "1", terms=0), "do not make up"),
    ("between", f"2 - exp(x) > 0 | {RAY}", linear("exp(x)", "2", "-1", terms=0), "no such bounds"),
    ("between", f"loggamma(x) > 0 | {RAY}", linear("loggamma(x)", "0", "1", terms=-1), "no such term"),
    ("vacuous", f"-1 > 0 | {RAY}", witness(condition=C("-x - 1 > 0")), "no such condition"),
    ("vacuous", f"-1 > 0 | {LINE} | -x^2 >= 0", witness(condition=C("-x^2 >= 0")), "may hold"),
    ("solved", f"x > 0 | {LINE}", root("x - 1 == 0", "1"), "no such condition"),
    ("solved", f"x > 0 | {LINE} | x != 0", root("x != 0", "0"), "no side"),
    ("solved", f"x > 0 | {LINE} | x == 0", root("x == 0", "1"), "do not make up"),
    ("solved", f"-1 > 0 | {PLANE} | x > 0", root("x > 0", "0", unit="log(y)"), "undefined"),
    ("multiple", f"x > 0 | {LINE}", less("x > 0", "1", "0"), "no such condition"),
    ("multiple", f"x >= 0 | {LINE} | x != 0", less("x != 0", "1", "0"), "no side"),
    ("multiple", f"-1 >= 0 | {LINE} | x == 0", less("x == 0", "-1/x", "0"), "undefined"),
    ("multiple", f"x - 1 > 0 | {LINE} | x > 0", less("x > 0", "1", "0"), "do not make up"),
    ("rising", "-1/x >= 0 | x(-1,1)", witness(name="x", r="-1/2", inward=1), "singular"),
    ("rising", f"x >= 0 | {PLANE}", witness(name="x", r="sqrt(y)", inward=1), "undefined"),
    ("whole", "k > 0 | k{0,9}", {}, "not about an integer"),
    ("whole", "x - 1 >= 0 | x[0,9]", {}, "not about an integer"),
    ("named", f"log(x) > 0 | {RAY}", witness(kernel="log(x)"), "no inverse"),
    ("named", f"x > 0 | {LINE}", witness(kernel="floor(log(x))"), "no such kernel"),
    ("stepwise", "sin(2*pi*x) >= 0 | x[0,9]", witness(name="x"), "does not start"),
    ("stepwise", "k >= 0 | k{1/2,9}", witness(name="k"), "does not start"),
    ("stepwise", "k >= 0 | k{-inf,9}", witness(name="k"), "does not start"),
    ("stepwise", "1/(k - 3) >= 0 | k{0,9}", witness(name="k"), "undefined"),
    ("either", f"sin(x) > 0 | {RAY}", witness(kernel="sin(x)"), "no branches"),
    ("greater", f"-abs(x) > 0 | {RAY}", witness(kernel="abs(x)", branch="-x"), "positive weight"),
    ("greater", f"abs(x) - 1 > 0 | {RAY}", witness(kernel="abs(x)", branch="2"), "no such branch"),
    ("fraction", "log(x) - 1 > 0 | x(2,3)", witness(kernel="log(x)"), "not a floor"),
    ("cut", f"-1 > 0 | {CONE}", witness(name="x", r="log(-y)", smooth=False), "undefined"),
    ("cut", f"-x > 0 | {RAY}", witness(name="x", r="x", smooth=False), "may not have"),
    ("cut", f"x^2 > 0 | {LINE}", witness(name="x", r="0", smooth=True), "does not reach"),
    ("cut", f"-1 >= 0 | {LINE} | x == 0", witness(name="x", r="0", smooth=True), "does not reach"),
    ("cut", f"ceil(x^2) - 1 >= 0 | {LINE}", witness(name="x", r="0", smooth=True), "not be smooth"),
    ("cut", f"-x >= 0 | {CONE}", witness(name="x", r="-y", smooth=True), "outside the range"),
    ("change", f"x - y >= 0 | {CONE}", witness(name="x", image="y", new=new("y(0,inf)")), "in use"),
    ("change", f"-x >= 0 | {UNIT}", witness(name="x", image="1 - t", new=new("t(1,0)")), "empty"),
    ("change", "x^2 > 0 | x(-1,1)", witness(name="x", image="1/t", new=new("t(-1,1)")), "singular"),
    ("change", f"x - 1 > 0 | {RAY}", witness(name="x", image="1 + t", new=new("t(0,inf)")), "not cover"),
    ("change", f"1 - x > 0 | {RAY}", witness(name="x", image="t", new=new("t(0,1)")), "not cover"),
    ("periodic", f"sin(x) >= 0 | {LINE}", witness(name="x", period="-2*pi"), "not positive"),
    ("periodic", f"sin(x) >= 0 | {LINE}", witness(name="x", period="pi"), "does not repeat"),
    ("periodic", f"9 - x + sin(x) >= 0 | {LINE}", witness(name="x", period="2*pi"), "does not repeat"),
    ("periodic", f"sin((sqrt(x) - 1)*(sqrt(x) + 1)) >= 0 | {LINE}", witness(name="x", period="2*pi"), "does not repeat"),
    ("periodic", f"sin(x) >= 0 | {LINE}", witness(name="x", period="x"), "no certain value"),
    ("periodic", f"1 >= 0 | {LINE}", witness(name="x", period="log(3 - pi)"), "no certain value"),
    ("monotone", "-1/x >= 0 | x(-1,1)", rising(), "singular"),
    ("monotone", f"x >= 0 | {RAY}", rising("y"), "may not have"),
    ("monotone", f"-x >= 0 | {RAY}", rising("-1"), "not be positive"),
    ("monotone", f"log(x) >= 0 | {RAY}", rising(), "infinite"),
    ("monotone", f"x*log(x) >= 0 | {RAY}", rising(), "lacks its expansion"),
    ("concave", f"abs(x) >= 0 | {LINE}", witness(name="x", part=None, strictly=False), "not be smooth"),
    ("concave", f"-x^2 >= 0 | {LINE}", witness(name="x", part=None, strictly=False), "-inf"),
    ("concave", "-x^3 >= 0 | x(-1,1)", witness(name="x", part="x", strictly=False), "no simple factor"),
    ("concave", f"y*x^2 >= 0 | {UNIT} y(-1,1)", witness(name="x", part="x", strictly=False), "change sign"),
    ("convex", f"x^2 - 1 >= 0 | {PLANE}", witness(name="x", r="log(y)", part=None), "singular"),
    ("convex", f"x^2 - 1 >= 0 | {LINE}", witness(name="x", r="1", part=None), "not 0 there"),
    ("zero", f"x + y > 0 | {SQUARE}", witness(inward=1, order=1), "one variable"),
    ("zero", f"x > 0 | {RAY}", witness(inward=-1, order=1), "no such zero"),
    ("zero", f"x > 0 | {UNIT}", witness(inward=1, order=-1), "no such zero"),
    ("zero", f"x - 1/2 > 0 | {UNIT}", witness(inward=1, order=1), "lower order"),
    ("zero", f"sqrt(x) > 0 | {UNIT}", witness(inward=1, order=1), "lower order"),
    ("zero", "x - x^2 > 0 | x(0,2)", witness(inward=1, order=1), "wrong sign"),
    ("zero", "x > 0 | x(-1,0)", witness(inward=-1, order=1), "wrong sign"),
    ("zero", "x/(1 - x) > 0 | x(0,2)", witness(inward=1, order=1), "wrong sign"),
    ("pieces", f"x^2 > 0 | {LINE}", witness(points=(fmpq(0),)), "no piece"),
    ("pieces", f"x^2 + 1 > 0 | {LINE}", witness(points=(fmpq(1), fmpq(0))), "out of order"),
    ("pieces", f"x^2 > 0 | {LINE}", witness(points=(fmpq(0), fmpq(0))), "not settled"),
    ("pieces", f"x > 0 | {LINE}", witness(points=(fmpq(0), fmpq(1))), "not settled"),
    ("pieces", f"1/2 - x^10 > 0 | {LINE}", witness(points=(fmpq(-1), fmpq(1))), "not settled"),
    ("pieces", f"abs(x) - 1/2 > 0 | {LINE}", witness(points=(fmpq(-1), fmpq(1))), "not settled"),
    ("pieces", f"9 + 1/(x - 1) > 0 | {LINE}", witness(points=(fmpq(-1), fmpq(1))), "not settled"),
    ("subdivision", f"x - 1/4 > 0 | {UNIT}", cells(("x", HALF)), "not settled"),
    ("subdivision", f"x^2 - x + 0.24 > 0 | {UNIT}", cells(("x", HALF), smooth=True), "not settled"),
    ("subdivision", f"-1 - x > 0 | {UNIT}", cells(), "not settled"),
    ("subdivision", f"1 > 0 | {UNIT}", cells(("y", HALF)), "no such variable"),
    ("subdivision", f"1 > 0 | {UNIT}", cells(("x", fmpq(2))), "misses its cell"),
    ("subdivision", f"1 > 0 | {UNIT}", cells(("x", fmpq(-2))), "misses its cell"),
    ("subdivision", "x > 0 | x(1,pi)", cells(smooth=True), "not rational"),
    ("subdivision", "-1/x > 0 | x(-1,1)", cells(smooth=True), "singular"),
    ("subdivision", f"x - 1/2 > 0 | {UNIT}", cells(("x", HALF), ("x", HALF / 2), rest="x(0,1/2)"), "not settled"),
    ("subdivision", f"1 - x > 0 | {RAY}", cells(rest="x(0,1)"), "not settled"),
]
# fmt: on


def identify(row):
    return f"{row[0]}: {row[1]}"


def instance(row):
    rule, text, given, *needed = row
    goal = G(text)
    premises = [G(each) if " | " in each else G(each).on(goal.box) for each in needed]
    return Step(goal, rule, given, granted(p.on(p.box.only(p.names)) for p in premises))


def test_every_rule_has_an_instance_and_a_failure():
    lemmas, failures = LEMMAS + integrals.LEMMAS, FAILURES + integrals.FAILURES
    lemmas, failures = lemmas + extrema.LEMMAS, failures + extrema.FAILURES
    lemmas, failures = lemmas + sums.LEMMAS, failures + sums.FAILURES
    assert {row[0] for row in lemmas} == {row[0] for row in failures} == set(RULES)
    assert all(rule.__doc__ for rule in RULES.values())


@pytest.mark.parametrize("row", LEMMAS, ids=identify)
def test_a_rule_needs_each_of_its_premises_in_full(row):
    step = instance(row)
    assert_needs_each_premise(step)


@pytest.mark.parametrize("row", FAILURES, ids=identify)
def test_a_rule_refuses_when_a_side_condition_fails(row):
    rule, goal, given, failure = row
    with pytest.raises(StuckError, match=failure):
        list(RULES[rule](Cited(()), G(goal), **given))

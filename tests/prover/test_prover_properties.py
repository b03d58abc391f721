"""Random formulas and boxes: every enclosure, rewriting and verdict is compared with mpmath."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp

from boundkit import InputError, Value, prove
from boundkit.checker.algebra.calculus import derivative
from boundkit.checker.algebra.polynomials import factor, factored
from boundkit.checker.algebra.terms import ZERO, number
from boundkit.checker.analysis.enclosures import enclose, taylor, value
from boundkit.checker.analysis.signs import constant_sign
from boundkit.checker.analysis.smoothing import smooth
from boundkit.checker.budget import OutOfTimeError, StuckError, budget
from boundkit.checker.goals import Box, Span
from boundkit.checker.problem import pose
from boundkit.checker.translate import Translator
from boundkit.numerics.intervals import INF, ends
from boundkit.prover.decide import REJECTED
from boundkit.prover.domains import prove_fact
from boundkit.prover.inquiry import Gruntz
from boundkit.prover.tactics.germs import Germ
from boundkit.prover.tactics.order import Prover
from boundkit.symbolic.parser import parse_statement

UNARY = (
    "exp exp log log sqrt sqrt abs sin cos tan atan sinh cosh tanh erf erfc gamma loggamma floor"
)
BINARY = ["({} + {})", "({} - {})", "({} * {})", "({} / {})"] * 2 + ["min({}, {})", "({})^({})"]
MORE = settings(max_examples=6 * settings().max_examples)


def formulas(*names, unary=UNARY):
    leaves = st.sampled_from([*names * 4, "1", "2", "(1/2)", "3", "pi", "(1+x)", "(1-x)"])
    powers = [f"({{}})^({q})" for q in ("2", "3", "-1", "-2", "1/3", "3/2", "-1/2")]
    wrappers = st.sampled_from([f"{name}({{}})" for name in unary.split()] + powers)
    return st.recursive(
        leaves,
        lambda inner: (
            st.builds(str.format, wrappers, inner)
            | st.builds(str.format, st.sampled_from(BINARY), inner, inner)
        ),
        max_leaves=6,
    )


ENDS = [Fraction(x) for x in ("-40", "-2", "-1", "-1/3", "0", "1/1024", "1/2", "1", "3", "50")]
SIDES = st.lists(st.sampled_from(ENDS), min_size=2, max_size=2, unique=True).map(sorted)
PLACES = [Fraction(t) for t in ("0", "1", "1/2", "1e-9", "0.013", "0.3", "0.71", "0.999")]


def read(text):
    node = parse_statement(f"{text} >= 0").claim.sides[0]
    return node, Translator((), {}).term(node)


def exact(x):
    return fmpq(x.numerator, x.denominator)


def points(sides, places=PLACES):
    columns = [[low + (high - low) * t for t in places] for low, high in sides.values()]
    return [dict(zip(sides, row, strict=True)) for row in product(*columns)]


def truth(oracle, node, point):
    """The value, or None where mpmath cannot vouch for it."""
    found = oracle.gap(node, read("0")[0], point)
    return None if mp.isnan(found) or not 1e-60 < abs(found) < 1e60 else found


def agrees(ball, expected):
    if not ball.is_finite():
        return False
    found, slack = Value.from_ball(ball), abs(expected) * mp.mpf("1e-13")
    return found.lower - slack <= expected <= found.upper + slack


def balls(point):
    return {name: arb(exact(x)) for name, x in point.items()}


@MORE
@given(formulas("x", "y"), SIDES, SIDES, st.booleans())
def test_a_range_holds_every_value(oracle, text, x, y, unbounded):
    with budget(60), suppress(InputError):
        node, f = read(text)
        box = {
            n: (ends(arb(exact(a)))[0], ends(arb(exact(b)))[1])
            for n, (a, b) in (("x", x), ("y", y))
        }
        if unbounded:
            box = {"x": (-INF, box["x"][1]), "y": (box["y"][0], INF)}
        low, high = enclose(f, box)
        for point in points({"x": x, "y": y}, PLACES[:3] + PLACES[5:6]):
            if (expected := truth(oracle, node, point)) is not None:
                ball = arb(mp.nstr(expected, 15)) * arb(1, 1e-13)
                assert not ball < low
                assert not ball > high


@MORE
@given(formulas("x", "y"), SIDES, SIDES)
def test_smoothing_and_factoring_keep_the_value(oracle, text, x, y):
    with budget(1), suppress(InputError, StuckError, OutOfTimeError):
        node, f = read(text)
        sides = {"x": x, "y": y}
        box = Box(tuple(Span(n, *(number(exact(end)) for end in s)) for n, s in sides.items()))
        g = Prover().smooth(f, box, 0)
        for point in points(sides, PLACES[5:7]):
            if (expected := truth(oracle, node, point)) is not None:
                assert agrees(value(g, balls(point)), expected)
                assert agrees(value(factored(*factor(g)), balls(point)), expected)


@MORE
@given(formulas("x"), st.sampled_from([Fraction(3, 10), Fraction(-7, 10), Fraction(23, 10)]))
def test_derivatives_and_taylor_coefficients_match_differences(oracle, text, x):
    with budget(60), suppress(InputError, StuckError):
        node, f = read(text)
        series = taylor(f, "x", arb(exact(x), 1e-20), 3)
        if series is None or truth(oracle, node, {"x": x}) is None:
            return
        with mp.workdps(150):
            at, h = oracle.number(x), mp.mpf("1e-30")
            a, b, c = (oracle.value(node, {"x": at + k * h}) for k in (-1, 0, 1))
            slope, bend = (c - a) / (2 * h), (a - 2 * b + c) / (2 * h * h)
        for ball, expected in zip(series, (b, slope, bend), strict=True):
            assert mp.isnan(expected) or abs(expected) < 1e-20 or agrees(ball, expected)
        if abs(slope) > 1e-20 and (found := value(derivative(f, "x"), balls({"x": x}))).is_finite():
            assert agrees(found, slope)


TAME = "exp exp log log sqrt sqrt abs sin cos atan tanh erfc loggamma"
CORNERS = st.sampled_from([(None, -1), (None, 1), (0, 1), (0, -1), (1, -1)])


def near(end, inward, distance):
    return -inward / distance if end is None else end + inward * distance


@MORE
@given(formulas("x", unary=TAME), formulas("x", unary=TAME), CORNERS)
def test_a_germ_has_the_sign_of_the_function(oracle, a, b, corner):
    end, inward = corner
    with budget(1), suppress(InputError, OutOfTimeError):
        node, f = read(f"{a} - {b}")
        start = exact(near(end, inward, Fraction(1, 2)))
        germ = Germ("x", None if end is None else number(end), inward, start, 0)
        if found := germ.find(f):
            edge = Fraction(int(germ.edge.p), int(germ.edge.q))
            reach = 1 / abs(edge) if end is None else abs(edge - end)
            for share in ("1", "0.9", "0.4", "0.01", "1e-7"):
                expected = truth(oracle, node, {"x": near(end, inward, reach * Fraction(share))})
                assert expected is None or mp.sign(expected) == found[0]


@MORE
@given(formulas("x", unary=TAME), formulas("x", unary=TAME), st.sampled_from("*/-"), CORNERS)
def test_a_limit_is_approached(oracle, a, b, op, corner):
    end, inward = corner
    with budget(1), suppress(InputError, StuckError, OutOfTimeError):
        node, f = read(f"{a} {op} {b}")
        place = None if end is None else number(end)
        germ = Germ("x", place, inward, exact(near(end, inward, Fraction(1, 2))), 0)
        f = smooth(f, lambda g, strict: (germ.find(g) or [None])[0], germ.box.centre, {})
        found = Gruntz(constant_sign, {}, ()).at_end(f, "x", place, inward)
        far, close = (
            truth(oracle, node, {"x": near(end, inward, Fraction(1, 10**k))}) for k in (15, 35)
        )
        if far is None or close is None:
            return
        if isinstance(found, float):
            assert (close - far) * found > 0
        else:
            target = 0 if found is ZERO else Value.from_ball(value(found, {})).point
            assert abs(close - target) <= max(0.99 * abs(far - target), 1e-12 * abs(target), 1e-4)


@st.composite
def statements(draw):
    """Half of the claims touch equality at a corner, on an edge or on the diagonal."""
    names = draw(st.sampled_from([("x",), ("x", "y")]))
    f, g = draw(formulas(*names)), draw(formulas(*names))
    sides = {name: draw(SIDES) for name in names}
    if draw(st.booleans()):
        place = draw(st.sampled_from([f"({end})" for end in sides["x"]] + list(names[1:])))
        g = f.replace("exp", "#").replace("x", place).replace("#", "exp")
    where = []
    for name, (low, high) in sides.items():
        relations = [draw(st.sampled_from(["<", "<="])) for _ in range(2)]
        where += [f"{low} {relations[0]} {name}", f"{name} {relations[1]} {high}"][
            : draw(st.integers(1, 2))
        ]
    where += draw(st.sampled_from([[], [], ["x <= y"], ["x*y > 1"]])) if len(names) > 1 else []
    claim = f"{f} {draw(st.sampled_from(['<=', '>=', '<']))} {g}"
    return (claim, where, draw(st.sampled_from([[], [], [], ["x"]]))), sides


def assert_true(oracle, statement, sides):
    for point in points(sides, PLACES if len(sides) == 1 else PLACES[:3] + PLACES[5:7]):
        point |= {name: Fraction(round(point[name])) for name in statement.integers}
        if all(oracle.holds(chain, point) for chain in statement.conditions):
            [(left, relation, right)] = statement.claim.links()
            gap = oracle.gap(left, right, point) * (1 if ">" in relation else -1)
            assert not gap < -1e-60, point


@settings(max_examples=3 * settings().max_examples)
@given(statements())
def test_every_verdict_agrees_with_mpmath(oracle, drawn):
    (claim, where, integer), sides = drawn
    with suppress(InputError):
        decision = prove(claim, where, integer=integer, work=0.3)
        assert REJECTED not in decision.reason
        assert decision.checked == (decision.status != "undecided")
        statement, witness = decision.statement, decision.witness
        if decision.status == "proved":
            assert_true(oracle, statement, sides)
        elif decision.status == "refuted":
            assert all(oracle.holds(chain, witness) for chain in statement.conditions)
            [(left, relation, right)] = statement.claim.links()
            gap = oracle.gap(left, right, witness) * (1 if ">" in relation else -1)
            assert decision.undefined or not gap > 0


@settings(max_examples=3 * settings().max_examples)
@given(statements(), st.integers(0, 9))
def test_tactics_prove_nothing_false_even_if_samples_mislead_them(oracle, gullible, drawn, seed):
    arguments, sides = drawn
    with budget(0.15), suppress(InputError, OutOfTimeError):
        problem, search = pose(parse_statement(*arguments)), gullible(seed)
        if all(prove_fact(search, problem, fact, 2) for fact in problem.facts):
            assert_true(oracle, problem.statement, sides)

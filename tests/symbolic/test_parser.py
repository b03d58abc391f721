"""The parser agrees with Python's own precedence, runs nothing, and says where it stopped."""

import ast
from contextlib import suppress

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit import InputError
from boundkit.symbolic.parser import parse_statement
from boundkit.symbolic.symbols import decimal

MORE = settings(max_examples=6 * settings().max_examples)
FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "2", "0.5", "3e0"]),
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from([*"+-*/", "**", " - "]), inner)
        | st.builds(str.format, st.sampled_from(["({})", "-{}", "abs({})"]), inner)
    ),
    max_leaves=8,
)


def side(text):
    return parse_statement(f"{text} < 0").claim.sides[0]


def worth(node):
    """A tree's value at x = 1.25, y = 0.75."""
    args = [worth(arg) for arg in node.args]
    if not args:
        return {"x": 1.25, "y": 0.75}.get(node.label) or float(node.label)
    a, b = args[0], args[-1]
    forms = {"+": lambda: sum(args), "*": lambda: a * b, "/": lambda: a / b, "^": lambda: a**b}
    return (forms | {"neg": lambda: -a, "abs": lambda: abs(a)})[node.op]()


@MORE
@given(FORMULAS)
def test_precedence_is_that_of_python(text):
    with suppress(ZeroDivisionError, OverflowError):
        bracketed = "(" + ast.unparse(ast.parse(text.replace("2", "2.0"))) + ")"
        expected = eval(bracketed, {"x": 1.25, "y": 0.75})
        if isinstance(expected, float):
            assert worth(side(text.replace("**", "^"))) == pytest.approx(expected, rel=1e-6)


@MORE
@given(FORMULAS)
def test_printed_text_means_the_same(text):
    node = side(text)
    assert node.latex().count("{") == node.latex().count("}")
    with suppress(ZeroDivisionError, OverflowError):
        if isinstance(expected := worth(node), float):
            assert worth(side(node.text())) == pytest.approx(expected, rel=1e-6)


@MORE
@given(st.text(alphabet="x1e.()|[]+-*/^<=>!, \n²≤π_'\\\x00٣½", max_size=12) | st.text(max_size=8))
def test_any_text_is_read_or_refused_in_one_line(text):
    try:
        statement = parse_statement(text + "<1")
    except InputError as error:
        assert len(str(error).splitlines()) == 1  # noqa: PT017
    else:
        assert parse_statement(statement.claim.text()).variables == statement.variables


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("−x² × π ≤ 10^-6", "-x^2*pi <= 10^(-6)"),
        ("||x| - |y|| <= ln(n!)", "abs(abs(x) - abs(y)) <= log(factorial(n))"),
        ("2^3^2 = 1/2*n", "2^(3^2) == 1/2*n"),
        ("gamma(gamma) > lambda*[E + I]", "gamma(gamma) > lambda*(E + I)"),
    ],
)
def test_common_spellings(typed, read):
    assert parse_statement(typed).claim.text() == read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x < 1", r"product with \*\) at character 2: '2▸x < 1'"),
        ("x(1-x) < 1", "'x' is not a known function"),
        ("log(x < 1", r"expected '\)' at character 7"),
        ("x + 1", "expected a comparison"),
        ("", "expected a number"),
        ("x < 0,5", "at character 6"),
        ("log(x, 2) < 1", "one argument"),
        ("min(x) < 1", "several arguments"),
        ("__import__('os').getcwd() < 1", "not a known function"),
        ("x.real < 1", "at character 2"),
        ("1e99999 > 0", "exponent past the limit"),
        ("1" * 3000 + "> 0", "number is longer"),
        ("(" * 200 + "x" + ")" * 200 + "> 0", "nested past the limit"),
        ("x+" * 6000 + "x > 0", "longer than the limit"),
        ("+".join(f"x{i}" for i in range(30)) + "> 0", "more variables"),
    ],
    ids=range(15),
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_statement(text)


def test_latex_keeps_the_typed_shape():
    statement = parse_statement("4.5*log(1/delta) <= n_0^2", "0 < delta < 1e-3", "n_0")
    assert statement.claim.latex() == r"4.5 \log(1/\delta) \le n_{0}^{2}"
    assert statement.domain_latex().endswith(r"\mathbf{Z},\; 0 < \delta < 10^{-3}")


def test_latex_keeps_two_numbers_apart():
    assert side("3*2.5^k").latex() == r"3 \cdot 2.5^{k}"


def test_a_comma_that_may_share_bounds_is_refused():
    with pytest.raises(InputError, match="ambiguous"):
        parse_statement("x*y < 1", "0 < x, y < 1")
    assert len(parse_statement("x*y < 1", "0 < x and y < 1, 0 < y, z > 0").conditions) == 4


def test_an_integer_must_be_a_variable():
    with pytest.raises(InputError, match="does not occur"):
        parse_statement("x < 1", integer=["k"])


def test_sympy_relations_are_read_with_their_assumptions():
    n, x = sympy.Symbol("n", positive=True, integer=True), sympy.Symbol("x")
    statement = parse_statement(decimal("4.5") * x / sympy.sqrt(n) <= 0.45)
    assert statement.text() == "x*(9/2)/sqrt(n) <= 9/20 for all real x and integer n with n > 0"


@pytest.mark.parametrize(
    "relation",
    [
        sympy.zeta(sympy.Symbol("x")) > 0,
        sympy.Function("exp")(sympy.Symbol("x")) > 0,
        sympy.Symbol("e") > 0,
        sympy.Symbol("x") < sympy.oo,
        sympy.Symbol("x", even=True) > 0,
        sympy.Symbol("x", rational=True) > 0,
        sympy.Symbol("x") > sympy.Symbol("x", positive=True),
        sympy.Symbol("x"),
        None,
    ],
    ids=range(9),
)
def test_sympy_input_that_would_be_misread_is_refused(relation):
    with pytest.raises(InputError):
        parse_statement(relation)


def test_infinity_ends_a_range_and_is_no_variable():
    statement = parse_statement("x > y", ["0 < x < inf", "oo > y >= -oo", "-inf < y <= 1"])
    assert statement.domain_text() == "real x, y with 0 < x and y <= 1"
    for claim, where in (
        ("x < inf", None),
        ("x > 0", "x > inf"),
        ("x > 0", "x < 2*oo"),
        ("x > 0", "inf < inf"),
    ):
        with pytest.raises(InputError, match="infinity"):
            parse_statement(claim, where)


def test_a_symbol_that_is_assumed_zero_is_zero():
    zero = sympy.Symbol("x", zero=True)
    assert parse_statement(sympy.Le(zero, 1, evaluate=False)).conditions[0].text() == "x == 0"

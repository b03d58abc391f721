"""The LaTeX that boundkit prints compiles, and reads back as the same statement."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit.symbolic import Node, parse_statement
from boundkit.symbolic.functions import FUNCTIONS

FORMS = [
    *("{} + {}", "{} - {}", "-{}", "{}*{}", "{}/{}", "{}^{}", "g({})", "g'({})", "max({}, {})"),
    *("log({})", "sqrt({})", "abs({})", "factorial({})", "binomial({}, {})", "sum({}, k, 1, {})"),
    *("prod(k + {}, k, 1, inf)", "integral({}, x, -inf, {})", "inf({}, x, 0, {})", "E[X*{}]"),
    *("limit({}, x, {})", "diff(x + {}, x)", "P[0 < X <= {}]", "exp({})", "erf({})"),
]
FORMULAS = st.recursive(
    st.sampled_from(["x", "k", "d", "h", "2", "0.5", "pi", "mu_hat_1", "y_star", "rate", "ell"]),
    lambda inner: st.builds(
        lambda form, a, b: form.format(f"({a})", f"({b})"), st.sampled_from(FORMS), inner, inner
    ),
    max_leaves=6,
)
WHERE = ["g(t) == t^2", "X ~ expon(scale=2)", "rate > 0"]


def flat(node):
    """A tree in which a*(b*c) is (a*b)*c, since LaTeX shows no difference."""
    args = [flat(arg) for arg in node.args]
    if node.op == "*":
        args = [part for arg in args for part in (arg.args if arg.op == "*" else [arg])]
    return Node(node.op, tuple(args), node.label)


def assert_reads_back(statement):
    again = parse_statement(f"${statement.latex()}$")
    assert [*map(flat, again.claim.sides)] == [*map(flat, statement.claim.sides)]
    assert (again.conditions, again.integers) == (statement.conditions, statement.integers)


@settings(max_examples=400)
@given(FORMULAS)
def test_any_formula_reads_back(formula):
    assert_reads_back(parse_statement(f"{formula} <= 1", WHERE))


def calls():
    for name, function in FUNCTIONS.items():
        operands = "x, y" if function.variadic or function.arity == 2 else "x + y"
        yield f"2*{name}({operands})^2*y"


# log Γ reads back as two functions, and W(x) may be anyone's.
@pytest.mark.parametrize("call", [x for x in calls() if not re.search("loggamma|lambertw", x)])
def test_each_function_reads_back(call):
    assert_reads_back(parse_statement(f"{call} != n", ["0 < x < 1", "n >= 1"], "n"))


def test_a_normal_law_is_printed_with_its_variance():
    statement = parse_statement("E[X] < 1", "X ~ norm(m, 2*s)")
    assert statement.conditions[0].latex() == r"X \sim \mathcal{N}(m, (2 s)^{2})"


def test_the_tex_of_a_name_is_not_given_to_a_bound_variable():
    claim = parse_statement("sum(k*s, k, 1, n) <= k + diff(s^2, s)").claim
    found = claim.latex({"k": "K", "s": "S"})
    assert found == r"\sum_{k=1}^{n} k S \le K + \frac{\partial}{\partial S} (S^{2})"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_form_compiles_with_amsmath_alone(tmp_path):
    texts = [*calls(), *(form.format("x_t_plus_1", "a_b_prime^x_star") for form in FORMS)]
    lines = [rf"\[{parse_statement(f'{text} < 1', WHERE).latex()}\]" for text in texts]
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([start, *lines, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

"""The LaTeX of a theorem means what was stated, keeps its order, and fits an article."""

import random
import re
import shutil
import subprocess

import pytest
import sympy
from latex2mathml.converter import convert

import boundkit as bk
from boundkit.symbolic import latex
from boundkit.symbolic.layout import display
from boundkit.symbolic.symbols import Quantity

TERMS = " + ".join(f"{k}*sqrt(a_{k}*log(2/delta)/n)" for k in range(2, 9))
SHAPES = ["{}", "sqrt({})", "({})/n", "n/({})", "exp(-({}))", "abs({})^2", "min(1, {})*(n + 1)"]
SHAPES += ["inf(t*({}) + 1/t, t, 0, inf)"]
LONG = [
    bk.Theorem("long", source="words " * 30, bound=x.format(TERMS), assumes=f"{TERMS} <= {TERMS}")
    for x in SHAPES
]


def shown(formula, **parts):
    return latex(bk.Theorem("t", source="", bound=formula, **parts).bound)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("z + 2*y*x - a", "z + 2 y x - a"),
        ("1*x/(1^2*y^1)/1", r"\frac{x}{y}"),
        ("min(z, a)", r"\min(z, a)"),
        ("x^(a/(2*b))", "x^{a/(2 b)}"),
        ("exp(-x/2)", "e^{-x/2}"),
        ("e^(-n*x^2/(2*(v + b*x)))", r"\exp\left(-\frac{n x^{2}}{2 (v + b x)}\right)"),
        ("(a/b)/(c/d*x)", r"\frac{a/b}{(c/d) x}"),
        ("2*expm1(x) - log1p(-x)", r"2 (e^{x} - 1) - \log(1 - x)"),
        ("2*3^k*1e-9", r"2 \cdot 3^{k} \cdot 10^{-9}"),
        ("log(2/delta)^2", r"\log^{2}(2/\delta)"),
        ("inf(t + x, t, 0, 1/b) + 1", r"(\inf_{t \in (0, 1/b)} (t + x)) + 1"),
        ("sum(k, k, 1, n)*x", r"\left(\sum_{k=1}^{n} k\right) x"),
    ],
)
def test_a_formula_is_written_as_an_author_would(formula, expected):
    assert shown(formula) == expected


def test_a_symbol_brings_its_own_tex():
    starred = [Quantity("s", r"\sigma^*")]
    assert shown("s^2 + s", symbols=starred) == r"(\sigma^*)^{2} + \sigma^*"
    with pytest.raises(bk.InputError, match="list of SymPy symbols"):
        shown("s", symbols=["s"])


def test_what_only_sympy_can_write_is_left_to_it():
    x, k = sympy.symbols("x k")
    assert latex(x * sympy.Sum(k, (k, 1, x))) == r"x \left(\sum_{k=1}^{x} k\right)"
    assert latex(sympy.Pow(-0.5, x) + 1 / x) == r"(-0.5)^{x} + \frac{1}{x}"
    assert latex((x < 0) | (x > 1)) == r"(x > 1 \text{ or } x < 0)"


def test_theorem_5_1_has_the_order_of_the_paper():
    parts = [r"\mathrm{Tr}", r"4 \sqrt", "16", r"\min", r"4 \lVert C", r"8 \lVert C"]
    assert re.search(".*".join(map(re.escape, parts)), bk.theorem("subgamma-norm").latex(), re.S)


def as_python(tex):
    """A reader of its own, in which factors side by side bind more tightly than a slash."""
    tex = re.sub(r"\\left|\\right|\\,", "", tex).replace(r"\cdot", " ")
    tex = re.sub(r"\\log\^\{2\}", r"\\log2", tex)
    tokens = [*re.findall(r"\\[a-z]+2?|\d+|\S", tex), ")"]

    def total():
        text = product()
        while tokens[0] in "+-/":
            text += tokens.pop(0) + product()
        tokens.pop(0)
        return f"({text})"

    def product():
        factors = []
        while tokens[0] not in "+-/)}":
            factors.append(atom() + (tokens.pop(0) * 0 + "**" + atom() if tokens[0] == "^" else ""))
        return f"({'*'.join(factors) or 0})"

    def atom():
        token = tokens.pop(0)
        if token == r"\frac":
            return f"({atom()}/{atom()})"
        return total() if token in "({" else f"{token[1:]}{atom()}" if token[0] == "\\" else token

    return total()


def test_brackets_keep_the_meaning():
    rng = random.Random(0)
    forms = ["{} + {}", "{} - {}", "{}*{}", "{}/{}", "{}^{}", "-{}", "{}^2"]
    forms += ["exp{}", "log{}", "sqrt{}", "expm1{}", "log1p{}"]
    x, y, exp, log = sympy.Float(0.7), sympy.Float(1.3), sympy.exp, sympy.log
    scope = {"x": x, "y": y, "e": exp(1.0), "exp": exp, "log": log, "sqrt": sympy.sqrt}
    scope |= {"log2": lambda u: log(u) ** 2, "log1p": lambda u: log(1 + u)}
    scope |= {"expm1": lambda u: exp(u) - 1}

    def tree(depth):
        if not depth:
            return f"({rng.choice('xy3')})"
        return f"({rng.choice(forms).format(tree(depth - 1), tree(rng.randrange(depth)))})"

    for text in (tree(3) for _ in range(300)):
        true = eval(text.replace("^", "**").replace("3", "(x/x*3)"), scope)
        if true.is_real and 1e-9 < abs(true) < 1e9:
            read = eval(as_python(shown(text)), scope)
            assert complex(read) == pytest.approx(complex(true)), shown(text)


@pytest.mark.parametrize("theorem", LONG, ids=SHAPES)
def test_breaking_a_line_loses_nothing(theorem):
    layout = r"\\(begin|end)\{\w+\}|\\\\|\\q?quad|\\left|\\right|\\bigg?[lr]|[&\s]"
    claim = f"y = {latex(theorem.bound)}"
    assert r"\begin{aligned}" in display(claim)
    assert re.sub(layout, "", display(claim)) == re.sub(layout, "", claim)


def test_the_catalogue_stacks_no_exponent_and_suits_github_and_mathml():
    for theorem in bk.catalogue().values():
        assert not re.search(r"\^\{[^}]*\\frac|operatorname", theorem.latex())
        for part in (theorem.subject, theorem.bound, *theorem.where.values(), *theorem.assumes):
            assert "\\" not in convert(latex(part))
        letters = [x.tex for x in (*theorem.parameters.values(), *theorem.where)]
        assert len(set(letters)) == len(letters)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_display_fits_the_narrowest_article(tmp_path):
    too_long = rf"\[ {latex(LONG[0].bound)} \]"
    displays = (rf"\[ {x.latex()} \]" for x in (*bk.catalogue().values(), *LONG))
    head = r"\documentclass[11pt]{article}\usepackage{amsmath,amssymb}\begin{document}"
    source = "\n\n".join([head + too_long, *displays, r"\end{document}"])
    (tmp_path / "all.tex").write_text(source, "ascii")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert re.findall(r"Overfull \\hbox .* line (\d+)", run.stdout) == ["1"]

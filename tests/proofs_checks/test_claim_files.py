"""What the claims of one file share, what one bad row costs, and formulas in prose."""

import subprocess
from fractions import Fraction
from shutil import which

import pytest

import proofs_checks
from proofs_checks import Family, constant, counterexample, evaluation, search

SHARED = r"""
where = [
    "0 < delta < 1", "L == log(2/delta)", "h(u) == (1 + u)*log(1 + u) - u",
    "x <= y", "y <= 1", '$k \in \mathbb{N}$', "m == j/2",
]
integer = "j, m"
"""


def rows(tmp_path, head, *claims):
    file = tmp_path / "draft.toml"
    file.write_text(head + "".join(f"\n[[claim]]\n{claim}" for claim in claims), "utf-8")
    return proofs_checks.audit(file).rows


@pytest.mark.parametrize(
    ("claim", "status", "where"),
    [
        ("formula = 'L > log(2)'", "proved", "0 < delta < 1, L == log(2/delta)"),
        ("formula = 'L > 1'", "refuted", "0 < delta < 1, L == log(2/delta)"),
        ("formula = 'delta^2 < delta'", "proved", "0 < delta < 1"),
        ("formula = 'x <= 1'", "proved", "x <= y, y <= 1"),
        (
            "formula = 'h(t) >= 0'\nwhere = 't > 0'",
            "proved",
            "h(u) == (1 + u)*log(1 + u) - u, t > 0",
        ),
        ("formula = '$k^2 \\ge k$'", "proved", "k >= 1, integer k"),
        ("formula = 'j != 1'", "proved", "m == j/2, integer j, integer m"),
        ("formula = 'exp(z) > 0'", "proved", ""),
        ("formula = 'delta <= c'\nminimize = 'c'\nprinted = 1", "proved", "0 < delta < 1"),
    ],
)
def test_a_row_takes_and_shows_the_shared_conditions_that_bear_on_it(
    tmp_path, claim, status, where
):
    [row] = rows(tmp_path, SHARED, claim)
    assert (row.status, row.findings[0].formula.where) == (status, where)


def test_a_file_may_share_more_variables_than_one_claim_may_have(tmp_path):
    many = f"where = {[f'a{i} > 0' for i in range(60)]}"
    assert rows(tmp_path, many, "formula = 'a7*a8 > 0'")[0].status == "proved"


def test_a_shared_function_is_not_defined_again(tmp_path):
    [row] = rows(tmp_path, SHARED, "formula = 'h(1) > 0'\nwhere = 'h(u) == u'")
    assert (row.status, "defined twice" in row.findings[0].evidence) == ("error", True)


@pytest.mark.parametrize("bad", ["2x <", "__import__(1) > 0", r"$\|v\| \ge 0$"])
def test_an_unreadable_formula_spoils_its_own_row_and_the_exit_status(tmp_path, cli, bad):
    found = rows(tmp_path, "", f"formula = '{bad}'\nexpect = 'refuted'", "formula = '1 < 2'")
    assert [row.status for row in found] == ["error", "proved"]
    run = cli("audit", tmp_path / "draft.toml")
    assert (run.status, "Cannot read it" in run.out) == (1, True)


def test_eventually_gives_the_threshold(tmp_path):
    claim = "formula = 'n^2 <= 2^n'\nwhere = 'n >= 1'\ninteger = 'n'\n"
    always, late = rows(tmp_path, "", claim, claim + "eventually = 'n'")
    assert (always.status, late.status) == ("refuted", "proved")
    assert "n >= 4" in late.findings[0].formula.where


def report(tmp_path, prose, suffix):
    found = rows(tmp_path, "", f"formula = '1 < 2'\nsays = '''{prose}'''")
    proofs_checks.Ledger(found).write(path := tmp_path / f"report.{suffix}")
    return path.read_text("utf-8")


@pytest.mark.parametrize(
    ("suffix", "typeset"),
    [
        ("tex", r"For $\delta \le \frac{1}{2}$ only"),
        ("md", "`delta <= 1/2`"),
        ("html", "For <math"),
    ],
)
def test_a_formula_in_prose_is_typeset(tmp_path, suffix, typeset):
    assert typeset in report(tmp_path, r"For $\delta \leq \frac12$ only.", suffix)


@pytest.mark.parametrize("suffix", ["tex", "md", "html"])
@pytest.mark.parametrize(
    "prose",
    [
        "$5 and $6",
        "from $5-$6",
        r"$\input{secret}$",
        r"$x \text{<script>}$",
        r"$\href{a}{b}$ and $x}\end{document}$",
    ],
)
def test_other_dollars_stay_text(tmp_path, suffix, prose):
    dollar = {"tex": r"\textdollar{}", "md": r"\$", "html": "$"}[suffix]
    written = report(tmp_path, prose, suffix)
    assert written.count(dollar) == prose.count("$")
    assert "<script" not in written.replace(r"\<", "")
    assert suffix != "tex" or r"\input" not in written


@pytest.mark.skipif(not which("pdflatex"), reason="needs pdflatex")
def test_a_report_with_formulas_in_prose_compiles(tmp_path):
    report(tmp_path, r"$\sum_{k=1}^n 1/k$² costs $5, and $\hat\mu_n$$x$ or $\binom{n}{2}$.", "tex")
    command = ["pdflatex", "-halt-on-error", "report.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_instances_may_meet_sums_and_definitions():
    found = evaluation("sum(f(k), k, 1, n) == s", {"n": 3, "s": 14}, "f(x) == x^2")
    assert (found.status, found.checked) == ("proved", True)
    assert counterexample("sum(1/k, k, 1, n) <= 4", {"n": 31}).status == "refuted"
    assert evaluation("sum(1/k, k, 0, n) >= 0", {"n": 50}).status == "undecided"
    harmonic = Family(lambda n: {"n": n, "k": Fraction(1, 2)}, n=(1, 50), draws=9, steps=0)
    assert search("sum(1/k, k, 1, n) >= log(n) + k", harmonic).status == "tested"
    assert search("sum(1/k, k, 1, n) <= log(n) + k", harmonic).status == "refuted"


def test_a_constant_is_put_inside_an_operator_and_not_for_its_variable():
    found = constant("sum(c*k, k, 1, 3) + sum(c, c, 1, 2) <= 9", maximize="c", printed=1)
    assert (found.status, round(float(found.constant.allowed), 4)) == ("proved", 1)

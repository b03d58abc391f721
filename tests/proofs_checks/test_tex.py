"""A paper in LaTeX gives a row for each displayed relation, which claims no more than was shown."""

import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import boundkit as bk
import proofs_checks
from boundkit.errors import InputError
from proofs_checks.tex import macros, verdicts
from proofs_checks.tex.verdicts import Posed


@pytest.fixture
def paper(tmp_path):
    def write(text, name="paper.tex"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def readings(path):
    """How each step is read, without deciding it."""
    found = []
    for check in proofs_checks.load(path):
        what = check.check.args[0]
        if isinstance(what, Posed):
            where = ", ".join(chain.text() for chain in what.statement.conditions)
            found.append(what.statement.claim.text() + f" | {where}" * bool(where))
        else:
            found.append(str(what.status))
    return found


def rows(path):
    return proofs_checks.audit(path, jobs=1).rows


def align(body, name="align"):
    return rf"\begin{{{name}}}{body}\end{{{name}}}"


TWO = ["a <= b", "b < c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[a \le b < c.\]", TWO),
        (r"$x$$y$ $$a \le b < c$$ $z \le 1$", TWO),
        (align(r"a &\le b \label{x}\\[2pt] &< c, \tag*{1}\\"), TWO),
        (align(r"a &\le& b \nonumber\\ &<& c", "eqnarray*"), TWO),
        (align(r"{2} a &\le b &&< c", "alignat"), TWO),
        (align(r"a \le b \\ b < c", "gather"), TWO),
        (align(r"a &\le b & b^1 &< c^1"), ["a <= b", "b^1 < c^1"]),
        (align(r"a \\ \le b \\ < c", "multline"), TWO),
        (align(align(r"a &\le b \\ &< c", "split"), "equation"), TWO),
        (r"\[" + align(r"[t] a &\le b \\ &< c", "aligned") + r"\]", TWO),
        (r"\[" + align(r"{rcl} a &\le& b \\ &<& c", "array") + r"\]", TWO),
        (
            align(r"a &\overset{(i)}{\le} b, \\ \intertext{and so $x=1$} &\stackrel{\ref{q}}< c"),
            TWO,
        ),
        (align(r"a &\le b && \text{by $x \le 1$} \\ &< c \quad \text{(Jensen)}"), TWO),
        (align(r"a &\le b && (\text{Lemma \ref{q}}) \\ &< c \qquad (*)"), TWO),
        (align(r"a &\le b \\ &\quad + 1 \\ &\quad - 2 < c"), ["a <= b + 1 - 2", "b + 1 - 2 < c"]),
        (align(r"a &\le b + \\ & 1 \\ -a &< c"), ["a <= b + 1", "-a < c"]),
        (align(r"a &\le 2\left(b \right. \\ &\left. - 1\right)"), ["a <= 2*(b - 1)"]),
        (align(r"a &\le b \quad \forall b > 0 \\ &< c"), ["a <= b | b > 0", "b < c | b > 0"]),
        (align(r"a &\le b \\ &\text{where } b = 2"), ["a <= b | b == 2"]),
        (align(r"a &\le b \\ \implies 2a &\le 2b"), ["2*a <= 2*b | a <= b"]),
        (r"\[a < b \iff 2a < 2b\]", ["2*a < 2*b | a < b", "a < b | 2*a < 2*b"]),
        (r"\[a \le b \quad\text{and}\quad b < c\]", TWO),
        (r"\[\|x\| \le a \le b \lesssim c =: d\]", ["skipped", "a <= b", "skipped", "skipped"]),
        (align(r"a &\le b \\ &\quad (1 + b)"), ["skipped"]),
        (align(r"a \le b \\ -a < c", "gather"), ["skipped", "skipped"]),
        (r"\[a \le b \quad \text{for large } b\]", ["skipped"]),
        (r"\[a \le b \le c \text{ with high probability}\]", ["skipped"]),
        (r"\[a \le b \quad \text{(for small $b$)}\]", ["skipped"]),
        (r"\[a = \begin{cases} 1 & b < c \\ 2 & b \ge c \end{cases}\]", ["skipped"]),
        (r"\[a = \left(\begin{array}{c} b \\ -c \end{array}\right)\]", ["skipped"]),
        (align(r"a \le{}& b < \\ &< c"), TWO),
        (r"\[a \le b \quad \text{w.h.p.}\] \[\exists a : a \le b\]", ["skipped", "skipped"]),
        (r"\[a \le b \quad \text{by Lemma 2, for $a \ge 5$}\]", ["skipped"]),
        (align(r"[box=\fbox]{align} a &\le b \\ &< c", "empheq"), TWO),
        (align(r"{a =} 1 & if $b < c$ \\ 2 & else", "numcases"), ["skipped"]),
        (r"$$a \le b < c \eqno(2.3)$$", TWO),
        (r"\[a \le b \quad (\text{since } a < 0)\]", ["a <= b"]),
        (r"\[a \le b \quad \text{(Case 1)}\]", ["skipped"]),
        (r"\[a \le b, \qquad c \le 1\]", ["a <= b", "skipped"]),
        ("% boundkit: assume $\\Gamma > 1$\n" + r"\[\Gamma(1 + a) > 1\]", ["skipped"]),
        (r"\[AB = BA\] \[x + y\]", ["skipped", "skipped"]),
    ],
)
def test_a_display_is_split_into_its_steps(paper, text, expected):
    assert readings(paper(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\eps}{\varepsilon} \[\eps > 0\]", "epsilon > 0"),
        (r"\newcommand*\p[2][2]{(#2)^{#1}} \[\p{\p[3]x} > 0\]", "(x^3)^2 > 0"),
        (
            r"\def\h#1#2{#1+#2} \def\s{a+b} \[\frac\s2 < 2\s + \h cd\]",
            "(a + b)/2 < 2*a + b + c + d",
        ),
        (r"\DeclareMathOperator*{\Log}{log} \[\Log x < x\]", "log(x) < x"),
        (
            r"\DeclarePairedDelimiter\abs\lvert\rvert \[\abs{x} \le \abs*{y} + \abs[\big]{z}\]",
            "abs(x) <= abs(y) + abs(z)",
        ),
        (r"\let\old\phi \let\phi=\varphi \let\varphi\old \[\phi < \varphi\]", "varphi < phi"),
        (r"\let\root\sqrt \renewcommand\sqrt[1]{\root{#1}} \[\sqrt x > 0\]", "sqrt(x) > 0"),
        (r"\def\c{1} \providecommand\c{2} {\def\c{3}} \[\c > 0\]", "1 > 0"),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be x > 0 \ee", "x > 0"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} x > 0 \end{eq}", "x > 0"),
        (r"\def\c{1} \def\c@own{2} \[\c > 0\]", "1 > 0"),
        (r"\newif\ifa \atrue \ifa \def\c{1} \else \def\c{2} \fi \[\c > 0\]", "1 > 0"),
        (r"\ifx\a\b \def\c{1} \else \def\c{2} \fi \[\c > 0\]", "skipped"),
        (r"\RenewDocumentCommand\log{m}{\exp{#1}} \[\log x < x\]", "skipped"),
        (
            r"\DeclarePairedDelimiter\up\lceil\rceil \let\@up\up \def\up{\@ifstar{\@up}{\@up*}}"
            r"\[\up{x} = \up*{x}\]",
            "ceil(x) == ceil(x)",
        ),
        (r"\def\a{\a\a} \[\a > 0\]", "skipped"),
        (r"\def\p(#1){#1} \[\p(x) > 0\]", "skipped"),
    ],
)
def test_macros_are_expanded_as_tex_would(paper, text, expected):
    assert readings(paper(text)) == [expected]


def test_what_is_not_typeset_is_left_out(paper):
    hidden = [
        "% @",
        r"\iffalse \ifx\a\b \fi @ \fi",
        r"\iftrue \else @ \fi",
        r"\verb|@|",
        align("\n% boundkit: nonsense\n@", "verbatim"),
        align("@", "comment"),
        r"\newcommand\hide[1]{} \hide{@}",
        r"5\% \[1 < 2\]",
        r"\end{document} @",
    ]
    [row] = rows(paper("\n".join(hidden).replace("@", r"\[2 < 1\]")))
    assert (row.status, row.heading.line) == ("proved", 10)


def test_expansion_has_a_limit(paper, monkeypatch):
    monkeypatch.setattr(macros, "MAX_TOKENS", 10_000)
    names = "abcdefghijklmnopqrstuvwxyz"
    text = "".join(rf"\def\{a}{{\{b}\{b}}}" for a, b in pairwise(names))
    with pytest.raises(InputError, match=r"line 2: .* past the limit of 10,000 tokens"):
        proofs_checks.load(paper(text + "\n\\a"))


def test_files_are_followed_within_the_folder_only(paper, tmp_path):
    paper(r"\[0 < 1\] secret", "outside.tex")
    paper(r"\ProvidesPackage{mine}\newcommand\two{2}", "in/mine.sty")
    paper("\n\n\\[1 < \\two\\]", "in/parts/one.tex")
    (tmp_path / "in/link.tex").symlink_to(tmp_path / "outside.tex")
    inputs = ["\\usepackage{amsmath, mine}\\include{parts/one}", "\\input parts/one.tex"]
    inputs += [rf"\input{{{name}}}" for name in ("../outside", "link", tmp_path / "outside", "no")]
    found = rows(paper("\n".join(inputs), "in/paper.tex"))
    assert [row.status for row in found] == ["proved"] * 2 + ["error"] * 4
    assert (found[0].heading.file, found[0].heading.line) == ("parts/one.tex", 3)
    assert all("outside the paper's folder" in row.findings[0].evidence for row in found[2:5])
    with pytest.raises(InputError, match="includes itself"):
        proofs_checks.load(paper(r"\input{loop}", "loop.tex"))


def test_an_imported_file_is_read(paper):
    paper(r"\[1 < 2\]", "parts/one.tex")
    assert readings(paper(r"See \import{parts/}{one} \subimport*{parts}{one}")) == ["1 < 2"] * 2


def test_a_package_gives_its_macros_and_cannot_derail_the_paper(paper):
    paper(r"\newcommand\three{3}", "defs.tex")
    program = r"\input{defs} \def\[{\@open} \def\\{\@cr} \renewcommand\log{\@op{log}} \input{a.clo}"
    paper(program + r"\newcommand\two{2} $$ \begin{x} { \iffalse", "venue.sty")
    assert readings(paper(r"\usepackage{venue} \[\log\two < \three\]")) == ["log(2) < 3"]


def test_an_assumption_lasts_until_its_environment_ends_and_goes_only_where_it_bears(paper):
    text = r"""\newcommand\eps{\epsilon}
    % boundkit: assume $x > 0$
    \begin{proof}
    % boundkit: assume $x < \eps$, $y > 0$, $t = 2x$
    \[x < 1\]
    \begin{equation} t < 1 % boundkit: assume $t > 1$
    \end{equation}
    \end{proof}
    \[x < 1\]
    % boundkit: skip
    \[x < 2\]
    \[x < 3\] % boundkit: skip, a hypothesis
    \[x < 4\]"""
    assert readings(paper(text)) == [
        "x < 1 | x > 0, x < epsilon",
        "t < 1 | x > 0, x < epsilon, t == 2*x, t > 1",
        "x < 1 | x > 0",
        "skipped",
        "skipped",
        "x < 4 | x > 0",
    ]


@pytest.mark.parametrize(
    "comment",
    [
        "boundkit: asume $x > 0$",
        "boundkit assume $x > 0$",
        "boundkti: assume $x > 0$",
        "boundkit: assume x > 0",
        "boundkit: assume $x > 0",
        "boundkit: assume $x >$",
        "boundkit: assume $0 < e < 1$",
        "boundkit: assume $x > 0$, y > 0",
        "boundkit: skip $x$",
        "boundkit:",
    ],
)
def test_a_mistyped_directive_is_an_error(paper, comment):
    with pytest.raises(InputError, match=r"paper\.tex, line 2: "):
        proofs_checks.load(paper(f"\\[1 < 2\\]\n% {comment}\n"))


@pytest.mark.parametrize(
    ("assume", "step", "status", "evidence"),
    [
        ("", r"x^2 \ge 0", "proved", "about real numbers"),
        ("", r"x^2 \ge x", "skipped", "no range is stated for x"),
        ("$x > 0$", r"x^2 \ge x", "refuted", "At x = "),
        (r"$x \in \mathbb{R}$", r"x^2 \ge x", "refuted", "At x = "),
        ("", r"x^2 \ge x \quad (x > 0)", "refuted", "At x = "),
        ("", "2 + 2 = 5", "refuted", ""),
        ("$x > 0$", r"xy \ge x", "skipped", "no range is stated for y"),
        ("$x < y$", r"x^2 \le y^2", "skipped", "no range is stated for x, y"),
        ("", r"x < 1 \implies x^2 < 1", "skipped", "no range is stated for x"),
        ("$0 < x < y$, $y < 1$", r"x^2 \le x", "proved", ""),
        ("$x > 0$, $t = 1/x$, $t > 1$", r"x^2 \le x", "proved", ""),
        ("$x, t > 0$", "t = 2x", "skipped", "may define t"),
        ("$x > 0$, $t = 3x$", "t = 2x", "refuted", ""),
        (r"$n \ge 0$", r"n^2 \ge n", "skipped", "no integer"),
        (r"$n \in \mathbb{N}$", r"n^2 \ge n", "proved", ""),
        (r"$n \ge 0$", r"n^2 \ge 3n", "refuted", ""),
        (r"$X \sim N(0, 1)$", r"\mathbb{E}[X^2] = 1", "proved", ""),
        ("$x > 0$", r"x^2 \ge x \tag*{for $x \ge 1$}", "skipped", "a remark"),
        ("$x > 0$", r"x^2 \stackrel{x \ge 1}{\ge} x", "skipped", "a remark"),
        ("$x > 0$", r"x^2 \ge x \quad \text{since } x \ge 1", "skipped", "a remark"),
        ("$x > 0$", r"x^2 \ge x \quad \text{(since $\|x\| \ge 1$)}", "skipped", "a remark"),
        ("$x > 0$", r"2 + x \le e^x \quad \text{by $1 + x \le e^x$}", "refuted", ""),
        ("$t > 0$", r"\Phi(t + 1) \le \Phi(t)", "skipped", "normal distribution"),
        ("$x > 1$, $x < 0$", "x > 5", "error", "domain is empty"),
    ],
)
def test_refuted_needs_a_witness_and_a_range_for_every_variable(
    paper, assume, step, status, evidence
):
    [row] = rows(paper(f"% boundkit: assume {assume}\n" * bool(assume) + rf"\[{step}\]"))
    assert row.status == status
    assert evidence in row.findings[0].evidence
    assert row.as_expected == (status in ("proved", "skipped"))
    if status in ("proved", "refuted"):
        assert [bk.verify(each).status for each in row.certificates] == [status]


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        (r"\[y := 2x\] \[y \ge x\] \[x \ge 1\]", "skipped skipped refuted"),
        (r"\[y = 2x\] \[y \ge x\]", "skipped skipped"),
        (r"\[y \ge x\] \[y = 2x\]", "refuted skipped"),
        (align(r"x^2 &\ge x, \\ x^3 &\ge x \quad \forall x \ge 1"), "skipped proved"),
        (align(r"x^2 &\ge x \quad (x < 1), \\ x^3 &\ge x \quad (x > 1)"), "refuted proved"),
    ],
)
def test_a_step_is_not_refuted_against_what_is_displayed_near_it(paper, text, statuses):
    found = rows(paper("% boundkit: assume $x, y > 0$\n" + text))
    assert [row.status for row in found] == statuses.split()


def test_a_long_paper_shares_one_budget(paper, monkeypatch):
    asked = []

    def prove(claim, where, *, integer, work):
        asked.append(work)
        raise InputError("not now")

    monkeypatch.setattr(verdicts, "prove", prove)
    found = rows(paper("% boundkit: assume $x > 0$\n" + r"\[x < 1\] \[y < 1\]" * 150))
    assert {row.status for row in found} == {"skipped"}
    assert len(asked) == 300
    assert sum(asked) <= 1.1 * verdicts.PAPER_WORK


SMALL = "Pr\xe9cis\n% boundkit: assume $x > 0$\n\\[\n  x + 1 > x \\ge 1\n\\]\n\\[ \\|x\\| > 0 \\]\n"


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\r\n"), ("latin-1", "\n"), ("utf-16", "\r\n"), ("utf-8", "\r")],
)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, encoding, newline):
    (path := tmp_path / "paper.TEX").write_text(SMALL, encoding, newline=newline)
    found = [(row.heading.line, row.status) for row in rows(path)]
    assert found == [(4, "proved"), (4, "refuted"), (6, "skipped")]


def test_the_command_names_lines_and_writes_every_report(paper, tmp_path):
    reports = [
        part for end in ("md", "html", "tex") for part in ("--report", tmp_path / f"r.{end}")
    ]
    command = [sys.executable, "-m", "boundkit", "audit", paper(SMALL), "--json", *reports]
    result = subprocess.run(command, capture_output=True, text=True)
    found = json.loads(result.stdout)
    assert (result.returncode, found["counts"]) == (1, {"proved": 1, "skipped": 1, "refuted": 1})
    assert [(row["file"], row["line"]) for row in found["claims"]][-1] == ("paper.tex", 6)
    assert found["claims"][1]["findings"][0]["formula"] == "x >= 1"
    assert all("line 6" in path.read_text("utf-8") for path in reports[1::2])
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", "-draftmode", "r.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["gaussian", "bernstein"])
def test_the_papers_of_the_tutorial_compile(name, tmp_path):
    path = Path(__file__).parents[2] / f"docs/examples/referee/{name}.tex"
    command = ["pdflatex", "-halt-on-error", "-draftmode", path]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

"""A paper in LaTeX is split into steps as TeX would read it, each under its assumptions."""

from itertools import pairwise

import pytest

import proofs_checks
from boundkit.errors import InputError
from proofs_checks.tex import macros
from proofs_checks.tex.steps import PaperStep
from tests.proofs_checks.latex import align, rows


def readings(path):
    """How each step is read, without deciding it."""
    found = []
    for check in proofs_checks.load(path):
        what = check.check.args[0]
        if isinstance(what, PaperStep):
            what = what.posed
            where = ", ".join(chain.text() for chain in what.statement.conditions)
            found.append(what.statement.claim.text() + f" | {where}" * bool(where))
        else:
            found.append(str(what.status))
    return found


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
        (r"\[x + y\]", ["skipped"]),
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
        "boundkit: forget",
        "boundkit: claim $x > 0$",
        "boundkit: skip $x$",
        "boundkit:",
    ],
)
def test_a_mistyped_directive_is_an_error(paper, comment):
    with pytest.raises(InputError, match=r"paper\.tex, line 2: "):
        proofs_checks.load(paper(f"\\[1 < 2\\]\n% {comment}\n"))

"""A paper in LaTeX gives a row for each displayed relation, which claims no more than was shown."""

import json
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import boundkit as bk
import proofs_checks
from boundkit.errors import InputError
from proofs_checks.tex import verdicts
from tests.proofs_checks.latex import align, rows


@pytest.mark.parametrize("typed", ["$x > 0", "$x >$", "$0 < e < 1$", "$x > 0$, y > 0"])
def test_an_unreadable_assumption_is_an_error_and_bars_refutations_in_its_scope(paper, typed):
    inside = f"\n% boundkit: assume {typed}\n" + r"\[1 < 2\] \[2 < 1\]"
    found = rows(paper(align(inside, "proof") + r"\[2 < 1\]"))
    assert [row.status for row in found] == ["error", "proved", "skipped", "refuted"]
    assert found[0].heading.line == 2


@pytest.mark.parametrize(
    ("assume", "step", "status", "evidence"),
    [
        ("", r"x^2 \ge 0", "proved", "for real numbers"),
        ("", "AB = BA", "skipped", "may be matrices"),
        (r"$t \ge 1$", r"\sum_{s=1}^t s = t(t+1)/2", "skipped", "no integer"),
        (r"$H \ge 1$", r"\sum_{s=1}^H s = H^2", "refuted", ""),
        (r"$p \in [0, 1]$", r"-p\log p \le 1/e", "skipped", "undefined"),
        (r"$\epsilon > 0$", r"\varepsilon > 0", "skipped", "one letter or two"),
        (r"$\epsilon, \varepsilon, x > 0$", "x > 0", "proved", ""),
        ("", r"x^2 \ge x", "skipped", "No range is stated for x"),
        ("$x > 0$", r"x^2 \ge x", "refuted", "At x = "),
        (r"$x \in \mathbb{R}$", r"x^2 \ge x", "refuted", "At x = "),
        ("", r"x^2 \ge x \quad (x > 0)", "refuted", "At x = "),
        ("", "2 + 2 = 5", "refuted", ""),
        ("$x > 0$", r"xy \ge x", "skipped", "No range is stated for y"),
        ("$x < y$", r"x^2 \le y^2", "skipped", "No range is stated for x, y"),
        ("", r"x < 1 \implies x^2 < 1", "skipped", "No range is stated for x"),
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
        ("$x > 0$", r"x^2 \overset{\eqref{big}}{\ge} x", "skipped", r"\eqref"),
        ("$x > 0$", r"x^2 \ge x \quad \text{(by our choice of $x$)}", "skipped", '"our"'),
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
    assert row.as_expected == (status in ("proved", "skipped") and not row.findings[0].witness)
    if status in ("proved", "refuted"):
        assert [bk.verify(each).status for each in row.certificates] == [status]


@pytest.mark.parametrize(
    ("text", "status", "code"),
    [
        (r"Let $A$ be a matrix and $x$ a vector. \[xA = Ax\]", "skipped", 0),
        (r"Let $z$ be a complex number. Then \[z^2 \ge 0\]", "skipped", 0),
        (r"Let $A$ be a matrix. Then \[xy = yx\]", "proved", 0),
        ("% boundkit: assume $x > 0$\nSuppose that \\[x^2 \\le x\\]", "skipped", 3),
        ("% boundkit: assume $x > 0$\nWe have \\[x^2 \\le x\\]", "refuted", 1),
    ],
)
def test_a_step_that_only_the_text_may_save_is_no_success(paper, cli, text, status, code):
    run = cli("audit", paper(text), "--json")
    assert [row["status"] for row in run.json["claims"]] == [status]
    assert (run.status, run.json["ok"]) == (code, code == 0)


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        (r"\[y := 2x\] \[y \ge x\] \[x \ge 1\]", "skipped skipped refuted"),
        (r"\[y = 2x\] \[y \ge x\]", "skipped skipped"),
        (r"\[y \ge x\] \[y = 2x\]", "skipped skipped"),
        (align(r"x^2 &\ge x, \\ x^3 &\ge x \quad \forall x \ge 1"), "skipped proved"),
        (align(r"x^2 &\ge x \quad (x < 1), \\ x^3 &\ge x \quad (x > 1)"), "refuted proved"),
    ],
)
def test_a_step_is_not_refuted_against_what_is_displayed_near_it(paper, text, statuses):
    found = rows(paper("% boundkit: assume $x, y > 0$\n" + text))
    assert [row.status for row in found] == statuses.split()


def judged(paper, text):
    """The rows of a paper in which a line that starts with @ is a directive."""
    return rows(paper(text.replace("|@", "\n% boundkit: ").replace("|", "\n")))


FALSE = r"\[x^2 \le x\]"  # for x > 1


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Suppose that #.", '"suppose"'),
        ("If $x > 0$ and # then we are done.", '"if"'),
        (r"With probability $1 - \delta$, #", '"probability"'),
        ("The following has high probability. We have #", '"probability"'),
        ("The bound # holds on the unit interval.", '"holds on the unit interval."'),
        ("Our goal is to show #", '"goal"'),
        ("Since x < 1, we have #", '"<"'),
        (r"Work in the setting of Lemma~\ref{a}. It is easy. Then #", '"setting of"'),
        (r"\begin{assumption} $x \le 1$. \end{assumption} \section{B} Now #", r"$x \le 1$"),
        (r"\section{Proof of the main theorem} Now #", "hypotheses of"),
        ("Were it so, we would get #", '"were"'),
        (r"# provided that $x \le 1$.", r"$x \le 1$ (line 3)"),
        (r"# Here $x \le 1$.", r"$x \le 1$"),
        (r"Let $x \le y$. Let $y \le 1$. Then #", r"$x \le y$"),
        (r"Let $x \in S$. Then #", r"$x \in S$"),
        (r"Let $x \to 0$. Then #", r"$x \to 0$"),
        ("Take $x$ small. It is easy. Then #", "$x$"),
        ("For admissible $x$, #", "$x$"),
        (r"Throughout, $x \le 1$. \section{Next} Then #", r"$x \le 1$"),
        (r"\begin{lemma} Let $x \le 1$. \end{lemma} \begin{proof} # \end{proof}", r"$x \le 1$"),
        (r"\begin{definition} # \end{definition}", "environment definition"),
        (r"\begin{proof}[Proof of Theorem 3] # \end{proof}", "hypotheses of Proof of Theorem 3"),
        (r"Suppose that \[x \le 1.\] Then #", "the display"),
        (r"\[x \le 1\] % boundkit: skip|Then #", "the display"),
        (r"Let $x \le 1$. \section{Next} Now #", r"$x \le 1$"),
        (r"\begin{itemize} \item[(A1)] $x \le 1$. \end{itemize} Now #", r"$x \le 1$"),
        (r"We have \[x \le \|v\| \le 1.\] Hence #", "the display"),
        ("The optimal order attains #", '"optimal"'),
        ("The optimal order attains the following. #", '"optimal"'),
        ("One might hope that #, but concavity says the opposite.", '"might"'),
        ("Sur le segment unitaire, on a #", '"sur"'),
        ("Then # This needs a gap below one.", '"needs"'),
        (r"\begin{proof} Suppose not. It is easy. Then # \end{proof}", '"suppose"'),
        (r"Suppose that $x > 1$ fails. It is easy. Then #", '"suppose"'),
        (r"Case 1: $x > 1$. It is easy. Case 2: the rest. It is easy. Then #", '"case"'),
        (r"\begin{proof} If $x > 1$ we are done. So # \end{proof}", '"done"'),
        (r"\subsection{The case $x \le 1$} We have #", r"$x \le 1$"),
        (r"Let $x$ be such that: \begin{enumerate} \item # \end{enumerate}", "enumerate"),
        (r"\begin{conjecture} # \end{conjecture}", "environment conjecture"),
        (r"We have $y \le 2$, where #", '"where"'),
        (r"The rate $x$ is a fraction. \section{Next} Then #", "describes $x$"),
    ],
)
def test_a_step_is_not_refuted_where_the_text_may_rule_its_witness_out(paper, text, named):
    row = judged(paper, "|@assume $x > 0$|" + text.replace("#", FALSE))[-1]
    assert (row.status, row.is_suspect) == ("skipped", True)
    assert named in row.findings[0].evidence
    settled = judged(paper, "|@assume $x > 0$|" + text.replace("#", f"|@claim|{FALSE}"))[-1]
    assert settled.status == "refuted"


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("For all $x > 0$, #", 1),
        ("If $x > 0$, then #", 1),
        (r"Since $x \ge 7$, we have #", 7),
        (r"Let $y \ge 7$ and $x \ge y$. Then #", 7),
        (r"Let $y \in S$. Then #", 1),
        (r"\begin{lemma} Let $x \le 1$. \end{lemma} Now #", 1),
        (r"Let $x \ge 7$. \section{Next} Now #", 7),
        (r"\begin{proof} Let $x \le 1$. \end{proof} Now #", 1),
        ("By Jensen's inequality, we obtain #", 1),
    ],
)
def test_a_witness_meets_what_the_text_says_too(paper, text, least):
    [row] = judged(paper, "|@assume $x > 0$|" + text.replace("#", FALSE))
    assert row.status == "refuted"
    assert Fraction(row.findings[0].witness["x"]) >= least
    assert bk.verify(row.certificates[0]).status == "refuted"


LEMMA = r"\begin{lemma}\label{a}|@assume $x \le 1$|\end{lemma}"
OLD = r"|@assume $0 \le x \le 1$|\section{Next}"


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        (LEMMA + r"\begin{proof} # \end{proof} Now #", "proved refuted"),
        (LEMMA + r"\section{B} \begin{proof}[Proof of \ref{a}] # \end{proof}", "proved"),
        (LEMMA + r"\section{Proof of Lemma~\ref{a}} # \section{C} #", "proved refuted"),
        (LEMMA + r"\begin{lemma}\end{lemma} \begin{proof} # \end{proof}", "refuted"),
        (r"Suppose|@assume|\[x \le 1.\] Then #", "skipped proved"),
        (OLD + "#", "proved"),
        (r"|@assume $x \in [1, \infty)$|\[x^2 \ge x \quad \forall x > 0\]", "skipped"),
        (r"|@assume $t = 2x$|Let $t \le \lVert v \rVert$. Then \[t \le 1\]", "skipped"),
        (r"|@assume $t = \log(x)/2$|Let $t = \log x/2$. Then \[t \le 1\]", "refuted"),
        (OLD + r"|@assume $x \ge 0$|#", "skipped"),
        (OLD + r"|@assume $x \le 2$|#", "skipped"),
        (OLD + r"|@assume $x \le 1/2$|#", "proved"),
        (OLD + r"|@assume $x \ge 2$|\[x^2 \ge x\]", "proved"),
        (OLD + r"|@forget $x$|@assume $x \ge 0$|#", "refuted"),
        (OLD + r"For all $x \ge 0$, #", "skipped"),
        (OLD + "For all real $x$, #", "skipped"),
        (OLD + r"Let $x > 0$ be arbitrary. It is easy. Then #", "skipped"),
        (OLD + r"For $x > 1$, #", "skipped"),
        (OLD + r"Case 2: $x > 1$. Then #", "skipped"),
        (OLD + r"\begin{lemma} Let $x \ge 0$. \end{lemma} \begin{proof} # \end{proof}", "skipped"),
        (r"Case 1.|@assume $0 < x \le 1$|# Case 2.|@assume $x \ge 1$|#", "proved skipped"),
        (r"|@assume $0 < x \le 1$|#|@assume $x \le 1/2$|#", "proved proved"),
        (OLD + r"Let $x \le 1/2$. Then #", "proved"),
        (OLD + r"Let $x \in (0, 1)$. Then #", "proved"),
        (r"Let $x \ge 0$.|@assume $x \le 1$|Then #", "proved"),
        (OLD + r"For all $x \ge 0$, #, with equality if $x = 1$.", "skipped"),
        (r"|@assume $x \le 1$|\[x^2 \le x \quad \text{for all } x \ge 0\]", "skipped"),
        (r"\[x^2 \le x \quad \forall x \le 1\] \[x^2 \le x \quad (x \le 1)\]", "skipped proved"),
        (r"\[|@assume $x \le 1$|x^2 \le x \quad \forall x \ge 0\]", "proved"),
        (r"Let $e \in E$ be an edge. Then \[e > 2\] \[e > 3\]", "skipped skipped"),
        (r"Fix a policy $\pi$. Then \[\pi > 3\]", "skipped"),
        (r"Logarithms have base $e$. Then \[e > 2\] \[\log 2 < 1\]", "proved proved"),
        (r"\[\log 2 < 1\] \[\log 2 = 1\] \[\ln 2 < 1\] Logs are base 2.", "skipped skipped proved"),
        (r"Logs are base 2. \renewcommand\log{\operatorname{log}_2} \[\log 2 = 1\]", "proved"),
    ],
)
def test_a_verdict_is_about_the_statement_on_the_page(paper, text, statuses):
    found = judged(paper, "|@assume $x > 0$|" + text.replace("#", FALSE))
    assert [row.status for row in found] == statuses.split()


def test_a_first_run_says_how_little_it_checked_and_proposes_comments_that_work(paper):
    text = r"Let $K \ge 2$. \section{Next} Let $T \ge K$. Then|\[T^2 \ge 2T\] Also \[T \ge 3\]"
    ledger = proofs_checks.audit(paper(text.replace("|", "\n")))
    assert "None of 2 could be checked" in repr(ledger)
    assert "give ranges to T in comments" in repr(ledger)
    assert [row.is_suspect for row in ledger.rows] == [False, True]
    [comment] = {row.findings[0].evidence.partition("%")[2] for row in ledger.rows}
    assert [x.status for x in judged(paper, text.replace("|", f"|%{comment}|"))] == [
        "proved",
        "refuted",
    ]


def test_the_reading_of_a_row_pastes_into_prove(paper, cli):
    path = paper("% boundkit: assume $n \\in \\mathbb{N}$, $0 < x < 1$\n" + r"\[nx \le n \le 2nx\]")
    lines = cli("audit", path).out.splitlines()
    readings = [line for line in lines if " for " in line and "integer n" in line]
    assert [cli("prove", x, "--json").json["status"] for x in readings] == ["proved", "refuted"]


def test_a_step_is_named_by_its_line_and_its_labels_and_shows_all_its_lines(paper):
    body = "1 &< 2 < 3 \\label{eq:a}\\\\\n&< 2 \\\\\n&\\quad + 2 \\\\\n&< 5 \\label{eq:b}"
    path = paper(r"\newtheorem{lem}{Lemma}" + align(r"\label{l}" + align(body), "lem"))
    paper(r"\newlabel{l}{{3}{1}} \newlabel{eq:b}{{12}{1}{}{equation.12}{}}", "paper.aux")

    def called(name):
        return [check.heading.item for check in proofs_checks.load(path, items=[name])]

    assert called("eq:a") == called("line 1") == ["line 1a", "line 1b"]
    assert called("(12)") == called("eq:b") == called("paper.tex, line 4") == ["line 4"]
    assert called("Lemma 3") == called("l") == ["line 1a", "line 1b", "line 2", "line 4"]
    assert proofs_checks.load(path)[2].heading.says == r"&< 2 \\ &\quad + 2 \\"


def test_a_long_paper_shares_one_budget(paper, monkeypatch):
    asked = []

    def decided(statement, *, work):
        asked.append(work)
        raise InputError("not now")

    monkeypatch.setattr(verdicts, "decided", decided)
    found = rows(paper("% boundkit: assume $x > 0$\n" + r"\[x < 1\] \[y < 1\]" * 150))
    assert {row.status for row in found} == {"skipped"}
    assert len(asked) == 300
    assert sum(asked) <= 1.1 * verdicts.PAPER_WORK


@pytest.mark.parametrize("text", [r"@\n#", r"\begin{lemma}@\n\end{lemma}\begin{proof}#\end{proof}"])
def test_a_claim_under_an_assumption_that_is_not_read_is_not_refuted(paper, text):
    unread = "\n% boundkit: assume $x \\le \\|y\\|$\n"
    step = "\n% boundkit: assume $x > 0$\n% boundkit: claim\n\\[x^2 \\le x\\]"
    found = rows(paper(text.replace(r"@\n", unread).replace("#", step)))
    assert [row.status for row in found] == ["error", "skipped"]
    assert "is not read" in found[1].findings[0].evidence


def test_each_case_is_proposed_its_own_range(paper):
    cases = r"\emph{Case 1: $x \le 1$.} Here \[x^2 \le x.\] \emph{Case 2: $x > 1$.} \[x^2 > x.\]"
    found = [row.findings[0].evidence for row in rows(paper("Let $x > 0$. " + cases))]
    assert [x.partition("It holds under what the text says: ")[2] for x in found] == [
        r"% boundkit: assume $x \le 1$, $x > 0$",
        r"% boundkit: assume $x > 1$, $x > 0$",
    ]


SMALL = (
    "%Pr\xe9cis\n% boundkit: assume $x > 0$\n\\[\n  x + 1 > x \\ge 1\n\\]\n\\[ \\|x\\| > 0 \\]\n"
)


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

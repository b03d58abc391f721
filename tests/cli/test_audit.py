"""`boundkit audit` on a user's files, and the reports that it writes."""

import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import proofs_checks

EXAMPLES = Path(__file__).parents[2] / "docs/examples/draft"
TRUE = '[[claim]]\nitem = "Lemma 1"\nformula = "exp(x) >= 1 + x"\n'
FALSE = '[[claim]]\nitem = "Lemma 2"\nformula = "x^2 >= x"\nwhere = "x > 0"\n'
HEAD = "from proofs_checks import claim, evaluation\n"
MARKUP = r"<script>a()</script> | *b* [c](d) `e` \input{f} $g}$ 100% & #h a^b ~ ε≤½ 字 http://i.j"


@pytest.fixture
def file(tmp_path):
    def write(text, name="draft.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def statuses(run):
    return [(claim["item"], claim["status"]) for claim in run.json["claims"]]


@pytest.mark.parametrize("claim", proofs_checks.load(EXAMPLES), ids=str)
def test_the_worked_example_runs_under_pytest(claim):
    claim.verify()


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (TRUE, 0),
        (TRUE + FALSE, 1),
        (TRUE + FALSE + 'expect = "refuted"', 0),
        (TRUE + 'expect = "refuted"', 1),
        ('[[claim]]\nargued = "A definition."', 0),
        (
            '[[claim]]\nformula = "cosh(x) <= exp(x^2/2)"\ntimeout = 1e-9',
            3,
        ),
    ],
)
def test_the_exit_status_says_whether_every_verdict_is_expected(cli, file, text, status):
    assert cli("audit", file(text)).status == status


def test_a_filter_hides_rows_but_never_a_failure(cli, file):
    draft = file(TRUE + FALSE)
    run = cli("audit", draft, "--status", "proved", "--json")
    assert (statuses(run), run.status, run.json["ok"]) == ([("Lemma 1", "proved")], 1, False)
    assert "NOT AS EXPECTED" in cli("audit", draft, "--status", "proved").out
    assert statuses(cli("audit", draft, "--item", "2", "--json")) == [("Lemma 2", "refuted")]


def test_a_paper_and_an_item_are_named_in_any_case(cli):
    [row, _] = cli("audit", "dlsv23", "--item", "lemma24", "--json").json["claims"]
    assert (row["paper"], row["item"], row["status"]) == ("DLSV23", "Lemma 24", "proved")


def test_a_decimal_in_toml_is_exact(cli, file):
    text = '[[claim]]\nformula = "c <= 1/10"\nmaximize = "c"\nprinted = 0.1'
    [row] = cli("audit", file(text), "--json").json["claims"]
    assert row["status"] == "proved"  # The double nearest to 0.1 is above it.
    best = row["findings"][0]["constant"]
    assert 0.09999 < float(best["lower"]) <= 0.1 <= float(best["upper"]) < 0.10001


def test_keys_are_read_as_people_type_them(cli, file):
    text = """[[Claims]]
        Formula = "k <= c"
        Where = "k >= 0, k <= 2.5"
        Integers = "k"
        Minimise = "c"
        Printed = 1_000.5
        Supplied = true
        Expect = "Proved"
        Says = "\\\\tau"
        Note = '\\tau'
    """
    [row] = cli("audit", file(text), "--json").json["claims"]
    found = row["findings"][0]["constant"]
    assert (row["status"], row["says"], row["note"]) == ("proved", r"\tau", r"\tau")
    assert (found["printed"], found["supplied"]) == ("1000.5", True)


def test_each_line_of_where_is_a_condition(cli, file):
    text = "[[claim]]\nformula = 'x*y >= 0'\nwhere = '''\nx > 0\n-y < 0\n'''"
    assert statuses(cli("audit", file(text), "--json")) == [("Claim 1", "proved")]


def test_a_file_saved_on_windows_reads_the_same(cli, file):
    assert cli("audit", file(TRUE.replace("\n", "\r\n"), "DRAFT.TOML", "utf-8-sig")).status == 0


def test_a_long_ledger_is_a_table_with_its_failures_explained(cli, file):
    run = cli("audit", file(TRUE * 13 + FALSE))
    assert run.out.count("exp(x) >= 1 + x") == 13
    assert "refuted!" in run.out
    assert "At x = " in run.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no claims"),
        ("[[claim]\n", "as TOML"),
        ("[claim]\nformula = '1 < 2'", "double brackets"),
        ("[[clam]]\nformula = '1 < 2'", "did you mean claim?"),
        (TRUE + "Item = 'Lemma 2'", "two spellings"),
        (TRUE + "paper = 'Draft'", "top of the file"),
        (TRUE + "printed = 3/4", "need straight quotes"),
        (TRUE + r'says = "for \nu > 0"', "single quotes"),
        ('[[claim]]\nformula = "\\tau >= 0"', "single quotes"),
        (TRUE + "integer = 'x'\nminimize = 'x'\nprinted = 0.5", "x is an integer"),
        (TRUE + "wher = 'x > 0'", "did you mean where?"),
        (TRUE + "expect = 'true'", "expect must be one of"),
        (TRUE + "where = [[1]]", "must be text"),
        (TRUE + "timeout = -1", "timeout must be positive"),
        (TRUE + "minimize = 'x'", "printed value"),
        (TRUE + "minimize = 'c'\nprinted = 1", "no constant called 'c'"),
        (TRUE + "minimize = 'x'\nprinted = 'y'", "printed must be a number"),
        (TRUE + "argued = 'logic'", "cannot have formula"),
        (TRUE + "[[claim]]\nitem = 'Fact 9'", "claim 2 ('Fact 9'): it needs formula"),
        ("where = 'x >'\n" + TRUE, "draft.toml: expected a number"),
        (TRUE + "minimize = 'x'\nprinted = 1\neventually = 'x'", "cannot have eventually"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 5_000_001, "larger than the limit"),
    ],
    ids=lambda x: x[:20],
)
def test_a_faulty_toml_file_is_refused_in_one_line(cli, file, text, cause):
    assert cause in cli("audit", file(text)).refusal


def test_faulty_arguments_are_refused_in_one_line(cli, file, tmp_path):
    draft = file(TRUE)
    for arguments, cause in [
        (["GLP24"], "none of GLP23"),
        ([""], "no file or folder"),
        ([file("x", "draft.txt")], "ends in .toml, .py or .tex"),
        ([file("x = (", "a.py")], "SyntaxError"),
        ([file("\n1/0", "b.py")], "b.py, line 2: ZeroDivisionError"),
        ([file(HEAD + "@claim\ndef f(): pass", "c.py")], "needs the name of its item"),
        ([draft, "--item", "Lemma 7"], "no item 'Lemma 7'"),
        ([draft, "--status", "true"], "--status takes"),
        ([draft, "--jobs", "0"], "jobs must be"),
        ([draft, "--report", tmp_path / "r.pdf"], "must end in .md"),
        ([draft, "--report", tmp_path / "no/r.md"], "no folder"),
    ]:
        assert cause in cli("audit", *arguments).refusal


def test_a_report_replaces_an_earlier_report_and_nothing_else(cli, file, tmp_path):
    draft, paper = file(TRUE), file("My only copy.", "draft.tex")
    assert "--force" in cli("audit", draft, "--report", paper).refusal
    assert paper.read_text() == "My only copy."
    for suffix in ("md", "tex", "html") * 2:
        assert cli("audit", draft, "--report", tmp_path / f"report.{suffix}").status == 0


def test_a_check_that_crashes_is_an_error_and_stops_no_other(cli, file):
    bodies = ["1/0", "sys.exit(0)", "os._exit(9)", "print('hello')"]
    checks = "".join(
        f"@claim('Lemma {i}')\ndef same_name():\n    {body}\n    return evaluation('1 < 2', {{}})\n"
        for i, body in enumerate(bodies)
    )
    run = cli("audit", file(f"import os, sys\n{HEAD}print('loading')\n{checks}", "d.py"), "--json")
    assert [status for _, status in statuses(run)] == ["error", "error", "error", "proved"]
    assert "d.py, line 6: ZeroDivisionError" in run.json["claims"][0]["findings"][0]["evidence"]
    assert run.status == 1


def test_a_folder_is_read_in_order_and_its_files_may_import_each_other(cli, file, tmp_path):
    check = "@claim('Lemma {}')\ndef check():\n    return evaluation('x < 2', {{'x': ONE}})\n"
    file("ONE = 1", "_shared.py")
    file(HEAD + "from _shared import ONE\n" + check.format("A"), "part2.py")
    file(HEAD + "from part2 import ONE, check as other\n" + check.format("B"), "part10.py")
    file("raise SystemExit", "setup.py")
    file(TRUE, "part3.toml")
    run = cli("audit", tmp_path, "--json", "--jobs", "1")
    assert statuses(run) == [("Lemma A", "proved"), ("Lemma 1", "proved"), ("Lemma B", "proved")]


def test_the_rows_do_not_depend_on_the_number_of_workers(file):
    draft = file((TRUE + FALSE) * 3)
    one, two = (proofs_checks.audit(draft, jobs=jobs).rows for jobs in (1, 2))
    assert [(r.heading, r.findings) for r in one] == [(r.heading, r.findings) for r in two]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.tags.update(name for name, value in attributes if "//" in (value or ""))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(file, tmp_path):
    prose = "".join(f"{key} = '{MARKUP}'\n" for key in ("item", "says", "note"))
    draft = file(f"paper = '{MARKUP}'\n[[claim]]\n{prose}formula = 'a_b_c^2/2 >= -|λ|'")

    def write(suffix):
        proofs_checks.audit(draft).write(tmp_path / f"report.{suffix}")
        return (tmp_path / f"report.{suffix}").read_text("utf-8")

    return write


def test_a_users_text_stays_text_in_html_and_formulas_are_mathml(report):
    page = Page(report("html"))
    assert page.text.count(MARKUP) >= 4
    assert {"math", "mfrac"} <= page.tags
    assert not page.tags & {"script", "link", "src", "href"}


def test_a_users_text_stays_text_in_markdown(report):
    page = Page(MarkdownIt("commonmark").enable("table").render(report("md")))
    assert page.text.count(MARKUP) == 4
    assert not page.tags & {"script", "a", "em"}


def test_a_users_text_stays_text_in_latex(report, tmp_path):
    source = report("tex")
    assert source.isascii()
    assert not any(
        active in source for active in (r"\input", "slashinput", "circumb", "$g}$", "100% ", " #h")
    )
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "report.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)


def test_each_erratum_links_to_the_row_with_its_witness(file, tmp_path):
    erratum = 'expect = "refuted"\n'
    other = '[[claim]]\nitem = "Lemma 3"\nformula = "y > 7"\nwhere = "5 <= y <= 5"\n'
    ledger = proofs_checks.audit(file(FALSE + erratum + TRUE + other + erratum))
    forms = {"html": ('href="#@"', 'id="@"'), "tex": (r"\hyperlink{@}", r"\hypertarget{@}")}
    for suffix, (link, target) in {**forms, "md": forms["html"]}.items():
        ledger.write(path := tmp_path / f"report.{suffix}")
        lines = path.read_text("utf-8").splitlines()
        for name, item, witness in [("row1", "Lemma 2", "At x"), ("row2", "Lemma 3", "At y")]:
            [start] = [line for line in lines if link.replace("@", name) in line]
            [end] = [line for line in lines if target.replace("@", name) in line]
            assert item in start
            assert item in end
            assert witness in end


def test_lines_inside_a_listed_condition_stay_apart(cli, tmp_path):
    path = tmp_path / "lines.toml"
    path.write_text('[[claim]]\nitem = "L"\nformula = "x*y >= 0"\nwhere = ["x > 0\\n-y < 0"]\n')
    assert cli("audit", path, "--json").json["claims"][0]["status"] == "proved"


def test_a_claim_file_may_be_saved_by_powershell(cli, file):
    assert cli("audit", file(TRUE, "wide.toml", "utf-16"), "--json").json["counts"] == {"proved": 1}

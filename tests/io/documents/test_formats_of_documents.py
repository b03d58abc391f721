"""Every kind of block comes out in every format, and its text stays text."""

import shutil
import subprocess
import sys

import pytest

import boundkit as bk
from boundkit.io.documents import html, latex, markdown, text
from boundkit.io.documents.blocks import (
    Anchor,
    Aside,
    Code,
    Lines,
    Link,
    Math,
    Tabular,
    Title,
    Verbatim,
)


def blocks_with(typed):
    lines = Lines([[typed], [Aside(typed)]])
    return [Title(typed), typed, "", Tabular([(typed, lines)], (typed, "")), lines, Verbatim(typed)]


@pytest.mark.parametrize(
    ("render", "typed", "shown"),
    [
        (html.fragment, "<script>", "&lt;script&gt;"),
        (latex.render, r"\input", r"\textbackslash{}input"),
        (text.render, "a\x1b[2J", "a [2J"),
    ],
)
def test_text_stays_text_in_every_block(render, typed, shown):
    page = render(blocks_with(typed))
    assert typed not in page
    assert page.count(shown) == 9
    assert render([Lines([[Code(typed), Link(typed, 1), Anchor(typed, 1)]])]).count(shown) == 3


def test_markdown_escapes_prose_and_fences_verbatim_text():
    page = markdown.render(blocks_with("```|"))
    assert page.count(r"\`\`\`\|") == 8
    assert page.endswith("\n``````\n```|\n``````\n")


def test_a_terminal_wraps_only_the_last_column():
    table = Tabular([(0.1234567, True, "word " * 8), (None, 10**20, "")], ("x", "y", "remark"))
    assert text.render([table], width=40).splitlines() == [
        "  x         y                      remark",
        "  --------  ---------------------  " + "-" * 30,
        "  0.123457  yes                    " + "word " * 5 + "word",
        " " * 35 + "word word",
        "            100000000000000000000",
    ]


def test_a_prompt_neither_wraps_nor_rules():
    assert text.render([Tabular([(1, "a " * 70 + "b")], ("n", "m"))]) == f"n  m\n1  {'a ' * 70}b"


def test_a_result_is_written_as_a_report(tmp_path):
    decision = bk.prove("x^2 >= 0")
    bk.io.write_report(decision.document(), tmp_path / "proof.html", title="a & b")
    page = (tmp_path / "proof.html").read_text("utf-8")
    assert "<h1>a &amp; b</h1>" in page
    assert decision._repr_html_() in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_block_compiles_in_latex(tmp_path):
    blocks = [*blocks_with(r"  \end{verbatim} δ % [x]"), Tabular([(1, Lines([[Math("x", "x")]]))])]
    bk.io.write_report(blocks, tmp_path / "all.tex")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "all.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "code",
    [
        "from boundkit.io.documents import html, markdown, results, text",
        "from boundkit.cli.app import main; main(['--help'])",
    ],
)
def test_no_heavy_library_is_loaded_before_it_is_needed(code):
    check = "import sys; assert not {'sympy', 'numpy', 'flint', 'latex2mathml'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", f"{code}; {check}"]).returncode == 0

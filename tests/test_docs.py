"""The examples in the README and the manual are run, and must print what they show."""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import boundkit as bk
import estimators

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A folder that has the examples where a checkout has them, for pages that write files."""
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")


@pages_with("pycon")
def test_python_examples_are_true(page, scratch):
    source = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert result.attempted > 0
    assert result.failed == 0


@pages_with("console")
def test_command_examples_are_true(page, scratch, cli):
    transcript = "".join(blocks(page, "console")).replace("\\\n", "")
    for step in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        line, _, shown = step.partition("\n")
        program, *arguments = shlex.split(line)
        assert program == "boundkit"
        run = cli(*arguments)
        printed = run.out + run.err
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"$ {line}\n{printed}"


def test_the_catalogue_is_current():
    generated = runpy.run_path(str(ROOT / "docs/generate.py"))["catalogue_page"]()
    stored = (ROOT / "docs/catalogue.md").read_text("utf-8")
    assert stored == generated, "run `python docs/generate.py`"


def test_the_reference_lists_exactly_the_public_names():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    for prefix, package in (("bk", bk), ("estimators", estimators)):
        assert set(re.findall(rf"`{prefix}\.(\w+)`", page)) == set(package.__all__)
        assert all(getattr(package, name) is not None for name in package.__all__)

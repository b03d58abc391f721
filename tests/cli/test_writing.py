"""What the commands write: no one else's file is lost, and failed output is no verdict."""

import os
import subprocess
import sys

import pytest

from boundkit.cli.commands import show

NORM = ("norm", "--sigma", "2,1", "--c", 1, "-n", 100, "--delta", 0.01)


@pytest.mark.parametrize(
    "command",
    [
        NORM,
        ("mean", "norm()", "-n", 100, "--delta", 0.01),
        ("hellinger", "norm()", "norm(1)"),
        ("fisher", "norm()", "-r", 1),
        ("reproduce", "sawtooth"),
        ("falsify", "catoni"),
    ],
    ids=lambda command: command[0],
)
def test_no_command_plots_over_a_users_file(cli, tmp_path, command):
    (paper := tmp_path / "paper.pdf").write_bytes(b"%PDF-1.5 my only copy")
    assert "--force" in cli(*command, "--plot", paper).refusal
    assert paper.read_bytes() == b"%PDF-1.5 my only copy"


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_our_figure_is_replaced_but_not_a_document_that_includes_it(cli, tmp_path, suffix):
    from matplotlib.figure import Figure

    Figure().savefig(path := tmp_path / f"figure.{suffix}")
    assert cli(*NORM, "--plot", path).status == 2
    assert cli(*NORM, "--plot", path, "--force").status == 0
    assert cli(*NORM, "--plot", path).status == 0
    path.write_bytes(b"%PDF-1.5\n" + path.read_bytes())
    assert cli(*NORM, "--plot", path).status == 2


@pytest.mark.parametrize("suffix", ["md", "tex", "html"])
def test_our_report_is_replaced_but_not_notes_that_quote_it(cli, tmp_path, suffix):
    (claims := tmp_path / "claims.toml").write_text('[[claim]]\nitem = "L"\nformula = "x^2 >= 0"')
    (notes := tmp_path / f"notes.{suffix}").write_text("# Audit ledger\nMy notes.")
    audit = ("audit", claims, "--report", notes)
    assert "--force" in cli(*audit).refusal
    assert notes.read_text() == "# Audit ledger\nMy notes."
    assert (cli(*audit, "--force").status, cli(*audit).status) == (0, 0)
    notes.write_bytes(b"My notes.\n" + notes.read_bytes())
    assert cli(*audit).status == 2


def run(arguments, stdout, buffered):
    environment = os.environ | {"PYTHONUNBUFFERED": "" if buffered else "1"}
    command = [sys.executable, "-m", "boundkit", *arguments]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment)
    return done.returncode, len(done.stderr.splitlines())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("buffered", [True, False])
@pytest.mark.parametrize("arguments", [["prove", "x^2 >= 0"], ["--help"]])
def test_output_that_cannot_be_written_is_no_verdict(arguments, buffered):
    with open("/dev/full", "w") as full:
        assert run(arguments, full, buffered) == (2, 1)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed:
        assert run(arguments, closed, buffered) == (141, 0)


def test_a_crash_is_no_verdict(cli, monkeypatch):
    monkeypatch.setattr(show, "_record", lambda theorem: 1 / 0)
    crash = cli("show", "--json")
    assert (crash.status, "ZeroDivisionError" in crash.err) == (70, True)

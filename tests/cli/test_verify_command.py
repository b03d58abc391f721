"""Certificates are written by `prove` and `audit`, and replayed by `verify`."""

import json

import pytest

STEPS = "docs/examples/draft/steps.toml"


def test_verify_prints_the_statement_with_its_conditions_and_integers(cli, tmp_path):
    file = tmp_path / "proof.json"
    claim = ("2**k ≥ k²", "--where", "k >= 4", "--integer", "k")
    assert cli("prove", *claim, "--certificate", file, "--json").json["checked"] is True
    run = cli("verify", file)
    assert (run.status, run.out) == (0, "proved: 2^k >= k^2 for all integer k with k >= 4\n")
    [record] = cli("verify", file, "--json").json["verified"]
    assert (record["status"], record["domain"]) == ("proved", "integer k with k >= 4")
    file.write_text(file.read_text().replace("k >= 4", "k >= 3"))
    assert "no premise shows the claim" in cli("verify", file).refusal


def test_a_refutation_keeps_its_exit_status(cli, tmp_path):
    assert cli("prove", "x^2 > 0", "--certificate", tmp_path / "no.json").status == 1
    run = cli("verify", tmp_path / "no.json")
    assert (run.status, run.out.splitlines()[1]) == (1, "At x = 0, the claim is false.")


def test_a_best_constant_writes_both_ends_and_its_scope(cli, tmp_path):
    cli("prove", "x <= c", "--where", "x < 2", "--minimize", "c", "--certificate", tmp_path / "c")
    verified = cli("verify", tmp_path / "c", "--json").json["verified"]
    assert [record["status"] for record in verified] == ["proved", "refuted", "refuted"]


def test_a_certificate_replaces_only_a_certificate(cli, tmp_path):
    file = tmp_path / "notes.json"
    file.write_text('{"mine": 1}')
    assert "--force" in cli("prove", "1 < 2", "--certificate", file).refusal
    assert json.loads(file.read_text()) == {"mine": 1}
    assert cli("prove", "1 < 2", "--certificate", file, "--force").status == 0
    assert cli("prove", "2 < 3", "--certificate", file).status == 0
    assert cli("verify", file).out == "proved: 2 < 3\n"


def test_an_undecided_claim_writes_nothing_and_says_so(cli, tmp_path):
    run = cli("prove", "exp(x) >= 1 + x", "--work", "1e-4", "--certificate", tmp_path / "c.json")
    assert (run.status, list(tmp_path.iterdir())) == (3, [])
    assert "was not written" in run.err


def test_an_audit_writes_a_file_for_each_row(cli, tmp_path):
    rows = cli("audit", STEPS, "--certificates", tmp_path / "proofs", "--json").json["claims"]
    assert [row["checked"] for row in rows] == [True] * 4
    files = sorted((tmp_path / "proofs").iterdir())
    assert files[0].name == "draft-lemma-1-statement.1.json"
    assert [cli("verify", file).status for file in files] == [0, 0, 1, 0]
    together = cli("verify", tmp_path / "proofs")
    assert (together.status, together.out) == (0, "".join(cli("verify", x).out for x in files))
    assert cli("verify", *files).out == together.out
    files[1].write_text("{}")
    assert f"{files[1].name}: this is no certificate" in cli("verify", tmp_path / "proofs").refusal
    assert "no .json file" in cli("verify", tmp_path).refusal


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "as JSON"),
        (b"\xff\x00\x01", "as JSON"),
        (b"[]", "no certificate"),
        (b"[1]", "entry 1: this is no certificate"),
        (b"[" * 100_000, "nested too deeply"),
        (b"9" * 5000, "as JSON"),
        (b" " * 11_000_000, "limit of 10 MB"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_certificate_gets_one_line(cli, tmp_path, contents, cause):
    (tmp_path / "file").write_bytes(contents)
    assert cause in cli("verify", tmp_path / "file").refusal


def test_a_file_cannot_show_one_claim_and_hold_another(cli, tmp_path):
    file = tmp_path / "proof.json"
    cli("prove", "x^2 >= 0", "--certificate", file)
    text = file.read_text()
    file.write_text(text.replace('"claim"', '"claim": "x >= 0", "claim"'))
    assert "a key twice" in cli("verify", file).refusal
    assert cli("prove", "x > x\u3164").status == 2

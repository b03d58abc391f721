"""The lists of inequalities are decided as labelled, and tight ones do not survive a shift."""

import json
import re
from pathlib import Path

import pytest

from boundkit import prove


def entries(name):
    lines = (Path(__file__).parent / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


# The benchmark runs every list in full. These are left to it, as they are slow or undecided.
SLOW = {
    *("bernoulli-left-tail", "bernoulli-variance", "kl-max", "kl-bernstein", "young", "two-point"),
    *("power-convex", "compound-lower", "binomial-upper", "moment-vs-exp", "self-bounding"),
    *(
        "jaakkola",
        "central-binomial",
        "kl-hellinger-pair",
        "disc-tight",
        "simplex-entropy",
        "cosh-product",
    ),
}
REFERENCE = entries("reference")
QUICK = [e for e in REFERENCE + entries("further") + entries("harder") if e["name"] not in SLOW]
SLACK = {"group-count", "small-delta", "stirling-lower"}
TIGHT = [entry for entry in REFERENCE if entry["true"] and entry["name"] not in SLACK]


def name(entry):
    return entry["name"]


@pytest.mark.parametrize("entry", QUICK, ids=name)
def test_entry_is_decided_as_labelled(entry, oracle):
    decision = prove(entry["claim"], entry["where"], integer=entry["integer"], timeout=60)
    assert decision.status == ("proved" if entry["true"] else "refuted")
    if entry["true"]:
        assert decision.steps
    else:
        statement, witness = decision.statement, decision.witness
        assert all(oracle.holds(chain, witness) for chain in statement.conditions)
        assert not oracle.holds(statement.claim, witness)


@pytest.mark.parametrize("entry", TIGHT, ids=name)
def test_a_tight_entry_shifted_by_1e_30_is_refuted(entry):
    claim = re.sub(
        "(<=|>=)", lambda m: f"{'+' if m[0] == '<=' else '-'} 1e-30 {m[0]}", entry["claim"]
    )
    assert prove(claim, entry["where"], integer=entry["integer"], timeout=60).status == "refuted"

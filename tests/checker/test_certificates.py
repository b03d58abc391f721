"""Stored certificates hold. Altered, mismatched and malformed ones establish nothing false."""

import copy
import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from boundkit import InputError, prove, verify
from boundkit.checker.algebra.terms import ONE, variable
from boundkit.checker.analysis.enclosures import ball_sign, value
from boundkit.checker.analysis.signs import constant_sign
from boundkit.checker.budget import StuckError
from boundkit.checker.certificate import read
from boundkit.checker.goals import Box, Goal, Span
from boundkit.checker.replay import check_step
from boundkit.checker.rules.premises import RULES
from boundkit.precision import workprec
from boundkit.prover.samples import samples
from boundkit.symbolic.parser import parse_statement


def stored(name):
    return [*map(json.loads, Path(__file__).with_name(name).read_text().splitlines())]


# These are of version 1, which must be read for ever: add to them, and never regenerate them.
STORED, WITH_OPERATORS = stored("certificates.jsonl"), stored("certificates_with_operators.jsonl")
each_kind = pytest.mark.parametrize("entry", STORED + WITH_OPERATORS, ids=lambda x: x["name"])
each_stored = pytest.mark.parametrize("entry", STORED, ids=lambda entry: entry["name"])
PROOFS = [entry for entry in STORED if entry["certificate"]["status"] == "proved"]
JUNK = [
    None,
    True,
    -1,
    0,
    3,
    10**30,
    0.5,
    "",
    "x",
    "1/0",
    "-7/2",
    "#x",
    "pow",
    [],
    [[]],
    {},
    [0, 0],
]


def places(data):
    """(container, key) of every value."""
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else []
    for key in keys:
        yield data, key
        yield from places(data[key])


def altered(data, rng):
    """A copy with another number, rule or premise. It is mostly still well formed."""
    data = copy.deepcopy(data)
    step, kind = (
        rng.choice(data["steps"]),
        rng.choice(["rational", "place", "rule", "premise", "flag"]),
    )
    everywhere = list(places({"terms": data["terms"], "steps": data["steps"]}))
    if kind == "rational":
        box, key = rng.choice(
            [(b, k) for b, k in everywhere if re.fullmatch(r"'[-\d/]+'", repr(b[k]))]
        )
        x = box[key]
        box[key] = rng.choice([x + "1", x[1:] if x[0] == "-" else "-" + x, "0", "1/2", "3"])
    elif kind == "place":
        box, key = rng.choice([(b, k) for b, k in everywhere if type(b[k]) is int and k != "bits"])
        box[key] = rng.choice([-box[key], rng.randrange(abs(box[key]) + 3)])
    elif kind == "rule":
        donor = rng.choice(rng.choice(PROOFS)["certificate"]["steps"] + data["steps"])
        step.update(rule=donor["rule"], witness=donor.get("witness", {}))
    elif kind == "premise":
        step["premises"] = (
            step.get("premises", [])[1:] + [rng.randrange(len(data["steps"]))][: rng.randrange(2)]
        )
    else:
        span = rng.choice(step["goal"].get("box", [{}]))
        rng.choice(
            [lambda: step["goal"].update(strict=True), lambda: span.update(closed=[-1, 1])]
        )()
    return data


def counterexample(goal):
    """A sample, or a closed end, at which a goal is certainly false."""
    for point in samples(goal.box) if not any(span.integer for span in goal.box.ranges) else []:
        ends = [{s.name: value(end, {})} for s in goal.box.ranges for end in s.closed_ends]
        for at in [point, *(point | end for end in ends)]:
            applies = all(ball_sign(value(c.term, at)) in c.signs for c in goal.given)
            if applies and ball_sign(value(goal.f, at)) in ((-1, 0) if goal.strict else (-1,)):
                return at
    return None


def accepted_steps(data):
    """The steps that the checker accepts, each with all its premises."""
    good = []
    with suppress(InputError):
        for step in read(data)[1]:
            with suppress(StuckError), workprec(step.bits):
                if all(premise in good for premise in step.premises):
                    check_step(step)
                    good.append(step)
    return good


def is_empty(box):
    widths = [(constant_sign(s.high - s.low), s) for s in box.ranges if s.low and s.high]
    return any(sign == -1 or (sign == 0 and len(span.closed) < 2) for sign, span in widths)


@each_kind
def test_a_stored_certificate_establishes_its_statement(entry):
    assert repr(verify(entry["certificate"])) == entry["states"]


def test_the_example_of_the_manual_is_a_certificate():
    page = (Path(__file__).parents[2] / "docs/certificates.md").read_text("utf-8")
    [example] = re.findall(r"```json(.*?)```", page, re.S)
    assert repr(verify(json.loads(example))) == "proved: x^2 >= x for all real x with x > 1"


def test_the_stored_certificates_use_most_rules():
    used = {step["rule"] for entry in STORED for step in entry["certificate"]["steps"]}
    assert len(used) >= 30
    assert used <= set(RULES)


def test_the_search_for_a_false_step_finds_one(clock):
    assert counterexample(Goal(variable("x") - 2, Box((Span("x", ONE, None),))))


@pytest.mark.parametrize("entry", PROOFS, ids=lambda entry: entry["name"])
def test_no_step_of_an_altered_certificate_is_accepted_if_it_is_false(entry, clock):
    rng, refused = random.Random(entry["name"]), 0
    seen = {step.goal for step in accepted_steps(entry["certificate"])}
    count = len(entry["certificate"]["steps"])
    for _ in range(40):
        steps = accepted_steps(altered(entry["certificate"], rng))
        refused += len(steps) < count
        for goal in {step.goal for step in steps} - seen:
            assert is_empty(goal.box) or counterexample(goal) is None, str(goal)
            seen.add(goal)
    assert refused >= 10


def twins(data):
    """The same evidence, under statements that differ a little."""
    claim, where = data["claim"], data.get("where", [])
    turned = claim.translate(str.maketrans("<>", "><"))
    shifted = re.sub("[<>]", lambda m: f"{'+' if m[0] == '<' else '-'} 1e-30 {m[0]}", claim)
    for other in (turned, shifted, re.sub("([<>])=", r"\1", claim), f"{claim} + 0*log(0)"):
        yield data | {"claim": other}
    for k, condition in enumerate(where):
        yield data | {"where": where[:k] + where[k + 1 :]}
        yield data | {"where": [*where[:k], re.sub("([<>]) ", r"\1= ", condition), *where[k + 1 :]]}
    yield data | {"integer": []}


def status(data):
    with suppress(InputError):
        return prove(data["claim"], data.get("where"), integer=data.get("integer"), work=0.1).status


@each_stored
def test_no_certificate_fits_a_false_twin(entry):
    data, rng, tried = entry["certificate"], random.Random(0), 0
    opposite = {"proved": "refuted", "refuted": "proved"}[data["status"]]
    false = [twin for twin in twins(data) if status(twin) == opposite] + [
        data | {"status": opposite}
    ]
    for twin in false:
        for forged in [twin, *(altered(twin, rng) for _ in range(3 * bool(data["steps"])))]:
            tried += 1
            with pytest.raises(InputError):
                verify(forged)
    assert tried > (8 if opposite == "refuted" else 0)


@each_kind
def test_a_damaged_certificate_gets_one_line_or_still_states_the_same(entry):
    rng = random.Random(entry["name"])
    for _ in range(40):
        data = copy.deepcopy(entry["certificate"])
        box, key = rng.choice(list(places(data)))
        if rng.random() < 0.25:
            del box[key]
        else:
            box[key] = rng.choice(JUNK)
        try:
            result = verify(data)
        except InputError as error:
            assert 0 < len(str(error).splitlines()[0]) == len(str(error)) < 400  # noqa: PT017
        else:
            assert result.status == entry["certificate"]["status"]


def test_a_formula_of_random_tokens_is_refused_or_reads_back_the_same():
    rng, read_back = random.Random(0), 0
    tokens = [
        *"xyk0123+-*/^()|!,.<=²π\\$'# \n",
        "log(",
        "max(",
        "1e9",
        "inf",
        "and",
        "<=",
        "x+",
        "2*",
    ]
    for _ in range(4000):
        text = "{} <= {}".format(*("".join(rng.choices(tokens, k=rng.randint(1, 4))) for _ in "ab"))
        with suppress(InputError):
            statement = parse_statement(text)
            assert parse_statement(statement.claim.text()).text() == statement.text()
            read_back += 1
    assert read_back > 50


def plain(**own):
    return {
        "format": "boundkit certificate",
        "version": 1,
        "status": "proved",
        "claim": "1 > 0",
    } | own


def tower(count, link):
    return plain(terms=[["var", "x"], *(link(k) for k in range(count))])


def step(terms, **own):
    return plain(terms=terms, steps=[{"goal": {"f": len(terms) - 1}, "rule": "enclosure"} | own])


MALFORMED = [
    (None, "no certificate"),
    ([plain()], "no certificate"),
    (plain(version=2), "version 2"),
    (plain(version=True), "version True"),
    (plain(claim=["1 > 0"]), "expected a text"),
    (plain(claim="__import__('os').getcwd() > 0"), "not a known function"),
    (plain(extra=1), "one of the keys"),
    (plain(terms=[["exp", 0]]), "term 0: expected the place of an earlier term"),
    (plain(terms=[["num", "0"], ["log", 0]]), "term 1: it is undefined"),
    (plain(terms=[["num", "9" * 200_001]]), "limit of 200,000"),
    (plain(terms=[["num", "1"], ["psi", 10**9, 0]]), "an order"),
    (plain(where=["x > 0"] * 600_000), "limit of 500,000 values"),
    (tower(300, lambda k: ["sin", k]), "250 levels"),
    (tower(60, lambda k: ["pow", k, k]), "100,000 parts"),
    (step([["num", "1"]], premises=[0]), "step 0: expected the place of an earlier step"),
    (step([["num", "1"]], rule="trust me"), "the name of a rule"),
    (step([["num", "1"]], bits=10**9), "bits must be"),
    (step([["num", "1"]], rule="shift", witness={"kernel": 0, "by": 10**9}), "at most 40"),
]


@pytest.mark.parametrize(("data", "cause"), MALFORMED, ids=[cause for _, cause in MALFORMED])
def test_a_malformed_or_huge_certificate_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        verify(data)


def test_a_certificate_that_needs_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr("boundkit.checker.replay.MAX_WORK", 0.0001)
    with pytest.raises(InputError, match="units of work"):
        verify(PROOFS[0]["certificate"])

"""Every shipped guarantee against empirical tails. `--hypothesis-profile=deep` looks longer."""

from dataclasses import replace

import pytest
from hypothesis import settings

import boundkit as bk
from estimators.guarantees import GUARANTEES


@pytest.mark.parametrize("name", GUARANTEES)
def test_the_guarantee_survives_and_a_smaller_radius_does_not(name):
    claim, effort = GUARANTEES[name], settings().max_examples
    examples = effort // 12 if name.startswith("locate") else effort // 4 - 3
    if claim.looks:  # each costs a radius
        claim = replace(claim, looks=min(claim.looks, effort // 6))
    if effort < 100 and name.endswith(("smoothed", "closed-form")):  # slow, and weak at a small δ
        claim = replace(claim, sizes=[(500, 0.05)])
    verdict = bk.testing.assert_survives(
        claim, examples=examples, trials=400 * effort, allow_undecided=name.startswith("locate")
    )
    # The smoothed MLE adds noise, in which a search cannot look for rare events.
    assert verdict.status == "survived" or "own random draws" in verdict.reason
    closest = verdict.closest
    assert closest.ratio > 0.05

    # The control: a radius a quarter below the closest call's estimated quantile.
    control = claim.scaled(0.75 * min(closest.ratio, 1))
    case = {"laws": [closest.law], "n": closest.n, "delta": closest.delta}
    assert bk.falsify(control, examples=1, **case).status == "rejected"

"""Moving a case's parameters: towards a failure, and then towards round numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from ..arithmetic.floats import Array
from .cases import Case
from .screening import Look

_POPULATION = 8
_SPREAD = 0.15  # of each range, for the first population
_DIGITS = 4


def push(
    start: Case,
    look: Callable[[list[Case]], list[Look] | None],
    looks: int,
    rng: np.random.Generator,
) -> list[Case]:
    """Raise the ratio by differential evolution, and return the cases tried.

    `look` takes a whole generation, so that workers can share it, and returns None to stop.
    """
    free = [(i, knob) for i, knob in enumerate(start.knobs) if knob.low < knob.high]
    if not free:
        return []
    low, high, centre = np.array(
        [[knob.position(x) for x in (knob.low, knob.high, start.values[i])] for i, knob in free]
    ).T
    tried: list[Case] = []
    stopped = False

    def case_at(positions: Array) -> Case:
        values = list(start.values)
        for (i, knob), position in zip(free, positions.tolist(), strict=True):
            values[i] = knob.value(position, _DIGITS)
        return start.at(values)

    def costs(generation: Array) -> Array:
        nonlocal stopped
        cases = [case_at(positions) for positions in generation.T]
        tried.extend(cases)
        seen = None if stopped else look(cases)
        stopped = seen is None
        return np.array([-min(x.ratio, 1e6) for x in seen]) if seen else np.zeros(len(cases))

    def halt(intermediate_result: Any) -> bool:
        return stopped

    near = centre + _SPREAD * (high - low) * rng.standard_normal((_POPULATION - 1, len(free)))
    scipy.optimize.differential_evolution(
        costs,
        list(zip(low, high, strict=True)),
        init=np.clip([centre, *near], low, high),
        maxiter=max(looks // _POPULATION - 1, 0),
        tol=0,
        polish=False,
        vectorized=True,
        updating="deferred",
        callback=halt,
        rng=rng,
    )
    return tried


def tidy(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Give each parameter its simplest value, or else its fewest digits, while the case fails."""
    for digits in (0, 1, 2):
        for i, knob in enumerate(case.knobs):
            values = list(case.values)
            values[i] = knob.rounded(values[i], digits) if digits else knob.toward(knob.simple, 0)
            if values[i] != case.values[i] and fails(case.at(values)):
                case = case.at(values)
    return case

"""A few calls of a user's function, to see whether its trials are independent runs."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from ...laws.base import Law
from ...numerics.floats import Array
from ..calls import FunctionError
from .experiment import Experiment

_CALLS = 16
_COPIES = 64  # of one sample, in each call
_TRIALS = 1024  # in a call on ordinary samples
_FALSE_ALARM = 1e-15  # nominal; ties make it about 1e-8 at worst
_ROUNDING = 1e-6  # of the draws, which allows for single precision
_CONVERGENCE = 1e-3  # of the error: a solver may stop when its whole batch has converged


@dataclass(frozen=True)
class Habits:
    """What the calls showed. They can miss a habit that shows only rarely."""

    draws: bool = False  # whether the function has randomness of its own
    flaw: str = ""  # why its trials say nothing


def probe(experiment: Experiment, rng: np.random.Generator) -> Habits:
    """Try the function, and refuse it if the trials of one batch depend on each other."""
    # The axes differ in length, so that a mix-up shows.
    trials = next(k for k in (2, 3, 4) if k not in (experiment.n, *experiment.sampler.shape))
    samples = experiment.draw(trials if experiment.batch > 1 else 1, rng)
    before = rng.bit_generator.state
    errors = experiment.errors(samples.copy(), rng).copy()
    used_rng, [rng] = rng.bit_generator.state != before, rng.spawn(1)
    if _law_is_stuck(experiment, rng):
        return Habits(
            flaw="The law's sample method ignores rng and repeats itself, so the trials are not "
            "fresh. Draw from the generator that it is given."
        )
    if used_rng or not np.array_equal(errors, experiment.errors(samples.copy(), rng)):
        if experiment.batch > 1 and _shares_a_draw(experiment, samples[:1], rng):
            raise FunctionError(
                f"{experiment.role} uses one random draw for a whole batch, so its trials are not "
                "independent; draw for each trial, as in rng.standard_normal(len(x)) or "
                "rng.permuted(x, axis=1)"
            )
        return Habits(draws=True)
    if _is_deaf(experiment, samples, errors, rng):
        return Habits(
            flaw=f"The result of {experiment.role} ignores both its samples and rng, so all trials "
            "repeat one run. If it seeds itself, give it a parameter rng and draw from that."
        )
    if _mixes_trials(experiment, samples, errors, rng):
        raise FunctionError(
            f"the result of {experiment.role} for one trial depends on the rest of the batch or on "
            "its place there; treat each trial by itself, and take any randomness from a "
            "parameter rng and never from a fixed seed"
        )
    return Habits()


def loops(experiment: Experiment) -> bool:
    """Whether the function makes Python calls for each trial. This measures no time."""
    if sys.getprofile():  # a profiler has the hook
        return False
    rng, events, counts = np.random.default_rng(0), list[str](), []
    for trials in (_COPIES, 2 * _COPIES):
        samples = experiment.draw(trials, rng)
        events.clear()
        experiment.errors(samples.copy(), rng)  # a first call may import and cache
        sys.setprofile(lambda _frame, event, _argument: events.append(event))
        try:
            experiment.errors(samples, rng)
        finally:
            sys.setprofile(None)
        counts.append(len(events))
    return counts[1] - counts[0] >= _COPIES


def _law_is_stuck(experiment: Experiment, rng: np.random.Generator) -> bool:
    """Whether a user's law leaves the generator alone, and gives the same samples twice."""
    if isinstance(experiment.sampler.law, Law):
        return False
    before = rng.bit_generator.state
    experiment.draw(1, rng)
    if rng.bit_generator.state != before:
        return False
    trials = min(_TRIALS, experiment.batch)
    return np.array_equal(experiment.draw(trials, rng), experiment.draw(trials, rng))


def _shares_a_draw(experiment: Experiment, sample: Array, rng: np.random.Generator) -> bool:
    """Whether the errors differ more between calls than independent trials would."""
    copies = sample.repeat(min(_COPIES, 8 * experiment.batch), axis=0)
    calls = np.array([experiment.errors(copies.copy(), rng).copy() for _ in range(_CALLS)])
    if (calls == calls[0, 0]).all():  # an indicator may need other samples before it moves
        ordinary = (experiment.draw(min(_TRIALS, experiment.batch), rng) for _ in range(_CALLS))
        calls = np.array([experiment.errors(x, rng).copy() for x in ordinary])
    varies = (calls != calls[0, 0]).any()
    return bool(varies and scipy.stats.kruskal(*calls).pvalue < _FALSE_ALARM)


def _is_deaf(
    experiment: Experiment, samples: Array, errors: Array, rng: np.random.Generator
) -> bool:
    """Whether no sample moves the result."""
    if not np.array_equal(errors, experiment.errors(experiment.draw(len(samples), rng), rng)):
        return False
    samples = experiment.draw(min(experiment.batch, _TRIALS), rng)
    errors = experiment.errors(samples.copy(), rng).copy()
    try:
        with np.errstate(all="ignore"):
            others = _other_samples(experiment, samples, rng)
            return all(np.array_equal(errors, experiment.errors(x, rng)) for x in others)
    except (FunctionError, TypeError):  # it objects to such samples, or they are not numbers
        return False


def _other_samples(
    experiment: Experiment, samples: Array, rng: np.random.Generator
) -> Iterator[Array]:
    """Ever stranger samples, as the indicator of a rare event is constant on ordinary ones."""
    yield experiment.draw(len(samples), rng)
    if atoms := experiment.sampler.atoms:
        yield rng.choice(atoms[0], samples.shape[:2])
    yield 0 * samples
    for size in (1e3, -1e3, 1e30, -1e30):
        yield size * (1 + np.abs(samples))


def _mixes_trials(
    experiment: Experiment, samples: Array, errors: Array, rng: np.random.Generator
) -> bool:
    """Whether the first trial's error changes when its sample fills the batch."""
    again = experiment.errors(samples[:1].repeat(len(samples), axis=0), rng)
    size = np.abs(samples).max() if samples.dtype.kind == "f" else 0
    return not np.allclose(again, errors[0], rtol=_CONVERGENCE, atol=_ROUNDING * size)

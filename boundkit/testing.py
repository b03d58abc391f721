"""Assertions about tails, for pytest. They work inside `@given` and outside it.

They are seeded, and their budgets count runs and never seconds, so a test gives the same answer
every time. None passes on "undecided", unless it is told what power is enough.
"""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import InputError
from .falsifier.budget import RUNS, read_trials, root_seed, share_of
from .falsifier.programs.check import check_promise, code_in_full
from .falsifier.programs.redirect import redirected
from .falsifier.search.claim import Claim
from .falsifier.search.errors import error_of
from .falsifier.search.theorems import reach_of as reach_of
from .falsifier.search.theorems import sd_of as sd_of
from .falsifier.tail.check import DEFAULT_LEVEL, check_tail, double, read_detect, read_level
from .falsifier.tail.experiment import Experiment
from .falsifier.tail.probe import loops
from .falsifier.tail.sampler import Sampler
from .falsifier.tail.verdict import Interrupted, TailVerdict
from .numerics.inputs import Number, count, probability
from .verdicts import Status, Verdict

if TYPE_CHECKING:
    from .falsifier.search.given import GivenSearch
    from .falsifier.search.verdict import SearchVerdict

__all__ = [
    "Claim",
    "Interrupted",
    "assert_promise",
    "assert_survives",
    "assert_tail_bound",
    "error_of",
    "redirected",
]

V = TypeVar("V", bound=Verdict)

_VALUES = 3 * 10**8
_EXAMPLES = 50
_NO_POWER_STATED = "Settle it as above, or state what power is enough: detect=10 means 10 delta."
_MORE_POWER = (
    " Give more trials, or an error that grows by degrees. A library must get rng itself, and not "
    "a seed drawn from it."
)


def assert_promise(
    run: Callable[..., Any],
    *,
    radius: Number | Callable[[Any], Number],
    delta: Number,
    trials: Number | None = None,
    **options: Any,
) -> Any:
    """Fail unless `check_promise` confirms that P(run(rng) > radius) <= delta.

    With `detect=10`, pass too if it settles nothing and could have detected a tail of 10 delta:
    the usual choice at a delta too small to confirm. By default `trials` allows 300,000 runs.

    >>> def run(rng): return abs(rng.normal(size=4).mean())
    >>> assert_promise(run, radius=2, delta=0.01).status
    'confirmed'
    """
    __tracebackhide__ = True
    score = None
    if options.get("inputs") is None and not callable(radius) and _given():
        from .falsifier.programs.inputs import look

        score = look(run, double(radius, "radius"), float(probability(delta)), 0).score
    check = partial(check_promise, run, radius=radius, delta=delta)
    return _passed(check, lambda _: score, trials=RUNS if trials is None else trials, **options)


def assert_tail_bound(
    error: Callable[..., Any],
    p: Any,
    *,
    n: Number,
    radius: Number,
    delta: Number,
    trials: Number | None = None,
    **options: Any,
) -> TailVerdict:
    """Fail unless `check_tail` confirms that P(error > radius) <= delta.

    `detect` is as for `assert_promise`, and `allow_undecided=True` asks for no power at all. By
    default `trials` allows 3e8 numbers to be drawn, or 300,000 trials of a Python loop.

    >>> def largest(x): return x.max(axis=1)
    >>> assert_tail_bound(largest, "uniform()", n=5, radius=0.999, delta=0.01).status
    'confirmed'
    """
    __tracebackhide__ = True
    sampler = Sampler.of(p)
    if trials is None:
        experiment = Experiment(error, sampler, count(n))
        trials = max(_VALUES // max(experiment.cost, 3), 100)
        trials = RUNS if trials > RUNS and loops(experiment) else trials
    check = partial(check_tail, error, sampler.law, n=n, radius=radius, delta=delta)
    return _passed(
        check, lambda x: math.log(float(x.probability) + 1e-300), trials=trials, **options
    )


def assert_survives(
    estimator: Callable[..., Any] | Claim,
    radius: Callable[..., Any] | None = None,
    *,
    examples: Number = _EXAMPLES,
    **options: Any,
) -> "SearchVerdict":
    """Fail unless the claim survives `falsify`. A counterexample comes with its code."""
    __tracebackhide__ = True
    from .falsifier.search.falsify import falsify  # it loads Hypothesis

    check = partial(falsify, estimator, radius, examples=count(examples, "examples"))
    return _passed(check, lambda _: None, **options)


def _given() -> "GivenSearch | None":
    """The search of the running test, if that is one of Hypothesis'."""
    if "hypothesis" not in sys.modules:
        return None
    from .falsifier.search.given import GivenSearch

    return GivenSearch.current()


def _passed(
    check: Callable[..., V],
    score: Callable[[V], float | None],
    *,
    allow_undecided: bool = False,
    detect: Number | None = None,
    level: Number = DEFAULT_LEVEL,
    rng: Any = 0,
    **options: Any,
) -> V:
    """Run a check, as one test of a search if this is inside `@given`, and judge its verdict."""
    __tracebackhide__ = True
    if options.get("timeout") is not None:
        raise InputError("a timeout would make the test flaky; limit trials or examples instead")
    if rng is None or "seed" in options:
        raise InputError("give the seed as rng=, such as rng=3; None would make the test flaky")
    if (detect := read_detect(detect)) and allow_undecided:
        raise InputError("allow_undecided=True would pass whatever the power; give detect alone")
    if given := _given():
        seed = given.seeds.setdefault(number := given.number(), root_seed(rng))
        level, rng = share_of(read_level(level), seed, number)
    verdict = check(level=level, rng=rng, detect=detect, **options)
    tail = verdict if isinstance(verdict, TailVerdict) else None
    if given and given.rejected and tail is not None:
        given.shrunk += tail.trials / max(read_trials(options["trials"]) or 0, RUNS)
    rejected = verdict.status == Status.REJECTED
    if not rejected and (allow_undecided or verdict.status != Status.UNDECIDED):
        if given:
            given.accept(score(verdict))
        return verdict
    repeats = tail is not None and not tail.trials  # its reason says what to do
    if given:
        unseen = tail is not None and not float(tail.probability)
        given.fail(number, rejected=rejected, blind=unseen and bool(detect or repeats))
    if rejected:
        advice = code_in_full(verdict)
    elif detect:
        advice = "That is short of detect." + ("" if repeats else _MORE_POWER)
    else:
        advice = "" if repeats else _NO_POWER_STATED
    raise AssertionError(f"{verdict!r}\n{advice}".rstrip())

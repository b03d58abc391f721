"""Assertions about tails, for pytest. They work inside `@given` and outside it.

Both are seeded, and their budgets count trials and never seconds, so a test gives the same answer
on every run. Neither passes on "undecided" unless asked to.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import InputError
from .falsifier.search.claim import Claim
from .falsifier.search.errors import error_of
from .falsifier.search.theorems import reach_of as reach_of
from .falsifier.search.theorems import sd_of as sd_of
from .falsifier.tail.check import check_tail
from .falsifier.tail.experiment import Experiment
from .falsifier.tail.sampler import Sampler
from .falsifier.tail.verdict import Interrupted, TailVerdict
from .numerics.inputs import Number, count
from .verdicts import Status, Verdict

if TYPE_CHECKING:
    from .falsifier.search.verdict import SearchVerdict

__all__ = ["Claim", "Interrupted", "assert_survives", "assert_tail_bound", "error_of"]

V = TypeVar("V", bound=Verdict)

_VALUES = 3 * 10**8
_EXAMPLES = 50


def assert_tail_bound(
    error: Callable[..., Any],
    p: Any,
    *,
    n: Number,
    radius: Number,
    delta: Number,
    allow_undecided: bool = False,
    trials: Number | None = None,
    **options: Any,
) -> TailVerdict:
    """Fail unless `check_tail` confirms that P(error > radius) <= delta.

    With `allow_undecided`, fail only if it rejects: the usual choice at a delta too small to
    confirm by simulation. By default `trials` allows 3e8 numbers to be drawn.

    >>> def largest(x): return x.max(axis=1)
    >>> assert_tail_bound(largest, "uniform()", n=5, radius=0.999, delta=0.01).status
    'confirmed'
    """
    __tracebackhide__ = True
    _refuse_chance(options)
    sampler = Sampler.of(p)
    if trials is None:
        trials = max(_VALUES // max(Experiment(error, sampler, count(n)).cost, 3), 100)
    verdict = check_tail(
        error, sampler.law, n=n, radius=radius, delta=delta, trials=trials, **options
    )
    return _passed(verdict, allow_undecided)


def assert_survives(
    estimator: Callable[..., Any] | Claim,
    radius: Callable[..., Any] | None = None,
    *,
    allow_undecided: bool = False,
    examples: Number = _EXAMPLES,
    **options: Any,
) -> "SearchVerdict":
    """Fail unless the claim survives `falsify`. A counterexample comes with its code."""
    __tracebackhide__ = True
    from .falsifier.search.falsify import falsify  # it loads Hypothesis

    _refuse_chance(options)
    verdict = falsify(estimator, radius, examples=count(examples, "examples"), **options)
    return _passed(verdict, allow_undecided)


def _refuse_chance(options: dict[str, Any]) -> None:
    if options.get("timeout") is not None:
        raise InputError("a timeout would make the test flaky; limit trials or examples instead")
    if options.get("rng", 0) is None:
        raise InputError("rng=None would make the test flaky; give a seed")


def _passed(verdict: V, allow_undecided: bool) -> V:
    __tracebackhide__ = True
    if verdict.status == Status.REJECTED:
        raise AssertionError(repr(verdict))
    if verdict.status == Status.UNDECIDED and not allow_undecided:
        raise AssertionError(f"{verdict!r}\nSettle it as above, or pass allow_undecided=True.")
    return verdict

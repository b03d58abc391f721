"""`falsify`: search a family of laws for one that breaks a claimed radius."""

from collections.abc import Callable, Mapping
from typing import Any

from ...errors import InputError
from ...numerics.floats import Seed
from ...numerics.inputs import Number, count
from ..budget import Budget, Progress, read_trials, root_seed
from ..calls import numpy_defaults
from ..tail.check import DEFAULT_LEVEL, read_detect, read_level
from ..workers import hire
from .cases import MAX_EXAMPLES, search_space
from .claim import Claim
from .rounds import FamilySearch
from .verdict import SearchVerdict

DEFAULT_EXAMPLES = 200
DEFAULT_SECONDS = 300  # ample, as a search that the clock ends is undecided


@numpy_defaults
def falsify(
    estimator: Callable[..., Any] | Claim,
    radius: Callable[..., Any] | None = None,
    *,
    given: Mapping[str, Any] | None = None,
    laws: object = None,
    sizes: object = None,
    n: Number | None = None,
    delta: Number | None = None,
    truth: object = None,
    symmetric: bool = False,
    groups: Number | Callable[[int, float], Number] | None = None,
    batched: bool = True,
    anytime: bool = False,
    looks: Number | None = None,
    running: bool = False,
    rng: Seed = 0,
    level: Number = DEFAULT_LEVEL,
    examples: Number | None = None,
    trials: Number | None = None,
    timeout: Number | None = None,
    detect: Number | None = None,
    workers: Number = 1,
    scheduler: object = None,
    progress: Progress | None = None,
) -> SearchVerdict:
    """Search for a law, an n and a delta with `P(|estimate - truth| > radius) > delta`.

    Hypothesis draws cases, an optimiser pushes the closest calls, and a suspect is tested on fresh
    randomness and then shrunk. A true claim is rejected with chance at most `level` in all.

    Parameters
    ----------
    estimator, radius, laws, sizes, truth, symmetric, groups, batched, anytime, looks, running
        As for `testing.Claim`. A `Claim` may be given in place of the first two.
    given
        As for `testing.Claim`, if the radius is a `Theorem`.
    n, delta
        Fix one or both, instead of drawing them.
    examples, timeout
        How many cases Hypothesis draws, and a limit in seconds. With neither, they are 200 and
        300. With `examples` alone, the verdict depends only on the arguments. If laws and sizes are
        both lists, every pair is tried, whatever `examples` is. A search that the clock ends
        before `examples` cases, or before 200 if that is not given, is "undecided".
    trials
        The budget for testing one suspect.
    detect
        Each test must confirm its case, or be able to detect a tail of this many times delta.

    >>> def mean(x): return x.mean(axis=1)
    >>> def too_small(law, n, delta): return float(law.std()) / n
    >>> falsify(mean, too_small, symmetric=True, examples=10).status
    'rejected'
    """
    stated: dict[str, Any] = {"radius": radius, "truth": truth, "groups": groups, "looks": looks}
    stated |= {"symmetric": symmetric, "batched": batched, "anytime": anytime, "running": running}
    stated["given"] = given
    if not isinstance(estimator, Claim):
        claim = Claim(estimator, **stated)
    elif twice := [name for name, x in stated.items() if x is not getattr(Claim, name)]:
        raise InputError(f"a Claim already holds its {twice[0]}; set it there")
    else:
        claim = estimator
    space = search_space(
        claim.laws if laws is None else laws, claim.sizes if sizes is None else sizes, n, delta
    )
    if examples is None and timeout is None:
        examples, timeout = DEFAULT_EXAMPLES, DEFAULT_SECONDS
    drawn = None if examples is None else count(examples, "examples", most=MAX_EXAMPLES)
    drawn = len(space.listed) or drawn  # a listed case must not go untried
    trials = read_trials(trials)
    level, seed, detect = read_level(level), root_seed(rng), read_detect(detect)
    budget = Budget.read(drawn, timeout, progress)
    with hire(workers, scheduler) as hired:
        planned = drawn or DEFAULT_EXAMPLES
        return FamilySearch(claim, space, level, seed, budget, planned, trials, hired, detect).run()

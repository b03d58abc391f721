"""`eventually`: a number from which on a claim is proved."""

from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from ..checker.algebra.display import exact_text
from ..checker.algebra.functions import substitute
from ..checker.algebra.terms import ZERO, number, variable
from ..checker.analysis.enclosures import value
from ..checker.analysis.rationals import beside, middle, rational
from ..checker.budget import OutOfTimeError, StuckError, share
from ..checker.goals import Span
from ..checker.points import Point
from ..checker.problem import EmptyDomainError, pose
from ..errors import InputError, quoted
from ..numerics.balls import as_fraction
from ..symbolic.parser import parse_statement
from ..symbolic.parser_tree import Statement
from ..verdicts import Status
from .decide import Attempt
from .decision import Decision
from .exclusion import fails_for_each
from .refuting.landmarks import Landmarks
from .rounding import decades
from .tactics.order import Prover

_RUNGS = [fmpq(10) ** k for k in (0, 1, 2, 3, 4, 6, 9, 15, 30, 100, 300, 1000, 3000, 10_000)]
_ROUNDS, _GUESSES = 7, 4
_FAR = 10**6  # a claim that fails this late may fail for ever


def _from(statement: Statement, name: str, start: str) -> Statement:
    bound = parse_statement(f"{name} >= {start}").claim
    return replace(statement, conditions=(*statement.conditions, bound))


def _between(low: fmpq, high: fmpq, digits: int, whole: bool) -> fmpq | None:
    """A number strictly between two, with at most so many digits, and at most 6 decimals."""
    centre = middle(low, high)
    unit = fmpq(10) ** max(int(decades(centre) // 1) + 1 - digits, 0 if whole else -6)
    x = (centre / unit).ceil() * unit
    return next((y for y in (x, x - unit) if low < y < high), None)


def _last_failure(attempt: Attempt, point: Point, name: str) -> tuple[fmpq, fmpq | None]:
    """Move one variable of a counterexample up: to where it still fails, and just past that."""

    def fails(x: fmpq) -> bool:
        moved = attempt.landmarks.completed({**point, name: number(x)})
        return moved[name] is number(x) and bool(attempt.examiner.violated(moved, exact=x < 1000))

    low = max([rational(value(point[name], {})), *filter(fails, _RUNGS)])
    high = next((x for x in _RUNGS if x > low), None)
    whole = name in attempt.problem.statement.integers
    while high and (x := _between(low, high, 15 if whole and high <= 10**15 else 4, whole)):
        low, high = (x, high) if fails(x) else (low, x)
    return low, high


def _refutation(statement: Statement, name: str, point: Point, last: fmpq) -> Decision | None:
    """For each large bound, the claim fails at that bound, with the other variables held fixed."""
    bound, whole = "_".join(["from", *statement.variables]), name in statement.integers
    wider = replace(_from(statement, name, bound), integers=statement.integers + (bound,) * whole)
    problem, moving = pose(wider), {**point, name: variable(bound)}
    moving |= {x: substitute(r, moving) for x, r in Landmarks(problem).solutions[0].items()}
    fixed = ", ".join(f"{x} = {y}" for x, y in moving.items() if not y.names)
    for start in [x for x in _RUNGS[1::3] if x <= last]:
        values = Span(bound, number(start), None, integer=whole)
        if found := fails_for_each(Prover(), problem, moving, number(start), values):
            reason = f"It fails for every {name} > {exact_text(start)}"
            reason += f", with {fixed}." if fixed else "."
            return Decision(Status.REFUTED, statement, reason, certificate=found)
    return None


def find_threshold(statement: Statement, name: str) -> Decision:
    """Try thresholds. The first few counterexamples suggest the next, and bisection the rest."""
    spans = [span for span in pose(statement).spans if span.name == name and span.high is None]
    if not spans:
        raise InputError(f"eventually needs a variable with no upper bound, not {quoted(name)}")
    whole, least = spans[0].integer, spans[0].low or ZERO
    trial: fmpq | None = least.value if least.op == "num" else fmpq(beside(least, -1).floor())
    low, high, guesses = None, None, _GUESSES
    best = Decision(Status.UNDECIDED, statement, "The budget ran out before work began.")
    with suppress(OutOfTimeError, StuckError, EmptyDomainError):
        while trial is not None:
            attempt, guess = Attempt(pose(_from(statement, name, exact_text(trial)))), None
            with share(0.4):
                decision = attempt.decide(rounds=_ROUNDS)
            if decision.status == Status.PROVED:
                reason = f"It holds from {name} = {exact_text(trial)} on. {decision.reason}"
                best = replace(decision, reason=reason.strip(), threshold=as_fraction(trial))
                high = trial
            else:
                low = trial
            if found := attempt.counterexample:
                (low, guess), guesses = _last_failure(attempt, found[0], name), guesses - 1
                refuted = _refutation(statement, name, found[0], low) if low >= _FAR else None
                if refuted is not None:
                    return refuted
            if high is None and low is not None:
                why = decision.reason if found and low == trial else ""
                reason = f"No constant threshold up to {exact_text(low)} was proved. {why}"
                best = replace(best, reason=reason.strip())
            if low is None or high is None:
                trial = next((x for x in _RUNGS if low is not None and x > low), None)
            else:
                trial = _between(low, high, 3, whole)
            if guess and guesses >= 0 and (high is None or guess < high):
                trial = guess
    return best

"""`best_constant`: the least or greatest constant for which a claim holds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal

from flint import fmpq

from ..checker.algebra.display import exact_text
from ..checker.algebra.terms import ZERO, Term, number
from ..checker.analysis.rationals import beside, middle
from ..checker.budget import OutOfTimeError, StuckError, share, tick
from ..checker.goals import Span
from ..checker.points import Point
from ..checker.problem import EmptyDomainError, Problem, pose
from ..errors import AccuracyError, InputError, quoted
from ..numerics.balls import as_fraction
from ..numerics.inputs import Number, count, decimal_text
from ..value import Side, Value
from ..verdicts import Status
from .decide import Attempt
from .decision import Decision
from .exclusion import rules_out
from .prove import read_statement, working
from .rounding import decades, simplest
from .tactics.order import Prover

Scope = Literal["all", "same sign", "local"]
DEFAULT_DIGITS = 8
MAX_DIGITS = 50
_ROUNDS = 7
_SIMPLE_BITS = 7
_SIZES = [fmpq(1, 16), fmpq(1, 4), fmpq(1, 2), fmpq(1), *(fmpq(2 ** (2**k)) for k in range(11))]
_STEPS = [fmpq(1, 2**k) for k in (0, 2, 6, 20)]
_LADDER = sorted([fmpq(0), *_SIZES, *(-size for size in _SIZES)])


@dataclass(frozen=True, repr=False, kw_only=True)
class BestConstant(Value):
    """The claim is proved at `holds_at`, which is the safe end, and refuted at `fails_at`.

    `scope` says which values beyond `fails_at` are proved to fail too: "all", those of the "same
    sign", or for "local" no others. Only with "all" is the value `certified`. If the claim holds
    up to the end of the constant's own range, `fails_at` and `counterexample` are None.
    """

    name: str
    holds_at: Fraction
    fails_at: Fraction | None
    scope: Scope
    converged: bool
    proof: Decision = field(compare=False)
    counterexample: Decision | None = field(compare=False)
    certificates: tuple[dict[str, Any], ...] = field(compare=False)

    @property
    def checked(self) -> bool:
        """Whether the checker has replayed both ends. `certificates` has those, and the scope."""
        return all(end.checked for end in (self.proof, self.counterexample) if end is not None)

    def text(self, digits: int | None = None) -> str:
        """The proved value, rounded to its safe side. 1/5 reads 0.2, although no ball is 1/5."""
        x, digits = self.holds_at, digits or self.digits
        if Fraction(nearest := decimal_text(x, digits)) == x:
            return nearest
        return Value.from_fraction(x, side=self.side, digits=digits).text()


class _Bracket:
    """Works with t = safe·c, so that the claim fails below the answer and holds above it."""

    def __init__(self, problem: Problem, name: str, safe: int, digits: int) -> None:
        self.problem, self.name, self.safe = problem, name, safe
        [self.span] = [span for span in problem.spans if span.name == name]
        self.tolerance = fmpq(1, 10 ** (digits + 1))
        ends = self.span.rational_ends(1)[::safe]
        self.floor, self.ceiling = (None if end is None else safe * end for end in ends)
        self.results: dict[fmpq, Decision | None] = {}
        self.witnesses: dict[fmpq, Point] = {}
        self.search = Prover()  # for ruling values out
        self.beyond: list[dict[str, Any]] = []  # the certificates of that

    def tested(self, status: Status) -> list[fmpq]:
        return [t for t, d in self.results.items() if d is not None and d.status == status]

    @property
    def holds(self) -> fmpq | None:
        return min(self.tested(Status.PROVED), default=None)

    @property
    def fails(self) -> fmpq | None:
        holds = self.holds
        below = [t for t in self.tested(Status.REFUTED) if holds is None or t < holds]
        return max(below, default=None)

    def test(self, t: fmpq) -> Status | None:
        """The status at one value; None if the domain is then empty, or a limit is passed."""
        if t not in self.results:
            tick()
            self.results[t] = None
            with suppress(InputError, StuckError, OutOfTimeError), share(0.4, least=0.01):
                attempt = Attempt(pose(self.problem.statement, {self.name: number(self.safe * t)}))
                self.results[t] = attempt.decide(list(self.witnesses.values())[-1:], _ROUNDS)
                if attempt.counterexample:
                    self.witnesses[t] = attempt.counterexample[0]
        decision = self.results[t]
        return None if decision is None else decision.status

    def ladder(self) -> list[fmpq]:
        """Values of all sizes within the constant's range, and those that resisted exclusion."""
        ends = [end for end in (self.floor, self.ceiling) if end is not None]
        rungs = {*_LADDER, *ends}
        rungs |= {end + side * step for end in ends for step in _STEPS for side in (1, -1)}
        rungs |= {(ends[0] + ends[1]) / 2} if len(ends) == 2 else set()
        suspects = [x for name, x in self.search.suspects if name == self.name and x.op == "num"]
        rungs |= {self.safe * x.value for x in suspects}
        rungs |= {fmpq(round(t)) for t in rungs if self.span.integer}
        low, high = self.floor, self.ceiling
        inside = [t for t in rungs if (low is None or t >= low) and (high is None or t <= high)]
        return sorted(t for t in inside if t.q == 1 or not self.span.integer)

    def surround(self) -> None:
        """Find a value that holds, and then one below it that fails."""
        rungs = self.ladder()
        start = min(rungs, key=lambda t: abs(t - self.safe))
        for t in [t for t in rungs if t >= start] + [t for t in reversed(rungs) if t < start]:
            if self.test(t) == Status.PROVED:
                self.descend(t)
                return

    def descend(self, start: fmpq) -> None:
        for t in reversed(self.ladder()):
            if t < start and self.test(t) == Status.REFUTED:
                return

    def is_narrow(self, low: fmpq, high: fmpq) -> bool:
        if self.span.integer:
            return bool(high - low <= 1)
        size = max(abs(low), abs(high))
        nothing = fmpq(1, 2 ** (250 if high == 0 else 4000))  # 0 has no significant digits
        return bool(high - low <= self.tolerance * size or (low * high == 0 and size < nothing))

    def probes(self, low: fmpq, high: fmpq) -> Iterator[fmpq]:
        """Values to try between two. A simple value is often the answer, so look just beside it."""
        if self.span.integer:
            yield max(low + 1, fmpq(middle(low, high).floor()))
            return
        for end, side in ((high, -1), (low, 1)):
            is_candidate = end not in self.witnesses and end.height_bits() <= _SIMPLE_BITS
            if is_candidate and end and end in self.results:
                yield end + side * abs(end) * self.tolerance / 2
        if low * high == 0 and abs(low + high) <= fmpq(1, 16):
            yield (low + high) * abs(low + high)
        centre = middle(low, high)
        reach = min(centre - low, high - centre) * fmpq(3, 5)
        if (simple := simplest(centre - reach, centre + reach)).height_bits() <= _SIMPLE_BITS:
            yield simple
        unit = fmpq(10) ** int(decades(reach) // 1 - 1)
        yield round(centre / unit) * unit
        yield centre

    def narrow(self) -> None:
        """Bisect. Values that stay undecided are approached from both sides."""
        while (holds := self.holds) is not None:
            if (fails := self.floor if self.fails is None else self.fails) is None:
                return
            unknown = sorted(t for t in self.results if fails < t < holds)
            gaps = [(unknown[-1], holds), (fails, unknown[0])] if unknown else [(fails, holds)]
            spread = unknown[-1] - unknown[0] if unknown else fmpq(0)
            gaps = [(a, b) for a, b in gaps if not self.is_narrow(a, b) and b - a > spread / 8]
            if not gaps:
                return
            low, high = max(gaps, key=lambda gap: gap[1] - gap[0])
            self.test(next(t for t in self.probes(low, high) if low < t < high))

    def fails_at(self, constant: Term) -> bool:
        """Whether the claim is certainly refuted at an exact value, which may be irrational."""
        try:
            attempt = Attempt(pose(self.problem.statement, {self.name: constant}))
            decision = attempt.decide(self.witnesses.values(), _ROUNDS)
        except (InputError, StuckError) as error:
            return isinstance(error, EmptyDomainError)
        if decision.status != Status.REFUTED or decision.certificate is None:
            return False
        self.beyond.append(decision.certificate)
        return True

    def scope(self) -> Scope:
        """How much of the range beyond the failing value is proved to fail."""
        self.beyond = []
        if (fails := self.fails) is None:
            return "all"
        failing, end = number(self.safe * fails), self.span.end(self.safe)
        at_floor = end is None or end not in self.span.closed_ends or self.fails_at(end)
        options: list[tuple[Scope, Term | None]] = [("all", end)] * at_floor
        if fails > 0 and (self.floor is None or self.floor < 0):
            options.append(("same sign", ZERO))
        for scope, far in options:
            values = Span(self.name, far, far).with_end(-self.safe, failing)
            if far is failing:
                return scope
            witness = self.witnesses[fails]
            if found := rules_out(self.search, self.problem, witness, failing, values, self.safe):
                self.beyond.append(found)
                return scope
        return "local"

    def stops_at_zero(self) -> bool:
        """Whether the claim means nothing at 0. The other sign of a divisor is another question."""
        self.test(fmpq(0))  # outside the constant's range, the domain is empty
        return (decision := self.results[fmpq(0)]) is None or decision.undefined

    def solve(self) -> Scope:
        with suppress(OutOfTimeError):
            with suppress(OutOfTimeError), share(0.9):
                self.surround()
                self.narrow()
            while self.holds is not None and (scope := self.scope()) != "all":
                fails, stops = self.fails, self.stops_at_zero()
                assert fails is not None  # or the scope would be all
                beyond = [t for t in self.ladder() if t < fails and (t * fails > 0 or not stops)]
                lower = next((t for t in reversed(beyond) if self.test(t) == Status.PROVED), None)
                if lower is None:
                    return scope
                self.descend(lower)
                self.narrow()
            return "local" if self.holds is None else scope
        return "local"


def _result(bracket: _Bracket, scope: Scope, digits: int) -> BestConstant:
    name, safe, holds, fails = bracket.name, bracket.safe, bracket.holds, bracket.fails
    if holds is None:
        refuted = len(bracket.tested(Status.REFUTED))
        raise AccuracyError(
            f"the claim was proved for no value of {name}: "
            f"{len(bracket.results)} were tried, and {refuted} of them refuted"
        )
    if (low := bracket.floor if fails is None else fails) is None:
        best = "least" if safe > 0 else "greatest"
        size = Value.from_fraction(as_fraction(safe * holds), digits=3)
        raise AccuracyError(
            f"no {best} {name} was found: the claim still holds at {name} = {size}; "
            f"if {name} has a range, such as {name} > 0, give it as a condition"
        )
    if bracket.span.integer and holds - low == 1 and fails is not None:
        low = holds
    end = bracket.span.end(safe)
    outer = safe * low if fails is not None or end is None else beside(end, -safe)
    lower, upper = (
        Value.from_fraction(as_fraction(x), digits=digits) for x in (outer, safe * holds)[::safe]
    )
    side: Side = "upper" if safe > 0 else "lower"

    def evidence(t: fmpq) -> Decision:
        decision = bracket.results[t]
        assert decision is not None  # t was proved or refuted
        reason = f"With {name} = {exact_text(safe * t)}. {decision.reason}".strip()
        return replace(decision, reason=reason)

    proof, counterexample = evidence(holds), None if fails is None else evidence(fails)
    found = [end.certificate for end in (proof, counterexample) if end is not None]
    found += bracket.beyond * (scope != "local")
    return BestConstant(
        lower.lower,
        upper.upper,
        scope == "all",
        side,
        digits,
        name=name,
        holds_at=as_fraction(safe * holds),
        fails_at=None if fails is None else as_fraction(safe * fails),
        scope=scope,
        converged=bracket.is_narrow(low if bracket.span.integer else (low + holds) / 2, holds),
        proof=proof,
        counterexample=counterexample,
        certificates=tuple(filter(None, found)),
    )


def best_constant(
    claim: Any,
    where: Any = (),
    *,
    minimize: Any = None,
    maximize: Any = None,
    integer: Any = (),
    digits: Number = DEFAULT_DIGITS,
    timeout: Number | None = None,
    work: Number | None = None,
) -> BestConstant:
    """Enclose the least (or greatest) value of a constant for which a claim holds.

    The constant may occur in the claim and in the conditions. If the budget runs out, or values
    near the answer stay undecided, the enclosure is wider than `digits`, and `converged` is False.

    >>> best_constant("cosh(x) <= exp(c*x^2)", minimize="c")
    0.5
    >>> best_constant("log(1-z) >= -2*z", ["0 <= z <= c"], maximize="c")
    0.79681212
    """
    if (minimize is None) == (maximize is None):
        raise InputError("name one constant, either to minimize or to maximize")
    name, safe = (str(maximize), -1) if minimize is None else (str(minimize), 1)
    digits = count(digits, "digits", most=MAX_DIGITS)
    statement = read_statement(claim, where, integer)
    if name not in statement.variables:
        raise InputError(f"the constant {quoted(name)} is not a variable of the statement")
    try:
        with working(timeout, work):
            bracket = _Bracket(pose(statement), name, safe, digits)
            scope = bracket.solve()
    except OutOfTimeError:
        raise AccuracyError("the budget ran out before work began") from None
    with working(None, None):
        return _result(bracket, scope, digits)

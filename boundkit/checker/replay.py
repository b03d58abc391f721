"""`verify`: replay the verdict of a certificate on the statement as typed, and each step."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ..errors import InputError, quoted
from ..precision import workprec
from ..symbolic.parser import parse_statement
from ..symbolic.parser_tree import Statement
from ..verdicts import Status, Verdict
from .algebra.functions import substitute
from .algebra.polynomials import is_zero
from .algebra.terms import MAX_SHOWN, ZERO, Term, is_whole, normalised
from .analysis.limits import Asymptotics, Expansion
from .budget import BASE_BITS, OutOfTimeError, StuckError, budget, tick
from .certificate import Certificate, TooLargeError, read
from .facts import Fact
from .goals import Box, Goal, Span, Step
from .points import Examination, Point, examine, fails_throughout
from .problem import Problem, pose
from .rules.premises import ON_ANY_BOX, RULES, Premises, require, require_constant
from .translate import Translator

MAX_WORK = 10


@dataclass(frozen=True, repr=False)
class Verified(Verdict):
    """What a certificate establishes. `statement` is the one that was checked."""

    statement: Statement
    reason: str = ""

    def __repr__(self) -> str:
        return f"{self.status}: {self.statement.text()}\n{self.reason}".rstrip()


class Cited(Premises):
    """Answers a rule from premises that have been checked already."""

    def __init__(self, premises: Iterable[Step], expansions: Iterable[Expansion] = ()) -> None:
        self.expansions = expansions
        self.goals: dict[Term, list[Goal]] = {}
        for step in premises:
            self.goals.setdefault(normalised(step.goal.f), []).append(step.goal)

    def holds(self, goal: Goal) -> bool:
        """Whether a premise says as much."""
        candidates = self.goals.get(normalised(goal.f), [])
        tick(
            sum(1 + len(each.given) + len(goal.given) + len(each.box.ranges) for each in candidates)
        )
        return any(known.implies(goal) for known in candidates)

    def proven_sign(self, f: Term, box: Box, strict: bool) -> int | None:
        above, below = Goal(f, box, given=self.given), Goal(-f, box, given=self.given)
        if self.holds(above) and self.holds(below):
            return 0
        for sign, goal in ((1, above), (-1, below)):
            if self.holds(goal.about(goal.f, strict)):
                return sign
        return 0 if is_zero(f) else None

    def asymptotics(self, box: Box) -> Asymptotics:
        return Asymptotics(self.judge(box), box.intervals(), self.expansions)


def check_step(step: Step) -> None:
    """A step's goal follows from the goals of its premises."""
    goal, names = step.goal, step.goal.box.names
    tick(10 + goal.f.size // 10)
    require(len(set(names)) == len(names), "a variable has two ranges")
    require(goal.names <= set(names), "a variable has no range")
    require(not {"#", "@"} & set("".join(names)), "a name is kept for limits and operators")
    require(goal.box.is_open or step.rule in ON_ANY_BOX, "the rule needs an open box")
    use = Cited(step.premises, step.expansions)
    for needed in RULES[step.rule](use, goal, **step.witness):
        if not use.holds(needed):
            raise StuckError(f"no premise shows {quoted(needed, 200)}")


def options(problem: Problem, fact: Fact) -> list[list[Goal]]:
    """Lists of goals. Each list gives a fact on the whole domain, after the facts before it."""
    given = problem.ties_for(fact) + fact.only_if
    return fact.condition.goals(Box(problem.spans + fact.over), given)


def _problem(statement: Statement, fixed: bool, by_limits: bool) -> Problem:
    """The problem. If it is `fixed`, its last condition, name == number, is substituted."""
    if not fixed:
        return pose(statement, None, by_limits)
    last = statement.conditions[-1] if statement.conditions else None
    if last is None or last.relations != ("==",) or last.names() != [last.sides[0].text()]:
        raise StuckError("the last condition fixes no variable")
    name, constant = last.sides[0].label, Translator((), {}, statement).term(last.sides[1])
    require_constant(constant)
    require(name not in statement.integers or is_whole(constant, ()), "the value is no integer")
    return pose(statement, {name: constant}, by_limits)


def _point(certificate: Certificate, names: Iterable[str]) -> Point:
    point = certificate.point or {}
    free = {name for name in point if not name.endswith("'")}  # the others are bound
    require(free == set(names), "the point does not give each variable a value")
    return point


def _examined(certificate: Certificate, problem: Problem) -> Examination:
    point = _point(certificate, problem.names)
    for x in point.values():
        require(not x.names, "a value of the point is not a constant")
    exact, use = certificate.status == "refuted", Cited(certificate.premises)
    found = examine(problem, point, exact=exact, holds=use.holds)
    require(found.inside, "the point may lie outside the domain")
    return found


def _check_proof(certificate: Certificate, problem: Problem) -> str:
    """Every fact holds on the domain, and the domain has a point."""
    use = Cited(certificate.premises)
    for fact in problem.facts:
        what = f"that {quoted(fact.node.text())} is defined" if fact.node else "the claim"
        shown = any(all(map(use.holds, way)) for way in options(problem, fact))
        require(shown, f"no premise shows {what}")
    if not problem.is_box:
        _examined(certificate, replace(problem, facts=()))
    return ""


def _check_refutation(certificate: Certificate, problem: Problem) -> str:
    """The claim is false or undefined at a point of the domain."""
    _, fact, is_defined = _examined(certificate, problem)
    if fact is None:
        raise StuckError("the claim may hold at the point")
    place = ", ".join(f"{name} = {x}" for name, x in (certificate.point or {}).items())
    finding = "the claim is false" + " or undefined" * (not is_defined)
    finding = f"{fact.node.text()} is undefined" if fact.node else finding
    return f"At {place}, {finding}." if place else f"Here {finding}."


def _check_exclusion(certificate: Certificate, problem: Problem, values: Span) -> str:
    """The same at a point that may move with one variable, whose own value gives one instance."""
    use, name = Cited(certificate.premises), values.name
    require(name in problem.names, "the statement has no such variable")
    require(all(gap.size < MAX_SHOWN for gap in values.gaps(ZERO)), "an end is too long to print")
    point = dict(_point(certificate, problem.names))
    value = {name: point.pop(name)}
    for x in point.values():
        use.require_defined(x, Box((values,)))
    require(fails_throughout(problem, point, values, use.holds), "the claim may hold at the point")
    instance = {other: substitute(x, value) for other, x in point.items()} | value
    _check_refutation(replace(certificate, point=instance), problem)  # the range may hold no point
    return f"It fails for each value of {values} at which the domain has a point."


def _check_verdict(certificate: Certificate) -> Verified:
    try:
        statement = parse_statement(certificate.claim, certificate.where, certificate.integer)
    except InputError as error:
        raise StuckError(f"its statement cannot be read: {error}") from None
    with workprec(BASE_BITS):
        problem = _problem(statement, certificate.fixed, certificate.by_limits)
    if certificate.status == "proved":
        reason = _check_proof(certificate, problem)
    elif certificate.throughout is None:
        reason = _check_refutation(certificate, problem)
    else:
        reason = _check_exclusion(certificate, problem, certificate.throughout)
    return Verified(Status(certificate.status), statement, reason)


@contextmanager
def _checking(place: str, bits: int) -> Iterator[None]:
    """Work at a stated precision, and name the place of a failure."""
    try:
        with workprec(bits):
            yield
    except (StuckError, ArithmeticError) as error:
        why = str(error) or "a term is undefined, or too large to work with"
        raise InputError(f"the certificate fails at {place}: {why}") from None


def check_steps(steps: Iterable[Step]) -> None:
    """Each step of a certificate follows from the earlier ones."""
    for place, step in enumerate(steps):
        with _checking(f"step {place} ({step.rule})", step.bits):
            check_step(step)


def verify(certificate: object) -> Verified:
    """Replay a certificate, as `Decision.certificate` or `json.load` gives it.

    The answer has the `status` and the `statement` that it establishes. A certificate that is
    malformed, or has a step that does not follow, raises InputError.

    >>> import boundkit as bk
    >>> verify(bk.prove("log(1+x) <= x", where=["x > -1"]).certificate)
    proved: log(1 + x) <= x for all real x with x > -1
    """
    try:
        with budget(work=MAX_WORK), workprec(BASE_BITS):
            head, steps = read(certificate)
            with _checking("its verdict", head.bits):  # first, because it costs least
                verdict = _check_verdict(head)
            check_steps(steps)
            return verdict
    except OutOfTimeError:
        raise TooLargeError(
            f"the certificate needs more than the limit of {MAX_WORK} units of work"
        ) from None
    except RecursionError:
        raise TooLargeError("the certificate is nested too deeply to be replayed") from None

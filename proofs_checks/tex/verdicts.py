"""What may be said of one step, given that the text around it is not read."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from boundkit import prove
from boundkit.errors import InputError
from boundkit.symbolic import Chain, Statement, bearing_on, defined_name, parse_statement, tex
from boundkit.verdicts import Status

from ..checks.formulas import Typed
from ..checks.proofs import from_decision
from ..finding import Finding

# Units of work for one step and for all of a paper's. Steps that lack a range get a tenth.
STEP_WORK = 12
PAPER_WORK = 600

_COUNTERS = tuple("dijklmnKNT")
_REAL = "It is read as about real numbers."


@dataclass(frozen=True)
class Posed:
    """A step under the assumptions that bear on it, and the variables that have no stated range."""

    statement: Statement
    unranged: tuple[str, ...]
    fixed: tuple[str, ...]  # those that are defined, or said to be integers or real
    shown: tuple[str, ...]  # those that only a display defines, if anything does
    with_remarks: Callable[[], "Posed"]

    def decide(self, paper: Sequence["Posed"]) -> Finding:
        """Prove the step, refute it within its stated ranges, or say why it is skipped."""
        peers = sum(bool(other.unranged) == bool(self.unranged) for other in paper)
        work = min(STEP_WORK, PAPER_WORK / peers) / (10 if self.unranged else 1)
        statement, near = self.statement, _near(self.statement)
        # Each further condition makes a proof harder, but a witness must meet them all.
        found = _tried(near, work / 2) if near != statement else None
        if found is None or found.status != Status.PROVED:
            found = _tried(statement, work)
        if found.status == Status.PROVED:
            return replace(
                found, evidence=f"{_REAL * bool(self.unranged)} {found.evidence}".strip()
            )
        if found.status == Status.ERROR:
            return found
        if names := ", ".join(self.shown):
            why = f"It or a display above may define {names}, which no assumption does."
            return _skipped(found, why)
        if names := ", ".join(self.unranged):
            why = f"It is not proved for all real values, and no range is stated for {names}."
            return _skipped(found, why)
        if found.status != Status.REFUTED or not found.checked:
            return _skipped(found, f"It is neither proved nor refuted. {found.evidence}")
        if any(node.op == "Phi" for side in statement.claim.sides for node in side.walk()):
            return _skipped(found, "It fails if Phi is the normal distribution function.")
        with suppress(InputError):
            heeded = self.with_remarks().statement
            if heeded == statement or _tried(heeded, work).status == Status.REFUTED:
                return self._at_integers(found, work)
        why = "It fails, but a remark in its display may rule that out; assume what is meant."
        return _skipped(found, f"{why} {found.evidence}")

    def _at_integers(self, found: Finding, work: float) -> Finding:
        """A step that fails at n = 3/2 may be meant for integers."""
        statement = self.statement
        letters = [x for x in statement.variables if x[0] in _COUNTERS and x[1:2] in ("", "_")]
        letters = [x for x in letters if x not in self.fixed]
        if all(found.witness[x].lstrip("-").isdigit() for x in letters):
            return found
        whole = _tried(replace(statement, integers=(*statement.integers, *letters)), work)
        if whole.status == Status.REFUTED and whole.checked:
            return whole
        names = ", ".join(letters)
        advice = rf"Assume ${names} \in \mathbb{{Z}}$ or ${names} \in \mathbb{{R}}$."
        return _skipped(found, f"It fails at a value of {names} that is no integer. {advice}")


def _skipped(found: Finding, reason: str) -> Finding:
    return Finding(Status.SKIPPED, found.formula, reason)


def _tried(statement: Statement, work: float) -> Finding:
    where = [chain.text() for chain in statement.conditions]
    try:
        budget = Fraction(work).limit_denominator(1000)
        decision = prove(statement.claim.text(), where, integer=statement.integers, work=budget)
    except InputError as error:
        status = Status.ERROR if "domain is empty" in str(error) else Status.UNDECIDED
        return Finding(status, Typed(statement).formula({}), f"It is not checked: {error}.")
    return from_decision(decision)


def _near(statement: Statement) -> Statement:
    """The statement with the conditions on the claim's own variables, and their definitions."""
    defining = [chain for chain in statement.conditions if defined_name(chain)]
    used = bearing_on([statement.claim], defining)
    names = {x for chain in (statement.claim, *used) for x in chain.names()}
    kept = [
        chain
        for chain in statement.conditions
        if chain in used or (chain not in defining and names.issuperset(chain.names()))
    ]
    return Statement(
        statement.claim, tuple(kept), tuple(x for x in statement.integers if x in names)
    )


def _ranged(conditions: Sequence[Chain], known: Collection[str]) -> set[str]:
    """A comparison gives a range to a variable on one side of it, if all the others have one."""
    found, count = set(known), -1
    while count < (count := len(found)):
        for chain in conditions:
            for left, sign, right in chain.links():
                sides = [set(Chain((side,), ()).names()) - found for side in (left, right)]
                is_range = sign != "==" or sides[0] == {defined_name(chain)}
                if is_range and len(sides[0]) + len(sides[1]) == 1:
                    found |= sides[0] | sides[1]
    return found


def pose(
    relation: tex.Relation,
    assumed: list[tex.Clause],
    shown: set[str],
    remarks: Callable[[], list[tex.Clause]],
) -> Posed:
    """Read a step. What is said to imply it counts as a condition, but not as a stated range.

    `shown` collects the names that displays may define.
    """
    if relation.error:
        raise relation.error
    step, ranges = tex.read_step(relation.claim, relation.premises, [*relation.beside, *assumed])
    shown.add(defined_name(step.chains[0]))
    if ":=" in relation.claim:
        raise InputError("it is a definition")
    first, *conditions = (chain.text() for chain in step.chains)
    statement = parse_statement(first, conditions, step.integers)
    ranged = _ranged(ranges.chains, {*ranges.integers, *ranges.reals})
    unranged = tuple(x for x in statement.variables if x not in ranged)
    if len(capitals := [x for x in unranged if x[0].isupper()]) > 1:
        raise InputError(f"{', '.join(capitals)} have no range, and may be no real numbers")
    defined = {*map(defined_name, statement.conditions)}
    only_shown = tuple(x for x in statement.variables if x in shown and x not in defined)

    def with_remarks() -> Posed:
        return pose(relation._replace(beside=remarks()), assumed, set(), list)

    fixed = (*statement.integers, *ranges.reals, *defined)
    return Posed(statement, unranged, fixed, only_shown, with_remarks)

"""What may be said of one step. "Refuted" needs every condition that the paper may put on it."""

from collections.abc import Sequence
from dataclasses import replace

from boundkit.checker import EmptyDomainError
from boundkit.errors import InputError
from boundkit.symbolic import Statement, bearing_on, defined_name, parse_statement
from boundkit.verdicts import Status

from ..checks.formulas import Typed
from ..checks.proofs import decided, from_decision
from ..finding import Finding
from .prose import Remark
from .steps import PaperStep, Posed

# Units of work for one step and for all of a paper's. Steps that lack a range get a tenth.
STEP_WORK = 12
PAPER_WORK = 600

_COUNTERS = tuple("dijklmnKNT")
_CLAIM = "mark the display with % boundkit: claim"


def decide(step: PaperStep | Finding, paper: Sequence[PaperStep]) -> Finding:
    """Prove a step, refute it, or say why it is skipped and what would settle it."""
    if isinstance(step, Finding):
        return step
    statement, unranged, _ = step.posed
    peers = sum(bool(other.posed.unranged) == bool(unranged) for other in paper)
    work = min(STEP_WORK, PAPER_WORK / peers)
    unsettled = Finding(Status.SKIPPED, Typed(statement).formula({}), unranged=unranged)
    if not step.display.is_claim and (why := step.misreading()):
        return replace(unsettled, evidence=f"It may be misread: {why}. If it is not, {_CLAIM}.")
    found, work = _proved(step.posed, work / (10 if unranged else 1)), work / (2 if unranged else 1)
    if found.status in (Status.PROVED, Status.ERROR) and not _matrices(step.posed):
        if not (renewed := step.renewed()):
            return found
        if (fresh := _proved(renewed[0], work)).status == Status.PROVED:
            return fresh
        why = f"But that leaves out {renewed[1]}, which a later range may replace. To keep it,"
        return _doubted(
            fresh,
            f"{why} assume the whole range in the display; to end it, use % boundkit: forget.",
        )
    if names := ", ".join(step.shown):
        why = f"It or a display above may define {names}, which no assumption does."
        return replace(unsettled, evidence=why, unranged=())
    if unranged:
        why = f"No range is stated for {', '.join(unranged)}."
        if found.status == Status.PROVED:
            why += " It holds for real numbers, but capitals may be matrices."
        return _without_range(step, replace(unsettled, evidence=why), work)
    return _against_the_text(step, found, work)


def _matrices(posed: Posed) -> bool:
    """Whether it could be like AB = BA, which holds for numbers alone."""
    return sum(x[0].isupper() for x in posed.unranged) > 1


def _without_range(step: PaperStep, found: Finding, work: float) -> Finding:
    """Propose the ranges that the text gives, and say what becomes of the step under them."""
    remarks = step.proposed()
    if not (posed := _under(step, remarks)) or {*posed.unranged} & {*found.unranged}:
        return found
    comment = "% boundkit: assume " + ", ".join(x.text for x in remarks)
    tried = _failure(posed, _proved(posed, work), work)
    if tried.status == Status.REFUTED and not step.doubt():
        why = f"That is under the ranges in the text. If they are right, add {comment}"
        return replace(_doubted(tried, why), unranged=found.unranged)
    outcome = (
        "It holds under what the text says" if tried.status == Status.PROVED else "The text has"
    )
    return replace(found, evidence=f"{found.evidence} {outcome}: {comment}")


def _against_the_text(step: PaperStep, found: Finding, work: float) -> Finding:
    """A step is refuted at a witness that also meets all that the text may ask of it."""
    if (found := _failure(step.posed, found, work)).status != Status.REFUTED:
        return found
    if line := step.display.scope.unread:
        return _doubted(found, f"But the assumption at line {line} is not read.")
    if why := step.doubt():
        advice = f"If it is a hypothesis, mark it with % boundkit: assume; if not, {_CLAIM}."
        return _doubted(found, f"But it may be no claim about all these values: {why}. {advice}")
    remarks, unread = step.heeded()
    if not (remarks or unread):
        return _unless_in_words(step, found)
    if not unread and (posed := _under(step, remarks)):
        # A witness is simpler without the other letters of the text, if it extends to them.
        near = _under(step, [x for x in remarks if step.letters.issuperset(x.letters)]) or posed
        simple = _failure(near, _tried(near.statement, work), work)
        pins = (parse_statement(f"{x} == {value}").claim for x, value in simple.witness.items())
        pinned = replace(posed.statement, conditions=(*posed.statement.conditions, *pins))
        if simple.status == Status.REFUTED and _tried(pinned, work).status == Status.REFUTED:
            return _unless_in_words(step, simple)
        if (tried := _failure(posed, _tried(posed.statement, work), work)).status == Status.REFUTED:
            return _unless_in_words(step, tried)
    named = ", ".join(f"{x.text} (line {x.line})" for x in (unread or remarks)[:4])
    return _doubted(found, f"But {named} may rule that out. Assume what is meant, or {_CLAIM}.")


def _unless_in_words(step: PaperStep, found: Finding) -> Finding:
    if step.display.is_claim or not (why := step.unread_words()):
        return found
    return _doubted(found, f"But {why}. If no words rule that point out, {_CLAIM}.")


def _under(step: PaperStep, remarks: Sequence[Remark]) -> Posed | None:
    try:
        return step.pose([clause for each in remarks for clause in each.clauses])
    except InputError:
        return None


def _failure(posed: Posed, found: Finding, work: float) -> Finding:
    """A refutation, unless it may come from taking a letter for what it is not."""
    statement = posed.statement
    if found.status not in (Status.REFUTED, Status.UNDECIDED):
        return found
    if not found.checked:
        return _doubted(
            replace(found, evidence="It is neither proved nor refuted."), found.evidence
        )
    nodes = [node for side in statement.claim.sides for node in side.walk()]
    if any(node.op == "Phi" for node in nodes):
        return _doubted(found, "But Phi may not be the normal distribution function.")
    # A step that fails at n = 3/2 may be meant for integers.
    counts = [x for node in nodes if node.op in ("sum", "prod") for x in node.args[1:]]
    counts += [node for node in nodes if node.op in ("binomial", "factorial")]
    letters = [x for x in statement.variables if x[0] in _COUNTERS and x[1:2] in ("", "_")]
    letters += [x for node in counts for x in node.names() if x in statement.variables]
    letters = sorted({*letters} - posed.fixed)
    if all(found.witness[x].lstrip("-").isdigit() for x in letters):
        return found
    whole = _tried(replace(statement, integers=(*statement.integers, *letters)), work)
    if whole.status == Status.REFUTED and whole.checked:
        return whole
    names = ", ".join(letters)
    advice = rf"Assume ${names} \in \mathbb{{Z}}$ or ${names} \in \mathbb{{R}}$."
    why = f"It fails at a value of {names} that is no integer. {advice}"
    return Finding(Status.SKIPPED, found.formula, why)


def _doubted(found: Finding, why: str) -> Finding:
    """A skipped step, which keeps its witness so that a reader looks at it first."""
    evidence = f"{found.evidence} {why}".strip()
    return Finding(Status.SKIPPED, found.formula, evidence, found.witness)


def _proved(posed: Posed, work: float) -> Finding:
    """Each further condition makes a proof harder, so the first try has only the nearest."""
    statement = posed.statement
    defining = [chain for chain in statement.conditions if defined_name(chain)]
    used = bearing_on([statement.claim], defining)
    names = {x for chain in (statement.claim, *used) for x in chain.names()}
    kept = [
        chain
        for chain in statement.conditions
        if chain in used or (chain not in defining and names.issuperset(chain.names()))
    ]
    near = Statement(statement.claim, (*kept,), (*(x for x in statement.integers if x in names),))
    found = _tried(near, work / 2) if near != statement else None
    if found is None or found.status != Status.PROVED:
        found = _tried(statement, work)
    if found.status == Status.PROVED and posed.unranged:
        return replace(
            found, evidence=f"Its letters are taken for real numbers. {found.evidence}".strip()
        )
    return found


def _tried(statement: Statement, work: float) -> Finding:
    try:
        decision = decided(statement, work=work)
    except InputError as error:
        status = Status.ERROR if isinstance(error, EmptyDomainError) else Status.SKIPPED
        return Finding(status, Typed(statement).formula({}), f"It is not checked: {error}.")
    found = from_decision(decision)
    if not decision.undefined:
        return found
    # An author may mean the limit there, as with 0 log 0.
    return Finding(Status.SKIPPED, found.formula, f"{found.evidence} Assume a range without it.")

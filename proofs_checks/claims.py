"""A claim is a decorated function that returns or yields verdicts. Running it gives a row."""

import contextlib
import inspect
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from boundkit.errors import InputError, one_of, quoted
from boundkit.prover import Decision
from boundkit.verdicts import Status, Verdict

from .checks.proofs import from_decision
from .finding import Finding

# A row takes the first of these that any of its findings has.
STATUSES = (
    Status.ERROR,
    Status.REFUTED,
    Status.REJECTED,
    Status.UNDECIDED,
    Status.SKIPPED,
    Status.ARGUED,
    Status.TESTED,
    Status.PROVED,
)
PARTS = ("statement", "step", "range", "repair")
REGISTRY = "__claims__"

Findings = Iterable[Verdict]

_EXPECTATIONS: dict[str, set[Status]] = {
    "holds": {Status.PROVED, Status.TESTED, Status.ARGUED, Status.SKIPPED},
    **{str(status): {status} for status in STATUSES if status != Status.ERROR},
}
_SAMPLED = {Status.CONFIRMED: Status.TESTED, Status.SURVIVED: Status.TESTED}


@dataclass(frozen=True)
class Heading:
    """What is said about one item of a paper. `expect` never decides a status."""

    paper: str
    item: str
    part: str
    says: str
    note: str = ""
    expect: str = "holds"
    survives: str = ""
    file: str | None = None  # and line: where a step stands in a paper in LaTeX
    line: int | None = None
    labels: tuple[str, ...] = ()  # of that step's equation and theorem

    def __post_init__(self) -> None:
        if not isinstance(self.item, str) or not self.item.strip():
            raise InputError('a claim needs the name of its item, such as "Lemma 3"')
        one_of(_EXPECTATIONS, self.expect, "expect")
        one_of(PARTS, self.part, "part")

    def __str__(self) -> str:
        if self.line:
            return ", ".join((f"{self.paper} {self.item}", *self.labels))
        return f"{self.paper} {self.item} ({self.part})".strip()


@dataclass(frozen=True, repr=False)
class Row(Verdict):
    """One line of the ledger: a claim, and what its check found on this run."""

    heading: Heading
    findings: tuple[Finding, ...]
    seconds: float = 0.0

    @classmethod
    def failed(cls, heading: Heading, reason: str) -> "Row":
        """The row of a check that gave no verdict."""
        return cls(Status.ERROR, heading, (Finding(Status.ERROR, evidence=reason),))

    @property
    def as_expected(self) -> bool:
        return self.status in _EXPECTATIONS[self.heading.expect] and not self.is_suspect

    @property
    def hope(self) -> str:
        """What was expected, if it did not come. Nobody states that for a paper in LaTeX."""
        if self.as_expected or self.heading.line:
            return ""
        return (
            "should hold" if self.heading.expect == "holds" else f"should be {self.heading.expect}"
        )

    @property
    def is_suspect(self) -> bool:
        """Whether it is a step that fails, unless the text around it rules that out."""
        return self.status == Status.SKIPPED and bool(self.findings[0].witness)

    @property
    def checked(self) -> bool:
        """Whether the checker has replayed what the status rests on."""
        replayed = [each.checked for each in self.findings if each.status == self.status]
        return any(replayed) if self.status == Status.REFUTED else all(replayed)

    @property
    def certificates(self) -> list[dict[str, Any]]:
        return [each for finding in self.findings for each in finding.certificates]

    def __repr__(self) -> str:
        return f"{self.heading}: {self.status}" + f", NOT AS EXPECTED ({self.hope})" * bool(
            self.hope
        )


@dataclass(frozen=True, repr=False)
class Check:
    """A heading and its check. `source` and `index` let a worker process find it again."""

    heading: Heading
    check: Callable[[], Any]
    source: str = ""
    index: int = 0

    def __repr__(self) -> str:
        return str(self.heading)

    def run(self) -> Row:
        """Run the check. If it raises, the row's status is "error"."""
        start, findings = time.process_time(), []
        try:
            # What a check prints must not mix with a report on standard output.
            with contextlib.redirect_stdout(sys.stderr):
                for verdict in _verdicts(self.check()):
                    findings.append(_finding(verdict))
            if not findings:
                raise TypeError("the check gave no verdict")
        except (Exception, SystemExit) as error:
            file = getattr(getattr(self.check, "__code__", None), "co_filename", "")
            findings.append(Finding(Status.ERROR, evidence=describe_error(error, file)))
        status = min((finding.status for finding in findings), key=STATUSES.index)
        return Row(status, self.heading, tuple(findings), time.process_time() - start)

    def verify(self) -> Row:
        """Run the check, and raise AssertionError unless its verdict is the expected one."""
        __tracebackhide__ = True
        row = self.run()
        if not row.as_expected:
            lines = [repr(row)]
            for finding in row.findings:
                lines += [f"  {finding.status}: {finding.formula or ''}", f"    {finding.evidence}"]
                lines += [f"    {name} = {x}" for name, x in finding.witness.items()]
            raise AssertionError("\n".join(lines))
        return row


def _verdicts(result: object) -> Iterator[object]:
    """All that a check gave, with what it returns after its last yield."""
    if isinstance(result, str) or not isinstance(result, Iterable):
        yield result
    elif (returned := (yield from result)) is not None:  # type: ignore[func-returns-value]
        yield from _verdicts(returned)


def _finding(verdict: object) -> Finding:
    if not isinstance(verdict, Verdict):
        raise TypeError(f"a check must return or yield verdicts, not {quoted(verdict)}")
    if isinstance(verdict, Finding):
        return verdict
    if isinstance(verdict, Decision):
        return from_decision(verdict)
    status = Status(verdict.status)
    return Finding(_SAMPLED.get(status, status), evidence=" ".join(str(verdict).split()))


def describe_error(error: BaseException, file: str) -> str:
    """One line on an exception, with the last line of `file` that it passed through."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    place = f"{Path(file).name}, line {lines[-1]}: " if lines else ""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return place + kind + " ".join(str(error).split())[:400]


def claim(
    item: str, *, part: str = "statement", expect: str = "holds", survives: str = ""
) -> Callable[[Callable[[], Any]], Check]:
    """Mark a function as the check of `item`, such as "Lemma 3".

    The docstring's first paragraph says what is claimed, and the rest is a note. `survives` is for
    a refuted claim, and says what becomes of the paper's main result.
    """
    Heading("", item, part, "", expect=expect)  # Refuses a bare @claim, which would check nothing.

    def decorate(check: Callable[[], Any]) -> Check:
        first, _, rest = (inspect.getdoc(check) or "").partition("\n\n")
        says = " ".join(first.split()) or check.__name__.replace("_", " ")
        made = Check(Heading("", item, part, says, " ".join(rest.split()), expect, survives), check)
        # Kept in a list, so that no claim is lost when a loop or a slip reuses a function's name.
        _running_module().setdefault(REGISTRY, []).append(made)
        return made

    return decorate


def _running_module() -> dict[str, Any]:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return next((frame.f_globals for frame in frames if frame.f_code.co_name == "<module>"), {})


step = partial(claim, part="step")
small_enough = partial(claim, part="range")
repair = partial(claim, part="repair")
erratum = partial(claim, expect="refuted")

"""What a report says, apart from its format. A `str` in it is always plain text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from boundkit import sources
from boundkit.verdicts import Status

from ..claims import Row
from ..finding import Finding
from ..ledger import Ledger
from ..loading import PAPERS


@dataclass(frozen=True)
class Math:
    text: str
    latex: str


@dataclass(frozen=True)
class Aside:
    """Text of less weight."""

    text: str


Span = str | Status | Math | Aside
Line = Sequence[Span]
Cell = Sequence[Line]


@dataclass(frozen=True)
class Title:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Table:
    """`columns` maps each title to its share of the width."""

    columns: dict[str, float]
    rows: Sequence[Sequence[Cell]]


Block = Title | Table | str

TITLE = "Audit ledger"

_MEANINGS = {
    Status.PROVED: "by the prover, exact algebra or balls, on the whole domain shown",
    Status.TESTED: "holds on every instance that was tried, which is no proof",
    Status.ARGUED: "a definition, a cited result or pure logic; no check applies",
    Status.UNDECIDED: "neither proved nor refuted within the time allowed",
    Status.REJECTED: "fails in floating point or in a simulation, without a certificate",
    Status.REFUTED: "false at a witness that is certified in rationals or balls",
    Status.ERROR: "the check crashed",
}
_TRANSCRIBED = (
    "Findings on GLP23 and DLSV23 concern the statements as transcribed from scanned copies. "
    "What looks like damage from scanning is not counted as an erratum."
)
_CONSTANTS = (
    "The best value is where the formula shown stops being true, to about five digits. It speaks "
    "of that step alone, and a formula of another step may allow less."
)


def of(ledger: Ledger, *, stable: bool = False) -> list[Block]:
    """The whole report. With `stable`, nothing in it depends on what a search drew."""
    blocks: list[Block] = [repr(ledger)]
    tally = [[[[s]], _cell(str(n)), _cell(_MEANINGS[s])] for s, n in ledger.counts.items()]
    blocks.append(Table({"status": 0.14, "rows": 0.08, "meaning": 0.78}, tally))
    if any(row.heading.paper in ("GLP23", "DLSV23") for row in ledger.rows):
        blocks.append(_TRANSCRIBED)
    if ledger.unexpected:
        blocks += [Title("Not as expected"), _claims(ledger.unexpected, stable)]
    if errata := [row for row in ledger.only(Status.REFUTED).rows if row.as_expected]:
        rows = [[_cell(_name(r)), _cell(r.heading.says), _cell(r.heading.survives)] for r in errata]
        columns = {"item": 0.2, "refuted claim": 0.45, "what survives": 0.35}
        blocks += [Title("Errata"), Table(columns, rows)]
    if (table := constants(ledger, stable=stable)).rows:
        blocks += [Title("Constants and ranges"), _CONSTANTS, table]
    for paper, group in groupby(ledger.rows, lambda row: row.heading.paper):
        blocks.append(Title(paper))
        if paper in PAPERS:
            blocks.append(getattr(sources, paper.upper()).reference)
        blocks.append(_claims(list(group), stable))
    terms = {term for row in ledger.rows for finding in row.findings for term in finding.terms}
    if terms:
        ordered = sorted(terms, key=lambda term: (term.name.lower(), term.name, term.meaning))
        names = [[[[Math(term.name, term.tex)]], _cell(term.meaning)] for term in ordered]
        blocks += [Title("Notation"), Table({"symbol": 0.25, "meaning": 0.75}, names)]
    return blocks


def _cell(text: str) -> Cell:
    return [[text]]


def _name(row: Row) -> str:
    return f"{row.heading.paper} {row.heading.item}"


def _claims(rows: Sequence[Row], stable: bool) -> Table:
    return Table(
        {"item": 0.16, "status": 0.11, "claim and evidence": 0.73},
        [
            [
                [[row.heading.item], [Aside(row.heading.part)]],
                [[row.status]] + [[f"expected: {row.heading.expect}"]] * (not row.as_expected),
                list(details(row, stable=stable)),
            ]
            for row in rows
        ],
    )


def details(row: Row, *, stable: bool = False) -> Iterator[Line]:
    """What a row says, each formula with its evidence, and the notes."""
    if row.heading.says:
        yield [row.heading.says]
    for finding in row.findings:
        label: list[Span] = [finding.status, " "] if finding.status != row.status else []
        if line := [*label, *_formula(finding)]:
            yield line
        if evidence := _evidence(finding, stable):
            yield [Aside(evidence)]
    for note in (row.heading.note, row.heading.survives):
        if note:
            yield [note]


def _formula(finding: Finding) -> list[Span]:
    if (formula := finding.formula) is None:
        return []
    domain = [Aside(" for "), Math(formula.where, formula.where_latex)] if formula.where else []
    return [Math(formula.text, formula.latex), *domain]


def _evidence(finding: Finding, stable: bool) -> str:
    parts = [finding.evidence]
    if finding.witness and not (stable and finding.margin is not None):
        at = ", ".join(f"{name} = {x}" for name, x in finding.witness.items())
        parts.append(f"{'Tightest at' if finding.status == Status.TESTED else 'At'} {at}.")
    if finding.margin is not None and not stable:
        parts.insert(1, f"{finding.instances} instances; least margin {finding.margin:.2g}.")
    if (found := finding.constant) and found.allowed is not None:
        parts.append(f"Printed {found.name} = {found.printed}; best {_best(finding)}.")
    return " ".join(part for part in parts if part)


def _best(finding: Finding) -> str:
    allowed = finding.constant and finding.constant.allowed
    # The midpoint prints alike wherever the search stopped; JSON has both ends.
    return "" if allowed is None else f"{float(allowed.as_bound(None)):.5g}"


def constants(ledger: Ledger, *, stable: bool = False) -> Table:
    """One line for each constant of a row: as printed, the best for its step, the worst met."""
    columns = {"item": 0.18, "formula": 0.46, "printed": 0.12, "best": 0.12, "worst met": 0.12}
    lines = []
    for row in ledger.rows:
        found = [(f, f.constant) for f in row.findings if f.constant]
        for name in dict.fromkeys(constant.name for _, constant in found):
            same = [(f, constant) for f, constant in found if constant.name == name]
            best = next((_best(f) for f, constant in same if constant.allowed is not None), "")
            worst = next((f"{c.worst:.4g}" for _, c in same if c.worst is not None), "")
            if best or not stable:
                printed = _cell(f"{name} = {same[0][1].printed}")
                shown = [_formula(f) for f, c in same if c.allowed is not None or not stable]
                lines.append([_cell(_name(row)), shown, printed, _cell(best), _cell(worst)])
    if stable:
        del columns["worst met"]
    return Table(columns, [line[: len(columns)] for line in lines])


def plain(line: Line) -> str:
    """A line without any formatting."""
    return "".join(str(span) if isinstance(span, str) else span.text for span in line)

"""`boundkit audit`: check every claim of the papers that ship, or of a user's own."""

from __future__ import annotations

import re
from collections import Counter
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError, quoted
from ...io.documents.blocks import Block, Lines, Tabular, Title
from ...io.writing import check_report
from ...verdicts import Status
from .. import options
from ..options import argument, option, switch
from ..output import print_json, progress, show
from .verify import check_destination, save

if TYPE_CHECKING:
    from proofs_checks import Ledger
    from proofs_checks.claims import Row

# Up to this many rows, the evidence fits on a screen or two and is shown unasked.
_FEW_ROWS = 12


def command(
    target: str | None = argument(
        "[PAPER or FILE]",
        "GLP23, DLSV23 or boundkit (default: all three); a paper's .tex file; or a .toml or .py "
        "file, or a folder of them. Python files are run.",
        None,
    ),
    item: list[str] | None = option(
        "--item", "ITEM", 'Check only this item, such as "Lemma 10" or a label.'
    ),
    status: list[str] | None = option("--status", "S", "Show only rows with this status."),
    details: bool = switch("--details", "Show all the evidence."),
    constants: bool = switch("--constants", "Show the table of constants and ranges."),
    report: list[Path] | None = option("--report", "FILE", "Write a .md, .tex or .html report."),
    certificates: Path | None = option(
        "--certificates", "FOLDER", "Write the certificates of each row, for boundkit verify."
    ),
    force: bool = options.FORCE,
    stable: bool = switch("--stable", "Leave sampled figures out of the report."),
    jobs: str | None = option("--jobs", "K", "Number of worker processes."),
    as_json: bool = options.JSON,
) -> int:
    """Check a paper's claims afresh. The exit status is 0 if every verdict is the expected one."""
    from proofs_checks import audit
    from proofs_checks.claims import STATUSES
    from proofs_checks.reports import records

    wanted = [name.strip().lower() for names in status or () for name in names.split(",")]
    for name in wanted:
        if name not in STATUSES:
            raise InputError(f"--status takes {', '.join(reversed(STATUSES))}, not {quoted(name)}")
    for path in report or ():
        check_report(path, force=force)
    if certificates:
        try:
            certificates.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {certificates}: {error.strerror}") from None
    with progress("auditing") as advance:
        ledger = audit(target, items=item or (), jobs=jobs, progress=advance)
    shown = ledger.only(*wanted) if wanted else ledger
    for path in report or ():
        shown.write(path, stable=stable, force=force)
    if certificates:
        _save_all(certificates, ledger, shown, force=force)
    if as_json:
        claims = [records.of_row(row) for row in shown.rows]
        print_json({"claims": claims, "counts": ledger.counts, "ok": not ledger.unexpected})
    else:
        show(*_report(ledger, shown, details=details, constants=constants))
    surprises = {row.status for row in ledger.unexpected}
    return 0 if not surprises else 3 if surprises <= {Status.UNDECIDED, Status.SKIPPED} else 1


def _save_all(folder: Path, ledger: Ledger, shown: Ledger, *, force: bool) -> None:
    """One file for each row that has certificates. Rows of one name are numbered."""
    files, seen = {}, Counter[str]()
    for row in ledger.rows:
        stem = "-".join(re.findall(r"[a-z0-9]+", str(row.heading).lower()))[:100]
        seen[stem] += 1
        if row.certificates and any(row is other for other in shown.rows):
            files[folder / f"{stem}.{seen[stem]}.json"] = row.certificates
    for path in files:
        check_destination(path, force=force)
    for path, found in files.items():
        save(path, found)


def _report(ledger: Ledger, shown: Ledger, *, details: bool, constants: bool) -> list[Block]:
    from proofs_checks.reports import document

    blocks: list[Block] = []
    explained = [row for row in ledger.rows if not row.as_expected]
    if constants:
        table = document.constants(shown.rows)
        order = itemgetter(0, 2, 3, 4, 1)  # Only the last column wraps, so the formula goes there.
        blocks = [Tabular([*map(order, table.rows)], order(table.header)), ""]
        blocks.append(document.CONSTANTS_NOTE)
    elif details or len(shown.rows) <= _FEW_ROWS:
        explained = [row for row in ledger.rows if row in shown.rows or not row.as_expected]
    else:
        header = (
            "paper",
            "item",
            "label" if shown.rows[0].heading.line else "part",
            "status",
            "claim",
        )
        blocks = [Tabular([*map(_summary, shown.rows)], header), ""]
    for row in explained:
        blocks += [Title(repr(row)), Lines(list(document.details(row))), ""]
    return [*blocks, repr(ledger)]


def _summary(row: Row) -> list[str]:
    heading, found = row.heading, row.findings[0]
    part, says = heading.part, heading.says or str(found.formula or found.evidence)
    if heading.line:  # Of a skipped step, the reason counts.
        part = "".join(heading.labels[:1])
        says = found.formula.text if found.formula and found.checked else found.evidence
        says = "See below." if row.is_suspect else says
    status = row.status if row.as_expected else f"{row.status}!"
    return [heading.paper, heading.item, part, status, says]

"""`boundkit audit`: check every claim of the papers that ship, or of a user's own."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import InputError, quoted
from .. import options

if TYPE_CHECKING:
    from proofs_checks.claims import Row
    from proofs_checks.ledger import Ledger

# Up to this many rows, the evidence fits on a screen or two and is shown unasked.
_FEW_ROWS = 12


def command(
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="[PAPER or FILE]",
            help="GLP23, DLSV23 or boundkit (default: all three); or a .toml or .py file, or a "
            "folder of them. Python files are run.",
        ),
    ] = None,
    item: Annotated[
        list[str] | None,
        typer.Option("--item", metavar="ITEM", help='Check only this item, such as "Lemma 10".'),
    ] = None,
    status: Annotated[
        list[str] | None,
        typer.Option("--status", metavar="S", help="Show only rows with this status."),
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Show all the evidence.")] = False,
    constants: Annotated[
        bool, typer.Option("--constants", help="Show the table of constants and ranges.")
    ] = False,
    report: Annotated[
        list[Path] | None,
        typer.Option("--report", metavar="FILE", help="Write a .md, .tex or .html report."),
    ] = None,
    force: options.Force = False,
    stable: Annotated[
        bool, typer.Option("--stable", help="Leave sampled figures out of the report.")
    ] = False,
    jobs: Annotated[
        str | None, typer.Option("--jobs", metavar="K", help="Number of worker processes.")
    ] = None,
    as_json: options.Json = False,
) -> int:
    """Check a paper's claims afresh. The exit status is 0 if every verdict is the expected one."""
    from proofs_checks.claims import STATUSES
    from proofs_checks.ledger import audit
    from proofs_checks.reports import files, records

    from ...verdicts import Status
    from ..output import print_json, progress

    wanted = [name.strip().lower() for names in status or () for name in names.split(",")]
    for name in wanted:
        if name not in STATUSES:
            raise InputError(f"--status takes {', '.join(reversed(STATUSES))}, not {quoted(name)}")
    for path in report or ():
        files.check_target(path, force=force)
    with progress("auditing") as advance:
        ledger = audit(target, items=item or (), jobs=jobs, progress=advance)
    shown = ledger.only(*wanted) if wanted else ledger
    for path in report or ():
        files.write(shown, path, stable=stable, force=force)
    if as_json:
        claims = [records.of_row(row) for row in shown.rows]
        print_json({"claims": claims, "counts": ledger.counts, "ok": not ledger.unexpected})
    else:
        _print(ledger, shown, details=details, constants=constants)
    surprises = {row.status for row in ledger.unexpected}
    return 0 if not surprises else 3 if surprises == {Status.UNDECIDED} else 1


def _print(ledger: Ledger, shown: Ledger, *, details: bool, constants: bool) -> None:
    from proofs_checks.reports import document

    from ..output import print_note, print_table

    explained = ledger.unexpected
    if constants:
        table = document.constants(shown)
        cells = [["; ".join(map(document.plain, cell)) for cell in row] for row in table.rows]
        order = (0, 2, 3, 4, 1)  # Only the last column wraps, so the formula goes there.
        header = list(table.columns)
        print_table(([_safe(row[i]) for i in order] for row in cells), [header[i] for i in order])
        print()
        print_note(document.CONSTANTS_NOTE)
    elif details or len(shown.rows) <= _FEW_ROWS:
        explained = [row for row in ledger.rows if row in shown.rows or not row.as_expected]
    else:
        print_table(map(_summary, shown.rows), header=("paper", "item", "part", "status", "claim"))
        print()
    wrapper = textwrap.TextWrapper(
        100, "  ", "    ", break_long_words=False, break_on_hyphens=False
    )
    for row in explained:
        print(_safe(repr(row)))
        for line in document.details(row):
            print(wrapper.fill(_safe(document.plain(line))))
        print()
    print_note(repr(ledger))


def _summary(row: Row) -> list[str]:
    heading = row.heading
    says = heading.says or str(row.findings[0].formula or row.findings[0].evidence)
    status = row.status if row.as_expected else f"{row.status}!"
    return [_safe(x) for x in (heading.paper, heading.item, heading.part, status, says)]


def _safe(text: str) -> str:
    """Keep a file's control characters from reaching the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

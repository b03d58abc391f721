"""`boundkit hellinger`: the distance between two laws, and the samples that tell them apart."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import options

if TYPE_CHECKING:
    from ...bounds.mean.testing import SampleSizes
    from ...value import Side

_LAW = "A law such as 'norm(0, 1)', or a data file."


def command(
    first: Annotated[str, typer.Argument(metavar="LAW", help=_LAW)],
    second: Annotated[str, typer.Argument(metavar="LAW", help="The other one.")],
    delta: Annotated[
        str, typer.Option("--delta", metavar="D", help="The most that either error may be.")
    ] = "0.05",
    column: options.Column = None,
    rows: options.Rows = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    digits: options.Digits = options.DIGITS,
    plot: options.Plot = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Find the squared Hellinger distance, and how many samples tell two laws apart."""
    from ...arithmetic.inputs import decimal_text, probability
    from ...bounds.mean.testing import error_curves, sample_sizes
    from ...io.models import read_law
    from ...plots.canvas import check_target, save
    from ..output import print_json, print_note, print_table

    check_target(plot, force=force)
    level = probability(delta)
    reading = options.per_file([first, second], rows, sheet, column=column, decimal=decimal)
    p, q = read_law(first, **reading[0]), read_law(second, **reading[1])
    found = sample_sizes(p.law, q.law, delta=level, digits=digits)
    certified, notes = found.hellinger_squared.certified, [*p.notes, *q.notes]
    if found.hellinger_squared.lower == 1 and (p.law.atoms or q.law.atoms):
        notes.append(
            "The two laws share no mass: an atom overlaps only an atom at exactly the same point. "
            "A file stands for its own values, not for the law that they were drawn from."
        )
    if plot is not None:
        from ...plots.partner import hellinger_figure

        curves = error_curves(found)
        save(hellinger_figure((p.law, q.law), (p.name, q.name), found, curves, level), plot)
    if as_json:
        print_json({**vars(found), "delta": level, "certified": certified, "notes": notes})
        return
    print_note(f"p = {p.name}")
    print_note(f"q = {q.name}")
    print()
    trust = "certified" if certified else "not certified: the digits are estimates"
    print_table([("H^2", found.hellinger_squared, trust), *_rows(found, decimal_text(level))])
    for line in notes:
        print()
        print_note(line)


def _size(n: int | None, side: Side) -> str:
    """A sample size, rounded to its safe side if it is too long to read."""
    from ...value import Value

    if n is None:
        return "unknown"
    return str(n) if n < 10**21 else Value.from_fraction(Fraction(n), side=side, digits=6).text()


def _rows(found: SampleSizes, delta: str) -> list[tuple[Any, ...]]:
    if found.indistinguishable_up_to is None:
        return [("indistinguishable", "at every n", "the two laws are the same")]
    return [
        (
            "indistinguishable up to",
            f"n = {_size(found.indistinguishable_up_to, 'lower')}",
            f"no test has both errors at most {delta} "
            f"(Fact 1 alone: {_size(found.fact1_up_to, 'lower')})",
        ),
        (
            "distinguishable from",
            f"n = {_size(found.distinguishable_from, 'upper')}",
            f"the likelihood-ratio test has both errors at most {delta}"
            if found.distinguishable_from
            else "the distance cannot be told from zero",
        ),
    ]

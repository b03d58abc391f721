"""`boundkit mean`: how well n samples can estimate the mean of a law."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import InputError
from .. import options

if TYPE_CHECKING:
    from ...laws.base import Law

_EMPIRICAL = (
    "These figures are for draws from the file's own values. Its source may have rarer, "
    "larger ones."
)


def command(
    law: Annotated[
        str, typer.Argument(metavar="LAW", help="A law such as 'pareto(b=1.5)', or a data file.")
    ],
    delta: options.Delta,
    n: options.OptionalN = None,
    error: Annotated[
        str | None,
        typer.Option("--error", metavar="E", help="Find the n from which eps stays at most E."),
    ] = None,
    radius: Annotated[
        str | None,
        typer.Option("--radius", metavar="R", help="Find an n whose proven radius is at most R."),
    ] = None,
    check_neighbourhood: Annotated[
        bool, typer.Option("--neighbourhood", help="Test each partner against Definition 15.")
    ] = False,
    column: options.Column = None,
    rows: options.Rows = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    digits: options.Digits = options.DIGITS,
    plot: options.Plot = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Bound the error of estimating a mean, from below and from above."""
    from ...bounds.mean.overview import error_curve, overview
    from ...bounds.mean.partner.neighbourhood import neighbourhood
    from ...io.models import read_law
    from ...io.opening import names_a_file
    from ...plots.canvas import check_target, save
    from ..mean_output import print_overview, record
    from ..output import print_json

    if sum(x is not None for x in (n, error, radius)) != 1:
        raise InputError("give one of -n (the planned sample size), --error and --radius")
    check_target(plot, force=force)
    [reading] = options.per_file([law], rows, sheet, column=column, decimal=decimal)
    read = read_law(law, **reading)
    if names_a_file(law):
        read = replace(read, notes=(*read.notes, _EMPIRICAL))
    size, solved = (n, None) if n is not None else _solve(read.law, error, radius, delta)
    found = overview(read.law, n=size, delta=delta, digits=digits)
    members = {
        name: neighbourhood(found.law, pair.law, n=size, delta=delta, digits=min(digits, 12))
        for name, pair in found.partners.items()
        if pair and check_neighbourhood
    }
    if plot is not None:
        from ...plots.partner import mean_figure

        save(mean_figure(found, error_curve(found.law, found.n, found.delta), read.name), plot)
    if as_json:
        print_json(record(found, members, read))
    else:
        print_overview(found, members, read, solved)


def _solve(p: Law, error: str | None, radius: str | None, delta: str) -> tuple[int, str]:
    """The sample size, and a sentence on what it achieves."""
    from ...bounds.mean.sample_size import error_sample_size, radius_sample_size

    if error is not None:
        n = error_sample_size(p, error=error, delta=delta)
        return n, (
            f"eps is at most {error} for every n from {n} on. For the n at which an estimator is "
            "proven to be that accurate, use --radius."
        )
    n = radius_sample_size(p, radius=radius, delta=delta)
    return n, f"At n = {n}, the proven radius of median-of-means is at most {radius}."

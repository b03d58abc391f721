"""`boundkit mean`: how well n samples can estimate the mean of a law."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated

from ...errors import InputError
from .. import options
from ..options import argument, option, switch
from ..output import print_json, show

if TYPE_CHECKING:
    from ...laws.base import Law

_EMPIRICAL = (
    "These figures are for draws from the file's own values. Its source may have rarer, "
    "larger ones."
)


def command(
    *,
    law: Annotated[str, argument("LAW", "A law such as 'pareto(b=1.5)', or a data file.")],
    delta: options.Delta,
    n: options.OptionalN = None,
    error: Annotated[
        str | None, option("--error", "E", "Find the n from which eps stays at most E.")
    ] = None,
    radius: Annotated[
        str | None, option("--radius", "R", "Find an n whose proven radius is at most R.")
    ] = None,
    check_neighbourhood: Annotated[
        bool, switch("--neighbourhood", "Test each partner against Definition 15.")
    ] = False,
    reading: options.ColumnReading,
    digits: options.Digits = options.DIGITS,
    drawing: options.Drawing,
    as_json: options.Json = False,
) -> None:
    """Bound the error of estimating a mean, from below and from above."""
    from ...arithmetic.inputs import probability
    from ...bounds.mean.overview import error_curve, overview
    from ...bounds.mean.partner.neighbourhood import neighbourhood
    from ...io.models import read_law
    from ...io.opening import names_a_file
    from ..mean_output import record, report

    if sum(x is not None for x in (n, error, radius)) != 1:
        raise InputError("give one of -n (the planned sample size), --error and --radius")
    level = probability(delta)
    read = read_law(law, **reading.per_file(law)[0])
    if names_a_file(law):
        read = replace(read, notes=(*read.notes, _EMPIRICAL))
    size, solved = (n, None) if n is not None else _solve(read.law, error, radius, level)
    found = overview(read.law, n=size, delta=level, digits=digits)
    members = {
        name: neighbourhood(found.law, pair.law, n=found.n, delta=level, digits=min(digits, 12))
        for name, pair in found.partners.items()
        if pair and check_neighbourhood
    }
    if drawing.plot:
        from ...plots.canvas import save
        from ...plots.partner import mean_figure

        save(
            mean_figure(found, error_curve(found.law, found.n, found.delta), read.name),
            drawing.plot,
        )
    if as_json:
        print_json(record(found, members, read))
    else:
        show(*report(found, members, read, solved))


def _solve(p: Law, error: str | None, radius: str | None, delta: Fraction) -> tuple[int, str]:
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

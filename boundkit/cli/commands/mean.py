"""`boundkit mean`: how well n samples can estimate the mean of a law."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import boundkit as bk

from ...errors import InputError
from ...io.opening import names_a_file
from .. import options
from ..options import argument, option, switch
from ..output import print_json, show

_EMPIRICAL = (
    "These figures are for draws from the file's own values. Its source may have rarer, "
    "larger ones."
)


def command(
    *,
    law: str = argument("LAW", "A law such as 'pareto(b=1.5)', or a data file."),
    delta: str = options.DELTA,
    n: str | None = options.N,
    error: str | None = option("--error", "E", "Find the n from which eps stays at most E."),
    radius: str | None = option("--radius", "R", "Find an n whose proven radius is at most R."),
    check_neighbourhood: bool = switch(
        "--neighbourhood", "Test each partner against Definition 15."
    ),
    reading: options.ColumnOptions,
    digits: int = options.DIGITS,
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> None:
    """Bound the error of estimating a mean, from below and from above."""
    from ...bounds.mean.overview import error_curve
    from ...numerics.inputs import probability
    from ..mean_output import record, report

    if sum(x is not None for x in (n, error, radius)) != 1:
        raise InputError("give one of -n (the planned sample size), --error and --radius")
    level = probability(delta)
    read = bk.io.read_law(law, **reading.per_file(law)[0])
    if names_a_file(law):
        read = replace(read, notes=(*read.notes, _EMPIRICAL))
    size, solved = (n, None) if n is not None else _solve(read.law, error, radius, level)
    found = bk.overview(read.law, n=size, delta=level, digits=digits)
    members = {
        name: bk.neighbourhood(found.law, pair.law, n=found.n, delta=level, digits=min(digits, 12))
        for name, pair in found.partners.items()
        if pair and check_neighbourhood
    }
    if drawing.plot:
        from ...plots.partner import mean_figure

        drawing.save(mean_figure(found, error_curve(found.law, found.n, level), read.name))
    if as_json:
        print_json(record(found, members, read))
    else:
        show(*report(found, members, read, solved))


def _solve(p: bk.Law, error: str | None, radius: str | None, delta: Fraction) -> tuple[int, str]:
    """The sample size, and a sentence on what it achieves."""
    if error is not None:
        n = bk.error_sample_size(p, error=error, delta=delta)
        return n, (
            f"eps is at most {error} for every n from {n} on. For the n at which an estimator is "
            "proven to be that accurate, use --radius."
        )
    assert radius is not None
    n = bk.radius_sample_size(p, radius=radius, delta=delta)
    return n, f"At n = {n}, the proven radius of median-of-means is at most {radius}."

"""`boundkit hellinger`: the distance between two laws, and the samples that tell them apart."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import boundkit as bk

from ...io.documents.blocks import Tabular
from .. import options
from ..options import argument, option
from ..output import paragraphs, print_json, show

if TYPE_CHECKING:
    from ...bounds.mean.testing import SampleSizes
    from ...value import Side


def command(
    *,
    first: str = argument("LAW", "A law such as 'norm(0, 1)', or a data file."),
    second: str = argument("LAW", "The other one."),
    delta: str = option("--delta", "D", "The most that either error may be.", "0.05"),
    reading: options.ColumnOptions,
    digits: int = options.DIGITS,
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> None:
    """Find the squared Hellinger distance, and how many samples tell two laws apart."""
    from ...bounds.mean.testing import error_curves
    from ...numerics.inputs import decimal_text, probability

    level = probability(delta)
    for_p, for_q = reading.per_file(first, second)
    p, q = bk.io.read_law(first, **for_p), bk.io.read_law(second, **for_q)
    found = bk.sample_sizes(p.law, q.law, delta=level, digits=digits)
    certified, notes = found.hellinger_squared.certified, [*p.notes, *q.notes]
    if found.hellinger_squared.lower == 1 and (p.law.atoms or q.law.atoms):
        notes.append(
            "The two laws share no mass: an atom overlaps only an atom at exactly the same point. "
            "A file stands for its own values, not for the law that they were drawn from."
        )
    if drawing.plot:
        from ...plots.partner import hellinger_figure

        curves = error_curves(found)
        drawing.save(hellinger_figure((p.law, q.law), (p.name, q.name), found, curves, level))
    if as_json:
        print_json({**vars(found), "delta": level, "certified": certified, "notes": notes})
        return
    trust = "certified" if certified else "not certified: the digits are estimates"
    table = Tabular([("H^2", found.hellinger_squared, trust), *_rows(found, decimal_text(level))])
    show(f"p = {p.name}", f"q = {q.name}", "", table, *paragraphs(notes))


def _size(n: int | None, side: Side) -> str:
    """A sample size, rounded to its safe side if it is too long to read."""
    if n is None:
        return "unknown"
    return str(n) if n < 10**21 else bk.Value.from_fraction(Fraction(n), side=side, digits=6).text()


def _rows(found: SampleSizes, delta: str) -> list[tuple[str, str, str]]:
    if found.indistinguishable_up_to is None:
        return [("indistinguishable", "at every n", "the two laws are the same")]
    return [
        (
            "indistinguishable up to",
            f"n = {_size(found.indistinguishable_up_to, 'lower')}",
            f"no test has both errors at most {delta}",
        ),
        ("", f"n = {_size(found.fact1_up_to, 'lower')}", "the same, by Fact 1 as printed"),
        (
            "distinguishable from",
            f"n = {_size(found.distinguishable_from, 'upper')}",
            f"the likelihood-ratio test has both errors at most {delta}"
            if found.distinguishable_from
            else "the distance cannot be told from zero",
        ),
    ]

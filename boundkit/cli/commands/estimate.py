"""`boundkit estimate`: a mean or a location from a file of data, with its error bar."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import combinations
from typing import Any

import boundkit as bk
import estimators

from ...errors import InputError, OutsideError, UnmetHypothesisError
from ...io.documents.blocks import Verbatim
from .. import options
from ..estimate_input import read_data, read_region
from ..options import argument, option, switch
from ..output import print_json, show

_ROUGH = 6  # digits of a location's radius, which a search has tuned no further
_LATEX_DIGITS = 3
_PLOTTED = [10 ** (-j / 12) for j in range(1, 25)]  # shares of the data, from a hundredth up
_NO_RADIUS = (
    "No radius can be proven from data alone: a rare large value that the sample missed could move "
    "the mean anywhere. If the values lie in a known range, pass it as --support 0,1; or pass --sd "
    "with a bound on the true standard deviation."
)
# What each option needs one of.
_NEEDS = {
    "--column": ("FILE",),
    "--minus": ("--column",),
    "--centre": ("--max-norm",),
    "--guess": ("--radius",),
    "--dim": ("--radius",),
    **dict.fromkeys(("--anytime", "--radius", "--plot"), ("--support", "--max-norm")),
}
_CONFLICTS = [
    ("FILE", "--guess"),
    ("--minus", "--model"),
    ("--radius", "--latex"),
    ("--radius", "--plot"),
]


def command(
    *,
    file: str | None = argument("FILE", "A table with a sample in each row, or - for stdin.", None),
    delta: str = options.DELTA,
    columns: list[str] | None = option(
        "--column",
        "NAME",
        "A column's name, or its number from 1. For vectors, repeat it, or give 2:769.",
    ),
    minus: str | None = option(
        "--minus", "NAME", "A column to subtract from --column, row by row: a paired difference."
    ),
    support: str | None = option(
        "--support", "LOW,HIGH", "A range that holds every value, such as 0,1. One end may be inf."
    ),
    max_norm: str | None = option("--max-norm", "R", "A bound on the norm of each row."),
    centre: str | None = option(
        "--centre", "C", "With --max-norm: the point that it is measured from, as 1,2,3."
    ),
    sd: str | None = option("--sd", "S", "A bound on the true standard deviation."),
    model: str | None = option(
        "--model",
        "LAW",
        "The law of the noise, or a TOML or JSON model file. Estimates a location.",
    ),
    anytime: bool = switch("--anytime", "Valid however you chose when to stop collecting data."),
    radius: str | None = option(
        "--radius", "R", "Plan: how many samples give this half-width? FILE is then a pilot."
    ),
    guess: str | None = option("--guess", "LAW", "With --radius: a law in place of a pilot."),
    dim: str | None = option("--dim", "D", "With --radius and no pilot: the vectors' dimension."),
    method: str | None = option(
        "--method", "NAME", "One method in place of the default; a wrong name lists them."
    ),
    seed: int | None = option("--seed", "K", "Repeat a run. By default, a fresh seed.", min=0),
    reading: options.FileOptions,
    digits: int | None = option("--digits", "K", "Significant digits: 12, or 3 with --latex."),
    latex: bool = switch("--latex", "Print the guarantee as LaTeX for a paper."),
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> None:
    """Estimate a mean or a location from independent samples, or plan how many to draw.

    A guarantee needs one of --support, --max-norm, --sd and --model, known without looking at
    these data. With --minus, a range or a norm is that of each of the two columns.
    """
    from ...numerics.inputs import digit_count, probability

    asked: dict[str, Any] = {"delta": probability(delta), "method": method}
    shown = digit_count(options.DEFAULT_DIGITS if digits is None else digits)
    _check_options(
        {"--support": support, "--max-norm": max_norm, "--sd": sd, "--model": model},
        {"FILE": file, "--column": columns, "--minus": minus, "--centre": centre},
        {"--radius": radius, "--guess": guess, "--dim": dim, "--anytime": anytime or None},
        {"--latex": latex or None, "--plot": drawing.plot},
    )
    if file == model == "-":
        raise InputError("standard input (-) can be read only once")
    law = guess if model is None else model
    named = None if law is None else bk.io.read_model(law, decimal=reading.decimal)
    if model is None:
        asked |= read_region(support, centre) | {"max_norm": max_norm, "anytime": anytime}
    if file is None:
        if radius is None:
            raise InputError("give a FILE of data, or - for standard input")
        return _print_plan(named and named.law, as_json, radius=radius, dim=dim, **asked)
    bounded = support is not None or max_norm is not None
    size = getattr(named.law, "dim", None) if named else None
    table = read_data(file, columns or [], minus, size, bounded, **reading.per_file(file)[0])
    x, other = (table.values, None) if minus is None else table.values.T

    def mean(n: int) -> estimators.Estimate:
        others = None if other is None else other[:n]
        found = estimators.estimate_mean(
            x[:n], minus=others, sd=sd, rng=seed, digits=shown, **asked
        )
        return found if found.assumed else replace(found, notes=(*found.notes, _NO_RADIUS))

    try:
        if radius is not None:
            return _print_plan(x, as_json, minus=other, radius=radius, dim=dim, **asked)
        if named is None:
            found = mean(len(x))
        else:
            found = estimators.locate(
                x, model=named.law, rng=seed, digits=min(shown, _ROUGH), **asked
            )
            assumed = f"independent samples of the location plus noise from {named.name}"
            found = replace(found, assumed=assumed, notes=(*named.notes, *found.notes))
    except OutsideError as error:  # Name the sample by its place in the file.
        row, *column = error.index if x[0].size > 1 else (error.index[0], error.name == "minus")
        place = table.place(row, next(iter(column), None))
        raise UnmetHypothesisError(f"{place} {error.complaint}") from None
    statement = {"latex": found.latex(digits=digits or _LATEX_DIGITS)} if latex else {}
    if drawing.plot:
        from ...plots.arrival import arrival_figure

        sizes = sorted({math.ceil(found.n * share) for share in _PLOTTED} - {found.n})
        drawing.save(arrival_figure([*map(mean, sizes), found], ", ".join(table.header or ())))
    names = table.header or ()
    if as_json:
        print_json(found.to_dict() | {"column": ", ".join(names) or None} | statement)
    else:
        show(*([Verbatim(statement["latex"])] if latex else found.document(names)))


def _check_options(hypotheses: dict[str, Any], *others: dict[str, Any]) -> None:
    given = [flag for each in (hypotheses, *others) for flag, x in each.items() if x is not None]
    for first, second in [*combinations(hypotheses, 2), *_CONFLICTS]:
        if first in given and second in given:
            raise InputError(f"give {first} or {second}, not both")
    for flag in given:
        if not set(needs := _NEEDS.get(flag, given)) & set(given):
            raise InputError(f"{flag} needs {' or '.join(needs)}")


def _print_plan(like: Any, as_json: bool, **asked: Any) -> None:
    plan = estimators.plan_mean(like, **asked)
    if as_json:
        print_json(vars(plan))
    else:
        show(*plan.document())

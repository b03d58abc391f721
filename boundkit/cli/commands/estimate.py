"""`boundkit estimate`: a mean or a location from a file of data, with its error bar."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError
from .. import options

if TYPE_CHECKING:
    from ...io.models import Found

_ROUGH = 6  # digits of a location's radius, which a search has tuned no further
_NO_RADIUS = (
    "No radius can be proven from data alone: a rare large value that the sample missed could move "
    "the mean anywhere. Pass --sd with a bound on the true standard deviation to get one."
)


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A table, or - for standard input.")],
    delta: options.Delta,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="NAME",
            help="A column's name, or its number from 1. Repeat it for a model in d dimensions.",
        ),
    ] = None,
    sd: Annotated[
        str | None,
        typer.Option(
            "--sd",
            metavar="S",
            help="A bound on the true standard deviation, known without looking at these data.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="LAW",
            help="The law of the noise, or a TOML or JSON model file. Estimates a location.",
        ),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            "--method",
            metavar="NAME",
            help="catoni, median_of_means, sample_mean, lee_valiant or trimmed_mean; with --model, "
            "smoothed, order or sample_mean. By default, the one with the smallest proven radius.",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option("--seed", metavar="K", min=0, help="Repeat a run. By default, a fresh seed."),
    ] = None,
    rows: options.Rows = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    digits: options.Digits = options.DIGITS,
    as_json: options.Json = False,
) -> None:
    """Estimate a mean, or a location under a known noise law, from independent samples."""
    import numpy as np

    import estimators

    from ...arithmetic.inputs import digit_count, probability
    from ...io.models import read_model
    from ..output import print_json, print_note, print_table

    probability(delta)
    digits = digit_count(digits)
    if model is not None and sd is not None:
        raise InputError("give --sd or --model, not both: a model already fixes the spread")
    if file == model == "-":
        raise InputError("standard input (-) can be read only once")
    [reading] = options.per_file([file], rows, sheet, decimal=decimal)
    noise = None if model is None else read_model(model, decimal=decimal)
    values, column = _samples(file, columns or [], reading, noise)
    asked: dict[str, Any] = {"delta": delta, "method": method, "rng": seed}
    if noise is None:
        found = estimators.estimate_mean(values, sd=sd, **asked, digits=digits)
        assumed = sd and f"independent samples with standard deviation at most {sd}"
        notes = [*found.notes, _NO_RADIUS] if sd is None else [*found.notes]
    else:
        found = estimators.locate(values, model=noise.law, **asked, digits=min(digits, _ROUGH))
        assumed = f"independent samples of the location plus noise from {noise.name}"
        notes = [*noise.notes, *found.notes]
    answer = {
        **vars(found),
        "estimate": np.asarray(found.estimate).tolist(),
        "certified": found.radius is not None and found.radius.certified,
        "candidates": {name: vars(candidate) for name, candidate in found.candidates.items()},
        "column": column or None,
        "assumed": assumed,
    }
    if as_json:
        print_json({**answer, "notes": notes})
        return
    print_table(_summary(answer, delta))
    if candidates := answer["candidates"]:
        print()
        lines = [
            (name, repr(c["estimate"]), c["radius"] or "none") for name, c in candidates.items()
        ]
        print_table(lines, header=("estimator", "estimate", "proven radius"))
    for note in notes:
        print()
        print_note(note)


def _summary(answer: dict[str, Any], delta: str) -> list[tuple[str, Any]]:
    # Estimates are printed in full, because the radius is measured from that very number.
    rows: list[tuple[str, Any]] = [("estimate", repr(answer["estimate"]))]
    if (radius := answer["radius"]) is None:
        rows.append(("radius", "none proven"))
    else:
        basis = "certified" if radius.certified else "not certified"
        rows.append(("radius", f"{radius}  (fails with probability at most {delta}; {basis})"))
    if (plug_in := answer["plug_in_radius"]) is not None:
        rows.append(("plug-in radius", f"{plug_in:.3g}  (no guarantee: it trusts the sample's sd)"))
    rows += [
        ("method", answer["method" if answer["candidates"] else "description"]),
        ("n", answer["n"]),
    ]
    named = {"column": "column", "sample_sd": "sample's sd", "assumed": "assumed", "seed": "seed"}
    rows += [(label, answer[key]) for key, label in named.items() if answer[key] is not None]
    return rows + [(key.replace("_", " "), x) for key, x in answer["tuning"].items()]


def _samples(
    file: str, columns: list[str], reading: dict[str, Any], noise: Found[Any] | None
) -> tuple[Any, str | None]:
    """One column, or as many as the model has dimensions, and their names."""
    from ...io.tables import read_column, read_table

    if (dim := noise and getattr(noise.law, "dim", None)) is None:
        if len(columns) > 1:
            raise InputError("give one --column, or a model in as many dimensions")
        column = read_column(file, column=next(iter(columns), None), **reading)
        return column.values, column.name
    table = read_table(file, columns=columns, **reading)
    if table.values.shape[1] != dim:
        raise InputError(
            f"the model has {dim} dimensions, but {table.values.shape[1]} columns of {file} were "
            "read; pick them with --column, once for each"
        )
    return table.values, ", ".join(table.header or ())

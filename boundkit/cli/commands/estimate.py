"""`boundkit estimate`: a mean or a location from a file of data, with its error bar."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError
from .. import options

if TYPE_CHECKING:
    from estimators.location.plan import Location
    from estimators.mean.error_bar import ErrorBar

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
            "smoothed, order or mean. By default, the one with the smallest proven radius.",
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
    from ...arithmetic.inputs import digit_count, probability
    from ..output import print_json, print_note, print_table

    probability(delta)
    digits = digit_count(digits)
    if model is not None and sd is not None:
        raise InputError("give --sd or --model, not both: a model already fixes the spread")
    if file == model == "-":
        raise InputError("standard input (-) can be read only once")
    [reading] = options.per_file([file], rows, sheet, decimal=decimal)
    if model is None:
        answer, notes = _mean(file, columns or [], reading, delta, sd, method, seed, digits)
    else:
        answer, notes = _location(file, columns or [], reading, delta, model, method, seed, digits)
    if as_json:
        print_json({**answer, "notes": notes})
        return
    print_table(_summary(answer, delta))
    if candidates := answer.get("candidates"):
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
    if (plug_in := answer.get("plug_in_radius")) is not None:
        rows.append(("plug-in radius", f"{plug_in:.3g}  (no guarantee: it trusts the sample's sd)"))
    rows += [("method", answer.get("description", answer["method"])), ("n", answer["n"])]
    named = {"column": "column", "sample_sd": "sample's sd", "assumed": "assumed", "seed": "seed"}
    rows += [(label, answer[key]) for key, label in named.items() if answer.get(key) is not None]
    return rows + [(key.replace("_", " "), x) for key, x in answer.get("tuning", {}).items()]


def _mean(
    file: str,
    columns: list[str],
    reading: dict[str, Any],
    delta: str,
    sd: str | None,
    method: str | None,
    seed: int | None,
    digits: int,
) -> tuple[dict[str, Any], list[str]]:
    from estimators.mean.error_bar import estimate_mean

    from ...io.tables import read_column

    if len(columns) > 1:
        raise InputError("a mean is estimated for one --column at a time")
    column = read_column(file, column=next(iter(columns), None), **reading)
    method = method and method.lower().replace("-", "_")
    bar: ErrorBar = estimate_mean(
        column.values, delta=delta, sd=sd, method=method, rng=seed, digits=digits
    )
    answer = {
        **vars(bar),
        "candidates": {name: vars(candidate) for name, candidate in bar.candidates.items()},
        "column": column.name,
        "assumed": sd and f"independent samples with standard deviation at most {sd}",
    }
    return answer, [*bar.notes, *[_NO_RADIUS] * (sd is None)]


def _location(
    file: str,
    columns: list[str],
    reading: dict[str, Any],
    delta: str,
    model: str,
    method: str | None,
    seed: int | None,
    digits: int,
) -> tuple[dict[str, Any], list[str]]:
    from dataclasses import replace

    import numpy as np

    from estimators.location.locate import locate

    from ...io.models import read_model
    from ...io.tables import read_column, read_table

    noise = read_model(model, decimal=reading["decimal"])
    if (dim := getattr(noise.law, "dim", None)) is None:
        if len(columns) > 1:
            raise InputError("the model has one dimension, so give one --column")
        column = read_column(file, column=next(iter(columns), None), **reading)
        values, name = column.values, column.name
    else:
        table = read_table(file, columns=columns, **reading)
        values, name = table.values, ", ".join(table.header or ())
        if values.shape[1] != dim:
            raise InputError(
                f"the model has {dim} dimensions, but {values.shape[1]} columns of {file} were "
                "read; pick them with --column, once for each"
            )
    method = method and method.lower().replace("-", "_")
    found: Location = locate(values, model=noise.law, delta=delta, method=method, rng=seed)
    answer = {
        "estimate": np.asarray(found.estimate).tolist(),
        "radius": replace(found.radius, digits=min(digits, found.radius.digits)),
        "certified": found.radius.certified,
        "method": found.method,
        "description": found.description,
        "n": found.n,
        "column": name or None,
        "assumed": f"independent samples of the location plus noise from {noise.name}",
        "seed": found.seed,
        "tuning": dict(found.tuning),
    }
    return answer, [*noise.notes, *found.notes]

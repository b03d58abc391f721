"""`boundkit estimate`: a mean or a location from a file of data, with its error bar."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import boundkit as bk
import estimators

from ...errors import InputError
from ...io.documents.blocks import Block, Tabular
from .. import options
from ..options import argument, option
from ..output import paragraphs, print_json, show

if TYPE_CHECKING:
    from ...io.models import NamedLaw
    from ...numerics.floats import Array

_ROUGH = 6  # digits of a location's radius, which a search has tuned no further
_NO_RADIUS = (
    "No radius can be proven from data alone: a rare large value that the sample missed could move "
    "the mean anywhere. Pass --sd with a bound on the true standard deviation to get one."
)


def command(
    *,
    file: str = argument("FILE", "A table, or - for standard input."),
    delta: str = options.DELTA,
    columns: list[str] | None = option(
        "--column",
        "NAME",
        "A column's name, or its number from 1. Repeat it for a model in d dimensions.",
    ),
    sd: str | None = option(
        "--sd", "S", "A bound on the true standard deviation, known without looking at these data."
    ),
    model: str | None = option(
        "--model",
        "LAW",
        "The law of the noise, or a TOML or JSON model file. Estimates a location.",
    ),
    method: str | None = option(
        "--method",
        "NAME",
        "catoni, median_of_means, sample_mean, lee_valiant or trimmed_mean; with --model, "
        "smoothed, order or sample_mean. By default, the one with the smallest proven radius.",
    ),
    seed: int | None = option("--seed", "K", "Repeat a run. By default, a fresh seed.", min=0),
    reading: options.FileOptions,
    digits: int = options.DIGITS,
    as_json: bool = options.JSON,
) -> None:
    """Estimate a mean, or a location under a known noise law, from independent samples."""
    import numpy as np

    from ...numerics.inputs import digit_count, probability

    level, digits = probability(delta), digit_count(digits)
    if model is not None and sd is not None:
        raise InputError("give --sd or --model, not both: a model already fixes the spread")
    if file == model == "-":
        raise InputError("standard input (-) can be read only once")
    [keywords] = reading.per_file(file)
    noise = None if model is None else bk.io.read_model(model, decimal=reading.decimal)
    values, column = _samples(file, columns or [], keywords, noise)
    asked: dict[str, Any] = {"delta": level, "method": method, "rng": seed}
    if noise is None:
        found = estimators.estimate_mean(values, sd=sd, **asked, digits=digits)
        assumed = sd and f"independent samples with standard deviation at most {sd}"
        notes = [*found.notes, _NO_RADIUS] if sd is None else [*found.notes]
    else:
        found = estimators.locate(values, model=noise.law, **asked, digits=min(digits, _ROUGH))
        assumed = f"independent samples of the location plus noise from {noise.name}"
        notes = [*noise.notes, *found.notes]
    # Estimates are printed in full, because the radius is measured from that very number.
    estimate = np.asarray(found.estimate).tolist()
    facts = {"column": column or None, "assumed": assumed}
    if as_json:
        candidates = {name: vars(each) for name, each in found.candidates.items()}
        certified = found.radius is not None and found.radius.certified
        exact = {"estimate": estimate, "certified": certified, "candidates": candidates}
        print_json({**vars(found), **exact, **facts, "notes": notes})
        return
    blocks: list[Block] = [Tabular([("estimate", repr(estimate)), *_rows(found, delta, **facts)])]
    if lines := [(k, repr(x.estimate), x.radius or "none") for k, x in found.candidates.items()]:
        blocks += ["", Tabular(lines, ("estimator", "estimate", "proven radius"))]
    show(*blocks, *paragraphs(notes))


def _rows(
    found: estimators.Estimate, delta: str, column: str | None, assumed: str | None
) -> list[tuple[str, object]]:
    radius = "none proven"
    if found.radius is not None:
        basis = "certified" if found.radius.certified else "not certified"
        radius = f"{found.radius}  (fails with probability at most {delta}; {basis})"
    rows: dict[str, object] = {"radius": radius}
    if (plug_in := found.plug_in_radius) is not None:
        rows["plug-in radius"] = f"{plug_in:.3g}  (no guarantee: it trusts the sample's sd)"
    rows |= {"method": found.method if found.candidates else found.description, "n": found.n}
    rows |= {"column": column, "sample's sd": found.sample_sd, "assumed": assumed}
    rows |= {"seed": found.seed, **{key.replace("_", " "): x for key, x in found.tuning.items()}}
    return [(label, x) for label, x in rows.items() if x is not None]


def _samples(
    file: str, columns: list[str], keywords: dict[str, Any], noise: NamedLaw[object] | None
) -> tuple[Array, str]:
    """One column, or as many as the model has dimensions, and their names."""
    if (dim := noise and getattr(noise.law, "dim", None)) is None:
        if len(columns) > 1:
            raise InputError("give one --column, or a model in as many dimensions")
        column = bk.io.read_column(file, column=next(iter(columns), None), **keywords)
        return column.values, column.name
    table = bk.io.read_table(file, columns=columns, **keywords)
    if table.values.shape[1] != dim:
        raise InputError(
            f"the model has {dim} dimensions, but {table.values.shape[1]} columns of {file} were "
            "read; pick them with --column, once for each"
        )
    return table.values, ", ".join(table.header or ())

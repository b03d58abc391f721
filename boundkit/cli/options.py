"""Options that mean the same in every command. Numbers stay text, so that they are read exactly."""

from pathlib import Path
from typing import Annotated

import typer

_N = typer.Option("-n", "--n", metavar="N", help="Sample size, such as 1000 or 1e6.")
_DELTA = typer.Option("--delta", metavar="D", help="Failure probability, such as 0.05 or 1e-9.")

N = Annotated[str, _N]
OptionalN = Annotated[str | None, _N]
Delta = Annotated[str, _DELTA]
OptionalDelta = Annotated[str | None, _DELTA]
Digits = Annotated[int, typer.Option("--digits", metavar="K", help="Significant digits.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Plot = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", help="Draw a figure to a .png, .pdf or .svg file."),
]
Column = Annotated[
    str | None,
    typer.Option(
        "--column", metavar="NAME", help="The column to read: a name, or a number from 1."
    ),
]
DecimalMark = Annotated[
    str | None,
    typer.Option(
        "--decimal", metavar="MARK", help="A file's decimal mark, '.' or ',', if ambiguous."
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="K", min=0, help="Seed of all randomness.")]

DIGITS = 12

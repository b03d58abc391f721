"""Options that mean the same in every command. Numbers stay text, so that they are read exactly."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError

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
Rows = Annotated[
    list[str] | None,
    typer.Option("--rows", metavar="A:B", help="The lines of a file that hold data: 2:40, or 3:."),
]
Sheet = Annotated[
    list[str] | None,
    typer.Option(
        "--sheet", metavar="NAME", help="The sheet of an .xlsx, or array of an .npz file."
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that boundkit did not write.")]
Seed = Annotated[int, typer.Option("--seed", metavar="K", min=0, help="Seed of all randomness.")]

DIGITS = 12


def per_file(
    sources: Sequence[str], rows: list[str] | None, sheet: list[str] | None, **shared: Any
) -> list[dict[str, Any]]:
    """The reader's keywords for each argument. --rows and --sheet are given once for each file."""
    from ..io.opening import names_a_file

    if list(sources).count("-") > 1:
        raise InputError("standard input (-) can be read only once")
    keywords = [dict(shared) for _ in sources]
    files = [own for own, source in zip(keywords, sources, strict=True) if names_a_file(source)]
    for option, values in {"rows": rows, "sheet": sheet}.items():
        if values and len(values) != len(files):
            raise InputError(
                f"give --{option} once for each file, of which there are {len(files)}, in their "
                f"order; --{option} '' leaves a file as it is"
            )
        for own, value in zip(files, values or (), strict=False):
            own[option] = value or None
    return keywords

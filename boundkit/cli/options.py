"""Options that mean the same in every command. Numbers stay text, so that they are read exactly.

A dataclass here is a group of options, which a command takes as one parameter.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError

DIGITS = 12


def option(flags: str, metavar: str, meaning: str, least: int | None = None) -> object:
    """An option that takes a value. Spaces part its spellings, as in "-n --n"."""
    return typer.Option(*flags.split(), metavar=metavar, help=meaning, min=least)


def switch(flag: str, meaning: str) -> object:
    """An option that takes no value."""
    return typer.Option(flag, help=meaning)


def argument(metavar: str, meaning: str) -> object:
    """A value that is given without a flag."""
    return typer.Argument(metavar=metavar, help=meaning)


_DELTA = option("--delta", "D", "Failure probability, such as 0.05 or 1e-9.")

OptionalN = Annotated[str | None, option("-n --n", "N", "Sample size, such as 1000 or 1e6.")]
Delta = Annotated[str, _DELTA]
OptionalDelta = Annotated[str | None, _DELTA]
Digits = Annotated[int, option("--digits", "K", "Significant digits.")]
Json = Annotated[bool, switch("--json", "Print one JSON object and nothing else.")]
Force = Annotated[bool, switch("--force", "Replace a file that boundkit did not write.")]
Seed = Annotated[int, option("--seed", "K", "Seed of all randomness.", least=0)]


@dataclass(frozen=True)
class Reading:
    """How files are read. --rows and --sheet are given once for each file."""

    rows: Annotated[
        list[str] | None,
        option("--rows", "A:B", "The lines of a file that hold data: 2:40, or 3:."),
    ] = None
    sheet: Annotated[
        list[str] | None,
        option("--sheet", "NAME", "The sheet of an .xlsx, or array of an .npz file."),
    ] = None
    decimal: Annotated[
        str | None, option("--decimal", "MARK", "A file's decimal mark, '.' or ',', if ambiguous.")
    ] = None

    def per_file(self, *sources: str) -> list[dict[str, Any]]:
        """The reader's keywords for each of these arguments."""
        from ..io.opening import names_a_file

        if sources.count("-") > 1:
            raise InputError("standard input (-) can be read only once")
        keywords = [vars(self) | {"rows": None, "sheet": None} for _ in sources]
        files = [own for own, source in zip(keywords, sources, strict=True) if names_a_file(source)]
        for name, values in {"rows": self.rows, "sheet": self.sheet}.items():
            if values and len(values) != len(files):
                raise InputError(
                    f"give --{name} once for each file, of which there are {len(files)}, in their "
                    f"order; --{name} '' leaves a file as it is"
                )
            for own, value in zip(files, values or (), strict=False):
                own[name] = value or None
        return keywords


@dataclass(frozen=True)
class ColumnReading(Reading):
    """How one column of each file is read."""

    column: Annotated[
        str | None, option("--column", "NAME", "The column to read: a name, or a number from 1.")
    ] = None


@dataclass(frozen=True)
class Drawing:
    """Where a figure goes. A file that must not be written is refused before the work is done."""

    plot: Annotated[
        Path | None, option("--plot", "FILE", "Draw a figure to a .png, .pdf or .svg file.")
    ] = None
    force: Force = False

    def __post_init__(self) -> None:
        if self.plot:
            from ..plots.canvas import check_target

            check_target(self.plot, force=self.force)


def ungrouped(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """The command with each group's options as parameters of their own, as Typer needs them."""
    flat: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += inspect.signature(groups[name]).parameters.values()
        else:
            flat.append(parameter)

    def run(**given: object) -> int | None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(field.name) for field in fields(group)))
        return command(**given)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    vars(run)["__signature__"], run.__doc__ = signature, command.__doc__
    return run

"""Options that mean the same in every command. Numbers stay text, so that they are read exactly.

A dataclass here is a group of options, which a command takes as one parameter.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..errors import InputError
from ..io.opening import names_a_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_DIGITS = 12


def option(flags: str, metavar: str, meaning: str, default: object = None, **limits: Any) -> Any:
    """An option with a value, which is required if `default` is `...`. Spaces part its flags."""
    return typer.Option(default, *flags.split(), metavar=metavar, help=meaning, **limits)


def switch(flag: str, meaning: str) -> Any:
    """An option without a value."""
    return typer.Option(False, flag, help=meaning)


def argument(metavar: str, meaning: str, default: object = ...) -> Any:
    """A value without a flag."""
    return typer.Argument(default, metavar=metavar, help=meaning)


_delta = partial(option, "--delta", "D", "Failure probability, such as 0.05 or 1e-9.")
digits = partial(option, "--digits", "K", "Significant digits.")

N = option("-n --n", "N", "Sample size, such as 1000 or 1e6.")
DELTA, OPTIONAL_DELTA = _delta(...), _delta(None)
DIGITS = digits(DEFAULT_DIGITS)
JSON = switch("--json", "Print one JSON object and nothing else.")
FORCE = switch("--force", "Replace a file that boundkit did not write.")
SEED = option("--seed", "K", "Seed of all randomness.", 0, min=0)


@dataclass(frozen=True)
class FileOptions:
    """How files are read. --rows and --sheet are given once for each file."""

    rows: list[str] | None = option(
        "--rows", "A:B", "The lines of a file that hold data: 2:40, or 3:."
    )
    sheet: list[str] | None = option(
        "--sheet", "NAME", "The sheet of an .xlsx, or array of an .npz file."
    )
    decimal: str | None = option(
        "--decimal", "MARK", "A file's decimal mark, '.' or ',', if ambiguous."
    )

    def per_file(self, *sources: str) -> list[dict[str, Any]]:
        """The reader's keywords for each of these arguments."""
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
class ColumnOptions(FileOptions):
    """How one column of each file is read."""

    column: str | None = option(
        "--column", "NAME", "The column to read: a name, or a number from 1."
    )


@dataclass(frozen=True)
class PlotOptions:
    """Where a figure goes. A file that must not be written is refused before the work is done."""

    plot: Path | None = option("--plot", "FILE", "Draw a figure to a .png, .pdf or .svg file.")
    force: bool = FORCE

    def __post_init__(self) -> None:
        if self.plot:
            from ..plots.canvas import check_target

            check_target(self.plot, force=self.force)

    def save(self, figure: "Figure") -> None:
        """Write the figure that --plot asked for."""
        from ..plots.canvas import save

        assert self.plot
        save(figure, self.plot)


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

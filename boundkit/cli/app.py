"""The entry point: picks the command, and turns each refusal into one line and exit status 2."""

import importlib
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from typing import TextIO

import typer

from ..errors import InputError
from . import commands, options

BAD_INPUT = 2
CRASHED = 70
CLOSED_PIPE = 141  # what a shell reports for SIGPIPE

_HELP = """Compute, certify and falsify finite-sample bounds.

Compute a bound with estimate, norm or mean. Check a proof with prove or audit. Test a promise with
falsify. For a command's options: boundkit COMMAND --help.

Exit status: 0 answered, proved, confirmed or survived; 1 refuted or rejected; 2 bad input;
3 undecided."""


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"boundkit {version('boundkit')}")
        raise typer.Exit


_VERSION = typer.Option(False, "--version", help="Show the version.", callback=_print_version)


def _root(version: bool = _VERSION) -> None:
    """Carry the options that come before a command."""


def _build(arguments: Sequence[str]) -> typer.Typer:
    # Plain help, because Rich's costs as much as the rest of the start-up.
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(help=_HELP)(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [arguments[0]] if arguments[0] in names else names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        settings = getattr(module, "SETTINGS", None)
        summary = module.command.__doc__.partition("\n\n")[0]  # Typer's own is cut to one line.
        register = app.command(name, short_help=summary, context_settings=settings)
        register(options.ungrouped(module.command))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # δ and Σ, on an ASCII pipe
    try:
        status = _run(arguments)
        if sys.stdout is not None:
            sys.stdout.flush()
    except BrokenPipeError:
        _discard(sys.stdout)
        return CLOSED_PIPE
    except OSError as error:  # such as a full disk under standard output
        _discard(sys.stdout)
        return _refuse(f"input or output failed: {error}")
    except Exception:  # Python's own status would be 1, which means refuted.
        traceback.print_exc()
        return CRASHED
    return status


def _run(arguments: list[str]) -> int:
    try:
        status = _build(arguments)(arguments, prog_name="boundkit", standalone_mode=False)
    except InputError as error:
        return _refuse(str(error))
    except typer.TyperException as error:
        return _refuse(error.format_message())
    except MemoryError:
        return _refuse("this input needs more memory than is available")
    except SystemExit as stop:  # Typer turns a closed pipe into status 1.
        raise stop.__context__ if isinstance(stop.__context__, OSError) else stop from None
    return int(status or 0)


def _refuse(message: str) -> int:
    try:
        print(f"error: {message}", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)
    return BAD_INPUT


def _discard(stream: TextIO) -> None:
    """Python flushes again at exit, and would fail again on what is still waiting."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

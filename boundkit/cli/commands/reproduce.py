"""`boundkit reproduce`: run one of the papers' experiments."""

import importlib
from typing import Annotated, Any

import typer

from ...arithmetic.inputs import count
from ...errors import InputError, quoted
from .. import options

# Each experiment's module has the same name, and its figure is NAME_figure in this plot module.
_PLOTS = {"section6": "section6", "sawtooth": "location"}
_MOST_SIZES = 50


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="section6 or sawtooth.")],
    runs: Annotated[
        str | None, typer.Option("--runs", metavar="K", help="Runs at each sample size.")
    ] = None,
    sizes: Annotated[
        str | None,
        typer.Option("-n", "--n", metavar="N,N,...", help="Sample sizes, such as 100,1e4."),
    ] = None,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Run an experiment of GLP23, and print its table.

    section6: a Gaussian mixture in 20 dimensions, on which smoothing helps at every n.

    sawtooth: a law whose fine teeth help only once n is large.
    """
    from ...plots.canvas import check_target, save
    from ..output import print_json, print_note, print_table, progress

    if name not in _PLOTS:
        raise InputError(f"the experiments are {' and '.join(_PLOTS)}, not {quoted(name)}")
    check_target(plot, force=force)
    chosen: dict[str, Any] = {} if runs is None else {"runs": count(runs, "--runs")}
    if sizes is not None:
        chosen["sizes"] = sorted({count(n, "each sample size") for n in sizes.split(",")})
        if len(chosen["sizes"]) > _MOST_SIZES:
            raise InputError(f"-n lists more than the limit of {_MOST_SIZES} sample sizes")
    experiment = importlib.import_module(f"estimators.experiments.{name}")
    with progress(name) as report:
        result = experiment.run(rng=seed, progress=report, **chosen)
    if plot is not None:
        plots = importlib.import_module(f"boundkit.plots.{_PLOTS[name]}")
        save(getattr(plots, f"{name}_figure")(result), plot)
    if as_json:
        rows = [dict(zip(result.header, row, strict=True)) for row in result.rows]
        print_json({"experiment": name, "rows": rows, "note": result.note})
    else:
        print_table(result.rows, header=result.header)
        print()
        print_note(result.note)

"""`boundkit reproduce`: run one of the papers' experiments."""

import importlib
from typing import Any

from ...errors import InputError, quoted
from .. import options
from ..options import argument, option
from ..output import print_json, progress, show

# Each is a module of estimators.experiments, and its figure is NAME_figure in plots.experiments.
_NAMES = ("section6", "sawtooth")
_MOST_SIZES = 50


def command(
    *,
    name: str = argument("NAME", "section6 or sawtooth."),
    runs: str | None = option("--runs", "K", "Runs at each sample size."),
    sizes: str | None = option("-n --n", "N,N,...", "Sample sizes, such as 100,1e4."),
    seed: int = options.SEED,
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> None:
    """Run an experiment of GLP23, and print its table.

    section6: a Gaussian mixture in 20 dimensions, on which smoothing helps at every n.

    sawtooth: a law whose fine teeth help only once n is large.
    """
    from ...numerics.inputs import count

    if name not in _NAMES:
        raise InputError(f"the experiments are {' and '.join(_NAMES)}, not {quoted(name)}")
    chosen: dict[str, Any] = {} if runs is None else {"runs": count(runs, "--runs")}
    if sizes is not None:
        chosen["sizes"] = sorted({count(n, "each sample size") for n in sizes.split(",")})
        if len(chosen["sizes"]) > _MOST_SIZES:
            raise InputError(f"-n lists more than the limit of {_MOST_SIZES} sample sizes")
    experiment = importlib.import_module(f"estimators.experiments.{name}")
    with progress(name) as report:
        result = experiment.run(rng=seed, progress=report, **chosen)
    if drawing.plot:
        from ...plots import experiments

        drawing.save(getattr(experiments, f"{name}_figure")(result))
    if as_json:
        rows = [dict(zip(result.header, row, strict=True)) for row in result.rows]
        print_json({"experiment": name, "rows": rows, "note": result.note})
    else:
        show(*result.document())

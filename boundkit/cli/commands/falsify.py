"""`boundkit falsify`: try to break a shipped guarantee, or a claim or promise in a user's file."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import boundkit as bk

from ...errors import InputError, quoted
from ...io.documents.blocks import Tabular, Verbatim
from .. import options
from ..options import argument, option
from ..output import exit_status, pick, print_json, progress, show

if TYPE_CHECKING:
    from ...falsifier.search.verdict import CheckedCase, SearchVerdict
    from ...falsifier.tail.verdict import TailVerdict


def command(
    *,
    name: str | None = argument(
        "[NAME]",
        "A shipped guarantee, or FILE.py:NAME or MODULE:NAME for a boundkit.testing.Claim or a "
        "function run(rng) in your code, which is run. Leave it out for the list.",
        None,
    ),
    n: str | None = options.N,
    delta: str | None = options.OPTIONAL_DELTA,
    radius: str | None = option(
        "--radius", "R", "The promise of a function: its error exceeds R with chance at most delta."
    ),
    law: str | None = option(
        "--law", "LAW", "Try only this law: its text, or a data or model file."
    ),
    reading: options.ColumnOptions,
    factor: str | None = option(
        "--factor", "F", "Multiply the radius by F, to see how loose it is."
    ),
    examples: str | None = option(
        "--examples", "K", "Cases to draw. Default: 200, within 5 minutes."
    ),
    timeout: str | None = option(
        "--timeout", "S", "Seconds to search. Too few leave it undecided."
    ),
    trials: str | None = option("--trials", "K", "Trials for testing one case."),
    detect: str | None = option(
        "--detect", "K", "Pass if a tail of K times delta could have been detected."
    ),
    level: str = option("--level", "A", "The greatest chance of rejecting a true claim.", "1e-6"),
    seed: int = options.SEED,
    workers: str = option("--workers", "K", "Processes to use.", "1"),
    scheduler: str | None = option("--scheduler", "ADDRESS", "Run on this Dask cluster."),
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> int | None:
    """Try to break a claimed error bound, or a program's promise. Ctrl-C reports what is known."""
    from ...falsifier.tail.check import double
    from ...numerics.inputs import positive

    shared: dict[str, Any] = {"delta": delta, "rng": seed, "level": level, "trials": trials}
    shared |= {"detect": detect, "timeout": timeout, "workers": workers, "scheduler": scheduler}
    if radius is not None and any(x is not None for x in (n, law, factor, examples, drawing.plot)):
        raise InputError("-n, --law, --factor, --examples and --plot do not go with --radius")
    if name is None and radius is None:
        _list(as_json)
        return None
    source, _, variable = (name := name or "").replace("::", ":").rpartition(":")
    if name.lower().endswith(".py"):
        source, variable = name, ""
    with _importable(source):
        if radius is not None:
            return _promise(name, source, variable, as_json, radius=radius, **shared)
        claim = _claim_in(source, variable) if source else _guarantee(name)
        if factor is not None:
            claim = claim.scaled(double(positive(factor, "factor"), "factor"))
        read = None if law is None else bk.io.read_model(law, **reading.per_file(law)[0])
        shared |= {"laws": [read.law] if read else None, "n": n, "examples": examples}
        verdict, interrupted = _judged(f"Searching {name}", bk.falsify, claim, **shared)
        if as_json:
            print_json({"claim": name, **_record(verdict), "interrupted": interrupted})
        else:
            title = f"{name}: {claim.about}" if claim.about else name
            title += f" Radius times {factor}." if factor else ""
            show(*(read.notes if read else ()), Verbatim(title), *verdict.document())
        if drawing.plot and not interrupted:
            with contextlib.redirect_stdout(sys.stderr):
                _draw(verdict, f"{name}, radius times {factor}" if factor else name, drawing)
    return exit_status(verdict.status)


def _judged(title: str, judge: Any, subject: Any, **options: Any) -> tuple[Any, bool]:
    """A verdict, and whether Ctrl-C cut it short."""
    # Whatever a user's functions print must stay out of the report.
    with progress(title) as advance, contextlib.redirect_stdout(sys.stderr):
        try:
            return judge(subject, progress=advance, **options), False
        except bk.testing.Interrupted as stop:
            return stop.verdict, True


def _promise(name: str, source: str, variable: str, as_json: bool, **options: Any) -> int:
    from ...falsifier.programs.check import code_in_full

    if not source or not variable.isidentifier() or options["delta"] is None:
        raise InputError("name a promise as FILE.py:FUNCTION --radius R --delta D")
    if not callable(run := _names_in(source).get(variable)):
        raise InputError(f"{Path(source).name} defines no function {variable}")
    verdict, interrupted = _judged(f"Checking {name}", bk.check_promise, run, **options)
    if verdict.code:  # a lambda or a partial does not know its name
        verdict = dataclasses.replace(verdict, code=f"{variable}({verdict.code.partition('(')[2]}")
    if as_json:
        fields = _evidence(verdict) | pick(verdict, "lost", "code", "level", "seed")
        fields |= {"reason": verdict.reason or None, "interrupted": interrupted}
        print_json({"claim": name, **fields})
    else:
        show(*verdict.document())
        if in_full := code_in_full(verdict):
            print(in_full)
    return exit_status(verdict.status)


def _list(as_json: bool) -> None:
    from estimators.guarantees import GUARANTEES

    about = {name: claim.about for name, claim in GUARANTEES.items()}
    if as_json:
        print_json({"guarantees": about})
    else:
        show(Tabular(list(about.items()), ("name", "claim")))


def _guarantee(name: str) -> bk.testing.Claim:
    from estimators.guarantees import GUARANTEES

    if (key := name.lower().replace("_", "-")) not in GUARANTEES:
        raise InputError(
            f"there is no guarantee {quoted(name)}; run `boundkit falsify` for the list, or name "
            "a claim of your own as FILE.py:NAME"
        )
    return GUARANTEES[key]


@contextlib.contextmanager
def _importable(source: str) -> Iterator[None]:
    """Let a user's code import from its own folder and the current one, in workers too."""
    before = sys.path.copy()
    if source:
        sys.path += [str(Path(source).parent.resolve()), str(Path.cwd())]
    try:
        yield
    finally:
        sys.path[:] = before


def _names_in(source: str) -> Mapping[str, Any]:
    from proofs_checks.loading import run_file

    from ...falsifier.calls import call

    is_file = source.lower().endswith(".py")
    if not is_file and all(map(str.isidentifier, source.split("."))):
        with contextlib.redirect_stdout(sys.stderr):
            return dict(vars(call(f"importing {source}", importlib.import_module, source)))
    if not (is_file and Path(source).is_file()):
        raise InputError(f"there is no Python file {quoted(source, 200)}")
    return run_file(Path(source))


def _claim_in(source: str, variable: str) -> bk.testing.Claim:
    names, file = _names_in(source), Path(source).name
    claims = {key: x for key, x in names.items() if isinstance(x, bk.testing.Claim)}
    if variable not in claims and callable(names.get(variable)):
        raise InputError(f"{variable} is a function, so state its promise by --radius and --delta")
    if not variable and len(claims) == 1:
        return next(iter(claims.values()))
    if not claims:
        raise InputError(
            f"{file} defines no claim; write {variable or 'NAME'} = boundkit.testing.Claim("
            f"estimator, radius, laws=...), or name {file}:FUNCTION with --radius and --delta"
        )
    if variable not in claims:
        raise InputError(f"name one of the claims as {file}:NAME; it has {', '.join(claims)}")
    return claims[variable]


def _evidence(verdict: TailVerdict) -> dict[str, Any]:
    fields = pick(verdict, "status", "radius", "delta", "lower", "upper", "method", "trials")
    fields |= pick(verdict, "needed", "detectable", "surely_detectable")
    return fields | {"probability": verdict.estimate}


def _example(example: CheckedCase | None) -> dict[str, Any] | None:
    if example is None:
        return None
    verdict = example.verdict
    case = {"law": str(example.law), "n": example.n, "error": verdict.error}
    found = {"ratio": f"{example.ratio:.3g}", "certified": verdict.probability.certified}
    return case | _evidence(verdict) | found | {"code": example.code}


def _record(verdict: SearchVerdict) -> dict[str, Any]:
    return {
        "status": verdict.status,
        "counterexample": _example(verdict.counterexample),
        "closest": None if verdict.counterexample else _example(verdict.closest),
        "coverage": dataclasses.asdict(verdict.coverage),
        "reason": verdict.reason or None,
        **pick(verdict, "level", "seed"),
    }


def _draw(verdict: SearchVerdict, name: str, drawing: options.PlotOptions) -> None:
    from ...falsifier.tail.curve import tail_curves
    from ...plots.falsifier import tail_figure

    if (example := verdict.counterexample or verdict.closest) is None:
        show("No case was tested, so there is nothing to plot.")
        return
    curves = tail_curves(example.claim, seed=verdict.seed)
    drawing.save(tail_figure(curves, example.verdict, title=f"{name}: {verdict.status}"))

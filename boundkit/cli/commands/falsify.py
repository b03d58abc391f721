"""`boundkit falsify`: try to break a shipped guarantee, or a claim or promise in a user's file."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
from collections.abc import Mapping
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


def command(
    *,
    name: str | None = argument(
        "[NAME]",
        "A shipped guarantee, or FILE.py:NAME for a boundkit.testing.Claim or a function run(rng) "
        "in your file, which is run. Leave it out for the list.",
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
        "--detect", "K", "Work until a tail of K times delta could have been detected."
    ),
    level: str = option("--level", "A", "The greatest chance of rejecting a true claim.", "1e-6"),
    seed: int = options.SEED,
    workers: str = option("--workers", "K", "Processes to use.", "1"),
    scheduler: str | None = option("--scheduler", "ADDRESS", "Run on this Dask cluster."),
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> int | None:
    """Try to break a claimed error bound, or a program's promise. Ctrl-C reports what is known."""
    shared: dict[str, Any] = {"delta": delta, "rng": seed, "level": level, "trials": trials}
    shared |= {"detect": detect, "timeout": timeout, "workers": workers, "scheduler": scheduler}
    if radius is not None:
        if any(x is not None for x in (n, law, factor, examples, drawing.plot)):
            raise InputError("-n, --law, --factor, --examples and --plot do not go with --radius")
        return _promise(name or "", as_json, radius=radius, **shared)
    if name is None:
        _list(as_json)
        return None
    claim, laws, notes = _scaled(_read_claim(name), factor), None, tuple[str, ...]()
    if law is not None:
        read = bk.io.read_model(law, **reading.per_file(law)[0])
        laws, notes = [read.law], read.notes
    verdict, interrupted = _judged(
        f"Searching {name}", bk.falsify, claim, laws=laws, n=n, examples=examples, **shared
    )
    if as_json:
        print_json({"claim": name, **_record(verdict), "interrupted": interrupted})
    else:
        title = f"{name}: {claim.about}" if claim.about else name
        title += f" Radius times {factor}." if factor else ""
        show(*notes, Verbatim(title), *verdict.document())
    if drawing.plot and not interrupted:
        with contextlib.redirect_stdout(sys.stderr):
            _draw(verdict, name, drawing)
    return exit_status(verdict.status)


def _judged(title: str, judge: Any, subject: Any, **options: Any) -> tuple[Any, bool]:
    """A verdict, and whether Ctrl-C cut it short."""
    # Whatever a user's functions print must stay out of the report.
    with progress(title) as advance, contextlib.redirect_stdout(sys.stderr):
        try:
            return judge(subject, progress=advance, **options), False
        except bk.testing.Interrupted as stop:
            return stop.verdict, True


def _promise(name: str, as_json: bool, **options: Any) -> int:
    file, _, variable = name.rpartition(":")
    if not file or not variable.isidentifier() or options["delta"] is None:
        raise InputError("name a promise as FILE.py:FUNCTION --radius R --delta D")
    if not callable(run := _names_in(Path(file)).get(variable)):
        raise InputError(f"{Path(file).name} defines no function {variable}")
    verdict, interrupted = _judged(f"Checking {name}", bk.check_promise, run, **options)
    if as_json:
        fields = pick(verdict, "status", "radius", "delta", "lower", "upper", "method", "trials")
        fields |= pick(verdict, "needed", "detectable", "surely_detectable", "lost", "code")
        fields |= {"probability": verdict.estimate, "reason": verdict.reason or None}
        print_json(
            {"claim": name, **fields, **pick(verdict, "level", "seed"), "interrupted": interrupted}
        )
    else:
        show(*verdict.document())
    return exit_status(verdict.status)


def _list(as_json: bool) -> None:
    from estimators.guarantees import GUARANTEES

    about = {name: claim.about for name, claim in GUARANTEES.items()}
    if as_json:
        print_json({"guarantees": about})
    else:
        show(Tabular(list(about.items()), ("name", "claim")))


def _read_claim(name: str) -> bk.testing.Claim:
    file, _, variable = name.rpartition(":")
    if name.lower().endswith(".py"):
        file, variable = name, ""
    if file:
        return _claim_in(Path(file), variable)
    from estimators.guarantees import GUARANTEES

    if (key := name.lower().replace("_", "-")) not in GUARANTEES:
        raise InputError(
            f"there is no guarantee {quoted(name)}; run `boundkit falsify` for the list, or name "
            "a claim of your own as FILE.py:NAME"
        )
    return GUARANTEES[key]


def _names_in(file: Path) -> Mapping[str, Any]:
    from proofs_checks.loading import run_file

    if file.suffix.lower() != ".py" or not file.is_file():
        raise InputError(f"there is no Python file {quoted(str(file), 200)}")
    return run_file(file)


def _claim_in(file: Path, variable: str) -> bk.testing.Claim:
    names = _names_in(file)
    claims = {key: x for key, x in names.items() if isinstance(x, bk.testing.Claim)}
    if variable not in claims and callable(names.get(variable)):
        raise InputError(f"{variable} is a function, so state its promise by --radius and --delta")
    if not variable and len(claims) == 1:
        return next(iter(claims.values()))
    if not claims:
        raise InputError(
            f"{file.name} defines no claim; write {variable or 'NAME'} = "
            "boundkit.testing.Claim(estimator, radius, laws=...)"
        )
    if variable not in claims:
        raise InputError(f"name one of the claims as {file.name}:NAME; it has {', '.join(claims)}")
    return claims[variable]


def _scaled(claim: bk.testing.Claim, factor: str | None) -> bk.testing.Claim:
    from ...falsifier.tail.check import double
    from ...numerics.inputs import positive

    return claim if factor is None else claim.scaled(double(positive(factor, "factor"), "factor"))


def _example(example: CheckedCase | None) -> dict[str, Any] | None:
    if example is None:
        return None
    verdict = example.verdict
    return {
        "law": str(example.law),
        "n": example.n,
        "delta": verdict.delta,
        "error": verdict.error,
        "radius": example.radius,
        "ratio": f"{example.ratio:.3g}",
        "status": verdict.status,
        "probability": verdict.estimate,
        "certified": verdict.probability.certified,
        **pick(verdict, "lower", "upper", "method", "trials", "needed"),
        **pick(verdict, "detectable", "surely_detectable"),
        "code": example.code,
    }


def _record(verdict: SearchVerdict) -> dict[str, Any]:
    return {
        "status": verdict.status,
        "counterexample": _example(verdict.counterexample),
        "closest": None if verdict.counterexample else _example(verdict.closest),
        "coverage": dataclasses.asdict(verdict.coverage),
        "reason": verdict.reason or None,
        "level": verdict.level,
        "seed": verdict.seed,
    }


def _draw(verdict: SearchVerdict, name: str, drawing: options.PlotOptions) -> None:
    from ...falsifier.tail.curve import tail_curves
    from ...plots.falsifier import tail_figure

    if (example := verdict.counterexample or verdict.closest) is None:
        show("No case was tested, so there is nothing to plot.")
        return
    curves = tail_curves(example.claim, seed=verdict.seed)
    drawing.save(tail_figure(curves, example.verdict, title=f"{name}: {verdict.status}"))

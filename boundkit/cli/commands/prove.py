"""`boundkit prove`: decide an inequality, or find its best constant."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import boundkit as bk

from ...errors import InputError
from ...io.documents.blocks import Block, Tabular, Title, Verbatim
from ...verdicts import Status
from .. import options
from ..options import argument, option, switch
from ..output import exit_status, print_json, show
from .verify import check_destination, record, save

if TYPE_CHECKING:
    from ...prover.constants import BestConstant
    from ...prover.decision import Decision

# A claim may begin with a minus sign, as in "-h^2 <= 0", so the command itself looks for -h.
SETTINGS: dict[str, Any] = {"ignore_unknown_options": True, "allow_extra_args": True}
SETTINGS |= {"help_option_names": ["--help"]}


def command(
    context: typer.Context,
    claim: str = argument("CLAIM", "Such as 'log(1+x) <= x'."),
    where: list[str] | None = option(
        "--where", "COND", "A condition, such as '0 < x <= 1'. Repeat it."
    ),
    integer: list[str] | None = option("--integer", "NAME", "An integer variable. Repeat it."),
    eventually: str | None = option("--eventually", "NAME", "Find from where on it holds."),
    minimize: str | None = option("--minimize", "NAME", "Find the least such constant."),
    maximize: str | None = option("--maximize", "NAME", "Find the greatest such constant."),
    work: str | None = option("--work", "W", "Units of work allowed, each about a second (12)."),
    timeout: str | None = option("--timeout", "S", "Seconds allowed, in place of that default."),
    certificate: Path | None = option("--certificate", "FILE", "Write the proof as JSON."),
    force: bool = options.FORCE,
    explain: bool = switch("--explain", "Print the proof."),
    digits: int = options.digits(8),
    as_json: bool = options.JSON,
) -> int:
    """Prove or refute an inequality, or find its best constant."""
    if "-h" in (words := (claim, *context.args)):
        print(context.get_help())
        return 0
    for word in words:
        if word.startswith("--") and not set(word) & set("<>=≤≥"):
            raise InputError(f"No such option: {word[:40]}")
    if context.args:
        raise InputError("give one claim, in quotes, and each condition after its own --where")
    if certificate:
        check_destination(certificate, force=force)
    if minimize is None and maximize is None:
        decision = bk.prove(
            claim, where, integer=integer, eventually=eventually, timeout=timeout, work=work
        )
        _keep(certificate, [decision.certificate] if decision.certificate else [])
        if as_json:
            print_json(_record(decision, explain))
        else:
            reason = [decision.reason] if decision.reason else []
            show(*_heading(str(decision.status), decision), *reason, *_steps(decision, explain))
        return exit_status(decision.status)
    if eventually is not None:
        raise InputError("--eventually cannot be combined with --minimize or --maximize")
    best = bk.best_constant(
        claim,
        where,
        minimize=minimize,
        maximize=maximize,
        integer=integer,
        digits=digits,
        timeout=timeout,
        work=work,
    )
    _keep(certificate, best.certificates)
    if as_json:
        print_json(_constant_record(best, explain))
    else:
        show(*_constant_report(best), *_steps(best.proof, explain))
    return exit_status(Status.PROVED if best.converged and best.certified else Status.UNDECIDED)


def _keep(path: Path | None, certificates: Sequence[dict[str, Any]]) -> None:
    if path and certificates:
        save(path, certificates)
    elif path:
        print(f"{path} was not written, because there is no checked verdict", file=sys.stderr)


def _record(decision: Decision, explain: bool) -> dict[str, Any]:
    from ...prover.decision import number_text

    witness = decision.witness
    return {
        **record(decision),
        "checked": decision.checked,
        "witness": witness and {name: number_text(x) for name, x in witness.items()},
        "undefined": decision.undefined,
        "threshold": None if decision.threshold is None else number_text(decision.threshold),
        **({"steps": decision.steps} if explain else {}),
    }


def _ends(best: BestConstant) -> list[str]:
    """Both ends of the enclosure, each rounded outwards."""
    digits = best.digits + 3
    if best.side == "upper":
        return [bk.Value(best.lower, best.lower, True, "lower", digits).text(), best.text(digits)]
    return [best.text(digits), bk.Value(best.upper, best.upper, True, "upper", digits).text()]


def _constant_record(best: BestConstant, explain: bool) -> dict[str, Any]:
    from ...prover.decision import number_text

    lower, upper = _ends(best)
    refutation = best.counterexample
    return {
        "constant": best.name,
        "lower": lower,
        "upper": upper,
        "holds_at": number_text(best.holds_at),
        "fails_at": None if best.fails_at is None else number_text(best.fails_at),
        "certified": best.certified,
        "checked": best.checked,
        "converged": best.converged,
        "scope": best.scope,
        "proof": _record(best.proof, explain),
        "counterexample": None if refutation is None else _record(refutation, False),
    }


def _heading(headline: str, decision: Decision) -> list[Block]:
    claim, domain = decision.statement.claim.text(), decision.statement.domain_text()
    return [Title(headline), Tabular([("claim", claim), ("domain", domain or "no variables")])]


def _steps(decision: Decision, explain: bool) -> list[Block]:
    return ["", *map(Verbatim, decision.steps)] if explain and decision.steps else []


def _constant_report(best: BestConstant) -> list[Block]:
    is_least = best.side == "upper"
    beyond = f"{'smaller' if is_least else 'greater'} {best.name}"
    sign = ("positive " if is_least else "negative ") * (best.scope == "same sign")
    found = " that was found" * (best.scope == "local")
    headline = f"{'least' if is_least else 'greatest'} {sign}{best.name}{found}: {best}"
    blocks = _heading(f"{headline}, in [{', '.join(_ends(best))}]", best.proof)
    blocks.append(f"Proved: {best.proof.reason}")
    if best.counterexample is None:
        blocks.append(f"The range that the conditions give to {best.name} ends here.")
    else:
        blocks.append(f"Refuted: {best.counterexample.reason}")
        scopes = {
            "all": f"Every {beyond} is proved to fail too.",
            "same sign": f"Every {beyond} of the same sign is proved to fail too. Not certified: "
            f"to leave out the other sign, add --where '{best.name} {'>' if is_least else '<'} 0'.",
            "local": f"Not certified: some {beyond} might work again.",
        }
        blocks.append(scopes[best.scope])
    if not best.converged:
        blocks.append("The values between stayed undecided; more --work may narrow them.")
    return blocks

"""`boundkit prove`: decide an inequality, or find its best constant."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError
from .. import options

if TYPE_CHECKING:
    from ...prover.constants import BestConstant
    from ...prover.decision import Decision

# A claim may begin with a minus sign, as in "-log(1-u) >= u".
SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

_WHERE = typer.Option(
    "--where", metavar="COND", help="A condition, such as '0 < x <= 1'. Repeat it."
)
_INTEGER = typer.Option("--integer", metavar="NAME", help="An integer variable. Repeat it.")
_MINIMIZE = typer.Option("--minimize", metavar="NAME", help="Find the least such constant.")
_MAXIMIZE = typer.Option("--maximize", metavar="NAME", help="Find the greatest such constant.")


def command(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help="Such as 'log(1+x) <= x'.")],
    where: Annotated[list[str] | None, _WHERE] = None,
    integer: Annotated[list[str] | None, _INTEGER] = None,
    minimize: Annotated[str | None, _MINIMIZE] = None,
    maximize: Annotated[str | None, _MAXIMIZE] = None,
    timeout: Annotated[str, typer.Option("--timeout", metavar="S", help="Seconds allowed.")] = "10",
    explain: Annotated[bool, typer.Option("--explain", help="Print the proof.")] = False,
    digits: options.Digits = 8,
    as_json: options.Json = False,
) -> int:
    """Prove or refute an inequality, or find its best constant."""
    from ..output import exit_status, print_json

    if claim.startswith("--") and not set(claim) & set("<>=≤≥"):
        raise InputError(f"No such option: {claim[:40]}")
    if minimize is None and maximize is None:
        from ...prover.prove import prove

        decision = prove(claim, where, integer=integer, timeout=timeout)
        if as_json:
            print_json(_record(decision, explain))
        else:
            _print_statement(str(decision.status), decision)
            _print_evidence(decision, explain)
        return exit_status(decision.status)

    from ...prover.constants import best_constant
    from ...verdicts import Status

    best = best_constant(
        claim,
        where,
        minimize=minimize,
        maximize=maximize,
        integer=integer,
        digits=digits,
        timeout=timeout,
    )
    if as_json:
        print_json(_constant_record(best, explain))
    else:
        _print_constant(best, explain)
    return exit_status(Status.PROVED if best.converged and best.certified else Status.UNDECIDED)


def _record(decision: Decision, explain: bool) -> dict[str, Any]:
    from ...prover.decision import number_text

    witness, statement = decision.witness, decision.statement
    return {
        "status": decision.status,
        "claim": statement.claim_text(),
        "variables": statement.variables,
        "domain": statement.domain_text(),
        "witness": witness and {name: number_text(x) for name, x in witness.items()},
        "undefined": decision.undefined,
        "reason": decision.reason,
        **({"steps": decision.steps} if explain else {}),
    }


def _ends(best: BestConstant) -> list[str]:
    """Both ends of the enclosure, each rounded outwards."""
    from ...value import Value

    digits = best.digits + 3
    if best.side == "upper":
        return [Value(best.lower, best.lower, True, "lower", digits).text(), best.text(digits)]
    return [best.text(digits), Value(best.upper, best.upper, True, "upper", digits).text()]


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
        "converged": best.converged,
        "scope": best.scope,
        "proof": _record(best.proof, explain),
        "counterexample": None if refutation is None else _record(refutation, False),
    }


def _print_statement(headline: str, decision: Decision) -> None:
    from ..output import print_table

    statement = decision.statement
    print(headline)
    rows = [
        ("claim", statement.claim_text()),
        ("domain", statement.domain_text() or "no variables"),
    ]
    print_table(rows)


def _print_evidence(decision: Decision, explain: bool) -> None:
    from ..output import print_note

    if decision.reason:
        print_note(decision.reason)
    if explain and decision.steps:
        print("", *decision.steps, sep="\n")


def _print_constant(best: BestConstant, explain: bool) -> None:
    from ..output import print_note

    is_least = best.side == "upper"
    beyond = f"{'smaller' if is_least else 'greater'} {best.name}"
    sign = ("positive " if is_least else "negative ") * (best.scope == "same sign")
    found = " that was found" * (best.scope == "local")
    headline = f"{'least' if is_least else 'greatest'} {sign}{best.name}{found}: {best}"
    _print_statement(f"{headline}, in [{', '.join(_ends(best))}]", best.proof)
    print_note(f"Proved: {best.proof.reason}")
    if best.counterexample is None:
        print_note(f"The range that the conditions give to {best.name} ends here.")
    else:
        print_note(f"Refuted: {best.counterexample.reason}")
        scopes = {
            "all": f"Every {beyond} is proved to fail too.",
            "same sign": f"Every {beyond} of the same sign is proved to fail too. Not certified: "
            f"to leave out the other sign, add --where '{best.name} {'>' if is_least else '<'} 0'.",
            "local": f"Not certified: some {beyond} might work again.",
        }
        print_note(scopes[best.scope])
    if not best.converged:
        print_note("The values between stayed undecided; a longer --timeout may narrow them.")
    if explain:
        print("", *best.proof.steps, sep="\n")

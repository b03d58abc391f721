"""`boundkit show`: the catalogue of theorems, or one statement."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import options

if TYPE_CHECKING:
    from ...symbolic.theorem import Theorem


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A name from the list, or a citation.")
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX (amsmath).")] = False,
    as_json: options.Json = False,
) -> None:
    """List the theorems, or state one with its hypotheses."""
    from ...bounds.catalogue import catalogue, theorem
    from ..output import print_json, print_table

    chosen = list(catalogue().values()) if name is None else [theorem(name)]
    if as_json:
        records = [_record(each) for each in chosen]
        print_json({"theorems": records} if name is None else records[0])
    elif latex:
        print("\n\n".join(f"% {each.name}\n\\[\n{each.latex()}\n\\]" for each in chosen))
    elif name is None:
        rows = [(each.name, each.source, getattr(each.subject, "meaning", "")) for each in chosen]
        print_table(rows, header=("name", "source", "about"))
    else:
        print(chosen[0].text())
        if reference := _record(chosen[0])["reference"]:
            print(f"\n{reference}")


def _record(theorem: Theorem) -> dict[str, Any]:
    source = theorem.source
    return {
        "name": theorem.name,
        "source": str(source),
        "reference": None if isinstance(source, str) else source.paper.reference,
        "symbols": list(theorem.parameters),
        "text": theorem.text(),
        "latex": theorem.latex(),
    }

"""`boundkit show`: the catalogue of theorems, or one statement."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from ...io.documents.blocks import Tabular, Verbatim
from .. import options
from ..options import argument, switch
from ..output import print_json, show

if TYPE_CHECKING:
    from ...symbolic.theorem import Theorem


def command(
    name: Annotated[str | None, argument("[NAME]", "A name from the list, or a citation.")] = None,
    latex: Annotated[bool, switch("--latex", "Print LaTeX (amsmath).")] = False,
    as_json: options.Json = False,
) -> None:
    """List the theorems, or state one with its hypotheses."""
    from ...bounds.catalogue import catalogue, theorem

    chosen = list(catalogue().values()) if name is None else [theorem(name)]
    if as_json:
        records = [_record(each) for each in chosen]
        print_json({"theorems": records} if name is None else records[0])
    elif latex:
        show(Verbatim("\n\n".join(f"% {x.name}\n\\[\n{x.latex()}\n\\]" for x in chosen)))
    elif name is None:
        rows = [(each.name, each.source, getattr(each.subject, "meaning", "")) for each in chosen]
        show(Tabular(rows, ("name", "source", "about")))
    else:
        stated = _record(chosen[0])
        show(
            Verbatim("\n\n".join(str(stated[key]) for key in ("text", "reference") if stated[key]))
        )


def _record(theorem: Theorem) -> dict[str, object]:
    source = theorem.source
    return {
        "name": theorem.name,
        "source": str(source),
        "reference": None if isinstance(source, str) else source.paper.reference,
        "symbols": list(theorem.parameters),
        "text": theorem.text(),
        "latex": theorem.latex(),
    }

"""`boundkit show`: the catalogue of theorems, or one statement."""

from __future__ import annotations

import boundkit as bk

from ...io.documents.blocks import Tabular, Verbatim
from .. import options
from ..options import argument, switch
from ..output import print_json, show


def command(
    name: str | None = argument("[NAME]", "A name from the list, or a citation.", None),
    latex: bool = switch("--latex", "Print LaTeX (amsmath)."),
    as_json: bool = options.JSON,
) -> None:
    """List the theorems, or state one with its hypotheses."""
    chosen = list(bk.catalogue().values()) if name is None else [bk.theorem(name)]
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
        parts = [str(stated[key]) for key in ("text", "reference") if stated[key]]
        show(Verbatim("\n\n".join(parts)))


def _record(theorem: bk.Theorem) -> dict[str, object]:
    source = theorem.source
    return {
        "name": theorem.name,
        "source": str(source),
        "reference": None if isinstance(source, str) else source.paper.reference,
        "symbols": list(theorem.parameters),
        "text": theorem.text(),
        "latex": theorem.latex(),
    }

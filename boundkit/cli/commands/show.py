"""`boundkit show`: the catalogue of theorems, or one statement."""

from __future__ import annotations

import re
from typing import Any

import boundkit as bk

from ...io.documents.blocks import Block, Tabular, Title, Verbatim
from ...sources import Source
from .. import options
from ..options import argument, switch
from ..output import paragraphs, print_json, show

_LEGEND = (
    "GLP23 is Gupta, Lee and Price 2023, and DLSV23 is Dang, Lee, Song and Valiant 2023. After "
    "'boundkit:' comes the page of the manual that has the proof. `boundkit show NAME` states a "
    "theorem, with its full reference."
)


def command(
    name: str | None = argument("[NAME]", "A name from the list, or a citation.", None),
    latex: bool = switch("--latex", "Print LaTeX, for amsmath and amssymb."),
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
        show(*_listing(chosen))
    else:
        stated = _record(chosen[0])
        show(Verbatim(stated["text"]), *paragraphs(filter(None, [stated["reference"]])))


def _listing(theorems: list[bk.Theorem]) -> list[Block]:
    """A table for each subject. They share their columns."""
    from ...statements.topics import by_topic

    names, abouts = max(len(x.name) for x in theorems), max(len(x.about) for x in theorems)
    blocks: list[Block] = []
    for title, group in by_topic(theorems).items():
        rows = [(x.name.ljust(names), x.about.ljust(abouts), _brief(x.source)) for x in group]
        blocks += [Title(title), Tabular(rows), ""]
    return [*blocks, _LEGEND]


def _brief(source: Source | str) -> str:
    """The work alone, unless it is known by its key: then also the item's number."""
    if isinstance(source, Source) and source.paper.name != source.paper.key:
        return source.paper.name
    return re.sub(r" \(\D*\)$", "", str(source))


def _record(theorem: bk.Theorem) -> dict[str, Any]:
    source = theorem.source
    return {
        "name": theorem.name,
        "about": theorem.about,
        "source": str(source),
        "reference": None if isinstance(source, str) else source.paper.reference,
        "symbols": list(theorem.parameters),
        "text": theorem.text(),
        "latex": theorem.latex(),
    }

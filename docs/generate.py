"""Write docs/catalogue.md from the theorems themselves: `python docs/generate.py`."""

import re
from pathlib import Path

import boundkit as bk
from boundkit.sources import BOUNDKIT, Source
from boundkit.statements.topics import by_topic

INTRODUCTION = """\
# Catalogue of theorems

Each name works in `boundkit show NAME` and `bk.theorem(NAME)`; see
[Theorems and values](theorems.md). `python docs/generate.py` writes this page.
"""


def citation(source: Source) -> str:
    """One of our own results links to its proof."""
    page = re.search(r"proofs/.*\.md", source.paper.reference)
    return f"[{source}]({page[0]})" if page else str(source)


def entry(theorem: bk.Theorem) -> list[str]:
    symbols = (s for s in theorem.parameters.values() if s.meaning)
    return [
        f"### {theorem.name}",
        f"{theorem.about[0].upper()}{theorem.about[1:]} ({citation(theorem.source)}).",
        prose(theorem.setting),
        f"```math\n{theorem.latex()}\n```",
        "\n".join(f"- `{s.name}`, $`{s.tex}`$: {prose(s.meaning)}" for s in symbols),
        prose(theorem.note),
    ]


def prose(text: str) -> str:
    """A star is an adjoint or a product, and not emphasis."""
    return text.replace("*", r"\*")


def catalogue_page() -> str:
    theorems = bk.catalogue().values()
    index, parts = [], []
    for title, group in by_topic(theorems).items():
        links = ", ".join(f"[{theorem.name}](#{theorem.name})" for theorem in group)
        index.append(f"- **{title}:** {links}")
        parts += [f"## {title}", *(part for theorem in group for part in entry(theorem))]
    cited = {t.source.paper for t in theorems if t.source.paper.key != BOUNDKIT.key} | {BOUNDKIT}
    papers = sorted((f"- **{paper.name}**: {paper.reference}" for paper in cited), key=str.lower)
    page = [INTRODUCTION.strip(), "\n".join(index), *parts, "## Sources", "\n".join(papers)]
    return "\n\n".join(filter(None, page)) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("catalogue.md").write_text(catalogue_page(), encoding="utf-8")

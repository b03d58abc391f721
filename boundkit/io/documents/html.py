"""A document as one HTML page. Formulas are MathML, so it needs no script and no download."""

import re
from collections.abc import Sequence
from html import escape
from itertools import zip_longest

from ...verdicts import Status
from .blocks import (
    Anchor,
    Aside,
    Block,
    Code,
    Lines,
    Link,
    Math,
    Tabular,
    Title,
    Verbatim,
    cell_text,
)

_STYLE = """
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 74rem; margin: 2rem auto; padding: 0 1rem; }
nav a { margin-right: 1.2rem; }
h2 { margin-top: 2.5rem; }
table { border-collapse: collapse; table-layout: fixed; width: 100%; min-width: 36rem; }
th, td { text-align: left; vertical-align: top; padding: .5rem .6rem; overflow-wrap: anywhere; }
th { border-bottom: 2px solid #8888; }
td { border-bottom: 1px solid #8884; }
td div + div { margin-top: .3rem; }
div:has(> math) { overflow: auto hidden; padding: .25rem 0; }
math { font-size: 1.12em; margin-left: .25em; }
tr:has(:target) { background: #fd04; }
:target { scroll-margin-top: 2rem; }
small { opacity: .72; font-size: .88em; }
b { font-size: .85em; color: white; padding: .1em .5em; border-radius: .3em; background: #666; }
b.proved { background: #1a7f37; }
b.tested { background: #0969da; }
b.refuted, b.rejected { background: #cf222e; }
b.undecided { background: #9a6700; }
b.error { background: #8250df; }
"""
_SPANS: dict[type, str] = {
    Status: '<b class="{text}">{text}</b>',
    Aside: "<small>{text}</small>",
    Code: "<code>{text}</code>",
    Link: '<a href="#row{number}">{text}</a>',
    Anchor: '<span id="row{number}">{text}</span>',
}
_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>"""


def render(blocks: Sequence[Block], title: str = "") -> str:
    """The whole page."""
    links = "".join(
        f'<a href="#part{i}">{escape(block.text)}</a> '
        for i, block in enumerate(blocks)
        if isinstance(block, Title)
    )
    head = _HEAD.format(title=escape(title), style=_STYLE)
    return f"{head}\n<nav>{links}</nav>\n{fragment(blocks)}\n</html>\n"


def fragment(blocks: Sequence[Block]) -> str:
    """The body alone, as a notebook shows it."""
    return "\n".join(_block(block, i) for i, block in enumerate(blocks) if block)


def _block(block: Block, position: int) -> str:
    if isinstance(block, Title):
        return f'<h2 id="part{position}">{escape(block.text)}</h2>'
    if isinstance(block, Tabular):
        styles = [f' style="width:{share:.0%}"' for share in block.widths]
        names = zip_longest(block.header, styles, fillvalue="")
        head = "".join(f"<th{style}>{escape(name)}</th>" for name, style in names)
        body = ["".join(f"<td>{_cell(cell)}</td>" for cell in row) for row in block.rows]
        rows = "".join(f"<tr>{row}</tr>\n" for row in (head, *body) if row)
        return f"<table>\n{rows}</table>"
    if isinstance(block, Verbatim):
        kept, summary = f"<pre>{escape(block.text)}</pre>", escape(block.summary)
        return f"<details><summary>{summary}</summary>{kept}</details>" if summary else kept
    return _cell(block) if isinstance(block, Lines) else f"<p>{escape(block)}</p>"


def _cell(cell: object) -> str:
    if isinstance(cell, Lines):
        return "".join(f"<div>{''.join(map(_cell, line))}</div>" for line in cell.lines)
    if isinstance(cell, Math):
        return _mathml(cell)
    form = _SPANS.get(type(cell), "{text}")
    return form.format(text=escape(cell_text(cell)), number=getattr(cell, "number", 0))


def _mathml(math: Math) -> str:
    from latex2mathml.converter import convert

    try:
        # A browser breaks no line inside a formula, so each of a list of conditions is one.
        markup = " ".join(map(convert, re.split(r"(?<=,)\\; ", math.latex)))
    except Exception:  # The converter's errors share no base class. TeX that it lacks stays text.
        return f"<code>{escape(math.text)}</code>"
    # Bars that were typed without \left would otherwise grow to the height of the whole line.
    markup = re.sub(r"<mo>(&#x0*(?:2016|7C);)", r'<mo stretchy="false">\1', markup)
    return re.sub(r"<math[^>]*>", '<math displaystyle="true">', markup)

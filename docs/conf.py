"""Settings for the manual as a static site: `sphinx-build -W docs site`."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

from docutils import nodes

project = html_title = "boundkit"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["examples"]

html_theme = "furo"
html_show_copyright = html_copy_source = False
highlight_language = "none"

# The pages are written as GitHub reads them.
myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4

default_role = "literal"
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True


def strip_backticks(app, document):
    """GitHub's inline mathematics is $`x`$, where MyST's is $x$."""
    for formula in document.findall(nodes.math):
        formula[:] = [nodes.Text(formula.astext().strip("`"))]


def describe(name):
    """The directive that shows a public name's docstring."""
    found = resolve_name(name)
    if inspect.ismodule(found):
        return f".. automodule:: {name}\n   :imported-members:\n"
    return f".. auto{'class' if inspect.isclass(found) else 'function'}:: {name}\n"


def list_the_api(app, page, source):
    """Give the page `api` a section for each area of reference.md, with the names listed there."""
    if page != "api":
        return
    python = Path(app.srcdir, "reference.md").read_text("utf-8").partition("## Commands")[0]
    for area, names in re.findall(r"^\| \[(.+?)\]\S+ \| (.+) \|$", python, re.M):
        entries = map(describe, re.findall(r"`(\S+)`", names.replace("`bk.", "`boundkit.")))
        title = area[0].upper() + area[1:]
        source[0] += "\n".join([f"\n{title}\n{'-' * len(title)}\n", *entries])


def setup(app):
    app.connect("source-read", list_the_api)
    app.connect("doctree-read", strip_backticks)

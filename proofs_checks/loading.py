"""Find the claims of a paper that ships with boundkit, or of a user's file or folder."""

import contextlib
import importlib
import os
import pkgutil
import re
import runpy
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from boundkit.errors import InputError, quoted

from .claims import REGISTRY, Check, describe_error
from .toml_claims import read_claims

# The key of each paper, and its folder.
PAPERS = {"GLP23": "glp23", "DLSV23": "dlsv23", "boundkit": "own"}

Target = str | os.PathLike[str] | None

_NOT_CLAIMS = ("_*", ".*", "test_*.py", "*_test.py", "conftest.py", "setup.py", "pyproject.toml")


def load(target: Target = None, *, items: Iterable[str] = ()) -> list[Check]:
    """The claims of a paper's key, a TOML, Python or LaTeX file, or a folder; by default, ours.

    `items` keeps only those items, given in full ("Lemma B.7") or by number ("B.7"). In a paper
    in LaTeX, an item is a line or a label.

    >>> load("DLSV23", items=["Lemma 24"])[0]
    DLSV23 Lemma 24 (statement)
    """
    found = [claim for source in _sources(target) for claim in claims_of(source)]
    if not found:
        is_tex = str(target).lower().endswith(".tex")
        what = "displayed formula" if is_tex else "[[claim]] table and no @claim function"
        raise InputError(f"{target} holds no claims: no {what}")
    wanted = [items] if isinstance(items, str) else list(items)
    for name in wanted:
        if not any(_is_called(claim, name) for claim in found):
            examples = ", ".join(list(dict.fromkeys(c.heading.item for c in found))[:3])
            raise InputError(f"there is no item {quoted(name)}; items are named like {examples}")
    return [c for c in found if not wanted or any(_is_called(c, name) for name in wanted)]


def _is_called(claim: Check, name: str) -> bool:
    heading = claim.heading
    items = [heading.item, *heading.labels, *[f"line {heading.line}"] * bool(heading.line)]
    names = {
        *items,
        *(f"{heading.paper} {x}" for x in items),
        heading.item.split()[-1],
        str(heading),
    }
    return _squeezed(name) in map(_squeezed, names)


def _squeezed(name: str) -> str:
    return re.sub(r"[\s,]", "", name.lower())


def _sources(target: Target) -> list[str]:
    if target is None:
        return list(PAPERS)
    # A paper's key wins over a folder of that name, which ./NAME still reaches.
    if keys := [key for key in PAPERS if isinstance(target, str) and target.lower() == key.lower()]:
        return keys
    path = Path(target)
    if os.fspath(target) and os.path.isdir(path):
        return [
            os.path.abspath(file)
            for file in sorted(path.iterdir(), key=_natural_order)
            if file.suffix.lower() in (".py", ".toml") and not any(map(file.match, _NOT_CLAIMS))
        ]
    if not os.path.isfile(path):
        raise InputError(
            f"{quoted(os.fspath(target))} is no file or folder, and none of {', '.join(PAPERS)}"
        )
    if path.suffix.lower() not in (".py", ".toml", ".tex"):
        raise InputError(f"a file of claims ends in .toml, .py or .tex, not {quoted(path.name)}")
    return [os.path.abspath(path)]


def _natural_order(file: Path) -> list[Any]:
    """Put section2 before section10."""
    return [int(x) if i % 2 else x for i, x in enumerate(re.split(r"(\d+)", file.name))]


def claims_of(source: str) -> list[Check]:
    """The claims of one paper's key or one file, in the same order in every process."""
    if source in PAPERS:
        paper, found = source, _shipped(PAPERS[source])
    elif source.lower().endswith(".toml"):
        paper, found = read_claims(Path(source))
    elif source.lower().endswith(".tex"):
        from .tex.paper import read_paper

        paper, found = "", read_paper(Path(source))
    else:
        names = run_file(Path(source))
        paper = getattr(names.get("PAPER"), "key", names.get("PAPER")) or Path(source).stem
        found = names.get(REGISTRY, [])
    return [
        Check(replace(x.heading, paper=x.heading.paper or str(paper)), x.check, source, index)
        for index, x in enumerate(found)
    ]


def _shipped(folder: str) -> list[Check]:
    package = importlib.import_module(f"{__package__}.{folder}")
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    modules = (importlib.import_module(f"{package.__name__}.{name}") for name in names)
    found = [claim for module in modules for claim in getattr(module, REGISTRY, [])]
    return sorted(found, key=lambda claim: package.ITEMS.index(claim.heading.item))


def run_file(file: Path) -> Mapping[str, Any]:
    """Run a user's Python file. Like a script, it may import the files beside it."""
    before = set(sys.modules)
    sys.path.insert(0, str(file.parent))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return runpy.run_path(str(file), run_name=f"audited_{file.stem}")
    except (Exception, SystemExit) as error:
        reason = describe_error(error, str(file))
        raise InputError(reason if file.name in reason else f"{file.name}: {reason}") from None
    finally:
        sys.path.remove(str(file.parent))
        # Another paper's folder may hold a module of the same name.
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == file.parent:
                del sys.modules[name]

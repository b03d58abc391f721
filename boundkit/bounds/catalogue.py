"""Every theorem that boundkit states, found by walking `boundkit.theorems`."""

import difflib
import importlib
import pkgutil

from .. import theorems
from ..errors import InputError, quoted
from ..statements.theorem import Theorem


def catalogue() -> dict[str, Theorem]:
    """All theorems by name, grouped by the module that states them."""
    found = pkgutil.walk_packages(theorems.__path__, f"{theorems.__name__}.")
    modules = (importlib.import_module(module.name) for module in found)
    return {
        member.name: member
        for module in modules
        for name, member in vars(module).items()
        if isinstance(member, Theorem) and not name.startswith("_")
    }


def theorem(name: str) -> Theorem:
    """Look a theorem up by its name, or by its citation, such as "Theorem 1.3"."""
    known = catalogue()
    wanted = _plain(name)
    matches = [t for t in known.values() if _plain(t.name) == wanted] or [
        t for t in known.values() if wanted and any(x.endswith(wanted) for x in _citations(t))
    ]
    if len(matches) == 1:
        return matches[0]
    close = [t.name for t in matches] or difflib.get_close_matches(name.lower(), known, cutoff=0.5)
    hint = f"did you mean {' or '.join(close)}?" if close else "`boundkit show` lists them"
    raise InputError(f"no single theorem is called {quoted(name)}; {hint}")


def _citations(found: Theorem) -> list[str]:
    source = found.source
    keyed = source if isinstance(source, str) else f"{source.paper.key} {source.item}"
    return [_plain(str(source)), _plain(keyed)]


def _plain(name: str) -> str:
    return "".join(letter for letter in name.lower() if letter.isalnum())

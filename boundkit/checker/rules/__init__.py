"""The rules of inference. Each is a lemma, which its docstring states.

A rule gets a goal and a witness. It checks its side conditions, and yields the goals that must be
proved first. In a docstring, f is the term of the goal, and "f >= 0" covers f > 0 too, unless the
strict case is set apart. To add a rule, write it with `@rule` in a module of this package.
"""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

"""`boundkit.law`: the one door through which every description of a law comes in."""

from typing import Any

from ..errors import InputError, quoted
from .base import Law
from .discrete.finite import empirical
from .text import parse


def law(description: Any) -> Law:
    """A law from its text, from a frozen `scipy.stats` distribution, or from an array of data.

    >>> law("pareto(b=1.5)").mean(), law("pareto(b=1.5)").std()
    (3, inf)
    >>> law([1, 2, 2, 7])
    mix(0.25*atom(1), 0.5*atom(2), 0.25*atom(7))
    """
    if isinstance(description, Law):
        return description
    if isinstance(description, str):
        return parse(description)
    if any(kind.__module__.startswith("scipy.stats") for kind in type(description).__mro__):
        from .adapter import from_scipy  # scipy.stats takes a second to import

        return from_scipy(description)
    if hasattr(description, "__len__") and not isinstance(description, bytes | dict | set):
        return empirical(description)
    hint = "; for a density, use boundkit.from_density" if callable(description) else ""
    raise InputError(
        "a law on the line is a text such as 'norm(0, 1)', a frozen scipy.stats distribution or "
        f"an array of data, not {quoted(description)}{hint}"
    )

"""The bounds for numbers in a range, and the choice among them or those for `vectors`."""

from functools import partial
from typing import Any

from ...sources import VT26, WR24
from ..method import applicable
from . import betting, gaffke
from .limits import Limits, worst_half_width
from .terms import INDEPENDENT, MARTINGALE, DataBound, Range, Terms

METHODS: tuple[DataBound[Range], ...] = (
    DataBound(
        name="gaffke",
        description="Gaffke's interval, whose proof is a 2026 preprint",
        source=VT26.at("the main theorem"),
        assumes=INDEPENDENT,
        needs=lambda terms: "a sample size that is fixed in advance" if terms.n is None else "",
        tally=partial(Limits, gaffke.TEST),
        worst=partial(worst_half_width, gaffke.TEST),
    ),
    DataBound(
        name="betting",
        description="a mixture of constant bets",
        source=WR24.at("the capital process"),
        assumes=MARTINGALE,
        tally=partial(Limits, betting.TEST),
        worst=partial(worst_half_width, betting.TEST),
    ),
)


def bounds_from_data(terms: Terms[Any], method: str | None) -> list[DataBound[Any]]:
    """Those that apply, with the one to use first; or else the one of this name."""
    if isinstance(terms.region, Range):
        return applicable(METHODS, terms, method)
    from . import vectors  # which loads SymPy

    return applicable(vectors.METHODS, terms, method)

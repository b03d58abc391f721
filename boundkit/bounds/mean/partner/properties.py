"""One inequality about a pair of laws, with its two sides and the verdict on it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from flint import arb

from ....display import table_html
from ....value import Value
from ....verdicts import Status, Verdict

_MARGIN_DIGITS = 6


@dataclass(frozen=True, repr=False)
class Property(Verdict):
    """The claim `value` <= `limit`, or >=, as `statement` says. It holds if `margin` >= 0.

    The status is proved, refuted or undecided. For a law that is not certified, tested and
    rejected take the place of the first two.
    """

    statement: str
    value: Value
    limit: Value
    margin: Value

    @property
    def holds(self) -> bool | None:
        """True or False, or None if undecided."""
        if self.status == Status.UNDECIDED:
            return None
        return self.status in (Status.PROVED, Status.TESTED)

    def __repr__(self) -> str:
        return f"{self.statement}: {self.status}, margin {self.margin}"


def status_of(holds: bool | None, *, certified: bool) -> Status:
    """What may be said of a claim that the balls decide this way."""
    if holds is None:
        return Status.UNDECIDED
    if certified:
        return Status.PROVED if holds else Status.REFUTED
    return Status.TESTED if holds else Status.REJECTED


def judge(
    statement: str,
    value: arb,
    limit: arb,
    *,
    digits: int,
    certified: bool,
    known: bool = False,
) -> Property:
    """Compare two balls as the statement's >= or <= says. `known`: it holds by construction."""
    margin = value - limit if ">=" in statement else limit - value
    holds = True if known or margin >= 0 else False if margin < 0 else None
    return Property(
        status_of(holds, certified=certified),
        statement,
        Value.from_ball(value, digits=digits, certified=certified),
        Value.from_ball(limit, digits=digits, certified=certified),
        Value.from_ball(margin, digits=min(digits, _MARGIN_DIGITS), certified=certified),
    )


def properties_text(title: str, properties: Mapping[str, Property]) -> str:
    """A heading, and one property to a line."""
    return "\n".join([title, *(f"  {each!r}" for each in properties.values())])


def properties_html(title: str, properties: Mapping[str, Property]) -> str:
    """The same as a table, for a notebook."""
    rows = [(x.statement, x.value, x.limit, x.margin, x.status) for x in properties.values()]
    return table_html(rows, header=("property", "value", "limit", "margin", "status"), title=title)

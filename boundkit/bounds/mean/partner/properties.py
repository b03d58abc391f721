"""One inequality about a pair of laws, with its two sides and the verdict on it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from flint import arb

from ....io.documents.blocks import Block, Lines, Tabular
from ....io.documents.results import Displayed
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


class Checklist(Displayed):
    """A result that shows as a title over its properties."""

    properties: Mapping[str, Property]

    def _title(self) -> str:
        raise NotImplementedError

    def document(self) -> list[Block]:
        rows = [
            (x.statement, x.value, x.limit, x.margin, x.status) for x in self.properties.values()
        ]
        return [self._title(), Tabular(rows, ("property", "value", "limit", "margin", "status"))]

    def _brief(self) -> list[Block]:
        return [self._title(), Lines([[repr(x)] for x in self.properties.values()])]

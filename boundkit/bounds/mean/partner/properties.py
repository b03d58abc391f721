"""One inequality about a pair of laws, with its two sides and the verdict on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from flint import arb

from ....io.documents.blocks import Block, Lines, Tabular
from ....io.documents.results import Displayed
from ....laws.reweighted.law import Reweighted
from ....value import Value
from ....verdicts import Status, Verdict
from ..testing import hellinger_budget

RATIO = "dq/dp <= 2"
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


@dataclass(frozen=True)
class Judge:
    """Decides properties of a pair of laws. Only if both are `certified` is a verdict a proof."""

    digits: int
    certified: bool

    def status(self, holds: bool | None) -> Status:
        """What may be said of a claim that the balls decide this way."""
        if holds is None:
            return Status.UNDECIDED
        if self.certified:
            return Status.PROVED if holds else Status.REFUTED
        return Status.TESTED if holds else Status.REJECTED

    def __call__(self, statement: str, value: arb, limit: arb, *, known: bool = False) -> Property:
        """Compare two balls by the statement's >= or <=. `known`: it holds by construction."""
        margin = value - limit if ">=" in statement else limit - value
        holds = True if known or margin >= 0 else False if margin < 0 else None
        shown = partial(Value.from_ball, digits=self.digits, certified=self.certified)
        rough = shown(margin, digits=min(self.digits, _MARGIN_DIGITS))
        return Property(self.status(holds), statement, shown(value), shown(limit), rough)

    def hellinger(self, distance: arb, n: int, delta: Fraction) -> Property:
        """Whether a squared distance meets the condition of Fact 1."""
        return self("H^2 <= 1 - (4 delta)^(1/(2n))", distance, hellinger_budget(n, delta))

    def ratio(self, q: Reweighted) -> Property:
        """Whether dq/dp <= 2, where p is the law that q reweights."""
        found = q.summary()
        known = bool(found.weight.capped and found.excess >= 0)
        return self(RATIO, found.scale * found.weight.largest, arb(2), known=known)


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

"""The prover's verdict, with its evidence."""

import html
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from ..symbolic.parser_tree import Statement
from ..verdicts import Verdict
from .algebra.display import exact_text


def number_text(x: Fraction | str) -> str:
    """An exact number, in a form that the parser reads."""
    return x if isinstance(x, str) else exact_text(fmpq(x.numerator, x.denominator))


@dataclass(frozen=True, repr=False)
class Decision(Verdict):
    """Proved, with `steps`; refuted, with a `witness`; or undecided, with the region in `reason`.

    A value of the witness is a Fraction, or a formula such as "pi/2" if it is irrational. A claim
    that has no value at the witness is refuted, with `undefined` set.
    """

    statement: Statement
    reason: str
    steps: tuple[str, ...] = ()
    witness: dict[str, Fraction | str] | None = None
    undefined: bool = False
    seconds: float = 0.0

    def explain(self) -> str:
        """The verdict, and every step of its proof."""
        return "\n".join([repr(self), *self.steps])

    def __repr__(self) -> str:
        return f"{self.status}: {self.statement.text()}" + (f"\n{self.reason}" * bool(self.reason))

    def _repr_html_(self) -> str:
        steps = html.escape("\n".join(self.steps))
        proof = f"<details><summary>Proof</summary><pre>{steps}</pre></details>" * bool(steps)
        return f"<pre>{html.escape(repr(self))}</pre>{proof}"

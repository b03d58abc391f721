"""The prover's verdict, with its evidence."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..checker.algebra.display import exact_text
from ..io.documents.blocks import Block, Verbatim
from ..io.documents.results import Displayed
from ..numerics.balls import as_fmpq
from ..symbolic.parser_tree import Statement
from ..verdicts import Verdict


def number_text(x: Fraction | str) -> str:
    """An exact number, in a form that the parser reads."""
    return x if isinstance(x, str) else exact_text(as_fmpq(x))


@dataclass(frozen=True, repr=False)
class Decision(Displayed, Verdict):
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
    certificate: dict[str, Any] | None = field(default=None, compare=False)
    threshold: Fraction | None = None  # from which on a claim holds, if it was asked `eventually`

    @property
    def checked(self) -> bool:
        """Whether the checker has replayed the whole proof or refutation."""
        return self.certificate is not None

    def explain(self) -> str:
        """The verdict, and every step of its proof."""
        return "\n".join([repr(self), *self.steps])

    def document(self) -> list[Block]:
        proof = [Verbatim("\n".join(self.steps), summary="Proof")] if self.steps else []
        return [*self._brief(), *proof]

    def _brief(self) -> list[Block]:
        return [Verbatim(f"{self.status}: {self.statement.text()}\n{self.reason}".rstrip())]

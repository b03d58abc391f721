"""What a judgement can say."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NoReturn


class Status(StrEnum):
    """The outcome of a check. Each member equals its lower-case name."""

    PROVED = "proved"  # holds on the whole domain, by exact or ball arithmetic
    REFUTED = "refuted"  # false at an exact point, by exact or ball arithmetic
    CONFIRMED = "confirmed"  # the tail is within delta for this law, at the stated level
    REJECTED = "rejected"  # looks false, with no certificate: by a test at a level, or in floats
    SURVIVED = "survived"  # a search over laws found no counterexample
    TESTED = "tested"  # holds on every instance that was tried
    ARGUED = "argued"  # no machine check applies
    SKIPPED = "skipped"  # a relation in a paper that was neither proved nor refuted
    UNDECIDED = "undecided"  # the budget ran out
    ERROR = "error"  # the check itself crashed

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Verdict:
    """A judgement. Subclasses add the evidence."""

    status: Status

    def __bool__(self) -> NoReturn:
        # Otherwise `assert prove(...)` would pass on a refuted claim.
        raise TypeError(
            f"a verdict is neither true nor false; compare its .status, which is {self.status!r}"
        )

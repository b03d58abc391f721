"""What the search knows of each kind of operator."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from flint import fmpq

from ...checker.algebra.operators import Operator
from ...checker.algebra.terms import Term
from ...checker.goals import Goal, Step
from ...checker.rules.premises import Rule
from ..search import Search
from ..shapes import linear_in


class Covering(Protocol):
    """The search on any box, with closed ends, integers and conditions."""

    search: Search
    depth: int

    def of(self, goal: Goal) -> Step | None:
        """A proof of the goal."""

    def by(self, lemma: Rule, goal: Goal, /, **witness: Any) -> Step | None:
        """Apply a rule, and prove what it asks for."""


@dataclass(frozen=True)
class Suggestion:
    """`lemma` should show side·(kernel - bound) >= 0 for each of `sides`.

    Its witness is `kernel`, `side` and this one. Without a lemma, that is a goal like any other.
    """

    bound: Term
    sides: tuple[int, ...]
    lemma: Rule | None = None
    witness: Mapping[str, Any] = field(default_factory=dict)


# Bounds on an operator of a goal, the best first.
Suggester = Callable[[Covering, Goal, Operator], Iterable[Suggestion]]
# A proof of a whole goal, such as a comparison term by term, or that an operator converges.
Approach = Callable[[Covering, Goal], Step | None]


def weight(goal: Goal, kernel: Term) -> fmpq | None:
    """The rational c, if f is c·kernel plus terms without it."""
    pair = linear_in(goal.f, kernel)
    return pair[1].value if pair and pair[1].op == "num" else None

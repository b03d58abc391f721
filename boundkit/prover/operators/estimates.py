"""What the search knows of each kind of operator."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from ...checker.algebra.operators import Operator, operators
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


def facing(goal: Goal, kernel: Term) -> tuple[int, Goal]:
    """If f is c·kernel plus other terms, for a rational c: its sign, and the goal over |c|."""
    pair = linear_in(goal.f, kernel)
    c = pair[1].value if pair and pair[1].op == "num" else None
    return (1 if c > 0 else -1, goal.about(goal.f / abs(c))) if c else (0, goal)


def kernels_of(goal: Goal) -> list[Operator]:
    """The operators of a goal and of its conditions."""
    return operators(goal.f, *(c.term for c in goal.given))


def of_kinds(goal: Goal, *kinds: str) -> Iterator[tuple[Operator, Operator]]:
    """Each kernel that is such an operator or states its convergence, with that operator."""
    for kernel in kernels_of(goal):
        inner = kernel.body if kernel.op == "converges" and kernel in goal.f.nodes else kernel
        if isinstance(inner, Operator) and inner.op in kinds:
            yield kernel, inner

"""A bound as a `Method`, and the one loop that picks the best of several.

The choice uses only the question, which is what is known before any data are seen. So the winner's
radius holds as if it had been the only method.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from flint import arb

from ..errors import InputError, UnmetHypothesisError, one_of
from ..precision import in_turn
from ..value import Value


class HasRadius(Protocol):
    """What a method returns: a radius, with whatever else its caller needs."""

    @property
    def radius(self) -> Value: ...


Q = TypeVar("Q")
A = TypeVar("A", bound=HasRadius)


@dataclass(frozen=True)
class Choice:
    """A method's free parameters, and about the radius that they give, or else a floor under it."""

    radius: arb | float = 0.0
    free: Mapping[str, Any] = field(default_factory=dict)


def _none(_: object) -> str:
    return ""


def _always(_: object) -> bool:
    return True


@dataclass(frozen=True, kw_only=True, eq=False)
class Method(Generic[Q, A]):
    """A way to answer a question with a radius.

    `needs` names the hypothesis that a question lacks, if any. A method that applies but does not
    `compete` is used only when it is asked for by name.
    """

    name: str
    description: str = ""
    needs: Callable[[Q], str] = _none
    competes: Callable[[Q], bool] = _always

    def lacks(self, question: Q) -> str:
        """`needs`, and whatever follows from a subclass's own fields."""
        return self.needs(question)

    def tune(self, question: Q) -> Choice:
        """Search for the free parameters. Nothing here is trusted: any choice is valid."""
        return Choice()

    def certify(self, question: Q, choice: Choice) -> A:
        """The radius at those parameters, on its safe side."""
        raise NotImplementedError


M = TypeVar("M", bound=Method[Any, Any])


def applicable(methods: Sequence[M], question: object, name: str | None = None) -> list[M]:
    """The methods that compete for this question, or else the one of that name."""
    if name is None:
        return [m for m in methods if m.competes(question) and not m.lacks(question)]
    one_of((m.name for m in methods), name, "method")
    method = next(m for m in methods if m.name == name)
    if unmet := method.lacks(question):
        raise UnmetHypothesisError(f"the method {name} needs {unmet}")
    return [method]


def ranked(
    methods: Sequence[Method[Q, A]], question: Q, *, margin: float | None = None, tie: float = 1
) -> dict[str, A]:
    """The methods' answers by name, with the least radius first.

    With a `margin`, a method is certified only if its guess is within that factor of the best so
    far. Within the factor `tie`, the method that is listed first wins. A method that refuses is
    left out, unless all do, and so is the worse of two with one name.
    """
    choices, answers, refusals = {}, dict[Method[Q, A], A](), {}
    for method in methods:
        try:
            choices[method] = method.tune(question)
        except InputError as refusal:
            refusals[method] = refusal
    for method in sorted(choices, key=lambda method: arb(choices[method].radius).mid()):
        if margin and any(_beats(x.radius, choices[method], margin) for x in answers.values()):
            break
        try:
            answers[method] = method.certify(question, choices[method])
        except InputError as refusal:
            refusals[method] = refusal
    if not answers:
        raise refusals[methods[0]]
    order = sorted((m for m in methods if m in answers), key=lambda m: answers[m].radius.upper)
    if tie > 1:
        close = answers[order[0]].radius.upper * tie
        first = next(m for m in methods if m in answers and answers[m].radius.upper <= close)
        order.insert(0, first)
    found: dict[str, A] = {}
    for method in order:
        found.setdefault(method.name, answers[method])
    return found


def best(methods: Sequence[Method[Q, A]], question: Q, *, margin: float, tie: float = 1) -> A:
    """The first answer of `ranked`."""
    return next(iter(ranked(methods, question, margin=margin, tie=tie).values()))


@in_turn
def _beats(radius: Value, other: Choice, margin: float) -> bool:
    return bool(radius.ball().upper() * margin < other.radius)

"""The one loop that picks a bound."""

from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace

import pytest

import boundkit as bk
from boundkit.bounds.method import Choice, Method, applicable, best, ranked


@dataclass(frozen=True, kw_only=True, eq=False)
class Fixed(Method):
    """The question is a list, in which each method notes that it was certified."""

    radius: str | None
    guess: float = 0

    def tune(self, question):
        return Choice(self.guess)

    def certify(self, question, choice):
        question.append(self.name)
        if self.radius is None:
            raise bk.UnmetHypothesisError(f"{self.name} refuses")
        radius = bk.Value.from_fraction(Fraction(self.radius), side="upper")
        return SimpleNamespace(name=self.name, radius=radius)


def test_the_certified_radius_decides_and_not_the_guess():
    methods = [Fixed(name="a", radius="3", guess=1), Fixed(name="b", radius="2", guess=2.5)]
    assert list(ranked(methods, [])) == ["b", "a"]
    assert best(methods, [], margin=1).name == "b"


def test_a_method_that_cannot_win_is_not_certified():
    methods = [Fixed(name=str(x), radius=str(x), guess=x) for x in (9, 2, 2.1)]
    assert best(methods, asked := [], margin=1.1).name == "2"
    assert asked == ["2", "2.1"]


def test_a_near_tie_goes_to_the_first_method():
    methods = [Fixed(name="plain", radius="1.001"), Fixed(name="clever", radius="1")]
    assert [best(methods, [], margin=1, tie=tie).name for tie in (1, 1.01)] == ["clever", "plain"]


def test_a_refusal_counts_only_if_every_method_refuses():
    refusing = [Fixed(name="a", radius=None), Fixed(name="b", radius=None)]
    assert list(ranked([*refusing, Fixed(name="c", radius="1")], [])) == ["c"]
    with pytest.raises(bk.UnmetHypothesisError, match="a refuses"):
        ranked(refusing, [])


def test_a_method_is_offered_only_where_it_applies():
    usual = Fixed(name="usual", radius="1")
    picky = Fixed(name="picky", radius="1", needs=lambda question: "" if question else "more")
    idle = Fixed(name="idle", radius="1", competes=lambda question: False)
    methods = [usual, picky, idle]
    assert (applicable(methods, []), applicable(methods, [1])) == ([usual], [usual, picky])
    assert applicable(methods, [], "idle") == [idle]
    with pytest.raises(bk.UnmetHypothesisError, match="picky needs more"):
        applicable(methods, [], "picky")

"""A proof as a tree of sentences. They are put into words only if the proof is kept."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

MAX_LINES = 2000
SIGNS = {1: "> 0", 0: "= 0", -1: "< 0"}


class Step:
    """A sentence, with `{}` for each of `words`, and the steps that it rests on.

    A `routine` step, such as 1 - p > 0 for p in (0, 1), is not shown when it is a side condition.
    """

    def __init__(
        self, sentence: str, *words: object, after: Iterable[Step] = (), routine: bool = False
    ) -> None:
        self.sentence, self.words, self.routine = sentence, words, routine
        self.after = tuple(dict.fromkeys(after))

    def __str__(self) -> str:
        return self.sentence.format(*self.words)

    def lines(self, shown: set[Step], level: int = 0) -> Iterator[str]:
        """Each step, indented below the one that it supports. Those `shown` are not repeated."""
        if self in shown and self.after:
            yield f"{'  ' * level}{self} (Shown above.)"
            return
        shown.add(self)
        yield f"{'  ' * level}{self}"
        for step in self.after:
            yield from step.lines(shown, level + 1)


def notable(steps: Iterable[Step]) -> list[Step]:
    """The side conditions that a reader would want to see."""
    return [step for step in steps if not step.routine]

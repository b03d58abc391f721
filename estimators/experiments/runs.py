"""What the experiments share: their limits, their batches of runs, and their table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.errors import InputError
from boundkit.io.documents import Block, Displayed, Tabular
from boundkit.numerics import count

MAX_SIZE = 10**7
MAX_SAMPLES = 10**9


@dataclass(frozen=True, eq=False, repr=False)
class ErrorTable(Displayed):
    """Each row is a label and then figures, which `rows` rounds to three digits."""

    header: tuple[str, ...]
    figures: Sequence[Sequence[Any]]
    note: str

    @property
    def rows(self) -> list[tuple[object, ...]]:
        return [(n, *(float(f"{x:.3g}") for x in rest)) for n, *rest in self.figures]

    def document(self) -> list[Block]:
        return [Tabular(self.rows, self.header), "", self.note]


class Repetitions:
    """So many runs at each sample size. `progress` is told the share of the samples drawn."""

    def __init__(self, runs: int, sizes: Sequence[int], progress: Callable[[float], None]) -> None:
        self.count = count(runs, "runs", most=10**6)
        self.sizes = tuple(count(n, most=MAX_SIZE) for n in sizes)
        self._total, self._done, self._progress = self.count * sum(self.sizes), 0, progress
        if not 0 < self._total <= MAX_SAMPLES:
            raise InputError(
                f"the runs must draw from 1 to {MAX_SAMPLES:.0e} samples, not {self._total:.3g}"
            )

    def batches(self, n: int, samples_at_once: int) -> Iterator[tuple[int, int]]:
        """The shape (trials, n) of each batch of runs."""
        batch = max(samples_at_once // n, 1)
        for first in range(0, self.count, batch):
            yield (trials := min(batch, self.count - first)), n
            self._done += trials * n
            self._progress(self._done / self._total)

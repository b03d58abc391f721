"""The chosen columns of a grid as numbers, read one portion at a time."""

from bisect import bisect
from itertools import chain, islice

import numpy as np

from ..numerics.floats import Array
from . import numerals
from .grids import Grid
from .parts import Portion


class ChosenColumns:
    """The `values`, and the decimal `mark`, which is None if no cell depends on it."""

    def __init__(self, grid: Grid, chosen: list[int], decimal: str | None) -> None:
        self.grid, self.chosen = grid, chosen
        self.mark = (decimal or self._first_mark()) if grid.separator else "."
        while (values := self._doubles()) is None:
            cells = [cell for part in grid.parts() for cell in self._cells(part, ".") or ()]
            self.mark = numerals.find_mark(cells, self._kth, grid.separator)
        self.values: Array = values

    def _first_mark(self) -> str | None:
        """The mark that the first rows settle. Other columns may hold lists or dates, as 12.03."""
        grid, usual = self.grid, numerals.usual_mark(self.grid.separator)
        if mark := numerals.certain_mark(chain(*map(grid.head, self.chosen))):
            return mark
        mark = numerals.certain_mark(chain(*(row.cells for row in grid.sample)))
        for j in self.chosen if mark and mark != usual else ():
            if (head := grid.head(j)) and all(usual in cell for cell in head):
                raise numerals.unclear_mark(f"{grid.name}, column {grid.title(j)}", head[0])
        return mark

    def _doubles(self) -> Array | None:
        """None if a cell needs the mark, and that is not yet known."""
        store, self._starts = bytearray(), [0]  # A bytearray grows in place.
        for part in self.grid.parts():
            if (values := part.doubles(self.chosen, self.mark)) is None:
                cells = [row.cells[j] for row in self.grid.rows(part) for j in self.chosen]
                if self.mark is None and numerals.need_a_mark(cells, self.grid.separator):
                    return None
                values = numerals.parse(cells, lambda k: self._kth(len(store) // 8 + k), self.mark)
            store.extend(values.data)
            self._starts.append(self._starts[-1] + values.size // len(self.chosen))
        return np.frombuffer(store).reshape(-1, len(self.chosen))

    def _cells(self, part: Portion, mark: str | None) -> list[str] | None:
        if part.doubles(self.chosen, mark) is not None:
            return part.texts(self.chosen)
        return [row.cells[j] for row in self.grid.rows(part) for j in self.chosen]

    def texts(self) -> list[str] | None:
        """The values as plain decimals, row after row; None if they are binary fractions."""
        found: list[str] = []
        for part in self.grid.parts():
            if (cells := self._cells(part, self.mark)) is None:
                return None
            found += numerals.plain(cells, str, self.mark)
        return found

    def labels(self) -> tuple[str, ...] | None:
        """The names of the rows, if another column has them."""
        for j in sorted(set(range(self.grid.width)) - set(self.chosen)):
            head = self.grid.head(j)  # After the numbers, text that repeats is a remark.
            if any(head) and (j < min(self.chosen) or len(set(head)) == len(head)):
                return tuple(row.cells[j] for row in self.grid.rows())
        return None

    def line(self, i: int) -> int:
        """The line of a row. Only its own portion is parsed again."""
        k = bisect(self._starts, i) - 1
        rows = (row for part in islice(self.grid.parts(), k, None) for row in part.rows)
        return next(islice(rows, i - self._starts[k], None)).line

    def place(self, i: int, j: int | None) -> str:
        """A cell for a message, or its row if j is None."""
        column = "" if j is None else f", column {self.grid.title(self.chosen[j])}"
        return f"{self.grid.name}, line {self.line(i)}{column}"

    def _kth(self, k: int) -> str:
        return self.place(*divmod(k, len(self.chosen)))

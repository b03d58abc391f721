"""Running moments of vectors in a ball, with proven bounds on their rounding.

Rows are read a block at a time, and moved to the unit ball. So every error is a multiple of one
number, `slack`, whatever the centre and the units. docs/proofs/from-data.md derives the multiples.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq

from ...numerics.floats import Array
from ...numerics.matrices.dense import Symmetric, spectrum
from ...numerics.rounded import UNIT
from ...precision import in_turn
from ...value import Value
from .terms import Ball, Confidence

_ROWS = 2048
_CELLS = 2**21  # so that a block of very long rows stays small


def slack(d: int, blocks: int = 0) -> float:
    """Twice the relative rounding error of any one sum here, if it runs over this many blocks."""
    return 2 * UNIT * (2 * _ROWS + d + blocks + 200)


def _blocks(pieces: Sequence[Array], centre: Array, unit: float) -> Iterator[Array]:
    """(x - centre)/unit as doubles, in fresh arrays of fewer than 2·_ROWS rows."""
    size = min(_ROWS, 1 + _CELLS // len(centre))
    cuts = [piece[i : i + size] for piece in pieces for i in range(0, len(piece), size)]
    start = rows = 0
    for end, cut in enumerate(cuts, 1):
        rows += len(cut)
        if rows >= size or end == len(cuts):
            yield _scaled(cuts[start:end], centre, unit)
            start, rows = end, 0


def _scaled(pieces: Sequence[Array], centre: Array, unit: float) -> Array:
    z: Array = np.concatenate(pieces, dtype=np.float64)
    z -= centre
    z /= unit
    return z


class RunningSums:
    """The mean and the total variance, in units of the ball. It keeps no rows."""

    def __init__(self, ball: Ball) -> None:
        self.ball, self.count, self.slack = ball, 0, slack(len(ball.centre))
        # A power of two near the reach, so that whole numbers are summed exactly.
        self._unit = math.ldexp(0.5, math.frexp(ball.reach)[1])
        # Sums of 2^level blocks. Adding them in pairs keeps the rounding from growing with n.
        self._sums: dict[int, Array] = {}

    def add(self, rows: Array) -> None:
        for z in _blocks([rows], self.ball.centre, self._unit):
            total, level = np.append(z.sum(axis=0), np.einsum("ij,ij->i", z, z).sum()), 0
            while level in self._sums:
                total, level = total + self._sums.pop(level), level + 1
            self._sums[level] = total
        self.count += len(rows)

    def _averages(self) -> Array:
        return np.asarray(sum(self._sums.values()) / self.count)

    def mean(self) -> Array:
        """Within `slack` of the sample mean."""
        return np.asarray(self._averages()[:-1] * (self._unit / self.ball.reach))

    def trace(self) -> float:
        """An upper bound on the trace of the sample covariance."""
        mean, square = self.mean(), self._averages()[-1] * (self._unit / self.ball.reach) ** 2
        return min(1.0, float(square - mean @ mean) + 5 * self.slack)

    def far(self) -> float:
        """An upper bound on the distance from the sample mean to any point of the region."""
        mean = self.mean()
        far = 1 + float(np.linalg.norm(mean))
        if self.ball.box is not None:
            low, high = ((end - self.ball.centre) / self.ball.reach for end in self.ball.box)
            far = min(far, float(np.linalg.norm(np.maximum(mean - low, high - mean))))
        return min(2.0, far + 4 * self.slack)

    @in_turn
    def confidence(self, radius: float, digits: int) -> Confidence:
        """Take a radius about the exact sample mean to the user's units, and to its rounding."""
        mean, centre, reach = self.mean(), self.ball.centre, self.ball.reach
        estimate = centre + self._unit * self._averages()[:-1]
        # Far from the origin the doubles are sparse, so measure how far the estimate has moved.
        moved = float(np.linalg.norm((estimate - centre) / reach - mean))
        total = (arb(radius) + moved + 4 * self.slack) * reach
        return Confidence(estimate, Value.from_ball(total.upper(), side="upper", digits=digits))

    @in_turn
    def most_rounding(self) -> arb:
        """The most that `confidence` adds to a radius, in the user's units, for any data."""
        centre, reach = self.ball.centre, self.ball.reach
        spacing = float(np.spacing(np.abs(centre).max() / 2 + reach / 2))
        return 4 * arb(len(centre)).sqrt() * spacing + 6 * self.slack * arb(reach)


@dataclass(frozen=True)
class Shape:
    """Statistics of the samples less their mean, e, in units of the ball.

    Entry k - 1 of an array bounds the sum of a matrix's k largest eigenvalues. The last entry
    bounds its trace, even if there are fewer than d.
    """

    d: int
    partial: Array  # for avg eeᵀ
    fourth: Array  # for avg ‖e‖²eeᵀ
    far: float  # as in `RunningSums`
    offset: float  # the distance of the sample mean from the centre
    error: float  # the most by which the last two are wrong


class RunningMoments(RunningSums):
    """Also second and fourth moments, in two d by d matrices.

    Rows wait until there are max(d, 2048) of them, so that memory does not grow with n. While
    there are fewer than d in all, their n by n Gram matrix is used. Waiting rows are copied only
    if `copy` is true.
    """

    def __init__(self, ball: Ball, *, copy: bool) -> None:
        super().__init__(ball)
        self._copy, self._waiting, self._folded, self._blocks = copy, list[Array](), 0, 0
        # A row's weight is its distance from the anchor, as the last mean is not yet known.
        self._anchor: Array | None = None
        self._products: Array | None = None
        self._shape: Shape | None = None

    def add(self, rows: Array) -> None:
        super().add(rows)
        self._shape = None
        is_full = self.count - self._folded >= max(_ROWS, len(self.ball.centre))
        self._waiting.append(np.array(rows) if self._copy and not is_full else rows)
        if is_full:
            self._anchor, self._products, self._blocks = self._with_waiting()
            self._waiting, self._folded = [], self.count

    def _with_waiting(self) -> tuple[Array, Array, int]:
        """The anchor; the sums of yyᵀ and r²yyᵀ over all rows, for y = (z, 1); their blocks."""
        anchor = self.mean() if self._anchor is None else self._anchor
        size, blocks = len(anchor) + 1, self._blocks
        products = np.zeros((2, size, size)) if self._products is None else self._products.copy()
        for z in _blocks(self._waiting, self.ball.centre, self.ball.reach):
            y = np.column_stack([z, np.ones(len(z))])
            products[0] += y.T @ y
            z -= anchor
            y *= np.sqrt(np.einsum("ij,ij->i", z, z))[:, None]
            products[1] += y.T @ y
            blocks += 1
        return anchor, products, blocks

    def _gram(self, mean: Array) -> list[Array]:
        """Matrices of size n with the nonzero eigenvalues of avg eeᵀ and avg r²eeᵀ."""
        gram, width = np.zeros((self.count, self.count)), 1 + _CELLS // self.count
        for start in range(0, len(mean), width):
            cut = slice(start, start + width)
            pieces = [rows[:, cut] for rows in self._waiting]
            e = _scaled(pieces, self.ball.centre[cut], self.ball.reach) - mean[cut]
            gram += e @ e.T
        r = np.sqrt(gram.diagonal())
        return [gram / self.count, gram * np.outer(r, r) / self.count]

    def shape(self) -> Shape:
        if self._shape:
            return self._shape
        mean = self.mean()
        if self.count < len(mean):
            anchor, matrices, blocks = mean, self._gram(mean), 0
        else:
            anchor, products, blocks = self._with_waiting()
            matrices = [_about(mean, sums / self.count) for sums in products]
        g = slack(len(mean), blocks)
        plain, weighted = ((1 + g) * _eigenvalues(x, 40 * g).cumsum() for x in matrices)
        partial = np.minimum(plain, self.trace())
        # Minkowski's inequality, with ‖e‖ ≤ r + shift.
        shift = np.linalg.norm(anchor - mean) + 8 * g
        fourth = (1 + g) * (np.sqrt(weighted) + shift * np.sqrt(partial)) ** 2
        offset = float(np.linalg.norm(mean))
        self._shape = Shape(len(mean), partial, fourth, self.far(), offset, 8 * self.slack)
        return self._shape


def _about(point: Array, moments: Array) -> Array:
    """avg w(z - point)(z - point)ᵀ, from avg wyyᵀ."""
    half = np.outer(point, moments[-1, :-1] - moments[-1, -1] * point / 2)
    return moments[:-1, :-1] - (half + half.T)


def _eigenvalues(matrix: Array, error: float) -> Array:
    upper = spectrum(Symmetric((matrix + matrix.T) / 2, error), fmpq(1)).entries
    return np.sort(np.array(upper, dtype=float))[::-1]

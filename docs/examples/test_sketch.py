"""The promise of a randomised estimate of the sum of squares, guarded in pytest."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

import boundkit as bk

COUNTS = np.array([9.0, 7, 4, 4, 3, 2, 1, 1, 1, 1])
EPS = 0.5
ROWS = 32  # a row's relative variance is below 2, so a group misses with chance below 1/4


def groups_for(delta):
    """Enough groups, by Hoeffding's inequality, for their median to miss with chance delta."""
    return math.ceil(8 * math.log(1 / delta)) | 1


def group_error(rows):
    """The signed relative error of one group. A row is the square of a randomly signed sum."""
    return rows.mean(axis=1) / (COUNTS**2).sum() - 1


class Row:
    """One row of the sketch. The algorithm's random bits play the part of the law."""

    def sample(self, size, rng):
        return (rng.choice([-1.0, 1.0], (*size, len(COUNTS))) @ COUNTS) ** 2

    def __str__(self):
        return "one row of the sketch"


def sketch_error(groups):
    def error(rows):
        return np.abs(np.median([group_error(rows[:, j::groups]) for j in range(groups)], axis=0))

    return error


def guard(delta, groups, rows=ROWS):
    return bk.testing.assert_tail_bound(
        sketch_error(groups),
        Row(),
        n=groups * rows,
        radius=EPS,
        delta=delta,
        groups=groups,
        centre=0,
        statistic=group_error,
    )


@settings(deadline=None, max_examples=10)
@given(bk.strategies.sizes(min_delta=1e-12))
def test_the_sketch_keeps_its_promise(size):
    _, delta = size
    guard(delta, groups_for(delta))


def test_the_guard_notices_a_sketch_that_is_too_small():
    with pytest.raises(AssertionError, match="rejected"):
        guard(1e-9, groups_for(1e-9), rows=2)

"""The promise of a randomised estimate of a sum of squares, guarded in pytest."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import strategies as st

from boundkit.testing import assert_promise

EPS, DELTA = 0.5, 1e-9
COUNTS = [9, 4]


def rows_for(delta):
    return math.ceil(4 * math.log(2 / delta) / (EPS**2 - EPS**3))


ROWS = rows_for(DELTA)


def error(rng, x=COUNTS, rows=ROWS):
    sketch = rng.choice([-1, 1], (rows, len(x))) @ x
    return abs(np.mean(sketch**2) / np.dot(x, x) - 1)


def test_the_sketch_keeps_its_promise():
    assert_promise(error, radius=EPS, delta=DELTA, detect=100)


def test_the_guard_notices_a_sketch_that_is_too_small():
    with pytest.raises(AssertionError, match=r"^rejected"):
        assert_promise(partial(error, rows=50), radius=EPS, delta=DELTA, detect=100)


@pytest.mark.parametrize("delta", [0.1, 0.02])
def test_the_promise_holds_on_other_counts(delta):
    counts = st.lists(st.integers(1, 100), min_size=1, max_size=5)
    run = partial(error, rows=rows_for(delta))
    assert_promise(run, inputs=counts, examples=10, radius=EPS, delta=delta)

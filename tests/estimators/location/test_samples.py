import numpy as np
import pytest

from estimators.location.samples import shuffled


@pytest.mark.parametrize("scale", [1, 1e30])
def test_rows_come_out_in_an_order_that_ignores_the_one_they_came_in(scale):
    rng = np.random.default_rng(0)
    # With a huge first column, the others can only break ties.
    x = rng.integers(0, 4, (2, 300, 3)) * np.array([scale, 1.0, 1.0])
    found = shuffled(x, np.random.default_rng(1), -2)
    assert (shuffled(rng.permutation(x, axis=1), np.random.default_rng(1), -2) == found).all()
    assert sorted(map(tuple, found[1])) == sorted(map(tuple, x[1]))
    assert abs(np.corrcoef(np.arange(300), found[0, :, 0])[0, 1]) < 0.25

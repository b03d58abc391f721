import math

import pytest

from boundkit.numerics.search import minimum_in_cube


@pytest.mark.parametrize("budget", [1, 2, 7, 30])
def test_the_search_keeps_its_budget_and_returns_the_lowest_point_seen(budget):
    seen = []

    def bowl(x):
        seen.append((x, (x[0] - 0.3) ** 2 + (x[1] - 2) ** 2))
        return seen[-1][1]

    assert minimum_in_cube(bowl, [1.0, 0.0], budget) == min(seen, key=lambda pair: pair[1])
    assert len(seen) <= budget
    assert all(0 <= share <= 1 for x, _ in seen for share in x)


def test_the_search_finds_the_edge_of_a_cliff():
    point, value = minimum_in_cube(lambda x: -x[0] if x[0] < 0.637 else math.inf, [0.1], 40)
    assert 0.636 < point[0] == -value < 0.637

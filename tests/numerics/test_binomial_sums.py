import math
from fractions import Fraction

import pytest
from flint import arb

from boundkit.numerics.balls import ball
from boundkit.numerics.binomial import binomial_sum_tail, binomial_tail
from boundkit.precision import workprec


def mass(k, n, p):
    return math.comb(n, k) * Fraction(p) ** k * (1 - Fraction(p)) ** (n - k)


@pytest.mark.parametrize(("n", "m"), [(7, 0), (2, 9), (140, 3), (1, 135)])
@pytest.mark.parametrize(("p", "q"), [(0.25, 2**-30), (0, 0.875), (1, 0.5), (0.75, 1), (0.5, 0)])
def test_the_tail_of_a_sum_of_two_counts_encloses_the_sum_in_fractions(n, m, p, q):
    for k in (1, (n + m) // 2 + 1, n + m):
        pairs = ((i, j) for i in range(n + 1) for j in range(m + 1) if i + j >= k)
        truth = sum((mass(i, n, p) * mass(j, m, q) for i, j in pairs), Fraction(0))
        with workprec(96):
            found = binomial_sum_tail(k, n, arb(p), m, arb(q))
        with workprec(10_000):
            assert found.contains(ball(truth))
            assert found.rad() <= 1e-20 * ball(truth)


def test_a_short_tail_is_exact_so_that_it_can_equal_delta():
    with workprec(96):
        assert binomial_tail(3, 5, arb(0.25)) == arb(106 / 1024)

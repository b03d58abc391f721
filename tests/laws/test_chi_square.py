"""The generalised chi-square law against closed forms."""

import numpy as np
import pytest
from mpmath import mp, mpf

import boundkit as bk
from boundkit.laws.chi_square.tails import chi_square_quantile, chi_square_tail

DELTAS = ["0.999999", "0.6", "0.5", "0.01", "1e-30", "1e-300"]


def upper_gamma(df, x):
    return mp.gammainc(mpf(df) / 2, max(x, 0) / 2, mp.inf, regularized=True)


def partial_fractions(weights, x):
    """The tail for distinct weights with two degrees of freedom each."""
    if x < 0:
        return 1 - partial_fractions([-w for w in weights], -x)
    ws = list(map(mpf, weights))
    return sum(
        mp.exp(-x / (2 * a)) * mp.fprod(a / (a - b) for b in ws if b != a) for a in ws if a > 0
    )


def spike_and_bulk(x):
    """The tail of χ²(2) + χ²(20000)/1024, by conditioning on the second term."""
    shrink = 1 - mpf(1) / 1024
    below = 1 - upper_gamma(20000, 1024 * x * shrink)
    return upper_gamma(20000, 1024 * x) + mp.exp(-x / 2) * below / shrink**10000


LAWS = {
    "one": ([1], 1, lambda x: upper_gamma(1, x)),
    "many": ([3], 10**5, lambda x: upper_gamma(10**5, x / 3)),
    "spread": ([1e6, 1, 0, 1e-6], 2, lambda x: partial_fractions([1e6, 1, 1e-6], x)),
    "close": ([1, 0.999999, 0.5], 2, lambda x: partial_fractions([1, 0.999999, 0.5], x)),
    "signed": ([1, 3, -40, -0.1], 2, lambda x: partial_fractions([1, 3, -40, -0.1], x)),
    "spiked": ([1, 1 / 1024], [2, 20000], spike_and_bulk),
}


@pytest.mark.parametrize("delta", DELTAS)
@pytest.mark.parametrize("name", LAWS)
def test_ten_digits_and_an_honest_error(name, delta):
    weights, df, truth = LAWS[name]
    quantile = chi_square_quantile(weights, df=df, delta=delta)
    tail = chi_square_tail(weights, df=df, x=quantile)
    assert min(quantile.correct_digits, tail.correct_digits) >= 10
    assert not quantile.certified
    with mp.workdps(60):
        assert truth(quantile.upper) <= mpf(delta) <= truth(quantile.lower)
        assert tail.lower <= truth(quantile.point) <= tail.upper


@pytest.mark.parametrize(
    ("weights", "x", "truth"),
    [
        ([2, 2, 1, 1], 100, 2.77758877297351662e-11),
        ([2, 2, 1, 1], 200, 3.85749969592783557e-22),
        ([2, 2, -1, -1], 200, 1.28583323197594519e-22),
        ([1, -1], 0, 0.5),
        ([1, 2], -1, 1),
        ([1], 1e-200, 1),
        ([-1, 0], 0, 0),
    ],
)
def test_tails_that_break_other_packages(weights, x, truth):
    assert float(chi_square_tail(weights, x=x)) == pytest.approx(truth, rel=1e-12, abs=0)


def test_a_tail_below_every_double_keeps_its_digits():
    found = chi_square_tail([1, 1], x="1e30")
    with mp.workdps(60):
        assert abs(found.point / mp.exp(-mpf("5e29")) - 1) < 1e-10


@pytest.mark.parametrize(
    ("weights", "df", "cause"),
    [([], 1, "list of"), ([1, np.nan], 1, "finite"), ([1], 0, "df must"), ([1], [1, 2], "df must")],
)
def test_bad_weights_are_refused(weights, df, cause):
    with pytest.raises(bk.InputError, match=cause):
        chi_square_tail(weights, df=df, x=1)

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb
from mpmath import mpf

from boundkit import InputError
from boundkit.numerics.balls import power
from boundkit.numerics.inputs import count, exact, probability
from boundkit.value import Value


@pytest.mark.parametrize(
    "x", [0.45, " 0.45", "9/20", "4.5E-1", Decimal("0.45"), sympy.Rational(9, 20)]
)
def test_decimals_are_exact(x):
    assert exact(x, "x") == Fraction(9, 20)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble])
def test_a_numpy_float_is_the_binary_number_that_it_holds(kind):
    bits = np.finfo(kind).nmant + 2
    third = Fraction(round(Fraction(2**bits, 3)), 2**bits)
    x = kind(1) / kind(3)
    with np.printoptions(legacy="1.13"):  # which prints fewer digits
        assert exact(x, "x") == third
    assert Value.from_fraction(third) <= x
    assert Value.from_fraction(third) >= x
    with pytest.raises(InputError, match="finite"):
        exact(kind("inf"), "x")


def test_numbers_past_the_range_of_a_double_are_kept():
    assert probability("1e-1000") == Fraction(1, 10**1000)
    assert exact(mpf(2) ** -5000, "x") == Fraction(1, 2**5000)
    assert count("1e30") == count(1e30) == 10**30


@pytest.mark.parametrize(
    "x",
    ["", "nan", float("inf"), mpf("nan"), "1/0", "1e999999999", "9" * 5000, None, True, [1], 1j],
)
def test_what_is_not_a_finite_number_is_refused_by_name(x):
    with pytest.raises(InputError, match=r"^width "):
        exact(x, "width")


@pytest.mark.parametrize(
    ("read", "x"), [(count, 0), (count, 2.5), (count, "1e101"), (probability, 1)]
)
def test_a_number_out_of_range_is_refused(read, x):
    with pytest.raises(InputError):
        read(x)


@pytest.mark.parametrize("k", [2, 3])
def test_a_power_of_a_centred_ball_is_finite(k):
    result = power(arb(0, 2), k)
    assert result.is_finite()
    assert all(result.contains(x**k) for x in (-2, 0, 2))

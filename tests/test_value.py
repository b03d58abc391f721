import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp

from boundkit import AccuracyError, Status, Value
from boundkit.verdicts import Verdict

rationals = st.builds(
    lambda x, e: x * Fraction(10) ** e, st.fractions().filter(bool), st.integers(-400, 400)
)


@settings(max_examples=300)
@given(rationals, st.integers(1, 40))
def test_a_bound_prints_on_its_safe_side_and_within_a_digit(x, digits):
    value = Value.from_fraction(x, digits=digits)
    low, middle, high = (Fraction(value.as_bound(side).text()) for side in ("lower", None, "upper"))
    assert low <= x <= high
    assert low <= middle <= high
    assert high - low <= abs(x) * Fraction(20, 10 ** (digits - 1)) / 9


@given(st.fractions())
def test_a_bound_converts_and_formats_on_its_safe_side(x):
    low, high = (Value.from_fraction(x, side=side) for side in ("lower", "upper"))
    assert float(low) <= x <= float(high)
    assert Fraction(f"{low:.2f}") <= x <= Fraction(f"{high:.2f}")
    assert round(low) <= x <= round(high)
    if abs(x) < 1e12:
        assert Fraction(str(round(low, 2))) <= x <= Fraction(str(round(high, 2)))


def test_a_tail_below_every_double_stays_positive():
    tail = Value.from_ball(arb(-(2**100)).exp(), side="upper", digits=5)
    assert float(tail) > 0
    with mp.workdps(60):
        assert 0 <= mp.log(mp.mpf(tail.text())) + 2**100 < 1e-2
    assert mp.mpf(f"{tail:.2e}") > 0


def test_only_correct_digits_are_printed():
    assert repr(Value.from_estimate(1.23456, 1e-3)) == "1.2"
    assert repr(Value.from_ball(arb(49), side="upper")) == "49"
    assert Decimal(Value.from_ball(arb(0, 1e-30)).text()) == 0
    assert repr(Value.from_ball(arb("inf"))) == "inf"


def test_a_comparison_that_the_enclosure_cannot_settle_raises():
    value = Value.from_estimate(1, 0.25)
    assert 0.5 < value < 2
    assert value.as_bound("upper") > 1
    with pytest.raises(AccuracyError, match="overlap"):
        _ = value < 1


def test_arithmetic_gives_plain_floats():
    two = Value.from_fraction(Fraction(2))
    assert [two * two, 1 - two, two**3 / 4, -two, np.sqrt(2 * two)] == [4, -1, 2, -2, 2]
    assert (np.arange(2) - two).dtype == float


def test_nan_is_no_value():
    with pytest.raises(AccuracyError):
        Value.from_ball(arb(-1).log())


def test_a_value_keeps_its_digits_through_a_pickle():
    value = Value.from_fraction(Fraction(1, 3), digits=60)
    assert pickle.loads(pickle.dumps(value)).text() == "0." + "3" * 60


def test_a_verdict_is_not_a_truth_value():
    with pytest.raises(TypeError, match="refuted"):
        bool(Verdict(Status.REFUTED))


def test_a_precision_without_a_type_rounds_and_does_not_cut_the_text():
    small = Value.from_fraction(Fraction(1, 3 * 10**9), side="upper", digits=5)
    assert float(f"{small:.3}") == 3.34e-10
    assert float(f"{small:.9e}") == 3.333333334e-10


def test_a_value_equals_only_the_number_that_it_is():
    half, tiny = Value.from_fraction(Fraction(1, 2)), Value.from_fraction(Fraction(1, 10**400))
    assert (half == 0.5, half != 0.5, tiny == 0.0, tiny != 0.0) == (True, False, False, True)
    assert len({half, 0.5, half.as_bound(None), half.as_bound("upper")}) == 2
    assert Value.from_fraction(Fraction(0))


def test_a_fraction_is_not_rounded_to_make_it_equal():
    double = Value.from_fraction(Fraction(1 / 3))
    assert (double == Fraction(1, 3), double == Fraction(1 / 3)) == (False, True)
    long = 1 + Fraction(1, 2**70)
    assert (Value.from_fraction(long) == long, Value.from_fraction(Fraction(1)) == long) == (1, 0)


THIRDS = [Fraction(k, 3) for k in (4, 1, 2)]


@pytest.mark.parametrize("kind", [None, object])
def test_a_column_of_bounds_is_a_column_of_numbers_on_their_safe_side(kind):
    from matplotlib.figure import Figure

    column = pd.Series([Value.from_fraction(x, side="upper") for x in THIRDS], dtype=kind)
    frame = pd.DataFrame({"n": [1, 2, 3], "radius": column})
    [line] = frame.plot(x="n", y="radius", ax=Figure().subplots()).lines
    saved = map(float, frame.radius.to_csv(index=False, header=False).split())
    for found in (line.get_ydata().tolist(), saved):
        assert all(0 <= Fraction(y) - x < 1e-13 for x, y in zip(THIRDS, found, strict=True))
    assert frame.sort_values("radius").n.tolist() == [2, 3, 1]
    assert frame.radius.mean() == pytest.approx(7 / 9)


def test_a_frame_describes_its_values_and_keeps_them_as_objects_if_asked():
    bounds = [Value.from_fraction(x, side="upper", digits=3) for x in THIRDS]
    assert pd.DataFrame({"radius": bounds}).describe().radius["50%"] == float(bounds[2])
    kept = pd.Series(bounds, dtype=object)
    assert kept.to_string(index=False).split() == ["1.333334", "0.333334", "0.666667"]
    assert kept.to_csv(index=False, header=False).split() == ["1.34", "0.334", "0.667"]
    assert kept.map(lambda x: round(x, 1)).tolist() == [1.4, 0.4, 0.7]

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundkit as bk
from boundkit.laws.writing import number_text
from boundkit.numerics.inputs import exact


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("norm", "norm()"),
        (" scipy.stats.norm ( −1 , scale = 3, )\n", "norm(loc=-1, scale=3)"),
        ("t(2.5, 1e9, 1/3)", "t(df=2.5, loc=1e9, scale=1/3)"),
        ("mix(0.5*norm, 0.5*mix(0.5*norm(), 0.5*atom(1)))", "mix(0.75*norm(), 0.25*atom(1))"),
        ("mix(1*expon(), 0*cauchy())", "expon()"),
        ("bernoulli(1)", "atom(1)"),
    ],
)
def test_texts_are_read_as_users_type_them(text, plain):
    assert str(bk.law(text)) == plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a name"),
        ("norm(0, 1", r"expected ',' or '\)'"),
        ("norm(0, -1)", "scale must be positive"),
        ("norm(mu=0)", "takes loc, scale, and has no parameter mu"),
        ("norm(1, loc=1)", "loc twice"),
        ("norm(1, 2, 3)", "given 3 numbers"),
        ("norm(nan)", "expected a number"),
        ("norm(9**9**9)", "expected"),
        ("norm(1e99999)", "limit"),
        ("norm(1/0)", "divides by zero"),
        ("pareto()", "needs a value for b"),
        ("gamma(0)", "a must be positive"),
        ("gamma(1e30)", "limits"),
        ("bernoulli(2)", "between 0 and 1"),
        ("sawtooth(0.3, 1)", "whole number"),
        ("sawtooth(0.1, 10)", "positive"),
        ("mix(0.5*norm(), 0.49*t(3))", "add up to 1, not 0.99"),
        ("mix(2*norm(), -1*t(3))", "at least 0"),
        ("mix(norm(), t(3))", "expected a weight"),
        ("mix(1*" * 500 + "norm" + ")" * 500, "nested deeper"),
        ("normal(0, 1)", "did you mean norm"),
        ("describe(1)", "no law called"),
        ("print('hello')", "expected a number"),
    ],
    ids=lambda x: x[:25],
)
def test_bad_texts_get_one_line_that_names_the_cause(text, message):
    with pytest.raises(bk.InputError, match=message) as caught:
        bk.law(text)
    assert "\n" not in str(caught.value)


@given(st.fractions() | st.floats(allow_nan=False, allow_infinity=False).map(Fraction))
def test_numbers_are_written_exactly(x):
    assert exact(number_text(x), "x") == x


@pytest.mark.parametrize("kind", ["doubles", "far", "integers", "short", "long"])
def test_sums_over_data_are_exact(kind):
    rng = np.random.default_rng(0)
    x = rng.choice(rng.standard_cauchy(1500) ** 5, 3000)
    data = {
        "doubles": np.append(x, [0, 5e-324, -1e300]),
        "far": 1e9 + rng.normal(size=3000),
        "integers": rng.integers(-(2**63), 2**63 - 1, 3000),
        "short": [f"{y:.3f}" for y in rng.normal(0, 9, 3000)],
        "long": [repr(y) for y in x.tolist()],
    }[kind]
    numbers = sorted(map(Fraction, data if isinstance(data, list) else data.tolist()))
    atoms, centre = bk.law(data).atoms, Fraction(1, 3)
    chosen = [y for y in numbers if atoms.point(7) <= y < atoms.point(1000)]
    expected = [sum((y - centre) ** k for y in chosen) / len(numbers) for k in range(3)]
    assert atoms.sums(7, 1000, 2, centre) == expected
    assert bk.law(data).exact_mean == sum(numbers) / len(numbers)
    assert list(atoms.points) == [float(y) for y in sorted(set(numbers))]
    middle = numbers[1500] + Fraction(1, 7)
    assert atoms.offsets(middle) == pytest.approx([float(y - middle) for y, _ in atoms], 1e-14, 0)


def test_large_integers_neither_wrap_nor_round():
    assert bk.law(np.array([4 * 10**9, 5 * 10**9])).atoms.sums(0, 2)[2] == 205 * 10**17
    assert bk.law([2**64, 2**64 + 1]).exact_mean == 2**64 + Fraction(1, 2)


def test_equal_laws_are_equal_however_they_were_given():
    laws = [bk.law(x) for x in ([0.0, 1.0], [1, 0, 1, 0], ["0", "1.0"], "bernoulli(0.5)")]
    assert len(set(laws)) == 1
    assert bk.law(["0.1"]) == bk.law([0.1]) != bk.law(np.array([0.1]))
    assert len(bk.law(["0", "1e-400"]).atoms) == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1.0, float("nan")], r"\[1\] is nan"),
        (np.ma.masked_equal([1, -9999], -9999), "masked"),
        ([], "non-empty"),
        (np.ones((3, 2)), "one non-empty column"),
        (["1", "nan"], "finite decimal"),
        (["1", "1e99999999"], "exponents"),
        ([1j], "real numbers"),
        (3.0, "a law on the line is"),
        (len, "from_density"),
    ],
)
def test_bad_data_is_refused(data, message):
    with pytest.raises(bk.InputError, match=message):
        bk.law(data)

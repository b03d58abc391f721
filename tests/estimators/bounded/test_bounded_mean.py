"""`estimate_mean` with a support or a norm, and `RunningMean`."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boundkit as bk
from estimators import RunningMean, estimate_mean, locate

RNG = np.random.default_rng(0)
SCORES = RNG.beta(2, 5, 1000)
UNIT = RNG.normal(size=(2000, 30)) / np.arange(1, 31)
UNIT /= np.linalg.norm(UNIT, axis=1, keepdims=True)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.DataFrame, np.float32, np.bool_])
@pytest.mark.parametrize("delta", [0.05, 1e-30])
def test_zeros_and_ones_give_clopper_and_pearsons_interval(kind, delta):
    found = estimate_mean(kind([1] * 966 + [0] * 34), delta=delta, support=(0, 1))
    assert (found.method, found.n, found.estimate) == ("gaffke", 1000, pytest.approx(0.966))
    assert float(found.lower) == pytest.approx(stats.beta.ppf(delta / 2, 966, 35), rel=1e-9)
    assert float(found.upper) == pytest.approx(stats.beta.isf(delta / 2, 967, 34), rel=1e-9)
    assert float(found.radius) == pytest.approx(0.966 - float(found.lower))
    assert found.radius.certified
    assert "in [0, 1]" in found.assumed


@pytest.mark.parametrize("anytime", [False, True])
@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e9), (-3, 5)])
def test_the_interval_moves_with_the_units(scale, shift, anytime):
    unit = estimate_mean(SCORES, delta=0.01, support=(0, 1), anytime=anytime)
    ends = sorted([shift, shift + scale])
    found = estimate_mean(shift + scale * SCORES, delta=0.01, support=ends, anytime=anytime)
    back = sorted((float(end) - shift) / scale for end in found.interval_text(5))
    assert back == pytest.approx([float(unit.lower), float(unit.upper)], rel=1e-3)


def test_one_infinite_end_gives_the_other_limit():
    claims = stats.pareto(1.2).rvs(500, random_state=0)
    found = estimate_mean(claims, delta=0.05, support=(1, math.inf))
    mirrored = estimate_mean(-claims, delta=0.05, support=("-inf", -1))
    assert 1 < found.lower < found.estimate
    assert float(found.upper) == float(found.radius) == -float(mirrored.lower) == math.inf
    assert float(mirrored.upper) == pytest.approx(-float(found.lower))
    assert r"\le \mu. \]" in found.latex()


def test_a_paired_difference_lies_in_twice_the_range():
    first, second = RNG.random((2, 400)) < [[0.9], [0.8]]
    found = estimate_mean(first, minus=second, delta=0.05, support=(0, 1))
    direct = estimate_mean(1.0 * first - second, delta=0.05, support=(-1, 1))
    assert found.interval_text(9) == direct.interval_text(9)
    unsigned = estimate_mean(np.uint8(first), minus=np.uint8(second), delta=0.05, support=(0, 1))
    assert unsigned.interval_text() == found.interval_text()
    by_sd = estimate_mean(first, minus=second, delta=0.05, sd=1, method="mean")
    assert by_sd.estimate == pytest.approx(direct.estimate)


def test_paired_vectors_lie_within_twice_the_norm():
    found = estimate_mean(UNIT, minus=-UNIT, delta=0.05, max_norm=1)
    direct = estimate_mean(2 * UNIT, delta=0.05, max_norm=2)
    assert float(found.radius) == pytest.approx(float(direct.radius), rel=1e-4)


def test_every_number_with_a_radius_has_limits():
    for found in (
        estimate_mean(SCORES, delta=0.05, sd=1),
        locate(SCORES, model="beta(2, 5)", delta=0.05),
    ):
        assert float(found.lower) == pytest.approx(found.estimate - float(found.radius))
        assert float(found.upper) == pytest.approx(found.estimate + float(found.radius))
        assert (found.lower.side, found.upper.side) == ("lower", "upper")
    assert estimate_mean(SCORES, delta=0.05).lower is None


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_unit_vectors_may_have_been_rounded(kind):
    rounded = UNIT.astype(kind)
    assert np.linalg.norm(rounded.astype(float), axis=1).max() > 1
    found, exact = (estimate_mean(x, delta=1e-6, max_norm=1) for x in (rounded, UNIT))
    assert float(found.radius) == pytest.approx(float(exact.radius), rel=0.01)
    assert found.estimate == pytest.approx(rounded.astype(float).mean(axis=0))
    assert found.lower is None


def test_an_end_of_the_support_is_inside_it_in_any_precision():
    for kind in (np.float64, np.float32):
        assert estimate_mean(kind([0.1, 0.3, 0.7]), delta=0.1, support=(0.1, 0.7)).n == 3


def test_a_data_frame_keeps_its_labels_and_its_centre_is_matched_by_them():
    frame = pd.DataFrame(UNIT[:, :3] + [10, 20, 30], columns=["a", "b", "c"])
    centre = pd.Series({"c": 30, "a": 10, "b": 20})
    found = estimate_mean(frame, delta=0.05, max_norm=1, centre=centre)
    pd.testing.assert_series_equal(found.estimate, frame.mean())
    plain = estimate_mean(UNIT[:, :3], delta=0.05, max_norm=1)
    assert float(found.radius) == pytest.approx(float(plain.radius), rel=1e-4)
    boxed = estimate_mean(frame, delta=0.05, support=(centre - 1, centre + 1))
    assert float(boxed.radius) == pytest.approx(float(plain.radius), rel=0.2)


def _with(x, place, value):
    changed = np.array(x)
    changed[place] = value
    return changed


SERIES = pd.Series([0.5, 1.5], index=["cat", "dog"])


@pytest.mark.parametrize(
    ("x", "where", "message"),
    [
        (_with(SCORES, 17, 1 + 1e-15), {"support": (0, 1)}, r"x\[17\] is 1.000000000000001, but"),
        (_with(SCORES, 3, math.nan), {"support": (0, 1)}, r"x\[3\] is nan"),
        (_with(SCORES, 3, math.inf), {"support": (0, math.inf)}, r"x\[3\] is inf"),
        (SERIES, {"support": (0, 1)}, r"x\[1\] \(row 'dog'\) is 1.5"),
        (SERIES / 2, {"support": (0, 1), "minus": SERIES}, r"minus\[1\]"),
        (SERIES, {"support": (0, 2), "minus": SERIES[::-1]}, "label their rows differently"),
        (SCORES, {"support": (0, 1), "minus": SCORES[1:]}, "must agree"),
        (SCORES, {"support": (0, math.inf), "minus": SCORES}, "both ends are finite"),
        (_with(UNIT, 1999, UNIT[0] * 1.0001), {"max_norm": 1}, r"x\[1999\] .* distance of 1.0001"),
        (_with(UNIT, (5, 2), math.nan), {"max_norm": 1}, r"x\[5, 2\] is nan"),
        (_with(UNIT, (5, 2), 1e200), {"max_norm": 1}, r"x\[5\] is at a distance of 1e\+200"),
        (_with(UNIT, (5, 2), 1.5), {"support": (-1, 1)}, r"x\[5, 2\] is 1.5"),
        (UNIT[0], {"max_norm": 1}, r"\(n, d\)"),
        (UNIT, {"support": (-1, math.inf)}, "both ends"),
        (UNIT, {"max_norm": 1, "centre": [0, 0]}, "each of the 30 coordinates"),
        (UNIT, {"max_norm": 1, "support": (0, 1)}, "either"),
        (UNIT[:, :2], {"support": [(-1, 1), (2, 3)]}, "a range for each coordinate"),
        (pd.DataFrame({"a": [0], "note": ["x"]}), {"max_norm": 1}, "the column 'note'"),
        (UNIT * 1.001, {"max_norm": 1}, "1% larger"),
        (UNIT, {"max_norm": 0}, "positive"),
        (UNIT, {"max_norm": 1, "method": "gaffke"}, "method must be one of"),
        (SCORES, {"support": (0, 1), "method": "gaffke", "anytime": True}, "gaffke needs"),
        (SCORES, {"support": (1, 0)}, "lower to a higher"),
        (SCORES, {"support": 1}, "a pair"),
        (SCORES, {"support": (0, math.nan)}, "finite number"),
        (SCORES, {"support": (-math.inf, math.inf)}, "at least one end"),
        (SCORES, {"support": (0, 1), "sd": 1}, "only one"),
        (SCORES, {"sd": 1, "anytime": True}, "anytime needs"),
        ([], {"support": (0, 1)}, "at least one sample"),
        (np.ma.masked_less(SCORES, 0.1), {"support": (0, 1)}, "masked"),
    ],
)
def test_what_is_outside_the_hypothesis_is_refused_by_name(x, where, message):
    with pytest.raises(bk.InputError, match=message) as caught:
        estimate_mean(x, delta=0.05, **where)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(("x", "where"), [(SCORES, {"support": (0, 1)}), (UNIT, {"max_norm": 1})])
def test_batches_give_what_all_the_data_give_at_once(x, where):
    running, buffer = RunningMean(delta=0.01, **where), np.empty_like(x[:100])
    for start in range(0, len(x), 100):
        buffer[:] = x[start : start + 100]
        running.add(buffer)
        running = pickle.loads(pickle.dumps(running))
    found, whole = running.result(), estimate_mean(x, delta=0.01, anytime=True, **where)
    assert (found.n, found.method, found.anytime) == (len(x), whole.method, True)
    assert found.estimate == pytest.approx(whole.estimate)
    assert float(found.radius) == pytest.approx(float(whole.radius), rel=0.02)
    assert estimate_mean(x, delta=0.01, **where).radius < found.radius


@pytest.mark.parametrize(("x", "where"), [(SCORES, {"support": (0, 1)}), (UNIT, {"max_norm": 1})])
def test_a_running_mean_does_not_keep_its_samples(x, where):
    running = RunningMean(delta=0.01, **where)
    batch = np.concatenate([x * (1 - k / 1000) for k in range(2_000_000 // x.nbytes)])
    for k in range(20):
        running.add(batch * (1 - k / 1e6))
    assert len(pickle.dumps(running)) < 20 * batch.nbytes / 8


def test_a_refused_batch_changes_nothing():
    running = RunningMean(delta=0.05, support=(0, 1))
    with pytest.raises(bk.InputError, match="no samples yet"):
        running.result()
    running.add(0.5)
    running.add([])
    before = running.result()
    for batch in ([0.25, 2], UNIT):
        with pytest.raises(bk.InputError):
            running.add(batch)
    assert (running.n, running.result().interval_text()) == (1, before.interval_text())


def test_batches_are_matched_by_their_labels():
    frame = pd.DataFrame(UNIT[:, :2], columns=["a", "b"])
    running = RunningMean(delta=0.05, max_norm=1)
    running.add(frame[:1000])
    running.add(frame[1000:][["b", "a"]])
    pd.testing.assert_series_equal(running.result().estimate, frame.mean())
    with pytest.raises(bk.InputError, match="has the columns"):
        running.add(frame.rename(columns={"b": "c"}))


def test_the_limits_hold_the_decimal_and_not_only_its_double():
    found = estimate_mean([0.1] * 100, delta=0.05, support=(0.1, 1), digits=30)
    assert 0.0999 < found.lower <= Fraction(1, 10)
    rare = estimate_mean([1] + [0] * 999, delta=1e-30, support=(0, 1))
    assert float(rare.lower) == pytest.approx(5e-34, rel=1e-9, abs=0)
    ones = estimate_mean([1] * 9, delta=0.05, support=(0, 1))
    assert ones.interval_text()[1] == "1"


@pytest.mark.parametrize("where", [{"max_norm": 1}, {"support": (-1, 1), "dim": 3}])
def test_vectors_may_arrive_one_at_a_time(where):
    frame, running = pd.DataFrame(UNIT[:20, :3], columns=[*"abc"]), RunningMean(delta=0.1, **where)
    running.add(UNIT[0, :3].tolist())
    for k, row in frame[1:].iterrows():
        running.add(row if k == 1 else row[::-1])
    pd.testing.assert_series_equal(running.result().estimate, frame.mean())


def test_the_rows_of_a_table_are_not_taken_for_batches_of_numbers():
    row, running = pd.Series({"a": 1, "b": 0}), RunningMean(delta=0.1, support=(0, 1))
    running.add(row)
    with pytest.raises(bk.InputError, match="dim=2"):
        running.add(row)


def test_a_missing_value_of_any_type_is_named_by_its_labels():
    right = pd.Series([True, None, False], index=[*"pqr"], dtype="boolean")
    for x in (right, pd.DataFrame({"right": right, "score": 0.5})):
        with pytest.raises(bk.InputError, match=r"\(row 'q'.* is nan"):
            estimate_mean(x, delta=0.05, support=(0, 1))
    with pytest.raises(bk.InputError, match=r"x\[1\] is nan"):
        estimate_mean(right, delta=0.05, sd=1)


def test_a_column_of_embeddings_holds_vectors():
    x, asked = UNIT[:20].astype(np.float16), {"delta": 0.05, "max_norm": 1}
    column, running = pd.Series(list(x)), RunningMean(**asked)
    assert estimate_mean(column, **asked).radius == estimate_mean(x, **asked).radius
    running.add(column)
    assert running.n == 20


def test_results_make_a_frame_whose_limits_are_rounded_outwards():
    found = estimate_mean([1] * 864 + [0] * 36, delta=0.05 / 15, support=(0, 1))
    [row] = pd.DataFrame([found.to_dict(decimals=2)]).itertuples()
    exact = stats.binomtest(864, 900).proportion_ci(1 - 0.05 / 15)
    assert (row.lower, row.upper) == (math.floor(100 * exact.low) / 100, 0.98)
    assert 0.97 < exact.high < 0.98
    assert "$1 - 0.00334$" in found.latex()

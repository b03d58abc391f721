"""Theorem 2, Lemma 17 and the order of the bounds, over laws that Hypothesis draws."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundkit as bk
from boundkit.bounds.mean.partner.neighbourhood import neighbourhood
from boundkit.bounds.mean.partner.pair import METHODS
from boundkit.laws.discrete.finite import finite


@st.composite
def atomic(draw):
    """Two to six atoms, with ties in distance, far points and rare masses."""
    point = st.builds(lambda k, e: k * 10**e, st.integers(-4, 4), st.integers(0, 3))
    points = draw(st.lists(point, min_size=2, max_size=6, unique=True))
    weights = [draw(st.integers(1, 9)) * 10 ** draw(st.integers(0, 5)) for _ in points]
    return finite(points, [Fraction(w, sum(weights)) for w in weights])


def sizes(most_rate, most_delta=0.24):
    def size(log_delta, log_room):
        delta = float(f"{most_delta * 10**-log_delta:.3g}")
        return {"n": math.ceil(math.log(1 / delta) / most_rate * 10**log_room), "delta": delta}

    return st.builds(size, st.floats(0, 8), st.floats(0, 4))


CONTINUOUS = st.one_of(bk.strategies.finite_variance(), bk.strategies.finite_mean()).filter(
    lambda p: p.has_density
)
KINDS = pytest.mark.parametrize("laws", [atomic(), CONTINUOUS], ids=["finite", "continuous"])


@KINDS
@given(data=st.data(), size=sizes(16 / 9))
def test_theorem_2_holds_and_no_partner_beats_the_optimal_one(laws, data, size):
    p = data.draw(laws)
    pairs = {method: bk.partner(p, **size, method=method, digits=8) for method in METHODS}
    shifts = {method: abs(float(pair.mean_shift)) for method, pair in pairs.items()}
    for method in ("repaired", "optimal"):
        assert pairs[method].unmet == ()
        assert [x.status for x in pairs[method].properties.values()] == ["proved"] * 3
    assert [pairs["sharp"].properties[key].holds for key in ("hellinger", "ratio")] == [True, True]
    assert shifts["sharp"] >= float(pairs["sharp"].guarantee)
    # Another partner may be exactly optimal, and the optimal one stops 1e-10 inside its limits.
    assert max(shifts.values()) <= shifts["optimal"] * (1 + 1e-9)
    assert max(shifts.values()) <= float(pairs["optimal"].best_possible) * (1 + 1e-12)
    assert float(pairs["optimal"].best_possible) <= shifts["optimal"] * (1 + 1e-7)


@KINDS
@given(data=st.data(), size=sizes(2 / 9))
def test_the_repaired_partner_is_in_the_neighbourhood(laws, data, size):
    p = data.draw(laws)
    pair = bk.partner(p, **size, method="repaired", digits=3)
    found = neighbourhood(p, pair.law, **size, digits=3)
    assert found.status == "proved"
    assert found.properties["error"].value.upper <= 9 * pair.eps.lower


@KINDS
@given(data=st.data(), size=sizes(0.046, most_delta=0.13))
def test_the_lower_bound_is_below_the_larger_upper_bound(laws, data, size):
    p = data.draw(laws)
    pair = bk.partner(p, **size, digits=3)
    # The sharpest radius of q takes some thirty trimmings, which is slow for a density.
    of_q = bk.prop14_radius if p.has_density else bk.median_of_means_radius
    below_p = pair.lower_bound <= bk.median_of_means_radius(p, **size, digits=3)
    assert below_p or pair.lower_bound <= of_q(pair.law, **size, digits=3)

"""Order, monotonicity and equivariance of the default radius, on drawn models."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundkit as bk

ROUNDING = 1 + 1e-9


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@st.composite
def settings(draw):
    """A Σ of any rank, a C that does not commute with it, a hypothesis, n and δ."""
    d, rng = draw(st.integers(1, 6)), np.random.default_rng(draw(st.integers(0, 2**32)))
    root = rng.normal(size=(d, draw(st.integers(1, d))))
    return {
        "form": draw(st.sampled_from(["glp23", "bernstein", "bounded"])),
        "sigma": root @ root.T,
        "c": rng.normal(size=(d, d)) * draw(st.just(0) | powers(-2, 3)),
        "bound": np.linalg.norm(root) * draw(powers(0.5, 3)),
        "n": round(draw(powers(0, 7))),
        "delta": draw(powers(-40, -0.01)),
    }


def vector(form, sigma, c, bound):
    if form == "bounded":
        return bk.Subgamma.from_bounded(covariance=sigma, bound=bound)
    return (bk.Subgamma.from_glp23 if form == "glp23" else bk.Subgamma)(sigma=sigma, c=c)


def table(n, delta, method=None, **known):
    return vector(**known).compare(n=n, delta=delta, method=method)


def radius(setting, **changes):
    known = setting | changes
    asked = {name: known.pop(name) for name in ("n", "delta")}
    return float(vector(**known).radius(**asked))


@given(settings())
def test_the_default_lies_between_the_floor_and_the_paper(setting):
    found = table(**setting)
    mixing, most = (table(**setting, method=m).answer for m in ("gaussian_mixing", "glp23_max"))
    assert found.answer <= mixing <= most <= found.bounds["glp23"]
    assert setting["form"] == "bounded" or found.gaussian_floor <= found.answer
    assert found.answer.certified
    assert found.answer.correct_digits >= 9


@given(settings(), st.floats(1, 3))
def test_the_radius_is_monotone(setting, factor):
    base, sigma = radius(setting), setting["sigma"]
    assert radius(setting, n=round(setting["n"] * factor)) <= base * ROUNDING
    assert radius(setting, delta=setting["delta"] / factor) * ROUNDING >= base
    extra = np.full_like(sigma, (factor - 1) * sigma.mean())
    assert radius(setting, sigma=sigma + extra) * ROUNDING >= base
    stretched = setting["c"].copy()
    stretched[0] *= factor
    assert radius(setting, c=stretched, bound=setting["bound"] * factor) * ROUNDING >= base


@given(settings(), powers(-100, 100), st.integers(0, 100))
def test_the_radius_follows_scaling_and_ignores_rotation(setting, scale, seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=setting["c"].shape))[0]
    moved = radius(
        setting,
        sigma=scale**2 * turn @ setting["sigma"] @ turn.T,
        c=scale * setting["c"] @ turn.T,
        bound=scale * setting["bound"],
    )
    assert moved / scale == pytest.approx(radius(setting), rel=1e-9)

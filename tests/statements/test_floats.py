"""Large arrays go through blocks. They must get the values and the refusals of single points."""

import numpy as np
import pytest
import sympy

import boundkit as bk
from boundkit.statements import theorem as module
from boundkit.symbolic import bulk

BLOCK, SIZE = 16, 100
CATONI = bk.theorem("catoni")


@pytest.fixture
def both(monkeypatch):
    """What `floats` gives, in small blocks and pointwise alike: an array, or a refusal's text."""
    monkeypatch.setattr(bulk, "BLOCK", BLOCK)

    def outcome(theorem, values, least):
        monkeypatch.setattr(module, "BLOCK", least)
        try:
            return theorem.floats(**values)
        except bk.InputError as error:
            return f"{type(error).__name__}: {error}"

    def compared(theorem, **values):
        expected = outcome(theorem, values, np.inf)
        with monkeypatch.context() as patch:
            if not isinstance(expected, str):  # Then the blocks must not give up.
                patch.delattr(module.Theorem, "_pointwise")
            np.testing.assert_array_equal(outcome(theorem, values, BLOCK), expected, strict=True)
        return expected

    return compared


def test_every_theorem_agrees_on_points_that_it_admits_and_with_one_that_it_does_not(both):
    rng, tried = np.random.default_rng(0), 0
    for theorem in bk.catalogue().values():
        points = {
            name: np.ceil(10 ** rng.uniform(0, 9 if name == "n" else 1.5, 20_000))
            if symbol.is_integer
            else 10 ** rng.uniform(-3, 0 if name == "delta" else 1, 20_000)
            for name, symbol in theorem.parameters.items()
        }
        with np.errstate(all="ignore"):
            bound, *met = theorem._bound_and_hypotheses(points, bulk.FLOATS)
        good = np.all(np.broadcast_arrays(~np.isnan(bound), *met), axis=0)
        chosen = np.resize(np.flatnonzero(good), SIZE)
        tried += not isinstance(both(theorem, **{k: x[chosen] for k, x in points.items()}), str)
        if not good.all():
            chosen[rng.integers(SIZE)] = good.argmin()
            assert isinstance(both(theorem, **{k: x[chosen] for k, x in points.items()}), str)
    assert tried == len(bk.catalogue())


@pytest.mark.parametrize("place", [0, 70_001, -1])
@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("n", 7, r"n > 2\*L .* n = 7.0"),
        ("n", 100.5, "whole number"),
        ("n", np.inf, "is inf"),
        ("delta", 1, "delta < 1"),
        ("sigma", -1e-300, "sigma >= 0"),
        ("sigma", np.nan, "is nan"),
    ],
)
def test_one_bad_point_among_many_is_found(name, bad, cause, place):
    values = {"sigma": 1.0, "n": 100.0, "delta": 0.05}
    values[name] = np.full(100_000, values[name])
    np.testing.assert_allclose(CATONI.floats(**values), np.sqrt(np.log(40) / (50 - np.log(40))))
    values[name][place] = bad
    with pytest.raises(bk.InputError, match=cause):
        CATONI.floats(**values)


@pytest.mark.parametrize(
    ("n", "delta"),
    [
        (np.arange(20, 60)[:, None], np.linspace(0.01, 0.5, 7)),
        (np.arange(1, 41)[:, None], np.linspace(0.01, 0.5, 7)),
        (np.arange(20.0, 140).reshape(40, 3).T, np.linspace(0.01, 0.5, 40)),
        (np.arange(20, 220, dtype=np.uint8)[::-2], [0.1]),
        (2**62 + np.arange(SIZE), np.float32(0.5)),
        (list(range(20, 120)), [[0.1], [2]]),
    ],
)
def test_shapes_strides_and_integers_agree(both, n, delta):
    both(CATONI, sigma=2, n=n, delta=delta)


@pytest.mark.parametrize(
    ("bound", "assumes", "is_refused"),
    [
        ("x", "1/x < 2", True),  # Each of these four holds at both ends of the range.
        ("x", "x^2 > 1/2", True),
        ("x", "abs(x) > 1/2", True),
        ("x", "cos(3*x) < 1/2", True),
        ("x", "exp(x) <= e", False),
        ("x", "exp(x) < e", True),
        ("x", "x != 0", True),
        ("x/x", [], True),
        ("1/x", [], False),
        ("x*exp(1000)", [], True),
        ("sqrt(x^2 - 1/4)", [], True),
        ("floor(pi)", "x < 2", False),
        ("lambertw(x/3) + Phi(x)*max(x, 0)", [], False),
    ],
)
def test_a_range_hides_nothing_between_its_ends(both, bound, assumes, is_refused):
    theorem = bk.Theorem("t", source="", bound=bound, assumes=assumes)
    assert isinstance(both(theorem, x=np.arange(-50, 51) / 50), str) == is_refused


def test_a_choice_of_hypotheses_is_checked_at_each_point(both):
    x = sympy.Symbol("x")
    apart = bk.Theorem("t", source="", bound=x**2, assumes=[(x < -1) | (x > 1)])
    assert both(apart, x=np.tile([-2.0, 2.0], SIZE)).tolist() == [4] * 2 * SIZE
    assert "x = 0.0" in both(apart, x=np.arange(-SIZE, SIZE, 2))


def test_arguments_are_not_overwritten(both):
    n = np.arange(20.0, 120)
    assert not np.shares_memory(both(bk.Theorem("t", source="", bound="n"), n=n), n)
    both(CATONI, sigma=n, n=n, delta=0.1)
    assert n.tolist() == list(range(20, 120))

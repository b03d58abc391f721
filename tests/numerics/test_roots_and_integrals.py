import math
import signal
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx

from boundkit import AccuracyError, InputError
from boundkit.numerics.balls import ball
from boundkit.numerics.floats import least_double
from boundkit.numerics.integrals import integral
from boundkit.numerics.panels import Panels
from boundkit.numerics.roots import monotone_root, positive_root


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(128):
        yield


def pins(found, truth, bits=100):
    return found.is_finite() and found.overlaps(truth) and found.rel_accuracy_bits() >= bits


@pytest.mark.parametrize("root", ["1e-300", "0.3", "1", "1e500"])
def test_a_positive_root_is_found_at_any_scale(root):
    calls = []

    def rising(x):
        calls.append(x)
        return (x / arb(root)).log()

    assert pins(positive_root(rising, arb(1)), arb(root))
    assert len(calls) < 45


def test_a_jump_and_a_flat_root_are_enclosed():
    third = ball(Fraction(-1, 3))
    assert pins(monotone_root(lambda x: arb(1 if x > third else -1), arb(-5), arb(5)), third)
    assert pins(monotone_root(lambda x: math.prod([x - third] * 9), arb(-5), arb(5)), third)


def test_a_blurred_function_gives_a_ball_that_holds_every_root():
    found = monotone_root(lambda x: x - 2 + arb(0, 1e-6), arb(0), arb(7))
    assert found.contains(arb(2, 1e-6))
    assert found.rad() < 1e-5


def test_a_missing_root_is_refused():
    with pytest.raises(AccuracyError):
        positive_root(lambda x: -1 / x, arb(1))


def test_the_least_double_is_exact():
    goals = np.array([-1e300, -5e-324, 0.1, 3.0, np.inf])
    assert np.array_equal(least_double(lambda x: x >= goals, goals.shape), goals)


def test_kinks_and_branch_cuts_do_not_mislead_an_integral():
    root = integral(lambda z, analytic, near: z.sqrt(analytic=analytic), [Fraction(1), Fraction(4)])
    size = integral(
        lambda z, analytic, near: z if near > 0 else -z, list(map(Fraction, (-1, 0, 2)))
    )
    assert pins(root, arb(14) / 3)
    assert pins(size, arb(5) / 2)


def test_a_slow_tail_and_a_pole_are_integrated():
    def f(z, analytic, near):
        return z.pow(ball(Fraction(-21, 20) if near > 1 else Fraction(-9, 10)), analytic=analytic)

    def rough(a, b):
        return (20 * ball(a) ** arb("-0.05") if b == math.inf else 10 * ball(b).root(10)).union(0)

    edges = [Fraction(0), Fraction(1), math.inf]
    assert pins(integral(f, edges, rough=rough, singular=edges[:1]), arb(30))
    with pytest.raises(InputError, match="rough"):
        integral(f, edges)


def test_a_tiny_integral_keeps_its_digits():
    found = integral(lambda z, analytic, near: (-z * z).exp(), [Fraction(20), Fraction(60)])
    assert pins(found, arb.pi().sqrt() / 2 * (arb(20).erfc() - arb(60).erfc()))


@pytest.mark.parametrize("jump", [1e-9, 0.3, 1 - 1e-4])
def test_panels_find_a_jump_wherever_it_is(jump):
    panels = Panels.fit(lambda x: 1.0 + (x > jump), np.zeros(1), np.ones(1))
    error = panels.error @ (panels.high - panels.low)
    assert abs(panels.areas.sum() - (2 - jump)) <= error < 1e-12


def test_a_step_that_lands_just_short_of_the_root_does_not_end_in_bisection():
    calls, root = [], ball(Fraction(49, 100)).mid() + arb((1, -125))

    def rising(x):
        calls.append(x)
        return x - root if x < 0.5 else arb.pos_inf()

    assert pins(positive_root(rising, arb(0.25)), root)
    assert len(calls) < 10


@pytest.mark.parametrize("call", [6, 9, 30])
@pytest.mark.parametrize(
    ("fail", "error"),
    [
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
        (lambda: 1 / 0, ZeroDivisionError),
    ],
)
def test_ctrl_c_or_an_error_in_the_integrand_ends_an_integral_at_once(call, fail, error):
    calls = []

    def f(z, analytic, near):
        calls.append(z)
        if len(calls) == call:
            fail()
        return (z * z * z).sin()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(error):
            integral(f, [Fraction(0), Fraction(10)])
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert len(calls) == call

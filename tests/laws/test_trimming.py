from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mpmath import mp

import boundkit as bk
from boundkit.laws.discrete.finite import finite
from boundkit.laws.trimming import trim, trim_floats

weights = st.dictionaries(st.integers(-6, 6), st.integers(1, 4), min_size=1, max_size=7)
masses = st.integers(1, 23).map(lambda k: Fraction(k, 24))


def by_definition(atoms, t):
    """The radius, keep fraction, mu* and variance, in rationals."""
    mean = sum(x * p for x, p in atoms.items())

    def beyond(r):
        return sum(p for x, p in atoms.items() if abs(x - mean) > r)

    r = min(d for d in (abs(x - mean) for x in atoms) if beyond(d) <= t)
    keep = 1 - (t - beyond(r)) / sum(p for x, p in atoms.items() if abs(x - mean) == r)
    kept = {x: p * (keep if abs(x - mean) == r else abs(x - mean) < r) for x, p in atoms.items()}
    mu = sum(x * p for x, p in kept.items()) / (1 - t)
    return r, keep, mu, sum((x - mu) ** 2 * p for x, p in kept.items()) / (1 - t)


@settings(max_examples=300)
@given(weights, masses)
@example({-2: 1, 1: 2, 2: 1, -1: 2, 0: 6}, Fraction(1, 6))
def test_finite_laws_follow_the_rule_for_atoms_and_ties(counts, t):
    atoms = {x: Fraction(k, sum(counts.values())) for x, k in counts.items()}
    found = trim(finite(atoms, atoms.values()), t)
    r, keep, mu, variance = by_definition(atoms, t)
    values = [found.radius, found.keep, found.mu_star, found.sigma_star]
    assert list(map(float, values)) == pytest.approx([r, keep, mu, variance**0.5], 1e-14, 1e-30)


@pytest.mark.parametrize(
    ("t", "r", "keep"), [("0.1", 3, None), ("0.01", None, 1), ("0.35", None, 1), ("0.06", 3, None)]
)
def test_a_mixed_law_is_cut_before_at_or_after_its_atom(t, r, keep):
    # The mean is 1, so the atom lies at distance 3 and the left tail is cut at 1 - r.
    found = trim("mix(0.75*laplace(), 0.25*atom(4))", t, digits=25)
    with mp.workdps(35):
        t = mp.mpf(t)

        def tails(r):
            return 0.375 * (mp.exp(1 - r) + mp.exp(-1 - r))

        if r is None:
            r = mp.findroot(lambda r: tails(r) + (0.25 if t > 0.3 else 0) - t, 3)
        share = 1 - (t - tails(r)) / 0.25
        moments = [
            mp.quad(lambda x, k=k: x**k * 0.375 * mp.exp(-abs(x)), [1 - r, 0, 1 + r])
            + 0.25 * share * 4**k
            for k in (1, 2)
        ]
        mu = moments[0] / (1 - t)
        expected = [r, keep or share, mu, mp.sqrt(moments[1] / (1 - t) - mu**2)]
        values = [found.radius, found.keep, found.mu_star, found.sigma_star]
        assert all(abs(x.point - y) < 1e-24 for x, y in zip(values, expected, strict=True))


def test_a_mass_that_ends_exactly_at_an_atom_or_a_gap_is_settled():
    for text in ("mix(0.9*uniform(), 0.1*atom(10))", "mix(0.9*uniform(), 0.1*uniform(10))"):
        found = trim(text, 0.1)
        values = [float(found.mu_star), float(found.sigma_star)]
        assert values == pytest.approx([0.5, 12**-0.5], rel=1e-5)


def test_a_tie_that_differs_in_the_fortieth_digit_is_no_tie():
    tiny = Fraction(1, 10**40)
    tied, broken = (trim(finite([-1, 0, 1 + e], [0.1, 0.8, 0.1]), 0.1) for e in (0, tiny))
    assert tied.bias.upper == 0
    assert float(broken.mu_star) == pytest.approx(-1 / 9)


@pytest.mark.parametrize("text", ["pareto(b=1.5)", "bernoulli(p=0.2)", "gumbel_r()"])
def test_the_quick_route_has_six_digits(text):
    found = trim(text, 0.003)
    expected = float(found.bias), float(found.sigma_star)
    assert trim_floats(bk.law(text), 0.003) == pytest.approx(expected, rel=1e-5)


@dataclass(frozen=True, repr=False)
class Primitives(bk.Law):
    """Hides all but the primitives of a law, so that its mean and masses are only balls."""

    inner: bk.Law
    certified, draw, float_log_pdf = True, None, None
    support = property(lambda self: self.inner.support)
    tail_index = property(lambda self: self.inner.tail_index)
    frame = property(lambda self: self.inner.frame)
    atoms = property(lambda self: self.inner.atoms)

    def __str__(self):
        return "primitives"

    def continuous_moments(self, *arguments):
        return self.inner.continuous_moments(*arguments)


@pytest.mark.parametrize("text", ["gamma(a=2)", "mix(0.9*expon(), 0.07*atom(5), 0.03*atom(-9))"])
def test_the_primitives_are_enough(text):
    p = bk.law(text)
    assert str(trim(Primitives(p), 0.05)) == str(trim(p, 0.05))
    assert Primitives(p).cdf([0.5, 5]) == pytest.approx(p.cdf([0.5, 5]))


def test_a_tie_that_balls_cannot_see_is_refused():
    with pytest.raises(bk.AccuracyError, match="equally far"):
        trim(Primitives(finite(["-2/3", "1/3", "4/3"], [0.1, 0.8, 0.1]).shifted(0)), 0.05)

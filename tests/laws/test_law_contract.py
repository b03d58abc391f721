"""What every law promises. Balls, doubles, samples and Arb's quadrature are independent routes."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb, ctx
from scipy import stats

import boundkit as bk
from boundkit.laws.names import FAMILIES
from boundkit.numerics.balls import ball, power
from boundkit.numerics.integrals import integral


def member(name):
    """A law of this family, so that a new one is tested without being listed."""
    shapes = FAMILIES[name].limits
    fit = all(Fraction(least) <= 2.5 <= Fraction(most) for least, most in shapes.values())
    return f"{name}({('2.5, ' if fit else '0.5, ') * len(shapes)}loc=-0.5, scale=2)"


CONTINUOUS = [
    *map(member, FAMILIES),
    *("norm(1, 3)", "lognorm(s=3)", "pareto(b=1.5)", "pareto(b=2, scale=0.5)", "t(df=2.5)"),
    *("t(df=2)", "t(df=1.1)", "t(df=30)", "expon(0.1)", "gamma(a=0.3)", "gamma(a=70.1)"),
    *("weibull_min(c=0.4)", "weibull_min(c=3)", "uniform(-1, 3)", "laplace(loc=5)", "cauchy()"),
    *("sawtooth(width=0.25, slope=3)", "mix(0.9*norm(), 0.1*gamma(2, 2, 0.1))"),
]
ADAPTED = ["logistic(2, 3)", "dgamma(a=0.3)", "fisk(c=3)", "beta(a=0.5, b=2)"]
WITH_ATOMS = [
    *("bernoulli(p=0.3)", "atom(1/3)", "mix(0.2*atom(-1), 0.5*atom(0.1), 0.3*atom(7))"),
    *("mix(0.7*expon(), 0.3*atom(1))", "poisson(mu=3)", "zipf(a=2.5)"),
]
ALL = CONTINUOUS + ADAPTED + WITH_ATOMS


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(100):
        yield


def same(x, y, bits=50):
    return x.is_finite() and y.is_finite() and x.overlaps(y) and (x - y).rad() <= abs(x) / 2**bits


@pytest.mark.parametrize("text", ALL)
def test_a_law_survives_its_text_and_a_pickle(text):
    p = bk.law(text)
    for copy in (bk.law(str(p)), pickle.loads(pickle.dumps(p))):
        assert (copy, hash(copy)) == (p, hash(p))
    assert p != p.shifted(1)
    assert p.scaled(2).shifted(1) == p.shifted(0.5).scaled(2)


@pytest.mark.parametrize("text", CONTINUOUS)
@pytest.mark.parametrize("levels", [(0.1, 0.8), (0.99, 0.9999)])
def test_partial_moments_are_integrals_of_the_density(text, levels):
    p, centre = bk.law(text), Fraction(1, 3)
    a, b = map(Fraction, p.quantile(levels))
    edges = [a, *(x for x in p.breaks if a < x < b), b]
    for k, moment in enumerate(p.ball_moments(a, b, centre)):

        def f(z, analytic, near, k=k):
            return math.prod([z - ball(centre)] * k) * p.ball_pdf(z, analytic, near)

        assert same(moment, integral(f, edges, bits=64))


@pytest.mark.parametrize("text", CONTINUOUS)
def test_the_two_sides_of_a_cut_add_up_to_the_moments(text):
    p = bk.law(text)
    cut = Fraction(p.quantile(0.7))
    left, right = p.ball_moments(upper=cut), p.ball_moments(cut)
    assert same(left[0] + right[0], arb(1))
    if p.tail_index > 1:
        assert same(left[1] + right[1] + 9, p.ball_mean() + 9)
    if p.tail_index > 2:
        assert same(left[2] + right[2], p.ball_variance() + power(p.ball_mean(), 2))
    else:
        assert not right[2].is_finite()


@pytest.mark.parametrize("text", CONTINUOUS + ADAPTED + WITH_ATOMS[:4])
def test_wide_ends_enclose_every_choice_within_them(text):
    p = bk.law(text)
    a, b = map(Fraction, p.quantile([0.2, 0.9]))
    wide = p.ball_moments(ball(a) + arb(0, 1), ball(b) + arb(0, 0.5), arb(0, 0.1))
    for left, right in [(-1, 0.5), (1, -0.5), (0, 0)]:
        narrow = p.ball_moments(a + left, b + Fraction(right), Fraction(left, 11))
        assert all(x.is_finite() and x.overlaps(y) for x, y in zip(wide, narrow, strict=True))


@pytest.mark.parametrize("text", CONTINUOUS + ADAPTED)
def test_doubles_agree_with_balls_far_into_both_tails(text):
    p = bk.law(text)
    low, high = p.support
    for level in (0.4, 1e-3, 1e-12, 1e-60 if text in ADAPTED else 1e-250):
        if level > 1e-4 or high == math.inf:
            x = p.upper_quantile(level)
            assert [p.sf(x), float(p.ball_sf(arb(x)))] == pytest.approx([level] * 2, 1e-9, 0)
        if level > 1e-4 or low == -math.inf:
            x = p.quantile(level)
            assert [p.cdf(x), float(p.ball_cdf(arb(x)))] == pytest.approx([level] * 2, 1e-9, 0)
    assert list(p.quantile([0, 1])) == list(p.upper_quantile([1, 0])) == [float(low), float(high)]
    assert list(p.cdf([-np.inf, np.inf])) == pytest.approx([0, 1])
    assert list(p.pdf([-np.inf, np.inf])) == [0, 0]


@pytest.mark.parametrize("text", CONTINUOUS)
def test_the_density_is_the_same_in_doubles_and_balls(text):
    p = bk.law(text)
    for x in [*p.quantile([0.01, 0.3, 0.6, 0.999]), -7.3]:
        found = p.ball_pdf(acb(float(x)), True)
        assert float(found.real) == pytest.approx(p.pdf(x), rel=1e-11, abs=0)


@pytest.mark.parametrize("text", [t for t in CONTINUOUS if t[:3] not in ("saw", "mix")])
def test_names_and_parameters_are_scipys(text):
    p = bk.law(text)
    shapes = {name: float(x) for name, x in p.family.shapes.items()}
    frozen = getattr(stats, p.family.name)(**shapes, loc=float(p.loc), scale=float(p.scale))
    x = frozen.ppf([0.05, 0.5, 0.95])
    assert p.log_pdf(x) == pytest.approx(frozen.logpdf(x), rel=1e-11)
    assert bk.law(frozen) == p


@pytest.mark.parametrize("name", FAMILIES)
def test_no_density_exceeds_its_stated_peak(name):
    p = bk.law(member(name)).standard
    highest = p.pdf(p.quantile(np.linspace(1e-9, 1 - 1e-9, 1001))).max()
    assert highest <= (p.family.peak or math.inf)


def test_a_family_says_whether_its_quantiles_need_bisection():
    assert bk.law("norm()").family.has_quick_quantiles
    assert bk.law("fisk(c=3)").family.has_quick_quantiles
    assert not bk.law("sawtooth(0.1, 4)").family.has_quick_quantiles


def test_a_density_is_not_called_analytic_across_a_kink():
    p, straddling = bk.law("laplace()"), acb(arb(0, 0.1))
    assert not p.ball_pdf(straddling, True).is_finite()
    mass = acb.integral(p.ball_pdf, -1, 2).real
    assert same(mass, 1 - (arb(-1).exp() + arb(-2).exp()) / 2)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_ball_that_reaches_any_one_of_many_breaks_is_not_called_analytic(side):
    p = bk.law("sawtooth(0.1, 4)")
    for x in p.breaks:
        beside = ball(x) + side * 1e-3
        assert p.ball_pdf(acb(beside + arb(0, 5e-4)), True).is_finite()
        assert not p.ball_pdf(acb(beside + arb(0, 2e-3)), True).is_finite()


@pytest.mark.parametrize("text", ALL)
def test_ball_quantiles_enclose_the_quantile(text):
    p = bk.law(text)
    for level in (Fraction(1, 7), Fraction(999, 1000)):
        x = p.ball_quantile(level)
        assert float(x) == pytest.approx(p.quantile(float(level)), rel=1e-9, abs=1e-20)
        assert x.rad() < 1e-7 * (1 + abs(x))


@pytest.mark.parametrize("text", ALL)
def test_samples_follow_the_distribution_function(text):
    # By the DKW inequality, the chance of a false alarm is below 1e-6 for each law.
    p, size = bk.law(text), 40_000
    x = np.sort(p.sample((200, 200), rng=0).ravel())
    seen = np.searchsorted(x, x[::50], side="right") / size
    assert np.abs(seen - p.cdf(x[::50])).max() < math.sqrt(math.log(2e6) / (2 * size))
    assert np.array_equal(p.sample(5, rng=1), p.sample(5, rng=1))


def test_the_sawtooth_sampler_has_teeth():
    # The share of samples under the peaks is 1/2 + 1/4 * slope * width / P(|x| < 1), nearly.
    x = bk.law("sawtooth(width=0.1, slope=4)").sample(100_000, rng=0)
    share = np.mean(np.sin(20 * np.pi * x[np.abs(x) < 1]) > 0)
    assert share == pytest.approx(0.5 + 0.05 / 0.6827, abs=0.01)


@pytest.mark.parametrize(("loc", "scale"), [(0, "1e-4"), (0, 1), (0, "1e6"), ("1e6", "1e-3")])
def test_a_truncated_moment_does_not_depend_on_the_units(loc, scale):
    loc, s = Fraction(loc), Fraction(scale)
    mass, _, second = bk.law("norm()").scaled(s).shifted(loc).ball_moments(loc - s, loc + s, loc)
    assert same(second / ball(s * s) + 1 - mass, arb("0.516058550961713300", 1e-18))


def test_moments_that_do_not_exist_are_infinite():
    assert float(bk.law("pareto(b=1.5)").variance()) == math.inf
    assert float(bk.law("t(df=2)").std()) == math.inf
    assert float(bk.law("pareto(b=1)").mean()) == math.inf
    with pytest.raises(bk.InputError, match="cauchy"):
        bk.law("cauchy()").mean()


def test_heavy_tails_give_their_exact_moments():
    mass, _, second = bk.law("pareto(b=1.5)").ball_moments(upper=100)
    assert same(second + 10**4 * (1 - mass), arb(37))
    assert same(bk.law("pareto(b=2.05)").ball_moments()[2], arb(41))


def test_symmetry_is_claimed_only_where_it_holds():
    assert bk.law("mix(0.4*norm(1), 0.4*norm(5), 0.2*atom(3))").symmetry == 3
    assert bk.law([1, 2, 2, 3]).symmetry == 2
    for text in ("mix(0.5*norm(1), 0.5*norm(5, 2))", "mix(0.8*norm(), 0.2*atom(3))", "expon()"):
        assert bk.law(text).symmetry is None


def test_bad_arguments_are_refused():
    p = bk.law("norm()")
    for call in (
        lambda: p.sample(-1),
        lambda: p.sample(10**15),
        lambda: p.quantile(1.5),
        lambda: p.scaled(0),
        lambda: p.scaled("1e-400").sample(1),
    ):
        with pytest.raises(bk.InputError):
            call()


@pytest.mark.parametrize("level", ["0.499", "0.5", "0.7"])
def test_a_quantile_at_an_atom_is_that_atom(level):
    p = bk.law("mix(0.9999*atom(0), 0.0001*norm())")
    assert p.ball_quantile(Fraction(level)).is_zero()
    assert p.ball_upper_quantile(Fraction(level)).is_zero()


@pytest.mark.parametrize("text", ["norm()", "uniform()", "mix(0.5*uniform(), 0.5*uniform(5))"])
def test_a_median_at_the_start_of_the_search_is_enclosed(text):
    p = bk.law(text)
    assert p.ball_quantile(Fraction(1, 2)).overlaps(arb(p.quantile(0.5), 1e-15))


def test_the_far_normal_tail_keeps_its_relative_accuracy():
    with ctx.workprec(200):
        z = arb(10**12)
        mills = bk.law("norm()").ball_sf(Fraction(10**12)) * z * (z * z / 2).exp()
        assert abs(mills * (2 * arb.pi()).sqrt() - 1) < 1e-23

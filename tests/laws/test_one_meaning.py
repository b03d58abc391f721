"""A number, an array or a SciPy law means one thing, by whichever route it is read."""

import math
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb
from scipy import stats

import boundkit as bk
from boundkit.laws.discrete.finite import finite
from boundkit.precision import workprec


def test_a_numpy_parameter_is_not_read_through_its_printed_form():
    assert bk.hellinger_squared(stats.norm(np.float32(2**27), 1), stats.norm(2**27, 1)).upper == 0


class Column:
    """As in pandas: an array, over which iteration gives Python's floats."""

    def __init__(self, x):
        self.x = x

    def __array__(self, dtype=None, copy=None):
        return self.x

    def __len__(self):
        return len(self.x)

    def __iter__(self):
        return iter(self.x.tolist())


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble])
def test_an_array_means_the_same_wherever_it_is_passed(kind):
    x = np.array([1, 2, 3, 700], kind) / kind(10)
    truth = finite([Fraction(*y.as_integer_ratio()) for y in x], ["1/4"] * 4)
    for given in (x, list(x), Column(x), [*x[:3], Fraction(*x[3].as_integer_ratio())]):
        assert bk.law(given) == finite(given, ["1/4"] * 4) == truth
    assert bk.law(stats.rv_discrete(values=(x, [0.25] * 4))) == truth
    assert bk.law("atom(0)").shifted(x[0]) == bk.law(x[:1])
    assert truth.ball_cdf(x[2]) == 0.75


@pytest.mark.parametrize("data", [[0.3, 2.0], (0.3, 2), [[0.3], [2]], [0.3, Fraction(2)]])
def test_a_python_float_is_a_decimal_in_a_list_too(data):
    p = bk.law(data)
    assert p == bk.law("mix(0.5*atom(0.3), 0.5*atom(2))")
    assert p.ball_cdf(0.3) == 0.5


@pytest.mark.parametrize(
    ("text", "x", "truth"),
    [("gamma(1e6)", 995400.0, 2.0451657660631525e-6), ("t(1)", 3e-9, 0.5000000009549297)],
)
def test_the_cdf_is_right_where_scipys_is_not(text, x, truth):
    assert bk.law(text).cdf(x) == pytest.approx(truth, rel=1e-12, abs=0)


SHAPES = {
    "t": "1e-3 0.1 1 2 4 1000.5",
    "gamma": "1e-6 0.5 299 300 1e4 1e5 3e5 1e6",
    "weibull_min": "0.01 50 1e4",
    "lognorm": "1e-9 1 30",
    "pareto": "1e-3 1.5 1e9",
}
EXTREMES = [
    *("norm()", "cauchy()", "laplace()", "uniform()", "expon()", "sawtooth(0.1, 4)"),
    *("uniform(-1, 1)", "pareto(2, -1)", "pareto(1e9, -3, 3)"),
    *(f"{name}({shape})" for name, shapes in SHAPES.items() for shape in shapes.split()),
]


@pytest.mark.parametrize("text", EXTREMES)
def test_doubles_agree_with_balls_at_extreme_shapes_and_levels(text):
    p, levels = bk.law(text), np.array([1e-300, 1e-30, 1e-9, 2e-6, 0.01, 0.4, 0.5 - 1e-9])
    sides = [(p.quantile, p.cdf, p.ball_cdf), (p.upper_quantile, p.sf, p.ball_sf)]
    with workprec(200), np.errstate(all="raise"):
        for quantile, tail, ball_tail in sides:
            for level, x in zip(levels.tolist(), quantile(levels).tolist(), strict=True):
                assert not math.isnan(x)
                if not 1e-300 < abs(x) < 1e300:
                    continue
                point, step = Fraction(x), Fraction(abs(x) * 1e-12 + (level > 0.45) * 1e-15)
                below, above = (ball_tail(point + way * step) - level for way in (-1, 1))
                assert below * above <= 0
                density = p.ball_pdf(acb(x), False, point).real
                for double, truth in ((tail(x), ball_tail(point)), (p.pdf(x), density)):
                    assert abs(arb(float(double)) - truth) < truth * 2e-11 + 1e-305


@pytest.mark.parametrize(
    "text", ["norm()", "t(9)", "laplace()", "uniform()", "atom(1)", "logistic()"]
)
@pytest.mark.parametrize("order", [-1, 1.5, 3, 4])
def test_moments_of_an_order_that_is_not_served_are_refused(text, order):
    with pytest.raises(bk.InputError, match="order"):
        bk.law(text).ball_moments(order=order)


@pytest.mark.parametrize(("lb", "ub"), [(9, math.inf), (-math.inf, -9), (30, math.inf), (9, 10)])
def test_a_normal_law_may_be_truncated_far_out(lb, ub):
    with workprec(200):
        mass, first = bk.law("norm()").ball_moments(lb, ub, order=1)
    mean = bk.law(stats.truncate(stats.Normal(), lb=lb, ub=ub)).mean()
    assert mean.ball().overlaps(first / mass)
    assert mean.correct_digits >= 10
    assert (lb, ub) != (9, math.inf) or float(mean) == pytest.approx(9.1085231050028688, 1e-12)


def poisson_and_atom(mass, place, low=0):
    class Spiked(stats.rv_discrete):
        def _pmf(self, k):
            return (1 - mass) * stats.poisson.pmf(k, 3) + mass * (k == place)

    return Spiked(a=low)


@pytest.mark.parametrize(
    ("mass", "place"), [(1e-6, 50_000), (1e-9, 987_654), (1e-18, 10**6), (1e-7, -12_345)]
)
def test_a_far_atom_of_a_users_law_is_found(mass, place):
    truth = (1 - mass) * (3 + mass * (place - 3) ** 2)  # 2502.6975 in the first case
    p = bk.law(poisson_and_atom(mass, place, min(0, 2 * place)))
    assert float(p.variance()) == pytest.approx(truth, rel=1e-10)


@pytest.mark.parametrize(
    "build",
    [
        lambda: bk.law(poisson_and_atom(1e-6, 10**9)),
        lambda: bk.law(poisson_and_atom(1e-12, 10**9)),
        lambda: bk.law(stats.rv_discrete(values=([0, 1], [0.5, 0.499999]))),
        lambda: bk.law(
            stats.Mixture([stats.Normal(), stats.Normal(mu=1)], weights=[0.5, 0.499999])
        ),
        lambda: bk.from_density(
            lambda x: (
                stats.norm.pdf(x) + 1e-10 * stats.norm.pdf(x, 7654321.5) - 1e-10 * stats.norm.pdf(x)
            )
        ),
    ],
)
def test_mass_that_is_missing_is_not_renormalised_away(build):
    with pytest.raises(bk.InputError, match="to 1"):
        build()


def test_a_law_that_states_its_parts_is_read_by_its_parts():
    parts = [stats.Normal(), stats.Normal(mu=1e9)]
    variance = bk.law(stats.Mixture(parts, weights=[1 - 1e-14, 1e-14])).variance()
    assert variance.certified
    assert float(variance) == pytest.approx(10_001)
    bins = stats.rv_histogram(([1, 0, 1e-14], [0, 1, 7654321, 7654322]), density=False)
    assert float(bk.law(bins).variance()) == pytest.approx(1 / 12 + 1e-14 * 7654321**2)


def test_the_support_of_a_law_on_the_integers_goes_past_its_table():
    assert bk.law("poisson(3)").shifted(1).support == (1, math.inf)
    assert bk.law("binom(10000, 0.5)").scaled(2).support == (0, 20_000)


def test_the_log_density_of_a_large_shape_is_right_at_its_ends():
    found = bk.law("gamma(1e6)").log_pdf([-1, 0, 1e-300, math.inf])
    assert found == pytest.approx(
        [-math.inf, -math.inf, stats.gamma.logpdf(1e-300, 1e6), -math.inf]
    )


def test_a_law_that_is_being_built_holds_up_no_other_thread():
    entered, finished = threading.Event(), threading.Event()

    def slow(x):
        entered.set()
        assert finished.wait(30)
        return 2 * x

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(bk.from_density, slow, support=(0, 1))
        assert entered.wait(30)
        second = bk.from_density(lambda x: 2 * x, support=(0, 1))
        finished.set()
    assert first.result().mean() == second.mean()


def test_a_shared_partner_answers_the_same_whatever_it_was_asked_before():
    fresh, used = (bk.partner("expon()", n=100, delta=0.1, digits=5).law for _ in range(2))
    used.variance(digits=30)
    assert used.variance(digits=10) == fresh.variance(digits=10)


def test_scipy_is_called_under_threads_without_touching_the_warning_filters():
    p, x, filters = bk.law("logistic()"), np.linspace(-9, 9, 10_000), list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(p.pdf, [x] * 200))
    assert all(np.array_equal(y, p.pdf(x)) for y in found[::20])
    assert warnings.filters == filters


@pytest.mark.parametrize(
    "compute",
    [
        lambda: bk.law("gamma(1e-3)").sample(99, rng=0).tolist(),
        lambda: bk.law("lognorm(30, scale=1e-290)").sample(99, rng=0).tolist(),
        lambda: bk.fisher_information("mix(0.5*norm(), 0.5*atom(0))", r=0.01),
        lambda: bk.fisher_information("laplace()", r=0.01),
        lambda: bk.hellinger_squared("logistic()", "poisson(900)"),
        lambda: bk.hellinger_squared("logistic()", "norm()"),
        lambda: bk.partner("poisson(3)", n=1000, delta=0.01).mean_shift,
        lambda: bk.partner(np.geomspace(1e-300, 1, 3000), n=1000, delta=0.01).mean_shift,
    ],
)
def test_numpys_error_state_changes_no_result(compute):
    with np.errstate(all="raise"):
        strict = compute()
    assert strict == compute()


@pytest.mark.parametrize("z", [1.5, 7, 13, 14, 40, 3000])
def test_students_tail_at_a_large_df_is_the_incomplete_beta_function(z):
    df = 2001
    with workprec(90):
        mass, _, square = bk.law(f"t({df})").ball_moments(z)
    with workprec(400):
        x, half = arb(df) / (df + arb(z) ** 2), arb(0.5)
        assert mass.contains(x.beta_lower(df * half, half, regularized=True) / 2)
        share = x.beta_lower(df * half - 1, 3 * half, regularized=True) / 2
        assert square.contains(share * df / (df - 2))
    assert min(mass.rel_accuracy_bits(), square.rel_accuracy_bits()) > 60


def test_the_density_of_a_large_gamma_is_tight_on_a_wide_ball():
    p = bk.law("gamma(1e6)")
    with workprec(90):
        wide = p.ball_pdf(acb(arb(1001000, 100)), True).real
        for x in (1000900, 1001000, 1001100):
            assert wide.contains(arb(stats.gamma.pdf(x, 1e6)))
        assert wide.rad() < wide.mid() / 5

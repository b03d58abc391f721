"""The radius for every n: its lines against quadrature, and its paths against exact chances."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import boundkit as bk
from boundkit.bounds.norm.priors import ladders
from boundkit.theorems.norm import anytime

ANYTIME = {"anytime": True}
DECAY = 1 / np.arange(1, 31)
VECTORS = {
    "gaussian": lambda sigma: bk.Subgamma(sigma=sigma, c=0),
    "glp23": lambda sigma: bk.Subgamma.from_glp23(sigma=sigma, c=0.5),
    "bernstein": lambda sigma: bk.Subgamma(sigma=sigma, c=0.5),
    "bounded": lambda sigma: bk.Subgamma.from_bounded(covariance=sigma, bound=4),
    "trace": lambda sigma: bk.Subgamma.from_bounded(covariance=sigma, bound=4, trace=1.2),
}
each_form = pytest.mark.parametrize("build", VECTORS.values(), ids=VECTORS)


def prior(sigma, t):
    """What the theorems need to know of a spectrum whose largest entry is 1."""
    return {
        "op_norm": 1,
        "trace": sigma.sum(),
        "least": sigma.min(),
        "typical": (sigma**2).sum() / sigma.sum(),
        "t": t,
        "log_det": -np.log1p(-t * sigma).sum(),
    }


AXIS = np.linspace(-3, 3, 401)
TILTS = np.stack(np.meshgrid(AXIS, AXIS, indexing="ij"), axis=-1).reshape(-1, 2)


def log_mixture(weights, sigma, s, t, total):
    """log E exp(⟨v, S⟩ - nψ(v)) over a prior in the plane. `weights` is exp(-nψ) on the grid."""
    precision = (1 - t * sigma) / s
    first, second = np.exp(np.outer(total, AXIS) - np.outer(precision, AXIS**2) / 2)
    cell = (AXIS[1] - AXIS[0]) ** 2 * np.sqrt(precision.prod()) / (2 * math.pi)
    return math.log(first @ weights @ second * cell)


@pytest.mark.parametrize("form", ["glp23", "bernstein", "bounded"])
def test_each_line_lies_below_its_mixture_and_nearly_touches_it(form):
    sigma, c = np.array([1, 0.25]), np.array([[0.2, 0.3], [0, 0.4]])
    gram = np.linalg.eigvalsh(c.T @ c)
    # Centred and lopsided, with covariance Σ and norm at most 2.3.
    atoms = np.array(list(itertools.product([2, -0.5], [-1, 0.25])))
    masses = np.outer([0.2, 0.8], [0.2, 0.8]).ravel()

    def cumulant(v):
        if form == "bounded":
            return np.log(np.exp(v @ atoms.T) @ masses)
        used = np.linalg.norm(v @ c.T, axis=1)
        stretch = 1 / np.maximum(1 - used, 1e-100) if form == "bernstein" else 1
        return np.where(used < 1, stretch * (v**2 @ sigma) / 2, np.inf)

    scale = {"c_norm": gram[1] ** 0.5, "c_frobenius": gram.sum() ** 0.5}
    scale["c_gram"] = np.linalg.norm(gram)
    line, known = {
        "glp23": (anytime.GLP23_LINE, scale),
        "bernstein": (anytime.BERNSTEIN_LINE, scale | {"q": 3}),
        "bounded": (anytime.BOUNDED_LINE, {"b": 2.3}),
    }[form]
    gaps, taus = [], np.geomspace(0.02, 0.9, 60)
    weights = {n: np.exp(-n * cumulant(TILTS)).reshape(len(AXIS), -1) for n in (3, 60, 1000)}
    for t, s, n in itertools.product([0, 0.8], [0.002, 0.02], weights):
        costs = line.floats(**prior(sigma, t), **known, s=s, n=n, tau=taus)
        for direction, length in itertools.product([(1, 0), (0, -1), (-0.6, 0.8)], [1, 4]):
            norm = length * math.sqrt(n + (1 - t) / s)
            true = log_mixture(weights[n], sigma, s, t, norm * np.array(direction))
            gaps.append(true - (taus * norm - costs).max())
    assert 0 <= min(gaps) < 0.3


@given(
    st.lists(st.floats(0.001, 1), max_size=6),
    st.floats(0, 0.99),
    st.floats(-4, 4),
    st.sampled_from([1, 0.5, -1e-6]),
)
def test_two_moments_bound_the_determinants(rest, t, power, share):
    sigma, s = np.array([1, *rest]), 10**power
    known = prior(sigma, t) | {"c_norm": 0, "c_frobenius": 0, "c_gram": 0}
    known["typical"] *= share
    found = 2 * anytime.GLP23_LINE.floats(**known, s=s, n=1, tau=1e-30)
    true = np.log1p(s * sigma / (1 - t * sigma)).sum()
    assert found >= true - 1e-9
    assert rest or share < 1 or found == pytest.approx(true, abs=1e-9)


def test_all_radii_are_a_level_set_of_one_mixture():
    x = bk.Subgamma(sigma=1, c=0, dim=3)
    [ladder] = ladders(x.known.spectra())
    j = ladder.first + np.arange(200)
    variances, weights = 2.0 ** (-j / ladder.steps) / (1 - ladder.t), ladder.weight(j)
    for n, delta in itertools.product([1, 7, 1000, 10**9], [0.3, 1e-3, 1e-30]):
        total = n * float(x.radius(n=n, delta=delta, **ANYTIME))
        logs = total**2 / (n + 1 / variances) / 2 - 1.5 * np.log1p(n * variances)
        assert 0 <= special.logsumexp(logs, b=weights) + math.log(delta) < 0.2


@each_form
def test_the_weights_add_up_to_at_most_one(build):
    parts = [x.weight(x.first + np.arange(10**5)) for x in ladders(build(DECAY).known.spectra())]
    assert np.min(parts) > 0
    assert 0.999 < np.sum(parts) <= 1


def ever_crosses(p, radii):
    """The exact chance that the mean of the first n coins ever strays past radii[n - 1]."""
    alive = np.ones(1)
    for n, radius in enumerate(radii, 1):
        alive = np.convolve(alive, [1 - p, p])
        alive[np.abs(np.arange(n + 1) / n - p) > radius] = 0
    return 1 - alive.sum()


@pytest.mark.parametrize(
    ("p", "x"),
    [
        (0.5, bk.Subgamma(sigma=0.25, c=0, dim=1)),
        (0.05, bk.Subgamma(sigma=0.0475, c="19/60", dim=1)),
        (0.05, bk.Subgamma.from_glp23(sigma=0.069, c=0.95, dim=1)),
        (0.05, bk.Subgamma.from_bounded(covariance=0.0475, bound=0.95, dim=1)),
        (0.5, bk.Subgamma.from_bounded(covariance=0.25, bound=0.5, dim=1)),
    ],
)
def test_a_random_walk_stays_inside_for_ever_but_not_inside_a_smaller_radius(p, x):
    n, tried = np.arange(1, 251), np.unique(np.geomspace(1, 250, 60).round())
    sums = [size * x.rough_radius(n=size, delta=0.2, **ANYTIME) for size in tried]
    # The boundary for the sum rises with n, so it lies between these two staircases.
    below = np.take(sums, np.searchsorted(tried, n, side="right") - 1)
    above = np.take(sums, np.searchsorted(tried, n))
    assert (below <= above).all()
    assert ever_crosses(p, below / n) <= 0.2 < ever_crosses(p, 0.45 * above / n)


def test_the_radius_for_a_fixed_n_does_not_hold_for_ever():
    single = bk.Subgamma(sigma=0.25, c=0, dim=1).rough_radius(delta=0.2)
    assert ever_crosses(0.5, single / np.sqrt(np.arange(1, 2001))) > 0.2


@each_form
def test_tail_and_sample_size_invert_the_radius(build):
    x = build(DECAY)
    radius = x.radius(n=500, delta=1e-4, **ANYTIME)
    assert radius.certified
    assert x.rough_radius(n=500, delta=1e-4, **ANYTIME) == pytest.approx(float(radius))
    assert float(x.tail(n=500, radius=radius, **ANYTIME)) == pytest.approx(1e-4, rel=1e-5)
    assert x.sample_size(radius=1.000001 * radius, delta=1e-4, **ANYTIME) == 500


@each_form
def test_the_radius_falls_with_n_and_costs_little_more_than_a_fixed_n(build):
    x, sizes = build(DECAY), np.unique(np.geomspace(1, 1e7, 30).astype(int))
    radii = [x.rough_radius(n=n, delta=1e-6, **ANYTIME) for n in sizes]
    assert (np.diff(radii) <= 0).all()
    assert 1 < radii[-1] / x.rough_radius(n=sizes[-1], delta=1e-6) < 1.4


@each_form
def test_padding_with_zeros_changes_nothing(build):
    dense = np.array([[1, 0.3], [0.3, 0.5]])
    for sigma, n in itertools.product([DECAY, dense], [3, 1000]):
        plain, padded = (build(np.pad(sigma, (0, more))) for more in (0, 40))
        asked = {"n": n, "delta": 0.01, **ANYTIME}
        assert float(padded.radius(**asked)) == pytest.approx(float(plain.radius(**asked)), 1e-12)


def test_a_metric_is_a_change_of_coordinates():
    asked = {"n": 300, "delta": 0.01, **ANYTIME}
    x = bk.Subgamma(sigma=np.diag([1, 2]), c=np.diag([1, 3]))
    mapped = bk.Subgamma(sigma=[9, 8], c=[3, 6]).radius(**asked)
    assert float(x.radius(metric=np.diag([9, 4]), **asked)) == pytest.approx(float(mapped))


@each_form
def test_only_one_supermartingale_and_the_sure_bound_compete(build):
    x, asked = build(DECAY), {"n": 1000, "delta": 0.01}
    table = x.compare(**asked, **ANYTIME)
    assert table.bounds.keys() - {"bound"} == {"anytime_mixing"}
    assert x.radius(**asked, **ANYTIME, martingale=True) == table.answer
    assert "anytime_mixing" not in x.compare(**asked).bounds
    with pytest.raises(bk.UnmetHypothesisError, match="fixed in advance"):
        x.radius(**asked, **ANYTIME, method="chebyshev")


def test_the_paragraph_and_the_curves_are_of_the_radius_for_every_n():
    x, asked = VECTORS["bernstein"](DECAY), {"n": 1000, "delta": 0.01, **ANYTIME}
    assert x.radius(**asked).text(4) in x.latex(**asked)
    curves = x.curves(**asked)
    [drawn] = curves.radii["anytime_mixing"][curves.x == 1000]
    assert drawn == pytest.approx(float(x.radius(**asked)))


@pytest.mark.parametrize("build", [bk.Subgamma, bk.Subgamma.from_glp23, None])
@pytest.mark.parametrize("variance", ["1e-700", "1e-6", "1"])
def test_extreme_questions_are_answered(build, variance):
    if build:
        x = build(sigma=variance, c=1, dim=10**9)
    else:
        x = bk.Subgamma.from_bounded(covariance=variance, bound=10**5, dim=10**9)
    for n, delta in itertools.product([1, 10**100], ["0.999999", "1e-5000"]):
        radius = x.radius(n=n, delta=delta, method="anytime_mixing", **ANYTIME)
        assert radius.correct_digits >= 15
        guess = x.rough_radius(n=n, delta=delta, method="anytime_mixing")
        assert 0 < radius < 1.001 * guess


def test_a_vector_that_never_varies_has_radius_zero():
    assert float(bk.Subgamma(sigma=0, c=1, dim=3).radius(n=5, delta=0.1, **ANYTIME)) == 0


@pytest.mark.parametrize("law", ["bernoulli(p=0.1)", "bernoulli(p=0.3)", "uniform()"])
def test_of_several_hypotheses_that_a_law_meets_one_serves_for_every_n_and_delta(law):
    x = bk.Subgamma.from_law(law)
    asked = itertools.product([1, 30, 10**6], [0.1, 1e-30])
    tables = (x.compare(n=n, delta=d, **ANYTIME) for n, d in asked)
    assert len({table.spectra.form for table in tables if table.method != "bound"}) == 1


def test_a_bounded_law_never_strays_past_its_bound():
    radii = bk.Subgamma.from_law("bernoulli(p=0.5)").radius(n=[1, 5, 1000], delta=1e-6, **ANYTIME)
    assert radii[0] == radii[1] == 0.5 > radii[2]


@pytest.mark.parametrize("how", [ANYTIME, {"martingale": True}])
def test_a_bound_on_the_trace_costs_nothing(how):
    plain, capped = (
        bk.Subgamma.from_bounded(covariance=1, dim=50, bound=10, trace=trace)
        for trace in (None, 49)
    )
    table = capped.compare(n=10**5, delta=1e-30, **how)
    assert table.lower_bound < table.answer <= plain.radius(n=10**5, delta=1e-30, **how)
    assert table.known.trace == 49  # which the worst law must keep to
    assert "largest eigenvalues" not in capped.latex(n=10**5, delta=1e-30, **how)

"""`Subgamma` against reference values, and its three questions against each other."""

import math
from fractions import Fraction

import numpy as np
import pytest
from mpmath import mp
from scipy import sparse

import boundkit as bk

# Σ (with C = Σ^½), d, n, δ, Theorem 5.1, Gaussian mixing (by SciPy), sphere mixing, floor.
REFERENCE = """
I   1 1 0.01 104.187537168779507141997399488 6.9216 4.8808 2.5758293035
I   1 100 1e-9 5.54907220855560431780557117535 0.67861 0.65447 0.61094102049
I   20 1 1e-9 448.430263956996656499720352981 52.773 37.740 9.1366911057
I   20 100 0.01 2.40522570411569510720814481356 0.67672 0.67152 0.61291300187
I   20 1000 1e-6 0.871782111393549030327884392367 0.27152 0.2696 0.25577466848
I   200 10000 1e-30 0.595063558887204613866307212732 0.23129 0.23111 0.22868662306
1/i 200 10000 0.001 0.146832456717762426589534958739 0.047865 - 0.040240536159
1/i 200 10000 1e-09 0.244037780603768014576976159883 0.071811 - 0.065298813158
1/i 200 10000 1e-30 0.471346452895246701942769113798 0.12224 - 0.11751705861
""".strip().splitlines()


def vector(kind, d):
    if kind == "I":
        return bk.Subgamma.from_glp23(sigma=1, c=1, dim=d)
    with mp.workdps(50):
        roots = [str(1 / mp.sqrt(i)) for i in range(1, d + 1)]
    return bk.Subgamma.from_glp23(sigma=[Fraction(1, i) for i in range(1, d + 1)], c=roots)


@pytest.mark.parametrize("row", REFERENCE)
def test_reference_values(row):
    kind, d, n, delta, paper, gaussian, sphere, floor = row.split()
    table = vector(kind, int(d)).compare(n=n, delta=delta, digits=35)
    with mp.workdps(40):
        assert abs(table.bounds["glp23"].upper / mp.mpf(paper) - 1) < 1e-29
    assert 0.9995 < float(table.bounds["gaussian_mixing"]) / float(gaussian) < 1.00005
    if sphere != "-":
        assert float(table.bounds["sphere_mixing"]) == pytest.approx(float(sphere), rel=2e-5)
    assert float(table.gaussian_floor) == pytest.approx(float(floor), rel=1e-10)
    assert all(x.certified and x.correct_digits >= 35 for x in table.bounds.values())


VECTORS = {
    "spherical": lambda: bk.Subgamma.from_glp23(sigma=2, c=3, dim=100),
    "gaussian": lambda: bk.Subgamma.from_glp23(sigma=[3, 1, 0], c=0),
    "bernstein": lambda: bk.Subgamma.from_bernstein(sigma=[[2, 1], [1, 1]], c=[[1, 3], [0, 1]]),
    "bounded": lambda: bk.Subgamma.from_bounded(covariance=[4, 1, 1], bound=30),
}


@pytest.mark.parametrize("name", VECTORS)
def test_radius_tail_and_sample_size_round_trip_by_every_method(name):
    x, n, delta = VECTORS[name](), 1234, 1e-7
    table = x.compare(n=n, delta=delta)
    assert x.radius(n=n, delta=delta) == table.answer == min(table.bounds.values())
    for method in [None, *(table.bounds.keys() - {"bound"})]:
        radius = x.radius(n=n, delta=delta, method=method)
        share = float(x.tail(n=n, radius=radius, method=method)) / delta
        sharper = method == "glp23" and name != "gaussian"
        assert share < 0.9 if sharper else share == pytest.approx(1, rel=1e-6)
        assert x.sample_size(radius=radius, delta=delta, method=method) == n
    assert x.rough_radius(n=n, delta=delta) == pytest.approx(float(table.answer), rel=1e-11)


@pytest.mark.parametrize(("d", "c", "radius"), [(3, 0.1, 2), (3, 10, 30), (10**4, 1, 20)])
def test_the_tail_of_glp23_is_the_one_that_the_paper_states(d, c, radius):
    """Each entry of the paper's minimum is the least in one case."""
    n, x = 100, bk.Subgamma.from_glp23(sigma=2, c=c, dim=d)
    with mp.workdps(100):
        scale, typical = mp.mpf(str(c)) / n, mp.sqrt(mp.mpf(2 * d) / n)
        t = radius - typical
        least = min(t * t * n / 2, t / scale, (2 * t * typical + t * t) / (d * scale**2))
        found = x.compare(n=n, radius=radius, digits=30).bounds["glp23"]
        assert 1 <= found.upper / (2 * mp.exp(-least / 16)) < 1 + mp.mpf("1e-29")
    assert found == x.tail(n=n, radius=radius, method="glp23", digits=30)
    assert "(tail" in x.latex(n=n, radius=radius, method="glp23")


@pytest.mark.parametrize("radius", ["50", "0.3", "1e-9"])
@pytest.mark.parametrize("name", VECTORS)
def test_sample_size_is_the_least_that_works(name, radius):
    x, goal = VECTORS[name](), Fraction(radius)
    n = x.sample_size(radius=radius, delta=1e-4)
    assert x.radius(n=n, delta=1e-4, digits=45) <= goal
    assert n == 1 or x.radius(n=n - 1, delta=1e-4, digits=45) > goal


def test_an_exact_tie_does_not_cost_a_sample():
    x = bk.Subgamma.from_glp23(sigma=1, c=1e9, dim=1)
    assert x.sample_size(radius=0.1, delta=0.01) == 10_000
    assert x.radius(delta=0.01).text() == "10"


@pytest.mark.parametrize(
    ("sigma", "c", "dim", "n", "delta"),
    [
        ("1e-5000", "1e5000", 3, 1, "1e-100000"),
        ("1e300", "1e-200", 10**15, 10**99, "1e-9"),
        (1, 1000, 10**9, 7, "0.999"),
        (1, 1, 65, 10**30, "1e-1000"),
    ],
)
@pytest.mark.parametrize("build", [bk.Subgamma.from_glp23, bk.Subgamma.from_bernstein])
def test_extreme_arguments_keep_their_digits(build, sigma, c, dim, n, delta):
    x = build(sigma=sigma, c=c, dim=dim)
    table = x.compare(n=n, delta=delta)
    assert table.answer.correct_digits >= 15
    assert table.gaussian_floor < table.answer
    found = x.tail(n=n, radius=table.answer).upper
    assert abs(mp.log(found) / mp.log(mp.mpf(delta)) - 1) < 1e-5


@pytest.mark.parametrize("container", [mp.matrix, sparse.csr_array])
def test_another_librarys_matrix_is_read_as_a_matrix(container):
    ones = [[1.0, 1.0], [1.0, 1.0]]
    found, plain = (
        bk.Subgamma.from_glp23(sigma=x, c=x).radius(delta=1e-9) for x in (container(ones), ones)
    )
    assert found == plain


def test_entries_that_a_double_cannot_hold_are_not_rounded_away():
    whole = 2**62 + 1
    table = bk.Subgamma.from_glp23(sigma=np.array([whole, 0]), c=0).compare(delta=0.1, digits=30)
    assert table.trace.text() == str(whole)
    with pytest.raises(bk.InputError, match="too small for a double"):
        bk.Subgamma.from_glp23(sigma=[[Fraction(1, 10**400), 0], [0, 0]], c=0)


def test_a_constant_vector_does_not_stray():
    for c in (0, 2):
        x = bk.Subgamma.from_glp23(sigma=np.zeros((3, 3)), c=c)
        assert x.radius(delta=0.1) <= 0
        assert x.tail(radius=0) <= 0
        assert x.sample_size(radius="1e-99", delta=0.1) == 1
    paper = 16 * 2 * math.log(20) + 4 * 2 * math.sqrt(math.log(20))
    assert float(x.radius(delta=0.1, method="glp23")) == pytest.approx(paper)


def test_a_bounded_vector_never_passes_its_bound():
    x = bk.Subgamma.from_bounded(covariance=[1, 1], bound=2)
    table = x.compare(n=1, delta=1e-9)
    assert (table.method, float(table.answer), table.gaussian_floor) == ("bound", 2, None)
    assert x.tail(radius=2) <= 0 < x.tail(radius=1.999)
    assert x.sample_size(radius=2, delta=1e-9) == 1


def test_each_weaker_hypothesis_gives_a_larger_radius():
    given, asked = {"sigma": [3, 1], "c": 2}, {"n": 50, "delta": 1e-3}
    bernstein = bk.Subgamma.from_bernstein(**given).radius(**asked)
    bounded = bk.Subgamma.from_bounded(covariance=[3, 1], bound=6).radius(**asked)
    assert bk.Subgamma.from_glp23(**given).radius(**asked) < bounded < bernstein


@pytest.mark.parametrize("method", ["glp23", "gaussian_mixing", "sphere_mixing", "shifted_mixing"])
def test_the_bernstein_form_takes_the_best_conversion(method):
    sigma, c, asked = np.array([3.0, 1]), np.array([2.0, 5]), {"n": 20, "delta": 1e-3}
    on_grid = min(
        bk.Subgamma.from_glp23(sigma=sigma / (1 - theta), c=c / theta).rough_radius(
            **asked, method=method
        )
        for theta in np.linspace(0.02, 0.98, 49)
    )
    found = bk.Subgamma.from_bernstein(sigma=sigma, c=c).radius(**asked, method=method)
    assert 0.995 * on_grid < found <= on_grid


@pytest.mark.parametrize("kinds", ["ddd", "vvv", "vvd", "ddv", "ssd", "dds", "dsd", "svv"])
def test_a_metric_is_a_change_of_coordinates(kinds):
    rng = np.random.default_rng(1)
    a, b, c = rng.normal(size=(3, 4, 4))
    given, full = [], []
    for kind, dense in zip(kinds, (a @ a.T, c, b @ b.T), strict=True):
        diagonal = np.abs(np.diag(dense))
        given.append({"d": dense, "v": diagonal, "s": 1.5}[kind])
        full.append({"d": dense, "v": np.diag(diagonal), "s": 1.5 * np.eye(4)}[kind])
    values, vectors = np.linalg.eigh(full[2])
    half = vectors * np.sqrt(values) @ vectors.T
    asked = {"n": 5, "delta": 1e-5}
    found = bk.Subgamma.from_glp23(sigma=given[0], c=given[1], dim=4).compare(
        **asked, metric=given[2]
    )
    moved = bk.Subgamma.from_glp23(sigma=half @ full[0] @ half, c=full[1] @ half).compare(**asked)
    for method, radius in moved.bounds.items():
        assert float(found.bounds[method]) == pytest.approx(float(radius), rel=1e-9)


def test_the_mahalanobis_radius_does_not_depend_on_units():
    units = np.array([1e6, 1, 1e-5])
    correlation = np.array([[1, 0.5, 0.2], [0.5, 1, 0.1], [0.2, 0.1, 1]])
    sigma, inverse = correlation * np.outer(units, units), np.linalg.inv(correlation)
    found = bk.Subgamma.from_glp23(sigma=sigma, c=0).radius(
        delta=0.01, metric=inverse / np.outer(units, units)
    )
    white = bk.Subgamma.from_glp23(sigma=1, c=0, dim=3).radius(delta=0.01)
    assert float(found) == pytest.approx(float(white), rel=1e-10)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda x: x.radius(n=0, delta=0.1), "n must be"),
        (lambda x: x.radius(n=2.5, delta=0.1), "whole number"),
        (lambda x: x.radius(delta=1), "between 0 and 1"),
        (lambda x: x.tail(radius=-1), "at least 0"),
        (lambda x: x.sample_size(radius=0, delta=0.1), "positive"),
        (lambda x: x.sample_size(radius="1e-60", delta=0.1), "no n up to"),
        (lambda x: x.radius(delta=0.1, method="best"), "must be one of"),
        (lambda x: x.radius(delta=0.1, method="bousquet"), "needs a bound"),
        (lambda x: x.radius(delta=0.1, method="hsu_kakade_zhang"), "needs C = 0"),
        (lambda x: x.radius(delta=0.1, metric=[1, 2, 3]), "sizes disagree"),
        (lambda x: x.compare(n=5), "two of"),
        (lambda x: x.compare(n=5, delta=0.1, radius=1), "only two"),
        (lambda _: bk.Subgamma.from_bounded(covariance=1, bound=1, dim=10), "3.16228"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(ask, cause):
    with pytest.raises(bk.InputError, match=cause):
        ask(bk.Subgamma.from_glp23(sigma=[2, 1], c=1))


def test_a_comparison_displays_as_a_table():
    table = bk.Subgamma.from_glp23(sigma=[2, 1], c=1).compare(radius=0.5, delta=0.01)
    assert table.gaussian_floor < table.answer
    assert repr(table).splitlines()[1].split()[:2] == [table.method, str(table.answer)]
    assert table._repr_html_().count("<tr>") == len(table.rows()) + 1 > len(table.bounds) + 1


def test_what_is_known_cannot_be_changed():
    x = bk.Subgamma(sigma=[2, 1], c=1)
    for owner, name in ((x, "known"), (x.known, "form")):
        with pytest.raises(AttributeError):
            setattr(owner, name, None)


@pytest.mark.parametrize("dim", [1, 3, 70, 10**12])
@pytest.mark.parametrize("c", [0, "1e-4", 1000])
def test_a_tail_far_out_lies_between_an_exponential_and_a_gaussian_one(dim, c):
    x = bk.Subgamma(sigma=1, c=c, dim=dim)
    for power in (15, 45):
        level = -mp.log(x.tail(n=1000, radius=10**power).upper)
        assert 10 ** (power - 4) < level < 501 * 10 ** (2 * power)


def test_a_matrix_may_stand_on_the_right():
    x, a = bk.Subgamma(sigma=np.diag([4.0, 1]), c=1), np.array([[1.0, 2], [0, 3], [1, 1]])
    assert (x @ a.T).radius(n=9, delta=0.1) == (a @ x).radius(n=9, delta=0.1)

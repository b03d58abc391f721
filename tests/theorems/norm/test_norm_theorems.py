"""The closed-form theorems: three number systems, known values, and exact tails."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import boundkit as bk
from boundkit.theorems import classical, matrices
from boundkit.theorems.norm import bounded, glp23, mixing, rivals

THEOREMS = {
    member.name: member
    for module in (classical, matrices, bounded, glp23, mixing, rivals)
    for member in vars(module).values()
    if isinstance(member, bk.Theorem)
}
sizes = st.floats(0.1, 10)
RANGES = {
    "n": st.integers(100, 200),
    "d": st.integers(1, 30),
    "delta": st.floats(1e-30, 0.9),
    "t": st.floats(0.1, 0.9),
    "radius": st.floats(0.4, 0.5),
    "bessel": st.floats(1.1, 100),
    "order": st.integers(1, 40),
    "b": st.floats(0.1, 3),
    "rows": st.integers(1, 30),
    "columns": st.integers(1, 30),
    "variance": st.floats(0.1, 10),
    "traces": st.floats(10, 100),
}


@pytest.mark.parametrize("name", THEOREMS)
@given(data=st.data())
def test_floats_mpmath_and_balls_agree(name, data):
    theorem = THEOREMS[name]
    values = {key: data.draw(RANGES.get(key, sizes)) for key in theorem.parameters}
    ball = theorem(**values, digits=30)
    assert abs(theorem.mpmath(**values, digits=30) - ball.upper) <= 1e-28 * ball.upper
    assert theorem.floats(**values) == pytest.approx(float(ball), rel=1e-9)


@pytest.mark.parametrize(("d", "bound"), [(1, 3.448), (20, 6.920), (1000, 34.07)])
def test_equation_1_is_above_hsu_kakade_zhang_and_the_quantile(d, bound):
    values = {"trace": d, "op_norm": 1, "n": 1, "delta": 0.05}
    found = glp23.EQUATION_1(**values)
    assert float(found) == pytest.approx(bound, rel=2e-4)
    assert stats.chi.isf(0.05, d) < rivals.HSU_KAKADE_ZHANG(**values, trace_square=d) <= found


@given(st.lists(st.floats(0.01, 100), min_size=2, max_size=8), sizes, st.floats(1e-20, 0.999))
def test_gaussian_mixing_implies_the_papers_forms(spectrum, scale, delta):
    sigma, c = np.array(spectrum), scale * np.array(spectrum[::-1])
    values = {"trace": sigma.sum(), "op_norm": sigma.max(), "n": 3}
    values |= {"c_norm": c.max(), "c_frobenius": np.linalg.norm(c)}
    ours = bk.Subgamma.from_glp23(sigma=sigma, c=c).radius(
        n=3, delta=delta, method="gaussian_mixing"
    )
    paper = glp23.THEOREM_5_1(**values, delta=delta)
    assert ours <= glp23.THEOREM_1_3(**values, delta=delta) <= paper
    assert ours <= glp23.MAX_FORM(**values, delta=delta) <= paper
    assert glp23.THEOREM_5_1_TAIL(**values, radius=paper) <= delta


def test_the_tail_of_theorem_5_1_does_not_give_theorem_1_3():
    values = {"trace": 1e12, "op_norm": 1, "c_norm": 1, "c_frobenius": 1e9**0.5, "n": 1}
    radius = glp23.THEOREM_1_3(**values, delta=0.05)
    assert float(glp23.THEOREM_5_1_TAIL(**values, radius=radius)) == pytest.approx(0.0957, abs=1e-4)


def test_the_max_form_for_fifty_exponentials():
    values = {"trace": 100, "op_norm": 2, "c_norm": 2, "c_frobenius": 200**0.5}
    assert f"{glp23.MAX_FORM.floats(**values, n=100, delta=0.05):.2f}" == "2.18"
    assert f"{glp23.THEOREM_5_1.floats(**values, n=100, delta=0.05):.2f}" == "3.86"


@pytest.mark.parametrize(("p", "n"), [(0.5, 100), (0.02, 3000)])
def test_the_scalar_bounds_hold_for_a_binomial_and_are_not_idle(p, n):
    counts, sd, asked = np.arange(n + 1), math.sqrt(p * (1 - p)), {"n": n, "delta": 1e-4}

    def tail(radius):
        return stats.binom.pmf(counts, n, p)[np.abs(counts / n - p) > float(radius)].sum()

    bennett = classical.BENNETT.solve("radius", sigma=sd, b=1 - p, **asked)
    bernstein = classical.BERNSTEIN(sigma=sd, b=1 - p, **asked)
    bousquet = rivals.BOUSQUET(trace=sd**2, op_norm=sd**2, b=1 - p, **asked)
    hoeffding = classical.HOEFFDING(width=1, **asked)
    assert float(hoeffding) == pytest.approx(math.sqrt(math.log(2e4) / (2 * n)))
    assert bennett < bernstein < classical.CHEBYSHEV(sigma=sd, **asked)
    assert max(map(tail, (bennett, bousquet, hoeffding))) <= 1e-4 < tail(0.7 * float(bennett))


@pytest.mark.parametrize(
    ("method", "theorem"),
    [("pinelis_bennett", rivals.PINELIS_TAIL), ("bousquet", rivals.BOUSQUET_TAIL)],
)
@pytest.mark.parametrize("n", [3, 1000, 10**9])
def test_a_solved_form_is_where_the_published_tail_equals_delta(method, theorem, n):
    known = {"trace": 6, "op_norm": 4, "b": 20, "n": n}
    radius = bk.Subgamma.from_bounded(covariance=[4, 1, 1], bound=20).radius(
        n=n, delta=1e-6, method=method
    )
    tail = theorem(**{k: x for k, x in known.items() if k in theorem.parameters}, radius=radius)
    assert float(tail) == pytest.approx(1e-6, rel=1e-9)


@pytest.mark.parametrize(("d", "p", "n"), [(1, 0.5, 400), (50, 0.1, 1000), (1000, 0.01, 5000)])
def test_matrix_bernstein_holds_for_a_diagonal_of_coins_and_is_not_idle(d, p, n):
    counts = np.arange(n + 1)

    def tail(radius):
        one = stats.binom.pmf(counts, n, p)[np.abs(counts / n - p) > radius].sum()
        return -math.expm1(d * math.log1p(-one))

    known = {"variance": p * (1 - p), "b": 1 - p, "n": n, "delta": 1e-4}
    plain = matrices.MATRIX_BERNSTEIN.solve("radius", rows=d, columns=d, **known)
    intrinsic = matrices.INTRINSIC_MATRIX_BERNSTEIN.solve(
        "radius", traces=2 * d * p * (1 - p), **known
    )
    assert tail(float(intrinsic)) <= tail(float(plain)) <= 1e-4 < tail(0.7 * float(plain))

    def exponent(t):  # the source's own form, for the sum
        return t * t / 2 / (n * p * (1 - p) + (1 - p) * t / 3) - math.log(4 * 2 * d / 1e-4)

    assert float(intrinsic) == pytest.approx(optimize.brentq(exponent, 0, n) / n)


def test_the_intrinsic_form_is_refused_below_its_threshold():
    with pytest.raises(bk.UnmetHypothesisError, match="radius"):
        matrices.INTRINSIC_MATRIX_BERNSTEIN(variance=1, traces=2, b=3, n=100, radius=0.109)
    assert matrices.INTRINSIC_MATRIX_BERNSTEIN(variance=1, traces=2, b=3, n=100, radius=0.111) > 1


@pytest.mark.parametrize("n", [1e12, 1e16, 1e20])
def test_bennetts_tail_does_not_cancel_in_doubles(n):
    tail = classical.BENNETT.floats(sigma=1, b=1, n=n, radius=3 / math.sqrt(n))
    assert tail == pytest.approx(2 * math.exp(-4.5), rel=1e-4)

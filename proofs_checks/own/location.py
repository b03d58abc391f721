"""The score lemmas and radii of docs/proofs/score-lemmas.md and docs/proofs/location-radius.md."""

from typing import Any

import numpy as np

import boundkit as bk
import estimators
from boundkit.theorems.location import score
from boundkit.theorems.location.radii import LOCAL_RADIUS_1D

from .. import Family, claim, constant, inequality, search, step
from ..claims import Findings
from ..glp23.scores import BOTH, LINE
from ..glp23.trials import DELTA, LOCATION, shifted_samples

_W = ("W ~ norm(0, sqrt(tau))", "tau > 0")


@claim("X1")
def likelihood_ratio() -> Findings:
    """The likelihood ratio of a shift, and its remainder, vary no more than at a point mass."""
    yield search(score.RATIO_VARIANCE, BOTH)
    yield search(score.RATIO_REMAINDER, BOTH)


@step("X1")
def point_mass() -> Findings:
    """The two Gaussian moments that remain after Jensen's inequality."""
    yield inequality("E[(exp(W - tau/2) - 1)^2] == exp(tau) - 1", _W)
    yield inequality("E[(exp(W - tau/2) - 1 - W)^2] == exp(tau) - 1 - tau", _W)


@claim("X2")
def bias() -> Findings:
    """The bias of one step is of the second order in the shift."""
    yield search(score.SCORE_BIAS, BOTH)


@step("X2")
def bias_for_small_shifts() -> Findings:
    """For τ ≤ 1/4 this gives the constant of Fact A.3."""
    yield constant(
        "exp(tau) - 1 - tau <= (c*tau)^2",
        ["0 <= tau <= 1/4", "c > 0"],
        minimize="c",
        printed="0.7379",
    )


@claim("X3")
def moments() -> Findings:
    """The moments of the score are at most i times those of a Gaussian, or little more if odd."""
    yield search(score.SCORE_EVEN_MOMENT, BOTH, subject="even")
    yield search(score.SCORE_ODD_MOMENT, BOTH, subject="odd")
    yield search(score.SCORE_MGF, BOTH, subject="cumulant")


@step("X3")
def induction() -> Findings:
    """The bounds on even and odd moments meet Bernstein's condition, whose series is geometric."""
    yield inequality("1/(2^j*j!) <= 3^(1 - j)/2", ["j >= 1"], integer="j")
    yield inequality("sqrt(3)*2^j*j! <= (2*j + 1)!*3^(1/2 - j)", ["j >= 1"], integer="j")
    yield inequality("sum(c^(k - 2)*t^k, k, 2, inf) == t^2/(1 - c*t)", "c > 0, t > 0, c*t < 1")


@claim("X4")
def shifted_moments() -> Findings:
    """A shift multiplies the moment bounds by at most ρ, for every τ and in every dimension."""
    yield search(score.SHIFTED_MOMENT, BOTH, subject="shifted_moment")
    yield search("second <= i*exp(sqrt(2*tau*log(3*kappa)) - tau/2)", BOTH)
    yield search(score.SHIFTED_MGF, BOTH, subject="shifted_cumulant")


@step("X4")
def scale_and_exponent() -> Findings:
    """The scale √5/3 is the least for the induction, and ρ is the least over Hölder's exponent."""
    yield constant("sqrt(2*k + 1) <= c*(k + 1)", ["k >= 2"], minimize="c", printed="sqrt(5)/3")
    yield inequality("sqrt((2*k)!/(3*2^k*k!)) <= k!/2*(sqrt(5)/3)^(k - 2)", "k >= 2", integer="k")
    yield inequality("E[exp(p*(W - tau/2))] == exp(p*(p - 1)*tau/2)", _W)
    yield inequality(
        "inf((p - 1)*tau/2 + A/p, p, 2, inf) == sqrt(2*A*tau_0) + tau/2 - tau_0",
        ["tau_0 == min(tau, A/2)", "A > 0", "tau > 0"],
    )


@claim("X5")
def variance() -> Findings:
    """A shift moves the second moment of the score little, in either direction."""
    yield search(score.VARIANCE_SHIFT, BOTH, subject="drift")
    yield search(score.exact_variance_shift(4), BOTH, subject="drift")


@step("X5")
def hypercontractivity() -> Findings:
    """The cited bound on the norm of Λ − 1 holds at p = 4. Here y = exp(τ)."""
    yield inequality("E[(exp(W - tau/2) - 1)^4] == y^6 - 4*y^3 + 6*y - 3", [*_W, "y == exp(tau)"])
    yield inequality("y^6 - 4*y^3 + 6*y - 3 <= (y^3 - 1)^2", ["y >= 1"])


@claim("X6")
def least_information() -> Findings:
    """The smoothed Fisher information has a floor in terms of the interquartile range."""
    yield search(score.FISHER_FLOOR, LINE)


@step("X6")
def its_constant() -> Findings:
    """That floor gives the constant of Fact A.5."""
    yield inequality("P[|Z| <= r/2] == erf(1/sqrt(8))", ["Z ~ norm(0, r)", "r > 0"])
    yield constant("erf(1/sqrt(8))^2 >= c", maximize="c", printed="0.1466")


@claim("Local radius")
def local_radius() -> Findings:
    """The closed radius of Algorithm 1 is at least its bias plus Chernoff's radius."""
    yield search(LOCAL_RADIUS_1D, LINE)


@claim("Chernoff radius")
def chernoff() -> Findings:
    """The radius for all starts within ε covers a separate quadrature at one such start."""
    yield search("error <= chernoff", LINE)


@step("Chernoff radius")
def chord() -> Findings:
    """Over a cell of width h, the chord of ε²/2 exceeds it by at most h²/8. Here ε = a + xh."""
    yield inequality("(1 - x)*a^2/2 + x*(a + h)^2/2 - (a + x*h)^2/2 <= h^2/8", ["0 <= x <= 1"])


@step("Chernoff radius")
def left_out() -> Findings:
    """The kernel's exponent becomes linear in ε, and the integrand that is left out is tiny."""
    yield inequality("diff(diff(epsilon^2 - (x + epsilon - y)^2, epsilon), epsilon) == 0")
    where = ["w > 22", "0 <= epsilon <= 4", "0 <= a <= 8 - epsilon"]
    yield inequality("exp(w*a - (w - epsilon)^2/2)/sqrt(2*pi) < exp(-60)", where)


def _located(model: bk.Law, method: str) -> dict[str, Any]:
    samples = shifted_samples(model, 500)
    found = estimators.locate(samples, model=model, delta=DELTA, method=method, rng=2)
    assert found.radius is not None
    misses = np.abs(found.estimate - LOCATION) > float(found.radius)
    return {"missed": misses.mean(), "delta": DELTA, "runs": len(misses)}


@claim("Tuned radius")
def tuned_radius() -> Findings:
    """The radius of `locate` is missed in a share δ of runs at most, up to sampling error.

    The first line is for the smoothed step, and the second for an order statistic alone.
    """
    for method, draws in (("smoothed", 5), ("order", 8)):
        models = Family(
            _located, model=bk.strategies.location_models(), method=[method], draws=draws
        )
        yield search("missed <= delta + 4*sqrt(delta*(1 - delta)/runs)", models)


@step("Tuned radius")
def binomial_terms() -> Findings:
    """The ratio of successive terms in an order statistic's binomial tail, which falls with k."""
    terms = ["f(k) == binomial(m, k)*a^k*(1 - a)^(m - k)", "0 < a < 1", "0 <= k < m"]
    yield inequality("f(k + 1) == (m - k)*a/((k + 1)*(1 - a))*f(k)", terms, integer="k, m")


def _medians(dim: int, mass: float, delta: float) -> dict[str, Any]:
    """Rare far points, all on one side, with a trace of 1."""
    n, runs = 600, 100
    x = np.zeros((runs, n, dim))
    x[..., 0] = (np.random.default_rng(0).random((runs, n)) < mass) - mass
    medians = estimators.geometric_median_of_means(x / (mass * (1 - mass)) ** 0.5, delta=delta)
    return {
        "error": np.quantile(np.linalg.norm(medians, axis=1), 1 - delta),
        "radius": bk.geometric_median_radius(1, n=n, delta=delta),
    }


@claim("Geometric median")
def geometric_median() -> Findings:
    """The radius of the geometric median of means covers its simulated error."""
    runs = Family(_medians, dim=[2], mass=(1e-3, 0.3), delta=(0.02, 0.3), draws=8, steps=0)
    yield search("error <= radius", runs)


@step("Geometric median")
def distance() -> Findings:
    """A bound α on each near block's pull bounds the distance D."""
    yield inequality("D <= t/sqrt(1 - alpha^2)", "0 < t < D, sqrt(1 - t^2/D^2) <= alpha < 1")

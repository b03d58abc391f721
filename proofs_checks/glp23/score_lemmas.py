"""The score of a smoothed law: Facts A.2 to A.5, Lemmas B.1 to B.6, and Lemma C.2.

Where the paper hides a constant, a row supplies one, which our score lemmas justify.
"""

from typing import Any

from flint import arb

import boundkit as bk
from boundkit.theorems.location.score import RATIO_VARIANCE, VARIANCE_SHIFT

from .. import Family, claim, constant, counterexample, erratum, inequality, repair, search, step
from ..claims import Findings
from .scores import BOTH, LINE, PLANE
from .witnesses import Hidden, SmoothedAtoms

SURVIVES = "Theorem B.16 survives, through our score lemmas X1 to X5."

_NOISE = "X ~ norm(0, 1)"


@claim("Fact A.2")
def empirical_score() -> Findings:
    """The empirical score concentrates as a subgamma variable of scale 15/r. Here r = 1."""
    yield search(
        "deviation <= sqrt(2*max(second, i)*rate) + c*rate", LINE, minimize="c", printed="15"
    )


@claim("Fact A.3")
def expected_score() -> Findings:
    """For |ε| ≤ r/2, the mean of s(X + ε) is −I_r ε up to O(√I_r ε²/r²)."""
    yield search("bias <= c*tau/sqrt(fisher)", LINE, minimize="c", printed="0.7379", supplied=True)


@claim("Fact A.4")
def second_moment() -> Findings:
    """I_r ≤ 1/r², and a small shift raises the second moment of the score by a small factor."""
    yield search("top <= 1", BOTH)
    yield search(
        "second <= i*(1 + c*sqrt(tau*log(e*kappa)))",
        LINE,
        ["tau*log(e*kappa) <= 1"],
        minimize="c",
        printed="3.5",
        supplied=True,
    )


@claim("Fact A.5")
def least_information() -> Findings:
    """I_r is at least of the order 1/(IQR + r)²."""
    yield search("fisher >= c/(iqr + r)^2", LINE, maximize="c", printed="0.1466", supplied=True)


@erratum("Lemma B.1", survives="Every later result survives, since Z and −Z have the same law.")
def signs() -> Findings:
    """The score is +R⁻¹ E[Z | x], and the density ratio has +ε′R⁻¹Z in its exponent.

    At a point mass, Z is x itself, and both signs are wrong.
    """
    yield inequality("diff(log(exp(-x^2/2)), x) == x")


def _two_routes(first: float, second: float, a: float, b: float) -> dict[str, Any]:
    atoms = [(0.0, 0.0), (a, b)]
    score = bk.GaussianMixture([1, 1], atoms, [0, 0]).smoothed(r=1).score([first, second])
    return {
        "score": score[-1],
        "pull": SmoothedAtoms(atoms, [0, 0]).score([arb(first), arb(second)]),
    }


@repair("Lemma B.1")
def minus_signs() -> Findings:
    """Replace Z by −Z. The library's score is then the posterior mean of the pull −R⁻¹Z."""
    kernel = ["k(z) == exp(-z^2/(2*r^2))", "r > 0"]
    yield inequality("k(z + epsilon) == k(z)*exp(-epsilon*z/r^2 - epsilon^2/(2*r^2))", kernel)
    places = {"first": (-3.0, 3.0), "second": (-3.0, -0.1), "a": (-5.0, 5.0), "b": (0.1, 5.0)}
    yield search("score == pull", Family(_two_routes, **places, draws=20, steps=0))


@claim("Lemma B.2")
def remainder() -> Findings:
    """For τ ≤ 1/4, the remainder of the linear approximation has a second moment of order τ²."""
    yield search("remainder <= c*tau^2", BOTH, minimize="c", printed="0.5445", supplied=True)


@step("Lemma B.2")
def constant_of_the_remainder() -> Findings:
    """Our X1 gives the hidden constant."""
    yield constant(
        "exp(tau) - 1 - tau <= c*tau^2",
        ["0 <= tau <= 1/4"],
        minimize="c",
        printed="0.5445",
        supplied=True,
    )


@claim("Lemma B.3")
def score_inversion() -> Findings:
    """For τ ≤ 1/4, inverting the mean score recovers ε, up to a squared error of order ‖T‖ τ²."""
    yield search("bias^2 <= c*t_norm*tau^2", BOTH, minimize="c", printed="0.5445", supplied=True)


@erratum("Lemma B.4", survives=SURVIVES)
def decaying_ratio() -> Findings:
    """If α²τ ≲ 1, then E ζ² ≲ τ(α² + 1) exp(−Ω(α²)).

    At a point mass, E ζ² = exp(τ) − 1 whatever α is. The witness allows generous constants, and
    since y exp(−y) tends to 0, no constants will do.
    """
    yield inequality("E[(exp(epsilon*X - epsilon^2/2) - 1)^2] == exp(epsilon^2) - 1", _NOISE)
    yield counterexample(
        "exp(tau) - 1 <= C*tau*(alpha^2 + 1)*exp(-c*alpha^2)",
        {"tau": "1e-8", "alpha": 10**4, "C": 10**6, "c": "1e-6"},
        ["alpha^2*tau <= 1"],
    )


@repair("Lemma B.4")
def plain_ratio() -> Findings:
    """Drop the decay in α. This is our X1."""
    yield search(RATIO_VARIANCE, BOTH)


@erratum("Lemma B.5", survives=SURVIVES)
def stable_variance() -> Findings:
    """For τ ≤ 1/4, a shift moves the second moment of the score by a share O(√(τ log κ)).

    At a point mass κ = 1, so the bound is 0 for any constant, yet the moment moves by τ. Writing
    log(eκ) is not enough either: in the second witness the left side grows exponentially in D.
    """
    yield inequality("E[(X + epsilon)^2] == 1 + epsilon^2", _NOISE)
    yield counterexample("tau <= C*sqrt(tau*log(kappa))", {"tau": "1/4", "kappa": 1, "C": 10**6})
    yield counterexample("growth - 1 <= 10^6*sqrt(tau*(1 + log_kappa))", Hidden())


@repair("Lemma B.5")
def stable_variance_for_small_shifts() -> Findings:
    """Write log(eκ), and assume τ log(eκ) ≲ 1 as Fact A.4 does. This is our X5."""
    yield search(VARIANCE_SHIFT, BOTH, subject="drift")


@claim("Lemma B.6")
def jacobian() -> Findings:
    """The Jacobian of the score is at least −R⁻¹."""
    yield search("slope >= -1", BOTH)


@claim("Lemma C.2")
def cramer_rao() -> Findings:
    """I_R is at least the inverse of Σ + R."""
    yield search("efficiency >= 1", PLANE)


@claim("Appendix D")
def simulated_information() -> Findings:
    """Simulated scores estimate I_R: with N of them, the mean squared relative error is 3κd²/N.

    The paper hides the constant, and its running times are not checked.
    """
    yield search("kurtosis <= 3*kappa*d^2", BOTH)

"""Moments of the score and its subgamma property: Lemma B.7 to Corollary B.12."""

from fractions import Fraction

import numpy as np
from flint import arb

from boundkit.theorems.location.score import SCORE_MGF, SHIFTED_MGF, SHIFTED_MOMENT

from .. import (
    claim,
    constant,
    counterexample,
    erratum,
    inequality,
    repair,
    search,
    small_enough,
    step,
)
from ..claims import Findings
from .score_lemmas import SURVIVES
from .scores import BOTH, PLANE
from .witnesses import Pointwise, Skewed, SmoothedAtoms

_ALPHA = "(2 + 1.2*sqrt(k))"
_SKEWED = Skewed()


def exact_variance(scale: str) -> Findings:
    """The subgamma property with the exact variance, which forces the third moment to vanish."""
    yield counterexample("cumulant <= t^2*i/2", _SKEWED, [f"abs(t) <= 1/{scale}"])


@claim("Lemma B.7")
def moments() -> Findings:
    """The moments of the score grow like those of a Gaussian, with the scale 1.6."""
    yield search("moment <= c^(k - 2)*k^(k/2)*i", BOTH, ["k >= 3"], minimize="c", printed="1.6")


@step("Lemma B.7")
def the_scale() -> Findings:
    """The last step holds for every real k ≥ 2, with equality at k = 2. Here is its logarithm."""
    formula = f"log(2) + (k - 2)*log({_ALPHA}/c) <= k/2*log(k)"
    yield constant(formula, ["k >= 2", "c > 0"], minimize="c", printed="1.6")


@step("Lemma B.7")
def the_gain() -> Findings:
    """Past α = 2 + 1.2√k, a step along the score gains a factor of at least 4."""
    yield constant(
        "-alpha*log(1 - 1/alpha) <= m", ["alpha >= 2 + 1.2*sqrt(2)"], minimize="m", printed="1.4"
    )
    yield constant(
        f"exp({_ALPHA} - 1.4*k/{_ALPHA} - 1/2) >= g", ["k >= 2"], maximize="g", printed="4"
    )


@erratum("Lemma B.7", survives=SURVIVES)
def subgamma() -> Findings:
    """Equivalently, S is (i, 1.6)-subgamma.

    No scale will do unless its third moment is 0.
    """
    yield from exact_variance("1.6")


@repair("Lemma B.7")
def bernstein() -> Findings:
    """S has Bernstein's form, with the scale 1/√3. This is our X3."""
    yield search(SCORE_MGF, BOTH, subject="cumulant")


@erratum("Corollary B.8", survives="Nothing later changes, since only norms of C are used.")
def transposed_scale() -> Findings:
    """The moments of W have the scale 1.6 ‖√M I_R⁻¹ R^(−1/2) v‖.

    That matrix is C transposed, and Corollary B.12 has the same slip. The witness is Gaussian, with
    I_R⁻¹ = [[4, −3], [−3, 4]], R = Id, M = diag(1, 0) and v = (3, 4)/5.
    """
    inverse, root_M = np.array([[4, -3], [-3, 4]]), np.diag([1, 0])
    v = np.array([Fraction(3, 5), Fraction(4, 5)])
    variance, image = v @ root_M @ inverse @ root_M @ v, root_M @ inverse @ v
    at = {"W_moment": 3 * variance**2, "scale": arb(str(image @ image)).sqrt(), "vTv": variance}
    yield counterexample("W_moment <= (1.6*scale)^(k - 2)*k^(k/2)*vTv", {**at, "k": 4})


@repair("Corollary B.8")
def right_scale() -> Findings:
    """Use ‖Cv‖. As in Lemma B.7, the moments give Bernstein's form and not the subgamma one."""
    yield search("W_moment <= (1.6*Cv)^(k - 2)*k^(k/2)*vTv", PLANE)


@erratum("Lemma B.9", survives=SURVIVES)
def large_score() -> Findings:
    """Where the shifted score is large, one of two nearby points outweighs x five times.

    The proof compares the score along ε with that along v, which works only on the line.
    """
    yield counterexample(
        "abs(S_eps)^k <= max(back, ahead)/5",
        Pointwise(SmoothedAtoms([(0, 0), (20, 10)], [0, -950]), "60"),
        ["S_eps >= max(2*sqrt(k) + 2, 9.5)"],
    )


@repair("Lemma B.9")
def holder_instead() -> Findings:
    """Drop the lemma. Our X4 bounds the shifted moments, for which it was wanted."""
    yield search(SHIFTED_MOMENT, BOTH, subject="shifted_moment")


@step("Lemma B.9")
def on_the_line() -> Findings:
    """The thresholds 2√k + 2 and 9.5, and the factor 5, are right on the line. Here s = √k."""
    yield inequality("S - s^2/(S - 1) - 1/2 >= 3*S/4", ["s >= 0", "S >= 2*s + 2"])
    yield constant("3*S/4 - 19/8 >= S/2", ["S >= c"], minimize="c", printed="9.5")
    yield constant("min(exp(2), exp(3*9.5/4 - 2 - 1/4)) >= g", maximize="g", printed="5")


@erratum("Lemma B.10", survives=SURVIVES)
def large_score_on_the_other_side() -> Findings:
    """Where the score is large, the two points x ± g outweigh x four times.

    The transcribed hypothesis 1/4 ≤ τ ≤ 0 is empty, so the first witness has τ = 1/4 instead. The
    second meets the lemma's immediate corollary word for word.
    """
    formula = "abs(S_eps)^k <= beside/4"
    first = Pointwise(SmoothedAtoms([(0, 0), (100, 10)], [0, 0]), "50.25")
    yield counterexample(formula, first, [f"S_eps >= {_ALPHA}"])
    second = Pointwise(SmoothedAtoms([(0, -5), (200, -1)], [0, 0]), "99.75")
    yield counterexample(formula, second, [f"S_x <= -{_ALPHA}"])


@repair("Lemma B.10")
def holder_again() -> Findings:
    """Drop it with Lemma B.9. X4 holds in the plane, where these two fail."""
    yield search(SHIFTED_MOMENT, PLANE, subject="shifted_moment")


@step("Lemma B.10")
def the_shifted_gain() -> Findings:
    """The factor 4 is right on the line."""
    yield constant(
        f"exp({_ALPHA} - 1.4*k/{_ALPHA} - 3/2) >= g", ["k >= 3"], maximize="g", printed="4"
    )


@claim("Lemma B.11")
def shifted_moments() -> Findings:
    """For τ ≤ 1/4 and k ≥ 3, the shifted score has moments of the scale 15.

    The proof holds on the line only. X4 gives the bound in any dimension when κ ≤ 10¹¹.
    """
    yield search(
        "shifted_moment <= c^(k - 2)*k^(k/2)*max(second, i)",
        BOTH,
        ["k >= 3"],
        minimize="c",
        printed="15",
    )


@step("Lemma B.11")
def the_fifteen() -> Findings:
    """The constants 2.5, 3 and 15 of the last three lines are right.

    The first is shown after a root of the order k − 2.
    """
    formula = "max(2*sqrt(k) + 2, 9.5) <= k^(k/(2*k - 4))*m"
    yield constant(formula, ["k >= 3"], integer=["k"], minimize="m", printed="2.5")
    yield inequality("2*2.5^(k - 2) + 4/5*1.6^(k - 2) <= 3*2.5^(k - 2)", ["k >= 3"])
    yield constant("3*2.5^(k - 2) <= c^(k - 2)", ["k >= 3", "c > 0"], minimize="c", printed="15")


@small_enough("Lemma B.11")
def in_any_dimension() -> Findings:
    """X4 implies the lemma in any dimension for τ ≤ 1/4 and κ ≤ 10¹¹, by induction on k."""
    yield inequality("sqrt(2*k + 1) <= 15*sqrt(k)", ["k >= 3"])
    yield constant(
        "exp(sqrt(log(3*kappa)/2) - 1/8)*sqrt(5) <= 15*3^(3/2)",
        ["1 <= kappa <= 10^c"],
        maximize="c",
        printed="11",
        supplied=True,
    )


@erratum("Lemma B.11", survives=SURVIVES)
def shifted_subgamma() -> Findings:
    """Equivalently, the shifted score is subgamma with its own variance and the scale 15."""
    yield from exact_variance("15")


@repair("Lemma B.11")
def shifted_bernstein() -> Findings:
    """It has Bernstein's form, with the scale √5/3. This is our X4."""
    yield search(SHIFTED_MGF, BOTH, subject="shifted_cumulant")


@erratum("Corollary B.12", survives=SURVIVES)
def subgamma_vector() -> Findings:
    """The transformed score is (T, C)-subgamma, up to a factor that is 1 at ε = 0.

    The factor 15 of the corollary's first half is lost here, and the claim fails with or without.
    """
    yield from exact_variance("15")


@repair("Corollary B.12")
def vector_moments() -> Findings:
    """Keep the moment bound, with ‖Cv‖ as in Corollary B.8 and the factor of X4 for the O(·)."""
    yield search(
        "shifted_W_moment <= (15*Cv)^(k - 2)*k^(k/2)*vTv*exp(sqrt(2*tau*log(3*kappa)))",
        PLANE,
        ["k >= 3"],
    )

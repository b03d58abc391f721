"""Algorithms 1 to 4 and their guarantees.

No run can test a constant that the paper hides. A row fixes it, and shows the value it took.
"""

from fractions import Fraction

import numpy as np
from flint import arb

import boundkit as bk
import estimators
from boundkit.theorems.location import many_dimensions as many
from boundkit.theorems.location.one_dimension import LEMMA_A_1, THEOREM_1_1
from boundkit.theorems.location.radii import LOCAL_RADIUS, LOCAL_RADIUS_1D
from estimators.experiments import section6

from .. import (
    claim,
    constant,
    counterexample,
    erratum,
    evaluation,
    inequality,
    repair,
    search,
    small_enough,
    step,
)
from ..claims import Findings
from .score_lemmas import SURVIVES
from .scores import LINE
from .subgamma_score import exact_variance
from .trials import LINE_RUNS, SPACE_RUNS, line_trials

_OFF_CENTRE = bk.law("laplace(loc=5)")
_CENTRED = "The theorems survive once the start is centred."
_INFORMAL = {"eta": "0.5", "c_eta": 1}


@claim("Section 1")
def sawtooth() -> Findings:
    """Smoothing by r ≪ w keeps the information of a sawtooth of width w, and r ≫ w removes it."""
    teeth = "sawtooth(width=0.1, slope=4)"
    radii = {"I": 0, "I_fine": "0.001", "I_coarse": "0.1"}
    at = {name: float(bk.fisher_information(teeth, r=r)) for name, r in radii.items()}
    yield evaluation("0.9*I <= I_fine <= I", at)
    yield evaluation("0.98 <= I_coarse <= 1 <= I/100", at)


@claim("Theorem 1.1")
def global_rate() -> Findings:
    """Algorithm 2, with both repairs, has a Gaussian tail of variance 1/(n I_r)."""
    theorem = THEOREM_1_1.substitute(c_error=1, c_n=100, c_r="0.25")
    yield search(theorem, LINE_RUNS, subject="global_error")


@erratum(
    "Theorem 1.1",
    part="step",
    survives="The theorem survives with 17/40 for 2/5 in Algorithm 2. Whether it holds for the "
    "printed tuning is open; the proof then gives the exponent 1/20 for 1/10.",
)
def exponents() -> Findings:
    """Condition 2 of Lemma A.1 holds for a window u⁻ᵃ with a = 2/5, where u = n/log(2/δ).

    The proof takes 1/4 + 1/2 for 7/10.
    """
    yield constant("1/4 + 1/2 <= 2*a - 1/10", minimize="a", printed="2/5")


@repair("Theorem 1.1")
def wider_exponent() -> Findings:
    """With 17/40, the exponents meet conditions 1 to 3, and that of the quantile's window."""
    yield inequality("1/4 <= 17/40 - 1/10")
    yield inequality("1/4 + 1/2 <= 2*17/40 - 1/10")
    yield inequality("2/10 <= 1")
    yield inequality("2*17/40 < 1 - 1/10")


@small_enough("Theorem 1.1")
def how_large_n() -> Findings:
    """The quantile step needs log u ≥ 41 as printed, and log u ≥ 100 with 17/40.

    So the hidden c of this proof is above 10¹⁷. Here y = log u, at the worst level δ = 1/2.
    """
    for name, root, least in (("y_0", 10, "41"), ("y_1", 20, "100")):
        yield constant(
            f"log(4) + 2*y <= log(4)*exp(y/{root})",
            [f"y >= {name}", f"{name} >= 1"],
            minimize=name,
            printed=least,
            supplied=True,
        )
    yield inequality("log(4/(1 - 1/u^2)) <= 1.1*log(4)", ["u >= 3"])


def _informal(theorem: bk.Theorem, subject: str) -> Findings:
    yield search(theorem.substitute(**_INFORMAL), SPACE_RUNS, subject=subject)


@claim("Theorem 1.2")
def euclidean() -> Findings:
    """Algorithm 4, once centred, nearly attains the smoothed Cramér-Rao bound."""
    yield from _informal(many.THEOREM_1_2, "global_error")


@claim("Theorem 4.1")
def any_metric() -> Findings:
    """Theorem 1.2 holds in the norm of any positive semidefinite M."""
    yield from _informal(many.THEOREM_4_1, "metric_error")


@claim("Corollary 4.2")
def mahalanobis() -> Findings:
    """In the norm of I_R, the error depends on the dimension alone."""
    yield from _informal(many.COROLLARY_4_2, "fisher_error")


@claim("Theorem B.17")
def restated() -> Findings:
    """This is Theorem 1.2 again."""
    yield from _informal(many.THEOREM_1_2, "global_error")


@step("Theorem B.17")
def five_for_four() -> Findings:
    """Once the slack of Theorem B.16 is at most 1/4, its 4 becomes the 5."""
    yield constant("4*(1 + eta) <= c", ["0 < eta <= 1/4"], minimize="c", printed="5")


def _ignores_the_start(model: object, x: object, starts: list[object]) -> Findings:
    one, other = (
        np.sum(estimators.local_mle(x, model=model, r=0.5, start=s, rng=0)) for s in starts
    )
    yield evaluation("estimate_1 == estimate_2", {"estimate_1": one, "estimate_2": other})


@claim("Algorithm 1")
def local_step() -> Findings:
    """One Newton step. For Gaussian f it is exact from any start, and for any f it has a radius."""
    yield from _ignores_the_start("norm(1, 2)", np.arange(9.0), [3.0, -4.0])
    yield search(LOCAL_RADIUS_1D, LINE_RUNS, subject="step_error")


@claim("Algorithm 3")
def local_step_in_space() -> Findings:
    """One Newton step in d dimensions, exact for Gaussian f and with a radius for any f."""
    model = bk.GaussianMixture([1], [[1, 2]], [[[2, 1], [1, 3]]])
    yield from _ignores_the_start(model, np.arange(18.0).reshape(9, 2), [[7, 7], [-4, 30]])
    yield search(LOCAL_RADIUS, SPACE_RUNS, subject="step_error")


def _stuck(start: object) -> Findings:
    """The score of this model is at most 1 in size, so a step is at most 1/I_r ≤ variance + r²."""
    at = {"f": str(_OFF_CENTRE), "r": "1/2", "n": 10**8, "delta": "0.05"}
    yield counterexample(
        "start - (variance + r^2) <= 100*sqrt(2*log(2/delta)*(variance + r^2)/n)",
        {**at, "start": start, "variance": _OFF_CENTRE.ball_variance()},
    )


@erratum("Algorithm 2", survives=_CENTRED)
def uncentred_quantile() -> Findings:
    """Starting from the sample quantile itself gives the rate of Theorem 1.1.

    That quantile estimates λ + Q(α), not λ. At the witness α = 1/2, and it exceeds λ + Q(0.4) in
    nearly every run. One step moves it by at most the variance plus r², so the left side is a floor
    on the error. The right side is a hundred times the promised radius, or more.
    """
    yield from _stuck(_OFF_CENTRE.ball_quantile(Fraction("0.4")))


@repair("Algorithm 2")
def centred_quantile() -> Findings:
    """Subtract Q(α) from the start."""
    formula = "global_error <= 2*sqrt(2*log(2/delta)/(n*fisher))"
    yield counterexample(formula, line_trials(_OFF_CENTRE, 2000))


@erratum("Algorithm 4", survives=_CENTRED)
def uncentred_mean() -> Findings:
    """Starting from the estimated mean itself gives the rate of Theorem B.16.

    It estimates λ plus the mean of f. The witness is that of Algorithm 2, with a start 0.1 short.
    """
    yield from _stuck(_OFF_CENTRE.ball_mean() - arb("0.1"))


@repair("Algorithm 4")
def centred_mean() -> Findings:
    """Subtract the mean of f from the start. These models have a mean far from 0."""
    yield from _informal(many.THEOREM_1_2, "global_error")


@claim("Section 6")
def experiment() -> Findings:
    """The three figures for the experiment's model round to 6.0, 70 and 0.6.

    They are the roots of the traces of I_R⁻¹, Σ and I⁻¹.
    """
    model = section6.model()
    smoothed, plain = (model.smoothed(r).fisher for r in (section6.SMOOTHING, 0))
    yield evaluation("5.95 < smoothed < 6.05", {"smoothed": smoothed.root_trace_inverse})
    yield evaluation("65 < spread < 75", {"spread": model.covariance().trace() ** 0.5})
    yield evaluation("0.55 < unsmoothed < 0.65", {"unsmoothed": plain.root_trace_inverse})


@claim("Lemma A.1")
def local_rate() -> Findings:
    """From a good start, Algorithm 1 has a Gaussian tail, up to the factor 1 + O(1/γ)."""
    yield search(LEMMA_A_1.substitute(c_error=3), LINE)


@step("Lemma A.1")
def precondition() -> Findings:
    """Condition 1 implies the precondition of Fact A.4. Here x = 1/(r² I_r)."""
    yield inequality("sqrt(x) >= sqrt(log(e*x)/e)", ["x >= 1"])


@claim("Lemma B.13")
def step_concentrates() -> Findings:
    """The step concentrates around its mean. It is not proved, since its premise is false."""
    yield search(many.LEMMA_B_13.substitute(c_error=1), SPACE_RUNS, subject="step_deviation")


@erratum("Lemma B.13", part="step", survives=SURVIVES)
def premise() -> Findings:
    """The transformed score is (T, C)-subgamma, so Theorem 5.1 applies with its 16 and 8."""
    yield from exact_variance("2")


@repair("Lemma B.13")
def through_bernstein() -> Findings:
    """Bernstein's form (V, c) is (V/(1 − θ), c/θ)-subgamma. Here x = c|t|.

    The radius that follows from this and X4 is tested under Algorithm 3.
    """
    yield inequality("1/(1 - x) <= 1/(1 - theta)", ["0 <= x <= theta", "theta < 1"])


@claim("Lemma B.14")
def local_rate_in_space() -> Findings:
    """From a good start, Algorithm 3 has a Gaussian tail, up to the factor 1 + O(1/γ)."""
    theorem = many.LEMMA_B_14.substitute(c_error=1, c_bias="0.74")
    yield search(theorem, SPACE_RUNS, subject="step_error")


@erratum("Lemma B.14", part="step", survives=SURVIVES)
def small_kappa() -> Findings:
    """The condition on τ makes the factor of Lemma B.13 at most 1 + 1/γ.

    Near κ = 1 that condition says nothing.
    """
    yield counterexample(
        "sqrt(tau*log(kappa)) <= 1/gamma",
        {"tau": "1/4", "kappa": "1.01", "gamma": 100},
        ["tau <= 1/(gamma^2*log(kappa)^2)"],
    )


@repair("Lemma B.14")
def with_three_kappa() -> Findings:
    """Ask for τγ² log 3κ ≤ 1. The factor of X4, at most exp(√2/γ), is then 1 + O(1/γ).

    Passing through Bernstein's form also needs n/L of the order γ⁴κ, where the lemma has 4γ²κ.
    The sample size of Theorem B.16 gives both.
    """
    yield inequality("exp(sqrt(2)/gamma) <= 1 + 3.2/gamma", ["gamma >= 1"])


@erratum("Lemma B.14", part="step", survives="The line after it is right, so the lemma survives.")
def frobenius_term() -> Findings:
    """The Frobenius term is at most 2√L/(γn), when M = I_R = 1 and r² = 4γ²L/n."""
    yield counterexample(
        "8*L/(4*gamma^2*L/n*n^(3/2)) <= 2*sqrt(L)/(gamma*n)", {"n": 10**4, "gamma": 2, "L": 4}
    )


@repair("Lemma B.14")
def frobenius_term_repaired() -> Findings:
    """It is 2/(γ²√n), which still meets the next line."""
    yield inequality("2/(gamma^2*sqrt(n)) <= 8/gamma*sqrt(1/n)", ["gamma >= 1", "n >= 1"])


@claim("Theorem B.15")
def subgaussian_mean() -> Findings:
    """A cited estimator of the mean has a sub-Gaussian rate. Its running time is not checked."""
    yield search(many.THEOREM_B_15.substitute(c_1=2, c_2=100), SPACE_RUNS, subject="mean_error")


@claim("Theorem B.16")
def global_rate_in_space() -> Findings:
    """Algorithm 4, once centred, has a Gaussian tail, up to the factor 1 + O(1/γ)."""
    theorem = many.THEOREM_B_16.substitute(c_error=1, c_n=1, alpha="0.01")
    yield search(theorem, SPACE_RUNS, subject="metric_error")


@erratum("Theorem B.16", part="step", survives="The theorem survives, with a larger constant C.")
def root_of_a_sum() -> Findings:
    """The root of L + d_R + d²/d_R is at least √L + d_R + d/√d_R, where d is d_eff(Σ)."""
    yield counterexample(
        "sqrt(L + d_R + d^2/d_R) >= sqrt(L) + d_R + d/sqrt(d_R)", {"L": 4, "d_R": 100, "d": 100}
    )


@repair("Theorem B.16")
def sum_of_roots() -> Findings:
    """Take the root of d_R too, and lose a factor √3."""
    yield inequality("3*(a^2 + b^2 + c^2) >= (a + b + c)^2")

"""Neighbourhood optimality: Definitions 11 to 28, and the results about them."""

from fractions import Fraction

import boundkit as bk

from .. import (
    argued,
    claim,
    constant,
    counterexample,
    erratum,
    evaluation,
    inequality,
    repair,
    search,
    step,
)
from ..claims import Findings
from .pairs import INDISTINGUISHABLE, PRINTED, REPAIRED
from .separation import POINT_MASS

_DEFINITION = "A definition that quantifies over all estimators, so there is nothing to compute."


@claim("Definition 11")
def pareto_bound() -> Findings:
    """An error function is a Pareto bound if no estimator beats it at p and meets it on N(p)."""
    yield argued(_DEFINITION)


@claim("Definition 12")
def neighbourhood_optimal() -> Findings:
    """An estimator is (κ, τ)-optimal if it is within κ of a Pareto bound, allowing n/τ samples.

    It must be read for all n at once. For one n, take the error function 0 at n/τ: the minimum is
    then 0, which is a Pareto bound, and every estimator would qualify.
    """
    yield argued(_DEFINITION)


@claim("Proposition 13")
def testing_reduction() -> Findings:
    """Indistinguishable neighbours with distant means make an error function a Pareto bound."""
    yield argued(
        "Pure logic: an estimator that beats the bound gives a test. That test must answer p only "
        "when the estimate is strictly within the error of p."
    )


@step("Proposition 13")
def disjoint_intervals() -> Findings:
    """An estimate x within e_q of the mean m of q is not strictly within e_p of the mean 0 of p."""
    yield inequality("x >= e_p", ["m >= e_p + e_q", "m - x <= e_q"])


@claim("Definition 15")
def neighbourhood() -> Findings:
    """The q of Definition 4, as printed, meets the four conditions of the neighbourhood N(p)."""
    for condition in ("eps_q <= 100*eps", INDISTINGUISHABLE, "shift <= eps", "ratio <= 2"):
        yield search(condition, PRINTED)


@claim("Theorem 16")
def pareto_constant() -> Findings:
    """Proposition 13 applies to the error function over κ = 320, for u ≤ 2/9 and δ ≤ 0.24.

    The paper leaves κ open. This uses the repaired q.
    """
    yield search(
        "shift >= (eps + eps_q)/kappa", REPAIRED, minimize="kappa", printed="320", supplied=True
    )


@step("Theorem 16")
def kappa_from_the_lemmas() -> Findings:
    """The constants 32 and 100 of Lemmas 17 and 37 give κ = 3232, and 9 for 100 gives 320."""
    yield inequality("1/32 >= (1 + 100)/3232")
    yield constant(
        "1/32 >= (1 + 9)/kappa", ["kappa >= 1"], minimize="kappa", printed="320", supplied=True
    )


@erratum("Lemma 17", survives="Theorem 16 survives: there ε = 0, and no error is below 0.")
def neighbour_of_a_point_mass() -> Findings:
    """Every p has a neighbour q ≠ p.

    As in Theorem 2, a point mass has none.
    """
    yield counterexample("room > 0", POINT_MASS)


@repair("Lemma 17")
def distant_neighbour() -> Findings:
    """For other p, the repaired q is in N(p) and ε/32 away, for u ≤ 2/9 and δ ≤ 0.24."""
    for condition in ("eps/32 <= shift <= eps", "eps_q <= 9*eps", INDISTINGUISHABLE, "ratio <= 2"):
        yield search(condition, REPAIRED)


@claim("Proposition 18")
def larger_neighbourhoods() -> Findings:
    """A Pareto bound stays one when every neighbourhood grows."""
    yield argued("Pure logic: a rival must then meet the bound on more laws.")


@claim("Proposition 19")
def larger_neighbourhoods_for_estimators() -> Findings:
    """An optimal estimator stays optimal when every neighbourhood grows."""
    yield argued("Pure logic: Proposition 18 applies to the same error function.")


@claim("Definition 20")
def local_minimax_bound() -> Findings:
    """A local minimax bound is an error at p that no estimator beats on p and all of N(p)."""
    yield argued(_DEFINITION)


@claim("Definition 21")
def locally_minimax() -> Findings:
    """An estimator is κ-locally minimax if it is within κ of a local minimax bound."""
    yield argued(_DEFINITION)


@claim("Proposition 22")
def singletons() -> Findings:
    """With one neighbour each, a positive Pareto bound's mean over the pair is locally minimax."""
    yield argued(
        "Pure logic: an estimator that beats the mean tells p from q, and so gives one of error 0."
    )


@step("Appendix A.3")
def absurd_bound() -> Findings:
    """The example's laws exist for n = 1000 and δ = 0.01.

    They are N(0, 1), N(0.1, 1), and that law with the mass 0.003 moved so that its mean grows by a
    million. Each is indistinguishable from the one before.
    """
    far = f"mix(0.997*norm(0.1, 1), 0.003*atom({Fraction(1, 10) + 10**6 / Fraction('0.003')}))"
    for p, q in (("norm()", "norm(0.1, 1)"), ("norm(0.1, 1)", far)):
        at = {"H2": bk.hellinger_squared(p, q), "n": 1000, "delta": "0.01"}
        yield evaluation(INDISTINGUISHABLE, at)


@claim("Definition 27")
def instance_optimal() -> Findings:
    """An estimator is κ-instance optimal if no rival beats it by the factor κ on any law."""
    yield argued(_DEFINITION)


@claim("Definition 28")
def admissible() -> Findings:
    """An estimator is admissible if no rival is as good on every law and better on one."""
    yield argued(_DEFINITION)


@claim("Proposition 29")
def constant_estimators() -> Findings:
    """No constant estimator is neighbourhood optimal."""
    yield argued(
        "Logic around the step below. It needs a law with ε > 0, and Definition 12 read for all n."
    )


@step("Proposition 29")
def far_constant() -> Findings:
    """In units of ε, the constant 1 + κ² errs κ times more than 0 does, at any mean x in N(p)."""
    yield inequality("(1 + kappa^2 - x)/kappa > abs(x)", ["-1 <= x <= 1", "kappa > 1"])

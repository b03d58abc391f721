"""Definitions 1 and 4, and the lemmas on the partner q: 5 to 10, and 23 to 25."""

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
from .pairs import CASE_1, CASE_2, HEAVY, INDISTINGUISHABLE, PRINTED, REPAIRED_WIDE, Pair, coins

_AFFINITY = "sqrt(3/4)*t + sqrt((1 - 3*t/4)*(1 - t))"
_MAIN_SURVIVES = "Theorems 2 and 16 survive, with 1/7 for 1/8 in Definition 4."


@claim("Definition 1")
def error_function() -> Findings:
    """Trimming removes exactly the mass t, and the error function is B + S.

    The paper treats continuous laws. Here the atoms at the trimming radius keep equal fractions.
    """
    yield search("kept == 1 - 0.45*log(1/delta)/n", PRINTED)
    yield search("eps == B + sigma*sqrt(4.5*log(1/delta)/n)", PRINTED)


@step("Definition 1")
def not_monotone() -> Findings:
    """The error function can grow with n, as the paper's footnote warns."""
    yield evaluation("eps_more > 1.6*eps", Pair("bernoulli(p=0.002)", 1000, "0.01", "printed"))


@claim("Definition 4")
def construction() -> Findings:
    """The library's q has the shift, ratio and affinity from which Lemmas 5 to 9 start.

    The paper's formula for H² is exact unless an atom lies at the trimming radius. Then H² is less.
    """
    yield search("shift == B/4", PRINTED, CASE_1)
    yield search("ratio <= (1 - 3*t/4)/(1 - t)", PRINTED, CASE_1)
    yield search(f"H2 <= 1 - ({_AFFINITY})", PRINTED, CASE_1)
    yield search(f"H2 == 1 - ({_AFFINITY})", HEAVY, CASE_1)
    yield search("shift == b*sigma*sqrt(u)/8", PRINTED, CASE_2)
    yield search("1/2 <= b <= 1", PRINTED, CASE_2)


@claim("Lemma 5")
def ratio_in_case_1() -> Findings:
    """In Case 1, dq/dp ≤ 2; small means u ≤ 16/9."""
    yield search("ratio <= 2", REPAIRED_WIDE, CASE_1)


@step("Lemma 5")
def bound_on_ratio_in_case_1() -> Findings:
    """The bound of Definition 4 on dq/dp is at most 2 exactly when u ≤ 16/9."""
    yield constant(
        "(1 - 3*0.45*u/4)/(1 - 0.45*u) <= 2",
        ["0 < u <= c", "c <= 2"],
        maximize="c",
        printed="16/9",
        supplied=True,
    )


@claim("Lemma 6")
def ratio_in_case_2() -> Findings:
    """In Case 2, dq/dp ≤ 2."""
    yield search("ratio <= 2", PRINTED, CASE_2)


@step("Lemma 6")
def bound_on_ratio_in_case_2() -> Findings:
    """The tilted density lies between 0 and 2, for every u. Here y is ±a(x − μ)."""
    yield inequality("0 <= b*(1 + min(1, max(-1, y))) <= 2", ["1/2 <= b <= 1"])


@claim("Lemma 7")
def hellinger_in_case_1() -> Findings:
    """In Case 1, p and q are indistinguishable; small means u ≤ 16/9 and δ ≤ 0.24."""
    yield search(INDISTINGUISHABLE, REPAIRED_WIDE, CASE_1)


@step("Lemma 7")
def bound_on_hellinger_in_case_1() -> Findings:
    """The affinity of Definition 4 is large enough on that whole range.

    The logarithm's argument is at most 1 − H² for every p, and t = 0.45 u is at most 0.8.
    """
    yield inequality(
        f"log({_AFFINITY}) >= -t/0.9*(1 - log(4)/log(1/delta))",
        ["0 < t <= 0.8", "0 < delta <= 0.24"],
    )


@small_enough("Lemma 7")
def printed_range_of_case_1() -> Findings:
    """The paper's own chain of inequalities needs δ ≤ 1/16."""
    yield constant(
        "0.45*log(delta) >= 0.9*log(4*delta)",
        ["0 < delta <= c", "c < 1"],
        maximize="c",
        printed="1/16",
        supplied=True,
    )
    yield inequality("0.9/4*log(4*delta) >= log(4*delta)/2", ["0 < delta <= 1/4"])


@claim("Lemma 8")
def hellinger_in_case_2() -> Findings:
    """In Case 2, p and q are indistinguishable, through H² ≤ u/16."""
    yield search(INDISTINGUISHABLE, PRINTED, CASE_2)
    yield search("H2 <= u/c", PRINTED, CASE_2, maximize="c", printed="16")


@step("Lemma 8")
def pointwise_hellinger() -> Findings:
    """The integrand of H² is at most that of the mean shift."""
    yield inequality("(1 - sqrt(1 + min(1, max(-1, y))))^2 <= min(1, y^2)")


@small_enough("Lemma 8")
def printed_range_of_case_2() -> Findings:
    """The paper's last two steps need δ ≤ 0.157 and z ≤ 0.79, where z = log(1/(4δ))/(4n)."""
    yield constant(
        "log(1/delta)/16 <= log(1/(4*delta))/4",
        ["0 < delta <= c", "c < 1"],
        maximize="c",
        printed="0.157",
        supplied=True,
    )
    yield constant(
        "log(1 - z) >= -2*z",
        ["0 <= z <= z_max", "z_max < 1"],
        maximize="z_max",
        printed="0.79",
        supplied=True,
    )


@small_enough("Lemma 8")
def wider_range_of_case_2() -> Findings:
    """From H² ≤ u/98, which holds with 1/7 for 1/8 too, small means u ≤ 16/9 and δ ≤ 0.24."""
    yield inequality(
        "log(1 - u/98) >= -u/2*(1 - log(4)/log(1/delta))", ["0 < u <= 16/9", "0 < delta <= 0.24"]
    )


@claim("Lemma 9")
def shift_in_case_1() -> Findings:
    """In Case 1 the mean moves by at least ε/8."""
    yield search("shift >= c*eps", PRINTED, CASE_1, maximize="c", printed="1/8")


@step("Lemma 9")
def bound_on_shift_in_case_1() -> Findings:
    """A shift of B/4 is at least ε/8, for every u."""
    yield constant("B/4 >= c*(B + S)", ["0 <= S <= B"], maximize="c", printed="1/8")


@erratum("Lemma 10", survives=_MAIN_SURVIVES)
def shift_in_case_2() -> Findings:
    """In Case 2 the mean moves by at least ε/32.

    It fails whenever B/S is above 0.886, however small u and δ are, and for continuous laws too.
    """
    for p, n, delta in (
        ("bernoulli(p=0.00228)", 1000, "0.01"),
        ("bernoulli(p=6.84e-6)", 10**6, "1e-6"),
        ("pareto(b=1.32)", 10**6, "1e-6"),
    ):
        yield counterexample("shift/eps >= 1/32", Pair(p, n, delta, "printed"), CASE_2)


@repair("Lemma 10")
def one_seventh() -> Findings:
    """With 1/7 for 1/8 in Definition 4, the lemma holds for u ≤ 16/9."""
    pairs = [*REPAIRED_WIDE, coins("repaired", 1.0)]
    yield search("shift >= eps/k", pairs, CASE_2, minimize="k", printed="32")


@erratum("Lemma 10", part="step", survives=_MAIN_SURVIVES)
def last_step() -> Findings:
    """A shift of σ* √u/16, with ε ≤ 2σ* √(4.5 u), gives ε/32.

    The factor √4.5 is lost.
    """
    yield constant("1/16 >= 2*sqrt(4.5)/c", ["c >= 1"], minimize="c", printed="32")


@repair("Lemma 10")
def exact_ratio() -> Findings:
    """Our floor c/(2√4.5 (1 + c²u)) on shift/ε reaches 1/32 with c = 1/7, and 1/34 with 1/8."""
    yield inequality("(1/7)/(2*sqrt(4.5)*(1 + u/49)) >= 1/32", ["0 < u <= 16/9"])
    yield constant(
        "(1/8)/(2*sqrt(4.5)*(1 + u/64)) >= 1/c",
        ["0 < u <= 0.11", "c >= 1"],
        minimize="c",
        printed="34",
        supplied=True,
    )


@repair("Lemma 10")
def one_thirty_fourth() -> Findings:
    """Or keep Definition 4 as it is, and claim ε/34 for u ≤ 0.11."""
    pairs, small = [*PRINTED, coins("printed", 0.1)], [*CASE_2, "u <= 0.11"]
    yield search("shift >= eps/c", pairs, small, minimize="c", printed="34", supplied=True)


@erratum("Lemma 23", survives="Theorem 2 survives: when ε = 0, the q of Case 1 serves.")
def tilt_exists() -> Findings:
    """The equation for the tilt has a positive root whenever B ≤ S.

    Its left side is positive for every a > 0, so its right side must be. That fails only for laws
    with an atom, which Theorem 2 admits and Definition 1 does not treat.
    """
    p = "mix(0.001*atom(-1), 0.998*atom(0), 0.001*atom(1))"
    yield counterexample("sigma*sqrt(u)/8 > 0", Pair(p, 1000, "0.01", "printed"), ["B <= S"])


@repair("Lemma 23")
def tilt_exists_with_spread() -> Findings:
    """If σ* > 0, the root exists and is at most √u/σ*."""
    yield search("a <= c*sqrt(u)/sigma", PRINTED, CASE_2, minimize="c", printed="1")


@small_enough("Lemma 23")
def range_of_the_tilt() -> Findings:
    """The paper's proof needs u ≤ 10/9. By the inequality of the means, u ≤ 2.19 is enough."""
    yield constant(
        "1/(1 - 0.45*u) <= 2", ["0 < u <= c", "c <= 2"], maximize="c", printed="10/9", supplied=True
    )
    yield inequality("(1 - t)*x^2 + t >= 2*x*sqrt(t*(1 - t))", ["0 <= t <= 1", "0 <= x <= 1"])
    yield inequality("2*sqrt(0.45*(1 - 0.45*u)) >= 1/7", ["0 < u <= 2.19"])


@claim("Lemma 24")
def affinity_bound() -> Findings:
    """The affinity of Case 1 is at least an exponential."""
    yield inequality(
        "sqrt(lambda)*beta + sqrt((1 - lambda*beta)*(1 - beta)) >= exp((lambda - 1)*beta)",
        ["3/4 <= lambda <= 1", "0 <= beta <= 1"],
    )


@step("Lemma 24")
def concavity() -> Findings:
    """The second derivative is as printed, and the end β = 1 allows far smaller λ."""
    yield inequality(
        "diff(diff(sqrt(lambda)*beta + sqrt(f(beta)), beta), beta)"
        " == -(lambda - 1)^2/(4*f(beta)^(3/2))",
        ["f(beta) == (1 - lambda*beta)*(1 - beta)", "0 < lambda <= 1", "0 < beta < 1"],
    )
    yield constant(
        "sqrt(lambda) >= exp(lambda - 1)",
        ["c <= lambda <= 1", "c > 0"],
        minimize="c",
        printed="3/4",
    )


@claim("Lemma 25")
def normalising() -> Findings:
    """Scaling a measure of mass m ≥ 1 down to mass 1 brings it no farther from p.

    A is the affinity of p and the scaled measure, and the two sides are the two distances.
    """
    yield inequality("(1 + m)/2 - sqrt(m)*A >= 1 - A", ["m >= 1", "0 <= A <= 1"])

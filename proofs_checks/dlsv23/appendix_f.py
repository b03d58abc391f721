"""Appendix F: the partner q lies in the neighbourhood of p. Lemmas 30 to 37.

The paper scales p so that its trimming radius r is 1. The formulas here carry r instead.
"""

from fractions import Fraction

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
from .pairs import CASE_1, CASE_2, HEAVY, PRINTED, TAME, Pair, TwoLaws, atoms

_TAME = ["ratio <= 2", "shift <= r/4"]
_INSIDE, _OUTSIDE = [*_TAME, "shift + r_q <= r"], [*_TAME, "shift + r_q > r"]
_LEMMA_35 = "Lemma 35 and Theorem 16 survive."
_HARMLESS = "The lemma survives, since the slip is on the safe side."
_T = Fraction(1, 1000)


@claim("Lemma 30")
def shift_in_case_1() -> Findings:
    """In Case 1 the mean moves by at most r/4 and at most ε/4."""
    yield search("shift <= min(r, eps)/4", PRINTED, CASE_1)


@step("Lemma 30")
def bound_on_shift_in_case_1() -> Findings:
    """A shift of B/4 is that small, given B ≤ r."""
    yield inequality("B/4 <= min(r/4, (B + S)/4)", ["0 <= B <= r", "S >= 0"])


@claim("Lemma 31")
def shift_in_case_2() -> Findings:
    """In Case 2 the mean moves by at most r/4 and at most ε."""
    yield search("shift <= min(r/4, eps)", PRINTED, CASE_2)


@step("Lemma 31")
def bound_on_shift_in_case_2() -> Findings:
    """A shift of bσ* √u/8 is that small whenever t < 1, given σ* ≤ r. Here r = 1."""
    yield inequality(
        "b*sigma*sqrt(u)/8 <= min(1/4, sigma*sqrt(4.5*u))",
        ["1/2 <= b <= 1", "0 <= sigma <= 1", "0 < u <= 20/9"],
    )


@erratum("Lemma 32", survives=_LEMMA_35)
def first_bullet() -> Findings:
    """First bullet: if q is trimmed inside the interval of p, Δ is at most the shift plus √(3/5) S.

    The proof takes the second moment about μ_p for the variance, and so drops B². The witness has
    q = p. Its bulk is one atom at 1 in the first line, and spread over a hundred in the second.
    """
    for count in (1, 100):
        bulk = [1 - Fraction(i, 10**5) for i in range(count)]
        masses = [(1 - _T) / count] * count
        p = atoms([*bulk, -sum(bulk) * masses[0] / _T], [*masses, _T])
        yield counterexample("Delta <= shift + sqrt(3/5)*S", TwoLaws(p, p, _T), _INSIDE)


@repair("Lemma 32")
def centred_first() -> Findings:
    """Centring at the trimmed mean before Cauchy-Schwarz adds 3t B."""
    yield search("Delta <= 3*t*(B + shift) + sqrt(3/5)*S", TAME, [*_TAME, "shift + r_q < r"])


@erratum("Lemma 32", survives=_LEMMA_35)
def second_bullet() -> Findings:
    """Second bullet: if q is trimmed beyond the interval of p, then Δ ≤ 2.8125 u ≤ 2ε.

    The second inequality is false. The proof gives only 5.6 for the 2.
    """
    points = [-100, -1, "1.001", "60901/99840000"]
    p = atoms(points, ["1e-5", "6e-4", "9.9e-4", "0.9984"])
    q = atoms(points, [0, "1.2e-3", "1.98e-3", "0.99682"])
    yield counterexample("2.8125*u*r <= 2*eps", TwoLaws(p, q, _T), _OUTSIDE)


@repair("Lemma 32")
def without_the_middle() -> Findings:
    """Delete the middle term: Δ is below each of the other two."""
    yield search("Delta <= c*eps", TAME, _OUTSIDE, minimize="c", printed="2")
    yield search("Delta <= k*u*r", TAME, _OUTSIDE, minimize="k", printed="2.8125")


@step("Lemma 32")
def constants_of_the_second_bullet() -> Findings:
    """Masses 3t and 2t at distance 5/4 give 2.8125. Our argument gives √15/2 for the 2."""
    yield constant("(3 + 2)*0.45*5/4 <= k", minimize="k", printed="2.8125")
    yield constant("5/2*sqrt(6/10) <= c", minimize="c", printed="2")


@claim("Lemma 33")
def outer_part_in_case_2() -> Findings:
    """In Case 2, the part trimmed from p carries at most 5σ* √u of the first moment of q."""
    yield search("Out <= c*sigma*sqrt(u)", PRINTED, CASE_2, minimize="c", printed="5")


@step("Lemma 33")
def sum_of_three_terms() -> Findings:
    """The closing sum leaves out the shift of 1/8, but has room for it; small means u ≤ 10/9."""
    yield constant("4.5 + 2/8 + 1/8 <= c", minimize="c", printed="5")
    yield inequality("sqrt(4.5)/(1 - 0.45*u) <= 4.5", ["0 < u <= 10/9"])


@erratum("Lemma 33", part="step", survives=_HARMLESS)
def inverted_factor() -> Findings:
    """The first moment of the trimmed part of p equals B/(1 − t)."""
    yield counterexample("tail == B/(1 - t)", Pair("bernoulli(p=0.00228)", 1000, "0.01", "printed"))


@repair("Lemma 33")
def right_factor() -> Findings:
    """It equals (1 − t) B."""
    yield search("tail == (1 - t)*B", PRINTED[0])


@claim("Lemma 34")
def outer_part_in_case_1() -> Findings:
    """In Case 1, the part trimmed from p carries at most 5B of the first moment of q."""
    yield search("Out <= c*B", PRINTED, CASE_1, minimize="c", printed="5")


@erratum("Lemma 34", part="step", survives="The lemma survives the triangle inequality after it.")
def wrong_sign() -> Findings:
    """The integral splits as in the proof's second line.

    That line has μ_q − μ_p where μ_p − μ_q is right.
    """
    pair = Pair("pareto(b=1.1)", 1000, "0.01", "printed")
    yield counterexample("Out == 3/4*abs(t*shift - tail)", pair, CASE_1)


@repair("Lemma 34")
def right_sign() -> Findings:
    """With the other sign, the two terms add. An atom at the trimming radius would add a third."""
    yield search("Out == 3/4*(t*shift + tail)", HEAVY, CASE_1)


@claim("Lemma 35")
def bias_of_q() -> Findings:
    """Trimming q by 3t moves its mean by at most 50ε."""
    yield search("B_q <= c*eps", PRINTED, minimize="c", printed="50")


@step("Lemma 35")
def closing_sum() -> Findings:
    """The closing sum, with 0.3 B added for the repair of Lemma 32. Here ε = 1, and S = 1 − B."""
    yield constant(
        "10*B + 10*(1 - B)/sqrt(4.5) + 2*max(1 + 0.3*B + sqrt(3/5)*(1 - B), 2) <= c",
        ["0 <= B <= 1"],
        minimize="c",
        printed="50",
    )


@small_enough("Lemma 35")
def range_of_the_bias() -> Findings:
    """For u ≤ 2/9, the bounds Out ≤ ε and Δ ≤ ε √15/2 give 4.2 for the 50."""
    yield inequality("(1 + sqrt(15)/2)/(1 - 1.35*u) <= 4.2", ["0 < u <= 2/9"])


@claim("Lemma 36")
def spread_of_q() -> Findings:
    """Any q with dq/dp ≤ 2 and a small shift has a trimmed spread of at most 50(σ* + B)."""
    yield search("sigma_q <= c*(sigma + B)", TAME, _TAME, minimize="c", printed="50")
    yield search("second_q <= k*(sigma^2 + B^2)", TAME, _TAME, minimize="k", printed="57")


@step("Lemma 36")
def the_57() -> Findings:
    """The constants 18, 57 and 8 of the proof are right; small means u ≤ 20/81."""
    yield constant("9/4*0.45 <= m*0.225/4", minimize="m", printed="18")
    yield constant("2*(1 + 18)/(1 - 1.35*u) <= k", ["0 < u <= 20/81"], minimize="k", printed="57")
    yield inequality("sqrt(57*(sigma^2 + B^2)) <= 8*(sigma + B)", ["sigma >= 0", "B >= 0"])


@claim("Lemma 37")
def error_of_q() -> Findings:
    """The error function of q, with a third of the samples, is at most 100ε."""
    yield search("eps_q <= c*eps", PRINTED, minimize="c", printed="100")


@erratum("Lemma 37", part="step", survives="The lemma and Theorem 16 survive.")
def a_third_of_the_samples() -> Findings:
    """The constants of Lemmas 35 and 36 add up to 100.

    With n/3 samples, the second gains a factor √3.
    """
    yield constant("50 + 50*sqrt(3) <= c", minimize="c", printed="100")


@repair("Lemma 37")
def eight_for_fifty() -> Findings:
    """The proof of Lemma 36 gives 8 for its 50. For u ≤ 2/9, our bounds give 9 for the 100."""
    yield constant("50 + 8*sqrt(3) <= c", minimize="c", printed="100")
    yield inequality(
        "(1 + sqrt(15)/2)/(1 - 3*t) + 4*sqrt((1 - t)/(1 - 3*t)) <= 9", ["0 < t <= 0.1"]
    )

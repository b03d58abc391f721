"""The main result and what it rests on: Theorem 2, Corollary 3 and Fact 1."""

from dataclasses import replace
from fractions import Fraction
from math import comb

import boundkit as bk
from boundkit.theorems.mean.dlsv23 import COROLLARY_3, THEOREM_2

from .. import (
    Family,
    claim,
    counterexample,
    erratum,
    inequality,
    quantity,
    repair,
    search,
    small_enough,
    step,
)
from ..claims import Findings
from .pairs import INDISTINGUISHABLE, REPAIRED, REPAIRED_WIDE, Pair, decimal

POINT_MASS = Pair("atom(0)", 10**6, "1e-6", "printed")


@erratum("Section 1", survives="Theorem 2 survives, since it claims only a constant factor.")
def whole_error() -> Findings:
    """Every p has an indistinguishable q with dq/dp ≤ 2 whose mean is a whole ε away."""
    p = Pair("bernoulli(p=0.003184)", 1000, "0.01", "optimal")
    yield counterexample("reachable/eps >= 1", p)


@repair("Section 1")
def constant_factor() -> Findings:
    """Read it as up to a constant factor. The best factor is (√11 − 1)/5, among our own results."""
    yield search(THEOREM_2, REPAIRED)


@erratum("Theorem 2", survives="The theorem holds for every other law, with the repaired q.")
def point_mass() -> Findings:
    """Every p has a partner q ≠ p.

    At a point mass, dq/dp ≤ 2 leaves no room for one.
    """
    yield counterexample("room > 0", POINT_MASS)


@repair("Theorem 2")
def partner_exists() -> Findings:
    """For other p, Definition 4 with 1/7 gives such a q when u ≤ 16/9 and δ ≤ 0.24."""
    yield search(THEOREM_2, REPAIRED_WIDE)
    yield search(INDISTINGUISHABLE, REPAIRED_WIDE)
    yield search("ratio <= 2", REPAIRED_WIDE)
    yield search("var_q <= c*var_p", REPAIRED[0], minimize="c", printed="2")


@small_enough("Theorem 2")
def large_delta() -> Findings:
    """The range δ ≤ 0.24 is nearly all there is: from δ = 1/4 on, any q ≠ p fails the theorem."""
    yield inequality("log(1 - H2) < log(4*delta)/(2*n)", ["0 < H2 < 1", "delta >= 1/4", "n >= 1"])


@erratum("Corollary 3", survives="The corollary holds with the repaired q.")
def midpoint_estimator() -> Findings:
    """No estimator errs by less than ε/64 on both p and the q of Definition 4.

    The estimator that always answers the midpoint of the two means errs by half the shift.
    """
    yield counterexample("shift/2 >= eps/64", Pair("bernoulli(p=0.00228)", 1000, "0.01", "printed"))


@repair("Corollary 3")
def lower_bound() -> Findings:
    """With 1/7 for 1/8 in Definition 4, Le Cam's two-point argument gives ε/64."""
    yield search(COROLLARY_3, REPAIRED_WIDE, subject="floor")


class Coins:
    """n tosses of one of two coins."""

    def __init__(self, p: float, q: float, n: int) -> None:
        self.heads, self.n = (decimal(p), decimal(q)), n
        self.laws = [f"bernoulli(p={x})" for x in self.heads]

    def _overlap(self) -> Fraction:
        coins, n = self.heads, self.n
        terms = (comb(n, k) * min(x**k * (1 - x) ** (n - k) for x in coins) for k in range(n + 1))
        return sum(terms, Fraction(0))

    H2 = replace(Pair.H2, compute=lambda x: bk.hellinger_squared(*x.laws))
    best_test = quantity(
        r"e_{\mathrm{test}}",
        "the least mean of the two error probabilities of any test",
        lambda x: x._overlap() / 2,
    )


COINS = Family(Coins, p=(0.001, 0.999), q=(0.02, 0.98), n=range(1, 30))


@claim("Fact 1")
def no_test() -> Findings:
    """No test errs as seldom as the largest δ that the condition on H² admits."""
    yield search("best_test > (1 - H2)^(2*n)/4", COINS)


@step("Fact 1")
def le_cam() -> Findings:
    """Le Cam's bound on the error of a test exceeds δ, where x = (1 − H²)²ⁿ is at least 4δ."""
    yield inequality("(1 - sqrt(1 - x))/2 > x/4", ["0 < x <= 1"])

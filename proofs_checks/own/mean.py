"""The results of docs/proofs/median-of-means.md and docs/proofs/partner.md."""

from boundkit.theorems.mean import two_points

from .. import claim, constant, evaluation, inequality, search, step
from ..claims import Findings
from ..dlsv23.groups import GROUPS
from ..dlsv23.pairs import INDISTINGUISHABLE, TAME, Pair, partners
from ..dlsv23.separation import COINS

_BEST = "(sqrt(11) - 1)/5"
_SHARP = partners("sharp", 0.1, 0.005, draws=20, steps=15, named=3)
_SHARP_WIDE = partners("sharp", 2.0, 0.24, draws=30, steps=0)[0]
_OPTIMAL = partners("optimal", 0.1, 0.005, draws=10, steps=0, named=2)


@claim("Whole groups")
def whole_groups() -> Findings:
    """With the next odd number of groups, Proposition 14 holds for δ ≤ 0.13 and n ≥ 4k."""
    yield search("fails <= delta", GROUPS)


@step("Whole groups")
def one_side_of_one_group() -> Findings:
    """A group fails on one side with probability at most 1/5, since ρ lies between 2/3 and 4/3."""
    yield inequality("(1 - tau)^m >= 1 - m*tau", ["0 <= tau < 1", "m >= 1"])
    yield inequality("(1 - rho/10)*9*rho/(1 + 9*rho) >= 4/5", ["2/3 <= rho <= 4/3"])
    yield inequality("4/5 <= m*k/n <= 5/4", "k >= 1, n >= 4*k, |m - n/k| < 1", integer="m")
    odd = ["0 < delta <= 0.13", "2*j - 1 < 4.5*log(1/delta) <= 2*j + 1"]
    yield inequality("4.5*log(1/delta)/(2*j + 1) >= 5/6", odd, integer="j")
    yield inequality("2/3 <= x*y <= 4/3", ["5/6 <= x <= 1", "4/5 <= y <= 5/4"])
    yield constant(
        "4.5*log(1/delta)/11 >= 5/6", ["0 < delta <= c", "c < 1"], maximize="c", printed="0.13"
    )


@step("Whole groups")
def half_of_the_groups() -> Findings:
    """Half of k groups, each failing with chance 1/5, fail with chance at most (4/5)ᵏ ≤ δ."""
    yield inequality("P[B >= k/2] <= (4/5)^k", ["B ~ binom(k, 1/5)", "k >= 1"], integer="k")
    yield inequality("(4/5)^k <= delta", ["0 < delta < 1", "k >= 4.5*log(1/delta)"])


@claim("Equal groups")
def equal_groups() -> Findings:
    """With ⌈4.5 log(1/δ)⌉ equal groups of m draws, the radius is B + 3σ*/√m, for any δ."""
    yield search("equal_fails <= delta", GROUPS)


@claim("Sharper radius")
def sharper_radius() -> Findings:
    """Cantelli's inequality and the exact binomial tail give a smaller radius."""
    yield search("sharper_fails <= delta", GROUPS)


@step("Sharper radius")
def its_formula() -> Findings:
    """The radius x makes Cantelli's bound equal to 1 − s. Here a = (1 − τ)ᵐ."""
    where = "x == sigma*sqrt((1 - s)/(m*(a - (1 - s)))), 0 < 1 - s < a, m >= 1, sigma > 0"
    yield inequality("a*m*x^2/(sigma^2 + m*x^2) == 1 - s", where)


@claim("Le Cam")
def le_cam() -> Findings:
    """The best test errs at least as often as Le Cam's bound says, and at most by the affinity."""
    yield search("(1 - sqrt(1 - (1 - H2)^(2*n)))/2 <= best_test <= (1 - H2)^n/2", COINS)


@step("Le Cam")
def two_forms() -> Findings:
    """A = BC²ⁿ above 4δ(1 − δ) forces an error above δ, and the bound h on 2H² is at most u."""
    yield inequality("(1 - sqrt(1 - A))/2 > delta", "0 < delta < 1/2, 4*delta*(1 - delta) < A <= 1")
    yield inequality("2*(1 - (4*delta)^(1/(2*n))) <= log(1/delta)/n", "0 < delta < 1/4, n >= 1")


@claim("Second moment of q")
def second_moment() -> Findings:
    """The 57 of DLSV23's Lemma 36 can be (16/3)(1 − t)/(1 − 3t)."""
    yield search(
        "second_q <= 16/3*(1 - t)/(1 - 3*t)*(sigma^2 + B^2)", TAME, ["ratio <= 2", "shift <= r/4"]
    )


@step("Second moment of q")
def distances() -> Findings:
    """If q keeps what p trims, its radius s and mean m give the factors 2 and 3/2 of the proof."""
    domain = ["0 <= m <= 1/4", "s >= 1 - m"]
    yield inequality("s + m <= 2*(s - m)", domain)
    yield inequality("s <= 3/2*(s - m)", domain)


@claim("Optimal partner")
def optimal_partner() -> Findings:
    """The optimal partner is admissible, nearly meets its dual bound, and beats the sharp one."""
    yield search(INDISTINGUISHABLE, _OPTIMAL)
    yield search("ratio <= 2", _OPTIMAL)
    yield search("0.999*reachable <= shift <= reachable", _OPTIMAL)
    yield search(two_points.SHARP_SEPARATION, _OPTIMAL)


@step("Optimal partner")
def dual_function() -> Findings:
    """The bound ψ(v) on the Lagrangian, with s = √f, and the affinity beside a strong pole."""
    yield inequality("2*s - v*s^2 <= 1/v", ["s >= 0", "v > 0"])
    yield inequality("2*s - v*s^2 <= 2*sqrt(2) - 2*v", ["0 <= s <= sqrt(2)", "v <= 1/sqrt(2)"])
    yield inequality(
        "(1 - 2*m)*(1 - m) == (beta - sqrt(2)*m)^2",
        ["m == (1 - beta^2)/(3 - 2*sqrt(2)*beta)", "0 < beta < 1"],
    )


@claim("Sharp constant")
def sharp_constant() -> Findings:
    """Theorem 2 of DLSV23 holds with (1 − t)(√11 − 1)/5 for 1/32, when u ≤ 0.1 and δ ≤ 0.005."""
    yield search("shift >= c*(1 - t)*eps", _SHARP, maximize="c", printed=_BEST)
    yield search(INDISTINGUISHABLE, [*_SHARP, _SHARP_WIDE])
    yield search("ratio <= 2", [*_SHARP, _SHARP_WIDE])


@claim("Sharp constant")
def elsewhere() -> Findings:
    """The same construction gives smaller constants for larger δ and u."""
    yield search(two_points.MODERATE_SEPARATION, _SHARP_WIDE)
    yield search(two_points.SMALL_SAMPLE_SEPARATION, _SHARP_WIDE)


@step("Sharp constant")
def least_ratio() -> Findings:
    """The proof's ratio F is at least (√11 − 1)/5, at ω = 1 and along the curve. Here x = √v."""
    yield constant("(x^2 + 1)/(1 + sqrt(10)*x) >= c", ["x >= 0"], maximize="c", printed=_BEST)
    curve = ["v == 1.6 - (1 - s^2)^2", "0 <= s <= 1"]
    yield inequality(f"(v*(1 + s)^2 + 1.6 - v)/(1 - s^2 + (1 + s)*sqrt(10*v)) >= {_BEST}", curve)
    yield inequality("(sqrt(t*W) + sqrt(10*t*V))^2 <= 11*t*(V + W)", "t > 0, V >= 0, W >= 0")
    yield inequality("(1 - sqrt(1 + y))^2 <= y^2/(1 + sqrt(1 - b))^2", "0 <= b <= 1, -b <= y <= b")
    yield inequality("(1 + 5/2*c^2)/(1 + 5*c) == c", f"c == {_BEST}")


@step("Sharp constant")
def normalising_is_free() -> Findings:
    """For u ≤ 0.1 the normalising factor costs nothing, and δ ≤ 0.005 gives h ≥ 1.6 t."""
    yield inequality(f"{_BEST}*(1 + sqrt(11*0.045*0.4) + sqrt(0.4)) <= 1")
    yield inequality(
        "2*(1 - exp(-u/2*(1 - log(4)/log(1/delta)))) >= 1.6*0.45*u",
        ["0 < u <= 0.1", "0 < delta <= 0.005"],
    )


@step("Sharp constant")
def no_larger_constant() -> Findings:
    """On one Bernoulli law, no admissible q does better by a millionth."""
    pair = Pair("bernoulli(p=9.553478e-6)", 10**6, "1e-6", "optimal")
    yield evaluation(f"reachable/eps <= {_BEST} + 1e-6", pair)

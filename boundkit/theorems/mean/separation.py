"""How far apart the means of two indistinguishable laws can be, and what that costs an estimator.

DLSV23 asks for n and delta to be "small enough". The explicit ranges here are proved in
docs/proofs/partner.md.
"""

from fractions import Fraction

from sympy import Rational, exp, log, sqrt

from ...sources import BOUNDKIT, DLSV23
from ...symbolic.symbols import Quantity, decimal, delta, hold, n, root
from ...symbolic.theorem import Theorem

eps = Quantity("eps", r"\epsilon_{n,\delta}(p)", "the error function of p", nonnegative=True)
shift = Quantity(
    "shift", r"\lvert\mu_q - \mu_p\rvert", "the distance between the two means", nonnegative=True
)
worse_error = Quantity(
    "worse_error",
    r"\max(e_p, e_q)",
    "the larger of an estimator's errors on p and on q, each at confidence 1 - delta",
    nonnegative=True,
)
u = Quantity("u", "u")
t = Quantity("t", "t")
h = Quantity("h", "h")

RATE = {u: log(1 / delta) / n}
_TRIM_AND_BUDGET = {
    **RATE,
    t: decimal("0.45") * u,
    h: 2 * hold(1 - exp(log(4 * delta) / (2 * n))),
}
_RANGE = [delta <= decimal("0.24"), u <= Rational(16, 9)]
_PARTNER = (
    "Let p have a finite mean and not be a point mass. Some law q other than p has dq/dp <= 2, "
    "(1 - H^2(p, q))^(2n) >= 4 delta, and a mean this far from that of p."
)

THEOREM_2 = Theorem(
    "indistinguishable-partner",
    source=DLSV23.at("Theorem 2"),
    form="lower",
    subject=shift,
    bound=eps / 32,
    where=RATE,
    assumes=_RANGE,
    setting=_PARTNER,
    note="Departure: the range is explicit, point masses are excluded, and q is that of "
    "Definition 4 with 1/7 in place of 1/8. The q as printed can fall short, down to eps/33.95.",
)

COROLLARY_3 = Theorem(
    "two-point-lower-bound",
    source=DLSV23.at("Corollary 3"),
    form="lower",
    subject=worse_error,
    bound=eps / 64,
    where=RATE,
    assumes=_RANGE,
    setting="Let q be the partner of p from Theorem 2. This holds for every estimator of the mean "
    "from n samples.",
    note="It bounds the worse of p and q, and says nothing about p alone. Departure: q is the "
    "repaired partner; with the q of Definition 4 as printed the statement is false.",
)

SHARP_SEPARATION = Theorem(
    "sharp-partner",
    source=BOUNDKIT.at("sharp constant in Theorem 2 of DLSV23"),
    form="lower",
    subject=shift,
    bound=hold(1 - t) * hold((sqrt(11) - 1) * hold(Rational(1, 5))) * eps,
    where=_TRIM_AND_BUDGET,
    assumes=[u <= decimal("0.1"), h >= decimal("1.6") * t],
    setting=_PARTNER,
    note="The last condition follows from delta <= 0.005. No constant above (sqrt(11) - 1)/5 = "
    "0.4633 holds for all small u.",
)

MODERATE_SEPARATION = Theorem(
    "sharp-partner-large-delta",
    source=BOUNDKIT.at("sharp construction at large delta"),
    form="lower",
    subject=shift,
    bound=hold(1 - t) * root(h / (11 * t)) * eps,
    where=_TRIM_AND_BUDGET,
    assumes=[u <= decimal("0.1"), delta < Rational(1, 4)],
    setting=_PARTNER,
)

SMALL_SAMPLE_SEPARATION = Theorem(
    "sharp-partner-small-n",
    source=BOUNDKIT.at("sharp construction at small n"),
    form="lower",
    subject=shift,
    bound=hold(1 - t) * root(h / (11 * t)) * eps / hold(1 + sqrt(h)),
    where=_TRIM_AND_BUDGET,
    assumes=[t < 1, delta < Rational(1, 4)],
    setting=_PARTNER,
)


def unmet_range(theorem: Theorem, size: int, level: Fraction) -> tuple[str, ...]:
    """The conditions on n and delta that fail, for a theorem whose other symbols are errors."""
    numbers = {**dict.fromkeys(theorem.parameters, 1), "n": size, "delta": level}
    return tuple(x.replace("u <=", "log(1/delta)/n <=") for x in theorem.unmet(**numbers))

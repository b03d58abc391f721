"""Sharper forms of Theorem 2 and Fact 1 of DLSV23, proved in docs/proofs/partner.md."""

from sympy import Rational, exp, log, sqrt

from ...sources import BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, decimal, delta, hold, n, root
from .quantities import (
    AFFINITY,
    ANY_TEST,
    PARTNER,
    RATE,
    eps,
    h2,
    shift,
    test_error,
    u,
)

t = Quantity("t", "t")
h = Quantity("h", "h")
overlap = Quantity("overlap", "A")

_TRIM_AND_BUDGET = {
    **RATE,
    t: decimal("0.45") * u,
    h: 2 * hold(1 - exp(log(4 * delta) / (2 * n))),
}

SHARP_SEPARATION = Theorem(
    "sharp-partner",
    source=BOUNDKIT.at("sharp constant in Theorem 2 of DLSV23"),
    form="lower",
    subject=shift,
    bound=hold(1 - t) * hold((sqrt(11) - 1) * hold(Rational(1, 5))) * eps,
    where=_TRIM_AND_BUDGET,
    assumes=[u <= decimal("0.1"), h >= decimal("1.6") * t],
    setting=PARTNER,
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
    setting=PARTNER,
)

SMALL_SAMPLE_SEPARATION = Theorem(
    "sharp-partner-small-n",
    source=BOUNDKIT.at("sharp construction at small n"),
    form="lower",
    subject=shift,
    bound=hold(1 - t) * root(h / (11 * t)) * eps / hold(1 + sqrt(h)),
    where=_TRIM_AND_BUDGET,
    assumes=[t < 1, delta < Rational(1, 4)],
    setting=PARTNER,
)

LE_CAM = Theorem(
    "le-cam",
    source=BOUNDKIT.at("Le Cam's form of Fact 1"),
    form="lower",
    subject=test_error,
    bound=overlap / (2 * hold(1 + sqrt(1 - overlap))),
    where={overlap: AFFINITY ** (2 * n)},
    assumes=[h2 <= 1],
    setting=ANY_TEST,
    note="It exceeds delta < 1/2 exactly when overlap > 4 delta (1 - delta).",
)

LIKELIHOOD_RATIO = Theorem(
    "likelihood-ratio-test",
    source=BOUNDKIT.at("the Bhattacharyya bound"),
    form="upper",
    subject=test_error,
    bound=AFFINITY**n,
    assumes=[h2 <= 1],
    setting="The test sees n independent samples from p or from q, and names the law under which "
    "they are more likely.",
)

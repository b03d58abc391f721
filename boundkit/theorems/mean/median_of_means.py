"""Two radii of median-of-means beside Proposition 14, proved in docs/proofs/median-of-means.md."""

from sympy import ceiling, floor

from ...sources import BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, hold, n, root
from .quantities import (
    LOG_GROUPS,
    k,
    trim_bias,
    trim_sigma,
)

m = Quantity("m", "m", "the size of a group", positive=True, integer=True)
s = Quantity("s", "s", "the chance that one group may fail on one side", positive=True)
tau = Quantity("tau", r"\tau", "the trimmed mass", nonnegative=True)

EQUAL_GROUPS = Theorem(
    "median-of-means-equal-groups",
    source=BOUNDKIT.at("Proposition 14 for equal groups"),
    setting="Any median of the means of k groups of floor(n/k) independent samples each. The law "
    "is trimmed as in Definition 1.",
    bound=trim_bias + 3 * trim_sigma / root(floor(n / k)),
    where={k: ceiling(LOG_GROUPS)},
    assumes=[n >= k],
)

SHARPER = Theorem(
    "median-of-means-sharper",
    source=BOUNDKIT.at("exact binomial tail"),
    setting="Any median of the means of k groups of m independent samples, where "
    "P(Binomial(k, s) >= k/2) <= delta/2. The law is trimmed by any mass tau.",
    bound=trim_bias + trim_sigma * root((1 - s) / (m * hold((1 - tau) ** m - hold(1 - s)))),
    assumes=[s < 1, tau < 1, (1 - tau) ** m > 1 - s],
    note="For groups of unequal size, the largest of their radii holds.",
)

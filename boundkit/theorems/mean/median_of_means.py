"""Two radii of median-of-means beside Proposition 14, proved in docs/proofs/median-of-means.md."""

from functools import partial

from ...sources import MEDIAN_OF_MEANS
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import SYMBOLS

_SYMBOLS = [
    *SYMBOLS,
    Quantity("m", "m", "the size of a group", positive=True, integer=True),
    Quantity("s", "s", "the chance that one group may fail on one side", positive=True),
    Quantity("tau", r"\tau", "the trimmed mass", nonnegative=True),
]
state = partial(Theorem, topic="heavy", symbols=_SYMBOLS)

EQUAL_GROUPS = state(
    "median-of-means-equal-groups",
    about="radius for equal groups",
    source=MEDIAN_OF_MEANS.at(),
    setting="Any median of the means of k groups of floor(n/k) independent samples each. The law "
    "is trimmed as in Definition 1.",
    bound="trim_bias + 3*trim_sigma/sqrt(floor(n/k))",
    where=["k == ceil(4.5*log(1/delta))"],
    assumes=["n >= k"],
)

SHARPER = state(
    "median-of-means-sharper",
    about="radius by the binomial tail",
    source=MEDIAN_OF_MEANS.at(),
    setting="Any median of the means of k groups of m independent samples, where "
    "P(Binomial(k, s) >= k/2) <= delta/2. The law is trimmed by any mass tau.",
    bound="trim_bias + trim_sigma*sqrt((1 - s)/(m*((1 - tau)^m - (1 - s))))",
    assumes=["s < 1", "tau < 1", "(1 - tau)^m > 1 - s"],
    note="For groups of unequal size, the largest of their radii holds.",
)

"""The statements of DLSV23, in the paper's order.

The paper asks for n and delta to be "small enough". The explicit ranges here are proved in
docs/proofs/partner.md and docs/proofs/median-of-means.md.
"""

from functools import partial

from ...sources import DLSV23
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import ANY_TEST, PARTNER, SYMBOLS, shift, test_error, worse_error

_real_n = Quantity("n", "n", "the number of samples, which need not be whole", positive=True)
state = partial(Theorem, topic="lower", symbols=SYMBOLS)
_RANGE = ["delta <= 0.24", "u <= 16/9"]

ERROR_FUNCTION = state(
    "error-function",
    topic="heavy",
    symbols=[*SYMBOLS, _real_n],
    about="the benchmark error of one law",
    source=DLSV23.at("Definition 1"),
    form="equal",
    subject=Quantity("eps", r"\epsilon_{n,\delta}(p)", "the error function of the law p"),
    bound="trim_bias + trim_sigma*sqrt(4.5*log(1/delta)/n)",
    assumes=["0.45*log(1/delta)/n < 1"],
    setting="The law p has a finite mean. Trimming removes from it the mass "
    "0.45 log(1/delta)/n that lies farthest from that mean.",
    note="Departure: the paper does not treat atoms. Those at the edge of the trimmed interval "
    "all keep the same fraction of their mass, so that exactly the stated mass goes.",
)
TRIM_MASS = ERROR_FUNCTION.assumes[0].lhs

THEOREM_2 = state(
    "indistinguishable-partner",
    about="distance to a partner's mean",
    source=DLSV23.at("Theorem 2"),
    form="lower",
    subject=shift,
    bound="eps/32",
    where=["u == log(1/delta)/n"],
    assumes=_RANGE,
    setting=PARTNER,
    note="Departure: the range is explicit, point masses are excluded, and q is that of "
    "Definition 4 with 1/7 in place of 1/8. The q as printed can fall short, down to eps/33.95.",
)

COROLLARY_3 = state(
    "two-point-lower-bound",
    about="error on a law or its partner",
    source=DLSV23.at("Corollary 3"),
    form="lower",
    subject=worse_error,
    bound="eps/64",
    where=["u == log(1/delta)/n"],
    assumes=_RANGE,
    setting="Let q be the partner of p from Theorem 2. This holds for every estimator of the mean "
    "from n samples.",
    note="It bounds the worse of p and q, and says nothing about p alone. Departure: q is the "
    "repaired partner; with the q of Definition 4 as printed the statement is false.",
)

FACT_1 = state(
    "hellinger-test",
    about="error of every test",
    source=DLSV23.at("Fact 1"),
    form="lower",
    subject=test_error,
    bound="exp(2*n*log1p(-hellinger_squared))/4",
    assumes=["hellinger_squared < 1"],
    setting=ANY_TEST,
    note="The inequality is strict. So if log(1 - hellinger_squared) >= log(4 delta)/(2n), no test "
    "has both errors at most delta.",
)

PROPOSITION_14 = state(
    "median-of-means",
    topic="heavy",
    about="radius for any finite mean",
    source=DLSV23.at("Proposition 14"),
    setting="The median of the means of k groups, into which n independent samples are split as "
    "evenly as possible. The law is trimmed as in Definition 1.",
    bound="trim_bias + 3*trim_sigma*sqrt(4.5*log(1/delta)/n)",
    where=["k == 2*ceil((4.5*log(1/delta) - 1)/2) + 1"],
    assumes=["delta <= 0.13", "n >= 4*k"],
    note="Departure: the paper takes 4.5 log(1/delta) groups of equal size, which rarely exist. "
    "Here k is the next odd number, and the two hypotheses keep the constant unchanged.",
)

PARETO_BOUND = state(
    "neighbourhood-pareto-bound",
    about="error on a neighbourhood",
    source=DLSV23.at("Theorem 16"),
    form="lower",
    subject=Quantity("error_on_p", "e_p", "the estimator's error on p, at confidence 1 - delta"),
    bound="min(eps_third, eps)/320",
    where=["u == log(1/delta)/n"],
    assumes=["delta <= 0.24", "u <= 2/9"],
    setting="Take an estimator that, on every law q in Definition 15's neighbourhood of p, has an "
    "error of at most this same function of q. Then it cannot do better on p.",
    note="Departure: the range and the constant kappa = 320 are explicit. Where Proposition 14 "
    "applies too, median-of-means is (960, 3)-neighbourhood optimal.",
)

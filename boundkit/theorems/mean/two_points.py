"""Sharper forms of Theorem 2 and Fact 1 of DLSV23, proved in docs/proofs/partner.md."""

from functools import partial

from ...sources import PARTNERS
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import ANY_TEST, PARTNER, SYMBOLS, shift, test_error

_SYMBOLS = [*SYMBOLS, Quantity("overlap", "A")]

_TRIM_AND_BUDGET = ["u == log(1/delta)/n", "t == 0.45*u", "h == 2*(1 - exp(log(4*delta)/(2*n)))"]
state = partial(Theorem, topic="lower", symbols=_SYMBOLS, form="lower", source=PARTNERS.at())

SHARP_SEPARATION = state(
    "sharp-partner",
    about="distance with the sharp constant",
    subject=shift,
    bound="(1 - t)*((sqrt(11) - 1)/5)*eps",
    where=_TRIM_AND_BUDGET,
    assumes=["u <= 0.1", "h >= 1.6*t"],
    setting=PARTNER,
    note="The last condition follows from delta <= 0.005. No constant above (sqrt(11) - 1)/5 = "
    "0.4633 holds for all small u.",
)

MODERATE_SEPARATION = state(
    "sharp-partner-large-delta",
    about="that distance at a large δ",
    subject=shift,
    bound="(1 - t)*sqrt(h/(11*t))*eps",
    where=_TRIM_AND_BUDGET,
    assumes=["u <= 0.1", "delta < 1/4"],
    setting=PARTNER,
)

SMALL_SAMPLE_SEPARATION = state(
    "sharp-partner-small-n",
    about="that distance at a small n",
    subject=shift,
    bound="(1 - t)*sqrt(h/(11*t))*eps/(1 + sqrt(h))",
    where=_TRIM_AND_BUDGET,
    assumes=["t < 1", "delta < 1/4"],
    setting=PARTNER,
)

LE_CAM = state(
    "le-cam",
    about="error of every test, sharper",
    subject=test_error,
    bound="overlap/(2*(1 + sqrt(1 - overlap)))",
    where=["overlap == (1 - hellinger_squared)^(2*n)"],
    assumes=["hellinger_squared <= 1"],
    setting=ANY_TEST,
    note="It exceeds delta < 1/2 exactly when overlap > 4 delta (1 - delta).",
)

LIKELIHOOD_RATIO = state(
    "likelihood-ratio-test",
    about="error that one test attains",
    form="upper",
    subject=test_error,
    bound="(1 - hellinger_squared)^n",
    assumes=["hellinger_squared <= 1"],
    setting="The test sees n independent samples from p or from q, and names the law under which "
    "they are more likely.",
)

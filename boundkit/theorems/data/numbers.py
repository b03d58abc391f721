"""Intervals for the mean of numbers in a known range."""

from functools import partial

from ...sources import INTERVALS, VT26, WR24
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from ..classical import width

miss = Quantity("miss", r"\Pr[\mu < L]", "the chance that the mean is below the limit L")
reach = Quantity("reach", r"\max(\bar x - L, U - \bar x)", "the distance from the mean to a limit")
_SYMBOLS = [
    width,
    Quantity("z", "z", "at least the 1 - δ/2 quantile of the normal law", positive=True),
]

_MIRROR = "An upper limit is the mirror image, and an interval spends δ/2 on each limit."
state = partial(Theorem, topic="numbers", symbols=_SYMBOLS, form="upper")

GAFFKE = state(
    "gaffke",
    about="interval from the data alone",
    source=VT26.at("the main theorem"),
    subject=miss,
    bound="delta",
    setting="A fixed number n of samples are independent, have the mean μ, and are at least a. "
    "Their laws may differ. L is the δ quantile of D₀a + Σ Dᵢxᵢ, where D is uniform on the simplex "
    "with n + 1 entries.",
    note=f"{_MIRROR} On zeros and ones it is Clopper and Pearson's. Gaffke conjectured this in "
    "2005, and the proof is a 2026 preprint.",
)

BETTING = state(
    "betting",
    about="interval at any stopping time",
    source=WR24.at("the capital process"),
    subject=miss,
    bound="delta",
    setting="Each sample is at least a, and has the mean μ given the ones before it. Stakes bₖ(m) "
    "in [0, 1], and weights πₖ of sum at most 1, are fixed in advance. The wealth is "
    "W(m) = Σₖ πₖ Πᵢ (1 + bₖ(m)(xᵢ - m)/(m - a)). At any stopping time, L is a point up to which "
    "W(m) ≥ 1/δ for every m.",
    note=f"{_MIRROR} The stakes are in docs/proofs/intervals.md.",
)

GAFFKE_WIDTH = state(
    "gaffke-width",
    about="the widest Gaffke interval",
    source=INTERVALS.at(),
    subject=reach,
    bound="width*max(z/(2*sqrt(n)) + 2/n, ((n + 3)*sqrt(3/n)/2 + 3)/n)",
    assumes=["erfc(z/sqrt(2)) <= delta"],
    setting="[L, U] is Gaffke's interval at the level δ, for any n numbers in a range.",
)

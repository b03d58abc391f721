"""Norm bounds from a law's own cumulant function. The proofs are in docs/proofs/known-law.md."""

from functools import partial

from ...sources import BLM13, KNOWN_LAW
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import norm

_SYMBOLS = [
    Quantity("rim", "R", "any positive number", positive=True),
    Quantity("height", "H", "at most m·min(px²/2, log(1 - p + p cosh x))", positive=True),
    Quantity("log_mean", r"\log N", "at least Σⱼ log E exp(nKⱼ(Vⱼ))", nonnegative=True),
    Quantity("up", "a_+", "any positive number", positive=True),
    Quantity("down", "a_-", "any positive number", positive=True),
    Quantity("k_up", "K(a_+)", "at least K(up)", nonnegative=True),
    Quantity("k_down", "K(-a_-)", "at least K(-down)", nonnegative=True),
    Quantity("share", "s", "any number in (0, 1)", positive=True),
]
state = partial(Theorem, topic="vectors", symbols=_SYMBOLS, subject=norm)

LAW_MIXING = state(
    "law-mixing",
    about="radius from a law's cumulants",
    source=KNOWN_LAW.at(),
    bound="rim*max(y, sqrt(y))/n",
    where=["y == (log_mean + log(1/delta))/height"],
    setting="The n vectors are independent, with mean μ, and log E exp⟨x - μ, v⟩ ≤ Σⱼ Kⱼ(vⱼ). "
    "Each Vⱼ is x/R times a sum of m independent steps, which are ±1 with probability p/2 each and "
    "otherwise 0. The numbers m, p and x may depend on j.",
    note="With p = 1 and the same m and x throughout, V is a sum of random signs. As m grows it "
    "tends to Gaussian mixing.",
)

CHERNOFF = state(
    "chernoff",
    about="radius from cumulants on the line",
    source=BLM13.at("Section 2.2 (on both sides)"),
    bound="max((k_up + log(1/(share*delta))/n)/up, (k_down + log(1/((1 - share)*delta))/n)/down)",
    assumes=["share < 1"],
    setting="The n numbers are independent, with mean μ, and log E exp(t(x - μ)) ≤ K(t).",
)

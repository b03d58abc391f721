"""Norm bounds from a law's own cumulant function. The proofs are in docs/proofs/known-law.md."""

from sympy import Max, log

from ...sources import BLM13, BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, n, root
from .quantities import norm

rim = Quantity("rim", "R", "any positive number", positive=True)
height = Quantity("height", "H", "at most m·min(px²/2, log(1 - p + p cosh x))", positive=True)
log_mean = Quantity("log_mean", r"\log N", "at least Σⱼ log E exp(nKⱼ(Vⱼ))", nonnegative=True)
up = Quantity("up", "a_+", "any positive number", positive=True)
down = Quantity("down", "a_-", "any positive number", positive=True)
k_up = Quantity("k_up", "K(a_+)", "at least K(up)", nonnegative=True)
k_down = Quantity("k_down", "K(-a_-)", "at least K(-down)", nonnegative=True)
share = Quantity("share", "s", "any number in (0, 1)", positive=True)
_y = Quantity("y")

LAW_MIXING = Theorem(
    "law-mixing",
    source=BOUNDKIT.at("mixing over random walks"),
    subject=norm,
    bound=rim * Max(_y, root(_y), evaluate=False) / n,
    where={_y: (log_mean + log(1 / delta)) / height},
    setting="The n vectors are independent, with mean μ, and log E exp⟨x - μ, v⟩ ≤ Σⱼ Kⱼ(vⱼ). "
    "Each Vⱼ is x/R times a sum of m independent steps, which are ±1 with probability p/2 each and "
    "otherwise 0. The numbers m, p and x may depend on j.",
    note="With p = 1 and the same m and x throughout, V is a sum of random signs. As m grows it "
    "tends to Gaussian mixing.",
)

CHERNOFF = Theorem(
    "chernoff",
    source=BLM13.at("Section 2.2 (on both sides)"),
    subject=norm,
    bound=Max(
        (k_up + log(1 / (share * delta)) / n) / up,
        (k_down + log(1 / ((1 - share) * delta)) / n) / down,
        evaluate=False,
    ),
    assumes=[share < 1],
    setting="The n numbers are independent, with mean μ, and log E exp(t(x - μ)) ≤ K(t).",
)

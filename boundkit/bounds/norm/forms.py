"""What a user may know about a vector, and how each becomes GLP23's subgamma condition.

A form gives, for each w > 0, a stretch φ and a reach u such that x is (φΣ, C/u)-subgamma.
`balance(y)` is the w at which u²φ = y, which is where the mixing bounds are least.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from flint import arb


@dataclass(frozen=True)
class Form:
    """One hypothesis, in words and in LaTeX, with its conversion."""

    name: str
    words: str
    latex: str
    stretch: Callable[[arb], arb]
    reach: Callable[[arb], arb]
    balance: Callable[[arb], arb]


def _one(_: arb) -> arb:
    return arb(1)


def _bennett_balance(y: arb) -> arb:
    """Solve 2(exp(u) - 1 - u) = y, to the precision of a double."""
    if y > 1e20:
        return (y / 2).log()
    if y < 1e-3:
        s = y.sqrt()
        r = float(s)
        return s * (1 - r * (1 / 6 - r * (1 / 36 - r * (1 / 270 - r * (1 / 4320 + r / 17010)))))
    half = float(y) / 2
    u = math.log1p(half + math.sqrt(2 * half))
    for _ in range(5):
        u -= 1 - (u + half) / math.expm1(u)
    return arb(u)


def _bennett_stretch(u: arb) -> arb:
    """2(exp(u) - 1 - u)/u², as a series where that would cancel."""
    return u.hypgeom_1f1(1, 3) if u < 1e-3 else 2 * (u.expm1() - u) / (u * u)


_MGF = r"\log \operatorname{E} e^{\langle x_i - \mu, v\rangle}"

GLP23_FORM = Form(
    "glp23",
    "each vector is (Σ, C)-subgamma in the sense of GLP23: log E exp⟨x - μ, v⟩ ≤ vᵀΣv/2 "
    "whenever ‖Cv‖ ≤ 1",
    rf"\[ {_MGF} \le v^\top \Sigma v / 2 \] whenever $\lVert Cv\rVert \le 1$",
    stretch=_one,
    reach=_one,
    balance=_one,
)

BERNSTEIN_FORM = Form(
    "bernstein",
    "each vector is subgamma in the textbook (Bernstein) sense: log E exp⟨x - μ, v⟩ ≤ "
    "vᵀΣv / (2(1 - ‖Cv‖)) whenever ‖Cv‖ < 1",
    rf"\[ {_MGF} \le \frac{{v^\top \Sigma v}}{{2 - 2\lVert Cv\rVert}} \] "
    r"whenever $\lVert Cv\rVert < 1$",
    stretch=lambda w: 1 + w,
    reach=lambda w: w / (1 + w),
    balance=lambda y: (y + (y * (y + 4)).sqrt()) / 2,
)

# Here C = B·I. Bennett's inequality stretches less than the Bernstein form with C = (B/3)·I.
BOUNDED_FORM = Form(
    "bounded",
    "each vector has covariance at most Σ and lies within B of its mean: ‖x - μ‖ ≤ B",
    r"$x_i$ has covariance at most $\Sigma$ and $\lVert x_i - \mu\rVert \le B$",
    stretch=_bennett_stretch,
    reach=lambda w: w,
    balance=_bennett_balance,
)

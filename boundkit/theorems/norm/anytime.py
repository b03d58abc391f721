"""A radius that holds at every n at once. The proofs are in docs/proofs/anytime.md.

One supermartingale is averaged over many Gaussian priors, N(0, s(I - tΣ/‖Σ‖)⁻¹). The logarithm of
each average is at least τ‖S‖ - K, where S is the sum of the n errors. The first three theorems give
the cost K, one for each hypothesis, and the last makes a radius of all those lines.
"""

from functools import partial

from ...sources import EVERY_N
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .mixing import log_det
from .quantities import SYMBOLS, norm

cost = Quantity("cost", "K", "τ‖S‖ less the logarithm of the average over the prior")
_SYMBOLS = [
    *SYMBOLS,
    log_det,
    Quantity("s", "s", "the scale of the prior", positive=True),
    Quantity("t", "t", "the tilt of the prior, in [0, 1)", nonnegative=True),
    Quantity("tau", r"\tau", "any positive number", positive=True),
    Quantity("q", "q", "any number above 1", positive=True),
    Quantity(
        "least", r"\alpha", "at most Σ's least eigenvalue on its range, over ‖Σ‖", nonnegative=True
    ),
    Quantity("typical", r"\eta", "at most Tr Σ²/(‖Σ‖ Tr Σ), and not 0"),
    Quantity("mean_slope", r"\bar\tau", "Σ pⱼτⱼ, for any shares p", positive=True),
    Quantity("mean_cost", r"\bar K", "Σ pⱼ(Kⱼ + log(pⱼ/πⱼ)), for the priors' weights π"),
]

_GIVEN_THE_PAST = "Given those before it, each vector has mean μ and "
_PRIOR = ["z == t - n*s*op_norm", "r == s/(1 - max(z, least*z))"]
_SPREAD = "h == sqrt(2*r^2*c_gram^2 + 4*r*tau^2*c_norm^4)"
_CENTRE = "r*c_frobenius^2 + tau^2*c_norm^2"


def _determinants(x: str) -> str:
    """D is at least log det(I - xΣ/‖Σ‖) - log det(I - tΣ/‖Σ‖)."""
    convex = f"log1p(-typical*max({x}, 0))/typical"
    concave = f"typical*log1p(-min({x}, 0)) - (1 - typical)*min({x}, 0)"
    return f"D == log_det + trace/op_norm*({convex} + {concave})"


def _gaussian(x: str) -> str:
    """The cost if no part of the prior were cut off."""
    return f"D/2 + tau^2*(1 - min({x}, least*{x}))/(2*s)"


# What the direction of S costs a bounded vector, if its variance is at most α‖Σ‖, or else ‖Σ‖.
_ALONG_LEAST = "n*(W*(1 + least)/2 + V*least)/(1 + Y) + tau^2*(1 - t*least)/(2*s)"
_ALONG_TOP = "n*(W + V)/(1 + Y) + tau^2*(1 - t)/(2*s)"
state = partial(Theorem, topic="anytime", symbols=_SYMBOLS, subject=cost, source=EVERY_N.at())

GLP23_LINE = state(
    "anytime-line-glp23",
    about="a line under GLP23's condition",
    form="upper",
    bound=f"{_gaussian('z')} + log((g^2 + h^2)/(g^2 - h^2))",
    where=[*_PRIOR, _SPREAD, f"g == 1 - ({_CENTRE})", _determinants("z")],
    assumes=["t < 1", "h < g"],
    setting=_GIVEN_THE_PAST + "log E exp⟨x - μ, v⟩ ≤ vᵀΣv/2 whenever ‖Cv‖ ≤ 1.",
)

BERNSTEIN_LINE = state(
    "anytime-line-bernstein",
    about="a line under the Bernstein form",
    form="upper",
    bound=f"{_gaussian('x')} + log((q^2 + 1)/(q^2 - 1))",
    where=[
        *_PRIOR,
        _SPREAD,
        f"u == sqrt({_CENTRE} + q*h)",
        "x == t - n*s*op_norm/(1 - u)",
        _determinants("x"),
    ],
    assumes=["t < 1", "q > 1", "u < 1"],
    setting=_GIVEN_THE_PAST + "log E exp⟨x - μ, v⟩ ≤ vᵀΣv/(2 - 2‖Cv‖) whenever ‖Cv‖ < 1.",
)

BOUNDED_LINE = state(
    "anytime-line-bounded",
    about="a line for bounded vectors",
    form="upper",
    bound=f"D/2 + n*(log1p(Y) - Y/(1 + Y)) + max({_ALONG_LEAST}, {_ALONG_TOP})",
    where=[
        *_PRIOR,
        "beta == r*b^2/2",
        "kappa == expm1(beta)/beta",
        "m == min(trace, b^2/2)",
        "W == kappa*r*tau*sqrt(op_norm*m*(b^2 - m))/2",
        "V == exp(beta)*op_norm*(expm1(tau*b) - tau*b)/b^2",
        "Y == W + V + kappa*min(r, s)*trace/2",
        "x == t - n*s*op_norm*max(1, kappa/(1 + Y))",
        _determinants("x"),
    ],
    assumes=["t < 1", "b > 0"],
    setting=_GIVEN_THE_PAST + "covariance at most Σ, and lies within b of μ.",
    note="The dimension does not enter.",
)

ANYTIME = state(
    "anytime-norm",
    about="radius from those lines",
    subject=norm,
    bound="(mean_cost + log(1/delta))/(n*mean_slope)",
    setting="The priors, and their weights π of sum at most 1, are fixed in advance. Each has a "
    "line τⱼ‖S‖ - Kⱼ, from the theorem anytime-line for the hypothesis at hand.",
    note="With probability 1 - δ it holds for every n at once. The lines and the shares p, which "
    "add up to 1, may depend on n.",
)

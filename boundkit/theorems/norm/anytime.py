"""A radius that holds at every n at once. The proofs are in docs/proofs/anytime.md.

One supermartingale is averaged over many Gaussian priors, N(0, s(I - tΣ/‖Σ‖)⁻¹). The logarithm of
each average is at least τ‖S‖ - K, where S is the sum of the n errors. The first three theorems give
the cost K, one for each hypothesis, and the last makes a radius of all those lines.
"""

from sympy import Expr, Max, Min, exp, log
from sympy.codegen.cfunctions import expm1, log1p

from ...sources import BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, hold, n, root
from .mixing import log_det
from .quantities import b, c_frobenius, c_gram, c_norm, norm, op_norm, trace

s = Quantity("s", "s", "the scale of the prior", positive=True)
t = Quantity("t", "t", "the tilt of the prior, in [0, 1)", nonnegative=True)
tau = Quantity("tau", r"\tau", "any positive number", positive=True)
q = Quantity("q", "q", "any number above 1", positive=True)
least = Quantity(
    "least", r"\alpha", "at most Σ's least eigenvalue on its range, over ‖Σ‖", nonnegative=True
)
typical = Quantity("typical", r"\eta", "at most Tr Σ²/(‖Σ‖ Tr Σ), and not 0")
cost = Quantity("cost", "K", "τ‖S‖ less the logarithm of the average over the prior")
mean_slope = Quantity("mean_slope", r"\bar\tau", "Σ pⱼτⱼ, for any shares p", positive=True)
mean_cost = Quantity("mean_cost", r"\bar K", "Σ pⱼ(Kⱼ + log(pⱼ/πⱼ)), for the priors' weights π")
_x, _z, _r, _g, _h, _u, _m = (Quantity(name) for name in "xzrghum")
_D, _W, _V, _Y = (Quantity(name) for name in "DWVY")
_beta, _kappa = Quantity("beta"), Quantity("kappa")

_GIVEN_THE_PAST = "Given those before it, each vector has mean μ and "
_PRIOR = {_z: t - n * s * op_norm, _r: s / hold(1 - Max(_z, least * _z, evaluate=False))}
_SPREAD = {_h: root(2 * _r**2 * c_gram**2 + 4 * _r * tau**2 * c_norm**4)}
_centre = _r * c_frobenius**2 + tau**2 * c_norm**2


def _determinants(x: Expr) -> Expr:
    """At least log det(I - xΣ/‖Σ‖) - log det(I - tΣ/‖Σ‖)."""
    above, below = Max(x, 0, evaluate=False), Min(x, 0, evaluate=False)
    convex = log1p(-typical * above) / typical
    concave = typical * log1p(-below) - hold(1 - typical) * below
    return log_det + trace * hold(convex + concave) / op_norm


def _gaussian(x: Expr) -> Expr:
    """The cost if no part of the prior were cut off."""
    return _D / 2 + tau**2 * hold(1 - Min(x, least * x, evaluate=False)) / (2 * s)


def _along(a: Expr | int) -> Expr:
    """What the direction of S costs a bounded vector, if its variance is at most a‖Σ‖."""
    return hold(n * (_W * (1 + a) / 2 + _V * a) / (1 + _Y) + tau**2 * (1 - t * a) / (2 * s))


GLP23_LINE = Theorem(
    "anytime-line-glp23",
    source=BOUNDKIT.at("any time, under GLP23's condition"),
    form="upper",
    subject=cost,
    bound=_gaussian(_z) + log((_g**2 + _h**2) / (_g**2 - _h**2)),
    where=_PRIOR | _SPREAD | {_g: 1 - hold(_centre), _D: _determinants(_z)},
    assumes=[t < 1, _h < _g],
    setting=_GIVEN_THE_PAST + "log E exp⟨x - μ, v⟩ ≤ vᵀΣv/2 whenever ‖Cv‖ ≤ 1.",
)

BERNSTEIN_LINE = Theorem(
    "anytime-line-bernstein",
    source=BOUNDKIT.at("any time, under the Bernstein form"),
    form="upper",
    subject=cost,
    bound=_gaussian(_x) + log((q**2 + 1) / (q**2 - 1)),
    where=_PRIOR
    | _SPREAD
    | {_u: root(_centre + q * _h), _x: t - n * s * op_norm / (1 - _u), _D: _determinants(_x)},
    assumes=[t < 1, q > 1, _u < 1],
    setting=_GIVEN_THE_PAST + "log E exp⟨x - μ, v⟩ ≤ vᵀΣv/(2 - 2‖Cv‖) whenever ‖Cv‖ < 1.",
)

BOUNDED_LINE = Theorem(
    "anytime-line-bounded",
    source=BOUNDKIT.at("any time, for bounded vectors"),
    form="upper",
    subject=cost,
    bound=_D / 2
    + n * hold(log1p(_Y) - _Y / (1 + _Y))
    + Max(_along(least), _along(1), evaluate=False),
    where=_PRIOR
    | {
        _beta: _r * b**2 / 2,
        _kappa: expm1(_beta) / _beta,
        _m: Min(trace, b**2 / 2, evaluate=False),
        _W: _kappa * _r * tau * root(op_norm * _m * (b**2 - _m)) / 2,
        _V: exp(_beta) * op_norm * hold(expm1(tau * b) - tau * b) / b**2,
        _Y: _W + _V + _kappa * Min(_r, s, evaluate=False) * trace / 2,
        _x: t - n * s * op_norm * Max(1, _kappa / (1 + _Y), evaluate=False),
        _D: _determinants(_x),
    },
    assumes=[t < 1, hold(b) > 0],
    setting=_GIVEN_THE_PAST + "covariance at most Σ, and lies within b of μ.",
    note="The dimension does not enter.",
)

ANYTIME = Theorem(
    "anytime-norm",
    source=BOUNDKIT.at("any time"),
    subject=norm,
    bound=hold(mean_cost + log(1 / delta)) / (n * mean_slope),
    setting="The priors, and their weights π of sum at most 1, are fixed in advance. Each has a "
    "line τⱼ‖S‖ - Kⱼ, from the theorem anytime-line for the hypothesis at hand.",
    note="With probability 1 - δ it holds for every n at once. The lines and the shares p, which "
    "add up to 1, may depend on n.",
)

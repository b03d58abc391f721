"""Norm bounds from averaging the moment generating function over a measure on {‖Cv‖ ≤ 1}.

Each holds for every value of its free parameters. The proofs are in docs/proofs/mixing.md.
"""

from sympy import Max, exp, log

from ...sources import BOUNDKIT
from ...symbolic.symbols import Quantity, d, delta, hold, n, root
from ...symbolic.theorem import Theorem
from .quantities import SUBGAMMA, c_frobenius, c_gram, c_norm, norm, op_norm

t = Quantity("t", "t", "any number in (0, 1)", positive=True)
q = Quantity("q", "q", "any positive number", positive=True)
k = Quantity("k", "k", "any positive number", positive=True)
sphere = Quantity("sphere", "R", "the radius of the sphere", positive=True)
log_det = Quantity("log_det", r"\Lambda", "at least -log det(I - tΣ/‖Σ‖)", nonnegative=True)
bessel = Quantity("bessel", "F", "at most 0F1(; d/2; (sphere * radius)²/4)", positive=True)
_E, _D, _y = Quantity("E"), Quantity("D"), Quantity("y")

_variance = Max(op_norm / (n * t), _D / n**2, evaluate=False)

GAUSSIAN_MIXING = Theorem(
    "gaussian-mixing",
    source=BOUNDKIT.at("Gaussian mixing"),
    subject=norm,
    bound=root(_E * _variance),
    where={
        _E: log_det + 2 * log((1 + q**2) / delta),
        _D: c_frobenius**2 + _E * c_norm**2 + root(2 * c_gram**2 + 4 * _E * c_norm**4) / q,
    },
    assumes=[t < 1],
    setting=SUBGAMMA,
    note="For C = 0 and q near 0, this is Chernoff's bound for a Gaussian quadratic form.",
)

SHIFTED_MIXING = Theorem(
    "shifted-mixing",
    source=BOUNDKIT.at("shifted mixing"),
    subject=norm,
    bound=hold((_E + k) / 2) * root(_variance / k),
    where={
        _E: log_det + 2 * log(3 / delta),
        _D: c_frobenius**2 + k * c_norm**2 + 2 * root(c_gram**2 + 2 * k * c_norm**4),
    },
    assumes=[t < 1],
    setting=SUBGAMMA,
    note="As δ tends to 0 it is asymptotic to ‖C‖ log(1/δ)/n, half of the Gaussian mixing bound.",
)

SPHERE_MIXING = Theorem(
    "sphere-mixing",
    source=BOUNDKIT.at("sphere mixing"),
    form="tail",
    subject=norm,
    bound=exp(hold(log_det / 2 + d * hold(_y - 1 - log(_y)) / 2)) / bessel,
    where={_y: op_norm * sphere**2 / (n * d * t)},
    assumes=[t < 1, sphere * c_norm <= n, hold(op_norm) > 0],
    setting=SUBGAMMA,
    note="At the best t the numerator is at most exp(‖Σ‖R²/(2n)), with equality if Σ is a "
    "multiple of the identity.",
)

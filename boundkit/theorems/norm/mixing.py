"""Norm bounds from averaging the moment generating function over a measure on {‖Cv‖ ≤ 1}.

Each holds for every value of its free parameters. The proofs are in docs/proofs/mixing.md.
"""

from sympy import Max, log
from sympy.codegen.cfunctions import expm1

from ...sources import BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, d, delta, hold, n, root
from .quantities import SUBGAMMA, c_frobenius, c_gram, c_norm, norm, op_norm

t = Quantity("t", "t", "any number in (0, 1)", positive=True)
q = Quantity("q", "q", "any positive number", positive=True)
k = Quantity("k", "k", "any positive number", positive=True)
sphere = Quantity("sphere", "R", "the radius of the sphere", positive=True)
log_det = Quantity("log_det", r"\Lambda", "at least -log det(I - tΣ/‖Σ‖)", nonnegative=True)
bessel = Quantity("bessel", "F", "at most 0F1(; d/2; (sphere * radius)²/4)", positive=True)
head = Quantity("head", r"\rho_0", "the sphere mixing radius in some directions", nonnegative=True)
rest = Quantity("rest", "T'", "at least the trace of Σ in the others", nonnegative=True)
_E, _D, _m, _y = Quantity("E"), Quantity("D"), Quantity("m"), Quantity("y")

# 1 + (N - 1)/δ is Nm/δ for N = exp(Λ/2), which may itself overflow.
_subtracted = delta - (1 - delta) * expm1(-log_det / 2)
_variance = Max(op_norm / (n * t), _D / n**2, evaluate=False)

GAUSSIAN_MIXING = Theorem(
    "gaussian-mixing",
    source=BOUNDKIT.at("Gaussian mixing"),
    subject=norm,
    bound=root(_E * _variance),
    where={
        _m: _subtracted,
        _E: log_det + 2 * log((1 + q**2) * _m / delta),
        _D: c_frobenius**2 + _E * c_norm**2 + root(2 * c_gram**2 + 4 * _E * c_norm**4) / q,
    },
    assumes=[t < 1],
    setting=SUBGAMMA,
    note="For C = 0 and q near 0, this is at most Chernoff's bound for a Gaussian quadratic form.",
)

SHIFTED_MIXING = Theorem(
    "shifted-mixing",
    source=BOUNDKIT.at("shifted mixing"),
    subject=norm,
    bound=hold((_E + k) / 2) * root(_variance / k),
    where={
        _m: _subtracted,
        _E: log_det + 2 * log(3 * _m / delta),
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
    bound=expm1(hold(log_det / 2 + d * hold(_y - 1 - log(_y)) / 2)) / (bessel - 1),
    where={_y: op_norm * sphere**2 / (n * d * t)},
    assumes=[t < 1, sphere * c_norm <= n, hold(op_norm) > 0, bessel > 1],
    setting=SUBGAMMA,
    note="At the best t the exponent is at most ‖Σ‖R²/(2n), with equality if Σ is a multiple of "
    "the identity. d may be the rank of Σ.",
)

SPLIT_SPECTRUM = Theorem(
    "split-spectrum",
    source=BOUNDKIT.at("split spectrum"),
    subject=norm,
    bound=root(head**2 + rest / (n * delta)),
    setting=SUBGAMMA,
    note="Both terms are at the same δ, which a union bound would have to share between them.",
)

"""Norm bounds from averaging the moment generating function over a measure on {‖Cv‖ ≤ 1}.

Each holds for every value of its free parameters. The proofs are in docs/proofs/mixing.md.
"""

from functools import partial

from ...sources import MIXING
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, d
from .quantities import SUBGAMMA, SYMBOLS, norm

t = Quantity("t", "t", "any number in (0, 1)", positive=True)
log_det = Quantity("log_det", r"\Lambda", "at least -log det(I - tΣ/‖Σ‖)", nonnegative=True)
_SYMBOLS = [
    *SYMBOLS,
    t,
    log_det,
    d,
    Quantity("q", "q", "any positive number", positive=True),
    Quantity("k", "k", "any positive number", positive=True),
    Quantity("sphere", "R", "the radius of the sphere", positive=True),
    Quantity("bessel", "F", "at most 0F1(; d/2; (sphere * radius)²/4)", positive=True),
    Quantity("head", r"\rho_0", "the sphere mixing radius in some directions", nonnegative=True),
    Quantity("x", "h"),
    Quantity("rest", "T'", "at least the trace of Σ in the others", nonnegative=True),
]

# 1 + (N - 1)/δ is Nm/δ for N = exp(Λ/2), which may itself overflow.
_SUBTRACTED = "m == delta - (1 - delta)*expm1(-log_det/2)"
_VARIANCES = ["v_1 == op_norm/(n*t)", "v_2 == D/n^2"]
state = partial(Theorem, topic="vectors", symbols=_SYMBOLS, subject=norm, setting=SUBGAMMA)

GAUSSIAN_MIXING = state(
    "gaussian-mixing",
    about="subgamma radius from a spectrum",
    source=MIXING.at("Gaussian mixing"),
    bound="sqrt(E*max(v_1, v_2))",
    where=[
        _SUBTRACTED,
        "E == log_det + 2*log((1 + q^2)*m/delta)",
        "D == c_frobenius^2 + E*c_norm^2 + sqrt(2*c_gram^2 + 4*E*c_norm^4)/q",
        *_VARIANCES,
    ],
    assumes=["t < 1"],
    note="For C = 0 and q near 0, this is at most Chernoff's bound for a Gaussian quadratic form.",
)

SHIFTED_MIXING = state(
    "shifted-mixing",
    about="subgamma radius for a tiny δ",
    source=MIXING.at("shifted mixing"),
    bound="(E + k)/2*sqrt(max(v_1, v_2)/k)",
    where=[
        _SUBTRACTED,
        "E == log_det + 2*log(3*m/delta)",
        "D == c_frobenius^2 + k*c_norm^2 + 2*sqrt(c_gram^2 + 2*k*c_norm^4)",
        *_VARIANCES,
    ],
    assumes=["t < 1"],
    note="As δ tends to 0 it is asymptotic to ‖C‖ log(1/δ)/n, half of the Gaussian mixing bound.",
)

SPHERE_MIXING = state(
    "sphere-mixing",
    about="subgamma tail for a flat spectrum",
    source=MIXING.at("sphere mixing"),
    form="tail",
    bound="expm1(x)/(bessel - 1)",
    where=["y == op_norm*sphere^2/(n*d*t)", "x == log_det/2 + d*(y - 1 - log(y))/2"],
    assumes=["t < 1", "sphere*c_norm <= n", "op_norm > 0", "bessel > 1"],
    note="At the best t the exponent is at most ‖Σ‖R²/(2n), with equality if Σ is a multiple of "
    "the identity. d may be the rank of Σ.",
)

SPLIT_SPECTRUM = state(
    "split-spectrum",
    about="radius from leading directions",
    source=MIXING.at("split spectrum"),
    bound="sqrt(head^2 + rest/(n*delta))",
    note="Both terms are at the same δ, which a union bound would have to share between them.",
)

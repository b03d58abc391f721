"""Radii for the mean of vectors in a known ball. The proofs are in docs/proofs/from-data.md."""

from functools import partial

from ...sources import BLM13, FROM_DATA, MR26
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, d
from ..norm.quantities import norm, size

_SYMBOLS = [
    d,
    Quantity("reach", "R", "the radius of a ball that holds every sample", positive=True),
    size("trace", r"\hat T", "the trace of the sample covariance"),
    size("top", r"\hat\lambda", "the largest eigenvalue of the sample covariance"),
    size("partial", "S_k", "the sum of the sample covariance's k largest eigenvalues"),
    size("fourth", "M_k", "that sum for avg ‖e‖²eeᵀ, where e is a sample less their mean"),
    size("far", "B", "the distance from the sample mean to the farthest possible sample"),
    size("t", "t", "a bound that is already known on the error of the sample mean"),
    Quantity("op_norm", r"\lambda", "a bound on the largest eigenvalue of Σ", positive=True),
    size("total", "T", "a bound on the trace of Σ"),
    size("squares", "T_2", "a bound on the trace of Σ²"),
    size("cubes", "T_3", "a bound on the trace of Σ³"),
    Quantity("a", "a", "the stake, which is fixed in advance", positive=True),
    Quantity("rho", r"\rho", "the prior's precision is ρI - βΣ", positive=True),
    size("beta", r"\beta", "the weight of Σ in that precision"),
    Quantity("second", "Q"),
    Quantity("gain", "G"),
    Quantity("cost", "C"),
]
state = partial(Theorem, topic="data", symbols=_SYMBOLS, subject=norm)

_INDEPENDENT = (
    "The n vectors are independent, with mean μ and average covariance Σ, and lie in the unit "
    "ball. If they share one covariance, it holds at every n at once."
)

MCDIARMID = state(
    "mcdiarmid-in-a-ball",
    about="radius from the ball alone",
    source=BLM13.at("Theorem 6.2 (for the norm)"),
    bound="reach*(1 + sqrt(2*log(1/delta)))/sqrt(n)",
    assumes=["delta < 1"],
    setting="The n vectors are independent, with mean μ, and lie in a known ball.",
)

EMPIRICAL_BERNSTEIN = state(
    "empirical-bernstein-norm",
    about="radius from the sample's trace",
    source=MR26.at("Corollary 1"),
    bound="(psi*V/(4*reach) + 4*reach*log(2/delta))/(n*a)",
    where=["psi == -log1p(-a) - a", "V == reach^2 + n*trace + min(n*trace, 4*reach^2*log(n))"],
    assumes=["a <= 0.8"],
    setting="The vectors lie in a known ball, and each has the mean μ given those before it. It "
    "holds at every n at once.",
    note="Departure: the paper's V sums each vector's squared distance from the mean of those "
    "before it. This V is at least that in every order, so sorting the rows changes nothing.",
)

SPECTRUM = state(
    "spectrum-from-data",
    about="sums of Σ's eigenvalues",
    source=FROM_DATA.at("Step 1"),
    subject=Quantity("eigenvalue_sum", r"\lambda_1 + \dots + \lambda_k"),
    bound="partial + t^2 + psi*second/a + min(2, max(1, far) + t)^2*L/(n*a)",
    where=[
        "L == log(1/delta)",
        "psi == -log1p(-a) - a",
        "second == min(partial + t^2, (sqrt(fourth) + t*(sqrt(trace) + sqrt(partial))"
        " + t^2)^2/max(1, far - t)^2)",
    ],
    assumes=["a < 1"],
    setting=f"It bounds the sum of the k largest eigenvalues of Σ. {_INDEPENDENT} t may come from "
    "the data, if the chance that it fails is added to δ.",
)

SPECTRAL = state(
    "spectral-radius",
    about="radius from bounds on Σ",
    source=FROM_DATA.at("Step 2"),
    bound="sqrt((cost + log(1/delta))/gain)",
    where=[
        "c == max(0, 2*n/3 - beta)",
        "x == beta*op_norm/rho",
        "gain == n^2/(2*(rho + c*op_norm + n*(top + t^2)/3))",
        "cost == (d*log(1 + (c*total + n*(trace + t^2)/3)/(rho*d)) + beta*total/rho"
        " + squares*x^2/(2*op_norm^2) + cubes*(-log(1 - x) - x - x^2/2)/op_norm^3)/2",
    ],
    assumes=["beta*op_norm < rho", "delta < 1"],
    setting=f"{_INDEPENDENT} ρ and β are fixed in advance. The bounds on Σ and t may come from the "
    "data, if the chance that they fail is added to δ.",
    note="With several pairs (ρ, β), and weights of sum 1, the error is below each r at which the "
    "weighted sum of exp(gain·r² - cost) reaches 1/δ.",
)

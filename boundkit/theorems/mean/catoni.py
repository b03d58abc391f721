"""The radius of Catoni's estimator, and the scale at which it holds."""

from sympy import log

from ...sources import CATONI12
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, error, n, root, sigma

L = Quantity("L")
eta = Quantity("eta")

CATONI = Theorem(
    "catoni",
    source=CATONI12.at("Proposition 2.4"),
    setting="Catoni's estimator, tuned by catoni-scale, on n independent samples whose standard "
    "deviation is at most sigma.",
    subject=error,
    bound=sigma * root(2 * L / (n - 2 * L)),
    where={L: log(2 / delta)},
    assumes=[n > 2 * L],
)

CATONI_SCALE = Theorem(
    "catoni-scale",
    source=CATONI.source,
    setting="The estimator solves sum psi((x_i - theta)/scale) = 0 for theta, where "
    "psi(v) = sign(v) log(1 + |v| + v^2/2).",
    form="equal",
    subject=Quantity("scale", r"1/\alpha", "the scale of Catoni's estimator"),
    bound=root(n * (sigma**2 + eta**2) / (2 * L)),
    where={**CATONI.where, eta: CATONI.bound},
    assumes=CATONI.assumes,
)

"""The radius of Catoni's estimator, and the scale at which it holds."""

from functools import partial

from ...sources import CATONI12
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, sigma

state = partial(Theorem, topic="heavy", symbols=[sigma])
_RADIUS = "sigma*sqrt(2*L/(n - 2*L))"

CATONI = state(
    "catoni",
    about="radius of Catoni's estimator",
    source=CATONI12.at("Proposition 2.4"),
    setting="Catoni's estimator, tuned by catoni-scale, on n independent samples whose standard "
    "deviation is at most sigma.",
    bound=_RADIUS,
    where=["L == log(2/delta)"],
    assumes=["n > 2*L"],
)

CATONI_SCALE = state(
    "catoni-scale",
    about="the scale that tunes it",
    source=CATONI.source,
    setting="The estimator solves sum psi((x_i - theta)/scale) = 0 for theta, where "
    "psi(v) = sign(v) log(1 + |v| + v^2/2).",
    form="equal",
    subject=Quantity("scale", r"1/\alpha", "the scale of Catoni's estimator"),
    bound="sqrt(n*(sigma^2 + eta^2)/(2*L))",
    where=["L == log(2/delta)", f"eta == {_RADIUS}"],
    assumes=["n > 2*L"],
)

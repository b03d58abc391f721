"""The scalar steps of chi-square.md, contradiction.md and e-values.md in docs/proofs/."""

from .. import inequality, step
from ..claims import Findings


@step("Chi-square tail")
def contour() -> Findings:
    """The bounds on the panels, on the vertical part, on Gauss's rule and on Horner's."""
    yield inequality("s^2*(x^2 + y^2) <= 2*((1 - s*x)^2 + (s*y)^2)", ["|x| <= y"])
    yield inequality("1 + beta*(r^2 - 1) >= r^(2*beta)", ["0 <= beta <= 1", "r >= 1"])
    yield inequality("integral(r^(-B - 1), r, 1, inf) == 1/B", ["B > 0"])
    yield inequality("sum((3*q)^k/k, k, 2, inf) <= 18*q^2", ["0 <= q <= 1/4"])
    yield inequality("sum(4/3^k, k, m, inf) == 6/3^m", ["m >= 0"], integer="m")
    yield inequality("sum((4*k + 2)/(2^k*k!), k, 0, inf) < 7")


@step("Tests of hypotheses")
def levels() -> Findings:
    """Two quantiles bound a variance, a count has a Gaussian lower tail, and no bet gains."""
    yield inequality("(s - mu)^2 + (t - mu)^2 >= (t - s)^2/2")
    coin = ["X ~ bernoulli(p)", "0 < p < 1"]
    yield inequality("log(E[exp(-t*X)]) <= p*(t^2/2 - t)", [*coin, "t >= 0"])
    fair = ["0 < delta < 1", "t*(delta - p) >= 0"]
    yield inequality("E[exp(t*X)] <= 1 + delta*(exp(t) - 1)", [*coin, *fair])

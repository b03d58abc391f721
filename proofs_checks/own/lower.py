"""The lower bounds of docs/proofs/lower-bounds.md."""

from .. import claim, inequality, search, step
from ..claims import Findings
from ..glp23.vectors import SPECTRA


@claim("Lower bounds")
def attained() -> Findings:
    """No bound that holds under a hypothesis is below a quantile of a law that meets it."""
    yield search("lower_bound <= sphere_mixing", SPECTRA)


@step("Lower bounds")
def two_points() -> Findings:
    """The jump b with chance p, and −bp/(1 − p) otherwise, has mean 0 and variance b²p/(1 − p)."""
    where = ["b > 0", "0 < p <= 1/2"]
    yield inequality("p*b == (1 - p)*(b*p/(1 - p))", where)
    yield inequality("p*b^2 + (1 - p)*(b*p/(1 - p))^2 == b^2*p/(1 - p)", where)
    yield inequality("b*p/(1 - p) <= b", where)
    yield inequality("E[|X - p|^3] <= E[(X - p)^2]", ["X ~ bernoulli(p)", "0 < p < 1"])


@step("Lower bounds")
def rare_jumps() -> Findings:
    """The cumulant function of a rare jump is convex in s = u²/2, with a slope of at most 1."""
    where = ["K(s) == log(1 - p + p*exp(s))", "0 < p <= 1"]
    yield inequality("K'(s) <= 1", where)
    yield inequality("K''(s) >= 0", where)
    yield inequality("log(cosh(u)) <= u^2/2")
    yield inequality("diff(log(cosh(u))/u^2, u) <= 0 <= diff((cosh(u) - 1)/u^2, u)", ["u > 0"])
    yield inequality("diff(diff(log(cosh(sqrt(t))), t), t) <= 0", ["t > 0"])


@step("Lower bounds")
def longest_jump() -> Findings:
    """In the Bernstein form, a cell with r = cuᵢ and q = λ/(2κᵢ) allows the root of b² − rb = q."""
    yield inequality("b^2 - r*b == q", ["b == r/2 + sqrt(r^2/4 + q)", "r > 0", "q > 0"])


@step("Lower bounds")
def counts() -> Findings:
    """Rare counts merge, and a binomial mass over a Poisson mass is log-concave in the count."""
    yield inequality("(k - m)^2 >= (1 - 2*m)*k", ["k >= 1"])
    yield inequality("(n - k - 1)*p/(r*(1 - p)) <= (n - k)*p/(r*(1 - p))", ["0 < p < 1", "r > 0"])

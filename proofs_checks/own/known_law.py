"""The bounds from a known law, of docs/proofs/known-law.md."""

from .. import inequality, step
from ..claims import Findings


@step("Known law")
def one_walk() -> Findings:
    """The slope of log g in z = x². For p = 1 and p = 1/3, log g is the lower limit on H."""
    where = ["g(z) == 1 - p + p*cosh(sqrt(z))", "z > 0", "0 < p <= 1"]
    yield inequality("diff(log(g(z)), z) == p*sinh(sqrt(z))/(2*sqrt(z)*g(z))", where)
    yield inequality("log(cosh(x)) <= x^2/2")
    yield inequality("log((2 + cosh(x))/3) <= x^2/6")


@step("Known law")
def cumulants() -> Findings:
    """The cumulant functions of the table, and the terms of Weibull's, whose ratio falls."""
    yield inequality("log(E[exp(t*X)]) == t^2/2", "X ~ norm(0, 1)")
    yield inequality("log(E[exp(t*X)]) == -log(1 - t^2)", "X ~ laplace(0, 1), -1 < t < 1")
    yield inequality("log(E[exp(t*(X - a))]) == -a*(t + log(1 - t))", "X ~ gamma(a), a > 0, t < 1")
    yield inequality("log(E[exp(t*(X - m))]) == m*(exp(t) - 1 - t)", "X ~ poisson(m), m > 0")
    yield inequality("E[exp(t*(X - 1/2))] == sinh(t/2)/(t/2)", "X ~ uniform(0, 1), t != 0")
    yield inequality("E[X^i] == gamma(1 + i/k)", "X ~ weibull_min(k), k > 1, i >= 0")
    yield inequality("diff((1 + i/k)^(1/k)/(i + 1), i) <= 0", "k > 1, i >= 0")


@step("Known law")
def families() -> Findings:
    """The Laplace, gamma and Poisson laws have the Bernstein form with their own variances."""
    yield inequality("-log(1 - t^2) <= t^2/(1 - t)", ["0 <= t < 1"])
    yield inequality("-t - log(1 - t) <= t^2/(2*(1 - abs(t)))", ["-1 < t < 1"])
    yield inequality("exp(t) - 1 - t <= t^2/(2*(1 - abs(t)/3))", ["-3 < t < 3"])


@step("Known law")
def other_laws() -> Findings:
    """ψ is a mixture, its chord is within Bernstein's factor, and a uniform law is subgaussian."""
    yield inequality("integral((1 - s)*exp(s*u), s, 0, 1) == (exp(u) - 1 - u)/u^2", ["u != 0"])
    yield inequality("1 + u <= 1/(1 - u)", ["0 <= u < 1"])
    yield inequality("sinh(x)/x <= exp(x^2/6)", ["x > 0"])


@step("Known law")
def gaussian_moments() -> Findings:
    """The moments of a + bZ with a² + b² = 1 meet Bernstein's condition with c = 1/2."""
    where = ["Z ~ norm(0, 1)", "b == sqrt(1 - a^2)", "0 <= a <= 1"]
    yield inequality("E[(a + b*Z)^3] <= 3/2", where)
    yield inequality("E[(a + b*Z)^4] <= 3", where)
    yield inequality("2*a + 4*(1 - a^2) <= 5", ["0 <= a <= 1"])

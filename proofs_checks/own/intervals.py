"""The results of docs/proofs/intervals.md."""

from .. import claim, inequality, step
from ..claims import Findings


@claim("Interval from data")
def falling_wealth() -> Findings:
    """A bet's factor falls as m rises, so one m rules out all below it. Here o = m/(1 − m) = r²."""
    where = ["m == r^2/(1 + r^2)", "stake == k*r/(1 + k*r)", "r > 0", "k > 0"]
    yield inequality("1 - stake == 1/(1 + k*r)", where)
    yield inequality("1 - stake + stake/m == 1 + k/(r*(1 + k*r))", where)
    yield inequality("k/(s*(1 + k*s)) <= k/(r*(1 + k*r))", ["0 < r <= s", "k > 0"])


@step("Interval from data")
def credit_for_cells() -> Findings:
    """A sample at the share f of its cell counts as f samples at the top, with a Gaussian tail."""
    yield inequality("E[exp(-u*X)] == 1/(1 + u)", ["X ~ expon()", "u >= 0"])
    yield inequality("log(1 + f*u) >= f*log(1 + u)", ["0 <= f <= 1", "u >= 0"])
    yield inequality("log(1 + u) >= u - u^2/2", ["u >= 0"])
    yield inequality("inf(t^2*v/2 - t*sqrt(2*L*v), t, 0, inf) <= -L", ["L > 0", "v > 0"])


@step("Interval from data")
def worst_case_of_gaffke() -> Findings:
    """0 lies √3 standard deviations above the mean of S, and Pinsker's inequality holds.

    The first line is the race of two exponential terms, from which the recurrence for K follows.
    """
    yield inequality("P[u*X > v*Y] == u/(u + v)", "X ~ expon(), Y ~ expon(), u > 0, v > 0")
    yield inequality(
        "D^2 >= 3*((n + 3)/4 + D^2/(n + 3))", ["n >= 1", "D >= 0", "4*n*D^2 >= 3*(n + 3)^2"]
    )
    yield inequality(
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2", ["0 < p < 1", "0 < q < 1"]
    )


@step("Interval from data")
def worst_case_of_betting() -> Findings:
    """A bet loses at most (2κ − log(1 + 2κ))/4 on a coin whose mean is m."""
    yield inequality(
        "log(1 + m*t) - m*log(1 + t) <= m*(1 - m)*(t - log(1 + t))", "0 < m < 1, t > 0"
    )
    yield inequality("diff((t - log(1 + t))/t^2, t) <= 0", ["t > 0"])

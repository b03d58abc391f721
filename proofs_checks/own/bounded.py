"""The norm bounds of docs/proofs/bounded.md."""

import numpy as np
import scipy

import boundkit as bk

from .. import Family, claim, inequality, quantity, search, step
from ..claims import Findings


def _radius(method: str, mark: str, meaning: str) -> quantity:
    def radius(x: "TwoCoins") -> bk.Value:
        bound = np.linalg.norm(1 - x.masses) * (1 + 1e-9)
        vector = bk.Subgamma.from_bounded(covariance=x.masses * (1 - x.masses), bound=bound)
        return vector.radius(n=x.n, delta=x.delta, method=method, digits=8)

    return quantity(rf"\rho_{{\mathrm{{{mark}}}}}", meaning, radius)


class TwoCoins:
    """A vector of two independent coins, whose mean has a known law."""

    def __init__(self, first: float, second: float, n: int, delta: float):
        self.masses, self.n, self.delta = np.array([first, second]), n, delta

    def _quantile(self) -> float:
        counts = np.arange(self.n + 1)
        errors = np.hypot(*np.ix_(*(counts / self.n - p for p in self.masses))).ravel()
        chances = np.outer(*(scipy.stats.binom.pmf(counts, self.n, p) for p in self.masses))
        order = np.argsort(-errors)
        return float(errors[order][np.searchsorted(chances.ravel()[order].cumsum(), self.delta)])

    exact = quantity(r"\rho_{\mathrm{coins}}", "the 1 − δ quantile of the norm", _quantile)
    moments = _radius("moments", "mom", "the radius from the moment recursion")
    dimension_free = _radius("dimension_free", "free", "the dimension-free Bennett bound")
    cantelli = _radius("cantelli", "Cant", "the radius from Cantelli's inequality")


COINS = Family(
    TwoCoins,
    first=(1e-4, 0.5),
    second=(1e-4, 0.5),
    n=(2, 200),
    delta=(1e-12, 0.5),
    draws=30,
    steps=20,
)


@claim("Bounded vectors")
def moments() -> Findings:
    """No mean of coins exceeds the radius from the moment recursion, or Cantelli's."""
    yield search("exact <= moments", COINS)
    yield search("exact <= cantelli", COINS)


@step("Bounded vectors")
def one_step() -> Findings:
    """The steps of the recursion, with B = 1: the variance of q, an odd power, and the order 2."""
    yield inequality("x*(1 - x) <= m*(1 - m)", ["0 <= x <= m", "m <= 1/2"])
    yield inequality("x*(1 - x) <= 1/4")
    yield inequality("r <= (rho + r^2/rho)/2", ["r >= 0", "rho > 0"])
    yield inequality("z^a*q^b <= z^2", "-1 <= z <= 1, 0 <= q <= 1, a >= 2, b >= 1", integer="a, b")
    yield inequality("(r^2 + 2*r*z + q)^2 == r^4 + 4*r^3*z + 4*r*z*q + 4*r^2*z^2 + 2*r^2*q + q^2")


@step("Bounded vectors")
def by_parts() -> Findings:
    """The second moment past a point, on which Bentkus's bound rests, is a sum by parts."""
    yield inequality(
        "sum((j - n*p - a)^2*f(j), j, k, n)"
        " == (n*p*(1 - p) + a^2)*sum(f(j), j, k, n) + k*(1 - p)*f(k)*(k - n*p - p - 2*a)",
        ["f(j) == binomial(n, j)*p^j*(1 - p)^(n - j)", "0 < p < 1", "0 <= k <= n"],
        integer="k, n",
    )


@claim("Dimension-free Bennett")
def dimension_free() -> Findings:
    """No mean of coins exceeds the radius from a Gaussian prior and a shifted Gaussian."""
    yield search("exact <= dimension_free", COINS)


@step("Dimension-free Bennett")
def below_its_tangent() -> Findings:
    """The cumulant is bounded by a concave function of α, whose slope at 1 gives the cap on t."""
    where = ["M(a) == A + W*sqrt(a) + V*a", "A > 0", "W >= 0", "V >= 0", "a > 0"]
    yield inequality("diff(log(M(a)), a) == (W/sqrt(a) + 2*V)/(2*M(a))", where)
    yield inequality("diff(diff(log(M(a)), a), a) <= 0", where)
    yield inequality("exp(s*q) <= 1 + q*(exp(s*B^2) - 1)/B^2", "s > 0, B > 0, 0 <= q <= B^2")
    yield inequality("diff((exp(x) - 1 - x)/x^2, x) >= 0", ["x != 0"])

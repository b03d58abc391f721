"""The pairs of laws on which claims are tested, and the quantities of a pair."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb

from boundkit import strategies
from boundkit.arithmetic.balls import ball
from boundkit.arithmetic.caching import cached_property
from boundkit.arithmetic.inputs import exact
from boundkit.bounds.mean.error_function import error_balls, error_function, trim_mass
from boundkit.bounds.mean.partner.pair import Partner, partner
from boundkit.errors import UnmetHypothesisError
from boundkit.laws.base import Law
from boundkit.laws.convert import law
from boundkit.laws.discrete.finite import finite
from boundkit.laws.trimming import Trimming, trim_balls

from ..checks.instances import quantity
from ..checks.searching import Family

_EPS = r"\epsilon_{n,\delta}"


class Trimmed:
    """Two laws: p trimmed by the mass t, and q by 3t, as for a third of the samples."""

    p: Law
    q: Law
    mass: Any

    @cached_property
    def of_p(self) -> Trimming:
        return trim_balls(self.p, self.mass)

    @cached_property
    def of_q(self) -> Trimming:
        return trim_balls(self.q, 3 * self.mass)

    def kept_moment(self, measure: Law, centre: arb, order: int) -> arb:
        """The integral of (x - centre)^order over the part that the trimming of p keeps."""
        cut = self.of_p
        window = cut.mean - cut.radius, cut.mean + cut.radius
        total = measure.continuous_moments(*window, centre, order)[order]
        for i in (*cut.kept, *cut.boundary):
            x = self.p.atoms.point(i)
            moment = measure.ball_moments(x, x, centre, order, closed=(True, True))[order]
            total += moment * (1 if i in cut.kept else cut.keep)
        return total

    t = quantity("t", "the trimmed mass, 0.45 u", lambda x: x.mass)
    u = quantity("u", "log(1/δ)/n", lambda x: x.mass * 20 / 9)
    r = quantity("r", "the radius at which p is trimmed", lambda x: x.of_p.radius)
    B = quantity("B", "how far trimming moves the mean of p", lambda x: x.of_p.bias)
    sigma = quantity(r"\sigma^*", "the trimmed standard deviation", lambda x: x.of_p.sigma_star)
    S = quantity("S", "σ* √(4.5 u)", lambda x: x.sigma * ball(10 * x.t).sqrt())
    eps = quantity(rf"{_EPS}(p)", "the error function of p, B + S", lambda x: x.B + x.S)
    shift = quantity(
        r"|\mu_q - \mu_p|",
        "the distance between the means",
        lambda x: abs(x.q.ball_mean() - x.of_p.mean),
    )
    kept = quantity(
        r"p(\mathrm{kept})", "the mass that trimming keeps", lambda x: x.kept_moment(x.p, arb(0), 0)
    )
    tail = quantity(
        r"\mathrm{Tail}",
        "|∫ (x − μ_p) dp| over the part trimmed from p",
        lambda x: abs(x.kept_moment(x.p, x.of_p.mean, 1)),
    )
    r_q = quantity("r_q", "the radius at which q is trimmed by 3t", lambda x: x.of_q.radius)
    B_q = quantity("B_q", "how far trimming by 3t moves the mean of q", lambda x: x.of_q.bias)
    sigma_q = quantity(
        r"\sigma_q^*", "the standard deviation of q trimmed by 3t", lambda x: x.of_q.sigma_star
    )
    second_q = quantity(
        r"\mathbb{E}_{q^*}(X - \mu_p)^2",
        "the second moment of q trimmed by 3t, about the mean of p",
        lambda x: x.sigma_q * x.sigma_q + (gap := x.of_q.mu_star - x.of_p.mean) * gap,
    )
    eps_q = quantity(
        r"\epsilon_{n/3,\delta}(q)",
        "the error function of q with a third of the samples",
        lambda x: x.B_q + x.sigma_q * ball(30 * x.t).sqrt(),
    )
    inner = quantity("", "", lambda x: x.kept_moment(x.q, x.of_q.mean, 1))
    Out = quantity(
        r"\mathrm{Out}", "|∫ (x − μ_q) dq| over the part trimmed from p", lambda x: abs(x.inner)
    )
    Delta = quantity(
        r"\Delta",
        "how much ∫ (x − μ_q) dq differs between the parts kept for p and for q",
        lambda x: abs(x.inner - ball(1 - 3 * x.t) * x.of_q.shift),
    )


@dataclass(frozen=True)
class Tame(Trimmed):
    """Any two laws on the same atoms, as in Lemmas 32 and 36."""

    p: Law
    q: Law
    mass: Fraction

    def __str__(self) -> str:
        return (
            f"p = {self.p.label}, q = {'p' if self.q is self.p else self.q.label}, t = {self.mass}"
        )

    @property
    def ratio(self) -> Fraction:
        base = dict(self.p.atoms)
        return max(mass / base[x] for x, mass in self.q.atoms)


class Pair(Trimmed):
    """A law and the partner that `boundkit.partner` builds for it."""

    def __init__(self, p: Any, n: int, delta: Any, method: str) -> None:
        self.p, self.n, self.delta, self.method = law(p), n, exact(delta, "delta"), method

    def __str__(self) -> str:
        return f"p = {self.p.label}, n = {self.n}, δ = {float(self.delta):g}"

    @cached_property
    def built(self) -> Partner:
        return partner(self.p, n=self.n, delta=self.delta, method=self.method, digits=12)

    @cached_property
    def q(self) -> Law:  # type: ignore[override]
        return self.built.law

    @cached_property
    def mass(self) -> arb:
        return trim_mass(self.n, self.delta)

    eps = quantity(
        Trimmed.eps.tex, Trimmed.eps.meaning, lambda x: error_balls(x.p, x.n, x.delta)[1]
    )
    eps_more = quantity(
        r"\epsilon_{1.1 n,\delta}(p)",
        "the error function of p with a tenth more samples",
        lambda x: error_function(x.p, n=Fraction(11 * x.n, 10), delta=x.delta),
    )
    shift = quantity(
        Trimmed.shift.tex, Trimmed.shift.meaning, lambda x: abs(x.built.mean_shift.ball())
    )
    H2 = quantity("H^2", "the squared Hellinger distance", lambda x: x.built.hellinger_squared)
    ratio = quantity(r"\sup dq/dp", "the largest ratio of q to p", lambda x: x.built.max_ratio)
    a = quantity("a", "the slope of the tilt in Case 2", lambda x: x.built.a)
    b = quantity("b", "the factor that normalises the tilt", lambda x: x.built.b)
    var_p = quantity(r"\sigma_p^2", "the variance of p", lambda x: x.p.ball_variance())
    var_q = quantity(r"\sigma_q^2", "the variance of q", lambda x: x.q.ball_variance())
    floor = quantity(
        r"e_{\min}",
        "the error that no estimator beats on both p and q",
        lambda x: x.built.lower_bound or 0,
    )
    reachable = quantity(
        r"\sup_q |\mu_q - \mu_p|",
        "a certified limit on the shift of any q with dq/dp ≤ 2 that is as hard to tell from p",
        lambda x: x.built.best_possible.as_bound("upper"),
    )
    room = quantity(
        r"\sup_q q(X \ne \mu_p)",
        "the most mass that a q with dq/dp ≤ 2 can put off the mean of p",
        lambda x: 2 * (1 - dict(x.p.atoms).get(x.p.exact_mean, 0)),
    )


def _size(rate: float, delta: float) -> int:
    """The least n at which u is at most `rate`."""
    return math.ceil(math.log(1 / delta) / rate)


def _normalised(points: list[float], weights: list[Any]) -> Law:
    masses = [exact(weight, "a weight") for weight in weights]
    total = sum(masses)
    return finite([exact(x, "an atom") for x in points], [mass / total for mass in masses])


def _five_atoms(t: float, bulk: float, split: float, **rare: float) -> tuple[list[Any], list[Any]]:
    """A bulk of two atoms, and three atoms whose masses are near t, where trimming bites."""
    points = [0.0, bulk, -rare["left"], 1.0, rare["right"]]
    shares = [float(f"{t * rare[name]:.3g}") for name in ("m_left", "m_one", "m_right")]
    return points, [1 - exact(split, "split"), split, *shares]


def _finite_pair(method: str, rate: float, delta: float, **shape: float) -> Pair:
    p = _normalised(*_five_atoms(0.45 * rate, **shape))
    return Pair(p, _size(rate, delta), delta, method)


def _named_pair(method: str, p: Law, rate: float, delta: float) -> Pair:
    return Pair(p, _size(rate, delta), delta, method)


def _tame_pair(t: float, f_left: float, f_one: float, f_right: float, **shape: float) -> Tame:
    points, weights = _five_atoms(t, **shape)
    masses = [exact(weight, "a weight") for weight in weights]
    factors = [exact(f, "a factor") for f in (f_left, f_one, f_right)]
    rare = [mass * f for mass, f in zip(masses[2:], factors, strict=True)]
    # The bulk, of weight 1, makes up the difference, so that a factor of 2 stays 2.
    if (bulk := sum(masses) - sum(rare)) <= 0:
        raise UnmetHypothesisError("the rare atoms of q outweigh p")
    tilted = [masses[0] * bulk, masses[1] * bulk, *rare]
    return Tame(_normalised(points, masses), _normalised(points, tilted), exact(t, "t"))


_RARE = ("m_left", "m_one", "m_right")
_SHAPE = {
    "bulk": (1e-4, 1.0),
    "split": (0.05, 0.95),
    "left": (0.1, 100.0),
    "right": (1.001, 200.0),
    **dict.fromkeys(_RARE, (0.01, 3.0)),
}


def partners(
    method: str,
    most_rate: float,
    most_delta: float,
    draws: int = 40,
    steps: int = 20,
    named: int = 6,
) -> list[Family]:
    """Pairs from laws with five atoms, and from laws of the library's families."""
    sizes: dict[str, Any] = {"rate": (1e-5, most_rate), "delta": (1e-9, most_delta)}
    laws = strategies.finite_variance() | strategies.finite_mean()
    return [
        Family(partial(_finite_pair, method), **sizes, **_SHAPE, draws=draws, steps=steps),
        Family(partial(_named_pair, method), p=laws, **sizes, draws=named, steps=0),
    ]


# Definition 4 as printed, and with 1/7 for 1/8, each within the range of Theorem 16.
PRINTED = partners("printed", 0.222, 0.24)
REPAIRED = partners("repaired", 0.222, 0.24)
# The whole range of Theorem 2.
REPAIRED_WIDE = [*REPAIRED, partners("repaired", 1.777, 0.24)[0]]


def coins(method: str, most_rate: float) -> Family:
    """Bernoulli laws whose rare atom weighs a little more than t. They make the shift least."""

    def build(share: float, rate: float) -> Pair:
        return Pair(f"bernoulli(p={share * 0.45 * rate:.6g})", _size(rate, 0.001), "0.001", method)

    return Family(build, share=(1.1, 2.0), rate=(1e-4, most_rate), draws=10, steps=40)


# Continuous laws in Case 1.
HEAVY = Family(
    lambda b, n: Pair(f"pareto(b={b})", n, "0.01", "printed"),
    b=(1.02, 1.25),
    n=(100, 10**6),
    draws=6,
    steps=0,
)
TAME = Family(
    _tame_pair,
    t=(1e-5, 0.1),
    **dict.fromkeys(("f_left", "f_one", "f_right"), (0.0, 2.0)),
    **_SHAPE | dict.fromkeys(_RARE, (0.01, 10.0)),
    draws=150,
    steps=150,
)
CASE_1, CASE_2 = ["B > S"], ["B <= S", "S > 0"]
INDISTINGUISHABLE = "log(1 - H2) >= log(4*delta)/(2*n)"

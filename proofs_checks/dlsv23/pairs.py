"""The pairs of laws on which claims are tested, and the quantities of a pair."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import Any

from flint import arb

import boundkit as bk
from boundkit.laws import finite
from boundkit.numerics import cached_property

from .. import Family, quantity

_DIGITS = 30
_Weighted = tuple[list[float], list[Fraction]]
_EPS = r"\epsilon_{n,\delta}"


def atoms(points: Sequence[object], weights: Sequence[object]) -> bk.Law:
    """The law with these atoms, whose masses are in ratio to the weights."""
    masses = [decimal(weight) for weight in weights]
    total = sum(masses)
    return finite(map(decimal, points), [mass / total for mass in masses])


def decimal(x: object) -> Fraction:
    """The number that x prints as."""
    return Fraction(str(x))


def _balls(trimmed: object) -> SimpleNamespace:
    return SimpleNamespace(**{name: x.ball() for name, x in vars(trimmed).items()})


@dataclass(eq=False, repr=False)
class TwoLaws:
    """Any two laws: p trimmed by the mass t, and q by 3t, as for a third of the samples."""

    p: bk.Law
    q: bk.Law
    mass: Fraction

    def __str__(self) -> str:
        other = "p" if self.q is self.p else self.q.label
        return f"p = {self.p.label}, q = {other}, t = {self.mass}"

    def _trimmed(self, law: bk.Law, times: int) -> SimpleNamespace:
        return _balls(bk.trim(law, times * self.mass, digits=_DIGITS))

    @cached_property
    def of_p(self) -> SimpleNamespace:
        return self._trimmed(self.p, 1)

    @cached_property
    def of_q(self) -> SimpleNamespace:
        return self._trimmed(self.q, 3)

    def kept_moment(self, measure: bk.Law, centre: arb, order: int) -> arb:
        """The integral of (x - centre)^order over the part that the trimming of p keeps."""
        cut = self.of_p
        window = cut.mean - cut.radius, cut.mean + cut.radius
        total = measure.continuous_moments(*window, centre, order)[order]
        for x in map(self.p.atoms.point, range(len(self.p.atoms))):
            # An atom that all these digits cannot tell from the edge lies on it.
            if not (gap := abs(arb(str(x)) - cut.mean)) > cut.radius:
                moment = measure.ball_moments(x, x, centre, order, closed=(True, True))[order]
                total += moment * (1 if gap < cut.radius else cut.keep)
        return total

    def _ratio(self) -> Fraction:
        """For laws on the same atoms, as in Lemmas 32 and 36."""
        base = dict(self.p.atoms)
        return max(mass / base[x] for x, mass in self.q.atoms)

    ratio = quantity(r"\sup dq/dp", "the largest ratio of q to p", _ratio)
    t = quantity("t", "the trimmed mass, 0.45 u", lambda x: x.of_p.mass)
    u = quantity("u", "log(1/δ)/n", lambda x: x.t * 20 / 9)
    r = quantity("r", "the radius at which p is trimmed", lambda x: x.of_p.radius)
    B = quantity("B", "how far trimming moves the mean of p", lambda x: x.of_p.bias)
    sigma = quantity(r"\sigma^*", "the trimmed standard deviation", lambda x: x.of_p.sigma_star)
    S = quantity("S", "σ* √(4.5 u)", lambda x: x.sigma * (10 * x.t).sqrt())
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
        lambda x: x.B_q + x.sigma_q * (30 * x.t).sqrt(),
    )
    inner = quantity("", "", lambda x: x.kept_moment(x.q, x.of_q.mean, 1))
    Out = quantity(
        r"\mathrm{Out}", "|∫ (x − μ_q) dq| over the part trimmed from p", lambda x: abs(x.inner)
    )
    Delta = quantity(
        r"\Delta",
        "how much ∫ (x − μ_q) dq differs between the parts kept for p and for q",
        lambda x: abs(x.inner - (1 - 3 * x.t) * x.of_q.shift),
    )


class Pair(TwoLaws):
    """A law and the partner that `boundkit.partner` builds for it."""

    def __init__(self, p: bk.Law | str, n: int, delta: float | str, method: str) -> None:
        self.p, self.n, self.delta, self.method = bk.law(p), n, decimal(delta), method

    def __str__(self) -> str:
        return f"p = {self.p.label}, n = {self.n}, δ = {float(self.delta):g}"

    def _trimmed(self, law: bk.Law, times: int) -> SimpleNamespace:
        terms = bk.error_terms(law, n=Fraction(self.n, times), delta=self.delta, digits=_DIGITS)
        return SimpleNamespace(**vars(_balls(terms.trimmed)), eps=terms.eps.ball())

    built = quantity(
        "", "", lambda x: bk.partner(x.p, n=x.n, delta=x.delta, method=x.method, digits=12)
    )
    q = quantity("", "", lambda x: x.built.law)
    eps = replace(TwoLaws.eps, compute=lambda x: x.of_p.eps)
    shift = replace(TwoLaws.shift, compute=lambda x: abs(x.built.mean_shift.ball()))
    ratio = replace(TwoLaws.ratio, compute=lambda x: x.built.max_ratio)
    eps_more = quantity(
        r"\epsilon_{1.1 n,\delta}(p)",
        "the error function of p with a tenth more samples",
        lambda x: bk.error_function(x.p, n=Fraction(11 * x.n, 10), delta=x.delta),
    )
    H2 = quantity("H^2", "the squared Hellinger distance", lambda x: x.built.hellinger_squared)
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


def _five_atoms(t: float, bulk: float, split: float, **rare: float) -> _Weighted:
    """A bulk of two atoms, and three atoms whose masses are near t, where trimming bites."""
    points = [0.0, bulk, -rare["left"], 1.0, rare["right"]]
    shares = [Fraction(f"{t * rare[name]:.3g}") for name in _RARE]
    return points, [1 - decimal(split), decimal(split), *shares]


def _pair(method: str, rate: float, delta: float, p: bk.Law | None = None, **shape: float) -> Pair:
    law = atoms(*_five_atoms(0.45 * rate, **shape)) if p is None else p
    return Pair(law, _size(rate, delta), delta, method)


def _tame_pair(t: float, f_left: float, f_one: float, f_right: float, **shape: float) -> TwoLaws:
    points, masses = _five_atoms(t, **shape)
    factors = [decimal(f) for f in (f_left, f_one, f_right)]
    rare = [mass * f for mass, f in zip(masses[2:], factors, strict=True)]
    # The bulk, of weight 1, makes up the difference, so that a factor of 2 stays 2.
    if (bulk := sum(masses) - sum(rare)) <= 0:
        raise bk.UnmetHypothesisError("the rare atoms of q outweigh p")
    tilted = [masses[0] * bulk, masses[1] * bulk, *rare]
    return TwoLaws(atoms(points, masses), atoms(points, tilted), decimal(t))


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
    laws = bk.strategies.finite_variance() | bk.strategies.finite_mean()
    return [
        Family(partial(_pair, method), **sizes, **_SHAPE, draws=draws, steps=steps),
        Family(partial(_pair, method), p=laws, **sizes, draws=named, steps=0),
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

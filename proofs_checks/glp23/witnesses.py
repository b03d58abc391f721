"""Smoothed laws whose scores are known in closed form, so that balls can refute claims on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import acb, arb

from boundkit.numerics import quadrature

from .. import quantity
from .models import stated
from .scores import Shifted

Point = Sequence[Any]

# Past this distance from both atoms, the integrals below have less than `_TAILS` left.
_REACH, _TAILS = 16, 1e-30


@dataclass(frozen=True)
class SmoothedAtoms:
    """Atoms with weights in ratio to exp(log_weights), smoothed by R = Id."""

    points: Sequence[Point]
    log_weights: Sequence[int]

    def _terms(self, x: Point) -> list[Any]:
        """In ratio to the posterior of each atom."""
        gaps = ([a - b for a, b in zip(x, point, strict=True)] for point in self.points)
        return [
            (log_weight - sum((z * z for z in gap), arb(0)) / 2).exp()
            for gap, log_weight in zip(gaps, self.log_weights, strict=True)
        ]

    def density(self, x: Point) -> Any:
        mass = sum(arb(log_weight).exp() for log_weight in self.log_weights)
        return sum(self._terms(x)) / (mass * (2 * arb.pi()).sqrt() ** len(x))

    def score(self, x: Point) -> Any:
        """The last coordinate of −E[Z | X = x]."""
        terms = self._terms(x)
        pulls = (term * (point[-1] - x[-1]) for term, point in zip(terms, self.points, strict=True))
        return sum(pulls) / sum(terms)


@dataclass(frozen=True)
class Pointwise:
    """Lemmas B.9 and B.10 in the plane, at x = (first, 0), with ε = e₁/2, v = e₂ and k = 3."""

    law: SmoothedAtoms
    first: str
    k = 3

    def __str__(self) -> str:
        (a, b), (_, log_weight) = self.law.points, self.law.log_weights
        return (
            f"atoms {a} and {b} with weights 1 : exp({log_weight}), R = Id, "
            f"x = ({self.first}, 0), ε = (1/2, 0), v = g = (0, 1), k = 3"
        )

    def at(self, eps: int, g: int = 0) -> Point:
        return arb(self.first) + eps / 2, arb(g)

    def weighted(self, density_at: Point, score_at: Point) -> arb:
        """Relative to the density at x."""
        ratio = self.law.density(density_at) / self.law.density(self.at(0))
        size = abs(self.law.score(score_at))
        return arb(ratio * size * size * size)

    S_x = quantity("S(x)", "v′√R s(x)", lambda x: x.law.score(x.at(0)))
    S_eps = quantity(r"S(x + \varepsilon)", "v′√R s(x + ε)", lambda x: x.law.score(x.at(1)))
    back = quantity(
        r"A_{-\varepsilon}",
        "f_R(x − ε) |S(x − ε)|^k / f_R(x)",
        lambda x: x.weighted(x.at(-1), x.at(-1)),
    )
    ahead = quantity(
        r"A_{\varepsilon + g}",
        "f_R(x + ε + g) |S(x + ε + g)|^k / f_R(x), where g = √R v",
        lambda x: x.weighted(x.at(1, 1), x.at(1, 1)),
    )
    beside = quantity(
        r"A_{\pm g}",
        "the sum over both signs of f_R(x ± g) |S(x + ε ± g)|^k / f_R(x)",
        lambda x: sum(x.weighted(x.at(0, g), x.at(1, g)) for g in (1, -1)),
    )


class Skewed:
    """Two unequal atoms on the line, whose score has a third moment."""

    law, t = SmoothedAtoms([(0,), (2,)], [0, -2]), arb(1) / 16

    def __str__(self) -> str:
        return "atoms 0 and 2 with weights 1 : exp(-2), R = M = 1, ε = 0, t = 1/16"

    def expectation(self, of_score: Callable[[acb], acb]) -> arb:
        """For a function that is at most exp|s| in size. The integrand is meromorphic."""
        inside = quadrature(
            lambda x, _: self.law.density([x]) * of_score(self.law.score([x])),
            arb(-_REACH),
            arb(2 + _REACH),
            abs_tol=1e-15,
            rel_tol=1e-15,
        )
        return inside + arb(0, _TAILS)

    i = stated(Shifted.i, lambda x: x.expectation(lambda s: s * s))
    cumulant = stated(Shifted.cumulant, lambda x: x.expectation(lambda s: (s * x.t).exp()).log())


class Hidden:
    """f_R in ratio to N(0, diag(1, exp(2D²))) + exp(−3D²/2) N(D e₁, Id), with ε = e₁/2, v = e₂.

    Fisher information is convex, so i is at most the components' mean. It is at least the inverse
    of the variance, so κ ≤ exp(2D²). Where x₁ ≥ D + 2/D and 1 ≤ x₂ ≤ 2, the second component has
    posterior at least 1/2, and so S² ≥ 1/4.
    """

    D, tau = 80, Fraction(1, 4)

    def __str__(self) -> str:
        return (
            f"f_R in ratio to N(0, diag(1, exp(2D²))) + exp(-3D²/2) N((D, 0), Id), D = {self.D}, "
            "R = Id, ε = (1/2, 0), v = (0, 1)"
        )

    def _inflation(self) -> arb:
        D = arb(self.D)
        across = ((D + 2 / D - 0.5) / arb(2).sqrt()).erfc() / 2
        along = (-D * D - 2 * (-2 * D * D).exp()).exp() / (2 * arb.pi()).sqrt()
        # The first component's weight cancels.
        return across * along / 4 / ((-2 * D * D).exp() + (-3 * D * D / 2).exp())

    growth = quantity(r"\underline{\rho}", "a lower bound on E S(X + ε)²/i", _inflation)
    log_kappa = quantity(r"\overline{\log\kappa}", "an upper bound on log κ", lambda x: 2 * x.D**2)

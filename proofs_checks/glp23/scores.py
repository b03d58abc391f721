"""Smoothed laws on which claims about the score are tested, by quadrature in doubles."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import scipy

import boundkit as bk
from boundkit.bounds import chernoff_radius
from boundkit.laws import smooth
from boundkit.numerics import cached_property
from boundkit.theorems.location import quantities as symbols
from boundkit.theorems.location import score as lemmas

from .. import Family, quantity
from .models import Array, SmoothedModel, stated


@dataclass(eq=False)
class Shifted(SmoothedModel):
    """f_R with a quadrature rule, a shift `eps` and a unit vector `v`.

    `k` is the order of a moment, and `t` the argument of a moment generating function.
    """

    nodes: Array
    weights: Array
    log_density: Callable[[Array], Array]
    score: Callable[[Array], Array]
    eps: Array
    v: Array
    k: int
    t: float

    def mean(self, values: Array) -> Array:
        return self.weights @ values

    def power(self, scores: Array, k: int) -> float:
        """E |S|^k, from the scores at the nodes."""
        return float(self.mean(abs(scores @ self.g) ** k))

    def log_mgf(self, scores: Array, t: float) -> float:
        """Of S, centred."""
        y = t * (scores - self.mean(scores)) @ self.g
        return math.log1p(self.mean(np.expm1(y) - y))

    @cached_property
    def s(self) -> Array:
        return self.score(self.nodes)

    @cached_property
    def s_shifted(self) -> Array:
        return self.score(self.nodes + self.eps)

    @cached_property
    def zeta(self) -> Array:
        return np.expm1(self.log_density(self.nodes + self.eps) - self.log_density(self.nodes))

    @property
    def g(self) -> Array:
        return self.root_R @ self.v

    @cached_property
    def w(self) -> Array:
        """The vector for which W = w's."""
        return self.inverse @ self.root_M @ self.v

    def _bias(self) -> float:
        miss = self.inverse @ self.mean(self.s_shifted) + self.eps
        return float(np.linalg.norm(self.root_M @ miss))

    def _efficiency(self) -> float:
        spread = self.model.covariance() + self.root_R @ self.root_R
        return float(np.linalg.eigvals(self.information @ spread).real.min())

    j = quantity("j", "half the order k, rounded down", lambda x: x.k // 2)
    p = quantity("p", "an exponent, log(3κ) or 2", lambda x: max(2, math.log(3 * x.kappa)))
    tau = quantity(
        r"\tau", "ε′R⁻¹ε, for a shift ε", lambda x: np.sum(np.linalg.solve(x.root_R, x.eps) ** 2)
    )
    # It is nudged inside its range, which rounding could leave.
    i = quantity(
        "i", "E S(X)², where S = v′√R s for a unit v", lambda x: min(x.g @ x.information @ x.g, 1)
    )
    top = quantity(r"\|\sqrt{R}\,I_R\sqrt{R}\|", "r² I_r on the line", lambda x: x.whitened[-1])
    variance = quantity(
        r"\mathbb{E}\,\zeta^2", "E (f_R(X + ε)/f_R(X) − 1)²", lambda x: x.mean(x.zeta**2)
    )
    remainder = stated(
        lemmas.RATIO_REMAINDER.subject, lambda x: x.mean((x.zeta - x.s @ x.eps) ** 2)
    )
    bias = quantity(r"\mathrm{bias}", "the M-norm of E I_R⁻¹ s(X + ε) + ε", _bias)
    slope = quantity(
        r"\inf\partial_g S",
        "the least slope of S along √R v, over steps of 1/2",
        lambda x: 2 * ((x.score(x.nodes + x.g / 2) - x.s) @ x.g).min(),
    )
    moment = quantity(r"\mathbb{E}|S(X)|^k", "a moment of S", lambda x: x.power(x.s, x.k))
    even = stated(
        lemmas.SCORE_EVEN_MOMENT.subject, lambda x: x.i if x.j == 1 else x.power(x.s, 2 * x.j)
    )
    odd = stated(lemmas.SCORE_ODD_MOMENT.subject, lambda x: x.power(x.s, 2 * x.j + 1))
    cumulant = stated(lemmas.SCORE_MGF.subject, lambda x: x.log_mgf(x.s, x.t))
    shifted_moment = stated(lemmas.SHIFTED_MOMENT.subject, lambda x: x.power(x.s_shifted, x.k))
    second = quantity(
        r"\mathbb{E}\,S(X + \varepsilon)^2",
        "the second moment of S after the shift",
        lambda x: x.power(x.s_shifted, 2),
    )
    drift = stated(lemmas.VARIANCE_SHIFT.subject, lambda x: abs(x.second - x.i))
    shifted_cumulant = stated(lemmas.SHIFTED_MGF.subject, lambda x: x.log_mgf(x.s_shifted, x.t))
    vTv = quantity(r"v^\top T v", "E W(X)², where W = v′√M I_R⁻¹ s", lambda x: x.w @ x.root_M @ x.v)
    Cv = quantity(
        r"\|C v\|",
        "the scale of W, where C = R^(−1/2) I_R⁻¹ √M",
        lambda x: np.linalg.norm(x.C @ x.v),
    )
    W_moment = quantity(
        r"\mathbb{E}|W(X)|^k", "a moment of W", lambda x: x.mean(abs(x.s @ x.w) ** x.k)
    )
    shifted_W_moment = quantity(
        r"\mathbb{E}|W(X + \varepsilon)|^k",
        "a moment of W after the shift",
        lambda x: x.mean(abs(x.s_shifted @ x.w) ** x.k),
    )
    efficiency = quantity(
        r"\lambda_{\min}(I_R(\Sigma + R))", "the least eigenvalue of I_R (Σ + R)", _efficiency
    )
    kurtosis = quantity(
        r"\mathbb{E}(s^\top I_R^{-1} s)^2",
        "E (s′I_R⁻¹s)²",
        lambda x: x.mean((x.s @ x.inverse * x.s).sum(axis=1) ** 2),
    )


class OnTheLine(Shifted):
    """The same in one dimension, with a sample size at which Lemma A.1 can apply."""

    delta = Fraction(1, 20)

    @cached_property
    def deviations(self) -> Array:
        """Chernoff's radius for the mean of S(X + ε), above and below its expectation."""
        sides = (
            scipy.optimize.minimize_scalar(
                lambda t, sign=sign: (self.log_mgf(self.s_shifted, sign * t) + self.rate) / t,
                bounds=(0, 2),
                options={"xatol": 1e-4 * self.rate**0.5},
            )
            for sign in (1, -1)
        )
        return np.array([side.fun for side in sides])

    def _error(self) -> float:
        miss = self.mean(self.s_shifted).item() / self.fisher + self.eps.item()
        return float(max(self.deviations * self.r / self.i + [miss, -miss]))

    eps_max = stated(symbols.eps_max, lambda x: abs(x.eps.item()))
    n = quantity("n", "the sample size", lambda x: math.ceil(x.k * 4 / (x.tau * x.i)))
    rate = quantity(r"\tfrac{L}{n}", "log(2/δ)/n", lambda x: math.log(2 / x.delta) / x.n)
    gamma = quantity(
        r"\gamma",
        "nearly the largest γ that Lemma A.1 admits",
        lambda x: 0.999 * min((x.i / x.tau) ** 0.5, x.rate**0.5 / x.tau, x.rate**-0.5),
    )
    deviation = quantity(
        r"\mathrm{dev}",
        "Chernoff's radius at δ for the mean of n values S(X + ε)",
        lambda x: x.deviations.max(),
    )
    error = quantity(
        r"|\hat\lambda - \lambda|",
        "the error of Algorithm 1 at confidence 1 − δ, by the bias and Chernoff's radius",
        _error,
    )
    chernoff = quantity(
        r"\rho_{\mathrm{Chernoff}}",
        "the library's Chernoff radius for every start within ε",
        lambda x: chernoff_radius(smooth(x.model, x.r), eps_max=x.eps_max, n=x.n, delta=x.delta),
    )


def _on_the_line(model: bk.Law, smoothing: float, shift: float, k: int, t: float) -> OnTheLine:
    r = float(f"{smoothing * float(model.frame[1]):.3g}")
    law = smooth(model, r)
    places, offsets, weights = law.mesh.rule(1)
    nodes = law.centre + r * (law.mesh.score.low[:, None] + offsets)
    masses = weights * np.exp(law.mesh.log_density.at(places))
    heavy = masses > 1e-22
    return OnTheLine(
        model,
        root_R=np.array([[r]]),
        root_M=np.eye(1),
        information=np.array([[float(law.fisher)]]),
        nodes=nodes[heavy][:, None],
        weights=masses[heavy],
        log_density=lambda x: law.log_density(x[:, 0]),
        score=law.fast_score,
        eps=np.array([shift * r]),
        v=np.ones(1),
        k=k,
        t=t,
    )


def _unit(angle: float) -> Array:
    return np.array([math.cos(angle), math.sin(angle)])


_AXIS = np.arange(-30, 31) * 0.28
_DISC = np.array([(a, b) for a in _AXIS for b in _AXIS if a * a + b * b <= _AXIS[-1] ** 2])


def _in_the_plane(
    weight: float, gap: float, spread: float, shift: float, k: int, t: float, **angles: float
) -> Shifted:
    """An atom and a flat Gaussian, under a smoothing that is not spherical."""
    root_R, flat = np.diag([1, 1.5]), spread * _unit(angles["flat"])
    means = [np.zeros(2), root_R @ _unit(angles["far"]) * gap]
    model = bk.GaussianMixture(
        [1 - weight, weight], means, [np.zeros((2, 2)), np.outer(flat, flat)]
    )
    law, roots = model.smoothed(R=root_R**2), np.linalg.cholesky(model.covariances + root_R**2)
    parts = list(zip(model.weights, model.means, roots, strict=True))

    def log_density(x: Array) -> Array:
        logs = [
            np.log(w / np.linalg.det(root)) - (((x - mean) @ np.linalg.inv(root).T) ** 2).sum(1) / 2
            for w, mean, root in parts
        ]
        total: Array = np.logaddexp(*logs)
        return total

    bell = np.exp(-(_DISC**2).sum(axis=1) / 2)
    return Shifted(
        model,
        root_R,
        root_M=np.diag([1, 0.3]),
        information=law.fisher.matrix,
        nodes=np.concatenate([mean + _DISC @ root.T for _, mean, root in parts]),
        weights=np.outer(model.weights, bell / bell.sum()).ravel(),
        log_density=log_density,
        score=law.score,
        eps=root_R @ _unit(angles["towards"]) * shift,
        v=_unit(angles["along"]),
        k=k,
        t=t,
    )


# A shift of at most half the smoothing radius is τ ≤ 1/4.
_SHARED: dict[str, Any] = {"k": (2, 6), "t": [-1.3, -0.5, -0.1, 0.1, 0.5, 1.3]}
LINE = Family(
    _on_the_line,
    model=bk.strategies.location_models() | bk.strategies.discrete(),
    smoothing=(0.03, 3.0),
    shift=[-0.5, -0.2, -0.05, 0.05, 0.2, 0.5],
    **_SHARED,
    draws=30,
    steps=0,
)
PLANE = Family(
    _in_the_plane,
    weight=(1e-3, 0.9),
    gap=(0.0, 5.0),
    spread=(0.0, 1.2),
    shift=(0.05, 0.5),
    **dict.fromkeys(("flat", "far", "towards", "along"), (0.0, 6.283)),
    **_SHARED,
    draws=30,
    steps=20,
)
BOTH = [LINE, PLANE]

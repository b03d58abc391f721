"""Smoothed laws on which claims about the score are tested, by quadrature in doubles."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import scipy

from boundkit import strategies
from boundkit.arithmetic.caching import cached_property
from boundkit.arithmetic.floats import Array
from boundkit.bounds.location.chernoff import chernoff_radius
from boundkit.laws.base import Law
from boundkit.laws.multivariate.gaussian_mixture import GaussianMixture
from boundkit.laws.smoothing.smoothed import smooth

from ..checks.instances import quantity
from ..checks.searching import Family

_S, _SHIFTED = "S(X)", r"S(X + \varepsilon)"


@dataclass(frozen=True, eq=False)
class Shifted:
    """f_R with a quadrature rule, a shift `eps`, a unit vector `v` and the root of a metric M.

    `k` is the order of a moment, and `t` the argument of a moment generating function.
    """

    nodes: Array
    weights: Array
    log_density: Callable[[Array], Array]
    score: Callable[[Array], Array]
    information: Array
    root_R: Array
    root_M: Array
    eps: Array
    v: Array
    k: int
    t: float
    model: Any

    def mean(self, values: Array) -> Any:
        return self.weights @ values

    def log_mgf(self, values: Array, t: float) -> float:
        """Of the centred values."""
        y = t * (values - self.mean(values))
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

    @cached_property
    def whitened(self) -> Any:
        """The eigenvalues of R^(1/2) I_R R^(1/2), rising."""
        return np.linalg.eigvalsh(self.root_R @ self.information @ self.root_R)

    @property
    def g(self) -> Array:
        return self.root_R @ self.v

    @cached_property
    def w(self) -> Any:
        """The vector for which W = w's."""
        return np.linalg.solve(self.information, self.root_M @ self.v)

    def _bias(self) -> float:
        miss = np.linalg.solve(self.information, self.mean(self.s_shifted)) + self.eps
        return float(np.linalg.norm(self.root_M @ miss))

    def _efficiency(self) -> float:
        spread = self.model.covariance() + self.root_R @ self.root_R
        return float(np.linalg.eigvals(self.information @ spread).real.min())

    def _kurtosis(self) -> float:
        squares = (self.s * np.linalg.solve(self.information, self.s.T).T).sum(axis=1)
        return float(self.mean(squares**2))

    d = quantity("d", "the dimension", lambda x: len(x.v))
    j = quantity("j", "half the order k, rounded down", lambda x: x.k // 2)
    p = quantity("p", "an exponent, log(3κ) or 2", lambda x: max(2, math.log(3 * x.kappa)))
    tau = quantity(
        r"\tau", "ε′R⁻¹ε, for a shift ε", lambda x: np.sum(np.linalg.solve(x.root_R, x.eps) ** 2)
    )
    # Both are nudged inside their ranges, which rounding could leave.
    kappa = quantity(
        r"\kappa", "the largest w′R⁻¹w / w′I_R w", lambda x: (1 + 1e-9) / min(x.whitened[0], 1)
    )
    i = quantity(
        "i", "E S(X)², where S = v′√R s for a unit v", lambda x: min(x.g @ x.information @ x.g, 1)
    )
    top = quantity(r"\|\sqrt{R}\,I_R\sqrt{R}\|", "r² I_r on the line", lambda x: x.whitened[-1])
    t_norm = quantity(
        r"\|T\|",
        "the norm of T = √M I_R⁻¹ √M",
        lambda x: np.linalg.eigvalsh(x.root_M @ np.linalg.solve(x.information, x.root_M))[-1],
    )
    variance = quantity(
        r"\mathbb{E}\,\zeta^2", "E (f_R(X + ε)/f_R(X) − 1)²", lambda x: x.mean(x.zeta**2)
    )
    remainder = quantity(
        r"\mathbb{E}\,\Delta_\varepsilon^2",
        "E (f_R(X + ε)/f_R(X) − 1 − ε′s(X))²",
        lambda x: x.mean((x.zeta - x.s @ x.eps) ** 2),
    )
    bias = quantity(r"\mathrm{bias}", "the M-norm of E I_R⁻¹ s(X + ε) + ε", _bias)
    slope = quantity(
        r"\inf\partial_g S",
        "the least slope of S along √R v, over steps of 1/2",
        lambda x: 2 * ((x.score(x.nodes + x.g / 2) - x.s) @ x.g).min(),
    )
    moment = quantity(
        rf"\mathbb{{E}}|{_S}|^k", "a moment of S", lambda x: x.mean(abs(x.s @ x.g) ** x.k)
    )
    even = quantity(
        rf"\mathbb{{E}}\,{_S}^{{2j}}",
        "an even moment of S",
        lambda x: x.i if x.j == 1 else x.mean((x.s @ x.g) ** (2 * x.j)),
    )
    odd = quantity(
        rf"\mathbb{{E}}|{_S}|^{{2j+1}}",
        "an odd moment of S",
        lambda x: x.mean(abs(x.s @ x.g) ** (2 * x.j + 1)),
    )
    cumulant = quantity(
        rf"\log\mathbb{{E}}\,e^{{t {_S}}}", "log E exp(t S(X))", lambda x: x.log_mgf(x.s @ x.g, x.t)
    )
    shifted_moment = quantity(
        rf"\mathbb{{E}}|{_SHIFTED}|^k",
        "a moment of S after the shift",
        lambda x: x.mean(abs(x.s_shifted @ x.g) ** x.k),
    )
    second = quantity(
        rf"\mathbb{{E}}\,{_SHIFTED}^2",
        "the second moment of S after the shift",
        lambda x: x.mean((x.s_shifted @ x.g) ** 2),
    )
    drift = quantity(
        rf"|\mathbb{{E}}\,{_SHIFTED}^2 - i|",
        "how far the shift moves the second moment of S",
        lambda x: abs(x.second - x.i),
    )
    shifted_cumulant = quantity(
        r"K_\varepsilon(t)",
        "log E exp(t S(X + ε)), after centring",
        lambda x: x.log_mgf(x.s_shifted @ x.g, x.t),
    )
    vTv = quantity(r"v^\top T v", "E W(X)², where W = v′√M I_R⁻¹ s", lambda x: x.w @ x.root_M @ x.v)
    Cv = quantity(
        r"\|C v\|",
        "the scale of W, where C = R^(−1/2) I_R⁻¹ √M",
        lambda x: np.linalg.norm(np.linalg.solve(x.root_R, x.w)),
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
    kurtosis = quantity(r"\mathbb{E}(s^\top I_R^{-1} s)^2", "E (s′I_R⁻¹s)²", _kurtosis)


class OnTheLine(Shifted):
    """The same in one dimension, with a sample size at which Lemma A.1 can apply."""

    delta = Fraction(1, 20)

    @cached_property
    def deviations(self) -> Array:
        """Chernoff's radius for the mean of S(X + ε), above and below its expectation."""
        values = self.s_shifted @ self.g
        sides = (
            scipy.optimize.minimize_scalar(
                lambda t, sign=sign: (self.log_mgf(values, sign * t) + self.rate) / t,
                bounds=(0, 2),
                options={"xatol": 1e-4 * self.rate**0.5},
            )
            for sign in (1, -1)
        )
        return np.array([side.fun for side in sides])

    def _error(self) -> float:
        miss = self.mean(self.s_shifted).item() / self.fisher + self.eps.item()
        return float(max(self.deviations * self.r / self.i + [miss, -miss]))

    r = quantity("r", "the smoothing radius", lambda x: x.root_R.item())
    fisher = quantity("I_r", "the smoothed Fisher information", lambda x: x.information.item())
    iqr = quantity(
        r"\mathrm{IQR}", "the interquartile range", lambda x: np.ptp(x.model.quantile([0.25, 0.75]))
    )
    eps_max = quantity(r"\varepsilon", "the error of the start", lambda x: abs(x.eps.item()))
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


def _on_the_line(model: Law, smoothing: float, shift: float, k: int, t: float) -> OnTheLine:
    r = float(f"{smoothing * float(model.frame[1]):.3g}")
    law = smooth(model, r)
    places, offsets, weights = law.mesh.rule(1)
    nodes = law.centre + r * (law.mesh.score.low[:, None] + offsets)
    masses = weights * np.exp(law.mesh.log_density.at(places))
    heavy = masses > 1e-22
    return OnTheLine(
        nodes[heavy][:, None],
        masses[heavy],
        lambda x: law.log_density(x[:, 0]),
        law.fast_score,
        np.array([[float(law.fisher)]]),
        root_R=np.array([[r]]),
        root_M=np.eye(1),
        eps=np.array([shift * r]),
        v=np.ones(1),
        k=k,
        t=t,
        model=model,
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
    model = GaussianMixture([1 - weight, weight], means, [np.zeros((2, 2)), np.outer(flat, flat)])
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
        np.concatenate([mean + _DISC @ root.T for _, mean, root in parts]),
        np.outer(model.weights, bell / bell.sum()).ravel(),
        log_density,
        law.score,
        law.fisher.matrix,
        root_R,
        root_M=np.diag([1, 0.3]),
        eps=root_R @ _unit(angles["towards"]) * shift,
        v=_unit(angles["along"]),
        k=k,
        t=t,
        model=model,
    )


# A shift of at most half the smoothing radius is τ ≤ 1/4.
_SHARED: dict[str, Any] = {"k": (2, 6), "t": [-1.3, -0.5, -0.1, 0.1, 0.5, 1.3]}
LINE = Family(
    _on_the_line,
    model=strategies.location_models() | strategies.discrete(),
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

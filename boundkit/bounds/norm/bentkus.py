"""Bentkus's bound, which needs E(K - x)₊² for a binomial K with any number of trials.

With k the least whole number above x, c = p/(1 - p) and g(s) = (1 - s)^(k - 1)·(1 + cs)^(n - k),
the k-th smallest of n uniforms is p(1 - s) with density k·P(K = k)·g(s). Given s in (0, 1), K - k
is binomial with n - k trials of chance cs/(1 + cs).
"""

import math
from typing import Any

import numpy as np
import scipy
from flint import acb, arb, ctx

from ...numerics.balls import fraction
from ...numerics.binomial import binomial_mass, binomial_tail
from ...numerics.integrals import quadrature
from ...numerics.panels import gauss_rule
from ...numerics.search import crossing
from ...precision import workprec
from ...statements.theorem import Theorem
from ..method import Choice
from .bound import NormBound
from .spectra import Question

_MOST_LEVEL = 1e6  # past this log(1/δ), doubles cannot place x; no δ that a user gives is so small
_WITHIN = 1e-13


def _reach(slope: arb, k: int, level: float) -> arb:
    """An s past which g < exp(-level), as log g ≤ -slope·s - (k - 1)s²/2. At most 1."""
    steepness = slope + (slope * slope + 2 * (k - 1) * level).sqrt()
    return (2 * level / steepness).mid() if steepness > 2 * level else arb(1)


def _tail(k: int, n: int, p: arb, bits: int) -> arb:
    """P(K ≥ k) to about `bits` bits, by an integral where the sum would be long."""
    if k < 50 * bits:
        return binomial_tail(k, n, p)
    c = p / (1 - p)
    slope = k - 1 - (n - k) * c

    def g(s: acb, _: bool = False) -> acb:
        # Two large logarithms nearly cancel, so take them at the midpoint and bound the slope.
        mid = s.mid()
        rise = (mid - s) * (slope + (n - 1) * c * s) / ((1 - s) * (1 + c * s))
        return ((k - 1) * (-mid).log1p() + (n - k) * (c * mid).log1p() + rise).exp()

    end, tolerance = _reach(slope, k, bits + k.bit_length()), arb((1, -bits))
    near = quadrature(g, arb(0), end, rel_tol=tolerance, abs_tol=tolerance * end / bits)
    # log g is concave and starts at 0, so once below 0 it keeps falling.
    return k * binomial_mass(k, n, p) * (near + g(acb(end)).real.union(0))


def excess(n: int, p: arb, a: arb, bits: int) -> arb:
    """E(K - np - a)₊², from the tail of K and its first two moments there."""
    k, variance = math.floor(fraction((n * p + a).lower())) + 1, n * p * (1 - p)
    if k <= 0:
        return variance + a * a
    edge = k * (1 - p) * binomial_mass(k, n, p)
    return (variance + a * a) * _tail(k, n, p, bits) + edge * (k - n * p - p - 2 * a)


def _rough_moments(n: arb, p: arb, a: arb) -> tuple[arb, arb]:
    """About E(K - np - a)₊ and its mean square, for np + a in [0, n - 1]. n need not be whole."""
    k = max(math.floor(fraction(n * p + a)), 0) + 1
    rest, c = (n - k).max(0), p / (1 - p)
    slope, (nodes, weights) = k - 1 - rest * c, gauss_rule(48)
    end = float(_reach(slope, k, 45))
    s = (nodes + 1) / 2 * end
    cs, mean = float(c) * s, float(rest * c) * s
    # y - log(1 + y) is y²·2F1(1, 2; 3; -y)/2, which does not cancel.
    down, up = scipy.special.hyp2f1(1, 2, 3, [s, -cs])
    density = weights * np.exp(
        -float(slope) * s - (float(k - 1) * s * s * down + mean * cs * up) / 2
    )
    beyond = float(k - n * p - a) + mean / (1 + cs)
    ways = (k + rest + 1).lgamma() - arb(k).lgamma() - (rest + 1).lgamma()
    scale = (ways + k * p.log() + rest * (-p).log1p()).exp() * end / 2
    square = beyond**2 + mean / (1 + cs) ** 2
    return scale * float(density @ beyond), scale * float(density @ square)


def _chance(question: Question) -> arb:
    top = question.spectra.sigma.top
    return arb(top / (top + question.spectra.gram.top))


def search(_: Theorem, question: Question) -> Choice:
    """The best a is where the squared mean of (K - np - a)₊ is δ/2 times its mean square."""
    with workprec(ctx.prec + 2 * int(math.log2(float(question.n)))):
        n, p, level = arb(question.n), _chance(question), question.ell + arb.const_log2()
        sd, aim = (n * p * (1 - p)).sqrt(), level.min(_MOST_LEVEL)
        if n * p / (n * p + 1 - p) < (-aim).exp():  # then np + a < 0, as in Cantelli's inequality
            a = -sd / aim.expm1().sqrt()
            square = sd * sd + a * a
        else:
            unit = (sd * (2 * aim).sqrt() + aim).mid()

            def rising(v: float) -> float:
                first, second = _rough_moments(n, p, v * unit)
                return float((second / first**2).log() - aim)

            low, high = float(-sd.min(n * p) / unit), float((n - 1 - n * p) / unit)
            v = crossing(rising, 0.6, low, high, stride=0.2, within=_WITHIN)
            a = (v + 4 * _WITHIN) * unit  # the radius may be far steeper on the other side
            square = _rough_moments(n, p, a)[1]
        step = arb(question.spectra.gram.top).sqrt() / (1 - p)
        return Choice(step * (a + (square * level.exp()).sqrt()) / n, {"a": a.mid()})


class Bentkus(NormBound):
    """For a vector that lies on a line."""

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        values, bits = super().arguments(question, choice), ctx.prec + 2 * question.extra_bits
        with workprec(bits + 2 * values["n"].bit_length() + 64):
            return values | {"excess": excess(values["n"], _chance(question), values["a"], bits)}

"""The Chernoff radius of GLP23's Algorithm 1, from the cumulants of the smoothed score.

Given the start's error e, the estimate's error is a mean of copies of D = e - s(X - e)/I_r. With
K(e, t) = log E exp(t D), the radius is the larger, over the two signs, of

    min over t > 0 of [max over the ends e of cells of K(e, ±t) + h²/(8r²) + log(2/delta)/n] / t,

where cells of width h cover the errors that the start may make. The proof is in
docs/proofs/location-radius.md. K comes from quadrature, so the radius is not certified. Lengths
are in units of r below.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.polynomial import chebyshev

from ...errors import UnmetHypothesisError
from ...laws.smoothing.smoothed import Smoothed
from ...numerics.floats import Array, log_of
from ...value import Value
from .order_statistic import DIGITS

# The start's error and the tilt t/I_r both move mass towards the ends of the mesh. Within these
# limits, the integrand of E exp(t D) stays below exp(-60) beyond the ends.
MAX_ERROR = 4.0
_MAX_MOVE = 8.0
_MOST_CELLS = 2**17
_ERRORS = chebyshev.chebpts2(33)
_FIT = np.linalg.inv(chebyshev.chebvander(_ERRORS, len(_ERRORS) - 1))
_BATCH = 256  # panels


def _tilts(smoothed: Smoothed, reach: float, rate: float, count: int) -> Array:
    """Values of t around the best one for a Gaussian score, a row for each sign."""
    information = smoothed.unit_fisher
    top = min(4 * math.sqrt(2 * rate * information), (_MAX_MOVE - reach) * information)
    return np.outer([1, -1], top * np.geomspace(1 / 64, 1, count))


def cumulants(smoothed: Smoothed, errors: Array, tilts: Array, pieces: int) -> Array:
    """K(e, t), with a row for each error e."""
    mesh = smoothed.mesh
    t, offsets, weights = mesh.rule(pieces)
    scores = mesh.score.at(t) / smoothed.unit_fisher
    total = np.zeros((len(errors), tilts.size))
    for start in range(0, len(scores), _BATCH):
        run = slice(start, start + _BATCH)
        logs = mesh.log_density(mesh.score.low[run, None], offsets[run] + errors[:, None, None])
        mass = np.nan_to_num(np.exp(logs)) * weights[run]
        # With expm1, the total mass is exactly 1, and the far part of a heavy tail adds nothing.
        growth = np.expm1(np.minimum(-np.outer(scores[run], tilts), 700))
        total += mass.reshape(len(errors), -1) @ growth
    found = np.outer(errors, tilts) + np.log1p(total)
    return np.asarray(found.reshape(len(errors), *tilts.shape))


def _interpolant(smoothed: Smoothed, reach: float, tilts: Array, pieces: int) -> Array:
    """The Chebyshev coefficients of K in e/reach, on the first axis."""
    return np.tensordot(_FIT, cumulants(smoothed, reach * _ERRORS, tilts, pieces), 1)


def _cells(reach: Array, rate: Array) -> tuple[Array, Array]:
    """How many cells add a thousandth to the rate, within a limit, and what they add."""
    cells = np.ceil(2 * reach / np.sqrt(8e-3 * rate)).clip(16, _MOST_CELLS)
    return cells, (2 * reach / cells) ** 2 / 8


def rough_chernoff_radii(
    smoothed: Smoothed, *, eps_max: Array, n: Array, log_delta: Array
) -> Array:
    """About `chernoff_radius`, for several starts at once. It is infinite for one too far off."""
    r, radii = float(smoothed.r), np.full(len(n), np.inf)
    if not (usable := eps_max <= 0.98 * MAX_ERROR * r).any():
        return radii
    reach, rate = eps_max[usable] / r, (math.log(2) - log_delta[usable]) / n[usable]
    widest = max(float(reach.max()), 1e-6)
    tilts = _tilts(smoothed, widest, float(rate.min()), 25)
    points = np.outer(reach / widest, np.linspace(-1, 1, 9))
    basis = chebyshev.chebvander(points, len(_ERRORS) - 1)
    worst = np.tensordot(basis, _interpolant(smoothed, widest, tilts, 1), 1).max(axis=1)
    exponents = worst + (rate + _cells(reach, rate)[1])[:, None, None]
    radii[usable] = r * (exponents / np.abs(tilts)).min(axis=2).max(axis=1)
    return radii


def chernoff_radius(smoothed: Smoothed, *, eps_max: float, n: int, delta: Fraction) -> Value:
    """The radius of one step on n samples, from an independent start within `eps_max`."""
    r = float(smoothed.r)
    reach, rate = eps_max / r, log_of(2 / delta) / n
    if not reach <= MAX_ERROR:
        raise UnmetHypothesisError(f"the start's error may be at most {MAX_ERROR:g} r")
    tilts = _tilts(smoothed, reach, rate, 97)
    coarse, fine = (_interpolant(smoothed, reach, tilts, pieces) for pieces in (2, 3))
    doubt = np.abs(fine - coarse).sum(axis=0) + 4 * np.abs(fine[-3:]).sum(axis=0)
    cells, gap = _cells(np.array(reach), np.array(rate))
    best = ((chebyshev.chebval(_ERRORS, fine).max(axis=-1) + doubt + rate) / abs(tilts)).argmin(1)
    ends = np.linspace(-1, 1, int(cells) + 1)
    radius = max(
        (chebyshev.chebval(ends, fine[:, sign, i]).max() + doubt[sign, i] + gap + rate)
        / abs(tilts[sign, i])
        for sign, i in enumerate(best)
    )
    return with_table_error(smoothed, r * float(radius), eps_max)


def with_table_error(smoothed: Smoothed, radius: float, eps_max: float) -> Value:
    """Widen a radius by the estimated errors of the tabulated score and of I_r."""
    unit = float(smoothed.r) / math.sqrt(smoothed.unit_fisher)
    error = smoothed.step_error * (unit + radius + eps_max)
    return Value.from_estimate(radius, 0, digits=DIGITS).widened(error)

"""Certified eigenvalues of dense matrices: LAPACK's answer, and a proven bound on its error.

The bounds assume only that a matrix product adds up rounded products in some order, as every
standard BLAS does. Callers scale their matrices to entries of size at most 1, so nothing
overflows. docs/proofs/spectra.md has the argument.
"""

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from ..floats import Array
from ..rounded import UNIT
from .spectra import Spectrum

_BLOCK = 128
_SPARE = 1.001  # covers second-order terms, and the rounding of the error bounds themselves
_UNDERFLOW = 1e-150  # above all that products, and the squares in a norm, can lose to underflow


@dataclass(frozen=True)
class Symmetric:
    """A symmetric array, and a bound on its spectral distance from the matrix it stands for."""

    array: Array
    error: float


def normalised(a: Array) -> tuple[Array, fmpq]:
    """Split off a power of two, leaving entries of size below 1."""
    exponent = math.frexp(float(np.abs(a).max()))[1]
    return np.ldexp(a, -exponent), fmpq(2) ** exponent


def _norm(a: Array) -> float:
    """An upper bound on the Frobenius norm."""
    return _SPARE * float(np.linalg.norm(a)) + _UNDERFLOW


def _product(a: Array, b: Array) -> tuple[Array, float]:
    """a @ b, and the g for which each entry is within g·(|a| @ |b|) of the exact product.

    Summing in blocks keeps g near 128 units, where one long sum would give one per term. Four
    more units cover factors whose entries were themselves rounded.
    """
    total = a[:, :_BLOCK] @ b[:_BLOCK]
    for start in range(_BLOCK, len(b), _BLOCK):
        total += a[:, start : start + _BLOCK] @ b[start : start + _BLOCK]
    return total, _SPARE * UNIT * (min(len(b), _BLOCK) + len(b) // _BLOCK + 4)


def symmetric_part(a: Array) -> Symmetric:
    """(a + aᵀ)/2, for an array whose entries may be rounded decimals."""
    return Symmetric((a + a.T) / 2, 3 * UNIT * _norm(a))


def congruence(x: Array, middle: Array | None = None) -> Symmetric:
    """x @ middle @ xᵀ for a symmetric middle, or x @ xᵀ."""
    if middle is None:
        product, units = _product(x, x.T)
        error = units * _norm(x) ** 2
    else:
        half, units = _product(x, middle)
        product, _ = _product(half, x.T)
        error = 2 * units * _norm(np.abs(x) @ np.abs(middle) @ np.abs(x).T)
    result = symmetric_part(product)
    return Symmetric(result.array, _SPARE * (error + result.error))


def factor(a: Symmetric, values: Array, vectors: Array) -> tuple[Array, float]:
    """From approximate eigenpairs, an array F and a bound on ‖A - FFᵀ‖."""
    root = vectors * np.sqrt(np.maximum(values, 0))
    rebuilt, units = _product(root, root.T)
    rebuilt -= a.array
    return root, _SPARE * (a.error + _norm(rebuilt) + units * _norm(root) ** 2)


def spectrum(a: Symmetric, scale: fmpq, pairs: tuple[Array, Array] | None = None) -> Spectrum:
    """Upper bounds on the eigenvalues of scale·A. `pairs` may be any approximate eigenpairs."""
    values, vectors = pairs or np.linalg.eigh(a.array)
    _, residual = factor(a, values, vectors)
    values = np.maximum(values, 0)
    # F is V·sqrt(W) up to a relative 2 units per entry.
    residual += 5 * UNIT * float(values @ np.sum(vectors * vectors, axis=0)) * _SPARE
    gram, units = _product(vectors.T, vectors)
    gram[np.diag_indices_from(gram)] -= 1
    skew = _SPARE * (_norm(gram) + units * _norm(vectors) ** 2) + 4 * UNIT
    # Ostrowski's theorem for VWVᵀ against W, then Weyl's for A against VWVᵀ.
    upper = values * (1 + skew) + _SPARE * residual
    slack = 2 * _SPARE**2 * (skew + residual * len(upper) / float(upper.sum()))
    return Spectrum(upper.tolist(), scale, slack=min(slack, 1.0))


def rough_root(covariance: Array) -> Array:
    """An R with RRᵀ about the matrix, for sampling."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))

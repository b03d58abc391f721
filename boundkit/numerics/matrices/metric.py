"""The spectra of M^½ΣM^½ and CM^½, found without a square root of M."""

from dataclasses import replace

import numpy as np

from ..balls import as_fmpq
from . import dense as dense
from .reading import Matrix
from .spectra import Spectrum


def in_metric(matrix: Matrix, metric: Matrix, *, root: bool) -> Spectrum:
    """The spectrum of M^½ΣM^½; or, if `matrix` is C (`root`), that of CMCᵀ."""
    ours, theirs = matrix.spectrum, metric.spectrum
    if metric.scalar or not theirs.top:
        return ours.scaled(theirs.top)
    if matrix.scalar or not ours.top:
        return theirs.scaled(ours.top)
    if matrix.array is None and metric.array is None:
        pairs = zip(ours.entries, theirs.entries, strict=True)
        return Spectrum([as_fmpq(x) ** ours.power * as_fmpq(m) for x, m in pairs])
    (array, scale), (middle, weight) = matrix.as_dense(root=root), metric.as_dense(root=False)
    if root:
        return dense.spectrum(dense.congruence(array, middle), scale * weight)
    # DΣD and D⁻¹MD⁻¹ have the same product, and no longer depend on the coordinates' units.
    steps = np.frexp(np.sqrt(np.abs(np.diag(array))))[1].clip(-200, 0)
    steps = steps[:, None] + steps
    array, array_scale = dense.normalised(np.ldexp(array, -steps))
    middle, middle_scale = dense.normalised(np.ldexp(middle, steps))
    covariance = dense.symmetric_part(array)
    factor, residual = dense.factor(covariance, *np.linalg.eigh(covariance.array))
    product = dense.congruence(factor.T, middle)
    error = product.error + 1.001 * residual * float(np.abs(middle).sum(axis=1).max())
    return dense.spectrum(
        replace(product, error=error), scale * weight * array_scale * middle_scale
    )

"""Spectra and positive semidefinite matrices."""

from collections.abc import Callable

import numpy as np
from hypothesis.strategies import SearchStrategy

from ..numerics.floats import Array
from ..numerics.inputs import Number, count
from .parametric import Parametric, parametric, strategy

MAX_DIM = 10**4


def _decaying(dim: int, decay: float) -> Array:
    return np.arange(1.0, dim + 1) ** -decay


def _spiked(dim: int, rest: float) -> Array:
    return np.where(np.arange(dim) == 0, 1.0, rest)


def _geometric(dim: int, smallest: float) -> Array:
    return np.geomspace(1.0, smallest, dim)


def _singular(dim: int, lost: float) -> Array:
    return np.where(np.arange(dim) <= (1 - lost) * (dim - 1), 1.0, 0.0)


def _families(max_dim: Number, finish: Callable[..., Array], **more: object) -> list[Parametric]:
    """Each profile of eigenvalues, scaled, and passed to `finish` with the parameters `more`."""
    dims = (1, count(max_dim, "max_dim", most=MAX_DIM))

    def of(profile: Callable[[int, float], Array], span: tuple[float, float]) -> Parametric:
        def build(dim: int, form: float, scale: float, **rest: int) -> Array:
            return finish(scale * profile(dim, form), **rest)

        return parametric(build, dim=dims, form=span, scale=(1e-6, 1.0, 1e6), **more)

    return [
        of(_decaying, (0.0, 3.0)),
        of(_spiked, (1.0, 1e-6)),
        of(_geometric, (1.0, 1e-12)),
        of(_singular, (0.0, 1.0)),
    ]


def spectra(*, max_dim: Number = 50) -> SearchStrategy[Array]:
    """Falling eigenvalues: flat, spiked, decaying or partly zero. The first is positive."""
    return strategy(*_families(max_dim, np.asarray))


def _rotated(spectrum: Array, basis: int) -> Array:
    if basis == 0:
        return np.diag(spectrum)
    rotation, _ = np.linalg.qr(np.random.default_rng(basis).standard_normal((len(spectrum),) * 2))
    matrix: Array = (rotation * spectrum) @ rotation.T
    return (matrix + matrix.T) / 2


def psd_matrices(*, max_dim: Number = 20) -> SearchStrategy[Array]:
    """Symmetric matrices with those spectra, up to rounding. They shrink to diagonal ones."""
    return strategy(*_families(max_dim, _rotated, basis=(0, 99)))

"""A smoothed location model, and the numbers that the location theorems ask of one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sympy import Symbol

from boundkit.numerics import cached_property
from boundkit.theorems.location import many_dimensions as many
from boundkit.theorems.location import quantities as symbols

from .. import quantity

Array: TypeAlias = NDArray[np.float64]


def stated(symbol: Symbol, compute: Callable[[Any], object]) -> quantity:
    """A quantity in the notation of a theorem's symbol."""
    return quantity(symbol.tex, symbol.meaning, compute)


@dataclass(eq=False)
class SmoothedModel:
    """A law f, the roots of a smoothing R and of a metric M, and I_R. The line has 1 x 1 arrays."""

    model: Any
    root_R: Array
    root_M: Array
    information: Array

    @cached_property
    def inverse(self) -> Array:
        return np.asarray(np.linalg.inv(self.information))

    @cached_property
    def T(self) -> Array:
        return self.root_M @ self.inverse @ self.root_M

    @cached_property
    def C(self) -> Array:
        return np.asarray(np.linalg.solve(self.root_R, self.inverse @ self.root_M))

    @cached_property
    def whitened(self) -> Array:
        """The eigenvalues of R^(1/2) I_R R^(1/2), rising."""
        return np.asarray(np.linalg.eigvalsh(self.root_R @ self.information @ self.root_R))

    d = quantity("d", "the dimension", lambda x: len(x.root_R))
    r = stated(symbols.r, lambda x: x.root_R.item(0))
    fisher = stated(symbols.fisher, lambda x: x.information.item())
    iqr = stated(symbols.iqr, lambda x: np.ptp(x.model.quantile([0.25, 0.75])))
    # It is nudged inside its range, which rounding could leave.
    kappa = stated(symbols.kappa, lambda x: (1 + 1e-9) / min(x.whitened[0], 1))
    t_trace = stated(symbols.t_trace, lambda x: x.T.trace())
    t_norm = stated(symbols.t_norm, lambda x: np.linalg.norm(x.T, 2))
    c_norm = stated(symbols.c_norm, lambda x: np.linalg.norm(x.C, 2))
    c_frobenius = stated(symbols.c_frobenius, lambda x: np.linalg.norm(x.C))
    cov_trace = stated(symbols.cov_trace, lambda x: x.model.covariance().trace())
    cov_norm = stated(symbols.cov_norm, lambda x: np.linalg.norm(x.model.covariance(), 2))
    inverse_trace = stated(many.inverse_trace, lambda x: x.inverse.trace())
    inverse_norm = stated(many.inverse_norm, lambda x: np.linalg.norm(x.inverse, 2))

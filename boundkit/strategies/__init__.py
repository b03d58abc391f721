"""Hypothesis strategies for laws, matrices and sample sizes.

Each shrinks towards a plain case, such as two equal atoms, and spreads its draws evenly in the
logarithm, so that heavy tails, rare atoms and tiny probabilities are common.
"""

from .drawing import simplest
from .laws import bounded, discrete, finite_mean, finite_variance, location_models, rare_atoms
from .matrices import psd_matrices, spectra
from .parametric import Parameter, either, family
from .sizes import sizes
from .vectors import SubgammaVector, subgamma_vectors

__all__ = [
    "Parameter",
    "SubgammaVector",
    "bounded",
    "discrete",
    "either",
    "family",
    "finite_mean",
    "finite_variance",
    "location_models",
    "psd_matrices",
    "rare_atoms",
    "simplest",
    "sizes",
    "spectra",
    "subgamma_vectors",
]

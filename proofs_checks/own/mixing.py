"""The norm bounds of docs/proofs/mixing.md."""

from boundkit.theorems.norm.glp23 import MAX_FORM

from .. import claim, search
from ..claims import Findings
from ..glp23.vectors import SPECTRA


@claim("Gaussian mixing")
def gaussian() -> Findings:
    """No subgamma vector exceeds the radius from a Gaussian average over {‖Cv‖ ≤ 1}."""
    yield search("attained <= gaussian_mixing", SPECTRA)


@claim("Shifted mixing")
def shifted() -> Findings:
    """Nor does any exceed the radius for the case in which C dominates."""
    yield search("attained <= shifted_mixing", SPECTRA)


@claim("Sphere mixing")
def sphere() -> Findings:
    """Nor does any exceed the radius from an average over a sphere. A spike nearly attains it."""
    yield search("attained <= sphere_mixing", SPECTRA)


@claim("Max form")
def max_form() -> Findings:
    """The proof of Theorem 5.1 of GLP23 gives the largest of its terms, and not only their sum."""
    yield search(MAX_FORM, SPECTRA, subject="attained")

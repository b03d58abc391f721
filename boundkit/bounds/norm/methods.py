"""The bounds on offer. To add one, state it in `theorems/norm/` and give it an entry here."""

from __future__ import annotations

from flint import fmpq

from ...theorems.norm import bounded, glp23, mixing, rivals
from . import bentkus, moments, sphere, tuning
from .bound import NormBound
from .forms import BOUNDED_FORM
from .spectra import Question, Spectra


class _Support(NormBound):
    """B itself, which holds surely."""

    def sure_square(self, spectra: Spectra) -> fmpq:
        return spectra.gram.top


def _subgaussian(question: Question) -> str:
    return "C = 0" if question.spectra.gram.top else ""


def _on_a_line(question: Question) -> str:
    return "" if question.spectra.sigma.size == 1 else "one dimension, or a Σ proved to have rank 1"


def _gaussian_can_win(question: Question) -> bool:
    """For bounded vectors C = B·I, which suits a Gaussian measure only once a metric shapes it."""
    return question.spectra.form is not BOUNDED_FORM or question.spectra.in_metric


CHEBYSHEV = NormBound(
    name="chebyshev",
    description="Chebyshev's inequality",
    theorem=rivals.CHEBYSHEV_NORM,
    search=tuning.direct,
    martingale=True,
    radial=True,
)

METHODS = (
    bentkus.Bentkus(
        name="bentkus",
        description="Bentkus's inequality",
        theorem=rivals.BENTKUS,
        search=bentkus.search,
        needs=_on_a_line,
        martingale=True,
        radial=True,
    ),
    moments.Moments(
        name="moments",
        description="boundkit, moment recursion",
        theorem=bounded.MOMENTS,
        search=moments.search,
        martingale=True,
        radial=True,
    ),
    sphere.Sphere(
        name="sphere_mixing",
        description="boundkit, sphere mixing",
        theorem=mixing.SPHERE_MIXING,
        search=sphere.search,
        martingale=True,
    ),
    NormBound(
        name="gaussian_mixing",
        description="boundkit, Gaussian mixing",
        theorem=mixing.GAUSSIAN_MIXING,
        search=tuning.gaussian_mixing,
        competes=_gaussian_can_win,
        martingale=True,
    ),
    NormBound(
        name="shifted_mixing",
        description="boundkit, shifted mixing",
        theorem=mixing.SHIFTED_MIXING,
        search=tuning.shifted_mixing,
        competes=_gaussian_can_win,
        martingale=True,
    ),
    NormBound(
        name="dimension_free",
        description="boundkit, dimension-free Bennett",
        theorem=bounded.DIMENSION_FREE,
        search=tuning.dimension_free,
        martingale=True,
    ),
    NormBound(
        name="cantelli",
        description="boundkit, Cantelli for the square",
        theorem=bounded.CANTELLI,
        search=tuning.direct,
    ),
    NormBound(
        name="glp23",
        description="GLP23, Theorem 5.1",
        theorem=glp23.THEOREM_5_1,
        monotone=False,
        martingale=True,
        # The theorem states a tail as well, which is sharper than the inverse of its radius.
        for_tail=NormBound(name="glp23", theorem=glp23.THEOREM_5_1_TAIL_RADIUS),
    ),
    NormBound(
        name="glp23_max",
        description="the max form of Theorem 5.1",
        theorem=glp23.MAX_FORM,
        competes=lambda _: False,  # Gaussian mixing implies it, and no paper states it
        martingale=True,
    ),
    CHEBYSHEV,
    NormBound(
        name="hsu_kakade_zhang",
        description="Hsu, Kakade and Zhang",
        theorem=rivals.HSU_KAKADE_ZHANG,
        search=tuning.direct,
        needs=_subgaussian,
        martingale=True,
    ),
    NormBound(
        name="bousquet",
        description="Bousquet's inequality",
        theorem=rivals.BOUSQUET_TAIL_RADIUS,
        search=tuning.bennett,
    ),
    NormBound(
        name="pinelis_bennett",
        description="Pinelis, Theorem 3.4",
        theorem=rivals.PINELIS_TAIL_RADIUS,
        search=tuning.bennett,
        martingale=True,
        radial=True,
    ),
    NormBound(
        name="pinelis_hoeffding",
        description="Pinelis, Theorem 3.5",
        theorem=rivals.PINELIS_HOEFFDING,
        search=tuning.direct,
        martingale=True,
        radial=True,
    ),
    NormBound(
        name="mcdiarmid",
        description="McDiarmid's inequality",
        theorem=rivals.MCDIARMID,
        search=tuning.direct,
    ),
    _Support(
        name="bound",
        description="B itself",
        theorem=rivals.SUPPORT,
        martingale=True,
        anytime=True,
        radial=True,
    ),
)


def methods(*, every: bool) -> tuple[NormBound, ...]:
    """Those above, or `every` one. The theorems for a law and for all n are slow to import."""
    if not every:
        return METHODS
    from . import anytime, from_law

    return (*METHODS, *from_law.METHODS, *anytime.METHODS)

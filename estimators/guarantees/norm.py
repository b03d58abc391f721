"""The norm of a mean of vectors."""

import math
from fractions import Fraction
from functools import partial
from typing import Any

import boundkit as bk
from boundkit import strategies
from boundkit.testing import Claim, reach_of
from boundkit.theorems.norm.glp23 import EQUATION_1, THEOREM_1_3

from .mean import DIGITS, of_sample_mean


def _spectra(vector: object) -> tuple[list[Fraction], list[Fraction]]:
    if not isinstance(vector, strategies.SubgammaVector):
        raise bk.UnmetHypothesisError("this guarantee needs a vector with a proven (Sigma, C)")
    return [Fraction(str(x)) for x in vector.sigma], [Fraction(str(x)) for x in vector.c]


def _subgamma_radius(vector: object, *, method: str | None, **size: Any) -> bk.Value:
    sigma, c = _spectra(vector)
    return bk.Subgamma.from_glp23(sigma=sigma, c=c).radius(method=method, digits=DIGITS, **size)


def _printed_radius(theorem: bk.Theorem, vector: object, **size: Any) -> bk.Value:
    """A statement of the paper that `bk.Subgamma` does not use, as a better one always applies."""
    sigma, c = _spectra(vector)
    norms: dict[str, Any] = {"trace": sum(sigma), "op_norm": max(sigma), "c_norm": max(c)}
    norms["c_frobenius"] = Fraction(math.hypot(*c))
    if max(c) and "c_norm" not in theorem.parameters:
        raise bk.UnmetHypothesisError(f"{theorem.name} needs C = 0")
    return theorem.value(**{k: x for k, x in norms.items() if k in theorem.parameters}, **size)


def _bounded_radius(p: Any, *, method: str | None, **size: Any) -> bk.Value:
    marginals = p.marginals() if isinstance(p, bk.Product) else (p,)
    # Rounded up with room to spare, as the bound must also cover the rounded-up variances.
    bound = math.sqrt(sum(reach_of(each) ** 2 for each in marginals)) * (1 + 1e-9)
    variances = [each.variance().as_bound("upper").text() for each in marginals]
    subgamma = bk.Subgamma.from_bounded(covariance=variances, bound=bound)
    return subgamma.radius(method=method, digits=DIGITS, **size)


def _bernstein_form_radius(p: object, **size: Any) -> bk.Value:
    """An exponential coordinate of scale s has log-MGF at most s^2 v^2 / (2 (1 - s |v|))."""
    marginals: Any = p.marginals() if isinstance(p, bk.Product) else (p,)
    if any(getattr(getattr(each, "family", None), "name", "") != "expon" for each in marginals):
        raise bk.UnmetHypothesisError("this guarantee is checked on exponential coordinates only")
    scales = [each.scale for each in marginals]
    subgamma = bk.Subgamma.from_bernstein(sigma=[s * s for s in scales], c=scales)
    return subgamma.radius(digits=DIGITS, **size)


def product(text: str, dim: int, decay: float, **parameters: float) -> bk.Product:
    one = bk.law(text.format(**parameters))
    return bk.Product([one.scaled(f"{j**-decay:.2g}") for j in range(1, dim + 1)])


def products(text: str, **spans: object) -> Any:
    return strategies.family(partial(product, text), dim=(1, 8), decay=(0.0, 2.0), **spans)


def _of_norm(method: str | None, about: str, laws: object = None) -> Claim:
    laws = strategies.subgamma_vectors() if laws is None else laws
    return of_sample_mean(partial(_subgamma_radius, method=method), laws, about)


def _of_bounded(method: str | None, about: str, laws: object = None) -> Claim:
    laws = _COINS if laws is None else laws
    return of_sample_mean(partial(_bounded_radius, method=method), laws, about)


def _gaussian_vector(dim: int, decay: float) -> strategies.SubgammaVector:
    p = product("norm()", dim, decay)
    variances = tuple(float(each.variance()) for each in p.marginals())
    return strategies.SubgammaVector(p, variances, (0.0,) * dim)


_COINS = products("bernoulli(p={mass})", mass=(0.5, 1e-9))
_COIN = strategies.family(partial(product, "bernoulli(p={mass})", 1, 0), mass=(0.5, 1e-9))
_STEEP = strategies.family(_gaussian_vector, dim=(2, 8), decay=(6.0, 20.0))
_GAUSSIANS = strategies.family(_gaussian_vector, dim=(1, 20), decay=(0.0, 2.0))

GUARANTEES: dict[str, Claim] = {
    "norm": _of_norm(None, "The least proven radius for the mean of subgamma vectors."),
    "norm-glp23": _of_norm("glp23", "Theorem 5.1 of GLP23."),
    "norm-glp23-max": _of_norm("glp23_max", "The form of Theorem 5.1 with a maximum."),
    "norm-gaussian-mixing": _of_norm("gaussian_mixing", "The Gaussian mixing bound."),
    "norm-shifted-mixing": _of_norm("shifted_mixing", "The shifted mixing bound."),
    "norm-sphere-mixing": _of_norm("sphere_mixing", "The sphere mixing bound."),
    "norm-split-spectrum": _of_norm(
        "sphere_mixing", "Sphere mixing in the leading directions of a steep spectrum.", _STEEP
    ),
    "norm-chebyshev": _of_norm("chebyshev", "Chebyshev's inequality for a norm."),
    "norm-hsu-kakade-zhang": _of_norm(
        "hsu_kakade_zhang",
        "The bound of Hsu, Kakade and Zhang, on Gaussian vectors.",
        _GAUSSIANS,
    ),
    "norm-theorem-1-3": of_sample_mean(
        partial(_printed_radius, THEOREM_1_3),
        strategies.subgamma_vectors(),
        "Theorem 1.3 of GLP23.",
    ),
    "norm-equation-1": of_sample_mean(
        partial(_printed_radius, EQUATION_1),
        _GAUSSIANS,
        "Equation 1 of GLP23, on Gaussian vectors.",
    ),
    "norm-bernstein-form": of_sample_mean(
        _bernstein_form_radius, products("expon()"), "The least radius from the Bernstein form."
    ),
    "norm-bounded": _of_bounded(None, "The least radius for bounded vectors."),
    "norm-moments": _of_bounded("moments", "The moment recursion."),
    "norm-dimension-free": _of_bounded("dimension_free", "The dimension-free Bennett bound."),
    "norm-cantelli": _of_bounded("cantelli", "Cantelli's inequality for the squared norm."),
    "norm-bousquet": _of_bounded("bousquet", "Bousquet's inequality."),
    "norm-pinelis-bennett": _of_bounded("pinelis_bennett", "Theorem 3.4 of Pinelis."),
    "norm-pinelis-hoeffding": _of_bounded("pinelis_hoeffding", "Theorem 3.5 of Pinelis."),
    "norm-mcdiarmid": _of_bounded("mcdiarmid", "McDiarmid's inequality for a norm."),
    "norm-bentkus": _of_bounded("bentkus", "Bentkus's inequality, on the line.", _COIN),
}

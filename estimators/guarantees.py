"""Each estimator beside its proven radius and the laws that it covers, for the falsifier."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

import boundkit as bk
from boundkit import strategies
from boundkit.bounds import GROUPS_PER_LOG, group_count, variance_radius
from boundkit.numerics import Array
from boundkit.testing import Claim
from boundkit.theorems import classical
from boundkit.theorems.mean.catoni import CATONI
from boundkit.theorems.norm.glp23 import EQUATION_1, THEOREM_1_3

from .location.locate import location_plan
from .mean.catoni import catoni
from .mean.median_of_means import median_of_means

_DIGITS = 10  # enough to be as sharp as the falsifier's own comparison

# The mean of real numbers.


def sample_mean(x: Array) -> Array:
    """The mean of each trial's draws, which are numbers or vectors."""
    return np.asarray(np.einsum("tn...->t...", x) / x.shape[1])


def equal_groups(x: Array, delta: float) -> object:
    """Median-of-means with the paper's number of groups, all of one size."""
    groups = math.ceil(GROUPS_PER_LOG * math.log(1 / delta))
    return median_of_means(x, groups=groups, discard_surplus=True)


def catoni_knowing_sd(x: Array, delta: float, model: bk.Law) -> object:
    """Catoni's estimator, given the true standard deviation."""
    return catoni(x, delta=delta, sd=_sd(model))


def _sd(p: object) -> bk.Value:
    if not isinstance(p, bk.Law) or p.tail_index <= 2:
        raise bk.UnmetHypothesisError(
            "this guarantee needs a law on the line with a finite variance"
        )
    return _known_sd(p)


@lru_cache(maxsize=8)  # an estimator asks for it on every batch
def _known_sd(p: bk.Law) -> bk.Value:
    return p.std().as_bound("upper")


def _ends(p: object) -> tuple[Fraction, Fraction]:
    low, high = p.support if isinstance(p, bk.Law) else (None, None)
    if not isinstance(low, Fraction) or not isinstance(high, Fraction):
        raise bk.UnmetHypothesisError("this guarantee needs a bounded law on the line")
    return low, high


def _reach(p: Any) -> Fraction:
    """A bound on a draw's distance from the mean."""
    (low, high), mean = _ends(p), p.mean()
    least, most = (Fraction(mean.as_bound(side).text(30)) for side in ("lower", "upper"))
    return max(most - low, high - least)


def _chebyshev(p: bk.Law, **size: Any) -> object:
    return classical.CHEBYSHEV(sigma=_sd(p), **size)


def _hoeffding(p: bk.Law, **size: Any) -> object:
    low, high = _ends(p)
    return classical.HOEFFDING(width=high - low, **size)


def _bernstein(p: bk.Law, **size: Any) -> object:
    return classical.BERNSTEIN(b=_reach(p), sigma=_sd(p), **size)


def _bennett(p: bk.Law, **size: Any) -> object:
    return classical.BENNETT.solve("radius", b=_reach(p), sigma=_sd(p), digits=_DIGITS, **size)


def _of_sample_mean(radius: Callable[..., object], laws: object, about: str) -> Claim:
    return Claim(sample_mean, radius, laws=laws, symmetric=True, about=about)


def _of_median(radius: Callable[..., object], laws: object, about: str) -> Claim:
    sizes = strategies.sizes(min_n=40, max_n=4000)
    radius = partial(radius, digits=_DIGITS)
    return Claim(median_of_means, radius, laws=laws, sizes=sizes, groups=group_count, about=about)


# The norm of a mean of vectors.


def _spectra(vector: object) -> tuple[list[Fraction], list[Fraction]]:
    if not isinstance(vector, strategies.SubgammaVector):
        raise bk.UnmetHypothesisError("this guarantee needs a vector with a proven (Sigma, C)")
    return [Fraction(str(x)) for x in vector.sigma], [Fraction(str(x)) for x in vector.c]


def _subgamma_radius(vector: object, *, method: str | None, **size: Any) -> bk.Value:
    sigma, c = _spectra(vector)
    return bk.Subgamma.from_glp23(sigma=sigma, c=c).radius(method=method, digits=_DIGITS, **size)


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
    bound = math.sqrt(sum(_reach(each) ** 2 for each in marginals)) * (1 + 1e-9)
    variances = [each.variance().as_bound("upper").text() for each in marginals]
    subgamma = bk.Subgamma.from_bounded(covariance=variances, bound=bound)
    return subgamma.radius(method=method, digits=_DIGITS, **size)


def _bernstein_form_radius(p: object, **size: Any) -> bk.Value:
    """An exponential coordinate of scale s has log-MGF at most s^2 v^2 / (2 (1 - s |v|))."""
    marginals: Any = p.marginals() if isinstance(p, bk.Product) else (p,)
    if any(getattr(getattr(each, "family", None), "name", "") != "expon" for each in marginals):
        raise bk.UnmetHypothesisError("this guarantee is checked on exponential coordinates only")
    scales = [each.scale for each in marginals]
    subgamma = bk.Subgamma.from_bernstein(sigma=[s * s for s in scales], c=scales)
    return subgamma.radius(digits=_DIGITS, **size)


def _product(text: str, dim: int, decay: float, **parameters: float) -> bk.Product:
    one = bk.law(text.format(**parameters))
    return bk.Product([one.scaled(f"{j**-decay:.2g}") for j in range(1, dim + 1)])


def _products(text: str, **spans: object) -> Any:
    return strategies.family(partial(_product, text), dim=(1, 8), decay=(0.0, 2.0), **spans)


def _of_norm(method: str | None, about: str, laws: object = None) -> Claim:
    laws = strategies.subgamma_vectors() if laws is None else laws
    return _of_sample_mean(partial(_subgamma_radius, method=method), laws, about)


def _gaussian_vector(dim: int, decay: float) -> strategies.SubgammaVector:
    p = _product("norm()", dim, decay)
    variances = tuple(float(each.variance()) for each in p.marginals())
    return strategies.SubgammaVector(p, variances, (0.0,) * dim)


# Location.


def _locate(
    method: str | None,
    x: Array,
    delta: float,
    model: bk.Law | bk.MultivariateLaw,
    rng: np.random.Generator,
) -> Any:
    """Estimate a location that is not 0, so that ignoring the data cannot pass, and remove it."""
    shift = 1000 * float(model.frame[1]) if isinstance(model, bk.Law) else 1000.0
    plan = location_plan(model, n=x.shape[1], delta=delta, method=method)
    return plan.estimate(x + shift, rng=rng) - shift


def _location_radius(model: object, *, method: str | None, **size: Any) -> bk.Value:
    if not isinstance(model, bk.Law | bk.MultivariateLaw):
        raise bk.UnmetHypothesisError("this guarantee needs a law or a model")
    return location_plan(model, method=method, **size).radius


def _two_gaussians(dim: int, weight: float, gap: float, variance: float) -> bk.GaussianMixture:
    means = np.outer([0, gap], np.eye(dim)[0])
    return bk.GaussianMixture([1 - weight, weight], means, [1, variance])


def _of_location(method: str | None, about: str, laws: object = None, min_n: int = 10) -> Claim:
    return Claim(
        partial(_locate, method),
        partial(_location_radius, method=method),
        laws=strategies.location_models() if laws is None else laws,
        sizes=strategies.sizes(min_n=min_n, max_n=3000),
        truth=0,
        about=about,
    )


_VARIANCE, _BOUNDED = strategies.finite_variance(), strategies.bounded()
_MEAN = strategies.either(_VARIANCE, strategies.finite_mean())
_COINS = _products("bernoulli(p={mass})", mass=(0.5, 1e-9))
_GAUSSIANS = strategies.family(_gaussian_vector, dim=(1, 20), decay=(0.0, 2.0))
_MODELS = strategies.either(
    _products("laplace()"),
    strategies.family(
        _two_gaussians, dim=(2, 4), weight=(0.5, 0.01), gap=(0.0, 6.0), variance=(1.0, 0.01)
    ),
)

GUARANTEES: dict[str, Claim] = {
    "median-of-means": _of_median(bk.prop14_radius, _MEAN, "Proposition 14 of DLSV23."),
    "median-of-means-sharper": _of_median(
        bk.median_of_means_radius, _MEAN, "The sharpest proven radius of median-of-means."
    ),
    "median-of-means-variance": _of_median(
        lambda p, **size: variance_radius(sd=_sd(p), **size),
        _VARIANCE,
        "The radius of median-of-means from a standard deviation alone.",
    ),
    "median-of-means-equal-groups": Claim(
        equal_groups,
        partial(bk.prop14_radius, equal_groups=True),
        laws=_MEAN,
        sizes=strategies.sizes(min_n=20, max_n=2000),
        about="Proposition 14 for groups of equal size.",
    ),
    "catoni": Claim(
        catoni_knowing_sd,
        lambda p, **size: CATONI(sigma=_sd(p), **size),
        laws=_VARIANCE,
        sizes=strategies.sizes(min_n=10),
        symmetric=True,
        about="The radius of Catoni's estimator.",
    ),
    "chebyshev": _of_sample_mean(_chebyshev, _VARIANCE, "Chebyshev's inequality."),
    "hoeffding": _of_sample_mean(_hoeffding, _BOUNDED, "Hoeffding's inequality."),
    "bernstein": _of_sample_mean(_bernstein, _BOUNDED, "Bernstein's inequality."),
    "bennett": _of_sample_mean(_bennett, _BOUNDED, "Bennett's inequality."),
    "norm": _of_norm(None, "The least proven radius for the mean of subgamma vectors."),
    "norm-glp23": _of_norm("glp23", "bk.Theorem 5.1 of GLP23."),
    "norm-glp23-max": _of_norm("glp23_max", "The form of bk.Theorem 5.1 with a maximum."),
    "norm-gaussian-mixing": _of_norm("gaussian_mixing", "The Gaussian mixing bound."),
    "norm-shifted-mixing": _of_norm("shifted_mixing", "The shifted mixing bound."),
    "norm-sphere-mixing": _of_norm("sphere_mixing", "The sphere mixing bound."),
    "norm-chebyshev": _of_norm("chebyshev", "Chebyshev's inequality for a norm."),
    "norm-hsu-kakade-zhang": _of_norm(
        "hsu_kakade_zhang",
        "The bound of Hsu, Kakade and Zhang, on Gaussian vectors.",
        _GAUSSIANS,
    ),
    "norm-theorem-1-3": _of_sample_mean(
        partial(_printed_radius, THEOREM_1_3),
        strategies.subgamma_vectors(),
        "bk.Theorem 1.3 of GLP23.",
    ),
    "norm-equation-1": _of_sample_mean(
        partial(_printed_radius, EQUATION_1),
        _GAUSSIANS,
        "Equation 1 of GLP23, on Gaussian vectors.",
    ),
    "norm-bernstein-form": _of_sample_mean(
        _bernstein_form_radius, _products("expon()"), "The least radius from the Bernstein form."
    ),
    "norm-bounded": _of_sample_mean(
        partial(_bounded_radius, method=None), _COINS, "The least radius for bounded vectors."
    ),
    "norm-bousquet": _of_sample_mean(
        partial(_bounded_radius, method="bousquet"), _COINS, "Bousquet's inequality."
    ),
    "locate": _of_location(None, "The radius of `locate` on the line."),
    "locate-order": _of_location("order", "The radius of an order statistic."),
    "locate-mean": _of_location("sample_mean", "The radius of the centred sample mean."),
    "locate-smoothed": _of_location("smoothed", "The radius of the smoothed MLE.", min_n=200),
    "locate-closed-form": _of_location(
        "closed_form", "The smoothed MLE's radius in closed form.", min_n=200
    ),
    "locate-vectors": _of_location(None, "The radius of `locate` in d dimensions.", _MODELS),
    "locate-vectors-order": _of_location("order", "Order statistics in d dimensions.", _MODELS),
    "locate-vectors-mean": _of_location("sample_mean", "The sample mean in d dimensions.", _MODELS),
    "locate-vectors-smoothed": _of_location(
        "smoothed", "The smoothed MLE in d dimensions.", _MODELS, min_n=500
    ),
}

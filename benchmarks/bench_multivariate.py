"""Location in d dimensions."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import special, stats

import boundkit as bk
import estimators
from boundkit.bounds.location.blocks import geometric_median_radius
from boundkit.laws.multivariate.custom import CustomLaw
from estimators.experiments import section6

from .harness import Case, Command, Finding

ROOT_TRACE = "6.003214956351826"
NOISE = "standard_normal((n, d))"


def random_mixture(k: int, d: int) -> bk.GaussianMixture:
    rng = np.random.default_rng(k * d)
    A = rng.normal(size=(k, d, 2 * d))
    return bk.GaussianMixture(rng.uniform(0.1, 1, k), rng.normal(size=(k, d)), A @ A.mT / d)


def plain_score(f: bk.GaussianMixture, x: np.ndarray, r: float) -> np.ndarray:
    covariances = f.covariances + r**2 * np.eye(f.dim)
    parts = list(zip(f.means, covariances, strict=True))
    logs = np.array([stats.multivariate_normal(m, S).logpdf(x) for m, S in parts])
    posterior = special.softmax(logs + np.log(f.weights)[:, None], axis=0)
    scores = np.array([(m - x) @ np.linalg.inv(S) for m, S in parts])
    return (posterior[..., None] * scores).sum(axis=0)


def plain_root_trace(f: bk.GaussianMixture, r: float) -> float:
    """Monte Carlo with 1e5 samples from each component."""
    rng, fisher = np.random.default_rng(0), np.zeros((f.dim, f.dim))
    for w, m, S in zip(f.weights, f.means, f.covariances, strict=True):
        s = plain_score(f, rng.multivariate_normal(m, S + r**2 * np.eye(f.dim), 10**5), r)
        fisher += w * s.T @ s / len(s)
    return float(np.sqrt(np.linalg.inv(fisher).trace()))


def fresh_custom(f: bk.GaussianMixture) -> CustomLaw:
    return CustomLaw(
        lambda size, rng: f.sample(size, rng=rng),
        lambda x, R: f.smoothed(R=R).score(x),
        dim=f.dim,
    )


def _fixed_cases() -> Iterator[Case]:
    yield Case(
        "Fisher matrix, Section 6",
        lambda: section6.model().smoothed(0.1).fisher.root_trace_inverse,
        "Monte Carlo with SciPy",
        lambda: plain_root_trace(section6.model(), 0.1),
        truth=lambda: ROOT_TRACE,
        seconds=0.3,
    )
    for k, d in [(5, 2), (4, 12)]:
        yield Case(
            f"Fisher matrix, {k} full covariances, d = {d}",
            lambda k=k, d=d: bk.fisher_information(random_mixture(k, d), r=0.3),
            "Monte Carlo with SciPy",
            lambda k=k, d=d: plain_root_trace(random_mixture(k, d), 0.3),
            speedup=2,
        )
    yield Case(
        "Fisher matrix, a user's law, d = 5",
        lambda: bk.fisher_information(fresh_custom(random_mixture(2, 5)), r=0.3),
    )
    # Each run has its own means, so that it finds nothing in a cache.
    shifts = itertools.count()

    def moved(f: bk.GaussianMixture) -> bk.GaussianMixture:
        return bk.GaussianMixture(f.weights, f.means + next(shifts), f.covariances)

    yield Case(
        "location_radius, Section 6, n = 1e6",
        lambda: estimators.location_radius(moved(section6.model()), n=10**6, delta=0.05),
        seconds=3,
    )
    yield Case(
        "location_radius, 4 full covariances, d = 12",
        lambda: estimators.location_radius(moved(random_mixture(4, 12)), n=10**5, delta=1e-6),
        seconds=3,
    )

    def varied(count: int, law: str) -> bk.Product:
        return bk.Product([law.format(3 + next(shifts) / 1000) for _ in range(count)])

    far = np.outer([0, 1], np.ones(1000))
    for name, model in {
        "2 spherical components, d = 1000": lambda: moved(bk.GaussianMixture([1, 1], far, [1, 4])),
        "Cauchy laws of 1000 scales": lambda: varied(1000, "cauchy(0, {})"),
        "Student's laws of 50 shapes": lambda: varied(50, "t({})"),
    }.items():
        yield Case(
            f"location_radius, {name}",
            lambda model=model: estimators.location_radius(model(), n=10**6, delta=0.05),
            seconds=5 if "scales" in name else 2,
        )
    yield Case("geometric_median_radius", lambda: geometric_median_radius(1, n=1e6, delta=1e-9))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.toml")
        path.write_text("weights = [1, 3]\nmeans = [[0, 0], [4, 0]]\ncovariances = [1, [2, 3]]\n")
        yield Case("boundkit fisher model.toml", Command("fisher", path, "-r", 0.5))
    yield Case("boundkit reproduce section6", Command("reproduce", "section6"), seconds=20)


def cases(scale: int) -> Iterator[Case]:
    if scale == 1:
        yield from _fixed_cases()
    n, rng = 10**5 * scale, np.random.default_rng(0)
    f, full = section6.model(), random_mixture(3, 20)
    product = bk.Product(["laplace()", "cauchy()"] * 10)
    x, size = f.sample(n, rng=0), f"n = {n:.0e}, d = 20"

    def noise() -> np.ndarray:
        return rng.standard_normal((n, 20))

    yield Case(f"sample, Section 6, {size}", lambda: f.sample(n, rng=0), NOISE, noise)
    for name, model in [("Section 6", f), ("3 full covariances", full), ("a product", product)]:
        data = model.sample(n, rng=0)
        yield Case(
            f"local_mle, {name}, {size}",
            lambda model=model, data=data: estimators.local_mle(
                data, model=model, r=0.1, start=0, rng=0
            ),
            NOISE,
            noise,
            speedup=1 / 1.5 if model is f else 1 / 1.7,
        )
    for estimator in (estimators.global_mle, estimators.locate):
        yield Case(
            f"{estimator.__name__}, Section 6, once tuned, {size}",
            lambda estimator=estimator: estimator(x, model=f, delta=0.05, rng=0),
            NOISE,
            noise,
        )
    for mean in (estimators.filtered_mean, estimators.geometric_median_of_means):
        yield Case(
            f"{mean.__name__}, {size}",
            lambda mean=mean: mean(x, delta=1e-6),
            "numpy.mean",
            lambda: x.mean(axis=0),
        )


def findings() -> Iterator[Finding]:
    f = section6.model()
    radius = estimators.location_radius(f, n=10**6, delta=0.05)
    yield Finding(
        "proven radius, Section 6, n = 1e6, delta = 0.05", radius.text(3), "0.020", radius <= 0.02
    )
    medians = section6.run(sizes=[10, 100, 1000, 10**4]).medians["smoothed"]
    yield Finding(
        "sqrt(n) times the median error, Section 6, n = 10 to 1e4",
        ", ".join(f"{x:.2f}" for x in medians),
        "near 6",
        bool(np.abs(medians - 6).max() < 0.5),
    )

"""Intervals for the mean of numbers in a range."""

import math
from pathlib import Path

import numpy as np
from scipy import stats

from estimators import estimate_mean

from .harness import Case, Command, Finding

DELTA = 0.05
RESULTS = Path(__file__).parents[1] / "docs/examples/results.csv"
LAWS = {
    "Beta(2, 5)": lambda rng, n: rng.beta(2, 5, n),
    "ones with chance 0.966": lambda rng, n: (rng.random(n) < 0.966).astype(float),
    "a fair coin": lambda rng, n: (rng.random(n) < 0.5).astype(float),
}


def draw(law, n, seed=0):
    return LAWS[law](np.random.default_rng(seed), n)


def ours(x, name="gaffke", *, anytime=False, high=1.0):
    found = estimate_mean(x, delta=DELTA, support=(0, high), anytime=anytime, method=name)
    return float(found.lower), float(found.upper)


def clopper_pearson(x):
    return tuple(stats.binomtest(int(x.sum()), len(x)).proportion_ci(1 - DELTA))


def maurer_pontil(x):
    """Theorem 4 of Maurer and Pontil (2009), on each side."""
    n, log = len(x), math.log(4 / DELTA)
    radius = math.sqrt(2 * x.var(ddof=1) * log / n) + 7 * log / (3 * (n - 1))
    return max(x.mean() - radius, 0), min(x.mean() + radius, 1)


def package_mixture(x):
    """A beta mixture of bets on a coin, which holds at any time for all data in [0, 1]."""
    from expectation.modules.boundaries import bernoulli_confidence_interval

    return bernoulli_confidence_interval(x.sum(), len(x), DELTA, t_opt=1000)


def package_bernstein(x):
    from expectation.confseq.confidenceconfig import EmpiricalBernsteinConfig
    from expectation.confseq.confidencesequence import EmpiricalBernsteinConfidenceSequence

    config = EmpiricalBernsteinConfig(alpha=DELTA, lower_bound=0, upper_bound=1, v_opt=100)
    found = EmpiricalBernsteinConfidenceSequence(config=config).update(x)
    return found.lower, found.upper


def cases(scale):
    n = 10**6 * scale
    heavy = np.random.default_rng(0).pareto(1.1, n)
    for law, x, high in (("Beta(2, 5)", draw("Beta(2, 5)", n), 1.0), ("Pareto(1.1)", heavy, 1e15)):
        for name in ("gaffke", "betting"):
            yield Case(
                f"{name}, {n:.0e} draws of {law}",
                lambda x=x, name=name, high=high: ours(x, name, high=high),
                "numpy.sort",
                lambda x=x: np.sort(x),
                speedup=1 / 5,
            )
    if scale > 1:
        return
    asked = ("--column", "new", "--minus", "old", "--support", "0,1", "--delta", DELTA)
    yield Case("`boundkit estimate --minus`, 1000 rows", Command("estimate", RESULTS, *asked))
    few, scores = draw("Beta(2, 5)", 30), draw("ones with chance 0.966", 1000)
    yield Case("gaffke, 30 numbers", lambda: ours(few), "Maurer-Pontil", lambda: maurer_pontil(few))
    yield Case(
        "gaffke, 1000 zeros and ones",
        lambda: ours(scores)[0],
        "scipy.stats.binomtest",
        lambda: clopper_pearson(scores)[0],
        lambda: stats.beta.ppf(DELTA / 2, scores.sum(), 1001 - scores.sum()),
    )
    yield Case(
        "betting at any time, 1000 zeros and ones",
        lambda: ours(scores, "betting", anytime=True),
        "expectation's mixture",
        lambda: package_mixture(scores),
    )


def findings():
    intervals = {
        "gaffke": ours,
        "binomtest": clopper_pearson,
        "betting": lambda x: ours(x, "betting"),
        "Maurer-Pontil": maurer_pontil,
        "betting at any time": lambda x: ours(x, "betting", anytime=True),
        "expectation's mixture": package_mixture,
        "expectation's Bernstein": package_bernstein,
    }

    def half_width(name, samples):
        try:
            return f"{np.mean([np.ptp(intervals[name](x)) / 2 for x in samples]):.3g}"
        except ImportError:
            return "not installed"

    for law in LAWS:
        for n in (100, 1000, 10**5):
            samples = [draw(law, n, seed) for seed in range(10)]
            names = [x for x in intervals if x != "binomtest" or law != "Beta(2, 5)"]
            widths = ", ".join(f"{name} {half_width(name, samples)}" for name in names)
            yield Finding(f"Mean half-width at δ = {DELTA}, {n} draws of {law}", widths)

    samples = [draw("Beta(2, 5)", 1000, seed) for seed in range(100)]
    z = stats.norm.isf(DELTA / 2)
    ratios = [np.ptp(ours(x)) / (2 * z * stats.sem(x)) for x in samples]
    # The target is out of reach: the extra sample at each end adds 1/(2n), which alone is 5%.
    yield Finding(
        "Gaffke's width over the normal approximation's, 1000 draws of Beta(2, 5), 100 samples",
        f"{np.mean(ratios):.3f} (from {min(ratios):.3f} to {max(ratios):.3f})",
        "at most 1.05",
        bool(np.mean(ratios) <= 1.05),
    )

"""Partners, Hellinger distances and `boundkit mean`."""

import itertools
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from mpmath import mp
from scipy import integrate, optimize, stats

import boundkit as bk
from boundkit.bounds.mean.partner.pair import METHODS

from .harness import Case, Command, Finding

SIZE = {"n": 1000, "delta": 0.01}
U = math.log(100) / 1000
BETA = 0.04 ** (1 / 2000)


def definition_4_by_scipy(law) -> float:
    """The squared distance of Case 2's partner, by root finding and `expect`."""
    mean, t = law.mean(), 0.45 * U
    r = optimize.brentq(lambda r: law.cdf(mean - r) + law.sf(mean + r) - t, 1e-6, 1e6)
    kept = {"lb": max(mean - r, law.support()[0]), "ub": mean + r, "conditional": True}
    sigma = math.sqrt(law.expect(np.square, **kept) - law.expect(**kept) ** 2)

    def tilt(a, x):
        return np.clip(a * (x - mean), -1, 1)

    def shift(a):
        return law.expect(lambda x: (x - mean) * tilt(a, x)) - sigma * math.sqrt(U) / 8

    a = optimize.brentq(shift, 1e-9, math.sqrt(U) / sigma)
    excess = law.expect(lambda x: tilt(a, x))
    a = math.copysign(a, excess)
    return law.expect(lambda x: (1 - np.sqrt((1 + tilt(a, x)) / (1 + abs(excess)))) ** 2) / 2


def optimal_by_scipy(expect, mean: float, sd: float) -> float:
    """The optimal upward shift: `fsolve` on the two constraints, given a way to take means."""

    def root(v, x):
        return 1 / np.maximum(v[0] - v[1] * (x - mean), math.sqrt(0.5))

    def misses(v):
        return expect(lambda x: root(v, x) ** 2) - 1, expect(lambda x: root(v, x)) - BETA

    v = optimize.fsolve(misses, [1, math.sqrt(2 * (1 - BETA)) / sd])
    return expect(lambda x: (x - mean) * root(v, x) ** 2)


def hellinger_by_mpmath(f, g, edges, digits: int):
    with mp.workdps(digits):
        return mp.quad(lambda x: (mp.sqrt(f(x)) - mp.sqrt(g(x))) ** 2, edges) / 2


def student(x):
    return 2 / (mp.pi * mp.sqrt(3) * (1 + x * x / 3) ** 2)


def cases(scale: int) -> Iterator[Case]:
    rows = 10**6 * scale
    data = np.random.default_rng(0).pareto(2.2, rows)
    yield Case(
        f"optimal partner of {rows:.0e} data points, from the array",
        lambda: bk.partner(data, **SIZE).mean_shift,
        "fsolve over NumPy means, one direction, uncertified",
        lambda: optimal_by_scipy(lambda f: f(data).mean(), data.mean(), data.std()),
        speedup=1,
    )
    q = bk.partner(data, **SIZE).law
    yield Case(
        f"Definition 15 for that partner of {rows:.0e} points",
        lambda: bk.neighbourhood(data, q, **SIZE),
        seconds=0.5 * scale,
    )
    counts = [np.random.default_rng(seed).zipf(1.5, rows) for seed in (1, 2)]
    yield Case(f"H² of two samples of {rows:.0e} counts", lambda: bk.hellinger_squared(*counts))
    if scale > 1:
        return

    with tempfile.TemporaryDirectory() as folder:
        for form, name in (("%.6f", "six decimals"), ("%.17g", "17 digits")):
            path = Path(folder, "rows.csv")
            np.savetxt(path, data, fmt=form)
            run = Command("mean", path, "-n", "1e4", "--delta", "0.01")
            yield Case(f"boundkit mean on 1e6 rows of {name}", run, seconds=2.5)
    for law in ("norm()", "t(df=2.5)", "lognorm(s=3)", "pareto(b=1.1)", "gamma(a=0.3)"):
        run = Command("mean", law, "-n", "1e6", "--delta", "1e-6")
        yield Case(f"boundkit mean {law}", run, seconds=2.5)
    for law, seconds in (("t(df=1e6)", 2.5), ("gamma(a=1e6)", 5)):
        run = Command("mean", law, "-n", "1000", "--delta", "0.01")
        yield Case(f"boundkit mean {law}", run, seconds=seconds)
    yield Case("boundkit hellinger norm() t(df=5)", Command("hellinger", "norm()", "t(df=5)"))

    lognormal = stats.lognorm(1)
    printed = {**SIZE, "method": "printed"}
    yield Case(
        "Definition 4 for lognorm(s=1), and its H²",
        lambda: bk.partner("lognorm(s=1)", **printed).hellinger_squared,
        "brentq with expect",
        lambda: definition_4_by_scipy(lognormal),
        truth=lambda: bk.partner("lognorm(s=1)", **printed, digits=40).hellinger_squared.point,
        speedup=2,
    )
    yield Case(
        "optimal partner of lognorm(s=1)",
        lambda: bk.partner("lognorm(s=1)", **SIZE).mean_shift,
        "fsolve with expect, one direction",
        lambda: optimal_by_scipy(lognormal.expect, lognormal.mean(), lognormal.std()),
        truth=lambda: bk.partner("lognorm(s=1)", **SIZE, digits=30).best_possible.point,
        speedup=2,
    )
    yield Case(
        "sharp partner of t(df=2.5)", lambda: bk.partner("t(df=2.5)", **SIZE, method="sharp")
    )

    edges = [-mp.inf, -10, -3, 0, 3, 10, mp.inf]
    yield Case(
        "H² of norm() and t(df=3), 30 digits",
        lambda: bk.hellinger_squared("norm()", "t(df=3)", digits=30),
        "mpmath.quad",
        lambda: hellinger_by_mpmath(mp.npdf, student, edges, 32),
        truth=lambda: hellinger_by_mpmath(mp.npdf, student, edges, 50),
        speedup=2,
    )
    normal, near = stats.norm(), stats.norm(1e-9)
    yield Case(
        "H² of norm() and norm(1e-9, 1)",
        lambda: bk.hellinger_squared("norm()", "norm(1e-9, 1)"),
        "scipy quad",
        lambda: integrate.quad(
            lambda x: (normal.pdf(x) ** 0.5 - near.pdf(x) ** 0.5) ** 2 / 2, -np.inf, np.inf
        )[0],
        truth=lambda: -mp.expm1(-mp.mpf("1e-18") / 8),
        speedup=2,
    )

    q = bk.partner("expon()", **SIZE).law
    yield Case(
        "1e6 samples of an optimal partner",
        lambda: q.sample(10**6, rng=0),
        "NumPy's samples of p itself",
        lambda: np.random.default_rng(0).standard_exponential(10**6),
    )
    law = "pareto(b=2.5)"
    yield Case("overview of pareto(b=2.5)", lambda: bk.overview(law, **SIZE))
    yield Case(
        "repaired partner and Definition 15",
        lambda: bk.neighbourhood(law, bk.partner(law, **SIZE, method="repaired").law, **SIZE),
    )
    yield Case("pareto_bound", lambda: bk.pareto_bound(law, **SIZE))
    yield Case("sample_sizes", lambda: bk.sample_sizes(law, "lognorm(s=1)", delta=0.01))
    yield Case("error_sample_size", lambda: bk.error_sample_size(law, error=0.01, delta=0.01))
    yield Case("radius_sample_size", lambda: bk.radius_sample_size(law, radius=0.01, delta=0.01))


def findings() -> Iterator[Finding]:
    """How much each construction gains, over light and heavy tails."""
    laws = ("norm()", "expon()", "lognorm(s=1)", "t(df=2.5)", "pareto(b=1.5)", "pareto(b=1.1)")
    questions = list(itertools.product(laws, (SIZE, {"n": 10**6, "delta": 1e-6})))
    for method in METHODS:
        pairs = [bk.partner(law, **size, method=method, digits=6) for law, size in questions]
        ratios = [float(pair.shift_over_eps) for pair in pairs]
        measured = f"{min(ratios):.3f} to {max(ratios):.3f}"
        yield Finding(f"{method} partner: shift/ε over {len(pairs)} cases", measured)

"""Norm bounds for subgamma vectors."""

import itertools
import math
import tempfile
from pathlib import Path

import numpy as np
from mpmath import mp
from scipy import optimize, special, stats

import boundkit as bk
from boundkit.laws.chi_square.tails import chi_square_quantile, chi_square_tail

from . import norm_settings
from .harness import Case, Command, Finding

EXAMPLE = Path(__file__).parents[1] / "docs" / "examples" / "covariance.csv"
ASKED = {"n": 10_000, "delta": 1e-9}
PLAIN = "Gaussian mixing alone, by SciPy, not certified"


def plain_radius(sigma, c, n, delta):
    """What a careful user would write: a root in the radius round a minimum over the scale."""
    top, f2, f4, c2 = sigma.max(), np.sum(c**2) / n**2, np.sum(c**4) / n**4, c.max() ** 2 / n**2

    def log_tail(t, radius):
        s = n * t / top
        b = s * s * radius**2 * c2
        room, variance = 1 - s * f2 - b, 2 * s * s * f4 + 4 * s * b * c2
        log_det = np.log1p(-t * sigma / top).sum()
        return math.log1p(variance / room**2) - (s * radius**2 + log_det) / 2 if room > 0 else 1e9

    def miss(radius):
        best = optimize.minimize_scalar(log_tail, bounds=(0, 1), args=(radius,))
        return best.fun - math.log(delta)

    typical = math.sqrt(sigma.sum() / n)
    return optimize.brentq(miss, typical, 8 * typical)


def bennett_inverse(level):
    """The a at which (1 + a) log(1 + a) - a reaches the level."""
    return math.expm1(1 + special.lambertw((level - 1) / math.e).real)


def plain_bentkus(variance, b, n, delta):
    p = variance / (variance + b * b)
    sd = math.sqrt(n * p * (1 - p))
    counts = np.arange(max(int(n * p - 2 * sd), 0), min(int(n * p + 20 * sd + 60), n) + 1)
    mass, steps = stats.binom.pmf(counts, n, p), counts - n * p
    best = optimize.minimize_scalar(
        lambda a: a + math.sqrt(2 * mass @ np.maximum(steps - a, 0) ** 2 / delta),
        bounds=(-sd, min(steps[-1], 8 * sd + 20)),
    )
    return best.fun * (b + variance / b) / n


def published_radius(sigma, b, n, delta):
    """The least published bound for bounded vectors, in doubles, by none of our code."""
    trace, level, both = sigma.sum(), -math.log(delta), math.log(2 / delta)
    typical = math.sqrt(trace / n)
    v = sigma.max() + 2 * b * typical
    return min(
        trace / b * bennett_inverse(b * b * both / (n * trace)),
        b * math.sqrt(2 * both / n),
        typical + v / b * bennett_inverse(b * b * level / (n * v)),
        typical + b * math.sqrt(2 * level / n),
        typical / math.sqrt(delta),
        b,
        plain_bentkus(trace, b, n, delta) if np.count_nonzero(sigma) == 1 else math.inf,
    )


def paired_tail(weights, x):
    """The exact tail for distinct weights with two degrees of freedom each."""
    ws = [mp.mpf(w) for w in weights]
    return sum(mp.exp(-x / (2 * a)) * mp.fprod(a / (a - b) for b in ws if b != a) for a in ws)


def spectrum_cases(size, seconds):
    sigma = 1 / np.arange(1, size + 1)
    c = np.sqrt(sigma)

    def x(build=bk.Subgamma.from_glp23):
        return build(sigma=sigma, c=c)

    def bounded():
        return bk.Subgamma.from_bounded(covariance=sigma, bound=20)

    where = f"spectrum of {size:,}"
    yield Case(
        f"radius, {where}",
        lambda: x().radius(**ASKED),
        PLAIN,
        lambda: plain_radius(sigma, c, **ASKED),
        seconds=seconds,
    )
    yield Case(
        f"radius, Bernstein form, {where}", lambda: x(bk.Subgamma).radius(**ASKED), seconds=seconds
    )
    yield Case(
        f"radius, bounded, {where}",
        lambda: bounded().radius(**ASKED),
        "the published bounds, by SciPy, not certified",
        lambda: published_radius(sigma, 20, **ASKED),
        seconds=seconds,
    )
    if size <= 100_000:
        yield Case(f"tail, bounded, {where}", lambda: bounded().tail(n=10_000, radius=0.1))
        yield Case(
            f"sample_size, bounded, {where}", lambda: bounded().sample_size(radius=0.1, delta=1e-9)
        )
        yield Case(f"rough_radius, {where}", lambda: x().rough_radius(**ASKED))
        yield Case(f"tail, {where}", lambda: x().tail(n=10_000, radius=0.1))
        yield Case(f"sample_size, {where}", lambda: x().sample_size(radius=0.1, delta=1e-9))
    yield Case(f"compare, {where}", lambda: x().compare(**ASKED))


def array_cases():
    sigma, sizes = 1 / np.arange(1, 201), np.geomspace(10, 10**6, 1000).round()
    for name, x in {
        "Bernstein form": bk.Subgamma(sigma=sigma, c=1),
        "bounded": bk.Subgamma.from_bounded(covariance=sigma, bound=12),
    }.items():
        yield Case(
            f"radius at 1000 values of n, {name}",
            lambda x=x: x.radius(n=sizes, delta=1e-6),
            "a call for each",
            lambda x=x: [x.radius(n=n, delta=1e-6) for n in sizes],
            speedup=2,
        )


def dense_cases(d):
    root, c = np.random.default_rng(0).normal(size=(2, d, d))
    sigma, symmetric = root @ root.T, c + c.T
    yield Case(
        f"radius, dense Σ and C, d = {d}",
        lambda: bk.Subgamma.from_glp23(sigma=sigma, c=c).radius(**ASKED),
        "numpy.linalg.eigh on the two",
        lambda: (np.linalg.eigh(sigma), np.linalg.eigh(symmetric)),
        speedup=1 / 4,
    )


def chi_square_cases():
    weights = 1 / np.arange(1, 101)

    def gx2_call(name, at):
        import gx2

        return getattr(gx2, name)(at, weights, [2] * 100, [0] * 100, 0, 0, side="upper")

    def exact_quantile(delta):
        with mp.workdps(80):
            start = chi_square_quantile(weights, df=2, delta=delta).point
            return mp.findroot(lambda x: mp.log(paired_tail(weights, x) / mp.mpf(delta)), start)

    yield Case(
        "chi_square_quantile, 200 eigenvalues, δ = 1e-30",
        lambda: chi_square_quantile(1 / np.arange(1, 201), delta=1e-30),
        seconds=0.05,
    )
    yield Case(
        "chi_square_quantile, 100 pairs, δ = 1e-3",
        lambda: chi_square_quantile(weights, df=2, delta=1e-3),
        "gx2.inv",
        lambda: gx2_call("inv", 1e-3),
        lambda: exact_quantile("1e-3"),
        speedup=2,
    )
    yield Case(
        "chi_square_tail, 100 pairs, near 1e-30",
        lambda: chi_square_tail(weights, df=2, x=150),
        "gx2.cdf",
        lambda: gx2_call("cdf", 150.0),
        mp.workdps(80)(lambda: paired_tail(weights, 150)),
        speedup=2,
    )


def command_cases():
    asked = ("-n", 1000, "--delta", 1e-6)
    main = ("norm", "--sigma", EXAMPLE, "--bound", 15, *asked)
    yield Case("boundkit norm, from a file", Command(*main), seconds=1.2)
    huge = Command("norm", "--sigma", 1, "--c", 1, "--dim", "1e9", *asked)
    yield Case("boundkit norm --dim 1e9", huge, seconds=1.2)
    yield Case("boundkit norm --help", Command("norm", "--help"), seconds=0.3)
    with tempfile.TemporaryDirectory() as folder:
        figure = Path(folder) / "radius.png"
        yield Case("boundkit norm --latex --plot", Command(*main, "--latex", "--plot", figure))


def cases(scale):
    yield from spectrum_cases(100_000 * scale, 0.2 * scale)
    if scale > 1:
        yield from dense_cases(1500)
        return
    yield from spectrum_cases(200, 0.01)
    yield from dense_cases(1000)
    yield Case(
        "radius, d = 1e9",
        lambda: bk.Subgamma.from_glp23(sigma=1, c=1, dim=10**9).radius(**ASKED),
        seconds=0.02,
    )
    yield from array_cases()
    yield from chi_square_cases()
    yield from command_cases()


def summary(ratios):
    return f"{stats.gmean(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})"


def gains_over_published(settings):
    return [
        published_radius(s.sigma, s.scale, **s.asked) / float(s.vector().radius(**s.asked))
        for s in settings
    ]


def bounded_findings():
    sets = {"tuned": norm_settings.BOUNDED, "held-out": norm_settings.HELD_OUT_BOUNDED}
    for name, settings in sets.items():
        gains = gains_over_published(settings)
        yield Finding(
            f"Bounded vectors: the best published radius over ours, {len(gains)} {name} settings",
            summary(gains),
            "never below 1, and at least 1.3 in geometric mean; aim for 1.41",
            bool(min(gains) >= 1 and stats.gmean(gains) >= 1.3),
        )
    on_a_line = [
        s._replace(sigma=np.array([s.sigma.sum(), 0]))
        for s in norm_settings.BOUNDED + norm_settings.HELD_OUT_BOUNDED
        if s.spectrum in ("ten ones", "three ones")
    ]
    gains = gains_over_published(on_a_line)
    yield Finding(
        f"The same for rank 1, where Bentkus's bound applies, {len(gains)} settings",
        summary(gains),
        "never below 1, but for rounding",
        bool(min(gains) >= 1 - 1e-9),
    )


def padding_finding():
    """The first 40 eigenvalues of each setting, listed and dense, with 60 zeros added."""
    turn = stats.ortho_group.rvs(40, random_state=0)
    settings = [
        *norm_settings.BOUNDED,
        *norm_settings.GLP23,
        *norm_settings.BERNSTEIN,
        *norm_settings.HELD_OUT_BOUNDED,
        *norm_settings.HELD_OUT_GLP23,
        *norm_settings.HELD_OUT_BERNSTEIN,
    ]
    larger = []
    for s, dense in itertools.product(settings, (False, True)):
        sigma = s.sigma[:40]
        if dense:
            axes = np.linalg.qr(turn[: len(sigma), : len(sigma)])[0]
            sigma = axes * sigma @ axes.T
        plain, padded = (s._replace(sigma=x).vector() for x in (sigma, np.pad(sigma, (0, 60))))
        larger.append(padded.radius(**s.asked) > plain.radius(**s.asked))
    name = f"Radii that padding Σ with zeros enlarges, of {len(larger)}"
    return Finding(name, str(sum(larger)), "0", not any(larger))


def findings():
    yield from bounded_findings()
    yield padding_finding()
    i = np.arange(1, 201)
    spectra = [*map(np.ones, (1, 5, 20, 200)), 1 / i, 1 / i**2, np.r_[25, np.ones(49)]]
    tables = [
        bk.Subgamma.from_glp23(sigma=sigma, c=np.sqrt(sigma)).compare(n=n, delta=delta)
        for sigma, n, delta in itertools.product(spectra, (1, 100, 10**4), (1e-2, 1e-9))
    ]
    gains = [float(t.bounds["glp23"]) / float(t.answer) for t in tables]
    losses = [float(t.answer) / float(t.gaussian_floor) for t in tables if t.given["n"] > 1]
    savings = []
    for table, sigma in zip(tables, (s for s in spectra for _ in range(6)), strict=True):
        x, n = bk.Subgamma.from_glp23(sigma=sigma, c=np.sqrt(sigma)), table.given["n"]
        asked = {"radius": table.answer, "delta": table.given["delta"]}
        savings.append(x.sample_size(**asked, method="glp23") / n)

    yield Finding(
        f"In GLP23's form: Theorem 5.1's radius over ours, geometric mean of {len(tables)} cases",
        summary(gains),
        "at least 4.5",
        bool(stats.gmean(gains) >= 4.5),
    )
    yield Finding("Theorem 5.1's sample size over ours, the same cases", summary(savings))
    yield Finding("Our radius over the Gaussian floor, those with n ≥ 100", summary(losses))

"""Laws, trimming and the error function."""

import math
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from mpmath import mp
from scipy import integrate, optimize, stats
from scipy.stats._distr_params import distcont  # SciPy's own example shapes for each law

import boundkit as bk
from boundkit.laws.density import from_density
from boundkit.laws.trimming import trim

from .harness import Case, Finding

N, DELTA = 10**6, 1e-6
MASS = 0.45 * math.log(1 / DELTA) / N
EXPECT = "SciPy: brentq and expect"
FAMILIES = {
    "norm()": stats.norm(),
    "expon()": stats.expon(),
    "uniform()": stats.uniform(),
    "laplace()": stats.laplace(),
    "lognorm(s=3)": stats.lognorm(3),
    "pareto(b=1.1)": stats.pareto(1.1),
    "t(df=2.5)": stats.t(2.5),
    "gamma(a=0.3)": stats.gamma(0.3),
    "weibull_min(c=0.4)": stats.weibull_min(0.4),
}
WITHOUT_PEER = (
    "bernoulli(p=0.002)",
    "sawtooth(width=0.1, slope=4)",
    "mix(0.9*norm(), 0.09*t(df=3, loc=2), 0.01*atom(5))",
)


def radius_by_scipy(frozen: Any, mean: float, mass: float) -> float:
    reach = max(mean - frozen.ppf(mass / 4), frozen.isf(mass / 4) - mean)
    return optimize.brentq(lambda r: frozen.cdf(mean - r) + frozen.sf(mean + r) - mass, 0, reach)


def eps_by_expect(frozen: Any) -> float:
    mean = frozen.mean()
    r, (low, high) = radius_by_scipy(frozen, mean, MASS), frozen.support()
    window = {"lb": max(mean - r, low), "ub": min(mean + r, high), "conditional": True}
    mu = frozen.expect(lambda x: x, **window)
    return abs(mu - mean) + math.sqrt(10 * MASS * frozen.expect(lambda x: (x - mu) ** 2, **window))


def eps_by_mpmath(text: str) -> Any:
    """From densities written out here, by quadrature in 45 digits."""
    with mp.workdps(45):
        a, b, c = mp.mpf("0.3"), mp.mpf("1.1"), mp.mpf("0.4")
        # The mean, the upper tail, and the density. The left end is never trimmed in these laws.
        mean, low, sf, pdf = {
            "expon()": (1, 0, lambda x: mp.exp(-x), lambda x: mp.exp(-x)),
            "pareto(b=1.1)": (11, 1, lambda x: x**-b, lambda x: b * x ** (-b - 1)),
            "gamma(a=0.3)": (
                *(a, 0, lambda x: mp.gammainc(a, x, regularized=True)),
                lambda x: x ** (a - 1) * mp.exp(-x) / mp.gamma(a),
            ),
            "weibull_min(c=0.4)": (
                *(mp.gamma(1 + 1 / c), 0, lambda x: mp.exp(-(x**c))),
                lambda x: c * x ** (c - 1) * mp.exp(-(x**c)),
            ),
        }[text]
        t = mp.mpf("0.45") * mp.log(N) / N
        end = mp.findroot(lambda x: mp.log(sf(x) / t), FAMILIES[text].isf(MASS))
        edges = [low, *(2**k for k in range(1, int(mp.log(end, 2)))), end]
        first, second = (mp.quad(lambda x, k=k: x**k * pdf(x), edges) / (1 - t) for k in (1, 2))
        return abs(first - mean) + mp.sqrt(10 * t * (second - first**2))


def eps_by_sorting(x: np.ndarray) -> float:
    nearest_first = x[np.argsort(np.abs(x - x.mean()))]
    weights = np.clip((1 - MASS) * len(x) - np.arange(len(x)), 0, 1)
    mu = np.average(nearest_first, weights=weights)
    variance = np.average((nearest_first - mu) ** 2, weights=weights)
    return abs(mu - x.mean()) + math.sqrt(10 * MASS * variance)


def eps(law: Any, digits: int = 15) -> bk.Value:
    return bk.error_function(law, n=N, delta=DELTA, digits=digits)


def cases(scale: int) -> Iterator[Case]:
    if scale == 1:
        yield from fixed_cases()
    size, rng = scale * 10**6, np.random.default_rng(0)
    x = rng.lognormal(size=size)
    yield Case(
        f"error_function, {size:.0e} data points",
        partial(eps, x),
        "NumPy: sort and trim in doubles",
        partial(eps_by_sorting, x),
        seconds=0.3 * scale,
    )
    peers = {text: FAMILIES[text] for text in ("norm()", "pareto(b=1.1)", "t(df=2.5)")}
    for text, frozen in peers.items():
        draw = partial(bk.law(text).sample, size, rng=0)
        peer = partial(frozen.rvs, size, random_state=rng)
        yield Case(f"sample, {size:.0e} from {text}", draw, "SciPy: rvs", peer)
    p, frozen = bk.law("gamma(a=0.3)"), FAMILIES["gamma(a=0.3)"]
    name = f"log_pdf, {size:.0e} points of {p}"
    yield Case(name, partial(p.log_pdf, x), "SciPy: logpdf", partial(frozen.logpdf, x))


def fixed_cases() -> Iterator[Case]:
    known = ("expon()", "pareto(b=1.1)", "gamma(a=0.3)", "weibull_min(c=0.4)")
    for text, frozen in FAMILIES.items():
        truth = partial(eps_by_mpmath, text) if text in known else None
        name, peer = f"error_function, 30 digits, {text}", partial(eps_by_expect, frozen)
        yield Case(name, partial(eps, text, 30), EXPECT, peer, truth, seconds=0.015, speedup=5)
    for text in WITHOUT_PEER:
        yield Case(f"error_function, 30 digits, {text}", partial(eps, text, 30), seconds=0.015)
    yield Case("error_function, 1000 digits, t(df=2.5)", partial(eps, "t(df=2.5)", 1000))
    yield Case("trim, pareto(b=1.5)", partial(trim, "pareto(b=1.5)", 0.01))
    lomax, truth = stats.lomax(1.1), partial(eps_by_mpmath, "pareto(b=1.1)")
    peer = partial(eps_by_expect, lomax)
    yield Case("error_function, adapter, lomax(c=1.1)", partial(eps, lomax), EXPECT, peer, truth)
    yield Case(
        "error_function, from_density",
        lambda: eps(from_density(lambda x: 1.1 * x**-2.1, support=(1, math.inf))),
        EXPECT,
        partial(eps_by_expect, FAMILIES["pareto(b=1.1)"]),
        truth,
    )


def eps_by_quadpack(frozen: Any, mass: float) -> float:
    """A second route: SciPy's distribution function, and QUADPACK between its quantiles."""
    low, high = frozen.support()
    cuts = [0, *frozen.ppf([1e-4, 0.02, 0.25, 0.5, 0.75, 0.98, 1 - 1e-4])]
    if frozen.dist.name == "pearson3":  # SciPy does not report the end at which its density jumps
        cuts.append(-2 / frozen.args[0])

    def moment(k: int, centre: float, a: float, b: float) -> float:
        edges = pairwise([a, *sorted(x for x in cuts if a < x < b), b])
        return sum(
            integrate.quad(lambda x: (x - centre) ** k * frozen.pdf(x), *ends, epsabs=1e-11)[0]
            for ends in edges
        )

    mean = moment(1, 0, low, high)
    r = radius_by_scipy(frozen, mean, mass)
    window = max(mean - r, low), min(mean + r, high)
    first, second = (moment(k, mean, *window) / (1 - mass) for k in (1, 2))
    return abs(first) + math.sqrt(10 * mass * (second - first**2))


def findings() -> Iterator[Finding]:
    confirmed, refused, wrong = set(), set(), set()
    for name, shapes in distcont:
        frozen = getattr(stats, name)(*shapes)
        try:
            ours = float(bk.error_function(frozen, n=100, delta=0.01))
        except bk.InputError as error:
            (refused if name in str(error) else wrong).add(name)
            continue
        with warnings.catch_warnings(action="ignore"):
            theirs = eps_by_quadpack(frozen, 0.0045 * math.log(100))
        (confirmed if math.isclose(ours, theirs, rel_tol=1e-6) else wrong).add(name)
    yield Finding(
        "error_function on every continuous law of scipy.stats",
        f"{len(confirmed)} confirmed to 6 digits by QUADPACK; {len(refused)} refused by name "
        f"({', '.join(sorted(refused))}); neither: {', '.join(sorted(wrong)) or 'none'}",
        "each confirmed or refused",
        not wrong,
    )

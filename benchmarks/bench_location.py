"""Smoothing and location on the line."""

import itertools
import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy
from mpmath import mp

import boundkit as bk
import estimators
from boundkit.bounds.location import order_statistic
from boundkit.laws.smoothing import profile, smoothed
from boundkit.numerics import binomial
from estimators.location import methods

from .harness import Case, Command, Finding

SAWTOOTH = "sawtooth(width=0.1, slope=4)"
# From closed forms of f_r in 400-bit arithmetic.
TRUTHS = {
    ("laplace()", 0.1): "0.8945783197408031",
    ("cauchy()", 0.1): "0.4915020174073272",
    ("expon()", 0.01): "89.91636455963369",
    (SAWTOOTH, 0.01): "53.59284989290967",
}


def afresh(run: Callable[..., Any], *arguments: Any, **options: Any) -> Callable[[], Any]:
    """A call that builds all its tables anew."""

    def call() -> Any:
        for cached in (
            profile.profile,
            smoothed._smooth,
            binomial.safe_level,
            order_statistic.quantiles,
            order_statistic._ends,
            order_statistic.order_statistic,
            methods.plan_on_line,
        ):
            cached.cache_clear()
        return run(*arguments, **options)

    return call


def nested_quad(text: str, r: float) -> float:
    """I_r as one would write it with SciPy: an integral of two convolutions."""
    p = bk.law(text)
    breaks = [float(x) for x in p.breaks]
    pdf = {
        "laplace()": lambda y: math.exp(-abs(y)) / 2,
        "cauchy()": lambda y: 1 / (math.pi * (1 + y * y)),
        "expon()": lambda y: math.exp(-y) if y > 0 else 0.0,
    }[text]

    def integrand(x: float) -> float:
        cuts = [(y - x) / r for y in breaks if abs(y - x) < 9 * r] or None
        f, slope = (
            scipy.integrate.quad(
                lambda z, k=k: pdf(x + r * z) * z**k * math.exp(-z * z / 2), -9, 9, points=cuts
            )[0]
            for k in (0, 1)
        )
        return slope**2 / (f * r * r * math.sqrt(2 * math.pi)) if f > 0 else 0.0

    edges = itertools.pairwise([-math.inf, -9 * r, 0, 9 * r, math.inf])
    return sum(scipy.integrate.quad(integrand, a, b)[0] for a, b in edges)


def histogram_fisher(frozen: Any, r: float) -> float:
    """I_r by a second route: smooth a fine histogram from the cdf, and extrapolate its step."""
    middle, (low, high) = float(frozen.median()), frozen.support()
    fine = 0.5 ** np.arange(-3, 36, 1 / 4)
    near_ends = [end + sign * r * fine for end, sign in ((low, 1), (high, -1)) if np.isfinite(end)]
    edges = np.concatenate([middle + r * np.linspace(-50, 50, 801), *near_ends, [low, high]])
    edges = np.unique(edges.clip(max(low, middle - 50 * r), min(high, middle + 50 * r)))
    x, found = middle + r * np.linspace(-42, 42, 337), []
    for y in (edges, np.union1d(edges, (edges[1:] + edges[:-1]) / 2)):
        mass, z = np.diff(frozen.cdf(y)).clip(0), (y - x[:, None]) / r
        # Three Gauss points in each bin.
        points = z[:, :-1, None] + np.diff(z)[..., None] * (0.5 + 0.15**0.5 * np.array([-1, 0, 1]))
        kernel = np.exp(-(points**2) / 2) * np.array([5, 8, 5]) / (18 * math.sqrt(2 * math.pi))
        f, slope = kernel.sum(axis=2) @ mass, (kernel * points).sum(axis=2) @ mass
        found.append(np.trapezoid(slope**2 / np.maximum(f, 1e-300), x) / r**3)
    tails = 0.0
    for sign in (-1, 1):  # so far out, smoothing changes nothing
        y = middle + sign * r * np.geomspace(42, 4200, 400)
        with np.errstate(all="ignore"):
            slope = np.gradient(np.sqrt(np.nan_to_num(frozen.pdf(y)).clip(0)), y)
        tails += abs(np.trapezoid(4 * slope**2, y))
    return float((4 * found[1] - found[0]) / 3 + tails)


def scipy_laws() -> Iterator[tuple[str, float | str]]:
    """For each of SciPy's continuous laws: how far the two routes differ, or our refusal."""
    from scipy.stats._distr_params import distcont

    for name, shapes in distcont:
        frozen = getattr(scipy.stats, name)(*shapes)
        with warnings.catch_warnings(action="ignore"):
            try:
                p = bk.law(frozen)
                low, middle, high = frozen.ppf([0.25, 0.5, 0.75])
                # The histogram must reach the ends of the support, where the density may jump.
                ends = [abs(end - middle) / 30 for end in frozen.support() if np.isfinite(end)]
                r = float(f"{max([(high - low) / 2, *ends]):.2g}")
                ours = float(bk.fisher_information(p, r=r))
            except bk.InputError as refusal:
                yield name, str(refusal)
            else:
                yield name, abs(histogram_fisher(frozen, r) / ours - 1)


def cases(scale: int) -> Iterator[Case]:
    n, rng = scale * 10**6, np.random.default_rng(0)
    noise = partial(rng.standard_normal, n)
    for text, r in (("laplace()", 0.1), ("cauchy()", 0.05), (SAWTOOTH, 0.03), ("expon()", 0.01)):
        x = bk.law(text).sample(n, rng=1)
        step = afresh(estimators.local_mle, x, model=text, r=r, start=0.0, rng=0)
        yield Case(
            f"local_mle, {text}, n = {n:.0e}", step, "drawing the noise", noise, speedup=1 / 4
        )
    x = bk.law("laplace()").sample(n, rng=1)
    median = partial(np.median, x)
    for name, run, options in (
        ("local_mle, averaged", estimators.local_mle, {"r": 0.1, "start": 0, "averaged": True}),
        ("global_mle", estimators.global_mle, {"delta": 0.05}),
        ("locate, smoothed", estimators.locate, {"delta": 0.05, "method": "smoothed"}),
    ):
        call = afresh(run, x, model="laplace()", rng=0, **options)
        yield Case(f"{name}, laplace(), n = {n:.0e}", call, "numpy.median", median)
    data = bk.law(x[: n // 10])
    yield Case(f"I_r of {n // 10:.0e} data", afresh(bk.fisher_information, data, r=0.1))
    if scale > 1:
        return
    for (text, r), truth in TRUTHS.items():
        peer = {} if text == SAWTOOTH else {"peer": "nested scipy quad"}
        yield Case(
            f"I_r, {text}, r = {r}",
            afresh(bk.fisher_information, text, r=r),
            run_peer=partial(nested_quad, text, r) if peer else None,
            truth=partial(mp.mpf, truth),
            seconds=0.05,
            **peer,
        )
    for text in ("gamma(a=0.3)", "lognorm(s=3)", "logistic()"):
        yield Case(
            f"I_r, {text}, r = 0.1", afresh(bk.fisher_information, text, r=0.1), seconds=0.05
        )
    for text, size in (("laplace()", 1e4), ("t(df=2.5)", 1e9), (SAWTOOTH, 1e5)):
        tune = afresh(estimators.location_radius, text, n=size, delta=0.05)
        yield Case(f"location_radius, {text}, n = {size:.0e}", tune, seconds=3)
    yield Case("boundkit fisher", Command("fisher", "cauchy()", "-r", 0.1))
    yield Case("boundkit reproduce sawtooth", Command("reproduce", "sawtooth"))


def findings() -> Iterator[Finding]:
    targets = {"laplace()": (0.032, 0.020), "cauchy()": (0.043, 0.031)}
    for text, limits in targets.items():
        for method, limit in zip(("smoothed", None), limits, strict=True):
            radius = estimators.location_radius(text, n=10**4, delta=0.05, method=method)
            name = f"radius for {text} at n = 1e4, delta = 0.05, {method or 'by default'}"
            yield Finding(name, str(radius), f"at most {limit}", radius <= limit)
    results = list(scipy_laws())
    gaps = [gap for _, gap in results if isinstance(gap, float)]
    refused = ", ".join(name for name, gap in results if isinstance(gap, str)) or "none"
    yield Finding(
        f"I_r of {len(results)} SciPy laws, against a smoothed histogram",
        f"largest relative gap {max(gaps):.1e}; refused: {refused}",
        "below 1e-3",
        max(gaps) < 1e-3,
    )

"""The falsifier's power on SciPy's continuous laws.

Each claim is that the mean of n draws is within a radius of the law's mean, except with chance
1e-9. Its true tail is 1e-8, by a convolution of SciPy's distribution function that uses nothing of
boundkit. `python -m benchmarks.bench_power fisk lomax` prints the rows of those laws.
"""

import math
import sys
import time
import warnings
from functools import partial

import numpy as np
from hypothesis import strategies as st
from scipy import fft, stats
from scipy.stats._distr_params import distcont

import boundkit as bk

from .harness import Finding

DELTA, EXCESS = 1e-9, 10
TOO_SLOW = ("levy_stable", "studentized_range", "kstwo", "vonmises")  # boundkit refuses them too
_NEGLIGIBLE = 1e-14


@np.errstate(all="ignore")
def pieces(law, count):
    """The middles and masses of narrow intervals that cover a law, but for a negligible part."""
    (low, high), (left, middle, right) = law.support(), law.ppf([0.25, 0.5, 0.75])
    steps = (right - left) * np.sinh(np.linspace(-20, 20, 4 * count + 1))
    closing = np.geomspace(1e-16, 1, count)
    ends = [end + (middle - end) * closing for end in (low, high) if np.isfinite(end)]
    x = np.unique(np.concatenate([middle + steps, *ends]).clip(low, high))
    middles = (x[1:] + x[:-1]) / 2
    masses = np.nan_to_num(law.pdf(middles), posinf=0) * np.diff(x)
    if type(law.dist)._cdf is not stats.rv_continuous._cdf:
        # A difference of two tails is noise where it is tiny, and so the density serves there.
        sound = masses > _NEGLIGIBLE
        lower, upper = x[:-1][sound], x[1:][sound]
        below = law.cdf(upper) - law.cdf(lower)
        masses[sound] = np.where(upper <= middle, below, law.sf(lower) - law.sf(upper))
    inside = np.minimum(masses.cumsum(), masses[::-1].cumsum()[::-1]) > _NEGLIGIBLE
    return middles[inside], masses[inside] / masses.sum()


def true_radius(law, n, tail, cells=2**20):
    """The law's mean, and the distance from it that the mean of n draws passes with this chance."""
    x, masses = pieces(law, cells // 50)
    centre = x @ masses
    x = x - centre
    if n > 1:
        step = 2 * (2 * np.abs(x).max() + 12 * np.sqrt(n * x**2 @ masses)) / cells
        # Each mass is shared between two cells, in a way that keeps the mean.
        cell, share = np.divmod(x / step, 1)
        cell = cell.astype(int)
        one = np.bincount(cell % cells, masses * (1 - share), cells)
        one += np.bincount((cell + 1) % cells, masses * share, cells)
        masses = fft.irfft((fft.rfft(one) / one.sum()) ** n)
        x = fft.fftfreq(cells) * cells * step / n
    order = np.argsort(-np.abs(x))
    return centre, abs(x[order[np.argmax(masses[order].cumsum() > tail)]])


def laws(names=()):
    """SciPy's continuous laws that have a variance, at the first such shapes of its tests."""
    found = {}
    for name, shapes in distcont:
        if name in found or (names and name not in names) or name == "levy_stable":
            continue
        law = getattr(stats, name)(*shapes)
        if name in TOO_SLOW or bk.law(law).tail_index > 2:
            found[name] = law
    return found


def check(law, n):
    """The verdict on the false claim, or None if the law is refused."""
    if law.dist.name in TOO_SLOW:
        return None
    with warnings.catch_warnings(action="ignore"):
        centre, radius = true_radius(law, n, EXCESS * DELTA)
    return bk.check_tail(
        lambda x: np.abs(x.mean(axis=1) - centre), law, n=n, radius=radius, delta=DELTA
    )


def cases(scale):
    return []


def false_alarms(repeats=100, level=0.1):
    """On claims whose tail is exactly delta, and on a search whose every input is such a claim."""
    tight = {"delta": 1e-6, "level": level, "trials": 30_000}
    for law, method in (
        (stats.fisk(4), "importance"),
        (stats.t(3), "splitting"),
        (stats.Logistic(), "auto"),
    ):
        isf = law.isf if hasattr(law, "isf") else law.iccdf
        claim = {"n": 3, "radius": isf(-math.expm1(math.log1p(-1e-6) / 3)), "method": method}
        check = partial(bk.check_tail, lambda x: x.max(axis=1), law, **claim, **tight)
        yield f"the largest of 3 draws, {method}", [check(rng=k).status for k in range(repeats)]
    claim = {"radius": 0.9, "delta": 0.1, "level": level, "trials": 500, "examples": 3}
    check = partial(bk.check_promise, lambda rng, x: rng.random(), inputs=st.integers(), **claim)
    yield "a search over inputs", [check(rng=k).status for k in range(repeats)]


def findings():
    for name, statuses in false_alarms():
        count = statuses.count("rejected")
        met = count <= len(statuses) / 10
        yield Finding(f"false alarms: {name}", f"{count} of {len(statuses)}", "at most 10%", met)
    every = laws()
    for n in (1, 100):
        verdicts = {name: check(law, n) for name, law in every.items()}
        missed = [name for name, x in verdicts.items() if x is None or x.status != "rejected"]
        yield Finding(
            f"laws with a variance whose tail of 1e-8, claimed as 1e-9, is rejected at n = {n}",
            f"{len(every) - len(missed)} of {len(every)}; not {', '.join(missed)}",
            "at least 90%",
            len(missed) <= len(every) / 10,
        )


if __name__ == "__main__":
    for name, law in laws(sys.argv[1:]).items():
        for n in (1, 100):
            start, verdict = time.process_time(), check(law, n)
            row = (
                (verdict.status, verdict.estimate, verdict.method)
                if verdict is not None
                else ["refused"]
            )
            print(name, n, *row, f"{time.process_time() - start:.1f} s", flush=True)

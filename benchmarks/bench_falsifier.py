"""The falsifier.

The peer is a plain NumPy loop that draws the same number of trials and does nothing else.
"""

import math
import time
from fractions import Fraction
from functools import partial

import numpy as np
from scipy import special, stats

import boundkit as bk
import estimators
from boundkit.bounds.mean.error_function import error_terms
from boundkit.falsifier.search.cases import search_space
from boundkit.laws.discrete.finite import finite

from .harness import Case, Command, Finding

FAR = Fraction("1.43")
LOPSIDED = finite([FAR, -1 / FAR], [1 / (1 + FAR**2), FAR**2 / (1 + FAR**2)])
CALIBRATION_LEVEL = 0.1


def mean(x):
    return x.mean(axis=1)


def median_error(x):
    return np.abs(np.median(x, axis=1))


def exponential_radius(tail, n=100):
    """The mean of n unit exponentials exceeds this with exactly that probability."""
    return special.gammainccinv(n, tail) / n


def simulate(n, trials, **options):
    claim = {"n": n, "radius": exponential_radius(0.01, n), "delta": 0.01, "trials": trials}
    return bk.check_tail(mean, "expon()", method="simulation", stop_early=False, **claim, **options)


def bare_loop(n, trials):
    rng, batch, radius = np.random.default_rng(0), max(2**17 // n, 1), exponential_radius(0.01, n)
    sizes = (min(batch, trials - done) for done in range(0, trials, batch))
    return sum(np.count_nonzero(mean(rng.standard_exponential((k, n))) > radius) for k in sizes)


def subgaussian(law, n, delta):
    return float(law.std()) * math.sqrt(2 * math.log(2 / delta) / n)


def without_bias(law, n, delta):
    bk.prop14_radius(law, n=n, delta=delta)  # for its hypotheses
    return 3 * float(error_terms(law, n=n, delta=delta).spread)


def without_c(vector, n, delta):
    trace, norm = sum(vector.sigma) / n, max(vector.sigma) / n
    return math.sqrt(trace) + 4 * math.sqrt(norm * math.log(2 / delta))


def cases(scale):
    for n in (3, 700):
        trials = scale * 10**7 // n
        yield Case(
            f"check_tail, {trials:,} plain trials of n = {n}",
            partial(simulate, n, trials),
            "NumPy loop",
            partial(bare_loop, n, trials),
            speedup=0.8,
        )
    n = 900 * scale
    least = math.floor(0.2 * n + 6 * math.sqrt(0.16 * n))
    yield Case(
        f"check_tail, an exact sum for n = {n}",
        lambda: (
            bk.check_tail(
                mean, "bernoulli(p=0.2)", n=n, radius=(least + 0.5) / n, delta=1e-9, symmetric=True
            ).probability
        ),
        truth=lambda: stats.binom.sf(least, n, 0.2),
    )
    yield Case(
        f"assert_tail_bound, median-of-means at delta = 1e-9, n = {2000 * scale}",
        lambda: bk.testing.assert_tail_bound(
            bk.testing.error_of(estimators.median_of_means, truth=1, delta=1e-9),
            "expon()",
            n=2000 * scale,
            radius=0.3 / math.sqrt(scale),
            delta=1e-9,
            groups=95,
        ),
    )
    if scale > 1:
        return
    yield Case(
        "strategies, 100 laws of finite variance",
        lambda: [case.law.make() for case in search_space(None, None, 1, 0.1).draw(0, 100, 0)],
    )
    yield Case(
        "assert_survives, Chebyshev's inequality",
        lambda: bk.testing.assert_survives(
            mean, lambda law, n, delta: float(law.std()) / math.sqrt(n * delta), symmetric=True
        ),
    )
    yield Case("boundkit falsify hoeffding", Command("falsify", "hoeffding", "--examples", 20))


def false_claims():
    def exponentials():
        return bk.check_tail(mean, "expon()", n=100, radius=exponential_radius(2e-9), delta=1e-9)

    vectors = bk.strategies.subgamma_vectors()
    runs = {
        "the sample mean is sub-Gaussian": lambda: bk.falsify(mean, subgaussian),
        "Proposition 14 without its bias": lambda: bk.falsify(
            estimators.median_of_means, without_bias
        ),
        "Theorem 5.1 without C": lambda: bk.falsify(mean, without_c, laws=vectors),
        "the median of 117 draws, as a black box": lambda: bk.check_tail(
            median_error, LOPSIDED, n=117, radius=1.42, delta=1e-6
        ),
        "a tail of 2e-9 claimed as 1e-9": exponentials,
    }
    for name, run in runs.items():
        verdict = run()
        met = verdict.status == "rejected" and verdict.seconds <= 20
        measured = f"{verdict.status} in {verdict.seconds:.2g} s"
        yield Finding(f"false claim: {name}", measured, "rejected within 20 s", met)


def estimates():
    for tail, low, high in ((1e-6, 0.75, 1.25), (1e-12, 0.75, 1.25), (1e-30, 0.5, 2)):
        radius = exponential_radius(tail)
        verdict = bk.check_tail(mean, "expon()", n=100, radius=radius, delta=tail, timeout=20)
        ratio = float(verdict.probability) / tail
        yield Finding(
            f"estimate over truth after 20 s, mean of 100 exponentials, tail {tail:g}",
            f"{ratio:.2f} ± {verdict.standard_error / tail:.2f}",
            f"{low} to {high}",
            low <= ratio <= high,
        )


def tight_claims():
    """Name, repeats and arguments. In each the tail equals delta, so both verdicts are counted."""

    def exponentials(n, tail):
        return {"p": "expon()", "n": n, "radius": exponential_radius(tail, n), "delta": tail}

    def coins(least):
        tail = stats.binom.sf(least, 12, 0.25)
        return {"p": "bernoulli(p=0.25)", "n": 12, "radius": (least + 0.5) / 12, "delta": tail}

    far_atom = {"p": "mix(0.9999999*uniform(), 1e-7*atom(50))", "n": 4, "radius": 2}
    far_atom["delta"] = -math.expm1(4 * math.log1p(-1e-7))
    median = {"error": median_error, "p": "norm()", "n": 9, "radius": 1.2, "groups": 9}
    median["delta"] = 2 * stats.binom.sf(4, 9, stats.norm.sf(1.2))
    for name, repeats, method, trials, claim in (
        ("exponentials", 400, "simulation", 10**5, exponentials(5, 0.05)),
        ("atoms", 400, "simulation", 10**5, coins(5)),
        ("atoms", 1000, "simulation", 30, coins(5)),
        ("exponentials at 1e-4", 100, "splitting", 20_000, exponentials(3, 1e-4)),
        ("exponentials at 1e-4", 200, "splitting", 3000, exponentials(3, 1e-4)),
        ("atoms at 4e-5", 100, "splitting", 10_000, coins(9)),
        ("a rare far atom", 300, "importance", 20_000, far_atom),
        ("a rare far atom", 400, "importance", 60, far_atom),
        ("exponentials at 1e-4", 150, "auto", 5000, exponentials(3, 1e-4)),
        ("a median of groups", 100, "auto", 2000, median),
    ):
        arguments = {"error": mean, "method": method, "trials": trials, **claim}
        yield f"{name}, {method}, {trials:,} trials", repeats, arguments


def calibration():
    for name, repeats, arguments in tight_claims():
        check = partial(bk.check_tail, level=CALIBRATION_LEVEL, **arguments)
        statuses = [check(rng=seed).status for seed in range(repeats)]
        rejected, confirmed = statuses.count("rejected"), statuses.count("confirmed")
        yield Finding(
            f"false alarms on a tight claim: {name}",
            f"{rejected} rejected and {confirmed} confirmed of {repeats}",
            f"each at most {CALIBRATION_LEVEL:.0%}",
            max(rejected, confirmed) <= CALIBRATION_LEVEL * repeats,
        )


class Timed:
    """Exponential draws and their mean, with the time spent in the two."""

    seconds = 0.0

    def _timed(self, function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        self.seconds += time.process_time() - start
        return result

    def sample(self, size, rng):
        return self._timed(rng.standard_exponential, size)

    def error(self, x):
        return self._timed(mean, x)


def overhead():
    for n in (1, 100):
        timed, start = Timed(), time.process_time()
        claim = {"n": n, "radius": exponential_radius(0.01, n), "delta": 0.01}
        bk.check_tail(timed.error, timed, trials=10**8 // n, **claim)
        share = timed.seconds / (time.process_time() - start)
        name = f"share of simulation spent in sampling and the function, n = {n}"
        yield Finding(name, f"{share:.0%}", "at least 80%", share >= 0.8)


def two_workers():
    simulate(100, 10**5, workers=2)  # starts the processes, which then stay
    one, two = (simulate(100, 10**7, workers=workers) for workers in (1, 2))
    ratio = one.seconds / two.seconds
    name = "speed of two workers over one, once started"
    yield Finding(name, f"{ratio:.2f}", "at least 1.7", ratio >= 1.7 and one == two)


def findings():
    for study in (false_claims, estimates, calibration, overhead, two_workers):
        yield from study()

"""The radius that holds at every n at once."""

import itertools

import numpy as np
from scipy import stats

import boundkit as bk

from .harness import Case, Finding
from .norm_settings import BERNSTEIN, BOUNDED, GLP23, grid

ASKED = {"n": 10_000, "delta": 1e-9}

# The spectra, the values of c/√‖Σ‖ and of B/√Tr Σ, the sizes and the deltas.
TUNED = (
    {"one 1": np.ones(1), "twenty ones": np.ones(20), "1/j": 1 / np.arange(1.0, 201)},
    (0, 1),
    (1.5, 5),
    (100, 1000, 10**4, 10**5, 10**6),
    (0.05, 1e-6),
)
HELD_OUT = (
    {
        "three ones": np.ones(3),
        "25 and 49 ones": np.r_[25.0, np.ones(49)],
        "0.8ʲ": 0.8 ** np.arange(60),
    },
    (0.1, 0.7),
    (1.2, 3),
    (150, 700, 6000, 80_000, 900_000),
    (0.01, 1e-5),
)


def settings(form, spectra, scales, bounds, sizes, deltas):
    return grid(form, spectra, bounds if form == "bounded" else scales, sizes, deltas)


def price(name, group, most=None):
    """The radius for every n over that for a fixed n."""
    ratios = []
    for setting in group:
        x = setting.vector()
        ratios.append(x.radius(**setting.asked, anytime=True) / x.radius(**setting.asked))
    mean = stats.gmean(ratios)
    return Finding(
        f"Every n over a fixed n, {name}, geometric mean of {len(group)} cases",
        f"{mean:.3f} (from {min(ratios):.2f} to {max(ratios):.2f})",
        f"at most {most}" if most else "",
        not most or bool(mean <= most),
    )


def spectrum_cases(size, seconds):
    sigma = 1 / np.arange(1, size + 1)
    for form, build in {
        "GLP23's form": lambda: bk.Subgamma.from_glp23(sigma=sigma, c=np.sqrt(sigma)),
        "Bernstein form": lambda: bk.Subgamma(sigma=sigma, c=np.sqrt(sigma)),
        "bounded": lambda: bk.Subgamma.from_bounded(covariance=sigma, bound=10),
    }.items():
        yield Case(
            f"radius for every n, {form}, spectrum of {size:,}",
            lambda build=build: build().radius(**ASKED, anytime=True),
            seconds=seconds,
        )


def cases(scale):
    yield from spectrum_cases(100_000 * scale, 0.2 * scale)
    if scale == 1:
        yield from spectrum_cases(200, 0.01)


def findings():
    for form, (name, axes) in itertools.product(
        ("glp23", "bernstein", "bounded"), {"tuned": TUNED, "held out": HELD_OUT}.items()
    ):
        yield price(f"{form}, {name}", settings(form, *axes), 1.2 if form == "glp23" else None)
    for group in (GLP23, BERNSTEIN, BOUNDED):
        yield price(f"{group[0].form}, where C or B often binds", group)

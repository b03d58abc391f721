"""Theorems on arrays, beside their bare formulas in NumPy, which check no hypothesis."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import sympy

import boundkit as bk

from .harness import Case, Command


def cases(scale: int) -> Iterator[Case]:
    size, rng = 10**6 * scale, np.random.default_rng(0)
    n, small = np.arange(1000.0, 1000 + size), rng.uniform(1e-6, 0.1, size)
    norms = {"trace": 9, "op_norm": 1, "c_norm": 1, "c_frobenius": 2}
    for name, values in {
        "chebyshev": {"sigma": 2, "n": n, "delta": 0.05},
        "catoni": {"sigma": 10 * small, "n": n, "delta": small},
        "bennett": {"sigma": 1, "b": 2, "n": 100, "radius": small},
        "median-of-means": {"trim_bias": 0.1, "trim_sigma": 2, "n": n, "delta": small},
        "subgamma-norm": norms | {"n": n, "delta": small},
    }.items():
        theorem = bk.theorem(name)
        symbols = [theorem.parameters[key] for key in values]
        bare = sympy.lambdify(symbols, theorem.expression, "numpy", cse=True)
        yield Case(
            f"`Theorem.floats`, {name}, {size:.0e} points",
            partial(theorem.floats, **values),
            "`lambdify`",
            partial(bare, *values.values()),
            speedup=1,
        )
    if scale == 1:
        yield Case("`boundkit show --latex`, every theorem", Command("show", "--latex"))

"""Theorems, beside their bare formulas, which check no hypothesis."""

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
    for name, values in [
        ("chebyshev", {"sigma": 2, "n": n, "delta": 0.05}),
        ("catoni", {"sigma": 1, "n": n, "delta": 1e-4}),
        ("catoni", {"sigma": 10 * small, "n": n, "delta": small}),
        ("bennett", {"sigma": 1, "b": 2, "n": 100, "radius": small}),
        ("median-of-means", {"trim_bias": 0.1, "trim_sigma": 2, "n": n, "delta": small}),
        ("subgamma-norm", norms | {"n": n, "delta": small}),
    ]:
        arrays = ", ".join(key for key, x in values.items() if np.ndim(x))
        theorem = bk.theorem(name)
        symbols = [theorem.parameters[key] for key in values]
        bare = sympy.lambdify(symbols, theorem.expression, "numpy", cse=True)
        yield Case(
            f"`Theorem.floats`, {name}, {size:.0e} values of {arrays}",
            partial(theorem.floats, **values),
            "`lambdify`",
            partial(bare, *values.values()),
            speedup=1,
        )
    if scale == 1:
        yield from single_cases()


def single_cases() -> Iterator[Case]:
    catoni = bk.theorem("catoni")
    values = {"delta": sympy.Rational(1, 10**4), "n": 1234, "sigma": 3}
    swap = {catoni.parameters[name]: x for name, x in values.items()}
    yield Case(
        "`Theorem.value`, 30 digits",
        lambda: catoni.value(**values, digits=30),
        "SymPy `evalf`",
        lambda: catoni.expression.evalf(30, subs=swap),
        truth=lambda: catoni.mpmath(**values, digits=60),
    )
    yield Case("`Theorem.solve` for n", lambda: catoni.solve("n", delta=1e-4, sigma=3, radius=1e-3))
    yield Case("`boundkit show`", Command("show"))
    yield Case("`boundkit show --latex`, every theorem", Command("show", "--latex"))

"""Mean estimators and files."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, stats

import boundkit as bk
import estimators
from boundkit.io import read_column, read_table

from .harness import Case, Command

DELTA = 1e-4


def optimal_mean_estimator(x):
    from optimal_mean_estimator.optimalmean import mean

    return mean(x, delta=DELTA)


def catoni_by_brent(x, sd):
    big_l = math.log(2 / DELTA)
    alpha = math.sqrt(2 * big_l * (len(x) - 2 * big_l)) / (len(x) * sd)

    def total(theta):
        u = alpha * (x - theta)
        return np.sum(np.sign(u) * np.log1p(np.abs(u) + u * u / 2))

    return optimize.brentq(total, x.min(), x.max())


def cases(scale: int) -> Iterator[Case]:
    n, rng = 10**6 * scale, np.random.default_rng(11)
    x = rng.standard_t(2.2, n)
    batch = x.reshape(-1, 500)
    yield Case(
        f"`median_of_means`, {n:.0e} samples",
        lambda: estimators.median_of_means(x, delta=DELTA),
        "`numpy.mean`",
        x.mean,
        speedup=1 / 3,
    )
    yield Case(
        f"`median_of_means`, {len(batch)} trials of 500",
        lambda: estimators.median_of_means(batch, delta=DELTA),
        "`numpy.mean`",
        lambda: batch.mean(axis=-1),
    )
    yield Case(
        f"`lee_valiant`, {n:.0e} samples",
        lambda: estimators.lee_valiant(x, delta=DELTA),
        "`optimal-mean-estimator`",
        lambda: optimal_mean_estimator(x),
        speedup=10 if scale == 1 else 2,
    )
    yield Case(
        f"`catoni`, {n:.0e} samples",
        lambda: estimators.catoni(x, delta=DELTA, sd=4),
        "SciPy `brentq`",
        lambda: catoni_by_brent(x, 4),
        speedup=2,
    )
    yield Case(
        f"`trimmed_mean`, {n:.0e} samples",
        lambda: estimators.trimmed_mean(x, fraction=0.05),
        "SciPy `trim_mean`",
        lambda: stats.trim_mean(x, 0.05),
        speedup=2,
    )
    yield Case(
        f"`estimate_mean`, {n:.0e} samples",
        lambda: estimators.estimate_mean(x, delta=DELTA, sd=4),
        "NumPy sort and shuffle",
        lambda: rng.permutation(np.sort(x)),
    )
    if scale == 1:
        yield from radius_cases()
    with tempfile.TemporaryDirectory() as folder:
        yield from file_cases(Path(folder), x)


def radius_cases() -> Iterator[Case]:
    yield Case("`prop14_radius`", lambda: bk.prop14_radius("gamma(a=0.7)", n=5000, delta=DELTA))
    yield Case(
        "`median_of_means_radius`",
        lambda: bk.median_of_means_radius("gamma(a=0.7)", n=5000, delta=DELTA),
    )


def file_cases(folder: Path, x: np.ndarray) -> Iterator[Case]:
    column, matrix, small = folder / "column.csv", folder / "matrix.csv", folder / "small.csv"
    table, n = folder / "table.csv", f"{len(x):.0e}"
    column.write_text("x\n" + "\n".join(map(repr, x.tolist())))
    rows = (f"q{i},{y:.4f},{y > 0}" for i, y in enumerate(x.tolist()))
    table.write_text("item,x,right\n" + "\n".join(rows))
    yield Case(
        f"reading a column of {n}",
        lambda: read_column(column),
        "`numpy.loadtxt`",
        lambda: np.loadtxt(column, skiprows=1),
        speedup=2,
        megabytes=4 * column.stat().st_size / 1e6,
    )
    yield Case(
        f"reading {n} numbers of 4 decimals from one of 3 columns",
        lambda: read_column(table, column="x"),
        "`numpy.loadtxt`",
        lambda: np.loadtxt(table, skiprows=1, delimiter=",", usecols=1),
    )
    estimate = ("--delta", DELTA, "--sd", 4)
    bounded = ("--delta", DELTA, "--column", "right", "--support", "0,1")
    for name, run in {
        f"`boundkit estimate`, {n} rows": Command("estimate", column, *estimate),
        f"`boundkit estimate --support`, {n} rows of 3 columns": Command(
            "estimate", table, *bounded
        ),
    }.items():
        yield Case(name, run, seconds=2, megabytes=500)
    if len(x) > 10**6:
        return
    np.savetxt(matrix, x.reshape(1000, -1), delimiter=",")
    yield Case(
        "reading a 1000 × 1000 matrix",
        lambda: read_table(matrix),
        "`numpy.loadtxt`",
        lambda: np.loadtxt(matrix, delimiter=","),
    )
    np.savetxt(small, x[:2000])
    yield Case("`boundkit estimate`, 2000 rows", Command("estimate", small, *estimate))

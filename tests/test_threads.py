"""Threads that ask for different precisions get the results that they would get alone."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from flint import ctx
from mpmath import mp

import boundkit as bk
import estimators

VECTOR = bk.Subgamma(sigma=[3, 1, "0.1"], c=2)
ASKED = {"n": 1000, "delta": 1e-6}
JOBS = [
    lambda digits: VECTOR.radius(**ASKED, digits=digits),
    lambda digits: VECTOR.tail(n=1000, radius=0.4, digits=digits),
    lambda digits: VECTOR.sample_size(radius=10.0 ** -min(digits, 30), delta=1e-6),
    lambda digits: bk.theorem("hoeffding").solve("n", width=1, delta=0.01, radius=1 / digits),
    lambda digits: bk.theorem("chebyshev").mpmath(sigma=2, **ASKED, digits=digits),
    lambda digits: bk.error_function("t(df=3)", **ASKED, digits=digits),
    lambda digits: bk.prop14_radius("expon()", **ASKED, digits=digits),
    lambda digits: bk.pareto_bound("laplace()", **ASKED, digits=digits),
    lambda digits: bk.sample_sizes("norm()", "norm(1e-9, 1)", delta=0.05, digits=digits),
    lambda digits: bk.partner("expon()", **ASKED, digits=min(digits, 12)).mean_shift,
    lambda digits: bk.law("gamma(2.5)").variance(digits=digits),
    lambda digits: bk.prove(f"exp(x) >= 1 + x - 1e-{digits}").steps,
    lambda digits: estimators.estimate_mean(range(99), delta=0.01, sd=30, digits=digits).radius,
]


@pytest.fixture
def restless():
    """Switch threads as often as the interpreter can."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def test_threads_get_the_serial_results(restless):
    calls = [partial(job, digits) for job in JOBS for digits in (3, 60, 8, 25)]
    before = ctx.prec, ctx.cap, mp.prec
    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(lambda call: repr(call()), calls * 3))
    assert (ctx.prec, ctx.cap, mp.prec) == before
    assert threaded == [repr(call()) for call in calls] * 3


@pytest.mark.parametrize("bits", [5, 999])
def test_no_result_depends_on_the_precision_that_another_thread_left(bits):
    usual = [repr(job(10)) for job in JOBS]
    with ctx.workprec(bits):
        assert [repr(job(10)) for job in JOBS] == usual


def test_only_one_module_sets_the_precision():
    root = Path(bk.__file__).parents[1]
    setters = {
        file.name
        for package in ("boundkit", "estimators", "proofs_checks")
        for file in (root / package).rglob("*.py")
        if any(way in file.read_text("utf-8") for way in ("ctx.workprec", "ctx.prec = "))
    }
    assert setters == {"precision.py"}

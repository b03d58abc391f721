"""Radii and intervals that depend on the sample, and claims about a whole path."""

import itertools
import math
from types import SimpleNamespace as Result

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.testing import Claim, error_of

COINS = bk.strategies.family(lambda p: bk.law(f"bernoulli(p={p})"), p=(0.5, 1e-4))
SIGNS = bk.law("bernoulli(p=0.5)").scaled(2).shifted(-1)


def clopper_pearson(x, delta):
    n, k = len(x), x.sum()
    lower = stats.beta.ppf(delta / 2, k, n - k + 1) if k else 0.0
    upper = stats.beta.isf(delta / 2, k + 1, n - k) if k < n else 1.0
    return Result(estimate=k / n, lower=lower, upper=upper)


def student(x, delta):
    n = x.shape[1]
    radius = stats.t.isf(delta / 2, n - 1) * x.std(axis=1, ddof=1) / n**0.5 if n > 1 else math.inf
    return Result(estimate=x.mean(axis=1), radius=radius)


def plug_in(x, delta):
    """The sample covariance, passed as if it were the true one."""
    known = bk.Subgamma.from_bounded(covariance=np.cov(x.T, bias=True).reshape(2, 2), bound=2)
    return Result(estimate=x.mean(axis=0), radius=known.radius(n=len(x), delta=delta, digits=6))


def mean(x):
    return x.mean(axis=1)


def running_mean(x):
    return x.cumsum(axis=1) / np.arange(1, x.shape[1] + 1)


def fixed_n(law, n, delta):
    return stats.norm.isf(delta / 2) / math.sqrt(n)


def robbins(law, n, delta):
    return math.sqrt((n + 1) * math.log((n + 1) / delta**2)) / n


def replayed(case):
    *setup, call = case.code.replace("\n      ", "").splitlines()
    scope = dict(globals())
    exec("\n".join(line for line in setup if not line.startswith("from")), scope)
    return eval(call, scope)


def test_the_plug_in_radius_is_rejected_and_the_rejection_replays():
    law = bk.Product(["bernoulli(p=0.05)", "bernoulli(p=0.01)"])
    verdict = bk.falsify(plug_in, laws=[law], n=8, delta=1e-6, batched=False, symmetric=True)
    found = verdict.counterexample
    assert found.verdict.probability.certified
    assert float(found.verdict.probability) > (0.95 * 0.99) ** 8 - 1e-9  # a sample of zeros
    assert "rejected: P(error/radius > 1) exceeds 1e-6" in repr(verdict)
    assert replayed(found) == found.verdict


def test_an_exact_interval_survives_and_a_shorter_one_does_not():
    sizes = bk.strategies.sizes(max_n=60)
    claim = Claim(clopper_pearson, laws=COINS, sizes=sizes, batched=False, symmetric=True)
    verdict = bk.testing.assert_survives(claim, examples=10)
    assert set(verdict.coverage.methods) == {"exact sums"}
    assert 0.9 < verdict.closest.ratio <= 1
    found = bk.falsify(claim.scaled(0.8), examples=10).counterexample
    assert replayed(found) == found.verdict


def test_the_exact_sum_is_the_coverage_and_takes_one_call_for_each_likely_count():
    calls = []

    def counted(x, delta):
        calls.append(1)
        return clopper_pearson(x, delta)

    error = error_of(counted, truth=0.1, delta=0.05, radius="own", batched=False, symmetric=True)
    verdict = bk.check_tail(error, "bernoulli(p=0.1)", n=1000, radius=1, delta=0.05, symmetric=True)
    limits = [clopper_pearson(np.arange(1000) < k, 0.05) for k in range(200)]
    covered = [k for k, x in enumerate(limits) if x.lower <= 0.1 <= x.upper]
    assert verdict.status == "confirmed"
    expected = 1 - stats.binom.pmf(covered, 1000, 0.1).sum()
    assert float(verdict.probability) == pytest.approx(expected, rel=1e-4)
    assert len(calls) < 120


def test_students_interval_holds_for_normal_draws_only():
    sizes = [(1, 0.05), (5, 0.05), (5, 1e-6)]
    assert bk.falsify(Claim(student).scaled(1.1), laws="norm()", sizes=sizes).status == "survived"
    found = bk.falsify(student, laws="expon()", n=10, delta=1e-6).counterexample
    assert replayed(found) == found.verdict


@pytest.mark.parametrize(
    ("fields", "covers"),
    [
        ({"lower": 0.9, "upper": 50, "estimate": 1.5}, True),
        ({"lower": 1.1, "upper": 50, "estimate": 1.5, "radius": 48.5}, False),
        ({"lower": 0.9, "upper": 1.1, "estimate": 7}, True),
        ({"lower": 1, "upper": 1}, True),
        ({"lower": 2, "upper": 2}, False),
        ({"lower": 1.5, "upper": 0.5}, False),
        ({"lower": 0.99, "upper": math.inf}, True),
        ({"lower": 1.01}, False),
        ({"upper": 0}, False),
        ({"upper": -3}, False),
        ({"lower": -3}, True),
        ({"lower": -math.inf, "upper": math.inf}, True),
        ({"lower": math.inf, "upper": math.inf}, False),
        ({"estimate": 1, "radius": 0}, True),
        ({"estimate": 1.001, "radius": 0}, False),
        ({"estimate": 1e9, "radius": math.inf}, True),
        ({"lower": [0, 0], "upper": [2, 2]}, True),
        ({"lower": [0, 0], "upper": [2, 0.9]}, False),
    ],
)
def test_the_error_passes_one_exactly_when_the_truth_is_not_covered(fields, covers):
    error = error_of(lambda x: Result(**fields), truth=1, radius="own", batched=False)
    samples = np.zeros((3, 4, *np.shape(fields.get("lower", 0))))
    assert (error(samples) <= 1).tolist() == [covers] * 3


def test_a_radius_of_zero_is_rejected():
    claim = Claim(lambda x: Result(estimate=mean(x), radius=0))
    assert bk.falsify(claim, laws="norm()", n=3, delta=0.1).status == "rejected"


def test_a_failure_that_hides_in_the_allowance_for_rounding_is_undecided():
    claim = Claim(lambda x: Result(estimate=mean(x), radius=0.01))
    verdict = bk.falsify(claim, laws="norm(loc=1e13)", n=3, delta=0.1, trials=1000)
    assert (verdict.status, "rounding" in verdict.reason) == ("undecided", True)


@pytest.mark.parametrize(
    ("estimator", "options", "cause"),
    [
        (mean, {}, "with .estimate and .radius"),
        (lambda x: Result(estimate=mean(x), radius=-1), {}, "negative radius"),
        (lambda x: Result(estimate=mean(x), radius=math.nan), {}, "NaN"),
        (lambda x: Result(estimate=x.mean(), radius=1), {}, "batched=False"),
        (lambda x: Result(estimate=x[0], radius=9), {"batched": False, "symmetric": True}, "shuff"),
        (student, {"looks": 5}, "anytime=True"),
        (student, {"groups": 3}, "fixed in advance"),
    ],
)
def test_a_claim_that_cannot_be_read_is_refused(estimator, options, cause):
    with pytest.raises(bk.InputError, match=cause):
        bk.falsify(estimator, laws="norm()", n=5, delta=0.1, **options)


@pytest.mark.parametrize("delta", [0.05, 1e-7])
def test_a_radius_for_a_fixed_n_is_rejected_when_claimed_for_all(delta):
    case = {"laws": "norm()", "n": 60, "delta": delta}
    verdict = bk.falsify(running_mean, fixed_n, anytime=True, running=True, **case)
    assert "P(max of error/radius over all prefixes > 1) exceeds" in repr(verdict)
    assert replayed(verdict.counterexample) == verdict.counterexample.verdict


def test_a_mixture_boundary_survives_on_the_whole_path():
    claim = Claim(mean, robbins, laws=["norm()", SIGNS], sizes=(40, 0.05), anytime=True, looks=12)
    assert "over 12 prefixes" in repr(bk.testing.assert_survives(claim))
    assert bk.falsify(claim.scaled(0.7)).status == "rejected"


def test_an_interval_from_data_for_a_fixed_n_is_rejected_when_claimed_for_all():
    claim = Claim(clopper_pearson, batched=False, symmetric=True, anytime=True, looks=15)
    found = bk.falsify(claim, laws="bernoulli(p=0.5)", n=100, delta=0.2).counterexample
    assert replayed(found) == found.verdict


def test_every_way_to_state_a_path_gives_the_largest_ratio():
    def late(law, n, delta):
        return 1 / n if n > 2 else math.inf

    def own(x):
        return Result(estimate=x.mean(), radius=late(None, len(x), None))

    paths = np.array(list(itertools.product([-1.0, 1.0], repeat=6)))
    expected = np.abs(paths.cumsum(axis=1))[:, 2:].max(axis=1)
    for estimator, options in [
        (mean, {"radius": late}),
        (running_mean, {"radius": late, "running": True}),
        (own, {"radius": "own", "batched": False, "symmetric": True}),
    ]:
        error = error_of(estimator, truth=0, anytime=True, **options)
        assert error(paths.copy()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("law", "lower"), [("norm(loc=1.7e9)", None), ("norm(loc=1e7)", None), ("norm()", 1e9)]
)
def test_a_miss_does_not_hide_behind_a_far_or_missing_end(law, lower):
    def limit(z):
        def estimator(x):
            mean = x.mean(axis=1)
            return Result(upper=mean + z / 10**0.5, lower=lower and mean - lower)

        return bk.falsify(estimator, laws=[law], n=10, delta=0.05, examples=1, trials=1e5).status

    assert (limit(1.3), limit(1.8)) == ("rejected", "survived")


def test_a_failure_on_a_path_names_its_prefix():
    def estimator(x):
        return Result(estimate=x.mean(axis=1), radius=9 if x.shape[1] > 1 else np.nan)

    with pytest.raises(bk.InputError, match="prefix of length 1"):
        bk.falsify(estimator, laws=["norm()"], n=5, delta=0.05, anytime=True, examples=1)

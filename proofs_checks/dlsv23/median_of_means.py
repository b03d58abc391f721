"""The upper bound: Algorithm 1, Lemma 26 and Proposition 14."""

import statistics

import boundkit as bk
import estimators

from .. import Family, claim, constant, inequality, search, step
from ..claims import Findings
from .groups import GROUPS, odd_groups


def _two_routes(p: bk.Law, n: int, delta: float) -> dict[str, float]:
    x, k = p.sample(n, rng=0).tolist(), odd_groups(n, delta)
    literal = statistics.median(statistics.fmean(x[i::k]) for i in range(k))
    return {"library": estimators.median_of_means(x, delta=delta), "literal": literal}


@claim("Algorithm 1")
def algorithm() -> Findings:
    """The library's estimator is the median of the means of about 4.5 log(1/δ) groups.

    That count and the size of a group are rarely whole. Our rules for whole groups settle both.
    """
    runs = Family(
        _two_routes, p=bk.strategies.finite_mean(), n=(1, 500), delta=(1e-9, 0.5), draws=20, steps=0
    )
    yield search("library == literal", runs)


@claim("Lemma 26")
def one_group() -> Findings:
    """The mean of one group misses μ* by more than 3σ*/√n′ with probability at most 1/5."""
    yield search("group_fails <= c", GROUPS, minimize="c", printed="1/5")


@step("Lemma 26")
def three_deviations() -> Findings:
    """A trimmed draw has the chance 1/10, and Chebyshev's inequality at 3 adds the rest."""
    yield constant("1/10 + (9/10)/k^2 <= 1/5", ["k > 0"], minimize="k", printed="3")


@claim("Proposition 14")
def radius() -> Findings:
    """Median-of-means errs by more than B + 3S with probability at most δ.

    With whole groups this needs δ ≤ 0.13 and four samples to a group.
    """
    yield search("fails <= delta", GROUPS)


@step("Proposition 14")
def number_of_groups() -> Findings:
    """Chernoff's bound is least at 4/5 for each group, and 4.5 log(1/δ) groups bring it to δ."""
    yield inequality("(4/5 + x^2/5)/x >= (4/5 + 4/5)/2", ["x > 0"])
    yield constant("c*log(5/4) >= 1", minimize="c", printed="4.5")

"""Estimators of location that need no smoothing, each with its proven radius."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb

from boundkit.arithmetic.balls import ball, enclose
from boundkit.arithmetic.floats import Array
from boundkit.bounds.location.order_statistic import DIGITS, OrderStatistic, order_statistic
from boundkit.errors import UnmetHypothesisError
from boundkit.laws.base import Law
from boundkit.laws.smoothing.fisher import normal_variance
from boundkit.precision import workprec
from boundkit.theorems.classical import CHEBYSHEV
from boundkit.theorems.mean.catoni import CATONI
from boundkit.value import Value

from ..mean.catoni import catoni
from ..mean.groups import deviations, group_means
from .order_statistic import order_statistic_estimate
from .plan import Plan


def order_plan(p: Law, n: int, delta: Fraction) -> Plan:
    """The best single order statistic, with its exact radius."""
    best = order_statistic(p, n=n, delta=delta)
    names = {(n + 1) // 2: "median", n // 2 + 1: "median", n: "maximum", 1: "minimum"}
    name = f"sample {names[best.rank]}" if best.rank in names else f"sample of rank {best.rank}"
    return Plan(
        n=n,
        delta=delta,
        method="order",
        description=f"the {name}{_less(best.offset)}",
        radius=best.radius,
        tuning={"rank": best.rank, "offset": best.offset},
        apply=partial(_order, best),
    )


def mean_plan(p: Law, n: int, delta: Fraction) -> Plan:
    """The sample mean. Its radius is exact for a normal law, and otherwise Chebyshev's."""
    offset, miss, sd = _moments(p)
    if (variance := normal_variance(p)) is None:
        radius = CHEBYSHEV.value(sigma=sd, n=n, delta=delta)
    else:
        radius = enclose(lambda: (2 * ball(variance) / n).sqrt() * ball(delta).erfcinv())
    return Plan(
        n=n,
        delta=delta,
        method="mean",
        description=f"the sample mean{_less(offset)}",
        radius=widened(radius, miss),
        tuning={"offset": offset},
        apply=partial(centred_mean, offset),
    )


def catoni_plan(p: Law, n: int, delta: Fraction) -> Plan:
    """Catoni's estimator, which is sub-Gaussian for every law that has a variance."""
    offset, miss, sd = _moments(p)
    if sd.upper == 0:
        raise UnmetHypothesisError("Catoni's estimator needs a positive variance")
    return Plan(
        n=n,
        delta=delta,
        method="catoni",
        description=f"Catoni's estimate of the mean{_less(offset)}",
        radius=widened(CATONI.value(sigma=sd, n=n, delta=delta), miss),
        tuning={"offset": offset},
        apply=partial(_catoni, offset, sd, delta),
    )


def widened(radius: Value, extra: arb | float) -> Value:
    """A bound on the radius plus `extra`."""
    with workprec(96):
        total = Value.from_ball((radius.ball() + extra).upper(), side="upper", digits=DIGITS)
    return replace(total, certified=radius.certified)


def _moments(p: Law) -> tuple[float, arb, Value]:
    """A double near the mean, its distance from the mean, and a bound on the sd."""
    if p.tail_index <= 2:
        raise UnmetHypothesisError(f"{p.label} has no finite variance, which a mean's radius needs")
    centre = p.frame[0]
    mean, sd = p.shifted(-centre).mean(digits=10), p.std(digits=10).as_bound("upper")
    with workprec(192):
        offset = float(exact := mean.ball() + ball(centre))
        return offset, abs(exact - offset), sd


def _less(offset: float) -> str:
    return f", {'less' if offset > 0 else 'plus'} {abs(offset):.10g}" if offset else ""


def _order(best: OrderStatistic, x: Array, rng: np.random.Generator) -> Array:
    return order_statistic_estimate(x, best.rank, best.offset)


def centred_mean(offset: float | Array, x: Array, rng: np.random.Generator) -> Array:
    """The mean along the last axis, less `offset`."""
    # A second pass, on residuals, keeps the digits that a sum far from 0 loses.
    first = group_means(x, 1)[..., 0]
    return np.asarray(first - offset + group_means(deviations(x, first), 1)[..., 0])


def _catoni(offset: float, sd: Value, delta: Fraction, x: Array, rng: np.random.Generator) -> Array:
    return np.asarray(catoni(x, delta=delta, sd=sd) - offset)

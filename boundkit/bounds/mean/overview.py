"""All that DLSV23 says about one law at one n and delta: lower bound, eps and upper bound."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from ...errors import AccuracyError, UnmetHypothesisError
from ...io.documents.blocks import Block, Tabular
from ...io.documents.results import Displayed
from ...laws.base import Law
from ...laws.convert import law
from ...numerics.floats import Array, log_of
from ...numerics.inputs import MAX_COUNT, Number, count, digit_count, probability
from ...value import DEFAULT_DIGITS, Value
from .error_function import ErrorTerms, error_terms
from .groups import group_count
from .median_of_means import median_of_means_radius, prop14_radius
from .partner.neighbourhood import pareto_bound
from .partner.pair import MAX_PARTNER_DIGITS, METHODS, Partner, partner_of

Result = TypeVar("Result")

_CURVE_POINTS = 100
_CURVE_DECADES = 3


@dataclass(frozen=True, repr=False)
class Overview(Displayed):
    """A bound that does not apply is None, and `refusals` gives the reason under its name.

    `lower_bound` is on the worse of p and the partner `best`, so it can exceed `radius`, which is
    for p alone.
    """

    law: Law
    n: int
    delta: Fraction
    terms: ErrorTerms
    groups: int
    radius: Value | None
    prop14_radius: Value | None
    pareto_bound: Value | None
    partners: Mapping[str, Partner | None]
    refusals: Mapping[str, str]

    @property
    def best(self) -> Partner | None:
        """The partner that gives the largest lower bound. A tie goes to the optimal one."""
        bounds = [(x.lower_bound.lower, x) for x in self.partners.values() if x and x.lower_bound]
        optimal = self.partners["optimal"]
        if optimal and optimal.lower_bound:
            reach = optimal.lower_bound.lower * (1 + 1e-6)
            bounds = [pair for pair in bounds if pair[1] is optimal or pair[0] > reach]
        return max(bounds, key=lambda pair: pair[0])[1] if bounds else None

    @property
    def lower_bound(self) -> Value | None:
        return self.best.lower_bound if self.best else None

    def figures(self) -> list[tuple[str, object, str]]:
        """The lower bound, eps and the upper bound, each with what it means."""
        partner = f"its {self.best.method} partner" if self.best else "a partner"
        groups = f"{self.groups} group{'s' * (self.groups > 1)}"
        return [
            ("lower bound", self.lower_bound or "none", f"any estimator, on p or on {partner}"),
            ("eps", self.terms.eps, "the error function of DLSV23, Definition 1"),
            ("upper bound", self.radius or "none", f"median-of-means with {groups}, on p"),
        ]

    def document(self) -> list[Block]:
        asked = f"p = {self.law.label}, n = {self.n}"
        return [asked, Tabular(self.figures()), *self.refusals.values()]


def overview(p: Any, *, n: Number, delta: Number, digits: int = DEFAULT_DIGITS) -> Overview:
    """How well n samples can estimate the mean of p. This is what `boundkit mean` shows."""
    p, n, level, digits = law(p), count(n), probability(delta), digit_count(digits)
    terms, refusals = error_terms(p, n=n, delta=level, digits=digits), {}

    def attempt(
        name: str, compute: Callable[..., Result], *args: Any, **more: Any
    ) -> Result | None:
        try:
            return compute(p, *args, **more)
        except (UnmetHypothesisError, AccuracyError) as error:
            refusals[name] = str(error)
            return None

    asked = {"n": n, "delta": level, "digits": digits}
    fewer = min(digits, MAX_PARTNER_DIGITS)
    return Overview(
        law=p,
        n=n,
        delta=level,
        terms=terms,
        groups=group_count(n, level),
        radius=attempt("radius", median_of_means_radius, **asked),
        prop14_radius=attempt("prop14_radius", prop14_radius, **asked),
        pareto_bound=attempt("pareto_bound", pareto_bound, **asked),
        partners={m: attempt(m, partner_of, n, level, m, terms, fewer) for m in METHODS},
        refusals=refusals,
    )


def error_curve(p: Law, n: int, delta: Fraction) -> Array:
    """Rows of (n, eps, bias, spread) in doubles, for sample sizes on both sides of n."""
    least = max(-0.5 * log_of(delta), n / 10**_CURVE_DECADES, 1)
    sizes = np.geomspace(least, float(min(n * 10**_CURVE_DECADES, MAX_COUNT)), _CURVE_POINTS)
    rows = []
    for size in sorted({n, *(min(math.ceil(x), MAX_COUNT) for x in sizes)}):
        try:
            terms = error_terms(p, n=size, delta=delta, digits=4)
        except AccuracyError:  # an uncertified law, too far out in its tail
            continue
        rows.append([float(x) for x in (size, terms.eps, terms.bias, terms.spread)])
    return np.array(rows)

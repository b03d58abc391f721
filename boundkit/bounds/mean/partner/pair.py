"""DLSV23, Theorem 2: a law q that n samples cannot tell from p, and whose mean is far from p's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb, ctx

from ....errors import UnmetHypothesisError, one_of
from ....laws.base import Law
from ....laws.convert import law
from ....laws.reweighted.law import Reweighted
from ....laws.reweighted.sums import affordable_digits
from ....laws.trimming import settle
from ....numerics.inputs import Number, count, probability
from ....precision import in_turn
from ....statements.theorem import Theorem
from ....symbolic.evaluate import evaluate
from ....symbolic.systems import BALLS
from ....theorems.mean.dlsv23 import THEOREM_2
from ....theorems.mean.two_points import (
    MODERATE_SEPARATION,
    SHARP_SEPARATION,
    SMALL_SAMPLE_SEPARATION,
)
from ....value import DEFAULT_DIGITS, Value
from ..error_function import ErrorTerms, error_terms
from ..testing import are_indistinguishable, hellinger_budget
from .constructions import Blend, ClippedTilt, heavier_tilt
from .optimal import optimal_partner
from .properties import Checklist, Judge, Property

METHODS = ("printed", "repaired", "sharp", "optimal")
MAX_PARTNER_DIGITS = 100


@dataclass(frozen=True, repr=False)
class Partner(Checklist):
    """The law q, and how it stands to p.

    `properties` holds Theorem 2's three: "separation", "hellinger" and "ratio". `lower_bound` is
    Corollary 3 for this q: with probability above delta, every estimator errs by that much on p or
    on q. It says nothing of p alone, and is None unless the two are shown to be indistinguishable.
    `unmet` lists the conditions of Theorem 2's range that n and delta miss.

    `case` is that of Definition 4. If q is a tilt, dq/dp = b (1 + sign clip(a (x - mean))).
    `guarantee` is the shift that a theorem promises of this method for every p, and
    `best_possible` (optimal only) bounds the shift of every q with the last two properties.
    """

    law: Reweighted
    method: str
    eps: Value
    mean_shift: Value
    shift_over_eps: Value | None
    hellinger_squared: Value
    hellinger_budget: Value
    max_ratio: Value
    properties: Mapping[str, Property]
    lower_bound: Value | None
    unmet: tuple[str, ...]
    case: int
    guarantee: Value | None = None
    best_possible: Value | None = None
    a: Value | None = None
    b: Value | None = None
    sign: int | None = None

    def _title(self) -> str:
        title = f"{self.method} partner of {self.law.base.label}: mean shift {self.mean_shift}"
        return title + "".join(f"; outside Theorem 2's range: {x}" for x in self.unmet)


def partner(
    p: Any, *, n: Number, delta: Number, method: str = "optimal", digits: int = DEFAULT_DIGITS
) -> Partner:
    """A partner of p, with Theorem 2's properties checked.

    "printed" is Definition 4 with the paper's 1/8, which can miss eps/32, and "repaired" has 1/7.
    "sharp" attains the best constant that holds for all p, and "optimal" the best shift for this p.

    >>> pair = partner("expon()", n=1000, delta=0.01, digits=4)
    >>> pair.mean_shift, pair.lower_bound, pair.properties["hellinger"].status
    (0.1201, 0.06003, 'proved')
    """
    one_of(METHODS, method, "method")
    p, n, delta = law(p), count(n), probability(delta)
    digits = count(digits, "digits", most=MAX_PARTNER_DIGITS)
    return partner_of(p, n, delta, method, error_terms(p, n=n, delta=delta, digits=digits), digits)


@in_turn
def partner_of(
    p: Law, n: int, delta: Fraction, method: str, terms: ErrorTerms, digits: int
) -> Partner:
    """`partner`, for arguments that have been read and an eps that is already known."""
    if p.support[0] == p.support[1]:
        raise UnmetHypothesisError(
            f"{p.label} is a point mass, which has no partner: dq/dp <= 2 forces q = p"
        )
    if method in ("sharp", "optimal") and delta >= Fraction(1, 4):
        raise UnmetHypothesisError(
            f"the {method} partner needs delta < 1/4: from there on, only p itself meets the "
            "Hellinger condition of Theorem 2"
        )
    aim, vanishes, ceiling = affordable_digits(p, digits), terms.trimmed.radius.upper == 0, None
    if method == "optimal":
        q, ceiling = optimal_partner(p, n, delta, aim)
    elif vanishes or (terms.case == 1 and method != "sharp"):
        q = Reweighted(p, Blend(n, delta), same_mean=vanishes)
    else:
        q = Reweighted(p, heavier_tilt(p, method, n, delta))

    def compute() -> tuple[Partner, list[arb]]:
        report, summary = _report(q, n, delta, method, terms, digits), q.keep()
        unsettled = [summary.mean_shift, summary.hellinger_squared]
        # At a huge n, the sharp partner spends all but a sliver of its budget.
        if report.properties["hellinger"].holds is None and ctx.prec < 2 * n.bit_length():
            unsettled.append(report.properties["hellinger"].margin.ball())
        return report, unsettled

    found, _ = settle(p, compute, lambda x: x[1], aim)
    if ceiling is None:
        return found
    best = Value.from_ball(ceiling, side="upper", digits=digits, certified=p.certified)
    return replace(found, best_possible=best)


def _report(
    q: Reweighted, n: int, delta: Fraction, method: str, terms: ErrorTerms, digits: int
) -> Partner:
    found, eps, budget = q.summary(), terms.eps.ball(), hellinger_budget(n, delta)
    shift, distance = abs(found.mean_shift), found.hellinger_squared
    promised = evaluate(THEOREM_2.bound, {"eps": eps}, BALLS)
    judged = Judge(digits, q.certified)
    value = partial(Value.from_ball, digits=digits, certified=q.certified)
    properties = {
        "separation": judged("|mean shift| >= eps/32", shift, promised),
        "hellinger": judged.hellinger(distance, n, delta),
        "ratio": judged.ratio(q),
    }
    hidden = are_indistinguishable(distance, n, delta)
    report = Partner(
        law=q,
        method=method,
        eps=terms.eps,
        mean_shift=value(found.mean_shift),
        shift_over_eps=value(shift / eps) if eps > 0 else None,
        hellinger_squared=value(distance),
        hellinger_budget=Value.from_ball(budget, digits=digits),
        max_ratio=properties["ratio"].value,
        properties=properties,
        lower_bound=value(shift / 2, side="lower") if hidden else None,
        unmet=_unmet_range(THEOREM_2, n, delta),
        case=terms.case,
        guarantee=_guarantee(method, terms.eps, n, delta, digits),
    )
    if not isinstance(q.rule, ClippedTilt):
        return report
    [slope] = (x.shape.line.slope for x in found.weight.pieces if not x.shape.is_flat)
    return replace(report, a=value(abs(slope)), b=value(found.scale), sign=q.rule.sign)


def _guarantee(method: str, eps: Value, n: int, delta: Fraction, digits: int) -> Value | None:
    """The bound of the first theorem that covers this method, n and delta."""
    sharp = (SHARP_SEPARATION, MODERATE_SEPARATION, SMALL_SAMPLE_SEPARATION)
    for theorem in {"repaired": (THEOREM_2,), "sharp": sharp}.get(method, ()):
        if not _unmet_range(theorem, n, delta):
            bound = theorem.ball(eps=1, n=n, delta=delta) * eps.ball()
            return Value.from_ball(bound, side="lower", digits=digits, certified=eps.certified)
    return None


def _unmet_range(theorem: Theorem, size: int, level: Fraction) -> tuple[str, ...]:
    """The conditions on n and delta that fail, for a theorem whose other symbols are errors."""
    numbers = {**dict.fromkeys(theorem.parameters, 1), "n": size, "delta": level}
    return tuple(x.replace("u <=", "log(1/delta)/n <=") for x in theorem.unmet(**numbers))

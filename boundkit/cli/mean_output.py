"""What `boundkit mean` prints."""

from collections.abc import Mapping
from fractions import Fraction

from ..bounds.mean.overview import Overview
from ..bounds.mean.partner.neighbourhood import Membership
from ..bounds.mean.partner.pair import Partner
from ..bounds.mean.partner.properties import Property
from ..io.documents.blocks import Block, Tabular
from ..io.models import NamedLaw
from ..laws.base import Law
from ..numerics.inputs import decimal_text
from ..value import Value
from .output import paragraphs, pick

_SHORT = 4
_SCOPE = (
    "The lower bound is on the worse of p and its partner q, not on p alone: with probability "
    "above delta, every estimator errs by that much on one of the two."
)
_EXCEEDS = (
    " Here it exceeds the upper bound, which is for p alone: n samples mostly miss the rare far "
    "values that q makes more likely, so an estimator that is right on p is far off on q."
)


def record(
    found: Overview, members: Mapping[str, Membership], read: NamedLaw[Law]
) -> dict[str, object]:
    """The answer as one object."""
    terms, trimmed = found.terms, found.terms.trimmed
    return {
        "law": read.name,
        "n": found.n,
        "delta": found.delta,
        "eps": terms.eps,
        "certified": found.law.certified,
        "mean": trimmed.mean,
        "trim_mass": trimmed.mass,
        "trim_radius": trimmed.radius,
        "boundary_keep_fraction": trimmed.keep,
        "mu_star": trimmed.mu_star,
        "sigma_star": trimmed.sigma_star,
        "bias_term": terms.bias,
        "spread_term": terms.spread,
        "case": terms.case,
        **pick(found, "groups", "prop14_radius", "radius", "lower_bound"),
        "lower_bound_partner": found.best and found.best.method,
        "pareto_bound": found.pareto_bound,
        "partners": {
            name: pair and _partner(pair, members.get(name))
            for name, pair in found.partners.items()
        },
        "refusals": found.refusals,
        "notes": [*read.notes, *_remarks(found)],
    }


def _partner(pair: Partner, member: Membership | None) -> dict[str, object]:
    keys = (
        "mean_shift hellinger_squared hellinger_budget shift_over_eps max_ratio lower_bound "
        "guarantee best_possible a b sign unmet"
    )
    found = pick(pair, *keys.split())
    found["properties"] = _properties(pair.properties)
    if member is not None:
        found["neighbourhood"] = {"status": member.status, **_properties(member.properties)}
    return found


def _properties(properties: Mapping[str, Property]) -> dict[str, object]:
    keys = ("statement", "status", "value", "limit", "margin")
    return {name: pick(x, *keys) for name, x in properties.items()}


def report(
    found: Overview, members: Mapping[str, Membership], read: NamedLaw[Law], solved: str | None
) -> list[Block]:
    """The three figures, then what lies behind them."""
    trust = "certified" if found.law.certified else "not certified: the digits are estimates"
    n = found.n if found.n < 10**15 else decimal_text(Fraction(found.n), 100)
    asked = f"p = {read.name}, n = {n}, delta = {decimal_text(found.delta)} ({trust})"
    terms, trimmed = found.terms, found.terms.trimmed
    figures = [
        *found.figures(),
        ("", "", ""),
        ("Proposition 14", found.prop14_radius or "none", "the paper's upper bound"),
        ("Theorem 16", found.pareto_bound or "none", "the neighbourhood Pareto bound"),
        ("mean", trimmed.mean, ""),
        ("trim radius", trimmed.radius, f"a mass of {_short(trimmed.mass)} is trimmed"),
        ("mu*", trimmed.mu_star, f"bias term {_short(terms.bias)}"),
        ("sigma*", trimmed.sigma_star, f"spread term {_short(terms.spread)}"),
        ("case", terms.case, "of Definition 4"),
    ]
    blocks: list[Block] = [asked, *read.notes, *filter(None, [solved]), "", Tabular(figures)]
    if pairs := [pair for pair in found.partners.values() if pair]:
        header = ("partner", "mean shift", "shift/eps", "H^2", "max dq/dp", "Theorem 2")
        limits = ("limit", "", ">= 1/32", f"<= {_short(pairs[0].hellinger_budget)}", "<= 2", "")
        blocks += ["", Tabular([*map(_row, pairs), limits], header)]
    if members:
        rows = [_membership(name, member) for name, member in members.items()]
        blocks += ["", Tabular(rows, ("partner", "eps_{n/3}(q)", "|shift|", "Definition 15"))]
    return blocks + paragraphs(_remarks(found))


def _short(x: Value | None) -> str:
    return "" if x is None else x.text(_SHORT)


def _verdict(properties: Mapping[str, Property]) -> str:
    doubtful = [
        f"{'fails' if x.holds is False else 'undecided:'} {x.statement}"
        for x in properties.values()
        if not x.holds
    ]
    return "; ".join(doubtful) or "holds"


def _row(pair: Partner) -> tuple[object, ...]:
    figures = (pair.shift_over_eps, pair.hellinger_squared, pair.max_ratio)
    return pair.method, pair.mean_shift, *map(_short, figures), _verdict(pair.properties)


def _membership(name: str, member: Membership) -> tuple[str, ...]:
    figures = (member.properties[key].value for key in ("error", "mean"))
    return name, *map(_short, figures), _verdict(member.properties)


def _remarks(found: Overview) -> list[str]:
    remarks = []
    if (lower := found.lower_bound) is not None:
        exceeds = found.radius is not None and lower.lower > found.radius.upper
        remarks.append(_SCOPE + _EXCEEDS * exceeds)
    if unmet := next((pair.unmet for pair in found.partners.values() if pair), ()):
        remarks.append(
            f"Theorem 2's explicit range needs {' and '.join(unmet)}, which fails here. "
            "The table checks its properties for this p."
        )
    if found.law.atoms and len(found.law.atoms) > 1 and found.terms.eps.upper == 0:
        remarks.append("eps is 0 because trimming leaves nothing but an atom at the mean.")
    reasons = dict.fromkeys(found.refusals.values())
    return remarks + [f"Not available: {reason}." for reason in reasons]

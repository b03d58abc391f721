"""A radius that holds at every n at once.

The priors are fixed by `ladders`, so the radii for all n and δ rest on one supermartingale. The
search only picks lower bounds on it, which is free. Any other method for `anytime` must bound that
same supermartingale or hold surely: the least of two unrelated radii would not hold at level δ.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from ...numerics.balls import as_fmpq
from ...numerics.floats import Array
from ...precision import workprec
from ...statements.theorem import Theorem
from ...symbolic.evaluate import evaluate, holds, with_abbreviations
from ...symbolic.systems import FLOATS
from ...theorems.norm import anytime
from ..method import Choice
from .bound import NormBound
from .forms import BERNSTEIN_FORM, BOUNDED_FORM, GLP23_FORM
from .priors import Ladder, ladders, octaves
from .spectra import Question, Spectra

_LINES = {
    GLP23_FORM.name: anytime.GLP23_LINE,
    BERNSTEIN_FORM.name: anytime.BERNSTEIN_LINE,
    BOUNDED_FORM.name: anytime.BOUNDED_LINE,
}
_WIDER, _NARROWER = 12, 9  # the octaves of priors that are tried, round the likeliest
_PASSES, _SHRINK = 6, 2.5
_MOVES = np.array([(i, k) for i in range(-2, 3) for k in range(-1, 2)], dtype=float)
_LEAST_SHARE = 0.003  # a line with less is not worth certifying
_LINEAR = -(2.0**-40)  # an η that is valid when only the trace is known

# The powers of length in each quantity, and the least value that the search in doubles gives it.
_UNITS = {"op_norm": 2, "trace": 2, "b": 1, "c_norm": 1, "c_frobenius": 1, "c_gram": 2}
_FLOORS = {"op_norm": 1e-250, "trace": 1e-250, "b": 1e-7}


class PriorLine(NamedTuple):
    """A prior, the free parameters of its line, and its share of the radius."""

    ladder: Ladder
    j: int
    tau: arb
    q: float
    share: float


def _shape(spectra: Spectra, *, rough: bool) -> dict[str, arb]:
    """The theorems' α and η."""
    sigma = spectra.sigma
    if sigma.majorant:
        return {"least": arb(0), "typical": arb(_LINEAR)}
    if rough:
        typical = sigma.rough_moment(2) / sigma.rough_moment(1)
        return {"least": arb(float(sigma.shape.min())), "typical": arb(typical)}
    least = sigma.scale * as_fmpq(min(sigma.entries)) ** sigma.power / sigma.top
    return {"least": arb(least), "typical": sigma.moment(2) / sigma.moment(1) / sigma.top}


def _costs(line: Theorem, values: dict[str, Any]) -> Array:
    """A line's cost in doubles, which is infinite outside its hypotheses."""
    values = with_abbreviations(line.where, values, FLOATS)
    costs = evaluate(line.bound, values, FLOATS)
    for condition in line.assumes:
        costs = np.where(holds(condition, values, FLOATS), costs, np.inf)
    return np.where(np.isnan(costs), np.inf, costs)


def _shares(tau: Array, costs: Array, ell: float, norm: float) -> tuple[Array, float]:
    """The shares that are best near this norm of the sum, and the norm that they rule out."""
    logs = tau * norm - costs
    shares = np.exp(logs - logs.max())
    # Lowering all by the same amount keeps the radius continuous as lines come and go.
    shares = np.maximum(shares - _LEAST_SHARE * min(shares.sum(), 10), 0)
    shares /= shares.sum()
    p, used = shares[shares > 0], costs[shares > 0]
    return shares, float((ell + p @ (used + np.log(p))) / (shares @ tau))


@np.errstate(all="ignore")
def _search(_: Theorem, question: Question) -> Choice:
    """Move each prior's τ and q on a shrinking grid, in units where n‖Σ‖ + ‖C‖² = 1."""
    spectra, n, ell = question.spectra, float(question.n), float(question.ell)
    sigma, line = spectra.sigma, _LINES[spectra.conversion.name]
    unit = (arb(question.n) * sigma.top + spectra.gram.top).sqrt().mid()
    known = spectra.quantities(line.parameters, None, rough=True)
    values: dict[str, Any] = {
        name: max(float(x / unit ** _UNITS[name]), _FLOORS.get(name, 0))
        for name, x in known.items()
    }
    values |= {name: float(x) for name, x in _shape(spectra, rough=True).items()} | {"n": n}

    top, c = octaves(sigma.top / unit**2), float(arb(spectra.gram.top).sqrt() / unit)
    binds = octaves(arb(spectra.gram.top / sigma.top) * math.sqrt(ell))
    rungs, columns = list[tuple[Ladder, int]](), []
    for ladder in ladders(spectra):
        steps, t = ladder.steps, ladder.t
        likeliest = max(math.log2(n / (t or sigma.rough_moment(1) ** -0.5)), binds)
        middle = max(round(steps * likeliest), ladder.first)
        j = np.arange(max(middle - steps * _WIDER, ladder.first), middle + steps * _NARROWER)
        rungs += [(ladder, int(k)) for k in j]
        same = np.ones(len(j))
        log_det = sigma.rough_log_det(t, 1 - t) if t else 0
        columns.append([2 ** (-j / steps - top), t * same, log_det * same, ladder.weight(j)])
    s, values["t"], values["log_det"], weights = np.hstack(columns)[..., None]
    values["s"] = s

    # Start from the best τ for a Gaussian, drawn in towards 1/‖C‖.
    variance = n * values["op_norm"]
    spread = sigma.rough_moment(1) * np.log1p(s * variance)
    tau = np.sqrt((2 * ell + 8 + spread) / (1 / s + variance))
    tau = np.log1p(tau * values["b"]) / values["b"] if "b" in values else tau / (1 + tau * c)
    excess, moves = np.full_like(tau, 2), _MOVES if "q" in line.parameters else _MOVES[1::3]
    rows, norm = np.arange(len(s))[:, None], math.inf
    for step in _SHRINK ** -np.arange(_PASSES):
        tau, excess = tau * np.exp(step * moves[:, 0]), excess * np.exp(1.5 * step * moves[:, 1])
        costs = _costs(line, values | {"tau": tau, "q": 1 + excess}) - np.log(weights)
        norm = min(norm, float(((ell + costs) / tau).min()))
        best = (costs - tau * norm).argmin(axis=1)[:, None]
        tau, excess, costs = tau[rows, best], excess[rows, best], costs[rows, best]
        shares, norm = _shares(tau[:, 0], costs[:, 0], ell, norm)
    lines = [
        PriorLine(
            *rungs[i], (float(tau[i, 0]) / unit).mid(), 1 + float(excess[i, 0]), float(shares[i])
        )
        for i in np.flatnonzero(shares)
    ]
    return Choice(norm * unit / question.n, {"lines": lines})


class _EveryN(NormBound):
    """The radius from the lines of many priors."""

    def sure_square(self, spectra: Spectra) -> fmpq | None:
        return None if spectra.given.top else fmpq(0)

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        spectra, lines = question.spectra, choice.free["lines"]
        sigma, theorem = spectra.sigma, _LINES[spectra.conversion.name]
        known = spectra.quantities(theorem.parameters, None, rough=False)
        known |= _shape(spectra, rough=False)
        log_dets = {t: sigma.log_det(arb(t)) if t else 0 for t in {x.ladder.t for x in lines}}
        # exp(τB) - 1 - τB cancels when n is large.
        with workprec(ctx.prec + int(octaves(arb(question.n)))):
            slope, cost, total = arb(0), arb(0), sum(arb(line.share) for line in lines)
            for ladder, j, tau, q, share in lines:
                s, p = arb(2) ** (arb(-j) / ladder.steps) / sigma.top, share / total
                free = {"tau": tau, "q": arb(q)} if "q" in theorem.parameters else {"tau": tau}
                prior = {"s": s, "t": arb(ladder.t), "log_det": log_dets[ladder.t]}
                own = theorem.ball(**known, **prior, **free, n=question.n)
                slope, cost = slope + p * tau, cost + p * (own + (p / ladder.weight(arb(j))).log())
        return {"mean_slope": slope, "mean_cost": cost, "n": question.n}


METHODS: tuple[NormBound, ...] = (
    _EveryN(
        name="anytime_mixing",
        description="boundkit, mixing for every n",
        theorem=anytime.ANYTIME,
        search=_search,
        competes=lambda question: question.anytime,
        martingale=True,
        anytime=True,
        radial=True,  # under a bound on the trace, its priors are round
    ),
)

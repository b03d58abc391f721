"""Radii from a law's own cumulant function."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from flint import arb

from ...laws.cumulants.cumulant import root_above, short_of
from ...numerics.balls import ball
from ...numerics.search import crossing, minimum
from ...statements.theorem import Theorem
from ...theorems.norm.known_law import CHERNOFF, LAW_MIXING
from ..method import Choice
from . import walks
from .bound import NormBound
from .spectra import Question
from .tuning import bound_tape

_FLAT = 28  # of the logarithm of a tilt: past it, a bounded law's radius falls by under 1e-12
_LEAST_SHARE = 40.0  # minus the logarithm of the share of δ that the lighter side gets


def _groups(question: Question) -> walks.Groups:
    return question.spectra.groups or []


def _choice(theorem: Theorem, question: Question, arguments: Any, free: Any) -> Choice:
    """The search's own sums are rough, so its result is evaluated in balls."""
    values = {name: arb(x) for name, x in arguments.items()}
    return Choice(bound_tape(theorem)(**values, delta=(-question.ell).exp())[0], free)


class _Mixing(NormBound):
    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        return walks.arguments(_groups(question), question.n, **choice.free)


def _mixing(theorem: Theorem, question: Question) -> Choice:
    free = walks.best(_groups(question), float(question.n), float(question.ell))
    return _choice(theorem, question, walks.arguments(_groups(question), question.n, **free), free)


class _Chernoff(NormBound):
    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        return _at_tilts(question, **choice.free)


def _at_tilts(question: Question, up: arb, down: arb, share: arb) -> dict[str, Any]:
    [(law, _)] = _groups(question)
    cumulants = {"k_up": law.at(up).upper(), "k_down": law.at(-down).upper()}
    return {"up": up, "down": down, **cumulants, "share": share, "n": question.n}


def _chernoff(theorem: Theorem, question: Question) -> Choice:
    """In turn, the best tilt for each side's share of δ, and the shares that level the sides."""
    [(law, _)], n = _groups(question), arb(question.n)
    unit = ball(max(root_above(law.variance), law.scale))
    first = (2 * (question.ell + 1) / n / ball(law.variance)).sqrt() * unit
    start, farthest = (
        min(round(float(first.log())), 1),
        _FLAT + int(float((question.ell / n).log1p())),
    )
    places = dict.fromkeys((1, -1), float(start))
    poles, odds = {sign: law.pole(sign) for sign in places}, 0.0

    def tilt(sign: int, z: float) -> arb:
        return short_of(poles[sign], arb(z).exp() / unit)

    def log_radius(sign: int, odds: float, z: float) -> float:
        a, level = tilt(sign, z), question.ell + math.log1p(math.exp(-sign * odds))
        radius = (law.coarse.at(sign * a) + level / n) / (a * unit)
        return float(radius.log()) if radius.is_finite() else 1e300

    def imbalance(odds: float) -> float:
        return log_radius(-1, odds, places[-1]) - log_radius(1, odds, places[1])

    for _ in range(4):
        for sign in places:
            places[sign], _least = minimum(partial(log_radius, sign, odds), start, -1000, farthest)
        before, odds = odds, crossing(imbalance, odds, -_LEAST_SHARE, _LEAST_SHARE, within=1e-13)
        if abs(odds - before) < 1e-5:
            break
    share = (1 / (1 + arb(-odds).exp())).mid()
    free = {"up": tilt(1, places[1]), "down": tilt(-1, places[-1]), "share": share}
    return _choice(theorem, question, _at_tilts(question, **free), free)


def _needs_coordinates(question: Question) -> str:
    known = question.spectra.groups is not None
    return "" if known else "a law with independent coordinates (from_law, or --law)"


def _needs_a_line(question: Question) -> str:
    varying = sum(number for _, number in _groups(question))
    return _needs_coordinates(question) or ("a law on the line" if varying > 1 else "")


METHODS: tuple[NormBound, ...] = (
    _Chernoff(
        name="chernoff",
        description="Chernoff's bound, from the law",
        theorem=CHERNOFF,
        search=_chernoff,
        needs=_needs_a_line,
        martingale=True,
        own_law=True,
    ),
    _Mixing(
        name="law_mixing",
        description="boundkit, mixing with the law's cumulants",
        theorem=LAW_MIXING,
        search=_mixing,
        needs=_needs_coordinates,
        competes=lambda question: bool(_needs_a_line(question)),  # there it is Chernoff's bound
        martingale=True,
        own_law=True,
    ),
)
